"""The view of a plan: its blend, its proof, and why it was chosen."""

from typing import Any

from coalblend.views.blends import blend_blocks, money, property_table
from coalblend.views.blocks import (
    Block,
    Chart,
    Column,
    Table,
    Text,
    Tone,
    View,
    formatted,
    measured,
    rate_digits,
    titled,
    warnings_of,
)
from coalblend.views.charts import share_bars
from coalblend.views.notes import model_lines, source_lines
from coalblend.views.plant import capacity_line
from coalblend.wording.names import spoken, with_limits_labelled
from coalblend.wording.plans import UNFINISHED
from coalblend.wording.settings import in_plain_words
from fuels.properties import COSTS
from scenarios.studies.results.blends import recipe_text
from scenarios.studies.results.plans import Plan, Why

STATUS_TONES: dict[str, Tone] = {
    "optimal": "good",
    "feasible": "warn",
    "infeasible": "bad",
    "unknown": "bad",
    "error": "bad",
}


def verdict(plan: Plan) -> Text:
    if plan.status == "optimal":
        best = f"the {'least' if plan.sense == 'min' else 'greatest'} {spoken(plan.objective)}"
        text = f"Optimal: proven to have {best}{', to within 0.01%' if plan.gap else ''}."
    elif plan.status == "feasible" and plan.gap is None:
        text = "Feasible, not proven best: no bound is known."
    elif plan.status == "feasible":
        text = f"Feasible, not proven best: the optimum is within {plan.gap:.2%} (bound {formatted(plan.bound)})."
    else:
        text = f"Infeasible. {plan.reason}" if plan.status == "infeasible" else str(plan.reason)
    return Text(text, STATUS_TONES[plan.status])


def _by_day(plan: Plan, gain: float | None) -> float | None:
    """A gain in a cost, as money for the day's heat. None if the objective is no cost, or there is no heat."""
    if gain is None or plan.objective not in COSTS or not plan.total_cost or not plan.value:
        return None
    return gain * plan.total_cost / plan.value


def _gain_text(plan: Plan, gain: float) -> str:
    if (daily := _by_day(plan, gain)) is not None:
        return " ".join(filter(None, [f"{daily:,.0f}", plan.currency, "a day"]))
    return f"{formatted(gain)} in {spoken(plan.objective)}"


def _gain_columns(plan: Plan, name: str, signed: bool = False) -> list[Column]:
    """In the objective's unit, and in money for the day. People read the second, where there is one."""
    header, is_money = titled(name, plan.units.get(plan.objective, "")), _by_day(plan, 1.0) is not None
    return [
        Column(header, rate_digits(plan.value), signed, for_reading=not is_money),
        Column(titled(name, money(plan.currency, "day")), 0, signed),
    ]


def _limit_prices(plan: Plan, why: Why) -> Table:
    columns = [
        Column("Limit"),
        Column("Eased to"),
        *_gain_columns(plan, "gain"),
        *_gain_columns(plan, "gain if removed"),
    ]
    rows = []
    for own in why.limits:
        gains = [
            figure for gain in (own.saving, own.saving_if_removed or None) for figure in (gain, _by_day(plan, gain))
        ]
        eased = measured(own.eased_to_as_written or own.eased_to, "")
        rows.append([with_limits_labelled(own.limit), eased, *gains, own.proven])
    return Table("Why this blend: what each limit costs", [*columns, Column("Proven")], rows)


def _break_even_prices(plan: Plan, why: Why) -> Table:
    prices = [Column(titled(name, money(plan.currency, "t")), 2) for name in ("price", "enters below", "cut needed")]
    rows: list[list[Any]] = []
    for own in why.break_even:
        if own.break_even is not None:
            rows.append([own.coal, own.price, own.break_even, own.price - own.break_even, own.proven, ""])
        else:
            remark = "no allowed blend uses the coal" if own.proven else "unfinished"
            rows.append([own.coal, own.price, None, None, own.proven, remark])
    columns = [Column("Coal"), *prices, Column("Proven"), Column("Note")]
    return Table("Break-even prices of unused coals", columns, rows, coal_rows=True)


def _alternative_blocks(plan: Plan, others: list[Plan]) -> list[Block]:
    unit = plan.units.get(plan.objective, "")
    columns = [
        Column("Blend"),
        Column(titled(plan.objective, unit), rate_digits(plan.value)),
        *_gain_columns(plan, "change", signed=True),
        Column("Proven"),
    ]
    rows = []
    for own in others:
        change = (own.value or 0) - (plan.value or 0)
        rows.append([own.recipe, own.value, change, _by_day(plan, change), own.status == "optimal"])
    names = ["Plan", *(f"Alternative {number + 1}" for number in range(len(others)))]
    return [
        Table("Next-best blends on other coals", columns, rows),
        Chart("", lambda palette: share_bars(palette, names, [own.shares for own in (plan, *others)])),
    ]


def _stage_table(plan: Plan) -> Table:
    columns = [Column("Stage"), Column("Time (s)", 3), Column("Bound", 4), Column("Best", 4), Column("Work")]
    rows = [[stage.name, plan.seconds[stage.name], stage.bound, stage.best, stage.work] for stage in plan.stages]
    return Table("How it was solved", columns, rows)


def _remarks(plan: Plan) -> list[Block]:
    """What binds besides the table's limits, and what the margins cost."""
    binding = zip(plan.binding, plan.binding_ids, strict=True) if plan.binding_ids else ()  # an old run has no ids
    remarks: list[Block] = [Text(f"Also binding: {text}.", "warn") for text, own in binding if own.kind != "limit"]
    if plan.margin_cost is not None and plan.value:
        share = plan.margin_cost / abs(plan.value)
        remarks.append(Text(f"This confidence costs {_gain_text(plan, plan.margin_cost)} ({share:.2%})."))
    if plan.capacity_cost:
        remarks.append(capacity_line(plan.capacity_cost, _gain_text(plan, plan.capacity_cost.gain)))
    return remarks


def plan_view(plan: Plan) -> View:
    blocks: list[Block] = [verdict(plan)]
    if not plan.shares:
        remedies = [[in_plain_words(remedy.text), recipe_text(remedy.shares)] for remedy in plan.remedies or ()]
        blocks.append(Table("Ways out", [Column("Change"), Column("A blend that then fits")], remedies, key=True))
        return View(
            "Blend plan", [*blocks, *source_lines(plan.sources), *warnings_of(plan.warnings), _stage_table(plan)]
        )
    blocks += blend_blocks(plan, _remarks(plan))
    if plan.why:
        blocks += [_limit_prices(plan, plan.why), _break_even_prices(plan, plan.why)]
    if plan.alternatives:
        blocks += _alternative_blocks(plan, plan.alternatives)
    blocks += [Text(UNFINISHED[question], "warn") for question in plan.unfinished or ()]
    return View("Blend plan", [*blocks, property_table(plan), _stage_table(plan), *model_lines(plan.models)])
