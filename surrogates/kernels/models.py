"""Entry points that run or bound a model of either kind."""

import numpy as np

from fuels.ratio import Floats
from surrogates.kernels.bank import HIGH, LOW, SLACK, TREES, Bank, Scratch
from surrogates.kernels.jit import Record, inner, kernel, plain_int
from surrogates.kernels.networks import ROUNDING, network_form, network_values
from surrogates.kernels.trees import tree_range, tree_value

BATCH = 8  # points that share one pass through a network


@inner
def model_values(bank: Bank, model: Record, scratch: Scratch, rows: int, values: Floats) -> None:
    """Fill `values` for the points in `scratch.rows[0, :rows]`, which are overwritten."""
    if model.kind == TREES:
        for row in range(rows):
            values[row] = tree_value(bank, model, scratch, row)
    else:
        side = network_values(bank, model, scratch, rows)
        for row in range(rows):
            values[row] = scratch.rows[side, row, 0]


@kernel
def predict_points(bank: Bank, scratch: Scratch, points: Floats, values: Floats) -> None:
    model = bank.models[0]
    for first in range(0, len(points), BATCH):
        rows = min(BATCH, len(points) - first)
        for row in range(rows):
            for feature in range(model.inputs):
                scratch.rows[0, row, feature] = points[first + row, feature]
        model_values(bank, model, scratch, rows, values[first:])


@kernel
def bound_trees(bank: Bank, scratch: Scratch, low: Floats, high: Floats) -> tuple[float, float]:
    for feature in range(len(low)):
        scratch.notes[LOW, feature], scratch.notes[HIGH, feature] = low[feature], high[feature]
    return tree_range(bank, bank.models[0], scratch, 1.0, np.inf)


@kernel
def enclose_boxes(
    bank: Bank, scratch: Scratch, centres: Floats, axes: Floats, radii: Floats, one: Floats, forms: Floats
) -> None:
    """See `Network.enclose`. `one` is a 1 by 1 array that holds one: the single corner."""
    model, free, single = bank.models[0], len(axes), plain_int(1)
    for box in range(len(centres)):
        for feature in range(model.inputs):
            scratch.rows[0, 0, feature], scratch.notes[SLACK, feature] = centres[box, feature], 0.0
            for axis in range(free):
                scratch.rows[0, 1 + axis, feature] = axes[axis, feature] * radii[box, axis]
        radius = network_form(bank, model, scratch, one[0], single, one, single, forms[box], free)
        forms[box, free + 1] = radius + ROUNDING * (abs(forms[box, 0]) + radius)
        forms[box, free + 2], forms[box, free + 3] = scratch.notes[LOW, 0], scratch.notes[HIGH, 0]
