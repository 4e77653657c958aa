"""What a blend must do, in the optimizer's terms."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Literal

import numpy as np

from fuels.ratio import Flags, Floats, Ratio
from optimizer.blends import Blends
from optimizer.mills import Mills
from optimizer.quantities import Mixed, Quantity, Spread
from optimizer.uncertainty import Uncertainty
from surrogates.models import BlackBox

TOLERANCE = 1e-9  # relative, on every limit
TRACE = 1e-6  # the least continuous share that counts as using a coal
Side = Literal["min", "max"]


@dataclass(frozen=True)
class Margin:
    """Moves a value to the safe side, to `gain × value + shift`, and further by an `extra` for the blend."""

    gain: float = 1.0
    shift: float = 0.0
    extra: Spread | None = None


NO_MARGIN = Margin()


@dataclass(frozen=True, eq=False)
class Goal:
    """A quantity with its margin, times `sign` so that less is better."""

    quantity: Quantity
    sign: float = 1.0
    margin: Margin = NO_MARGIN

    @property
    def sense(self) -> Side:
        return "min" if self.sign > 0 else "max"

    @property
    def gain(self) -> float:
        return self.sign * self.margin.gain

    @property
    def shift(self) -> float:
        return self.sign * self.margin.shift

    def least_shift(self, slots: int) -> float:
        """With the least that the margin's extra can add to a blend of up to `slots` coals."""
        return self.shift + (self.margin.extra.floors(slots).min() if self.margin.extra else 0.0)

    @cached_property
    def floor(self) -> float:
        """No blend of the yard has less."""
        return min(self.gain * end for end in self.quantity.span()) + self.shift

    @cached_property
    def ratio(self) -> Ratio | None:
        """The goal as one ratio, where it is one."""
        if not isinstance(self.quantity, Mixed) or self.margin.extra:
            return None
        return self.quantity.ratio.times(self.gain).plus(self.shift)

    def relaxed(self, slots: int) -> Ratio | None:
        """A ratio that is at most the goal for blends of up to `slots` coals, where the quantity is one."""
        extra = self.margin.extra
        if not isinstance(self.quantity, Mixed) or extra is None:
            return self.ratio
        bare = self.quantity.ratio.times(self.gain).plus(self.shift)
        return Ratio(bare.top + bare.bottom * extra.floors(slots), bare.bottom)


class LimitKind(Enum):
    STATED = auto()  # one of the scenario's `limits`, which alone feel feeder error
    SHARE = auto()  # of a group
    STOCK = auto()
    REGION = auto()  # one side of what a model was trained on
    INTERNAL = auto()  # set by an analysis


@dataclass(frozen=True, eq=False)
class Limit:
    """It must hold with that `confidence` under its `uncertainty`, or without either on the bare value.

    `model` names the model whose region the limit is part of.
    """

    quantity: Quantity
    side: Side
    level: float
    kind: LimitKind = LimitKind.STATED
    uncertainty: Uncertainty | None = None
    confidence: float | None = None
    model: str = ""

    @property
    def sign(self) -> float:
        return -1.0 if self.side == "min" else 1.0

    @cached_property
    def goal(self) -> Goal:
        """With the margin that this level needs."""
        if self.uncertainty is None or self.confidence is None:
            return Goal(self.quantity, self.sign)
        shift, extra = self.uncertainty.margin_at(self.sign, self.confidence, self.level)
        return Goal(self.quantity, self.sign, Margin(shift=self.sign * shift, extra=extra))

    def guarded(self, values: Floats, blends: Blends) -> Floats:
        """The tightest level that each blend would meet, from the quantity's `values` for them."""
        if self.uncertainty is None or self.confidence is None:
            return values
        return self.uncertainty.guarded(self.sign, self.confidence, values, blends)

    @property
    def ceiling(self) -> float:
        return self.sign * self.level

    @property
    def size(self) -> float:
        return max(abs(self.level), 1e-3)

    @property
    def tolerance(self) -> float:
        return TOLERANCE * self.size

    def loosest_ceiling(self, slots: int) -> float:
        """`goal.gain × quantity` is no higher in any blend of so many coals that meets the limit."""
        return self.ceiling + 2 * self.tolerance - self.goal.least_shift(slots)

    def eased(self, amount: float) -> Limit:
        return replace(self, level=self.level + self.sign * amount)


