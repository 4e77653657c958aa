"""The best schedule found so far, and how far from the best it is proven to be."""

import numpy as np

from optimizer.options import SolverOptions
from optimizer.schedule.horizon import Horizon, Requirement, Variant
from optimizer.schedule.master import Aim
from optimizer.schedule.pool import Pool
from optimizer.schedule.tally import Choice, Tally, tally

GAP = 5e-4  # between a schedule and the bound, unless the options set another
CLOSED_GAP = 1e-7
PROVEN_SHORT = 1e-4  # tonnes


def tolerated_gap(options: SolverOptions) -> float:
    return GAP if options.gap is None else max(options.gap, CLOSED_GAP)


class Incumbent:
    """`best` is the best schedule found for an aim, and `floor` a true bound. `exact` means that none is better."""

    def __init__(self, horizon: Horizon, pools: dict[Variant, Pool], aim: Aim) -> None:
        self.horizon = horizon
        self.pools = pools
        self.aim = aim
        self.best: Tally | None = None
        self.floor = -np.inf
        self.exact = False
        self.unmet: list[Requirement] = []  # by the linear master

    @property
    def counts_changes(self) -> bool:
        return bool(self.horizon.change_cost * self.aim.weight) or self.horizon.max_changes is not None

    @property
    def value(self) -> float:
        return self._value_of(self.best)

    @property
    def is_feasible(self) -> bool:
        return self.best is not None and not self.best.short

    @property
    def bound(self) -> float:
        return self.value if self.exact else min(self.floor, self.value)

    @property
    def gap(self) -> float:
        if self.best is None or (self.aim.weight and self.best.short):
            return np.inf
        return (self.value - self.floor) / max(abs(self.value), 1e-3)

    def _value_of(self, found: Tally | None) -> float:
        if found is None:
            return np.inf
        return self.aim.weight * found.cost + (self.aim.penalty or 0.0) * sum(found.short.values())

    def offer(self, choice: Choice | None, wins_ties: bool = False) -> None:
        """Otherwise a tie goes to the schedule with fewer changes."""
        if choice is None:
            return
        found, most = tally(self.horizon, self.pools, choice), self.horizon.max_changes
        if (most is not None and found.changes > most) or (found.short and self.is_feasible):
            return
        gain = self.value - self._value_of(found)
        if self.best and abs(gain) <= 1e-9 * abs(self._value_of(found)):
            gain = 1 if wins_ties else self.best.changes - found.changes
        if gain > 0 or not (self.is_feasible or found.short):
            self.best = found
