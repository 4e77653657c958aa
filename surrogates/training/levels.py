"""Bringing a plant's older records to the level at which it runs now."""

from dataclasses import replace

import numpy as np

from fuels.properties import FUSION_TEMPERATURES
from fuels.units import shown
from surrogates.drift import steps_in
from surrogates.records.dataset import Dataset
from surrogates.training.balance import balance_of


def relevelled(data: Dataset) -> tuple[Dataset, list[str]]:
    """And a note for each step in the records that the coal does not explain."""
    if data.times is None or data.target in FUSION_TEMPERATURES or not (data.is_relative or data.unit == "degC"):
        return data, []
    balance, days = balance_of(data), data.times.astype("M8[D]").astype(np.int64)
    values = (
        np.log(data.measured / (balance.of(data.values) if balance else 1.0)) if data.is_relative else data.measured
    )
    measured, notes = data.measured, []
    for step in steps_in(days, values, data.is_relative, data.table):
        rise = step.size * (days < step.day)
        measured = measured * np.exp(rise) if data.is_relative else measured + rise
        size = f"{abs(np.expm1(step.size)):.0%}" if data.is_relative else f"{abs(step.size):.0f} {shown(data.unit)}"
        notes.append(
            f"{data.target} shifted {'up' if step.size > 0 else 'down'} by {size} on {np.datetime64(step.day, 'D')}, "
            "which the coal does not explain. The earlier rows are re-levelled, so the model predicts the recent "
            "level. If the monitor was at fault, correct or delete the rows from that day on."
        )
    return replace(data, measured=measured), notes
