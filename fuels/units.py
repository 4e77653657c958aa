"""Units as people spell them, and conversion through Pint."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

lazy import pint

from fuels.errors import Code, InputError
from fuels.ratio import Floats
from fuels.words import words

Ton = Literal["t", "short_ton", "ambiguous"]  # what a bare "ton" means among a sheet's other units
GJ_PER_T_PER_KCAL_PER_KG = 4.1868e-3
STANDARD_COAL = 7000.0  # kcal/kg, net

# Pint's own `kcal` is the thermochemical one and its `ton` is short, so the trade's units are defined here.
_DEFINITIONS = """
kg = [mass]
kJ = [energy]
Nm3 = [flue_gas]
K = [temperature]
h = [time]
fraction = []
degC = K; offset: 273.15
degF = 5 / 9 * K; offset: 459.67 * 5 / 9
percent = 0.01
ppm = 1e-6
g = kg / 1000
mg = g / 1000
t = 1000 * kg
quintal = 100 * kg
kt = 1000 * t
wan_t = 10000 * t
lakh_t = 100000 * t
lb = 0.45359237 * kg
short_ton = 2000 * lb
long_ton = 2240 * lb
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
gce = tce / 1e6
"""

# fmt: off
_SPELLINGS = {
    "%": "%|pct|percent|wt %|% wt|% w / w|% m / m|persen", "fraction": "fraction", "ppm": "ppm|ppmv|ppmvd|ppmw",
    "degC": "°c|degc|deg c|celsius|oc|0c", "degF": "°f|degf|deg f|fahrenheit", "K": "kelvin",
    "mg": "mg", "g": "g|克", "kg": "kg|千克|公斤", "lb": "lb|lbs",
    "t": "t|mt|tonne|tonnes|metric ton|metric tons|metric tonne|metric tonnes|吨|톤",
    "ton": "ton|tons", "kt": "kt|000 t|1000 t|000 tonnes|thousand tonnes", "wan_t": "万吨", "lakh_t": "lmt",
    "short_ton": "short ton|short tons|us ton|us tons|ston|net ton|net tons",
    "long_ton": "long ton|long tons", "quintal": "quintal|quintals|qtl|qtls",
    "J": "j", "kJ": "kj|千焦", "MJ": "mj|兆焦", "GJ": "gj", "TJ": "tj", "cal": "cal|kal", "kcal": "kcal|kkal|大卡|千卡",
    "Mcal": "mcal", "Gcal": "gcal", "Btu": "btu", "MMBtu": "mmbtu|mm btu|million btu",
    "kWh": "kwh|千瓦时", "MWh": "mwh", "GWh": "gwh", "MW": "mw", "Nm3": "nm3|m3|m3n", "days": "days",
    "t/h": "t / h|t / hr|tph|t per hour|tonnes per hour|tonnes / h",
    "ton/h": "tons / h|ton / h|tons per hour|ton / hr|tons / hr", "short_ton/h": "short tons / h|short ton / h",
    "kg/h": "kg / h", "lb/h": "lb / h|lb / hr",
    "tce": (
        "tce|t standard coal|tonne standard coal|tonnes standard coal|t of standard coal|tonne of standard coal"
        "|tonnes of standard coal|吨 标煤|吨 标准煤|t 标煤"),
    "gce": "gce|g standard coal|g of standard coal|克 标煤|克 标准煤",
}
_MULTIPLES = {
    1e3: "000|000s|1000|x1000|x 1000|thousand|thousands|th|tys|ribu|천|千|10 3|103",
    1e4: "万|만|10 4|104", 1e5: "lakh|lakhs|lac|lacs",
    1e6: "million|millions|mln|mio|juta|백만|10 6|106", 1e7: "crore|crores",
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
_FACTORS = {
    tuple(spelling.split()): factor for factor, spellings in _MULTIPLES.items() for spelling in spellings.split("|")
}
_US_ATOMS = frozenset({"Btu", "MMBtu", "lb", "short_ton", "degF"})
_SIGNS = {"$": ("USD", "AUD", "CAD"), "¥": ("CNY", "JPY")}
_MEASURE = re.compile(
    r"\s*([-+]?(?:[1-9]\d{0,2}(?:[, ]\d{3})+(?![\d,])|\d*)(?:\.\d+)?(?:e[-+]?\d+)?)\s*(.*)", re.I | re.S
)


@dataclass(frozen=True)
class Unit:
    """`text` is "" if none was stated, and starts with "/" for a price. `multiple` is 1e5 for lakhs."""

    text: str = ""
    currency: str = ""
    multiple: float = 1.0

    @property
    def atoms(self) -> list[str]:
        return self.text.split("/")

    @property
    def is_american(self) -> bool:
        return self.currency == "cents" or not _US_ATOMS.isdisjoint(self.atoms)

    @property
    def factor(self) -> float:
        """What turns a number as written into plain `text`, and into whole units of money."""
        return self.multiple / 100 if self.currency == "cents" else self.multiple

    def __str__(self) -> str:
        multiple = "" if self.multiple == 1 else f"{self.multiple:,.10g} "
        return f"{multiple}{self.currency}{shown(self.text)}".strip()


def take_unit(tokens: list[str], multiples: bool = True) -> tuple[Unit, list[str]]:
    """The unit among some words, and the words that are left."""
    atoms: list[str] = []
    rest: list[str] = []
    multiple = 1.0
    starts_with_per = past_per = False
    at = 0
    while at < len(tokens):
        phrases = (tuple(tokens[at : at + length]) for length in (4, 3, 2, 1))
        phrase = next((p for p in phrases if p in _ATOMS or (multiples and p in _FACTORS)), ())
        if phrase in _ATOMS:
            atoms.append(_ATOMS[phrase])
        elif phrase:
            multiple *= 1 / _FACTORS[phrase] if past_per else _FACTORS[phrase]
        elif tokens[at] in ("/", "per"):
            starts_with_per |= not atoms
            past_per = True
        else:
            rest.append(tokens[at])
        at += len(phrase) or 1
    atoms = list(dict.fromkeys(atoms))
    money = [atom for atom in atoms if atom in _CURRENCIES]
    text = "/".join(atom for atom in atoms if atom not in _CURRENCIES)
    currency = "cents" if "cents" in money else max(money, key=len, default="")
    return Unit("/" + text if text and (money or starts_with_per) else text, currency, multiple), rest


def parse_unit(text: str) -> Unit:
    unit, rest = take_unit(words({"c": "°c", "f": "°f", "k": "kelvin"}.get(text.strip().lower(), text)))
    if rest:
        cause = f"'{text}' is not a unit that coalblend knows."
        raise InputError(Code.UNKNOWN, cause, "Use one such as kcal/kg, MJ/kg, % or ppm.")
    return unit


def split_measure(measure: float | str) -> tuple[float, str]:
    """The number in a text such as "23.5 MJ/kg", and what follows it."""
    if not isinstance(measure, str):
        return float(measure), ""
    match = _MEASURE.fullmatch(measure)
    if not match or not re.search(r"\d", match[1]) or re.match(r"[,.]?\d", match[2]):
        cause = f"'{measure}' is not a number with a unit."
        raise InputError(Code.INVALID, cause, "Write it like 23.5 MJ/kg, with a decimal point.")
    if re.fullmatch(r"\d{1,2},\d{3}", match[1]) and re.match(r"%|[MG]J/", match[2], re.I):
        cause = f"'{measure}' could have a decimal comma."
        raise InputError(Code.AMBIGUOUS, cause, "Write it with a decimal point and no comma.")
    return float(re.sub("[, ]", "", match[1])), match[2]


def parse_measure(measure: float | str) -> tuple[float, Unit]:
    """A number with an optional unit. Lakhs and cents are multiplied out."""
    number, text = split_measure(measure)
    unit = parse_unit(text) if text else Unit()
    return number * unit.factor, Unit(unit.text, "$" if unit.currency == "cents" else unit.currency)


def ton_among(units: Iterable[Unit]) -> Ton:
    """MMBtu/ton shows that a sheet's tons are short. Other US units only cast doubt on them."""
    units = list(units)
    american = [unit for unit in units if unit.is_american]
    if not american:
        return "t"
    return "short_ton" if any("ton" in unit.atoms for unit in american) else "ambiguous"


