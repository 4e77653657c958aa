"""Questions about a solved problem: what holds it, at what price a coal enters, what comes next."""

from dataclasses import replace

import numpy as np

from fuels.ratio import Flags, Ratio
from optimizer.blends import Blends
from optimizer.clock import Effort
from optimizer.evaluator import Evaluator
from optimizer.linear import limit_rows, row_of
from optimizer.neighbours import Neighbours
from optimizer.problem import Goal, Pick, Problem, Quantity
from optimizer.solve import Solution, solve

WITNESS_SAMPLES = 600


def binding_limits(problem: Problem, best: Blends) -> Flags:
    """Limits that are met exactly, or that alone bar some better blend nearby.

    Where none does alone, those that bar a better blend one step away. This takes a few
    milliseconds, and may miss a limit that only bars distant blends.
    """
    rules, evaluator = problem.rules, Evaluator(problem)
    best = best.tidy().widened(rules.slots)
    own, rows = evaluator(best), limit_rows(problem, 0.0)
    level = own.objectives[0, 0] - 1e-8 * abs(own.objectives[0, 0])
    ratio = problem.objectives[0].ratio
    cut, random = row_of(ratio, level) if ratio else None, np.random.default_rng(0)
    nudged = best.nudged(1 / (rules.steps or 500))
    # Neighbours that keep to all linear limits but one can show that this one binds.
    samples = [
        Neighbours(rules, np.delete(rows, skip, axis=0), random).around(best, count, cut=cut)
        for skip, count in [
            ([], WITNESS_SAMPLES),
            *(([row], WITNESS_SAMPLES // 6) for row in range(len(rows))),
        ]
    ]
    scores = evaluator(Blends.joined([nudged, *samples]))
    barred = ~scores.met & ((scores.objectives[:, 0] < level) & ~scores.broken_rules.any(axis=1))[:, None]
    alone = barred[barred.sum(axis=1) == 1].any(axis=0)
    exact = abs(own.slack[0]) <= [1e3 * limit.tolerance for limit in problem.limits]
    return exact | (alone if alone.any() else barred[: len(nudged)].any(axis=0))


def price_drop_to_enter(problem: Problem, level: float, coal: int, effort: Effort) -> Solution:
    """The least cut in a coal's price that brings some blend with it down to the cost `level`.

    A blend's cost reaches the level when `(top - level × bottom) · r = cut × r[coal]`, so the cut is
    itself a ratio to minimise over the blends that use the coal.
    """
    cost, only = problem.objectives[0].quantity.offset, np.arange(len(problem.coals)) == coal
    cut = Quantity("price cut", "", Ratio(cost.top - level * cost.bottom, only * 1.0))
    return solve(
        replace(problem, objectives=(Goal(cut),)).with_rules(forced=problem.rules.forced | only), effort
    )


def without_coal_set(problem: Problem, blend: Blends) -> Problem:
    """The problem with this exact set of coals barred."""
    used = blend.dense(len(problem.coals))[0] > 0
    pick = Pick("other coals", np.where(used, 1.0, -1.0), used.sum() - 1.0)
    return problem.with_rules(picks=(*problem.rules.picks, pick))
