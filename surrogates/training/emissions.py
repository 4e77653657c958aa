"""Recipes for SOx, NOx and anything else that is measured as the plant runs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance
from xgboost import XGBRegressor

from fuels.ratio import Floats, Ints
from surrogates.networks import Network
from surrogates.predictor import Predictor
from surrogates.records.dataset import Dataset
from surrogates.training.balance import balance_of, times_balance
from surrogates.training.methods import Method, Settings, columns, library_method, on_plain_inputs
from surrogates.training.splits import Split, inner_splits
from surrogates.training.torch_fit import Job, Recipe, fit_networks

IMPORTANCE_CUT = 0.1
_PAPER = partial(Recipe, steps=3000, learning_rate=0.003, knee=100.0, batch=32, robust_scaler=True)  # squared loss
PAPER_NETWORKS = {
    "D1": _PAPER((15, 30, 60, 30, 15, 5), weight_decay=0.01, dropout=0.2),
    "D2": _PAPER((9, 18, 36, 18, 9, 9)),  # with no decay, AdamW is Adam
    "D3": _PAPER((15, 30, 60, 30, 15, 5), weight_decay=0.01),
}
PAPER_CHOICE = {"sox": "D2", "nox": "D3"}
PAPER_XGBOOST = {"XG1": (100, 7), "XG2": (50, 7), "XG3": (50, 5)}  # trees, depth
PAPER_FORESTS = {"RF1": (200, 8, 8), "RF2": (100, 8, 4), "RF3": (100, 4, 2)}  # trees, leaf, depth

MEMBERS = 4
MOST_INPUTS = 7
CORRECTION = Recipe(hidden=(12,), steps=800, learning_rate=0.02, weight_decay=0.15, knee=0.2)


def balance_methods(data: Dataset) -> list[Method]:
    balance = balance_of(data)
    if balance is None or not balance.bottom:
        return []

    def times(factor: float) -> Predictor:
        return times_balance(balance, factor, data.unit)

    ratios = data.measured / balance.of(data.values)
    return [
        Method("sulfur balance, no capture", lambda sets: [times(1.0) for _ in sets], {}),
        Method(
            "sulfur balance × its median ratio",
            lambda sets: [times(float(np.median(ratios[rows]))) for rows in sets],
            {},
        ),
    ]


def _useful_inputs(data: Dataset, target: Floats, rows: Ints, seed: int) -> list[str]:
    """Add inputs while a quadratic fit keeps gaining on rows that it has not seen."""
    splits, logs = inner_splits(data, rows, 5, seed), np.log(target) if data.is_relative else target

    def error(names: list[str]) -> float:
        scaled = columns(data.values, names)
        scaled = (scaled - scaled[rows].mean(axis=0)) / (scaled[rows].std(axis=0) + 1e-12)
        first, second = np.triu_indices(len(names))
        terms = np.column_stack([np.ones(len(scaled)), scaled, 0.3 * scaled[:, first] * scaled[:, second]])
        misses = []
        for train, held in splits:
            damping = np.diag([0.0] + [2.0] * (terms.shape[1] - 1))
            weights = np.linalg.solve(terms[train].T @ terms[train] + damping, terms[train].T @ logs[train])
            misses.append(abs(terms[held] @ weights - logs[held]))
        return float(np.concatenate(misses).mean())

    chosen, best = list[str](), np.inf
    while len(chosen) < min(MOST_INPUTS, len(data.values)):
        score, name = min((error([*chosen, name]), name) for name in data.values if name not in chosen)
        if score > 0.993 * best:
            break
        chosen, best = [*chosen, name], score
    return [name for name in data.values if name in chosen]


def _averaged(members: Sequence[Network]) -> Network:
    """Networks with one hidden layer, side by side."""
    hidden, output = zip(*(member.layers for member in members), strict=True)
    return Network(
        [
            (np.vstack([weight for weight, _ in hidden]), np.concatenate([bias for _, bias in hidden])),
            (np.hstack([weight for weight, _ in output]) / len(members), np.mean([bias for _, bias in output], axis=0)),
        ]
    )


def default_method(data: Dataset, keep_inputs: bool, seed: int) -> Method:
    """Small networks, each stopped early on its own fold and then averaged. For SOx they scale the balance."""
    balance, settings = balance_of(data), Settings()
    target = data.measured / (balance.of(data.values) if balance else 1.0)

    def fit(sets: Sequence[Ints]) -> list[Predictor]:
        inputs = [list(data.values) if keep_inputs else _useful_inputs(data, target, rows, seed) for rows in sets]
        jobs = [
            Job(columns(data.values, names), train, watch)
            for names, rows in zip(inputs, sets, strict=True)
            for train, watch in inner_splits(data, rows, MEMBERS, seed)
        ]
        members = fit_networks(jobs, target, data.at_least, CORRECTION, seed)
        settings["inputs"] = ", ".join(inputs[0])
        return [
            replace(
                on_plain_inputs(_averaged(members[at * MEMBERS : (at + 1) * MEMBERS]), names, data.unit), scale=balance
            )
            for at, names in enumerate(inputs)
        ]

    return Method("learnt correction to the sulfur balance" if balance else "averaged small networks", fit, settings)


def _boosted(trees: int, depth: int, seed: int) -> XGBRegressor:
    return XGBRegressor(
        n_estimators=trees, max_depth=depth, learning_rate=0.08, gamma=0, subsample=0.75, random_state=seed
    )


def _forest(trees: int, leaf: int, depth: int, seed: int) -> RandomForestRegressor:
    return RandomForestRegressor(trees, min_samples_leaf=leaf, min_samples_split=8, max_depth=depth, random_state=seed)


def paper_importance(data: Dataset, split: Split, seed: int) -> dict[str, dict[str, float]]:
    """The fall in held-out R² when each property is shuffled."""
    (train, held), table, scores = split, data.table, {}
    for name, estimator in (
        ("XGBoost", _boosted(*PAPER_XGBOOST["XG1"], seed)),
        ("random forest", _forest(*PAPER_FORESTS["RF1"], seed)),
    ):
        estimator.fit(table[train], data.measured[train])
        falls = permutation_importance(estimator, table[held], data.measured[held], random_state=seed).importances_mean
        scores[f"selection by {name} (fall in R²)"] = dict(zip(data.values, np.nan_to_num(falls).tolist(), strict=True))
    return scores


def paper_methods(data: Dataset, importance: dict[str, dict[str, float]], keep_inputs: bool, seed: int) -> list[Method]:
    """The first is the paper's choice for the target, and the one that is saved."""
    weight = {name: max(scores[name] for scores in importance.values()) for name in data.values}
    # With sulfur alone, an optimizer picks wet coals, whose SO2 the model then understates.
    balance = balance_of(data)
    essential = balance.needs if balance else []
    kept = data.values if keep_inputs else essential
    names = [name for name in data.values if name in kept or weight[name] > IMPORTANCE_CUT]
    names = names or [max(weight, key=weight.__getitem__)]
    points = columns(data.values, names)

    def network(label: str) -> Method:
        def fit(sets: Sequence[Ints]) -> list[Predictor]:
            models = fit_networks(
                [Job(points, rows) for rows in sets], data.measured, data.at_least, PAPER_NETWORKS[label], seed
            )
            return [on_plain_inputs(model, names, data.unit) for model in models]

        return Method(f"network {label}", fit, {"inputs": ", ".join(names)})

    chosen = PAPER_CHOICE.get(data.target, "D3")
    return [
        *(network(label) for label in sorted(PAPER_NETWORKS, key=lambda label: label != chosen)),
        *(library_method(label, data, names, partial(_boosted, *own, seed)) for label, own in PAPER_XGBOOST.items()),
        *(library_method(label, data, names, partial(_forest, *own, seed)) for label, own in PAPER_FORESTS.items()),
    ]
