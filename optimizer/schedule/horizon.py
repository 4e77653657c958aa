"""What a schedule must do.

Resources are the site's coals, then its capped gases, all in tonnes. Everything that links periods
(stock, reserves, contracts, caps) is a row on the resources used.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from fuels.ratio import Floats, Ints, Ratio
from optimizer.blends import Blends
from optimizer.problem import Goal, Problem


@dataclass(frozen=True, eq=False)
class Variant:
    """The rules of one boiler in some periods. `sites` are its coals' places among the resources.

    A unit of heat is a GJ, or a MWh sent out. Each ratio below, and a modelled gas's offset, has `heating` beneath it.
    `draw` is the tonnes that leave each pile for a tonne burnt, which is less than one after rain in these periods.
    """

    problem: Problem
    sites: Ints
    heating: Ratio  # units of heat in a tonne
    cost: Ratio  # for each unit
    draw: Floats
    gases: tuple[Goal, ...] = ()  # tonnes for each unit, with their margins


@dataclass(frozen=True, eq=False)
class Slot:
    """One boiler in one period. `fixed` is a blend already committed.

    A slot `is_ahead` if it lies after the schedule's own days. It must be fuelled, and its cost does not count.
    """

    period: int
    boiler: int
    variant: Variant
    heat: float
    fixed: Blends | None = None
    is_ahead: bool = False


class RequirementKind(Enum):
    STOCK = auto()
    RESERVE = auto()  # of a coal with several lots; that of one pile is part of its stock
    CLOSING = auto()
    USE_BY = auto()
    YARD_RESERVE = auto()
    YARD_CLOSING = auto()
    CONTRACT_MINIMUM = auto()
    CONTRACT_MAXIMUM = auto()
    SITE_CAP = auto()
    DAILY_SITE_CAP = auto()
    MAX_CHANGES = auto()


@dataclass(frozen=True)
class Requirement:
    """Something that a schedule can fall short of. `subject` is a coal or a gas."""

    kind: RequirementKind
    subject: str = ""


@dataclass(frozen=True, eq=False)
class Row:
    """The sum of `what · use[period]` from `first` to `last` is at most `cap`. The last counts `last_weight` times.

    The rows of one requirement are eased together, as all stock rows of a pile are by more of that coal.
    A `closing` row is judged only at the end of the schedule's own days. `recurs` marks one of a series with a row
    for each period or day. Blends that are already committed may go over the cap by as much as `give`.
    """

    what: Floats
    first: int
    last: int
    cap: float
    requirement: Requirement
    last_weight: float = 1.0
    closing: bool = False
    recurs: bool = False
    give: float = np.inf


@dataclass(frozen=True, eq=False)
class Group:
    """Consecutive slots of a boiler that no row tells apart, so only how often each blend runs matters."""

    slots: list[int]
    first: Slot

    @property
    def size(self) -> int:
        return len(self.slots)


@dataclass(frozen=True, eq=False)
class Horizon:
    """`credit` is taken off each tonne's cost, and `fixed_cost` is added to the total.

    The schedule's own days are the first `planned` periods. In a horizon that `is_pooled`, a slot stands for many that
    may each burn another blend, so it only gives a bound.
    """

    slots: tuple[Slot, ...]
    rows: tuple[Row, ...]
    available: Floats  # [period, coal]: all that may have been burnt by the end of the period
    credit: Floats
    planned: int
    fixed_cost: float = 0.0
    change_cost: float = 0.0
    max_changes: int | None = None
    is_pooled: bool = False

    @property
    def counts_changes(self) -> bool:
        return bool(self.change_cost) or self.max_changes is not None

    @cached_property
    def requirements(self) -> list[Requirement]:
        return list(dict.fromkeys(row.requirement for row in self.rows))

    @cached_property
    def _spans(self) -> tuple[Ints, Ints, Floats]:
        """Each row's first and last period, and what the last counts beyond once."""
        first, last = (np.array([getattr(row, end) for row in self.rows], np.int64) for end in ("first", "last"))
        return first, last, np.array([row.last_weight - 1 for row in self.rows])

    def loads(self, use: Floats) -> Floats:
        """Each row's sum, for `use[period, resource]`."""
        first, last, extra = self._spans
        before = np.vstack([np.zeros(use.shape[1]), use.cumsum(axis=0)])
        return np.einsum("rk,rk->r", self.what, before[last + 1] - before[first] + extra[:, None] * use[last])

    def resource_prices(self, row_prices: Floats) -> Floats:
        """[period, resource]: what a tonne used costs in the rows that it counts in."""
        first, last, extra = self._spans
        prices = np.zeros((len(self.available), len(self.credit)))
        for row in np.flatnonzero(row_prices).tolist():
            prices[first[row] : last[row] + 1] += row_prices[row] * self.what[row]
            prices[last[row]] += extra[row] * row_prices[row] * self.what[row]
        return prices

    @cached_property
    def stage_of(self) -> Ints:
        """For each period. No row tells the periods of one stage apart."""
        first, last, extra = self._spans
        starts = np.zeros(len(self.available) + 1, np.int64)
        starts[np.concatenate([first, last + 1, last[extra != 0]])] = 1
        return starts[:-1].cumsum() - starts[0]

    @cached_property
    def _upper_limits(self) -> tuple[Ints, Ints]:
        """The row and the resource of each term that can only add to its row."""
        rows, resources = np.nonzero(self.what > 0)
        return rows, resources

    def room(self, slots: Sequence[Slot], slack: Floats) -> Floats:
        """The most of each resource that one blend could use in all these slots, for each unit of their heat."""
        (rows, resources), (first, last, extra) = self._upper_limits, self._spans
        heat = np.bincount([slot.period + 1 for slot in slots], [slot.heat for slot in slots], len(self.available) + 1)
        before = heat.cumsum()
        counted = (before[last + 1] - before[first] + extra * heat[last + 1])[rows] * self.what[rows, resources]
        room, counts = np.full(len(self.credit), np.inf), counted > 1e-9
        np.minimum.at(room, resources[counts], (np.maximum(slack[rows[counts]], 0) + 1e-7) / counted[counts])
        return room

    @cached_property
    def what(self) -> Floats:
        return np.array([row.what for row in self.rows]).reshape(-1, len(self.credit))

    @cached_property
    def caps(self) -> Floats:
        return np.array([row.cap for row in self.rows])

    @cached_property
    def groups(self) -> list[Group]:
        """By boiler, then in time order."""
        groups: list[Group] = []
        for number in sorted(range(len(self.slots)), key=lambda n: (self.slots[n].boiler, self.slots[n].period)):
            slot = self.slots[number]
            if groups and self._alike(groups[-1].first, slot):
                groups[-1].slots.append(number)
            else:
                groups.append(Group([number], slot))
        return groups

    def _alike(self, first: Slot, second: Slot) -> bool:
        keys = ("boiler", "variant", "heat", "fixed", "is_ahead")
        same_burn = all(getattr(first, key) == getattr(second, key) for key in keys)
        return same_burn and self.stage_of[first.period] == self.stage_of[second.period]

    def shortfalls(self, use: Floats) -> dict[Requirement, float]:
        """By how much `use[period, resource]` breaks the rows of each requirement."""
        over = self.loads(use) - self.caps
        worst: dict[Requirement, float] = {}
        for row, amount in zip(self.rows, over.tolist(), strict=True):
            if amount > 1e-6 + 1e-9 * abs(row.cap):
                worst[row.requirement] = max(amount, worst.get(row.requirement, 0.0))
        return worst

    def until(self, period: int, closing: bool = False) -> Horizon:
        """The periods up to this one. A requirement that runs on is judged by its next row."""
        rows, running = [], set()
        for row in sorted(self.rows, key=lambda row: row.last):
            is_judged_later = row.last > period and (row.last_weight != 1 or row.what.min() < 0)
            if row.first > period or is_judged_later or (row.closing and not closing):
                continue
            if row.last <= period or (row.requirement, row.first) not in running:
                rows.append(replace(row, last=min(row.last, period)))
            if row.last >= period and not row.closing and row.last_weight == 1:
                running.add((row.requirement, row.first))
        slots = tuple(slot for slot in self.slots if slot.period <= period)
        return replace(self, slots=slots, rows=tuple(rows), available=self.available[: period + 1])

    def with_tightest_cover(self, count: int, uses: Sequence[Floats]) -> Horizon:
        """Of the rows of a least cover, only the `count` that are tightest for each `use[period, resource]`."""
        loose = np.flatnonzero(self._spans[2])
        for use in uses:
            loose = loose[np.argsort((self.caps - self.loads(use))[loose])[count:]]
        kept = np.setdiff1d(np.arange(len(self.rows)), loose)
        return replace(self, rows=tuple(self.rows[number] for number in kept.tolist()))

    def eased_for(self, use: Floats) -> tuple[Horizon, list[Requirement]]:
        """With room for what is already committed, and the requirements that this alone breaks."""
        rows, missed = [], []
        for row, load in zip(self.rows, self.loads(use).tolist(), strict=True):
            is_missed = row.cap >= 0 and 1e-6 < load - row.cap <= row.give
            rows.append(replace(row, cap=load) if is_missed else row)
            missed += [row.requirement] if is_missed else []
        return replace(self, rows=tuple(rows)), list(dict.fromkeys(missed))
