"""Units as people spell them, and conversion through Pint."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from fuels.errors import InputError
from fuels.ratio import Floats
from fuels.words import words

Amount = TypeVar("Amount", float, Floats)
GJ_PER_T_PER_KCAL_PER_KG = 4.1868e-3

# Pint's own `kcal` is the thermochemical one and its `ton` is short, so the trade's units are defined here.
_DEFINITIONS = """
kg = [mass]
kJ = [energy]
Nm3 = [flue_gas]
K = [temperature]
fraction = []
degC = K; offset: 273.15
degF = 5 / 9 * K; offset: 459.67 * 5 / 9
percent = 0.01
ppm = 1e-6
g = kg / 1000
mg = g / 1000
t = 1000 * kg
kt = 1000 * t
wan_t = 10000 * t
lb = 0.45359237 * kg
short_ton = 2000 * lb
J = kJ / 1000
MJ = 1000 * kJ
GJ = 1000 * MJ
TJ = 1000 * GJ
kcal = 4.1868 * kJ
cal = kcal / 1000
Mcal = 1000 * kcal
Gcal = 1000 * Mcal
Btu = kcal * lb / kg / 1.8
MMBtu = 1e6 * Btu
kWh = 3600 * kJ
MWh = 1000 * kWh
GWh = 1000 * MWh
tce = 7 * Gcal
"""

# fmt: off
_SPELLINGS = {
    "%": "%|pct|percent|wt %|% wt|% w / w|% m / m|persen", "fraction": "fraction", "ppm": "ppm|ppmv|ppmvd|ppmw",
    "degC": "°c|degc|deg c|celsius|oc", "degF": "°f|degf|deg f|fahrenheit", "K": "kelvin",
    "mg": "mg", "g": "g", "kg": "kg|千克|公斤", "lb": "lb|lbs",
    "t": "t|mt|tonne|tonnes|metric ton|metric tons|metric tonne|metric tonnes|吨|톤",
    "ton": "ton|tons", "kt": "kt|000 t|1000 t|000 tonnes|thousand tonnes", "wan_t": "万吨",
    "short_ton": "short ton|short tons|us ton|us tons|ston",
    "J": "j", "kJ": "kj|千焦", "MJ": "mj|兆焦", "GJ": "gj", "TJ": "tj", "cal": "cal|kal", "kcal": "kcal|kkal|大卡|千卡",
    "Mcal": "mcal", "Gcal": "gcal", "Btu": "btu", "MMBtu": "mmbtu|mm btu|million btu",
    "kWh": "kwh", "MWh": "mwh", "GWh": "gwh", "MW": "mw", "Nm3": "nm3|m3|m3n", "days": "days",
    "tce": "tce|t standard coal|tonnes standard coal|tonnes of standard coal|t of standard coal|吨标煤|吨标准煤",
}
_CURRENCIES = {
    "$": "$|dollar|dollars", "USD": "usd|us$|美元", "AUD": "aud|a$|au$", "CAD": "cad|c$", "EUR": "eur|euro|€",
    "GBP": "gbp|£", "¥": "¥", "CNY": "cny|rmb|yuan|元", "JPY": "jpy|yen", "KRW": "krw|won|₩|원", "IDR": "idr|rp|rupiah",
    "INR": "inr|rs|₹", "PLN": "pln|zl", "ZAR": "zar", "cents": "cents|cent|¢",
}
# fmt: on
_ATOMS = {
    tuple(spelling.split()): atom
    for atom, spellings in (_SPELLINGS | _CURRENCIES).items()
    for spelling in spellings.split("|")
}
_SIGNS = {"$": ("USD", "AUD", "CAD"), "¥": ("CNY", "JPY")}
_MEASURE = re.compile(
    r"\s*([-+]?(?:[1-9]\d{0,2}(?:[, ]\d{3})+(?![\d,])|\d*)(?:\.\d+)?(?:e[-+]?\d+)?)\s*(.*)", re.I | re.S
)


@dataclass(frozen=True)
class Unit:
    """`text` is "" if none was stated, and starts with "/" for a price."""

    text: str = ""
    currency: str = ""


def take_unit(tokens: list[str]) -> tuple[Unit, list[str]]:
    """The unit among some words, and the words that are left."""
    atoms, rest, at, per = [], [], 0, False
    while at < len(tokens):
        length = next((n for n in (4, 3, 2, 1) if tuple(tokens[at : at + n]) in _ATOMS), 0)
        if length:
            atoms.append(_ATOMS[tuple(tokens[at : at + length])])
        elif tokens[at] in ("/", "per"):
            per = per or not atoms
        else:
            rest.append(tokens[at])
        at += length or 1
    atoms = list(dict.fromkeys(atoms))
    money = [atom for atom in atoms if atom in _CURRENCIES]
    text = "/".join(atom for atom in atoms if atom not in _CURRENCIES)
    currency = "cents" if "cents" in money else max(money, key=len, default="")
    return Unit("/" + text if text and (money or per) else text, currency), rest


def parse_unit(text: str) -> Unit:
    unit, rest = take_unit(words({"c": "°c", "f": "°f", "k": "kelvin"}.get(text.strip().lower(), text)))
    if rest:
        raise InputError(f"'{text}' is not a unit that coalblend knows. Use one such as kcal/kg, MJ/kg, % or ppm.")
    return unit


def parse_measure(measure: float | str) -> tuple[float, Unit]:
    """A number with an optional unit, such as "23.5 MJ/kg"."""
    if not isinstance(measure, str):
        return float(measure), Unit()
    match = _MEASURE.fullmatch(measure)
    if not match or not re.search(r"\d", match[1]) or re.match(r"[,.]?\d", match[2]):
        raise InputError(f"'{measure}' is not a number with a unit. Write it like 23.5 MJ/kg, with a decimal point.")
    if re.fullmatch(r"\d{1,2},\d{3}", match[1]) and re.match(r"%|[MG]J/", match[2], re.I):
        raise InputError(f"'{measure}' could have a decimal comma. Write it with a decimal point and no comma.")
    return float(re.sub("[, ]", "", match[1])), parse_unit(match[2])


def one_currency(currencies: set[str]) -> str | None:
    """The currency that all of these spell, "" if there are none, or None if they differ."""
    named = {"$" if currency == "cents" else currency for currency in currencies} - {""}
    named -= {sign for sign, meanings in _SIGNS.items() if named & set(meanings)}
    return None if len(named) > 1 else next(iter(named), "")


@cache
def _registry() -> Any:
    import pint  # slow to import, and clean files never need it

    registry: Any = pint.UnitRegistry(None)
    registry.load_definitions(_DEFINITIONS.splitlines())
    return registry


def _expression(unit: str) -> str:
    return re.sub(r"\bton\b", "t", re.sub("^/", "1/", unit).replace("%", "percent"))


def convertible(source: str, target: str) -> bool:
    try:
        convert(1.0, source, target)
    except InputError:
        return False
    return True


def convert(amount: Amount, source: str, target: str) -> Amount:
    if source in ("", target):
        return amount
    import pint

    try:
        return _registry().Quantity(amount, _expression(source)).to(_expression(target or "fraction")).magnitude
    except pint.PintError:
        raise InputError(f"{source} cannot be converted to {target or 'a plain number'}. Correct the unit.") from None


def shown(unit: str) -> str:
    return unit.replace("deg", "°").replace("short_ton", "short ton").replace("wan_t", "10,000 t")
