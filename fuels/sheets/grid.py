"""One sheet of a file as a grid of cells."""

import re
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

from fuels.errors import Code, InputError, Place
from fuels.sheets.source import MAX_ROWS

Cell = Any  # text, a number, a truth value, a date or a time; "" when empty

MAX_FILE_MB = 100
MAX_COLUMNS = 2_100
MAX_CELLS = 30_000_000
_RANGE = re.compile(r"([A-Z]{1,3})?([1-9]\d{0,6})?:([A-Z]{1,3})?([1-9]\d{0,6})?")


def check_size(source: str, rows: int, columns: int, most_rows: int) -> None:
    if rows > most_rows or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            Code.TOO_LARGE,
            f"{rows:,} rows by {columns:,} columns is over the limit of {most_rows:,} rows, "
            f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells.",
            "Split the table, or delete stray cells.",
            Place(source),
        )


def column_number(letters: str) -> int:
    """From zero."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def column_letters(number: int) -> str:
    return (column_letters(number // 26 - 1) if number >= 26 else "") + chr(65 + number % 26)


@dataclass(frozen=True)
class Area:
    """A rectangle of cells, counted from zero."""

    rows: range
    columns: range

    @classmethod
    def parse(cls, text: str) -> Area:
        """From B4:J18, B:J or 4:18."""
        match = _RANGE.fullmatch(re.sub(r"[$\s]", "", text.upper()))
        if match and any(match.groups()):
            left, top, right, bottom = match.groups()
            rows = range(int(top or 1) - 1, int(bottom or MAX_ROWS))
            columns = range(column_number(left or "A"), column_number(right) + 1 if right else MAX_COLUMNS)
            if rows and columns:
                return cls(rows, columns)
        remedy = "Write it from top left to bottom right, like B4:J18, with the headers inside."
        raise InputError(Code.INVALID, f"'{text}' is not a range of cells.", remedy)

    def turned(self) -> Area:
        return Area(self.columns, self.rows)


@dataclass(frozen=True)
class Grid:
    """The cells, with merged ones filled in. `file` and `sheet` name them in reports, and `source` in messages.

    `area` is the range that the user chose. A `transposed` grid's rows are the file's columns.
    """

    source: str
    rows: list[list[Cell]]
    file: str = ""
    sheet: str = ""
    encoding: str = ""
    separator: str = ""
    merges: list[Area] = field(default_factory=list)
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    area: Area | None = None
    transposed: bool = False

    @property
    def title(self) -> str:
        return f"{self.file} [{self.sheet}]" if self.sheet else self.source

    @property
    def first_row(self) -> int:
        return self.area.rows.start if self.area else 0

    def place(self, row: int, coal: str = "") -> Place:
        return Place(self.source, row + 1, "column" if self.transposed else "row", coal)

    def within(self, area: Area) -> Grid:
        """Cells keep their places. Those above the area stay, since a title there may state a basis."""
        top, left = area.rows.start, area.columns.start
        above = [row[: area.columns.stop] for row in self.rows[:top]]
        inside = [[""] * left + row[left : area.columns.stop] for row in self.rows[top : area.rows.stop]]
        titles = next((number for number, row in enumerate(inside) if any(cell != "" for cell in row)), 0)
        for number, row in enumerate(self.rows[top : top + titles]):
            inside[number] = row[: area.columns.stop]
        return replace(self, rows=above + inside, area=replace(area, rows=area.rows[titles:]))

    def without_columns(self, columns: set[int], first_row: int) -> Grid:
        emptied = [["" if at in columns else cell for at, cell in enumerate(row)] for row in self.rows[first_row:]]
        return replace(self, rows=self.rows[:first_row] + emptied)

    def turned(self) -> Grid:
        inside = [row if number >= self.first_row else [] for number, row in enumerate(self.rows)]
        return replace(
            self,
            rows=[list(column) for column in zip_longest(*inside, fillvalue="")],
            merges=[merge.turned() for merge in self.merges],
            hidden_rows=self.hidden_columns,
            hidden_columns=self.hidden_rows,
            area=self.area and self.area.turned(),
            transposed=True,
        )
