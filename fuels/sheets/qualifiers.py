"""The words of a header or title that change what a column's numbers mean."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from fuels.bases import WATER_CONTENT, take_basis
from fuels.prices import is_by_heat, per, take_heat_basis
from fuels.properties import CALORIFIC_VALUES, COLUMNS, EMISSIONS, FUSION_TEMPERATURES, OXIDES, PROPERTIES
from fuels.units import Unit, convertible, take_unit
from fuels.words import take_phrase

Atmosphere = Literal["reducing", "oxidising"]
_ATMOSPHERES: dict[Atmosphere, str] = {
    "oxidising": r"oxidi[sz]\w+|oxidation|oxid|oxi|ox|in air|oksidasi|utleniajac\w+|氧化性|氧化|산화\w*",
    "reducing": r"reduc(?:ing|tion|ed)|red|reduksi|(?:pol)?reduk(?:ujac|cyjn)\w+|弱还原性|还原性|弱还原|还原|환원\w*",
}
OF_COAL = "(?:in|of|on) (?:the )?(?:whole )?(?:coal|fuel)|whole coal|coal basis|(?<=% )coal|(?<=% dry )coal|煤中"
_WITH_MOISTURE = "(?:incl|including|includes|with) (?:the )?(?:moisture|water|h2o)"
_WITHOUT_MOISTURE = "(?:excl|excluding|excludes|without) (?:the )?(?:moisture|water|h2o)"


@dataclass(frozen=True)
class Qualifiers:
    unit: Unit = Unit()
    basis: str | None = None
    atmosphere: Atmosphere | None = None
    heat: str | None = None  # gcv or ncv, for a price by the unit of heat
    of_coal: bool = False  # an oxide in percent of the coal, not of its ash
    with_moisture: bool = False  # hydrogen or oxygen that includes the moisture's
    as_so2: bool = False  # sulfur weighed as its dioxide

    @property
    def is_plain(self) -> bool:
        """Whether they say no more than a unit and a basis."""
        return not (self.of_coal or self.with_moisture or self.as_so2 or self.heat or self.atmosphere == "oxidising")

    def over(self, other: Qualifiers) -> Qualifiers:
        """These, with the other's for what they leave unsaid."""
        unsaid = [own.name for own in fields(self) if getattr(self, own.name) == own.default]
        borrowed: dict[str, Any] = {name: getattr(other, name) for name in unsaid}
        return replace(self, **borrowed)


def take_atmosphere(tokens: list[str]) -> tuple[Atmosphere | None, list[str]]:
    for atmosphere, spellings in _ATMOSPHERES.items():
        found, rest = take_phrase(tokens, spellings)
        if found:
            return atmosphere, take_phrase(rest, r"atm|atmosphere|atmosfer\w|conditions?|气氛|분위기")[1]
    return None, tokens


def take_qualifiers(tokens: list[str], name: str) -> tuple[Qualifiers, list[str]]:
    """Those that can apply to the column `name`, and the words that are left."""
    found = Qualifiers()
    if name in COLUMNS and COLUMNS[name].unit == "degC":
        tokens = [{"c": "°c", "f": "°f", "k": "kelvin"}.get(word, word) for word in tokens]
    if name in FUSION_TEMPERATURES:
        atmosphere, tokens = take_atmosphere([{"o": "ox", "r": "red"}.get(word, word) for word in tokens])
        found = replace(found, atmosphere=atmosphere)
    elif name in OXIDES:
        of_coal, tokens = take_phrase(tokens, OF_COAL)
        found = replace(found, of_coal=of_coal)
    elif name in WATER_CONTENT:
        with_moisture, tokens = take_phrase(take_phrase(tokens, _WITHOUT_MOISTURE)[1], _WITH_MOISTURE)
        found = replace(found, with_moisture=with_moisture)
    elif name == "sulfur":
        as_so2, tokens = take_phrase(tokens, "as so2")
        found = replace(found, as_so2=as_so2)
    basis, tokens = take_basis(tokens)
    if name == "price":
        return _take_price_terms(tokens, replace(found, basis=basis))
    unit, tokens = take_unit(tokens)
    if name in CALORIFIC_VALUES:
        unit = replace(unit, text={"kcal": "kcal/kg", "Btu": "Btu/lb"}.get(unit.text, unit.text))
    return replace(found, unit=unit, basis=basis), tokens


def _take_price_terms(tokens: list[str], found: Qualifiers) -> tuple[Qualifiers, list[str]]:
    stroke = next((at for at, word in enumerate(tokens) if word in ("/", "per")), len(tokens))
    unit, rest = take_unit(tokens)
    is_standard, rest = take_phrase(rest, "标煤|标准煤|standard coal")
    unit = replace(unit, text=per(unit.text))
    if is_standard and unit.text not in ("", "/t", "/ton"):
        return found, tokens
    if is_standard:
        unit = replace(unit, text="/tce")
    # "Net" before the unit is more often net of tax.
    if take_heat_basis(tokens[stroke:])[0] and is_by_heat(unit.text):
        heat, rest = take_heat_basis(rest)
        found = replace(found, heat=heat)
    return replace(found, unit=unit), rest


def suits(name: str, unit: Unit) -> bool:
    """Whether a unit in a title could be meant for this column."""
    if name == "price" or unit.currency:
        return name == "price" and bool(unit.currency)
    if name in EMISSIONS:
        return "/" in unit.text or unit.text == "ppm"
    if not unit.text or name not in PROPERTIES:
        return name == "stock"
    return name != "hgi" and convertible(unit.text, PROPERTIES[name].unit)
