"""How a scenario's yard was read, and every problem with it."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fuels.errors import Problems
from fuels.properties import COLUMNS
from fuels.sheet import Reading, Sheet
from fuels.units import shown
from fuels.yard import Yard, yard_of
from scenarios.adjustments import adjusted
from scenarios.catalog import COSTS
from scenarios.document import Document
from scenarios.results import Result
from scenarios.setup import build
from scenarios.validation import validated


@dataclass
class ColumnReport:
    """`name` is None for an ignored column. `example` shows the first value before and after conversion."""

    header: str
    name: str | None
    unit: str
    basis: str
    standard_unit: str
    example: str
    note: str


@dataclass
class Checkup(Result):
    """`errors` stop a plan. `warnings` include faults in values that this scenario does not use."""

    source: str = ""
    encoding: str = ""
    separator: str = ""
    rows: int = 0
    coals: list[str] = field(default_factory=list)
    not_on_offer: list[str] = field(default_factory=list)
    columns: list[ColumnReport] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    values: dict[str, list[float]] = field(default_factory=dict)  # as planned with, in the order of `coals`
    units: dict[str, str] = field(default_factory=dict)  # of everything that can carry a limit
    steps: int | None = 100
    cases: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # the scenario's keys, with the case applied
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _column(sheet: Sheet, reading: Reading) -> ColumnReport:
    name, example = reading.name or "", ""
    unit = shown((sheet.currency if name == "price" else "") + sheet.units.get(name, ""))
    if name in sheet.values:
        cell = sheet.table.columns[sheet.table.headers.index(reading.header)][0]
        value = sheet.values[name][0]
        example = (
            f"{f'{cell:.10g}' if isinstance(cell, float) else cell} → {f'{value:.6g}' if value == value else 'missing'}"
        )
    assumed = "assumed" if name in sheet.values and name in COLUMNS and unit and not reading.unit else ""
    return ColumnReport(
        reading.header, reading.name, reading.unit or assumed, reading.basis, unit, example, reading.note
    )


def _add_sheet(report: Checkup, sheet: Sheet, errors: Problems) -> None:
    grid = sheet.table.grid
    report.source, report.encoding, report.separator = grid.source, grid.encoding, grid.separator
    report.rows, report.skipped = len(sheet), sheet.table.skipped
    report.columns = [_column(sheet, reading) for reading in sheet.readings]
    faults = [fault for name in sheet.values for fault in sheet.lacking(name, sheet.faults[name])]
    report.warnings = [*sheet.warnings, *(fault for fault in faults if fault not in errors)]


def _add_coals(report: Checkup, yard: Yard) -> None:
    yard = Yard(yard.sheet, np.sort(yard.rows))
    report.coals, report.values = (list(yard.names), {name: yard.column(name).tolist() for name in yard.sheet.values})
    report.units = {name: yard.unit(name) for name in yard.properties if name != "price"}


def check_up(document: Document, case: str | None, other_cases: bool) -> Checkup:
    report, errors, setup = Checkup(cases=list(document.cases)), Problems(), None
    with errors.catching():
        setup = build(document, case)
    for other in document.cases if other_cases and not errors else ():
        with errors.catching():
            build(document, other)
    if other_cases and setup and setup.scenario.schedule:
        from scenarios.schedule.planning import prepare  # slow to import

        with errors.catching():
            prepare(document, case)
    report.errors = list(dict.fromkeys(errors))
    with Problems().catching():  # anything raised here is already among the errors
        report.settings = json.loads(
            json.dumps(data := document.layered(case), default=lambda value: type(value).__name__)
        )
        scenario, _ = validated(data, document.where, Problems())
        sheet, report.steps = document.sheet(scenario.coals, named_rows=True), scenario.blend.steps
        _add_sheet(report, sheet, errors)
        _add_coals(report, adjusted(yard_of(sheet, Problems(), []), scenario, document.where, Problems()))
    if setup:
        catalog = setup.catalog
        report.not_on_offer = [name for name in setup.whole.names if name not in setup.problem.coals]
        report.warnings = list(
            dict.fromkeys(
                [*report.warnings, *(text for text in setup.warnings if not text.startswith(tuple(report.warnings)))]
            )
        )
        names = (*COSTS, *catalog.models, *catalog.properties)
        report.units = {
            name: catalog[name].unit
            for name in names
            if catalog[name].needs <= report.values.keys() and name != "price"
        }
    return report
