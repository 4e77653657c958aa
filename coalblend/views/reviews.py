"""The view of a review: a manager's page first, then each period."""

from itertools import accumulate
from typing import Any

from coalblend.views.blocks import Block, Chart, Column, Table, Text, Tone, View, titled, warnings_of
from coalblend.views.charts import GREY, Figure, colourless, date_axis, figure, line
from coalblend.views.notes import model_notes, source_lines
from coalblend.wording.names import label_with_boiler, with_limits_labelled
from coalblend.wording.reviews import against_the_plans, alarm_text, calibration_text, savings, what_was_burnt
from fuels.units import shown
from scenarios.studies.results.reviews import Drift, Review, Variance


def _split(variance: Variance | None) -> list[float | None]:
    return [variance.price, variance.quality, variance.mix] if variance else [None] * 3


def _money_columns() -> list[Column]:
    signed = [Column(name, 0, signed=True) for name in ("Above best", "Price", "Quality", "Mix")]
    return [Column("Actual", 0), Column("Planned", 0), Column("Best", 0), *signed]


def _months(review: Review) -> Table:
    rows: list[list[Any]] = []
    for own in review.months:
        costs = own.actual_cost, own.planned_cost or None, own.best_cost, own.excess_cost
        rows.append(
            [own.month, own.periods, own.tonnes, *costs, *_split(own.variance if own.planned_periods else None)]
        )
    note = "Each best blend draws on its day's stock with no thought for later, so not all the excess could be saved."
    if review.variance:
        note += " Planned, price, quality and mix are of the periods that had a plan."
    columns = [Column("Month"), Column("Periods"), Column("Tonnes (t)", 0), *_money_columns()]
    return Table(titled("cost by month", review.currency), columns, rows, note=note)


def _breaches(review: Review) -> Block:
    if not review.breaches:
        return Text("No limit was broken.", "good")
    columns = [*map(Column, ("Limit", "Periods by prediction", "Periods by measurement", "First", "Last"))]
    rows: list[list[Any]] = [
        [with_limits_labelled(own.limit), own.predicted, own.measured, own.first, own.last] for own in review.breaches
    ]
    tones: list[Tone] = ["bad" if own.measured else "warn" for own in review.breaches]
    return Table("Limits broken", columns, rows, tones=tones, note="A prediction counts with its safety margin.")


def _stock(review: Review) -> Table:
    rows: list[list[Any]] = []
    for own in review.stock:
        difference = None if own.surveyed is None else own.surveyed - own.book
        rows.append([own.coal, own.opening, own.delivered, own.burnt, own.book, own.surveyed, difference, own.date])
    tonnes = [Column(name, 0) for name in ("Opening", "Delivered", "Burnt", "Book", "Surveyed")]
    columns = [Column("Coal"), *tonnes, Column("Difference", 0, signed=True), Column("On the morning of")]
    is_overdrawn = any(own.book < -0.5 for own in review.stock)
    note = (
        "A book below zero means that a delivery is not listed, or that the stock is of a later day."
        if is_overdrawn
        else ""
    )
    return Table("Stock (t)", columns, rows, note=note, coal_rows=True)


def _drift_table(review: Review) -> Table:
    rows: list[list[Any]] = []
    for name, own in review.drift.items():
        bias = f"{own.bias:+z.1f} {shown(own.error_unit)}"
        stated = own.confidence and 100 * own.confidence
        rows.append([label_with_boiler(name), own.periods, bias, 100 * own.held, stated, own.alarm])
    columns = [*map(Column, ("Figure", "Periods", "Above prediction")), Column("Margin held (%)", 0)]
    tones: list[Tone] = ["bad" if own.alarm else "" for own in review.drift.values()]
    return Table("Measured against predicted", [*columns, Column("Stated (%)"), Column("Alarm")], rows, tones=tones)


def _excess_figure(review: Review) -> Figure:
    by_day: dict[str, float] = {}
    for period in review.periods:
        by_day[period.date] = by_day.get(period.date, 0.0) + (period.excess_cost or 0.0)
    trace = line("Above the best blends", list(by_day), list(accumulate(by_day.values())))
    return figure([trace], "Day", titled("so far", review.currency), 280, xaxis=date_axis(list(by_day), 10))


