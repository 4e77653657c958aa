"""What each pile holds over a schedule: its stock, its deliveries, its age and its use-by date."""

from dataclasses import dataclass

import numpy as np

from fuels.errors import Faults, listing
from fuels.ratio import Flags, Floats, Ints
from fuels.yard import LotKind, Yard
from scenarios.files.schema import ScheduleSpec
from scenarios.formulation.ageing import ageing_of
from scenarios.formulation.dates import day_of
from scenarios.formulation.deliveries import Delivery
from scenarios.formulation.schedule.calendar import Calendar
from scenarios.formulation.site import Site

AGEING_STEP = 0.001  # of a pile's heat; the periods of one step share their blends
MOST_AGEING_STEPS = 15


@dataclass(frozen=True)
class Supply:
    """`supplied[period, coal]` is the opening stock and all deliveries up to then, and infinite if there is no limit.

    `last` is each pile's last period of use. `heat_kept[day, coal]` is the part of its heat that ageing leaves.
    """

    yard: Yard
    calendar: Calendar
    supplied: Floats
    last: Ints
    heat_kept: Floats

    @property
    def piles(self) -> Flags:
        """The coals whose stock is limited."""
        return np.isfinite(self.supplied[0])

    @property
    def expiring(self) -> Flags:
        """Piles whose use-by date falls within the schedule's own days."""
        return self.last < self.calendar.planned

    def arriving(self, period: int) -> Flags:
        """The coals that there is any of by the end of the period's part of the calendar: its own, or that ahead."""
        planned = self.calendar.planned
        return self.supplied[planned - 1 if period < planned else -1] > 0


def supply_of(site: Site, spec: ScheduleSpec, calendar: Calendar, warnings: list[str]) -> Supply:
    yard, faults = site.yard, Faults()
    opening = np.nan_to_num(yard["stock"], posinf=np.inf) if "stock" in yard else np.full(len(yard), np.inf)
    last = np.full(len(yard), len(calendar))
    for name, date in spec.use_by.items():
        with faults.catching(site.where(("schedule", "use_by", name))):
            days = calendar.day(day_of(date)) + 1
            last[yard.index(name)] = max(days * calendar.shifts, 0) - 1
    heat_kept = _heat_kept(site, spec, calendar, faults)
    faults.raise_any()
    arrivals, earlier = np.zeros((len(calendar), len(yard))), []
    for delivery in site.deliveries.listed:
        lot, period = yard.index(delivery.lot), (delivery.due - calendar.start.toordinal()) * calendar.shifts
        if period < 0:
            earlier.append(delivery)
        elif period < len(calendar):
            arrivals[period, lot] += delivery.tonnes * yard.lots[lot].swelling
    warnings += _about_earlier(yard, earlier)
    return Supply(yard, calendar, opening + arrivals.cumsum(axis=0), last, heat_kept)


def _about_earlier(yard: Yard, earlier: list[Delivery]) -> list[str]:
    if not earlier:
        return []
    others = f" The same goes for {len(earlier) - 1:,} more." if earlier[1:] else ""
    warnings = [f"{earlier[-1].place}: arrived before the start, so it is taken to be in the stock already.{others}"]
    lots = [yard.lots[yard.index(delivery.lot)] for delivery in sorted(earlier, key=lambda own: -own.due)]
    if unlisted := [lot.name for lot in lots if lot.kind is LotKind.DELIVERY and lot.stated - {"stock"}]:
        warnings.append(
            f"{yard.origin.name}: has no row for {listing(dict.fromkeys(unlisted), 3)}, which arrived with a price or "
            "assay of its own. While any is left, list it under that name, with its stock."
        )
    return warnings


def _heat_kept(site: Site, spec: ScheduleSpec, calendar: Calendar, faults: Faults) -> Floats:
    """Each step of days counts as its last."""
    ageing, start = ageing_of(site, site.yard, spec, faults), calendar.start.toordinal()
    own_days, counted = calendar.days - calendar.days_ahead, []
    for first, days in ((0, own_days), (own_days, calendar.days_ahead)):
        step = max(int(AGEING_STEP / max(ageing.rates.max(), 1e-9)), -(-days // MOST_AGEING_STEPS), 1)
        counted += [first + min((day // step + 1) * step, days) - 1 for day in range(days)]
    return np.array([ageing.heat_kept(start + day, start) for day in counted])
