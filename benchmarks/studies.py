"""Fronts and sweeps."""

import moocore
import numpy as np

import coalblend
from benchmarks.single import FIRST_SEED
from benchmarks.workload import print_table, scenario, timed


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
