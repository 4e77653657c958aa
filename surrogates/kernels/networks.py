"""Values and bounds of a ReLU network.

A bound carries each neuron as a linear form in a few variables, plus one error term in [-1, 1] for
every ReLU that may switch (a zonotope). Forms, error terms and plain points are all rows of one
matrix, so a layer is one matrix product.
"""

import numpy as np

from fuels.ratio import Floats
from surrogates.kernels.arrays import LANES
from surrogates.kernels.bank import AT_ONCE, AWAKE, HIGH, LIVE, LOW, NOISY, SLACK, Bank, Scratch
from surrogates.kernels.jit import Record, inner, plain_int
from surrogates.kernels.lanes import fma, least, load, magnitude, most, splat, store

ROUNDING = 1e-10  # relative padding on a bound, far beyond float64 rounding


@inner
def _multiply(reals: Floats, weights: int, width: int, scratch: Scratch, side: int, rows: int, live: int) -> None:
    """`scratch.rows[1 - side] = scratch.rows[side] @ W`, over the live inputs only."""
    matrix, lists = scratch.rows, scratch.lists
    for row in range(0, rows, AT_ONCE):
        for column in range(0, width, LANES):
            a = b = c = d = splat(0.0)
            for entry in range(live):
                neuron, own = np.uint64(lists[LIVE, entry]), load(reals, weights + lists[LIVE, entry] * width + column)
                a, b = fma(own, matrix[side, row, neuron], a), fma(own, matrix[side, row + 1, neuron], b)
                c, d = fma(own, matrix[side, row + 2, neuron], c), fma(own, matrix[side, row + 3, neuron], d)
            store(matrix, (1 - side, row, column), a)
            store(matrix, (1 - side, row + 1, column), b)
            store(matrix, (1 - side, row + 2, column), c)
            store(matrix, (1 - side, row + 3, column), d)


@inner
def _multiply_one(reals: Floats, weights: int, width: int, scratch: Scratch, side: int, live: int) -> None:
    """The same for one row, with the same rounding. What it writes past the layer's width is never read."""
    matrix, lists = scratch.rows, scratch.lists
    for column in range(0, width, AT_ONCE * LANES):
        a = b = c = d = splat(0.0)
        for entry in range(live):
            at, value = weights + lists[LIVE, entry] * width + column, matrix[side, 0, np.uint64(lists[LIVE, entry])]
            a, b = fma(load(reals, at), value, a), fma(load(reals, at + LANES), value, b)
            c, d = fma(load(reals, at + 2 * LANES), value, c), fma(load(reals, at + 3 * LANES), value, d)
        store(matrix, (1 - side, 0, column), a)
        store(matrix, (1 - side, 0, column + LANES), b)
        store(matrix, (1 - side, 0, column + 2 * LANES), c)
        store(matrix, (1 - side, 0, column + 3 * LANES), d)


@inner
def _list_positive(scratch: Scratch, note: int, into: int, neurons: int) -> int:
    lists, notes, count = scratch.lists, scratch.notes, 0
    for neuron in range(neurons):
        lists[into, np.uint64(count)] = neuron
        count += notes[note, neuron] > 0.0
    return count


@inner
def _wake(scratch: Scratch, inputs: int) -> None:
    for column in range(0, inputs, LANES):
        store(scratch.notes, (AWAKE, column), splat(1.0))


@inner
def network_values(bank: Bank, model: Record, scratch: Scratch, rows: int) -> int:
    """Run the points in `scratch.rows[0]`. Their values end in column 0 of the side returned."""
    matrix, side = scratch.rows, plain_int(0)
    for layer in range(model.part_count):
        part = bank.parts[model.parts + layer]
        if layer == 0:
            _wake(scratch, part.size)
        live = _list_positive(scratch, plain_int(AWAKE), plain_int(LIVE), part.size)
        if rows == 1:
            _multiply_one(bank.reals, model.reals + part.first, part.width, scratch, side, live)
        else:
            _multiply(bank.reals, model.reals + part.first, part.width, scratch, side, rows, live)
        side = 1 - side
        floor = 0.0 if layer + 1 < model.part_count else -np.inf
        for column in range(0, part.width, LANES):
            bias, highest = load(bank.reals, model.reals + part.second + column), splat(0.0)
            for row in range(rows):
                value = most(load(matrix, (side, row, column)) + bias, floor)
                store(matrix, (side, row, column), value)
                highest = most(highest, value)
            store(scratch.notes, (AWAKE, column), highest)
    return side


