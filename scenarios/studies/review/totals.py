"""A review's periods, summed up: by month, by limit, by pile, and as a saving."""

import datetime as dt
from itertools import groupby

import numpy as np

from fuels.errors import Faults, InputError
from fuels.sheets.sheet import Sheet
from scenarios.formulation.review.occasions import ReviewSetup
from scenarios.studies.results.reviews import Breach, Burnt, Month, Reviewed, Saving, StockCheck, Variance

FOLLOWED = 5.0  # points of share that may have gone to other coals than the plan's


def variance_of(periods: list[Reviewed]) -> Variance:
    return sum((own.variance for own in periods if own.variance), Variance())


def months_of(periods: list[Reviewed]) -> list[Month]:
    months = []
    for month, members in groupby(periods, lambda period: period.date[:7]):
        own = list(members)
        planned = [period.planned for period in own if period.planned]
        months.append(
            Month(
                month=month,
                periods=len(own),
                tonnes=sum(period.actual.total_tonnes for period in own),
                heat=sum(period.heat for period in own),
                mwh=sum(period.mwh or 0.0 for period in own) or None,
                actual_cost=sum(period.actual.total_cost for period in own),
                planned_periods=len(planned),
                planned_cost=sum(plan.total_cost for plan in planned),
                best_cost=sum((period.best or period.actual).total_cost for period in own),
                excess_cost=sum(period.excess_cost or 0.0 for period in own),
                variance=variance_of(own),
            )
        )
    return months


def breaches_of(periods: list[Reviewed]) -> list[Breach]:
    breaches: dict[str, Breach] = {}
    for period in periods:
        for limit in dict.fromkeys([*period.broken, *period.measured_broken]):
            breach = breaches.setdefault(limit, Breach(limit, 0, 0, period.date, period.date))
            breach.predicted += limit in period.broken
            breach.measured += limit in period.measured_broken
            breach.last = period.date
    return list(breaches.values())


def _follows_its_plan(period: Reviewed) -> bool:
    actual, planned = period.actual.shares, period.planned.shares if period.planned else {}
    return sum(max(share - planned.get(coal, 0.0), 0.0) for coal, share in actual.items()) <= FOLLOWED


def _over_unplanned(followed: list[Reviewed], others: list[Reviewed]) -> float | None:
    """What the periods that followed a plan would have cost more, had they been as far from the best as the others."""

    def totals(periods: list[Reviewed]) -> tuple[float, float]:
        judged = [(own.actual.total_cost, own.best.total_cost) for own in periods if own.best]
        return sum(actual for actual, _ in judged), sum(best for _, best in judged)

    (actual, best), (other_actual, other_best) = totals(followed), totals(others)
    return best * other_actual / other_best - actual if best and other_best else None


def saving_of(review: ReviewSetup, periods: list[Reviewed], first_blend: list[tuple[Burnt, bool]]) -> Saving:
    """`first_blend` holds that blend for each period's heat, and whether it misses a limit then."""
    ledger, followed = review.ledger, [own for own in periods if _follows_its_plan(own)]
    needed = np.zeros(len(review.yard))
    for coal in periods[0].actual.tonnes:
        needed[review.yard.index(coal)] = sum(burnt.tonnes[coal] for burnt, _ in first_blend)
    first, stop = int(ledger.days[0]), int(ledger.days[-1]) + 1
    at_hand = ledger.by_coal(ledger.opening.tonnes + ledger.delivered(first, stop))
    runs_out = ledger.by_coal(needed) > np.maximum(at_hand, ledger.by_coal(ledger.burnt_between(first, stop))) + 1
    return Saving(
        followed=len(followed),
        over_unplanned=_over_unplanned(followed, [own for own in periods if not _follows_its_plan(own)]),
        first_blend=periods[0].actual.shares,
        over_first_blend=sum(own.total_cost for own, _ in first_blend) - sum(own.actual.total_cost for own in periods),
        first_blend_breaks=sum(breaks for _, breaks in first_blend),
        first_blend_lacks=list(review.yard.only(runs_out).names),
    )


def _surveys(review: ReviewSetup, sheet: Sheet | None) -> dict[tuple[int, int], float]:
    """Tonnes by pile and day. Without a table of them, the stock that the planner wrote into the yard."""
    ledger, yard = review.ledger, review.yard
    if sheet is None:
        counted = ((count.day, ledger.by_coal(count.tonnes).tolist()) for count in ledger.counts)
        return {(pile, day): own for day, tonnes in counted for pile, own in enumerate(tonnes)}
    if "coal" not in sheet.cells:
        raise InputError.of([sheet.why_absent("coal")])
    sheet.require("stock")
    surveys: dict[tuple[int, int], float] = {}
    faults, dates = Faults(), sheet.required_times().astype("M8[D]").tolist()
    for row, (coal, date) in enumerate(zip(sheet.texts("coal"), dates, strict=True)):
        with faults.catching(sheet.table.place(row)):
            key = int(ledger.pile_of[yard.index(coal)]), date.toordinal()
            surveys[key] = surveys.get(key, 0.0) + float(sheet["stock"][row])
    faults.raise_any()
    return surveys


def stock_checks(review: ReviewSetup, sheet: Sheet | None) -> list[StockCheck]:
    """The book of each coal that moved, against its last survey within the burns' days or on the morning after."""
    ledger, checks = review.ledger, []
    surveys, start, end = _surveys(review, sheet), ledger.opening, int(ledger.days[-1]) + 1
    worked_back_from = ledger.counts[0].day if sheet is None else None  # that count agrees by construction
    for pile in np.unique(ledger.pile_of).tolist():
        days = [day for own, day in surveys if own == pile and start.day < day <= end and day != worked_back_from]
        day = max(days, default=end)
        opening = surveys.get((pile, start.day), float(ledger.by_coal(start.tonnes)[pile]))
        delivered = float(ledger.by_coal(ledger.delivered(start.day, day))[pile])
        burnt = float(ledger.by_coal(ledger.burnt_between(start.day, day))[pile])
        if np.isfinite(opening) and (delivered or burnt or (days and surveys[pile, day] != opening)):
            checks.append(
                StockCheck(
                    coal=review.yard.names[pile],
                    date=str(dt.date.fromordinal(day)),
                    opening=opening,
                    delivered=delivered,
                    burnt=burnt,
                    book=opening + delivered - burnt,
                    surveyed=surveys[pile, day] if days else None,
                )
            )
    return checks
