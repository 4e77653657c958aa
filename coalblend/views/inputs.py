"""The view of how a scenario's tables were read."""

from coalblend.views.blocks import Block, Column, Table, Text, View, warnings_of
from fuels.errors import listing
from scenarios.studies.results.checkups import Checkup, TableReport

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
LISTED = 60


def _table_blocks(table: TableReport) -> list[Block]:
    form = f", encoding {table.encoding}, separated by {_SEPARATORS[table.separator]}" if table.separator else ""
    columns = [Column(header) for header in ("Header", "Read as", "Unit", "Basis", "First value", "Note")]
    rows = [
        [own.header, own.name, own.unit, own.basis, f"{own.example} {own.standard_unit}".strip(), own.note]
        for own in table.columns
        if own.name
    ]
    blocks: list[Block] = [Text(f"{table.source}: {table.rows:,} rows{form}."), Table("Columns", columns, rows)]
    if ignored := [f"{own.header} ({own.note})" for own in table.columns if not own.name]:
        blocks.append(Text(f"Ignored columns: {listing(ignored, LISTED)}."))
    if table.skipped:
        blocks.append(Text(f"Skipped: {listing(table.skipped)}."))
    return blocks


def checkup_view(report: Checkup) -> View:
    blocks = [block for table in report.tables for block in _table_blocks(table)]
    if report.coals:
        blocks.append(Text(f"Coals: {listing(report.coals, LISTED)}."))
    if report.not_on_offer:
        blocks.append(Text(f"Not on offer (no stock, or excluded): {listing(report.not_on_offer, LISTED)}."))
    rows = [[own.date, own.coal, own.label, own.tonnes] for own in report.deliveries]
    blocks.append(Table("Deliveries", [*map(Column, ("Due", "Burns as", "Lot")), Column("Tonnes (t)", 0)], rows))
    verdicts = [Text(f"Error: {error}", "bad") for error in report.errors] or [Text("Nothing stops a plan.", "good")]
    return View("Check", [*blocks, *warnings_of(report.warnings), *verdicts])
