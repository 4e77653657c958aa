"""The reliefs of a problem's limits, made once its proofs have done enough work to pay for them."""

from functools import lru_cache

import numpy as np

from optimizer.kernels.local_cuts import WEIGHT, Reliefs
from optimizer.problem import LimitKind, Problem
from optimizer.quantities import Modelled
from optimizer.reliefs import INPUTS, SIDE, Relief, relief_of
from surrogates.kernels.arrays import LANES

FEWEST_CELLS = 10_000  # these take about as long as a relief

Level = tuple[Modelled, float, float]  # gain × quantity <= ceiling


@lru_cache(maxsize=64)
def _relief(quantity: Modelled, gain: float, ceiling: float) -> Relief | None:
    space = quantity.input_space(gain, ceiling)
    return relief_of(space) if space else None


def _reliefs(levels: tuple[Level, ...], coals: int) -> Reliefs:
    found = [relief for level in levels if (relief := _relief(*level))]
    places, heights = np.zeros((len(found), coals, LANES)), np.zeros((len(found), SIDE, SIDE, SIDE))
    for number, relief in enumerate(found):
        places[number, :, :WEIGHT] = relief.places * relief.weights[:, None]
        places[number, :, WEIGHT] = relief.weights
        for first in range(SIDE):
            heights[number, first, first:] = np.maximum.accumulate(relief.heights.T[first:])
    return Reliefs(places, heights)


class LocalCuts:
    def __init__(self, levels: tuple[Level, ...], coals: int) -> None:
        self.reliefs = _reliefs((), coals)
        self._waiting = levels
        self._coals = coals
        self._cells = 0

    def count(self, cells: int) -> None:
        """Threads may race here, which at worst makes the same reliefs twice."""
        self._cells += cells
        if (levels := self._waiting) and self._cells >= FEWEST_CELLS:
            self._waiting = ()
            self.reliefs = _reliefs(levels, self._coals)


_shared = lru_cache(maxsize=64)(LocalCuts)


def local_cuts_for(problem: Problem) -> LocalCuts:
    """Shared by all the proofs of a study that have these limits."""
    levels = tuple(
        (limit.quantity.twin, limit.goal.gain, limit.loosest_ceiling(problem.rules.slots))
        for limit in problem.limits
        if isinstance(limit.quantity, Modelled) and len(limit.quantity.features) in INPUTS
        if limit.kind is not LimitKind.STOCK  # a schedule has many of these
    )
    return _shared(levels, len(problem.coals))
