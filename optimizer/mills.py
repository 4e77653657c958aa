"""Mills: each takes one loading and an equal part of the tonnes, so a blend is allowed only if it splits among them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuels.ratio import Flags, Floats, Ints
from optimizer.blends import Blends
from optimizer.kernels.mills import MEMO, MillTable, SplitSpace, split_blends

TOLERANCE = 1e-9  # relative, on capacity


def every_loading(coals: int, parts: Ints, whole: int) -> Blends:
    """Each coal alone, and then each pair with each of `parts` of the first, as the kernel numbers them."""
    high, low = np.tril_indices(coals, -1)
    pairs = np.repeat(np.column_stack([low, high]), len(parts), axis=0)
    first = np.concatenate([np.ones(coals), np.tile(parts / whole, len(low))])
    ids = np.vstack([np.repeat(np.arange(coals), 2).reshape(-1, 2), pairs])
    return Blends(ids, np.column_stack([first, 1 - first]))


@dataclass(frozen=True, eq=False)
class MillRule:
    """The loadings that one demand allows, with its margin and without. With no `mill`, it is on all.

    `direction` is a row over the coals that tends to be greater for those that break it.
    """

    mill: str | None
    name: str
    allowed: Flags
    allowed_without_margin: Flags
    direction: Floats | None = None


@dataclass(frozen=True, eq=False)
class Mill:
    """`offered` are the loadings that its bunker can hold, and `capacity` is in t/h for each."""

    name: str
    offered: Flags
    rules: tuple[MillRule, ...] = ()
    capacity: Floats | None = None

    @property
    def allowed(self) -> Flags:
        return np.logical_and.reduce([self.offered, *(rule.allowed for rule in self.rules)])


@dataclass(frozen=True, eq=False)
class Mills:
    """The running mills. At peak load they grind `peak / (yielding · shares)` tonnes an hour together."""

    mills: tuple[Mill, ...]
    parts: Ints
    whole: int
    yielding: Floats
    peak: float = 0.0

    @property
    def steps(self) -> int:
        return len(self.mills) * self.whole

    @cached_property
    def loadings(self) -> Blends:
        return every_loading(len(self.yielding), self.parts, self.whole)

    @property
    def rules(self) -> list[MillRule]:
        return list(dict.fromkeys(rule for mill in self.mills for rule in mill.rules))

    @property
    def has_capacity(self) -> bool:
        return any(mill.capacity is not None for mill in self.mills)

    def changed(self, change: Callable[[Mill], Mill]) -> Mills:
        return replace(self, mills=tuple(map(change, self.mills)))

    def without_margins(self) -> Mills:
        bare = {rule: replace(rule, allowed=rule.allowed_without_margin) for rule in self.rules}
        return self.changed(lambda mill: replace(mill, rules=tuple(bare[rule] for rule in mill.rules)))

    @cached_property
    def _capacity(self) -> Floats:
        rows = [np.where(mill.allowed, np.inf if mill.capacity is None else mill.capacity, -1.0) for mill in self.mills]
        return np.nan_to_num(rows, nan=-1.0, posinf=np.inf)

    @cached_property
    def _kinds(self) -> list[int]:
        """For each mill, the first that is like it."""
        contents = [row.tobytes() for row in self._capacity]
        return [contents.index(own) for own in contents]

    def _table(self, previous: Ints) -> tuple[MillTable, list[int]]:
        """And the mills' order in it."""
        kinds = list(zip(self._kinds, previous.tolist(), strict=True))
        order = sorted(range(len(kinds)), key=lambda mill: (kinds.count(kinds[mill]), kinds[mill]))
        repeats = np.array([at > 0 and kinds[mill] == kinds[order[at - 1]] for at, mill in enumerate(order)])
        table = MillTable(self._capacity[order], repeats, previous[order], self.parts, self.whole, len(self.yielding))
        return table, order

    @cached_property
    def _usual_table(self) -> tuple[MillTable, list[int]]:
        return self._table(np.full(len(self.mills), -1))

    def flows(self, blends: Blends) -> Floats:
        """The tonnes an hour that each mill grinds at peak load."""
        if not self.peak:
            return np.zeros(len(blends))
        yields = np.where(blends.shares > 0, blends.shares * self.yielding[blends.ids], 0.0).sum(axis=1)
        return self.peak / len(self.mills) / yields

    def _split(self, blends: Blends, needs: Floats, is_picky: bool, previous: Ints | None = None) -> Ints:
        table, order = self._usual_table if previous is None else self._table(previous)
        slots, mills = blends.ids.shape[1], len(self.mills)
        space = SplitSpace(
            coals=np.zeros(slots, np.int64),
            left=np.zeros(slots, np.int64),
            options=np.zeros((slots + slots**2 * len(self.parts), 4), np.int64),
            chosen=np.zeros(mills, np.int64),
            costs=np.zeros(mills, np.int64),
            memo=np.full((MEMO, 3), -1),
        )
        found = np.full((len(blends), mills), -1)
        ids, shares = np.ascontiguousarray(blends.ids), np.ascontiguousarray(blends.shares)
        split_blends(table, space, ids, shares, needs * (1 - TOLERANCE), is_picky, found)
        return found[:, np.argsort(order)]

    def can_load(self, blends: Blends) -> Flags:
        return self._split(blends, self.flows(blends), is_picky=False)[:, 0] >= 0

    def best_loadings(self, blends: Blends, previous: Ints | None = None) -> Ints:
        """[blend, mill], or -1: with the fewest premixes, and then the fewest changes from the `previous` ones."""
        return self._split(blends, self.flows(blends), True, previous)

    def part_of_peak(self, blend: Blends) -> float:
        """How much of the peak load the mills can carry on a blend, under its best loading for that."""
        flow = self.flows(blend)[0]
        own = np.isin(self.loadings.ids, blend.ids[blend.shares > 0]).all(axis=1)
        levels = np.unique(self._capacity[:, own].clip(0, flow))
        copies = blend[np.zeros(len(levels), int)]
        return float(levels[self._split(copies, levels, is_picky=False)[:, 0] >= 0].max(initial=0) / flow)

    @cached_property
    def greatest_shares(self) -> Floats:
        """Of each coal in the boiler."""
        most = np.zeros((len(self.mills), len(self.yielding)))
        for own, allowed in zip(most, self._capacity >= 0, strict=True):
            np.maximum.at(own, self.loadings.ids[allowed], self.loadings.shares[allowed])
        return most.mean(axis=0)

    @cached_property
    def rows(self) -> Floats:
        """`row · shares <= 0` for every blend that splits: in any direction, a blend is the mean of its loadings."""
        allowed, rows = self._capacity >= 0, []
        if not allowed.any(axis=1).all():
            return np.ones((1, len(self.yielding)))
        for direction in (rule.direction for rule in self.rules if rule.direction is not None):
            reach = (direction[self.loadings.ids] * self.loadings.shares).sum(axis=1)
            rows.append(direction - np.mean([reach[own].max() for own in allowed]) - 1e-9 * abs(direction).max())
        if np.isfinite(weakest := self._capacity.max(axis=1).min()):
            rows.append(self.peak / len(self.mills) * (1 - 2 * TOLERANCE) - weakest * self.yielding)
        return np.array([row / abs(row).max() for row in rows if row.max() > 0]).reshape(-1, len(self.yielding))
