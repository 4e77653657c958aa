"""The view of runs side by side."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from coalblend.views.blends import money
from coalblend.views.blocks import Block, Chart, Column, Table, Text, View, formatted, titled
from coalblend.views.charts import share_bars
from coalblend.views.fronts import front_chart, parallel_chart
from coalblend.views.notes import model_notes
from scenarios.results import Blend

if TYPE_CHECKING:
    from scenarios.comparison import Change, Comparison


SHOWN_CHANGES = 40


def change_tables(title: str, changes: Sequence["Change"]) -> list[Block]:
    def plain(value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    columns, rows = (
        [Column("What"), Column("Before"), Column("After")],
        [[own.what, plain(own.before), plain(own.after)] for own in changes],
    )
    note = f"{SHOWN_CHANGES} of {len(rows):,} are shown; the JSON and workbook hold all." * (len(rows) > SHOWN_CHANGES)
    return [
        Table(title, columns, rows[:SHOWN_CHANGES], note=note, places=("screen", "page")),
        Table(title, columns, rows, places=("workbook",)),
    ]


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
        [titled(name, own.unit), *(plan.figure(name) for plan in plans)] for name, own in plans[0].predictions.items()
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
        reference = ", ".join(f"{name} {formatted(value)}" for name, value in (result.reference_point or {}).items())
        rows = [[run.name, len(run.front.points), run.front.complete, run.hypervolume] for run in runs if run.front]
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
        blocks.extend(
            change_tables(f"Inputs: {run.name} against {runs[0].name}", run.inputs)
            if run.inputs
            else [Text(f"{run.name} has the same inputs as {runs[0].name}.", "note")]
        )
    notes = {name: note for own in (*fronts.values(), *plans) for name, note in own.models.items()}  # type: ignore[attr-defined]
    return View("Comparison", [*blocks, *model_notes(notes)])
