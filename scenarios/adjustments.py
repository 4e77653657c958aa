"""What-if changes to a yard: `add` for a spot cargo, and `adjust` for prices, qualities and stock."""

import copy
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fuels.bases import MOISTURE_LOSS
from fuels.cells import text_of
from fuels.errors import InputError, Problems, suggestion
from fuels.headings import name_of
from fuels.properties import PROPERTIES
from fuels.ratio import Ints
from fuels.sheet import Sheet
from fuels.standardise import price_per_tonne
from fuels.units import convert, one_currency, parse_measure
from fuels.words import name_key
from fuels.yard import Yard
from scenarios.schema import Scenario
from scenarios.yaml_text import Key

EXTRA_MOISTURE = "extra_moisture"
EVERY_COAL = "all"


def _editable(sheet: Sheet, added: int) -> Sheet:
    """A copy, with blank rows for added coals."""
    table = copy.copy(sheet.table)
    table.lines = [*table.lines, *[0] * added]
    return replace(
        sheet,
        table=table,
        values={name: np.append(values, [np.nan] * added) for name, values in sheet.values.items()},
        censored={name: np.append(flags, np.zeros(added, int)) for name, flags in sheet.censored.items()},
        cells={name: [*cells, *[""] * added] for name, cells in sheet.cells.items()},
        faults=defaultdict(dict, {name: dict(faults) for name, faults in sheet.faults.items()}),
        warnings=[],
    )


def _wet(sheet: Sheet, rows: Ints, points: float) -> None:
    """Rain adds weight and no fuel, so everything stated as received is diluted."""
    if np.isnan(before := sheet.get("moisture")[rows]).any():
        raise InputError("needs the `moisture` of each coal that it changes.")
    after = before + points
    if ((after < 0) | (after > PROPERTIES["moisture"].possible[1])).any():
        raise InputError("takes the moisture out of its possible range.")
    dilution = (100 - after) / (100 - before)
    for name, values in sheet.values.items():
        if name == "ncv":
            values[rows] = (values[rows] + MOISTURE_LOSS * before) * dilution - MOISTURE_LOSS * after
        elif name in PROPERTIES and PROPERTIES[name].has_basis:
            values[rows] *= dilution
    sheet.values["moisture"][rows] = after


def _set(sheet: Sheet, rows: Ints, name: str, measure: Any) -> None:
    number, unit = parse_measure(measure)
    if name == EXTRA_MOISTURE:
        return _wet(sheet, rows, number)
    if name not in sheet.values and name not in PROPERTIES:
        raise InputError(f"there is no property `{name}`. {suggestion(name, [*sheet.values, EXTRA_MOISTURE])}")
    before, signed = sheet.get(name)[rows], str(measure).strip()[0] in "+-"
    if unit.text == "%" and signed:
        after = before * (1 + number / 100)
        if name not in sheet.values:
            raise InputError(*sheet.lacking(name, rows))
    elif unit.text == "%" or str(measure).startswith("+"):
        raise InputError(
            f"'{measure}' could be a change or a new value. Write +{number:g}% for a change, or {number:g} to replace."
        )
    elif name == "price":
        if one_currency({sheet.currency, unit.currency}) is None:
            raise InputError(f"is in {unit.currency}, and the yard is in {sheet.currency}. Convert it.")
        after = price_per_tonne(sheet, np.full(len(sheet), number), unit.text)[rows] / (
            100 if unit.currency == "cents" else 1
        )
    else:
        after = np.full(
            len(rows), convert(number, unit.text, sheet.units.get(name) or PROPERTIES.get(name, PROPERTIES["hgi"]).unit)
        )
    low, high = PROPERTIES[name].possible if name in PROPERTIES else (-np.inf, np.inf)
    if ((after < low) | (after > high)).any():
        raise InputError(
            f"gives an impossible value (under {low:g}{f' or over {high:g}' * (high < np.inf)}). Check it and its unit."
        )
    sheet.values.setdefault(name, np.full(len(sheet), np.inf if name == "stock" else np.nan))[rows] = after
    if name in sheet.censored:
        sheet.censored[name][rows] = 0
    twin = {"gcv": "ncv", "ncv": "gcv"}.get(name)
    if twin in sheet.values:
        sheet.values[twin][rows] += np.nan_to_num(after - before)
    return None


def _rows(yard: Yard, target: str) -> Ints:
    groups = np.array([name_key(group) for group in yard.texts("group")])
    if yard.find(target) is None and (name_key(target) == EVERY_COAL or name_key(target) in groups):
        return yard.rows[(groups == name_key(target)) | (name_key(target) == EVERY_COAL)]
    return yard.rows[[yard.index(target)]]


def _add(sheet: Sheet, yard: Yard, row: int, name: str, values: dict[str, Any]) -> None:
    if yard.find(name) is not None:
        raise InputError("the yard already has a coal of this name. Rename the cargo, or use `adjust`.")
    groups = sheet.cells.setdefault("group", [""] * len(sheet))
    sheet.cells["coal"][row] = name  # type: ignore[index]
    if "like" in values:
        model = yard.rows[yard.index(text_of(values["like"]))]
        groups[row] = groups[model]  # type: ignore[index]
        for column in (*sheet.values.values(), *sheet.censored.values()):
            column[row] = column[model]
    groups[row] = values.get("group", groups[row])  # type: ignore[index]
    if "stock" in sheet.values:
        sheet.values["stock"][row] = np.inf


def adjusted(yard: Yard, scenario: Scenario, where: Callable[[Key], str], problems: Problems) -> Yard:
    if not scenario.add and not scenario.adjust:
        return yard
    sheet = _editable(yard.sheet, len(scenario.add))

    def change(section: str, target: str, rows: Ints, values: dict[str, Any]) -> None:
        for key, measure in sorted(values.items(), key=lambda item: item[0] == "price"):
            with problems.catching(where((section, target, key))):
                if not isinstance(measure, str | int | float) or not np.isfinite(parse_measure(measure)[0]):
                    raise InputError("must be a number.")
                _set(sheet, rows, name_of(key), measure)

    for row, (name, values) in enumerate(scenario.add.items(), len(yard.sheet)):
        with problems.catching(where(("add", name))):
            _add(sheet, yard, row, name, values)
            change("add", name, np.array([row]), {k: v for k, v in values.items() if k not in ("like", "group")})
    rows = [*yard.rows, *(row for row in range(len(yard.sheet), len(sheet)) if sheet.cells["coal"][row])]
    yard = Yard(sheet, np.array(sorted(rows, key=sheet.texts("coal").__getitem__)))
    # Wider targets go first, so that a coal's own entry has the last word.
    for target, values in sorted(
        scenario.adjust.items(), key=lambda item: (yard.find(item[0]) is not None, name_key(item[0]) != EVERY_COAL)
    ):
        with problems.catching(where(("adjust", target))):
            change("adjust", target, _rows(yard, target), values)
    return yard
