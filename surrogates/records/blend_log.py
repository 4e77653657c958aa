"""A plant's blend log and assays, as the properties of what was burnt."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fuels.errors import Code, Fault, Faults, InputError, Place, raise_any, suggestion
from fuels.ratio import Floats, Ints
from fuels.sheets.blend_layouts import amounts_in
from fuels.sheets.dates import Times
from fuels.sheets.reader import read_sheet
from fuels.sheets.sheet import Sheet
from fuels.sheets.source import Source
from fuels.sheets.yards import yard_of
from fuels.words import name_key
from surrogates.records.monitors import check_one_series


@dataclass(frozen=True)
class Burnt:
    """One row for each log entry, in time order. A property is NaN where a coal in the blend lacks it."""

    times: Times
    values: dict[str, Floats]
    totals: Floats  # of the shares as logged
    warnings: list[str]


def _entries(log: Sheet, coals: list[str]) -> pd.DataFrame:
    """`row`, `coal` and `share`."""
    amounts = amounts_in(log, coals)
    if not amounts:
        remedy = "It needs `coal` and `share` columns, or one column for each coal of the assays."
        raise InputError(Code.MISSING, "is not a blend log.", remedy, Place(log.name))
    raise_any([fault for own in amounts for fault in log.faults(own.column)])
    parts = [pd.DataFrame({"coal": own.coals, "share": log[own.column]}) for own in amounts]
    entries = pd.concat(parts).rename_axis("row").reset_index()
    return entries[(entries.coal != "") & (entries.share > 0)]


def _assay_dates(assays: Sheet) -> pd.DataFrame:
    """`key`, `time` and `assay`, the row. A coal's first assay also stands for the time before it."""
    if "coal" not in assays.cells:
        raise InputError.of([assays.why_absent("coal")])
    dates = assays.times()
    table = pd.DataFrame({"key": map(name_key, assays.texts("coal")), "assay": range(len(assays))})
    if dates is None:
        second = Fault(Code.CONFLICT, "a second assay of this coal.", "Add a `date` column, or keep one.")
        raise_any([second.at(assays.place(row)) for row in table.assay[table.key.duplicated()]])
    table["time"] = np.zeros(len(assays), "M8[s]") if dates is None else dates
    table = table.sort_values("time", kind="stable")
    table.loc[~table.key.duplicated(), "time"] = np.datetime64("1700-01-01", "s")
    return table.dropna().sort_values("time", kind="stable")


def _blended(assays: Sheet, entry: Ints, assay: Ints, shares: Floats, entries: int) -> dict[str, Floats]:
    yard, values = yard_of(assays), {}
    for name in yard.properties:
        ratio = yard.mixed(name)
        top, bottom = (np.bincount(entry, side[assay] * shares, entries) for side in (ratio.top, ratio.bottom))
        values[name] = np.divide(top, bottom, out=np.full(entries, np.nan), where=bottom > 0)
    return values


def read_burnt(log_source: Source, assays: Sheet) -> Burnt:
    """Each entry is mixed from its coals' latest assays at the time."""
    dated, coals = _assay_dates(assays), list(dict.fromkeys(assays.texts("coal")))
    log = read_sheet(log_source, own_names=coals)
    check_one_series(log)
    times, entry_of = np.unique(log.required_times(), return_inverse=True)
    entries = _entries(log, coals)
    entries = entries.assign(entry=entry_of[entries.row], key=entries.coal.map(name_key).astype(dated.key.dtype))
    faults = Faults()
    for stranger in entries[~entries.key.isin(dated.key)].drop_duplicates("coal").itertuples():
        cause = f"'{stranger.coal}' has no assay in {assays.name}."
        faults.add(Code.UNKNOWN, cause, suggestion(stranger.coal, coals), log.table.place(stranger.row))
    faults.raise_any()
    entries = entries.assign(time=times[entries.entry]).sort_values("time", kind="stable")
    used = pd.merge_asof(entries, dated, on="time", by="key")
    entry, shares = used.entry.to_numpy(), used.share.to_numpy()
    values = _blended(assays, entry, used.assay.to_numpy(int), shares, len(times))
    return Burnt(times, values, np.bincount(entry, shares, len(times)).astype(float), log.table.warnings)
