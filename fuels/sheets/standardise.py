"""Bringing typed columns to the standard units, as received."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fuels.bases import BASIS_LABELS, NEEDS, WATER_CONTENT, as_received, moisture_on, steam_loss
from fuels.column import Column
from fuels.errors import Code, Fault, InputError, Place, TableSetting, listing, suggestion
from fuels.prices import per
from fuels.properties import CALORIFIC_VALUES, COLUMNS, EMISSIONS, FUSION_TEMPERATURES, SO2_PER_SULFUR
from fuels.ratio import Flags
from fuels.sheets.banners import DOUBTED
from fuels.sheets.checks import check_analyses, check_heat, check_property
from fuels.sheets.headings import UNSAID
from fuels.sheets.parsed import TypedColumn
from fuels.sheets.sheet import Reading, Sheet
from fuels.units import Unit, convert, one_currency, with_ton_settled

# Later conversions need these, in this order.
_FIRST = ("moisture", "inherent_moisture", "equilibrated_moisture", "ash", "hydrogen", "gcv", "ncv")
_KEEP_UNIT = (*EMISSIONS, "heat", "load")  # converting these takes more than the table holds
AGREEMENT = 0.01


def standardise(sheet: Sheet, typed: Sequence[TypedColumn], currencies: Iterable[str]) -> None:
    """Fill the sheet's columns. Each is checked before others are worked out from it."""
    by_name: dict[str, list[TypedColumn]] = {}
    for own in sorted(typed, key=lambda own: ((*_FIRST, own.name).index(own.name), own.name)):
        by_name.setdefault(own.name, []).append(own)
    prices = by_name.pop("price", [])
    for twins in by_name.values():
        _add_property(sheet, twins)
    check_analyses(sheet, has_own_basis={own.name for own in typed if own.bases.astype(bool).any()})
    _fill_calorific_values(sheet)
    check_heat(sheet)
    if prices:  # last, since a price for each unit of heat needs the calorific value
        _add_property(sheet, prices)
        units = [unit for own in prices for unit in (own.heading.unit, *own.units)]
        sheet.warn("price", (sheet["price"] == 0) & (sheet["price"] > 0).any(), lambda _: "the price is zero.")
        _settle_currency(sheet, {*currencies, *(unit.currency for unit in units)} - {""})


def _add_property(sheet: Sheet, twins: list[TypedColumn]) -> None:
    """A mapped column overrules the others for its property, and a visible one a hidden one."""

    def standing(typed: TypedColumn) -> tuple[bool, bool]:
        return not typed.heading.mapped, typed.is_hidden

    name, best = twins[0].name, min(map(standing, twins))
    for own in twins:
        where = own.column.table, own.position, own.header
        if standing(own) == best:
            units = tuple(unit for unit in dict.fromkeys(own.units) if unit != Unit())
            note = "hidden" if own.is_hidden else "" if name in COLUMNS else "custom property"
            sheet.readings.append(Reading(*where, name, units, own.heading.said, own.basis_label, note))
        else:
            note = f"{'hidden, and ' if own.is_hidden else ''}another column is `{name}`"
            sheet.readings.append(Reading(*where, None, note=note))
    twins = [own for own in twins if standing(own) == best]
    written = next((unit.text for own in twins for unit in reversed(own.units) if unit.text), "")
    unit = COLUMNS[name].unit if name in COLUMNS and name not in _KEEP_UNIT else twins[0].heading.unit.text or written
    _merge(sheet, [_as_received(sheet, _in_unit(sheet, own, unit)) for own in twins])
    _mark_rows_not_listed(sheet, name, {own.column.table for own in twins})
    check_property(sheet, name, is_unit_certain=any(own.is_unit_certain for own in twins))


def _needing(sheet: Sheet, typed: TypedColumn, rows: Flags, need: str, purpose: str) -> TypedColumn:
    """Reject the rows that lack what they are worked out from, for the reason that it is lacking."""
    lacking = rows & typed.column.known & np.isnan(sheet.or_inherited(need))
    missing = Fault(
        Code.MISSING, f"{purpose} needs `{need}`.", "Add that column, or its values.", topic=f"needs {need}"
    )

    def reason(row: int) -> Fault:
        if need not in sheet:
            return sheet.absent.get(need, missing)
        column = sheet.columns[need]
        return column.faults[row].at(sheet.place(row, column.table)) if column.faults[row] else missing

    return replace(typed, column=typed.column.rejected(lacking, reason))