def with_ton_settled(unit: Unit, ton: Ton) -> str:
    """The unit's text, with any bare ton made a tonne or a short ton."""
    if "ton" not in unit.atoms:
        return unit.text
    ton = "short_ton" if unit.is_american else ton
    if ton == "ambiguous":
        raise InputError(Code.AMBIGUOUS, "'ton' is ambiguous beside US units.", "Write 'tonne' or 'short ton'.")
    return "/".join(ton if atom == "ton" else atom for atom in unit.atoms)


def one_currency(currencies: Iterable[str]) -> str | None:
    """The currency that all of these spell, "" if there are none, or None if they differ."""
    named = {"$" if currency == "cents" else currency for currency in currencies} - {""}
    named -= {sign for sign, meanings in _SIGNS.items() if named & set(meanings)}
    return None if len(named) > 1 else next(iter(named), "")


@cache
def _registry() -> Any:
    registry: Any = pint.UnitRegistry(None)
    registry.load_definitions(_DEFINITIONS.splitlines())
    return registry


def _expression(unit: str) -> str:
    unit = with_ton_settled(Unit(unit), "t")
    return re.sub("^/", "1/", unit).replace("%", "percent")


@cache
def convertible(source: str, target: str) -> bool:
    try:
        convert(1.0, source, target)
    except InputError:
        return False
    return True


def convert[Amount: (float, Floats)](amount: Amount, source: str, target: str) -> Amount:
    """An amount with no `source` unit is taken to be in the target's."""
    if source in ("", target):
        return amount
    try:
        return _registry().Quantity(amount, _expression(source)).to(_expression(target or "fraction")).magnitude
    except pint.PintError:
        cause = f"{shown(source)} cannot be converted to {shown(target) or 'a plain number'}."
        raise InputError(Code.INVALID, cause, "Correct the unit.") from None


def shown(unit: str) -> str:
    return unit.replace("deg", "°").replace("_ton", " ton").replace("wan_t", "10,000 t").replace("lakh_t", "lakh t")
