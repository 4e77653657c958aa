"""The tables and charts of one blend, and the view of an evaluation."""

import math
from collections.abc import Sequence
from typing import Any

from coalblend.views.blocks import (
    EVERYWHERE,
    FILES,
    SCREEN,
    Block,
    Chart,
    Column,
    Table,
    Text,
    Tone,
    View,
    formatted,
    label,
    measured,
    rate,
    rate_digits,
    titled,
    warnings_of,
)
from coalblend.views.charts import share_bars
from coalblend.views.limits import headroom_chart, limit_table
from coalblend.views.notes import model_lines, simulated_lines, source_lines
from coalblend.views.plant import boiler_blocks, mill_table
from fuels.formulas import ASH_INDICES
from fuels.properties import OXIDES
from fuels.units import shown
from scenarios.studies.results.blends import Blend, Evaluation

_COST_PARTS = {"fuel": "Fuel", "co2": "CO2", "so2": "SO2 emitted", "reagent": "Scrubber reagent", "ash": "Ash disposal"}
QUOTED_BY_KWH = ("INR", "CNY", "KRW", "JPY", "IDR")
LISTED_BUNKERS = 24


def money(currency: str, per: str = "") -> str:
    return f"{currency}/{per}" if per else currency


def daily_change(blend: Blend, base: Blend) -> float | None:
    """Only between days of equal output, where it is a gain or a loss."""
    if blend.total_cost is None or base.total_cost is None:
        return None
    outputs = ((blend.heat, base.heat), (blend.mwh, base.mwh))
    is_equal = any(own and other and math.isclose(own, other) for own, other in outputs)
    return blend.total_cost - base.total_cost if is_equal else None


def _total_last(rows: int) -> list[Tone]:
    return ["total" if row == rows else "" for row in range(rows + 1)]


def order_table(blend: Blend) -> Table:
    columns = [Column("Coal"), Column("Share (%)")]
    rows: list[list[Any]] = [[coal, share] for coal, share in [*blend.shares.items(), ("Total", 100)]]
    for header, amounts in (("Bunkers", blend.parts), ("Tonnes (t)", blend.tonnes), ("To buy (t)", blend.to_buy)):
        if amounts:
            columns.append(Column(header, 0))
            for row, amount in zip(rows, [*map(amounts.get, blend.shares), sum(amounts.values())], strict=True):
                row.append(amount)
    return Table("Order", columns, rows, tones=_total_last(len(blend.shares)), key=True, coal_rows=True, order=True)


def bunker_table(blend: Blend) -> Table:
    coals = [coal for coal, count in (blend.parts or {}).items() for _ in range(count)]
    each = blend.total_tonnes / len(coals) if blend.total_tonnes and coals else None
    rows = [[coal, number, each] for number, coal in enumerate(coals, 1)] if len(coals) <= LISTED_BUNKERS else []
    columns = [Column("Coal"), Column("Bunker"), Column("Tonnes (t)", 0)]
    return Table("Bunkers", columns, rows, places=FILES, coal_rows=True, order=True)


def _rate(cost: float) -> str:
    return formatted(rate(cost))


def cost_line(blend: Blend) -> list[Block]:
    """In the terms that plants quote, which go with the currency."""
    currency, parts = blend.currency, []
    if blend.cost_per_mwh is not None:
        per_kwh = f" ({_rate(blend.cost_per_mwh / 1000)} per kWh)" if currency in QUOTED_BY_KWH else ""
        parts.append(f"{_rate(blend.cost_per_mwh)} {currency} per MWh{per_kwh}")
    if blend.cost_per_gj is not None:
        parts.append(f"{_rate(blend.cost_per_gj)} {currency} per {'net GJ' if blend.heat_basis == 'net' else 'GJ'}")
    if blend.cost_per_t is not None:
        parts.append(f"{formatted(blend.cost_per_t)} {currency} per tonne")
    if blend.cost_per_tce is not None and (currency == "CNY" or blend.heat_basis == "net"):
        parts.append(f"{blend.cost_per_tce:,.2f} {currency} per tonne of standard coal")
    if blend.total_cost is not None:
        sent_out = f" and {blend.mwh:,.0f} MWh" if blend.mwh else ""
        parts.append(f"{blend.total_cost:,.0f} {currency} for {blend.heat:,.0f} GJ{sent_out}")
    return [Text(" ".join(f"Cost: {', '.join(parts)}.".split()))] if parts else []


