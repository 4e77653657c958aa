"""Deciding what each column of a table is: from the user's mapping, the header, or the values."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from fuels.errors import Code, Fault, TableSetting
from fuels.properties import COLUMNS, FUSION_TEMPERATURES, LOT_LABELS
from fuels.sheets.cells import read_number, text_of
from fuels.sheets.headings import MAX_WORDS, MAY_MEAN, Doubt, Heading, understand
from fuels.sheets.mappings import IGNORE, columns_headed, mapped_headings
from fuels.sheets.qualifiers import Qualifiers
from fuels.sheets.source import ColumnMap
from fuels.sheets.table import Table
from fuels.units import Unit, take_unit
from fuels.words import name_key, squeezed, take_phrase, words

SAMPLED_CELLS = 50
# Symbols with two meanings: that for small values, and that for large ones.
_BY_SIZE = {
    "st": ("sulfur", "st"),
    "ts": ("sulfur", "sintering"),
    "nar": ("nitrogen", "ncv"),
    "adb": ("air_dried", "gcv"),
    "ta": (None, "st"),
    "tb": (None, "ht"),
    "tc": (None, "ft"),
    "it": (None, "idt"),
    "t1": (None, "idt"),
    "t2": (None, "st"),
    "t3": (None, "ft"),
}
_BOILER_NAME = re.compile(r"(unit|boiler)[ #-]*\w{1,3}|[u#]?[ -]?\d{1,2}[a-d]?", re.I)
# The US EPA's exports give these rates with no unit.
_EPA_MARKS = ("orisplcode", "orispl", "opdate", "facilityid")
_EPA_RATES = {"so2rate": "sox lb/MMBtu", "noxrate": "nox lb/MMBtu"}
_ANSWERS = {
    Doubt.GROSS_OR_NET: ("does not say whether it is gross or net", "Put GAR or NAR in the header", ("gcv", "ncv")),
    Doubt.WHICH_FUSION: (
        "does not say which fusion temperature it is",
        "Put IDT, ST, HT or FT in the header",
        FUSION_TEMPERATURES,
    ),
    Doubt.SULFUR_OR_SO2: (
        "could be the coal's sulfur, or the SO2 that it makes, which weighs twice as much",
        "Head it Sulfur or 'Sulfur as SO2'",
        ("sulfur", "sulfur as SO2"),
    ),
    Doubt.TOTAL_OR_UNIT_PRICE: (
        "could be the cost of a whole pile",
        "Give a price for each tonne, with its unit in the header",
        ("price per tonne",),
    ),
    Doubt.FUEL_OR_POWER: (
        "could be for a unit of the coal's heat, or of electricity",
        "Give a price for each tonne. If it is for the coal's heat, write 'gross' or 'net' after its unit",
        ("price",),
    ),
}


def largest_value(table: Table, column: int, reading: np.ufunc = np.fmax) -> float:
    """`reading` chooses between the two decimal marks."""
    numbers = filter(None, map(read_number, table.columns[column][:SAMPLED_CELLS]))
    return max((float(reading(number.with_point, number.with_comma)) for number in numbers), default=0.0)


def _names_boilers(table: Table, column: int) -> bool:
    """A column headed "Unit" may hold units of measure instead."""
    if squeezed(table.headers[column]) not in ("unit", "unitno", "unitnumber"):
        return False
    texts = [text for text in map(text_of, table.columns[column][:SAMPLED_CELLS]) if text]
    return bool(texts) and all(_BOILER_NAME.fullmatch(text) for text in texts)


def _by_values(table: Table, column: int) -> Heading:
    if _names_boilers(table, column):
        return Heading("boiler")
    header = table.headers[column]
    heading = understand(header)
    if squeezed(header) in _EPA_RATES and any(squeezed(other) in _EPA_MARKS for other in table.headers):
        return understand(_EPA_RATES[squeezed(header)])
    if squeezed(header) not in _BY_SIZE:
        return heading
    # TS of 1.250 is sulfur, and ST of 1.250 a temperature: the header's usual meaning settles that.
    is_large = largest_value(table, column, np.fmin if heading.name == "sulfur" else np.fmax) >= 100
    name = _BY_SIZE[squeezed(header)][is_large]
    return replace(heading, name=name) if name else Heading(custom=squeezed(header))


def own_heading(header: str, own: Mapping[str, str]) -> Heading | None:
    """For one of the names in `own`, which are by their keys, with a unit after it if you like."""
    key = name_key(header)
    for end in [len(key), *(match.start() for match in re.finditer(r"[ ,_(\[%]", key))][:MAX_WORDS] if own else ():
        if key[:end] in own:
            unit, rest = take_unit(words(key[end:]), multiples=False)
            if set(rest) <= {"burnt", "burned", "share", "in"}:
                return Heading(None, Qualifiers(unit), custom=own[key[:end]], mapped=True)
    return None


def headings_of(table: Table, mappings: Mapping[str, ColumnMap], own_names: Collection[str]) -> list[Heading]:
    """`own_names` are headers to take as they are, such as the coals in a list of blends."""
    own = {name_key(name): name for name in own_names}
    mapped = mapped_headings(table.headers, mappings, table.source)
    for key, mapping in mappings.items():
        for column in columns_headed(key, table.headers) if name_key(mapping.name) in own else ():
            mapped[column] = replace(mapped[column], name=None, custom=own[name_key(mapping.name)])
    headings = [
        mapped.get(column) or own_heading(header, own) or _by_values(table, column)
        for column, header in enumerate(table.headers)
    ]
    return _told_apart(headings, table.headers)


def _told_apart(headings: list[Heading], headers: list[str]) -> list[Heading]:
    """A custom name leaves out its header's unit, except where that is all that tells two columns apart."""
    units: dict[tuple[str, str | None], set[Unit]] = {}
    for heading in headings:
        units.setdefault((heading.custom, heading.basis), set()).add(heading.unit)
    return [
        replace(own, custom="_".join(words(header)))
        if own.custom and not own.mapped and len(units[own.custom, own.basis]) > 1
        else own
        for own, header in zip(headings, headers, strict=True)
    ]


