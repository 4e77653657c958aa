"""Raw stack readings and a blend log, joined into one row for each shift."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fuels.errors import InputError
from fuels.ratio import Flags, Floats, Ints
from fuels.sheet import Sheet
from fuels.words import squeezed
from surrogates.blend_log import Burnt
from surrogates.dataset import Dataset, checked, input_names, require_target, says_simulated

GOOD_STATUS = ("", "ok", "valid", "normal", "good", "measured", "on", "run", "running", "online", "v", "true", "yes")
LOW_LOAD = 0.3  # of the usual load: start-up or shutdown
PLAUSIBLE = (0.1, 6.0)  # times the median reading
STUCK_SECONDS = 3600
SPIKE = 6.0  # robust standard deviations from the shift's median
COVERED = 0.5  # of a shift, by good readings


def _stuck(readings: Floats, interval: float) -> Flags:
    """Runs of one value for an hour. A monitor that always reads so is only coarse."""
    run = np.cumsum(np.concatenate([[True], np.diff(readings) != 0])) - 1
    stuck = np.bincount(run)[run] >= max(STUCK_SECONDS / interval, 6)
    return stuck & (stuck[readings > 0].mean() < 0.25 if (readings > 0).any() else False)


def _medians(shift: Ints, values: Floats, shifts: int) -> Floats:
    counts = np.bincount(shift, minlength=shifts)
    middle = np.minimum(np.cumsum(counts) - counts + counts // 2, len(values) - 1)
    return values[np.lexsort((values, shift))][middle]


class _Sieve:
    """Drops readings, each for the first reason that applies."""

    def __init__(self, count: int) -> None:
        self.good, self.dropped = np.ones(count, bool), Counter[str]()

    def drop(self, reason: str, rows: Flags) -> None:
        self.dropped[reason] += int((rows & self.good).sum())
        self.good &= ~rows


def _faults(sieve: _Sieve, stack: Sheet, order: Ints, readings: Floats, interval: float) -> None:
    if "load" in stack.values and (load := stack.values["load"][order])[load > 0].size:
        sieve.drop("readings during shutdown or low load", load < LOW_LOAD * np.quantile(load[load > 0], 0.75))
    if "status" in stack.cells:
        statuses = stack.texts("status")
        good = {status: squeezed(status) in GOOD_STATUS for status in set(statuses)}
        good[Counter(statuses).most_common(1)[0][0]] |= not any(good[status] for status in good if status)
        sieve.drop("readings that the monitor flags", ~np.array([good[status] for status in statuses])[order])
    sieve.drop("readings that are blank or not numbers", np.isnan(readings))
    sieve.drop("readings of zero or less (shutdown or sensor fault)", readings <= 0)
    usual = np.median(readings[sieve.good]) if sieve.good.any() else 0.0
    sieve.drop(
        "readings far out of range (sensor fault)",
        (readings < PLAUSIBLE[0] * usual) | (readings > PLAUSIBLE[1] * usual),
    )
    sieve.drop("readings stuck on one value (sensor fault)", _stuck(readings, interval))


def dataset_from_records(
    stack: Sheet, burnt: Burnt, assays: Sheet, target: str, inputs: Sequence[str], shift_hours: float
) -> Dataset:
    """Shifts start at each log entry and repeat until the next. The last entry lasts one shift."""
    require_target(stack, target)
    if len(set(stack.texts("boiler"))) > 1:
        raise InputError(f"{stack.name}: holds the readings of several boilers. Export one boiler at a time.")
    names, times = input_names(target, burnt.values, inputs, assays), stack.required_times()
    order = np.argsort(times, kind="stable")
    seconds, readings, length = (times[order].astype(np.int64), stack.values[target][order], round(shift_hours * 3600))
    gaps = np.diff(np.unique(seconds)).astype(float)
    interval = float(np.median(gaps)) if len(gaps) else length
    sieve = _Sieve(len(readings))
    _faults(sieve, stack, order, readings, interval)

    logged = burnt.times.astype(np.int64)
    ends = np.append(logged[1:], logged[-1] + length)
    entry = np.maximum(np.searchsorted(logged, seconds, side="right") - 1, 0)
    sieve.drop("readings outside the blend log", (seconds < logged[0]) | (seconds >= ends[-1]))
    if not sieve.good.any():
        causes = ", ".join(f"{count:,} {reason}" for reason, count in sieve.dropped.items() if count)
        raise InputError(f"{stack.name}: no reading is usable ({causes}). Check the dates of both files.")
    starts, shift = np.unique(logged[entry] + (seconds - logged[entry]) // length * length, return_inverse=True)
    centre = _medians(shift[sieve.good], readings[sieve.good], len(starts))[shift]
    scatter = 1.5 * np.median(abs(readings / centre - 1)[sieve.good])
    sieve.drop("spikes (sensor fault)", abs(readings / centre - 1) > max(SPIKE * scatter, 0.25))

    entry = np.maximum(np.searchsorted(logged, starts, side="right") - 1, 0)
    counts = np.bincount(shift[sieve.good], minlength=len(starts))
    means = np.bincount(shift[sieve.good], readings[sieve.good], len(starts)) / np.maximum(counts, 1)
    shifts = _Sieve(len(starts))
    shifts.good &= (starts >= logged[0]) & (starts < ends[-1])
    shifts.drop(
        "shifts with under half their readings",
        counts < np.maximum(COVERED * np.minimum(length, ends[entry] - starts) / interval, 1),
    )
    totals = burnt.totals[entry]
    shifts.drop("shifts whose shares do not total 100", (abs(totals - 100) > 2) & (abs(totals - 1) > 0.02))
    for name in names:
        shifts.drop(f"shifts with a coal that lacks {name}", np.isnan(burnt.values[name][entry]))
    data = Dataset(
        stack.name,
        target,
        stack.units[target] or "ppm",
        {name: burnt.values[name][entry] for name in names},
        means,
        np.zeros(len(means), bool),
        times=starts.astype("M8[s]"),
        simulated=says_simulated(stack),
        dropped=dict(sieve.dropped + shifts.dropped),
    )
    return checked(data[shifts.good])
