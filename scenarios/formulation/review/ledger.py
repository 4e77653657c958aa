"""Book stock: a count of the yard, plus deliveries, less burns."""

from dataclasses import dataclass

import numpy as np

from fuels.ratio import Floats, Ints
from fuels.yard import Yard
from scenarios.formulation.deliveries import Delivery


@dataclass(frozen=True)
class Count:
    """Each lot's stock at the start of a day, which is an ordinal. NaN where it was not counted."""

    day: int
    tonnes: Floats


class Ledger:
    """`burnt[period, lot]` is as the burn sheet names it, and `days` holds each period's. Both are in time order."""

    def __init__(self, yard: Yard, deliveries: list[Delivery], counts: list[Count], days: Ints, burnt: Floats) -> None:
        self.counts = counts
        self.days = days
        self.burnt = burnt
        self.pile_of = np.array([yard.index(lot.coal or lot.name) for lot in yard.lots])
        self.due = np.array([own.due for own in deliveries], np.int64)
        self.lot_of = np.array([yard.index(own.lot) for own in deliveries], np.int64)
        self.tonnes = np.array([own.tonnes for own in deliveries]) * yard.swelling[self.lot_of]

    def by_coal(self, tonnes: Floats) -> Floats:
        """Each coal's lots together, in the place of its pile."""
        return np.bincount(self.pile_of, tonnes, len(tonnes)).astype(float)

    def delivered(self, first: int, stop: int) -> Floats:
        """From the day `first` to the eve of `stop`."""
        rows = (first <= self.due) & (self.due < stop)
        return np.bincount(self.lot_of[rows], self.tonnes[rows], len(self.pile_of)).astype(float)

    def burnt_between(self, first: int, stop: int) -> Floats:
        return self.burnt[(first <= self.days) & (self.days < stop)].sum(axis=0)

    @property
    def opening(self) -> Count:
        """On the first day of the burns: from the count before it, or else worked back from the one after."""
        first = int(self.days[0])
        if earlier := [count for count in self.counts if count.day <= first]:
            return Count(first, earlier[-1].tonnes + self.delivered(earlier[-1].day, first))
        later = self.counts[0]
        total = self.by_coal(later.tonnes + self.burnt_between(first, later.day) - self.delivered(first, later.day))
        return Count(first, np.maximum(total, 0))

    def _move(self, drawn: Floats, book: Floats, lot: int, tonnes: float) -> None:
        """From the pile to its lot, as far as the lot holds them."""
        moved = max(min(tonnes, book[lot] - drawn[lot]), 0)
        drawn[lot] += moved
        drawn[self.pile_of[lot]] -= moved

    def by_period(self, planned: Floats) -> tuple[Floats, Floats]:
        """[period, lot]: what was burnt, and what could have been.

        Where the sheet never names a coal's lots, they are drawn in the shares of the `planned` tonnes. What a pile no
        longer holds comes from its lots, oldest first. Where more was burnt than the books hold, a delivery is not
        listed, so there the last count stands for what was on offer.
        """
        is_lot = self.pile_of != np.arange(len(self.pile_of))
        names_lots = self.by_coal(self.burnt.sum(axis=0) * is_lot) > 0
        arrival = np.zeros(len(self.pile_of))
        np.maximum.at(arrival, self.lot_of, self.due)
        lots = [lot for lot in np.argsort(arrival, kind="stable").tolist() if is_lot[lot]]
        drawn, books, counted = self.burnt.copy(), np.zeros(self.burnt.shape), np.zeros(self.burnt.shape)
        count = self.opening
        book, booked_until = count.tonnes, count.day
        later = [own for own in reversed(self.counts) if own.day > count.day]
        for period, day in enumerate(self.days.tolist()):
            while later and later[-1].day <= day:
                count = later.pop()
                book, booked_until = count.tonnes, count.day
            book, booked_until = book + self.delivered(booked_until, day + 1), day + 1
            of_coal = self.by_coal(planned[period])
            for lot in [lot for lot in lots if planned[period, lot] and not names_lots[self.pile_of[lot]]]:
                pile = self.pile_of[lot]
                self._move(drawn[period], book, lot, self.burnt[period, pile] * planned[period, lot] / of_coal[pile])
            for lot in [lot for lot in lots if book[lot] > 0]:
                self._move(drawn[period], book, lot, drawn[period, self.pile_of[lot]] - max(book[self.pile_of[lot]], 0))
            books[period], counted[period] = book, count.tonnes
            book = book - drawn[period]
        is_unreliable = (drawn > books * 1.01 + 1).any(axis=0)
        drawn[drawn < 1e-6] = 0
        return drawn, np.maximum(np.where(is_unreliable, np.maximum(counted, books), books), drawn)