def _in_unit(sheet: Sheet, typed: TypedColumn, target: str) -> TypedColumn:
    for number, unit in enumerate(typed.units):
        rows, values = typed.unit_of == number, typed.column.values
        try:
            text = with_ton_settled(unit, sheet.ton)
            if typed.name in ("price", "stock"):  # Mg, the megagram, which has lost its capital by now
                text = text.replace("mg", "t")
            if typed.name != "price":
                values = convert(values * unit.multiple, text, target)
            else:
                factor, heat = sheet.prices.conversion(per(text), typed.heading.said.heat)
                values = values * unit.factor * factor * (sheet.or_inherited(heat) if heat else 1.0)
                typed = _needing(sheet, typed, rows, heat, "a price for each unit of heat") if heat else typed
            typed = replace(typed, column=typed.column.with_values(values, rows))
        except InputError as error:
            fault = error.faults[0]
            typed = typed.rejected(rows, replace(fault, cause=f"under '{typed.header}', {fault.cause}"))
    return replace(typed, column=replace(typed.column, unit=target))


def _as_received(sheet: Sheet, typed: TypedColumn) -> TypedColumn:
    name, header, said = typed.name, typed.header, typed.heading.said
    for stated in np.unique(typed.bases).tolist():
        rows, basis = typed.bases == stated, stated or "ar"
        if basis == UNSAID:
            settings = tuple(TableSetting("columns", f"{name} {own}", header) for own in ("daf", "ad", "ar"))
            cause = f"'{header}' does not say its basis, which is often dry ash-free."
            typed = typed.rejected(rows, Fault(Code.AMBIGUOUS, cause, "Say it with", settings=settings))
        elif basis == DOUBTED:
            settings = tuple(TableSetting("columns", f"{name} {own}", header) for own in ("ar", "ad", "dry"))
            cause = f"a title or note speaks of a basis, which may or may not be that of '{header}'."
            fault = Fault(Code.AMBIGUOUS, cause, "Put each column's basis in its header, or say it with", topic=DOUBTED)
            typed = typed.rejected(rows, replace(fault, settings=settings))
        elif (name, basis) == ("ash", "daf"):
            typed = typed.rejected(rows, Fault(Code.INVALID, "'daf' is not a basis for `ash`.", "Write ar, ad or dry."))
        elif basis != "ar" or said.with_moisture:
            for need in NEEDS[basis] or ("moisture",):
                purpose = f"converting '{header}' from {BASIS_LABELS[basis]}"
                typed = _needing(sheet, typed, rows, need, purpose)
            known = {need: sheet.or_inherited(need) for need in ("moisture", *NEEDS[basis])}
            values = typed.column.values
            if said.with_moisture:
                values = values - WATER_CONTENT[name] * moisture_on(basis, known)
            typed = replace(typed, column=typed.column.with_values(as_received(name, values, basis, known), rows))
    if said.of_coal:
        typed = _needing(sheet, typed, np.ones(len(sheet), bool), "ash", f"converting '{header}' to percent of ash")
        ash = sheet.or_inherited("ash")
        of_ash = 100 * typed.column.values / np.where(ash > 0, ash, np.nan)
        typed = replace(typed, column=typed.column.with_values(of_ash))
    if said.as_so2:
        typed = replace(typed, column=typed.column.with_values(typed.column.values / SO2_PER_SULFUR))
    return typed


