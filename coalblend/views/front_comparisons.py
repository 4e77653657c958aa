"""Fronts laid over one another: what each costs at a given level, and which is better where."""

import math
from collections.abc import Mapping
from typing import Any

from coalblend.views.blends import daily_change, money
from coalblend.views.blocks import READ, Block, Column, Table, Text, as_typed, formatted, titled
from coalblend.views.exports import export_table
from coalblend.views.fronts import Axis, axes_of, front_chart, parallel_chart
from coalblend.wording.names import capitalised, spoken
from fuels.errors import listing
from fuels.properties import COSTS
from scenarios.studies.results.comparisons import Comparison
from scenarios.studies.results.fronts import Front, Objective
from scenarios.studies.results.plans import Plan

SHOWN_STRETCHES = 5
MOST_LEVELS = 14


def _levels(values: list[float], sense: str) -> list[float]:
    """Round figures across the range, each of which some blend meets."""
    low, high = min(values), max(values)
    if math.isclose(low, high):
        return [high if sense == "min" else low]
    size = 10 ** math.floor(math.log10((high - low) / MOST_LEVELS))
    step = next(own * size for own in (1, 2, 5, 10) if (high - low) / (own * size) <= MOST_LEVELS)
    whole = math.ceil if sense == "min" else math.floor
    return [round(number * step, 12) for number in range(whole(low / step), whole(high / step) + 1)]


def _best_within(front: Front, goal: Axis, held: Axis, level: float) -> Plan | None:
    def signed(value: float, axis: Axis) -> float:
        return value if axis.sense == "min" else -value

    allowed = (point.plan for point in front.points if signed(held.of(point.plan) - level, held) <= 1e-9)
    return min(allowed, key=lambda plan: signed(goal.of(plan), goal), default=None)


def _level_tables(fronts: Mapping[str, Front], goal: Axis, held: Axis) -> list[Block]:
    values = [held.of(point.plan) for front in fronts.values() for point in front.points]
    level_column = Column(f"{held.title} at {'most' if held.sense == 'min' else 'least'}")
    value_title, (first, *others) = goal.title, fronts
    daily = money(fronts[first].points[0].plan.currency, "day")
    rows: list[list[Any]] = []
    blends: list[list[Any]] = []
    for level in _levels(values, held.sense):
        best = {name: _best_within(front, goal, held, level) for name, front in fronts.items()}
        figures = {name: plan and goal.rounded(plan) for name, plan in best.items()}
        base = best[first] if goal.name in COSTS else None
        changes = [daily_change(plan, base) if (plan := best[name]) and base else None for name in others]
        rows.append([as_typed(level), *figures.values(), *changes])
        blends += [[as_typed(level), name, figures[name], plan.recipe] for name, plan in best.items() if plan]
    columns = [
        level_column,
        *map(Column, fronts),
        *(Column(f"{name} against {first} ({daily})", 0, True) for name in others),
    ]
    note = f"{value_title} of each front's best blend within the level, before any margin."
    note += " A blank is a level that it cannot reach."
    return [
        Table(f"{capitalised(spoken(goal.name))} at a given {spoken(held.name)}", columns, rows, note=note),
        Table(
            f"Blends by {spoken(held.name)}",
            [level_column, Column("Run"), Column(value_title), Column("Blend")],
            blends,
            places=("workbook",),
        ),
    ]


def _sizes(result: Comparison, objectives: list[Objective]) -> Table:
    rows = [
        [
            run.name,
            len(run.front.points),
            *((run.front.complete, run.hypervolume) if run.front.points else (None, None)),
        ]
        for run in result.runs
        if run.front
    ]
    point = result.reference_point or {}
    reference = ", ".join(f"{titled(own.name, own.unit)} {formatted(point.get(own.name))}" for own in objectives)
    columns = [Column("Run"), Column("Points"), Column("Complete"), Column("Hypervolume")]
    return Table("Fronts", columns, rows, note=f"A larger hypervolume is better. Its reference point is {reference}.")


def _dominance(result: Comparison, fronts: Mapping[str, Front], first: Axis) -> Table:
    columns = [Column("Front"), Column("Beats"), Column("At points (%)", 0), Column(f"Where {first.title} is")]
    rows = []
    for own in (own for own in result.dominance if own.fraction and own.winner in fronts and own.loser in fronts):
        stretches = (" to ".join(formatted(first.scale * end) for end in ends) for ends in own.where)
        rows.append([own.winner, own.loser, 100 * own.fraction, listing(stretches, SHOWN_STRETCHES)])
    return Table("Which front dominates where", columns, rows)


def _every_point(fronts: Mapping[str, Front]) -> Table:
    points = [(name, number, point) for name, front in fronts.items() for number, point in enumerate(front.points, 1)]
    lead: dict[str, list[Any]] = {
        "Run": [name for name, _, _ in points],
        "Point": [number for _, number, _ in points],
        "Knee": [point.knee for _, _, point in points],
    }
    units = {name: unit for front in fronts.values() for name, unit in front.units.items()}
    return export_table("Points", lead, [point.plan for _, _, point in points], units)


def compared_fronts(result: Comparison, every: Mapping[str, Front]) -> list[Block]:
    fronts = {name: front for name, front in every.items() if front.points}
    doubts: list[Block] = [
        Text(f"{name} has no front. {front.reason}", "bad")
        if not front.points
        else Text(f"{name}: {front.reason}", "warn")
        for name, front in every.items()
        if not (front.points and front.complete)
    ]
    if not fronts:
        return doubts
    axes = axes_of(fronts)
    goal = next((own for own in axes if own.name in COSTS), axes[0])
    return [
        *(doubts or [Text("Every front is complete.", "good", READ)]),
        front_chart(fronts),
        *(table for held in axes if held != goal for table in _level_tables(fronts, goal, held)),
        _sizes(result, next(iter(fronts.values())).objectives),
        _dominance(result, fronts, axes[0]),
        *parallel_chart(fronts),
        _every_point(fronts),
    ]
