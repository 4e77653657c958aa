"""Workbooks as their owners see them: calamine's values, with each format's markings laid over them."""

import io
import zipfile
from typing import Any

import python_calamine as calamine

from fuels.errors import Code, InputError, Place, TableSetting, suggestion
from fuels.sheets.cells import UNCALCULATED
from fuels.sheets.grid import MAX_CELLS, Area, Cell, Grid, check_size
from fuels.sheets.markings import HUNDREDTHS, Markings, Workbook
from fuels.sheets.markings.ods import Ods
from fuels.sheets.markings.xlsx import Xlsx
lazy from fuels.sheets.markings.xls import Xls

MAX_UNPACKED_MB = 300


def read_workbook(data: bytes, file: str, sheet: str | None, most_rows: int) -> list[Grid]:
    """A grid for the named sheet, or for each visible one."""
    try:
        marked = _open(data, file)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = []
        for name in _sheet_names(book, file, sheet):
            source = f"{file} [{name}]" if len(book.sheet_names) > 1 else file
            page = book.get_sheet_by_name(name, load_merged_cells=not isinstance(marked, Ods))
            check_size(source, page.total_height, page.total_width, most_rows)
            rows: list[list[Cell]] = page.to_python(skip_empty_area=False, preserve_errors=True)
            markings = marked.markings(name, len(rows), len(rows[0]) if rows else 0)
            merges = markings.merges if isinstance(marked, Ods) else _merges(page)
            _as_shown(rows, markings)
            _fill_merged(rows, merges, source)
            hidden_rows, hidden_columns = frozenset(markings.hidden_rows), frozenset(markings.hidden_columns)
            grids.append(
                Grid(source, rows, file, name, merges=merges, hidden_rows=hidden_rows, hidden_columns=hidden_columns)
            )
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # damaged files fail in many ways, Rust panics among them
        cause = f"not readable as a workbook ({error})."
        raise InputError(Code.UNREADABLE, cause, "Remove any password, and save it again.", Place(file)) from None
    return grids


def _open(data: bytes, file: str) -> Workbook:
    if not data.startswith(b"PK"):
        return Xls(data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB << 20:
        cause = f"unpacks to over {MAX_UNPACKED_MB} MB."
        raise InputError(Code.TOO_LARGE, cause, "Save the sheet alone, or as CSV.", Place(file))
    if "xl/workbook.bin" in archive.namelist():
        raise InputError(Code.UNSUPPORTED, "is a binary workbook.", "Save it again as xlsx.", Place(file))
    return Ods(archive) if "content.xml" in archive.namelist() else Xlsx(archive, file)


def _sheet_names(book: Any, file: str, wanted: str | None) -> list[str]:
    if wanted is not None:
        names = [name for name in book.sheet_names if name.strip().casefold() == wanted.strip().casefold()]
        if not names:
            remedy = suggestion(wanted, book.sheet_names)
            raise InputError(Code.UNKNOWN, f"there is no sheet '{wanted}'.", remedy, Place(file))
        return names
    names = [
        page.name
        for page in book.sheets_metadata
        if page.visible == calamine.SheetVisibleEnum.Visible and page.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    if not names:
        setting = TableSetting("sheet", "NAME")
        raise InputError(Code.MISSING, "has no visible sheet.", "Name one with", Place(file), setting)
    return names


def _merges(page: Any) -> list[Area]:
    return [
        Area(range(top, bottom + 1), range(left, right + 1)) for (top, left), (bottom, right) in page.merged_cell_ranges
    ]


def _as_shown(rows: list[list[Cell]], markings: Markings) -> None:
    """Units in number formats, and errors, become text, as in a CSV file."""
    for (row, column), unit in markings.shown_units.items():
        if row < len(rows) and column < len(rows[row]) and type(value := rows[row][column]) in (int, float):
            rows[row][column] = f"{value * 100:.10f}%" if unit == HUNDREDTHS else f"{value:.10f} {unit}"
    for cells in rows:
        if calamine.CellError in map(type, cells):
            cells[:] = [cell.value if isinstance(cell, calamine.CellError) else cell for cell in cells]
    for (row, column), text in (dict.fromkeys(markings.uncalculated, UNCALCULATED) | markings.errors).items():
        rows += ([] for _ in range(row + 1 - len(rows)))
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = text


def _fill_merged(rows: list[list[Cell]], merges: list[Area], source: str) -> None:
    filled = 0
    for merge in merges:
        left, covered = merge.columns.start, rows[merge.rows.start : merge.rows.stop]
        if not covered or left >= len(covered[0]):
            continue
        value = covered[0][left]
        for cells in covered:
            count = len(cells[left : merge.columns.stop])
            cells[left : left + count] = [value] * count
            filled += count + 1
        if filled > MAX_CELLS:
            cause = f"merges over {MAX_CELLS:,} cells."
            raise InputError(Code.TOO_LARGE, cause, "Save the sheet again, or as CSV.", Place(source))
