"""How a scenario's tables were read, and every problem with them."""

import json
import math

from fuels.errors import Faults, listing, once_each
from fuels.properties import COLUMNS
from fuels.sheets.sheet import Reading, Sheet
from fuels.units import shown
from fuels.yard import LotKind
from scenarios.files.document import Document
from scenarios.formulation.schedule.horizons import schedule_setup
from scenarios.formulation.setup import Setup, plan_setup
from scenarios.formulation.site import Site, site_of, yard_reading
from scenarios.studies.arrivals import arrival_of
from scenarios.studies.results.checkups import Checkup, ColumnReport, TableReport


def _column(sheet: Sheet, reading: Reading) -> ColumnReport:
    written = listing(reading.units)
    report = ColumnReport(reading.header, reading.name, written, reading.basis_label, "", "", reading.note)
    if reading.name in sheet.columns:
        name, own_rows = str(reading.name), sheet.rows[reading.table]
        first = int(own_rows[own_rows >= 0].min())
        cell = sheet.tables[reading.table].columns[reading.position][first]
        value = sheet[name][own_rows == first][0]
        typed = f"{cell:.10g}" if isinstance(cell, float) else cell
        report.example = f"{typed} → {'missing' if math.isnan(value) else f'{value:.6g}'}"
        report.standard_unit = shown((sheet.prices.currency if name == "price" else "") + sheet.columns[name].unit)
        if name in COLUMNS and report.standard_unit and not written:
            report.unit = "assumed"
    return report


def _table(sheet: Sheet, readings: list[Reading], number: int = 0) -> TableReport:
    table, columns = sheet.tables[number], [_column(sheet, own) for own in readings if own.table == number]
    grid = table.grid
    return TableReport(grid.title, grid.encoding, grid.separator, len(table.rows), columns, table.skipped)


def _add_tables(report: Checkup, sheet: Sheet) -> None:
    for number in range(len(sheet.tables)):
        report.tables.append(table := _table(sheet, sheet.readings, number))
        report.columns += table.columns
        report.skipped += table.skipped
    first = report.tables[0]
    report.source, report.encoding, report.separator, report.rows = (
        sheet.name,
        first.encoding,
        first.separator,
        first.rows,
    )


def _add_site(report: Checkup, site: Site) -> None:
    yard = site.yard.only(~site.yard.of_kind(LotKind.DELIVERY)).as_listed()
    _add_tables(report, yard_reading(site.case).sheet)
    report.coals = list(yard.names)
    report.values = {name: column.values.tolist() for name, column in yard.columns.items()}
    report.units = {name: yard.unit(name) for name in yard.properties if name != "price"}
    report.steps = site.scenario.blend.steps
    report.warnings = list(site.warnings)


def _add_setup(report: Checkup, setup: Setup) -> None:
    catalog = setup.catalog
    report.not_on_offer = sorted(set(report.coals) - set(catalog.yard.names))
    quantities = (
        catalog[name] for name in (*catalog.costs, *catalog.forecasters, *catalog.properties) if name != "price"
    )
    report.units = {quantity.name: quantity.unit for quantity in quantities if catalog.can_compute(quantity)}
    report.steps = setup.problem.rules.steps
    report.warnings = list(setup.warnings)


def _add_schedule(report: Checkup, site: Site) -> None:
    """The deliveries are shown even if something else stops the schedule."""
    if site.scenario.schedule is None:
        return
    deliveries = site.deliveries
    report.tables += [_table(deliveries.table.sheet, deliveries.table.readings)] if deliveries.table else []
    report.deliveries = [arrival_of(own) for own in deliveries.listed]
    setup = schedule_setup(site)
    report.tables += [_table(own.sheet, own.readings) for own in setup.tables if own is not deliveries.table]
    report.warnings += setup.warnings


def check_up(document: Document, case: str | None, other_cases: bool) -> Checkup:
    """Each step is reported as far as it gets."""
    report, faults = Checkup(cases=list(document.cases)), Faults()
    site = None
    with faults.catching():
        report.settings = json.loads(json.dumps(document.layered(case), default=lambda value: type(value).__name__))
        site = site_of(document.case(case))
        _add_site(report, site)
        _add_setup(report, plan_setup(site))
    if site and other_cases and not faults:
        for other in document.cases:
            with faults.catching():
                plan_setup(site_of(document.case(other)))
        with faults.catching():
            _add_schedule(report, site)
    report.faults = once_each(faults)
    report.errors = [str(fault) for fault in report.faults]
    if site:
        said = " ".join([*report.errors, *report.warnings])
        unused = once_each(fault for name in site.yard.columns for fault in site.yard.faults(name))
        warnings = [*report.warnings, *(str(own) for own in unused if str(own) not in said)]
        report.warnings = [own for own in dict.fromkeys(warnings) if own not in report.errors]
    return report
