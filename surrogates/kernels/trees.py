"""The range of a tree ensemble over a box.

Each tree's leaves are sorted by value, one bit each. For every feature and bin, one mask holds the
leaves that start at or below the bin, one those that end at or above it, and one those that do
both. ANDing a box's masks leaves the reachable leaves, and a tree's first and last bit its extremes.
"""

import numpy as np

from fuels.ratio import Floats
from surrogates.kernels.arrays import LANES
from surrogates.kernels.bank import HIGH, LOW, Bank, Scratch
from surrogates.kernels.jit import Record, inner
from surrogates.kernels.lanes import (
    bit_count,
    bits_at_most,
    by_lowest_bit,
    highest_bit,
    load,
    lowest_bit,
    splat,
    store,
    total,
)

STARTED, NOT_ENDED, COVERING = 0, 1, 2
RUN = 2 * LANES
FEW_CUTS = 3
STAGE = 16  # trees between two looks at the sum

Span = tuple[float, float]


@inner
def _bin(reals: Floats, first: int, value: float) -> int:
    """How many cuts are at or below the value, compared in float32 as XGBoost does.

    The cuts stand in runs of `RUN`, after a count of runs and each run's last cut. Counting
    needs no branch, where a binary search would mispredict at every step.
    """
    rounded, ends, skipped = np.float64(np.float32(value)), int(reals[first]), 0
    for at in range(first + LANES, first + LANES + ends, LANES):
        skipped += RUN * bit_count(bits_at_most(load(reals, at), rounded))
    run = first + LANES + ends + skipped
    within = bits_at_most(load(reals, run), rounded) << LANES | bits_at_most(load(reals, run + LANES), rounded)
    return skipped + bit_count(within)


@inner
def _range_of_bins(bank: Bank, model: Record, scratch: Scratch, sign: float, level: float) -> Span:
    """With each feature's masks in `scratch.lists`."""
    bits, reach, masks = bank.bits, scratch.reach, scratch.lists
    starts, leaves = bits[model.bits :], bank.reals[model.reals :]
    least = greatest = model.base
    word = 0
    for stage in range(0, model.trees, STAGE):
        rest = 64 * model.words + 2 * (stage // STAGE)
        if (least + leaves[rest] if sign > 0 else -greatest - leaves[rest + 1]) > level:
            return least + leaves[rest], greatest + leaves[rest + 1]
        end = min(stage + STAGE, model.trees)
        while word < starts[end]:
            alive = load(bits, masks[0, 0] + word)
            for feature in range(model.inputs):
                alive = alive & load(bits, masks[0, feature] + word) & load(bits, masks[1, feature] + word)
            store(reach, word, alive)
            word += LANES
        for tree in range(stage, end):
            first, last = starts[np.uint64(tree)], starts[np.uint64(tree + 1)] - 1
            while reach[np.uint64(first)] == 0:
                first += 1
            while reach[np.uint64(last)] == 0:
                last -= 1
            least += leaves[np.uint64(64 * first + lowest_bit(reach[np.uint64(first)]))]
            greatest += leaves[np.uint64(64 * last + highest_bit(reach[np.uint64(last)]))]
    return least, greatest


@inner
def tree_range(bank: Bank, model: Record, scratch: Scratch, sign: float, level: float) -> Span:
    """The least and greatest sum over the box in `scratch.notes[LOW]` and `[HIGH]`.

    Once it is certain that `sign × sum > level`, the later trees count with all their leaves.

    Trees reach their extremes on different sides of a threshold. So a box that crosses only a few is taken bin by
    bin, which is exact; otherwise no box across a threshold would ever be tight, however small.
    """
    words, masks, notes, crossed = model.words, scratch.lists, scratch.notes, 0
    for feature in range(model.inputs):
        part = bank.parts[model.parts + feature]
        cuts, table = model.reals + part.first, model.bits + part.second
        low, high = _bin(bank.reals, cuts, notes[LOW, feature]), _bin(bank.reals, cuts, notes[HIGH, feature])
        masks[0, feature] = table + (STARTED * part.size + high) * words
        masks[1, feature] = table + (NOT_ENDED * part.size + low) * words
        masks[2, feature] = high - low
        crossed += high - low
    if crossed > FEW_CUTS:
        return _range_of_bins(bank, model, scratch, sign, level)
    for feature in range(model.inputs):
        masks[0, feature] -= masks[2, feature] * words
        masks[3, feature] = 0
    least, greatest, feature = np.inf, -np.inf, 0
    while feature < model.inputs:
        value = _range_of_bins(bank, model, scratch, sign, np.inf)[0]
        least, greatest, feature = min(least, value), max(greatest, value), 0
        while feature < model.inputs:  # an odometer, with each feature's turn in `masks[3]`
            step = 1 if masks[3, feature] < masks[2, feature] else -masks[3, feature]
            masks[0, feature] += step * words
            masks[1, feature] += step * words
            masks[3, feature] += step
            if step > 0:
                break
            feature += 1
    return least, greatest


@inner
def cut_between(bank: Bank, model: Record, feature: int, low: float, high: float) -> float:
    """The middle one of the thresholds that part two values of a feature, or NaN if none does."""
    cuts = model.reals + bank.parts[model.parts + feature].first
    first, last = _bin(bank.reals, cuts, low), _bin(bank.reals, cuts, high)
    return bank.reals[cuts + LANES + int(bank.reals[cuts]) + (first + last - 1) // 2] if first < last else np.nan


@inner
def just_under(cut: float) -> float:
    """The float32 next below a threshold: a little over half a step down rounds to a whole one."""
    return np.float64(np.float32(cut - max(abs(cut) * 1.001 * 2.0**-24, 2.0**-149)))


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
