"""Why this blend: what each limit and margin costs, and at what price other coals would enter."""

from dataclasses import replace
from functools import partial

import numpy as np

from fuels.properties import COSTS
from optimizer.analysis.demands import Demand, OneLimit, demands_of
from optimizer.analysis.sensitivity import Finding, gain_from, price_drops_to_enter
from optimizer.analysis.sharing import answers_to
from optimizer.options import Activity, SolverOptions
from optimizer.problem import NO_MARGIN, Limit, LimitKind
from optimizer.solve import Solution
from scenarios.formulation.limits import PRICED
from scenarios.formulation.setup import Setup
from scenarios.studies.labels import demand_label
from scenarios.studies.results.plans import BreakEven, LimitPrice


def margin_cost(setup: Setup, best: Solution, options: SolverOptions) -> Finding:
    """No amount if no limit has a margin."""
    problem = setup.problem
    of_mills = [limit for limits in setup.mills.limits.values() for limit in limits] if setup.mills else []
    if all(limit.goal.margin == NO_MARGIN for limit in (*problem.limits, *of_mills)):
        return Finding(None, proven=True)
    options.tell(Activity.PRICING_MARGINS)
    if problem.rules.mills:
        problem = problem.with_rules(replace(problem.rules, mills=problem.rules.mills.without_margins()))
    nominal = problem.with_limits(*(replace(own, confidence=None) for own in problem.limits))
    return gain_from(setup.problem, nominal, best, options)


def _eased(limit: Limit) -> Limit:
    """By 10 degrees, 1 % of a calorific value, or 5 % of anything else."""
    unit = limit.quantity.unit
    return limit.eased(10.0 if unit in ("degC", "degF") else abs(limit.level) * (0.01 if unit == "kcal/kg" else 0.05))


def _limit_price(setup: Setup, best: Solution, demand: Demand, options: SolverOptions) -> LimitPrice:
    without = demand.dropped_from(setup.problem)
    removed = gain_from(setup.problem, without, best, options.part(0.5))
    price = LimitPrice(demand_label(setup, demand).text, None, None, removed.amount or 0.0, removed.proven)
    if removed.amount and isinstance(demand, OneLimit) and demand.limit.kind is not LimitKind.STOCK:
        eased, notation = _eased(demand.limit), setup.notation(demand.limit)
        gain = gain_from(setup.problem, without.with_limits(*without.limits, eased), best, options)
        price = replace(price, eased_to=eased.level, saving=gain.amount, proven=price.proven and gain.proven)
        if notation.unit != eased.quantity.unit:
            price.eased_to_as_written = notation.written(eased.level)
    return price


def limit_prices(setup: Setup, best: Solution, options: SolverOptions) -> dict[Demand, LimitPrice]:
    """For the limits and rules whose removal helps, and those for which that is not settled."""
    demands, prices = demands_of(setup.problem)[::-1], {}
    answers = answers_to(demands, partial(_limit_price, setup, best), setup.problem, Activity.PRICING_LIMITS, options)
    for demand, own in zip(demands, answers, strict=True):
        unknown = LimitPrice(demand_label(setup, demand).text, None, None, 0.0, proven=False)
        prices[demand] = max(own, key=lambda price: (price.proven, price.saving_if_removed), default=unknown)
    return {demand: price for demand, price in prices.items() if price.saving_if_removed or not price.proven}


def break_even_prices(setup: Setup, best: Solution, options: SolverOptions) -> list[BreakEven]:
    """The nearest to entering first."""
    problem, goal = setup.problem, setup.problem.objectives[0]
    if goal.quantity.name not in COSTS or goal.sign < 0:
        return []
    priced = [limit for limit in problem.limits if limit.quantity.name in PRICED and limit.kind is LimitKind.STATED]
    # A price that also counts elsewhere would move more than this takes into account.
    of_mills = [limit for limits in setup.mills.limits.values() for limit in limits] if setup.mills else []
    is_exact = not any("price" in own.quantity.needs for own in (*problem.limits, *of_mills) if own not in priced)
    results = []
    for coal, drop in price_drops_to_enter(problem, best, priced, options).items():
        price = float(setup.catalog.yard["price"][coal])
        entry = None if drop.amount is None else price - drop.amount
        results.append(BreakEven(problem.coals[coal], price, entry, drop.proven and is_exact))
    return sorted(results, key=lambda entry: np.inf if entry.break_even is None else entry.price - entry.break_even)
