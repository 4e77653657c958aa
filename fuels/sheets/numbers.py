"""A column of cells as numbers, with the decimal mark settled from the evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fuels.ratio import Flags, Floats, Ints
from fuels.sheets.cells import is_blank, is_error, read_number
from fuels.sheets.grid import Cell
from fuels.units import Unit

POINT, COMMA = 0, 1
Plausible = Callable[[Floats], Flags]


@dataclass
class Numbers:
    """`readings[POINT]` and `readings[COMMA]` hold each cell under the two decimal marks."""

    readings: Floats
    bounds: Ints
    unreadable: Flags
    errors: Flags  # the unreadable cells that are a spreadsheet's errors
    units: list[Unit]
    unit_of: Ints  # each cell's own unit, as a place in `units`

    @classmethod
    def read(cls, cells: Sequence[Cell]) -> Numbers:
        distinct = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
        units = {Unit(): 0}
        rows: list[tuple[float, ...]] = []
        for cell in distinct:
            if number := read_number(cell):
                unit = units.setdefault(number.unit, len(units))
                rows.append((number.with_point, number.with_comma, number.bound, False, False, unit))
            else:
                rows.append((np.nan, np.nan, 0, not is_blank(cell), is_error(cell), 0))
        table = np.array(rows, float)[[distinct[cell] for cell in cells]].T
        bounds, unreadable, errors, unit_of = table[2:].astype(np.int64)
        return cls(table[:2], bounds, unreadable > 0, errors > 0, list(units), unit_of)

    @property
    def is_numeric(self) -> bool:
        count = int((~np.isnan(self.readings)).any(axis=0).sum() + self.errors.sum())
        return count > 0 and count >= int((self.unreadable & ~self.errors).sum())

    @property
    def depends_on_mark(self) -> Flags:
        return abs(self.readings[POINT] - self.readings[COMMA]) > 0

    def marks(self, plausible: Plausible) -> set[int]:
        """The decimal marks that this column shows: by spelling, or else by which reading is in range."""
        known = ~np.isnan(self.readings)
        spelled = {mark for mark in (POINT, COMMA) if (known[mark] & ~known[1 - mark]).any()}
        if spelled:
            return spelled
        fits = [plausible(self.readings[mark]) & self.depends_on_mark for mark in (POINT, COMMA)]
        return {mark for mark in (POINT, COMMA) if (fits[mark] & ~fits[1 - mark]).any()}

    def settle(self, *evidence: set[int]) -> tuple[Floats, Flags]:
        """Values by the first evidence there is, and the cells that it leaves ambiguous."""
        marks = next(filter(None, evidence), set())
        either = np.fmax(self.readings[POINT], self.readings[COMMA])
        if len(marks) == 1:
            return np.where(self.depends_on_mark, self.readings[min(marks)], either), np.zeros(len(either), bool)
        return np.where(self.depends_on_mark, np.nan, either), self.depends_on_mark
