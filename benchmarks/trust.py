"""Whether the blends that the optimizer chooses really meet their limits, on a plant with known truth."""

from unittest.mock import patch

import numpy as np
import pandas as pd

import coalblend
from benchmarks.workload import FOLDER, LAB_NOISE, print_table, timed, yard
from surrogates.simulation.coals import invented_coals
from surrogates.simulation.plant import SHIFT_NOISE, blended, true_ht, true_nox, true_sox
from surrogates.simulation.records import random_shares, simulated_shifts
from surrogates.training import scoring

TRUTHS = {"ht": true_ht, "sox": true_sox, "nox": true_nox}
QUANTILES = {"ht": 0.3, "sox": 0.75, "nox": 0.45}  # of random blends, so that each limit often binds
PLANTS, YARDS, CONFIDENCE = 5, 60, 0.9


def _trained(plant: int, label: str, recipe: str) -> dict[str, str]:
    random = np.random.default_rng(100 + plant)
    ashes = pd.DataFrame(invented_coals(360, random))
    ashes["ht"] = true_ht(ashes) + random.normal(0, LAB_NOISE, len(ashes))
    shifts = simulated_shifts(588, 100 + plant)
    return {
        name: coalblend.train(
            name, ashes if name == "ht" else shifts, FOLDER / f"{label}-{plant}-{name}", recipe=recipe, simulated=True
        ).folder
        for name in TRUTHS
    }


def _chances(models: dict[str, str], seed: int) -> dict[str, tuple[float, bool]]:
    """For each limit: the chance that a fresh measurement of the chosen blend meets it, and whether it binds."""
    table, random = yard(12, seed), np.random.default_rng(seed)
    coals = {name: table[name].to_numpy() for name in table if name != "coal"}
    sample = blended(coals, random_shares(300, len(table), random))
    levels = {name: float(np.quantile(truth(sample), QUANTILES[name])) for name, truth in TRUTHS.items()}
    limits = {name: {"min" if name == "ht" else "max": level} for name, level in levels.items()}
    plan = coalblend.plan({"coals": table, "models": models, "confidence": CONFIDENCE, "limits": limits})
    if not plan.shares:
        return {}
    chosen, noise = (
        blended(coals, np.array([[plan.shares.get(name, 0) / 100 for name in table.coal]])),
        random.standard_normal(2000),
    )
    met = {name: TRUTHS[name](chosen) * (1 + SHIFT_NOISE * noise) <= levels[name] for name in ("sox", "nox")}
    met["ht"] = true_ht(chosen) + LAB_NOISE * noise >= levels["ht"]
    return {check.name: (float(met[check.name].mean()), check.binding) for check in plan.limits}


def margins() -> None:
    rows = []
    for label, recipe, shares in (
        ("default, plain conformal", "default", {"default": 1.0}),
        ("default", "default", {}),
        ("paper", "paper", {}),
    ):
        results = []
        for plant in range(PLANTS):
            with patch.dict(scoring.RISK_SHARES, shares):
                models = _trained(plant, label, recipe)
            results += filter(None, (_chances(models, 1000 + plant * YARDS + number) for number in range(YARDS)))
        for name in TRUTHS:
            chances, binds = np.array([result[name] for result in results]).T
            bound = chances[binds > 0]
            rows.append(
                [
                    label,
                    name,
                    len(results),
                    100 * chances.mean(),
                    len(bound),
                    f"{100 * bound.mean():.1f} ± {100 * bound.std() / len(bound) ** 0.5:.1f}",
                ]
            )
    print_table(
        f"Chosen blends that meet each limit, at {CONFIDENCE:.0%} confidence",
        ["Recipe", "Limit", "Yards", "Met (%)", "Yards where it binds", "Met there (%)"],
        rows,
    )


def noise_floor() -> None:
    rows = []
    for gas in ("sox", "nox"):
        for seed in range(200, 203):
            shifts = simulated_shifts(588, seed)
            later = shifts[len(shifts) // 2 :]
            floor = 100 * abs(TRUTHS[gas](later) / later[gas] - 1).mean()
            results = [
                timed(coalblend.train, gas, shifts, FOLDER / f"{gas}-{seed}-{recipe}", recipe=recipe, simulated=True)
                for recipe in ("default", "paper")
            ]
            default, paper = (result.card.scores[0].mape for result, _ in results)
            rows.append([gas, seed, floor, default, 100 * (default / floor - 1), paper, results[0][1]])
    print_table(
        "MAPE on the later half of 588 simulated shifts",
        [
            "Gas",
            "Plant",
            "Noise floor (%)",
            "Default (%)",
            "Above the floor (%)",
            "Paper recipe (%)",
            "Default's time (s)",
        ],
        rows,
    )
