"""The view of a scored list of blends."""

from typing import TYPE_CHECKING, Any

from coalblend.views.blends import money
from coalblend.views.blocks import Column, Table, Text, View, titled, warnings_of
from coalblend.views.exports import export_table
from coalblend.views.notes import model_notes

if TYPE_CHECKING:
    from scenarios.describe import Evaluations

SHOWN_ROWS = 200


def evaluations_view(result: "Evaluations") -> View:
    rows = list(result)
    names = [row.name or str(number) for number, row in enumerate(rows, 1)]
    shown = [
        [
            name,
            row.recipe,
            row.cost_per_gj,
            "feasible" if row.feasible else "; ".join(row.broken),
            "; ".join(row.outside_region),
        ]
        for name, row in zip(names, rows[:SHOWN_ROWS], strict=False)
    ]
    columns = [
        Column("Blend"),
        Column("Shares"),
        Column(titled("cost", money(rows[0].currency, "GJ")), 4),
        Column("Breaks"),
        Column("Outside"),
    ]
    lead: dict[str, list[Any]] = {
        "Blend": names,
        "Feasible": [row.feasible for row in rows],
        "Breaks": ["; ".join(row.broken) for row in rows],
    }
    return View(
        "Blend evaluations",
        [
            Text(f"{sum(row.feasible for row in rows):,} of {len(rows):,} blends are feasible."),
            Table(
                "Blends",
                columns,
                shown,
                ["" if row.feasible else "bad" for row in rows],
                f"The first {SHOWN_ROWS} are shown." * (len(rows) > SHOWN_ROWS),
                ("screen", "page"),
            ),
            export_table("Blends", lead, rows, rows[0].units),
            *warnings_of(rows[0].warnings),
            *model_notes(rows[0].models),
        ],
    )
