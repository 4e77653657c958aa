"""Whether measurements have moved away from their predictions: a control chart, and the steps in their level.

Residuals are logarithms of measured over predicted for a gas, and differences for a temperature. Days are ordinals.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fuels.ratio import Floats, Ints

# The chart's allowance lies within these, and is half of the shift that it finds soonest.
ALLOWANCE = {True: (0.05, 0.07), False: (30.0, 45.0)}  # by whether the residuals are relative
DAYS_BETWEEN_FALSE_ALARMS = 2000
FEWEST_DAYS = 3  # so that one bad day is neither an alarm nor a step
STEP_SCORE = 5.0  # standard errors; it is high because every day is tried
MOST_STEPS = 4
DAMPING = 2.0


@dataclass(frozen=True)
class Alarm:
    """The chart left zero on the day `began`, and was over its limit from `raised` to `last`."""

    began: int
    raised: int
    last: int
    sign: int


@dataclass(frozen=True)
class ControlChart:
    """A two-sided tabular CUSUM of each day's mean residual. `sums[day]` holds the upper one and the lower."""

    days: Ints
    means: Floats
    sums: Floats
    limit: float
    alarms: list[Alarm]

    @property
    def standing(self) -> Alarm | None:
        return next((alarm for alarm in self.alarms if alarm.last == self.days[-1]), None)


@dataclass(frozen=True)
class Step:
    day: int
    size: float


def residuals_of(measured: Floats, predicted: Floats, is_relative: bool) -> Floats:
    return np.log(measured / predicted) if is_relative else measured - predicted


def _means_by(keys: Ints, values: Floats) -> tuple[Ints, Floats, Ints]:
    distinct, number, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return distinct, np.bincount(number, values) / counts, counts


def _long_run_deviation(days: Ints, residuals: Floats) -> float:
    """Of one row, as it counts in a mean over many: the errors of a day, or of one blend's week, go together."""
    lengths = [1, 7] if np.ptp(days) >= 35 else [1]
    blocks = (_means_by(days // length, residuals) for length in lengths)
    return max(float(np.sqrt(np.mean(means**2 * counts))) for _, means, counts in blocks)


def _fitted(terms: Floats, damping: Floats, residuals: Floats) -> tuple[Floats, Floats]:
    inverse: Any = np.linalg.pinv(terms.T @ terms + np.diag(damping))
    return inverse, inverse @ terms.T @ residuals


def steps_in(days: Ints, residuals: Floats, is_relative: bool, inputs: Floats | None = None) -> list[Step]:
    """In time order. What a quadratic in each of the `inputs` can explain is no step."""
    terms = np.ones((len(days), 1))
    if inputs is not None:
        scaled = (inputs - inputs.mean(axis=0)) / (inputs.std(axis=0) + 1e-12)
        terms = np.column_stack([terms, scaled, 0.3 * scaled**2])
    damping, found = np.append(0.0, np.full(terms.shape[1] - 1, DAMPING)), list[int]()
    distinct, day_of = np.unique(days, return_inverse=True)

    def from_each_day_on(values: Floats) -> Floats:
        sums = np.zeros((len(distinct), *values.shape[1:]))
        np.add.at(sums, day_of, values)
        return sums[::-1].cumsum(axis=0)[::-1]

    while len(found) < MOST_STEPS:
        inverse, weights = _fitted(terms, damping, residuals)
        overlap = from_each_day_on(terms)
        unexplained = overlap[:, 0] - np.einsum("dt,tu,du->d", overlap, inverse, overlap)
        scores = from_each_day_on(residuals - terms @ weights) / np.sqrt(np.maximum(unexplained, 1e-9))
        edges = np.array([0, len(distinct), *np.searchsorted(distinct, found)])
        scores[abs(np.arange(len(distinct))[:, None] - edges).min(axis=1) < FEWEST_DAYS] = 0
        best = int(abs(scores).argmax())
        wider, wider_damping = np.column_stack([terms, days >= distinct[best]]), np.append(damping, 0.0)
        weights = _fitted(wider, wider_damping, residuals)[1]
        noise = _long_run_deviation(days, residuals - wider @ weights)
        if abs(scores[best]) <= STEP_SCORE * noise or abs(weights[-1]) < ALLOWANCE[is_relative][0]:
            break
        terms, damping, found = wider, wider_damping, [*found, int(distinct[best])]
    sizes = _fitted(terms, damping, residuals)[1][terms.shape[1] - len(found) :]
    return sorted(map(Step, found, sizes.tolist(), strict=True), key=lambda step: step.day)


def levels_between(days: Ints, residuals: Floats, step_days: list[int]) -> Floats:
    """For each row, the mean residual of its stretch."""
    stretch = np.searchsorted(step_days, days, side="right")
    return _means_by(stretch, residuals)[1][stretch]


def _decision_limit(allowance: float, deviation: float) -> float:
    """By Siegmund's approximation of the mean run length, for each side."""
    ratio, limits = allowance / deviation, np.linspace(0, 60, 6001)
    exponents = np.minimum(2 * ratio * (limits + 1.166), 50)
    run_lengths = (np.exp(exponents) - exponents - 1) / (2 * ratio**2)
    return max(deviation * float(np.interp(2 * DAYS_BETWEEN_FALSE_ALARMS, run_lengths, limits)), 2 * allowance)


def _alarms(days: Ints, sums: Floats, limit: float, sign: int) -> list[Alarm]:
    """One for each excursion from zero that passes the limit."""
    excursions = np.flatnonzero(np.diff(np.concatenate([[False], sums > 0, [False]]))).reshape(-1, 2)
    alarms = []
    for start, stop in excursions.tolist():
        if over := days[start:stop][sums[start:stop] > limit].tolist():
            alarms.append(Alarm(int(days[start]), over[0], over[-1], sign))
    return alarms


def control_chart(days: Ints, residuals: Floats, is_relative: bool) -> ControlChart:
    distinct, means, _ = _means_by(days, residuals)
    least, most = ALLOWANCE[is_relative]
    steps = [step.day for step in steps_in(days, residuals, is_relative)]
    scatter = means - levels_between(distinct, means, steps)
    deviation = max(_long_run_deviation(distinct, scatter), least / (5 if len(distinct) >= 10 else 1))
    allowance = float(np.clip(deviation, least, most))
    limit = _decision_limit(allowance, deviation)
    sums = np.zeros((len(distinct) + 1, 2))
    for day, mean in enumerate(means.tolist()):
        gains = np.minimum(np.array([mean, -mean]) - allowance, limit / (FEWEST_DAYS - 0.5))
        sums[day + 1] = np.clip(sums[day] + gains, 0, 2 * limit)  # capped, so that an alarm ends soon after its cause
    alarms = [*_alarms(distinct, sums[1:, 0], limit, 1), *_alarms(distinct, sums[1:, 1], limit, -1)]
    return ControlChart(distinct, means, sums[1:], limit, sorted(alarms, key=lambda alarm: alarm.raised))
