"""Headers whose meaning the user has given. The rest of their words still count."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fuels.bases import OTHER_BASES, take_basis
from fuels.errors import Code, Faults, InputError, Place, TableSetting, suggestion
from fuels.prices import take_heat_basis
from fuels.properties import CALORIFIC_VALUES, COLUMNS, TEXT_FIELDS
from fuels.sheets.headings import Doubt, Heading, is_only_a_part, meanings, names_among, padding_of, understand
from fuels.sheets.qualifiers import Qualifiers, take_qualifiers
from fuels.sheets.source import ColumnMap
from fuels.units import Unit, parse_unit
from fuels.words import squeezed, take_phrase, words

IGNORE = "ignore"
_ANSWERS = {"gross": "gcv", "net": "ncv"}  # to "gross or net?"
_UNBOUNDED = ("price", "stock", "heat")  # no physical range would show a wrong unit
_UNIT_PLACES = re.compile(r"[(\[（]([^)\]）]*)|((?:/|\bper\b).*)|\bin\b(.*)", re.I)
_HARMLESS = re.compile(
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|(19|20)\d\d|[qw]?\d\d?|week|today|latest|new|old|actual"
    r"|est|estimated?|lab|laboratory|certificate|supplier|contract|spot|landed|book|surveyed?|yard|plant|port|stock"
    r"|iso|astm|incl|excl|ex|tax|vat|gst|freight|closing|approx|hand|gross|net|by|diff\w*|calc\w*"
)


def columns_headed(key: str, headers: Sequence[str]) -> list[int]:
    """The columns whose header is `key`, or starts with it."""
    exact = [at for at, header in enumerate(headers) if squeezed(header) == squeezed(key)]
    found = exact or [at for at, header in enumerate(headers) if words(header)[: len(words(key))] == words(key)]
    if len({squeezed(headers[at]) for at in found}) != 1:
        raise InputError(Code.UNKNOWN, f"no one header matches '{key}'.", suggestion(key, filter(None, headers)))
    return found


def mapped_headings(headers: Sequence[str], mappings: Mapping[str, ColumnMap], source: str) -> dict[int, Heading]:
    faults = Faults()
    headings: dict[int, Heading] = {}
    for key, mapping in mappings.items():
        with faults.catching(Place(source, key=("columns", key))):
            headings |= {at: _mapped(headers[at], mapping) for at in columns_headed(key, headers)}
    faults.raise_any()
    return headings


def _mapped(header: str, mapping: ColumnMap) -> Heading:
    target = understand(_ANSWERS.get(squeezed(mapping.name), mapping.name))
    if isinstance(target.name, Doubt):
        choices = " or ".join(meanings(target.name))
        raise InputError(Code.AMBIGUOUS, f"'{mapping.name}' leaves a question open: {target.name}", f"Write {choices}.")
    name = target.name or target.custom
    said = _stated(mapping, name).over(target.said)
    seen = understand(header)
    if name not in COLUMNS or name in TEXT_FIELDS:
        return replace(target, said=said.over(seen.said), rank=-1, mapped=True)
    if name in meanings(seen.name or ""):
        written = seen.said
    else:
        tokens = words(header)
        start = 1 if tokens and len(tokens[0]) <= 2 and tokens[0].isascii() else 0  # a symbol, not a unit or basis
        written = take_qualifiers(tokens[start:], name)[0].over(Qualifiers(basis=seen.basis))
        _check_other_words(header, name, said)
    _check_agreement(header, name, said, written)
    if not said.unit.text and said.unit != Unit():  # a currency or a multiple alone
        said = replace(said, unit=replace(said.unit, text=written.unit.text))
    return replace(target, said=said.over(written), rank=-1, mapped=True, says_total=True)


def _stated(mapping: ColumnMap, name: str) -> Qualifiers:
    basis = take_basis(words(mapping.basis))[0] if mapping.basis else None
    if mapping.basis and basis is None:
        raise InputError(Code.UNKNOWN, f"'{mapping.basis}' is not a basis.", "Write ar, ad, eq, dry or daf.")
    said, rest = take_qualifiers(words(mapping.unit or ""), name)
    if rest:
        said = Qualifiers(parse_unit(mapping.unit or ""))
    return Qualifiers(basis=basis).over(said)


def _check_agreement(header: str, name: str, said: Qualifiers, written: Qualifiers) -> None:
    tokens = words(header)
    heat = take_heat_basis(tokens)[0] or understand(header).name
    if name in CALORIFIC_VALUES and heat in CALORIFIC_VALUES and heat != name:
        cause = f"'{header}' says that it is `{heat}`, not `{name}`."
        raise InputError(Code.CONFLICT, cause, "Correct the mapping or the header.")
    if said.unit.text and written.unit.multiple not in (1, said.unit.multiple):
        cause = f"'{header}' counts in multiples of {written.unit.multiple:,.10g}, and the mapping does not."
        raise InputError(Code.CONFLICT, cause, "Leave the unit out of the mapping, or correct the header.")
    if name == "price" and "total" in tokens and not (said.unit.text or written.unit.text):
        cause = f"'{header}' may be the cost of a whole pile."
        setting = TableSetting("columns", "price per tonne", header)
        raise InputError(Code.AMBIGUOUS, cause, "Give a price for each tonne. If it is one, say", None, setting)


def _check_other_words(header: str, name: str, said: Qualifiers) -> None:
    """Any words may name a column, but where a unit or a basis stands they must be known."""
    if take_phrase(take_basis(words(header))[1], OTHER_BASES)[0] and said.basis is None:
        cause = f"'{header}' is on a basis that cannot be converted."
        raise InputError(Code.UNSUPPORTED, cause, "Give the value as received, air dried, dry or dry ash-free.")
    if name != "price" and understand(header).unit.currency:
        raise InputError(Code.CONFLICT, f"'{header}' is an amount of money, not `{name}`.", "Map another column.")
    if is_only_a_part(header, name):
        raise InputError(Code.CONFLICT, f"'{header}' is not the coal's whole `{name}`.", "Map another column.")
    if name == "price" and re.search(r"\d,?\d{3}\W*(kcal|gar|nar|大卡)|@", header, re.I):
        cause = f"'{header}' is quoted at a reference calorific value."
        raise InputError(Code.UNSUPPORTED, cause, "Give the price of a tonne of the coal itself.")
    if said.unit.text:
        return
    is_near = name in names_among(words(header))  # then what stands beside the name is there to qualify it
    for match in _UNIT_PLACES.finditer(header.replace("_", " ")):
        fragment = words(match[1] or match[2] or match[3] or "")
        found, rest = take_qualifiers(fragment, name)
        known = padding_of(name)
        unknown = [word for word in rest if word not in known and not _HARMLESS.fullmatch(word)]
        unknown = [word for word in unknown if name not in names_among([word])]
        if unknown and (found.unit != Unit() or "/" in fragment or "per" in fragment or name in _UNBOUNDED or is_near):
            raise InputError(
                Code.UNKNOWN,
                f"'{unknown[0]}' in '{header}' is no unit or basis that coalblend knows, and may change the meaning.",
                "Convert the column if it does. If it does not, state the unit with",
                None,
                TableSetting("columns", f"{name} UNIT", header),
            )
