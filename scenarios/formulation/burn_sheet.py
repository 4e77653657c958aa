"""A plant's own record of what it burnt, in tonnes or shares, with anything that it measured."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fuels.errors import Code, Fault, Faults, InputError, Place, TableSetting, raise_any, suggestion
from fuels.properties import COLUMNS, EMISSIONS, LOAD, PROPERTIES
from fuels.ratio import Floats, Ints
from fuels.sheets.blend_layouts import Amounts, amounts_in
from fuels.sheets.cells import text_of
from fuels.sheets.reader import read_sheet
from fuels.sheets.sheet import Sheet
from fuels.sheets.source import Source
from fuels.units import Unit, convert, convertible, with_ton_settled
from fuels.words import name_key
from fuels.yard import Yard, lot_name
from scenarios.formulation.blend_lists import written_out
from scenarios.formulation.used_tables import UsedTable
from surrogates.records.monitors import substituted

MAX_ROWS = 200_000
ROUNDING = 0.02  # of a period's shares
_TIMES_OF_DAY = ("morning", "early", "day", "afternoon", "late", "swing", "evening", "night")
_FIELDS = ("date", "time", "shift", "boiler", "coal", "lot", "vessel", "blend", "stock", "total", "heat", LOAD)


@dataclass(frozen=True)
class BurnSheet:
    """One entry for each period in which something was burnt, in time order.

    `shares[period, coal]` total one, and `tonnes` is NaN where the sheet does not give it. Shift 0 is a whole day.
    `measured` holds figures of the period, and `assays[name][period, coal]` those of each coal. Both are NaN if blank.
    """

    dates: NDArray[np.datetime64]
    shifts: Ints
    boilers: list[str]
    places: list[Place]
    coals: list[str]
    shares: Floats
    tonnes: Floats
    measured: dict[str, Floats]
    assays: dict[str, Floats]
    table: UsedTable

    def __len__(self) -> int:
        return len(self.dates)

    def unit(self, name: str) -> str:
        return self.table.sheet.columns[name].unit


def _shifts(sheet: Sheet, times: NDArray[np.datetime64]) -> Ints:
    """From a column of numbers, letters or times of day, or else from the order of a day's times."""
    if "shift" in sheet:
        raise_any(sheet.faults("shift"))
        return np.nan_to_num(sheet["shift"]).astype(np.int64)
    if "shift" in sheet.cells:
        texts = [name_key(text) for text in sheet.texts("shift")]
        names = list(dict.fromkeys(filter(None, texts)))
        names = sorted(names, key=_TIMES_OF_DAY.index) if set(names) <= set(_TIMES_OF_DAY) else sorted(names)
        return np.array([names.index(text) + 1 if text else 0 for text in texts])
    moments, moment_of = np.unique(times, return_inverse=True)
    days = moments.astype("M8[D]")
    turns = np.arange(len(moments)) - np.searchsorted(days, days)
    return turns[moment_of] + 1 if turns.any() else np.zeros(len(times), np.int64)


