"""From a review's setup to its result."""

import time

import numpy as np

from fuels.sheets.sheet import Sheet
from optimizer.options import Activity, SolverOptions
from scenarios.formulation.review.occasions import ReviewSetup
from scenarios.formulation.setup import Setup
from scenarios.studies.results.blends import ModelNote
from scenarios.studies.results.reviews import Review, Reviewed
from scenarios.studies.review.best import BestBlends
from scenarios.studies.review.drift import drift_of, series_of
from scenarios.studies.review.periods import actual_burns, burnt_for, missed_limits
from scenarios.studies.review.totals import breaches_of, months_of, saving_of, stock_checks, variance_of


def _add_best_blends(review: ReviewSetup, results: list[Reviewed], options: SolverOptions) -> list[str]:
    """Returns warnings. The time limit is for each period."""
    best, done = BestBlends(options.quiet()), 0
    for occasion, result in zip(review.occasions, results, strict=True):
        if options.cancel.is_set():
            break
        options.tell(Activity.REVIEWING, done / len(results))
        setup, output = occasion.setup, result.mwh or result.heat
        if (shares := best.shares(setup, review.output(setup), occasion.available / output)) is not None:
            result.best = burnt_for(review, setup, shares, output)
            result.excess_cost = result.actual.total_cost - result.best.total_cost
        done += 1
    without = sum(result.best is None for result in results[:done])
    counts = {
        "No blend was found that meets the limits in {} of the periods, which count for no excess.": without,
        "In {} of the searches, the best blend is not proven.": best.unproven,
        "Stopped before the last {} periods had their best blend.": len(results) - done,
    }
    return [text.format(f"{count:,}") for text, count in counts.items() if count]


def make_review(review: ReviewSetup, surveys: Sheet | None, options: SolverOptions) -> Review:
    began, stock = time.perf_counter(), stock_checks(review, surveys)
    periods_of: dict[Setup, list[int]] = {}
    for period, occasion in enumerate(review.occasions):
        periods_of.setdefault(occasion.setup, []).append(period)
    by_period: dict[int, Reviewed] = {}
    first_blend, units, models = [], dict[str, str](), dict[str, ModelNote]()
    for setup, periods in periods_of.items():
        shares = np.array([review.first_blend.get(coal, 0.0) for coal in setup.problem.coals])
        scored, own = actual_burns(review, periods, shares)
        by_period |= dict(zip(periods, own, strict=True))
        breaks = bool(missed_limits(scored, len(periods)))
        first_blend += [(burnt_for(review, setup, shares, one.mwh or one.heat), breaks) for one in own]
        units, models = units | scored.units, models | scored.models
    results = [by_period[period] for period in range(len(by_period))]
    warnings = _add_best_blends(review, results, options)
    sheet, drift = review.sheet, series_of(review, results, with_inputs=False)
    if idle := sheet.measured.keys() - units.keys() - {"heat", "load"}:
        warnings.append(
            f"{sheet.table.sheet.name}: the scenario has no figure to set {', '.join(sorted(idle))} against."
        )
    return Review(
        periods=results,
        months=months_of(results),
        actual_cost=sum(own.actual.total_cost for own in results),
        excess_cost=sum(own.excess_cost or 0.0 for own in results),
        variance=variance_of(results) if any(own.planned for own in results) else None,
        saving=saving_of(review, results, first_blend),
        breaches=breaches_of(results),
        stock=stock,
        drift={name: drift_of(series) for name, series in drift.items()},
        at_equal="MWh" if review.is_electric else "GJ",
        interrupted=options.cancel.is_set(),
        currency=review.yard.currency,
        seconds={"total": time.perf_counter() - began},
        units=units,
        models=models,
        sources=[*review.yard.origin.tables, *(own.table.grid.title for own in (sheet.table.sheet, surveys) if own)],
        warnings=[*review.warnings, *warnings],
    )
