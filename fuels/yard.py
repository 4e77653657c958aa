"""The coals on offer, and their properties as ratios."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuels.errors import InputError, Problems, suggestion
from fuels.properties import COLUMNS, OXIDES
from fuels.ratio import Floats, Ints, Ratio
from fuels.sheet import Sheet
from fuels.words import name_key

MAX_COALS = 10_000


@dataclass(frozen=True, eq=False)
class Yard:
    """Some rows of a sheet, one for each coal."""

    sheet: Sheet
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.texts("coal"))

    def texts(self, name: str) -> list[str]:
        texts = self.sheet.texts(name)
        return [texts[row] for row in self.rows]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name_key(name): number for number, name in enumerate(self.names)}

    def find(self, name: str) -> int | None:
        return self._numbers.get(name_key(name))

    def index(self, name: str) -> int:
        number = self.find(name)
        if number is None:
            raise InputError(f"there is no coal '{name}' in {self.sheet.name}. {suggestion(name, self.names)}")
        return number

    def only(self, keep: np.ndarray) -> "Yard":
        return Yard(self.sheet, self.rows[keep])

    @property
    def properties(self) -> list[str]:
        """Those that mix, standard ones first."""
        names = [name for name in self.sheet.values if name not in COLUMNS or COLUMNS[name].mixing != "none"]
        return sorted(names, key=lambda name: [*COLUMNS, name].index(name))

    def column(self, name: str) -> Floats:
        return self.sheet.get(name)[self.rows]

    def unit(self, name: str) -> str:
        return COLUMNS[name].unit if name in COLUMNS else self.sheet.units.get(name, "")

    def mixed(self, name: str) -> Ratio:
        """Equation 3. An oxide is kilograms of oxide over kilograms of ash."""
        if name in OXIDES:
            ash = self.column("ash")
            return Ratio(np.where(ash == 0, 0.0, self.column(name) * ash), ash, frozenset({name, "ash"}))
        return Ratio.mean(self.column(name), frozenset({name}))

    def lacking(self, needs: Iterable[str]) -> list[str]:
        way_out = ", exclude the coal with `blend.exclude`, or drop what needs it"
        problems = []
        for name in sorted(needs):
            rows = self.rows[self.column("ash") != 0] if name in OXIDES else self.rows
            problems += self.sheet.lacking(name, sorted(rows), way_out)
        return problems


def yard_of(sheet: Sheet, problems: Problems, warnings: list[str]) -> Yard:
    """Coals sorted by name, so that row order never changes a result."""
    if "coal" not in sheet.cells:
        raise InputError(*sheet.lacking("coal", ()))
    if len(sheet) > MAX_COALS:
        raise InputError(f"{sheet.name}: {len(sheet):,} coals is over the limit of {MAX_COALS:,}. List fewer.")
    names, rows = sheet.texts("coal"), dict[str, int]()
    for row, name in enumerate(names):
        if not name and _is_unnamed_total(sheet, row):
            warnings.append(f"{sheet.place(row)}: has no name, and is passed over as a total.")
        elif not name:
            problems.append(f"{sheet.place(row)}: the coal has no name. Name it, or delete the row.")
        elif rows.setdefault(name_key(name), row) != row:
            first = sheet.table.lines[rows[name_key(name)]]
            problems.append(f"{sheet.place(row)}: duplicate of the name in row {first}. Give each coal its own name.")
    encoding, foreign = sheet.table.grid.encoding, [name for name in names if not name.isascii()]
    if foreign and encoding.startswith(("cp", "gb")) and not sheet.source.encoding:
        warnings.append(
            f"{sheet.name}: is not UTF-8, and was read as {encoding}, which gives the name '{foreign[0]}'. "
            "If that is wrong, set `encoding:`."
        )
    if not rows:
        raise InputError(*problems, f"{sheet.name}: no coal has a name. Add a `coal` column.")
    return Yard(sheet, np.array(sorted(rows.values(), key=lambda row: names[row])))


def _is_unnamed_total(sheet: Sheet, row: int) -> bool:
    columns = [values for values in sheet.values.values() if not np.isnan(values[row])]
    summed = [
        np.isclose(values[row], np.nansum(values[:row]) / np.array([1, max(row, 1)]), rtol=2e-3).any()
        for values in columns
    ]
    return row == len(sheet) - 1 and (
        all(summed) or (row > 1 and np.isclose(sheet.get("stock")[row], np.nansum(sheet.get("stock")[:row])))
    )
