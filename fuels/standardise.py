"""Bringing columns to the standard units, as received."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from fuels.bases import BASIS_LABELS, NEEDS, as_received, steam_loss, take_basis
from fuels.columns import Numbers
from fuels.errors import InputError, listing
from fuels.headings import UNSAID, Heading
from fuels.properties import COLUMNS, EMISSIONS, PROPERTIES
from fuels.ratio import Flags, Floats
from fuels.sheet import Reading, Sheet
from fuels.units import GJ_PER_T_PER_KCAL_PER_KG, convert, convertible, one_currency, shown, take_unit
from fuels.words import squeezed, words

# Later conversions need these, in this order.
_FIRST = ("moisture", "inherent_moisture", "ash", "hydrogen", "gcv", "ncv")
_YES, _NO = (words("true yes y 1 x ya tak prawda 是 예"), [*words("false no n 0 tidak nie fałsz 否 아니오"), ""])
_KEEP_UNIT = (*EMISSIONS, "heat", "load")  # converting these takes more than the table holds
AGREEMENT = 0.01


@dataclass
class Column:
    position: int
    header: str
    name: str
    heading: Heading
    banner: str | None
    values: Floats
    numbers: Numbers
    faults: dict[int, str]

    def reject(self, rows: Flags, reason: str) -> None:
        for row in np.flatnonzero(rows & ~np.isnan(self.values)):
            self.faults[int(row)] = reason
        self.values = np.where(rows, np.nan, self.values)


def standardise(sheet: Sheet, columns: list[Column]) -> dict[int, Reading]:
    """Fill the sheet's values, and return how each column was read."""
    row_bases, readings = _row_bases(sheet), {}
    us_units = any(word in column.heading.unit.text for column in columns for word in ("Btu/lb", "short_ton"))
    # Prices come last, since one per unit of heat needs the calorific value.
    order = sorted(
        columns, key=lambda c: ((*_FIRST, c.name).index(c.name), c.name == "price", c.name, not c.heading.mapped)
    )
    for name, group in groupby(order, key=lambda column: column.name):
        twins = list(group)
        twins = [column for column in twins if column.heading.mapped == twins[0].heading.mapped]
        for column in twins:
            _to_standard_unit(sheet, column, us_units)
            basis = _to_as_received(sheet, column, row_bases)
            unit = column.heading.unit
            stated = shown(unit.currency + unit.text) or listing(
                shown(u.currency + u.text) for u in column.numbers.units[1:]
            )
            readings[column.position] = Reading(
                column.header, name, stated, basis, "" if name in COLUMNS else "custom property"
            )
        _merge(sheet, name, twins)
    for column in columns:
        readings.setdefault(column.position, Reading(column.header, None, note=f"another column is `{column.name}`"))
    _fill_calorific_values(sheet)
    return readings


def _row_bases(sheet: Sheet) -> list[str] | None:
    if "basis" in sheet.cells:
        return [take_basis(words(text))[0] or f"?{text}" for text in sheet.texts("basis")]
    if "air_dried" in sheet.cells:
        flags = sheet.texts("air_dried")
        return ["ad" if squeezed(flag) in _YES else "ar" if squeezed(flag) in _NO else f"?{flag}" for flag in flags]
    return None


def _to_standard_unit(sheet: Sheet, column: Column, us_units: bool) -> None:
    name, stated, numbers = column.name, column.heading.unit, column.numbers
    fixed = name in COLUMNS and name not in _KEEP_UNIT
    target = COLUMNS[name].unit if fixed else sheet.units.get(name) or stated.text or numbers.units[-1].text
    sheet.units[name] = target
    for number, own in enumerate(numbers.units):
        rows, unit = numbers.unit_of == number, own.text or stated.text
        try:
            if us_units and "ton" in unit.split("/"):
                raise InputError("'ton' is ambiguous beside US units. Write 'tonne' or 'short ton'.")
            if name == "price":
                values = price_per_tonne(sheet, column.values, unit) / (
                    100 if "cents" in (own.currency, stated.currency) else 1
                )
                column.reject(
                    rows & np.isnan(values), "the price is per unit of heat, and the calorific value is missing."
                )
            else:
                values = convert(column.values, unit, target)
            column.values = np.where(rows, values, column.values)
        except InputError as error:
            column.reject(rows, f"under '{column.header}', {error}")
    if name == "price":
        named = {take_unit(words(text))[0].currency or text for text in sheet.texts("currency")}
        currencies = {sheet.currency, stated.currency, *named, *(unit.currency for unit in numbers.units)} - {""}
        currency = one_currency(currencies)
        if currency is None:
            sheet.absent[name] = f"prices are in mixed currencies ({listing(sorted(currencies))}). Convert them to one."
        sheet.currency = currency or ""