@inner
def _relax(
    scratch: Scratch, side: int, width: int, rows: int, unit: Floats, size: int, corners: Floats, count: int
) -> None:
    """Replace each ReLU by the middle of the thinnest band that holds it, and note its half-width."""
    matrix = scratch.rows
    for column in range(0, width, LANES):
        low, high = splat(np.inf), splat(-np.inf)
        for corner in range(0, count, 2):
            one = other = splat(0.0)
            for row in range(size):
                form = load(matrix, (side, row, column))
                one = fma(form, corners[corner, row], one)
                other = fma(form, corners[np.uint64(min(corner + 1, count - 1)), row], other)
            low, high = least(low, least(one, other)), most(high, most(one, other))
        radius = splat(0.0)
        for row in range(size, rows):
            radius = radius + magnitude(load(matrix, (side, row, column)))
        below, above = most(radius - low, 0.0), most(high + radius, 0.0)
        slope = above / (above + below + 1e-300)
        slack = slope * below * 0.5
        for row in range(size):
            store(matrix, (side, row, column), fma(load(matrix, (side, row, column)), slope, slack * unit[row]))
        for row in range(size, rows):
            store(matrix, (side, row, column), load(matrix, (side, row, column)) * slope)
        store(scratch.notes, (LOW, column), most(low - radius, 0.0))
        store(scratch.notes, (HIGH, column), above)
        store(scratch.notes, (AWAKE, column), slope)
        store(scratch.notes, (SLACK, column), slack)


@inner
def _output_range(bank: Bank, model: Record, scratch: Scratch) -> None:
    """From the last ReLUs' own ranges. A band dips below zero, so it never shows that the output has a floor or cap."""
    part, notes = bank.parts[model.parts + model.part_count - 1], scratch.notes
    low = high = bank.reals[model.reals + part.second]
    for neuron in range(part.size):
        weight = bank.reals[model.reals + part.first + neuron * part.width]
        one, other = weight * notes[LOW, neuron], weight * notes[HIGH, neuron]
        padding = ROUNDING * max(abs(one), abs(other))
        low += min(one, other) - padding * (min(one, other) != 0)
        high += max(one, other) + padding * (max(one, other) != 0)
    notes[LOW, 0], notes[HIGH, 0] = (low, high) if model.part_count > 1 else (-np.inf, np.inf)


@inner
def network_form(
    bank: Bank,
    model: Record,
    scratch: Scratch,
    unit: Floats,
    size: int,
    corners: Floats,
    count: int,
    form: Floats,
    free: int,
) -> float:
    """Fill `form`, and return a radius, so that `|network - form · u| <= radius` for every `u` of a region.

    `u` is `size` variables in the corners' hull, where `unit · u = 1`, then `free` variables in [-1, 1].
    On entry, input j is within `scratch.notes[SLACK, j]` of `scratch.rows[0, : size + free, j] · u`.
    On return, the network also lies between `scratch.notes[LOW, 0]` and `[HIGH, 0]`.
    """
    matrix, reals, side, rows = scratch.rows, bank.reals, plain_int(0), size + free
    for layer in range(model.part_count):
        part = bank.parts[model.parts + layer]
        weights = model.reals + part.first
        if layer == 0:
            _wake(scratch, part.size)
        live = _list_positive(scratch, plain_int(AWAKE), plain_int(LIVE), part.size)
        noisy = _list_positive(scratch, plain_int(SLACK), plain_int(NOISY), part.size)
        _multiply(reals, weights, part.width, scratch, side, rows, live)
        side = 1 - side
        for column in range(0, part.width, LANES):
            bias = load(reals, model.reals + part.second + column)
            for row in range(size):
                store(matrix, (side, row, column), fma(bias, unit[row], load(matrix, (side, row, column))))
            for entry in range(noisy):
                neuron = scratch.lists[NOISY, entry]
                effect = load(reals, weights + neuron * part.width + column) * scratch.notes[SLACK, neuron]
                store(matrix, (side, rows + entry, column), effect)
        rows += noisy
        if layer + 1 < model.part_count:
            _relax(scratch, side, part.width, rows, unit, size, corners, count)

    _output_range(bank, model, scratch)
    radius = 0.0
    for row in range(size + free):
        form[row] = matrix[side, row, 0]
    for row in range(size + free, rows):
        radius += abs(matrix[side, row, 0])
    return radius
