"""What can be done about a fault: an answer to give at one click, or the page that has its control."""

from dataclasses import dataclass

from coalblend.workbench.state.inputs import Inputs
from fuels.errors import Code, Fault, Key, TableSetting
from fuels.properties import PROPERTIES
from fuels.sheets.mappings import IGNORE
from scenarios.files.editing import value_at

_BLANKS = {"NAME", "UNIT", "VALUE"}
_PAGES = {"coals": "Yard", "columns": "Yard", "adjust": "Yard", "add": "Yard", "limits": "Limits", "heat": "Limits"}
_PAGES |= {"schedule": "Schedule", "cases": "Cases", "sweep": "Cases"}


@dataclass(frozen=True)
class Answer:
    text: str
    key: Key
    value: str | None


def page_of(fault: Fault) -> str | None:
    if fault.key:
        return _PAGES.get(str(fault.key[0]), "Settings")
    return "Yard" if fault.settings else None


def _table_at_fault(fault: Fault, inputs: Inputs) -> Key | None:
    coals = inputs.settings.get("coals")
    keys: list[Key] = [("coals", at) for at in range(len(coals))] if isinstance(coals, list) else [("coals",)]
    keys += [("schedule", "deliveries"), ("schedule", "heat"), ("burns",), ("surveys",), ("schedule", "burns")]
    files = {key: (inputs.plant.folder / str(value_at(inputs.controlled, (*key, "file")))).name for key in keys}
    return next((key for key, name in files.items() if fault.place and fault.place.file.startswith(name)), None)


def _text(setting: TableSetting) -> str:
    if setting.value == IGNORE:
        return f"Ignore “{setting.header}”"
    if setting.name == "decimal":
        return "Decimal comma" if setting.value == "," else "Decimal point"
    name, _, rest = setting.value.partition(" ")
    return f"{PROPERTIES[name].label if name in PROPERTIES else name.capitalize()} {rest}".strip()


def answers_to(fault: Fault, inputs: Inputs) -> list[Answer]:
    """Only a question has answers. The settings of other faults are examples, with blanks to fill in."""
    table = _table_at_fault(fault, inputs)
    key = (*table, *fault.key) if table and fault.key[:1] == ("columns",) else fault.key
    if fault.code is Code.UNKNOWN and key and not isinstance(value_at(inputs.controlled, key, []), list):
        return [Answer("Remove this setting", key, None)]  # such as a rule for a coal that has left the sheet
    if table is None or fault.code not in (Code.AMBIGUOUS, Code.UNKNOWN):
        return []
    return [
        Answer(_text(own), (*table, own.name, own.header) if own.header else (*table, own.name), own.value)
        for own in fault.settings
        if _BLANKS.isdisjoint(own.value.split())
    ]
