"""A schedule as orders: today's, each stretch of one blend, and every period's tonnes."""

from itertools import groupby
from typing import Any

from coalblend.views.blocks import FILES, READ, Column, Table, Tone, titled
from coalblend.views.limits import headroom_text
from coalblend.views.plant import loading_text
from scenarios.studies.results.schedules import Outage, Period, Schedule

OFF = "Off"
Turn = Period | Outage


def _turns(result: Schedule) -> list[Turn]:
    """In time order, with the outages."""
    turns: list[Turn] = [*result.periods, *result.outages]
    return sorted(turns, key=lambda turn: (turn.date, turn.shift or 0, turn.boiler or ""))


def _when(turn: Turn) -> str:
    return f"{turn.date} shift {turn.shift}" if turn.shift else turn.date


def _tone(turn: Turn) -> Tone:
    return "note" if isinstance(turn, Outage) else "bad" if turn.broken else ""


def todays_order(result: Schedule) -> Table:
    """A row for each coal or, with mills, for each coal of each mill."""
    rows: list[list[Any]] = []
    tones: list[Tone] = []
    for turn in [turn for turn in _turns(result) if turn.date == result.days[0].date]:
        lines: list[list[Any]] = [["", OFF, None, None]]
        if isinstance(turn, Period):
            parts = [(mill.name, mill.shares, mill.tonnes) for mill in turn.plan.mills or ()]
            lines = [
                [mill, coal, share, (tonnes or {}).get(coal)]
                for mill, shares, tonnes in parts or [("", turn.plan.shares, turn.plan.tonnes)]
                for coal, share in shares.items()
            ]
        rows += [[turn.date, turn.shift, turn.boiler, *line] for line in lines]
        tones += [_tone(turn)] * len(lines)
    columns = [*map(Column, ("Date", "Shift", "Boiler", "Mill", "Coal", "Share (%)")), Column("Tonnes (t)", 0)]
    return Table("Today's order", columns, rows, tones=tones, order=True)


def _tightest(periods: list[Period]) -> str:
    checks = [check for own in periods for check in own.plan.limits if check.slack is not None and check.level]
    check = min(checks, key=lambda check: (check.slack or 0) / abs(check.level), default=None)
    return headroom_text(check) if check else ""


def stretches(result: Schedule) -> Table:
    """A row for as long as a boiler keeps its blend, or stays off."""

    def order(turn: Turn) -> tuple[Any, ...]:
        return (turn.boiler,) if isinstance(turn, Outage) else (turn.boiler, turn.plan.shares, turn.committed)

    is_electric = all(own.plan.cost_per_mwh for own in result.periods)
    rows: list[list[Any]] = []
    tones: list[Tone] = []
    for _, members in groupby(sorted(_turns(result), key=lambda turn: turn.boiler or ""), order):
        turns = list(members)
        figures: list[Any] = [OFF, None, None, "", None]
        if periods := [turn for turn in turns if isinstance(turn, Period)]:
            plans = [period.plan for period in periods]
            heat = sum((plan.mwh if is_electric else plan.heat) or 0.0 for plan in plans)
            figures = [
                plans[0].recipe + (" (held)" if periods[0].committed else ""),
                sum(plan.total_tonnes or 0.0 for plan in plans),
                sum(plan.total_cost or 0.0 for plan in plans) / heat,
                _tightest(periods),
                min(period.days_of_cover or float("inf") for period in periods),
            ]
        rows.append([turns[0].boiler, _when(turns[0]), _when(turns[-1]), *figures])
        tones.append(max(map(_tone, turns)))
    cost = titled("cost", f"{result.currency}/{'MWh' if is_electric else 'GJ'}")
    columns = [*map(Column, ("Boiler", "From", "To", "Blend")), Column("Tonnes (t)", 0), Column(cost, 3)]
    columns += [Column("Least headroom"), Column("Blend lasts (days)", 1)]
    return Table("Schedule", columns, rows, tones=tones, places=READ)


def mill_orders(result: Schedule) -> Table:
    """A row for each period in which some bunker changes."""
    names = list(dict.fromkeys(mill.name for period in result.periods for mill in period.plan.mills or ()))
    last: dict[str | None, list[str]] = {}
    rows = []
    for turn in _turns(result) if names else ():
        mills = turn.plan.mills or [] if isinstance(turn, Period) else []
        loadings = {mill.name: loading_text(mill) for mill in mills}
        order = [loadings.get(name, "out") for name in names]
        if order != last.get(turn.boiler):
            rows.append([_when(turn), turn.boiler, *order])
        last[turn.boiler] = order
    return Table("Mills", [Column("From"), Column("Boiler"), *map(Column, names)], rows, places=READ)


def every_order(result: Schedule) -> Table:
    rows: list[list[Any]] = []
    turns = _turns(result)
    for turn in turns:
        order, total = OFF, None
        if isinstance(turn, Period):
            order = ", ".join(f"{coal} {tonnes:,.0f} t" for coal, tonnes in (turn.plan.tonnes or {}).items())
            total = turn.plan.total_tonnes
        rows.append([turn.date, turn.shift, turn.boiler, order, total])
    columns = [*map(Column, ("Date", "Shift", "Boiler", "Coals")), Column("Tonnes (t)", 0)]
    return Table("Orders", columns, rows, tones=list(map(_tone, turns)), places=FILES)
