"""Which sheets and models a result rests on, and which models saw only simulated data."""

from collections.abc import Sequence

from coalblend.views.blocks import FILES, SCREEN, Block, Column, Table, Text, label
from coalblend.wording.names import label_with_boiler
from scenarios.studies.results.blends import ModelNote


def source_lines(sources: Sequence[str] | None) -> list[Block]:
    return [Text(f"Read from {', '.join(sources)}.", "note", order=True)] if sources else []


def _by_label(models: dict[str, ModelNote]) -> dict[str, ModelNote]:
    """A model that all boilers share is named once."""
    labelled = {}
    for name, note in models.items():
        figure = name.partition(" ")[0]
        of_figure = [own for other, own in models.items() if other.partition(" ")[0] == figure]
        is_shared = of_figure.count(note) == len(of_figure) > 1
        labelled[label(figure) if is_shared else label_with_boiler(name)] = note
    return labelled


def simulated_lines(models: dict[str, ModelNote]) -> list[Block]:
    names = [name for name, note in _by_label(models).items() if note.simulated]
    warning = Text(f"The predictions of {' and '.join(names)} come from simulated data.", "warn", order=True)
    return [warning] if names else []


def model_notes(models: dict[str, ModelNote]) -> list[Block]:
    return [*simulated_lines(models), *model_lines(models)]


def model_lines(models: dict[str, ModelNote]) -> list[Block]:
    rows = [
        [name, note.description.removeprefix(f"{name.partition(' ')[0]}: "), note.data, note.sha256[:12]]
        for name, note in _by_label(models).items()
    ]
    table = Table("Models", [Column(header) for header in ("Predicts", "Model", "Data", "SHA-256")], rows, places=FILES)
    return [table, *(Text(f"{name} model: {description}.", "note", SCREEN) for name, description, *_ in rows)]
