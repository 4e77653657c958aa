"""Rows to learn from, and what was left out."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fuels.dates import Times
from fuels.errors import InputError, listing, suggestion
from fuels.headings import name_of
from fuels.properties import EMISSIONS, FUSION_TEMPERATURES, OXIDES, PROPERTIES
from fuels.ratio import Flags, Floats, Ints
from fuels.sheet import Sheet
from fuels.words import squeezed
from surrogates.furnace import capped, furnace_limits

TARGETS = (*FUSION_TEMPERATURES, *EMISSIONS)
FEWEST_ROWS = {"fusion": 15, "emission": 30}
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
    dropped: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.measured)

    def __getitem__(self, rows: np.ndarray) -> "Dataset":
        return replace(
            self,
            values={name: column[rows] for name, column in self.values.items()},
            measured=self.measured[rows],
            at_least=self.at_least[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
        )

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


def input_names(target: str, values: Mapping[str, Floats], chosen: Sequence[str], sheet: Sheet) -> list[str]:
    """The chosen inputs, or else every standard property that suits the target and is mostly filled in."""
    names = list(dict.fromkeys(map(name_of, chosen)))
    if problems := [problem for name in names if name not in values for problem in sheet.lacking(name, ())]:
        raise InputError(*problems)
    if target in FUSION_TEMPERATURES and set(names) - set(OXIDES):
        raise InputError(
            f"`{target}` is predicted from ash oxides only. Remove {listing(set(names) - set(OXIDES))} from --inputs."
        )
    suited = (
        OXIDES
        if target in FUSION_TEMPERATURES
        else [n for n in PROPERTIES if n not in ("price", "stock", "st", "ht", "ft")]
    )
    names = names or [name for name in suited if name in values and np.isfinite(values[name]).mean() >= COMPLETE]
    if not chosen and "gcv" in names and "ncv" in names:
        names.remove("ncv")
    if len(names) < (3 if target in FUSION_TEMPERATURES else 1):
        wanted = (
            "at least three ash oxides" if target in FUSION_TEMPERATURES else "coal properties, such as sulfur and gcv"
        )
        faults = [
            problem
            for name in suited
            if sheet.faults.get(name)
            for problem in sheet.lacking(name, sheet.faults[name])[:1]
        ]
        raise InputError(
            f"{sheet.name}: training `{target}` needs {wanted}. Add them, or map them with --column.",
            *sheet.absent.values(),
            *faults,
        )
    return names


def require_target(sheet: Sheet, target: str) -> None:
    if target not in TARGETS:
        raise InputError(f"'{target}' cannot be trained. {suggestion(target, TARGETS)}")
    if target not in sheet.values:
        others = [
            name
            for name in (FUSION_TEMPERATURES if target in FUSION_TEMPERATURES else EMISSIONS)
            if name in sheet.values
        ]
        also = f" It has {listing(others)}, which can be trained instead." * bool(others)
        raise InputError(
            f'{sheet.name}: the target `{target}` is missing. Add it, or map it with --column "HEADER={target}".{also}'
        )


def checked(data: Dataset) -> Dataset:
    fewest = FEWEST_ROWS["fusion" if data.target in FUSION_TEMPERATURES else "emission"]
    distinct = len(np.unique(data.table, axis=0))
    if len(data) < fewest or distinct < 10:
        dropped = "".join(f" Dropped: {count:,} {reason}." for reason, count in data.dropped.items())
        raise InputError(
            f"{data.name}: too few rows to train on: {len(data)} usable, with {distinct} different sets of inputs. "
            f"At least {fewest} rows and 10 different sets are needed.{dropped}"
        )
    columns = {data.target: data.measured, **data.values}
    constant = [name for name, column in columns.items() if np.ptp(column) <= 1e-12 * abs(column).max()]
    if constant:
        raise InputError(
            *(
                f"{data.name}: the column `{name}` is constant, so nothing can be learnt from it. "
                + ("Check the column." if name == data.target else "Delete it, or list the other inputs with --inputs.")
                for name in constant
            )
        )
    return data


def _group_codes(sheet: Sheet, group: str) -> Ints:
    columns = {squeezed(header): cells for header, cells in zip(sheet.table.headers, sheet.table.columns, strict=True)}
    if squeezed(group) not in columns:
        raise InputError(
            f"{sheet.name}: --group names no column. {suggestion(group, filter(None, sheet.table.headers))}"
        )
    return np.unique([str(cell).strip().casefold() for cell in columns[squeezed(group)]], return_inverse=True)[1]


def dataset_of(
    sheet: Sheet, target: str, inputs: Sequence[str] = (), group: str | None = None, furnace_limit: float | None = None
) -> Dataset:
    """From a table with one sample or shift a row."""
    require_target(sheet, target)
    names, measured = input_names(target, sheet.values, inputs, sheet), sheet.values[target]
    at_least, notes = sheet.censored[target] > 0, list[str]()
    if target in FUSION_TEMPERATURES:
        for limit in [furnace_limit] if furnace_limit else furnace_limits(measured):
            reached = measured >= limit - 1e-6 if furnace_limit else measured == limit
            at_least = at_least | reached
            notes.append(f"{limit:.0f} °C is taken as a furnace limit: {reached.sum():,} values mean at least that.")
        measured, at_least = capped(measured, at_least)
    reasons = np.full(len(sheet), "", object)
    reasons[(measured <= 0) | (sheet.censored[target] < 0)] = f"rows where {target} is zero, negative or below range"
    for name in [*names, target]:
        reasons[np.isnan(sheet.values[name])] = f"rows without {name}"
    for name in [*names, target]:
        for row, fault in sheet.faults[name].items():
            if " is ambiguous" in fault:
                raise InputError(f"{sheet.place(row)}: {fault}")
            reasons[row] = "rows with an impossible or unreadable value"
    times = sheet.times() if group is None and target in EMISSIONS else None
    if times is not None:
        reasons[np.isnat(times)] = "rows without a date"
    data = Dataset(
        sheet.name,
        target,
        sheet.units[target] or "ppm",
        {name: sheet.values[name] for name in names},
        measured,
        at_least,
        _group_codes(sheet, group) if group else None,
        times,
        says_simulated(sheet),
        dict(Counter(filter(None, reasons))),
        tuple(notes),
    )
    return checked(data[reasons == ""])
