"""Views of many blends: lists, what-if tables, fronts and comparisons."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from coalblend.views.blends import STATUS_TONES, model_lines, money
from coalblend.views.blocks import Block, Chart, Column, Table, Text, View, formatted, titled, warnings_of
from coalblend.views.charts import BLUE, ORANGE, Figure, bars, figure, line, safe, share_bars
from coalblend.views.exports import export_table
from coalblend.views.fronts import front_chart, parallel_chart
from scenarios.results import Blend

if TYPE_CHECKING:
    from scenarios.comparison import Change, Comparison
    from scenarios.describe import Evaluations
    from scenarios.whatif import Case, WhatIf

SHOWN_ROWS = 200
CHARTED_ROWS = 40


def evaluations_view(result: "Evaluations") -> View:
    rows = list(result)
    names = [row.name or str(number) for number, row in enumerate(rows, 1)]
    shown = [
        [
            name,
            row.recipe,
            row.cost_per_gj,
            "feasible" if row.feasible else "; ".join(row.broken),
            "; ".join(row.outside_region),
        ]
        for name, row in zip(names, rows[:SHOWN_ROWS], strict=False)
    ]
    columns = [
        Column("Blend"),
        Column("Shares"),
        Column(titled("cost", money(rows[0].currency, "GJ")), 4),
        Column("Breaks"),
        Column("Outside"),
    ]
    lead = {
        "Blend": names,
        "Feasible": [row.feasible for row in rows],
        "Breaks": ["; ".join(row.broken) for row in rows],
    }
    return View(
        "Blend evaluations",
        [
            Text(f"{sum(row.feasible for row in rows):,} of {len(rows):,} blends are feasible."),
            Table(
                "Blends",
                columns,
                shown,
                ["" if row.feasible else "bad" for row in rows],
                f"The first {SHOWN_ROWS} are shown." * (len(rows) > SHOWN_ROWS),
                ("screen", "page"),
            ),
            export_table("Blends", lead, rows, rows[0].units),
            *warnings_of(rows[0].warnings),
            *model_lines(rows[0].models),
        ],
    )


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
        (
            check.unit
            for case in cases
            for check in case.limits
            if key.lower().startswith(f"limits.{check.name}.")
        ),
        "",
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

    def blend_or_reason(case: "Case") -> str:
        bought = "".join(f"; buy {amount:,.0f} t of {coal}" for coal, amount in (case.to_buy or {}).items())
        unproven = " (not proven best)" * (case.status == "feasible")
        return case.recipe + bought + unproven if case.shares else f"{case.status}: {case.reason}"

    rows = [
        [
            case.name,
            blend_or_reason(case),
            case.figure(base.objective),
            case.change_percent,
            "; ".join(case.binding),
        ]
        for case in cases
    ]
    tones = ["" if case.status == "optimal" else STATUS_TONES[case.status] for case in cases]
    blocks: list[Block] = [
        *(
            []
            if result.complete
            else [Text("Interrupted. With --out, the same command goes on from here.", "bad")]
        ),
        *(
            [Text(f"{result.resumed:,} cases were taken from an interrupted run.", "note")]
            if result.resumed
            else []
        ),
        Table(
            "Cases",
            [
                Column("Case"),
                Column("Blend"),
                Column(axis, 4),
                Column("Change (%)", 2, True),
                Column("Binding"),
            ],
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
                    [case.name for case in changed],
                    changes,
                    f"Change in {axis}, in % of the base",
                    texts,
                    colours,
                ),
            )
        )
    if named:
        blocks.append(
            Chart(
                "Blends",
                lambda palette: share_bars(
                    palette, [case.name for case in named], [case.shares for case in named]
                ),
            )
        )
    for key in swept[0].point or () if swept else ():
        blocks.append(
            Chart(
                f"Sweep of {key}",
                lambda _, key=key: _sweep_chart(swept, key, base.objective, axis),
                "A gap is a point with no plan." * any(not case.shares for case in swept),
            )
        )  # type: ignore[misc]
    models = {name: note for case in cases[::-1] for name, note in case.models.items()}
    return View("What-if cases", [*blocks, *warnings_of(result.warnings), *model_lines(models)])


def change_table(title: str, changes: Sequence["Change"]) -> Table:
    def plain(value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    return Table(
        title,
        [Column("What"), Column("Before"), Column("After")],
        [[change.what, plain(change.before), plain(change.after)] for change in changes],
    )


def _plan_comparison(names: list[str], plans: Sequence[Blend], changes: list[float | None]) -> list[Block]:
    coals = list(dict.fromkeys(coal for plan in plans for coal in plan.shares))
    currency, per = plans[0].currency, "GJ" if plans[0].cost_per_gj is not None else "t"
    rows = [[f"{coal} (%)", *(plan.shares.get(coal) for plan in plans)] for coal in coals]
    rows += [
        [titled(name, money(currency, unit)), *(plan.figure(name) for plan in plans)]
        for name, unit in (("cost_per_gj", "GJ"), ("cost_per_t", "t"))
    ]
    rows.append([titled("change in cost", money(currency, per)), *changes])
    rows += [
        [titled(name, own.unit), *(plan.figure(name) for plan in plans)]
        for name, own in plans[0].predictions.items()
    ]
    return [
        Table("Plans", [Column(""), *map(Column, names)], rows, key=True),
        Chart("Blends", lambda palette: share_bars(palette, names, [plan.shares for plan in plans])),
    ]


def comparison_view(result: "Comparison") -> View:
    runs, blocks = result.runs, list[Block]()
    fronts = {run.name: run.front for run in runs if run.front}
    plans = [run.plan for run in runs if run.plan]
    if fronts:
        first = next(iter(fronts.values())).objectives[0]
        reference = ", ".join(
            f"{name} {formatted(value)}" for name, value in (result.reference_point or {}).items()
        )
        rows = [
            [run.name, len(run.front.points), run.front.complete, run.hypervolume]
            for run in runs
            if run.front
        ]
        wins = [
            [
                own.winner,
                own.loser,
                100 * own.fraction,
                "; ".join(f"{formatted(a)} to {formatted(b)}" for a, b in own.where[:5])
                + " and more" * (len(own.where) > 5),
            ]
            for own in result.dominance
        ]
        blocks = [
            Table(
                "Fronts",
                [Column("Run"), Column("Points"), Column("Complete"), Column("Hypervolume")],
                rows,
                note=f"Larger is better. Reference point: {reference}.",
                key=True,
            ),
            Table(
                "Which front dominates where",
                [
                    Column("Front"),
                    Column("Beats"),
                    Column("At points (%)", 1),
                    Column(f"Where {titled(first.name, first.unit)} is"),
                ],
                wins,
            ),
            front_chart(fronts),
            *parallel_chart(fronts),
        ]
    else:
        blocks = _plan_comparison([run.name for run in runs], plans, [run.cost_change for run in runs])
    for run in [run for run in runs[1:] if run.inputs is not None]:
        blocks.append(
            change_table(f"Inputs: {run.name} against {runs[0].name}", run.inputs)
            if run.inputs
            else Text(f"{run.name} has the same inputs as {runs[0].name}.", "note")
        )
    notes = {name: note for own in (*fronts.values(), *plans) for name, note in own.models.items()}  # type: ignore[attr-defined]
    return View("Comparison", [*blocks, *model_lines(notes)])
