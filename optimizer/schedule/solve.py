"""The cheapest schedule, with a true bound, or the reason that there is none."""

from dataclasses import dataclass, field

import numpy as np

from optimizer.blends import Blends
from optimizer.clock import Effort
from optimizer.schedule.generation import PROVEN_SHORT, Generation
from optimizer.schedule.horizon import Horizon, Slot, Variant
from optimizer.schedule.master import Aim, Choice
from optimizer.schedule.myopic import one_at_a_time
from optimizer.schedule.pool import Pool
from optimizer.schedule.tally import Tally, tally
from optimizer.solve import Status, solve

SHORTAGE = Aim(weight=0.0, penalty=1.0)
PENALTY = 1000.0  # for a tonne short, in prices of the dearest coal


@dataclass(frozen=True)
class Outcome:
    """With no schedule: `stuck` is a slot that no blend suits, or `short` says what would mend it.

    `first_failure` is None where only the closing demands fail.
    """

    status: Status
    best: Tally | None = None
    blends: list[Blends] = field(default_factory=list)
    bound: float = -np.inf
    stuck: Slot | None = None
    short: dict[str, float] = field(default_factory=dict)
    first_failure: int | None = None
    first_faults: list[str] = field(default_factory=list)
    myopic: Tally | None = None
    myopic_stuck: Slot | None = None


def _least_shortage(horizon: Horizon, pools: dict[Variant, Pool], seeds: list[Choice], effort: Effort) -> Generation:
    run = Generation(horizon, pools, SHORTAGE, effort)
    run.converge(effort.part(0.6))
    run.integerise(seeds)
    return run


def _failure(horizon: Horizon, pools: dict[Variant, Pool], whole: Generation, effort: Effort) -> Outcome:
    """Bisect for the first period up to which no schedule is found."""
    short = whole.best.short if whole.best else {}
    periods, faults = sorted({slot.period for slot in horizon.slots}), list(short)
    fine, failing = -1, len(periods)
    while failing - fine > 1 and effort.left > 0:
        middle = (fine + failing) // 2
        effort.tell("Finding the first period that fails")
        run = _least_shortage(horizon.until(periods[middle]), pools, [], effort.part(0.3).quiet())
        if run.best is None or run.best.short:
            failing, faults = middle, list(run.best.short) if run.best else faults
        else:
            fine = middle
    first = periods[failing] if failing < len(periods) else periods[-1] if fine < len(periods) - 1 else None
    return Outcome("infeasible", short=short, first_failure=first, first_faults=faults)


def _fill_pools(horizon: Horizon, effort: Effort) -> dict[Variant, Pool] | Outcome:
    pools: dict[Variant, Pool] = {}
    for slot in horizon.slots:
        if slot.variant not in pools:
            pools[slot.variant] = Pool(slot.variant, len(horizon.credit), effort.seed)
        pool = pools[slot.variant]
        if slot.fixed is not None and not len(pool.add(slot.fixed)):
            return Outcome("infeasible", stuck=slot)
        if not len(pool.blends):
            solution = solve(slot.variant.problem, effort.part(0.3).quiet())
            if not len(pool.add(solution.blends)):
                return Outcome(solution.status, stuck=slot)
    return pools


def solve_schedule(horizon: Horizon, effort: Effort) -> Outcome:
    """`horizon.slots` are in time order."""
    effort = effort.started()
    effort.tell("Planning one period at a time")
    pools = _fill_pools(horizon, effort)
    if isinstance(pools, Outcome):
        return pools
    slots, periods = range(len(horizon.slots)), len(horizon.available)
    chosen, proven = one_at_a_time(horizon, pools, 1, effort.part(0.3).quiet())
    stuck = next((horizon.slots[slot] for slot in slots if slot not in chosen and proven), None)
    stretches = [chosen]
    if horizon.change_cost or horizon.max_changes is not None:  # blends that can run for long
        lengths = sorted({-(-periods // parts) for parts in (1, 2, 3, (horizon.max_changes or 0) + 1)} - {1})
        stretches += [one_at_a_time(horizon, pools, length, effort.part(0.1).quiet())[0] for length in lengths]
    seeds = [[own[slot] for slot in slots] for own in stretches if len(own) == len(slots)]
    myopic = tally(horizon, pools, seeds[0]) if len(chosen) == len(slots) else None

    dearest = max(abs(variant.cost.top).max() for variant in pools) or 1.0
    run = Generation(horizon, pools, Aim(1.0, PENALTY * dearest), effort)
    run.converge(effort.part(0.7))
    if not run.needs_shortage:
        run.integerise(seeds)
    if run.best is None or run.best.short:
        least = _least_shortage(horizon, pools, seeds, effort.part(0.5))
        if least.final_bound > PROVEN_SHORT:
            return _failure(horizon, pools, least, effort)
        if least.best is None or least.best.short:
            return Outcome("unknown", bound=run.bound, short=least.best.short if least.best else {})
        run.best = least.best
        run.integerise(seeds)
    assert run.best
    blends = [pools[slot.variant].blends[blend] for slot, blend in zip(horizon.slots, run.best.choice, strict=True)]
    return Outcome(
        "optimal" if run.exact else "feasible", run.best, blends, run.final_bound, myopic=myopic, myopic_stuck=stuck
    )
