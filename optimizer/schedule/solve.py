"""The cheapest schedule, with a true bound, or the reason that there is none."""

from dataclasses import dataclass, field, replace

import numpy as np

from optimizer.blends import Blends
from optimizer.options import Activity, SolverOptions
from optimizer.schedule.horizon import Horizon, Requirement, RequirementKind, Slot, Variant
from optimizer.schedule.incumbent import PROVEN_SHORT, Incumbent
from optimizer.schedule.master import Aim
from optimizer.schedule.myopic import one_at_a_time
from optimizer.schedule.pool import Pool
from optimizer.schedule.search import search
from optimizer.schedule.shortage import Short, first_failure, least_shortage
from optimizer.schedule.tally import Choice, Tally, tally
from optimizer.solve import Status, Want, solve

# For a tonne short, in prices of the dearest coal. A tonne of gas can be worth more than the first.
PENALTIES = (1e3, 1e5, 1e7)
FEW_DAYS = 31  # one tonne short eases the cap of every day, so over more days it is worth more still
CAPS = (RequirementKind.SITE_CAP, RequirementKind.DAILY_SITE_CAP)


@dataclass(frozen=True)
class Stuck:
    """A slot that no blend suits whatever the stock, or for which none was found."""

    status: Status
    slot: Slot


@dataclass(frozen=True)
class NotFound:
    """Time ran out. `shortfalls` are those of the nearest miss."""

    bound: float
    shortfalls: dict[Requirement, float]


@dataclass(frozen=True)
class Outlook:
    """What follows the schedule's own days. It is proven that the periods before `reach` can be fuelled.

    `stranding` says why the next cannot, unless time ran out. If looking ahead changed the schedule, `careless` is the
    one that it replaced, and `spared` what that would have run short of.
    """

    reach: int
    stranding: Short | Stuck | None = None
    careless: Tally | None = None
    spared: list[Requirement] = field(default_factory=list)


@dataclass(frozen=True)
class Scheduled:
    """`myopic` is the schedule made one period at a time, and `myopic_stuck` the slot at which that fails.

    `missed` are the requirements that the committed blends break by themselves.
    """

    status: Status
    best: Tally
    blends: list[Blends]
    bound: float
    myopic: Tally | None
    myopic_stuck: Slot | None
    myopic_strands: bool
    missed: list[Requirement]
    outlook: Outlook | None


Outcome = Scheduled | Stuck | Short | NotFound
Pools = dict[Variant, Pool]


def _fill_pools(pools: Pools, horizon: Horizon, options: SolverOptions) -> Stuck | None:
    """Give each variant a pool with at least one blend."""
    for slot in horizon.slots:
        if not slot.variant.problem.coals:
            return Stuck("infeasible", slot)
        if slot.variant not in pools:
            pools[slot.variant] = Pool(slot.variant, len(horizon.credit), options)
        pool = pools[slot.variant]
        if slot.fixed is not None:
            pool.add(slot.fixed)
        if not len(pool.blends):
            solution = solve(slot.variant.problem, options.part(0.3).quiet())
            if solution.status == "unknown":
                solution = solve(slot.variant.problem, options.quiet(), want=Want.ANSWER)
            if not len(pool.add(solution.blends)):
                return Stuck(solution.status, slot)
    return None


def _with_room_for_commitments(horizon: Horizon, pools: Pools) -> tuple[Horizon, list[Requirement]]:
    use = np.zeros((len(horizon.available), len(horizon.credit)))
    for slot in horizon.slots:
        if slot.fixed is not None:
            use[slot.period] += slot.heat * pools[slot.variant].measure(slot.fixed)[1][0, 1:]
    return horizon.eased_for(use)


