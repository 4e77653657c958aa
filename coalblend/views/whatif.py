"""The view of a what-if table."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from coalblend.views.blocks import Block, Chart, Column, Table, Text, View, formatted, label, titled, warnings_of
from coalblend.views.charts import BLUE, ORANGE, Figure, bars, colourless, figure, line, safe, share_bars
from coalblend.views.exports import export_table
from coalblend.views.notes import model_notes
from coalblend.views.plans import STATUS_TONES

if TYPE_CHECKING:
    from scenarios.whatif import Case, WhatIf


CHARTED_ROWS = 40


def _sweep_chart(cases: Sequence["Case"], key: str, objective: str, axis: str) -> Figure:
    """The objective against one swept key, with a line for each setting of the others."""

    def others(case: "Case") -> str:
        return ", ".join(f"{name}={value}" for name, value in (case.point or {}).items() if name != key)

    traces = []
    for number, (name, members) in enumerate(groupby(sorted(cases, key=others), others)):
        own = list(members)
        places = [(case.point or {})[key] for case in own]
        places = [place if isinstance(place, int | float) else safe(place) for place in places]
        texts = [safe(case.recipe or case.status) for case in own]
        traces.append(
            line(
                name,
                places,
                [case.figure(objective) for case in own],
                number,
                text=texts,
                hovertemplate="%{y:.4f}<br>%{text}<extra></extra>",
            )
        )
    unit = next(
        (check.unit for case in cases for check in case.limits if key.lower().startswith(f"limits.{check.name}.")), ""
    )
    numeric = all(isinstance((case.point or {})[key], int | float) for case in cases)
    return figure(
        traces,
        f"{key} ({unit.replace('deg', '°')})" if unit and numeric else key,
        axis,
        showlegend=1 < len(traces) <= 12,
        xaxis={} if numeric else {"type": "category"},
    )


def whatif_view(result: "WhatIf") -> View:
    cases, base = result.cases, result.cases[0]
    units = {name: unit for case in cases[::-1] for name, unit in case.units.items()}
    axis = titled(base.objective, units.get(base.objective, ""))

    def binding(case: "Case") -> str:
        names = [re.split(" (?:min|max) |:", text)[0] for text in case.binding]
        return ", ".join(dict.fromkeys(name if " " in name else label(name) for name in names))

    def blend_or_reason(case: "Case") -> str:
        bought = "".join(f"; buy {amount:,.0f} t of {coal}" for coal, amount in (case.to_buy or {}).items())
        unproven = " (not proven best)" * (case.status == "feasible")
        return case.recipe + bought + unproven if case.shares else f"{case.status}: {case.reason}"

    rows = [
        [case.name, blend_or_reason(case), case.figure(base.objective), case.change_percent, binding(case)]
        for case in cases
    ]
    tones = ["" if case.status == "optimal" else STATUS_TONES[case.status] for case in cases]
    blocks: list[Block] = [
        *([] if result.complete else [Text("Interrupted. With --out, the same command goes on from here.", "bad")]),
        *([Text(f"{result.resumed:,} cases were taken from an interrupted run.", "note")] if result.resumed else []),
        Table(
            "Cases",
            [Column("Case"), Column("Blend"), Column(axis, 4), Column("Change (%)", 2, True), Column("Binding")],
            rows,
            tones,
            places=("screen", "page"),
        ),
        export_table(
            "Cases",
            {
                "Case": [c.name for c in cases],
                "Status": [c.status for c in cases],
                "Change (%)": [c.change_percent for c in cases],
                "Binding": ["; ".join(c.binding) for c in cases],
                "Reason": [c.reason for c in cases],
            },
            cases,
            units,
        ),
    ]
    named, swept = (
        [case for case in cases if case.point is None and case.shares][:CHARTED_ROWS],
        [case for case in cases if case.point],
    )
    changed = [case for case in named[1:] if case.change_percent is not None]
    if changed:
        changes = [case.change_percent or 0.0 for case in changed]
        colours, texts = (
            [ORANGE if change > 0 else BLUE for change in changes],
            [f"{formatted(change, 2, True)} %" for change in changes],
        )
        blocks.append(
            Chart(
                "Against the base",
                lambda _: bars(
                    [case.name for case in changed], changes, f"Change in {axis}, in % of the base", texts, colours
                ),
            )
        )
    if named:
        blocks.append(
            Chart(
                "Blends",
                lambda palette: share_bars(palette, [case.name for case in named], [case.shares for case in named]),
            )
        )
    for key in swept[0].point or () if swept else ():
        blocks.append(
            Chart(
                f"Sweep of {key}",
                colourless(_sweep_chart, swept, key, base.objective, axis),
                "A gap is a point with no plan." * any(not case.shares for case in swept),
            )
        )
    models = {name: note for case in cases[::-1] for name, note in case.models.items()}
    return View("What-if cases", [*blocks, *warnings_of(result.warnings), *model_notes(models)])
