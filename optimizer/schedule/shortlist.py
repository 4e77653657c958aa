"""Listing the cheapest blends of a problem, by its proof."""

import numpy as np

from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator


def tolerance(value: float) -> float:
    """More than the proof's and the evaluator's arithmetic can differ by."""
    return 1e-7 * abs(value) + 1e-12


class Shortlist(Archive):
    """Gathers every allowed blend up to the cut-off. It never gains an incumbent, so a proof offers it them all.

    When they grow too many, it lowers the cut-off until `room` are left.
    """

    def __init__(self, evaluator: Evaluator, cutoff: float, room: int) -> None:
        super().__init__(evaluator)
        self.cutoff = cutoff
        self.room = room
        self._offers = [Blends.none()]
        self._waiting = 0

    def offer(self, blends: Blends) -> bool:
        self._offers.append(Blends(blends.ids.copy(), blends.shares.copy()))  # the proof reuses its arrays
        self._waiting += len(blends)
        if self._waiting > self.room // 2:
            self.listed()
        return False

    def listed(self) -> Blends:
        blends = Blends.joined(self._offers).tidy()
        scores = self.evaluator(blends)
        values = np.where(scores.feasible, scores.objectives[:, 0], np.inf)
        if scores.feasible.sum() > self.room:
            first_too_many = float(np.partition(values, self.room)[self.room])
            self.cutoff = min(self.cutoff, first_too_many - tolerance(first_too_many))
            self.changes += 1
        self._offers, self._waiting = [blends[scores.feasible & (values <= self.cutoff)]], 0
        return self._offers[0]
