"""The view of a scored list of blends."""

from typing import Any

from coalblend.views.blends import money
from coalblend.views.blocks import READ, Column, Table, Text, View, rate_digits, titled, warnings_of
from coalblend.views.exports import export_table
from coalblend.views.notes import model_notes, source_lines
from coalblend.wording.names import with_limits_labelled
from scenarios.studies.evaluation import Evaluations

SHOWN_ROWS = 200


def _listed(limits: list[str]) -> str:
    return with_limits_labelled("; ".join(limits))


def evaluations_view(result: Evaluations) -> View:
    blends = list(result)
    first, names = blends[0], [own.name or str(number) for number, own in enumerate(blends, 1)]
    cost = Column(titled("cost", money(first.currency, "GJ")), rate_digits(first.cost_per_gj))
    table = Table(
        "Blends",
        [Column("Blend"), Column("Shares"), cost, Column("Breaks"), Column("Outside")],
        [
            [name, own.recipe, own.cost_per_gj, _listed(own.broken) or "feasible", _listed(own.outside_region)]
            for name, own in zip(names, blends[:SHOWN_ROWS], strict=False)
        ],
        tones=["" if own.feasible else "bad" for own in blends],
        note=f"The first {SHOWN_ROWS} are shown." if len(blends) > SHOWN_ROWS else "",
        places=READ,
    )
    lead: dict[str, list[Any]] = {
        "Blend": names,
        "Feasible": [own.feasible for own in blends],
        "Breaks": ["; ".join(own.broken) for own in blends],
    }
    verdict = Text(f"{sum(own.feasible for own in blends):,} of {len(blends):,} blends are feasible.")
    notes = [*source_lines(first.sources), *warnings_of(first.warnings), *model_notes(first.models)]
    return View("Blend evaluations", [verdict, table, export_table("Blends", lead, blends, first.units), *notes])
