"""From the pools' blends to one schedule, and a bound that is closer than the linear master's."""

import logging
from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np

from optimizer.options import Activity, OutOfTimeError, SolverOptions
from optimizer.schedule.annealing import Annealing
from optimizer.schedule.diving import dive
from optimizer.schedule.generation import Generation
from optimizer.schedule.incumbent import CLOSED_GAP, GAP, PROVEN_SHORT, Incumbent
from optimizer.schedule.listing import Listing
from optimizer.schedule.master import Aim, Columns, Master
from optimizer.schedule.stretches import bound_with_changes
from optimizer.schedule.tally import Choice, Tally
from optimizer.schedule.whole_sets import with_whole_sets

COLUMNS = 2500  # offered to the integer master
FEW_COLUMNS = 600  # among which it chooses sooner than any other method
LISTABLE_SETS, FEW_SETS = 3000, 60  # of coals, up to which blends are listed only to prove a schedule the best
NEAR = 0.03  # of a slot's cost: no dearer blend is listed at first
QUICK_SECONDS = 1.5
PATIENT_SECONDS = 4.0  # for a fortnight, where no gap was asked for
IDLE_ATTEMPTS = 3
FEW_SLOTS = 45
FAR = 2e-3  # a gap that annealing alone does not close
WARMTHS = [1.0] * 6 + [0.1] * 2  # most runs of annealing start afresh, and some stay near their start
MILD_WARMTHS = [0.05, 0.1, 0.15, 0.2] * 2

logger = logging.getLogger("coalblend.schedule")


