"""The tables and charts of one blend, and the view of an evaluation."""

from collections.abc import Sequence

from coalblend.views.blocks import (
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
    titled,
    warnings_of,
)
from coalblend.views.charts import BLUE, ORANGE, bars, share_bars
from coalblend.views.notes import model_lines, simulated_lines
from fuels.formulas import ASH_INDICES
from fuels.properties import OXIDES
from fuels.units import shown
from scenarios.results import Blend, Evaluation, LimitCheck

_COST_PARTS = {"fuel": "Fuel", "co2": "CO2", "so2": "SO2 emitted", "reagent": "Scrubber reagent", "ash": "Ash disposal"}


def money(currency: str, per: str = "") -> str:
    return f"{currency}/{per}" if per else currency


def order_table(blend: Blend) -> Table:
    columns, rows = (
        [Column("Coal"), Column("Share (%)")],
        [[coal, share] for coal, share in [*blend.shares.items(), ("Total", 100)]],
    )
    for header, amounts in (("Bunkers", blend.parts), ("Tonnes (t)", blend.tonnes), ("To buy (t)", blend.to_buy)):
        if amounts:
            columns.append(Column(header, 0))
            for row, amount in zip(rows, [*map(amounts.get, blend.shares), sum(amounts.values())], strict=True):
                row.append(amount)
    return Table("Order", columns, rows, [*[""] * len(blend.shares), "total"], key=True, coal_rows=True)  # type: ignore[list-item]


def bunker_table(blend: Blend) -> Table:
    coals = [coal for coal, count in (blend.parts or {}).items() for _ in range(count)]
    each = blend.total_tonnes / len(coals) if blend.total_tonnes and coals else None
    rows = [[coal, number, each] for number, coal in enumerate(coals, 1)] if len(coals) <= 24 else []
    return Table(
        "Bunkers",
        [Column("Coal"), Column("Bunker"), Column("Tonnes (t)", 0)],
        rows,
        places=("page", "workbook"),
        coal_rows=True,
    )


def cost_line(blend: Blend) -> list[Block]:
    parts = [
        *(
            [f"{blend.cost_per_gj:,.4f} {blend.currency} per {'net ' * (blend.heat_basis == 'net')}GJ"]
            if blend.cost_per_gj is not None
            else []
        ),
        *([f"{formatted(blend.cost_per_t)} {blend.currency} per tonne"] if blend.cost_per_t is not None else []),
        *(
            [f"{blend.total_cost:,.0f} {blend.currency} for {blend.heat:,.0f} GJ"]
            if blend.total_cost is not None
            else []
        ),
    ]
    return [Text(" ".join(f"Cost: {', '.join(parts)}.".split()))] if parts else []


def _state(check: LimitCheck) -> tuple[str, Tone]:
    if not check.met:
        return "BROKEN", "bad"
    return ("binds" if check.binding else "met") + "*" * check.fragile, "warn" if check.binding else ""


def limit_table(blend: Blend) -> Table:
    rows, tones = [], []
    for check in blend.limits:
        bare = None if check.value is None else check.value + check.margin * (1 if check.side == "min" else -1)
        state, tone = _state(check)
        rows.append(
            [titled(check.name, check.unit), check.side, check.level, bare, check.margin or None, check.slack, state]
        )
        tones.append(tone)
    notes = (
        [f"Headroom is left after the margin, which holds at {blend.confidence:.0%} confidence."]
        if blend.confidence and any(row[4] for row in rows)
        else []
    )
    notes += ["* One step of feeder error would break it; `blend.feeder_proof` rules that out."] * any(
        check.fragile for check in blend.limits
    )
    columns = [Column(header) for header in ("Limit", "Side", "Level", "Blend", "Margin", "Headroom", "State")]
    return Table("Limits", columns, rows, tones, " ".join(notes))


def headroom_chart(blend: Blend) -> list[Block]:
    checks = [check for check in blend.limits if check.slack is not None and check.level]
    names = [f"{label(check.name)} {check.side} {formatted(check.level)} {shown(check.unit)}" for check in checks]
    room = [100 * (check.slack or 0) / abs(check.level) for check in checks]
    texts = [
        f"{formatted(check.slack)} {shown(check.unit)}{' (binds)' * check.binding}{' (broken)' * (not check.met)}"
        for check in checks
    ]
    colours = [ORANGE if check.binding or not check.met else BLUE for check in checks]
    return (
        [Chart("Headroom", lambda _: bars(names, room, "Headroom after the margin (% of the limit)", texts, colours))]
        if checks
        else []
    )


