"""One blend: time to proof, the peers, the search alone, and bulk scoring."""

import time

import numpy as np
import pandas as pd

import coalblend
from benchmarks.workload import print_table, scenario, timed
from surrogates.simulation.records import random_shares

FIRST_SEED = 10  # lower seeds were used while tuning
PEER_SECONDS, EXACT_SECONDS = 10.0, 120.0
CLOSE = 1e-3
SETTLE_SECONDS = 0.5  # the peers' idle threads spin for a while, on our cores


def proofs() -> None:
    rows = []
    for coals, yards in ((12, 10), (30, 10), (60, 5), (100, 5), (500, 2)):
        cases = [scenario(coals, FIRST_SEED + seed) for seed in range(yards)]
        plans, seconds = zip(*(timed(coalblend.plan, case) for case in cases), strict=True)
        gaps = [100 * (plan.gap or 0.0) for plan in plans]
        rows.append(
            [
                coals,
                f"{sum(plan.status in ('optimal', 'infeasible') for plan in plans)} of {yards}",
                float(np.median(seconds)),
                max(seconds),
                max(gaps),
            ]
        )
    print_table("Time to proof", ["Coals", "Proven", "Median (s)", "Worst (s)", "Worst gap (%)"], rows)
    case = scenario(500, FIRST_SEED)
    early = coalblend.plan(case, time_limit=5)
    print(f"\n500 coals with a 5 s limit: {early.status}, gap {early.gap:.2%}.")


def _race(coals: int, seed: int) -> dict[str, tuple[float, list[tuple[float, float]], bool]]:
    """For each solver: seconds taken, (seconds, gap) of each improvement, and whether it gave a proof."""
    from benchmarks import omlt_peer
    from benchmarks.peers import HEURISTICS, Native, enumeration

    case = scenario(coals, seed)
    time.sleep(SETTLE_SECONDS)
    plan, ours = timed(coalblend.plan, case)
    native, optimum = Native(case), np.array([plan.shares.get(name, 0) / 100 for name in case["coals"].coal])
    assert native.score(optimum[None])[1].max() <= 1e-6, "XGBoost and PyTorch reject the optimum"
    patient = EXACT_SECONDS if seed == FIRST_SEED and coals <= 30 else PEER_SECONDS
    runs = {name: (run, PEER_SECONDS) for name, run in HEURISTICS.items()} | {
        "Vectorised enumeration": (enumeration, patient)
    }
    if (coals, seed) == (12, FIRST_SEED):
        assert omlt_peer.solve(native, EXACT_SECONDS, optimum), "the MILP rejects the optimum"
        runs["OMLT with HiGHS"] = omlt_peer.solve, EXACT_SECONDS
    results = {"coalblend": (ours, [(ours, 0.0)], plan.status == "optimal")}
    for name, (run, seconds) in runs.items():
        native.restart()
        proven = bool(run(native, seconds))
        results[name] = native.elapsed, [(at, cost / plan.cost_per_gj - 1) for at, cost in native.trace()], proven
        assert all(gap > -1e-9 for _, gap in results[name][1]), f"{name} beat the proven optimum"
    return results


def peers() -> None:
    rows = []
    for coals, yards in ((12, 1), (30, 5), (60, 1)):
        races = [_race(coals, FIRST_SEED + seed) for seed in range(yards)]
        for name in races[0]:
            gaps = [
                np.median([min((gap for at, gap in race[name][1] if at <= by), default=np.inf) for race in races])
                for by in (1, np.inf)
            ]
            close, proofs = [], []
            for race in races:
                (took, trace, proven), ours = race[name], race["coalblend"][0]
                close.append(next((f"{at / ours:,.3g}" for at, gap in trace if gap <= CLOSE), f">{took / ours:,.0f}"))
                proofs += [f"{took:.3g} s" + f" ({took / ours:,.0f} times)" * (name != "coalblend")] * proven
            shown = [round(100 * gap, 6) if np.isfinite(gap) else "no blend" for gap in gaps]
            rows.append([coals, name, *shown, ", ".join(close), ", ".join(proofs) or None])
    headers = [
        "Coals",
        "Solver",
        "Median gap at 1 s (%)",
        "At the end (%)",
        "Time to within 0.1 % on each yard (our proof = 1)",
        "Proof",
    ]
    print_table("Against peers", headers, rows)


def search() -> None:
    rows = []
    for coals in (30, 45, 60):
        cases = [scenario(coals, FIRST_SEED + seed) for seed in range(4)]
        gaps = [
            100
            * (coalblend.plan(case, method="search", time_limit=5).cost_per_gj / coalblend.plan(case).cost_per_gj - 1)
            for case in cases
        ]
        rows.append([coals, len(gaps), float(np.mean(gaps).round(6)), round(max(gaps), 6)])
    print_table("Search alone, 5 s", ["Coals", "Yards", "Mean gap (%)", "Worst gap (%)"], rows)


def bulk() -> None:
    from benchmarks.peers import Native

    rows, case = [], scenario(12, FIRST_SEED)
    native, distinct = Native(case), random_shares(100_000, 12, np.random.default_rng(0))
    for count in (10_000, 100_000, 1_000_000):
        shares = np.resize(distinct, (count, 12))
        frame = pd.DataFrame(shares, columns=list(case["coals"].coal))
        time.sleep(SETTLE_SECONDS)
        ours = min(timed(lambda frame=frame: coalblend.evaluate(case, blends=frame).to_frame())[1] for _ in range(5))
        theirs = min(timed(native.score, shares)[1] for _ in range(5))
        rows.append([f"{count:,}", ours, theirs, theirs / ours])
    print_table("Scoring in bulk (best of five)", ["Blends", "coalblend (s)", "XGBoost and PyTorch (s)", "Ratio"], rows)
