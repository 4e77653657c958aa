"""A schedule as orders: today's, each stretch of one blend, and every period's tonnes."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from coalblend.views.blocks import FILES, READ, SCREEN, Column, Table, Tone, rate_digits, titled
from coalblend.views.limits import headroom_text, quality_limits
from coalblend.views.plant import loading_text
from scenarios.studies.results.changes import Change
from scenarios.studies.results.schedules import Outage, Period, Schedule

OFF = "Off"
MILLS_ACROSS = 4  # that a sheet of paper takes
Turn = Period | Outage


def _turns(result: Schedule) -> list[Turn]:
    """In time order, with the outages."""
    turns: list[Turn] = [*result.periods, *result.outages]
    return sorted(turns, key=lambda turn: (turn.date, turn.shift or 0, turn.boiler or ""))


def _turns_by_boiler(result: Schedule) -> list[Turn]:
    return sorted(_turns(result), key=lambda turn: turn.boiler or "")


def _last_shift(turns: Sequence[Turn]) -> int:
    return max((turn.shift or 0 for turn in turns), default=0)


def _when(turn: Turn, goes_without_saying: int = 1) -> str:
    """A whole day needs no shift: not its first where a stretch starts, nor its last where one ends."""
    return turn.date if turn.shift in (None, goes_without_saying) else f"{turn.date} shift {turn.shift}"


def _span(stretch: Sequence[Turn], last_shift: int) -> list[Any]:
    return [stretch[0].boiler, _when(stretch[0]), _when(stretch[-1], last_shift)]


def _tone(turn: Turn) -> Tone:
    return "note" if isinstance(turn, Outage) else "bad" if turn.broken else ""


def _order_lines(turn: Turn) -> list[list[Any]]:
    """A mill, a coal, its share and its tonnes."""
    if isinstance(turn, Outage):
        return [["", OFF, None, None]]
    plan = turn.plan
    parts = [(mill.name, mill.shares, mill.tonnes) for mill in plan.mills or ()] or [("", plan.shares, plan.tonnes)]
    return [
        [mill, coal, share, (tonnes or {}).get(coal)]
        for mill, shares, tonnes in parts
        for coal, share in shares.items()
    ]


def todays_order(result: Schedule) -> Table:
    """A row for each coal or, with mills, for each coal of each mill. Shifts with the same order share their rows."""
    today = [turn for turn in _turns_by_boiler(result) if turn.date == result.days[0].date]
    rows: list[list[Any]] = []
    tones: list[Tone] = []
    for (boiler, lines, tone), members in groupby(today, lambda turn: (turn.boiler, _order_lines(turn), _tone(turn))):
        first, *later = members
        shifts = f"{first.shift} to {later[-1].shift}" if later else str(first.shift or "")
        rows += [[first.date, boiler, shifts, *line] for line in lines]
        tones += [tone] * len(lines)
    tonnes = Column("Tonnes each shift (t)" if _last_shift(today) else "Tonnes (t)", 0)
    columns = [*map(Column, ("Date", "Boiler", "Shift", "Mill", "Coal", "Share (%)")), tonnes]
    return Table("Today's order", columns, rows, tones=tones, order=True, grouped_by=4)


def _tightest(periods: list[Period]) -> str:
    checks = [check for own in periods for check in quality_limits(own.plan) if check.slack is not None and check.level]
    check = min(checks, key=lambda check: (check.slack or 0) / abs(check.level), default=None)
    return headroom_text(check) if check else ""


def stretches(result: Schedule) -> Table:
    """A row for as long as a boiler keeps its blend, or stays off."""

    def order(turn: Turn) -> tuple[Any, ...]:
        return (turn.boiler,) if isinstance(turn, Outage) else (turn.boiler, turn.plan.shares, turn.committed)

    is_electric, last_shift = all(own.plan.cost_per_mwh for own in result.periods), _last_shift(_turns(result))
    rows: list[list[Any]] = []
    tones: list[Tone] = []
    for _, members in groupby(_turns_by_boiler(result), order):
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
        rows.append([*_span(turns, last_shift), *figures])
        tones.append(max(map(_tone, turns)))
    first = result.periods[0].plan
    per, usual = ("MWh", first.cost_per_mwh) if is_electric else ("GJ", first.cost_per_gj)
    cost = Column(titled("cost", f"{result.currency}/{per}"), min(rate_digits(usual), 3))
    columns = [*map(Column, ("Boiler", "From", "To", "Blend")), Column("Tonnes (t)", 0), cost]
    columns += [Column("Least headroom"), Column("Blend lasts (days)", 1)]
    return Table("Schedule", columns, rows, tones=tones, places=READ)


def changed_stretches(title: str, changes: Sequence[Change], result: Schedule) -> Table:
    """A row for as long as a boiler's blend differs in the same way from an earlier run's."""
    by_period = {own.what: [own.before, own.after] for own in changes}

    def change(turn: Turn) -> tuple[str | None, list[Any] | None]:
        return turn.boiler, by_period.get(turn.label) if isinstance(turn, Period) else None

    turns = _turns_by_boiler(result)
    last_shift = _last_shift(turns)
    rows = [[*_span(list(members), last_shift), *blends] for (_, blends), members in groupby(turns, change) if blends]
    return Table(title, [*map(Column, ("Boiler", "From", "To", "Before", "After"))], rows)


def mill_orders(result: Schedule) -> list[Table]:
    """A row for each period in which some bunker changes."""
    names = list(dict.fromkeys(mill.name for period in result.periods for mill in period.plan.mills or ()))
    last: dict[str | None, list[str]] = {}
    rows = []
    for turn in _turns(result) if names else ():
        mills = turn.plan.mills or [] if isinstance(turn, Period) else []
        loadings = {mill.name: loading_text(mill) for mill in mills}
        order = [loadings.get(name, "out" if mills else OFF) for name in names]
        if order != last.get(turn.boiler):
            rows.append([_when(turn), turn.boiler, *order])
        last[turn.boiler] = order
    table = Table("Mills", [Column("From"), Column("Boiler"), *map(Column, names)], rows, places=SCREEN)
    return [table, *table.split_for_page(2, MILLS_ACROSS)]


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
    return Table("Orders", columns, rows, tones=list(map(_tone, turns)), places=FILES, grouped_by=1)
