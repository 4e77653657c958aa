"""Blends that a schedule must burn, because they are in the bunkers or the order has gone out."""

import numpy as np

from fuels.errors import Code, Faults, InputError, listing, raise_any
from optimizer.blends import Blends
from scenarios.files.schema import CommitSpec, ScheduleSpec
from scenarios.formulation.blend_lists import typed_blend
from scenarios.formulation.dates import day_of
from scenarios.formulation.schedule.burns import Burn
from scenarios.formulation.schedule.calendar import Turn
from scenarios.formulation.schedule.supply import Supply
from scenarios.formulation.setup import Setup
from scenarios.formulation.site import Site


def _not_on_offer(entry: CommitSpec, setup: Setup) -> list[str]:
    def is_on_offer(name: str) -> bool:
        is_listed = not entry.held or setup.yard.find(name) is not None
        return is_listed and setup.yard.spelled(name) in setup.problem.coals

    return [name for name, share in entry.shares.items() if share and not is_on_offer(name)]


def _blend(entry: CommitSpec, setup: Setup) -> Blends:
    listed, shares = typed_blend(entry.shares), np.zeros(len(setup.problem.coals))
    if absent := _not_on_offer(entry, setup):
        cause = f"the blend committed for {entry.date} uses {absent[0]}, which is excluded then, or has no stock."
        raise InputError(Code.CONFLICT, cause, "Change one or the other.")
    for name, share in zip(listed.coals, listed.shares[0], strict=True):
        if share:
            shares[setup.problem.coals.index(setup.yard.spelled(name))] += share
    return setup.on_its_steps(Blends.from_dense(shares / shares.sum()))


def _entries_by_turn(
    site: Site, spec: ScheduleSpec, supply: Supply, setups: dict[Turn, Setup], warnings: list[str]
) -> dict[Turn, CommitSpec]:
    """Later entries win. One that ends up fixing nothing is said to."""
    calendar, faults = supply.calendar, Faults()
    entries: dict[Turn, CommitSpec] = {}
    for number, entry in reversed(list(enumerate(spec.committed))):
        place = site.where(("schedule", "committed", number))
        with faults.catching(place):
            day = calendar.day(day_of(entry.date))
            turns = {turn for turn in calendar.turns(day, day, entry.shift, entry.boiler) if turn[0] < calendar.planned}
            burning = turns & setups.keys()
            if not burning - entries.keys():
                reasons = {"lies outside the schedule's days": not turns, "falls in an outage": not burning}
                reason = next((text for text, holds in reasons.items() if holds), "is replaced by a later entry")
                warnings.append(f"{place}: the blend for {entry.date} {reason}, so it is not used.")
            for turn in () if entry.held else burning:
                _blend(entry, setups[turn])  # to report its faults here, with its place
            entries = dict.fromkeys(burning, entry) | entries
    raise_any(faults[::-1])
    return entries


def commitments(
    site: Site, spec: ScheduleSpec, supply: Supply, burns: list[Burn], warnings: list[str]
) -> dict[Turn, Blends]:
    """A held blend is given up once a coal of it is gone, since it cannot be burnt."""
    setups = {(burn.period, burn.boiler): burn.setup for burn in burns}
    entries = _entries_by_turn(site, spec, supply, setups, warnings)
    fixed: dict[Turn, Blends] = {}
    burnt = np.zeros(len(site.yard))
    for burn in [burn for burn in burns if (burn.period, burn.boiler) in entries]:
        entry, setup = entries[burn.period, burn.boiler], burn.setup
        if not (gone := _not_on_offer(entry, setup)):
            blend, lots = _blend(entry, setup), [site.yard.index(name) for name in setup.problem.coals]
            shares, drawn = blend.dense(len(lots))[0], np.zeros(len(site.yard))
            drawn[lots] = burn.heat * shares / (shares @ setup.catalog.yielding.top)
            drawn *= site.yard.swelling / setup.yard.swelling
            left = np.where(burn.period <= supply.last, supply.supplied[burn.period] - burnt, 0.0)
            gone = list(site.yard.only(drawn > np.maximum(left, 0) + 1e-6).names) if entry.held else []
        if gone:
            label = supply.calendar.label(burn.period, burn.boiler)
            warnings.append(f"The blend held for {label} is planned anew: too little {listing(gone)} is on offer.")
        else:
            fixed[burn.period, burn.boiler] = blend
            burnt += drawn
    return fixed
