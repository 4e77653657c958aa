"""From a schedule's setup to its result."""

import math
import time
from itertools import product

import numpy as np

from fuels.ratio import Floats
from fuels.yard import LotKind
from optimizer.blends import Blends
from optimizer.options import SolverOptions
from optimizer.schedule.annealing import load_annealing
from optimizer.schedule.horizon import Requirement, RequirementKind
from optimizer.schedule.shortage import Short
from optimizer.schedule.solve import NotFound, Scheduled, Stuck, solve_schedule
from optimizer.startup import load_kernels
from scenarios.formulation.schedule.horizons import ScheduleSetup
from scenarios.studies.arrivals import arrivals
from scenarios.studies.infeasible import add_diagnosis
from scenarios.studies.outlooks import contract_states, look_ahead, pile_ends, shortfalls_of
from scenarios.studies.requirements import requirement_label
from scenarios.studies.results.blends import MillLoading
from scenarios.studies.results.plans import Plan
from scenarios.studies.results.schedules import Day, Failure, OneDayAtATime, Outage, Period, Schedule
from scenarios.studies.scoring import Scored


def _finite(bound: float) -> float | None:
    return bound if math.isfinite(bound) else None


def _stuck(setup: ScheduleSetup, outcome: Stuck, options: SolverOptions) -> Schedule:
    burn = setup.burns[setup.horizon.slots.index(outcome.slot)]
    failure = Failure(cause="no_blend", period=setup.supply.calendar.label(burn.period, burn.boiler), at_fault=[])
    if outcome.status == "infeasible":
        failure.no_plan = Plan(status="infeasible")
        add_diagnosis(failure.no_plan, burn.setup, options)
        failure.at_fault = failure.no_plan.conflict or []
    return Schedule(status=outcome.status, failure=failure)


def _short(setup: ScheduleSetup, outcome: Short) -> Schedule:
    calendar, shortfalls = setup.supply.calendar, shortfalls_of(outcome.shortfalls)
    failure = Failure(
        period=None if outcome.latest is None else calendar.label(outcome.latest),
        at_fault=[requirement_label(own) for own in outcome.at_fault],
        extra_tonnes={own.name: own.tonnes for own in shortfalls},
    )
    if outcome.earliest is not None and outcome.earliest != outcome.latest:
        failure.not_before = calendar.label(outcome.earliest)
    return Schedule(status="infeasible", failure=failure, shortfalls=shortfalls)


def _scored(setup: ScheduleSetup, outcome: Scheduled) -> list[tuple[Scored, int]]:
    """For each burn, its row among the blends of its setup, which are scored together. Mills follow on in time."""
    rows: dict[int, tuple[Scored, int]] = {}
    burns = setup.burns[: len(outcome.blends)]
    for own in dict.fromkeys(burn.setup for burn in burns):
        numbers = [number for number, burn in enumerate(burns) if burn.setup is own]
        scored = Scored(own, Blends.joined([outcome.blends[number] for number in numbers]))
        rows |= {number: (scored, row) for row, number in enumerate(numbers)}
    in_order = [rows[number] for number in sorted(rows)]
    last: dict[str, list[MillLoading]] = {}
    for burn, (scored, row) in zip(burns, in_order, strict=True):
        if scored.loadings:
            scored.loadings.follow(row, last.get(burn.boiler, []))
            last[burn.boiler] = scored.loadings.shares(row)
    return in_order


def _add_periods(result: Schedule, setup: ScheduleSetup, outcome: Scheduled, closing: Floats) -> None:
    calendar = setup.supply.calendar
    burnt = outcome.best.use[: len(closing), : closing.shape[1]]
    with np.errstate(divide="ignore", invalid="ignore"):
        cover = np.where(burnt > 0, (closing + burnt) / (burnt * calendar.shifts), np.inf)
    for burn, slot, blend, (scored, row) in zip(
        setup.burns, setup.horizon.slots, outcome.blends, _scored(setup, outcome), strict=False
    ):
        result.units |= scored.units
        result.models |= {f"{name} {burn.boiler}".strip(): note for name, note in scored.models.items()}
        plan = Plan(status=outcome.status)
        scored.describe(plan, row, burn.heat)
        period = Period(
            plan=plan,
            date=str(calendar.date(burn.period)),
            shift=calendar.shift(burn.period),
            boiler=burn.boiler or None,
            committed=slot.fixed is not None,
            broken=scored.broken(row),
            days_of_cover=float(cover[burn.period, slot.variant.sites[blend.ids[blend.shares > 0]]].min()),
        )
        result.periods.append(period)


