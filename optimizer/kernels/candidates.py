"""Trying the blends of a small cell one by one.

This only filters. It passes every blend that might enter the archive on to the evaluator.
"""

from optimizer.kernels.front import BEATEN, UNMATCHED, key, loses_tie, match
from optimizer.kernels.quantities import MODELLED, Pack, mix, modelled_values, plain_value
from optimizer.kernels.state import FOCUS, Snapshot, Space, Workspace
from surrogates.kernels.arrays import LANES
from surrogates.kernels.jit import Record, inner, plain_int
from surrogates.kernels.lanes import fma, largest, load, splat, store, total

ROW_SLACK = 1e-10  # rows are scaled so that their largest entry is one


@inner
def _value(pack: Pack, workspace: Workspace, number: int) -> float:
    quantity, size, ratios = pack.quantities[number], workspace.walk[0].size, workspace.ratios
    mix(pack, workspace.ids, workspace.shares, size, quantity.first, quantity.slots, ratios, plain_int(0))
    if quantity.kind != MODELLED:
        return plain_value(pack, quantity, workspace.ids, workspace.shares, size, ratios, plain_int(0))
    modelled_values(pack, quantity, workspace.scratch, ratios, plain_int(1), ratios[1])
    return ratios[1, 0]


@inner
def goal_value(pack: Pack, space: Space, workspace: Workspace, number: int) -> float:
    goal = space.goals[number]
    value = goal.gain * _value(pack, workspace, number) + goal.shift
    return value + _value(pack, workspace, goal.extra) if goal.extra >= 0 else value


@inner
def _survives_slips(pack: Pack, space: Space, workspace: Workspace, number: int) -> bool:
    """Whether a limit holds with some share moved from any coal of the blend to any other."""
    walk, goal, shares = workspace.walk[0], space.goals[number], workspace.shares
    for giver in range(walk.size):
        for taker in range(walk.size):
            store(shares, 0, load(walk.point, 0) / space.steps)
            moved = min(goal.slip, shares[giver])
            shares[giver] -= moved
            shares[taker] += moved
            if giver != taker and not goal_value(pack, space, workspace, number) <= goal.ceiling:
                return False
    return True


@inner
def _is_candidate(pack: Pack, space: Space, best: Snapshot, workspace: Workspace, cell: Record) -> bool:
    """Judge the blend in `walk.point`."""
    walk = workspace.walk[0]
    store(workspace.shares, 0, load(walk.point, 0) / space.steps)
    for row in range(0, best.rows.shape[1], LANES):
        excess = splat(0.0)
        for coal in range(walk.size):
            excess = fma(load(best.rows, (workspace.ids[coal], row)), workspace.shares[coal], excess)
        if largest(excess) > ROW_SLACK:
            return False
    store(walk.floor, 0, load(cell.floor, 0))
    pending = cell.open
    for turn in range(len(space.sequence)):
        number = space.sequence[turn]
        if number != FOCUS and pending >> number & 1:
            pending ^= 1 << number
            goal, value = space.goals[number], goal_value(pack, space, workspace, number)
            if not value <= (goal.ceiling if goal.objective < 0 else cell.ceiling[goal.objective]):
                return False
            if goal.objective >= 0:
                walk.floor[goal.objective] = key(value)
    for number in range(len(space.goals) - 1):
        if space.goals[number].slip and not _survives_slips(pack, space, workspace, number):
            return False
    store(workspace.shares, 0, load(walk.point, 0) / space.steps)
    rival = match(best, walk.floor)
    if rival in (BEATEN, UNMATCHED):
        return rival == UNMATCHED
    cost = goal_value(pack, space, workspace, len(space.goals) - 1)
    return not loses_tie(best, rival, cost, workspace.ids, walk.point, walk.size)


@inner
def try_point(pack: Pack, space: Space, best: Snapshot, workspace: Workspace, cell: Record) -> None:
    """Hand back the blend in `walk.point`, if it may be wanted."""
    walk = workspace.walk[0]
    if _is_candidate(pack, space, best, workspace, cell):
        store(workspace.found_ids, (walk.found, 0), load(workspace.ids, 0))
        store(workspace.found_counts, (walk.found, 0), load(walk.point, 0))
        walk.found += 1


@inner
def try_blends(pack: Pack, space: Space, best: Snapshot, workspace: Workspace, cell: Record) -> None:
    """Count through the box like an odometer. The widest share is whatever the others leave."""
    walk, widest = workspace.walk[0], 0
    for coal in range(walk.size):
        if cell.high[coal] - cell.low[coal] > cell.high[widest] - cell.low[widest]:
            widest = coal
    point = walk.point
    store(point, 0, load(cell.low, 0))
    while True:
        point[widest] += space.steps - total(load(point, 0))
        if cell.low[widest] <= point[widest] <= cell.high[widest]:
            try_point(pack, space, best, workspace, cell)
        coal = 0
        while coal < walk.size and (coal == widest or point[coal] == cell.high[coal]):
            point[coal] = cell.low[coal]
            coal += 1
        if coal == walk.size:
            return
        point[coal] += 1
