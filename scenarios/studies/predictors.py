"""Training a predictor on a plant's tables, and using it on others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuels.errors import Code, Fault, InputError, once_each, raise_any
from fuels.formulas import LIGNITIC
from fuels.properties import FUSION_TEMPERATURES
from fuels.sheets.headings import name_of
from fuels.sheets.reader import read_sheet
from fuels.sheets.source import Source
from scenarios.studies.results.models import Predicted, Predictions
from surrogates.predictor import Predictor
from surrogates.records.dataset import Dataset, dataset_of, target_name
lazy from surrogates.records.blend_log import read_burnt
lazy from surrogates.records.stack import dataset_from_records

LISTED_PROBLEMS = 20


@dataclass(frozen=True, kw_only=True)
class Records:
    """What to learn from: a ready `table` or, with `blends` and `assays`, a stack monitor's export."""

    table: Source
    blends: Source | None
    assays: Source | None
    group: str | None
    shift_hours: float
    furnace_limit: float | None


def training_data(target: str, inputs: Sequence[str], records: Records) -> Dataset:
    """Its notes include the warnings about the tables."""
    if records.blends is None and records.assays is None:
        sheet = read_sheet(records.table)
        data = dataset_of(sheet, target_name(sheet, target), inputs, records.group, records.furnace_limit)
        return replace(data, notes=(*data.notes, *sheet.warnings))
    if records.blends is None or records.assays is None or records.group:
        cause = "Raw records need both --blends and --assays, and are validated by time, not --group."
        raise InputError(Code.INVALID, cause)
    if name_of(target) in FUSION_TEMPERATURES:
        raise InputError(Code.INVALID, "A fusion temperature is trained on a table of ash analyses, not raw records.")
    if not 0.1 <= records.shift_hours <= 744:
        raise InputError(Code.INVALID, "--shift-hours must be from 0.1 to 744.")
    stack, assays = read_sheet(records.table), read_sheet(records.assays, named_rows=True)
    burnt = read_burnt(records.blends, assays)
    data = dataset_from_records(stack, burnt, assays, target_name(stack, target), inputs, records.shift_hours)
    return replace(data, notes=(*stack.warnings, *burnt.warnings, *assays.table.warnings))


def predict_rows(predictor: Predictor, source: Source, confidence: float | None) -> Predictions:
    sheet = read_sheet(source, named_rows=True)
    raise_any([sheet.why_absent(name) for name in predictor.needs if name not in sheet])
    columns = {name: sheet[name] for name in (*predictor.needs, *LIGNITIC.needs)}
    values = predictor.predict(columns)
    guarded = values
    if confidence and predictor.error:
        predictor.error.check(confidence)
        sign = -1.0 if predictor.unit == "degC" else 1.0
        guarded = predictor.error.guarded(sign, confidence, values, LIGNITIC.of(columns) > 0)
    named = zip(sheet.texts("coal"), sheet.table.rows, values.tolist(), guarded.tolist(), strict=True)
    rows = [Predicted(name or f"row {row + 1}", value, safe, predictor.unit, []) for name, row, value, safe in named]
    for name, flags in predictor.outside(columns).items():
        for row in np.flatnonzero(flags).tolist():
            rows[row].outside_region.append(name)
    faults = []
    for row in np.flatnonzero(np.isnan(values)).tolist():
        all_zero = Fault(Code.IMPOSSIBLE, "the inputs are all zero.", place=sheet.place(row))
        faults.append(next(iter(sheet.lacking(predictor.needs, [row])), all_zero))
        rows[row] = replace(rows[row], value=None, guarded=None, problem=str(faults[-1]))
    distinct = once_each(faults)[:LISTED_PROBLEMS]
    raise_any(distinct if len(faults) == len(rows) else [])
    return Predictions(rows, predictor.description, [*sheet.warnings, *map(str, distinct)], sheet.table.grid.title)
