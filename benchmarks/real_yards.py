"""Yards drawn from the USGS's assays. Their prices and ignition points are made up."""

from functools import cache

import numpy as np
import pandas as pd

from benchmarks.real_data import DATA
from benchmarks.workload import INPUTS

ANALYSES = {
    "Moisture (%, ar)": "moisture",
    "Volatile matter (%, ar)": "volatile_matter",
    "Fixed carbon (%, ar)": "fixed_carbon",
    "Ash (%, ar)": "ash",
    "Sulfur (%, ar)": "sulfur",
    "GCV (Btu/lb, ar)": "gcv",
}
BTU_PER_LB = 1.8  # in a kcal/kg


@cache
def _assays() -> pd.DataFrame:
    """The complete ones that a plant might buy."""
    analyses = pd.read_csv(DATA / "usgs_coal_analyses.csv", index_col="Sample ID").rename(columns=ANALYSES)
    ashes = pd.read_csv(DATA / "usgs_ash_fusion.csv", index_col="Sample ID").rename(columns=str.lower)
    table = analyses[list(ANALYSES.values())].join(ashes[INPUTS["ht"]], how="inner").dropna()
    table["gcv"] /= BTU_PER_LB
    proximate = table[["moisture", "volatile_matter", "fixed_carbon", "ash"]].sum(axis=1)
    adds_up = table[INPUTS["ht"]].sum(axis=1).between(90, 102) & proximate.between(99, 101)
    return table[adds_up & (table.gcv > 4000) & table.ash.between(2, 25) & table.sulfur.between(0.2, 4)]


def real_yard(coals: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng([seed, coals])
    table = _assays().sample(coals, random_state=random)
    volatile = table.volatile_matter / (table.volatile_matter + table.fixed_carbon)
    per_gj = 1.5 + table.gcv / 2500 - 0.4 * np.log(table.sulfur) - 0.02 * table.ash + random.normal(0, 0.15, coals)
    ignition_point = 560 - 380 * volatile + random.normal(0, 8, coals)
    table = table.assign(price=per_gj * table.gcv * 4.1868e-3, ignition_point=ignition_point)
    return table.round(2).reset_index(names="coal")
