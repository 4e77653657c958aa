"""Saved plans or fronts side by side: what changed, and which front is better where."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any, TypeVar

import moocore
import numpy as np
from pydantic import TypeAdapter, ValidationError

from fuels.errors import InputError, listing
from fuels.ratio import Floats
from scenarios.fronts import Front
from scenarios.layers import leaves
from scenarios.results import Plan, Result, optional
from scenarios.runs import Run

Parsed = TypeVar("Parsed")
SAME = 1e-9  # relative


@dataclass
class Change:
    """`before` or `after` is None where the thing is absent."""

    what: str
    before: Any
    after: Any


@dataclass(kw_only=True)
class Compared:
    """One run, with its changes from the first."""

    name: str
    created: str | None = optional()
    inputs: list[Change] | None = optional()
    plan: Plan | None = optional()
    shares: list[Change] | None = optional()
    cost_change: float | None = optional()
    front: Front | None = optional()
    hypervolume: float | None = optional()


@dataclass
class Dominance:
    """`winner` has a better blend for `fraction` of the points of `loser`, which lie in `where`.

    `where` holds stretches of the first objective.
    """

    winner: str
    loser: str
    fraction: float
    where: list[tuple[float, float]]


@dataclass
class Comparison(Result):
    runs: list[Compared]
    reference_point: dict[str, float] | None = optional()
    dominance: list[Dominance] = field(default_factory=list)


def parsed(kind: type[Parsed], run: Run) -> Parsed:
    try:
        return TypeAdapter(kind).validate_python(run.result)
    except ValidationError:
        raise InputError(f"{run.name}: the run's result is damaged. Restore it, or run its scenario again.") from None


def changes(before: dict[str, Any], after: dict[str, Any], absent: Any = None) -> list[Change]:
    pairs = ((key, before.get(key, absent), after.get(key, absent)) for key in {**before, **after})
    return [Change(key, old, new) for key, old, new in pairs if old != new]


def yard_changes(before: dict[str, dict[str, float]], after: dict[str, dict[str, float]]) -> list[Change]:
    def facts(yard: dict[str, dict[str, float]], other: dict[str, dict[str, float]]) -> dict[str, Any]:
        values = {
            f"{coal}: {name}": value for coal, own in yard.items() if coal in other for name, value in own.items()
        }
        return {coal: "in the yard" for coal in yard if coal not in other} | values

    return changes(facts(before, after), facts(after, before))


def input_changes(before: Run, after: Run) -> list[Change]:
    def facts(run: Run) -> dict[str, Any]:
        keys = {
            ".".join(map(str, path)): value
            for path, value in leaves(run.scenario)
            if path[0] not in ("coals", "solver")
        }
        return keys | {
            f"{name} (SHA-256)": digest[:12] for name, digest in run.files.items() if name.startswith("models/")
        }

    return changes(facts(before), facts(after)) + yard_changes(before.yard, after.yard)


def _dominance(winner: Compared, loser: Compared, goals: dict[str, Floats], sign: float) -> Dominance:
    strong, weak = goals[winner.name], goals[loser.name]
    slack = SAME * abs(weak)
    beaten = np.array(
        [
            ((strong <= point + room).all(axis=1) & (strong < point - room).any(axis=1)).any()
            for point, room in zip(weak, slack, strict=True)
        ],
        bool,
    )
    edges = np.flatnonzero(np.diff(np.concatenate([[False], beaten, [False]]))).reshape(-1, 2)
    where = [(float(sign * weak[start, 0]), float(sign * weak[stop - 1, 0])) for start, stop in edges]
    return Dominance(winner.name, loser.name, float(beaten.mean()) if len(beaten) else 0.0, where)


def compare_fronts(entries: list[Compared]) -> Comparison:
    """The reference point lies a tenth of the overall range beyond the worst value of each objective."""
    fronts = {entry.name: entry.front for entry in entries if entry.front}
    objectives = next(iter(fronts.values())).objectives
    if any(sorted(map(repr, front.objectives)) != sorted(map(repr, objectives)) for front in fronts.values()):
        raise InputError(
            "These fronts have different objectives or units. Compare fronts made with the same --objectives."
        )
    signs = np.array([1.0 if objective.sense == "min" else -1.0 for objective in objectives])
    goals = {
        name: front.values[:, [front.objectives.index(own) for own in objectives]] * signs
        for name, front in fronts.items()
    }
    goals = {name: values[np.argsort(values[:, 0])] for name, values in goals.items()}
    together = np.concatenate(list(goals.values()))
    if not len(together):
        return Comparison(entries)
    reference = together.max(axis=0) + 0.1 * np.where(np.ptp(together, axis=0) > 0, np.ptp(together, axis=0), 1.0)
    for entry in entries:
        entry.hypervolume = (
            float(moocore.hypervolume(goals[entry.name], ref=reference)) if len(goals[entry.name]) else 0.0
        )
    point = {objective.name: float(value) for objective, value in zip(objectives, reference * signs, strict=True)}
    return Comparison(entries, point, [_dominance(a, b, goals, signs[0]) for a, b in permutations(entries, 2)])


def compare_runs(runs: Sequence[Run]) -> Comparison:
    kinds = {run.command for run in runs}
    if len(runs) < 2 or kinds not in ({"plan"}, {"pareto"}):
        raise InputError(
            f"Give two or more runs of `plan` or of `pareto` (found: {listing(run.command for run in runs) or 'none'})."
        )
    names = [run.name for run in runs]
    entries = [
        Compared(
            name=run.name if names.count(run.name) == 1 else f"{run.name} ({number})",
            created=run.created,
            inputs=input_changes(runs[0], run),
        )
        for number, run in enumerate(runs, 1)
    ]
    if kinds == {"pareto"}:
        for entry, run in zip(entries, runs, strict=True):
            entry.front = parsed(Front, run)
        return compare_fronts(entries)
    plans = [parsed(Plan, run) for run in runs]
    for entry, plan in zip(entries, plans, strict=True):
        entry.plan, entry.shares = plan, changes(plans[0].shares, plan.shares, 0)
        cost = "cost_per_gj" if plans[0].cost_per_gj is not None else "cost_per_t"
        before, after = plans[0].figure(cost), plan.figure(cost)
        entry.cost_change = None if before is None or after is None else after - before
    return Comparison(entries)
