"""What a blend must do, in the optimizer's terms."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from fuels.ratio import Flags, Floats, Ratio
from fuels.units import shown
from surrogates.margins import Guard
from surrogates.models import BlackBox, Model

TOLERANCE = 1e-9  # relative, on every limit
TRACE = 1e-6  # the least continuous share that counts as using a coal
Side = Literal["min", "max"]


@dataclass(frozen=True, eq=False)
class Quantity:
    """A number that depends on the blend: `offset + scale × model(features)`.

    With `draw` it is instead the stock's cover, `min over coals i of offset / (draw[i] × share[i])`.
    `down` and `up` move it by its safety margin, which may differ where `lignitic` is positive.
    """

    name: str
    unit: str
    offset: Ratio
    model: Model | None = None
    features: tuple[Ratio, ...] = ()
    scale: Ratio | None = None
    draw: Floats | None = None
    down: Guard = field(default_factory=Guard)
    up: Guard = field(default_factory=Guard)
    lignitic: "Quantity | None" = None

    @property
    def needs(self) -> frozenset[str]:
        ratios = [self.offset, *self.features, *([self.scale] if self.scale else [])]
        return frozenset().union(*(ratio.needs for ratio in ratios))

    def without_margin(self) -> "Quantity":
        return replace(self, down=Guard(), up=Guard())


@dataclass(frozen=True, eq=False)
class Goal:
    """A quantity turned so that less is better: `sign × guard(quantity)`."""

    quantity: Quantity
    sign: float = 1.0
    guard: Guard = field(default_factory=Guard)

    @property
    def sense(self) -> Side:
        return "min" if self.sign > 0 else "max"

    @property
    def terms(self) -> tuple[float, float, float]:
        """The factor on the quantity, and what is added for other and for lignitic ash."""
        return (self.sign * self.guard.gain, self.sign * self.guard.shift, self.sign * self.guard.lignitic_shift)

    @cached_property
    def ratio(self) -> Ratio | None:
        """The goal as one ratio, where it is one."""
        gain, shift, lignitic_shift = self.terms
        if self.quantity.model or self.quantity.draw is not None or shift != lignitic_shift:
            return None
        offset = self.quantity.offset
        return Ratio(gain * offset.top + shift * offset.bottom, offset.bottom)


@dataclass(frozen=True, eq=False)
class Limit:
    quantity: Quantity
    side: Side
    level: float
    kind: Literal["limit", "share", "stock", "region"] = "limit"

    @cached_property
    def goal(self) -> Goal:
        if self.side == "min":
            return Goal(self.quantity, -1.0, self.quantity.down)
        return Goal(self.quantity, 1.0, self.quantity.up)

    @property
    def ceiling(self) -> float:
        return self.goal.sign * self.level

    @property
    def tolerance(self) -> float:
        return TOLERANCE * max(abs(self.level), 1e-3)

    def __str__(self) -> str:
        if self.kind == "stock":
            return "stock"
        return f"{self.quantity.name} {self.side} {self.level:.6g} {shown(self.quantity.unit)}".strip()


@dataclass(frozen=True, eq=False)
class Pick:
    """A rule on which coals are used: the sum of their `weights` is at most `most`."""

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
    picks: tuple[Pick, ...] = ()
    feeder_proof: bool = False  # every limit must survive one step moved between any two coals

    @cached_property
    def span(self) -> tuple[Floats, Floats]:
        """`low` and `high`, moved inward onto the steps."""
        if self.steps is None:
            return np.maximum(self.low, TRACE), self.high
        low = np.maximum(np.ceil(self.low * self.steps - 1e-7), 1)
        return low / self.steps, np.floor(self.high * self.steps + 1e-7) / self.steps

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
    def pick_table(self) -> tuple[Floats, Floats]:
        """Weights [coal, rule] and caps of all picks, with forced coals as the last."""
        weights = np.column_stack([*(pick.weights for pick in self.picks), -1.0 * self.forced])
        return weights, np.array([*(pick.most for pick in self.picks), -float(self.forced.sum())])


@dataclass(frozen=True, eq=False)
class Problem:
    """Coals are sorted by name. Ties go to the lower `cost`, then fewer coals, names and shares."""

    coals: tuple[str, ...]
    rules: Rules
    limits: tuple[Limit, ...]
    objectives: tuple[Goal, ...]
    cost: Quantity

    @property
    def goals(self) -> list[Goal]:
        return [*self.objectives, Goal(self.cost), *(limit.goal for limit in self.limits)]

    @property
    def has_black_box(self) -> bool:
        return any(isinstance(goal.quantity.model, BlackBox) for goal in self.goals)

    def with_rules(self, **changes: object) -> "Problem":
        return replace(self, rules=replace(self.rules, **changes))  # type: ignore[arg-type]
