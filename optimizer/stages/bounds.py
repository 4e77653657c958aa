"""Stage 1: the problem without its models. It gives a true bound, and a first blend to try."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fuels.ratio import Floats, Ratio
from optimizer.highs import Answer, Program, Row, Solver
from optimizer.linear import least_covers
from optimizer.options import OutOfTimeError, SolverOptions
from optimizer.problem import Problem, Rules
lazy from optimizer.stages.integer_model import with_integers

MAX_ROUNDS = 30
COST_RANGE = 1e5


@dataclass(frozen=True)
class Relaxation:
    """`penalty · shares <= 0` holds for every allowed blend: it is the rows, weighted by their duals."""

    infeasible: bool = False
    bound: float = -np.inf
    shares: Floats | None = None
    penalty: Floats | None = None


def _program(problem: Problem, rules: Rules, rows: Floats) -> Program:
    """Variables: each coal's amount, then the heat of each least cover. Rows: `rows`, the totals, then the piles."""
    coals, covers = len(problem.coals), least_covers(problem)
    least, most = rules.amounts
    limits = [Row.dense(row, high=0.0) for row in rows]
    totals = [Row.dense(np.ones(coals), rules.total, rules.total)]
    piles = []
    for heat, cover in enumerate(covers, coals):
        totals.append(Row([*range(coals), heat], [*cover.heat, -1.0], 0.0, 0.0))
        piles += [Row([coal, heat], [1.0, -1 / cover.draw[coal]], high=0.0) for coal in cover.scarce.tolist()]
    free = np.full(len(covers), np.inf)
    low = np.concatenate([np.minimum(least, most) * rules.forced, -free])
    return Program(low, np.concatenate([most, free]), [*limits, *totals, *piles])


def _penalty(problem: Problem, rows: Floats, duals: Floats) -> Floats:
    covers = least_covers(problem)
    penalty = duals[: len(rows)] @ rows
    pile_duals = duals[len(rows) + 1 + len(covers) :]
    for cover in covers:
        own, pile_duals = np.split(pile_duals, [len(cover.scarce)])
        penalty[cover.scarce] += own * (1 - 1e-8)
        penalty -= (own / cover.draw[cover.scarce]).sum() * cover.heat
    return penalty


class _Dinkelbach:
    """Minimises a ratio through linear programs: `top - level × bottom`, with the level at the last answer's ratio.

    If the objective is no ratio, the one program only shows whether the rows can be met.
    """

    def __init__(self, problem: Problem, rules: Rules, program: Program, start: float | None = None) -> None:
        self.rules = rules
        self.solver = Solver(program)
        self.is_objective = problem.objectives[0].ratio is not None
        self.ratio = problem.objectives[0].ratio or Ratio.constant(0.0, len(problem.coals))
        alone, tops = self.ratio.alone()[rules.usable], self.ratio.top
        self.lightest = self.ratio.bottom[rules.usable].min()
        self.level = float(np.median(np.nan_to_num(alone))) if start is None else start
        # Scaled by the median: one prohibitive price would push all others under HiGHS's tolerance.
        self.scale = float(np.median(abs(tops[tops != 0]))) if tops.any() else 1.0
        self.bound = float(alone.min()) if self.is_objective and self.lightest > 0 else -np.inf
        self.infeasible = False

    def answers(self, options: SolverOptions) -> Iterator[tuple[Answer, Floats]]:
        """Each round's answer and its shares."""
        for _ in range(MAX_ROUNDS):
            costs = (self.ratio.top - self.level * self.ratio.bottom) / self.scale
            # A huge cost takes digits from HiGHS's bound. Lowering it leaves the bound true.
            answer = self.solver.minimise(np.minimum(costs, COST_RANGE * max(1.0, -costs.min())), options)
            if answer.infeasible:
                self.infeasible = True
                return
            self._raise_bound(answer)
            if answer.values is None:
                return
            shares = self._shares(answer.values)
            yield answer, shares
            weight = self.ratio.bottom @ shares
            level = float(self.ratio.top @ shares / weight) if weight > 0 else self.level
            if not answer.optimal or abs(level - self.level) <= 1e-12 * abs(self.level):
                return
            self.level = level

    def _raise_bound(self, answer: Answer) -> None:
        shortfall = min(answer.bound * self.scale / self.rules.total, 0.0)
        if self.is_objective and self.lightest > 0:
            self.bound = max(self.bound, self.level + shortfall / self.lightest)
        elif self.is_objective and shortfall > -1e-12 * self.scale:
            self.bound = max(self.bound, self.level)

    def _shares(self, values: Floats) -> Floats:
        coals = len(self.ratio.top)
        amounts = np.maximum(values[:coals], 0)
        if self.solver.program.integers:
            amounts = (np.rint(amounts) if self.rules.steps else amounts) * (values[-coals:] > 0.5)
        return amounts / self.rules.total


def linear_bound(problem: Problem, rules: Rules, rows: Floats, options: SolverOptions) -> Relaxation:
    """With any number of coals, in any shares. This is a plain matrix, and needs no modelling language."""
    weights, caps = rules.cardinality_table
    if (np.minimum(weights[rules.usable], 0).sum(axis=0) > caps).any() or not rules.usable.any():
        return Relaxation(infeasible=True)
    iteration = _Dinkelbach(problem, rules, _program(problem, rules, rows))
    result = Relaxation()
    for answer, shares in iteration.answers(options):
        duals = np.maximum(-answer.duals * iteration.scale, 0)
        result = Relaxation(shares=shares, penalty=_penalty(problem, rows, duals))
    return Relaxation(infeasible=True) if iteration.infeasible else replace(result, bound=iteration.bound)


def integer_bound(problem: Problem, rules: Rules, rows: Floats, options: SolverOptions, start: float) -> Relaxation:
    """With the number of coals and the steps. `start` is the linear bound."""
    try:
        program = with_integers(_program(problem, rules, rows), rules, options)
    except OutOfTimeError:
        return Relaxation()
    iteration = _Dinkelbach(problem, rules, program, start if np.isfinite(start) else None)
    found = [shares for _, shares in iteration.answers(options)]
    if iteration.infeasible:
        return Relaxation(infeasible=True)
    return Relaxation(bound=iteration.bound, shares=found[-1] if found else None)


def vertex(problem: Problem, rules: Rules, rows: Floats, shares: Floats, options: SolverOptions) -> Floats:
    """The best shares of the same coals by simplex, free of the integer solver's looser tolerances."""
    used = shares > 0
    exact = linear_bound(problem, replace(rules, high=rules.high * used, forced=used), rows, options).shares
    return shares if exact is None else exact
