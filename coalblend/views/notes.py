"""Which sheets and models a result rests on, and which models saw only simulated data."""

from collections.abc import Sequence

from coalblend.views.blocks import FILES, SCREEN, Block, Column, Table, Text, label
from scenarios.studies.results.blends import ModelNote


def source_lines(sources: Sequence[str] | None) -> list[Block]:
    return [Text(f"Read from {', '.join(sources)}.", "note", order=True)] if sources else []


def simulated_lines(models: dict[str, ModelNote]) -> list[Block]:
    names = [label(name) for name, note in models.items() if note.simulated]
    warning = Text(f"The predictions of {' and '.join(names)} come from simulated data.", "warn", order=True)
    return [warning] if names else []


def model_notes(models: dict[str, ModelNote]) -> list[Block]:
    return [*simulated_lines(models), *model_lines(models)]


def model_lines(models: dict[str, ModelNote]) -> list[Block]:
    rows = [
        [label(name), note.description.removeprefix(f"{label(name)}: "), note.data, note.sha256[:12]]
        for name, note in models.items()
    ]
    table = Table("Models", [Column(header) for header in ("Predicts", "Model", "Data", "SHA-256")], rows, places=FILES)
    return [table, *(Text(f"{name} model: {description}.", "note", SCREEN) for name, description, *_ in rows)]