def _merge(sheet: Sheet, twins: list[TypedColumn]) -> None:
    """Of several columns for one property, as received leads and the others fill its gaps."""

    def preference(typed: TypedColumn) -> tuple[bool, int]:
        return not typed.column.known.any(), {"ar": 0, None: 1}.get(typed.heading.basis, 2)

    first, *others = sorted(twins, key=preference)
    name = first.name
    sheet.columns[name] = first.column
    for other in others:
        column = sheet.columns[name]
        differ = abs(other.column.values - column.values) > AGREEMENT * abs(column.values)
        sheet.columns[name] = column.filled_from(other.column, ~column.known & ~column.faulty)
        where = "" if other.column.table == column.table else f" in {sheet.tables[other.column.table].source}"
        both = f"'{first.header}' and '{other.header}'{where} both give `{name}`, and they differ."
        if (other.heading.basis or "ar") == (first.heading.basis or "ar"):
            sheet.reject([name], differ, _two_columns(both, first, other))
        else:
            sheet.warn(name, differ, lambda _, both=both: f"{both} The first is used.")  # type: ignore[misc]


def _two_columns(cause: str, first: TypedColumn, second: TypedColumn) -> Fault:
    plain = [own for own in (first, second) if not own.heading.says_total]
    if first.name == "moisture" and len(plain) == 1:
        setting = TableSetting("columns", "inherent_moisture", plain[0].header)
        return Fault(Code.CONFLICT, cause, "If it is the air-dried sample's, say", settings=(setting,))
    settings = tuple(TableSetting("columns", "ignore", own.header) for own in (first, second))
    return Fault(Code.CONFLICT, cause, "Delete the wrong one, or drop it with", settings=settings)


def _mark_rows_not_listed(sheet: Sheet, name: str, tables: set[int]) -> None:
    """For joined tables. A coal that no stock table lists has no stock, and fusion need not be measured for all."""
    unlisted = np.logical_and.reduce(sheet.rows[sorted(tables)] < 0)
    if not unlisted.any() or name in FUSION_TEMPERATURES:
        return
    column, coals = sheet.columns[name], np.array(sheet.texts("coal"))
    source = sheet.tables[column.table].source
    if name == "stock":
        sheet.columns[name] = column.with_values(0.0, unlisted)
        sheet.warnings.append(f"{source}: has no row for {listing(coals[unlisted])}, so none of it is in stock.")
        return

    def reason(row: int) -> Fault:
        remedy = f"Add one, or spell the names alike. {suggestion(coals[row], coals[~unlisted][:200].tolist())}"
        return Fault(Code.MISSING, f"the coal has no row in {source}.", remedy, topic=f"no row in {source}")

    first = reason(int(unlisted.argmax()))
    sheet.columns[name] = column.rejected(unlisted, reason if unlisted.sum() <= 20 else first)


def _settle_currency(sheet: Sheet, currencies: set[str]) -> None:
    currency = one_currency(currencies)
    if currency is None:
        cause = f"prices are in mixed currencies ({listing(sorted(currencies))})."
        sheet.absent["price"] = Fault(Code.CONFLICT, cause, "Convert them to one.", Place(sheet.name))
        del sheet.columns["price"]
    sheet.prices = replace(sheet.prices, currency=currency or "")


def _fill_calorific_values(sheet: Sheet) -> None:
    """Gross from net, and net from gross."""
    loss = steam_loss(sheet["hydrogen"], sheet["moisture"])
    given = {name: sheet.columns[name] for name in CALORIFIC_VALUES if name in sheet}
    for name, other, sign in (("gcv", "ncv", 1), ("ncv", "gcv", -1)):
        if other not in given:
            continue
        derived = Column.of(given[other].values + sign * loss, given[other].unit, given[other].table)
        for source in ("hydrogen", "moisture", other):
            if source in sheet:
                derived = derived.filled_from(sheet.columns[source], sheet.columns[source].faulty)
        if name in given:
            sheet.columns[name] = given[name].filled_from(
                derived, ~given[name].known & ~given[name].faulty & derived.known
            )
        elif "hydrogen" in sheet and "moisture" in sheet:
            sheet.columns[name] = derived
        else:
            cause = f"there is `{other}` but no `{name}`, and converting between them needs `hydrogen` and `moisture`."
            sheet.absent[name] = Fault(
                Code.MISSING, cause, f"Add those or `{name}`, or plan on `{other}`.", Place(sheet.name)
            )
