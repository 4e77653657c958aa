"""What a schedule must do.

Resources are the site's coals, then its capped gases, all in tonnes. Everything that links periods
(stock, reserves, contracts, caps) is a row on the resources used.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fuels.ratio import Floats, Ints, Ratio
from optimizer.blends import Blends
from optimizer.problem import Goal, Problem


@dataclass(frozen=True, eq=False)
class Variant:
    """The rules of one boiler in some periods. `sites` are its coals' places among the resources."""

    problem: Problem
    sites: Ints
    heating: Ratio  # GJ/t
    cost: Ratio  # for each GJ
    gases: tuple[Goal, ...] = ()  # t/GJ


@dataclass(frozen=True, eq=False)
class Slot:
    """One boiler in one period. `fixed` is a blend already committed."""

    period: int
    boiler: int
    variant: Variant
    heat: float
    fixed: Blends | None = None


@dataclass(frozen=True, eq=False)
class Row:
    """The sum over periods of `when[period] × what · use[period]` is at most `cap`.

    Rows with one `fault` are eased together, as all stock rows of a pile are by more of that coal.
    A `closing` row is judged only at the end of the horizon.
    """

    when: Floats
    what: Floats
    cap: float
    fault: str
    closing: bool = False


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
    """`credit` is taken off each tonne's cost, and `fixed_cost` is added to the total."""

    slots: tuple[Slot, ...]
    rows: tuple[Row, ...]
    available: Floats  # [period, coal]: all that may have been burnt by the end of the period
    credit: Floats
    fixed_cost: float = 0.0
    change_cost: float = 0.0
    max_changes: int | None = None
    faults: list[str] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "faults", list(dict.fromkeys(row.fault for row in self.rows)))

    @cached_property
    def when(self) -> Floats:
        return np.array([row.when for row in self.rows]).reshape(-1, len(self.available))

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
            slot, last = self.slots[number], groups[-1].first if groups else None
            alike = last and (last.boiler, last.variant, last.heat, last.fixed) == (
                slot.boiler,
                slot.variant,
                slot.heat,
                slot.fixed,
            )
            if last and alike and np.array_equal(self.when[:, last.period], self.when[:, slot.period]):
                groups[-1].slots.append(number)
            else:
                groups.append(Group([number], slot))
        return groups

    def excess(self, use: Floats) -> dict[str, float]:
        """By how much `use[period, resource]` breaks the rows of each fault."""
        over = np.einsum("rt,tk,rk->r", self.when, use, self.what, optimize=True) - self.caps
        worst: dict[str, float] = {}
        for row, amount in zip(self.rows, over.tolist(), strict=True):
            if amount > 1e-6 + 1e-9 * abs(row.cap):
                worst[row.fault] = max(amount, worst.get(row.fault, 0.0))
        return worst

    def until(self, period: int) -> "Horizon":
        """The periods up to this one, with nothing asked of the end."""
        slots = tuple(slot for slot in self.slots if slot.period <= period)
        return replace(self, slots=slots, rows=tuple(row for row in self.rows if not row.closing))