def _class_of(name: str, value: float, ash_type: str | None) -> str:
    if name not in ASH_INDICES:
        return ""
    grade = ("low", "medium", "high", "severe")[sum(value >= edge for edge in ASH_INDICES[name].classes)]
    if ash_type == "lignitic":
        return f"{grade}; the classes were not made for lignitic ash"
    return f"{grade}, {ash_type} ash"


def property_table(blend: Blend) -> Table:
    rows: list[list[Any]] = [
        [label(name), measured(own.value, own.unit), shown(own.unit), "predicted"]
        for name, own in blend.predictions.items()
    ]
    for name, value in blend.properties.items():
        if name != "price":
            unit = "% of ash" if name in OXIDES else shown(blend.units.get(name, ""))
            rows.append(
                [label(name), measured(value, blend.units.get(name, "")), unit, _class_of(name, value, blend.ash_type)]
            )
    columns = [Column("Property"), Column("Value"), Column("Unit"), Column("Note")]
    return Table("The blend as received", columns, rows, places=FILES)


def property_line(blend: Blend) -> Text:
    """The main figures that the table of limits does not show."""
    limited, parts = {check.name for check in blend.limits}, []
    for name in ("gcv", "moisture", "ash", "sulfur", *blend.predictions, "days_of_cover"):
        if name not in limited and (value := blend.figure(name)) is not None:
            unit = "" if name == "days_of_cover" else shown(blend.units[name])
            parts.append(f"{label(name)} {formatted(measured(value, blend.units.get(name, '')))} {unit}".strip())
    return Text(", ".join(parts), "note", SCREEN)


def cost_table(blend: Blend) -> Table:
    parts = blend.cost_breakdown or {}
    entries = [(_COST_PARTS[name], cost) for name, cost in parts.items()]
    if len(parts) > 1:
        entries.append(("Total", blend.cost_per_t or 0.0))
    columns, totals = [Column("Part")], []
    per_kwh = blend.cost_per_mwh and blend.cost_per_mwh / 1000
    for per, digits, total in (
        ("t", 2, blend.cost_per_t),
        ("GJ", rate_digits(blend.cost_per_gj), blend.cost_per_gj),
        ("MWh", rate_digits(blend.cost_per_mwh), blend.cost_per_mwh),
        ("kWh", rate_digits(per_kwh), per_kwh),
        ("tce", 2, blend.cost_per_tce),
        ("", 0, blend.total_cost),
    ):
        columns.append(Column(titled("cost" if per else "total", money(blend.currency, per)), digits))
        totals.append(total)
    rows = [[name, *(total and total * cost / (blend.cost_per_t or 1) for total in totals)] for name, cost in entries]
    places = EVERYWHERE if len(parts) > 1 else FILES
    return Table("Cost breakdown", columns, rows, tones=_total_last(len(parts)), places=places)


def outside_lines(blend: Blend) -> list[Block]:
    remark = "The prediction and its margin may not hold there."
    return [Text(f"Outside {extent}. {remark}", "warn", order=True) for extent in blend.outside_region]


def blend_blocks(blend: Blend, remarks: Sequence[Block] = ()) -> list[Block]:
    return [
        order_table(blend),
        bunker_table(blend),
        mill_table(blend),
        *cost_line(blend),
        *source_lines(blend.sources),
        Chart("", lambda palette: share_bars(palette, [""], [blend.shares])),
        limit_table(blend),
        property_line(blend),
        *remarks,
        *outside_lines(blend),
        *warnings_of(blend.warnings),
        *simulated_lines(blend.models),
        *boiler_blocks(blend),
        *headroom_chart(blend),
        cost_table(blend),
    ]


def evaluation_verdict(result: Evaluation) -> Text:
    if result.feasible:
        return Text("Feasible: the blend meets every limit and rule.", "good")
    return Text(f"Not feasible. It breaks: {'; '.join(result.broken)}.", "bad")


def evaluation_view(result: Evaluation) -> View:
    given = Text("These shares were given, and not planned.", "note", FILES)
    blocks = [evaluation_verdict(result), given, *blend_blocks(result), property_table(result)]
    return View("Blend evaluation", [*blocks, *model_lines(result.models)])
