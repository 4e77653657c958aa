"""Which boiler burns in which period, under which rules, and for how much heat."""

import datetime as dt
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuels.dates import read_times
from fuels.errors import InputError, Problems, suggestion
from fuels.units import parse_measure
from fuels.words import name_key
from scenarios.catalog import COSTS, COVER
from scenarios.document import Document, combined
from scenarios.heat import heat_of, in_gj
from scenarios.layers import Layer, merged
from scenarios.schema import Scenario, ScheduleSpec
from scenarios.setup import Setup, build
from scenarios.validation import validated

_SELECTORS = ("on", "from", "to", "shift", "boiler")
_MAY_VARY = ("heat", "limits", "blend", "models", "confidence", "costs", "adjust")


def day_of(value: Any) -> dt.date:
    if isinstance(value, str) and value.strip().lower() == "today":
        return dt.date.today()
    try:
        day = read_times([value], str)[0]
    except InputError:
        day = np.datetime64("NaT")
    if np.isnat(day):
        raise InputError(f"'{value}' is not a date, or is ambiguous in day and month. Write it like 2027-01-31.")
    return day.astype("M8[D]").item()


@dataclass(frozen=True)
class Calendar:
    start: dt.date
    days: int
    shifts: int

    def __len__(self) -> int:
        return self.days * self.shifts

    def date(self, period: int) -> dt.date:
        return self.start + dt.timedelta(period // self.shifts)

    def day(self, date: dt.date) -> int:
        return (date - self.start).days

    def label(self, period: int) -> str:
        return f"{self.date(period)}{f' shift {period % self.shifts + 1}' * (self.shifts > 1)}"


@dataclass(frozen=True)
class Burn:
    """One boiler in one period. `cover` is a least number of days of cover."""

    period: int
    boiler: str
    setup: Setup
    heat: float
    cover: float


def _boiler(name: Any, spec: ScheduleSpec) -> str:
    known = {name_key(own): own for own in spec.boilers}
    if name_key(str(name)) not in known:
        raise InputError(f"there is no boiler '{name}'. {suggestion(str(name), spec.boilers)}")
    return known[name_key(str(name))]


def _check_layer(layer: Layer, selectors: tuple[str, ...]) -> None:
    if unknown := [key for key in layer if key not in (*_MAY_VARY, *selectors)]:
        raise InputError(
            *(f"`{key}` cannot be set here. {suggestion(key, (*_MAY_VARY, *selectors))}" for key in unknown)
        )


def _applies(entry: Layer, spec: ScheduleSpec, calendar: Calendar) -> set[tuple[int, str]]:
    _check_layer(entry, _SELECTORS)
    first = day_of(entry.get("on", entry.get("from", calendar.start)))
    last = day_of(entry["on"] if "on" in entry else entry.get("to", dt.date.max))
    if "to" in entry and "from" in entry and last < first:
        raise InputError("ends before it starts. Swap `from` and `to`.")
    if entry.get("shift", 1) not in range(1, calendar.shifts + 1):
        raise InputError(f"`shift` must be from 1 to {calendar.shifts}.")
    boilers = [_boiler(entry["boiler"], spec)] if "boiler" in entry else list(spec.boilers or [""])
    periods = [
        p
        for p in range(len(calendar))
        if first <= calendar.date(p) <= last and entry.get("shift") in (None, p % calendar.shifts + 1)
    ]
    return {(period, boiler) for period in periods for boiler in boilers}


def _tabled_heat(document: Document, scenario: Scenario, calendar: Calendar) -> dict[tuple[int, str], float]:
    """A row is a day, or a shift where there is a `shift` column or a time of day."""
    spec = scenario.schedule
    if spec is None or spec.heat is None:
        return {}
    sheet, heats, problems = document.sheet(spec.heat), dict[tuple[int, str], float](), Problems()
    sheet.require("heat")
    times, boilers = sheet.required_times(), sheet.texts("boiler")
    days = times.astype("M8[D]")
    timed = calendar.shifts > 1 and bool((times != days).any())
    for row, day in enumerate(days.tolist()):
        with problems.catching(sheet.place(row)):
            heat = in_gj(
                float(sheet.values["heat"][row]),
                sheet.units["heat"],
                scenario.heat.heat_rate if scenario.heat else None,
            )
            shift = (
                sheet.values["shift"][row]
                if "shift" in sheet.values
                else (times[days == days[row]] < times[row]).sum() // max(len(spec.boilers), 1) + 1
                if timed
                else None
            )
            if heat < 0 or (shift is not None and shift not in range(1, calendar.shifts + 1)):
                raise InputError(f"the heat must not be negative, and a shift must be from 1 to {calendar.shifts}.")
            shifts = range(calendar.shifts) if shift is None else [int(shift) - 1]
            for own in shifts:
                key = (calendar.day(day) * calendar.shifts + own, _boiler(boilers[row], spec) if spec.boilers else "")
                if key in heats:
                    raise InputError("this period is listed twice. Keep one row.")
                heats[key] = heat / len(shifts)
    problems.raise_any()
    return heats


def burns_of(document: Document, case: str | None, scenario: Scenario, calendar: Calendar) -> list[Burn]:
    """In time order. A period with no heat is an outage, and has no burn."""
    spec, problems, entries = scenario.schedule, Problems(), []
    assert spec
    if scenario.maximize or (scenario.minimize or COSTS[0]) not in COSTS:
        problems.append(
            f"{document.name}: a schedule minimises total cost. Remove `minimize` or `maximize`, or use a limit."
        )
    for number, entry in enumerate(spec.periods):
        with problems.catching(document.where(("schedule", "periods", number), case)):
            entries.append(
                (_applies(entry, spec, calendar), {key: value for key, value in entry.items() if key not in _SELECTORS})
            )
    for name, layer in spec.boilers.items():
        with problems.catching(document.where(("schedule", "boilers", name), case)):
            _check_layer(layer, ())
    problems.raise_any()
    tabled, burns, known = _tabled_heat(document, scenario, calendar), [], dict[str, tuple[Scenario, Setup]]()
    setups = dict[str, Setup]()
    for period in range(len(calendar)):
        for boiler in spec.boilers or [""]:
            layer, dated_heat = spec.boilers.get(boiler, {}), False
            for slots, own in entries:
                if (period, boiler) in slots:
                    layer, dated_heat = combined(layer, own), dated_heat or "heat" in own
            if (key := json.dumps(layer, default=id)) not in known:
                full, _ = validated(merged(document.layered(case), layer), document.where, problems)
                problems.raise_any()
                # Stock is the master's business, so each period's own problem knows nothing of it.
                point = combined(layer, {"heat": None} | ({"limits": {COVER: None}} if COVER in full.limits else {}))
                rules = json.dumps({name: value for name, value in point.items() if name != "heat"}, default=id)
                setups[rules] = setups.get(rules) or build(document, case, point, keep_empty=True)
                known[key] = full, setups[rules]
            full, setup = known[key]
            if (period, boiler) in tabled and not dated_heat:
                heat = tabled[period, boiler]
            elif full.heat and full.heat.amount is not None:
                with problems.catching(document.where(("heat",), case)):
                    heat = heat_of(full.heat) / calendar.shifts
                problems.raise_any()
            else:
                raise InputError(
                    f"{document.name}: no heat is given for {calendar.label(period)} {boiler}".strip()
                    + ". Set `heat` for each day, or list it in `schedule.heat`."
                )
            cover = full.limits[COVER].min if COVER in full.limits else None
            if heat > 0:
                burns.append(Burn(period, boiler, setup, heat, parse_measure(cover or 0)[0]))
    if not burns:
        raise InputError(f"{document.name}: no period of the schedule needs heat. Check `heat`.")
    return burns
