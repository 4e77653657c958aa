"""A view's tables as an Excel workbook, and its key table as CSV."""

import csv
import datetime as dt
import io
import math
import re
import textwrap
from itertools import chain, count
from typing import Any

import xlsxwriter

from coalblend.views.blocks import Column, Heading, Table, Text, View, decimals, is_number

EXCEL_ROWS = 1_048_575
FOOTER_CHARACTERS = 200  # Excel allows 255, with its codes
WIDEST_COLUMN = 70  # characters, past which a text wraps
WIDEST_PAGE = 220  # characters that can be shrunk to one sheet of paper, and still be read
LINE_HEIGHT = 15  # points
_FILLS = {"warn": "#FFF6E0", "bad": "#FDE9E4", "good": "#E5F3F0"}
_TEXT: dict[str, Any] = {"align": "left", "indent": 1, "text_wrap": True}


def _sheet_name(title: str, taken: set[str]) -> str:
    stem = re.sub(r"[\[\]*?/\\]", " ", title.partition(":")[0]).strip()[:28].strip("'")
    name = next(name for name in chain([stem], (f"{stem} {n}" for n in count(2))) if name.lower() not in taken)
    taken.add(name.lower())
    return name


def _fit_height(sheet: Any, row: int, texts: list[str], widths: list[int]) -> None:
    """LibreOffice does not make a row as high as its wrapped text."""
    wrapped = (
        textwrap.wrap(text, width - 4) for text, width in zip(texts, widths, strict=True) if len(text) > width - 4
    )
    if (lines := max(map(len, wrapped), default=1)) > 1:
        sheet.set_row(row, LINE_HEIGHT * lines)


class _Writer:
    """Writes tables into a workbook, making each cell format once."""

    def __init__(self, book: Any, heading: Heading | None) -> None:
        self.book = book
        self.heading = heading
        self.formats: dict[tuple[Any, ...], Any] = {}

    def _format(self, **look: Any) -> Any:
        if (key := tuple(look.items())) not in self.formats:
            self.formats[key] = self.book.add_format({"valign": "top", **look})
        return self.formats[key]

    def _cell_format(self, number_format: str, tone: str, **more: Any) -> Any:
        fill = {"bg_color": _FILLS[tone]} if tone in _FILLS else {}
        return self._format(num_format=number_format, bold=tone == "total", **fill, **more)

    def _sign(self, sheet: Any, heading: Heading, rows: int) -> None:
        """In the footer and in a box below the table, which leaves the cells to the figures."""
        footer = heading.within(FOOTER_CHARACTERS).replace("&", "+")
        sheet.set_footer(f"&L&8 {footer}")
        look = {"fill": {"color": _FILLS["warn"]}} if heading.is_what_if else {}
        size = {"width": 520, "height": 30 + 17 * (len(heading.text) // 70 + 1)}
        sheet.insert_textbox(min(rows + 2, EXCEL_ROWS), 0, heading.text, {"font": {"size": 10}, **size, **look})

    def _lay_out(self, sheet: Any, table: Table) -> list[int]:
        """Returns the columns' widths, in characters."""
        widths, numeric = [], dict(table.filled_columns())
        for at, column in enumerate(table.columns):
            longest = max(len(table.cell(row, at)) for row in range(min(len(table.rows), 200)))
            widths.append(min(max(longest, min(len(column.header), 16), 1) + 4, WIDEST_COLUMN))
            sheet.set_column(at, at, widths[-1])
            side = {"align": "right"} if numeric.get(at) else _TEXT
            look = self._format(**side | {"bold": True, "text_wrap": True, "bottom": 1, "bg_color": "#E6E9ED"})
            sheet.write_string(0, at, column.header, look)
        _fit_height(sheet, 0, [column.header for column in table.columns], widths)
        sheet.freeze_panes(1, 1)
        sheet.repeat_columns(0)
        sheet.repeat_rows(0)
        sheet.set_landscape()
        if sum(widths) <= WIDEST_PAGE:
            sheet.fit_to_pages(1, 0)
        if table.columns[0].header == "Date":
            sheet.autofilter(0, 0, min(len(table.rows), EXCEL_ROWS), len(widths) - 1)
        return widths

    def table(self, name: str, table: Table) -> None:
        sheet = self.book.add_worksheet(name)
        if self.heading:
            self._sign(sheet, self.heading, len(table.rows))
        widths = self._lay_out(sheet, table)
        for number, row in enumerate(table.rows[:EXCEL_ROWS], 1):
            tone = table.tone(number - 1)
            _fit_height(sheet, number, [own if isinstance(own, str) else "" for own in row], widths)
            for at, (column, value) in enumerate(zip(table.columns, row, strict=True)):
                if is_number(value) and math.isfinite(value):
                    digits = decimals(value, column.digits)
                    sheet.write_number(number, at, value, self._cell_format(f"#,##{0:.{digits}f}", tone))
                elif column.header == "Date":
                    day = dt.date.fromisoformat(value)
                    sheet.write_datetime(number, at, day, self._cell_format("yyyy-mm-dd", tone, **_TEXT))
                elif text := table.cell(number - 1, at):
                    sheet.write_string(number, at, text, self._cell_format("@", tone, **_TEXT))


def workbook_bytes(view: View) -> bytes:
    """Text is always written as text, so a coal named =1+1 is no formula."""
    buffer, taken = io.BytesIO(), {"notes"}
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        writer, tables = _Writer(book, view.heading), view.tables("workbook")
        for table in tables:
            writer.table(_sheet_name(table.title, taken), table)
        notes = [view.heading.text] if view.heading else []
        notes += [block.text for block in view.blocks if isinstance(block, Text) and "workbook" in block.places]
        notes += [f"{table.title}: {table.note}" for table in tables if table.note]
        writer.table("Notes", Table("", [Column(view.title)], [[note] for note in notes if note] or [[""]]))
    return buffer.getvalue()


def csv_text(view: View) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. The last column is the provenance."""

    def inert(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in ("=", "+", "-", "@") else value

    text = io.StringIO()
    for table in [table for table in view.tables("workbook") if table.key][:1]:
        rows = (row for number, row in enumerate(table.rows) if table.tone(number) != "total")
        header = [column.header for column in table.columns]
        if view.heading:
            header, rows = [*header, "Made from"], ([*row, view.heading.text] for row in rows)
        csv.writer(text).writerows(map(inert, row) for row in (header, *rows))
    return text.getvalue()