def _class_of(name: str, value: float, ash_type: str | None) -> str:
    if name not in ASH_INDICES:
        return ""
    grade = ("low", "medium", "high", "severe")[sum(value >= edge for edge in ASH_INDICES[name][1])]
    return (
        f"{grade}; the classes were not made for lignitic ash" if ash_type == "lignitic" else f"{grade}, {ash_type} ash"
    )


def property_table(blend: Blend) -> Table:
    values = {name: prediction.value for name, prediction in blend.predictions.items()} | blend.properties
    rows = [
        [
            label(name),
            value,
            shown(blend.units.get(name, "")) + " of ash" * (name in OXIDES),
            "predicted" if name in blend.predictions else _class_of(name, value, blend.ash_type),
        ]
        for name, value in values.items()
        if name != "price"
    ]
    return Table(
        "The blend as received",
        [Column("Property"), Column("Value"), Column("Unit"), Column("Note")],
        rows,
        places=("page", "workbook"),
    )


def property_line(blend: Blend) -> Text:
    limited = {check.name for check in blend.limits}
    values = {
        name: blend.figure(name)
        for name in ("gcv", "moisture", "ash", "sulfur", *blend.predictions, "days_of_cover")
        if name not in limited
    }
    return Text(
        ", ".join(
            f"{label(name)} {formatted(value)} {shown(blend.units[name]).replace('days', '')}".strip()
            for name, value in values.items()
            if value is not None
        ),
        "note",
        SCREEN,
    )


def cost_table(blend: Blend) -> Table:
    parts, per_gj = blend.cost_breakdown or {}, (blend.cost_per_gj or 0) / (blend.cost_per_t or 1) or None
    entries = [
        *((_COST_PARTS[name], cost) for name, cost in parts.items()),
        *[("Total", blend.cost_per_t or 0.0)] * (len(parts) > 1),
    ]
    rows = [
        [name, cost, per_gj and cost * per_gj, blend.total_tonnes and cost * blend.total_tonnes]
        for name, cost in entries
    ]
    columns = [
        Column("Part"),
        Column(titled("cost", money(blend.currency, "t")), 2),
        Column(titled("cost", money(blend.currency, "GJ")), 4),
        Column(titled("total", blend.currency), 0),
    ]
    places = ("screen", "page", "workbook") if len(parts) > 1 else ("page", "workbook")
    return Table("Cost breakdown", columns, rows, [*[""] * len(parts), "total"], places=places)  # type: ignore[arg-type, list-item]


def outside_lines(blend: Blend) -> list[Block]:
    return [
        Text(f"Outside {extent}. The prediction and its margin may not hold there.", "warn")
        for extent in blend.outside_region
    ]


def blend_blocks(blend: Blend, remarks: Sequence[Block] = ()) -> list[Block]:
    risks = [[risk.limit, 100 * risk.chance, 100 * risk.chance_nominal] for risk in blend.risk or ()]
    return [
        order_table(blend),
        bunker_table(blend),
        *cost_line(blend),
        Chart("", lambda palette: share_bars(palette, [""], [blend.shares])),
        limit_table(blend),
        property_line(blend),
        *remarks,
        *outside_lines(blend),
        *warnings_of(blend.warnings),
        *simulated_lines(blend.models),
        *headroom_chart(blend),
        Table(
            "Risk from assay and feeder error",
            [Column("Limit"), Column("Chance of breaking it (%)", 1), Column("Without the margin (%)", 1)],
            risks,
        ),
        cost_table(blend),
    ]


def evaluation_verdict(result: Evaluation) -> Text:
    return (
        Text("Feasible: the blend meets every limit and rule.", "good")
        if result.feasible
        else Text(f"Not feasible. It breaks: {'; '.join(result.broken)}.", "bad")
    )


def evaluation_view(result: Evaluation) -> View:
    return View(
        "Blend evaluation",
        [evaluation_verdict(result), *blend_blocks(result), property_table(result), *model_lines(result.models)],
    )
