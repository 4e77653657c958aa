"""One table's columns, sorted into texts and numbers, with the numbers still in the units that they were typed in."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from fuels.bases import BASIS_LABELS
from fuels.column import Column
from fuels.errors import Code, Fault, InputError, Place, TableSetting
from fuels.properties import COLUMNS, FUSION_TEMPERATURES, OXIDES, PROPERTIES, TEXT_FIELDS
from fuels.ratio import Flags, Floats, Ints
from fuels.sheets.banners import DOUBTED, under_banners
from fuels.sheets.cells import is_error, text_of, unreadable
from fuels.sheets.grid import Cell
from fuels.sheets.headings import UNSAID, Doubt, Heading, names_among, near_miss, understand
from fuels.sheets.mappings import IGNORE
from fuels.sheets.meanings import guess, headings_of, largest_value, lot_field, may_mean, name_column, question
from fuels.sheets.numbers import COMMA, POINT, Numbers
from fuels.sheets.qualifiers import take_atmosphere, take_qualifiers
from fuels.sheets.row_bases import basis_in_cell, is_of_delivery_terms, properties_with_these_bases
from fuels.sheets.source import Source
from fuels.sheets.table import Table
from fuels.units import Unit, convert
from fuels.words import name_key, squeezed, words

BY_ROW = "by row"
_ONE_EACH = "Give each its own column."
_TEMPERATURE = re.compile(r"°|℃|℉|deg|temp|温度|온도|suhu", re.I)
_YES = words("true yes y 1 x ya tak prawda 是 예")
_NO = [*words("false no n 0 tidak nie fałsz 否 아니오"), ""]


@dataclass(frozen=True, eq=False)
class TypedColumn:
    """Numbers as typed. Each row has a unit, as a place in `units`, and a basis, which is "" if none was stated."""

    header: str
    position: int
    name: str
    heading: Heading
    column: Column
    units: list[Unit]
    unit_of: Ints
    bases: NDArray[np.str_]
    basis_label: str = ""
    is_hidden: bool = False

    @property
    def is_unit_certain(self) -> bool:
        """A header may say % over fractions. A unit in the cells, or in the user's mapping, is meant."""
        return len(self.units) > 1 or (self.heading.mapped and bool(self.heading.unit.text))

    def take(self, rows: Ints) -> TypedColumn:
        return replace(self, column=self.column.take(rows), unit_of=self.unit_of[rows], bases=self.bases[rows])

    def rejected(self, rows: Flags, fault: Fault) -> TypedColumn:
        return replace(self, column=self.column.rejected(rows & self.column.known, fault))


@dataclass
class ParsedTable:
    """`used` names the text columns that are read, and `unused` says why others are not, by their positions.

    `absent` holds what to say if a property turns out to be missing.
    """

    table: Table
    source: Source
    texts: dict[str, Sequence[Cell]] = field(default_factory=dict)
    text_headers: dict[str, str] = field(default_factory=dict)
    numeric: list[TypedColumn] = field(default_factory=list)
    used: dict[int, str] = field(default_factory=dict)
    unused: dict[int, str] = field(default_factory=dict)
    waived: set[str] = field(default_factory=set)
    absent: dict[str, Fault] = field(default_factory=dict)
    visible_guesses: dict[str, Fault] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def words_in(self, name: str) -> list[str]:
        return [text_of(cell) for cell in self.texts.get(name, ())]


@dataclass(frozen=True)
class _Candidate:
    position: int
    name: str
    heading: Heading
    banner_basis: str | None
    numbers: Numbers

    def plausible(self, values: Floats) -> Flags:
        entry = COLUMNS.get(self.name)
        if entry is None or not np.isfinite(entry.possible).all():
            return np.ones(len(values), bool)
        try:
            standard = convert(values, self.heading.unit.text or self.numbers.units[-1].text, entry.unit)
        except InputError:
            return np.ones(len(values), bool)
        return (entry.possible[0] <= standard) & (standard <= entry.possible[1])


