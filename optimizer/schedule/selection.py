"""From the pools' blends to one schedule, by the integer master."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from optimizer.options import Activity, OutOfTimeError, SolverOptions
from optimizer.schedule.generation import Generation
from optimizer.schedule.master import Aim, Columns, Master
from optimizer.schedule.tally import Choice, Tally, tally

GOOD_ENOUGH = 3e-3  # between a schedule and the bound; closer is not worth minutes of solving
COLUMNS = 2500  # offered to the integer master
LISTABLE_SETS, LISTABLE_BLENDS = 3000, 3000
QUICK_SECONDS = 3.0
PROVEN_SHORT = 1e-4  # tonnes


class Selection:
    """`best` is the best schedule found for a generation's aim. `exact` means that none is better."""

    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        self.horizon = horizon = generation.horizon
        self.aim = generation.aim
        self.options = generation.options
        self.best: Tally | None = None
        self.exact = False
        self.counts_changes = bool(horizon.change_cost * self.aim.weight) or horizon.max_changes is not None
        self.tolerance = GOOD_ENOUGH * (4 if self.counts_changes else 1)  # the bound leaves changes out

    @property
    def value(self) -> float:
        return self._value_of(self.best)

    @property
    def is_feasible(self) -> bool:
        return self.best is not None and not self.best.short

    @property
    def bound(self) -> float:
        return self.value if self.exact else min(self.generation.bound, self.value)

    @property
    def gap(self) -> float:
        return (self.value - self.generation.bound) / max(abs(self.value), 1e-3) if self.best else np.inf

    def _value_of(self, found: Tally | None) -> float:
        if found is None:
            return np.inf
        return self.aim.weight * found.cost + (self.aim.penalty or 0.0) * sum(found.short.values())

    def offer(self, choice: Choice) -> None:
        found, most = tally(self.horizon, self.generation.pools, choice), self.horizon.max_changes
        if (most is not None and found.changes > most) or (found.short and self.is_feasible):
            return
        gain = self.value - self._value_of(found)
        if self.best and abs(gain) <= 1e-9 * abs(self._value_of(found)):
            gain = self.best.changes - found.changes
        if gain > 0:
            self.best = found

    def improve(self, seeds: list[Choice]) -> None:
        """A quick pass over few blends, a patient one over more if the gap calls for it, and then fewer changes."""
        for seed in seeds:
            self.offer(seed)
        self.exact = False
        for_each_group = max(COLUMNS // len(self.horizon.groups) // (8 if self.counts_changes else 1), 2)
        listed = None
        if not self.options.expired:
            self._choose(self._promising(min(for_each_group, 30), seeds), self._quick(), 0.15 * self.tolerance)
            listed = self._close_gap(patient=False)
        if not (self.options.expired or self.exact or self.gap <= self.tolerance or self._is_proven_short):
            columns = self._promising(min(4 * for_each_group, 300), seeds)
            self._choose(columns, self.options.part(0.6), 0.6 * self.tolerance)
            listed = self._close_gap(patient=True)
        self.exact = self.exact or self.gap <= 1e-7
        if self.aim.weight and self.best and self.is_feasible and self.best.changes:
            self._reduce_changes(self.best, listed)

    @property
    def _is_proven_short(self) -> bool:
        """A shortage is certain, and its exact size is not worth the wait."""
        return not self.aim.weight and self.generation.bound > PROVEN_SHORT and self.best is not None

    def _quick(self) -> SolverOptions:
        return self.options.part(0.5).within(QUICK_SECONDS)

    def _promising(self, count: int, seeds: list[Choice]) -> Columns:
        """For each group, the cheapest blends at its prices, the seeds', and those that the linear master tried."""
        generation, columns = self.generation, []
        for number, group in enumerate(self.horizon.groups):
            own = np.argsort(generation.pool_of[number].table @ generation.prices[number])[:count].tolist()
            own += [seed[slot] for seed in seeds for slot in group.slots]
            columns.append(own if self.counts_changes else own + generation.columns[number])
        return self._with_incumbent(columns, shared=self.counts_changes)

    def _with_incumbent(self, extra: Columns, shared: bool) -> Columns:
        """`extra` and the best schedule's blends. If `shared`, a pool's blends are offered to all its groups."""
        generation, groups = self.generation, self.horizon.groups
        columns = [set(own) for own in extra]
        by_pool: dict[int, set[int]] = {}
        for group, pool, own in zip(groups, generation.pool_of, columns, strict=True):
            own.update([self.best.choice[slot] for slot in group.slots] if self.best else ())
            by_pool.setdefault(id(pool), set()).update(own)
        offered = list(generation.columns)
        for number in generation.free:
            offered[number] = sorted(by_pool[id(generation.pool_of[number])] if shared else columns[number])
        return offered

    def _integer_master(self, columns: Columns, aim: Aim, options: SolverOptions) -> Master:
        options.check_time()
        master = Master(self.horizon, self.generation.pools, columns, aim, options)
        master.make_integer()
        return master

    def _choose(self, columns: Columns, options: SolverOptions, gap: float) -> bool:
        """Solve the integer master, and return whether its answer is proven for these columns."""
        options.tell(Activity.CHOOSING_SCHEDULE)
        aim = replace(self.aim, penalty=None) if self.is_feasible else self.aim
        with suppress(OutOfTimeError):
            master = self._integer_master(columns, aim, options)
            if self.counts_changes:
                master.count_changes()
            answer = master.solve(gap, self.best.choice if self.best else None)
            if answer.values is not None:
                self.offer(master.choice(answer))
            return answer.optimal or answer.infeasible
        return False

    def _close_gap(self, patient: bool) -> Columns | None:
        """Where every blend that could improve the schedule can be listed, choose among them exactly."""
        listed = None if self._is_proven_short else self._list_all(self._quick())
        if listed:
            allowed = self.options.part(0.5) if patient and self.gap > self.tolerance else self._quick()
            self.exact = self._choose(listed, allowed, 0.0)
        return listed

    def _list_all(self, options: SolverOptions) -> Columns | None:
        """Every blend that a schedule at least as good as the best could use, if they are few enough."""
        generation = self.generation
        variants = {generation.pool_of[number].variant for number in generation.free}
        is_small = all(variant.problem.rules.coal_sets <= LISTABLE_SETS for variant in variants)
        if not np.isfinite(generation.bound) or not is_small:
            return None
        prices = generation.bound_prices
        levels = generation.floors + min(max(self.value - generation.bound, 0), 1e100) / generation.heat
        for numbers in generation.alike(prices):
            pool = generation.pool_of[numbers[0]]
            if not pool.collect(prices[numbers[0]], levels[numbers].max(), LISTABLE_BLENDS, options):
                return None
        columns = [
            np.flatnonzero(pool.table @ own <= level + 1e-7 * abs(level) + 1e-12).tolist()
            for pool, own, level in zip(generation.pool_of, prices, levels, strict=True)
        ]
        return self._with_incumbent(columns, shared=False) if sum(map(len, columns)) <= 4 * COLUMNS else None

    def _reduce_changes(self, best: Tally, listed: Columns | None) -> None:
        """Among schedules that cost no more."""
        if not listed or sum(map(len, listed)) > COLUMNS / 4:
            listed = self._with_incumbent([[] for _ in self.horizon.groups], shared=True)
        options = self._quick().within(QUICK_SECONDS / 2)
        with suppress(OutOfTimeError):
            master = self._integer_master(listed, replace(self.aim, penalty=None), options)
            master.count_changes()
            master.seek_fewest_changes(best.cost - self.horizon.fixed_cost + 1e-10 * abs(best.cost))
            answer = master.solve(start=best.choice)
            if answer.values is not None:
                self.offer(master.choice(answer))
