"""Random blends near given ones, repaired into the linear limits."""

import numpy as np

from fuels.ratio import Floats
from optimizer.blends import Blends
from optimizer.kernels.repair import repair
from optimizer.problem import Rules
from surrogates.kernels.arrays import in_lanes

SWAP_CHANCES = (0.6, 0.15)  # that a neighbour changes one coal, and a second
FEW_INSIDE = 8


class Neighbours:
    """Draws blends that meet `rows` wherever a few steps of repair can bring them there."""

    def __init__(self, rules: Rules, rows: Floats, random: np.random.Generator) -> None:
        self.rules, self.random = rules, random
        self.usable = np.flatnonzero(rules.usable)
        self._spans = np.column_stack(rules.span)
        self._rows = in_lanes(np.vstack([np.zeros(len(rules.low)), rows]).T)
        self._finest = 0.4 / rules.steps if rules.steps else 1e-5

    def around(self, parents: Blends, count: int, swap: bool = True, cut: Floats | None = None) -> Blends:
        """`cut` is one more row to meet, such as "cheaper than the parents"."""
        random, slots = self.random, parents.ids.shape[1]
        chosen = random.integers(len(parents), size=count)
        shares = parents.shares[chosen]
        ids = np.where(shares > 0, parents.ids[chosen], -1)
        reach = np.exp(random.uniform(np.log(min(self._finest, 0.2)), np.log(0.25), count))
        shares += random.standard_normal((count, slots)) * reach[:, None]
        for chance in SWAP_CHANCES if swap else ():
            rows = np.flatnonzero(random.random(count) < chance)
            slot, coal = random.integers(slots, size=len(rows)), random.choice(self.usable, len(rows))
            free = (ids[rows, slot] < 0) | ~self.rules.forced[ids[rows, slot]]
            rows, slot, coal = rows[free], slot[free], coal[free]
            drop = (ids[rows] == coal[:, None]).any(axis=1) | (random.random(len(rows)) < 0.5 / (slots + 1))
            ids[rows, slot] = np.where(drop, -1, coal)
            shares[rows, slot] *= random.uniform(0.2, 1.5, len(rows))

        self._rows[:, 0] = 0.0 if cut is None else cut
        inside, excess = np.empty(count, bool), np.empty(self._rows.shape[1])
        repair(ids, shares, self._spans, self._rows, self.rules.steps or 0, excess, inside)
        keep = inside if inside.sum() >= FEW_INSIDE or cut is not None else shares.any(axis=1)
        return Blends(np.maximum(ids[keep], 0), shares[keep])
