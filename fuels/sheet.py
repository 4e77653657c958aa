"""A table after reading: values in the standard units, as received, with what is wrong with each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from fuels.cells import text_of
from fuels.dates import DateOrder, Times, is_date, read_clock, read_times
from fuels.errors import InputError, listing
from fuels.grid import MAX_ROWS, Cell
from fuels.layout import Table
from fuels.ratio import Flags, Floats, Ints

MAX_LISTED = 20


@dataclass(frozen=True)
class ColumnMap:
    """What a header means, as the user says. `name` may carry a unit and basis: "ash % dry"."""

    name: str
    unit: str | None = None
    basis: str | None = None


@dataclass(frozen=True)
class Source:
    """Where a table is, and anything about it that cannot be told from the file."""

    file: Any  # a path or a DataFrame
    sheet: str | None = None
    encoding: str | None = None
    columns: dict[str, ColumnMap] = field(default_factory=dict)
    decimal: Literal[".", ","] | None = None
    dates: DateOrder | None = None
    most_rows: int = MAX_ROWS


@dataclass(frozen=True)
class Reading:
    """How one column was understood. `name` is None if it was ignored."""

    header: str
    name: str | None
    unit: str = ""
    basis: str = ""
    note: str = ""


@dataclass
class Sheet:
    """A value that cannot be used is NaN, and `faults[name][row]` says why if it is not just blank."""

    table: Table
    source: Source
    values: dict[str, Floats] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    censored: dict[str, Ints] = field(default_factory=dict)  # 1 for "at least", -1 for "at most"
    cells: dict[str, Sequence[Cell]] = field(default_factory=dict)  # as typed, by name
    faults: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    absent: dict[str, str] = field(default_factory=dict)  # why a whole property is not there
    readings: list[Reading] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    currency: str = ""

    def __len__(self) -> int:
        return len(self.table.lines)

    @property
    def name(self) -> str:
        return self.table.grid.source

    def texts(self, name: str) -> list[str]:
        return [text_of(cell) for cell in self.cells[name]] if name in self.cells else [""] * len(self)

    def place(self, row: int) -> str:
        coal = text_of(self.cells["coal"][row]) if "coal" in self.cells else ""
        return (self.table.place(row) if self.table.lines[row] else "the added cargo") + (
            f" ({coal[:60]})" if coal else ""
        )

    def get(self, name: str) -> Floats:
        return self.values.get(name, np.full(len(self), np.nan))

    def reject(self, name: str, rows: Flags, reason: Any) -> None:
        """Make values unusable. `reason` is text, or a function from a row to text."""
        for row in np.flatnonzero(rows):
            self.faults[name].setdefault(int(row), reason if isinstance(reason, str) else reason(row))
        if name in self.values:
            self.values[name] = np.where(rows, np.nan, self.values[name])

    def warn(self, rows: Flags, reason: Any) -> None:
        """One warning for all rows, in the words of the first."""
        if len(found := np.flatnonzero(rows)):
            others = f" Also rows {listing((self.table.lines[row] for row in found[1:]), 6)}." * (len(found) > 1)
            self.warnings.append(f"{self.place(found[0])}: {reason(found[0])}{others}")

    def lacking(self, name: str, rows: Iterable[int], way_out: str = "") -> list[str]:
        """Why `name` cannot be used for these rows: one message for each, or one for the column."""
        if name not in self.values:
            remedy = f'Add one, or map yours with `columns: {{"Its header": {name}}}`.'
            return [f"{self.name}: {self.absent.get(name) or f'there is no `{name}` column. {remedy}'}"]
        missing = [row for row in rows if np.isnan(self.values[name][row])]
        blank = f"`{name}` is missing. Fill it in{way_out}."
        messages = [f"{self.place(row)}: {self.faults[name].get(row, blank)}" for row in missing[:MAX_LISTED]]
        more = len(missing) - MAX_LISTED
        return messages + [f"{self.name}: `{name}` cannot be used in {more:,} more rows."] * (more > 0)

    def require(self, *names: str) -> None:
        if problems := [problem for name in names for problem in self.lacking(name, range(len(self)))]:
            raise InputError(*problems)

    def times(self) -> Times | None:
        """From a date column, a time column, or both. None if there is neither."""
        dates, clock = self.cells.get("date"), self.cells.get("time")
        if clock is not None and (dates is None or is_date(clock[0])):
            dates, clock = clock, None
        if dates is None:
            return None
        times = read_times(dates, self.table.place, self.source.dates)
        return times if clock is None else times + read_clock(clock, self.table.place)

    def required_times(self) -> Times:
        times = self.times()
        if times is None:
            raise InputError(*self.lacking("date", ()))
        if len(blank := np.flatnonzero(np.isnat(times))):
            raise InputError(*(f"{self.place(row)}: the date is missing. Fill it in." for row in blank[:MAX_LISTED]))
        return times
