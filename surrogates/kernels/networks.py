"""Values and bounds of a ReLU network.

A bound carries each neuron as a linear form in a few variables, plus one error term in [-1, 1] for
every ReLU that may switch (a zonotope). Forms, error terms and plain points are all rows of one
matrix, so a layer is one matrix product.
"""

import numpy as np

from fuels.ratio import Floats
from surrogates.kernels.bank import AWAKE, BLOCK, LIVE, NOISY, SLACK, Bank, Scratch
from surrogates.kernels.jit import Record, inner, plain_int
from surrogates.kernels.lanes import LANES, fma, least, load, magnitude, most, splat, store

ROWS_AT_ONCE = 4


@inner
def _multiply(reals: Floats, weights: int, width: int, scratch: Scratch, side: int, rows: int, live: int) -> None:
    """`scratch.rows[1 - side] = scratch.rows[side] @ W`, over the live inputs only."""
    matrix, lists = scratch.rows, scratch.lists
    for row in range(0, rows, ROWS_AT_ONCE):
        for column in range(0, width, BLOCK):
            a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = splat(0.0)
            for entry in range(live):
                neuron = np.uint64(lists[LIVE, entry])
                at = weights + lists[LIVE, entry] * width + column
                left, right = load(reals, at), load(reals, at + LANES)
                a, b = matrix[side, row, neuron], matrix[side, row + 1, neuron]
                c, d = matrix[side, row + 2, neuron], matrix[side, row + 3, neuron]
                a0, a1, b0, b1 = fma(left, a, a0), fma(right, a, a1), fma(left, b, b0), fma(right, b, b1)
                c0, c1, d0, d1 = fma(left, c, c0), fma(right, c, c1), fma(left, d, d0), fma(right, d, d1)
            store(matrix, (1 - side, row, column), a0)
            store(matrix, (1 - side, row, column + LANES), a1)
            store(matrix, (1 - side, row + 1, column), b0)
            store(matrix, (1 - side, row + 1, column + LANES), b1)
            store(matrix, (1 - side, row + 2, column), c0)
            store(matrix, (1 - side, row + 2, column + LANES), c1)
            store(matrix, (1 - side, row + 3, column), d0)
            store(matrix, (1 - side, row + 3, column + LANES), d1)


@inner
def _multiply_one(reals: Floats, weights: int, width: int, scratch: Scratch, side: int, live: int) -> None:
    """The same for one row, with the same rounding."""
    matrix, lists = scratch.rows, scratch.lists
    for column in range(0, width, BLOCK):
        left = right = splat(0.0)
        for entry in range(live):
            at, value = weights + lists[LIVE, entry] * width + column, matrix[side, 0, np.uint64(lists[LIVE, entry])]
            left, right = fma(load(reals, at), value, left), fma(load(reals, at + LANES), value, right)
        store(matrix, (1 - side, 0, column), left)
        store(matrix, (1 - side, 0, column + LANES), right)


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
        for corner in range(count):
            value = splat(0.0)
            for row in range(size):
                value = fma(load(matrix, (side, row, column)), corners[corner, row], value)
            low, high = least(low, value), most(high, value)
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
        store(scratch.notes, (AWAKE, column), slope)
        store(scratch.notes, (SLACK, column), slack)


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

    radius = 0.0
    for row in range(size + free):
        form[row] = matrix[side, row, 0]
    for row in range(size + free, rows):
        radius += abs(matrix[side, row, 0])
    return radius
