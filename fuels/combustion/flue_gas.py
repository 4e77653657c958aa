"""SO2 by mass balance, and the units of stack emissions."""

from dataclasses import dataclass

import numpy as np

from fuels.errors import Code, InputError
from fuels.formulas import heat_per_tonne
from fuels.properties import SO2_PER_SULFUR
from fuels.ratio import Ratio
from fuels.units import convert, convertible
from fuels.yard import Yard

MG_PER_PPM = {"sox": 2.858, "nox": 2.053}  # at 0 °C, NOx as NO2
NM3_PER_GJ = 345.0  # dry gas at 6 % O2 for each gross GJ: the F-factor of 40 CFR 60.45
# Nm3 of dry gas at 0 % O2 from a kilogram of each element
_GAS_PER_KG = {"carbon": 8.886, "hydrogen": 20.91, "sulfur": 3.329, "nitrogen": 0.800, "oxygen": -2.635}
NET_OVER_GROSS = 0.95


@dataclass(frozen=True)
class Stack:
    """The permit's reference conditions, and the fractions of sulfur that never reach the stack."""

    retention: float = 0.0
    removal: float = 0.0
    reference_o2: float = 6.0
    reference_temperature: float = 0.0

    def __str__(self) -> str:
        return (
            f"{self.retention * 100:g} % retained in ash, {self.removal * 100:g} % scrubbed, "
            f"dry gas at {self.reference_o2:g} % O2 and {self.reference_temperature:g} °C"
        )

    def per_unit(self, unit: str, gas: str) -> float:
        """How many of `unit` one mg/Nm3 at 6 % O2 and 0 °C makes."""
        dilution = (21 - self.reference_o2) / 15
        if unit == "ppm":
            return dilution / MG_PER_PPM[gas]
        if "/" in unit and convertible("mg/Nm3", unit):
            return convert(dilution * 273.15 / (273.15 + self.reference_temperature), "mg/Nm3", unit)
        if is_per_heat(unit):
            return convert(NM3_PER_GJ, "mg/GJ", unit)
        raise InputError(Code.INVALID, f"'{unit}' is not a unit of emission.", "Use ppm, mg/Nm3, lb/MMBtu or g/GJ.")

    def convert(self, amount: float, source: str, target: str, gas: str) -> float:
        if source in ("", target):
            return amount
        return amount / self.per_unit(source, gas) * self.per_unit(target, gas)

    def so2_formed(self, yard: Yard) -> Ratio:
        """Tonnes of SO2 that leave the boiler for each tonne of coal."""
        return yard.mixed("sulfur").times(SO2_PER_SULFUR / 100 * (1 - self.retention))

    def sulfur_balance(self, yard: Yard, unit: str) -> Ratio:
        emitted = self.so2_formed(yard).times(1 - self.removal)
        if is_per_heat(unit):
            return emitted.over(heat_per_tonne(yard, "gcv")).times(convert(1.0, "t/GJ", unit))
        return emitted.over(flue_gas(yard)).times(1e9 * self.per_unit(unit, "sox"))


def is_per_heat(unit: str) -> bool:
    return "/" in unit and unit != "mg/Nm3" and convertible("mg/GJ", unit)  # the usual unit need not wait for pint


def flue_gas(yard: Yard) -> Ratio:
    """Nm3 of dry gas at 6 % O2 for each tonne: by a coal's ultimate analysis, or else by its heat."""
    ultimate = 10 * 21 / 15 * np.sum([factor * yard[name] for name, factor in _GAS_PER_KG.items()], axis=0)
    gross = heat_per_tonne(yard, "gcv").top
    gross = np.where(np.isnan(gross), heat_per_tonne(yard, "ncv").top / NET_OVER_GROSS, gross)
    volume = np.where(ultimate > 0, ultimate, NM3_PER_GJ * gross)
    return Ratio.mean(volume, frozenset({"gcv"} if np.isnan(volume).any() else ()))
