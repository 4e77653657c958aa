"""The one reader of yards, lab tables, logs, deliveries and blend lists."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fuels.errors import Code, InputError
from fuels.prices import PriceTerms
from fuels.properties import CALORIFIC_VALUES
from fuels.ratio import Floats, Ints
from fuels.sheets.cells import is_error, text_of, unreadable
from fuels.sheets.formats import read_grids
from fuels.sheets.grid import Cell
from fuels.sheets.headings import understand
from fuels.sheets.layout import find_table
from fuels.sheets.meanings import own_heading
from fuels.sheets.parsed import ParsedTable, TypedColumn, parse_table
from fuels.sheets.sheet import Reading, Sheet
from fuels.sheets.source import Source
from fuels.sheets.standardise import standardise
from fuels.units import Ton, take_unit, ton_among
from fuels.words import name_key, squeezed, words
from fuels.yard import Yard


def read_sheet(source: Source, own_names: Collection[str] = (), named_rows: bool = False, ton: Ton = "t") -> Sheet:
    """Read a table. Only a fault in the whole file raises; one in a value waits until it is needed.

    `own_names` are headers to keep as they are. With `named_rows`, any text column may name the rows. `ton` is what
    a bare ton means in the yard that this table goes with.
    """
    parsed = read_table(source, own_names, named_rows)
    return sheet_of([parsed], np.arange(len(parsed.table.rows))[None], ton=ton)


def read_table(source: Source, own_names: Collection[str] = (), named_rows: bool = False) -> ParsedTable:
    own = {name_key(name): name for name in own_names}
    mapped = {squeezed(header): understand(mapping.name).name for header, mapping in source.columns.items()}

    def recognise(text: str) -> str | None:
        if own_heading(text, own):
            return text
        if mapped and squeezed(text) in mapped:
            return mapped[squeezed(text)] or text
        return None if text[:1].isdigit() else understand(text).name

    table = find_table(read_grids(source), recognise).selected(source.rows)
    return parse_table(table, source, own_names, named_rows)


def read_cargoes(source: Source, yard: Yard) -> Sheet:
    """A table whose rows are lots of the yard's coals. A conversion takes from the coal what a row does not state."""
    parsed = read_table(source, named_rows=True)
    names = parsed.words_in("coal") or [""] * len(parsed.table.rows)
    coals = np.array([-1 if number is None else number for number in map(yard.find, names)])
    inherited = {name: column.take(coals).values for name, column in yard.columns.items()}
    return sheet_of([parsed], np.arange(len(names))[None], yard.origin.prices.heat, yard.origin.ton, inherited)


def sheet_of(
    tables: Sequence[ParsedTable],
    rows: Ints,
    heat: str | None = None,
    ton: Ton = "t",
    inherited: Mapping[str, Floats] | None = None,
) -> Sheet:
    """Tables side by side, as `rows[table, row]` lines them up. `heat` is the calorific value that the plant counts in.

    They are joined before any conversion, since one table's price or basis may need another's values.
    """
    sheet = Sheet([parsed.table for parsed in tables], rows, {}, date_order=tables[0].source.dates)
    sheet.inherited = inherited or {}
    typed: list[TypedColumn] = []
    currencies: set[str] = set()
    for number, parsed in enumerate(tables):
        _add_texts(sheet, parsed, number)
        numeric = [_priced_in_a_currency(parsed, own) for own in parsed.numeric]
        typed += [replace(own, column=replace(own.column, table=number)).take(rows[number]) for own in numeric]
        named = {text for text in parsed.words_in("currency") if not is_error(text)}
        currencies |= {take_unit(words(text))[0].currency or text for text in named}
        sheet.absent = parsed.absent | sheet.absent
        sheet.warnings += parsed.warnings
        sheet.waived |= parsed.waived | set(map(squeezed, parsed.source.rows))

    own_ton = ton_among(unit for own in typed for unit in own.units)
    sheet.ton = ton if own_ton == "t" else own_ton
    given = [name for name in CALORIFIC_VALUES if any(own.name == name for own in typed)]
    sheet.prices = PriceTerms(heat=heat if len(given) == 2 or inherited else given[0] if given else "gcv")
    standardise(sheet, typed, currencies)
    sheet.readings.sort(key=lambda reading: (reading.table, reading.position))
    _settle_doubts(sheet, {own.name for own in typed})
    return sheet


def _add_texts(sheet: Sheet, parsed: ParsedTable, number: int) -> None:
    """A later table fills the blanks of an earlier one."""
    rows, headers = sheet.rows[number].tolist(), parsed.table.headers
    is_whole = rows == list(range(len(parsed.table.rows)))
    for name, typed in parsed.texts.items():
        cells: Sequence[Cell] = typed if is_whole else [typed[row] if row >= 0 else "" for row in rows]
        if name in sheet.cells:
            pairs = list(zip(sheet.cells[name], cells, strict=True))
            if name == "group":
                _check_groups_agree(sheet, pairs, number)
            cells = [first if text_of(first) else second for first, second in pairs]
        sheet.cells[name] = cells
    sheet.readings += [Reading(number, at, headers[at], name) for at, name in parsed.used.items()]
    sheet.readings += [Reading(number, at, headers[at], None, note=why) for at, why in parsed.unused.items()]


def _check_groups_agree(sheet: Sheet, pairs: list[tuple[Cell, Cell]], table: int) -> None:
    for row, pair in enumerate(pairs):
        first, second = map(text_of, pair)
        if first and second and name_key(first) != name_key(second):
            cause = f"the group is '{second}' here, and '{first}' in an earlier table."
            raise InputError(Code.CONFLICT, cause, "Correct one.", sheet.place(row, table))


def _priced_in_a_currency(parsed: ParsedTable, typed: TypedColumn) -> TypedColumn:
    texts = np.array(parsed.words_in("currency") if typed.name == "price" else [], str)
    for text in filter(is_error, np.unique(texts).tolist()):
        typed = typed.rejected(texts == text, unreadable(text, parsed.text_headers["currency"]))
    return typed


def _settle_doubts(sheet: Sheet, given: set[str]) -> None:
    """A header that was not understood matters only where no other column gives what it may mean."""
    for fault in dict.fromkeys(sheet.absent.values()):
        names = [name for name, own in sheet.absent.items() if own is fault]
        if fault.code is Code.UNKNOWN and given.isdisjoint(names):
            sheet.warnings.append(str(fault))
        elif fault.code in (Code.UNKNOWN, Code.AMBIGUOUS) and "ht" in given.intersection(names):
            for name in names:
                del sheet.absent[name]
    sheet.absent = {name: fault for name, fault in sheet.absent.items() if name not in sheet}
