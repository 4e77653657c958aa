"""Stock, deliveries, reserves, contracts and site caps, as rows on what is burnt."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from fuels.errors import InputError, Problems
from fuels.ratio import Floats
from fuels.units import convert, parse_measure
from fuels.yard import Yard
from optimizer.schedule.horizon import Row
from scenarios.document import Document
from scenarios.schedule.calendar import Burn, Calendar, day_of
from scenarios.schema import ScheduleSpec
from scenarios.yaml_text import Key

TOTAL = "total"


def tonnes(measure: float | str) -> float:
    amount, unit = parse_measure(measure)
    if amount < 0:
        raise InputError("cannot be negative.")
    return convert(amount, unit.text, "t")


@dataclass
class Supply:
    """`supplied[period, coal]` is the opening stock and all deliveries up to then. `last` is the last period of use."""

    yard: Yard
    calendar: Calendar
    gases: list[str]
    supplied: Floats
    reserve: Floats
    last: np.ndarray
    rows: list[Row] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def expiring(self) -> np.ndarray:
        """Piles whose use-by date falls before the end of the horizon, or on it."""
        return self.last < len(self.calendar)

    def add(self, until: int, what: Floats, cap: float, fault: str, since: int = 0, closing: bool = False) -> None:
        periods = np.arange(len(self.calendar))
        if np.isfinite(cap):
            self.rows.append(
                Row(
                    ((since <= periods) & (periods <= until)).astype(float),
                    np.pad(what, (0, len(self.yard) + len(self.gases) - len(what))),
                    cap,
                    fault,
                    closing,
                )
            )

    def only(self, coal: int) -> Floats:
        return np.eye(1, len(self.yard), coal)[0]


def _deliveries(
    document: Document, spec: ScheduleSpec, supply: Supply, where: Callable[[Key], str], problems: Problems
) -> None:
    yard, calendar, delays = supply.yard, supply.calendar, np.zeros(len(supply.yard), int)
    for name, days in spec.delays.items():
        with problems.catching(where(("schedule", "delays", name))):
            delays[yard.index(name)] = max(min(days, 10_000), -10_000)
    if spec.deliveries is None:
        return
    sheet = document.sheet(spec.deliveries, named_rows=True)
    if "coal" not in sheet.cells or "stock" not in sheet.values:
        raise InputError(
            f"{sheet.name}: deliveries need the columns date, coal and tonnes. Add or map what is missing."
        )
    sheet.require("stock")
    for row, (date, name) in enumerate(
        zip(sheet.required_times().astype("M8[D]").tolist(), sheet.texts("coal"), strict=True)
    ):
        with problems.catching(sheet.table.place(row)):
            coal = yard.index(name)
            period = (calendar.day(date) + int(delays[coal])) * calendar.shifts
            if period < 0:
                supply.warnings.append(
                    f"{sheet.place(row)}: arrived before the start, so it is taken to be in the stock already."
                )
            elif supply.last[coal] < period < len(calendar):
                raise InputError(
                    f"{name} arrives after that pile's use-by date. List the fresh coal as a pile of its own."
                )
            else:
                supply.supplied[period:, coal] += sheet.values["stock"][row]


def _floors(
    supply: Supply, key: str, amounts: dict[str, float | str], where: Callable[[Key], str], problems: Problems
) -> tuple[Floats, float]:
    """For each pile, and for the whole yard."""
    piles, total = np.zeros(len(supply.yard)), 0.0
    for name, amount in amounts.items():
        with problems.catching(where(("schedule", key, name))):
            if name.lower() == TOTAL and supply.yard.find(name) is None:
                total = tonnes(amount)
            else:
                piles[supply.yard.index(name)] = tonnes(amount)
    return piles, total


def _stock_rows(supply: Supply, burns: list[Burn], total_reserve: float, closing: Floats, total_closing: float) -> None:
    """Stock only falls between deliveries, so it is checked just before each one and at the end."""
    supplied, end, names = supply.supplied, len(supply.calendar) - 1, supply.yard.names
    piles = np.isfinite(supplied[0])
    for coal in np.flatnonzero(piles).tolist():
        fault = f"stock of {names[coal]}"
        for period in [*np.flatnonzero(np.diff(supplied[:, coal])), end]:
            supply.add(period, supply.only(coal), supplied[period, coal] - supply.reserve[coal], fault)
        if closing[coal]:
            supply.add(end, supply.only(coal), supplied[end, coal] - closing[coal], fault, closing=True)
        for period, cover in {
            burn.period: burn.cover for burn in sorted(burns, key=lambda burn: burn.cover) if burn.cover
        }.items():
            supply.add(period, supply.only(coal), supplied[period, coal], fault)
            supply.rows[-1].when[period] = cover * supply.calendar.shifts
    for coal in np.flatnonzero(supply.last < end).tolist():
        supply.add(end, supply.only(coal), 0.0, f"use-by date of {names[coal]}", since=supply.last[coal] + 1)
    arrivals = np.flatnonzero(np.diff(supplied[:, piles].sum(axis=1)))
    for period in sorted({*arrivals, end}) if total_reserve else ():
        usable = piles & (period <= supply.last)
        supply.add(period, 1.0 * usable, supplied[period, usable].sum() - total_reserve, "reserve of the whole yard")
    if total_closing:
        usable = piles & ~supply.expiring
        supply.add(
            end,
            1.0 * usable,
            supplied[end, usable].sum() - total_closing,
            "closing stock of the whole yard",
            closing=True,
        )


def supply_of(
    document: Document,
    spec: ScheduleSpec,
    yard: Yard,
    calendar: Calendar,
    burns: list[Burn],
    where: Callable[[Key], str],
) -> Supply:
    problems, end = Problems(), len(calendar) - 1
    opening = yard.column("stock") if "stock" in yard.sheet.values else np.full(len(yard), np.inf)
    burnable = {coal for setup in {burn.setup for burn in burns} for coal in setup.problem.coals}
    if "stock" in yard.sheet.values or spec.deliveries or spec.reserve or spec.closing:
        problems += yard.only(np.isin(yard.names, list(burnable))).lacking(["stock"])
    supplied = np.tile(np.where(np.isnan(opening), 0.0, opening), (len(calendar), 1))
    supply = Supply(yard, calendar, list(spec.caps), supplied, np.zeros(len(yard)), np.full(len(yard), len(calendar)))
    for name, date in spec.use_by.items():
        with problems.catching(where(("schedule", "use_by", name))):
            supply.last[yard.index(name)] = max(calendar.day(day_of(date) + dt.timedelta(1)) * calendar.shifts, 0) - 1
    with problems.catching():
        _deliveries(document, spec, supply, where, problems)
    supply.reserve, total_reserve = _floors(supply, "reserve", spec.reserve, where, problems)
    _stock_rows(supply, burns, total_reserve, *_floors(supply, "closing", spec.closing, where, problems))
    for name, contract in spec.contracts.items():
        with problems.catching(where(("schedule", "contracts", name))):
            coal = yard.index(name)
            if contract.min is not None:
                supply.add(end, -supply.only(coal), -tonnes(contract.min), f"contract minimum of {name}", closing=True)
            if contract.max is not None:
                supply.add(end, supply.only(coal), tonnes(contract.max), f"contract maximum of {name}")
    for number, (gas, cap) in enumerate(spec.caps.items()):
        with problems.catching(where(("schedule", "caps", gas))):
            what = np.eye(1, len(yard) + len(spec.caps), len(yard) + number)[0]
            if cap.total is not None:
                supply.add(end, what, tonnes(cap.total), f"site cap on {gas}")
            for first in range(0, end + 1, calendar.shifts) if cap.per_day is not None else ():
                supply.add(
                    first + calendar.shifts - 1, what, tonnes(cap.per_day), f"daily site cap on {gas}", since=first
                )
    problems.raise_any()
    return supply