def parse_table(table: Table, source: Source, own_names: Collection[str], named_rows: bool) -> ParsedTable:
    parsed = ParsedTable(table, source, warnings=list(table.warnings))
    candidates = _sort_columns(parsed, headings_of(table, source.columns, own_names), named_rows)
    marks = [candidate.numbers.marks(candidate.plausible) for candidate in candidates]
    for candidate, own in zip(candidates, marks, strict=True):
        typed = _typed(parsed, candidate, own, set().union(*marks))
        for step in (_with_row_units, _with_bases, _without_oxidising, _without_doubtful_unit):
            typed = step(parsed, typed)
        parsed.numeric.append(typed)
        if not candidate.heading.name and not candidate.heading.mapped:
            _note_near_miss(parsed, typed)
    # A hidden column does not win merely because the visible one's header is not understood.
    for number, typed in enumerate(parsed.numeric):
        if typed.is_hidden and not typed.heading.mapped and typed.name in parsed.visible_guesses:
            parsed.numeric[number] = typed.rejected(typed.column.known, parsed.visible_guesses[typed.name])
    return parsed


def _sort_columns(parsed: ParsedTable, headings: list[Heading], named_rows: bool) -> list[_Candidate]:
    """Keep the text columns, and return the numeric ones."""
    table, candidates = parsed.table, []
    names = name_column(table, headings, named_rows)
    has_inherent = any(heading.name == "inherent_moisture" for heading in headings)
    for position in sorted(range(len(headings)), key=lambda at: (at in table.grid.hidden_columns, headings[at].rank)):
        header, cells = table.headers[position], table.columns[position]
        heading, banner_basis = under_banners(headings[position], table.banners[position], has_inherent)
        name = "coal" if position == names else lot_field(header, heading) or heading.name or heading.custom
        if name == IGNORE or not any(map(text_of, cells)):
            if header:
                parsed.unused[position] = "as asked" if name == IGNORE else "empty"
                parsed.waived.add(squeezed(header))
        elif not heading.mapped and position != names and (own := properties_with_these_bases(header, cells)):
            for key in own:
                parsed.texts[key], parsed.text_headers[key] = cells, header
            parsed.used[position] = ", ".join(own)
        elif name == "basis" and is_of_delivery_terms(cells):
            parsed.unused[position] = "terms of delivery"
        elif name in TEXT_FIELDS and (name in parsed.texts or (name == "coal" and position != names)):
            spelling = "_".join(name_key(header).split())
            parsed.texts[f"{spelling}_" if spelling in TEXT_FIELDS else spelling] = cells
            parsed.unused[position] = f"another column is `{name}`"
        elif name in TEXT_FIELDS:
            parsed.texts[name], parsed.text_headers[name], parsed.used[position] = cells, header, name
        elif isinstance(name, Doubt):
            parsed.absent |= dict.fromkeys(may_mean(heading), question(name, header).at(Place(table.source)))
            parsed.unused[position] = name.value
        else:
            numbers = Numbers.read(cells)
            parsed.texts.setdefault(name, cells)
            if name and (heading.name or heading.mapped or numbers.is_numeric):
                candidates.append(_Candidate(position, name, heading, banner_basis, numbers))
            else:
                parsed.unused[position] = "text" if name else "no header"
                if len(set(names_among(words(header))) & set(FUSION_TEMPERATURES)) > 1:  # several in each cell
                    doubt = question(Doubt.WHICH_FUSION, header).at(Place(table.source))
                    parsed.absent |= dict.fromkeys(FUSION_TEMPERATURES, replace(doubt, remedy=_ONE_EACH, settings=()))
    return candidates


def _typed(parsed: ParsedTable, candidate: _Candidate, own_marks: set[int], all_marks: set[int]) -> TypedColumn:
    """For the decimal mark, a column's own evidence comes first, then the whole table's."""
    table, numbers, position = parsed.table, candidate.numbers, candidate.position
    header, cells = table.headers[position], table.columns[position]
    declared = {".": {POINT}, ",": {COMMA}, None: set[int]()}[parsed.source.decimal]
    # Where the decimal mark is a comma, files are not separated by commas.
    is_grouped = table.grid.separator == "," and (numbers.readings[POINT] > numbers.readings[COMMA]).any()
    values, ambiguous = numbers.settle(declared, own_marks, all_marks, {POINT} if is_grouped else set())

    def two_readings(row: int) -> Fault:
        first, second = numbers.readings[:, row]
        return Fault(
            Code.AMBIGUOUS,
            f"'{text_of(cells[row])}' under '{header}' is ambiguous: {first:.10g} or {second:.10g}?",
            "Leave out the thousands separator, or set the decimal mark with",
            settings=(TableSetting("decimal", "."), TableSetting("decimal", ",")),
            topic="decimal mark",
        )

    column = replace(Column.of(values), bounds=numbers.bounds)
    column = column.rejected(numbers.unreadable, lambda row: unreadable(cells[row], header))
    return TypedColumn(
        header=header,
        position=position,
        name=candidate.name,
        heading=candidate.heading,
        column=column.rejected(ambiguous, two_readings),
        units=[_under(own, candidate.heading.unit) for own in numbers.units],
        unit_of=numbers.unit_of,
        bases=np.full(len(cells), candidate.banner_basis or ""),
        is_hidden=position in table.grid.hidden_columns,
    )


