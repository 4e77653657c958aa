"""Which limits hold a plan where it is."""

import numpy as np

from fuels.ratio import Flags
from optimizer.analysis.demands import FeederProof
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.linear import limit_rows, row_of
from optimizer.options import SolverOptions
from optimizer.problem import LimitKind, Problem
from optimizer.stages.neighbours import Neighbours

ROUNDS, SAMPLES, PARENTS = 4, 400, 2
FRUGAL_SAMPLES = 8  # where a Python function must score them


def _barring(evaluator: Evaluator, best: Blends, known: Flags) -> Flags:
    """Adds the limits for which a short search finds a better blend that breaks nothing else."""
    problem, random = evaluator.problem, np.random.default_rng(0)
    value, ratio = evaluator(best).objectives[0, 0], problem.objectives[0].ratio
    level = value - 1e-8 * abs(value)
    rows = limit_rows(problem.limits, problem.rules, 0.0)
    samplers = [Neighbours(problem.rules, own, random) for own in (rows, rows[:0])]
    cut = row_of(ratio, level) if ratio else None
    parents, samples = best, FRUGAL_SAMPLES if problem.has_black_box else SAMPLES
    open_limits = np.array([limit.kind is not LimitKind.REGION for limit in problem.limits], bool)
    for _ in range(ROUNDS):
        blends = Blends.joined([parents, *(sampler.around(parents, samples, cut=cut) for sampler in samplers)])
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


def binding_limits(problem: Problem, best: Blends, options: SolverOptions) -> Flags:
    """Limits that the blend is within a step of, or that alone bar a better blend.

    This takes a few milliseconds, and may miss a limit that bars only a few distant blends.
    """
    rules = problem.rules
    evaluator = Evaluator(FeederProof().dropped_from(problem))
    best = best.tidy().widened(rules.slots)
    reach = min(1 / rules.steps, 0.02) if rules.steps else 1e-4
    reach += rules.feeder_proof
    exact = abs(evaluator(best).slack[0]) <= [1e3 * limit.tolerance for limit in problem.limits]
    known = exact | ~evaluator(best.nudged(reach)).met.all(axis=0)
    return known if options.expired and problem.has_black_box else _barring(evaluator, best, known)