def _outages(setup: ScheduleSetup) -> list[Outage]:
    calendar, burning = setup.supply.calendar, {(burn.period, burn.boiler) for burn in setup.burns}
    return [
        Outage(str(calendar.date(period)), calendar.shift(period), boiler or None)
        for period, boiler in product(range(calendar.planned), calendar.boilers)
        if (period, boiler) not in burning
    ]


def _days(setup: ScheduleSetup, use: Floats, closing: Floats) -> list[Day]:
    supply, calendar = setup.supply, setup.supply.calendar
    piles = supply.piles & (supply.arriving(0) | ~supply.yard.of_kind(LotKind.DELIVERY))
    names, days = list(supply.yard.only(piles).names), []
    for last in range(calendar.shifts - 1, calendar.planned, calendar.shifts):
        stock = np.where(last < supply.last, closing[last], 0.0)[piles]
        coal, gases = np.split(use[last + 1 - calendar.shifts : last + 1].sum(axis=0), [len(supply.yard)])
        day = Day(
            date=str(calendar.date(last)),
            stock=dict(zip(names, stock.tolist(), strict=True)),
            days_of_cover=float(stock.sum() / coal.sum()) if coal.sum() and names else None,
            emissions=dict(zip(setup.gases, gases.tolist(), strict=True)),
        )
        days.append(day)
    return days


def _compare_with_myopic(result: Schedule, setup: ScheduleSetup, outcome: Scheduled) -> None:
    myopic, most = outcome.myopic, setup.horizon.max_changes
    if outcome.myopic_stuck:
        label = setup.supply.calendar.label(outcome.myopic_stuck.period)
        result.one_day_at_a_time = OneDayAtATime(outcome="runs_out", on=label)
    elif myopic is None:
        result.one_day_at_a_time = OneDayAtATime(outcome="unknown")
    elif myopic.short or (most is not None and myopic.changes > most):
        broken = myopic.short or [Requirement(RequirementKind.MAX_CHANGES)]
        result.one_day_at_a_time = OneDayAtATime(outcome="breaks", broken=[requirement_label(own) for own in broken])
    elif outcome.myopic_strands:
        result.one_day_at_a_time = OneDayAtATime(outcome="strands")
    else:
        result.one_day_at_a_time = OneDayAtATime(outcome="costs", fuel_cost=myopic.fuel, write_off=myopic.write_off)
        result.saving = max((myopic.cost - myopic.write_off) - (outcome.best.cost - outcome.best.write_off), 0.0)


def _scheduled(setup: ScheduleSetup, outcome: Scheduled) -> Schedule:
    best, horizon, supply = outcome.best, setup.horizon, setup.supply
    result = Schedule(
        status=outcome.status,
        total_cost=best.cost,
        bound=_finite(outcome.bound),
        gap=_finite((best.cost - outcome.bound) / abs(best.cost or 1.0)),
        changes=best.changes,
        change_cost=best.changes * horizon.change_cost,
        fuel_cost=best.fuel,
        write_off=max(best.write_off, 0.0),
        look_ahead=look_ahead(setup, outcome.outlook, best) if outcome.outlook else None,
        missed=[requirement_label(own) for own in outcome.missed],
        outages=_outages(setup),
        deliveries=arrivals(setup),
        pile_ends=pile_ends(setup, best),
        contracts=contract_states(setup, best),
    )
    burnt = best.use[: horizon.planned, : len(supply.yard)].cumsum(axis=0)
    closing = np.maximum(supply.supplied[: horizon.planned] - burnt, 0.0)
    _add_periods(result, setup, outcome, closing)
    result.days = _days(setup, best.use, closing)
    _compare_with_myopic(result, setup, outcome)
    return result


def make_schedule(setup: ScheduleSetup, options: SolverOptions) -> Schedule:
    load_kernels(options, next((slot.variant.problem for slot in setup.horizon.slots), None))
    load_annealing()
    began, options = time.perf_counter(), options.started()
    match outcome := solve_schedule(setup.horizon, options):
        case Scheduled():
            result = _scheduled(setup, outcome)
        case Stuck():
            result = _stuck(setup, outcome, options)
        case Short():
            result = _short(setup, outcome)
        case NotFound():
            result = Schedule(
                status="unknown", bound=_finite(outcome.bound), shortfalls=shortfalls_of(outcome.shortfalls)
            )
    result.currency = setup.supply.yard.currency
    result.sources = [*setup.supply.yard.origin.tables, *(own.sheet.table.grid.title for own in setup.tables)]
    result.warnings = list(setup.warnings)
    result.seconds = {"total": time.perf_counter() - began}
    return result
