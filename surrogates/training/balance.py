"""The sulfur balance as a formula, which a model of SOx scales."""

import numpy as np

from fuels.combustion.flue_gas import NM3_PER_GJ, Stack
from fuels.formulas import Formula, plain_formula
from fuels.properties import SO2_PER_SULFUR
from fuels.units import GJ_PER_T_PER_KCAL_PER_KG
from surrogates.networks import Network
from surrogates.predictor import Predictor
from surrogates.records.dataset import Dataset


def balance_of(data: Dataset) -> Formula | None:
    """SO2 with no capture, by the F-factor, or in proportion to sulfur where heat is unknown."""
    if data.target != "sox" or "sulfur" not in data.values or data.values["sulfur"].min() <= 0:
        return None
    if "gcv" not in data.values:
        return plain_formula("sulfur", "%")
    milligrams = SO2_PER_SULFUR * 1e7 / (NM3_PER_GJ * GJ_PER_T_PER_KCAL_PER_KG)
    return Formula(
        "sulfur balance", data.unit, {"sulfur": milligrams * Stack().per_unit(data.unit, "sox")}, {"gcv": 1.0}
    )


def times_balance(balance: Formula, factor: float, unit: str) -> Predictor:
    constant = Network([(np.zeros((1, 1)), np.array([factor]))])
    return Predictor("", unit, constant, [plain_formula("sulfur", "%")], scale=balance)
