"""A table that was found in a grid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

from fuels.errors import Code, Fault, InputError, Place, located, raise_any, suggestion
from fuels.sheets.banners import Banner
from fuels.sheets.cells import is_error, text_of, unreadable
from fuels.sheets.grid import Cell, Grid
from fuels.sheets.mappings import columns_headed
from fuels.words import name_key


@dataclass(frozen=True)
class Table:
    """Headers and cells as typed. `rows` holds each row's number in the grid."""

    grid: Grid
    headers: list[str]
    banners: list[list[Banner]]  # for each column, nearest first
    columns: list[Sequence[Cell]]
    rows: list[int]
    skipped: list[str] = field(default_factory=list)  # what was passed over without doubt
    warnings: list[str] = field(default_factory=list)

    @property
    def source(self) -> str:
        return self.grid.source

    def place(self, row: int, coal: str = "") -> Place:
        return self.grid.place(self.rows[row], coal)

    def selected(self, wanted: Mapping[str, Sequence[str]]) -> Table:
        """Only the rows that hold one of the wanted values under each of these headers."""
        table = self
        for header, values in wanted.items():
            with located(Place(self.source, key=("rows", header))):
                keep = table._matching(columns_headed(header, self.headers)[0], values)
            note = f"rows with another {header} ({keep.count(False):,})"
            table = replace(
                table,
                columns=[list(compress(cells, keep)) for cells in table.columns],
                rows=list(compress(table.rows, keep)),
                skipped=table.skipped if all(keep) else [*table.skipped, note],
            )
        return table

    def _matching(self, column: int, values: Sequence[str]) -> list[bool]:
        header, texts = self.headers[column], [text_of(cell) for cell in self.columns[column]]
        blank = Fault(Code.MISSING, f"'{header}' is empty, so the row may or may not be meant.", "Fill it in.")
        raise_any(
            [
                (unreadable(text, header) if text else blank).at(self.place(row))
                for row, text in enumerate(texts)
                if not text or is_error(text)
            ]
        )
        keys = {text: name_key(text) for text in dict.fromkeys(texts)}
        for value in values:
            if name_key(value) not in keys.values():
                raise InputError(Code.UNKNOWN, f"no row has '{value}' under '{header}'.", suggestion(value, keys))
        wanted = set(map(name_key, values))
        return [keys[text] in wanted for text in texts]
