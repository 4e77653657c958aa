"""Proving a large two-objective front in slabs of the second objective.

Within a slab, a wanted blend is under the slab's top, which gives cuts, and cheaper than the best blend
of the slabs below, which is a row. Together they rule out most coal sets before any is opened.
"""

from dataclasses import replace

import numpy as np

from optimizer.archive import Archive
from optimizer.bounds import relax
from optimizer.clock import Effort
from optimizer.cuts import rows_for
from optimizer.linear import implied_rows, narrowed, row_of
from optimizer.problem import Goal, Limit, Problem
from optimizer.proof import Proof, prove
from surrogates.networks import Network

FEWEST_SETS = 20_000
SLABS = 10
CUT_INPUTS = 3  # cuts on a network with more are too weak to pay for the slabs


def suits_slabs(problem: Problem) -> bool:
    """Two objectives: one ratio, and one whose top gives rows."""
    goals = problem.objectives
    small = [isinstance(model := goal.quantity.model, Network) and model.inputs <= CUT_INPUTS for goal in goals]
    ratios = sum(bool(goal.ratio) for goal in goals)
    return len(goals) == 2 and ratios > 0 and ratios + sum(small) == 2 and problem.rules.coal_sets >= FEWEST_SETS


def _at_most(goal: Goal, top: float) -> Limit:
    bare = goal.quantity.without_margin()
    return Limit(bare, "max" if goal.sign > 0 else "min", goal.sign * (top + 1e-8 * abs(top)))


def prove_in_slabs(archive: Archive, effort: Effort) -> Proof:
    problem = archive.evaluator.problem
    first = 0 if problem.objectives[0].ratio else 1
    cost, other = problem.objectives[first], problem.objectives[1 - first]
    assert cost.ratio
    known = archive.ranks[:, 1 - first]
    tops = np.unique(np.linspace(known.min(), known.max(), SLABS)).tolist() if len(known) else []
    proofs = []
    for number, (bottom, top) in enumerate(zip([-np.inf, *tops], [*tops, None], strict=True)):
        effort.tell("Proving the front", number / (len(tops) + 1))
        slab = replace(
            problem, objectives=(cost,), limits=problem.limits + (() if top is None else (_at_most(other, top),))
        )
        rows, below = rows_for(slab), archive.ranks[archive.ranks[:, 1 - first] <= bottom, first]
        if len(below):
            ceiling = below.min() + 1e-8 * abs(below.min())
            penalty = relax(slab, narrowed(slab, rows), rows, effort, whole=False, start=None).penalty
            rows = np.vstack([row_of(cost.ratio, ceiling), rows, *implied_rows(cost.ratio, ceiling, penalty)])
        proofs.append(prove(archive, narrowed(slab, rows), rows, None, effort.quiet()))
        if not proofs[-1].complete:
            break
    return Proof(proofs[-1].complete, sum(proof.sets for proof in proofs), sum(proof.cells for proof in proofs))
