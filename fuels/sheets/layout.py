"""Finding the table in a file: its sheet, which way it lies, and its header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from fuels.errors import Code, Fault, InputError, Place, TableSetting, listing, raise_any
from fuels.properties import CALORIFIC_VALUES, TEXT_FIELDS
from fuels.sheets.banners import Banner, banners_above, sections, states_basis
from fuels.sheets.blocks import Body, Recogniser, body_of, columns_beside, filled_cells, is_value
from fuels.sheets.cells import is_blank, is_error, read_number, text_of, unreadable
from fuels.sheets.grid import Cell, Grid, column_letters
from fuels.sheets.headings import Doubt
from fuels.sheets.qualifiers import take_qualifiers
from fuels.sheets.table import Table
from fuels.words import squeezed, words

HEADER_ROWS = 60  # the header is within this many filled rows of the top
HEADER_DEPTH = 5  # further rows of units, bases and sub-headers
SCORED_COLUMNS = 300
CERTIFICATE_ROWS = 300

_UNIT_ROWS = frozenset(words("unit units uom basis 单位 基准 단위 satuan jednostka"))
_METHOD_ROWS = frozenset(words("method methods standard testmethod 方法 标准 metode metoda norma"))
_HEAT = frozenset({*CALORIFIC_VALUES, Doubt.GROSS_OR_NET})


class NoRowsError(InputError):
    """A table of headers alone, which for some tables is no fault."""


@dataclass(frozen=True)
class _Header:
    """A row that could head a table. Known headers count for its `score`, and values against."""

    grid: Grid
    row: int
    names: frozenset[str]
    score: float
    texts: int

    @property
    def merit(self) -> tuple[float, int]:
        return self.score, 0 if self.score else self.texts

    @property
    def heads_rows_of_coals(self) -> bool:
        """Of a yard or a log. Its column of coals, read downward, could pass for a header."""
        is_log = self.score >= 2 and not self.names.isdisjoint({"date", "time", "stock", "share"})
        return "coal" in self.names and (self.heads_yard or is_log)

    @property
    def heads_yard(self) -> bool:
        return self.score >= 2 and "price" in self.names and not self.names.isdisjoint(_HEAT)


def _scored(grid: Grid, row: int, recognise: Recogniser, is_first: bool) -> _Header:
    cells = filled_cells(grid.rows[row][:SCORED_COLUMNS])
    names = [name for text in {text_of(cell) for cell in cells} if (name := recognise(text))]
    values = sum(is_value(cell) and not (is_first and recognise(text_of(cell))) for cell in cells)
    return _Header(grid, row, frozenset(names), max(len(names) - 0.75 * values, 0), len(set(cells)) - values)


def _headers(grid: Grid, recognise: Recogniser, count: int) -> list[_Header]:
    filled = (number for number in range(grid.first_row, len(grid.rows)) if filled_cells(grid.rows[number]))
    return [_scored(grid, row, recognise, at == 0) for at, row in enumerate(islice(filled, count))]


def _likeliest(grid: Grid, recognise: Recogniser) -> _Header:
    headers = _headers(grid, recognise, HEADER_ROWS) or [_Header(grid, 0, frozenset(), 0, 0)]
    best = max(headers, key=lambda header: header.merit)
    if len(grid.rows) <= CERTIFICATE_ROWS:  # a certificate lists properties down a column, and one coal across each
        turned = _headers(grid.turned(), lambda text: recognise(text) if len(text) > 1 else None, 6)
        across = max(turned, key=lambda header: header.merit, default=best)
        if across.score > max(best.score, 2) and not best.heads_rows_of_coals:
            return across
    # A block below may have more headers than the yard above it.
    above = [own for own in headers if own.row < best.row - 1 and own.heads_yard and "coal" in own.names]
    return next((own for own in above if _has_values_between(own, best)), best)


def _has_values_between(upper: _Header, lower: _Header) -> bool:
    return any(is_value(cell) for row in upper.grid.rows[upper.row + 1 : lower.row] for cell in filled_cells(row))


def _chosen(grids: list[Grid], recognise: Recogniser) -> _Header:
    headers = [_likeliest(grid, recognise) for grid in grids]
    best = max(headers, key=lambda header: header.score)

    def is_rival(header: _Header) -> bool:
        shared = (header.names & best.names) - set(TEXT_FIELDS)
        is_alike = len(shared) > 1 or "price" in shared or not header.names.isdisjoint(_HEAT)
        return header.score >= 2 and (header.score >= 0.7 * best.score or is_alike)

    rivals = [header.grid.sheet for header in headers if is_rival(header)]
    if len(rivals) > 1:
        cause = f"Several sheets could hold the table: {listing(rivals)}."
        raise InputError(Code.AMBIGUOUS, cause, "Name one with", Place(best.grid.file), TableSetting("sheet", "NAME"))
    return best


def _is_qualifier(text: str) -> bool:
    leftovers = (set(take_qualifiers(words(text), name)[1]) for name in ("ht", "price", "sio2"))
    return bool(text) and any(not rest - {"basis", "of", "ash"} for rest in leftovers)


def _join_header(grid: Grid, header: int, recognise: Recogniser) -> tuple[list[str], int]:
    """Headers with the units, bases and sub-headers below them, and the number of the first row of data."""
    headers, start = [text_of(cell) for cell in grid.rows[header]], header + 1
    for number in range(header + 1, min(header + 1 + HEADER_DEPTH, len(grid.rows))):
        cells = [text_of(cell) for cell in grid.rows[number]]
        label = next(filter(None, cells), "")
        if squeezed(label) in _METHOD_ROWS or all(re.fullmatch(r"[-:=_ ]*", cell) for cell in cells):
            start = number + 1
            continue
        has_qualifier = any(_is_qualifier(cell) and not is_blank(cell) for cell in cells)
        has_headers = sum(bool(recognise(cell)) for cell in set(cells) - {""}) > 1
        has_numbers = any(read_number(cell) and "000 " not in cell for cell in cells)
        first_column = next((at for at, text in enumerate(headers) if text), 0)
        is_note = set(cells) - {""} == {label} and cells.index(label) == first_column and states_basis(label)
        if has_numbers or is_note or not (has_qualifier or has_headers):
            break
        headers = _with_row_below(headers, cells, recognise)
        start = number + 1
    return headers, start


def _with_row_below(headers: list[str], cells: list[str], recognise: Recogniser) -> list[str]:
    joined: list[str] = []
    spanning = ""
    for header, cell in zip_longest(headers, cells, fillvalue=""):
        if is_blank(cell) or squeezed(cell) in _UNIT_ROWS or cell == header:
            spanning = header
            joined.append(header)
            continue
        # In a text file, a header over several columns stands only in the first.
        spanning = header or (spanning if _is_qualifier(cell) else "")
        whole = f"{spanning} {cell}".strip()
        stands_alone = recognise(cell) and not recognise(whole) and not _is_qualifier(cell)
        joined.append(cell if stands_alone else whole)
    return joined


def _with_row_above(headers: list[str], cells: Sequence[Cell], recognise: Recogniser) -> list[str]:
    """For headers that start a row higher."""
    texts = [text_of(cell) for cell in cells[: len(headers)]]
    return [
        f"{above} {header}".strip() if above and not recognise(header) and recognise(f"{above} {header}") else header
        for above, header in zip_longest(texts, headers, fillvalue="")
    ]


def _notes_as_banners(grid: Grid, body: Body) -> list[Banner]:
    """A note before or after all rows speaks of them all. One between them may not."""
    banners = []
    for number in body.notes:
        text = text_of(filled_cells(grid.rows[number])[0])
        if not body.rows[0] < number < body.rows[-1]:
            banners.append(Banner(text, is_note=number > body.rows[0]))
        elif states_basis(text):
            cause = f"'{text[:60]}' gives a basis for only some rows."
            raise InputError(
                Code.AMBIGUOUS, cause, "Put each row's basis in a column headed Basis.", grid.place(number)
            )
    return banners


def _left_out(grid: Grid, body: Body, beside: set[int]) -> list[str]:
    def label(number: int) -> str:
        return text_of(filled_cells(grid.rows[number])[0])[:60]

    def rows(numbers: list[int], one: str, several: str) -> str:
        axis, positions = grid.place(0).axis, listing((grid.place(n, label(n)).position for n in numbers), 8)
        return (
            f"{grid.source}: {axis} {positions} {one}"
            if len(numbers) == 1
            else f"{grid.source}: {axis}s {positions} {several}"
        )

    warnings = [f"{grid.place(number)}: '{label(number)}' is passed over as a note." for number in body.notes[:20]]
    remedy = "To choose the cells yourself, give the table a `range`."
    if body.hidden:
        warnings.append(rows(body.hidden, "is hidden, and left out.", "are hidden, and left out."))
    if body.foreign:
        warnings.append(rows(body.foreign, "is", "are") + f" not read as part of the table. {remedy}")
    if beside:
        letters = listing(map(column_letters, sorted(beside)))
        warnings.append(f"{grid.source}: the block beside the table (columns {letters}) is not read. {remedy}")
    return warnings


def _check_widths(table: Table, data: list[list[Cell]]) -> None:
    width = len(table.headers)
    remedy = f"Put quotes around any name or number that contains '{table.grid.separator}'."
    raise_any(
        [
            Fault(
                Code.INVALID,
                f"{len(cells)} values stand under {width} headers.",
                remedy,
                table.place(row),
                topic="width",
            )
            for row, cells in enumerate(data)
            if len(cells) > width and any(map(is_value, filled_cells(cells[width:])))
        ]
    )


def find_table(grids: list[Grid], recognise: Recogniser) -> Table:
    chosen = _chosen(grids, recognise)
    grid, header = chosen.grid, chosen.row
    no_table = InputError(
        Code.MISSING, "no table found.", "It needs a row of headers with rows of values below.", Place(grid.source)
    )
    if header >= len(grid.rows):
        raise no_table
    if beside := columns_beside(grid, header, recognise):
        grid = grid.without_columns(beside, header)
    headers, start = _join_header(grid, header, recognise)
    if header > grid.first_row:
        headers = _with_row_above(headers, grid.rows[header - 1], recognise)
    raise_any([unreadable(text, "the headers").at(grid.place(header)) for text in headers if is_error(text)])
    body = body_of(grid, header, start, recognise)
    if body.hidden and not body.rows:
        raise InputError(Code.MISSING, "every row of the table is hidden.", "Clear its filter.", Place(grid.source))
    if not body.rows and chosen.score >= 2 and not (body.foreign or body.notes):
        raise NoRowsError(Code.MISSING, "has headers, and no rows below them.", "Add its rows.", Place(grid.source))
    if not body.rows:
        raise no_table

    # A header that gave way to its sub-headers still speaks of them.
    first_column = next((at for at, text in enumerate(headers) if text), 0)
    banners = banners_above(grid, header, len(headers), first_column)
    upper = banners_above(replace(grid, rows=[grid.rows[header]], merges=[]), 1, len(headers), -1)
    typed = [text_of(cell) for cell in grid.rows[header]] + [""] * len(headers)
    notes = _notes_as_banners(grid, body)
    for at, text in enumerate(headers):
        gave_way = bool(text) and not (typed[at] and typed[at] in text) and start > header + 1
        banners[at] = [*(upper[at] if gave_way else ()), *banners[at], *notes]

    data = [grid.rows[number] for number in body.rows]
    columns: list[Sequence[Cell]] = list(islice(zip_longest(*data, fillvalue=""), len(headers)))
    columns += [[""] * len(data)] * (len(headers) - len(columns))
    if grid.transposed:
        above = sections(headers, [not filled_cells(cells) for cells in columns])
        banners = [[*section, *own] for section, own in zip(above, banners, strict=True)]
    skipped = [
        f"{grid.place(0).axis} {n + 1} ('{text_of(filled_cells(grid.rows[n])[0])}') is a total or a repeated header"
        for n in body.totals
    ]
    table = Table(grid, headers, banners, columns, body.rows, skipped, _left_out(grid, body, beside))
    if grid.separator:
        _check_widths(table, data)
    return table
