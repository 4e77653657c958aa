"""From a dataset to a validated model and its card."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fuels.properties import COLUMNS, FUSION_TEMPERATURES
from fuels.ratio import Floats
from surrogates.card import Card, Data
from surrogates.dataset import Dataset
from surrogates.models import Boundable
from surrogates.predictor import Predictor
from surrogates.training import emissions, fusion
from surrogates.training.diagnostics import diagnostics_of
from surrogates.training.methods import Method, median_method
from surrogates.training.region import region_of
from surrogates.training.scoring import clearly_better, coverage, covered, margins_from, score
from surrogates.training.splits import Split, families, splits_of

RecipeName = Literal["default", "paper", "paper-grid"]
CURVE_FRACTIONS = (0.2, 0.5)
FEW_SAMPLES = 1000  # below this, correcting usgs-ht may beat a model of the plant's own


@dataclass(frozen=True)
class Trained:
    """`predicted` holds the held-out predictions of `held`."""

    card: Card
    model: Boundable
    held: Dataset
    predicted: Floats


def _methods(
    data: Dataset, recipe: RecipeName, splits: list[Split], keep_inputs: bool, seed: int
) -> tuple[list[Method], list[Method], dict]:
    """Those that may be saved, those only compared with, and any importance used to choose inputs."""
    if data.target in FUSION_TEMPERATURES:
        if recipe != "default":
            methods = fusion.paper_methods(data, splits, seed)
            return [methods.pop(recipe == "paper-grid")], methods, {}
        corrected = fusion.corrected_usgs(data) if len(data) < FEW_SAMPLES else None
        return [fusion.tuned_network(data, seed), *filter(None, [corrected])], [], {}
    if recipe != "default":
        importance = emissions.paper_importance(data, splits[-1], seed)
        first, *others = emissions.paper_methods(data, importance, keep_inputs, seed)
        return [first], [*others, *emissions.balance_methods(data)], importance
    balances = emissions.balance_methods(data)  # the bare balance is a ceiling, so only the scaled one competes
    return [emissions.default_method(data, keep_inputs, seed), *balances[1:]], balances[:1], {}


def train(
    data: Dataset,
    recipe: RecipeName = "default",
    keep_inputs: bool = False,
    seed: int = 0,
    tell: Callable[[str, float | None], None] = lambda message, done: None,
) -> Trained:
    """With `keep_inputs`, every property of the dataset is an input and none is selected away."""
    splits, validation = splits_of(data, seed=seed)
    tell("Choosing settings", None)
    candidates, rivals, importance = _methods(data, recipe, splits, keep_inputs, seed)
    methods = [*candidates, *rivals, median_method(data)]
    largest = np.random.default_rng(seed).permutation(splits[-1][0])
    smaller = [largest[: max(int(fraction * len(largest)), 8)] for fraction in CURVE_FRACTIONS]
    fold_rows, held_rows = zip(*splits, strict=True)
    held, fitted, predictions = data[np.concatenate(held_rows)], list[list[Predictor]](), []
    for number, method in enumerate(methods):
        tell(f"Fitting: {method.name}", number / len(methods))
        whole = [np.arange(len(data)), *smaller] * (number < len(candidates))
        fitted.append(method.fit([*whole, *fold_rows]))
        folds = zip(fitted[-1][len(whole) :], held_rows, strict=True)
        predictions.append(np.concatenate([model.predict(data[rows].values) for model, rows in folds]))

    scores = [score(method.name, held, predicted) for method, predicted in zip(methods, predictions, strict=True)]
    best = min(range(len(candidates)), key=lambda number: scores[number].mae)
    method, predicted, (predictor, *others) = methods[best], predictions[best], fitted[best]
    assert isinstance(predictor.model, Boundable)
    curve = [*zip(others, smaller, strict=False), (others[-1], fold_rows[-1])]
    diagnostics = diagnostics_of(
        data, predictor, method.settings, list(zip(others[len(smaller) :], held_rows, strict=True)), curve, seed
    )
    diagnostics.importance |= importance
    margins = margins_from(recipe, (held, predicted))
    source = f"{len(data):,} {'simulated ' * data.simulated}rows of {data.name}"
    card = Card(
        target=data.target,
        unit=data.unit,
        kind=predictor.model.kind,
        recipe=recipe,
        description=f"{COLUMNS[data.target].label}: {method.name}, fitted to {source}",
        data=Data(name=data.name, sha256=data.sha256, rows=len(data), simulated=data.simulated),
        inputs=predictor.inputs,
        scale=predictor.scale,
        validation=validation,
        scores=[scores[best], *scores[:best], *scores[best + 1 :]],
        baseline=methods[-1].name,
        beats_baseline=clearly_better(held.errors(predicted), held.errors(predictions[-1]), families(held)),
        margins=margins,
        coverage=[coverage("the held-out rows that sized the margins", *covered(margins, held, predicted))],
        region=method.region_of.region if method.region_of else region_of(data, predictor.needs),
        settings=method.settings,
        diagnostics=diagnostics,
    )
    return Trained(card, predictor.model, held, predicted)
