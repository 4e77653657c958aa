"""Linear programs over a region. Of its many rows, only those that a point breaks enter the tableau."""

import numpy as np

from optimizer.kernels.regions.simplex import BOTTOM, TOP, TOTAL, add_row, aim, certain_least, optimise, start
from optimizer.kernels.regions.state import BARRED, FORCED, OPEN, Atlas, Workspace
from surrogates.kernels.arrays import LANES
from surrogates.kernels.bank import HIGH, LOW
from surrogates.kernels.jit import Record, inner
from surrogates.kernels.lanes import fma, largest, least, load, most, splat, store

PADDING = 2e-7  # relative, on a coordinate: more than the gap between two float32, in which trees compare
BROKEN = 1e-7
MAX_ROUNDS = 12
NEAR = 0.04  # of a coordinate's range: a side that some point has come this near is not worth a program


@inner
def open_program(atlas: Atlas, workspace: Workspace) -> bool:
    """Start the tableau on the region's coals, and return whether there are any."""
    tableau, states, columns = workspace.tableau, workspace.region.states, 0
    for coal in range(len(states)):
        if states[coal] != BARRED:
            tableau.coals[columns] = coal
            columns += 1
    start(tableau, columns)
    for forced in range(columns):
        if states[tableau.coals[forced]] == FORCED:
            for variable in range(columns):
                entry = atlas.least_shares[tableau.coals[forced]] - (variable == forced)
                tableau.given[tableau.header[0].lines, variable] = entry
            add_row(tableau)
    for at in range(0, len(workspace.point), LANES):
        store(workspace.reached, (LOW, at), splat(np.inf))
        store(workspace.reached, (HIGH, at), splat(-np.inf))
    workspace.points[0] = 0
    for coal in range(len(states)):
        workspace.uses[coal] = workspace.most_shares[coal] = 0
    return columns > 0


@inner
def locate(atlas: Atlas, workspace: Workspace) -> None:
    """Fill the workspace's `point` and `excess` from the tableau."""
    tableau, point, excess = workspace.tableau, workspace.point, workspace.excess
    used, ids, shares = 0, workspace.ids, workspace.shares
    for line in range(TOTAL, tableau.header[0].lines):
        ids[used], shares[used] = tableau.coals[max(tableau.basic[line], 0)], tableau.values[line]
        used += (tableau.basic[line] >= 0) & (tableau.values[line] > 0)
    ids[used] = -1
    for at in range(0, len(point), LANES):
        top = bottom = splat(0.0)
        for slot in range(used):
            top = fma(load(atlas.tops, (ids[slot], at)), shares[slot], top)
            bottom = fma(load(atlas.bottoms, (ids[slot], at)), shares[slot], bottom)
        store(point, at, top / bottom)
    for at in range(0, len(excess), LANES):
        value = splat(0.0)
        for slot in range(used):
            value = fma(load(atlas.rows, (ids[slot], at)), shares[slot], value)
        store(excess, at, value)


@inner
def form_at_point(atlas: Atlas, workspace: Workspace, number: int) -> float:
    top = bottom = 0.0
    slot = 0
    while workspace.ids[slot] >= 0:
        top += workspace.region.forms[number, workspace.ids[slot]] * workspace.shares[slot]
        bottom += atlas.bottoms[workspace.ids[slot], atlas.goals[number].first] * workspace.shares[slot]
        slot += 1
    return top / bottom


@inner
def _add_wall(atlas: Atlas, workspace: Workspace, coordinate: int, level: float, sign: float) -> None:
    tableau, header = workspace.tableau, workspace.tableau.header[0]
    for variable in range(header.columns):
        coal = tableau.coals[variable]
        entry = atlas.tops[coal, coordinate] - level * atlas.bottoms[coal, coordinate]
        tableau.given[header.lines, variable] = sign * entry
    add_row(tableau)


@inner
def _add_broken(atlas: Atlas, workspace: Workspace) -> bool:
    """Add the walls and forms that the point breaks, and the row that it breaks most. Returns whether it broke any."""
    tableau, region, header = workspace.tableau, workspace.region, workspace.tableau.header[0]
    before, box, point = header.lines, region.box, workspace.point
    locate(atlas, workspace)
    for coordinate in range(len(atlas.skews)):
        low, high = box[LOW, coordinate], box[HIGH, coordinate]
        padding = PADDING * max(abs(low), abs(high))
        if point[coordinate] > high + 2 * padding + BROKEN:
            _add_wall(atlas, workspace, coordinate, high + padding, 1.0)
        elif point[coordinate] < low - 2 * padding - BROKEN:
            _add_wall(atlas, workspace, coordinate, low - padding, -1.0)
    for number in range(len(atlas.goals)):
        ceiling, first = workspace.ceilings[number], atlas.goals[number].first
        if form_at_point(atlas, workspace, number) > ceiling + BROKEN * abs(ceiling):
            for variable in range(header.columns):
                coal = tableau.coals[variable]
                entry = region.forms[number, coal] - ceiling * atlas.bottoms[coal, first]
                tableau.given[header.lines, variable] = entry
            add_row(tableau)
    worst = BROKEN
    for at in range(0, len(workspace.excess), LANES):
        worst = max(worst, largest(load(workspace.excess, at)))
    for row in range(len(workspace.excess) if worst > BROKEN else 0):
        if workspace.excess[row] == worst:
            for variable in range(header.columns):
                tableau.given[header.lines, variable] = atlas.rows[tableau.coals[variable], row]
            add_row(tableau)
            break
    return header.lines > before


