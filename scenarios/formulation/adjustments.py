"""What-if changes to a yard: `add` for a spot cargo, and `adjust` for prices, qualities and stock."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fuels.bases import MOISTURE_LOSS, NEEDS, as_received
from fuels.column import Column
from fuels.errors import Code, Faults, InputError, Key, Place, raise_any, suggestion
from fuels.properties import CALORIFIC_VALUES, PROPERTIES
from fuels.ratio import Flags, Floats
from fuels.sheets.cells import text_of
from fuels.sheets.qualifiers import Qualifiers
from fuels.units import convert, split_measure, with_ton_settled
from fuels.words import name_key, squeezed
from fuels.yard import Lot, LotKind, Yard
from scenarios.files.schema import Scenario
from scenarios.files.validation import Where
from scenarios.formulation.measures import read_measure

EXTRA_MOISTURE = "extra_moisture"
EVERY_COAL = "all"
# Others may be converted with these, and a price by heat needs all the rest.
_TURNS = {"moisture": 0, "inherent_moisture": 0, "ash": 1, "price": 3}


def _with_values(yard: Yard, name: str, lots: Flags, values: Floats) -> Yard:
    """A new value is exact, and mends any fault of the old."""
    unset = np.full(len(yard), np.inf if name == "stock" else np.nan)
    column = yard.columns.get(name) or Column.of(unset, yard.unit(name))
    return yard.with_column(name, column.filled_from(Column.of(values), lots & ~np.isnan(values)))


def _wetted(yard: Yard, lots: Flags, points: float) -> Yard:
    """Rain adds weight and no fuel, so everything stated as received is diluted.

    Coal that the plant owns gains tonnes and keeps its value. An offer is still sold by the tonne.
    """
    before = yard["moisture"]
    after = before + points
    if np.isnan(before[lots]).any():
        raise InputError(Code.MISSING, "needs the `moisture` of each coal that it changes.", "Add that.")
    if ((after < 0) | (after > PROPERTIES["moisture"].possible[1]))[lots].any():
        raise InputError(Code.IMPOSSIBLE, "takes the moisture out of its possible range.", "Correct it.")
    dilution = (100 - after) / (100 - before)
    for name, column in yard.columns.items():
        if name == "ncv":
            diluted = (column.values + MOISTURE_LOSS * before) * dilution - MOISTURE_LOSS * after
            yard = yard.with_column(name, column.with_values(diluted, lots))
        elif name in PROPERTIES and PROPERTIES[name].has_basis:
            yard = yard.with_column(name, column.with_values(column.values * dilution, lots))
    swelling = np.where(lots & ~yard.of_kind(LotKind.OFFER), 1 / dilution, 1.0)
    for name, factor in (("stock", swelling), ("price", 1 / swelling)):
        if name in yard:
            yard = yard.with_column(name, yard.columns[name].with_values(yard[name] * factor))
    swollen = (replace(lot, swelling=own) for lot, own in zip(yard.lots, yard.swelling * swelling, strict=True))
    return _with_values(replace(yard, lots=tuple(swollen)), "moisture", lots, after)


def _replacement(yard: Yard, lots: Flags, name: str, number: float, said: Qualifiers) -> Floats:
    unit, basis = with_ton_settled(said.unit, yard.origin.ton), said.basis or "ar"
    if basis != "ar" and name in PROPERTIES and not PROPERTIES[name].has_basis:
        raise InputError(Code.UNSUPPORTED, f"`{name}` takes no basis.", "Give it as received.")
    if name == "price":
        yard.origin.prices.check_currency(said.unit.currency)
        factor, heat = yard.origin.prices.conversion(unit, said.heat)
        raise_any(yard.only(lots).lacking([heat]) if heat else [])
        return number * said.unit.factor * factor * (yard[heat] if heat else np.ones(len(yard)))
    raise_any(yard.only(lots).lacking(NEEDS[basis]))
    values = np.full(len(yard), convert(number * said.unit.multiple, unit, yard.unit(name)))
    return as_received(name, values, basis, {need: yard[need] for need in NEEDS[basis]})


def _changed(yard: Yard, target: str, name: str, measure: Any) -> Yard:
    """A new value for a coal leaves alone those of its lots that state their own."""
    lots = targeted(yard, target)
    if (
        isinstance(measure, bool)
        or not isinstance(measure, str | int | float)
        or not np.isfinite(split_measure(measure)[0])
    ):
        raise InputError(Code.INVALID, "must be a number.")
    header = yard.origin.headers.get(squeezed(name))
    if name not in yard and header and header.name not in PROPERTIES:  # a custom column, by its whole header
        name = header.name
    number, said = read_measure(measure, name)
    if name == EXTRA_MOISTURE:
        return _wetted(yard, lots, number)
    if name not in yard and name not in PROPERTIES:
        remedy = suggestion(name, [*yard.columns, EXTRA_MOISTURE])
        raise InputError(Code.UNKNOWN, f"there is no property `{name}`.", remedy)
    sign, is_percent = str(measure).strip()[0], said.unit.text in ("%", "/%")
    if is_percent and sign in "+-":
        raise_any([] if name in yard else [yard.why_absent(name)])
        after = yard[name] * (1 + number / 100)
    elif (is_percent and not said.basis) or sign == "+":
        remedy = f"Write +{number:g}% for a change, or {number:g} to replace."
        raise InputError(Code.AMBIGUOUS, f"'{measure}' could be a change or a new value.", remedy)
    else:
        lots &= ~_with_their_own(yard, target, name)
        after = _replacement(yard, lots, name, number, said)
    low, high = PROPERTIES[name].possible if name in PROPERTIES else (-np.inf, np.inf)
    if ((after < low) | (after > high))[lots].any():
        span = f"under {low:g} or over {high:g}" if high < np.inf else f"under {low:g}"
        raise InputError(Code.IMPOSSIBLE, f"gives an impossible value ({span}).", "Check it and its unit.")
    twin = {"gcv": "ncv", "ncv": "gcv"}.get(name)
    if twin and twin in yard:
        moved = yard[twin] + np.nan_to_num(after - yard[name])
        yard = yard.with_column(twin, yard.columns[twin].with_values(moved, lots))
    return _with_values(yard, name, lots, after)


def _with_their_own(yard: Yard, target: str, name: str) -> Flags:
    stated = set(CALORIFIC_VALUES) if name in CALORIFIC_VALUES else {name}
    coal = None if yard.find(target) is None else yard.spelled(target)
    own = np.array([lot.coal == coal and (name == "stock" or bool(stated & lot.stated)) for lot in yard.lots])
    return own | (yard.of_kind(LotKind.DELIVERY) & (name == "stock") & (np.array(yard.names) != coal))


def targeted(yard: Yard, target: str) -> Flags:
    """A lot, a coal with its lots, a group or all."""
    if yard.find(target) is None and name_key(target) == EVERY_COAL:
        return np.ones(len(yard), bool)
    if yard.find(target) is None and name_key(target) in map(name_key, yard.groups):
        return yard.in_group(target)
    return yard.lots_of(yard.spelled(target))


def _with_cargo(yard: Yard, name: str, values: Mapping[str, Any], place: Place) -> Yard:
    if yard.find(name) is not None:
        cause = "the yard already has a coal of this name."
        raise InputError(Code.CONFLICT, cause, "Rename the cargo, or use `adjust`.")
    like = yard.index(text_of(values["like"])) if "like" in values else None
    group = text_of(values.get("group", "" if like is None else yard.lots[like].group))
    yard = yard.with_lot(Lot(name, (place,), len(yard), group, kind=LotKind.OFFER), like)
    return _with_values(yard, "stock", targeted(yard, name), np.full(len(yard), np.inf)) if "stock" in yard else yard


def _with_changes(yard: Yard, key: Key, values: Mapping[str, Any], where: Where, faults: Faults) -> Yard:
    targeted(yard, str(key[1]))  # so that an unknown target is reported once
    for name in sorted(values, key=lambda name: _TURNS.get(name, 2)):
        with faults.catching(where((*key, name))):
            yard = _changed(yard, str(key[1]), name, values[name])
    return yard


def with_offers(yard: Yard, scenario: Scenario, where: Where, faults: Faults) -> Yard:
    """The cargoes under `add`."""
    for name, values in scenario.add.items():
        with faults.catching(where(("add", name))):
            yard = _with_cargo(yard, name, values, where(("add", name)))
            own = {key: value for key, value in values.items() if key not in ("like", "group")}
            yard = _with_changes(yard, ("add", name), own, where, faults)
    return yard.by_name() if scenario.add else yard


def by_width(yard: Yard, targets: Iterable[str]) -> list[str]:
    """All, then groups, coals and lots, so that the narrowest entry has the last word."""

    def narrowness(target: str) -> int:
        number = yard.find(target)
        if number is None:
            return 0 if name_key(target) == EVERY_COAL else 1
        return 3 if yard.lots[number].coal else 2

    return sorted(targets, key=narrowness)


def adjusted(yard: Yard, scenario: Scenario, where: Where, faults: Faults) -> Yard:
    for target in by_width(yard, scenario.adjust):
        with faults.catching(where(("adjust", target))):
            yard = _with_changes(yard, ("adjust", target), scenario.adjust[target], where, faults)
    return yard
