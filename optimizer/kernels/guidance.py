"""Which bounds are worth their cost, and where to split a cell. Nothing here can change an answer, only the work.

A network's bound costs ten times its value, and on a wide cell it says nothing. So it is first run at the cell's
centre. It is bounded only if the centre misses by a good part of the error that bounds have had on cells that wide.
"""

import numpy as np

from optimizer.kernels.state import WIDTHS, Space, Workspace
from surrogates.kernels.jit import Record, inner
from surrogates.kernels.lanes import Lanes, fma, load, splat, store, total

LEARNING = 0.1  # the weight of the newest error
FORGETTING = 0.995  # at each look, so that a width that was given up on is tried again


@inner
def centre_of(workspace: Workspace, cell: Record) -> None:
    """Put the mean of the corners in `workspace.shares`."""
    centre = splat(0.0)
    for corner in range(cell.count):
        centre = centre + load(cell.corners, (corner, 0))
    store(workspace.shares, 0, centre / total(centre))


@inner
def _place_corners(space: Space, workspace: Workspace, cell: Record, number: int) -> float:
    """Leave in `walk.fresh` where a goal's model sees each corner, from their mean. Returns their mean square."""
    walk, ids, mean = workspace.walk[0], workspace.ids, splat(0.0)
    for corner in range(cell.count):
        place, weight = splat(0.0), 1e-300
        for coal in range(walk.size):
            part = cell.corners[corner, coal] * space.place_weights[number, ids[coal]]
            place = fma(load(space.places, (number, ids[coal], 0)), part, place)
            weight += part
        place = place * (1 / weight)
        store(walk.fresh, (corner, 0), place)
        mean = fma(place, 1 / cell.count, mean)
    squares = splat(0.0)
    for corner in range(cell.count):
        away = load(walk.fresh, (corner, 0)) - mean
        store(walk.fresh, (corner, 0), away)
        squares = fma(away, away, squares)
    return total(squares) / cell.count


@inner
def expected_error(space: Space, workspace: Workspace, cell: Record, number: int) -> float:
    """Of a goal's bound on this cell. Notes the cell's class of width, for `learn_error`."""
    width = -2 * np.log2(_place_corners(space, workspace, cell, number) + 1e-300) + 8
    outlook = workspace.outlooks[number]
    outlook.width = int(min(max(width, 0.0), WIDTHS - 1))
    outlook.errors[outlook.width] *= FORGETTING
    return outlook.errors[outlook.width]


@inner
def learn_error(outlook: Record) -> None:
    """A running mean that leans to the small errors, since those are the bounds that tell."""
    known, error = outlook.errors[outlook.width], outlook.error
    if error < np.inf:
        outlook.errors[outlook.width] = known + LEARNING * (min(error, 2 * known) - known) if known > 0 else error


@inner
def _longest_axis(walk: Record, count: int) -> Lanes:
    """Of the corners in `walk.fresh`: a few turns of the power method, from the farthest."""
    axis, longest = splat(0.0), 0.0
    for corner in range(count):
        away = load(walk.fresh, (corner, 0))
        if total(away * away) > longest:
            axis, longest = away, total(away * away)
    for _ in range(2):
        turned = splat(0.0)
        for corner in range(count):
            away = load(walk.fresh, (corner, 0))
            turned = fma(away, total(away * axis), turned)
        axis = turned * (1 / longest)
    return axis


@inner
def halving_plane(space: Space, workspace: Workspace, cell: Record) -> bool:
    """Leave in `walk.form` a plane across the cell's longest axis, as the model in focus sees it.

    That keeps wide cells round, which the planes of shares cannot. False if the cell is not one of those.
    """
    walk, ids = workspace.walk[0], workspace.ids
    if walk.focus < 0 or not space.round_spread < _place_corners(space, workspace, cell, walk.focus) < np.inf:
        return False
    axis = _longest_axis(walk, cell.count)
    for coal in range(walk.size):
        walk.unit[coal] = space.place_weights[walk.focus, ids[coal]]
        walk.form[coal] = total(load(space.places, (walk.focus, ids[coal], 0)) * axis) * walk.unit[coal]
    low, high, mean = np.inf, -np.inf, 0.0
    for corner in range(cell.count):
        shares = load(cell.corners, (corner, 0))
        along = total(shares * load(walk.form, 0)) / total(shares * load(walk.unit, 0))
        low, high, mean = min(low, along), max(high, along), mean + along / cell.count
    middle = (low + high) / 4 + mean / 2
    store(walk.form, 0, fma(load(walk.unit, 0), -middle, load(walk.form, 0)))
    return low < middle < high


@inner
def coal_to_split(space: Space, workspace: Workspace, cell: Record) -> int:
    """The share that explains most of how the model in focus sees the corners. Without one, the widest."""
    walk = workspace.walk[0]
    if walk.focus >= 0:
        _place_corners(space, workspace, cell, walk.focus)
        centre_of(workspace, cell)
    chosen, most = 0, 0.0
    for coal in range(walk.size):
        width = cell.high[coal] - cell.low[coal]
        effect = 1e-12 * width * width / (space.steps * space.steps)
        if walk.focus >= 0 and width > space.grain / 2:
            together, alone = splat(0.0), 1e-300
            for corner in range(cell.count):
                away = cell.corners[corner, coal] / space.steps - workspace.shares[coal]
                together = fma(load(walk.fresh, (corner, 0)), away, together)
                alone += away * away
            explained = total(together * together) / alone
            effect += explained if explained == explained else 0.0  # a NaN would split a share that has no width
        if effect > most:
            chosen, most = coal, effect
    return chosen
