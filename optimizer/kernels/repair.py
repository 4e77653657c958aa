"""Moves proposed shares into the linear limits and onto the steps, keeping their coals."""

import numpy as np

from fuels.ratio import Flags, Floats, Ints
from surrogates.kernels.arrays import LANES
from surrogates.kernels.jit import inner, kernel
from surrogates.kernels.lanes import fma, largest, load, splat, store

SWEEPS = 8


@inner
def _fill(ids: Ints, shares: Floats, spans: Floats) -> bool:
    """Bring each share into its span and the sum to one, if that can be done."""
    total = room_up = room_down = 0.0
    for at in range(len(ids)):
        if ids[at] >= 0:
            shares[at] = min(max(shares[at], spans[ids[at], 0]), spans[ids[at], 1])
            total += shares[at]
            room_up += spans[ids[at], 1] - shares[at]
            room_down += shares[at] - spans[ids[at], 0]
    side, room = (1, room_up) if total < 1 else (0, room_down)
    if room < abs(1 - total) - 1e-12:
        return False
    for at in range(len(ids)):
        if ids[at] >= 0 and room > 0:
            shares[at] += (spans[ids[at], side] - shares[at]) * abs(1 - total) / room
    return True


@inner
def _worst_row(ids: Ints, shares: Floats, rows: Floats, excess: Floats) -> int:
    """The most broken row, or -1. Every row's value is left in `excess`."""
    worst = 1e-12
    for row in range(0, rows.shape[1], LANES):
        value = splat(0.0)
        for at in range(len(ids)):
            if ids[at] >= 0:
                value = fma(load(rows, (ids[at], row)), shares[at], value)
        store(excess, row, value)
        worst = max(worst, largest(value))
    for row in range(rows.shape[1]):
        if excess[row] == worst:
            return row
    return -1


@inner
def _project(ids: Ints, shares: Floats, spans: Floats, rows: Floats, row: int, excess: float, overshoot: float) -> bool:
    """Step across one row's plane, with the shares that can still move that way."""
    mean = used = 0.0
    for at in range(len(ids)):
        if ids[at] >= 0:
            mean, used = mean + rows[ids[at], row], used + 1
    mean /= used
    length = 0.0
    for at in range(len(ids)):
        if ids[at] >= 0:
            slope = rows[ids[at], row] - mean
            if shares[at] != spans[ids[at], 0 if slope > 0 else 1]:
                length += slope * slope
    if length < 1e-18:
        return False
    for at in range(len(ids)):
        if ids[at] >= 0:
            shares[at] -= (rows[ids[at], row] - mean) * (1.1 * excess / length + overshoot / np.sqrt(length))
    return True


@inner
def _round(ids: Ints, shares: Floats, steps: int) -> None:
    """Round the running total, so that each share moves by under a step and the sum stays whole."""
    total = given = 0.0
    for at in range(len(ids)):
        if ids[at] >= 0:
            total += shares[at] * steps
            count = np.floor(total + 0.5) - given
            shares[at], given = count / steps, given + count


@kernel
def repair(ids: Ints, shares: Floats, spans: Floats, rows: Floats, steps: int, excess: Floats, inside: Flags) -> None:
    """Id -1 is an empty slot, and `steps` 0 is continuous. Blends that cannot total one are zeroed."""
    for blend in range(len(ids)):
        own, parts, row = ids[blend], shares[blend], 0
        totals_one = _fill(own, parts, spans)
        for _ in range(SWEEPS if totals_one else 0):
            row = _worst_row(own, parts, rows, excess)
            if row < 0 or not _project(own, parts, spans, rows, row, excess[row], 0.3 / steps if steps else 0.0):
                break
            _fill(own, parts, spans)
        if totals_one and steps:
            _round(own, parts, steps)
        for at in range(len(own)):
            parts[at] *= totals_one and own[at] >= 0
        inside[blend] = totals_one and _worst_row(own, parts, rows, excess) < 0