@dataclass(frozen=True, eq=False)
class Cardinality:
    """A rule on which coals are used, whatever their shares: the sum of their `weights` is at most `most`."""

    name: str
    weights: Floats
    most: float


def _subsets(coals: int, most: int) -> int:
    return min(sum(math.comb(coals, size + 1) for size in range(min(most, 20))), 10**18)


@dataclass(frozen=True, eq=False)
class Rules:
    """`low` and `high` are each coal's share if it is used, as fractions; `steps` is None if continuous."""

    steps: int | None
    max_coals: int
    low: Floats
    high: Floats
    forced: Flags
    cardinalities: tuple[Cardinality, ...] = ()
    feeder_proof: float = 0.0  # every stated limit must survive this fraction moved between any two coals
    mills: Mills | None = None

    @cached_property
    def span(self) -> tuple[Floats, Floats]:
        """`low` and `high`, moved inward onto the steps."""
        if self.steps is None:
            return np.maximum(self.low, TRACE), self.high
        low = np.maximum(np.ceil(self.low * self.steps - 1e-7), 1)
        return low / self.steps, np.floor(self.high * self.steps + 1e-7) / self.steps

    @property
    def total(self) -> int:
        """What a blend's amounts add up to in a linear program: its steps, or percent."""
        return self.steps or 100

    @cached_property
    def amounts(self) -> tuple[Floats, Floats]:
        """`span` in parts of `total`, with none for a coal that cannot be used."""
        low, high = self.span[0] * self.total, self.span[1] * self.total * self.usable
        return (np.rint(low), np.rint(high)) if self.steps else (low, high)

    @cached_property
    def usable(self) -> Flags:
        return self.span[0] <= self.span[1]

    @cached_property
    def slots(self) -> int:
        """The most coals that a blend can hold."""
        fit = np.cumsum(np.sort(self.span[0][self.usable])) <= 1 + 1e-9
        return max(1, min(self.max_coals, int(fit.sum())))

    @cached_property
    def coal_sets(self) -> int:
        """A measure of the problem's size."""
        return _subsets(int(self.usable.sum()), self.slots)

    @cached_property
    def open_coal_sets(self) -> int:
        """Those that hold every forced coal."""
        return _subsets(int((self.usable & ~self.forced).sum()), self.slots - int(self.forced.sum()))

    @cached_property
    def cardinality_table(self) -> tuple[Floats, Floats]:
        """Weights [coal, rule] and caps of all cardinality rules, with the forced coals as the last."""
        weights = np.column_stack([*(rule.weights for rule in self.cardinalities), -self.forced.astype(np.float64)])
        return weights, np.array([*(rule.most for rule in self.cardinalities), -float(self.forced.sum())])


@dataclass(frozen=True, eq=False)
class Problem:
    """Coals are sorted by name. Ties go to the lower `cost`, then fewer coals, names and shares."""

    coals: tuple[str, ...]
    rules: Rules
    limits: tuple[Limit, ...]
    objectives: tuple[Goal, ...]
    cost: Mixed

    @property
    def goals(self) -> list[Goal]:
        return [*self.objectives, Goal(self.cost), *(limit.goal for limit in self.limits)]

    @property
    def has_black_box(self) -> bool:
        return any(isinstance(goal.quantity.layout.model, BlackBox) for goal in self.goals)

    def with_rules(self, rules: Rules) -> Problem:
        return replace(self, rules=rules)

    def with_limits(self, *limits: Limit) -> Problem:
        return replace(self, limits=limits)

    def aiming_at(self, goal: Goal) -> Problem:
        return replace(self, objectives=(goal,))
