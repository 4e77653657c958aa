"""The best schedule for an aim, by the method that suits the horizon."""

from optimizer.options import SolverOptions
from optimizer.schedule.blocks import Blocks, in_blocks
from optimizer.schedule.generation import Generation
from optimizer.schedule.horizon import Horizon, RequirementKind, Variant
from optimizer.schedule.incumbent import CLOSED_GAP, PROVEN_SHORT, Incumbent, tolerated_gap
from optimizer.schedule.master import Aim
from optimizer.schedule.pool import Pool
from optimizer.schedule.selection import FAR, Selection
from optimizer.schedule.tally import Choice
from optimizer.schedule.tonnes import is_linear_horizon, solve_in_tonnes, solve_with_coals_chosen

MOST_ROWS = 2000  # of a horizon whose linear master is solved in a few seconds
COVER_ROWS = 200  # that a larger one gains at a time
EXACT_SECONDS = 3.0  # spent on a linear schedule's last hundredths of a percent, where no gap was asked for


def _is_open(found: Incumbent) -> bool:
    """Whether a better schedule may exist."""
    return not found.exact and not (found.aim.weight and found.floor == float("inf"))


def _is_short(found: Incumbent) -> bool:
    """Whether there is no hope of a schedule that meets all requirements."""
    return bool(found.unmet) if found.aim.weight else found.floor > PROVEN_SHORT


def _by_generation(found: Incumbent, seeds: list[Choice], options: SolverOptions) -> None:
    generation = Generation(found.horizon, found.pools, found.aim, options)
    generation.converge(options.part(0.6))
    selection = Selection(generation, found.floor)
    seeds = [*seeds, found.best.choice] if found.best else seeds
    if found.is_feasible or not (found.aim.weight and generation.shortfalls):
        selection.improve(seeds)
    found.offer(selection.best.choice if selection.best else None, wins_ties=True)
    found.floor, found.exact, found.unmet = selection.floor, selection.exact, selection.unmet


def _by_blocks(found: Incumbent, blocks: Blocks, options: SolverOptions) -> None:
    """The pooled blocks give the bound, and the steady ones a schedule."""
    pooled = Generation(blocks.pooled, found.pools, found.aim, options.part(0.6))
    pooled.converge(options.part(0.35))
    found.floor, found.unmet = max(found.floor, pooled.bound), list(pooled.shortfalls)
    if found.aim.weight and pooled.shortfalls:
        return
    steady = Generation(blocks.steady, found.pools, found.aim, options.part(0.7))
    steady.converge(options.part(0.35), with_proof=False)
    if not (found.aim.weight and steady.shortfalls):
        selection = Selection(steady, found.floor)
        selection.improve([])
        found.offer(blocks.spread(selection.best.choice) if selection.best else None)


def _refine(found: Incumbent, options: SolverOptions) -> None:
    """From steady blocks to a blend for each period, unless they are near enough to the bound.

    A large horizon is worth it only under a daily cap, which holds a whole block to its heaviest day. It starts with
    few rows of its cover, and gains more until a schedule meets them all.
    """
    assert found.best
    is_large, uses = len(found.horizon.rows) > MOST_ROWS, [found.best.use]
    if is_large and not any(own.kind is RequirementKind.DAILY_SITE_CAP for own in found.horizon.requirements):
        return
    while found.gap > max(tolerated_gap(options), FAR if is_large else 0.0) and not options.expired:
        horizon = found.horizon.with_tightest_cover(COVER_ROWS, uses) if is_large else found.horizon
        relaxed = Incumbent(horizon, found.pools, found.aim)
        relaxed.offer(found.best.choice)
        relaxed.floor = found.floor
        _by_generation(relaxed, [], options)
        assert relaxed.best
        found.offer(relaxed.best.choice)
        found.floor = relaxed.floor
        found.exact = found.gap <= CLOSED_GAP
        if not found.horizon.shortfalls(relaxed.best.use):
            return
        uses.append(relaxed.best.use)


def _has_linear_blocks(found: Incumbent, blocks: Blocks, options: SolverOptions) -> bool:
    """Whether a linear program gives a schedule of steady blocks, which then stands in case the whole one is slow."""
    steady, pooled = (Incumbent(horizon, found.pools, found.aim) for horizon in (blocks.steady, blocks.pooled))
    solve_in_tonnes(steady, options)
    if steady.best and steady.is_feasible:
        solve_in_tonnes(pooled, options)
        found.offer(blocks.spread(steady.best.choice))
        found.floor = max(found.floor, pooled.floor)
    return steady.is_feasible


def search(
    horizon: Horizon, pools: dict[Variant, Pool], aim: Aim, seeds: list[Choice], options: SolverOptions
) -> Incumbent:
    found = Incumbent(horizon, pools, aim)
    for seed in seeds:
        found.offer(seed)
    if not aim.weight and found.is_feasible:
        found.floor = 0.0
        return found
    is_linear, blocks = is_linear_horizon(horizon), in_blocks(horizon)
    if is_linear and (blocks is None or _has_linear_blocks(found, blocks, options.part(0.3))):
        solve_in_tonnes(found, options.part(0.9 if blocks else 0.3))
        if blocks:
            return found
    if _is_open(found) and blocks:
        _by_blocks(found, blocks, options)
        if found.is_feasible and aim.weight:
            _refine(found, options)
        if found.is_feasible or _is_short(found) or options.expired:
            return found
    if _is_open(found):
        _by_generation(found, seeds, options.part(0.7) if is_linear else options)
    if _is_open(found) and is_linear and not (horizon.counts_changes and found.is_feasible):
        is_urged = options.gap is not None or not found.is_feasible
        solve_with_coals_chosen(found, options if is_urged else options.within(EXACT_SECONDS))
    return found
