"""Any number of models in the same four arrays, so that one compiled kernel serves them all."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuels.ratio import Floats, Ints
from surrogates.kernels.arrays import LANES, aligned, padded

TREES, NETWORK = 0, 1
AT_ONCE = 4  # sums of a matrix product. More would not fit the registers, and fewer would wait for each other

# `reals`, `bits` and `parts` are where the model's share of each array starts.
MODEL = np.dtype(
    [(name, "i8") for name in ("kind", "inputs", "reals", "bits", "parts", "part_count", "words", "trees")]
    + [("base", "f8")]
)
# A layer (inputs, padded width, weights, biases) or a tree feature (bins, -, cuts, masks).
PART = np.dtype([(name, "i8") for name in ("size", "width", "first", "second")])


class Packed(NamedTuple):
    """One model, with offsets counted from zero."""

    header: NDArray[np.void]
    parts: NDArray[np.void]
    reals: Floats
    bits: Ints


class Bank(NamedTuple):
    models: Any
    parts: Any
    reals: Floats
    bits: Ints


class Scratch(NamedTuple):
    """One thread's working memory."""

    rows: Floats  # [2, rows, width]: a layer's input and output, in turn
    notes: Floats  # [LOW | HIGH | SLACK | AWAKE, width]
    lists: Ints  # [LIVE | NOISY, width] for a network; trees keep four numbers for each feature
    reach: Ints  # the leaves that are still reachable


LOW, HIGH, SLACK, AWAKE = range(4)
LIVE, NOISY = 0, 1


def _joined(arrays: Sequence[NDArray[Any]], dtype: type) -> tuple[NDArray[Any], Ints]:
    starts = np.cumsum([0] + [padded(len(array), LANES) for array in arrays])
    joined = aligned(int(starts[-1]) + AT_ONCE * LANES, dtype)
    for start, array in zip(starts, arrays, strict=False):
        joined[start : start + len(array)] = array
    return joined, starts[:-1]


def bank_of(models: Sequence[Packed]) -> Bank:
    headers = np.concatenate([np.zeros(0, MODEL), *(model.header for model in models)])
    reals, headers["reals"] = _joined([model.reals for model in models], np.float64)
    bits, headers["bits"] = _joined([model.bits for model in models], np.int64)
    headers["parts"] = np.cumsum(headers["part_count"]) - headers["part_count"]
    return Bank(headers, np.concatenate([np.zeros(0, PART), *(model.parts for model in models)]), reals, bits)


def scratch_for(bank: Bank, spare_inputs: int = 0) -> Scratch:
    inputs = int(bank.models["inputs"].max(initial=0)) + spare_inputs
    width = padded(max(inputs, int(bank.parts["width"].max(initial=0))), AT_ONCE * LANES)
    layers = (bank.parts[model["parts"] :][: model["part_count"]] for model in bank.models)
    neurons = max((int(parts["width"].sum()) for parts in layers), default=0)
    return Scratch(
        aligned((2, 2 * LANES + 2 * inputs + neurons, width)),
        aligned((4, width)),
        aligned((4, width + 1), np.int64),
        aligned(int(bank.models["words"].max(initial=0)) + LANES, np.int64),
    )
