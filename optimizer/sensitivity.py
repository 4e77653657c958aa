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

ROUNDS, SAMPLES, PARENTS = 4, 400, 2


def _barring(evaluator: Evaluator, best: Blends, known: Flags) -> Flags:
    """Adds the limits for which a short search finds a better blend that breaks nothing else."""
    problem, random = evaluator.problem, np.random.default_rng(0)
    value, ratio = evaluator(best).objectives[0, 0], problem.objectives[0].ratio
    level = value - 1e-8 * abs(value)
    rows = limit_rows(problem.limits, len(problem.coals), 0.0)
    samplers = [Neighbours(problem.rules, own, random) for own in (rows, rows[:0])]
    cut, parents = row_of(ratio, level) if ratio else None, best
    open_limits = np.array([limit.kind != "region" for limit in problem.limits], bool)
    for _ in range(ROUNDS):
        blends = Blends.joined([parents, *(sampler.around(parents, SAMPLES, cut=cut) for sampler in samplers)])
        scores = evaluator(blends)
        better = (scores.objectives[:, 0] < level) & ~scores.broken_rules.any(axis=1)
        better &= np.isfinite(scores.slack).all(axis=1)
        if not better.any():
            break
        misses = -scores.slack[better] * ~scores.met[better] / (scores.slack[better].std(axis=0) + 1e-12)
        others = misses.sum(axis=1, keepdims=True) - misses  # how far each blend is from breaking only that limit
        known = known | ((others == 0) & (misses > 0)).any(axis=0)
        if not (open_limits & ~known).any():
            break
        parents = blends[better][np.argsort(others[:, open_limits & ~known], axis=0)[:PARENTS].ravel()]
    return known


def binding_limits(problem: Problem, best: Blends) -> Flags:
    """Limits that the blend is within a step of, or that alone bar a better blend.

    This takes a few milliseconds, and may miss a limit that bars only a few distant blends.
    """
    rules, evaluator = problem.rules, Evaluator(problem.with_rules(feeder_proof=False))
    best, step = best.tidy().widened(rules.slots), 1 / rules.steps if rules.steps else 1e-4
    nudged = best.nudged(min(step, 0.02) + rules.feeder_proof * (step if rules.steps else CONTINUOUS_STEP))
    exact = abs(evaluator(best).slack[0]) <= [1e3 * limit.tolerance for limit in problem.limits]
    return _barring(evaluator, best, exact | ~evaluator(nudged).met.all(axis=0))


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
