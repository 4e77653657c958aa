"""Training, using and explaining predictors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from coalblend.api.request import ScenarioLike, TableLike, saving
from fuels.errors import Code, InputError, listing, suggestion
from fuels.properties import LOAD
from optimizer.options import Listener
from scenarios.files.document import open_document
from scenarios.files.parts import parse_confidence
from scenarios.files.tables import table_source
from scenarios.studies.predictors import Records, predict_rows, training_data
from scenarios.studies.results.models import Explanation, Predictions, Training
from surrogates.card import RecipeName
from surrogates.contributions import contributions
from surrogates.store import check_free, load_model, save_model
lazy from coalblend.render.reports import write_page
lazy from scenarios.formulation.blend_lists import typed_blend
lazy from scenarios.formulation.site import site_of
lazy from scenarios.studies.evaluation import evaluate_list


def train(
    target: str,
    table: TableLike,
    out: str | Path,
    *,
    recipe: RecipeName = "default",
    group: str | None = None,
    inputs: Sequence[str] = (),
    blends: TableLike | None = None,
    assays: TableLike | None = None,
    shift_hours: float = 8.0,
    furnace_limit: float | None = None,
    simulated: bool = False,
    seed: int = 0,
    progress: Listener | None = None,
) -> Training:
    """Fit, validate and save a predictor. Each table is a path, a DataFrame, or a mapping like a scenario's `coals`.

    Args:
        target: `ht`, `idt`, `st`, `ft`, `sox`, `nox`, or any other measured column, such as carbon in ash.
        table: A row for each sample or shift. With `blends` and `assays`, the stack monitor's export.
        out: The model's folder. A model that is already there is kept beside it.
        recipe: `default`, or the papers' own as `paper` or `paper-grid`.
        group: A column whose groups are kept whole in validation.
        inputs: Use exactly these properties.
        blends: The blend log: times, coals and shares.
        assays: The properties of the logged coals.
        shift_hours: Readings are averaged over this long.
        furnace_limit: The °C above which the laboratory's furnace does not go. By default, it is detected.
        simulated: Mark the data, and so the model, as simulated.
        seed: For the splits and the fits.
        progress: Called with what is happening, and the fraction done or None.
    """
    if recipe not in get_args(RecipeName):
        raise InputError(Code.UNKNOWN, f"'{recipe}' is not a recipe.", suggestion(recipe, get_args(RecipeName)))
    if not 0 <= seed < 2**32:
        raise InputError(Code.INVALID, "--seed must not be negative.")
    records = Records(
        table=table_source(table),
        blends=None if blends is None else table_source(blends),
        assays=None if assays is None else table_source(assays),
        group=group,
        shift_hours=shift_hours,
        furnace_limit=furnace_limit,
    )
    data = training_data(target, inputs, records)
    check_free(Path(out))
    try:
        from surrogates.training.train import train as fit
    except ModuleNotFoundError:
        remedy = 'In the checkout, run: pip install ".[train]"'
        raise InputError(Code.UNAVAILABLE, "Training needs the `train` extra.", remedy) from None
    data = replace(data, simulated=data.simulated or simulated)
    trained = fit(data, recipe, keep_inputs=bool(inputs), seed=seed, tell=progress or (lambda message, done: None))
    result = Training(trained.card, "", data.dropped, [*data.notes, *trained.notes])
    with saving(result):
        aside = save_model(Path(out), trained.card, trained.model)
    result.folder = str(out)
    if aside:
        result.notes.append(f"The model that was in {out} is kept as {aside.name}.")
    return result


def predict(model: str | Path, table: TableLike, *, confidence: float | str = 0.9) -> Predictions:
    """Score each row of a table with a model.

    Args:
        model: A folder from `train`, or the name of a shipped model.
        table: Rows whose properties are already those of a blend or a sample.
        confidence: For the margin, or `nominal` for none.
    """
    return predict_rows(load_model(model), table_source(table), parse_confidence(confidence))


def _blended(scenario: ScenarioLike, blend: str | Mapping[str, float], needs: list[str]) -> dict[str, float]:
    properties = evaluate_list(site_of(open_document(scenario).case()), typed_blend(blend))[0].properties
    if absent := [name for name in needs if name not in properties]:
        cause = f"The model needs {listing(absent)}, which this blend's coals lack."
        raise InputError(Code.MISSING, cause, "Add it to the yard.")
    return {name: properties[name] for name in needs}


def explain(
    model: str | Path,
    *,
    scenario: ScenarioLike = None,
    blend: str | Mapping[str, float] | None = None,
    out: str | Path | None = None,
) -> Explanation:
    """Show what a model has learnt, and how far to trust it.

    Args:
        model: A folder from `train`, or the name of a shipped model.
        scenario: Where the blend's coals are. None is the example plant.
        blend: Also give each input's part in the prediction for this blend.
        out: An .html file to write, or a folder for report.html.
    """
    predictor = load_model(model)
    assert predictor.card
    result = Explanation(predictor.card)
    if blend is not None:
        typical = predictor.card.diagnostics.typical
        result.inputs = typical | _blended(scenario, blend, [name for name in predictor.needs if name != LOAD])
        result.typical_value, result.contributions = contributions(predictor, typical, result.inputs)
    if out is not None:
        page = Path(out) if Path(out).suffix.lower() in (".html", ".htm") else Path(out) / "report.html"
        with saving(result):
            write_page(page, result)
        result.page = str(page)
    return result
