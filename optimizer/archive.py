"""The best blends so far: one for a single objective, the non-dominated set for several."""

import numpy as np
lazy import moocore

from fuels.ratio import Floats
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.kernels.front import rounded


class Archive:
    """Admits only what the evaluator passes. What it holds does not depend on the order of offers.

    With `first_feasible`, it is satisfied by any blend at all.
    """

    cutoff = np.inf  # the proof skips blends whose objective is above this, even while the archive is empty

    def __init__(self, evaluator: Evaluator, first_feasible: bool = False) -> None:
        self.evaluator = evaluator
        self.first_feasible = first_feasible
        self.blends = Blends.none()
        self.ranks: Floats = np.zeros((0, len(evaluator.problem.objectives) + 1))  # objectives, then cost
        self.changes = 0
        self.leads = np.zeros(len(evaluator.problem.coals), bool)  # coals among which the proof looks first

    def __len__(self) -> int:
        return len(self.blends)

    @property
    def best(self) -> float:
        """The least first objective."""
        return float(self.ranks[0, 0]) if len(self) else np.inf

    @property
    def satisfied(self) -> bool:
        """Whether there is no need to look further."""
        return self.first_feasible and bool(len(self))

    def start_from(self, blends: Blends) -> None:
        """Where none of them is allowed here, the answer is still likely to have many of their coals."""
        if not self.offer(blends):
            self.leads[blends.ids[blends.shares > 0]] = True

    @property
    def has_start(self) -> bool:
        return bool(len(self) or self.leads.any())

    def offer(self, blends: Blends) -> bool:
        """Returns whether any blend was taken."""
        if not len(blends):
            return False
        blends = blends.tidy()
        scores = self.evaluator(blends)
        if not scores.feasible.any():
            return False
        offered = np.column_stack([scores.objectives, np.nan_to_num(scores.cost)])[scores.feasible]
        ranks = np.concatenate([self.ranks, offered])
        blends = Blends.joined([self.blends, blends[scores.feasible]])
        keys = rounded(ranks)
        if keys.shape[1] == 2:
            rows = np.flatnonzero(keys[:, 0] == keys[:, 0].min())
        else:
            rows = np.flatnonzero(moocore.is_nondominated(keys[:, :-1], keep_weakly=True))
        ids, shares = blends.ids[rows], blends.shares[rows]
        order = np.column_stack([keys[rows], (shares > 0).sum(axis=1), ids, shares])
        rows = rows[np.lexsort(order.T[::-1])]
        rows = rows[np.concatenate([[True], np.diff(keys[rows, :-1], axis=0).any(axis=1)])]
        if rows.max() < len(self):
            return False
        self.blends, self.ranks = blends[rows], ranks[rows]
        self.changes += 1
        return True