@inner
def _bar_coals(atlas: Atlas, workspace: Workspace, ceiling: float) -> None:
    """Bar each coal whose least share alone would lift the ratio past its ceiling. It stays in this tableau."""
    tableau, states, header = workspace.tableau, workspace.region.states, workspace.tableau.header[0]
    coals, weighed, given, least_shares = tableau.coals, tableau.weighed, tableau.given, atlas.least_shares
    lowest, fixed, free = np.inf, 0.0, 1.0
    for variable in range(header.columns):
        coal, excess = np.uint64(coals[variable]), weighed[variable] - ceiling * given[BOTTOM, variable]
        lowest = min(lowest, excess)
        if states[coal] == FORCED:
            fixed += excess * least_shares[coal]
            free -= least_shares[coal]
    room = 1e-9 * header.scale - fixed - free * lowest
    for variable in range(header.columns):
        coal, excess = np.uint64(coals[variable]), weighed[variable] - ceiling * given[BOTTOM, variable]
        if least_shares[coal] * (excess - lowest) > room and states[coal] == OPEN:
            states[coal] = BARRED


@inner
def _note_point(workspace: Workspace) -> None:
    """What one point shows to be possible needs no program of its own."""
    for at in range(0, len(workspace.point), LANES):
        point = load(workspace.point, at)
        store(workspace.reached, (LOW, at), least(load(workspace.reached, (LOW, at)), point))
        store(workspace.reached, (HIGH, at), most(load(workspace.reached, (HIGH, at)), point))
    workspace.points[0] += 1
    slot = 0
    while workspace.ids[slot] >= 0:
        coal = workspace.ids[slot]
        workspace.uses[coal] += 1
        workspace.most_shares[coal] = max(workspace.most_shares[coal], workspace.shares[slot])
        slot += 1


@inner
def _least(atlas: Atlas, workspace: Workspace, ceiling: float) -> float:
    """Of the ratio in the tableau, which no wanted blend has above `ceiling`. Infinite if the region is empty."""
    aim(workspace.tableau)
    for _ in range(MAX_ROUNDS):
        if not optimise(workspace.tableau):
            return np.inf
        if not _add_broken(atlas, workspace):
            break
    _note_point(workspace)
    floor = certain_least(workspace.tableau)
    if floor > ceiling:
        return np.inf
    if floor > -np.inf and ceiling < np.inf:
        _bar_coals(atlas, workspace, ceiling)
    return floor


@inner
def least_objective(atlas: Atlas, workspace: Workspace) -> float:
    tableau = workspace.tableau
    for variable in range(tableau.header[0].columns):
        tableau.given[TOP, variable] = workspace.region.forms[0, tableau.coals[variable]]
        tableau.given[BOTTOM, variable] = atlas.bottoms[tableau.coals[variable], 0]
    return _least(atlas, workspace, workspace.ceilings[0])


@inner
def tighten_box(atlas: Atlas, workspace: Workspace, goal: Record) -> bool:
    """Shrink a goal's coordinates to what the rows allow, and return whether anything is left."""
    tableau, box, given = workspace.tableau, workspace.region.box, workspace.tableau.given
    for side in range(2):
        sign = 1.0 if side == LOW else -1.0
        for coordinate in range(goal.first, goal.last):
            near, far = sign * box[side, coordinate], sign * box[1 - side, coordinate]
            padding = PADDING * max(abs(near), abs(far))
            if sign * workspace.reached[side, coordinate] - near <= NEAR * (far - near) + 4 * padding:
                continue
            for variable in range(tableau.header[0].columns):
                given[TOP, variable] = sign * atlas.tops[tableau.coals[variable], coordinate]
                given[BOTTOM, variable] = atlas.bottoms[tableau.coals[variable], coordinate]
            floor = _least(atlas, workspace, far + padding)
            if floor == np.inf:
                return False
            box[side, coordinate] = sign * max(near, floor - 2 * padding)
    return True


@inner
def probe_coals(atlas: Atlas, workspace: Workspace) -> int:
    """Bar each coal that cannot reach its least share, and force each that no blend can do without.

    Returns how many coals that settled, or -1 if the region is empty.
    """
    tableau, states, settled = workspace.tableau, workspace.region.states, 0
    for side in range(2):
        sign = -1.0 if side == 0 else 1.0
        for variable in range(tableau.header[0].columns):
            coal = tableau.coals[variable]
            enough = atlas.least_shares[coal] * (1 - BROKEN)
            is_shown = workspace.most_shares[coal] >= enough if sign < 0 else workspace.uses[coal] < workspace.points[0]
            if states[coal] != OPEN or is_shown:
                continue
            for other in range(tableau.header[0].columns):
                tableau.given[TOP, other], tableau.given[BOTTOM, other] = sign * (other == variable), 1.0
            floor = _least(atlas, workspace, np.inf)
            if floor == np.inf:
                return -1
            if floor > (-enough if sign < 0 else BROKEN):
                states[coal] = BARRED if sign < 0 else FORCED
                settled += 1
    return settled
