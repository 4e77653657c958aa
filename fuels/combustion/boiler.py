"""Boiler efficiency by heat loss, on gross heat: the abridged method of India's Bureau of Energy Efficiency.

Every loss is linear in the coal, so heat to steam mixes by mass, and efficiency and heat rate are each one ratio.
"""

from dataclasses import dataclass, replace

import numpy as np

from fuels.ratio import Floats, Ratio
from fuels.units import GJ_PER_T_PER_KCAL_PER_KG
from fuels.yard import Yard

NEEDS = frozenset({"gcv", "moisture", "ash", "carbon", "hydrogen", "nitrogen", "oxygen"})
GAS_HEAT, STEAM_HEAT = 0.24, 0.45  # kcal/kg for each degree
LATENT_HEAT, CARBON_HEAT = 584.0, 8084.0  # kcal/kg
OXYGEN_IN_AIR = 0.23  # by mass
OWN_CARBON_IN_ASH = "carbon_in_ash"  # a column of the yard, for coals that burn out differently


@dataclass(frozen=True)
class Boiler:
    """The turbine's heat rate is in GJ of steam for each MWh generated, temperatures in °C, and the rest in percent.

    `o2` is dry, where the exit gas is measured, and `humidity` is in kg for each kg of air.
    """

    turbine_heat_rate: float
    auxiliary: float
    exit_gas: float
    ambient: float
    o2: float
    carbon_in_ash: float
    other_losses: float
    humidity: float

    def losses(self, yard: Yard) -> dict[str, Floats]:
        """In kcal for each kilogram of each lot. Sulfur matters too little to be needed."""
        carbon, hydrogen, sulfur = yard["carbon"], yard["hydrogen"], np.nan_to_num(yard["sulfur"])
        rise = self.exit_gas - self.ambient
        least_air = (11.6 * carbon + 34.8 * (hydrogen - yard["oxygen"] / 8) + 4.35 * sulfur) / 100
        air = least_air * 21 / (21 - self.o2)
        dry_gas = (44 / 12 * carbon + yard["nitrogen"] + 2 * sulfur) / 100 + air - OXYGEN_IN_AIR * least_air
        vapour = LATENT_HEAT + STEAM_HEAT * rise
        unburnt = np.where(np.isnan(yard[OWN_CARBON_IN_ASH]), self.carbon_in_ash, yard[OWN_CARBON_IN_ASH])
        return {
            "dry_gas": GAS_HEAT * dry_gas * rise,
            "hydrogen": 9 * hydrogen / 100 * vapour,
            "moisture": yard["moisture"] / 100 * vapour,
            "air_moisture": air * self.humidity * STEAM_HEAT * rise,
            "unburnt_carbon": CARBON_HEAT * yard["ash"] / 100 * unburnt / (100 - unburnt),
            "other": self.other_losses / 100 * yard["gcv"],
        }

    def steam(self, yard: Yard) -> Ratio:
        """GJ to steam from a tonne."""
        useful = yard["gcv"] - np.sum(list(self.losses(yard).values()), axis=0)
        return Ratio.mean(np.maximum(useful, 1e-6) * GJ_PER_T_PER_KCAL_PER_KG, NEEDS)

    def sent_out(self, yard: Yard) -> Ratio:
        """MWh from a tonne."""
        return self.steam(yard).times((1 - self.auxiliary / 100) / self.turbine_heat_rate)

    def efficiency(self, yard: Yard) -> Ratio:
        """In percent of gross heat."""
        return self.steam(yard).times(100 / GJ_PER_T_PER_KCAL_PER_KG).over(yard.mixed("gcv"))

    def tuned(self, yard: Yard, shares: Floats, measured: float) -> Boiler:
        """With the other losses that give this blend the measured efficiency."""
        ratio = self.efficiency(yard)
        modelled = float(ratio.top @ shares / (ratio.bottom @ shares))
        return replace(self, other_losses=self.other_losses + modelled - measured)
