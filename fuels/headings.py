"""What a column's header means: property, unit and basis."""

import difflib
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from fuels.bases import SUFFIXES, take_basis
from fuels.properties import BASIS_UNSAID, COLUMNS, EMISSIONS, GROSS_OR_NET, TEXT_FIELDS, WITH_BASIS
from fuels.units import Unit, take_unit
from fuels.words import squeezed, words

CALORIFIC = "calorific value"  # gross or net, the header does not say
UNSAID = "unsaid"
MAX_WORDS = 16

_FILLER = frozenset(
    words(
        "content value basis in of on the total typical avg average mean measured mass weight wt analysis proximate "
        "ultimate temperature temp point fusion aft reducing red fob cif cfr dap delivered current opening coal "
        "stack index level concentration 含量 kadar kandungan zawartość stan ciepło"
    )
)
_SPECIAL_FILLER = {"ash": ("ash", "abu"), "degC": ("ash",)}


@dataclass(frozen=True)
class Heading:
    """`name` is a column of the property table; any other header has only its `custom` name."""

    name: str | None = None
    unit: Unit = Unit()
    basis: str | None = None
    custom: str = ""
    rank: int = 0  # the alias's place in the table
    mapped: bool = False


def _alias_table() -> dict[str, tuple[str, str | None, int]]:
    table: dict[str, tuple[str, str | None, int]] = {}
    for entry in COLUMNS.values():
        for symbol in filter(None, entry.symbols.split("|")):
            table[symbol] = entry.name, None, 0
            table |= {symbol + suffix: (entry.name, basis, 0) for suffix, basis in SUFFIXES.items()}
    for element in ("ca", "cd", "cr", "na", "sr", "or"):  # trace elements and words, not symbol and basis
        del table[element]
    for entry in COLUMNS.values():
        for rank, alias in enumerate([entry.name, entry.label, *filter(None, entry.aliases.split("|"))]):
            table[squeezed(alias)] = entry.name, None, rank
    table |= {squeezed(alias): (CALORIFIC, None, 0) for alias in GROSS_OR_NET.split("|")}
    return table | {alias: (name, basis, 0) for alias, (name, basis) in WITH_BASIS.items()}


_ALIASES = _alias_table()
# Aliases that are worth a suggestion; the others turn up in too many unrelated headers.
_TELLING = {
    alias
    for alias, (name, *_) in _ALIASES.items()
    if name not in (*TEXT_FIELDS, "share", "load", "heat") and len(alias) > 1
} - {"ad", "ar", "adb", "mt", "tons", "amount", "water", "cost"}


def _spans(tokens: list[str]) -> list[tuple[str, list[str]]]:
    """Every run of words that is an alias, longest first, with the words around it."""
    runs = [(a, b) for a in range(len(tokens)) for b in range(a + 1, len(tokens) + 1)]
    found = [("".join(tokens[a:b]), tokens[:a] + tokens[b:]) for a, b in runs]
    return sorted((pair for pair in found if pair[0] in _ALIASES), key=lambda pair: -len(pair[0]))


def _explain(alias: str, rest: list[str]) -> Heading | None:
    """The heading, if every other word is a unit, a basis, a second name or padding."""
    name, basis, rank = _ALIASES[alias]
    entry = COLUMNS.get(name)
    if entry and entry.unit == "degC":
        rest = [{"c": "°c", "f": "°f", "k": "kelvin"}.get(word, word) for word in rest]
    if name in (CALORIFIC, "gcv", "ncv"):
        for word in [word for word in rest if word in ("gross", "net", "gar", "gad", "nar")]:
            said, said_basis = WITH_BASIS.get(word, ("gcv" if word == "gross" else "ncv", None))
            if name not in (CALORIFIC, said):
                return None
            name, basis, rest = said, said_basis or basis, [other for other in rest if other != word]
    stated, rest = take_basis(rest)
    unit, rest = take_unit(rest)
    for other, around in _spans(rest):
        other_name, other_basis, _ = _ALIASES[other]
        if other_name == name or {name, other_name} in ({CALORIFIC, "gcv"}, {CALORIFIC, "ncv"}):
            name, basis, rest = other_name if name == CALORIFIC else name, basis or other_basis, around
            break
    padding = _SPECIAL_FILLER.get(entry.mixing, _SPECIAL_FILLER.get(entry.unit, ())) if entry else ()
    if any(word not in _FILLER and word not in padding for word in rest) or (stated and basis and stated != basis):
        return None
    if (name in TEXT_FIELDS and (unit.text or stated)) or (name in EMISSIONS and {"mass", "total"} & set(rest)):
        return None
    return _by_context(
        Heading(name, unit, stated or basis or (UNSAID if alias in BASIS_UNSAID else None), "", rank), alias
    )