class _Reader:
    """`period_of` numbers each row's period."""

    def __init__(self, source: Source, yard: Yard, figures: Collection[str]) -> None:
        self.yard = yard
        labelled = (label for lot in yard.lots for label in lot.labels if yard.find(label) is not None)
        names = list(dict.fromkeys([*yard.names, *labelled]))
        self.sheet = sheet = read_sheet(replace(source, most_rows=MAX_ROWS), names, ton=yard.origin.ton)
        self.figures = [name for name in (*EMISSIONS, *PROPERTIES, *yard.properties, *figures) if name != "stock"]
        self.used = {*_FIELDS, *self.figures}
        times = sheet.required_times()
        boilers = np.unique([name_key(text) for text in sheet.texts("boiler")], return_inverse=True)[1]
        self.keys = np.column_stack([times.astype("M8[D]").astype(np.int64), _shifts(sheet, times), boilers])
        _, self.first_rows, self.period_of = np.unique(self.keys, axis=0, return_index=True, return_inverse=True)
        self.amounts = amounts_in(sheet, names)
        self.is_long = any(own.field == "coal" for own in self.amounts)

    def _coal(self, name: str, row: int) -> str:
        labels = [text_of(self.sheet.cells[field][row]) for field in ("lot", "vessel") if field in self.sheet.cells]
        for spelling in [*(lot_name(name, label) for label in labels), name]:
            if self.yard.find(spelling) is not None:
                return self.yard.spelled(spelling)
        if not name:
            raise InputError(Code.MISSING, "an amount has no coal.", "Name it.", self.sheet.table.place(row))
        cause, remedy = f"there is no coal '{name}' in {self.yard.origin.name}.", suggestion(name, self.yard.names)
        raise InputError.of([Fault(Code.UNKNOWN, cause, remedy, self.sheet.table.place(row), topic=cause)])

    def _entries(self) -> list[tuple[int, str, float]]:
        """A row, a coal and its amount."""
        sheet, faults, entries = self.sheet, Faults(), []
        if not self.amounts and "=" in "".join(sheet.texts("blend")):
            listed = written_out(sheet)
            weighed = listed.shares if listed.tonnes is None else listed.shares * listed.tonnes[:, None] / 100
            written = [(row, listed.coals[coal], weighed[row, coal]) for row, coal in np.argwhere(weighed).tolist()]
        elif self.amounts:
            raise_any([fault for own in self.amounts for fault in sheet.faults(own.column)])
            columns = [(own.coals, self._in_tonnes(own).tolist()) for own in self.amounts]
            written = [(row, *pair) for own in columns for row, pair in enumerate(zip(*own, strict=True))]
        else:
            remedy = "Give it a column for each coal of the yard, or the columns coal and tonnes."
            raise InputError(Code.MISSING, "does not say which coals were burnt.", remedy, Place(sheet.name))
        for row, name, amount in written:
            if amount < 0:
                faults.add(Code.IMPOSSIBLE, f"the amount of {name} is negative.", "Correct it.", sheet.table.place(row))
            elif amount > 0:
                with faults.catching():
                    entries.append((row, self._coal(name, row), amount))
        faults.raise_any()
        return entries

    def _unit(self, column: str) -> str:
        return with_ton_settled(Unit(self.sheet.columns[column].unit), self.sheet.ton)

    def _in_tonnes(self, amounts: Amounts) -> Floats:
        values, unit = self.sheet[amounts.column], self._unit(amounts.column)
        self.used |= {amounts.column, amounts.field or ""}
        if unit not in ("", "%") and not convertible(unit, "t"):
            cause = f"`{amounts.column}` is in {unit}, which is neither a weight nor a share."
            raise InputError(Code.UNSUPPORTED, cause, "Give the tonnes of each period.", Place(self.sheet.name))
        return values if unit in ("", "%") else convert(values, unit, "t")

    def _are_shares(self, totals: Floats, rows: Ints) -> bool:
        """By the unit or, without one, by what the periods add up to."""
        units = {self._unit(own.column) for own in self.amounts} - {""}
        if len(units) > 1 and "%" in units:
            raise InputError(
                Code.CONFLICT, "mixes shares and tonnes.", "Give one or the other.", Place(self.sheet.name)
            )
        are_shares = "%" in units if units else bool(np.median(totals) <= 110)
        whole = 1.0 if np.median(totals) < 2 else 100.0
        wrong = np.flatnonzero(abs(totals / whole - 1) > ROUNDING) if are_shares else np.zeros(0, int)
        remedy = "Correct them or, if they are tonnes, put (t) in their headers."
        faults = [
            Fault(Code.INVALID, f"the shares total {totals[at]:g}, not {whole:g}.", remedy, place, topic="total")
            for at, place in zip(wrong[:100], map(self.sheet.table.place, rows[wrong[:100]].tolist()), strict=True)
        ]
        if faults or not are_shares:
            raise_any([*self._strangers(), *faults])
        return are_shares

    def _strangers(self) -> list[Fault]:
        """Where each coal has a column, one that is not known may be a coal, whose tonnes would be lost."""
        faults = []
        for own in self.sheet.readings if self.amounts and not self.amounts[0].field else ():
            if own.name in self.sheet.columns and own.name not in (*self.used, *COLUMNS):
                unit = self._unit(str(own.name))
                if unit in {self._unit(amounts.column) for amounts in self.amounts}:
                    cause = f"'{own.header}' is not a coal of the yard. {suggestion(own.header, self.yard.names)}"
                    setting = TableSetting("columns", "ignore", own.header)
                    faults.append(
                        Fault(Code.UNKNOWN, cause, "If it is no coal, say", Place(self.sheet.name), (setting,))
                    )
        return faults

    def _check_each_is_listed_once(self, entries: list[tuple[int, str, float]]) -> None:
        rows: dict[tuple[int, str], int] = {}
        for row, coal, _ in entries:
            if (first := rows.setdefault((self.period_of[row], coal if self.is_long else ""), row)) != row:
                cause = f"repeats the period of row {self.sheet.table.place(first).line}."
                remedy = "Keep one, or tell them apart with a `shift`, `time` or `boiler` column."
                raise InputError(Code.CONFLICT, cause, remedy, self.sheet.table.place(row))

    def _spans(self, name: str) -> tuple[Floats, Floats]:
        """The least and the greatest value among each period's rows."""
        raise_any(self.sheet.faults(name))
        values = np.where(substituted(self.sheet, name), np.nan, self.sheet[name])
        low, high = np.full((2, len(self.first_rows)), np.nan)
        np.fmin.at(low, self.period_of, values)
        np.fmax.at(high, self.period_of, values)
        return low, high

    def _stated_tonnes(self, shares: Floats) -> Floats:
        """Beside shares. With a row for each coal, they are the period's if they repeat on every row."""
        name = "stock" if "stock" in self.sheet else "total"
        low, high = self._spans(name)
        if name == "total" and name in self.sheet and (self._unit(name) == "%" or np.nanmedian(high) <= 110):
            return np.full(len(high), np.nan)
        if self.is_long and ((low < high).any() or (np.nanmax(shares, axis=1) == 0.5).all()):
            return np.bincount(self.period_of, self.sheet[name]).astype(float)
        return high

    def read(self) -> BurnSheet:
        sheet, entries = self.sheet, self._entries()
        raise_any([own for name, own in sheet.absent.items() if name in self.used and own.code is Code.AMBIGUOUS])
        if not entries:
            raise InputError(Code.MISSING, "lists no coal as burnt.", "Check the sheet.", Place(sheet.name))
        self._check_each_is_listed_once(entries)
        coals = list(dict.fromkeys(coal for _, coal, _ in entries))
        rows = np.array([row for row, _, _ in entries])
        cells = self.period_of[rows], np.array([coals.index(coal) for _, coal, _ in entries])
        amounts = np.zeros((len(self.first_rows), len(coals)))
        np.add.at(amounts, cells, [amount for _, _, amount in entries])
        totals = amounts.sum(axis=1)
        burning, shares = totals > 0, amounts / np.where(totals > 0, totals, 1)[:, None]
        first = self.first_rows[burning]
        tonnes = self._stated_tonnes(shares) if self._are_shares(totals[burning], first) else totals
        measured, assays = {}, {}
        for name in [name for name in dict.fromkeys([*self.figures, "heat", LOAD]) if name in sheet]:
            low, high = self._spans(name)
            if (
                self.is_long
                and name in (*PROPERTIES, *self.yard.properties)
                and (name == "price" or (low < high).any())
            ):
                assays[name] = np.full(amounts.shape, np.nan)
                assays[name][cells] = sheet[name][rows]
                assays[name] = assays[name][burning]
            else:
                measured[name] = ((low + high) / 2)[burning]
        boilers = sheet.texts("boiler")
        return BurnSheet(
            dates=self.keys[first, 0].astype("M8[D]"),
            shifts=self.keys[first, 1],
            boilers=[boilers[row] for row in first.tolist()],
            places=[sheet.table.place(row) for row in first.tolist()],
            coals=coals,
            shares=shares[burning],
            tonnes=tonnes[burning],
            measured=measured,
            assays=assays,
            table=UsedTable(sheet, self.used - (set() if "price" in assays else {"price"})),
        )


def read_burn_sheet(source: Source, yard: Yard, figures: Collection[str] = ()) -> BurnSheet:
    """`figures` may be measured too, besides properties and gases."""
    return _Reader(source, yard, figures).read()
