"""Questions about a solved problem: what holds it, at what price a coal enters, what comes next."""

from dataclasses import replace

import numpy as np

from fuels.ratio import Flags, Ratio
from optimizer.blends import Blends
from optimizer.clock import Effort
from optimizer.evaluator import CONTINUOUS_STEP, Evaluator
from optimizer.linear import limit_rows, row_of
from optimizer.neighbours import Neighbours
from optimizer.problem import Goal, Pick, Problem, Quantity
from optimizer.solve import Solution, solve

WITNESS_SAMPLES = 1500


def binding_limits(problem: Problem, best: Blends) -> Flags:
    """Limits that the blend is within a step of, or that alone bar a better blend in a sample around it.

    This takes a few milliseconds, and may miss a limit that only bars distant blends.
    """
    rules, evaluator = problem.rules, Evaluator(problem.with_rules(feeder_proof=False))
    best = best.tidy().widened(rules.slots)
    own, ratio = evaluator(best), problem.objectives[0].ratio
    level = own.objectives[0, 0] - 1e-8 * abs(own.objectives[0, 0])
    step = 1 / rules.steps if rules.steps else 1e-4
    nudged = best.nudged(min(step, 0.02) + rules.feeder_proof * (step if rules.steps else CONTINUOUS_STEP))
    neighbours = Neighbours(rules, limit_rows(problem.limits, len(problem.coals), 0.0), np.random.default_rng(0))
    sample = neighbours.around(best, WITNESS_SAMPLES, cut=row_of(ratio, level) if ratio else None)
    scores = evaluator(Blends.joined([nudged, best.nudged(step), sample]))
    barred = ~scores.met & ((scores.objectives[:, 0] < level) & ~scores.broken_rules.any(axis=1))[:, None]
    exact = abs(own.slack[0]) <= [1e3 * limit.tolerance for limit in problem.limits]
    return exact | ~scores.met[: len(nudged)].all(axis=0) | barred[barred.sum(axis=1) == 1].any(axis=0)


def price_drop_to_enter(problem: Problem, level: float, coal: int, effort: Effort) -> Solution:
    """The least cut in a coal's price that brings some blend with it down to the cost `level`.

    A blend's cost reaches the level when `(top - level × bottom) · r = cut × r[coal]`, so the cut is
    itself a ratio to minimise over the blends that use the coal.
    """
    cost, only = problem.objectives[0].quantity.offset, np.arange(len(problem.coals)) == coal
    cut = Quantity("price cut", "", Ratio(cost.top - level * cost.bottom, only * 1.0))
    return solve(replace(problem, objectives=(Goal(cut),)).with_rules(forced=problem.rules.forced | only), effort)


def without_coal_set(problem: Problem, blend: Blends) -> Problem:
    """The problem with this exact set of coals barred."""
    used = blend.dense(len(problem.coals))[0] > 0
    pick = Pick("other coals", np.where(used, 1.0, -1.0), used.sum() - 1.0)
    return problem.with_rules(picks=(*problem.rules.picks, pick))
