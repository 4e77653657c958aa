"""Blends as one wide table of plain numbers, for the workbook and the CSV."""

from collections.abc import Mapping, Sequence
from typing import Any

from coalblend.views.blocks import Column, Table, titled
from scenarios.results import Blend


def export_table(
    title: str, lead: Mapping[str, Sequence[Any]], blends: Sequence[Blend], units: Mapping[str, str]
) -> Table:
    """`lead` holds the first columns. Then come shares, tonnes, costs, predictions, headroom and properties."""
    coals = sorted({coal for blend in blends for coal in blend.shares})
    weighed = coals if any(blend.tonnes for blend in blends) else []
    names = list(
        dict.fromkeys(name for blend in blends for name in (*blend.predictions, *blend.properties) if name != "price")
    )
    limits = {(check.name, check.side): check.unit for blend in blends for check in blend.limits}
    currency = next((blend.currency for blend in blends if blend.currency), "")
    columns = [
        *map(Column, lead),
        *(Column(f"{coal} (%)") for coal in coals),
        *(Column(f"{coal} (t)", 0) for coal in weighed),
        Column(titled("cost", f"{currency}/GJ"), 4),
        Column(titled("cost", f"{currency}/t"), 2),
        *([Column(titled("total cost", currency), 0)] if weighed else []),
        *(Column(f"Headroom to {side} {titled(name, unit)}") for (name, side), unit in limits.items()),
        *(Column(titled(name, units.get(name, ""))) for name in names),
    ]
    rows = []
    for number, blend in enumerate(blends):
        slack, unused = ({(check.name, check.side): check.slack for check in blend.limits}, 0 if blend.shares else None)
        rows.append(
            [
                *(column[number] for column in lead.values()),
                *(blend.shares.get(coal, unused) for coal in coals),
                *((blend.tonnes or {}).get(coal, unused) for coal in weighed),
                blend.cost_per_gj,
                blend.cost_per_t,
                *([blend.total_cost] if weighed else []),
                *map(slack.get, limits),
                *map(blend.figure, names),
            ]
        )
    return Table(title, columns, rows, places=("workbook",), key=True)
