"""The options that say how to read a command's table."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Context, Option

from fuels.errors import Code, InputError, Place, TableSetting

Dates = Annotated[Literal["day-first", "month-first"] | None, Option(help="Where they are ambiguous.")]
Columns = Annotated[
    list[str] | None, Option("--column", metavar="HEADER=NAME", help='Map a column, as in "SO2_RATE=sox lb/MMBtu".')
]
Sheet = Annotated[str | None, Option(help="The workbook's sheet.")]
Encoding = Annotated[str | None, Option(help="Of text files. Default: detected.")]
Decimal = Annotated[str | None, Option(metavar=".|,", help="The decimal mark, where it is ambiguous.")]
Range = Annotated[str | None, Option("--range", metavar="B4:J18", help="Read only these cells.")]
Rows = Annotated[
    list[str] | None, Option("--rows", metavar="HEADER=VALUE", help='Read only some rows, as in "Unit ID=1".')
]


def _pairs(option: str, texts: list[str] | None) -> list[list[str]]:
    if wrong := [text for text in texts or () if "=" not in text]:
        raise InputError(Code.INVALID, "has no `=`.", "Put the header before one.", Place(f"{option} {wrong[0]}"))
    return [text.rsplit("=", 1) for text in texts or ()]


def main_table(context: Context) -> dict[str, Any]:
    """The command's table, with all that its options say about reading it."""
    given = context.params
    rows: dict[str, list[str]] = {}
    for header, value in _pairs("--rows", given["rows"]):
        rows.setdefault(header, []).append(value)
    own = {"sheet": given["sheet"], "range": given["cells"], "rows": rows}
    return other_table(given["table"], context) | own | {"columns": dict(_pairs("--column", given["columns"]))}


def other_table(file: Path, context: Context) -> dict[str, Any]:
    return {"file": file, **{name: context.params.get(name) for name in ("encoding", "decimal", "dates")}}


def as_option(setting: TableSetting) -> str:
    """For `train` and `predict`."""
    option = "--column" if setting.name == "columns" else f"--{setting.name}"
    return f'{option} "{setting.header}={setting.value}"' if setting.header else f"{option} {setting.value}"
