"""Lots of a coal: what they take from its pile, and the heat that they lose with age."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fuels.bases import steam_loss
from fuels.column import Column
from fuels.errors import Code, Fault
from fuels.properties import FUSION_TEMPERATURES, OXIDES
from fuels.ratio import Flags, Floats, Ints
from fuels.yard import Yard


def _column(yard: Yard, name: str) -> Column:
    return yard.columns.get(name) or Column.of(np.full(len(yard), np.nan), yard.unit(name))


def is_stated(yard: Yard, name: str) -> Flags:
    """A value that cannot be used counts, since another must not take its place."""
    column = _column(yard, name)
    return column.known | column.faulty


def joined(first: Yard, second: Yard) -> Yard:
    """The lots of both, with the origin of the first."""
    columns = {}
    for name in dict.fromkeys([*first.columns, *second.columns]):
        upper, lower = _column(first, name), _column(second, name)
        columns[name] = replace(
            upper,
            values=np.append(upper.values, lower.values),
            bounds=np.append(upper.bounds, lower.bounds),
            faults=np.append(upper.faults, lower.faults),
        )
    later = (replace(lot, position=len(first) + lot.position) for lot in second.lots)
    return replace(first, lots=(*first.lots, *later), columns=columns)


def inheriting(yard: Yard, parents: Ints) -> Yard:
    """Each lot fills its blanks from the lot that `parents` numbers for it. -1 is none."""
    is_heir = parents >= 0
    stated = {name: is_stated(yard, name) for name in yard.columns}
    # The pile's measured fusion would overrule whatever the lot says of its own ash.
    has_own_ash = np.any([is_stated(yard, name) for name in (*OXIDES, *FUSION_TEMPERATURES)], axis=0)
    filled = yard
    for name, column in yard.columns.items():
        blanks = is_heir & ~stated[name] & ~(has_own_ash & (name in FUSION_TEMPERATURES))
        if name != "stock":
            filled = filled.with_column(name, column.filled_from(column.take(parents), blanks))
    for name, other in (("gcv", "ncv"), ("ncv", "gcv")):
        if name in yard:
            rows = is_heir & is_stated(yard, other) & ~stated[name]
            filled = filled.with_column(name, _following(filled, name, other, parents, rows))
    lots = list(yard.lots)
    for row in np.flatnonzero(is_heir).tolist():
        lot, parent = lots[row], yard.lots[parents[row]]
        own = frozenset(name for name, rows in stated.items() if rows[row])
        lots[row] = replace(lot, group=lot.group or parent.group, stated=own | parent.stated)
    return replace(filled, lots=tuple(lots))


def _following(yard: Yard, name: str, other: str, parents: Ints, rows: Flags) -> Column:
    """One calorific value, in the rows that state only the other."""

    def above_parent(values: Floats) -> Floats:
        return values - values[parents]

    sign = 1 if name == "gcv" else -1
    more_steam = steam_loss(*(np.nan_to_num(above_parent(yard[need])) for need in ("hydrogen", "moisture")))
    moved = yard[name][parents] + above_parent(yard[other]) + sign * more_steam
    converted = yard[other] + sign * steam_loss(yard["hydrogen"], yard["moisture"])
    values = np.where(np.isnan(moved), converted, moved)
    cause = f"gives `{other}`, and converting that to `{name}` needs a usable value, `hydrogen` and `moisture`."
    lacking = Fault(Code.MISSING, cause, f"Give its `{name}`.")
    return yard.columns[name].with_values(values, rows).rejected(rows & np.isnan(values), lacking)


def with_assays(yard: Yard, lots: Ints, assays: Mapping[str, Floats]) -> Yard:
    """With newer values for these lots, where they are not NaN."""
    if not assays:
        return yard
    blank = np.full(len(yard), np.nan)
    columns = {name: Column.of(blank.copy(), yard.unit(name)) for name in assays}
    for name, values in assays.items():
        columns[name].values[lots] = values
    parents = np.append(np.full(len(yard), -1), np.arange(len(yard)))
    both = inheriting(joined(yard, replace(yard, columns=columns)), parents)
    return replace(yard, columns=both.take(np.flatnonzero(parents >= 0)).columns)


def aged(yard: Yard, kept: Floats) -> Yard:
    """With each lot keeping that part of its gross heat. Its weight and its other properties stay."""
    lost = np.where(np.isnan(yard["gcv"]), yard["ncv"], yard["gcv"]) * (1 - kept)
    for name in {"gcv", "ncv"} & yard.columns.keys():
        yard = yard.with_column(name, yard.columns[name].with_values(yard[name] - lost))
    return yard
