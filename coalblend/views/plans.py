"""The view of a plan: its blend, its proof, and why it was chosen."""

from collections.abc import Sequence

from coalblend.views.blends import blend_blocks, money, property_table
from coalblend.views.blocks import Block, Chart, Column, Table, Text, Tone, View, formatted, label, titled, warnings_of
from coalblend.views.charts import share_bars
from coalblend.views.notes import model_lines
from scenarios.results import Plan, recipe_text

STATUS_TONES: dict[str, Tone] = {
    "optimal": "good",
    "feasible": "warn",
    "infeasible": "bad",
    "unknown": "bad",
    "error": "bad",
}


def spoken(name: str) -> str:
    return {"cost_per_gj": "cost per GJ", "cost_per_t": "cost per tonne"}.get(name) or label(name)


def verdict(plan: Plan) -> Text:
    aim = f"{'least' if plan.sense == 'min' else 'greatest'} {spoken(plan.objective)}"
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
        [price.limit, price.eased_to, price.saving, price.saving_if_removed, price.proven] for price in plan.why.limits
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
    unit, names = (plan.units.get(plan.objective, ""), ["Plan", *(f"Alternative {n + 1}" for n in range(len(others)))])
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
        [table, Chart("", lambda palette: share_bars(palette, names, [own.shares for own in (plan, *others)]))]
        if others
        else []
    )


def plan_view(plan: Plan) -> View:
    stages = [[stage.name, plan.seconds[stage.name], stage.bound, stage.best, stage.work] for stage in plan.stages]
    stage_table = Table(
        "How it was solved",
        [Column("Stage"), Column("Time (s)", 3), Column("Bound", 4), Column("Best", 4), Column("Work")],
        stages,
    )
    if not plan.shares:
        remedies = [[remedy.text, recipe_text(remedy.shares)] for remedy in plan.remedies or ()]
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
    margins = []
    if plan.margin_cost is not None and plan.value:
        share = plan.margin_cost / abs(plan.value)
        margins = [
            Text(f"The safety margins cost {formatted(plan.margin_cost)} in {spoken(plan.objective)} ({share:.2%}).")
        ]
    return View(
        "Blend plan",
        [
            verdict(plan),
            *blend_blocks(plan, [*others, *margins]),
            *_why_blocks(plan),
            *_alternative_blocks(plan, plan.alternatives or ()),
            property_table(plan),
            stage_table,
            *model_lines(plan.models),
        ],
    )
