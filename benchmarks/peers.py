"""General-purpose optimisers on the same problem and models, through XGBoost and PyTorch.

Each gets an encoding in which every candidate has at most four coals and allowed shares.
"""

import time
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
import optuna
import pandas as pd
import torch
import xgboost
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.termination.max_time import TimeBasedTermination
from safetensors.torch import load_file

import coalblend
from benchmarks.workload import INPUTS, MAX_COALS, MIN_SHARE, model_files


def sequential(path: Any) -> torch.nn.Sequential:
    state = load_file(path)
    shapes = [state[f"{2 * layer}.weight"].shape for layer in range(len(state) // 2)]
    layers = [part for outputs, inputs in shapes for part in (torch.nn.Linear(inputs, outputs), torch.nn.ReLU())]
    network = torch.nn.Sequential(*layers[:-1])
    network.load_state_dict(state)
    return network.eval()


class Native:
    """Scores dense shares, and notes each time that a cheaper allowed blend turns up."""

    def __init__(self, scenario: dict[str, Any]) -> None:
        self.scenario, self.yard = scenario, scenario["coals"]
        self.trees = xgboost.Booster(model_file=model_files()["ht"])
        self.networks = {gas: sequential(model_files()[gas]) for gas in ("sox", "nox")}
        self.names = ["price", "ash", *INPUTS["nox"]]
        self.table = np.column_stack([self.yard[self.names], self.yard[INPUTS["ht"]].mul(self.yard.ash, axis=0)])
        self.limits = [
            (name, 1 if side == "max" else -1, level)
            for name, sides in scenario["limits"].items()
            for side, level in sides.items()
        ]
        self.restart()

    def restart(self) -> None:
        self.began, self.best, self.found = time.perf_counter(), np.inf, list[tuple[float, np.ndarray]]()
        self.rows = 0  # that each model has scored
        self.costs_by_row: list[tuple[int, float]] = []

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self.began

    def mixed(self, shares: np.ndarray) -> dict[str, np.ndarray]:
        sums = shares @ self.table
        values = dict(zip(self.names, sums.T, strict=False))
        return values | {
            "cost": values["price"] / (4.1868e-3 * values["gcv"]),
            "oxides": sums[:, len(self.names) :] / values["ash"][:, None],
        }

    def predicted(self, values: dict[str, np.ndarray], name: str) -> np.ndarray:
        if name == "ht":
            return self.trees.inplace_predict(values["oxides"])
        with torch.inference_mode():
            points = np.column_stack([values[own] for own in INPUTS[name]]).astype(np.float32)
            return self.networks[name](torch.from_numpy(points)).numpy()[:, 0]

    def measure(self, shares: np.ndarray) -> dict[str, np.ndarray]:
        values = self.mixed(shares)
        return values | {name: self.predicted(values, name) for name in INPUTS}

    def score(self, shares: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
        values = self.measure(shares)
        self.rows += len(shares)
        excess = np.column_stack([sign * (values[name] / level - 1) for name, sign, level in self.limits])
        self.note(shares, np.where((excess <= 0).all(axis=1), values["cost"], np.inf))
        return values, excess

    def note(self, shares: np.ndarray, costs: np.ndarray) -> None:
        if costs.min(initial=np.inf) < self.best:
            self.best = costs.min()
            self.found.append((self.elapsed, shares[costs.argmin()]))
            self.costs_by_row.append((self.rows, self.best))

    def rescored(self, shares: np.ndarray) -> pd.DataFrame:
        """By coalblend's evaluator."""
        return coalblend.evaluate(self.scenario, blends=pd.DataFrame(shares, columns=list(self.yard.coal))).to_frame()

    def trace(self) -> list[tuple[float, float]]:
        """(seconds, cost) of each improvement that survives re-scoring."""
        if not self.found:
            return []
        seconds, shares = zip(*self.found, strict=True)
        scored = self.rescored(np.array(shares))
        return [
            (at, cost)
            for at, cost, allowed in zip(seconds, scored.cost_per_gj, scored.feasible, strict=True)
            if allowed
        ]


def decoded(picks: np.ndarray, weights: np.ndarray, coals: int) -> np.ndarray:
    """Each slot gets the least share and a part of the rest. Slots that pick one coal merge."""
    running = np.rint((100 - MAX_COALS * MIN_SHARE) * np.cumsum(weights, axis=1) / weights.sum(axis=1, keepdims=True))
    shares = np.zeros((len(picks), coals))
    np.add.at(shares, (np.arange(len(picks))[:, None], picks), MIN_SHARE + np.diff(running, prepend=0, axis=1))
    return shares / 100


def with_optuna(sampler: Callable[..., Any]) -> Callable[[Native, float], None]:
    def run(native: Native, seconds: float) -> None:
        coals = len(native.yard)

        def objective(trial: optuna.Trial) -> float:
            picks = [trial.suggest_categorical(f"coal{slot}", range(coals)) for slot in range(MAX_COALS)]
            weights = [trial.suggest_float(f"weight{slot}", 1e-3, 1) for slot in range(MAX_COALS)]
            values, excess = native.score(decoded(np.array([picks]), np.array([weights]), coals))
            for (name, *_), amount in zip(native.limits, excess[0], strict=True):
                trial.set_constraint(name, amount)
            return float(values["cost"][0])

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        optuna.create_study(sampler=sampler(seed=0)).optimize(objective, timeout=seconds)

    return run


class _Blending(Problem):
    def __init__(self, native: Native, objectives: list[str]) -> None:
        super().__init__(
            n_var=2 * MAX_COALS, n_obj=len(objectives), n_ieq_constr=len(native.limits), xl=1e-3, xu=1 - 1e-9
        )
        self.native, self.objectives = native, objectives
        self.by_rank = np.argsort(native.yard.gcv.to_numpy())  # so that a small change picks a like coal

    def shares(self, genes: np.ndarray) -> np.ndarray:
        coals = len(self.by_rank)
        return decoded(self.by_rank[(genes[:, :MAX_COALS] * coals).astype(int)], genes[:, MAX_COALS:], coals)

    def _evaluate(self, genes: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        values, out["G"] = self.native.score(self.shares(genes))
        out["F"] = np.column_stack([values[name] for name in self.objectives])


def pymoo_ga(native: Native, seconds: float, population: int = 400) -> None:
    method = GA(pop_size=population, eliminate_duplicates=False)
    minimize(_Blending(native, ["cost"]), method, TimeBasedTermination(seconds), seed=0)


def pymoo_front(native: Native, seconds: float) -> np.ndarray:
    """Cost and SOx of NSGA-II's final front, re-scored."""
    problem = _Blending(native, ["cost", "sox"])
    genes = minimize(problem, NSGA2(pop_size=400, eliminate_duplicates=False), TimeBasedTermination(seconds), seed=0).X
    scored = native.rescored(problem.shares(np.atleast_2d(genes)))
    return scored.loc[scored.feasible, ["cost_per_gj", "sox"]].to_numpy()


def _every_blend(coals: int) -> Iterator[tuple[list[int], np.ndarray]]:
    for size in range(1, MAX_COALS + 1):
        cuts = np.array(list(combinations(range(1, 100), size - 1)), int)
        counts = np.diff(cuts, prepend=0, append=100, axis=1)
        shares = counts[counts.min(axis=1) >= MIN_SHARE] / 100
        yield from ((list(members), shares) for members in combinations(range(coals), size))


def enumeration(native: Native, seconds: float) -> bool:
    """Every blend, with the models run only on those that pass the cheaper tests. True if it finished."""
    whole = native.table
    for members, shares in _every_blend(len(whole)):
        if native.elapsed > seconds:
            return False
        native.table = whole[members]
        values = native.mixed(shares)
        native.table, keep = whole, np.flatnonzero(values["cost"] < native.best)
        for name, sign, level in sorted(native.limits, key=lambda limit: (limit[0] == "ht", limit[0] in INPUTS)):
            if len(keep):
                own = (
                    native.predicted({key: column[keep] for key, column in values.items()}, name)
                    if name in INPUTS
                    else values[name][keep]
                )
                keep = keep[sign * (own - level) <= 0]
        dense = np.zeros((len(keep), len(whole)))
        dense[:, members] = shares[keep]
        native.note(dense, values["cost"][keep])
    return True


HEURISTICS = {
    "Optuna TPE": with_optuna(optuna.samplers.TPESampler),
    "Optuna NSGA-II": with_optuna(optuna.samplers.NSGAIISampler),
    "pymoo GA": pymoo_ga,
}
