"""The one reader of yards, lab tables, logs, deliveries and blend lists."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from fuels.cells import text_of
from fuels.checks import check_physics
from fuels.columns import COMMA, POINT, Numbers
from fuels.errors import InputError
from fuels.grid import read_grids
from fuels.headings import CALORIFIC, Heading, near_miss, understand
from fuels.layout import find_table
from fuels.meanings import IGNORE, headings_of, name_column
from fuels.properties import COLUMNS, TEXT_FIELDS
from fuels.ratio import Flags, Floats
from fuels.sheet import Reading, Sheet, Source
from fuels.standardise import Column, standardise
from fuels.units import convert
from fuels.words import name_key, squeezed


@dataclass
class _Candidate:
    position: int
    name: str
    heading: Heading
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


def read_sheet(source: Source, own_names: Collection[str] = (), named_rows: bool = False) -> Sheet:
    """Read a table. Only a fault in the whole file raises; one in a value waits until it is needed.

    `own_names` are headers to keep as they are. With `named_rows`, any text column may name the rows.
    """
    known = {name_key(name) for name in own_names} | {squeezed(header) for header in source.columns}

    def recognise(text: str) -> bool:
        if name_key(text) in known or (bool(source.columns) and squeezed(text) in known):
            return True
        return not text[:1].isdigit() and understand(text).name is not None

    table = find_table(read_grids(source.file, source.sheet, source.encoding, source.most_rows), recognise)
    sheet = Sheet(table, source, warnings=list(table.warnings))
    headings = headings_of(table, source.columns, own_names)
    readings, candidates = _sort_columns(sheet, headings, name_column(table, headings, named_rows))
    columns = _settle_decimals(sheet, candidates)
    readings |= standardise(sheet, columns)
    sheet.readings = [readings[position] for position in sorted(readings)]
    check_physics(sheet, declared={column.name for column in columns if column.heading.mapped})
    return sheet


def _sort_columns(
    sheet: Sheet, headings: list[Heading], names: int | None
) -> tuple[dict[int, Reading], list[_Candidate]]:
    """Keep the text columns, and return how they were read and the numeric ones."""
    table, readings, candidates = sheet.table, {}, []
    for position in sorted(range(len(headings)), key=lambda position: headings[position].rank):
        header, heading, cells = table.headers[position], headings[position], table.columns[position]
        name = "coal" if position == names else heading.name or heading.custom
        if name == IGNORE or not any(map(text_of, cells)):
            if header:
                readings[position] = Reading(header, None, note="as asked" if name == IGNORE else "empty")
        elif name in TEXT_FIELDS:
            used = name not in sheet.cells and (name != "coal" or position == names)
            sheet.cells[
                name if used else "_".join(name_key(header).split()) + "_" * (name_key(header) in TEXT_FIELDS)
            ] = cells
            readings[position] = Reading(
                header, name if used else None, note="" if used else f"another column is `{name}`"
            )
        elif name == CALORIFIC:
            question = (
                f"the column '{header}' does not say whether it is gross or net. "
                f'Say which with `columns: {{"{header}": gcv}}` or `ncv`, or put GAR or NAR in the header.'
            )
            sheet.absent |= dict.fromkeys(("gcv", "ncv"), question)
            readings[position] = Reading(header, None, note="gross or net?")
        else:
            numbers = Numbers.read(cells)
            sheet.cells.setdefault(name, cells)
            if name and (heading.name or heading.mapped or numbers.is_numeric):
                candidates.append(_Candidate(position, name, heading, numbers))
            else:
                readings[position] = Reading(header, None, note="text" if name else "no header")
    present = {candidate.name for candidate in candidates}
    for candidate in candidates:
        if not candidate.heading.name and not candidate.heading.mapped:
            _suggest(sheet, table.headers[candidate.position], present)
    return readings, candidates


def _suggest(sheet: Sheet, header: str, present: set[str]) -> None:
    meant = near_miss(header)
    names = ("gcv", "ncv") if meant == CALORIFIC else (meant,) if meant else ()
    if names and not present & set(names):
        message = (
            f"the column '{header}' is not understood. Did you mean `{names[0]}`? "
            f'Rename it, or say `columns: {{"{header}": {names[0]}}}` (or `{IGNORE}`).'
        )
        sheet.warnings.append(f"{sheet.name}: {message}")
        for name in names:
            sheet.absent.setdefault(name, message)


def _settle_decimals(sheet: Sheet, candidates: list[_Candidate]) -> list[Column]:
    """A column's own evidence comes first, then the whole table's."""
    declared = {".": {POINT}, ",": {COMMA}, None: set[int]()}[sheet.source.decimal]
    marks = [candidate.numbers.marks(candidate.plausible) for candidate in candidates]
    columns = []
    for candidate, own in zip(candidates, marks, strict=True):
        numbers, header = candidate.numbers, sheet.table.headers[candidate.position]
        cells = sheet.table.columns[candidate.position]
        # Where the decimal mark is a comma, files are not separated by commas.
        grouped = sheet.table.grid.separator == "," and (numbers.readings[POINT] > numbers.readings[COMMA]).any()
        values, ambiguous = numbers.settle(declared, own, set().union(*marks), {POINT} if grouped else set())
        faults = {
            int(row): f"'{text_of(cells[row])[:60]}' under '{header}' is not a number. Correct it, or leave it empty."
            for row in np.flatnonzero(numbers.unreadable).tolist()
        }
        for row in np.flatnonzero(ambiguous).tolist():
            faults[int(row)] = (
                f"'{text_of(cells[row])}' under '{header}' is ambiguous: {numbers.readings[POINT, row]:.10g} or "
                f'{numbers.readings[COMMA, row]:.10g}? Set the decimal mark with `decimal: "."` or `decimal: ","` '
                "for this table, or leave out the thousands separator."
            )
        banner = sheet.table.banners[candidate.position]
        heading = replace(candidate.heading, name=candidate.name)
        columns.append(Column(candidate.position, header, candidate.name, heading, banner, values, numbers, faults))
    return columns
