"""One blend: time to proof, the peers, the search alone, and bulk scoring."""

import numpy as np
import pandas as pd

import coalblend
from benchmarks.workload import print_table, scenario, timed
from surrogates.simulation.records import random_shares

FIRST_SEED = 10  # lower seeds were used while tuning
PEER_SECONDS, EXACT_SECONDS = 10.0, 120.0
CLOSE = 1e-3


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


def peers() -> None:
    from benchmarks import omlt_peer
    from benchmarks.peers import HEURISTICS, Native, enumeration

    rows = []
    for coals, seed in ((12, FIRST_SEED), (30, FIRST_SEED), (30, FIRST_SEED + 1), (60, FIRST_SEED)):
        case = scenario(coals, seed)
        plan, ours = timed(coalblend.plan, case)
        native, optimum = (Native(case), np.array([plan.shares.get(name, 0) / 100 for name in case["coals"].coal]))
        assert native.score(optimum[None])[1].max() <= 1e-6, "XGBoost and PyTorch reject the optimum"
        rows.append([f"{coals} coals, yard {seed}", "**coalblend**", 0.0, 0.0, ours, ours, None])
        runs = [(name, run, PEER_SECONDS) for name, run in HEURISTICS.items()]
        runs.append(("Vectorised enumeration", enumeration, EXACT_SECONDS if coals <= 30 else PEER_SECONDS))
        if coals == 12:
            assert omlt_peer.solve(native, EXACT_SECONDS, optimum), "the MILP rejects the optimum"
            runs.append(("OMLT with HiGHS", omlt_peer.solve, EXACT_SECONDS))
        for name, run, seconds in runs:
            native.restart()
            proven = run(native, seconds)
            took, trace = native.elapsed, [(at, cost / plan.cost_per_gj - 1) for at, cost in native.trace()]
            assert all(gap > -1e-9 for _, gap in trace), f"{name} beat the proven optimum"
            gaps = [
                min((round(100 * gap, 6) for at, gap in trace if at <= by + 0.5 * (by > 1)), default=None)
                for by in (1, PEER_SECONDS)
            ]
            close = next((at for at, gap in trace if gap <= CLOSE), None)
            ratio = f"{close / ours:,.1f}" if close else f"over {took / ours:,.0f}"
            proof = f"{took:.3g} ({took / ours:,.0f} times)" if proven else None
            rows.append(["", name, *gaps, close or f"over {took:.0f}", proof, ratio])
    headers = [
        "Problem",
        "Solver",
        "Gap at 1 s (%)",
        "Gap at 10 s (%)",
        "Within 0.1 % (s)",
        "Proof (s)",
        "Within 0.1 %, in coalblend's times to proof",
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
        ours = min(timed(lambda frame=frame: coalblend.evaluate(case, blends=frame).to_frame())[1] for _ in range(5))
        theirs = min(timed(native.score, shares)[1] for _ in range(5))
        rows.append([f"{count:,}", ours, theirs, theirs / ours])
    print_table("Scoring in bulk (best of five)", ["Blends", "coalblend (s)", "XGBoost and PyTorch (s)", "Ratio"], rows)
