"""Training, using and explaining predictors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from coalblend.api.job import ScenarioLike
from fuels.errors import InputError, suggestion
from fuels.formulas import LIGNITIC
from fuels.headings import name_of
from fuels.properties import EMISSIONS
from fuels.reader import read_sheet
from optimizer.clock import Listener
from scenarios.results import Result, optional
from scenarios.schema import parse_confidence, table_source
from surrogates.card import Card
from surrogates.store import check_free, load_model, save_model

RECIPES = ("default", "paper", "paper-grid")


@dataclass(repr=False)
class Training(Result):
    """`dropped` counts what was left out, by reason."""

    card: Card
    folder: str
    dropped: dict[str, int]
    notes: list[str]

    def __repr__(self) -> str:
        return f"Training({self.card.description}; held-out MAE {self.card.scores[0].mae:.4g} {self.card.unit})"


@dataclass
class Predicted:
    """`outside_region` names what lies beyond the training data. `problem` says why there is no value."""

    name: str
    value: float | None
    guarded: float | None
    unit: str
    outside_region: list[str]
    problem: str | None = optional()


@dataclass
class Predictions(Result):
    rows: list[Predicted]
    model: str
    warnings: list[str]

    def __iter__(self) -> Iterator[Predicted]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, row: int) -> Predicted:
        return self.rows[row]

    def to_dict(self) -> Any:
        return super().to_dict()["rows"]


@dataclass(repr=False)
class Explanation(Result):
    """For a blend, `typical_value` plus the `contributions` is the model's prediction, before anchoring."""

    card: Card
    page: str | None = None
    typical_value: float | None = optional()
    inputs: dict[str, float] = field(default_factory=dict)
    contributions: dict[str, float] = field(default_factory=dict)


def train(
    target: str,
    table: Any,
    out: str | Path,
    *,
    recipe: Literal["default", "paper", "paper-grid"] = "default",
    group: str | None = None,
    inputs: Sequence[str] = (),
    blends: Any = None,
    assays: Any = None,
    shift_hours: float = 8.0,
    furnace_limit: float | None = None,
    simulated: bool = False,
    seed: int = 0,
    progress: Listener | None = None,
) -> Training:
    """Fit, validate and save a model of `ht`, `idt`, `st`, `ft`, `sox` or `nox`.

    Each table is a path, a DataFrame, or a mapping like a scenario's `coals`. With `blends` (the blend
    log) and `assays`, `table` is the stack monitor's export.
    """
    from surrogates.blend_log import read_burnt
    from surrogates.dataset import dataset_of
    from surrogates.stack_records import dataset_from_records

    target, raw = name_of(target), blends is not None or assays is not None
    if recipe not in RECIPES:
        raise InputError(f"'{recipe}' is not a recipe. {suggestion(recipe, RECIPES)}")
    if raw and (blends is None or assays is None or target not in EMISSIONS or group):
        raise InputError(
            "Raw records train sox or nox, need both --blends and --assays, and are validated by time, not --group."
        )
    if not 0.1 <= shift_hours <= 744 or not 0 <= seed < 2**32:
        raise InputError("--shift-hours must be from 0.1 to 744, and --seed must not be negative.")
    sheet = read_sheet(table_source(table))
    if raw:
        assayed = read_sheet(table_source(assays), named_rows=True)
        data = dataset_from_records(
            sheet, read_burnt(table_source(blends), assayed), assayed, target, inputs, shift_hours
        )
    else:
        data = dataset_of(sheet, target, inputs, group, furnace_limit)
    check_free(Path(out))
    try:
        from surrogates.training.train import train as fit
    except ModuleNotFoundError:
        raise InputError('Training needs the `train` extra. In the checkout, run: pip install ".[train]"') from None
    data = replace(data, simulated=data.simulated or simulated)
    trained = fit(data, recipe, bool(inputs), seed, progress or (lambda message, done: None))
    aside = save_model(Path(out), trained.card, trained.model)
    kept = [f"The model that was in {out} is kept as {aside.name}."] if aside else []
    return Training(trained.card, str(out), data.dropped, [*data.notes, *sheet.warnings, *kept])


def predict(model: str | Path, table: Any, *, confidence: float | str = 0.9) -> Predictions:
    """One prediction for each row, from properties that are already those of a blend or sample."""
    predictor, sheet = load_model(model), read_sheet(table_source(table), named_rows=True)
    if absent := [
        problem for name in predictor.needs if name not in sheet.values for problem in sheet.lacking(name, ())
    ]:
        raise InputError(*absent)
    columns = {name: sheet.get(name) for name in (*predictor.needs, *LIGNITIC.needs)}
    values, (down, up) = predictor.predict(columns), predictor.guards(parse_confidence(confidence))
    guarded = (down if predictor.unit == "degC" else up)(values, LIGNITIC.of(columns) > 0)
    named = zip(sheet.texts("coal"), sheet.table.lines, values.tolist(), guarded.tolist(), strict=True)
    rows = [Predicted(name or f"row {line}", value, safe, predictor.unit, []) for name, line, value, safe in named]
    for name, flags in predictor.outside(columns).items():
        for row in np.flatnonzero(flags).tolist():
            rows[row].outside_region.append(name)
    for row in np.flatnonzero(np.isnan(values)).tolist():
        causes = [problem for name in predictor.needs for problem in sheet.lacking(name, [row])]
        rows[row] = replace(
            rows[row],
            value=None,
            guarded=None,
            problem=next(iter(causes), f"{sheet.place(row)}: the inputs are all zero."),
        )
    problems = [row.problem for row in rows if row.problem]
    if len(problems) == len(rows):
        raise InputError(*problems[:20])
    return Predictions(rows, predictor.description, [*sheet.warnings, *problems[:20]])


def explain(
    model: str | Path,
    *,
    scenario: ScenarioLike = None,
    blend: str | Mapping[str, float] | None = None,
    out: str | Path | None = None,
) -> Explanation:
    """A model's card, with each input's part in the prediction for a `blend` of a scenario's coals.

    `out` is an .html file, or a folder for report.html.
    """
    from coalblend.api.planning import evaluate
    from coalblend.render.reports import write_page
    from surrogates.contributions import contributions

    predictor = load_model(model)
    assert predictor.card
    result = Explanation(predictor.card)
    if blend is not None:
        properties = evaluate(scenario, blend).properties
        if absent := [name for name in predictor.needs if name not in properties]:
            raise InputError(f"The model needs {', '.join(absent)}, which this blend's coals lack. Add it to the yard.")
        result.inputs = {name: properties[name] for name in predictor.needs}
        result.typical_value, result.contributions = contributions(
            predictor, predictor.card.diagnostics.typical, result.inputs
        )
    if out is not None:
        page = Path(out) if Path(out).suffix.lower() in (".html", ".htm") else Path(out) / "report.html"
        write_page(page, result)
        result.page = str(page)
    return result
