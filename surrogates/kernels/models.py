"""Entry points that run or bound a model of either kind."""

import numpy as np

from fuels.ratio import Floats
from surrogates.kernels.bank import HIGH, LOW, SLACK, TREES, Bank, Scratch
from surrogates.kernels.jit import Record, inner, kernel
from surrogates.kernels.networks import network_form, network_values
from surrogates.kernels.trees import tree_range, tree_value

BATCH = 8  # points that share one pass through a network
ROUNDING = 1e-10  # relative padding on a network's bound, far beyond float64 rounding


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
def bound_box(bank: Bank, scratch: Scratch, low: Floats, high: Floats, one: Floats) -> tuple[float, float]:
    """`one` is a 2 by 1 array of ones: the single corner, and room for the form."""
    model = bank.models[0]
    for feature in range(model.inputs):
        scratch.notes[LOW, feature], scratch.notes[HIGH, feature] = low[feature], high[feature]
        scratch.rows[0, 0, feature] = (low[feature] + high[feature]) / 2
        scratch.notes[SLACK, feature] = (high[feature] - low[feature]) / 2
    if model.kind == TREES:
        return tree_range(bank, model, scratch)
    radius = network_form(bank, model, scratch, one[0], np.int64(1), one, np.int64(1), one[1])
    radius += ROUNDING * (abs(one[1, 0]) + radius)
    return one[1, 0] - radius, one[1, 0] + radius
