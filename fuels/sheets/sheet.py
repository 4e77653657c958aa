"""A table after reading: values in the standard units, as received, with what is wrong with each."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fuels.column import Column, Reason, gaps_in, no_such_column
from fuels.errors import Code, Fault, InputError, Place, listing, raise_any
from fuels.prices import PriceTerms
from fuels.ratio import Flags, Floats, Ints
from fuels.sheets.cells import text_of
from fuels.sheets.dates import Times, clock_seconds, is_date, read_clock, read_times
from fuels.sheets.grid import Cell
from fuels.sheets.qualifiers import Qualifiers
from fuels.sheets.source import DateOrder
from fuels.sheets.table import Table
from fuels.units import Ton, Unit


@dataclass(frozen=True)
class Reading:
    """How one column was understood. `name` is None if it was not used, and the note then says why."""

    table: int
    position: int
    header: str
    name: str | None
    units: tuple[Unit, ...] = ()  # as written
    said: Qualifiers = Qualifiers()  # of the whole column
    basis_label: str = ""
    note: str = ""


@dataclass
class Sheet:
    """One table, or several joined. `rows[table, row]` is the row's number in that table, or -1 if it has none."""

    tables: list[Table]
    rows: Ints
    cells: dict[str, Sequence[Cell]]  # as typed, by name
    columns: dict[str, Column] = field(default_factory=dict)
    absent: dict[str, Fault] = field(default_factory=dict)  # why a whole property is not there
    readings: list[Reading] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    prices: PriceTerms = field(default_factory=PriceTerms)
    ton: Ton = "t"
    date_order: DateOrder | None = None
    waived: set[str] = field(default_factory=set)  # squeezed headers: of empty columns, ignored ones and filters
    inherited: Mapping[str, Floats] = field(default_factory=dict)  # for each row, the values of its coal

    def __len__(self) -> int:
        return self.rows.shape[1]

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __getitem__(self, name: str) -> Floats:
        return self.columns[name].values if name in self else np.full(len(self), np.nan)

    def or_inherited(self, name: str) -> Floats:
        """For converting other values. A blank is filled from the row's coal, where the table lists cargoes."""
        is_faulty = self.columns[name].faulty if name in self else False
        return np.where(np.isnan(self[name]) & ~np.asarray(is_faulty), self.inherited.get(name, np.nan), self[name])

    @property
    def table(self) -> Table:
        return self.tables[0]

    @property
    def name(self) -> str:
        return " + ".join(table.source for table in self.tables)

    @property
    def values(self) -> dict[str, Floats]:
        return {name: column.values for name, column in self.columns.items()}

    def texts(self, name: str) -> list[str]:
        return [text_of(cell) for cell in self.cells[name]] if name in self.cells else [""] * len(self)

    def place(self, row: int, table: int = 0) -> Place:
        """In that table or, if it lacks the row, in the first that has it."""
        table = table if self.rows[table, row] >= 0 else int((self.rows[:, row] >= 0).argmax())
        coal = text_of(self.cells["coal"][row]) if "coal" in self.cells else ""
        return self.tables[table].place(int(self.rows[table, row]), coal)

    def reject(self, names: Iterable[str], rows: Flags, reason: Reason) -> None:
        for name in names:
            if name in self:
                self.columns[name] = self.columns[name].rejected(rows & self.columns[name].known, reason)

    def warn(self, name: str, rows: Flags, reason: Callable[[int], str]) -> None:
        """One warning for all rows, in the words of the first. It is placed in the table that `name` comes from."""
        if found := np.flatnonzero(rows).tolist():
            table = self.columns[name].table if name in self else 0
            text = f"{self.place(found[0], table)}: {reason(found[0])}"
            if others := found[1:]:
                lines = listing((self.place(row, table).line for row in others), 6)
                text += f" Also {'rows' if len(others) > 1 else 'row'} {lines}."
            self.warnings.append(text)

    def why_absent(self, name: str) -> Fault:
        return self.absent.get(name) or no_such_column(name, self.name)

    def lacking(self, names: Iterable[str], rows: Sequence[int] | None = None) -> list[Fault]:
        """Why these properties cannot be used for these rows, or for all."""
        names = list(names)
        columns = {name: self.columns[name] for name in names if name in self}
        absent = [self.why_absent(name) for name in names if name not in self]
        return absent + gaps_in(columns, range(len(self)) if rows is None else rows, self.place)

    def faults(self, name: str) -> list[Fault]:
        """Of the values that are written and cannot be used. Blanks do not count."""
        return self.lacking([name], np.flatnonzero(self.columns[name].faulty).tolist()) if name in self else []

    def require(self, *names: str) -> None:
        raise_any(self.lacking(names))

    def times(self) -> Times | None:
        """From a date column, a time column, or both. None if there is neither."""
        dates, clock = self.cells.get("date"), self.cells.get("time")
        if clock is not None and (dates is None or (is_date(clock[0]) and clock_seconds(clock[0]) is None)):
            dates, clock = clock, None
        if dates is None:
            return None
        times = read_times(dates, self.table.place, self.date_order)
        return times if clock is None else times + read_clock(clock, self.table.place)

    def required_times(self) -> Times:
        times = self.times()
        if times is None:
            raise InputError.of([self.why_absent("date")])
        blank = Fault(Code.MISSING, "the date is missing.", "Fill it in.")
        raise_any([blank.at(self.place(row)) for row in np.flatnonzero(np.isnat(times)).tolist()])
        return times
