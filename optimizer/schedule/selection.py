"""From the pools' blends to one schedule, and a bound that is closer than the linear master's."""

import logging
from contextlib import suppress
from itertools import count

import numpy as np

from optimizer.options import Activity, OutOfTimeError, SolverOptions
from optimizer.schedule.annealing import Annealing
from optimizer.schedule.choosing import Chooser
from optimizer.schedule.diving import dive
from optimizer.schedule.generation import Generation
from optimizer.schedule.incumbent import CLOSED_GAP, PROVEN_SHORT, Incumbent, tolerated_gap
from optimizer.schedule.listing import Listing
from optimizer.schedule.master import Columns
from optimizer.schedule.stretches import bound_with_changes
from optimizer.schedule.tally import Choice, Tally
from optimizer.schedule.whole_sets import with_whole_sets

NEAR = 0.03  # of a slot's cost: no dearer blend is listed at first
FAR = 2e-3  # a gap that annealing alone does not close
FEW_SLOTS = 45
FEW_RIVALS, MOST_RIVALS = 600, 5000  # among few, the integer master chooses sooner than any other method
FEW_SETS, MOST_SETS = 60, 3000  # of coals, up to which blends are listed just to look for so many rivals
MOMENT, QUICK_SECONDS = 0.3, 1.5
PATIENT_SECONDS = 4.0  # for a fortnight, where no gap was asked for
IDLE_ATTEMPTS = 3  # with few slots. With many, one dive is much like another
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
        self.tolerance = tolerated_gap(self.options)
        self.chooser = Chooser(self, generation)
        self.random = np.random.default_rng(self.options.seed)
        self.listing: Listing | None = None
        self.tried: list[Choice] = []
        self._has_listed = self._has_raised_bound = False

    def improve(self, seeds: list[Choice]) -> None:
        """The methods take turns while the gap calls for it. A gap that was asked for gets all the time."""
        for seed in seeds:
            self.offer(seed)
        self.tried += seeds
        is_urged, patience = self.options.gap is not None, self.options.part(0.85)
        if not is_urged:
            usual = PATIENT_SECONDS * max(1, len(self.horizon.slots) / 14) ** 0.5
            patience = patience.within(max(usual, self.generation.seconds))
        if self.counts_changes and self.aim.weight:
            self.floor = max(self.floor, bound_with_changes(self.generation, patience.part(0.3)))
        idle, most_idle = 0, IDLE_ATTEMPTS if self._has_few_slots else 1
        for attempt in count():
            before, gap_before = self.value, self.gap
            with suppress(OutOfTimeError):
                self._attempt(attempt, patience)
            has_gained = self.gap < 0.95 * gap_before if self.is_feasible else self.value < 0.99 * before
            idle = 0 if has_gained else idle + 1
            if self._is_settled or self.options.expired or (patience.expired and self.is_feasible):
                break
            if idle >= most_idle and (patience.expired or not is_urged or self._rivals(MOST_RIVALS)):
                break
        if is_urged and not self._is_settled:
            self._choose_among_rivals(MOST_RIVALS, self.options.gap or 0.0, self.options.part(0.9))
        else:
            self._choose_among_rivals(MOST_RIVALS, 0.0, self._briefly(self.options))
        self.exact = self._is_closed
        if self.aim.weight and self.best and self.is_feasible and self.generation.free and not self.options.expired:
            self._break_ties(self.best)

    def _attempt(self, attempt: int, patience: SolverOptions) -> None:
        """Annealing does best with few slots and few scarce piles, and a dive with many."""
        self.options.tell(Activity.CHOOSING_SCHEDULE)
        anneals, half = bool(self.aim.weight and self.generation.free), self.options.part(0.5)

        def allowed() -> SolverOptions:
            return patience if self.is_feasible else half

        if anneals and self._has_few_slots:
            self._list_near(patience)
        if attempt == 0:
            self._choose_among_rivals(FEW_RIVALS, 0.0, self._briefly(allowed(), MOMENT))
        if anneals and self._has_few_slots and not self._is_closed:
            self._anneal(self.best.choice if self.best else self.generation.rounded(), WARMTHS, allowed())
        is_far = self.gap > FAR or not self._has_few_slots or attempt % 3 == 2
        if is_far and not self._is_settled:
            dived = dive(self.generation, self.random if attempt else None, allowed().part(0.5))
            self.tried += [dived] if dived else []
            self.offer(dived)
            self._log("dive")
            if dived and anneals and not self._is_settled:
                self._list_near(allowed())
                self._anneal(dived, MILD_WARMTHS, allowed())
        if self.is_feasible and not (self._is_settled or self._has_raised_bound or self.gap > FAR):
            self._raise_bound(patience.part(0.7))
        if (is_far or self.counts_changes) and not self._is_settled:
            briefly = self._briefly(allowed().part(0.3))
            self.chooser.among_promising(20 * (attempt + 1), self.tried, 0.3 * self.tolerance, briefly)
            self._log("integer master")

    @property
    def _has_few_slots(self) -> bool:
        return len(self.horizon.slots) <= FEW_SLOTS

    @property
    def _is_closed(self) -> bool:
        return self.exact or self.gap <= CLOSED_GAP

    @property
    def _is_settled(self) -> bool:
        return self.exact or self.gap <= self.tolerance or self._is_proven_short

    @property
    def _is_proven_short(self) -> bool:
        """A shortage is certain, and its exact size is not worth the wait."""
        return not self.aim.weight and self.generation.bound > PROVEN_SHORT and self.best is not None

    def _briefly(self, options: SolverOptions, most: float = QUICK_SECONDS) -> SolverOptions:
        """A moment is allowed even after the patience has run out."""
        return self.options.part(0.5).within(min(max(options.seconds_left, MOMENT), most))

    def _log(self, step: str) -> None:
        logger.debug("%s: %.8g, gap %.4f %%", step, self.value, 100 * self.gap)

    @property
    def _excess(self) -> float:
        """Of the best schedule, over the generation's bound."""
        return min(max(self.value - self.generation.bound, 0), 1e100)

    def _list_near(self, options: SolverOptions) -> None:
        if self._has_listed or self._is_closed:
            return
        self._has_listed = True
        self.generation.solve_master()
        near = NEAR * abs(self.generation.master.value) / len(self.horizon.slots) + self.horizon.change_cost
        self.listing = Listing(self.generation, min(near, self._excess), options.part(0.4).quiet())
        self._log("listing")

    def _anneal(self, start: Choice, warmths: list[float], options: SolverOptions) -> None:
        annealing = Annealing(self.generation, [start, *self.tried])
        for choice in annealing.schedules(start, warmths, self.random, self._briefly(options, np.inf)):
            self.offer(choice)
        self._log("annealing")

    def _raise_bound(self, options: SolverOptions) -> None:
        """No further than the tolerance needs, which keeps the blends few."""
        self._has_raised_bound = True
        if self.listing is None:
            return
        excess = min(self._excess - 0.9 * self.tolerance * abs(self.value), self.listing.reach)
        unlisted = self.generation.bound + excess
        if unlisted > self.floor:
            listed, rough = with_whole_sets(self.generation, self.listing.within(excess), options)
            self.floor = max(self.floor, min(listed, unlisted))
            self._log("whole sets")
            if rough and not self._is_settled:
                self._anneal(rough, MILD_WARMTHS, options)

    def _rivals(self, most: int) -> Columns | None:
        """Every blend that a schedule at least as good as the best could burn, if there are no more than `most`."""
        generation, excess = self.generation, self._excess
        if self._is_proven_short or self.options.expired or not np.isfinite(generation.bound):
            return None
        sets = max(pool.variant.problem.rules.coal_sets for pool in generation.pool_of)
        could_list_more = self.listing is None or (self.listing.is_whole and self.listing.excess < excess)
        if could_list_more and sets <= (MOST_SETS if most > FEW_RIVALS else FEW_SETS):
            self.listing = Listing(generation, excess, self._briefly(self.options).quiet())
        if self.listing is None or self.listing.reach < excess:
            return None
        columns = self.listing.within(excess)
        return columns if sum(map(len, columns)) <= most else None

    def _choose_among_rivals(self, most: int, gap: float, options: SolverOptions) -> None:
        if not self._is_closed and (rivals := self._rivals(most)):
            self.chooser.among_rivals(rivals, gap, options)
            self._log("among all rivals")

    def _break_ties(self, best: Tally) -> None:
        """Fewer changes or, where the days ahead need the stock, scarce coal last, since a ship may be late."""
        is_frugal = self.horizon.slots[-1].is_ahead
        if not is_frugal and not best.changes:
            return
        if not is_frugal and self.exact and (rivals := self._rivals(FEW_RIVALS)):
            self.chooser.with_fewest_changes(best, rivals, self._briefly(self.options))
        else:
            choice = Annealing(self.generation, [best.choice]).rearranged(best.choice, self.random, is_frugal)
            self.offer(choice, wins_ties=is_frugal)
