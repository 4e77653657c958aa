"""From the linear master to whole slots: settle some, find blends for what stock they leave, and repeat."""

from contextlib import suppress

import numpy as np

from fuels.ratio import Flags, Floats, Ints
from optimizer.options import OutOfTimeError, SolverOptions
from optimizer.schedule.generation import Generation
from optimizer.schedule.master import arranged
from optimizer.schedule.tally import Choice

PRICED_SLOTS = 8  # the last few are worth the engine's exact answer
SCANNED_GROUPS = 3


class _Dive:
    """`settled` counts the slots that each of the master's pairs is sure to burn."""

    def __init__(self, generation: Generation, random: np.random.Generator | None, options: SolverOptions) -> None:
        self.generation = generation
        self.master = generation.master
        self.horizon = generation.horizon
        self.random = random
        self.options = options
        self.settled = np.zeros(0)
        self.open = np.array([group.size for group in self.horizon.groups])
        self.use = np.zeros((len(self.horizon.available), len(self.horizon.credit)))
        self.tables = np.zeros((0, self.use.shape[1]))  # [pair, resource], for each unit of heat

    def _follow_master(self) -> None:
        """Take in the pairs that it has gained."""
        new = self.master.pairs[len(self.settled) :]
        self.settled = np.append(self.settled, np.zeros(len(new)))
        self.tables = np.vstack([self.tables, *(self.generation.pool_of[at].table[blend, 1:] for at, blend in new)])

    def _settle(self, counts: Floats) -> None:
        for pair in np.flatnonzero(counts).tolist():
            group = self.master.pairs[pair][0]
            self.use[self.horizon.groups[group].first.period] += (
                counts[pair] * self.generation.heat[group] * self.tables[pair]
            )
            self.open[group] -= counts[pair]
        self.settled += counts

    def _fitting(self) -> tuple[Ints, Flags]:
        """Each pair's group, and whether its blend fits the room that is left."""
        groups = np.array([group for group, _ in self.master.pairs])
        return groups, (self.tables <= self.generation.room[groups] * (1 + 1e-9)).all(axis=1)

    def _next(self) -> Floats:
        """The whole part of every count or, where there is none, one slot of an early group."""
        self._follow_master()
        unsettled = self.master.counts - self.settled
        whole = np.floor(unsettled + 1e-6)
        if self.random and not self.settled.any():  # another dive leaves other slots open
            whole -= (whole > 0) & (self.random.random(len(whole)) < 0.3)
        if whole.any():
            return whole
        groups, fits = self._fitting()
        is_early = np.isin(groups, self._early_groups()[:1])
        noise = self.random.random(len(whole)) if self.random else 1.0
        whole[np.argmax((unsettled * noise + (unsettled > 1e-6) * (is_early + 2 * fits)) * (self.open[groups] > 0))] = 1
        return whole

    def _early_groups(self) -> list[int]:
        return sorted(np.flatnonzero(self.open).tolist(), key=lambda at: self.horizon.groups[at].first.period)

    def _bar_what_does_not_fit(self) -> None:
        """A group keeps its blends until one that fits is on offer, so that the master always has an answer."""
        self._follow_master()
        groups, fits = self._fitting()
        has_one = np.bincount(groups, fits, len(self.open)) > 0
        self.master.restrict(self.settled, np.where(fits | ~has_one[groups], np.inf, self.settled))

    def run(self) -> Choice:
        generation, free = self.generation, set(self.generation.free)
        while True:
            self._settle(self._next())
            if not self.open.any():
                return arranged(self.horizon, generation.pool_of, self.master.pairs, self.settled, {})
            groups = [group for group in self._early_groups() if group in free]
            generation.room = generation.room_within(self.horizon.caps - self.horizon.loads(self.use))
            for group in groups[:SCANNED_GROUPS]:
                for blend in generation.pool_of[group].cheapest(generation.prices[group], generation.room[group], 1):
                    if blend not in self.master.offered[group]:
                        self.master.offer(group, blend)
            self._bar_what_does_not_fit()
            generation.solve_master(groups)
            if not self.options.expired:
                generation.scan(self.options, groups[:SCANNED_GROUPS], rounds=2)
            if (self.open.sum() <= PRICED_SLOTS or self.master.shortfalls) and not self.options.expired:
                generation.price(groups[:SCANNED_GROUPS], self.options.part(0.3))
                generation.solve_master(groups)
                self._bar_what_does_not_fit()
                generation.solve_master(groups)


def dive(generation: Generation, random: np.random.Generator | None, options: SolverOptions) -> Choice | None:
    """Once `options` expire, it goes on with the blends that are known. It may end short of stock.

    Raises OutOfTimeError if there is no time to build the master.
    """
    room, prices, master, choice = generation.room, generation.prices, generation.master, None
    with suppress(OutOfTimeError):
        generation.solve_master()
        choice = _Dive(generation, random, options.quiet()).run()
    generation.room, generation.prices = room, prices
    master.restrict(np.zeros(len(master.pairs)), np.full(len(master.pairs), np.inf))
    with suppress(OutOfTimeError):
        generation.solve_master()
    return choice