def _measured_figure(review: Review, series: str) -> Figure:
    name, _, boiler = series.partition(" ")
    periods = [own for own in review.periods if name in own.measured and name in own.predictions]
    periods = [own for own in periods if boiler in ("", own.boiler)]
    dates, predictions = [own.date for own in periods], [own.predictions[name] for own in periods]
    traces = [
        line("Measured", dates, [own.measured[name] for own in periods], 1, mode="markers"),
        line("Predicted", dates, [own.value for own in predictions], mode="lines"),
        line(
            "With margin",
            dates,
            [own.guarded for own in predictions],
            mode="lines",
            line={"color": GREY, "dash": "dot"},
        ),
    ]
    return figure(traces, "Day", titled(name, predictions[0].unit), 320, xaxis=date_axis(dates, 4))


def _control_figure(drift: Drift) -> Figure:
    dates = [day.date for day in drift.days]
    limit = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": 1,
        "y1": 1,
        "line": {"color": GREY, "dash": "dash"},
    }
    traces = [
        line("Running high", dates, [day.upper for day in drift.days], 1, mode="lines"),
        line("Running low", dates, [day.lower for day in drift.days], mode="lines"),
    ]
    axes = {"xaxis": date_axis(dates, 4), "yaxis": {"range": [0, 2.1]}}
    return figure(traces, "Day", "CUSUM (alarm above 1)", 320, shapes=[limit], **axes)


def _period_tables(review: Review) -> list[Block]:
    """One wide table for the workbook, and its parts for the page."""
    names = list(dict.fromkeys(name for period in review.periods for name in period.measured))
    predicted = [name for name in names if any(name in period.predictions for period in review.periods)]
    rows: list[list[Any]] = []
    for own in review.periods:
        blends = own.actual, own.planned, own.best
        rows.append(
            [own.date, own.shift, own.boiler, *(blend and blend.recipe for blend in blends), own.actual.total_tonnes]
            + [*(blend and blend.total_cost for blend in blends), own.excess_cost, *_split(own.variance)]
            + [own.measured.get(name) for name in names]
            + [own.predictions[name].value if name in own.predictions else None for name in predicted]
            + [with_limits_labelled(", ".join(dict.fromkeys([*own.measured_broken, *own.broken])))]
        )
    when = [Column(name) for name in ("Date", "Shift", "Boiler")]
    burnt = [*(Column(f"{name} blend") for name in ("Actual", "Planned", "Best")), Column("Tonnes (t)", 0)]
    costs = _money_columns()
    figures = [Column(f"Measured {titled(name, review.units[name])}") for name in names]
    figures += [*(Column(f"Predicted {titled(name, review.units[name])}") for name in predicted), Column("Breaks")]
    whole = Table("Periods", [*when, *burnt, *costs, *figures], rows, places=("workbook",), key=True, grouped_by=1)
    parts = {"Blends by period": burnt, titled("cost by period", review.currency): costs}
    parts |= {"Limits by period": figures} if names or review.breaches else {}
    return [whole, *(whole.part_for_page(title, [*when, *own]) for title, own in parts.items())]


def review_view(review: Review) -> View:
    alarms = [(name, own) for name, own in review.drift.items() if own.alarms]
    calibrations = (review.calibrated or {}).items()
    blocks: list[Block] = [
        Text(what_was_burnt(review), "total"),
        Text(against_the_plans(review)),
        *map(Text, savings(review)),
        *(Text(alarm_text(label_with_boiler(name), own), "bad" if own.alarm else "note") for name, own in alarms),
        _months(review),
        _breaches(review),
        _drift_table(review),
        *(Text(calibration_text(label_with_boiler(name), own)) for name, own in calibrations),
        _stock(review),
        Chart("Cost above the best blends", colourless(_excess_figure, review)),
    ]
    for name, drift in review.drift.items():
        blocks.append(Chart(label_with_boiler(name), colourless(_measured_figure, review, name), half=True))
        blocks.append(Chart(f"{label_with_boiler(name)}: control chart", colourless(_control_figure, drift), half=True))
    notes = [*source_lines(review.sources), *warnings_of(review.warnings), *model_notes(review.models)]
    return View("Review", [*blocks, *_period_tables(review), *notes])
