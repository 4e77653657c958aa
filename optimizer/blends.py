"""Many blends at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from fuels.ratio import Floats, Ints
from optimizer.kernels.sparse import gather_shares

USUAL_SLOTS = 4


@dataclass(frozen=True, eq=False)
class Blends:
    """Row b mixes coals `ids[b]` in the fractions `shares[b]`. A slot with share zero is empty."""

    ids: Ints
    shares: Floats

    @classmethod
    def none(cls) -> Blends:
        return cls(np.zeros((0, 1), np.int64), np.zeros((0, 1)))

    @classmethod
    def from_dense(cls, shares: Floats) -> Blends:
        """From one column for each coal, in any unit."""
        dense, slots = np.atleast_2d(shares).astype(np.float64, copy=False), USUAL_SLOTS
        while True:
            blends = cls(np.zeros((len(dense), slots), np.int64), np.zeros((len(dense), slots)))
            needed = gather_shares(dense, blends.ids, blends.shares)
            if needed <= slots:
                return blends
            slots = needed

    @classmethod
    def joined(cls, parts: Sequence[Blends]) -> Blends:
        width = max(part.ids.shape[1] for part in parts)
        wide = [part.widened(width) for part in parts]
        return cls(np.concatenate([part.ids for part in wide]), np.concatenate([part.shares for part in wide]))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Any) -> Blends:
        return Blends(np.atleast_2d(self.ids[rows]), np.atleast_2d(self.shares[rows]))

    def widened(self, width: int) -> Blends:
        """With empty slots added or, in tidy blends, taken away."""
        wide = Blends(np.zeros((len(self), width), np.int64), np.zeros((len(self), width)))
        shared = min(width, self.ids.shape[1])
        wide.ids[:, :shared], wide.shares[:, :shared] = self.ids[:, :shared], self.shares[:, :shared]
        return wide

    def dense(self, coals: int) -> Floats:
        shares = np.zeros((len(self), coals))
        np.add.at(shares, (np.arange(len(self))[:, None], self.ids), self.shares)
        return shares

    def tidy(self) -> Blends:
        """Coals in ascending order and empty slots last, so that equal blends have equal rows."""
        order = np.argsort(np.where(self.shares > 0, self.ids, np.iinfo(np.int64).max), axis=1)
        at = np.arange(len(self))[:, None], order
        shares = self.shares[at]
        return Blends(np.where(shares > 0, self.ids[at], 0), shares)

    def nudged(self, step: float) -> Blends:
        """For each blend, a block of rows: `step` moved from one of its coals to another, every way."""
        slots = self.ids.shape[1]
        giver, taker = np.array(list(permutations(range(slots), 2)) or [(0, 0)]).T
        moved = np.minimum(self.shares[:, giver], step) * (self.shares[:, taker] > 0)
        shares = self.shares[:, None, :] + moved[:, :, None] * (np.eye(slots)[taker] - np.eye(slots)[giver])
        return Blends(np.repeat(self.ids, len(giver), axis=0), shares.reshape(-1, slots))