def _under(own: Unit, header: Unit) -> Unit:
    """A cell's own unit, with the header's for what the cell leaves unsaid."""
    multiple = own.multiple if own.text or own.multiple != 1 else header.multiple
    return Unit(own.text or header.text, own.currency or header.currency, multiple)


def _with_row_units(parsed: ParsedTable, typed: TypedColumn) -> TypedColumn:
    """From a column such as "Price unit", or just "Unit" on its right."""
    for position in [at for at, why in parsed.unused.items() if why == "text"]:
        header = parsed.table.headers[position]
        others = [word for word in words(header) if word not in ("unit", "units", "uom")]
        is_mine = understand(" ".join(others)).name == typed.name if others else position == typed.position + 1
        if len(others) == len(words(header)) or not is_mine:
            continue
        texts, unit_of = np.unique([text_of(cell) for cell in parsed.table.columns[position]], return_inverse=True)
        readings = [take_qualifiers(words(text), typed.name) for text in texts.tolist()]
        if any(said.unit != Unit() for said, _ in readings):
            del parsed.unused[position]
            parsed.used[position] = f"unit of {typed.name}"
            typed = replace(
                typed, units=[_under(said.unit, typed.heading.unit) for said, _ in readings], unit_of=unit_of
            )
            for number, (said, rest) in enumerate(readings):
                if rest or said.basis or said.heat:
                    typed = typed.rejected(unit_of == number, unreadable(str(texts[number]), header, "a plain unit"))
            return typed
    return typed


def _row_bases(parsed: ParsedTable, name: str) -> tuple[str, dict[str, str | None]]:
    """The column that gives this property's basis in each row, if any, and the basis that each of its texts means."""
    column = next((own for own in (f"basis of {name}", "basis") if own in parsed.texts), "")
    if column:
        return column, {text: basis_in_cell(text, name) for text in set(parsed.words_in(column))}
    if "air_dried" in parsed.texts:
        flags = dict.fromkeys(_YES, "ad") | dict.fromkeys(_NO, "ar")
        texts = set(parsed.words_in("air_dried"))
        return "air_dried", {text: None if is_error(text) else flags.get(squeezed(text)) for text in texts}
    return "", {}


def _with_bases(parsed: ParsedTable, typed: TypedColumn) -> TypedColumn:
    """From the header, else from a column of bases, else from a banner."""
    name, basis = typed.name, typed.heading.basis
    has_basis = name not in COLUMNS or COLUMNS[name].has_basis or (name in OXIDES and typed.heading.said.of_coal)
    by_row, meanings = _row_bases(parsed, name)
    banner = str(typed.bases[0])
    if not has_basis:
        return _without_basis(parsed, replace(typed, bases=np.full(len(typed.bases), "")))
    if basis not in (None, UNSAID) or name not in PROPERTIES or not (by_row or banner):
        label = BASIS_LABELS.get(basis or "ar", "not said") if name in PROPERTIES or basis else ""
        return replace(typed, bases=np.full(len(typed.bases), basis or ""), basis_label=label)
    if not by_row:
        if banner not in ("ar", DOUBTED):
            source, label = parsed.table.source, BASIS_LABELS[banner]
            parsed.warnings.append(f"{source}: '{typed.header}' is read as {label}, as the heading or note says.")
        return replace(typed, basis_label=BASIS_LABELS.get(banner, "not said"))
    texts, header = np.array(parsed.words_in(by_row)), parsed.text_headers[by_row]
    wanted = "a basis (ar, ad, eq, dry or daf)" if by_row != "air_dried" else "yes or no"
    for text in [text for text, meaning in meanings.items() if meaning is None]:
        fault = unreadable(text, header, wanted)
        typed = typed.rejected(texts == text, fault if is_error(text) else replace(fault, remedy="Correct it."))
    return replace(typed, bases=np.array([meanings[text] or "" for text in texts.tolist()]), basis_label=BY_ROW)


