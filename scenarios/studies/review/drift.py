"""A review's measurements against its predictions."""

import datetime as dt
from dataclasses import dataclass

import numpy as np

from fuels.properties import LOAD
from fuels.ratio import Floats
from scenarios.formulation.forecasts import Forecaster, Learnt
from scenarios.formulation.review.occasions import ReviewSetup
from scenarios.studies.results.reviews import Drift, DriftAlarm, DriftDay, Reviewed
from surrogates.drift import control_chart, residuals_of
from surrogates.records.dataset import Dataset, says_simulated

UNIX_EPOCH = dt.date(1970, 1, 1)


@dataclass(frozen=True)
class Series:
    """The periods in which one predicted figure was measured. `held` is the part in which its margin held."""

    forecaster: Forecaster
    data: Dataset
    predicted: Floats
    held: float
    confidence: float | None


def _inputs(review: ReviewSetup, periods: list[int], names: list[str]) -> dict[str, Floats]:
    """Properties of the blends as burnt."""
    values = np.full((len(names), len(periods)), np.nan)
    for column, occasion in enumerate(review.occasions[period] for period in periods):
        catalog, coals = occasion.setup.catalog, occasion.burnt > 0
        for row, name in enumerate(names):
            ratio, tonnes = catalog.yard.mixed(name), occasion.burnt[coals]
            mixed = ratio.top[coals] @ tonnes / (ratio.bottom[coals] @ tonnes)
            values[row, column] = (catalog.running.load or np.nan) if name == LOAD else mixed
    return {name: own for name, own in zip(names, values, strict=True) if np.isfinite(own).all()}


def _series(review: ReviewSetup, results: list[Reviewed], name: str, periods: list[int], with_inputs: bool) -> Series:
    setup, sheet = review.occasions[periods[-1]].setup, review.sheet.table.sheet
    forecaster, sign = setup.catalog.forecasters[name], setup.catalog.forecast(name).usual_sign
    predictions = [results[period].predictions[name] for period in periods]
    measured = np.array([results[period].measured[name] for period in periods])
    needs = forecaster.predictor.needs if isinstance(forecaster, Learnt) else ["sulfur", "gcv"]
    data = Dataset(
        name=sheet.table.grid.title,
        target=name,
        unit=predictions[0].unit,
        values=_inputs(review, periods, needs) if with_inputs else {},
        measured=measured,
        at_least=np.zeros(len(periods), bool),
        times=review.sheet.dates[periods],
        simulated=says_simulated(sheet),
    )
    limits = [limit for limit in setup.notations if limit.quantity.name == name and limit.sign == sign]
    held = sign * measured <= sign * np.array([own.guarded for own in predictions])
    confidence = limits[0].confidence if limits else setup.scenario.confidence
    return Series(forecaster, data, np.array([own.value for own in predictions]), float(held.mean()), confidence)


def series_of(review: ReviewSetup, results: list[Reviewed], with_inputs: bool) -> dict[str, Series]:
    """Where several boilers were measured, each has its own series, under a name such as "sox Unit 1"."""
    periods: dict[tuple[str, str], list[int]] = {}
    for period, result in enumerate(results):
        for name, prediction in result.predictions.items():
            if name in result.measured and prediction.value > 0:
                periods.setdefault((name, result.boiler or ""), []).append(period)
    has_one_boiler = len({boiler for _, boiler in periods}) == 1
    return {
        name if has_one_boiler else f"{name} {boiler}": _series(review, results, name, own, with_inputs)
        for (name, boiler), own in periods.items()
    }


def drift_of(series: Series) -> Drift:
    data = series.data
    assert data.times is not None
    days, residuals = data.times.astype(np.int64), residuals_of(data.measured, series.predicted, data.is_relative)
    chart = control_chart(days, residuals, data.is_relative)

    def error(residual: float) -> float:
        return float(100 * np.expm1(residual) if data.is_relative else residual)

    def date(day: int) -> str:
        return str(UNIX_EPOCH + dt.timedelta(day))

    alarms = []
    for own in chart.alarms:
        shift = error(residuals[(own.began <= days) & (days <= own.last)].mean())
        alarms.append(DriftAlarm(date(own.began), date(own.raised), date(own.last), shift))
    points = zip(chart.days.tolist(), chart.means.tolist(), (chart.sums / chart.limit).tolist(), strict=True)
    return Drift(
        alarm=chart.standing is not None,
        periods=len(data),
        bias=error(residuals.mean()),
        error_unit="%" if data.is_relative else data.unit,
        held=series.held,
        confidence=series.confidence,
        alarms=sorted(alarms, key=lambda alarm: alarm.last),
        days=[DriftDay(date(day), error(mean), *sums) for day, mean, sums in points],
    )
