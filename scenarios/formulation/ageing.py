"""The heat that piles lose with age."""

from dataclasses import dataclass

import numpy as np

from fuels.errors import Faults
from fuels.ratio import Floats
from fuels.yard import Yard
from scenarios.files.schema import ScheduleSpec
from scenarios.formulation.adjustments import by_width, targeted
from scenarios.formulation.dates import day_of
from scenarios.formulation.site import Site


@dataclass(frozen=True)
class Ageing:
    """For each lot: the part of its heat that it loses in a day, and the ordinal of its assay's day, or NaN."""

    rates: Floats
    assayed: Floats

    def heat_kept(self, day: int, sheet_day: int) -> Floats:
        """An assay with no date is taken to be of the day of the yard's sheet."""
        return (1 - self.rates) ** np.maximum(day - np.nan_to_num(self.assayed, nan=sheet_day), 0)


def ageing_of(site: Site, yard: Yard, spec: ScheduleSpec, faults: Faults) -> Ageing:
    """A pile ages from its assay, and a cargo from its arrival."""
    rates, assayed = np.zeros(len(yard)), np.full(len(yard), np.nan)
    for target in by_width(yard, spec.ageing):
        with faults.catching(site.where(("schedule", "ageing", target))):
            lots, own = targeted(yard, target), spec.ageing[target]
            rates[lots] = own.rate
            assayed[lots] = np.nan if own.since is None else day_of(own.since).toordinal()
    for delivery in site.deliveries.listed:
        lot = yard.index(delivery.lot)
        if yard.lots[lot].coal:
            assayed[lot] = delivery.due
    return Ageing(rates, assayed)
