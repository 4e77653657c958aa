"""Branch and bound over the shares of each coal set.

Invariant: every blend that the archive would take is in a cell on some thread's stack, in a set not
yet opened, or among the candidates handed back.
"""

import numpy as np

from optimizer.kernels.candidates import ROW_SLACK, try_blends, try_point
from optimizer.kernels.coal_sets import next_set
from optimizer.kernels.front import HUGE
from optimizer.kernels.guidance import centre_of, coal_to_split, halving_plane
from optimizer.kernels.local_cuts import Reliefs, cut_locally
from optimizer.kernels.narrowing import narrow
from optimizer.kernels.polytope import clip, copy_cell, fit_box, share_plane, start_simplex
from optimizer.kernels.quantities import Pack
from optimizer.kernels.state import FREE_SPLITS, Snapshot, Space, Workspace
from surrogates.kernels.arrays import LANES
from surrogates.kernels.jit import Record, inner, kernel
from surrogates.kernels.lanes import fma, if_at_most, largest, least, load, most, splat, store, total

FEW = 12  # a box with no more blends than this is quicker to try than to bound
MAX_CLIPS = 16  # of a new set. Any further rows are left to the blends' own test
NO_ROW, ALL_CUT = -1, -2
FEW_CORNERS = 48  # a free split must not find the polytope full, since it narrows no share


@inner
def _deepest_row(space: Space, best: Snapshot, workspace: Workspace, cell: Record) -> int:
    """The row that cuts off most of the cell, or NO_ROW, or ALL_CUT if one leaves nothing."""
    walk, ids, rows = workspace.walk[0], workspace.ids, best.rows
    chosen, deepest = NO_ROW, 0.0
    for first in range(0, rows.shape[1], LANES):
        low, high = splat(np.inf), splat(-np.inf)
        for corner in range(cell.count):
            value = splat(0.0)
            for coal in range(walk.size):
                value = fma(load(rows, (ids[coal], first)), cell.corners[corner, coal], value)
            low, high = least(low, value), most(high, value)
        if largest(low) > ROW_SLACK * space.steps:
            return ALL_CUT
        store(walk.plane, 0, if_at_most(high, 1e-6 * space.steps, 0.0, high / (high - low)))
        for lane in range(LANES if largest(load(walk.plane, 0)) > deepest else 0):
            if walk.plane[lane] > deepest:
                chosen, deepest = first + lane, walk.plane[lane]
    return chosen


@inner
def _clip_by_row(best: Snapshot, workspace: Workspace, cell: Record, row: int) -> bool:
    walk = workspace.walk[0]
    store(walk.plane, 0, splat(0.0))
    for coal in range(walk.size):
        walk.plane[coal] = best.rows[workspace.ids[coal], row]
    return largest(load(walk.plane, 0)) <= 0 or clip(cell, load(walk.plane, 0), walk)


@inner
def _open_set(space: Space, best: Snapshot, workspace: Workspace) -> bool:
    """Make the first cell of the set in `workspace.ids`, and return whether it holds anything."""
    walk, cell, ids = workspace.walk[0], workspace.cells[0], workspace.ids
    for lanes in (walk.unit, walk.form, walk.plane, walk.point, cell.low, cell.high, cell.floor):
        store(lanes, 0, splat(0.0))
    for coal in range(walk.size):
        cell.low[coal], cell.high[coal] = space.spans[ids[coal], 0], space.spans[ids[coal], 1]
    start_simplex(cell, walk.size, space.steps)
    for _ in range(MAX_CLIPS):  # the deepest cut first keeps the corners few, and soonest shows that nothing is left
        row = _deepest_row(space, best, workspace, cell)
        if row == NO_ROW:
            break
        if row == ALL_CUT or not _clip_by_row(best, workspace, cell, row):
            return False
    free = space.steps - total(load(cell.low, 0))
    for coal in range(walk.size):
        capped = cell.high[coal] < cell.low[coal] + free
        if capped and not clip(cell, share_plane(walk, coal, cell.high[coal], space.steps), walk):
            return False
    cell.focus, cell.resting, cell.depth = walk.focus, 0, 0
    cell.open = (1 << (len(space.goals) - 1)) - 1
    for number in range(len(space.goals) - 1):
        if space.goals[number].objective >= 0:
            cell.floor[space.goals[number].objective] = -HUGE
            cell.ceiling[space.goals[number].objective] = space.goals[number].ceiling
    return True


@inner
def _split(space: Space, workspace: Workspace) -> None:
    """Halve the top cell where it matters most. The more promising half ends on top."""
    walk = workspace.walk[0]
    later, sooner = workspace.cells[walk.height - 1], workspace.cells[walk.height]
    later.depth += 1
    copy_cell(later, sooner)
    if later.depth <= FREE_SPLITS and later.count <= FEW_CORNERS and halving_plane(space, workspace, later):
        sooner_side = load(walk.form, 0)
        if total(sooner_side * load(walk.branch_hint, 0)) > 0:
            sooner_side = sooner_side * -1.0
        later_side = sooner_side * -1.0
    else:
        coal = coal_to_split(space, workspace, later)
        under = over = (later.low[coal] + later.high[coal]) / 2
        if space.grain == 1:
            under, over = np.floor(under), np.floor(under) + 1
        sooner_side = share_plane(walk, coal, under, space.steps)
        later_side = share_plane(walk, coal, over, space.steps) * -1.0
        lower, upper = sooner, later
        if walk.branch_hint[coal] > (under + over) / 2:
            lower, upper, sooner_side, later_side = later, sooner, later_side, sooner_side
        lower.high[coal], upper.low[coal] = under, over
    if not clip(sooner, sooner_side, walk):
        sooner.count = 0
    if not clip(later, later_side, walk):
        later.count = 0
    walk.height += 1


@kernel
def explore(
    pack: Pack, space: Space, best: Snapshot, reliefs: Reliefs, workspace: Workspace, budget: int, wanted: int
) -> None:
    """Work until about `budget` cells are done, `wanted` candidates are found, or `walk.done`."""
    walk = workspace.walk[0]
    walk.found = 0
    work = 0.0
    while work < budget and walk.found < wanted and not walk.done:
        if walk.height == 0:
            work += 0.02
            if next_set(space, best, workspace):
                work += 0.2
                walk.sets += 1
                walk.height = _open_set(space, best, workspace)
            continue
        work += 1
        walk.cells += 1
        cell = workspace.cells[walk.height - 1]
        blends = fit_box(cell, walk.size, space.grain) if cell.count else 0.0
        if blends > FEW or (blends > 0 and space.grain < 1):
            is_alive = cut_locally(reliefs, workspace, cell) and narrow(pack, space, best, workspace, cell)
            blends = fit_box(cell, walk.size, space.grain) if is_alive else 0.0
        if blends > 0 and space.grain < 1:
            centre_of(workspace, cell)
            store(walk.point, 0, load(workspace.shares, 0) * space.steps)
            try_point(pack, space, best, workspace, cell)
        if blends > FEW:
            _split(space, workspace)
            continue
        if blends > 0 and space.grain < 1:
            walk.unsettled = min(walk.unsettled, cell.floor[0])
        elif blends > 0:
            try_blends(pack, space, best, workspace, cell)
        walk.height -= 1
