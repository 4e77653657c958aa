"""Files and DataFrames as plain grids of cells."""

import csv
import io
import re
import sys
import zipfile
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from fuels.errors import InputError, suggestion
from fuels.files import decode, read_bytes

Cell = Any  # text, a number, a truth value, a date or a time; "" when empty

MAX_FILE_MB = 100
MAX_UNPACKED_MB = 300
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_100
MAX_CELLS = 30_000_000
FORMATTED_ROWS = 20_000
SEPARATORS = "\t;|,"
_FILLER = SEPARATORS + " \r\n"  # Excel may write a million empty rows after the last
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass
class Grid:
    source: str
    rows: list[list[Cell]]
    encoding: str = ""
    separator: str = ""


def is_frame(thing: object) -> bool:
    return "pandas" in sys.modules and isinstance(thing, sys.modules["pandas"].DataFrame)


def read_grids(
    file: Any, sheet: str | None = None, encoding: str | None = None, most_rows: int = MAX_ROWS
) -> list[Grid]:
    """One grid for a text file or a DataFrame, and one for each visible sheet of a workbook."""
    if is_frame(file):
        return [_from_frame(file, most_rows)]
    path = Path(file)
    data = read_bytes(path, MAX_FILE_MB)
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _from_workbook(data, path.name, sheet, most_rows)
    return [_from_text(data, path.name, encoding, most_rows)]


def _check_size(source: str, rows: int, columns: int, most_rows: int) -> None:
    if rows > most_rows or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{source}: {rows:,} rows by {columns:,} columns is over the limit of {most_rows:,} rows, "
            f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. Split the table, or delete stray cells."
        )


def _from_frame(frame: Any, most_rows: int) -> Grid:
    if frame.index.name is not None or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(names=frame.index.names if frame.index.names[0] else "id", allow_duplicates=True)
    _check_size("DataFrame", frame.shape[0], frame.shape[1], most_rows)
    headers = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame.columns]
    return Grid("DataFrame", [headers, *frame.astype(object).where(frame.notna(), "").to_numpy().tolist()])


def _from_text(data: bytes, source: str, encoding: str | None, most_rows: int) -> Grid:
    filled = data.rstrip(_FILLER.encode() + b"\0")
    lines = max(filled.count(b"\n"), filled.count(b"\r"))
    _check_size(source, lines, max(filled.count(mark.encode()) for mark in SEPARATORS) // (lines + 1), most_rows)
    text, encoding = decode(data, source, encoding)
    end = len(text.rstrip(_FILLER))
    text = text[:end] + re.split("[\r\n]", text[end:], maxsplit=1)[0]

    def regularity(separator: str) -> int:
        sample = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator, skipinitialspace=True)
        widths = Counter(len(row) for row in islice(sample, 200))
        return max(((width - 1) * count * count for width, count in widths.items()), default=0)

    try:
        separator = max(SEPARATORS, key=regularity)
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{source}: not readable as a table ({error}). Look for an unclosed quote.") from None
    _check_size(source, len(rows), max(map(len, rows), default=0), most_rows)
    if '"' in text:
        for number, row in enumerate(rows, 1):
            if any(
                "\n" in cell and cell.count(separator) > 2 * cell.count("\n") + 1 and len(row) < len(rows[number - 2])
                for cell in row
            ):
                raise InputError(
                    f"{source} row {number}: a quote is not closed, and swallows the rows below. Close it."
                )
    return Grid(source, rows, encoding, separator)


def _check_archive(data: bytes, source: str) -> bool:
    """Refuse a workbook that would unpack past the limits. Returns whether it has percent formats."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB << 20:
            raise InputError(f"{source}: unpacks to over {MAX_UNPACKED_MB} MB. Save the sheet alone, or as CSV.")
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]*\.xml", name):
                # The reader would allocate the whole rectangle up to a stray cell.
                xml = archive.read(name)
                last = re.match(rb'<c r="[A-Z]+(\d+)', xml[xml.rfind(b"<c r=", 0, max(xml.rfind(b"</c>"), 0)) :][:24])
                letters = max(
                    set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml)) | {b"A"}, key=lambda s: (len(s), s)
                )
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
                _check_size(source, int(last[1]) if last else 0, columns, MAX_ROWS)
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    return bool(re.search(rb'numFmtId="(9|10)"|formatCode="[^"]*%', styles))


def _show_percentages(data: bytes, sheet: str, rows: list[list[Cell]]) -> None:
    """A cell that Excel shows as 12% holds 0.12. Only openpyxl reads number formats."""
    import openpyxl

    page = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[sheet]
    percent: list[bool] = []
    formatted = page.iter_rows(min_row=1, min_col=1, max_row=min(len(rows), FORMATTED_ROWS), max_col=len(rows[0]))
    for row in rows:
        if cells := next(formatted, None):  # rows past those keep the last formats seen
            percent = ["%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or "") for cell in cells]
        for column, cell in enumerate(row[: len(percent)]):
            if percent[column] and type(cell) in (int, float):
                row[column] = f"{cell * 100:.10f}%"


def _from_workbook(data: bytes, source: str, sheet: str | None, most_rows: int) -> list[Grid]:
    import python_calamine as calamine

    try:
        has_percent = data.startswith(b"PK") and _check_archive(data, source)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [page.name for page in book.sheets_metadata if page.visible == calamine.SheetVisibleEnum.Visible]
        if sheet is not None:
            names = [name for name in book.sheet_names if name.strip().casefold() == sheet.strip().casefold()]
            if not names:
                raise InputError(f"{source}: there is no sheet '{sheet}'. {suggestion(sheet, book.sheet_names)}")
        grids = []
        for name in names:
            page = book.get_sheet_by_name(name, load_merged_cells=False)
            _check_size(source, page.total_height, page.total_width, most_rows)
            rows: list[list[Cell]] = page.to_python(skip_empty_area=False)
            if has_percent and rows:
                _show_percentages(data, name, rows)
            grids.append(Grid(f"{source} [{name}]" if len(book.sheet_names) > 1 else source, rows))
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # damaged files fail in many ways, Rust panics among them
        raise InputError(
            f"{source}: not readable as a workbook ({error}). Remove any password, and save it again."
        ) from None
    return grids
