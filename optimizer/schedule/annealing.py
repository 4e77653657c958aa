"""Whole slots from the many blends that are nearly the best at the linear master's prices, by simulated annealing."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from fuels.ratio import Floats, Ints
from optimizer.kernels.annealing import ROW, RUN, SLACK, SLOT, Landscape, anneal
from optimizer.options import SolverOptions
from optimizer.schedule.generation import Generation
from optimizer.schedule.master import arranged
from optimizer.schedule.pool import Pool
from optimizer.schedule.tally import Choice, tally
from optimizer.threads import cores, together

RANKED, NEAREST = 1500, 24
MOVES_FOR_A_SLOT, MOVES_FOR_A_BLEND = 20_000, 150  # the second for each slot too, where blends are few
MOST_WORK = 6e7  # moves times the terms of rows that each looks at, so that a run never keeps a cancel waiting
HOT, COLD = (3e-3, 1e-2), 1e-4  # in costs of a slot
# At first, on a tonne too many, over its price in the master, in costs of the fuel that holds it.
SURCHARGE = (0.015, 0.08)


def load_annealing() -> None:
    """Calls the kernel once, with no moves to make, so that no clock counts its compiling."""
    numbers, table = np.zeros(0, np.int64), np.zeros((0, 0), np.int64)
    landscape = Landscape(
        np.zeros(0, SLOT), numbers, np.zeros(0), np.zeros((0, 0)), numbers, table, table, numbers, numbers, np.zeros(0)
    )
    anneal(landscape, np.zeros(0, ROW), np.zeros(1, RUN), numbers, table, numbers)


class Annealing:
    """For the pools as they now are. The blends of `known` schedules are always among those that it may choose."""

    def __init__(self, generation: Generation, known: list[Choice]) -> None:
        self.generation = generation
        self.horizon = horizon = generation.horizon
        self.pools = list(dict.fromkeys(generation.pool_of))
        self.slots = np.zeros(len(horizon.slots), SLOT)
        classes = generation.alike(generation.prices)
        ranked = [
            generation.pool_of[at].cheapest(generation.prices[at], generation.room[at], RANKED)
            or generation.first_blends[at]
            for at, *_ in classes
        ]
        chosen: dict[Pool, set[int]] = {pool: set() for pool in self.pools}
        for (at, *_), blends in zip(classes, ranked, strict=True):
            chosen[generation.pool_of[at]].update(blends)
        for choice in known:
            for slot, blend in zip(horizon.slots, choice, strict=True):
                chosen[generation.pools[slot.variant]].add(blend)
        self.blends = [(pool, blend) for pool, own in chosen.items() for blend in sorted(own)]
        self.number_of = {pair: number for number, pair in enumerate(self.blends)}
        rankings = np.zeros((len(classes), max(map(len, ranked))), np.int64)
        for ranking, ((at, *_), blends) in enumerate(zip(classes, ranked, strict=True)):
            numbers = np.array([self.number_of[generation.pool_of[at], blend] for blend in blends])
            rankings[ranking] = numbers[np.arange(rankings.shape[1]) * len(blends) // rankings.shape[1]]
        self._describe_slots(classes)
        tables = [pool.table[sorted(own)] for pool, own in chosen.items()]
        self.table = np.vstack(tables)
        self.slot_cost = float(abs(self.table[:, 0]).mean() * self.slots["heat"].mean()) or 1.0
        resources, rows = np.nonzero(horizon.what.T)
        identities: dict[bytes, int] = {}
        self.landscape = Landscape(
            slots=self.slots,
            movable=self._movable(),
            costs=self.table[:, 0] - self.table[:, 1:] @ horizon.credit,
            uses=np.ascontiguousarray(self.table[:, 1:]),
            identities=np.array(
                [identities.setdefault(pool.identities[at], len(identities)) for pool, at in self.blends]
            ),
            nearest=self._nearest(tables),
            rankings=rankings,
            term_starts=np.searchsorted(resources, np.arange(len(horizon.credit) + 1)),
            term_rows=np.ascontiguousarray(rows),
            term_weights=horizon.what[rows, resources],
        )

    def _describe_slots(self, classes: list[list[int]]) -> None:
        horizon, slots = self.horizon, self.slots
        slots["heat"] = [slot.heat for slot in horizon.slots]
        slots["weight"] = [not slot.is_ahead for slot in horizon.slots]
        slots["period"] = [slot.period for slot in horizon.slots]
        slots["pool"] = slots["sides"] = -1
        for ranking, groups in enumerate(classes):
            members = [slot for group in groups for slot in horizon.groups[group].slots]
            slots["pool"][members] = self.pools.index(self.generation.pool_of[groups[0]])
            slots["ranking"][members] = ranking
        by_boiler = [slot for group in horizon.groups if not group.first.is_ahead for slot in group.slots]
        for before, after in pairwise(by_boiler):
            if horizon.slots[before].boiler == horizon.slots[after].boiler:
                slots["sides"][before, 1] = after
                slots["sides"][after, 0] = before

    def _movable(self) -> Ints:
        """The schedule's own slots are drawn at least as often as those ahead."""
        is_free, is_own = self.slots["pool"] >= 0, self.slots["weight"] > 0
        own, ahead = np.flatnonzero(is_free & is_own), np.flatnonzero(is_free & ~is_own)
        return np.concatenate([np.repeat(own, 1 + len(ahead) // max(len(own), 1)), ahead])

    def _nearest(self, tables: list[Floats]) -> Ints:
        nearest, offset = [], 0
        for table in tables:
            tonnes = table[:, 1 : 1 + self.horizon.available.shape[1]]
            others = KDTree(tonnes).query(tonnes, NEAREST + 1)[1][:, 1:]
            nearest.append(offset + others % len(table))  # the tree marks a missing neighbour with its length
            offset += len(table)
        return np.vstack(nearest)

    @cached_property
    def _work_of_a_move(self) -> float:
        terms = np.diff(self.landscape.term_starts)
        return 30 + len(terms) + 2 * float((self.landscape.uses > 0).mean(axis=0) @ terms)

    @cached_property
    def _rows(self) -> np.ndarray:
        """With a surcharge of all that the fuel costs."""
        horizon, rows = self.horizon, np.zeros(len(self.horizon.rows), ROW)
        for key in ("first", "last", "last_weight"):
            rows[key] = [getattr(row, key) for row in horizon.rows]
        tonnes, coals = self.table[:, 1:].mean(axis=0), horizon.available.shape[1]
        tonnes[:coals] = tonnes[:coals].sum()
        worth = abs(self.table[:, 0]).mean() / np.where(tonnes > 0, tonnes, np.inf)
        rows["price"] = self.generation.master.row_prices
        rows["surcharge"] = (abs(horizon.what) * worth).max(axis=1, initial=0)
        return rows

    def _run(self, start: Choice, random: np.random.Generator, hot: float, change_cost: float) -> Choice | None:
        horizon, pools = self.horizon, self.generation.pools
        begun = tally(horizon, pools, start)
        rows = self._rows.copy()
        rows["surcharge"] *= np.exp(random.uniform(*np.log(SURCHARGE)))
        rows["excess"] = horizon.loads(begun.use) - horizon.caps
        run = np.zeros(1, RUN)
        run["seed"] = random.integers(2**31)
        for_each_slot = min(MOVES_FOR_A_SLOT, MOVES_FOR_A_BLEND * len(self.blends))
        run["moves"] = min(for_each_slot * len(start), MOST_WORK / self._work_of_a_move)
        run["hot"] = hot
        run["cold"] = min(COLD * self.slot_cost, hot / 10)
        run["change_cost"] = change_cost
        run["change_penalty"] = self.slot_cost
        run["spare_changes"] = (len(start) if horizon.max_changes is None else horizon.max_changes) - begun.changes
        run["in_stretches"] = horizon.counts_changes
        run["least_cost"] = np.inf
        run["broken_rows"] = (rows["excess"] > SLACK).sum()
        burns = np.array(
            [self.number_of[pools[slot.variant], at] for slot, at in zip(horizon.slots, start, strict=True)]
        )
        best = np.full(len(burns), -1)
        anneal(self.landscape, rows, run, burns, np.zeros((2 * len(burns), 2), np.int64), best)
        return None if best[0] < 0 else [self.blends[number][1] for number in best.tolist()]

    def _in_order(self, choice: Choice) -> Choice:
        """Where changes are free, the slots of a group were left in any order."""
        if self.horizon.counts_changes:
            return choice
        burnt = [(number, choice[slot]) for number, group in enumerate(self.horizon.groups) for slot in group.slots]
        pairs, counts = np.unique(burnt, axis=0, return_counts=True)
        return arranged(self.horizon, self.generation.pool_of, pairs.tolist(), counts.astype(float), {})

    def schedules(
        self, start: Choice, warmths: list[float], random: np.random.Generator, options: SolverOptions
    ) -> list[Choice]:
        """One run for each warmth, the part of the full temperature at which it starts. They break no row."""
        found: list[Choice | None] = [None] * len(warmths)
        randoms, waiting = random.spawn(len(warmths)), iter(range(len(warmths)))

        def work(_: int) -> None:
            for number in waiting:
                if not options.expired:
                    own, change_cost = randoms[number], self.horizon.change_cost
                    hot = max(np.exp(own.uniform(*np.log(HOT))) * self.slot_cost, change_cost / 2)
                    found[number] = self._run(start, own, warmths[number] * hot, change_cost)

        together(work, options.threads or cores())
        return [self._in_order(choice) for choice in found if choice]

    def rearranged(self, start: Choice, random: np.random.Generator, is_frugal: bool) -> Choice | None:
        """At the same cost with fewer changes or, if frugal, with the dearest blends first.

        It is so cold, and these aims weigh so little, that no move that adds to the cost is taken.
        """
        weights, trifle = self.slots["weight"].copy(), 1e-9 * self.slot_cost
        if is_frugal:
            self.slots["weight"] *= 1 + 1e-4 * self.slots["period"] / self.horizon.planned
        found = self._run(start, random, trifle, self.horizon.change_cost + trifle)
        self.slots["weight"] = weights
        return found
