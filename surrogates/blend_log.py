"""A plant's blend log and assays, as the properties of what was burnt."""

import re
from dataclasses import dataclass

import numpy as np

from fuels.cells import is_blank, text_of
from fuels.dates import Times
from fuels.errors import InputError, Problems, suggestion
from fuels.ratio import Floats, Ints
from fuels.reader import read_sheet
from fuels.sheet import Sheet, Source
from fuels.words import name_key
from fuels.yard import Yard


@dataclass(frozen=True)
class Burnt:
    """One row for each log entry, in time order. A property is NaN where a coal in the blend lacks it."""

    times: Times
    values: dict[str, Floats]
    totals: Floats  # of the shares as logged


def _entries(log: Sheet, coals: list[str]) -> list[tuple[int, str, float]]:
    """(row, coal, share) from any of three layouts: a column for each coal, a row for each, or numbered pairs."""
    wide = [name for name in coals if name in log.values]
    pairs = [("coal", "share")] if "coal" in log.cells and "share" in log.values else []
    for name in log.cells:
        if number := re.fullmatch(r"coal_?(\d+)", name):
            pairs += [(name, share) for share in log.values if re.fullmatch(rf"(share|ratio|pct)_?{number[1]}", share)]
    if not wide and not pairs:
        raise InputError(
            f"{log.name}: a blend log needs `coal` and `share` columns, or one column for each coal of the assays."
        )
    if problems := [p for name in (*wide, *(share for _, share in pairs)) for p in log.lacking(name, log.faults[name])]:
        raise InputError(*problems)
    entries = [(row, name, share) for name in wide for row, share in enumerate(log.values[name].tolist())]
    for coal, share in pairs:
        cells = zip(log.cells[coal], log.values[share].tolist(), strict=True)
        entries += [(row, text_of(cell), amount) for row, (cell, amount) in enumerate(cells) if not is_blank(cell)]
    return [entry for entry in entries if entry[2] > 0]


def _assay_rows(assays: Sheet) -> dict[str, tuple[Times, Ints]]:
    """For each coal, the dates and rows of its assays, oldest first."""
    if "coal" not in assays.cells:
        raise InputError(*assays.lacking("coal", ()))
    dates, rows = assays.times(), dict[str, list[int]]()
    for row, name in enumerate(assays.texts("coal")):
        rows.setdefault(name_key(name), []).append(row)
    if dates is None:
        if repeated := [own[1] for own in rows.values() if len(own) > 1]:
            raise InputError(
                *(
                    f"{assays.place(row)}: a second assay of this coal. Add a `date` column, or keep one."
                    for row in repeated
                )
            )
        dates = np.zeros(len(assays), "M8[s]")
    ordered = {name: np.array(own)[np.argsort(dates[own], kind="stable")] for name, own in rows.items()}
    return {name: (dates[own], own) for name, own in ordered.items()}


def read_burnt(log_source: Source, assays: Sheet) -> Burnt:
    """Equation 3, with each coal's latest assay at the time, or else its first."""
    history, coals = _assay_rows(assays), list(dict.fromkeys(assays.texts("coal")))
    log = read_sheet(log_source, own_names=coals)
    times, entry_of = np.unique(log.required_times(), return_inverse=True)
    problems, used, strangers = Problems(), [], set()
    for row, coal, share in _entries(log, coals):
        if name_key(coal) in history:
            dates, rows = history[name_key(coal)]
            used.append(
                (entry_of[row], rows[max(np.searchsorted(dates, times[entry_of[row]], side="right") - 1, 0)], share)
            )
        elif coal not in strangers:
            strangers.add(coal)
            problems.append(
                f"{log.table.place(row)}: '{coal}' has no assay in {assays.name}. {suggestion(coal, coals)}"
            )
    problems.raise_any()
    entry, assay, shares = np.array(used).reshape(-1, 3).T
    entry, assay = entry.astype(int), assay.astype(int)
    yard, values = Yard(assays, np.arange(len(assays))), {}
    for name in yard.properties:
        ratio = yard.mixed(name)
        top, bottom = (np.bincount(entry, side[assay] * shares, len(times)) for side in (ratio.top, ratio.bottom))
        values[name] = np.divide(top, bottom, out=np.full(len(times), np.nan), where=bottom > 0)
    return Burnt(times, values, np.bincount(entry, shares, len(times)).astype(float))