def _by_context(heading: Heading, alias: str) -> Heading:
    """Aliases whose unit or basis changes what they mean."""
    name, unit = heading.name, heading.unit.text
    if name == "moisture" and heading.basis == "ad" and "total" not in alias and alias != "tm":
        return replace(heading, name="inherent_moisture", basis=None)
    if (alias == "st" and (heading.basis or unit == "%")) or (name == "sox" and unit == "%"):
        return replace(heading, name="sulfur")
    if alias == "nar" and unit == "%":
        return replace(heading, name="nitrogen")
    if name == CALORIFIC and heading.basis == "ad":  # the trade quotes only gross values air dried
        return replace(heading, name="gcv")
    if name == "heat" and "/" in unit:
        return replace(heading, name="gcv" if "Btu" in unit else CALORIFIC)
    if name == "stock" and alias == "tons" and not unit:
        return replace(heading, unit=Unit("ton"))
    if name == "price" and unit and not unit.startswith("/"):
        return replace(heading, unit=replace(heading.unit, text="/" + unit))
    if name in ("gcv", "ncv", CALORIFIC) and unit in ("kcal", "Btu"):
        return replace(heading, unit=Unit({"kcal": "kcal/kg", "Btu": "Btu/lb"}[unit]))
    return heading


@lru_cache(maxsize=4096)
def understand(header: str) -> Heading:
    tokens = words(header[:200])
    if len(tokens) <= MAX_WORDS:
        for alias, rest in _spans(tokens):
            if heading := _explain(alias, rest):
                return heading
    basis, rest = take_basis(tokens[1:])
    unit, rest = take_unit(rest)
    if tokens and take_unit(tokens)[0].currency and not take_unit(tokens)[1] and len(tokens) > 1:
        return Heading("price", take_unit(tokens)[0])
    return Heading(None, unit, basis, "_".join(tokens[:1] + rest))


def name_of(text: str) -> str:
    """The name that a limit or a model's input means by `text`."""
    if text.casefold() in COLUMNS:
        return text.casefold()
    if squeezed(text) == "cost":  # as a header it is the price, but a blend's cost is per GJ
        return "cost_per_gj"
    heading = understand(text)
    exact = heading.name in COLUMNS and heading.basis in (None, "ar") and not heading.unit.text
    return heading.name if heading.name and exact else "_".join(words(text))


def near_miss(header: str) -> str | None:
    """The column of the table that an unknown header may have meant."""
    tokens = words(header[:200])[:MAX_WORDS]
    for alias, _ in _spans(tokens):
        if alias in _TELLING:
            return _ALIASES[alias][0]
    core = re.sub(r"(?<=[a-z])0(?=\d|$)|(?<=\d)0(?=\d)", "o", understand(header).custom.replace("_", ""))
    close = difflib.get_close_matches(core, sorted(_TELLING), 1, 0.8) if len(core) >= 4 else []
    close += [alias for alias in ("gcv", "ncv", "ash", "hgi", "price", "stock") if sorted(alias) == sorted(core)]
    return _ALIASES[close[0]][0] if close else None
