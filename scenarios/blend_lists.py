"""Blends that a planner types or lists in a table."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fuels.errors import InputError, Problems, suggestion
from fuels.grid import is_frame
from fuels.ratio import Floats
from fuels.reader import read_sheet
from fuels.sheet import Sheet, Source
from fuels.words import name_key

SUM_TOLERANCE = 0.002  # thirds typed as 33.3 still pass
_PAIR = re.compile(r"\s*[,;]?\s*(.+?)\s*=\s*(-?\d+(?:[.,]\d+)?|\.\d+)\s*%?\s*(?=[,;]|$)")


@dataclass(frozen=True)
class BlendList:
    """Each row of `shares[blend, coal]` totals 100 or one."""

    coals: list[str]
    shares: Floats
    labels: list[str] | None = None


def _checked(blends: BlendList, place: Callable[[int], str]) -> BlendList:
    """Percents, or fractions of one."""
    totals = np.einsum("bc->b", blends.shares)  # not through BLAS, whose idle threads would spin on ours
    wrong = ~((abs(totals / 100 - 1) <= SUM_TOLERANCE) | (abs(totals - 1) <= SUM_TOLERANCE))
    problems = [
        f"{place(row)}: the shares total {totals[row]:g}, not 100. Correct them." for row in np.flatnonzero(wrong)[:20]
    ]
    if blends.shares.min(initial=0) < 0:
        problems += [
            f"{place(row)}: a share is negative. Correct it."
            for row in np.flatnonzero((blends.shares < 0).any(axis=1))[:20]
        ]
    if len(set(map(name_key, blends.coals))) < len(blends.coals):
        problems.append(f"{place(0)}: a coal is named twice. Give each one share.")
    if problems:
        raise InputError(*problems)
    return blends


def typed_blend(blend: str | Mapping[str, float]) -> BlendList:
    """From "A=40,B=60" or a mapping."""
    try:
        if isinstance(blend, str) and _PAIR.sub("", blend).strip(" ,;"):
            raise ValueError
        pairs = _PAIR.findall(blend) if isinstance(blend, str) else list(blend.items())
        shares = np.array([[float(str(share).replace(",", ".")) for _, share in pairs]])
    except ValueError:
        raise InputError(f'The blend "{blend}" is not understood. Write it like "Hunter=40,Borneo=60".') from None
    return _checked(BlendList([str(coal) for coal, _ in pairs], shares), lambda _: "The blend")


def blends_in(sheet: Sheet, coals: Sequence[str]) -> BlendList:
    """A table with one column for each coal, where an empty cell is a coal left out."""
    problems, named = Problems(), [name for name in coals if name in sheet.values]
    for name in named:
        problems += sheet.lacking(name, sheet.faults[name])
    if not named:
        headers = ", ".join(filter(None, sheet.table.headers))
        problems.append(f"{sheet.name}: no header ({headers[:200]}) names a coal of the yard. Give each coal a column.")
    problems.raise_any()
    labels = sheet.texts("blend") if "blend" in sheet.cells else sheet.texts("coal") if "coal" in sheet.cells else None
    shares = np.nan_to_num(np.column_stack([sheet.values[name] for name in named]))
    try:
        return _checked(BlendList(named, shares, labels), sheet.table.place)
    except InputError as error:
        strangers = [
            reading.header for reading in sheet.readings if reading.name in sheet.values and reading.name not in named
        ]
        hints = [
            f"{sheet.name}: '{header}' is not a coal of the yard. {suggestion(header, coals)}" for header in strangers
        ]
        raise InputError(*hints, *error.problems) from None


def _written_out(sheet: Sheet) -> BlendList:
    """A `blend` column of texts like "A=40,B=60"."""
    problems, rows, names = Problems(), [], dict[str, str]()
    for row, text in enumerate(sheet.texts("blend")):
        with problems.catching(sheet.table.place(row)):
            blend = typed_blend(text)
            rows.append(
                {
                    names.setdefault(name_key(coal), coal): share
                    for coal, share in zip(blend.coals, blend.shares[0], strict=True)
                }
            )
    problems.raise_any()
    shares = np.array([[own.get(coal, 0.0) for coal in names.values()] for own in rows])
    return BlendList(list(names.values()), shares, sheet.texts("coal") if "coal" in sheet.cells else None)


def listed_blends(source: Source, coals: Sequence[str]) -> BlendList:
    frame = source.file
    if is_frame(frame) and set(frame.columns) <= set(coals) and all(kind.kind in "iuf" for kind in frame.dtypes):
        labels = None if frame.index.dtype.kind in "iu" else list(map(str, frame.index))
        shares = frame.to_numpy(np.float64)
        shares = np.nan_to_num(shares) if np.isnan(shares.sum()) else shares
        return _checked(BlendList(list(frame.columns), shares, labels), lambda row: f"DataFrame row {row + 2}")
    sheet = read_sheet(source, own_names=coals)
    return _written_out(sheet) if any("=" in text for text in sheet.texts("blend")[:1]) else blends_in(sheet, coals)
