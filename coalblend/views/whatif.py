"""The view of a what-if table."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from coalblend.views.blends import daily_change, money
from coalblend.views.blocks import (
    READ,
    Block,
    Chart,
    Column,
    Table,
    Text,
    Tone,
    View,
    as_typed,
    formatted,
    is_number,
    label,
    rate_digits,
    titled,
    warnings_of,
)
from coalblend.views.charts import BLUE, ORANGE, Figure, bars, colourless, figure, line, safe, share_bars
from coalblend.views.exports import export_table
from coalblend.views.notes import model_notes, source_lines
from coalblend.views.plans import STATUS_TONES
from coalblend.wording.settings import in_plain_words, swept_name
from fuels.errors import InputError
from fuels.units import shown, split_measure
from scenarios.studies.results.cases import Case, WhatIf
from scenarios.studies.results.plans import DemandId, Plan

CHARTED_ROWS = 40
LEGEND_LINES = 12


def _in_order(value: Any) -> tuple[int, float, str]:
    """Figures by size, even with a unit or a sign, and then words."""
    try:
        number = split_measure(value)[0] if isinstance(value, str | int | float) else math.nan
    except InputError:
        number = math.nan
    return (0, number, str(value)) if math.isfinite(number) else (1, 0.0, str(value))


def _sweep_figure(cases: Sequence[Case], key: str, objective: str, axis: str) -> Figure:
    """The objective against one swept key, with a line for each setting of the others."""

    def others(case: Case) -> list[tuple[str, Any]]:
        return [(name, value) for name, value in (case.point or {}).items() if name != key]

    def swept(case: Case) -> Any:
        value = (case.point or {})[key]
        return value if isinstance(value, int | float) else safe(value)

    def turn(case: Case) -> list[tuple[int, float, str]]:
        return [*(_in_order(value) for _, value in others(case)), _in_order((case.point or {})[key])]

    traces = []
    for number, (settings, members) in enumerate(groupby(sorted(cases, key=turn), others)):
        own = list(members)
        name = ", ".join(f"{swept_name(other)} {value}" for other, value in settings)
        values = [case.plan.figure(objective) for case in own]
        texts = [safe(case.plan.recipe or case.plan.status) for case in own]
        hover = "%{y:.4f}<br>%{text}<extra></extra>"
        traces.append(line(name, [swept(case) for case in own], values, number, text=texts, hovertemplate=hover))
    title, has_legend = swept_name(key), 1 < len(traces) <= LEGEND_LINES
    if any(isinstance(swept(case), str) for case in cases):
        return figure(traces, title, axis, showlegend=has_legend, xaxis={"type": "category"})
    checks = (check for case in cases for check in case.plan.limits)
    unit = next((own.unit for own in checks if key.lower().split(".")[:2] == ["limits", own.name]), "")
    return figure(traces, f"{title} ({shown(unit)})" if unit else title, axis, showlegend=has_legend)


def _short_name(own: DemandId) -> str:
    if own.kind == "mill":
        return own.name
    if own.kind == "stock":
        return f"stock of {own.name}"
    return f"the {label(own.name)} model's training region" if own.kind == "region" else label(own.name)


def _blend_or_reason(plan: Plan) -> str:
    if not plan.shares:
        return f"{plan.status}: {in_plain_words(str(plan.reason))}"
    bought = "".join(f"; buy {amount:,.0f} t of {coal}" for coal, amount in (plan.to_buy or {}).items())
    return f"{plan.recipe}{bought}{' (not proven best)' if plan.status == 'feasible' else ''}"


def _swept_cell(case: Case, key: str) -> Any:
    value = (case.point or {}).get(key)
    return as_typed(value) if is_number(value) else value if value is None else str(value)


def _swept_keys(cases: Sequence[Case]) -> list[str]:
    return list(dict.fromkeys(key for case in cases for key in case.point or ()))


def _daily_column(base: Plan) -> Column:
    return Column(titled("change", money(base.currency, "day")), 0, signed=True)


def _reading_table(title: str, cases: list[Case], base: Plan, axis: str) -> Table:
    keys, rows = _swept_keys(cases), []
    for case in cases:
        plan = case.plan
        binding = map(_short_name, plan.binding_ids) if plan.binding_ids else map(in_plain_words, plan.binding)
        figures = [plan.figure(base.objective), case.change_percent, daily_change(plan, base)]
        swept = (_swept_cell(case, key) for key in keys)
        name = "" if case.point else case.name
        rows.append([name, *swept, _blend_or_reason(plan), *figures, ", ".join(dict.fromkeys(binding))])
    columns = [Column("Case"), *(Column(swept_name(key)) for key in keys), Column("Blend")]
    columns += [Column(axis, rate_digits(base.value)), Column("Change (%)", 2, signed=True), _daily_column(base)]
    tones = ["" if case.plan.status == "optimal" else STATUS_TONES[case.plan.status] for case in cases]
    return Table(title, [*columns, Column("Binding")], rows, tones=tones, places=READ)


def _tables(cases: list[Case], axis: str, units: dict[str, str]) -> list[Block]:
    """People read the named cases apart from the sweep, and that in order. The workbook has all in one table."""
    base, plans, keys = cases[0].plan, [case.plan for case in cases], _swept_keys(cases)
    swept = [case for case in cases if case.point]
    swept.sort(key=lambda case: [_in_order(value) for value in (case.point or {}).values()])
    lead: dict[str, list[Any]] = {
        "Case": [case.name for case in cases],
        **{key: [_swept_cell(case, key) for case in cases] for key in keys},
        "Status": [plan.status for plan in plans],
        "Change (%)": [case.change_percent for case in cases],
        _daily_column(base).header: [daily_change(plan, base) for plan in plans],
        "Binding": [in_plain_words("; ".join(plan.binding)) for plan in plans],
        "Reason": [plan.reason and in_plain_words(plan.reason) for plan in plans],
    }
    return [
        _reading_table("Cases", [case for case in cases if not case.point], base, axis),
        _reading_table("Sweep", swept, base, axis),
        export_table("Cases", lead, plans, units),
    ]


def _case_charts(cases: list[Case], axis: str) -> list[Block]:
    named = [case for case in cases if case.point is None and case.plan.shares][:CHARTED_ROWS]
    changes = {case.name: case.change_percent for case in named[1:] if case.change_percent is not None}
    charts: list[Block] = []
    if changes:
        colours = [ORANGE if change > 0 else BLUE for change in changes.values()]
        texts = [f"{formatted(change, 2, True)} %" for change in changes.values()]
        title = f"Change in {axis}, in % of the base"
        charts.append(
            Chart("Against the base", colourless(bars, list(changes), list(changes.values()), title, texts, colours))
        )
    if named:
        names, blends = [case.name for case in named], [case.plan.shares for case in named]
        charts.append(Chart("Blends", lambda palette: share_bars(palette, names, blends)))
    return charts


def _sweep_charts(cases: list[Case], axis: str) -> list[Block]:
    swept, objective = [case for case in cases if case.point], cases[0].plan.objective
    note = "" if all(case.plan.shares for case in swept) else "A gap is a point with no plan."
    return [
        Chart(f"Sweep of {swept_name(key)}", colourless(_sweep_figure, swept, key, objective, axis), note)
        for key in _swept_keys(swept)
    ]


def whatif_view(result: WhatIf) -> View:
    cases = result.cases
    # Where cases differ, the first has the last word.
    units = {name: unit for case in cases[::-1] for name, unit in case.plan.units.items()}
    models = {name: note for case in cases[::-1] for name, note in case.plan.models.items()}
    axis = titled(cases[0].plan.objective, units.get(cases[0].plan.objective, ""))
    blocks: list[Block] = []
    if result.complete:
        planned = sum(bool(case.plan.shares) for case in cases)
        tone: Tone = "good" if planned == len(cases) else "warn"
        blocks.append(Text(f"{planned:,} of {len(cases):,} have a plan.", tone, ("page",)))
    else:
        blocks.append(Text("Not every case was planned. Run it again to plan the rest.", "bad"))
    if result.resumed:
        blocks.append(Text(f"{result.resumed:,} cases were taken from an interrupted run.", "note"))
    blocks += [*_tables(cases, axis, units), *_case_charts(cases, axis), *_sweep_charts(cases, axis)]
    return View(
        "What-if cases", [*blocks, *source_lines(result.sources), *warnings_of(result.warnings), *model_notes(models)]
    )