def _without_basis(parsed: ParsedTable, typed: TypedColumn) -> TypedColumn:
    """Total moisture, price and stock are of the coal as received, and of no other."""
    every_row = np.ones(len(typed.bases), bool)
    if typed.name in ("moisture", "price", "stock") and typed.heading.basis not in (None, "ar"):
        cause = f"{COLUMNS[typed.name].label.lower()} must be as received, and '{typed.header}' is not."
        return typed.rejected(every_row, Fault(Code.UNSUPPORTED, cause, "Convert the column."))
    by_row, meanings = _row_bases(parsed, typed.name)
    is_plain_moisture = typed.name == "moisture" and not typed.heading.says_total and not typed.heading.basis
    if is_plain_moisture and by_row and "inherent_moisture" not in parsed.texts:
        dried = np.array([meanings[text] in ("ad", "eq") for text in parsed.words_in(by_row)])
        cause = f"the row is air dried, so '{typed.header}' may be its inherent moisture."
        return typed.rejected(dried, Fault(Code.AMBIGUOUS, cause, "Give both, in columns headed TM and IM."))
    return typed


def _without_oxidising(parsed: ParsedTable, typed: TypedColumn) -> TypedColumn:
    """Oxidising temperatures are higher than the reducing ones that limits and models mean."""
    name, source = typed.name, parsed.table.source
    if name not in FUSION_TEMPERATURES or typed.heading.said.atmosphere == "reducing":
        return typed
    warning = f"{source}: fusion temperatures in an oxidising atmosphere are not used, since limits mean reducing."
    if typed.heading.said.atmosphere == "oxidising":
        cause = f"'{typed.header}' was measured in an oxidising atmosphere, and `{name}` means reducing."
        parsed.absent.setdefault(name, Fault(Code.MISSING, cause, "Add the reducing value.", Place(source)))
        parsed.warnings += [] if warning in parsed.warnings else [warning]
        return replace(typed, name=f"{name}_oxidising", units=[_under(own, Unit("degC")) for own in typed.units])
    texts = np.array(parsed.words_in("atmosphere"), str)
    for text in filter(None, np.unique(texts).tolist()):
        atmosphere = take_atmosphere(words({"o": "ox", "r": "red"}.get(text.lower(), text)))[0]
        if atmosphere is None:
            fault = unreadable(text, parsed.text_headers["atmosphere"], "reducing or oxidising")
            typed = typed.rejected(texts == text, fault)
        elif atmosphere == "oxidising":
            typed = replace(typed, column=typed.column.with_values(np.nan, texts == text))
            parsed.warnings += [] if warning in parsed.warnings else [warning]
    return typed


def _without_doubtful_unit(parsed: ParsedTable, typed: TypedColumn) -> TypedColumn:
    """Two spellings whose usual reading is wrong by a large factor."""
    header, every_row = typed.header, np.ones(len(typed.bases), bool)
    is_stock_in_mt = typed.name == "stock" and "Mt" in header and not typed.heading.mapped
    if is_stock_in_mt and typed.heading.unit == Unit("t") and largest_value(parsed.table, typed.position) < 100:
        cause = f"Mt in '{header}' could be metric tonnes or million tonnes."
        return typed.rejected(every_row, Fault(Code.AMBIGUOUS, cause, "Write 'tonnes' or 'million tonnes'."))
    # The US EIA's receipts (form 923) give the cost in cents for each MMBtu, and do not say so.
    if typed.name == "price" and understand(header).alias == "fuelcost" and typed.units == [Unit()]:
        others = map(understand, parsed.table.headers)
        if any(other.alias == "heatcontent" and (other.unit.is_american or not other.unit.text) for other in others):
            units = ("cents/MMBtu", "USD/short ton", "per tonne")
            settings = tuple(TableSetting("columns", f"price {unit}", header) for unit in units)
            cause = f"'{header}' has no unit, and US receipts quote it by the MMBtu."
            return typed.rejected(every_row, Fault(Code.AMBIGUOUS, cause, "Say which with", settings=settings))
    return typed


def _note_near_miss(parsed: ParsedTable, typed: TypedColumn) -> None:
    names = near_miss(typed.header)
    if not names and _TEMPERATURE.search(typed.header) and largest_value(parsed.table, typed.position) >= 1000:
        names = FUSION_TEMPERATURES
    if names and (names[0] not in FUSION_TEMPERATURES or largest_value(parsed.table, typed.position) > 500):
        fault = guess(names, typed.header).at(Place(parsed.table.source))
        for name in names:
            parsed.absent.setdefault(name, fault)
        if not typed.is_hidden:
            parsed.visible_guesses |= dict.fromkeys(names, fault)
