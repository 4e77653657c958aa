"""Models given as Python functions: how many rows a search sends to them."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import coalblend
from benchmarks.single import CLOSE, FIRST_SEED
from benchmarks.workload import INPUTS, print_table, scenario, timed

COALS, YARDS = 30, 5


def _with_functions(native: Any, names: list[str], optimum: float) -> str:
    """The rows sent to the busiest function in all, and how the plan ended."""
    rows = Counter[str]()

    def function(name: str) -> Callable[[np.ndarray], np.ndarray]:
        def predict(points: np.ndarray) -> np.ndarray:
            rows[name] += len(points)
            return native.predicted({"oxides": points, **dict(zip(INPUTS[name], points.T, strict=True))}, name)

        return predict

    functions = {name: {"function": function(name), "inputs": INPUTS[name]} for name in names}
    plan, seconds = timed(coalblend.plan, native.scenario | {"models": native.scenario["models"] | functions})
    return f"{max(rows.values()):,} ({100 * abs(plan.cost_per_gj / optimum - 1):.2f} %, {seconds:.1f} s)"


def _with_peer(native: Any, run: Callable[[Any, float], None], seconds: float, optimum: float) -> str:
    """The rows until it came close or, if it never did, all that it sent."""
    native.restart()
    run(native, seconds)
    rows = next((rows for rows, cost in native.costs_by_row if cost <= optimum * (1 + CLOSE)), None)
    return f"{rows:,}" if rows else f"Over {native.rows:,} ({100 * (native.best / optimum - 1):.2f} %)"


def black_boxes() -> None:
    from benchmarks.peers import HEURISTICS, Native, pymoo_ga

    peers = {
        "pymoo GA": (partial(pymoo_ga, population=100), 4.0),
        "Optuna NSGA-II": (HEURISTICS["Optuna NSGA-II"], 8.0),
        "Optuna TPE": (HEURISTICS["Optuna TPE"], 4.0),
    }
    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + YARDS):
        native = Native(scenario(COALS, seed))
        optimum = coalblend.plan(native.scenario).cost_per_gj
        ours = [_with_functions(native, names, optimum) for names in (["ht"], list(INPUTS))]
        rows.append([seed, *ours, *(_with_peer(native, run, seconds, optimum) for run, seconds in peers.values())])
    headers = ["Yard", "coalblend, HT as a function", "All three as functions", *peers]
    print_table("Rows sent to a function, to come within 0.1 % on 30 coals", headers, rows)
