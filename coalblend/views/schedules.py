"""The view of a schedule."""

from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING, Any

from coalblend.views.blocks import (
    SCREEN,
    Block,
    Chart,
    Column,
    Table,
    Text,
    View,
    formatted,
    label,
    titled,
    warnings_of,
)
from coalblend.views.charts import Figure, Palette, coal_traces, figure
from coalblend.views.comparisons import change_tables
from coalblend.views.exports import export_table
from coalblend.views.notes import model_notes
from coalblend.views.plans import STATUS_TONES
from fuels.units import shown

if TYPE_CHECKING:
    from scenarios.schedule.results import Period, Schedule


def _tightest(period: "Period") -> str:
    checks = [check for check in period.limits if check.slack is not None and check.level]
    check = min(checks, key=lambda check: (check.slack or 0) / abs(check.level), default=None)
    return f"{label(check.name)} {formatted(check.slack)} {shown(check.unit)}" if check else ""


def _stretches(result: "Schedule") -> Table:
    """Consecutive periods with one order share a row."""
    rows = []
    ordered = sorted(result.periods, key=lambda period: period.boiler or "")
    for _, members in groupby(
        ordered, lambda period: (period.boiler, period.shares, period.heat, period.committed, _tightest(period))
    ):
        own = list(members)
        first, cover = own[0], min(period.days_of_cover or float("inf") for period in own)
        rows.append(
            [
                first.label,
                len(own),
                first.recipe + " (held)" * first.committed,
                first.total_tonnes,
                first.cost_per_gj,
                _tightest(first),
                cover,
            ]
        )
    columns = [
        Column("From"),
        Column("Periods"),
        Column("Blend"),
        Column("Each (t)", 0),
        Column(titled("cost", f"{result.currency}/GJ"), 3),
        Column("Least headroom"),
        Column("Cover (days)", 1),
    ]
    return Table("Schedule", columns, rows, places=("screen", "page"))


def _by_day(palette: Palette, dates: list[str], amounts: list[dict[str, float]], title: str) -> Figure:
    dates_axis = {"type": "date", "tickformat": "%d %b", "dtick": 86_400_000 * max(len(dates) // 14, 1)}
    return figure(
        coal_traces(palette, dates, amounts, "t", "column"),
        "Day",
        title,
        barmode="stack",
        xaxis=dates_axis,
        showlegend=True,
    )


def schedule_view(result: "Schedule") -> View:
    if not result.periods:
        return View(
            "Schedule", [Text(f"{result.status.capitalize()}. {result.reason}", "bad"), *warnings_of(result.warnings)]
        )
    periods, days, currency = result.periods, result.days, result.currency
    dates, burnt = [day.date for day in days], {day.date: Counter[str]() for day in days}
    for period in periods:
        burnt[period.date].update(period.tonnes or {})
    proof = (
        "proven least"
        if result.status == "optimal"
        else "no bound is known"
        if result.gap is None
        else f"within {result.gap:.2%} of the least possible"
    )
    extras = "".join(
        f" It includes {amount:,.0f} {what}."
        for amount, what in ((result.change_cost, "for changes"), (result.write_off, "for coal past its use-by date"))
        if amount > 0.5
    )
    piles, gases = list(days[0].stock), list(days[0].emissions)
    stock = (
        [[day.date, *day.stock.values(), day.days_of_cover, *day.emissions.values()] for day in days]
        if piles or gases
        else []
    )
    lead: dict[str, list[Any]] = {
        "Date": [p.date for p in periods],
        "Shift": [p.shift for p in periods],
        "Boiler": [p.boiler for p in periods],
        "Heat (GJ)": [p.heat for p in periods],
        "Cover (days)": [p.days_of_cover for p in periods],
    }
    blocks: list[Block] = [
        Text(
            " ".join(f"Total cost {result.total_cost:,.0f} {currency}".split())
            + f", {proof}, with {result.changes} change{'s' * (result.changes != 1)} of blend.{extras}",
            STATUS_TONES["optimal" if (result.gap or 0) < 0.01 and result.gap is not None else result.status],
        ),
        Text(result.day_by_day),
        _stretches(result),
        Chart("Burn", lambda palette: _by_day(palette, dates, [dict(own) for own in burnt.values()], "Burnt (t)")),
        *(
            [
                Chart(
                    "Stock",
                    lambda palette: _by_day(
                        palette, dates, [day.stock for day in days], "Stock at the end of the day (t)"
                    ),
                )
            ]
            if piles
            else []
        ),
        export_table("Periods", {name: column for name, column in lead.items() if any(column)}, periods, result.units),
        Table(
            "Stock by day",
            [
                Column("Date"),
                *(Column(f"{pile} (t)", 0) for pile in piles),
                Column("Cover (days)", 1),
                *(Column(titled(gas, "t"), 1) for gas in gases),
            ],
            stock,
            places=("page", "workbook"),
        ),
        Text(
            "Closing stock (t): " + ", ".join(f"{pile} {tonnes:,.0f}" for pile, tonnes in days[-1].stock.items()) + "."
            if piles
            else "",
            "note",
            SCREEN,
        ),
    ]
    if since := result.since_last:
        blocks += [
            Text(
                f"Since the run {since.run}: {len(since.blends)} periods have a new blend, and the cost of "
                f"those in both runs has changed by {since.cost_change:+,.0f}{f' {currency}'.rstrip()}."
            ),
            *change_tables("Changed inputs", since.inputs),
            *change_tables("Changed blends", since.blends),
        ]
    return View("Schedule", [*blocks, *warnings_of(result.warnings), *model_notes(result.models)])
