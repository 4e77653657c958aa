"""Pareto fronts: every blend that no other beats on all objectives."""

import time
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from fuels.ratio import Floats
from optimizer.clock import Effort
from optimizer.solve import solve
from optimizer.startup import load_kernels
from scenarios.describe import Evaluations
from scenarios.planning import no_plan
from scenarios.results import ModelNote, Plan, PlanStatus, Result, optional
from scenarios.setup import Setup

READABLE_POINTS = 12


@dataclass
class Objective:
    name: str
    sense: Literal["min", "max"]
    unit: str


@dataclass(kw_only=True, repr=False)
class Point(Plan):
    """`step` is each objective's change from the point before."""

    knee: bool = False
    step: dict[str, float] | None = None


@dataclass(kw_only=True, repr=False)
class Front(Result):
    """Points run from the best first objective to the worst. `knee` and `readable` are places in `points`."""

    complete: bool
    status: PlanStatus
    objectives: list[Objective]
    points: list[Point]
    knee: int | None = None
    readable: list[int] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    reason: str | None = optional()
    units: dict[str, str] = field(default_factory=dict)
    models: dict[str, ModelNote] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def values(self) -> Floats:
        """[point, objective]."""
        table = [[point.figure(objective.name) for objective in self.objectives] for point in self.points]
        return np.array(table, float).reshape(-1, len(self.objectives))

    def __repr__(self) -> str:
        names = " against ".join(objective.name for objective in self.objectives)
        return f"Front({len(self.points):,} points of {names}, {'complete' if self.complete else 'incomplete'})"


def _landmarks(goals: Floats) -> tuple[int, list[int]]:
    """The knee, and a few points that span the front.

    With each objective scaled from 0 to 1, the knee has the least sum. With two objectives it is the
    point farthest below the line between the ends.
    """
    scaled = (goals - goals.min(axis=0)) / np.where(np.ptp(goals, axis=0) > 0, np.ptp(goals, axis=0), 1.0)
    knee = int(np.lexsort((scaled.max(axis=1), scaled.sum(axis=1).round(9)))[0])
    chosen = {knee, *scaled.argmin(axis=0).tolist()}
    while len(chosen) < min(READABLE_POINTS, len(goals)):
        distance = np.min([np.linalg.norm(scaled - scaled[point], axis=1) for point in chosen], axis=0)
        chosen.add(int(distance.argmax()))
    return knee, sorted(chosen)


def make_front(setup: Setup, effort: Effort) -> Front:
    load_kernels(effort)
    began, effort, problem = time.perf_counter(), effort.started(), setup.problem
    solution = solve(problem, effort)
    objectives = [Objective(goal.quantity.name, goal.sense, goal.quantity.unit) for goal in problem.objectives]
    front = Front(
        complete=solution.proven,
        status=solution.status,
        objectives=objectives,
        points=[],
        warnings=list(setup.warnings),
    )
    if not len(solution.blends):
        front.reason = no_plan(setup, solution, effort).reason
    else:
        scored, first = Evaluations(setup, solution.blends), objectives[0]
        front.knee, front.readable = _landmarks(solution.objectives)
        shared = scored.fields(0)
        front.units, front.models = shared["units"], shared["models"]
        steps = np.diff(solution.objectives * [goal.sign for goal in problem.objectives], axis=0).tolist()
        front.points = [
            Point(
                **scored.fields(row, context=False),
                status=solution.status,
                objective=first.name,
                sense=first.sense,
                knee=row == front.knee,
                step={own.name: change for own, change in zip(objectives, steps[row - 1], strict=True)}
                if row
                else None,
            )
            for row in range(len(scored))
        ]
        if not front.complete:
            front.reason = "The front is incomplete: it comes from a search, or the proof ran out of time."
    front.seconds = {stage.name: stage.seconds for stage in solution.stages} | {"total": time.perf_counter() - began}
    return front
