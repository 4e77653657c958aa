"""Why this blend: what each limit and margin costs, and at what price other coals would enter."""

from dataclasses import replace

import numpy as np

from optimizer.clock import Effort
from optimizer.diagnosis import demands_of
from optimizer.problem import Limit, Problem
from optimizer.sensitivity import price_drop_to_enter
from optimizer.solve import Solution, solve
from scenarios.catalog import COSTS
from scenarios.results import BreakEven, LimitPrice
from scenarios.setup import Setup
from surrogates.margins import Guard


def _gain(problem: Problem, best: Solution, effort: Effort) -> tuple[float, bool]:
    """How much better a looser problem does, and whether that is proven."""
    looser = solve(problem, effort.quiet(), best.blends)
    gain = float(best.objectives[0, 0] - looser.objectives[0, 0])
    return gain * (gain > 1e-8 * abs(best.objectives[0, 0])), looser.proven and best.proven


def margin_cost(setup: Setup, best: Solution, effort: Effort) -> float | None:
    """None if no limit has a margin, or if time ran out before anything was learnt."""
    problem = setup.problem
    if all(limit.goal.guard == Guard() for limit in problem.limits):
        return None
    effort.tell("Pricing the safety margins")
    bare = (replace(limit, quantity=limit.quantity.without_margin()) for limit in problem.limits)
    gain, proven = _gain(replace(problem, limits=tuple(bare)), best, effort)
    return gain if gain or proven else None


def _eased(limit: Limit) -> Limit:
    """By 10 degrees, 1 % of a calorific value, or 5 % of anything else."""
    unit = limit.quantity.unit
    step = 10.0 if unit.startswith("deg") else abs(limit.level) * (0.01 if unit == "kcal/kg" else 0.05)
    return replace(limit, level=limit.level + limit.goal.sign * step)


def limit_prices(setup: Setup, best: Solution, effort: Effort) -> list[LimitPrice]:
    """For the limits and rules whose removal would help."""
    problem, prices, demands = setup.problem, [], demands_of(setup.problem)[::-1]
    for number, demand in enumerate(demands):
        effort.tell("Pricing each limit", number / len(demands))
        share = effort.part(1 / (len(demands) - number + 1))
        without = demand.dropped_from(problem)
        removed, proven = _gain(without, best, share)
        if not removed:
            continue
        eased_to = saving = None
        if len(demand.limits) == 1 and demand.limits[0].kind != "stock":
            eased = _eased(demand.limits[0])
            saving, also = _gain(
                replace(without, limits=(*without.limits, eased)), best, effort.part(1 / (len(demands) - number + 1))
            )
            eased_to, proven = eased.level, proven and also
        prices.append(LimitPrice(demand.name, eased_to, saving, removed, proven))
    return prices


def break_even_prices(setup: Setup, best: Solution, effort: Effort) -> list[BreakEven]:
    problem, goal = setup.problem, setup.problem.objectives[0]
    if goal.quantity.name not in COSTS or goal.sign < 0:
        return []
    unused, results = np.flatnonzero(best.blends.dense(len(problem.coals))[0] == 0), []
    for number, coal in enumerate(unused.tolist()):
        effort.tell("Finding break-even prices", number / len(unused))
        price = float(setup.catalog.yard.column("price")[coal])
        share = effort.part(min(1.0, 2 / (len(unused) - number))).quiet()
        drop = price_drop_to_enter(problem, float(best.objectives[0, 0]), coal, share)
        entry = price - float(drop.objectives[0, 0]) if len(drop.blends) else None
        results.append(BreakEven(problem.coals[coal], price, entry, drop.proven and best.proven))
    return sorted(results, key=lambda entry: np.inf if entry.break_even is None else entry.price - entry.break_even)
