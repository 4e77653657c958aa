"""Which bounds are worth their cost, and where to split a cell. Nothing here can change an answer, only the work.

A network's bound costs ten times its value, and on a wide cell it says nothing. So it is first run at the cell's
centre. It is bounded only if the centre misses by a good part of the error that bounds have had on cells that wide.
"""

import numpy as np

from optimizer.kernels.state import WIDTHS, Space, Workspace
from surrogates.kernels.jit import Record, inner
from surrogates.kernels.lanes import fma, load, splat, store, total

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
def coal_to_split(space: Space, workspace: Workspace, cell: Record) -> int:
    """The share that explains most of how the model in focus sees the corners. Without one, the widest."""
    walk = workspace.walk[0]
    if walk.focus >= 0:
        _place_corners(space, workspace, cell, walk.focus)
        centre_of(workspace, cell)
    chosen, most = 0, 0.0
    for coal in range(walk.size):
        width = cell.high[coal] - cell.low[coal]
        effect = 1e-12 * (width / space.steps) ** 2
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
