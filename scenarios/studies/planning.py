"""From a setup to a plan."""

import math
import time
from collections.abc import Collection

from optimizer.analysis.binding import binding_limits
from optimizer.analysis.demands import Demand, MillCapacity, OneLimit, OneMillRule
from optimizer.analysis.sensitivity import without_coal_set
from optimizer.options import Activity, SolverOptions
from optimizer.problem import Goal
from optimizer.solve import Solution, Want, solve
from optimizer.startup import load_kernels
from scenarios.formulation.setup import Setup
from scenarios.studies.infeasible import add_diagnosis
from scenarios.studies.labels import demand_label, limit_label, named_shares, work_label
from scenarios.studies.results.plans import CapacityCost, Plan, StageNote, Why
from scenarios.studies.scoring import LISTED_KINDS, Scored
from scenarios.studies.why import break_even_prices, limit_prices, margin_cost

STAGES = ("bounds", "search", "proof")
MARGIN_SECONDS = 3.0  # pricing the margins is a side note, so it may not hold up the plan


def _solved(goal: Goal, solution: Solution) -> Plan:
    """A plan with what the solver knows, and no blend yet."""

    def signed(value: float | None) -> float | None:
        return goal.sign * float(value) if value is not None and math.isfinite(value) else None

    plan = Plan(status=solution.status, objective=goal.quantity.name, sense=goal.sense)
    if solution.status != "infeasible":
        plan.bound = signed(solution.bound)
    if solution.found and math.isfinite(solution.bound):
        plan.gap = (solution.best - solution.bound) / (abs(solution.best) or abs(solution.bound) or 1.0)
    plan.seconds = dict.fromkeys(STAGES, 0.0) | {stage.name: stage.seconds for stage in solution.stages}
    plan.seconds["total"] = sum(plan.seconds.values())
    plan.stages = [StageNote(stage.name, work_label(stage.work), signed(stage.best)) for stage in solution.stages]
    if plan.stages:
        plan.stages[0].bound = signed(solution.linear_bound)
    return plan


def no_plan(setup: Setup, solution: Solution, options: SolverOptions) -> Plan:
    plan = _solved(setup.problem.objectives[0], solution)
    plan.currency = setup.yard.currency
    plan.sources = list(setup.yard.origin.tables)
    plan.warnings = list(setup.warnings)
    if solution.status == "infeasible":
        add_diagnosis(plan, setup, options)
    else:
        plan.cause = "not_found"
    return plan


def _add_margin_cost(plan: Plan, setup: Setup, best: Solution, options: SolverOptions) -> None:
    cost = margin_cost(setup, best, options.within(max(MARGIN_SECONDS, plan.seconds["total"] / 2)))
    plan.margin_cost = cost.amount if cost.amount or cost.proven else None
    if not cost.proven:
        plan.leave_unfinished("margin_cost")


def _add_capacity_cost(plan: Plan, setup: Setup, best: Solution, options: SolverOptions) -> None:
    assert setup.mills
    allowed = options.within(max(MARGIN_SECONDS, plan.seconds["total"])).quiet()
    cheaper = solve(MillCapacity().dropped_from(setup.problem), allowed, best.blends)
    gain, carried = best.best - cheaper.best, setup.mills.mills.part_of_peak(cheaper.blends)
    if gain > 1e-8 * abs(best.best) and carried < 1:
        peak_load = setup.catalog.running.peak_load
        plan.capacity_cost = CapacityCost(
            shares=named_shares(setup, cheaper.blends),
            gain=gain,
            lost_percent=100 * (1 - carried),
            lost_mw=peak_load and peak_load * (1 - carried),
            proven=cheaper.proven and best.proven,
        )
    if not cheaper.proven:
        plan.leave_unfinished("capacity_cost")


def _add_alternatives(plan: Plan, setup: Setup, best: Solution, count: int, options: SolverOptions) -> None:
    """Each is the best blend on a set of coals that no earlier one has."""
    problem, last = setup.problem, best
    plan.alternatives = []
    for number in range(count):
        options.tell(Activity.FINDING_ALTERNATIVES, number / count)
        problem = without_coal_set(problem, last.blends)
        last = solve(problem, options.part(1 / (count - number)).quiet())
        if last.status == "unknown":
            plan.leave_unfinished("alternatives")
        if not last.found:
            return
        plan.alternatives.append(_solved(problem.objectives[0], last))
        Scored(setup, last.blends).describe(plan.alternatives[-1], 0)


def _add_why(plan: Plan, setup: Setup, best: Solution, options: SolverOptions) -> list[Demand]:
    """Returns the demands that were shown to cost something."""
    prices = limit_prices(setup, best, options.part(0.5))
    plan.why = Why(list(prices.values()), break_even_prices(setup, best, options))
    if not all(price.proven for price in plan.why.limits):
        plan.leave_unfinished("limit_prices")
    if not all(entry.proven for entry in plan.why.break_even):
        plan.leave_unfinished("break_even")
    return [demand for demand, price in prices.items() if price.saving_if_removed]


def _mark_binding(plan: Plan, setup: Setup, best: Solution, costly: Collection[Demand], options: SolverOptions) -> None:
    limits = setup.problem.limits
    flags = binding_limits(setup.problem, best.blends, options)
    binding = [limit for limit, flag in zip(limits, flags, strict=True) if flag or OneLimit(limit) in costly]
    labels = [limit_label(setup, limit, best.blends) for limit in binding]
    of_mills = [*costly, *([MillCapacity()] if plan.capacity_cost else [])]
    labels += [
        demand_label(setup, own) for own in dict.fromkeys(of_mills) if isinstance(own, MillCapacity | OneMillRule)
    ]
    plan.binding = [label.text for label in labels]
    plan.binding_ids = [label.id for label in labels]
    for check, limit in zip(plan.limits, (limit for limit in limits if limit.kind in LISTED_KINDS), strict=True):
        check.binding = limit in binding


def make_plan(
    setup: Setup, options: SolverOptions, *, why: bool = False, alternatives: int = 0, price_margins: bool = True
) -> Plan:
    """The time limit covers the plan first, and what is left of it goes to explaining."""
    load_kernels(options, setup.problem)
    began, options = time.perf_counter(), options.started()
    solution = solve(setup.problem, options, want=Want.ANSWER)
    if solution.found:
        plan, scored = _solved(setup.problem.objectives[0], solution), Scored(setup, solution.blends)
        scored.describe(plan, 0)
        scored.add_context(plan)
        scored.add_risk(plan, 0, options.seed)
        if price_margins:
            _add_margin_cost(plan, setup, solution, options)
        if setup.mills and setup.mills.mills.has_capacity:
            _add_capacity_cost(plan, setup, solution, options)
        if alternatives:
            _add_alternatives(plan, setup, solution, alternatives, options.part(0.4 if why else 1.0))
        costly = _add_why(plan, setup, solution, options) if why else []
        _mark_binding(plan, setup, solution, costly, options)
    else:
        plan = no_plan(setup, solution, options)
    total = time.perf_counter() - began
    plan.seconds |= {"explaining": total - plan.seconds["total"], "total": total}
    return plan
