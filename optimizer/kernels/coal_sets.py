"""Walking the sets of coals without listing them.

A set is a descending list of positions in `Space.order`, so all sets of the most promising coals come
first. Threads take its first two positions by ticket, and skip a list's extensions when no blend of
them could pass the linear rows or the cardinality rules.
"""

import numpy as np

from optimizer.kernels.state import QUICK_ROWS, Snapshot, Space, Workspace
from surrogates.kernels.arrays import LANES
from surrogates.kernels.jit import Record, inner, plain_int
from surrogates.kernels.lanes import Lanes, fma, largest, least, load, most, splat, store, take_ticket

ROW_ROUNDING = 1e-12  # rows are scaled so that their largest entry is one


@inner
def _sums(space: Space, best: Snapshot, walk: Record, size: int, row: int) -> tuple[Lanes, Lanes]:
    """For eight rows: what the first coals' least shares add up to, and their least entry."""
    fixed, lowest = splat(0.0), splat(np.inf)
    for at in range(size):
        entries = load(best.sieve, (walk.positions[at], row))
        fixed, lowest = fma(entries, space.spans[space.order[walk.positions[at]], 0], fixed), least(lowest, entries)
    return fixed, lowest


@inner
def _skip_misfits(space: Space, best: Snapshot, walk: Record) -> None:
    """Move a full set's last coal on to the next that passes the first rows, or to its final position.

    Nearly all sets of a large yard end here.
    """
    last, sieve, rows, free = walk.size - 1, best.sieve, min(best.sieve.shape[1], QUICK_ROWS), 1.0 * space.steps
    for at in range(last):
        free -= space.spans[space.order[walk.positions[at]], 0]
    for row in range(0, rows, LANES):
        fixed, lowest = _sums(space, best, walk, last, row)
        store(walk.fixed, row, fixed)
        store(walk.lowest, row, lowest)
    position = walk.positions[last]
    while position + 1 < walk.positions[last - 1]:
        share, worst = space.spans[np.uint64(space.order[np.uint64(position)]), 0], splat(0.0)
        for row in range(0, rows, LANES):
            entries = load(sieve, (position, row))
            fixed = fma(entries, share, load(walk.fixed, row))
            worst = most(worst, fma(least(load(walk.lowest, row), entries), free - share, fixed))
        if largest(worst) <= ROW_ROUNDING * space.steps:
            break
        position += 1
    walk.positions[last] = position


@inner
def _may_fit(space: Space, best: Snapshot, walk: Record, more: int) -> bool:
    """Whether the set, with up to `more` coals from earlier positions, could pass."""
    last, free = walk.positions[walk.size - 1], 1.0 * space.steps
    for at in range(walk.size):
        free -= space.spans[space.order[walk.positions[at]], 0]
    if free < 0:
        return False
    for rule in range(0, space.weights.shape[1], LANES):
        weight = load(space.weight_floors, (last, rule)) * more - load(space.weight_caps, rule)
        for at in range(walk.size):
            weight = weight + load(space.weights, (space.order[walk.positions[at]], rule))
        if largest(weight) > 0:
            return False
    for row in range(0, best.sieve.shape[1], LANES):
        fixed, lowest = _sums(space, best, walk, walk.size, row)
        lowest = least(lowest, load(best.sieve_floors, (last if more else 0, row)))
        if largest(fma(lowest, free, fixed)) > ROW_ROUNDING * space.steps:
            return False
    return True


@inner
def _advance(space: Space, walk: Record) -> None:
    positions = walk.positions
    if walk.descend:
        positions[walk.size] = 0
        walk.size += 1
        return
    while walk.size > 2 and positions[walk.size - 1] + 1 == positions[walk.size - 2]:
        walk.size -= 1
    if walk.size > 2:
        positions[walk.size - 1] += 1
        return
    # Ticket t is the pair (first, second) with t = first (first + 1) / 2 + second; equal means alone.
    ticket = take_ticket(space.ticket)
    first = int((np.sqrt(8.0 * ticket + 1) - 1) / 2)
    positions[0], positions[1] = first, ticket - first * (first + 1) // 2
    walk.size = 1 if positions[1] == first else 2
    walk.done = first >= len(space.order)


@inner
def next_set(space: Space, best: Snapshot, workspace: Workspace) -> bool:
    """Take one step. If it reaches a set worth opening, put its coals in `workspace.ids` and return True."""
    walk, ids = workspace.walk[0], workspace.ids
    _advance(space, walk)
    more = space.max_coals - walk.size
    walk.descend = False
    if walk.done or more < 0:
        return False
    if walk.size > 2 and more == 0:
        _skip_misfits(space, best, walk)
    if walk.size > 1 and more > 0 and walk.positions[walk.size - 1] > 0:
        walk.descend = _may_fit(space, best, walk, more)
    if not _may_fit(space, best, walk, plain_int(0)):
        return False
    for size in range(walk.size):
        coal, at = space.order[walk.positions[size]], size
        while at > 0 and ids[at - 1] > coal:
            ids[at] = ids[at - 1]
            at -= 1
        ids[at] = coal
    return True
