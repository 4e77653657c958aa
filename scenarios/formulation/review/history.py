"""What a review takes from saved runs: each morning's yard, and the orders that were given."""

import datetime as dt
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fuels.column import Column
from fuels.errors import Place
from fuels.words import name_key
from fuels.yard import Lot, Yard

Values = Mapping[str, Mapping[str, float]]  # by coal, then by property


@dataclass(frozen=True)
class Order:
    """One planned period, with the figures of the run that planned it."""

    shift: int | None
    boiler: str | None
    tonnes: dict[str, float]
    heat: float
    mwh: float | None
    cost: float

    def __add__(self, other: Order) -> Order:
        tonnes = Counter(self.tonnes)
        tonnes.update(other.tonnes)
        mwh = self.mwh and other.mwh and self.mwh + other.mwh
        return Order(None, None, dict(tonnes), self.heat + other.heat, mwh, self.cost + other.cost)


@dataclass(frozen=True, eq=False)
class Morning:
    """One saved run, with its orders by date."""

    name: str
    date: dt.date
    yard: Values
    orders: Mapping[str, list[Order]]


@dataclass(frozen=True)
class History:
    """`mornings` are in time order."""

    mornings: list[Morning]

    @property
    def coals(self) -> list[str]:
        return list(dict.fromkeys(coal for morning in self.mornings for coal in morning.yard))

    def _until(self, date: dt.date) -> list[Morning]:
        return self.mornings[: bisect_right(self.mornings, date, key=lambda morning: morning.date)]

    def data_of(self, date: dt.date) -> Morning | None:
        """The run whose yard held on that day. None stands for today's sheet, which takes over after the last run."""
        if not self.mornings or date > self.mornings[-1].date:
            return None
        return (self._until(date) or self.mornings[:1])[-1]

    def planned(self, date: dt.date, shift: int, boiler: str) -> tuple[Morning, Order] | None:
        """By the latest run that covers the period. Where the run is finer than the burn sheet, its orders add up."""
        for morning in reversed(self._until(date)):
            orders = morning.orders.get(str(date), [])
            orders = [own for own in orders if not (boiler and own.boiler) or name_key(own.boiler) == name_key(boiler)]
            if orders := [own for own in orders if own.shift == shift] or orders:
                return morning, sum(orders[1:], orders[0])
        return None

    def with_former_coals(self, yard: Yard) -> Yard:
        """With those that only the runs know, as they were last seen and with no stock."""
        for morning in reversed(self.mornings):
            former = {coal: {**own, "stock": 0.0} for coal, own in morning.yard.items() if yard.find(coal) is None}
            for coal in former:
                yard = yard.with_lot(Lot(coal, (Place(f"the run {morning.name}"),), len(yard)), None)
            yard = restated(yard, former) if former else yard
        return yard.by_name()


def restated(yard: Yard, values: Values) -> Yard:
    """With these values in place of the yard's, where it has such a column."""
    rows = {yard.index(coal): own for coal, own in values.items()}
    columns = dict(yard.columns)
    for name, column in yard.columns.items():
        new = np.array([rows.get(row, {}).get(name, np.nan) for row in range(len(yard))])
        columns[name] = column.filled_from(Column.of(new), ~np.isnan(new) & (new != column.values))
    return replace(yard, columns=columns)
