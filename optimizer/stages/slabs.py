"""Proving a large problem in slabs of a model's value: a front of two objectives, or a cost with a priced gas in it.

Within a slab, a wanted blend is under the slab's top, which gives cuts. It is also cheap enough to make up for being
over the slab's bottom, which is a row. Together they rule out most coal sets before any is opened.
"""

from dataclasses import replace

import numpy as np

from fuels.ratio import Floats, Ratio
from optimizer.archive import Archive
from optimizer.linear import implied_rows, narrowed, row_of, rows_for
from optimizer.options import Activity, SolverOptions
from optimizer.problem import Goal, Limit, LimitKind, Problem, Rules, Side
from optimizer.quantities import Mixed, Modelled
from optimizer.stages.bounds import linear_bound
from optimizer.stages.proof import Proof, prove
from surrogates.networks import Network

FEWEST_SETS = 20_000
SLABS = 10
FEWEST_PRICED_SETS = 5000
STEP_WORTH = 0.004  # of the objective: about what one step of a priced gas costs
STEPS_DOWN = np.array([0, 1, 2, 3, 4, 5, 6, 8, 10, 14, 20])  # to each slab's top
CUT_INPUTS = 3  # cuts on a network with more are too weak to pay for the slabs


def _is_small_network(goal: Goal) -> bool:
    model = goal.quantity.layout.model
    return isinstance(model, Network) and model.inputs <= CUT_INPUTS


def suits_slabs(problem: Problem) -> bool:
    """Two objectives: one ratio, and one whose top gives rows."""
    ratios = sum(bool(goal.ratio) for goal in problem.objectives)
    small_networks = sum(map(_is_small_network, problem.objectives))
    is_pair = len(problem.objectives) == 2 and ratios > 0 and ratios + small_networks == 2
    return is_pair and problem.rules.coal_sets >= FEWEST_SETS


def _at_most(goal: Goal, top: float) -> Limit:
    side: Side = "max" if goal.sign > 0 else "min"
    return Limit(goal.quantity, side, goal.sign * (top + 1e-8 * abs(top)), LimitKind.INTERNAL)


def _prove_slab(archive: Archive, slab: Problem, ceiling: float, options: SolverOptions) -> Proof:
    """For the blends that meet the slab's limits, and have its objective under the ceiling."""
    rows, cost = rows_for(slab, options), slab.objectives[0].ratio
    assert cost
    if ceiling < np.inf:
        ceiling += 1e-8 * abs(ceiling)
        penalty = linear_bound(slab, narrowed(slab, rows), rows, options).penalty
        rows = np.vstack([row_of(cost, ceiling), rows, *implied_rows(cost, ceiling, penalty)])
    return prove(archive, narrowed(slab, rows), rows, None, options.quiet(), within=slab)


def _joined(proofs: list[Proof]) -> Proof:
    return Proof(proofs[-1].complete, sum(proof.sets for proof in proofs), sum(proof.cells for proof in proofs))


def prove_in_slabs(archive: Archive, options: SolverOptions) -> Proof:
    problem = archive.evaluator.problem
    first = 0 if problem.objectives[0].ratio else 1
    cost, other = problem.objectives[first], problem.objectives[1 - first]
    known = archive.ranks[:, 1 - first]
    tops = np.unique(np.linspace(known.min(), known.max(), SLABS)).tolist() if len(known) else []
    proofs = []
    for number, (bottom, top) in enumerate(zip([-np.inf, *tops], [*tops, None], strict=True)):
        options.tell(Activity.PROVING_FRONT, number / (len(tops) + 1))
        slab = problem.aiming_at(cost)
        if top is not None:
            slab = slab.with_limits(*problem.limits, _at_most(other, top))
        below = archive.ranks[archive.ranks[:, 1 - first] <= bottom, first]
        proofs.append(_prove_slab(archive, slab, below.min(initial=np.inf), options))
        if not proofs[-1].complete:
            break
    return _joined(proofs)


def has_priced_gas(problem: Problem) -> bool:
    """Whether the one objective is a ratio plus a small network at a price, with many sets of coals."""
    goal, aim = problem.objectives[0], problem.objectives[0].quantity
    if len(problem.objectives) > 1 or not isinstance(aim, Modelled) or not _is_small_network(goal):
        return False
    is_plain = goal.gain == 1 and not goal.shift and not goal.margin.extra
    has_price = min(aim.scale.top.min(), aim.scale.bottom.min()) > 0
    adds_up = aim.offset.top.any() and np.array_equal(aim.scale.bottom, aim.offset.bottom)
    is_large = problem.rules.steps and problem.rules.open_coal_sets >= FEWEST_PRICED_SETS
    return bool(is_plain and has_price and adds_up and is_large)


def _tops(archive: Archive, aim: Modelled, rules: Rules, rows: Floats, options: SolverOptions) -> list[float]:
    """From the most of the gas that the cheapest blend could pay for, downward.

    They are multiples of a power of two, so that the same ones, and their cuts, serve at many prices.
    """
    overspent = Ratio(aim.offset.top - archive.best * aim.offset.bottom, aim.scale.top)
    problem = archive.evaluator.problem.aiming_at(Goal(Mixed("", "", overspent)))
    most = -max(linear_bound(problem, rules, rows, options).bound, overspent.alone().min())
    step = 2.0 ** np.ceil(np.log2(STEP_WORTH * abs(archive.best) / aim.scale.alone().mean() + 1e-9))
    return (step * (np.floor(most / step) + 1 - STEPS_DOWN)).tolist()


def prove_priced_gas(archive: Archive, rules: Rules, rows: Floats, options: SolverOptions) -> Proof:
    """The archive must hold a blend."""
    problem, aim = archive.evaluator.problem, archive.evaluator.problem.objectives[0].quantity
    assert isinstance(aim, Modelled)
    coals, tops = len(problem.coals), _tops(archive, aim, rules, rows, options)
    gas = Goal(replace(aim, scale=Ratio.constant(1, coals), offset=Ratio.constant(0, coals)))
    proofs = []
    for top, bottom in zip(tops, [*tops[1:], None], strict=True):
        cost = Ratio(aim.offset.top + (bottom or 0.0) * aim.scale.top, aim.offset.bottom)
        slab = problem.aiming_at(Goal(Mixed("", "", cost))).with_limits(*problem.limits, _at_most(gas, top))
        proofs.append(_prove_slab(archive, slab, np.inf if bottom is None else archive.best, options))
        if not proofs[-1].complete:
            break
    return _joined(proofs)
