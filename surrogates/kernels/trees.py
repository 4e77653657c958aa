"""The range of a tree ensemble over a box.

Each tree's leaves are sorted by value, one bit each. For every feature and bin, one mask holds the
leaves that start at or below the bin, one those that end at or above it, and one those that do
both. ANDing a box's masks leaves the reachable leaves, and a tree's first and last bit its extremes.
"""

import numpy as np

from fuels.ratio import Floats
from surrogates.kernels.bank import HIGH, LOW, Bank, Scratch
from surrogates.kernels.jit import Record, inner
from surrogates.kernels.lanes import LANES, highest_bit, load, lowest_bit, store

STARTED, NOT_ENDED, COVERING = 0, 1, 2


@inner
def _bin(reals: Floats, first: int, count: int, value: float) -> int:
    """How many cuts are at or below the value, compared in float32 as XGBoost does."""
    rounded = np.float64(np.float32(value))
    at = first
    while count > 1:
        half = count >> 1
        at += half * (reals[at + half - 1] <= rounded)
        count -= half
    return at - first


@inner
def tree_range(bank: Bank, model: Record, scratch: Scratch) -> tuple[float, float]:
    """The least and greatest sum over the box in `scratch.notes[LOW]` and `[HIGH]`."""
    bits, reach, words, masks = bank.bits, scratch.reach, model.words, scratch.lists
    for feature in range(model.inputs):
        part = bank.parts[model.parts + feature]
        cuts, table = model.reals + part.first, model.bits + part.second
        low = _bin(bank.reals, cuts, part.size, scratch.notes[LOW, feature])
        high = _bin(bank.reals, cuts, part.size, scratch.notes[HIGH, feature])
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
    bits, reach, words, masks = bank.bits, scratch.reach, model.words, scratch.lists
    for feature in range(model.inputs):
        part = bank.parts[model.parts + feature]
        at = _bin(bank.reals, model.reals + part.first, part.size, scratch.rows[0, row, feature])
        masks[0, feature] = model.bits + part.second + (COVERING * part.size + at) * words
    for word in range(0, words, LANES):
        alive = load(bits, masks[0, 0] + word)
        for feature in range(1, model.inputs):
            alive = alive & load(bits, masks[0, feature] + word)
        store(reach, word, alive)

    value = model.base
    for word in range(bits[model.bits + model.trees]):
        # A word with no leaf reads the next word's first leaf, which the flag then cancels.
        leaves = reach[np.uint64(word)]
        value += bank.reals[np.uint64(model.reals + 64 * word + lowest_bit(leaves))] * (leaves != 0)
    return value
