"""Physical checks that catch a wrong unit or basis. The impossible is rejected; the odd gets a warning."""

from collections.abc import Collection

import numpy as np

from fuels.properties import OXIDES, PROPERTIES, Property
from fuels.ratio import Floats
from fuels.sheet import Sheet
from fuels.units import convert, shown

PROXIMATE = ("moisture", "ash", "volatile_matter", "fixed_carbon")
MAJOR_OXIDES = ("sio2", "al2o3", "fe2o3", "cao")
USUAL_PROXIMATE, POSSIBLE_PROXIMATE = (97, 103), (90, 110)
USUAL_OXIDES, POSSIBLE_OXIDES = (80, 105), (30, 120)
USUAL_DAF, POSSIBLE_DAF = (4000, 9100), (2000, 10000)  # kcal/kg; wood is near 4,800 and petcoke near 8,500
_OTHER_UNITS = {"kcal/kg": ("MJ/kg", "Btu/lb", "kJ/kg"), "degC": ("degF",), "%": ("ppm",)}


def _outside(values: Floats, span: tuple[float, float]) -> np.ndarray:
    return (values < span[0]) | (values > span[1])


def check_physics(sheet: Sheet, declared: Collection[str] = ()) -> None:
    """`declared` names the properties whose meaning the user has stated."""
    for name in [name for name in PROPERTIES if name in sheet.values]:
        if name not in declared:
            _check_fractions(sheet, PROPERTIES[name])
        _check_range(sheet, PROPERTIES[name])
    _check_proximate(sheet)
    _check_oxides(sheet)
    _check_heat(sheet)


def _check_fractions(sheet: Sheet, entry: Property) -> None:
    values = sheet.values[entry.name]
    typed_percent = any(isinstance(cell, str) and "%" in cell for cell in sheet.cells.get(entry.name, ())[:50])
    known = values[~np.isnan(values)]
    small = entry.unit == "%" and len(known) and 0 < known.max() < max(entry.usual[0], 0.7 * (entry.name == "moisture"))
    if small and not typed_percent and entry.name not in ("nitrogen", "granularity"):
        sheet.reject(
            entry.name,
            ~np.isnan(values),
            lambda row: (
                f"`{entry.name}` is {values[row]:g}, which looks like a fraction and not a percentage. Multiply by "
                f'100, or give its unit: `columns: {{"Its header": {{name: {entry.name}, unit: fraction}}}}` '
                '(or `"%"`).'
            ),
        )


def _check_range(sheet: Sheet, entry: Property) -> None:
    values, unit = sheet.values[entry.name], shown(entry.unit)

    def impossible(row: int) -> str:
        fits = [
            other
            for other in _OTHER_UNITS.get(entry.unit, ())
            if entry.usual[0] <= convert(float(values[row]), other, entry.unit) <= entry.usual[1]
        ]
        hint = (
            f"If it is in {shown(fits[0])}, put that in the header."
            if fits and values[row] > 0
            else "Correct the value or its unit."
        )
        span = f"{entry.possible[0]:g} to {entry.possible[1]:g}" if np.isfinite(entry.possible[1]) else "not negative"
        return f"`{entry.name}` of {values[row]:g} {unit} is impossible ({span}). {hint}"

    sheet.reject(entry.name, _outside(values, entry.possible), impossible)
    sheet.warn(
        _outside(sheet.values[entry.name], entry.usual),
        lambda row: f"`{entry.name}` of {values[row]:g} {unit} is unusual ({entry.usual[0]:g} to {entry.usual[1]:g}).",
    )
    if entry.name in sheet.censored:
        sheet.warn(
            sheet.censored[entry.name] != 0,
            lambda row: (
                f"`{entry.name}` is only known to be {'above' if sheet.censored[entry.name][row] > 0 else 'below'} "
                f"{values[row]:g} {unit}."
            ),
        )


def _judge(
    sheet: Sheet,
    names: Collection[str],
    totals: Floats,
    usual: tuple[float, float],
    possible: tuple[float, float],
    what: str,
    remedy: str,
) -> None:
    broken = _outside(totals, possible)
    for name in [name for name in names if name in sheet.values]:
        sheet.reject(name, broken, lambda row: f"{what.format(totals[row])}, which is impossible. {remedy}")
    sheet.warn(_outside(totals, usual) & ~broken, lambda row: f"{what.format(totals[row])}. {remedy}")


def _check_proximate(sheet: Sheet) -> None:
    parts = np.array([sheet.get(name) for name in PROXIMATE])
    # With a part missing, only a total above 100 says anything.
    totals = np.where(np.isnan(parts).any(axis=0), np.maximum(np.nansum(parts, axis=0), 100), parts.sum(axis=0))
    what = "moisture, ash, volatile matter and fixed carbon total {:.1f} %"
    _judge(sheet, PROXIMATE, totals, USUAL_PROXIMATE, POSSIBLE_PROXIMATE, what, "Check the basis of each.")


def _check_oxides(sheet: Sheet) -> None:
    totals = np.nansum([sheet.get(name) for name in OXIDES], axis=0)
    partial = np.isnan([sheet.get(name) for name in MAJOR_OXIDES]).any(axis=0)
    totals = np.where(partial, np.maximum(totals, 100), totals)
    remedy = "Check that they are in percent of ash."
    _judge(sheet, OXIDES, totals, USUAL_OXIDES, POSSIBLE_OXIDES, "the ash oxides total {:.1f} %", remedy)


def _check_heat(sheet: Sheet) -> None:
    gross, net = sheet.get("gcv"), sheet.get("ncv")
    combustible = np.maximum(1 - (sheet.get("moisture") + sheet.get("ash")) / 100, 1e-3)
    what, remedy = "the calorific value is {:,.0f} kcal/kg dry and ash-free", "Check its unit and basis."
    _judge(
        sheet,
        ("gcv", "ncv"),
        np.where(np.isnan(gross), net, gross) / combustible,
        USUAL_DAF,
        POSSIBLE_DAF,
        what,
        remedy,
    )
    for name in ("gcv", "ncv"):
        sheet.reject(
            name, net > gross, "the net calorific value is above the gross. Check which is which, and their bases."
        )
    inherent, total = sheet.get("inherent_moisture"), sheet.get("moisture")
    sheet.warn(inherent > total, lambda _: "inherent moisture is above total moisture. Check which is which.")
