"""Seeded yards of simulated coals, and models of the papers' sizes fitted to simulated data."""

import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy
from xgboost import XGBRegressor

from optimizer import linear, quantities
from surrogates.simulation.coals import invented_coals
from surrogates.simulation.plant import blended, true_ht, true_nox, true_sox
from surrogates.simulation.records import random_shares, simulated_shifts
from surrogates.training.emissions import PAPER_CHOICE, PAPER_NETWORKS
from surrogates.training.fusion import PAPER_XGBOOST
from surrogates.training.torch_fit import Job, fit_networks

INPUTS = {
    "ht": ["sio2", "al2o3", "fe2o3", "cao", "mgo", "na2o", "k2o", "tio2", "so3"],
    "sox": ["gcv", "sulfur", "ignition_point"],
    "nox": ["gcv", "moisture", "sulfur", "volatile_matter", "ignition_point"],
}
MIN_SHARE, MAX_COALS = 10, 4
LAB_NOISE = 25.0  # °C
_FOLDER = tempfile.TemporaryDirectory()
FOLDER = Path(_FOLDER.name)


@cache
def model_files() -> dict[str, Path]:
    """200 trees of depth 8 on 360 ashes, and the networks D2 and D3 on 588 shifts."""
    random, files = np.random.default_rng(0), {"ht": FOLDER / "ht.json"}
    ashes, shifts = pd.DataFrame(invented_coals(360, random)), simulated_shifts(588, 0, coals=150)
    measured = true_ht(ashes) + random.normal(0, LAB_NOISE, len(ashes))
    XGBRegressor(**PAPER_XGBOOST).fit(ashes[INPUTS["ht"]].to_numpy(), measured).save_model(files["ht"])
    for gas, label in PAPER_CHOICE.items():
        job = Job(shifts[INPUTS[gas]].to_numpy(), np.arange(len(shifts)))
        (network,) = fit_networks([job], shifts[gas].to_numpy(), np.zeros(len(shifts), bool), PAPER_NETWORKS[label], 0)
        files[gas] = FOLDER / f"{gas}.safetensors"
        safetensors.numpy.save_file(
            {name: np.ascontiguousarray(array) for name, array in network.arrays().items()}, files[gas]
        )
    return files


def yard(coals: int, seed: int) -> pd.DataFrame:
    table = pd.DataFrame(invented_coals(coals, np.random.default_rng([seed, coals]))).round(2)
    return table.assign(coal=[f"Coal {number:03}" for number in range(coals)])


def scenario(coals: int, seed: int) -> dict[str, Any]:
    """Each limit is met by only part of the yard's random blends: HT by a third, the emissions by half."""
    table = yard(coals, seed)
    columns = {name: table[name].to_numpy() for name in table if name != "coal"}
    sample = blended(columns, random_shares(2000, coals, np.random.default_rng(seed)))

    def level(values: np.ndarray, quantile: float) -> float:
        return float(f"{np.quantile(values, quantile):.4g}")

    return {
        "coals": table,
        "models": {name: {"file": str(path), "inputs": INPUTS[name]} for name, path in model_files().items()},
        "confidence": "nominal",
        "blend": {"max_coals": MAX_COALS, "min_share": MIN_SHARE, "step": 1},
        "limits": {
            "gcv": {"min": level(sample["gcv"], 0.4)},
            "ash": {"max": level(sample["ash"], 0.85)},
            "moisture": {"max": level(sample["moisture"], 0.7)},
            "ht": {"min": level(true_ht(sample), 0.67)},
            "sox": {"max": level(true_sox(sample), 0.5)},
            "nox": {"max": level(true_nox(sample), 0.5)},
        },
    }


def forget_earlier_solves() -> None:
    """Or a second question about a yard would find its cuts ready."""
    linear._cut_store.cache_clear()
    quantities._alike.cache_clear()


def timed[Value](work: Callable[..., Value], *arguments: Any, **options: Any) -> tuple[Value, float]:
    forget_earlier_solves()
    began = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - began


def print_table(title: str, headers: list[str], rows: list[list[Any]]) -> None:
    def cell(value: Any) -> str:
        return (
            "-"
            if value is None
            else f"{value:,.0f}"
            if isinstance(value, float) and abs(value) >= 1000
            else f"{value:.3g}"
            if isinstance(value, float)
            else str(value)
        )

    lines = [headers, ["---"] * len(headers), *([cell(value) for value in row] for row in rows)]
    print(f"\n## {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)
