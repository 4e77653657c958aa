"""Contracts: the tonnes of a coal to burn between two dates, and what is left of them."""

import datetime as dt
from dataclasses import dataclass

import numpy as np

from fuels.errors import Code, Faults, InputError
from fuels.ratio import Flags
from scenarios.files.schema import ContractSpec, ScheduleSpec
from scenarios.formulation.burn_sheet import BurnSheet
from scenarios.formulation.dates import day_of
from scenarios.formulation.measures import tonnes_of
from scenarios.formulation.schedule.supply import Supply
from scenarios.formulation.site import Site

MOST_OF_STOCK = 0.9  # blends in whole steps cannot burn a pile to the last tonne


@dataclass(frozen=True)
class Contract:
    """`periods` are those of the calendar that it covers, and `due_now` is what the schedule's own days must burn."""

    coal: str
    lots: Flags
    first: dt.date
    last: dt.date
    periods: range
    least: float | None
    most: float | None
    burnt: float
    due_now: float | None


def _burnt(spec: ContractSpec, coal: str, since: dt.date, until: dt.date, site: Site, sheet: BurnSheet | None) -> float:
    """From `since` to the eve of `until`."""
    if spec.burnt is not None:
        return tonnes_of(spec.burnt, site.yard)
    if since >= until:
        return 0.0
    if sheet is None:
        remedy = "Give the tonnes as `burnt`, or name the plant's burn sheet as `schedule.burns`."
        raise InputError(Code.MISSING, f"began on {since}, and what has been burnt since is not known.", remedy)
    rows = (sheet.dates >= np.datetime64(since)) & (sheet.dates < np.datetime64(until))
    if np.isnan(sheet.tonnes[rows]).any():
        cause = f"{sheet.table.sheet.name} gives shares and no tonnes."
        raise InputError(Code.MISSING, cause, "Add a column of each period's tonnes, or give `burnt`.")
    lots = np.isin(sheet.coals, site.yard.only(site.yard.lots_of(coal)).names)
    return float(sheet.tonnes[rows] @ sheet.shares[rows][:, lots].sum(axis=1))


def _contract(name: str, spec: ContractSpec, site: Site, supply: Supply, sheet: BurnSheet | None) -> Contract:
    """Of a minimum that runs on past the schedule, its own days take their part, as far as the coal has arrived."""
    calendar, coal = supply.calendar, site.yard.spelled(name)
    own_days, lots = calendar.days - calendar.days_ahead, site.yard.lots_of(coal)
    first = calendar.start if spec.first is None else day_of(spec.first)
    last = calendar.date(calendar.planned - 1) if spec.to is None else day_of(spec.to)
    if spec.first is not None and spec.to is None:
        raise InputError(Code.MISSING, "has `from` and no `to`.", "Add its last day.")
    if spec.first is not None and last < first:
        raise InputError(Code.CONFLICT, "ends before it starts.", "Swap `from` and `to`.")
    start, stop = max(calendar.day(first), 0), calendar.day(last) + 1
    least, most = (None if own is None else tonnes_of(own, site.yard) for own in (spec.min, spec.max))
    until = calendar.start if stop > 0 else last + dt.timedelta(1)
    burnt, due_now = _burnt(spec, coal, first, until, site, sheet), None
    if least is not None and start < min(stop, own_days):
        due_now = max(least - burnt, 0.0)
        if stop > own_days:
            arrived = supply.supplied[calendar.planned - 1, lots].sum()
            due_now = min(due_now * (own_days - start) / (stop - start), MOST_OF_STOCK * arrived)
    periods = range(start * calendar.shifts, min(stop, calendar.days) * calendar.shifts)
    return Contract(coal, lots, first, last, periods, least, most, burnt, due_now)


def contracts_of(
    site: Site, spec: ScheduleSpec, supply: Supply, sheet: BurnSheet | None, warnings: list[str]
) -> list[Contract]:
    contracts, faults = [], Faults()
    for name, terms in spec.contracts.items():
        place = site.where(("schedule", "contracts", name))
        for own in terms:
            with faults.catching(place):
                contracts.append(contract := _contract(name, own, site, supply, sheet))
                if contract.last < supply.calendar.start:
                    warnings.append(f"{place}: ended on {contract.last}, so it asks nothing of this schedule.")
    faults.raise_any()
    return contracts
