"""Rows to learn from, and what was left out."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fuels.column import AT_LEAST, AT_MOST
from fuels.errors import Code, Fault, InputError, Place, TableSetting, listing, raise_any, suggestion
from fuels.properties import CALORIFIC_VALUES, EMISSIONS, FUSION_TEMPERATURES, LOAD, OXIDES, PROPERTIES
from fuels.ratio import Flags, Floats, Ints
from fuels.sheets.dates import Times
from fuels.sheets.headings import name_of
from fuels.sheets.sheet import Sheet
from fuels.words import squeezed
from surrogates.records.furnace import capped, furnace_limits
from surrogates.records.monitors import check_one_series, substituted

FEWEST_ROWS = {"fusion": 15, "emission": 30}
FEWEST_DISTINCT = 10
VARIED_LOAD = 0.05  # a standard deviation, as a part of the mean
COMPLETE = 0.8  # a column is an input if this much of it is filled


@dataclass(frozen=True)
class Dataset:
    """`at_least` marks measurements that are only lower bounds. `dropped` counts by reason."""

    name: str
    target: str
    unit: str
    values: dict[str, Floats]
    measured: Floats
    at_least: Flags
    groups: Ints | None = None
    times: Times | None = None
    simulated: bool = False
    load_is_gross: bool = False
    dropped: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.measured)

    def __getitem__(self, rows: np.ndarray) -> Dataset:
        return replace(
            self,
            values={name: column[rows] for name, column in self.values.items()},
            measured=self.measured[rows],
            at_least=self.at_least[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
        )

    @property
    def is_relative(self) -> bool:
        """Whether errors are taken to grow with the value, as they do for a gas."""
        return self.target not in FUSION_TEMPERATURES and self.unit != "degC" and float(self.measured.min()) > 0

    @property
    def table(self) -> Floats:
        return np.column_stack(list(self.values.values()))

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.table.tobytes() + self.measured.tobytes()).hexdigest()

    def errors(self, predicted: Floats) -> Floats:
        """Measured less predicted. A prediction above a lower bound is not wrong."""
        errors = self.measured - predicted
        return np.where(self.at_least, np.maximum(errors, 0), errors)


def says_simulated(sheet: Sheet) -> bool:
    return any("simulated" in str(cell).lower() for row in sheet.table.grid.rows[:3] for cell in row[:2])


def _load_matters(values: Mapping[str, Floats]) -> bool:
    """A unit that runs at one load shows nothing of its effect, and would be confined to that load."""
    load = values.get(LOAD, np.full(1, np.nan))
    return bool(np.isfinite(load).mean() >= COMPLETE and np.nanstd(load) > VARIED_LOAD * np.nanmean(load))


def load_in_mw(sheet: Sheet) -> dict[str, Floats]:
    return {LOAD: sheet[LOAD]} if LOAD in sheet and sheet.columns[LOAD].unit in ("", "MW", "MWh") else {}


def is_load_gross(sheet: Sheet) -> bool:
    return any(own.name == LOAD and squeezed(own.header).startswith(("gross", "gload")) for own in sheet.readings)


def input_names(target: str, values: Mapping[str, Floats], chosen: Sequence[str], sheet: Sheet) -> list[str]:
    """The chosen inputs, or else every standard property that suits the target and is mostly filled in."""
    is_fusion = target in FUSION_TEMPERATURES
    names = list(dict.fromkeys(map(name_of, chosen)))
    raise_any([sheet.why_absent(name) for name in names if name not in values])
    if target in names:
        raise InputError(Code.CONFLICT, f"`{target}` cannot be its own input.", "Remove it from --inputs.")
    if is_fusion and (others := [name for name in names if name not in OXIDES]):
        cause = f"`{target}` is predicted from ash oxides only."
        raise InputError(Code.UNSUPPORTED, cause, f"Remove {listing(others)} from --inputs.")
    suited = OXIDES if is_fusion else [name for name in PROPERTIES if name not in ("price", "stock", "st", "ht", "ft")]
    if not names:
        suited = [name for name in suited if name != target and {name, target} != set(CALORIFIC_VALUES)]
        names = [name for name in suited if name in values and np.isfinite(values[name]).mean() >= COMPLETE]
        names = [name for name in names if name != "ncv" or "gcv" not in names]
        names += [LOAD] if names and not is_fusion and target != LOAD and _load_matters(values) else []
    if len(names) < (3 if is_fusion else 1):
        wanted = "at least three ash oxides" if is_fusion else "coal properties, such as sulfur and gcv"
        too_few = Fault(Code.MISSING, f"training `{target}` needs {wanted}.", "Add or map them.", Place(sheet.name))
        unusable = [fault for name in suited for fault in sheet.faults(name)[:1]]
        raise InputError.of([too_few, *sheet.absent.values(), *unusable])
    return names


def require_target(sheet: Sheet, target: str) -> None:
    if target not in (*FUSION_TEMPERATURES, *EMISSIONS, *sheet.columns):
        cause = f"no column of numbers is called '{target}'."
        raise InputError(Code.UNKNOWN, cause, suggestion(target, sheet.columns), Place(sheet.name))
    if target not in sheet:
        others = [
            name for name in (FUSION_TEMPERATURES if target in FUSION_TEMPERATURES else EMISSIONS) if name in sheet
        ]
        cause = f"the target `{target}` is missing."
        if others:
            cause += f" The table has {listing(others)}, which can be trained instead."
        settings = (TableSetting("columns", target, "HEADER"),)
        missing = Fault(Code.MISSING, cause, "Add it, or map it with", Place(sheet.name), settings)
        raise InputError.of([sheet.absent.get(target, missing)])


def target_name(sheet: Sheet, target: str) -> str:
    """A target may be given as its column is headed."""
    headed = (own.name for own in sheet.readings if own.name and squeezed(own.header) == squeezed(target))
    return next(headed, name_of(target))


def unit_of(sheet: Sheet, target: str) -> str:
    return sheet.columns[target].unit or ("ppm" if target in EMISSIONS else "")


def checked(data: Dataset) -> Dataset:
    fewest = FEWEST_ROWS["fusion" if data.target in FUSION_TEMPERATURES else "emission"]
    distinct, place = len(np.unique(data.table, axis=0)), Place(data.name)
    if len(data) < fewest or distinct < FEWEST_DISTINCT:
        dropped = "".join(f" Dropped: {count:,} {reason}." for reason, count in data.dropped.items())
        cause = f"too few rows to train on: {len(data)} usable, with {distinct} different sets of inputs.{dropped}"
        remedy = f"At least {fewest} rows and {FEWEST_DISTINCT} different sets are needed."
        raise InputError(Code.MISSING, cause, remedy, place)
    faults = []
    for name, column in {data.target: data.measured, **data.values}.items():
        if np.ptp(column) <= 1e-12 * abs(column).max():
            cause = f"the column `{name}` is constant, so nothing can be learnt from it."
            remedy = "Check the column." if name == data.target else "Delete it, or list the others with --inputs."
            faults.append(Fault(Code.INVALID, cause, remedy, place))
    raise_any(faults)
    return data


def _group_codes(sheet: Sheet, group: str) -> Ints:
    headers = sheet.table.headers
    columns = {squeezed(header): cells for header, cells in zip(headers, sheet.table.columns, strict=True)}
    if squeezed(group) not in columns:
        remedy = suggestion(group, filter(None, headers))
        raise InputError(Code.UNKNOWN, "--group names no column.", remedy, Place(sheet.name))
    return np.unique([str(cell).strip().casefold() for cell in columns[squeezed(group)]], return_inverse=True)[1]


def _with_furnace_limits(data: Dataset, stated: float | None) -> Dataset:
    at_least, notes = data.at_least, []
    for limit in [stated] if stated else furnace_limits(data.measured):
        reached = data.measured >= limit - 1e-6 if stated else data.measured == limit
        at_least = at_least | reached
        notes.append(f"{limit:.0f} °C is taken as a furnace limit: {reached.sum():,} values mean at least that.")
    measured, at_least = capped(data.measured, at_least)
    return replace(data, measured=measured, at_least=at_least, notes=tuple(notes))


def _reasons_to_drop(sheet: Sheet, data: Dataset) -> np.ndarray:
    """For each row, why it cannot be learnt from, or ""."""
    target, reasons = data.target, np.full(len(sheet), "", object)
    must_be_positive = target in (*EMISSIONS, *FUSION_TEMPERATURES)
    below_range = ((data.measured <= 0) & must_be_positive) | (sheet.columns[target].bounds == AT_MOST)
    reasons[below_range] = f"rows where {target} is zero, negative or below range"
    reasons[substituted(sheet, target)] = "rows that were substituted, not measured"
    for name in [*data.values, target]:
        reasons[np.isnan(sheet[name])] = f"rows without {name}"
    for name in [*data.values, target]:
        # A question about how to read the column is for the user to answer, not a reason to lose its rows.
        raise_any([fault for fault in sheet.faults(name) if fault.code is Code.AMBIGUOUS])
        reasons[sheet.columns[name].faulty] = "rows with an impossible or unreadable value"
    if data.times is not None:
        reasons[np.isnat(data.times)] = "rows without a date"
    return reasons


def dataset_of(
    sheet: Sheet, target: str, inputs: Sequence[str] = (), group: str | None = None, furnace_limit: float | None = None
) -> Dataset:
    """From a table with one sample or shift a row."""
    require_target(sheet, target)
    column = sheet.columns[target]
    columns = {name: values for name, values in sheet.values.items() if name != LOAD} | load_in_mw(sheet)
    data = Dataset(
        name=sheet.table.grid.title,
        target=target,
        unit=unit_of(sheet, target),
        values={name: sheet[name] for name in input_names(target, columns, inputs, sheet)},
        measured=column.values,
        at_least=column.bounds == AT_LEAST,
        groups=_group_codes(sheet, group) if group else None,
        times=sheet.times() if group is None and target not in FUSION_TEMPERATURES else None,
        simulated=says_simulated(sheet),
        load_is_gross=is_load_gross(sheet),
    )
    if data.times is not None:
        check_one_series(sheet)
    if target in FUSION_TEMPERATURES:
        data = _with_furnace_limits(data, furnace_limit)
    reasons = _reasons_to_drop(sheet, data)
    return checked(replace(data[reasons == ""], dropped=dict(Counter(filter(None, reasons)))))
