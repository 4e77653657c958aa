"""A bound that knows that each set of coals is burnt in a whole number of slots.

The linear master may give a set 1.4 slots. Here only the shares within a set may still be mixed, so the corners of each
set's listed blends stand for them all, and the integer variables are few.
"""

import numpy as np
from pyomo.core import Constraint, NonNegativeIntegers, Var
from scipy.optimize import linear_sum_assignment
from scipy.spatial import ConvexHull

from fuels.ratio import Floats, Ints
from optimizer.highs import Answer
from optimizer.modelling import dot
from optimizer.options import SolverOptions
from optimizer.schedule.generation import Generation
from optimizer.schedule.master import Aim, Columns, Master
from optimizer.schedule.pool import Pool
from optimizer.schedule.tally import Choice

MOST_DIMENSIONS = 4  # beyond which a hull has too many faces
MOST_COLUMNS = 8000
BRANCH_ONLY = {  # HiGHS would spend most of its time on these
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_allow_restart": False,
}

Coals = tuple[int, ...]
PairsOf = dict[Coals, list[tuple[int, int]]]  # the groups and blends of each set


def _corners(points: Floats) -> Ints:
    spread = np.ptp(points, axis=0)
    centred = (points - points.mean(axis=0)) / np.where(spread > 0, spread, 1)
    axes, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    dimensions = int((lengths > 1e-9).sum())
    if dimensions == 1:
        return np.array([axes[:, 0].argmin(), axes[:, 0].argmax()])
    if not 1 < dimensions <= MOST_DIMENSIONS or len(points) <= 2 * dimensions:
        return np.arange(len(points))
    return ConvexHull(axes[:, :dimensions], qhull_options="Qt Q12").vertices


def _by_set(pool: Pool, blends: list[int]) -> dict[Coals, list[int]]:
    """The corners of each set of the site's coals."""
    sets: dict[Coals, list[int]] = {}
    for blend, shares in zip(blends, pool.blends[np.array(blends)].dense(len(pool.variant.sites)), strict=True):
        sets.setdefault(tuple(pool.variant.sites[shares > 0].tolist()), []).append(blend)
    return {coals: [own[at] for at in _corners(pool.table[own]).tolist()] for coals, own in sets.items()}


def _in_whole_slots(master: Master, answer: Answer, pairs_of: PairsOf) -> Choice:
    """Each set's slots go to the groups that burn most of it, with the corner that they burn most."""
    groups, counts = master.horizon.groups, dict(zip(master.pairs, master.counts(answer).tolist(), strict=True))
    burnt = np.zeros((len(groups), len(pairs_of)))
    corner: dict[tuple[int, int], int] = {}
    for number, pairs in enumerate(pairs_of.values()):
        for group, blend in sorted(pairs, key=counts.__getitem__):
            burnt[group, number] += counts[group, blend]
            corner[group, number] = blend
    group_of = np.repeat(np.arange(len(groups)), [group.size for group in groups])
    set_of = np.repeat(np.arange(len(pairs_of)), np.rint(burnt.sum(axis=0)).astype(int))
    slots = [slot for group in groups for slot in group.slots]
    wanted = burnt[group_of][:, set_of]
    choice = [0] * len(slots)
    for slot, copy in zip(*linear_sum_assignment(wanted, maximize=True), strict=True):
        group = int(group_of[slot])
        choice[slots[slot]] = corner.get((group, int(set_of[copy])), master.columns[group][0])
    return choice


def with_whole_sets(generation: Generation, listed: Columns, options: SolverOptions) -> tuple[float, Choice | None]:
    """A bound on every schedule that burns only listed blends, and one with the best sets that may overdraw a little.

    Raises OutOfTimeError.
    """
    horizon, columns = generation.horizon, []
    known: dict[tuple[Pool, tuple[int, ...]], dict[Coals, list[int]]] = {}
    pairs_of: PairsOf = {}
    for group, (pool, blends) in enumerate(zip(generation.pool_of, listed, strict=True)):
        options.check_time()
        if (key := (pool, tuple(blends))) not in known:
            known[key] = _by_set(pool, blends)
        columns.append([blend for own in known[key].values() for blend in own])
        for coals, own in known[key].items():
            pairs_of.setdefault(coals, []).extend((group, blend) for blend in own)
    if sum(map(len, columns)) > MOST_COLUMNS:
        return -np.inf, None
    master = Master(horizon, generation.pools, columns, Aim(generation.aim.weight, penalty=None), options)
    model = master.model
    model.slots_of_set = Var(range(len(pairs_of)), domain=NonNegativeIntegers, bounds=(0, len(horizon.slots)))
    model.whole_sets = Constraint(range(len(pairs_of)))
    for number, pairs in enumerate(pairs_of.values()):
        burns = [model.burns[pair] for pair in pairs]
        model.whole_sets[number] = dot([1] * len(burns), burns) == model.slots_of_set[number]
    solver, costs = master.compile()
    solver.set(mip_rel_gap=1e-5, **BRANCH_ONLY)
    answer = solver.minimise(costs, options)
    bound = np.inf if answer.infeasible else answer.bound + generation.aim.weight * horizon.fixed_cost
    return bound, None if answer.values is None else _in_whole_slots(master, answer, pairs_of)
