"""What a schedule leaves for later: the stock that reaches the next deliveries, and the rest of each contract."""

import datetime as dt

from optimizer.schedule.horizon import Requirement, RequirementKind
from optimizer.schedule.shortage import Short
from optimizer.schedule.solve import Outlook
from optimizer.schedule.tally import Tally
from scenarios.formulation.schedule.horizons import ScheduleSetup
from scenarios.studies.requirements import requirement_label
from scenarios.studies.results.schedules import ContractState, LookAhead, PileEnd, Shortfall, Stranding

NEARLY_GONE = 0.05  # of a period's burn, which is the usual least share


def shortfalls_of(amounts: dict[Requirement, float]) -> list[Shortfall]:
    return [
        Shortfall(own.subject, tonnes, True)
        if own.kind is RequirementKind.STOCK
        else Shortfall(requirement_label(own), tonnes, False)
        for own, tonnes in amounts.items()
    ]


def _stranding(setup: ScheduleSetup, outlook: Outlook) -> Stranding | None:
    calendar, cause = setup.supply.calendar, outlook.stranding
    if cause is None:
        return None
    if not isinstance(cause, Short):
        return Stranding(str(calendar.date(cause.slot.period)), [], [])
    date = calendar.date(outlook.reach if cause.latest is None else cause.latest)
    return Stranding(str(date), [requirement_label(own) for own in cause.at_fault], shortfalls_of(cause.shortfalls))


def look_ahead(setup: ScheduleSetup, outlook: Outlook, best: Tally) -> LookAhead:
    calendar, yard = setup.supply.calendar, setup.supply.yard
    result = LookAhead(
        delivery=str(calendar.start + dt.timedelta(calendar.days)),
        lasts_until=str(calendar.date(outlook.reach) - dt.timedelta(1)),
        stranded=_stranding(setup, outlook),
    )
    if outlook.careless:
        spared = (outlook.careless.use[: calendar.planned] - best.use[: calendar.planned]).sum(axis=0)
        kept = {name: tonnes for name, tonnes in zip(yard.names, spared.tolist(), strict=False) if tonnes >= 0.5}
        scarce = {own.subject for own in outlook.spared} & kept.keys()
        result.kept = {name: tonnes for name, tonnes in kept.items() if name in scarce or not scarce}
        result.cost = max(best.cost - outlook.careless.cost, 0.0)
    return result


def contract_states(setup: ScheduleSetup, best: Tally) -> list[ContractState]:
    own = best.use[: setup.horizon.planned, : len(setup.supply.yard)]
    return [
        ContractState(
            coal=contract.coal,
            first=str(contract.first),
            last=str(contract.last),
            min=contract.least,
            max=contract.most,
            burnt=contract.burnt,
            planned=float(own[contract.periods.start : max(contract.periods.stop, 0), contract.lots].sum()),
        )
        for contract in setup.contracts
    ]


def pile_ends(setup: ScheduleSetup, best: Tally) -> list[PileEnd]:
    """A pile has run out when it holds too little to take part in one more period."""
    supply, calendar, ends = setup.supply, setup.supply.calendar, []
    burnt = best.use[: calendar.planned, : len(supply.yard)]
    left = supply.supplied[: calendar.planned] - burnt.cumsum(axis=0)
    for lot, name in enumerate(supply.yard.names):
        last = int(supply.last[lot])
        is_low = left[:, lot] < NEARLY_GONE * burnt.sum(axis=1).max()
        emptied = [at for at in range(calendar.planned) if is_low[at] and burnt[at, lot] > 0]
        ends += [PileEnd(name, str(calendar.date(at)), max(float(left[at, lot]), 0.0), False) for at in emptied]
        if 0 <= last < calendar.planned and not is_low[last] and supply.piles[lot]:
            ends.append(PileEnd(name, str(calendar.date(last)), float(left[last, lot]), True))
    return sorted(ends, key=lambda end: end.date)
