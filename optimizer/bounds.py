"""Stage 1: the problem without its models, in Pyomo. It gives a true bound, and a first blend to try."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fuels.ratio import Floats, Ratio
from optimizer.clock import Effort
from optimizer.highs import Solver
from optimizer.linear import cover_limits
from optimizer.modelling import Binary, ConcreteModel, ConstraintList, NonNegativeIntegers, NonNegativeReals, Var, dot
from optimizer.problem import Problem, Rules

MAX_ROUNDS = 30
COST_RANGE = 1e5


@dataclass(frozen=True)
class Relaxation:
    """`penalty · shares <= 0` holds for every allowed blend: it is the rows, weighted by their duals."""

    infeasible: bool = False
    bound: float = -np.inf
    shares: Floats | None = None
    penalty: Floats | None = None


def _model(problem: Problem, rules: Rules, rows: Floats, whole: bool) -> Any:
    """Amounts are in steps (percent if continuous). Only a `whole` model picks coals and keeps to steps."""
    coals, total = range(len(problem.coals)), rules.steps or 100
    low, high = rules.span[0] * total, rules.span[1] * total * rules.usable
    if rules.steps:
        low, high = np.rint(low), np.rint(high)
    model = ConcreteModel()
    model.amount = Var(
        coals,
        domain=NonNegativeIntegers if whole and rules.steps else NonNegativeReals,
        bounds=lambda _, coal: (min(low[coal], high[coal]) * rules.forced[coal], high[coal]),
    )
    amounts = list(model.amount.values())
    model.limits, model.rules = ConstraintList(), ConstraintList()
    for row in rows:
        model.limits.add(dot(row, amounts) <= 0)
    model.rules.add(dot(np.ones(len(amounts)), amounts) == total)

    covers = cover_limits(problem)
    model.heat, model.piles = Var(range(len(covers))), ConstraintList()
    for (draw, heat), supplied in zip(covers, model.heat.values(), strict=True):
        model.rules.add(dot([*heat, -1], [*amounts, supplied]) == 0)
        for coal in np.flatnonzero(draw > heat.min()).tolist():
            model.piles.add(dot([1, -1 / draw[coal]], [amounts[coal], supplied]) <= 0)

    if whole:
        model.used = Var(coals, domain=Binary)
        used = list(model.used.values())
        for coal in coals:
            model.rules.add(dot([1, -high[coal]], [amounts[coal], used[coal]]) <= 0)
            model.rules.add(dot([1, -low[coal]], [amounts[coal], used[coal]]) >= 0)
        model.rules.add(dot(np.ones(len(used)), used) <= rules.max_coals)
        for weights, cap in zip(rules.pick_table[0].T, rules.pick_table[1], strict=True):
            if weights.any():
                model.rules.add(dot(weights, used) <= cap)
    return model


def relax(problem: Problem, rules: Rules, rows: Floats, effort: Effort, whole: bool, start: float | None) -> Relaxation:
    """Minimise the first objective, where it is a ratio, by Dinkelbach's iteration from level `start`."""
    weights, caps = rules.pick_table
    if (np.minimum(weights[rules.usable], 0).sum(axis=0) > caps).any() or not rules.usable.any():
        return Relaxation(infeasible=True)
    model = _model(problem, rules, rows, whole)
    solver = Solver(model)
    columns, total = solver.columns(model.amount.values()), rules.steps or 100
    true_ratio = problem.objectives[0].ratio
    ratio = true_ratio or Ratio.constant(0.0, len(columns))
    lightest, alone = ratio.bottom[rules.usable].min(), ratio.alone()[rules.usable]
    level = start if start is not None else float(np.median(np.nan_to_num(alone)))
    # Scaled by the median: one prohibitive price would push all others under HiGHS's tolerance.
    size = float(np.median(abs(ratio.top[ratio.top != 0]))) if ratio.top.any() else 1.0
    result = Relaxation(bound=float(alone.min()) if true_ratio and lightest > 0 else -np.inf)
    for _ in range(MAX_ROUNDS):
        costs = (ratio.top - level * ratio.bottom) / size
        # A huge cost takes digits from HiGHS's bound. Lowering it leaves the bound true.
        answer = solver.minimise(columns, np.minimum(costs, COST_RANGE * max(1.0, -costs.min())), effort)
        if answer.infeasible:
            return Relaxation(infeasible=True)
        shortfall = min(answer.bound * size / total, 0.0)
        if true_ratio and (lightest > 0 or shortfall > -1e-12 * size):
            result = replace(result, bound=max(result.bound, level + (shortfall / lightest if lightest else 0.0)))
        if answer.values is None:
            break
        amounts = answer.values[columns]
        shares = np.rint(amounts) / total if whole and rules.steps else np.maximum(amounts, 0) / total
        if whole:
            shares *= answer.values[solver.columns(model.used.values())] > 0.5
        result = replace(result, shares=shares)
        if not whole:
            duals = np.maximum(-answer.duals * size, 0)
            row_duals, pile_duals = (duals[solver.rows(own.values())] for own in (model.limits, model.piles))
            result = replace(result, penalty=_penalty(problem, rows, row_duals, pile_duals))
        weight = ratio.bottom @ shares
        if not answer.optimal or weight <= 0 or abs(ratio.top @ shares / weight - level) <= 1e-12 * abs(level):
            break
        level = float(ratio.top @ shares / weight)
    return result


def _penalty(problem: Problem, rows: Floats, row_duals: Floats, pile_duals: Floats) -> Floats:
    penalty = row_duals @ rows
    for draw, heat in cover_limits(problem):
        piles = np.flatnonzero(draw > heat.min())
        own, pile_duals = pile_duals[: len(piles)], pile_duals[len(piles) :]
        penalty[piles] += own * (1 - 1e-8)
        penalty -= (own / draw[piles]).sum() * heat
    return penalty


def vertex(problem: Problem, rules: Rules, rows: Floats, shares: Floats, effort: Effort) -> Floats:
    """The best shares of the same coals by simplex, free of the integer solver's looser tolerances."""
    used = shares > 0
    same_coals = replace(rules, high=rules.high * used, forced=used)
    exact = relax(problem, same_coals, rows, effort, whole=False, start=None).shares
    return shares if exact is None else exact
