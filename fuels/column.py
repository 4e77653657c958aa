"""One property of many rows, with what is wrong with each value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fuels.errors import Code, Fault, Place, TableSetting, listing, once_each
from fuels.ratio import Flags, Floats, Ints

AT_LEAST, AT_MOST = 1, -1
MAX_REPORTED = 20
Reason = Fault | Callable[[int], Fault]  # the same for all rows, or made for each


@dataclass(frozen=True, eq=False)
class Column:
    """A value that cannot be used is NaN, and has a fault unless it is merely blank.

    `bounds` marks values known only to be `AT_LEAST` or `AT_MOST` so much. `table` is the number of the table
    that the column came from, where several were joined.
    """

    values: Floats
    unit: str
    bounds: Ints
    faults: NDArray[np.object_]
    table: int = 0

    @classmethod
    def of(cls, values: Floats, unit: str = "", table: int = 0) -> Column:
        return cls(values, unit, np.zeros(len(values), np.int64), np.full(len(values), None), table)

    @property
    def known(self) -> Flags:
        return ~np.isnan(self.values)

    @property
    def faulty(self) -> Flags:
        return self.faults.astype(bool)

    def take(self, rows: Ints) -> Column:
        """Row -1 is a blank."""
        present = rows >= 0
        return replace(
            self,
            values=np.where(present, self.values[rows], np.nan),
            bounds=self.bounds[rows] * present,
            faults=np.where(present, self.faults[rows], np.array(None)),
        )

    def with_values(self, values: Floats | float, rows: Flags | bool = True) -> Column:
        return replace(self, values=np.where(rows, values, self.values))

    def filled_from(self, other: Column, rows: Flags) -> Column:
        return replace(
            self,
            values=np.where(rows, other.values, self.values),
            bounds=np.where(rows, other.bounds, self.bounds),
            faults=np.where(rows, other.faults, self.faults),
        )

    def rejected(self, rows: Flags, reason: Reason) -> Column:
        """With these rows unusable. A row keeps its first fault."""
        if not rows.any():
            return self
        faults = self.faults.copy()
        for row in np.flatnonzero(rows & ~self.faulty).tolist():
            faults[row] = reason if isinstance(reason, Fault) else reason(row)
        return replace(self, values=np.where(rows, np.nan, self.values), faults=faults)


def no_such_column(name: str, source: str) -> Fault:
    setting = TableSetting("columns", name, "Its header")
    return Fault(Code.MISSING, f"there is no `{name}` column.", "Add one, or map yours with", Place(source), (setting,))


def gaps_in(
    columns: Mapping[str, Column], rows: Sequence[int], place: Callable[[int, int], Place], remedy: str = "Fill it in."
) -> list[Fault]:
    """Why these rows lack values, with each cause given once. `place` takes a row and a table's number."""
    faults = []
    blanks: dict[tuple[int, int], list[str]] = {}
    chosen = np.asarray(rows, np.int64)
    for name, column in columns.items():
        for row in chosen[np.isnan(column.values[chosen])].tolist():
            if fault := column.faults[row]:
                faults.append(fault if fault.place else fault.at(place(row, column.table)))
            else:
                blanks.setdefault((row, column.table), []).append(f"`{name}`")
    for (row, table), names in sorted(blanks.items()):
        cause = f"{listing(names, 24)} {'is' if len(names) == 1 else 'are'} missing."
        faults.append(Fault(Code.MISSING, cause, remedy, place(row, table)))
    return once_each(sorted(faults, key=lambda fault: (fault.place and fault.place.line) or 0))[:MAX_REPORTED]
