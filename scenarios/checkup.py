"""How a scenario's yard was read, and every problem with it."""

from dataclasses import dataclass, field

from fuels.errors import Problems
from fuels.properties import COLUMNS
from fuels.sheet import Reading, Sheet
from fuels.units import shown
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
    values: dict[str, list[float]] = field(
        default_factory=dict
    )  # standard units, as received, in the order of `coals`
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _column(sheet: Sheet, reading: Reading) -> ColumnReport:
    name, example = reading.name or "", ""
    unit = shown((sheet.currency if name == "price" else "") + sheet.units.get(name, ""))
    if name in sheet.values:
        cell = sheet.table.columns[sheet.table.headers.index(reading.header)][0]
        value = sheet.values[name][0]
        example = f"{f'{cell:.10g}' if isinstance(cell, float) else cell} → {f'{value:.6g}' if value == value else 'missing'}"
    assumed = "assumed" if name in sheet.values and name in COLUMNS and unit and not reading.unit else ""
    return ColumnReport(
        reading.header, reading.name, reading.unit or assumed, reading.basis, unit, example, reading.note
    )


def check_up(document: Document, case: str | None) -> Checkup:
    report, errors = Checkup(), Problems()
    with errors.catching():
        setup = build(
            document,
            case,
            keep_empty=bool(document.layered(case).get("schedule")) and "heat" not in document.layered(case),
        )
        report.not_on_offer = [name for name in setup.whole.names if name not in setup.problem.coals]
        report.warnings = list(setup.warnings)
    for other in document.cases if not errors else ():
        with errors.catching():
            build(document, other)
    report.errors = list(dict.fromkeys(errors))
    with Problems().catching():  # anything raised here is already among the errors
        sheet = document.sheet(
            validated(document.layered(case), document.where, Problems())[0].coals, named_rows=True
        )
        grid = sheet.table.grid
        report.source, report.encoding, report.separator, report.rows = (
            grid.source,
            grid.encoding,
            grid.separator,
            len(sheet),
        )
        report.coals, report.skipped = sheet.texts("coal"), sheet.table.skipped
        report.columns = [_column(sheet, reading) for reading in sheet.readings]
        report.values = {name: values.tolist() for name, values in sheet.values.items()}
        unused = [
            fault
            for name in sheet.values
            for fault in sheet.lacking(name, sheet.faults[name])
            if fault not in errors
        ]
        report.warnings = list(dict.fromkeys([*sheet.warnings, *report.warnings, *unused]))
    return report
