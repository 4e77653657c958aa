"""Clipping one cell by its goals, until it is ruled out or must be split."""

import numpy as np

from optimizer.kernels.candidates import goal_value
from optimizer.kernels.enclosure import PADDING, cover_range, enclose, form_range, spread_range
from optimizer.kernels.front import BEATEN, HUGE, KEY_WIDTH, UNMATCHED, ceiling_for, key, loses_tie, match
from optimizer.kernels.guidance import centre_of, expected_error, learn_error
from optimizer.kernels.polytope import clip, share_plane
from optimizer.kernels.quantities import COVER, ENDLESS, MODELLED, RATIO, Pack
from optimizer.kernels.state import FOCUS, MAX_OBJECTIVES, Snapshot, Space, Workspace
from surrogates.kernels.bank import TREES
from surrogates.kernels.jit import Record, inner
from surrogates.kernels.lanes import Lanes, fma, load, store

WORTH_BOUNDING = 0.65  # errors by which a network must miss at the centre
TREES_PROMISE = 0.5  # their bound tightens more slowly than a network's
TREES_SUFFICE = 0.38  # with more promise, splitting for the trees is quicker than running the networks
TREES_DEPTH = 6  # but a cell that lies across a threshold keeps its promise, however small it grows


@inner
def _after_slip(space: Space, walk: Record, cell: Record, plane: Lanes, slip: float) -> Lanes:
    """The plane as the worst move between two coals leaves it. A coal can give no more than it has."""
    store(walk.plane, 0, plane)
    rise = 0.0
    for giver in range(walk.size):
        for taker in range(walk.size):
            rise = max(rise, min(slip, cell.low[giver] / space.steps) * (walk.plane[taker] - walk.plane[giver]))
    for coal in range(walk.size):
        walk.plane[coal] += rise
    return load(walk.plane, 0)


@inner
def _hold(pack: Pack, space: Space, workspace: Workspace, cell: Record, number: int, ceiling: float) -> float:
    """Clip the cell to where a goal may be under `ceiling`. Returns its least value, or NaN if none is."""
    walk, quantity, goal = workspace.walk[0], pack.quantities[number], space.goals[number]
    shift = worst_shift = goal.shift
    if goal.extra >= 0:
        least_extra, most_extra = spread_range(pack, pack.quantities[goal.extra], cell, workspace, space.steps)
        shift += least_extra
        worst_shift += most_extra
    radius, lowest, surely = 0.0, 0, -np.inf
    if quantity.kind == COVER:
        low, high = cover_range(pack, quantity, cell, workspace)
        low, high = min(low * goal.gain, high * goal.gain), max(low * goal.gain, high * goal.gain)
    else:
        radius = enclose(pack, quantity, cell, workspace, goal.gain, ceiling - shift)
        surely = min(walk.least * goal.gain, walk.most * goal.gain)
        store(walk.form, 0, load(walk.form, 0) * goal.gain)
        low, high, lowest = form_range(walk, cell.count)
    radius = abs(goal.gain) * radius + PADDING * max(abs(low), abs(high))
    floor = (surely if surely > low - radius else low - radius) + shift
    workspace.outlooks[number].error, workspace.outlooks[number].room = radius, ceiling - floor
    if not floor <= ceiling:
        return np.nan
    if goal.objective == 0:
        store(walk.branch_hint, 0, load(cell.corners, (lowest, 0)))
    if goal.objective < 0 and not goal.slip and high + radius + worst_shift <= ceiling:
        cell.open &= ~(1 << number)
    if quantity.kind == COVER:
        needed = (ceiling + radius - shift) / goal.gain if goal.gain < 0 else 0.0
        for coal in range(walk.size if 0 < needed < ENDLESS else 0):
            drawn = share_plane(walk, coal, 0.0, space.steps) * (needed * walk.form[coal])
            if not clip(cell, drawn - load(walk.unit, 0), walk):
                return np.nan
    elif goal.slip and quantity.kind == RATIO and goal.extra < 0:
        plane = fma(load(walk.unit, 0), shift - radius - ceiling, load(walk.form, 0))
        return floor if clip(cell, _after_slip(space, walk, cell, plane, goal.slip), walk) else np.nan
    elif high - radius + shift > ceiling:
        plane = fma(load(walk.unit, 0), shift - radius - ceiling, load(walk.form, 0))
        return floor if clip(cell, plane, walk) else np.nan
    return floor


