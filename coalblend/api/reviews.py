"""Reviewing what was burnt, and re-levelling the models on what was measured."""

import re
import threading
from pathlib import Path

from coalblend.api.request import Coals, Request, ScenarioLike, Settings, TableLike, saving
from fuels.errors import Code, InputError
from fuels.sheets.reader import read_sheet
from optimizer.options import Listener, Method
from scenarios.files.tables import table_source
from scenarios.formulation.forecasts import Learnt, SulfurBalance
from scenarios.formulation.review.occasions import review_of
from scenarios.formulation.site import site_of
from scenarios.runs.history import history_of
from scenarios.runs.store import check_unused
from scenarios.studies.results.reviews import Calibration, Review
from scenarios.studies.review.drift import Series, series_of
from scenarios.studies.review.study import make_review
from surrogates.store import save_model
lazy from surrogates.training.calibration import balance_as_model, calibrated


def _calibration(series: Series, folder: Path) -> Calibration:
    forecaster, data = series.forecaster, series.data
    try:
        if isinstance(forecaster, Learnt):
            card, model, change = calibrated(forecaster.predictor, data, series.predicted)
        elif isinstance(forecaster, SulfurBalance):
            balance = balance_as_model(data)
            card, model, change = calibrated(balance, data, balance.predict(data.values))
            change.gain *= float((balance.predict(data.values) / series.predicted).mean())
        else:
            return Calibration(reason="a mean of measured values is no model that could be saved.")
    except InputError as error:
        return Calibration(reason=str(error))
    check_unused(folder)
    save_model(folder, card, model)
    return Calibration(folder=str(folder), gain=change.gain, shift=change.shift)


def review(
    scenario: ScenarioLike,
    burns: TableLike,
    *,
    runs: str | Path | None = None,
    surveys: TableLike | None = None,
    calibrate: str | Path | None = None,
    coals: Coals | None = None,
    models: Settings = None,
    case: str | None = None,
    set: Settings = None,
    time_limit: float | None = None,
    seed: int | None = None,
    method: Method | None = None,
    threads: int | None = None,
    out: str | Path | None = None,
    progress: Listener | None = None,
    cancel: threading.Event | None = None,
) -> Review:
    """Set what was burnt against the plans and the best blends. The other parameters are those of `plan`.

    Args:
        burns: A table with a date, the tonnes or shares of each coal, and any measured values.
        runs: The folder of the morning's runs, which give each day's plan and each day's yard.
        surveys: A table of date, coal and tonnes, to check the book stock against.
        calibrate: A folder in which to save each measured figure's model, re-levelled and with new margins.
        time_limit: For each period's best blend.
    """
    request = Request(
        scenario=scenario, coals=coals, models=models, case=case, set=set, time_limit=time_limit, seed=seed,
        method=method, threads=threads, out=out, progress=progress, cancel=cancel,
    )  # fmt: skip
    site, warnings = site_of(request.input), list[str]()
    sources = [table_source(table) for table in (burns, surveys) if table is not None]
    setup = review_of(site, sources[0], history_of(None if runs is None else Path(runs), case, warnings))
    surveyed = None if surveys is None else read_sheet(sources[1], named_rows=True, ton=site.yard.origin.ton)
    if calibrate is not None:
        names = setup.sheet.measured.keys() & site.forecasters.keys()
        if not names:
            cause = f"{setup.sheet.table.sheet.name} has no measurement of anything that a model predicts."
            raise InputError(Code.MISSING, cause, "To calibrate, add a column such as SOx (ppm).")
        for name in names:
            check_unused(Path(calibrate, name))
    with request.solving() as options:
        result = make_review(setup, surveyed, options)
    result.warnings += warnings
    if calibrate is not None and not result.interrupted:
        with saving(result):
            result.calibrated = {
                name: _calibration(series, Path(calibrate, re.sub(r"\W+", "-", name)))
                for name, series in series_of(setup, result.periods, with_inputs=True).items()
            }
    request.save("review", result, site, tables=[source.file for source in sources])
    return result
