"""The range of a tree ensemble over a box.

Each tree's leaves are sorted by value, one bit each. For every feature and bin, one mask holds the
leaves that start at or below the bin, one those that end at or above it, and one those that do
both. ANDing a box's masks leaves the reachable leaves, and a tree's first and last bit its extremes.
"""

import numpy as np

from fuels.ratio import Floats
from surrogates.kernels.bank import HIGH, LOW, Bank, Scratch
from surrogates.kernels.jit import Record, inner
from surrogates.kernels.lanes import (
    LANES,
    by_lowest_bit,
    highest_bit,
    if_at_most,
    load,
    lowest_bit,
    splat,
    store,
    total,
)

STARTED, NOT_ENDED, COVERING = 0, 1, 2
RUN = 2 * LANES


@inner
def _bin(reals: Floats, first: int, value: float) -> int:
    """How many cuts are at or below the value, compared in float32 as XGBoost does.

    The cuts stand in runs of `RUN`, after a count of runs and each run's last cut. Counting
    needs no branch, where a binary search would mispredict at every step.
    """
    rounded, ends, passed = np.float64(np.float32(value)), int(reals[first]), splat(0.0)
    for at in range(first + LANES, first + LANES + ends, LANES):
        passed = passed + if_at_most(load(reals, at), rounded, 1.0, 0.0)
    skipped = RUN * int(total(passed))
    run = first + LANES + ends + skipped
    within = if_at_most(load(reals, run), rounded, 1.0, 0.0) + if_at_most(load(reals, run + LANES), rounded, 1.0, 0.0)
    return skipped + int(total(within))


@inner
def tree_range(bank: Bank, model: Record, scratch: Scratch) -> tuple[float, float]:
    """The least and greatest sum over the box in `scratch.notes[LOW]` and `[HIGH]`."""
    bits, reach, words, masks = bank.bits, scratch.reach, model.words, scratch.lists
    for feature in range(model.inputs):
        part = bank.parts[model.parts + feature]
        cuts, table = model.reals + part.first, model.bits + part.second
        low = _bin(bank.reals, cuts, scratch.notes[LOW, feature])
        high = _bin(bank.reals, cuts, scratch.notes[HIGH, feature])
        masks[0, feature] = table + (STARTED * part.size + high) * words
        masks[1, feature] = table + (NOT_ENDED * part.size + low) * words
    for word in range(0, words, LANES):
        alive = load(bits, masks[0, 0] + word)
        for feature in range(model.inputs):
            alive = alive & load(bits, masks[0, feature] + word) & load(bits, masks[1, feature] + word)
        store(reach, word, alive)

    least = greatest = model.base
    for tree in range(model.trees):
        first, last = bits[model.bits + tree], bits[model.bits + tree + 1] - 1
        while reach[first] == 0:
            first += 1
        while reach[last] == 0:
            last -= 1
        least += bank.reals[np.uint64(model.reals + 64 * first + lowest_bit(reach[first]))]
        greatest += bank.reals[np.uint64(model.reals + 64 * last + highest_bit(reach[last]))]
    return least, greatest


@inner
def tree_value(bank: Bank, model: Record, scratch: Scratch, row: int) -> float:
    """The sum at the point in `scratch.rows[0, row]`."""
    bits, words, masks = bank.bits, model.words, scratch.lists
    for feature in range(model.inputs):
        part = bank.parts[model.parts + feature]
        at = _bin(bank.reals, model.reals + part.first, scratch.rows[0, row, feature])
        masks[0, feature] = model.bits + part.second + (COVERING * part.size + at) * words
    values = splat(0.0)
    for word in range(0, words, LANES):
        alive = load(bits, masks[0, 0] + word)
        for feature in range(1, model.inputs):
            alive = alive & load(bits, masks[0, feature] + word)
        values = values + by_lowest_bit(bank.reals, model.reals + 64 * word, alive)
    return model.base + total(values)
