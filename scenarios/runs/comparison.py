"""Saved blends, fronts or schedules side by side: what changed, and which front is better where."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import moocore
import numpy as np

from fuels.errors import Code, InputError, Place, listing
from fuels.ratio import Floats
from scenarios.files.layers import leaves
from scenarios.runs.store import Record, Run, YardValues
from scenarios.studies.results.blends import Blend, Evaluation
from scenarios.studies.results.changes import Change
from scenarios.studies.results.comparisons import Compared, Comparison, Dominance
from scenarios.studies.results.fronts import Front
from scenarios.studies.results.plans import Plan
from scenarios.studies.results.schedules import Arrival, Period, Schedule

SAME = 1e-9  # relative


def changes(before: dict[str, Any], after: dict[str, Any], absent: Any = None) -> list[Change]:
    pairs = ((key, before.get(key, absent), after.get(key, absent)) for key in {**before, **after})
    return [Change(key, old, new) for key, old, new in pairs if old != new]


def yard_changes(before: YardValues, after: YardValues) -> list[Change]:
    def facts(yard: YardValues, other: YardValues) -> dict[str, Any]:
        own_coals = {coal: "in the yard" for coal in yard if coal not in other}
        shared = (coal for coal in yard if coal in other)
        return own_coals | {f"{coal}: {name}": value for coal in shared for name, value in yard[coal].items()}

    return changes(facts(before, after), facts(after, before))


def input_changes(before: Record, after: Record) -> list[Change]:
    def facts(run: Record) -> dict[str, Any]:
        keys = {
            ".".join(map(str, path)): own for path, own in leaves(run.scenario) if path[0] not in ("coals", "solver")
        }
        models = {name: digest for name, digest in run.files.items() if name.startswith("models/")}
        return keys | {f"{name} (SHA-256)": digest[:12] for name, digest in models.items()}

    return changes(facts(before), facts(after)) + yard_changes(before.yard, after.yard)


def _dominance(winner: str, loser: str, goals: dict[str, Floats], sign: float) -> Dominance:
    strong, weak = goals[winner], goals[loser]

    def is_beaten(point: Floats) -> bool:
        room = SAME * abs(point)
        return bool(((strong <= point + room).all(axis=1) & (strong < point - room).any(axis=1)).any())

    beaten = np.array([is_beaten(point) for point in weak], bool)
    edges = np.flatnonzero(np.diff(np.concatenate([[False], beaten, [False]]))).reshape(-1, 2)
    where = [(float(sign * weak[start, 0]), float(sign * weak[stop - 1, 0])) for start, stop in edges]
    return Dominance(winner, loser, float(beaten.mean()) if len(beaten) else 0.0, where)


def compare_fronts(entries: list[Compared]) -> Comparison:
    """The reference point lies a tenth of the overall range beyond the worst value of each objective."""
    fronts = {entry.name: entry.front for entry in entries if entry.front}
    objectives = next(iter(fronts.values())).objectives
    if any(set(front.objectives) != set(objectives) for front in fronts.values()):
        cause = "These fronts have different objectives or units."
        raise InputError(Code.CONFLICT, cause, "Compare fronts made with the same --objectives.")
    signs = np.array([1.0 if objective.sense == "min" else -1.0 for objective in objectives])
    goals = {}
    for name, front in fronts.items():
        values = front.values[:, [front.objectives.index(own) for own in objectives]] * signs
        goals[name] = values[np.argsort(values[:, 0])]
    together = np.concatenate(list(goals.values()))
    if not len(together):
        return Comparison(entries)
    reference = together.max(axis=0) + 0.1 * np.where(np.ptp(together, axis=0) > 0, np.ptp(together, axis=0), 1.0)
    for entry in entries:
        own = goals[entry.name]
        entry.hypervolume = float(moocore.hypervolume(own, ref=reference)) if len(own) else 0.0
    point = {objective.name: float(value) for objective, value in zip(objectives, reference * signs, strict=True)}
    return Comparison(
        entries, point, [_dominance(one, other, goals, signs[0]) for one, other in permutations(goals, 2)]
    )


def _compare_blends(entries: list[Compared], blends: list[Blend]) -> Comparison:
    cost = "cost_per_gj" if blends[0].cost_per_gj is not None else "cost_per_t"
    for entry, blend in zip(entries, blends, strict=True):
        before, after = blends[0].figure(cost), blend.figure(cost)
        entry.plan = blend if isinstance(blend, Plan) else None
        entry.evaluation = blend if isinstance(blend, Evaluation) else None
        entry.shares = changes(blends[0].shares, blend.shares, 0)
        entry.cost_change = None if before is None or after is None else after - before
    return Comparison(entries)


def shared_periods(before: Schedule, after: Schedule) -> list[tuple[Period, Period]]:
    earlier = {period.label: period for period in before.periods}
    return [(earlier[period.label], period) for period in after.periods if period.label in earlier]


def blend_changes(pairs: list[tuple[Period, Period]]) -> list[Change]:
    differing = ((old, new) for old, new in pairs if old.plan.shares != new.plan.shares)
    return [Change(new.label, old.plan.recipe, new.plan.recipe) for old, new in differing]


def cost_change(pairs: list[tuple[Period, Period]]) -> float:
    return sum((new.plan.total_cost or 0.0) - (old.plan.total_cost or 0.0) for old, new in pairs)


def delivery_changes(before: Schedule, after: Schedule) -> list[Change]:
    """Of those that were still to come when the later schedule starts."""
    start = max((own.periods[0].date for own in (before, after) if own.periods), default="")

    def facts(arrivals: list[Arrival]) -> dict[str, Any]:
        texts: dict[str, list[str]] = {}
        for own in (own for own in arrivals if own.date >= start):
            texts.setdefault(f"{own.name}: delivery", []).append(f"{own.tonnes:,.0f} t on {own.date}")
        return {name: "; ".join(own) for name, own in texts.items()}

    if before.deliveries is None or after.deliveries is None:
        return []
    return changes(facts(before.deliveries), facts(after.deliveries))


def _compare_schedules(entries: list[Compared], schedules: list[Schedule]) -> Comparison:
    for entry, schedule in zip(entries, schedules, strict=True):
        pairs = shared_periods(schedules[0], schedule)
        entry.schedule = schedule
        entry.inputs = [*(entry.inputs or ()), *delivery_changes(schedules[0], schedule)]
        entry.blends = blend_changes(pairs)
        entry.cost_change = cost_change(pairs) if pairs else None
    return Comparison(entries)


def _blend_of(run: Run) -> Blend:
    if isinstance(run.result, list):
        cause = "holds a list of blends, and only single ones can be compared."
        raise InputError(Code.UNSUPPORTED, cause, "Evaluate each with --blend.", Place(run.name))
    return run.parsed(Plan) if run.record.command == "plan" else run.parsed(Evaluation)


def compare_runs(runs: Sequence[Run]) -> Comparison:
    commands, names = [run.record.command for run in runs], [run.name for run in runs]
    if len(runs) < 2 or not any(set(commands) <= kind for kind in ({"plan", "evaluate"}, {"pareto"}, {"schedule"})):
        cause = "Give two or more runs of `plan` and `evaluate`, of `pareto`, or of `schedule`"
        raise InputError(Code.INVALID, f"{cause} (found: {listing(commands) or 'none'}).")
    entries = [
        Compared(
            name=run.name if names.count(run.name) == 1 else f"{run.name} ({number})",
            created=run.record.created,
            inputs=input_changes(runs[0].record, run.record),
        )
        for number, run in enumerate(runs, 1)
    ]
    if commands[0] == "schedule":
        return _compare_schedules(entries, [run.parsed(Schedule) for run in runs])
    if commands[0] != "pareto":
        return _compare_blends(entries, [_blend_of(run) for run in runs])
    for entry, run in zip(entries, runs, strict=True):
        entry.front = run.parsed(Front)
    return compare_fronts(entries)
