"""Polytopes of shares, held as corners.

Invariant: the corners' hull holds every blend that passed all planes so far. Planes are moved out by
`PADDING`, and a corner is only ever inside or outside one. So two corners share an edge exactly when
they share all their planes but one, and rounding can add corners but never lose a blend.
"""

import numpy as np

from optimizer.kernels.state import MAX_CORNERS
from surrogates.kernels.jit import Record, inner
from surrogates.kernels.lanes import (
    Lanes,
    bit_count,
    fma,
    largest,
    least,
    load,
    lowest_bit,
    magnitude,
    most,
    smallest,
    splat,
    store,
    total,
)

PADDING = 1e-7  # steps


@inner
def start_simplex(cell: Record, size: int, steps: int) -> None:
    """All shares of at least `cell.low`."""
    free = steps - total(load(cell.low, 0)) + size * PADDING
    for corner in range(size):
        store(cell.corners, (corner, 0), most(load(cell.low, 0) - PADDING, 0.0))
        cell.corners[corner, corner] += free
        cell.faces[corner] = ((1 << size) - 1) ^ (1 << corner)
    cell.count = size


@inner
def clip(cell: Record, plane: Lanes, walk: Record) -> bool:
    """Keep the part with `plane · shares <= 0`, and return whether any is left."""
    slack = PADDING * largest(magnitude(plane))
    count, kept, used, worst = cell.count, 0, 0, -np.inf
    for corner in range(count):
        distance = total(load(cell.corners, (corner, 0)) * plane) - slack
        walk.distance[corner] = distance
        kept += distance <= 0
        used |= cell.faces[corner]
        worst = max(worst, distance)
    if worst <= slack or used == -1:
        return True
    if kept == 0:
        return False

    face, made = 1 << lowest_bit(~used), 0
    for outer in range(count):
        if walk.distance[outer] <= 0:
            continue
        for inside in range(count):
            shared = cell.faces[outer] & cell.faces[inside]
            if (walk.distance[inside] <= 0) & (bit_count(shared) >= walk.size - 2):
                if kept + made == MAX_CORNERS:
                    return True  # leaving the polytope as it is loses nothing
                start = load(cell.corners, (inside, 0))
                along = walk.distance[inside] / (walk.distance[inside] - walk.distance[outer])
                store(walk.fresh, (made, 0), fma(load(cell.corners, (outer, 0)) - start, along, start))
                walk.fresh_faces[made] = shared | face
                made += 1

    kept = 0
    for corner in range(count):
        store(cell.corners, (kept, 0), load(cell.corners, (corner, 0)))
        cell.faces[np.uint64(kept)] = cell.faces[corner]
        kept += walk.distance[corner] <= 0
    for corner in range(made):
        store(cell.corners, (kept + corner, 0), load(walk.fresh, (corner, 0)))
        cell.faces[np.uint64(kept + corner)] = walk.fresh_faces[corner]
    cell.count = kept + made
    return True


@inner
def share_plane(walk: Record, coal: int, level: float, steps: int) -> Lanes:
    """The plane of `shares[coal] <= level`."""
    for at in range(walk.size):
        walk.plane[at] = (at == coal) - level / steps
    return load(walk.plane, 0)


@inner
def fit_box(cell: Record, size: int, grain: float) -> float:
    """Shrink the box to the polytope, and to its whole steps. Returns at least its number of blends.

    With continuous shares that is infinite, or one if no range is wider than a grain.
    """
    low, high = splat(np.inf), splat(-np.inf)
    for corner in range(cell.count):
        low, high = least(low, load(cell.corners, (corner, 0))), most(high, load(cell.corners, (corner, 0)))
    store(cell.low, 0, most(load(cell.low, 0), low - 1e-9))
    store(cell.high, 0, least(load(cell.high, 0), high + 1e-9))
    if grain < 1:
        widths = load(cell.high, 0) - load(cell.low, 0)
        return 0.0 if smallest(widths) < 0 else np.inf if largest(widths) > grain else 1.0
    blends, widest = 1.0, 1.0
    for coal in range(size):
        cell.low[coal], cell.high[coal] = np.ceil(cell.low[coal]), np.floor(cell.high[coal])
        choices = max(cell.high[coal] - cell.low[coal] + 1, 0.0)
        blends *= choices
        widest = max(widest, choices)
    return blends / widest


@inner
def copy_cell(source: Record, target: Record) -> None:
    for corner in range(source.count):
        store(target.corners, (corner, 0), load(source.corners, (corner, 0)))
        target.faces[corner] = source.faces[corner]
    store(target.low, 0, load(source.low, 0))
    store(target.high, 0, load(source.high, 0))
    store(target.floor, 0, load(source.floor, 0))
    store(target.ceiling, 0, load(source.ceiling, 0))
    target.count, target.open = source.count, source.open
    target.focus, target.resting, target.depth = source.focus, source.resting, source.depth
