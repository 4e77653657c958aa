"""Plans with a boiler and with mills: their time, and what planning by MWh saves."""

from typing import Any

import numpy as np

import coalblend
from benchmarks.processes import as_yaml, run_command
from benchmarks.real_data import DATA
from benchmarks.single import FIRST_SEED
from benchmarks.workload import print_table, scenario, timed

BOILER = {"turbine_heat_rate": "7.9 GJ/MWh"}
YARDS = 10


def with_mills(coals: int, seed: int) -> dict[str, Any]:
    """Six mills with premixes in quarters. Each has limits a little looser than the boiler's."""
    case = scenario(coals, seed)
    ht, moisture = case["limits"]["ht"]["min"], case["limits"]["moisture"]["max"]
    limits = {"ht": {"min": ht - 80}, "moisture": {"max": moisture + 5}}
    mills = {"names": list("ABCDEF"), "premix": [25, 50, 75], "capacity": "45 t/h", "limits": limits}
    return case | {"blend": {"max_coals": 4}, "heat": "12000 MWh", "boiler": BOILER, "mills": mills}


def _best_time(case: dict[str, Any]) -> float:
    return min(timed(coalblend.plan, case)[1] for _ in range(5))


def mills() -> None:
    rows = []
    for coals in (12, 30, 60):
        seeds = range(FIRST_SEED, FIRST_SEED + YARDS)
        plans, seconds = zip(*(timed(coalblend.plan, with_mills(coals, seed)) for seed in seeds), strict=True)
        statuses = [plan.status for plan in plans]
        plain = [scenario(coals, seed) for seed in seeds]
        added = [100 * (_best_time(case | {"boiler": BOILER}) / _best_time(case) - 1) for case in plain]
        proven = f"{statuses.count('optimal')} optimal, {statuses.count('infeasible')} infeasible"
        rows.append([coals, proven, float(np.median(seconds)), max(seconds), float(np.median(added)), max(added)])
    headers = ["Coals", f"Of {YARDS} yards", "Median (s)", "Worst (s)", "A boiler alone adds: median (%)", "Worst (%)"]
    print_table("Six mills", headers, rows)


def with_chances(coals: int, seed: int) -> dict[str, Any]:
    """Every limit must hold nine times in ten, under assay, feeder and model error."""
    case, margins = scenario(coals, seed), {"ht": 20, "sox": 10, "nox": 2}
    models = {name: model | {"margin": margins[name]} for name, model in case["models"].items()}
    risk = {"spread": {"gcv": "1%", "sulfur": "5%", "ash": 0.4, "moisture": 0.5}, "feeder": 0.5}
    return case | {"models": models, "confidence": 0.9, "risk": risk}


def with_boiler(coals: int, seed: int) -> dict[str, Any]:
    return scenario(coals, seed) | {"boiler": BOILER, "heat": "12000 MWh", "minimize": "cost_per_mwh"}


def features() -> None:
    rows = []
    kinds = {"None": scenario, "Chance limits": with_chances, "Boiler, by MWh": with_boiler, "Six mills": with_mills}
    for label, make in kinds.items():
        row: list[Any] = [label]
        for coals in (12, 120):
            files = [as_yaml(make(coals, FIRST_SEED + seed)) for seed in range(3)]
            plans, seconds = zip(*(timed(coalblend.plan, file) for file in files), strict=True)
            assert all(plan.status == "optimal" for plan in plans), label
            row += [float(np.median([run_command(["plan", file])[0] for file in files])), float(np.median(seconds))]
        rows.append(row)
    headers = ["Feature", "12 coals: CLI (s)", "API (s)", "120 coals: CLI (s)", "API (s)"]
    print_table("Chance limits, boilers and mills (median of three yards)", headers, rows)


def _saving(case: Any, settings: dict[str, Any]) -> float | None:
    """Percent by which a MWh from the blend with the cheapest heat costs more than it need."""
    settings = settings | {"boiler": BOILER}
    by_heat = coalblend.plan(case, set=settings | {"minimize": "cost_per_gj"})
    by_power = coalblend.plan(case, set=settings | {"minimize": "cost_per_mwh"})
    return 100 * (1 - by_power.cost_per_mwh / by_heat.cost_per_mwh) if by_heat.shares else None


def by_mwh() -> None:
    yards = {
        "Simulated": [scenario(coals, FIRST_SEED + seed) for coals in (12, 30) for seed in range(2 * YARDS)],
        "USGS assays, invented prices": sorted(DATA.with_name("bench").glob("yard*.yaml")),
    }
    limits: dict[str, dict[str, Any]] = {
        "All": {},
        "None on GCV or moisture": {"limits.gcv": None, "limits.moisture": None},
    }
    rows = []
    for kind, cases in yards.items():
        for label, settings in limits.items():
            savings = [saving for case in cases if (saving := _saving(case, settings)) is not None]
            if savings:
                differ = sum(saving > 1e-9 for saving in savings)
                rows.append([kind, label, f"{differ} of {len(savings)}", float(np.mean(savings)), max(savings)])
    headers = ["Yards", "Limits", "Blends that differ", "Mean saving (%)", "Largest (%)"]
    print_table("Planning by MWh against planning by gross GJ", headers, rows)