def _long_stretches(horizon: Horizon, pools: Pools, options: SolverOptions) -> list[Choice]:
    """Where changes count: schedules whose blends run for long."""
    if not horizon.counts_changes:
        return []
    periods = len(horizon.available)
    lengths = sorted({-(-periods // parts) for parts in (1, 2, 3, (horizon.max_changes or 0) + 1)} - {1})
    choices = [one_at_a_time(horizon, pools, length, options.part(0.1).quiet()).choice for length in lengths]
    return [choice for choice in choices if choice]


def _cheapest(
    horizon: Horizon, pools: Pools, seeds: list[Choice], options: SolverOptions
) -> Incumbent | Short | NotFound:
    dearest = max(abs(variant.cost.top).max() for variant in pools) or 1.0
    capped_days = {row.last for row in horizon.rows if row.requirement.kind is RequirementKind.DAILY_SITE_CAP}
    for penalty in PENALTIES[1:] if len(capped_days) > FEW_DAYS else PENALTIES:
        aim = Aim(1.0, penalty * dearest)
        found = search(horizon, pools, aim, seeds, options)
        seeds = [*seeds, *([found.best.choice] if found.best else [])]
        if options.expired or not any(requirement.kind in CAPS for requirement in found.unmet):
            break
    if found.is_feasible:
        return found
    least = least_shortage(horizon, pools, seeds, options.part(0.5))
    if least.bound > PROVEN_SHORT:
        return first_failure(horizon, pools, least, options)
    if not least.is_feasible or least.best is None:
        return NotFound(found.floor, least.best.short if least.best else {})
    again = search(horizon, pools, aim, [least.best.choice], options)
    again.floor = max(again.floor, found.floor)
    return again


def _sequel(horizon: Horizon, pools: Pools, own: Choice, options: SolverOptions) -> Incumbent:
    """The least shortage of the periods ahead, once the schedule's own days have burnt these blends."""
    blends: dict[tuple[Variant, int], Blends] = {}  # one object for each, so that like slots stay one group
    slots = list(horizon.slots)
    for number, (slot, blend) in enumerate(zip(slots, own, strict=False)):
        if not slot.is_ahead:
            fixed = blends.setdefault((slot.variant, blend), pools[slot.variant].blends[blend])
            slots[number] = replace(slot, fixed=fixed)
    return least_shortage(replace(horizon, slots=tuple(slots), max_changes=None), pools, [], options.quiet())


def _looking_ahead(horizon: Horizon, pools: Pools, own: Incumbent, options: SolverOptions) -> tuple[Incumbent, Outlook]:
    """The cheapest schedule among those that leave the most periods ahead possible. `own` did not look ahead."""
    options.tell(Activity.LOOKING_AHEAD)
    assert own.best
    stuck = _fill_pools(pools, horizon, options.part(0.3))
    whole = horizon.until(stuck.slot.period - 1, closing=True) if stuck else horizon
    outlook = Outlook(len(whole.available), stuck if stuck and stuck.status == "infeasible" else None)
    sequel = _sequel(whole, pools, own.best.choice, options.part(0.2))
    if sequel.is_feasible:
        return own, outlook
    reachable, least = whole, least_shortage(whole, pools, [], options.part(0.2).quiet())
    if least.bound > PROVEN_SHORT:
        short = first_failure(whole, pools, least, options.part(0.4))
        assert short.earliest is not None
        reachable, outlook = whole.until(short.earliest - 1, closing=True), Outlook(short.earliest, short)
        sequel = _sequel(reachable, pools, own.best.choice, options.part(0.2))
    chosen = own
    if not sequel.is_feasible:
        seeds = [least.best.choice[: len(reachable.slots)]] if least.best else []
        careful = _cheapest(reachable, pools, seeds, options.part(0.85))
        if not isinstance(careful, Incumbent):
            return own, Outlook(horizon.planned, outlook.stranding)
        spared = list(sequel.best.short) if sequel.best else []
        chosen, outlook = careful, replace(outlook, careless=own.best, spared=spared)
    if isinstance(outlook.stranding, Short) and chosen.best:  # the tonnes must mend the schedule that is given
        mended = _sequel(whole, pools, chosen.best.choice, options).best
        if mended and mended.short:
            outlook = replace(outlook, stranding=replace(outlook.stranding, shortfalls=mended.short))
    return chosen, outlook


def solve_schedule(horizon: Horizon, options: SolverOptions) -> Outcome:
    """`horizon.slots` are in time order."""
    options = options.started()
    options.tell(Activity.PLANNING_PERIODS)
    pools: Pools = {}
    if stuck := _fill_pools(pools, horizon.until(horizon.planned - 1), options):
        return stuck
    horizon, missed = _with_room_for_commitments(horizon, pools)
    own, looks_ahead = horizon.until(horizon.planned - 1, closing=True), horizon.slots[-1].is_ahead
    myopic = one_at_a_time(own, pools, 1, options.part(0.15).quiet())
    seeds = [*filter(None, [myopic.choice]), *_long_stretches(own, pools, options)]
    selection = _cheapest(own, pools, seeds, options.part(0.5) if looks_ahead else options)
    if not isinstance(selection, Incumbent):
        return selection
    outlook, myopic_strands = None, False
    if looks_ahead:
        selection, outlook = _looking_ahead(horizon, pools, selection, options)
    if outlook and outlook.careless and myopic.choice:
        myopic_strands = _sequel(selection.horizon, pools, myopic.choice, options).bound > PROVEN_SHORT
    best = selection.best
    assert best
    return Scheduled(
        status="optimal" if selection.exact else "feasible",
        best=best,
        blends=[pools[slot.variant].blends[blend] for slot, blend in zip(own.slots, best.choice, strict=False)],
        bound=selection.bound,
        myopic=tally(own, pools, myopic.choice) if myopic.choice else None,
        myopic_stuck=myopic.stuck,
        myopic_strands=myopic_strands,
        missed=missed,
        outlook=outlook,
    )
