"""Quantities laid out for the kernels, and their values at a blend."""

from typing import Any, NamedTuple

import numpy as np

from fuels.ratio import Floats, Ints
from surrogates.kernels.arrays import LANES
from surrogates.kernels.bank import Bank, Scratch
from surrogates.kernels.jit import Record, inner, kernel, plain_int
from surrogates.kernels.lanes import fma, if_at_most, load, splat, store
from surrogates.kernels.models import BATCH, model_values

RATIO, COVER, MODELLED, PRODUCT, SPREAD = range(5)
ENDLESS = 1e9  # the cover of a blend that draws on no pile

# A quantity's ratios take `slots` columns of the pack from `first`:
#   RATIO: itself.  COVER: heat per tonne, draw.  MODELLED: inputs, scale, offset.  PRODUCT: two factors.
#   SPREAD: the mean of `mixed`, that of `lignitic`, the ash type, and `own` above `feeder`.
QUANTITY = np.dtype([(name, "i8") for name in ("kind", "first", "slots", "inputs", "model")])


class Pack(NamedTuple):
    """The ratios of some quantities, side by side, and their models."""

    quantities: Any
    tops: Floats  # [coal, slot]
    bottoms: Floats
    bank: Bank


@inner
def mix(pack: Pack, ids: Ints, shares: Floats, size: int, first: int, slots: int, ratios: Floats, row: int) -> None:
    """Fill `ratios[row, first : first + slots]` for one blend."""
    for slot in range(first, first + slots, LANES):
        top = bottom = splat(0.0)
        for at in range(size):
            share = shares[at]  # an empty slot is skipped without a branch, and its coal may hold NaN
            top = if_at_most(share, 0.0, top, fma(load(pack.tops, (ids[at], slot)), share, top))
            bottom = if_at_most(share, 0.0, bottom, fma(load(pack.bottoms, (ids[at], slot)), share, bottom))
        store(ratios, (row, slot), top / bottom)


@inner
def _cover(pack: Pack, quantity: Record, ids: Ints, shares: Floats, size: int, heat: float) -> float:
    fastest = 0.0
    for at in range(size):
        if shares[at] > 0:
            fastest = max(fastest, pack.tops[ids[at], quantity.first + 1] * shares[at])
    return min(heat / fastest, ENDLESS) if heat == heat else heat


@inner
def _spread(pack: Pack, quantity: Record, ids: Ints, shares: Floats, size: int, mixed: float) -> float:
    weight = squares = 0.0
    for at in range(size):
        if shares[at] > 0:
            part = shares[at] * pack.bottoms[ids[at], quantity.first]
            weight += part
            squares += part * part * pack.tops[ids[at], quantity.first + 3] + pack.bottoms[ids[at], quantity.first + 3]
    squared = mixed + squares / (weight * weight)
    return 0.0 if squared < 0 else np.sqrt(squared)


@inner
def modelled_values(pack: Pack, quantity: Record, scratch: Scratch, ratios: Floats, rows: int, values: Floats) -> None:
    """Fill `values[:rows]` from the rows of `ratios`."""
    for row in range(rows):
        for feature in range(quantity.inputs):
            scratch.rows[0, row, feature] = ratios[row, quantity.first + feature]
    model_values(pack.bank, pack.bank.models[quantity.model], scratch, rows, values)
    after = quantity.first + quantity.inputs
    for row in range(rows):
        values[row] = ratios[row, after + 1] + ratios[row, after] * values[row]
        for feature in range(quantity.first, after):
            values[row] += 0.0 * ratios[row, feature]  # a missing input makes the value NaN


@inner
def plain_value(pack: Pack, quantity: Record, ids: Ints, shares: Floats, size: int, ratios: Floats, row: int) -> float:
    """Of any kind but MODELLED, from `ratios[row]`."""
    first = ratios[row, quantity.first]
    if quantity.kind == COVER:
        return _cover(pack, quantity, ids, shares, size, first)
    if quantity.kind == PRODUCT:
        return first * ratios[row, quantity.first + 1]
    if quantity.kind == SPREAD:
        mixed = ratios[row, quantity.first + 1] if ratios[row, quantity.first + 2] > 0 else first
        return _spread(pack, quantity, ids, shares, size, mixed)
    return first


@kernel
def measure_blends(
    pack: Pack, scratch: Scratch, ratios: Floats, ids: Ints, shares: Floats, values: Floats, offset: int
) -> None:
    """Fill `values[quantity, offset + blend]`."""
    size, slots, start = ids.shape[1], pack.tops.shape[1] - LANES, plain_int(0)
    for first in range(0, len(ids), BATCH):
        rows = min(BATCH, len(ids) - first)
        for row in range(rows):
            mix(pack, ids[first + row], shares[first + row], size, start, slots, ratios, row)
        for number in range(len(pack.quantities)):
            quantity, own = pack.quantities[number], values[number][offset + first :]
            if quantity.kind == MODELLED:
                modelled_values(pack, quantity, scratch, ratios, rows, own)
            elif quantity.kind == RATIO:
                for row in range(rows):
                    own[row] = ratios[row, quantity.first]
            else:
                for row in range(rows):
                    own[row] = plain_value(pack, quantity, ids[first + row], shares[first + row], size, ratios, row)
