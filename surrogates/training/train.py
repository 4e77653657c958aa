"""From a dataset to a validated model and its card."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from fuels.properties import COLUMNS, FUSION_TEMPERATURES
from fuels.ratio import Floats, Ints
from surrogates.card import Card, Data, RecipeName
from surrogates.evidence import share_seen_by_usgs_ht
from surrogates.models import Boundable
from surrogates.predictor import Predictor
from surrogates.records.dataset import Dataset
from surrogates.training import emissions, fusion
from surrogates.training.diagnostics import diagnostics_of
from surrogates.training.levels import relevelled
from surrogates.training.methods import Method, median_method
from surrogates.training.region import region_of
from surrogates.training.scoring import RISK_SHARES, clearly_better, coverage, covered, margins_from, score
from surrogates.training.splits import Split, families, splits_of

CURVE_FRACTIONS = (0.2, 0.5)
SEEN_TOO_OFTEN = 0.05
FEW_SAMPLES = 1000  # below this, correcting usgs-ht may beat a model of the plant's own


@dataclass(frozen=True)
class Trained:
    """`predicted` holds the held-out predictions of `held`."""

    card: Card
    model: Boundable
    held: Dataset
    predicted: Floats
    notes: list[str]


@dataclass(frozen=True)
class Contest:
    """The best of the `candidates` is saved, and the `rivals` are only compared with it.

    `defaults` are rivals that a plan would use without any training.
    `importance` holds any scores by which the inputs were chosen.
    """

    candidates: list[Method]
    rivals: list[Method] = field(default_factory=list)
    defaults: list[Method] = field(default_factory=list)
    importance: dict[str, dict[str, float]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Entry:
    """How one method did. Only a candidate is also fitted to all rows, and for the learning curve."""

    method: Method
    folds: list[Predictor]
    predicted: Floats
    on_all_rows: Predictor | None = None
    on_fewer_rows: list[Predictor] = field(default_factory=list)


def _fusion_contest(data: Dataset, recipe: RecipeName, splits: list[Split], seed: int) -> Contest:
    base, notes = fusion.shipped_model(data), []
    if base and share_seen_by_usgs_ht(data.values) > SEEN_TOO_OFTEN:
        base, notes = None, ["usgs-ht was fitted to rows of this table, so it cannot be compared on them."]
    shipped = [fusion.untouched(base)] if base else []
    if recipe == "default":
        corrected = [fusion.corrected(base, data)] if base and len(data) < FEW_SAMPLES else []
        return Contest([*shipped, fusion.tuned_network(data, seed), *corrected], notes=notes)
    published, grid_searched, *others = fusion.paper_methods(data, splits, seed)
    if recipe == "paper-grid":
        return Contest([grid_searched], [published, *others], shipped, notes=notes)
    return Contest([published], [grid_searched, *others], shipped, notes=notes)


def _emission_contest(data: Dataset, recipe: RecipeName, splits: list[Split], keep_inputs: bool, seed: int) -> Contest:
    balances = emissions.balance_methods(data)
    if recipe == "default":
        return Contest([emissions.default_method(data, keep_inputs, seed), *balances])
    importance = emissions.paper_importance(data, splits[-1], seed)
    chosen, *others = emissions.paper_methods(data, importance, keep_inputs, seed)
    return Contest([chosen], [*others, *balances[1:]], balances[:1], importance)


def _enter(method: Method, data: Dataset, splits: list[Split], further_sets: list[Ints]) -> _Entry:
    """All of a method's training sets are fitted in one call, which trains their networks side by side."""
    fitted = method.fit([*further_sets, *(rows for rows, _ in splits)])
    further, folds = fitted[: len(further_sets)], fitted[len(further_sets) :]
    held_out = [model.predict(data[rows].values) for model, (_, rows) in zip(folds, splits, strict=True)]
    return _Entry(method, folds, np.concatenate(held_out), next(iter(further), None), further[1:])


def train(
    data: Dataset,
    recipe: RecipeName = "default",
    keep_inputs: bool = False,
    seed: int = 0,
    tell: Callable[[str, float | None], None] = lambda message, done: None,
) -> Trained:
    """With `keep_inputs`, every property of the dataset is an input and none is selected away."""
    data, shifts = relevelled(data)
    splits, validation = splits_of(data, seed=seed)
    tell("Choosing settings", None)
    if data.target in FUSION_TEMPERATURES:
        contest = _fusion_contest(data, recipe, splits, seed)
    else:
        contest = _emission_contest(data, recipe, splits, keep_inputs, seed)
    methods = [*contest.candidates, *contest.rivals, *contest.defaults, median_method(data)]
    largest = np.random.default_rng(seed).permutation(splits[-1][0])
    fewer_rows = [largest[: max(int(fraction * len(largest)), 8)] for fraction in CURVE_FRACTIONS]
    entries = []
    for number, method in enumerate(methods):
        tell(f"Fitting: {method.name}", number / len(methods))
        is_candidate = number < len(contest.candidates)
        entries.append(_enter(method, data, splits, [np.arange(len(data)), *fewer_rows] if is_candidate else []))

    held = data[np.concatenate([rows for _, rows in splits])]
    scores = [score(entry.method.name, held, entry.predicted) for entry in entries]
    best = min(range(len(contest.candidates)), key=lambda number: scores[number].mae)
    winner, baseline = entries[best], entries[-1]
    method, predictor = winner.method, winner.on_all_rows
    assert predictor and isinstance(predictor.model, Boundable)
    folds = [(model, rows) for model, (_, rows) in zip(winner.folds, splits, strict=True)]
    curve = [*zip(winner.on_fewer_rows, fewer_rows, strict=True), (winner.folds[-1], splits[-1][0])]
    diagnostics = diagnostics_of(data, predictor, method.settings, folds, curve, seed)
    diagnostics.importance |= contest.importance
    margins = margins_from(RISK_SHARES[recipe], (held, winner.predicted))
    source = f"{len(data):,} {'simulated rows' if data.simulated else 'rows'} of {data.name}"
    label = COLUMNS[data.target].label if data.target in COLUMNS else data.target
    how = "checked on" if method.name == fusion.UNTOUCHED else "fitted to"
    card = Card(
        target=data.target,
        unit=data.unit,
        kind=predictor.model.kind,
        recipe=recipe,
        description=f"{label}: {method.name}, {how} {source}",
        data=Data(name=data.name, sha256=data.sha256, rows=len(data), simulated=data.simulated),
        inputs=predictor.inputs,
        scale=predictor.scale,
        load_is_gross=data.load_is_gross,
        validation=validation,
        scores=[scores[best], *scores[:best], *scores[best + 1 :]],
        baseline=baseline.method.name,
        beats_baseline=clearly_better(held.errors(winner.predicted), held.errors(baseline.predicted), families(held)),
        margins=margins,
        coverage=[coverage("the held-out rows that sized the margins", *covered(margins, held, winner.predicted))],
        region=method.region_of.region if method.region_of else region_of(data, predictor.needs),
        settings=method.settings,
        diagnostics=diagnostics,
    )
    better = [own for own in scores if own.name in (default.name for default in contest.defaults)]
    better = [own for own in better if own.mae < scores[best].mae]
    notes = [f"This model is worse than {own.name}, which needs no training. Plan with that." for own in better]
    if method.name == fusion.UNTOUCHED:
        notes.append("No model fitted to these rows beat usgs-ht, so that is saved, with margins from these rows.")
    return Trained(card, predictor.model, held, winner.predicted, [*shifts, *contest.notes, *notes])
