"""The yard's cells: the value that is planned with, beside the sheet's own."""

import math
from dataclasses import dataclass

from coalblend.workbench.state.inputs import Inputs
from coalblend.workbench.state.reading import Reading
from coalblend.workbench.state.session import Session
from fuels.properties import standard_unit
from scenarios.files.editing import value_at
from scenarios.files.yaml_text import scalar_of

_PROPERTIES = ("gcv", "ncv", "moisture", "ash", "sulfur")


@dataclass(frozen=True)
class Cell:
    """`remark` is there if the value is not the sheet's. It `is_typed` if that is this coal's own entry."""

    text: str
    remark: str = ""
    is_typed: bool = False


def shown_columns(reading: Reading) -> dict[str, str]:
    """With their units."""
    units = {"price": f"{reading.currency}/t", "stock": "t"}
    return units | {name: standard_unit(name) for name in _PROPERTIES if name in reading.given}


def _text(value: float) -> str:
    if not math.isfinite(value):
        return ""
    return f"{value:.0f}" if abs(value) >= 1000 else f"{round(value, 3 if abs(value) < 10 else 2):g}"


def _key(inputs: Inputs, coal: str, name: str) -> tuple[str, str, str]:
    is_cargo = value_at(inputs.settings, ("add", coal)) is not None
    return "add" if is_cargo and value_at(inputs.settings, ("adjust", coal, name)) is None else "adjust", coal, name


def cell_of(inputs: Inputs, reading: Reading, coal: str, name: str) -> Cell:
    report, key = reading.report, _key(inputs, coal, name)
    planned = report.values[name][report.coals.index(coal)] if name in report.values else math.nan
    typed = value_at(inputs.settings, key)
    text = str(typed) if any(fault.key == key for fault in report.faults) else _text(planned)
    if coal not in reading.sheet:
        return Cell(text, "cargo on offer" if name == "price" else "")
    in_sheet = _text(reading.sheet[coal].get(name, math.nan))
    is_changed = typed is not None or text != in_sheet
    return Cell(text, f"sheet: {in_sheet or 'blank'}" if is_changed else "", typed is not None)


def type_in(session: Session, coal: str, name: str, text: str) -> None:
    """An empty cell goes back to the sheet's value."""
    session.edit(_key(session.inputs(), coal, name), scalar_of(text.strip()))
