"""Views of one blend: a plan or an evaluation."""

from collections.abc import Sequence

from coalblend.views.blocks import (
    SCREEN,
    Block,
    Chart,
    Column,
    PageBreak,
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
from fuels.formulas import ASH_INDICES
from fuels.properties import OXIDES
from fuels.units import shown
from scenarios.results import Blend, Evaluation, LimitCheck, ModelNote, Plan

STATUS_TONES: dict[str, Tone] = {
    "optimal": "good",
    "feasible": "warn",
    "infeasible": "bad",
    "unknown": "bad",
    "error": "bad",
}
_COST_PARTS = {
    "fuel": "Fuel",
    "co2": "CO2",
    "so2": "SO2 emitted",
    "reagent": "Scrubber reagent",
    "ash": "Ash disposal",
}


def money(currency: str, per: str = "") -> str:
    return f"{currency}/{per}" if per else currency


def order_table(blend: Blend) -> Table:
    columns, rows = (
        [Column("Coal"), Column("Share (%)")],
        [[coal, share] for coal, share in [*blend.shares.items(), ("Total", 100)]],
    )
    for header, amounts in (
        ("Bunkers", blend.parts),
        ("Tonnes (t)", blend.tonnes),
        ("To buy (t)", blend.to_buy),
    ):
        if amounts:
            columns.append(Column(header, 0))
            for row, amount in zip(
                rows, [*map(amounts.get, blend.shares), sum(amounts.values())], strict=True
            ):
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
        *(
            [f"{formatted(blend.cost_per_t)} {blend.currency} per tonne"]
            if blend.cost_per_t is not None
            else []
        ),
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
        bare = (
            None if check.value is None else check.value + check.margin * (1 if check.side == "min" else -1)
        )
        state, tone = _state(check)
        rows.append(
            [
                titled(check.name, check.unit),
                check.side,
                check.level,
                bare,
                check.margin or None,
                check.slack,
                state,
            ]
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
    columns = [
        Column(header) for header in ("Limit", "Side", "Level", "Blend", "Margin", "Headroom", "State")
    ]
    return Table("Limits", columns, rows, tones, " ".join(notes))


def headroom_chart(blend: Blend) -> list[Block]:
    checks = [check for check in blend.limits if check.slack is not None and check.level]
    names = [
        f"{label(check.name)} {check.side} {formatted(check.level)} {shown(check.unit)}" for check in checks
    ]
    room = [100 * (check.slack or 0) / abs(check.level) for check in checks]
    texts = [
        f"{formatted(check.slack)} {shown(check.unit)}{' (binds)' * check.binding}{' (broken)' * (not check.met)}"
        for check in checks
    ]
    colours = [ORANGE if check.binding or not check.met else BLUE for check in checks]
    return (
        [
            Chart(
                "Headroom",
                lambda _: bars(names, room, "Headroom after the margin (% of the limit)", texts, colours),
            )
        ]
        if checks
        else []
    )


def _class_of(name: str, value: float, ash_type: str | None) -> str:
    if name not in ASH_INDICES:
        return ""
    grade = ("low", "medium", "high", "severe")[sum(value >= edge for edge in ASH_INDICES[name][1])]
    return (
        f"{grade}; the classes were not made for lignitic ash"
        if ash_type == "lignitic"
        else f"{grade}, {ash_type} ash"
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


def simulated_lines(models: dict[str, ModelNote]) -> list[Block]:
    names = [label(name) for name, note in models.items() if note.simulated]
    return (
        [Text(f"The predictions of {' and '.join(names)} come from simulated data.", "warn")] if names else []
    )


def model_lines(models: dict[str, ModelNote]) -> list[Block]:
    rows = [[label(name), note.description, note.data, note.sha256[:12]] for name, note in models.items()]
    table = Table(
        "Models",
        [Column(header) for header in ("Predicts", "Model", "Data", "SHA-256")],
        rows,
        places=("page", "workbook"),
    )
    return [
        table,
        *(
            Text(f"{name} model: {description.removeprefix(name + ': ')}.", "note", SCREEN)
            for name, description, *_ in rows
        ),
    ]


def outside_lines(blend: Blend) -> list[Block]:
    return [
        Text(f"Outside {extent}. The prediction and its margin may not hold there.", "warn")
        for extent in blend.outside_region
    ]


def blend_blocks(blend: Blend) -> list[Block]:
    risks = [[risk.limit, 100 * risk.chance, 100 * risk.chance_nominal] for risk in blend.risk or ()]
    return [
        order_table(blend),
        bunker_table(blend),
        *cost_line(blend),
        Chart("", lambda palette: share_bars(palette, [""], [blend.shares])),
        limit_table(blend),
        property_line(blend),
        *outside_lines(blend),
        *warnings_of(blend.warnings),
        *simulated_lines(blend.models),
        PageBreak(),
        *headroom_chart(blend),
        Table(
            "Risk from assay and feeder error",
            [Column("Limit"), Column("Chance of breaking it (%)", 1), Column("Without the margin (%)", 1)],
            risks,
        ),
        cost_table(blend),
    ]


def verdict(plan: Plan) -> Text:
    aim = f"{'least' if plan.sense == 'min' else 'greatest'} {plan.objective}"
    gap = (
        "no bound is known"
        if plan.gap is None
        else f"the optimum is within {plan.gap:.2%} (bound {formatted(plan.bound)})"
    )
    text = {
        "optimal": f"Optimal: proven to have the {aim}.",
        "feasible": f"Feasible, not proven best: {gap}.",
        "infeasible": f"Infeasible. {plan.reason}",
    }.get(plan.status, str(plan.reason))
    return Text(text, STATUS_TONES[plan.status])


def _why_blocks(plan: Plan) -> list[Block]:
    if plan.why is None:
        return []
    unit = plan.units.get(plan.objective, "")
    limits = [
        [price.limit, price.eased_to, price.saving, price.saving_if_removed, price.proven]
        for price in plan.why.limits
    ]
    coals = [
        [
            entry.coal,
            entry.price,
            entry.break_even,
            None if entry.break_even is None else entry.price - entry.break_even,
            entry.proven,
        ]
        for entry in plan.why.break_even
    ]
    per_tonne = money(plan.currency, "t")
    return [
        Table(
            "Why this blend: what each limit costs",
            [
                Column("Limit"),
                Column("Eased to"),
                Column(titled("gain", unit), 4),
                Column(titled("gain if removed", unit), 4),
                Column("Proven"),
            ],
            limits,
        ),
        Table(
            "Break-even prices of unused coals",
            [
                Column("Coal"),
                *(Column(titled(name, per_tonne), 2) for name in ("price", "enters below", "cut needed")),
                Column("Proven"),
            ],
            coals,
            note="Blank: no allowed blend uses the coal." * any(row[2] is None for row in coals),
            coal_rows=True,
        ),
    ]


def _alternative_blocks(plan: Plan, others: Sequence[Plan]) -> list[Block]:
    unit, names = (
        plan.units.get(plan.objective, ""),
        ["Plan", *(f"Alternative {n + 1}" for n in range(len(others)))],
    )
    rows = [
        [other.recipe, other.value, (other.value or 0) - (plan.value or 0), other.status == "optimal"]
        for other in others
    ]
    table = Table(
        "Next-best blends on other coals",
        [
            Column("Blend"),
            Column(titled(plan.objective, unit), 4),
            Column(titled("change", unit), 4, True),
            Column("Proven"),
        ],
        rows,
    )
    return (
        [
            table,
            Chart("", lambda palette: share_bars(palette, names, [own.shares for own in (plan, *others)])),
        ]
        if others
        else []
    )


def plan_view(plan: Plan) -> View:
    stages = [
        [stage.name, plan.seconds[stage.name], stage.bound, stage.best, stage.work] for stage in plan.stages
    ]
    stage_table = Table(
        "How it was solved",
        [Column("Stage"), Column("Time (s)", 3), Column("Bound", 4), Column("Best", 4), Column("Work")],
        stages,
    )
    if not plan.shares:
        remedies = [
            [remedy.text, ", ".join(f"{coal} {share:.4g} %" for coal, share in remedy.shares.items())]
            for remedy in plan.remedies or ()
        ]
        return View(
            "Blend plan",
            [
                verdict(plan),
                Table("Ways out", [Column("Change"), Column("A blend that then fits")], remedies, key=True),
                *warnings_of(plan.warnings),
                stage_table,
            ],
        )
    listed = {f"{check.name} {check.side}" for check in plan.limits}
    others = [
        Text(f"Also binding: {name}.", "warn")
        for name in plan.binding
        if not any(name.startswith(own) for own in listed)
    ]
    blocks, margins = blend_blocks(plan), []
    if plan.margin_cost is not None and plan.value:
        share = plan.margin_cost / abs(plan.value)
        margins = [
            Text(f"The safety margins cost {formatted(plan.margin_cost)} in {plan.objective} ({share:.2%}).")
        ]
    at = next(number for number, block in enumerate(blocks) if isinstance(block, PageBreak))
    blocks[at:at] = [*others, *margins]
    return View(
        "Blend plan",
        [
            verdict(plan),
            *blocks,
            *_why_blocks(plan),
            *_alternative_blocks(plan, plan.alternatives or ()),
            property_table(plan),
            stage_table,
            *model_lines(plan.models),
        ],
    )


def evaluation_verdict(result: Evaluation) -> Text:
    return (
        Text("Feasible: the blend meets every limit and rule.", "good")
        if result.feasible
        else Text(f"Not feasible. It breaks: {'; '.join(result.broken)}.", "bad")
    )


def evaluation_view(result: Evaluation) -> View:
    return View(
        "Blend evaluation",
        [
            evaluation_verdict(result),
            *blend_blocks(result),
            property_table(result),
            *model_lines(result.models),
        ],
    )
