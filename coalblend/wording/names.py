"""Properties, figures and limits by the names that a plant uses."""

import re

from fuels.properties import COLUMNS
from fuels.units import shown

_ABBREVIATED = ("gcv", "ncv", "co2", "idt", "st", "ht", "ft", "hgi")
_LABELS = {
    "cost_per_gj": "Cost",
    "cost_per_mwh": "Cost",
    "cost_per_tce": "Cost",
    "ash_per_gj": "Ash per GJ",
    "sox_before_scrubber": "SOx before the scrubber",
    "cost_per_t": "Cost",
    "base_acid": "Base/acid ratio",
}
_COSTS_PER = {
    "cost_per_gj": "GJ",
    "cost_per_t": "tonne",
    "cost_per_mwh": "MWh",
    "cost_per_tce": "tonne of standard coal",
}
# A limit as the JSON has it: a name, a side and a level. A group's share is named after the group.
_LIMIT = re.compile(r"\b(?<!share by )([a-z][a-z0-9_]*) (min|max) (from )?(-?\d+(?:\.\d+)?)\b(?: to (-?[\d.]*\d)\b)?")


def capitalised(text: str) -> str:
    """Its other letters stay as they are."""
    return text[:1].upper() + text[1:]


def label(name: str) -> str:
    if name in _ABBREVIATED:
        return name.upper()
    return _LABELS.get(name) or (COLUMNS[name].label if name in COLUMNS else capitalised(name.replace("_", " ")))


def label_with_boiler(name: str) -> str:
    """From a name such as "sox Unit 1"."""
    figure, _, boiler = name.partition(" ")
    return f"{label(figure)} {boiler}".strip()


def spoken(name: str) -> str:
    """Within a sentence, where no unit tells one cost from another."""
    return f"cost per {_COSTS_PER[name]}" if name in _COSTS_PER else label(name)


def titled(name: str, unit: str) -> str:
    """A header or an axis title."""
    unit = shown(unit)
    return f"{label(name)} ({'per ' + unit[1:] if unit.startswith('/') else unit})" if unit else label(name)


def with_limits_labelled(text: str) -> str:
    """ "gcv min 5600" becomes "GCV min 5,600", which is how the table of limits has it."""

    def labelled(match: re.Match[str]) -> str:
        name, side, start, *levels = match.groups()
        figures = " to ".join(f"{float(level):,.10g}" for level in levels if level)
        return f"{label(name)} {side} {start or ''}{figures}"

    return _LIMIT.sub(labelled, text)