def price_per_tonne(sheet: Sheet, prices: Floats, unit: str) -> Floats:
    unit = unit if unit.startswith("/") or not unit else "/" + unit
    if unit in ("", "/t") or not convertible(unit, "/GJ"):
        return convert(prices, unit, "/t")
    net = unit == "/tce" or "gcv" not in sheet.values  # standard coal is defined on net heat
    return convert(prices, unit, "/GJ") * sheet.get("ncv" if net else "gcv") * GJ_PER_T_PER_KCAL_PER_KG


def _to_as_received(sheet: Sheet, column: Column, row_bases: list[str] | None) -> str:
    """Convert the column, and return the words for the basis that it had."""
    name, basis = column.name, column.heading.basis
    if name in COLUMNS and not COLUMNS[name].has_basis:
        if name == "moisture" and basis not in (None, "ar"):
            column.reject(
                np.ones(len(sheet), bool), f"total moisture must be as received, and '{column.header}' is not."
            )
        return ""
    bases, label = np.full(len(sheet), basis or "ar"), BASIS_LABELS.get(basis or "ar", "not said")
    if basis in (None, UNSAID) and name in PROPERTIES:
        if row_bases:
            bases, label = np.array(row_bases), "by row"
        elif column.banner:
            bases, label = np.full(len(sheet), column.banner), BASIS_LABELS[column.banner]
            if column.banner != "ar":
                sheet.warnings.append(
                    f"{sheet.name}: '{column.header}' is read as {label}, as the heading above it says."
                )
    for own in np.unique(bases):
        rows = bases == own
        if own == UNSAID:
            remedy = f'`columns: {{"{column.header}": {{name: {name}, basis: daf}}}}`, or `ar`'
            column.reject(
                rows, f"'{column.header}' does not say its basis, which is often dry ash-free. Say it with {remedy}."
            )
        elif own not in NEEDS or (name, own) == ("ash", "daf"):
            column.reject(rows, f"'{own.lstrip('?')}' is not a basis for `{name}`. Write ar, ad, dry or daf.")
        else:
            known = {need: sheet.get(need) for need in NEEDS[own]}
            for need, values in known.items():
                column.reject(
                    rows & np.isnan(values),
                    (
                        f"'{column.header}' is {BASIS_LABELS[own]}, and converting it to as received needs `{need}`. "
                        "Add that, or give the as-received value."
                    ),
                )
            column.values = np.where(rows, as_received(name, column.values, own, known), column.values)
    return label if name in PROPERTIES or basis else ""


def _merge(sheet: Sheet, name: str, twins: list[Column]) -> None:
    """Of several columns for one property, as received leads and the others fill its gaps."""
    if name == "price" and "mixed currencies" in sheet.absent.get(name, ""):
        return
    first, *others = sorted(twins, key=lambda c: (np.isnan(c.values).all(), {"ar": 0, None: 1}.get(c.heading.basis, 2)))
    sheet.values[name], sheet.censored[name] = first.values, first.numbers.censor
    sheet.faults[name] = first.faults
    for other in others:
        values = sheet.values[name]
        differ = abs(other.values - values) > AGREEMENT * abs(values)
        gap = np.isnan(values) & ~np.isin(np.arange(len(sheet)), list(first.faults))
        sheet.values[name] = np.where(gap, other.values, values)
        sheet.censored[name] = np.where(gap, other.numbers.censor, sheet.censored[name])
        both = f"'{first.header}' and '{other.header}' both give `{name}`, and they differ."
        if (other.heading.basis or "ar") == (first.heading.basis or "ar"):
            sheet.reject(name, differ, f'{both} Delete one, or drop it with `columns: {{"{other.header}": ignore}}`.')
        else:
            sheet.warn(differ, lambda _, both=both: f"{both} The first is used.")


def _fill_calorific_values(sheet: Sheet) -> None:
    loss = steam_loss(sheet.get("hydrogen"), sheet.get("moisture"))
    for name, other, sign in (("gcv", "ncv", 1), ("ncv", "gcv", -1)):
        derived = sheet.get(other) + sign * loss
        derived[list(sheet.faults[name])] = np.nan
        if not np.isnan(derived).all():
            sheet.values[name] = np.where(np.isnan(sheet.get(name)), derived, sheet.get(name))
        elif name not in sheet.values and other in sheet.values:
            sheet.absent[name] = (
                f"there is `{other}` but no `{name}`, and converting between gross and net needs `hydrogen` and "
                f"`moisture`. Add those or `{name}`, or plan on `{other}`."
            )
