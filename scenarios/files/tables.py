"""The tables that a scenario names."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from fuels.errors import Code, Fault, InputError
from fuels.sheets.reader import read_cargoes, read_sheet
from fuels.sheets.sheet import Sheet
from fuels.sheets.source import ColumnMap, DateOrder, Source, is_frame
from fuels.sheets.yards import YardReading, read_yard
from fuels.yard import Yard
from scenarios.files.parts import Lower, Part, listed, short_for

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
MAX_TABLE_ROWS = 50_000  # of a yard, deliveries or heat; only logs are longer


def _file(value: Any) -> Any:
    if not isinstance(value, str | Path) and not is_frame(value):
        raise ValueError("must be the name of a file")
    return value


def _cell_texts(value: Any) -> Any:
    return [str(own) if isinstance(own, bool) else own for own in listed(value)]


class ColumnSpec(Part):
    name: str
    unit: str | None = None
    basis: str | None = None


class TableSpec(Part):
    file: Annotated[Any, AfterValidator(_file)]
    sheet: str | None = None
    range: str | None = None
    rows: dict[str, Annotated[list[str], BeforeValidator(_cell_texts), Field(min_length=1)]] = {}
    columns: dict[str, Annotated[ColumnSpec, short_for("name")]] = {}
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Annotated[DateOrder | None, Lower] = None

    @property
    def source(self) -> Source:
        return Source(
            file=self.file,
            sheet=self.sheet,
            range=self.range,
            rows=self.rows,
            columns={header: ColumnMap(own.name, own.unit, own.basis) for header, own in self.columns.items()},
            encoding=self.encoding,
            decimal=self.decimal,
            dates=self.dates,
        )

    @property
    def identity(self) -> tuple[Any, str]:
        return id(self.file) if is_frame(self.file) else self.file, repr(self.model_dump(exclude={"file"}))


Table = Annotated[TableSpec, short_for("file")]


def table_source(table: Any) -> Source:
    """From a path, a DataFrame, or a mapping with the keys of a table."""
    try:
        return TableSpec.model_validate(table if isinstance(table, dict) else {"file": table}).source
    except ValidationError as failure:
        causes = (f"The table's `{'.'.join(map(str, own['loc']))}`: {own['msg']}." for own in failure.errors())
        raise InputError.of(Fault(Code.INVALID, cause) for cause in causes) from None


class Tables:
    """Reads each table once, however many cases use it."""

    def __init__(self) -> None:
        self._yards: dict[Any, YardReading] = {}
        self._sheets: dict[Any, Sheet] = {}

    def yard(self, specs: Sequence[TableSpec], heat: str | None) -> YardReading:
        key = (*(spec.identity for spec in specs), heat)
        if key not in self._yards:
            self._yards[key] = read_yard([replace(spec.source, most_rows=MAX_TABLE_ROWS) for spec in specs], heat)
        return self._yards[key]

    def sheet(self, spec: TableSpec) -> Sheet:
        if spec.identity not in self._sheets:
            self._sheets[spec.identity] = read_sheet(replace(spec.source, most_rows=MAX_TABLE_ROWS))
        return self._sheets[spec.identity]

    def cargoes(self, spec: TableSpec, yard: Yard) -> Sheet:
        """`yard` is one that was read here."""
        key = spec.identity, yard
        if key not in self._sheets:
            self._sheets[key] = read_cargoes(replace(spec.source, most_rows=MAX_TABLE_ROWS), yard)
        return self._sheets[key]
