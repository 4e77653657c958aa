"""Reporting bases, and gross against net calorific value."""

import re

import numpy as np

from fuels.ratio import Floats

BASIS_LABELS = {"ar": "as received", "ad": "air dried", "dry": "dry", "daf": "dry, ash-free"}
NEEDS = {"ar": (), "ad": ("moisture", "inherent_moisture"), "dry": ("moisture",), "daf": ("moisture", "ash")}
SUFFIXES = {"ar": "ar", "r": "ar", "ad": "ad", "a": "ad", "d": "dry", "db": "dry", "daf": "daf"}

_SPELLINGS = {
    "daf": "daf|d a f|dafb|maf|dry ash free|dry and ash free|干燥无灰基",
    "ad": "ad|adb|a d b|a d|air dried|air dry|airdried|as determined|空气干燥基|空干基|기건식|기건|analityczny",
    "ar": "ar|arb|a r|as received|asreceived|as recd|as rec|as fired|收到基|인수식|인수|roboczy",
    "dry": "d|db|d b|dry|moisture free|干燥基|干基|건식|suchy|kering",
}
_PHRASE = re.compile("|".join(f"(?<= )(?P<{basis}>{spellings})(?= )" for basis, spellings in _SPELLINGS.items()))

# kcal/kg lost as steam, for each percent of hydrogen and of moisture
HYDROGEN_LOSS, MOISTURE_LOSS = 50.7, 5.83


def take_basis(tokens: list[str]) -> tuple[str | None, list[str]]:
    """The basis among some words, and the words that are left."""
    text = f" {' '.join(tokens)} "
    found = _PHRASE.search(text)
    if not found:
        return None, tokens
    return found.lastgroup, _PHRASE.sub(lambda m: "" if m.lastgroup == found.lastgroup else m[0], text).split()


def as_received(name: str, values: Floats, basis: str, known: dict[str, Floats]) -> Floats:
    """`known` holds the as-received properties in `NEEDS[basis]`."""
    if basis == "ar":
        return values
    moisture = known["moisture"]
    inherent = known["inherent_moisture"] if basis == "ad" else 0.0
    with np.errstate(divide="ignore", invalid="ignore"):
        factor = (100 - moisture - (known["ash"] if basis == "daf" else 0.0)) / (100 - inherent)
    if name == "ncv":
        # A net value has lost its own basis's moisture as steam, which does not scale with the coal.
        return (values + MOISTURE_LOSS * inherent) * factor - MOISTURE_LOSS * moisture
    return values * factor


def steam_loss(hydrogen: Floats, moisture: Floats) -> Floats:
    """Gross minus net calorific value, as received. Hydrogen excludes that of the moisture."""
    return HYDROGEN_LOSS * hydrogen + MOISTURE_LOSS * moisture
