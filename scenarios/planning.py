"""From a checked scenario to a plan."""

import math
import time
from dataclasses import replace
from typing import Any

from optimizer.clock import Effort
from optimizer.problem import Problem
from optimizer.sensitivity import binding_limits, without_coal_set
from optimizer.solve import Solution, solve
from optimizer.startup import load_kernels
from scenarios.describe import Evaluations, limit_text
from scenarios.infeasible import explain_infeasible
from scenarios.results import Plan, StageNote, Why
from scenarios.risk import risks
from scenarios.setup import Setup
from scenarios.why import break_even_prices, limit_prices, margin_cost

STAGES = ("bounds", "search", "proof")
NONE_FOUND = "No blend was found, and none was proven impossible. Allow more time, or ease the limits."
MARGIN_SECONDS = 3.0  # pricing the margins is a side note, so it may not hold up the plan


def solver_fields(problem: Problem, solution: Solution) -> dict[str, Any]:
    """The fields of a plan that the solver knows, for the first objective."""
    goal = problem.objectives[0]

    def signed(value: float | None) -> float | None:
        return goal.sign * float(value) if value is not None and math.isfinite(value) else None

    gap = None
    if len(solution.blends) and math.isfinite(solution.bound):
        best = float(solution.objectives[0, 0])
        gap = (best - solution.bound) / (abs(best) or abs(solution.bound) or 1.0)
    seconds = dict.fromkeys(STAGES, 0.0) | {stage.name: stage.seconds for stage in solution.stages}
    return {
        "status": solution.status,
        "objective": goal.quantity.name,
        "sense": goal.sense,
        "bound": None if solution.status == "infeasible" else signed(solution.bound),
        "gap": gap,
        "seconds": seconds | {"total": sum(seconds.values())},
        "stages": [
            StageNote(
                stage.name,
                stage.work,
                signed(stage.best),
                signed(solution.linear_bound) if stage.name == "bounds" else None,
            )
            for stage in solution.stages
        ],
    }


def no_plan(setup: Setup, solution: Solution, effort: Effort) -> Plan:
    reason = explain_infeasible(setup, effort) if solution.status == "infeasible" else {"reason": NONE_FOUND}
    currency = setup.whole.sheet.currency
    return Plan(**solver_fields(setup.problem, solution), **reason, currency=currency, warnings=list(setup.warnings))


def _mark_binding(plan: Plan, setup: Setup, solution: Solution, also: set[str]) -> None:
    limits = setup.problem.limits
    flags = [
        flag or str(limit) in also
        for flag, limit in zip(binding_limits(setup.problem, solution.blends), limits, strict=True)
    ]
    plan.binding = [
        limit_text(setup, limit, solution.blends) for limit, flag in zip(limits, flags, strict=True) if flag
    ]
    listed = [flag for limit, flag in zip(limits, flags, strict=True) if limit.kind in ("limit", "share")]
    for check, flag in zip(plan.limits, listed, strict=True):
        check.binding = bool(flag)


def _alternatives(setup: Setup, best: Solution, count: int, effort: Effort) -> list[Plan]:
    """Each is the best blend on a set of coals that no earlier one has."""
    problem, last, plans = setup.problem, best, []
    for number in range(count):
        effort.tell("Finding alternatives", number / count)
        problem = without_coal_set(problem, last.blends)
        last = solve(problem, effort.part(1 / (count - number)).quiet())
        if not len(last.blends):
            break
        plans.append(Plan(**Evaluations(setup, last.blends).fields(0, context=False), **solver_fields(problem, last)))
    return plans


def make_plan(
    setup: Setup, effort: Effort, *, why: bool = False, alternatives: int = 0, price_margins: bool = True
) -> Plan:
    """The time limit covers the plan first, and what is left of it goes to explaining."""
    load_kernels(effort)
    began, effort = time.perf_counter(), effort.started()
    solution = solve(setup.problem, effort)
    if not len(solution.blends):
        plan = no_plan(setup, solution, effort)
    else:
        plan = Plan(**Evaluations(setup, solution.blends).fields(0), **solver_fields(setup.problem, solution))
        plan.risk = risks(setup, solution.blends, effort.seed)
        if price_margins and effort.left > 0:
            brief = replace(effort, time_limit=max(MARGIN_SECONDS, plan.seconds["total"] / 2)).started()
            plan.margin_cost = margin_cost(setup, solution, brief)
        if alternatives:
            plan.alternatives = _alternatives(setup, solution, alternatives, effort.part(0.4 if why else 1.0))
        if why:
            plan.why = Why(limit_prices(setup, solution, effort.part(0.5)), break_even_prices(setup, solution, effort))
        _mark_binding(plan, setup, solution, {price.limit for price in plan.why.limits} if plan.why else set())
    total = time.perf_counter() - began
    plan.seconds |= {"explaining": total - plan.seconds["total"], "total": total}
    return plan
