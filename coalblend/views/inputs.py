"""The view of how a yard was read."""

from typing import TYPE_CHECKING

from coalblend.views.blocks import Block, Column, Table, Text, View, warnings_of
from fuels.errors import listing

if TYPE_CHECKING:
    from scenarios.checkup import Checkup

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}


def checkup_view(report: "Checkup") -> View:
    blocks: list[Block] = []
    if report.source:
        form = f", encoding {report.encoding}, separated by {_SEPARATORS[report.separator]}" if report.separator else ""
        read = [
            [c.header, c.name, c.unit, c.basis, f"{c.example} {c.standard_unit}".strip(), c.note]
            for c in report.columns
            if c.name
        ]
        ignored = [f"{column.header} ({column.note})" for column in report.columns if not column.name]
        blocks = [
            Text(f"{report.source}: {report.rows:,} rows{form}."),
            Table(
                "Columns",
                [Column(header) for header in ("Header", "Read as", "Unit", "Basis", "First value", "Note")],
                read,
            ),
            Text(f"Coals: {listing(report.coals, 60)}."),
            *(
                [Text(f"Not on offer (no stock, or excluded): {listing(report.not_on_offer, 60)}.")]
                if report.not_on_offer
                else []
            ),
            *([Text(f"Ignored columns: {listing(ignored, 60)}.")] if ignored else []),
            *([Text(f"Skipped: {listing(report.skipped)}.")] if report.skipped else []),
        ]
    errors: list[Block] = [Text(f"Error: {error}", "bad") for error in report.errors]
    return View("Check", [*blocks, *warnings_of(report.warnings), *(errors or [Text("Nothing stops a plan.", "good")])])
