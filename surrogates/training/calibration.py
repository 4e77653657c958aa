"""Re-levelling a model on what a plant measured, with new margins. Nothing is fitted, so it needs no torch."""

from dataclasses import replace

import numpy as np

from fuels.errors import Code, InputError
from fuels.ratio import Floats
from surrogates.card import Card, Data, Level
from surrogates.drift import control_chart, levels_between, residuals_of, steps_in
from surrogates.models import Boundable
from surrogates.predictor import Predictor
from surrogates.records.dataset import Dataset
from surrogates.training.balance import balance_of, times_balance
from surrogates.training.diagnostics import diagnostics_of
from surrogates.training.scoring import RISK_SHARES, coverage, covered, margins_from, score

FEWEST_ROWS = 10  # for margins at 90 %
ENOUGH_ROWS = 50  # with fewer, the old margins must hold too
BEFORE = "on the burns, before re-levelling"
AFTER = "on the burns, re-levelled"


def balance_as_model(data: Dataset) -> Predictor:
    balance = balance_of(data)
    if balance is None:
        raise InputError(Code.MISSING, "it needs each blend's sulfur.")
    return replace(times_balance(balance, 1.0, data.unit), description="SOx: the sulfur balance")


def _levels(data: Dataset, residuals: Floats) -> tuple[Floats, int]:
    """For each row, and the first row of the latest level. The rows are in time order."""
    assert data.times is not None
    days = data.times.astype("M8[D]").astype(np.int64)
    step_days = [step.day for step in steps_in(days, residuals, data.is_relative)]
    alarm = control_chart(days, residuals, data.is_relative).standing
    if not step_days and alarm and alarm.began > days[0]:
        step_days = [alarm.began]
    return levels_between(days, residuals, step_days), int(np.searchsorted(days, max(step_days, default=days[0])))


def calibrated(predictor: Predictor, data: Dataset, predicted: Floats) -> tuple[Card, Boundable, Level]:
    """The new card, the model, and the change of level. `predicted` is what plans said of the rows."""
    old, model, is_relative = predictor.card, predictor.model, data.is_relative
    if not isinstance(model, Boundable):
        raise InputError(Code.UNSUPPORTED, "a Python function cannot be saved as a model.")
    if len(data) < FEWEST_ROWS:
        raise InputError(Code.MISSING, f"it needs {FEWEST_ROWS} measured periods, and there are {len(data)}.")
    residuals = residuals_of(data.measured, predicted, is_relative)
    levels, latest = _levels(data, residuals)
    assert data.times is not None
    recent_days = len(np.unique(data.times[latest:]))
    errors = (residuals - levels) * np.sqrt(1 + 1 / recent_days + 1 / len(data))  # the level is in doubt too
    levelled = data.measured * np.exp(-errors) if is_relative else data.measured - errors
    margins = margins_from(old.margins.risk_share if old else RISK_SHARES["default"], (data, levelled))
    if old:
        keeps_old = len(data) < ENOUGH_ROWS and old.margins.relative == is_relative
        samples = [*margins.samples, *(old.margins.samples if keeps_old else ())]
        margins = margins.model_copy(update={"samples": samples, "mixing": old.margins.mixing})
    change = Level(gain=float(np.exp(levels[-1]))) if is_relative else Level(shift=float(levels[-1]))
    level = Level(gain=predictor.level.gain * change.gain, shift=predictor.level.shift * change.gain + change.shift)
    rows = f"{len(data):,} {'simulated periods' if data.simulated else 'periods'} of {data.name}"
    every_row = [(replace(predictor, level=level), np.arange(len(data)))]
    after, before = score(AFTER, data, levelled), score(BEFORE, data, predicted)
    card = Card(
        target=data.target,
        unit=data.unit,
        kind=model.kind,
        recipe=old.recipe if old else "default",
        description=f"{predictor.description.partition('; re-levelled')[0]}; re-levelled on {rows}",
        data=Data(name=data.name, sha256=data.sha256, rows=len(data)) if old is None else old.data.model_copy(),
        inputs=predictor.inputs,
        scale=predictor.scale,
        level=level,
        load_is_gross=old is not None and old.load_is_gross,
        validation=old.validation if old else f"on {rows}, each against the level of its time",
        scores=[*(own for own in (old.scores if old else ()) if own.name not in (AFTER, BEFORE)), after, before],
        baseline=old.baseline if old else BEFORE,
        beats_baseline=old.beats_baseline if old else after.mae < before.mae,
        margins=margins,
        coverage=[coverage("the periods that sized the margins", *covered(margins, data, levelled))],
        region=predictor.region,
        settings=old.settings if old else {},
        diagnostics=old.diagnostics if old else diagnostics_of(data, every_row[0][0], {}, every_row, every_row, 0),
    )
    card.data.simulated |= data.simulated
    return card, model, change
