"""Stock, reserves, contracts and site caps, as rows on what is burnt. Each family has its own builder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fuels.errors import Faults
from fuels.ratio import Flags, Floats
from optimizer.schedule.horizon import Requirement, Row
from optimizer.schedule.horizon import RequirementKind as Kind
from scenarios.files.schema import ScheduleSpec
from scenarios.files.validation import Where
from scenarios.formulation.measures import tonnes_of
from scenarios.formulation.schedule.burns import Burn
from scenarios.formulation.schedule.contracts import Contract
from scenarios.formulation.schedule.supply import Supply

TOTAL = "total"
Floor = tuple[Flags, float, Requirement]  # some lots, and the tonnes that they must hold together


class Requirements:
    """The rows that link a schedule's periods. `reserve` is what each pile must always keep."""

    def __init__(
        self, supply: Supply, spec: ScheduleSpec, burns: Sequence[Burn], contracts: Sequence[Contract], where: Where
    ) -> None:
        self.supply = supply
        self.spec = spec
        self.where = where
        self.faults = Faults()
        self.end = supply.calendar.planned - 1
        self.resources = len(supply.yard) + len(spec.caps)
        self.reserve, reserves = self._floors("reserve", spec.reserve, Kind.RESERVE, Kind.YARD_RESERVE)
        closing, closings = self._floors("closing", spec.closing, Kind.CLOSING, Kind.YARD_CLOSING)
        self.rows = [
            *self._piles(closing, burns),
            *self._use_by_dates(),
            *(row for floor in reserves for row in self._shared_reserve(*floor)),
            *(self._shared_closing(*floor) for floor in closings),
            *(row for contract in contracts for row in self._contract(contract)),
            *self._site_caps(),
        ]
        self.faults.raise_any()

    def _floors(
        self, key: str, amounts: Mapping[str, float | str], of_coal: Kind, of_yard: Kind
    ) -> tuple[Floats, list[Floor]]:
        """For each pile by itself, and for those that count together: a coal's lots, or the whole yard."""
        yard = self.supply.yard
        piles, shared = np.zeros(len(yard)), []
        for name, amount in amounts.items():
            with self.faults.catching(self.where(("schedule", key, name))):
                tonnes = tonnes_of(amount, yard)
                if name.lower() == TOTAL and yard.find(name) is None:
                    shared.append((self.supply.piles, tonnes, Requirement(of_yard)))
                elif (lots := yard.lots_of(yard.spelled(name))).sum() > 1:
                    shared.append((lots & self.supply.piles, tonnes, Requirement(of_coal, yard.spelled(name))))
                else:
                    piles[lots] = tonnes
        return piles, [floor for floor in shared if floor[1]]

    def _row(self, what: int | Flags, first: int, last: int, cap: float, requirement: Requirement) -> Row:
        """On one resource, or on some coals."""
        weights = np.zeros(self.resources)
        weights[what if isinstance(what, int) else np.flatnonzero(what)] = 1.0
        return Row(weights, first, last, cap, requirement)

    def _lowest(self, lots: Flags) -> list[int]:
        """Stock only falls between deliveries, so it is checked just before each one and at the end."""
        before_arrivals = np.flatnonzero(np.diff(self.supply.supplied[:, lots].sum(axis=1))).tolist()
        return sorted({*before_arrivals, self.end, len(self.supply.calendar) - 1})

    def _piles(self, closing: Floats, burns: Sequence[Burn]) -> list[Row]:
        supply, supplied, rows = self.supply, self.supply.supplied, []
        covers = {burn.period: burn.cover for burn in sorted(burns, key=lambda burn: burn.cover) if burn.cover}
        for coal in np.flatnonzero(supply.piles & ((supplied[-1] > 0) | (self.reserve > 0) | (closing > 0))).tolist():
            stock, reserve = Requirement(Kind.STOCK, supply.yard.names[coal]), self.reserve[coal]
            for period in self._lowest(np.arange(len(supply.yard)) == coal):
                row = self._row(coal, 0, period, supplied[period, coal] - reserve, stock)
                rows.append(replace(row, give=reserve))
            if closing[coal]:
                rows.append(Row(row.what, 0, self.end, supplied[self.end, coal] - closing[coal], stock, closing=True))
            for period, days in covers.items():  # the period's own burn must be able to go on for so many days
                weight = days * supply.calendar.shifts
                if weight > 1 and supplied[period, coal] > 0:
                    rows.append(Row(row.what, 0, period, supplied[period, coal], stock, weight, recurs=True))
        return rows

    def _use_by_dates(self) -> list[Row]:
        last, names, end = self.supply.last, self.supply.yard.names, len(self.supply.calendar) - 1
        return [
            replace(self._row(coal, int(last[coal]) + 1, end, 0.0, Requirement(Kind.USE_BY, names[coal])), give=0.0)
            for coal in np.flatnonzero(last < end).tolist()
        ]

    def _shared_reserve(self, lots: Flags, tonnes: float, requirement: Requirement) -> list[Row]:
        supply, rows = self.supply, []
        last_days = [period for period in supply.last[lots].tolist() if 0 <= period < len(supply.calendar)]
        for period in sorted({*self._lowest(lots), *last_days}):
            usable = lots & (period <= supply.last)
            rows.append(self._row(usable, 0, period, supply.supplied[period, usable].sum() - tonnes, requirement))
        return rows

    def _shared_closing(self, lots: Flags, tonnes: float, requirement: Requirement) -> Row:
        usable = lots & ~self.supply.expiring
        spare = self.supply.supplied[self.end, usable].sum() - tonnes
        return replace(self._row(usable, 0, self.end, spare, requirement), closing=True)

    def _contract(self, contract: Contract) -> list[Row]:
        rows, first, last = [], contract.periods.start, contract.periods.stop - 1
        if contract.due_now is not None:
            minimum = Requirement(Kind.CONTRACT_MINIMUM, contract.coal)
            row = self._row(contract.lots, first, min(last, self.end), contract.due_now, minimum)
            rows.append(replace(row, what=-row.what, cap=-row.cap, closing=last >= self.end))
        if contract.most is not None and contract.periods:
            maximum = Requirement(Kind.CONTRACT_MAXIMUM, contract.coal)
            rows.append(self._row(contract.lots, first, last, max(contract.most - contract.burnt, 0), maximum))
        return rows

    def _site_caps(self) -> list[Row]:
        yard, calendar, rows = self.supply.yard, self.supply.calendar, []
        for resource, (gas, cap) in enumerate(self.spec.caps.items(), len(yard)):
            with self.faults.catching(self.where(("schedule", "caps", gas))):
                if cap.total is not None:
                    most = tonnes_of(cap.total, yard)
                    rows.append(self._row(resource, 0, self.end, most, Requirement(Kind.SITE_CAP, gas)))
                if cap.per_day is not None:
                    row = self._row(resource, 0, 0, tonnes_of(cap.per_day, yard), Requirement(Kind.DAILY_SITE_CAP, gas))
                    mornings = range(0, len(calendar), calendar.shifts)
                    rows += [replace(row, first=at, last=at + calendar.shifts - 1, recurs=True) for at in mornings]
        return rows
