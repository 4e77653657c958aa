"""The blends that are nearly the best at the bound's prices. Only they can be part of a schedule near the bound."""

import numpy as np

from optimizer.options import SolverOptions
from optimizer.schedule.generation import Generation
from optimizer.schedule.master import Columns
from optimizer.schedule.shortlist import tolerance

MOST_BLENDS, FEWEST_BLENDS = 3000, 100  # for each set of prices
SETS_OF_PRICES = 5  # beyond which they share the most


class Listing:
    """A schedule that burns a blend that is not listed lies at least `reach` above the generation's bound."""

    def __init__(self, generation: Generation, excess: float, options: SolverOptions) -> None:
        """Lists the blends that would put a schedule up to `excess` above the bound, as far as there is room."""
        self.generation = generation
        is_bounded = np.isfinite(generation.bound)
        self.prices = generation.bound_prices if is_bounded else generation.prices
        self.excess = excess
        self.reach = excess if is_bounded else -np.inf
        classes = generation.alike(self.prices)
        most = int(np.clip(MOST_BLENDS * SETS_OF_PRICES / max(len(classes), 1), FEWEST_BLENDS, MOST_BLENDS))
        for done, groups in enumerate(classes):
            pool, prices, room = generation.pool_of[groups[0]], self.prices[groups[0]], generation.room[groups[0]]
            best, heat = pool.cheapest(prices, room, 1), generation.heat[groups].min()
            if options.expired or not best:
                self.reach = -np.inf
                continue
            level = pool.table[best[0]] @ prices + excess / heat
            listed = pool.list_cheapest(prices, room, level, most, options.part(min(1, 2 / (len(classes) - done))))
            if is_bounded:
                self.reach = min(self.reach, (listed - generation.floors[groups[0]]) * heat)

    @property
    def is_whole(self) -> bool:
        """Whether there was room and time for all that was asked for."""
        return self.reach >= self.excess

    def within(self, excess: float) -> Columns:
        """For each group, the blends that a schedule up to `excess` above the bound could burn."""
        generation, columns = self.generation, list(self.generation.first_blends)
        for group in generation.free:
            pool, prices = generation.pool_of[group], self.prices[group]
            level = generation.floors[group] + excess / generation.heat[group]
            count = int((pool.table @ prices <= level + tolerance(level)).sum())
            blends = np.array(pool.cheapest(prices, generation.room[group], count), int)
            near = blends[pool.table[blends] @ prices <= level + tolerance(level)]
            columns[group] = sorted(near.tolist()) or columns[group]
        return columns
