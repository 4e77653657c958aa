"""A scenario's keys as each front end takes them: as options of a command, or as the workbench's controls."""

import re
from pathlib import PurePath
from typing import Any

from coalblend.wording.names import label, spoken, with_limits_labelled
from fuels.errors import Fault, Faults, InputError, Key, Place, TableSetting
from fuels.properties import PROPERTIES
from scenarios.files.layers import leaves, nested
from scenarios.files.yaml_text import parse_yaml

# By key, or by "parent.key" where it differs. Any other key is its own title, with spaces for underscores.
_TITLES = {
    "add": "Cargoes on offer",
    "adjust": "Changes to coals",
    "amount": "A day's heat",
    "ageing": "Loss of heat with age",
    "anchor": "Anchor to measured values",
    "apart": "Coals kept apart",
    "auxiliary": "Auxiliary power",
    "blend": "Rules",
    "burns": "Burn sheet",
    "burnt": "Already burnt",
    "by": "Share by",
    "caps": "Caps on the site's emissions",
    "change_cost": "Cost of a change",
    "check": "Check values",
    "closing": "Closing stock",
    "co2": "CO2",
    "coals": "Yard sheet",
    "columns": "Column meanings",
    "committed": "Fixed blends",
    "costs": "Other costs",
    "dates": "Order of dates",
    "decimal": "Decimal mark",
    "each": "Single mills",
    "exclude": "Excluded coals",
    "extrapolate": "Allow outside its data",
    "feeder": "Feeder error",
    "feeder_proof": "Feeder slip to survive",
    "groups.max": "Most coals",
    "groups.max_share": "Greatest share",
    "groups.min": "Fewest coals",
    "held": "Give up if its coal is gone",
    "hgi_exponent": "HGI exponent",
    "hold": "Days to hold",
    "holds": "Already loaded",
    "look_ahead": "Days to look ahead",
    "max_changes": "Most changes of blend",
    "max_coals": "Most coals",
    "maximize": "Maximise",
    "measured": "Efficiency test",
    "measured.blend": "Tested blend",
    "min_share": "Least share",
    "minimize": "Minimise",
    "models.file": "Model file",
    "models.use": "Model",
    "names": "Mill names",
    "o2": "O2",
    "out": "Out of service",
    "parts": "Equal parts",
    "periods": "Special periods",
    "quantities": "Figures of your own",
    "reference_o2": "Reference O2",
    "removal": "Scrubber removal",
    "retention": "Retained in ash",
    "risk": "Errors",
    "rows": "Only rows where",
    "schedule.heat": "Heat table",
    "sheet": "Sheet name",
    "so2": "SO2",
    "solver": "Search",
    "spread": "Assay errors",
    "surveys": "Stock surveys",
    "use": "Builds on",
}
# The keys whose entries have names of the user's choosing.
BY_PROPERTY = ("limits", "models", "spread", "caps", "quantities")
BY_COAL_AND_PROPERTY = ("adjust", "add")
_BY_NAME = (
    *("ageing", "boilers", "cases", "closing", "columns", "contracts", "delays", "each", "groups", "holds"),
    *("reserve", "rows", "shares", "use_by", "turbine_heat_rate"),
)
_QUOTED = re.compile(r"`([^`]+)`")


def title_of(key: str, parent: str = "") -> str:
    return _TITLES.get(f"{parent}.{key}") or _TITLES.get(key) or key.replace("_", " ").capitalize()


def control_titles(path: Key) -> list[str]:
    """The title of each step on the way to a setting."""
    if path[0:1] == ("sweep",) and path[1:]:
        return ["Sweep", swept_name(str(path[1]))]
    titles: list[str] = []
    parent, key_above, names = "", "", 0
    for step in path:
        if isinstance(step, int):
            titles.append(str(step + 1))
        elif names:
            is_property = parent in BY_PROPERTY or (parent in BY_COAL_AND_PROPERTY and names == 1)
            titles.append(spoken(step) if is_property else step)
            names -= 1
        else:
            titles.append(title_of(step, parent))
            key_above, parent = parent, step
            is_named = step in (*BY_PROPERTY, *_BY_NAME) or (key_above, step) == ("measured", "blend")
            names = 2 if step in BY_COAL_AND_PROPERTY else int(is_named)
    return titles


def control_name(path: Key) -> str:
    return " › ".join(control_titles(path))


def path_of(dotted: str) -> Key:
    [(path, _)] = leaves(nested(dotted, None))
    return path


def swept_name(dotted: str) -> str:
    return control_name(path_of(dotted))


def setting_text(path: Key, value: Any) -> str:
    """Such as "Limits › SOx › Max: 350"."""
    return f"{control_name(path)}: {value_text(path, value) or 'none'}"


def value_text(path: Key, value: Any) -> str:
    """A file goes without the folders that lead to it on this computer."""
    if isinstance(value, list):
        return "; ".join(value_text(path, own) for own in value)
    if isinstance(value, dict):
        entries = (((*path, key), own) for key, own in value.items())
        return ", ".join(f"{control_titles(key)[-1]} {value_text(key, own)}" for key, own in entries)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str) and path[-1:] in (("file",), ("use",)) and PurePath(value).is_absolute():
        return PurePath(value).name
    return "" if value is None else str(value)


def _unquoted(quoted: str) -> str:
    if quoted.startswith("coalblend "):
        return f"the {quoted.split()[1]} command"
    if quoted in PROPERTIES or quoted in ("sox", "nox") or quoted.startswith("cost_per_"):
        return spoken(quoted)
    if ":" not in quoted:
        return f"“{control_name(tuple(int(own) if own.isdecimal() else own for own in quoted.split('.')))}”"
    try:
        data, _ = parse_yaml(quoted, "", Faults())
    except InputError:
        data = None
    if not isinstance(data, dict):
        return quoted
    settings = (control_name(key) if value is None else setting_text(key, value) for key, value in leaves(data))
    return " and ".join(f"“{own}”" for own in settings)


def in_plain_words(text: str) -> str:
    """With each key in backticks as the name of its control, and each limit under its usual label."""
    return with_limits_labelled(_QUOTED.sub(lambda match: _unquoted(match[1]), text))


def as_control(setting: TableSetting) -> str:
    """For the workbench."""
    value = label(setting.value) if setting.value in PROPERTIES else setting.value
    path = (setting.name, setting.header) if setting.header else (setting.name,)
    return f"“{control_name(path)}: {value}”"


def _place_on_screen(place: Place, scenario: str) -> str:
    if not place.key:
        return str(place)
    return control_name(place.key) if place.file == scenario else f"{place.file}, {control_name(place.key)}"


def fault_on_screen(fault: Fault, scenario: str) -> str:
    """`scenario` is the open file, which goes without saying."""
    places = [_place_on_screen(place, scenario) for place in (fault.entry, fault.place) if place]
    return ": ".join([*places, in_plain_words(fault.detail(as_control))])
