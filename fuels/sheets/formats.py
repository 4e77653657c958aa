"""Text files, workbooks and DataFrames, as grids."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from fuels.errors import Code, InputError, Place, located
from fuels.files import decode, read_bytes
from fuels.sheets.grid import MAX_FILE_MB, Area, Cell, Grid, check_size
from fuels.sheets.source import Source, is_frame
lazy from fuels.sheets.workbooks import read_workbook

SEPARATORS = "\t;|,"
_FILLER = SEPARATORS + " \r\n"  # Excel may write a million empty rows after the last
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = re.compile(r"\s*(?:MIME-Version:|<(?:(?P<xml>\?xml|workbook)|[!a-z][^<>]*>))", re.I)


def read_grids(source: Source) -> list[Grid]:
    """One grid for a text file or a DataFrame, and one for each visible sheet of a workbook."""
    sheet, _, cells = (source.range or "").rpartition("!")
    if is_frame(source.file):
        grids = [_from_frame(source.file, source.most_rows)]
    else:
        path = Path(source.file)
        data = read_bytes(path, MAX_FILE_MB)
        if data.startswith(_WORKBOOK_SIGNATURES):
            grids = read_workbook(data, path.name, sheet.strip("'") or source.sheet, source.most_rows)
        else:
            grids = [_from_text(data, path.name, source)]
    if not cells:
        return grids
    with located(Place(grids[0].source)):
        area = Area.parse(cells)
    return [grid.within(area) for grid in grids]


def _from_frame(frame: Any, most_rows: int) -> Grid:
    if frame.index.name is not None or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(names=frame.index.names if frame.index.names[0] else "id", allow_duplicates=True)
    check_size("DataFrame", frame.shape[0], frame.shape[1], most_rows)
    headers = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame.columns]
    return Grid("DataFrame", [headers, *frame.astype(object).where(frame.notna(), "").to_numpy().tolist()])


def _from_text(data: bytes, name: str, source: Source) -> Grid:
    filled = data.rstrip(_FILLER.encode() + b"\0")
    lines = max(filled.count(b"\n"), filled.count(b"\r"))
    check_size(name, lines, max(filled.count(mark.encode()) for mark in SEPARATORS) // (lines + 1), source.most_rows)
    text, encoding = decode(data, name, source.encoding)
    if markup := _MARKUP.match(text):
        cause = f"is {'XML' if markup['xml'] else 'HTML'}, whatever its name says."
        raise InputError(Code.UNSUPPORTED, cause, "Open it in Excel, and save it again as xlsx or CSV.", Place(name))
    end = len(text.rstrip(_FILLER))
    text = text[:end] + re.split("[\r\n]", text[end:], maxsplit=1)[0]

    def regularity(separator: str) -> int:
        widths = Counter(len(row) for row in islice(_split(text[:100_000], separator), 200))
        return max(((width - 1) * count * count for width, count in widths.items()), default=0)

    try:
        separator = max(SEPARATORS, key=regularity)
        rows = list(_split(text, separator))
    except csv.Error as error:
        cause = f"not readable as a table ({error})."
        raise InputError(Code.UNREADABLE, cause, "Look for an unclosed quote.", Place(name)) from None
    check_size(name, len(rows), max(map(len, rows), default=0), source.most_rows)
    if '"' in text:
        _check_quotes(rows, separator, name)
    return Grid(name, rows, encoding=encoding, separator=separator)


def _split(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _check_quotes(rows: list[list[Cell]], separator: str, name: str) -> None:
    def holds_rows(cell: str) -> bool:
        return "\n" in cell and cell.count(separator) > 2 * cell.count("\n") + 1

    for number, row in enumerate(rows):
        if len(row) < len(rows[number - 1]) and any(map(holds_rows, row)):
            cause = "a quote is not closed, and swallows the rows below."
            raise InputError(Code.UNREADABLE, cause, "Close it.", Place(name, number + 1))
