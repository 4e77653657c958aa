"""The view of a schedule."""

from collections import Counter
from typing import Any

from coalblend.views.blocks import FILES, SCREEN, Block, Chart, Column, Table, Text, View, titled, warnings_of
from coalblend.views.charts import Figure, Palette, coal_traces, date_axis, figure
from coalblend.views.comparisons import change_tables, input_name
from coalblend.views.exports import export_table
from coalblend.views.notes import model_notes, source_lines
from coalblend.views.orders import changed_stretches, every_order, mill_orders, stretches, todays_order
from coalblend.wording.schedules import alerts, cause_text, stock_outlook
from fuels.errors import listing
from scenarios.studies.results.schedules import Schedule, SinceLast

NEAR_ENOUGH = 0.01  # a gap under this is shown as good
SHOWN_ENDS = 20
PILES_ACROSS = 8  # that a sheet of paper takes


def _amount(number: str, currency: str) -> str:
    return f"{number} {currency}".strip()


def _verdict(result: Schedule) -> Text:
    if result.status == "optimal":
        proof = "proven least"
    else:
        proof = "no bound is known" if result.gap is None else f"within {result.gap:.2%} of the least possible"
    total = _amount(f"{result.total_cost:,.0f}", result.currency)
    text = (
        f"Total cost {total}, {proof}, with {result.changes} {'change' if result.changes == 1 else 'changes'} of blend."
    )
    for amount, what in (
        (result.change_cost, "for changes"),
        (result.write_off, "written off for coal past its use-by date"),
    ):
        if amount > 0.5:
            text += f" It includes {amount:,.0f} {what}."
    return Text(text, "good" if result.gap is not None and result.gap < NEAR_ENOUGH else "warn")


def _pile_lines(result: Schedule) -> list[Block]:
    gone = [f"{end.coal} on {end.date}" for end in result.pile_ends if not end.written_off]
    lost = [f"{end.tonnes:,.0f} t of {end.coal} after {end.date}" for end in result.pile_ends if end.written_off]
    return [
        Text(f"Runs out: {listing(gone, SHOWN_ENDS)}." if gone else ""),
        Text(f"Written off: {listing(lost, SHOWN_ENDS)}." if lost else "", "warn"),
        Text(stock_outlook(result.look_ahead, result.currency) if result.look_ahead else ""),
    ]


def _supply_tables(result: Schedule) -> list[Block]:
    tonnes = [Column(f"{name} (t)", 0) for name in ("Least", "Most", "Burnt so far", "In this schedule", "Still due")]
    contracts = [
        [own.coal, own.first, own.last, own.min, own.max, own.burnt, own.planned, own.still_due]
        for own in result.contracts
    ]
    deliveries = [[own.date, own.name, own.tonnes] for own in result.deliveries or ()]
    return [
        Table("Contracts", [*map(Column, ("Coal", "From", "To")), *tonnes], contracts),
        Table("Deliveries", [Column("Due"), Column("Coal"), Column("Tonnes (t)", 0)], deliveries, places=FILES),
    ]


def _daily_chart(title: str, axis: str, amounts: dict[str, dict[str, float]]) -> Chart:
    """`amounts` are tonnes by date, then by coal."""

    def draw(palette: Palette) -> Figure:
        traces = coal_traces(palette, list(amounts), list(amounts.values()), "t", "column")
        return figure(traces, "Day", axis, barmode="stack", xaxis=date_axis(list(amounts), 14), showlegend=True)

    return Chart(title, draw)


def _charts(result: Schedule) -> list[Block]:
    burnt = {day.date: Counter[str]() for day in result.days}
    for period in result.periods:
        burnt[period.date].update(period.plan.tonnes or {})
    charts: list[Block] = [_daily_chart("Burn", "Burnt (t)", {date: dict(own) for date, own in burnt.items()})]
    if result.days[0].stock:
        charts.append(
            _daily_chart("Stock", "Stock at the end of the day (t)", {day.date: day.stock for day in result.days})
        )
    return charts


def _period_table(result: Schedule) -> Table:
    periods = result.periods
    lead: dict[str, list[Any]] = {
        "Date": [period.date for period in periods],
        "Shift": [period.shift for period in periods],
        "Boiler": [period.boiler for period in periods],
        "Heat (GJ)": [period.plan.heat for period in periods],
        "Sent out (MWh)": [period.plan.mwh for period in periods],
        "Blend lasts (days)": [period.days_of_cover for period in periods],
    }
    filled = {name: column for name, column in lead.items() if any(column)}
    return export_table("Periods", filled, [period.plan for period in periods], result.units)


def _stock_blocks(result: Schedule) -> list[Block]:
    last = result.days[-1]
    if not last.stock and not last.emissions:
        return []
    columns = [
        Column("Date"),
        *(Column(f"{pile} (t)", 0) for pile in last.stock),
        Column("Yard lasts (days)", 1),
        *(Column(titled(gas, "t"), 1) for gas in last.emissions),
    ]
    rows = [[day.date, *day.stock.values(), day.days_of_cover, *day.emissions.values()] for day in result.days]
    table = Table("Stock by day", columns, rows, places=("workbook",))
    closing = ", ".join(f"{pile} {tonnes:,.0f}" for pile, tonnes in last.stock.items())
    return [
        table,
        *table.split_for_page(1, PILES_ACROSS),
        Text(closing and f"Closing stock (t): {closing}.", "note", SCREEN),
    ]


def _since_last(since: SinceLast, result: Schedule) -> list[Block]:
    count, currency = len(since.blends), result.currency
    blends = f"{count or 'no'} {'periods have' if count > 1 else 'period has'} a new blend"
    change = _amount(f"{since.cost_change:+,.0f}", currency)
    cost = f"has changed by {change}" if round(since.cost_change) else "is the same"
    causes = [
        [cause_text(own, list(map(input_name, own.because))), own.cost] for own in since.causes if abs(own.cost) >= 0.5
    ]
    return [
        Text(f"Since the run {since.run}: {blends}, and the cost of those in both runs {cost}."),
        Table("What moved the cost", [Column("Cause"), Column(titled("cost", currency), 0, signed=True)], causes),
        *change_tables("Changed inputs", since.inputs),
        changed_stretches("Changed blends", since.blends, result),
    ]


def schedule_view(result: Schedule) -> View:
    urgent = alerts(result)
    notes = [*source_lines(result.sources), *warnings_of([own for own in result.warnings if own not in urgent])]
    if not result.periods:
        return View("Schedule", [Text(f"{result.status.capitalize()}. {result.reason}", "bad"), *notes])
    blocks = [
        *(Text(text, "bad") for text in urgent),
        todays_order(result),
        _verdict(result),
        Text(result.day_by_day),
        stretches(result),
        *mill_orders(result),
        *_pile_lines(result),
        *(_since_last(result.since_last, result) if result.since_last else ()),
        *_supply_tables(result),
        *_charts(result),
        every_order(result),
        _period_table(result),
        *_stock_blocks(result),
    ]
    return View("Schedule", [*blocks, *notes, *model_notes(result.models)])
