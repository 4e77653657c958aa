"""Comparing a cell with the best blends so far.

Objectives are compared after rounding to 31 bits, so that twin piles tie exactly and the order of
blends (objectives, cost, fewest coals, names, shares) is total.
"""

from typing import Any

from fuels.ratio import Floats, Ints
from optimizer.kernels.state import MAX_OBJECTIVES, TILE, Snapshot
from surrogates.kernels.arrays import LANES
from surrogates.kernels.jit import inner
from surrogates.kernels.lanes import bits_at_most, if_at_most, least, load, lowest_bit, smallest, splat

HUGE = 1e300
KEY_WIDTH = 2.0**-29  # relative; values with one key are closer than this
_SPLITTER = 2.0**22 + 1
BEATEN, UNMATCHED = -2, -1


def rounded(values: Any) -> Any:
    spread = values * _SPLITTER
    return spread - (spread - values)


key = inner(rounded)


@inner
def ceiling_for(best: Snapshot, objective: int, floor: Floats) -> float:
    """Above this in one objective, a blend that is no lower than `floor` in the others is dominated."""
    a, b = (objective + 1) % MAX_OBJECTIVES, (objective + 2) % MAX_OBJECTIVES
    keys, tiles, ceiling = best.keys, best.tiles, HUGE
    for first in range(0, tiles.shape[1], LANES):
        near = bits_at_most(load(tiles, (a, first)), floor[a]) & bits_at_most(load(tiles, (b, first)), floor[b])
        near &= bits_at_most(load(tiles, (objective, first)), ceiling)
        lowest = splat(ceiling)
        while near:
            tile = TILE * (first + lowest_bit(near))
            near &= near - 1
            for at in range(tile, tile + TILE, LANES):
                rival = if_at_most(load(keys, (a, at)), floor[a], load(keys, (objective, at)), HUGE)
                lowest = least(lowest, if_at_most(load(keys, (b, at)), floor[b], rival, HUGE))
            ceiling = smallest(lowest)
    return ceiling + abs(ceiling) * KEY_WIDTH


@inner
def _no_higher(table: Floats, first: int, floor: Floats) -> int:
    """One bit for each of eight columns that is nowhere above `floor`."""
    bits = -1
    for objective in range(MAX_OBJECTIVES):
        bits &= bits_at_most(load(table, (objective, first)), floor[objective])
    return bits


@inner
def match(best: Snapshot, floor: Floats) -> int:
    """BEATEN if a known blend dominates `floor`, the number of one that equals it, or UNMATCHED."""
    keys = best.keys
    for first in range(0, best.tiles.shape[1], LANES):
        near = _no_higher(best.tiles, first, floor)
        while near:
            tile = TILE * (first + lowest_bit(near))
            near &= near - 1
            for at in range(tile, tile + TILE, LANES):
                rivals = _no_higher(keys, at, floor)
                if rivals:
                    blend = at + lowest_bit(rivals)
                    is_equal = keys[0, blend] == floor[0] and keys[1, blend] == floor[1] and keys[2, blend] == floor[2]
                    return blend if is_equal else BEATEN
    return UNMATCHED


@inner
def loses_tie(best: Snapshot, blend: int, cost: float, ids: Ints, counts: Floats, size: int) -> bool:
    """Whether known `blend` comes before all blends of `ids` with at least this cost and these counts."""
    difference = key(cost) - best.keys[MAX_OBJECTIVES, blend]
    if difference == 0:
        difference = size
        for at in range(LANES):
            difference -= best.counts[blend, at] > 0
    for at in range(size):
        difference = difference or ids[at] - best.ids[blend, at]
    for at in range(size):
        difference = difference or counts[at] - best.counts[blend, at]
    return difference >= 0
