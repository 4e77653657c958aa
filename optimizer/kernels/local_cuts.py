"""Cutting a cell at the greatest height of a relief under it. See `optimizer/reliefs.py`."""

from typing import NamedTuple

import numpy as np

from fuels.ratio import Floats
from optimizer.kernels.polytope import clip
from optimizer.kernels.state import Workspace
from surrogates.kernels.jit import Record, inner
from surrogates.kernels.lanes import fma, least, load, most, splat, store

HEIGHT, ROW, COLUMN, WEIGHT = range(4)
WORTH_CUTTING = 0.15  # of a cell's range of heights: a thinner slice is not worth its corners


class Reliefs(NamedTuple):
    places: Floats  # [relief, coal, HEIGHT | ROW | COLUMN | WEIGHT], each times the weight
    heights: Floats  # [relief, first column, last column, row]: the greatest between those columns


@inner
def _on_grid(place: float, side: int) -> int:
    return int(min(max(place, 0.0), side - 1.0))


@inner
def cut_locally(reliefs: Reliefs, workspace: Workspace, cell: Record) -> bool:
    """Returns whether any of the cell is left."""
    walk, ids, side = workspace.walk[0], workspace.ids, reliefs.heights.shape[1]
    for number in range(len(reliefs.places)):
        low, high = splat(np.inf), splat(-np.inf)
        for corner in range(cell.count):
            place, weight = splat(0.0), 0.0
            for coal in range(walk.size):
                place = fma(load(reliefs.places, (number, ids[coal], 0)), cell.corners[corner, coal], place)
                weight += reliefs.places[number, ids[coal], WEIGHT] * cell.corners[corner, coal]
            place = place * (1 / weight)
            low, high = least(low, place), most(high, place)
        store(walk.floor, 0, low)
        store(walk.plane, 0, high)
        lowest, highest = walk.floor, walk.plane
        first, last, height = _on_grid(lowest[COLUMN], side), _on_grid(highest[COLUMN], side), -np.inf
        for row in range(_on_grid(lowest[ROW], side), _on_grid(highest[ROW], side) + 1):
            height = max(height, reliefs.heights[number, first, last, row])
        if lowest[HEIGHT] > height:
            return False
        if highest[HEIGHT] - height > WORTH_CUTTING * (highest[HEIGHT] - lowest[HEIGHT]):
            store(walk.plane, 0, splat(0.0))
            for coal in range(walk.size):
                own = reliefs.places[number, ids[coal]]
                walk.plane[coal] = own[HEIGHT] - height * own[WEIGHT]
            if not clip(cell, load(walk.plane, 0), walk):
                return False
    return True
