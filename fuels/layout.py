"""Finding the table in a grid: its header, its rows, and what only surrounds them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from fuels.bases import take_basis
from fuels.cells import is_blank, read_number, text_of
from fuels.dates import is_date
from fuels.errors import InputError, listing
from fuels.grid import Cell, Grid
from fuels.units import take_unit
from fuels.words import words

Recogniser = Callable[[str], bool]
HEADER_ROWS = 60  # the header is within this many filled rows of the top

_SUMMARY = frozenset(
    words(
        "total totals subtotal sum average avg mean median min max minimum maximum 合计 总计 小计 平均 平均值 加权平均 "
        "합계 총계 소계 평균 jumlah rata razem suma ogółem średnia"
    )
)
_SUMMARY_PADDING = frozenset(words("grand sub weighted wtd all of the / stock yard coal coals value values ważona"))
_UNIT_ROWS = frozenset(words("unit units uom basis 单位 基准 단위 satuan jednostka"))
_METHOD_ROWS = frozenset(words("method methods standard testmethod 方法 标准 metode metoda norma"))
_STATED_BASIS = re.compile(r"basis|dried|received|adb|arb|daf|\((ad|ar|db?|dry)\)|^(ad|ar|db|dry)$|基|식", re.I)


@dataclass
class Table:
    """`banners` holds, for each column, the basis that a heading above it states."""

    grid: Grid
    headers: list[str]
    banners: list[str | None]
    columns: list[Sequence[Cell]]
    lines: list[int]
    transposed: bool
    skipped: list[str] = field(default_factory=list)  # what was passed over without doubt
    warnings: list[str] = field(default_factory=list)

    def place(self, row: int) -> str:
        return f"{self.grid.source} {'column' if self.transposed else 'row'} {self.lines[row]}"


def _is_empty(row: Sequence[Cell]) -> bool:
    return not any(cell.strip() if isinstance(cell, str) else True for cell in row)


def _is_value(cell: Cell) -> bool:
    return not isinstance(cell, str) or read_number(cell) is not None or (cell[:1].isdigit() and is_date(cell))


def _score(row: Sequence[Cell], recognise: Recogniser) -> int:
    return sum(map(recognise, {text_of(cell) for cell in row[:300]} - {""}))


def _header(rows: list[list[Cell]], recognise: Recogniser) -> tuple[float, int]:
    """The score and number of the likeliest header row. Known headers count for it, and values against."""
    filled = list(islice((number for number, row in enumerate(rows) if not _is_empty(row)), HEADER_ROWS))

    def merit(number: int) -> tuple[float, int]:
        cells = [cell for cell in rows[number][:300] if text_of(cell)]
        values = [cell for cell in cells if _is_value(cell) and not (number == filled[0] and recognise(text_of(cell)))]
        score = max(_score(cells, recognise) - 0.75 * len(values), 0)
        return score, 0 if score else len(cells) - len(values)

    best = max(filled, key=merit, default=0)
    return (merit(best)[0], best) if filled else (0, 0)


def _oriented(grid: Grid, recognise: Recogniser) -> tuple[float, int, list[list[Cell]], bool]:
    score, header = _header(grid.rows, recognise)
    if len(grid.rows) <= 300:  # a certificate lists properties down a column, and one coal across each
        turned = [list(column) for column in zip_longest(*grid.rows, fillvalue="")]
        turned_score, turned_header = _header(turned[:6], lambda text: len(text) > 1 and recognise(text))
        if turned_score > max(score, 2):
            return turned_score, turned_header, turned, True
    return score, header, grid.rows, False


def _is_qualifier(text: str) -> bool:
    return bool(text) and not set(take_unit(take_basis(words(text))[1])[1]) - {"basis", "of", "ash", "c", "f"}


def _join_header(rows: list[list[Cell]], header: int, recognise: Recogniser) -> tuple[list[str], int]:
    """Headers with the units, bases and sub-headers below them, and the number of the first row of data."""
    headers, start = [text_of(cell) for cell in rows[header]], header + 1
    for number in range(header + 1, min(header + 6, len(rows))):
        cells = [text_of(cell) for cell in rows[number]]
        label = "".join(words(next(filter(None, cells), "")))
        if label in _METHOD_ROWS or all(re.fullmatch(r"[-:=_ ]*", cell) for cell in cells):
            start = number + 1
            continue
        qualifies = sum(_is_qualifier(cell) and not is_blank(cell) for cell in cells) or _score(cells, recognise) > 1
        if any(cell and read_number(cell) and "000 " not in cell for cell in cells) or not qualifies:
            break
        headers += [""] * (len(cells) - len(headers))
        above = headers.copy()
        for column, cell in enumerate(cells):
            if is_blank(cell) or "".join(words(cell)) in _UNIT_ROWS:
                continue
            if not above[column] and column and _is_qualifier(cell):  # under a merged header
                above[column] = above[column - 1]
            joined = f"{above[column]} {cell}".strip()
            headers[column] = cell if recognise(cell) and not recognise(joined) and not _is_qualifier(cell) else joined
        start = number + 1
    return headers, start


def _banners(rows: list[list[Cell]], header: int, headers: list[str], recognise: Recogniser) -> list[str | None]:
    """The basis that titles and merged headings above state. Also fills headers that start a row higher."""
    banners: list[str | None] = [None] * len(headers)
    for number in range(max(header - 4, 0), header):
        basis = None
        for column, cell in enumerate([*rows[number], *[""] * len(headers)][: len(headers)]):
            text = text_of(cell)
            if text:
                first, rest = take_basis(words(text))
                basis = first if _STATED_BASIS.search(text) and not take_basis(rest)[0] else None
                if number == header - 1 and not recognise(headers[column]) and recognise(f"{text} {headers[column]}"):
                    headers[column] = f"{text} {headers[column]}".strip()
            banners[column] = basis or banners[column]
    return banners


def _is_summary(label: Cell) -> bool:
    tokens = set(words(label)) if isinstance(label, str) and not label[:1].isdigit() else set()
    return bool(tokens & _SUMMARY) and not tokens - _SUMMARY - _SUMMARY_PADDING


def _body(table: Table, rows: list[list[Cell]], header: int, start: int, recognise: Recogniser) -> list[int]:
    """The numbers of the rows that hold data."""
    body, after_gap, width = list[int](), False, 0
    source, line = table.grid.source, "column" if table.transposed else "row"
    for number in range(start, len(rows)):
        cells = [cell for cell in rows[number] if cell != "" and not (isinstance(cell, str) and cell.isspace())]
        if not cells:
            after_gap = True
            continue
        has_values = any(map(_is_value, reversed(cells)))
        if _is_summary(cells[0]) or rows[number] == rows[header]:
            table.skipped.append(f"{line} {number + 1} ('{text_of(cells[0])}') is a total or a repeated header")
        elif (len(cells) == 1 and not has_values) or (isinstance(cells[0], str) and cells[0].startswith(("# ", "// "))):
            table.warnings.append(f"{source} {line} {number + 1}: '{text_of(cells[0])[:60]}' is passed over as a note.")
        elif body and _ends_table(cells, has_values, after_gap, width, rows[number + 1 : number + 50], recognise):
            table.warnings.append(f"{source}: {line} {number + 1} and all after it are not read as part of the table.")
            break
        else:
            body.append(number)
            after_gap, width = False, max(width, len(cells))
    return body


def _ends_table(
    cells: list[Cell], has_values: bool, after_gap: bool, width: int, below: list[list[Cell]], recognise: Recogniser
) -> bool:
    """Whether a row starts notes or a second table, and is not just a row with little in it."""
    if has_values and not (after_gap and 2 * len(cells) < width):
        return False
    full_rows_follow = any(2 * sum(cell != "" and _is_value(cell) for cell in row) >= width for row in below)
    if has_values:
        return not full_rows_follow
    if all(map(is_blank, cells[1:])):
        return False
    return not full_rows_follow or after_gap or _score(cells[1:], recognise) > 0


def find_table(grids: list[Grid], recognise: Recogniser) -> Table:
    found = sorted(((*_oriented(grid, recognise), grid) for grid in grids), key=lambda entry: -entry[0])
    if not found:
        raise InputError("The workbook has no visible sheet. Name one with `sheet:`.")
    score, header, rows, transposed, grid = found[0]
    rivals = [entry[-1].source for entry in found if entry[0] >= max(2, 0.7 * score)]
    if len(rivals) > 1:
        raise InputError(f"Several sheets could hold the table: {listing(rivals)}. Name one with `sheet:`.")
    headers, start = _join_header(rows, header, recognise) if rows else ([], 0)
    table = Table(grid, headers, _banners(rows, header, headers, recognise), [], [], transposed)
    body = _body(table, rows, header, start, recognise)
    if not body:
        raise InputError(f"{grid.source}: no table found. It needs a row of headers with rows of values below.")
    table.lines = [number + 1 for number in body]
    data = [rows[number] for number in body]
    if grid.separator:
        ragged = [
            row
            for row, cells in enumerate(data)
            if len(cells) > len(headers) and any(map(_is_value, filter(None, cells[len(headers) :])))
        ]
        if ragged:
            raise InputError(
                *(
                    f"{table.place(row)}: {len(data[row])} values stand under {len(headers)} headers. "
                    f"Put quotes around any name or number that contains '{grid.separator}'."
                    for row in ragged[:20]
                )
            )
    columns = list(zip_longest(*data, fillvalue=""))
    table.columns = [*columns, *[[""] * len(data)] * len(headers)][: len(headers)]
    return table