@inner
def _bound(pack: Pack, space: Space, best: Snapshot, workspace: Workspace, cell: Record, number: int) -> bool:
    """Bound one goal, and return whether the cell may still hold a wanted blend."""
    objective, ceiling = space.goals[number].objective, space.goals[number].ceiling
    if objective >= 0:
        ceiling = cell.ceiling[objective] = min(ceiling, ceiling_for(best, objective, cell.floor))
    floor = _hold(pack, space, workspace, cell, number, ceiling)
    if objective >= 0 and floor == floor:
        cell.floor[objective] = max(cell.floor[objective], key(floor))
        workspace.walk[0].level |= floor >= ceiling - 2 * KEY_WIDTH * abs(ceiling)
    return floor == floor


@inner
def _miss(pack: Pack, space: Space, best: Snapshot, workspace: Workspace, cell: Record, number: int) -> float:
    """How far a goal is from being wanted at the cell's centre."""
    walk, goal = workspace.walk[0], space.goals[number]
    centre_of(workspace, cell)
    if goal.objective < 0:
        return goal_value(pack, space, workspace, number) - goal.ceiling
    if not walk.has_centre:
        walk.has_centre = True
        for other in range(MAX_OBJECTIVES):
            is_objective = other < len(space.goals) and space.goals[other].objective >= 0
            walk.centre[other] = goal_value(pack, space, workspace, other) if is_objective else 0.0
    return walk.centre[number] - min(goal.ceiling, ceiling_for(best, number, walk.centre))


@inner
def _promise(pack: Pack, space: Space, best: Snapshot, workspace: Workspace, cell: Record, number: int) -> float:
    """How far a modelled goal misses at the centre, in errors of its bound. Infinite if that rules the cell out."""
    outlook = workspace.outlooks[number]
    if _has_trees(pack, number):
        if not _bound(pack, space, best, workspace, cell, number):
            return np.inf
        return TREES_PROMISE * (1 - outlook.room / (outlook.error + 1e-300))  # their middle stands in for a value
    promise = _miss(pack, space, best, workspace, cell, number)
    if promise > 0:
        promise = min(promise / (expected_error(space, workspace, cell, number) + 1e-300), HUGE)
    if promise >= WORTH_BOUNDING:
        is_alive = _bound(pack, space, best, workspace, cell, number)
        learn_error(outlook)
        return promise if is_alive else np.inf
    return promise


@inner
def _has_trees(pack: Pack, number: int) -> bool:
    return pack.bank.models[pack.quantities[number].model].kind == TREES


@inner
def _bound_goals(pack: Pack, space: Space, best: Snapshot, workspace: Workspace, cell: Record) -> bool:
    """Bound the open goals that are worth it, and choose the focus. Returns whether the cell is still alive.

    The model that came nearest to ruling out the cell's parent goes first. While it has promise, others may wait.
    """
    walk, highest, met, resting = workspace.walk[0], 0.0, 0, cell.resting
    cell.resting = 0
    for turn in range(len(space.sequence)):
        number = cell.focus if space.sequence[turn] == FOCUS else space.sequence[turn]
        if number < 0 or space.sequence[turn] == cell.focus or not cell.open >> number & 1:
            continue
        if pack.quantities[number].kind != MODELLED:
            if not _bound(pack, space, best, workspace, cell, number):
                return False
            continue
        trees_suffice = highest > TREES_SUFFICE and cell.depth < TREES_DEPTH and _has_trees(pack, walk.focus)
        if trees_suffice or (highest > 0 and resting >> number & 1):
            continue
        promise = _promise(pack, space, best, workspace, cell, number)
        if promise > highest:
            highest, walk.focus = promise, number
        if promise == np.inf:
            return False
        if promise <= 0:
            met |= (not _has_trees(pack, number)) << number
            cell.resting |= (space.goals[number].objective < 0) << number
    cell.focus = walk.focus
    # A centre that meets everything is near the best blends, where every bound helps.
    for number in range(len(space.goals) if walk.focus < 0 else 0):
        if met >> number & 1 and not _bound(pack, space, best, workspace, cell, number):
            return False
    return True


@inner
def narrow(pack: Pack, space: Space, best: Snapshot, workspace: Workspace, cell: Record) -> bool:
    """Clip the cell by its goals, and return whether it may still hold a wanted blend."""
    walk = workspace.walk[0]
    walk.level, walk.has_centre, walk.focus = False, False, -1
    if not _bound_goals(pack, space, best, workspace, cell):
        return False
    rival = match(best, cell.floor) if walk.level else UNMATCHED
    if rival in (BEATEN, UNMATCHED):
        return rival == UNMATCHED
    # No blend of the cell is better than the rival in any objective, so the tie-break decides.
    cost = best.keys[MAX_OBJECTIVES, rival]
    floor = _hold(pack, space, workspace, cell, len(space.goals) - 1, cost + abs(cost) * KEY_WIDTH)
    return floor == floor and not loses_tie(best, rival, floor, workspace.ids, cell.low, workspace.walk[0].size)
