"""Fronts, sweeps and schedules."""

from typing import Any

import moocore
import numpy as np
import pandas as pd

import coalblend
from benchmarks.single import FIRST_SEED
from benchmarks.workload import print_table, scenario, timed

HEAT = 120_000


def fronts() -> None:
    from benchmarks.peers import Native, pymoo_front

    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + 3):
        case = scenario(12, seed)
        front, seconds = timed(coalblend.pareto, case, "cost_per_gj,sox")
        peer = pymoo_front(Native(case), 20 * seconds)
        reference = front.values.max(axis=0) + 0.1 * np.ptp(front.values, axis=0)
        share = moocore.hypervolume(peer, ref=reference) / moocore.hypervolume(front.values, ref=reference)
        three, three_seconds = timed(coalblend.pareto, case, "cost_per_gj,sox,ht")
        rows.append(
            [
                seed,
                len(front.points),
                front.complete,
                seconds,
                f"{100 * share:.2f}",
                len(three.points),
                three.complete,
                three_seconds,
            ]
        )
    headers = [
        "Yard",
        "Cost, SOx: points",
        "Complete",
        "Time (s)",
        "NSGA-II's hypervolume in 20 times as long (% of ours)",
        "With HT: points",
        "Complete",
        "Time (s)",
    ]
    print_table("Fronts, 12 coals", headers, rows)


def sweeps() -> None:
    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + 3):
        case = scenario(12, seed)
        sox, ht = case["limits"]["sox"]["max"], case["limits"]["ht"]["min"]
        case["sweep"] = {
            "limits.sox.max": np.linspace(0.9 * sox, 1.3 * sox, 10),
            "limits.ht.min": np.linspace(ht - 60, ht + 10, 10),
        }
        result, seconds = timed(coalblend.whatif, case)
        statuses = [own.status for own in result.cases[1:]]
        rows.append([seed, statuses.count("optimal"), statuses.count("infeasible"), seconds])
    print_table("Sweeps of 100 points, 12 coals", ["Yard", "Optimal", "Infeasible", "Time (s)"], rows)


def scheduled(coals: int, days: int, shifts: int, seed: int) -> dict[str, Any]:
    """The yard opens with 1.6 times the coal needed, and a ship brings a tenth of it every third day."""
    case, random = scenario(coals, seed), np.random.default_rng(seed)
    needed = days * HEAT / 23
    case["coals"]["stock"] = (1.6 * needed * random.dirichlet(np.full(coals, 4))).round()
    dates = np.datetime64("2027-01-04") + np.arange(2, days, 3)
    ships = pd.DataFrame(
        {"date": dates, "coal": random.choice(case["coals"].coal, len(dates)), "tonnes": round(needed / 10)}
    )
    return case | {
        "heat": HEAT,
        "schedule": {"start": "2027-01-04", "days": days, "shifts": shifts, "deliveries": ships},
    }


def schedules() -> None:
    rows = []
    for coals, days, shifts, limit, yards in ((12, 14, 1, 60, 4), (30, 30, 3, 120, 2)):
        for seed in range(FIRST_SEED, FIRST_SEED + yards):
            result, seconds = timed(coalblend.schedule, scheduled(coals, days, shifts, seed), time_limit=limit)
            saving = None if result.saving is None else 100 * result.saving / result.total_cost
            rows.append(
                [
                    days * shifts,
                    coals,
                    seed,
                    result.status,
                    None if result.gap is None else 100 * result.gap,
                    seconds,
                    saving,
                ]
            )
    print_table(
        "Schedules", ["Periods", "Coals", "Yard", "Status", "Gap (%)", "Time (s)", "Saving over day by day (%)"], rows
    )
