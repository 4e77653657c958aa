"""Blends that a planner types or lists in a table."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fuels.errors import Code, Fault, Faults, InputError, Place, listing, raise_any, suggestion
from fuels.properties import COLUMNS
from fuels.ratio import Floats
from fuels.sheets.reader import read_sheet
from fuels.sheets.sheet import Sheet
from fuels.sheets.source import Source, is_frame
from fuels.units import Unit, convert, convertible, with_ton_settled
from fuels.words import name_key

SUM_TOLERANCE = 0.002  # thirds typed as 33.3 still pass
LISTED_ROWS = 100
MOST_MISTYPED = 1000  # a total of shares with a stray digit
_PAIR = re.compile(r"\s*[,;]?\s*(.+?)\s*=\s*(-?\d+(?:[.,]\d+)?|\.\d+)\s*(%|t|tonnes|)\s*(?=[,;]|$)", re.I)
_GROUPED = re.compile(r"\d{1,3},\d{3}")


@dataclass(frozen=True)
class BlendList:
    """Each row of `shares[blend, coal]` totals 100 or one. `tonnes` holds the totals of blends that were weighed."""

    coals: list[str]
    shares: Floats
    labels: list[str] | None = None
    warnings: list[str] = field(default_factory=list)
    tonnes: Floats | None = None

    def weighed(self) -> BlendList:
        """Where the shares are tonnes."""
        tonnes = self.shares.sum(axis=1)
        return replace(self, shares=100 * self.shares / np.where(tonnes > 0, tonnes, 1)[:, None], tonnes=tonnes)

    @property
    def can_only_be_tonnes(self) -> bool:
        """One slip of the finger, as in 400 and 60, must not turn shares into tonnes."""
        are_all_large = ((self.shares > 100) | (self.shares == 0)).all(axis=1) & ((self.shares > 0).sum(axis=1) > 1)
        return bool((are_all_large | (self.shares.sum(axis=1) > MOST_MISTYPED)).all())


def _faults(blends: BlendList, place: Callable[[int], Place]) -> list[Fault]:
    """Shares are percents, or fractions of one."""
    faults = []
    totals = np.einsum("bc->b", blends.shares)  # not through BLAS, whose idle threads would spin on ours
    wrong = ~((abs(totals / 100 - 1) <= SUM_TOLERANCE) | (abs(totals - 1) <= SUM_TOLERANCE))
    for row in np.flatnonzero(wrong)[:LISTED_ROWS].tolist():
        cause = f"the shares total {totals[row]:g}, not 100."
        faults.append(Fault(Code.INVALID, cause, "Correct them.", place(row), topic="total"))
    if blends.shares.min(initial=0) < 0:
        rows = np.flatnonzero((blends.shares < 0).any(axis=1))[:LISTED_ROWS].tolist()
        faults += [Fault(Code.IMPOSSIBLE, "a share is negative.", "Correct it.", place(row)) for row in rows]
    if len(set(map(name_key, blends.coals))) < len(blends.coals):
        faults.append(Fault(Code.CONFLICT, "a coal is named twice.", "Give each one share.", place(0)))
    return faults


def typed_blend(blend: str | Mapping[str, float | str], may_be_tonnes: bool = False) -> BlendList:
    """From "A=40,B=60" or a mapping. Tonnes are written "A=2000t,B=3000t"."""
    try:
        if isinstance(blend, str) and _PAIR.sub("", blend).strip(" ,;"):
            raise ValueError
        parts = _PAIR.findall(blend) if isinstance(blend, str) else [_part(*pair) for pair in blend.items()]
        shares = np.array([[float(str(share).replace(",", ".")) for _, share, _ in parts]])
    except ValueError:
        cause = f'The blend "{blend}" is not understood.'
        raise InputError(Code.INVALID, cause, 'Write it like "Hunter=40,Borneo=60".') from None
    blends, units = BlendList([str(coal) for coal, _, _ in parts], shares), {unit for _, _, unit in parts} - {""}
    if units - {"%"} and ("%" in units or not may_be_tonnes):
        raise InputError(Code.INVALID, f'The blend "{blend}" has tonnes where shares belong.', "Give it in percent.")
    if may_be_tonnes and (units - {"%"} or (not units and blends.can_only_be_tonnes)):
        if any(_GROUPED.fullmatch(str(share)) for _, share, _ in parts):
            cause = f'A comma in "{blend}" could mark thousands or decimals.'
            raise InputError(Code.AMBIGUOUS, cause, "Write the tonnes without it.")
        blends = blends.weighed()
    raise_any(_faults(blends, lambda _: Place("The blend")))
    return blends


def _part(coal: str, amount: float | str) -> tuple[str, float | str, str]:
    match = _PAIR.fullmatch(f"coal={amount}") if isinstance(amount, str) else None
    return (coal, match[2], match[3]) if match else (coal, amount, "")


def typed_loading(loading: str | Mapping[str, str | Mapping[str, float]]) -> dict[str, BlendList]:
    """From "A: Hunter; B: Hunter=50,Borneo=50" or a mapping."""
    parts = [own.partition(":") for own in loading.split(";") if own.strip()] if isinstance(loading, str) else []
    pairs = [(name.strip(), blend) for name, _, blend in parts] if isinstance(loading, str) else list(loading.items())
    if not all(blend for _, blend in pairs) or len({name_key(str(name)) for name, _ in pairs}) < len(pairs):
        cause = f'The loading "{loading}" is not understood.'
        raise InputError(Code.INVALID, cause, 'Name each mill once, like "A: Hunter; B: Hunter=50,Borneo=50".')
    return {
        str(name): typed_blend({blend.strip(): 100} if isinstance(blend, str) and "=" not in blend else blend)
        for name, blend in pairs
    }


def _in_columns(sheet: Sheet, coals: Sequence[str]) -> BlendList:
    """A table with one column for each coal, where an empty cell is a coal left out."""
    named = [name for name in coals if name in sheet]
    if not named:
        cause = f"no header ({listing(filter(None, sheet.table.headers))}) names a coal of the yard."
        raise InputError(Code.MISSING, cause, "Give each coal a column.", Place(sheet.name))
    raise_any([fault for name in named for fault in sheet.faults(name)])
    labels = next((sheet.texts(name) for name in ("blend", "coal") if name in sheet.cells), None)
    blends = BlendList(named, np.nan_to_num(np.column_stack([sheet[name] for name in named])), labels)
    units = [with_ton_settled(Unit(sheet.columns[name].unit), sheet.ton) for name in named]
    if all(unit and convertible(unit, "t") for unit in units):
        blends = replace(blends, shares=blends.shares * [convert(1.0, unit, "t") for unit in units]).weighed()
    elif not any(units) and blends.can_only_be_tonnes:
        blends = blends.weighed()
    others = sheet.columns.keys() - {*named, "total", *COLUMNS}
    strangers = [own.header for own in sheet.readings if own.name in others]
    if (faults := _faults(blends, sheet.table.place)) or (strangers and blends.tonnes is not None):
        hints = [
            Fault(Code.UNKNOWN, f"'{header}' is not a coal of the yard.", suggestion(header, coals), Place(sheet.name))
            for header in strangers
        ]
        raise InputError.of([*hints, *faults])
    return blends


def written_out(sheet: Sheet) -> BlendList:
    """A `blend` column of texts like "A=40,B=60"."""
    faults, rows, tonnes = Faults(), [], []
    names: dict[str, str] = {}
    for row, text in enumerate(sheet.texts("blend")):
        with faults.catching(sheet.table.place(row)):
            blend = typed_blend(text, may_be_tonnes=True)
            tonnes.append(np.nan if blend.tonnes is None else blend.tonnes[0])
            spelled = [names.setdefault(name_key(coal), coal) for coal in blend.coals]
            rows.append(dict(zip(spelled, blend.shares[0], strict=True)))
    faults.raise_any()
    shares = np.array([[own.get(coal, 0.0) for coal in names.values()] for own in rows])
    if len(set(np.isnan(tonnes))) > 1:
        raise InputError(Code.CONFLICT, "mixes shares and tonnes.", "Give one or the other.", Place(sheet.name))
    labels = sheet.texts("coal") if "coal" in sheet.cells else None
    return BlendList(list(names.values()), shares, labels, tonnes=None if np.isnan(tonnes[0]) else np.array(tonnes))


def _from_numbers(frame: Any) -> BlendList:
    """A DataFrame of nothing but shares needs no reading, which matters for a million blends."""
    labels = None if frame.index.dtype.kind in "iu" else list(map(str, frame.index))
    shares = frame.to_numpy(np.float64)
    blends = BlendList(list(frame.columns), np.nan_to_num(shares) if np.isnan(shares.sum()) else shares, labels)
    if blends.shares[:1].sum() > 200 and blends.can_only_be_tonnes:  # the first row spares most lists the full test
        blends = blends.weighed()
    raise_any(_faults(blends, lambda row: Place("DataFrame", row + 2)))
    return blends


def listed_blends(source: Source, coals: Sequence[str]) -> BlendList:
    frame = source.file
    is_plain_frame = is_frame(frame) and not (source.range or source.rows or source.columns)
    if is_plain_frame and set(frame.columns) <= set(coals) and all(kind.kind in "iuf" for kind in frame.dtypes):
        return _from_numbers(frame)
    sheet = read_sheet(source, own_names=coals)
    blends = written_out(sheet) if "=" in sheet.texts("blend")[0] else _in_columns(sheet, coals)
    return replace(blends, warnings=sheet.table.warnings)
