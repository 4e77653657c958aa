"""From a scenario with a `schedule` to the schedule."""

import math
import time
from functools import partial

import numpy as np

from fuels.errors import InputError, Problems, listing
from fuels.yard import Yard
from optimizer.clock import Effort
from optimizer.schedule.horizon import Horizon
from optimizer.schedule.solve import Outcome, solve_schedule
from optimizer.startup import load_kernels
from scenarios.describe import Evaluations
from scenarios.document import Document
from scenarios.infeasible import explain_infeasible
from scenarios.schedule.calendar import Burn, Calendar, burns_of, day_of
from scenarios.schedule.horizons import horizon_of
from scenarios.schedule.results import Day, Failure, Period, Schedule
from scenarios.schedule.supply import Supply, supply_of
from scenarios.setup import Setup, build, scenario_of


def _mend(fault: str, amount: float) -> str:
    if fault.startswith("stock of"):
        return f"{math.ceil(amount):,} t more {fault.removeprefix('stock of ')}"
    return f"the {fault} eased by {math.ceil(amount * 100) / 100:,g} t"


def _explain(
    result: Schedule, outcome: Outcome, horizon: Horizon, burns: list[Burn], calendar: Calendar, effort: Effort
) -> None:
    if outcome.stuck:
        burn = burns[horizon.slots.index(outcome.stuck)]
        label, faults = f"{calendar.label(burn.period)} {burn.boiler}".strip(), list[str]()
        if outcome.stuck.fixed is not None:
            faults = Evaluations(burn.setup, outcome.stuck.fixed)[0].broken
            result.reason = (
                f"The blend committed for {label} breaks {listing(faults)}. Release it (--hold 0), or ease the limit."
            )
        elif outcome.status == "infeasible":
            found = explain_infeasible(burn.setup, effort)
            faults, result.reason = (
                found["conflict"],
                f"No blend suits {label}, whatever the stock. {found['reason']}",
            )
        else:
            result.reason = f"No blend was found for {label} in the time allowed."
        result.failure = Failure(label, faults, {})
        return
    mend = " and ".join(_mend(fault, amount) for fault, amount in outcome.short.items())
    if outcome.status == "unknown":
        result.reason = "No schedule was found, and none was proven impossible." + f" The nearest needs {mend}." * bool(
            mend
        )
        return
    first = None if outcome.first_failure is None else calendar.label(outcome.first_failure)
    faults = outcome.first_faults or ["max_changes"]
    result.failure = Failure(
        first, faults, {fault.removeprefix("stock of "): amount for fault, amount in outcome.short.items()}
    )
    when = (
        f"The first period that fails is {first}"
        if first
        else "Every period can be fuelled, but the end of the horizon fails"
    )
    result.reason = f"{when}, on the {listing(faults)}." + f" The whole schedule would fit with {mend}." * bool(mend)


