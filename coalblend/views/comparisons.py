"""The view of runs side by side."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from coalblend.views.blends import money
from coalblend.views.blocks import READ, Block, Chart, Column, Table, Text, View, label, measured, rate, titled
from coalblend.views.charts import share_bars
from coalblend.views.front_comparisons import compared_fronts
from coalblend.views.notes import model_notes, source_lines
from coalblend.views.orders import changed_stretches
from coalblend.wording.names import with_limits_labelled
from coalblend.wording.settings import control_name, path_of, value_text
from fuels.errors import Key, listing
from fuels.properties import COSTS, PROPERTIES
from scenarios.files.schema import Scenario
from scenarios.studies.results.blends import Blend
from scenarios.studies.results.changes import Change
from scenarios.studies.results.comparisons import Comparison
from scenarios.studies.results.fronts import Front
from scenarios.studies.results.schedules import Schedule

SHOWN_CHANGES = 40


def _setting_path(what: str) -> Key:
    return path_of(what) if what.partition(".")[0] in Scenario.model_fields else ()


def input_name(what: str) -> str:
    """The JSON has a dotted key, or a coal with a property."""
    coal, _, name = what.rpartition(": ")
    if coal and name in PROPERTIES:
        return f"{coal}: {label(name)}"
    return control_name(_setting_path(what)) or what


def _change_row(change: Change) -> list[Any]:
    path = _setting_path(change.what)
    return [input_name(change.what), _setting(path, change.before), _setting(path, change.after)]


def _setting(path: Key, value: Any) -> Any:
    """The blends that a morning's run held over from the last are no input of the planner's."""
    if path == ("schedule", "committed"):
        value = [own for own in value or () if not own.get("held")]
    return value_text(path, value) if isinstance(value, list | dict) else value


def change_tables(title: str, changes: Sequence[Change]) -> list[Block]:
    columns = [Column("What"), Column("Before"), Column("After")]
    rows = [[what, before, after] for what, before, after in map(_change_row, changes) if before != after]
    note = f"{SHOWN_CHANGES} of {len(rows):,} are shown; the JSON and workbook hold all."
    return [
        Table(title, columns, rows[:SHOWN_CHANGES], note=note if len(rows) > SHOWN_CHANGES else "", places=READ),
        Table(title, columns, rows, places=("workbook",)),
    ]


def _plan_blocks(result: Comparison, plans: Sequence[Blend]) -> list[Block]:
    def row(name: str, unit: str) -> list[Any]:
        values = (plan.figure(name) for plan in plans)
        return [titled(name, unit), *(rate(own) if name in COSTS else measured(own, unit) for own in values)]

    names, first = [run.name for run in result.runs], plans[0]
    coals = dict.fromkeys(coal for plan in plans for coal in plan.shares)
    rows: list[list[Any]] = [[f"{coal} (%)", *(plan.shares.get(coal) for plan in plans)] for coal in coals]
    rows += [row("cost_per_gj", money(first.currency, "GJ")), row("cost_per_t", money(first.currency, "t"))]
    rows += [row("cost_per_mwh", money(first.currency, "MWh"))] if first.cost_per_mwh else []
    change_unit = money(first.currency, "t" if first.cost_per_gj is None else "GJ")
    rows.append([titled("change in cost", change_unit), *(run.cost_change for run in result.runs)])
    rows += [row(name, own.unit) for name, own in first.predictions.items()]
    if any(run.evaluation for run in result.runs):
        broken = (listing(run.evaluation.broken) if run.evaluation else "" for run in result.runs)
        rows.append(["Breaks", *map(with_limits_labelled, broken)])
    return [
        Table("Plans", [Column(""), *map(Column, names)], rows, key=True),
        Chart("Blends", lambda palette: share_bars(palette, names, [plan.shares for plan in plans])),
    ]


def _schedule_blocks(result: Comparison, schedules: Sequence[Schedule]) -> list[Block]:
    burnt = [own.burnt for own in schedules]
    currency = schedules[0].currency

    def row(title: str, values: Iterable[float | None]) -> list[Any]:
        return [title, *(None if value is None else round(value) for value in values)]

    rows: list[list[Any]] = [
        ["Days", *(f"{own.days[0].date} to {own.days[-1].date}" if own.days else own.status for own in schedules)],
        row(titled("total cost", currency), (own.total_cost for own in schedules)),
        row(titled("written off", currency), (own.write_off for own in schedules)),
        row(titled("change on shared days", currency), (run.cost_change for run in result.runs)),
        row("Changes of blend", (own.changes for own in schedules)),
    ]
    rows += [row(f"{coal} (t)", (own.get(coal) for own in burnt)) for coal in dict.fromkeys(chain(*burnt))]
    blocks: list[Block] = [Table("Schedules", [Column(""), *(Column(run.name) for run in result.runs)], rows, key=True)]
    for run, schedule in zip(result.runs[1:], schedules[1:], strict=True):
        title = f"Blends: {run.name} against {result.runs[0].name}"
        blocks.append(changed_stretches(title, run.blends or [], schedule))
    return blocks


def comparison_view(result: Comparison) -> View:
    first, *others = result.runs
    fronts = {run.name: run.front for run in result.runs if run.front}
    plans = [blend for run in result.runs for blend in (run.plan, run.evaluation) if blend]
    schedules = [run.schedule for run in result.runs if run.schedule]
    if schedules:
        blocks = _schedule_blocks(result, schedules)
    else:
        blocks = compared_fronts(result, fronts) if fronts else _plan_blocks(result, plans)
    for run in others:
        if run.inputs:
            blocks += change_tables(f"Inputs: {run.name} against {first.name}", run.inputs)
        elif run.inputs is not None:
            blocks.append(Text(f"{run.name} has the same inputs as {first.name}.", "note"))
    compared: list[Front | Blend | Schedule] = [*fronts.values(), *plans, *schedules]
    sources = list(dict.fromkeys(source for own in compared for source in own.sources or ()))
    models = {name: note for own in compared for name, note in own.models.items()}
    return View("Comparison", [*blocks, *source_lines(sources), *model_notes(models)])
