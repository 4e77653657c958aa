"""A yard from its tables, joined on the coal's name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import numpy as np

from fuels.column import Column, no_such_column
from fuels.errors import Code, Fault, Faults, InputError, Place, TableSetting
from fuels.sheets.cells import is_error, unreadable
from fuels.sheets.parsed import ParsedTable
from fuels.sheets.reader import read_table, sheet_of
from fuels.sheets.sheet import Sheet
from fuels.sheets.source import Source
from fuels.sheets.totals import total_rows
from fuels.words import name_key, squeezed
from fuels.yard import Header, Lot, Origin, Yard, lot_name

MAX_COALS = 10_000


@dataclass(frozen=True)
class YardReading:
    """`faults` are those of rows that could not become a lot."""

    yard: Yard
    sheet: Sheet
    faults: list[Fault]


def read_yard(sources: Sequence[Source], heat: str | None = None) -> YardReading:
    """`heat` is the calorific value that the plant counts in, if it has said."""
    faults, tables = Faults(), []
    for source in sources:
        with faults.catching():
            tables.append(read_table(source, named_rows=True))
    faults.raise_any()
    names = _lot_names(tables)
    listed = [_rows_by_name(table, own, faults) for table, own in zip(tables, names, strict=True)]
    coals = list(dict.fromkeys(key for rows in listed for key in rows))
    if len(coals) > MAX_COALS:
        cause = f"{len(coals):,} coals is over the limit of {MAX_COALS:,}."
        raise InputError(Code.TOO_LARGE, cause, "List fewer.", Place(tables[0].table.source))
    sheet = sheet_of(tables, np.array([[rows.get(key, -1) for key in coals] for rows in listed]), heat)
    spelled = {name_key(name): name for own in reversed(names) for name in reversed(own)}
    return YardReading(_with_lots_named(sheet, [spelled[key] for key in coals]).by_name(), sheet, faults)


def _lot_names(tables: Sequence[ParsedTable]) -> list[list[str]]:
    """For each row. Of a coal that is listed in several lots, the row without a lot is the pile, or else the first."""
    rows = []
    for table in tables:
        texts = zip_longest(*map(table.words_in, ("coal", "lot", "vessel")), fillvalue="")
        rows.append([(coal, lot or vessel) for coal, lot, vessel in texts] if "coal" in table.texts else [])
    counts = (Counter(name_key(coal) for coal, _ in own) for own in rows)
    split = {coal for count in counts for coal, times in count.items() if times > 1 and coal}
    piles: dict[str, str] = {}
    for coal, label in sorted(chain(*rows), key=lambda row: bool(row[1])):
        piles.setdefault(name_key(coal), name_key(label))

    def name(coal: str, label: str) -> str:
        is_pile = name_key(coal) not in split or piles[name_key(coal)] == name_key(label)
        return coal if is_pile else lot_name(coal, label)

    return [[name(*row) for row in own] for own in rows]


def _with_lots_named(sheet: Sheet, names: list[str]) -> Yard:
    """A lot needs no row in a table that lists its coal."""
    yard, piles = yard_of(sheet), {name_key(name): name for name in names}
    lots = tuple(
        lot if name_key(name) == name_key(lot.name) else replace(lot, name=name, coal=piles[name_key(lot.name)])
        for lot, name in zip(yard.lots, names, strict=True)
    )
    is_lot, blank = np.array([bool(lot.coal) for lot in lots]), Column.of(np.full(len(lots), np.nan))
    columns = {
        name: column if name == "stock" else column.filled_from(blank, is_lot & (sheet.rows[column.table] < 0))
        for name, column in yard.columns.items()
    }
    return replace(yard, lots=lots, columns=columns)


def yard_of(sheet: Sheet) -> Yard:
    """A lot for each row, in the sheet's order."""
    lots = []
    texts = (sheet.texts(field) for field in ("coal", "group", "lot", "vessel"))
    for row, (name, group, *labels) in enumerate(zip(*texts, strict=True)):
        places = tuple(sheet.place(row, table) for table in range(len(sheet.tables)))
        group_fault = unreadable(group, "group").at(places[0]) if is_error(group) else None
        lots.append(Lot(name, places, row, group, group_fault, labels=tuple(filter(None, labels))))
    headers = {
        squeezed(own.header): Header(own.name, own.said.unit, own.said.basis, own.said.is_plain)
        for own in sheet.readings
        if own.name
    }
    titles = tuple(table.grid.title for table in sheet.tables)
    return Yard(tuple(lots), sheet.columns, Origin(sheet.name, titles, headers, sheet.absent, sheet.prices, sheet.ton))


def _rows_by_name(parsed: ParsedTable, names: list[str], faults: Faults) -> dict[str, int]:
    table = parsed.table
    if not names:
        raise InputError.of([*faults, no_such_column("coal", table.source)])
    rows: dict[str, int] = {}
    totals = total_rows(parsed, names)
    for row, name in enumerate(names):
        if is_error(name):
            faults.append(unreadable(name, parsed.text_headers["coal"]).at(table.place(row)))
        elif row in totals:
            parsed.warnings.append(f"{table.place(row, name)}: sums up the rows above, and is passed over as a total.")
        elif not name:
            faults.add(Code.MISSING, "the coal has no name.", "Name it, or delete the row.", table.place(row))
        elif rows.setdefault(name_key(name), row) != row:
            cause = f"duplicate of the name in row {table.place(rows[name_key(name)]).line}."
            remedy = "Give each coal its own name, or a `lot`. To read only some rows, such as one plant's, set"
            settings = (TableSetting("rows", "VALUE", "HEADER"),)
            faults.append(Fault(Code.CONFLICT, cause, remedy, table.place(row, name), settings, topic="duplicate"))
    if not rows:
        raise InputError.of(faults)
    _warn_of_shared_stock(parsed, list(rows.values()))
    foreign = [name for name in names if not name.isascii()]
    if foreign and table.grid.encoding.startswith(("cp", "gb")) and not parsed.source.encoding:
        parsed.warnings.append(
            f"{table.source}: is not UTF-8, and was read as {table.grid.encoding}, which gives the name "
            f"'{foreign[0]}'. If that is wrong, set `encoding:`."
        )
    return rows


def _warn_of_shared_stock(parsed: ParsedTable, rows: list[int]) -> None:
    table, columns = parsed.table, [typed.position for typed in parsed.numeric if typed.name == "stock"]
    numbers = {table.rows[row] for row in rows}
    for merge in table.grid.merges:
        if any(column in merge.columns for column in columns) and len(numbers.intersection(merge.rows)) > 1:
            place = table.grid.place(merge.rows.start)
            parsed.warnings.append(f"{place}: the stock is merged over several coals, so each counts all of it.")