def _describe(result: Schedule, outcome: Outcome, horizon: Horizon, burns: list[Burn], supply: Supply) -> None:
    assert outcome.best
    best, calendar, names = outcome.best, supply.calendar, supply.yard.names
    burnt = best.use[:, : len(names)]
    closing = np.maximum(supply.supplied - burnt.cumsum(axis=0), 0.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        cover = np.where(burnt > 0, (closing + burnt) / (burnt * calendar.shifts), np.inf)
    scored: dict[tuple[int, int], Evaluations] = {}
    for burn, slot, blend, number in zip(burns, horizon.slots, outcome.blends, best.choice, strict=True):
        if (key := (id(burn.setup), number)) not in scored:
            scored[key] = Evaluations(burn.setup, blend)
            shared = scored[key].fields(0)
            result.units |= shared["units"]
            result.models |= {f"{name} {burn.boiler}".strip(): note for name, note in shared["models"].items()}
        result.periods.append(
            Period(
                **scored[key].fields(0, context=False, heat=burn.heat),
                status=outcome.status,
                date=str(calendar.date(burn.period)),
                shift=burn.period % calendar.shifts + 1 if calendar.shifts > 1 else None,
                boiler=burn.boiler or None,
                committed=slot.fixed is not None,
                days_of_cover=float(cover[burn.period, slot.variant.sites[blend.ids[blend.shares > 0]]].min()),
            )
        )
    piles = np.isfinite(supply.supplied[0])
    for last in range(calendar.shifts - 1, len(calendar), calendar.shifts):
        stock, used = (
            np.where(last < supply.last, closing[last], 0.0),
            best.use[last + 1 - calendar.shifts : last + 1].sum(axis=0),
        )
        total = used[: len(names)].sum()
        result.days.append(
            Day(
                str(calendar.date(last)),
                {name: float(stock[coal]) for coal, name in enumerate(names) if piles[coal]},
                float(stock[piles].sum() / total) if total and piles.any() else None,
                dict(zip(supply.gases, used[len(names) :].tolist(), strict=True)),
            )
        )
    result.total_cost, result.changes, result.change_cost = (
        best.cost,
        best.changes,
        best.changes * horizon.change_cost,
    )
    result.write_off = max(float(horizon.fixed_cost - best.use.sum(axis=0) @ horizon.credit), 0.0)
    result.gap = (best.cost - outcome.bound) / abs(best.cost or 1.0) if math.isfinite(outcome.bound) else None
    myopic, most = outcome.myopic, horizon.max_changes
    if outcome.myopic_stuck:
        result.day_by_day = (
            f"Planning one day at a time would run out of usable coal on {calendar.label(outcome.myopic_stuck.period)}."
        )
    elif myopic is None:
        result.day_by_day = "There was no time to compare with planning one day at a time."
    elif myopic.short or (most is not None and myopic.changes > most):
        result.day_by_day = f"Planning one day at a time would break the {listing(myopic.short) or 'cap on changes'}."
    else:
        result.saving = max(myopic.cost - best.cost, 0.0)
        share = result.saving / abs(best.cost or 1)
        result.day_by_day = f"Planning one day at a time would cost {result.saving:,.0f} more ({share:.2%})."


def prepare(document: Document, case: str | None) -> tuple[Setup, list[Burn], Supply, Horizon]:
    """Read and check all of a schedule's inputs."""
    scenario, where, problems = scenario_of(document, case), partial(document.where, case=case), Problems()
    spec = scenario.schedule
    if spec is None:
        raise InputError(
            f"{document.name}: there is no `schedule`. Add one, such as `schedule: {{start: 2027-01-04, days: 14}}`."
        )
    with problems.catching(where(("schedule", "start"))):
        calendar = Calendar(day_of(spec.start), spec.days, spec.shifts)
    problems.raise_any()
    burns = burns_of(document, case, scenario, calendar)
    base = build(document, case, {"heat": None, "limits": dict.fromkeys(scenario.limits)}, only=())
    supply = supply_of(document, spec, base.whole, calendar, burns, where)
    return base, burns, supply, horizon_of(spec, burns, supply, where)


def make_schedule(document: Document, case: str | None, effort: Effort) -> tuple[Schedule, Yard]:
    """The schedule, and the yard that it started from."""
    base, burns, supply, horizon = prepare(document, case)
    load_kernels(effort)
    began, effort = time.perf_counter(), effort.started()
    outcome = solve_schedule(horizon, effort)
    result = Schedule(
        status=outcome.status,
        bound=outcome.bound if math.isfinite(outcome.bound) else None,
        currency=base.whole.sheet.currency,
        warnings=[*base.warnings, *supply.warnings],
    )
    if outcome.best:
        _describe(result, outcome, horizon, burns, supply)
    else:
        _explain(result, outcome, horizon, burns, supply.calendar, effort)
    result.seconds = {"total": time.perf_counter() - began}
    return result, base.whole
