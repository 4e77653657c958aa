"""A schedule's days and shifts, and the entries that choose some of them."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fuels.errors import Code, InputError, suggestion
from fuels.ratio import Ints
from fuels.sheets.dates import Times
from fuels.words import name_key
from scenarios.files.schema import PeriodSpec, ScheduleSpec
from scenarios.formulation.dates import day_of

Turn = tuple[int, str]  # a period and a boiler


@dataclass(frozen=True)
class Calendar:
    """Periods are numbered from zero. A plant that names no boilers has one, whose name is empty.

    The last `days_ahead` of the `days` are not the schedule's own: they only show that its stock will last.
    """

    start: dt.date
    days: int
    shifts: int
    boilers: tuple[str, ...]
    days_ahead: int = 0

    @classmethod
    def of(cls, spec: ScheduleSpec) -> Calendar:
        start = day_of(spec.start)
        if (dt.date.max - start).days < spec.days:
            raise InputError(Code.IMPOSSIBLE, f"a schedule from {start} runs past the last date.", "Correct the year.")
        return cls(start, spec.days, spec.shifts, tuple(spec.boilers) or ("",))

    def reaching(self, ordinals: Iterable[int], most: int) -> Calendar:
        """Up to the eve of the last of these dates that lies at most so many days after the end."""
        end = self.start.toordinal() + self.days
        last = min(end + most, dt.date.max.toordinal())
        ahead = max((ordinal - end for ordinal in ordinals if end < ordinal <= last), default=0)
        return replace(self, days=self.days + ahead, days_ahead=ahead)

    @property
    def planned(self) -> int:
        """The number of the schedule's own periods."""
        return (self.days - self.days_ahead) * self.shifts

    def __len__(self) -> int:
        return self.days * self.shifts

    def date(self, period: int) -> dt.date:
        return self.start + dt.timedelta(period // self.shifts)

    def shift(self, period: int) -> int | None:
        return period % self.shifts + 1 if self.shifts > 1 else None

    def day(self, date: dt.date) -> int:
        return (date - self.start).days

    def days_of(self, times: Times) -> Ints:
        return (times.astype("M8[D]") - np.datetime64(self.start)).astype(np.int64)

    def label(self, period: int, boiler: str = "") -> str:
        shift = f"shift {self.shift(period)}" if self.shifts > 1 else ""
        return " ".join(filter(None, [str(self.date(period)), shift, boiler]))

    def boiler(self, name: str) -> str:
        known = {name_key(own): own for own in self.boilers}
        if name_key(name) not in known:
            remedy = suggestion(name, self.boilers) if self.boilers[0] else "List the boilers under `schedule.boilers`."
            raise InputError(Code.UNKNOWN, f"there is no boiler '{name}'.", remedy)
        return known[name_key(name)]

    def shifts_meant(self, shift: float | None) -> range:
        """Counted from zero. None means all."""
        if shift is not None and shift not in range(1, self.shifts + 1):
            remedy = f"It must be from 1 to {self.shifts}, which is `schedule.shifts`."
            raise InputError(Code.UNKNOWN, f"there is no shift {shift:g}.", remedy)
        return range(self.shifts) if shift is None else range(int(shift) - 1, int(shift))

    def turns(self, first: int, last: int, shift: int | None, boiler: str | None) -> set[Turn]:
        """Of the days from `first` to `last`, those within the schedule."""
        boilers = self.boilers if boiler is None else [self.boiler(boiler)]
        shifts = self.shifts_meant(shift)
        days = range(max(first, 0), min(last + 1, self.days))
        return {(day * self.shifts + own, name) for day in days for own in shifts for name in boilers}

    def turns_of(self, entry: PeriodSpec) -> set[Turn]:
        if entry.on is not None and (entry.first is not None or entry.to is not None):
            raise InputError(Code.CONFLICT, "has `on` as well as `from` or `to`.", "Keep one or the other.")
        first, last = entry.on or entry.first, entry.on or entry.to
        if first and last and day_of(last) < day_of(first):
            raise InputError(Code.CONFLICT, "ends before it starts.", "Swap `from` and `to`.")
        first_day = self.day(day_of(first)) if first else 0
        last_day = self.day(day_of(last)) if last else self.days
        return self.turns(first_day, last_day, entry.shift, entry.boiler_name)
