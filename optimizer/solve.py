"""The three stages in order: bounds, search, proof."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from fuels.errors import InputError
from fuels.ratio import Floats, Ratio
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.bounds import relax, vertex
from optimizer.clock import Effort
from optimizer.cuts import rows_for
from optimizer.evaluator import Evaluator
from optimizer.linear import is_linear, narrowed
from optimizer.problem import Goal, Problem
from optimizer.proof import can_prove, prove
from optimizer.search import Budget, Search
from optimizer.slabs import FEWEST_SETS, prove_in_slabs, suits_slabs
from optimizer.startup import load_kernels
from surrogates.models import Boundable

Status = Literal["optimal", "feasible", "infeasible", "unknown"]
CLOSED_GAP = 1e-8
QUICK_SETS = 1_000_000  # up to here the proof is likely to end, and the integer model would only delay it
TIE_BREAK_SECONDS = 5.0


@dataclass(frozen=True)
class Stage:
    """What one stage did. `best` is the first objective after it, where a blend is known."""

    name: str
    seconds: float
    best: float | None
    work: str


@dataclass(frozen=True)
class Solution:
    """`objectives` and `bound` are goals, so less is better. Several objectives give a front."""

    status: Status
    blends: Blends
    objectives: Floats
    bound: float
    linear_bound: float = -np.inf
    stages: tuple[Stage, ...] = field(default=())

    @property
    def proven(self) -> bool:
        return self.status in ("optimal", "infeasible")


class _Run:
    def __init__(self, problem: Problem, effort: Effort, any_will_do: bool) -> None:
        self.problem, self.effort = problem, effort
        self.archive = Archive(Evaluator(problem), any_will_do)
        self.began = time.perf_counter()
        self.rows = rows_for(problem)
        self.rules = narrowed(problem, self.rows)
        self.single = len(problem.objectives) == 1
        self.proving = effort.method != "search" and can_prove(problem)
        self.sets = self.rules.open_coal_sets
        self.bound = _model_bound(problem.objectives[0])
        self.penalty: Floats | None = None
        self.impossible = self.complete = False
        self.stages: list[Stage] = []

    @contextmanager
    def stage(self, name: str) -> Iterator[list[str]]:
        work = list[str]()
        yield work
        best, ended = self.archive.best if len(self.archive) else None, time.perf_counter()
        self.stages.append(Stage(name, ended - self.began, best, ", ".join(work)))
        self.began = ended

    @property
    def closed(self) -> bool:
        """Whether a re-scored blend meets the bound."""
        best = self.archive.best
        return self.single and bool(len(self.archive)) and best - self.bound <= CLOSED_GAP * abs(best)

    @property
    def settled(self) -> bool:
        return self.impossible or self.closed or self.archive.satisfied

    def bounds(self) -> None:
        problem, rules, effort = self.problem, self.rules, self.effort
        effort.tell("Bounding")
        with self.stage("bounds") as work:
            loose = relax(problem, rules, self.rows, effort, whole=False, start=None)
            self.impossible, self.bound = loose.infeasible, max(self.bound, loose.bound)
            self.penalty = loose.penalty
            work.append(f"{int(rules.usable.sum())} of {len(problem.coals)} coals can take a share")
            if self.impossible or (self.proving and self.sets <= QUICK_SETS):
                return
            linear = self.single and problem.objectives[0].ratio and all(map(is_linear, problem.limits))
            share = effort.part(0.7 if linear else min(0.15, 1 / max(effort.left, 1e-9)))
            start = loose.bound if np.isfinite(loose.bound) else None
            whole = relax(problem, rules, self.rows, share, whole=True, start=start)
            self.impossible, self.bound = whole.infeasible, max(self.bound, whole.bound)
            if whole.shares is not None:
                shares = whole.shares if rules.steps else vertex(problem, rules, self.rows, whole.shares, effort)
                self.archive.offer(Blends.from_dense(shares))

    def search(self) -> None:
        problem, effort = self.problem, self.effort
        with self.stage("search") as work:
            stepped = problem.with_rules(steps=100)
            if problem.rules.steps is None and effort.method == "auto" and can_prove(stepped):
                # Continuous shares should never do worse than whole percents.
                self.archive.offer(solve(stepped, effort.part(0.5), any_will_do=self.archive.any_will_do).blends)
            if not self.proving:
                patience = 40 + 6 * min(len(problem.coals), 60)
                budget = Budget(trials=3000 if self.single else 300, patience=patience, batch=768, stalls=5)
            elif not self.single and problem.rules.coal_sets >= FEWEST_SETS:
                effort, budget = effort.part(0.25), Budget(trials=30, patience=30, batch=512, stalls=3)
            elif self.sets > QUICK_SETS:
                effort, budget = (effort.part(0.25), Budget(self.sets // 200_000, patience=150, batch=768, stalls=5))
            else:
                budget = Budget(trials=1, patience=1, batch=128, stalls=2, scans=5 + self.sets // 1000)
            search = Search(self.archive, self.rules, self.rows, effort, budget)
            search.run()
            work.append(f"{search.trials:,} Optuna trial{'s' * (search.trials != 1)}, {search.scored:,} blends scored")

    def proof(self) -> None:
        effort = self.effort
        if self.closed:
            effort = replace(effort, time_limit=TIE_BREAK_SECONDS).started()
        with self.stage("proof") as work:
            if suits_slabs(self.problem) and len(self.archive):
                proof = prove_in_slabs(self.archive, effort)
            else:
                proof = prove(self.archive, self.rules, self.rows, self.penalty, effort)
            self.complete = proof.complete
            work.append(f"{proof.sets:,} coal sets and {proof.cells:,} cells")
            work += [] if proof.complete else ["not finished"]

    def solution(self) -> Solution:
        archive, proven = self.archive, self.complete or self.closed
        status: Status
        if len(archive):
            status = "optimal" if proven else "feasible"
            bound = archive.best if proven else min(self.bound, archive.best)
        else:
            status, bound = "infeasible" if self.complete or self.impossible else "unknown", self.bound
        return Solution(status, archive.blends, archive.ranks[:, :-1], bound, self.bound, tuple(self.stages))


def solve(problem: Problem, effort: Effort, starts: Blends | None = None, any_will_do: bool = False) -> Solution:
    """The best blend, or the front. `starts` are blends to try first, such as a neighbour's answer."""
    if not problem.coals:
        return Solution("infeasible", Blends.none(), np.zeros((0, len(problem.objectives))), np.inf)
    load_kernels(effort)
    run = _Run(problem, effort.started(), any_will_do)
    if starts is not None:
        run.archive.offer(starts)
    if not run.archive.satisfied:
        run.bounds()
    if effort.method == "proof" and not run.proving and not run.settled:
        raise InputError(
            "The proof needs shares in steps, at most 6 coals a blend, and no Python function as a model. "
            "Use the method 'auto'."
        )
    if effort.method != "proof" and not run.settled:
        run.search()
    if run.proving and not run.archive.satisfied and not (run.impossible and run.sets > QUICK_SETS):
        run.proof()
    return run.solution()


def _model_bound(goal: Goal) -> float:
    """A bound on a predicted objective, from the box that the coals' own values span."""

    def span(ratio: Ratio) -> Floats:
        alone = ratio.alone()[(ratio.top != 0) | (ratio.bottom != 0)]
        return np.array([alone.min(), alone.max()]) if len(alone) else np.full(2, np.nan)

    quantity = goal.quantity
    if not isinstance(quantity.model, Boundable):
        return -np.inf
    box = np.array([span(feature) for feature in quantity.features])
    if np.isnan(box).any():
        return -np.inf
    products = np.outer(quantity.model.bound(box[:, 0], box[:, 1]), span(quantity.scale) if quantity.scale else 1.0)
    gain, *shifts = goal.terms
    bound = (gain * np.add.outer(products, span(quantity.offset))).min() + min(shifts)
    return float(np.nan_to_num(bound, nan=-np.inf))