class Selection(Incumbent):
    """Finds the schedule, once a generation has priced the stock."""

    def __init__(self, generation: Generation, floor: float) -> None:
        """`floor` is a bound that is already known."""
        super().__init__(generation.horizon, generation.pools, generation.aim)
        self.generation = generation
        self.options = generation.options
        self.floor = max(generation.bound, floor)
        self.unmet = list(generation.shortfalls)
        self.counts_changes = bool(self.horizon.change_cost * self.aim.weight) or self.horizon.max_changes is not None
        self.tolerance = GAP if self.options.gap is None else max(self.options.gap, CLOSED_GAP)
        self.random = np.random.default_rng(self.options.seed)
        self.listing: Listing | None = None
        self.tried: list[Choice] = []
        self._has_raised_bound = False
        self._rivals_tried: Columns | None = None

    def improve(self, seeds: list[Choice]) -> None:
        """The methods take turns while the gap calls for it. Fewer changes come last."""
        for seed in seeds:
            self.offer(seed)
        self.tried += seeds
        patience = self.options.part(0.85)
        if self.options.gap is None:
            usual = PATIENT_SECONDS * max(1, len(self.horizon.slots) / 14) ** 0.5
            patience = patience.within(max(usual, self.generation.seconds))
        if self.counts_changes and self.aim.weight:
            self.floor = max(self.floor, bound_with_changes(self.generation, patience.part(0.3)))
        idle = 0
        for attempt in count():
            before, gap_before = self.value, self.gap
            with suppress(OutOfTimeError):
                self._attempt(attempt, patience if self.is_feasible else self.options.part(0.5))
            has_gained = self.gap < 0.95 * gap_before if self.is_feasible else self.value < 0.99 * before
            idle = 0 if has_gained else idle + 1
            is_worn_out = patience.expired or (idle >= IDLE_ATTEMPTS and self.options.gap is None)
            if (
                self._is_settled
                or self.options.expired
                or (is_worn_out and (self.is_feasible or idle >= IDLE_ATTEMPTS))
            ):
                break
        self._choose_among_rivals(2 * COLUMNS)
        self.exact = self.exact or self.gap <= CLOSED_GAP
        if self.aim.weight and self.best and self.is_feasible and self.generation.free and not self.options.expired:
            self._break_ties(self.best)

    def _attempt(self, attempt: int, options: SolverOptions) -> None:
        """Annealing does best with few slots and few scarce piles, and a dive with many."""
        options.tell(Activity.CHOOSING_SCHEDULE)
        anneals = bool(self.aim.weight and self.generation.free)
        if anneals and attempt == 0 and self.gap > CLOSED_GAP:
            self._list_near(options.part(0.4))
        self._choose_among_rivals(FEW_COLUMNS)
        if anneals and len(self.horizon.slots) <= FEW_SLOTS and not self.exact and self.gap > CLOSED_GAP:
            self._anneal(self.best.choice if self.best else self.generation.rounded(), WARMTHS, options)
        is_far = self.gap > FAR or len(self.horizon.slots) > FEW_SLOTS or attempt % 3 == 2
        if is_far and not self._is_settled:
            dived = dive(self.generation, self.random if attempt else None, options.part(0.5))
            self.tried += [dived] if dived else []
            self.offer(dived)
            self._log("dive")
            if dived and anneals and not self._is_settled:
                self._anneal(dived, MILD_WARMTHS, options)
        if self.is_feasible and not (self._is_settled or self._has_raised_bound or self.gap > FAR):
            self._raise_bound(options.part(0.7))
        if (is_far or self.counts_changes) and not self._is_settled:
            self._choose(self._promising(attempt), self._quick(options.part(0.3)), 0.3 * self.tolerance)
            self._log("integer master")

    def _log(self, step: str) -> None:
        logger.debug("%s: %.8g, gap %.4f %%", step, self.value, 100 * self.gap)

    def _list_near(self, options: SolverOptions) -> None:
        generation = self.generation
        generation.solve_master()
        near = NEAR * abs(generation.master.value) / len(self.horizon.slots) + self.horizon.change_cost
        self.listing = Listing(generation, min(near, max(self.value - generation.bound, 0)), options.quiet())
        self._log("listing")

    def _anneal(self, start: Choice, warmths: list[float], options: SolverOptions) -> None:
        annealing = Annealing(self.generation, [start, *self.tried])
        for choice in annealing.schedules(start, warmths, self.random, self._quick(options, np.inf)):
            self.offer(choice)
        self._log("annealing")

    def _raise_bound(self, options: SolverOptions) -> None:
        """No further than the tolerance needs, which keeps the blends few."""
        self._has_raised_bound = True
        bound = self.generation.bound
        excess = min(
            self.value - 0.9 * self.tolerance * abs(self.value) - bound, self.listing.reach if self.listing else 0
        )
        if self.listing and bound + excess > self.floor:
            listed, rough = with_whole_sets(self.generation, self.listing.within(excess), options)
            self.floor = max(self.floor, min(listed, bound + excess))
            self._log("whole sets")
            if rough and not self._is_settled:
                self._anneal(rough, MILD_WARMTHS, options)

    @property
    def _is_settled(self) -> bool:
        return self.exact or self.gap <= self.tolerance or self._is_proven_short

    @property
    def _is_proven_short(self) -> bool:
        """A shortage is certain, and its exact size is not worth the wait."""
        return not self.aim.weight and self.generation.bound > PROVEN_SHORT and self.best is not None

    def _quick(self, options: SolverOptions, most: float = QUICK_SECONDS) -> SolverOptions:
        """A moment is allowed even after the patience has run out."""
        return self.options.part(0.5).within(min(max(options.seconds_left, 0.3), most))

    def _promising(self, attempt: int) -> Columns:
        """For each group, the cheapest blends at its prices, and those that have been tried."""
        generation, columns = self.generation, []
        for_each_group = max(COLUMNS // len(self.horizon.groups) // (8 if self.counts_changes else 1), 2)
        most = min(for_each_group, 20 * (attempt + 1))
        for number, group in enumerate(self.horizon.groups):
            own = generation.pool_of[number].cheapest(generation.prices[number], generation.room[number], most)
            own += [choice[slot] for choice in self.tried for slot in group.slots] + generation.first_blends[number]
            columns.append(own if self.counts_changes else [*own, *generation.master.offered[number]])
        return self._with_incumbent(columns, shared=self.counts_changes)

    def _with_incumbent(self, extra: Columns, shared: bool) -> Columns:
        """`extra` and the best schedule's blends. If `shared`, a pool's blends are offered to all its groups."""
        generation, groups = self.generation, self.horizon.groups
        columns = [set(own) for own in extra]
        by_pool: dict[int, set[int]] = {}
        for group, pool, own in zip(groups, generation.pool_of, columns, strict=True):
            own.update([self.best.choice[slot] for slot in group.slots] if self.best else ())
            by_pool.setdefault(id(pool), set()).update(own)
        offered = list(generation.first_blends)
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

    def _rivals(self, most: int) -> Columns | None:
        """Every blend that a schedule at least as good as the best could burn, if there are no more than `most`."""
        generation = self.generation
        if self._is_proven_short or self.options.expired or not np.isfinite(generation.bound):
            return None
        excess = min(max(self.value - generation.bound, 0), 1e100)
        most_sets = LISTABLE_SETS if most > FEW_COLUMNS else FEW_SETS
        is_small = all(pool.variant.problem.rules.coal_sets <= most_sets for pool in generation.pool_of)
        if is_small and (self.listing is None or (self.listing.is_whole and self.listing.excess < excess)):
            self.listing = Listing(generation, excess, self._quick(self.options).quiet())
        if self.listing is None or self.listing.reach < excess:
            return None
        columns = self.listing.within(excess)
        return self._with_incumbent(columns, shared=False) if sum(map(len, columns)) <= most else None

    def _choose_among_rivals(self, most: int) -> None:
        """This is exact, if it ends in time."""
        rivals = None if self.exact or self.gap <= CLOSED_GAP else self._rivals(most)
        if rivals and rivals != self._rivals_tried:
            self._rivals_tried = rivals
            self.exact = self._choose(rivals, self._quick(self.options), 0.0)
            self._log("among all rivals")

    def _break_ties(self, best: Tally) -> None:
        """Fewer changes or, where the days ahead need the stock, scarce coal last, since a ship may be late."""
        is_frugal = self.horizon.slots[-1].is_ahead
        rivals = self._rivals(FEW_COLUMNS) if best.changes or is_frugal else None
        if is_frugal or (best.changes and not rivals):
            choice = Annealing(self.generation, [best.choice]).rearranged(best.choice, self.random, is_frugal)
            self.offer(choice, wins_ties=is_frugal)
        elif rivals:
            with suppress(OutOfTimeError):
                master = self._integer_master(rivals, replace(self.aim, penalty=None), self._quick(self.options))
                master.count_changes()
                master.seek_least([master.model.changes], best.cost)
                answer = master.solve(start=best.choice)
                self.offer(None if answer.values is None else master.choice(answer))