def question(doubt: Doubt, header: str) -> Fault:
    cause, remedy, answers = _ANSWERS[doubt]
    settings = tuple(TableSetting("columns", answer, header) for answer in answers)
    return Fault(Code.AMBIGUOUS, f"the column '{header}' {cause}.", f"{remedy}, or say", settings=settings)


def guess(names: tuple[str, ...], header: str) -> Fault:
    """For a header that is not understood, and may have meant one of these."""
    meant = " or ".join(f"`{name}`" for name in names)
    settings = tuple(TableSetting("columns", name, header) for name in (*names, IGNORE))
    cause = f"the column '{header}' is not understood. Did you mean {meant}?"
    return Fault(Code.UNKNOWN, cause, "If no word of it changes that meaning, rename it, or say", settings=settings)


def may_mean(heading: Heading) -> tuple[str, ...]:
    return MAY_MEAN[heading.name] if isinstance(heading.name, Doubt) else ()


def lot_field(header: str, heading: Heading) -> str | None:
    """`lot` or `vessel`, for a header such as "Lot no." or "Vessel name"."""
    meant = (heading.alias or heading.custom) if heading.mapped else header
    for field, spellings in LOT_LABELS.items():
        found, rest = take_phrase(words(meant), spellings)
        if found and set(rest) <= {"name", "no", "nr", "number", "id", "ref", "code", "or", "/", "#", *LOT_LABELS}:
            return field
    return None


def name_column(table: Table, headings: list[Heading], any_text: bool) -> int | None:
    """The column that names the rows: the best alias, or with `any_text` the first that could."""

    def is_text(column: int) -> bool:
        cells = table.columns[column][:SAMPLED_CELLS]
        return sum(bool(text_of(cell)) and read_number(cell) is None for cell in cells) > len(cells) / 2

    def is_filled(column: int) -> bool:
        return any(map(text_of, table.columns[column][:SAMPLED_CELLS]))

    def preference(column: int) -> tuple[bool, int]:
        return column in table.grid.hidden_columns, headings[column].rank

    counter = COLUMNS["coal"].aliases.split("|").index("no") + 2  # aliases from here on only count the rows
    named = sorted((at for at, own in enumerate(headings) if own.name == "coal" and is_filled(at)), key=preference)
    named.sort(key=lambda at: headings[at].mapped and lot_field("", headings[at]) is not None)
    choices = [column for column in named if headings[column].rank < counter]
    unknown = [at for at, own in enumerate(headings) if any_text and own.name is None and not own.mapped]
    choices += [*filter(is_text, unknown), *named]
    choices += [at for at in unknown[:1] if is_filled(at) and not any(own.name for own in headings[:at])]
    return choices[0] if choices else None
