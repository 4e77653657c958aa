"""A scenario's deliveries. One that differs from its coal's pile becomes a lot of its own in the yard."""

import datetime as dt
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from fuels.errors import Code, Fault, Faults, InputError, Place, listing, raise_any, suggestion
from fuels.lots import inheriting, is_stated, joined
from fuels.properties import PROPERTIES
from fuels.ratio import Flags
from fuels.sheets.layout import NoRowsError
from fuels.sheets.sheet import Sheet
from fuels.sheets.yards import yard_of
from fuels.units import convert
from fuels.words import name_key
from fuels.yard import Lot, LotKind, Yard, lot_name
from scenarios.files.document import CaseInput
from scenarios.files.schema import ScheduleSpec
from scenarios.formulation.adjustments import targeted
from scenarios.formulation.dates import day_of
from scenarios.formulation.used_tables import UsedTable

MAX_DELAY = 10_000  # days
MAX_LOTS = 2_000


@dataclass(frozen=True)
class Delivery:
    """`lot` names what it adds to. `due` is the ordinal of its date with any delay, which may pass the year 9999."""

    lot: str
    label: str
    due: int
    tonnes: float
    place: Place


@dataclass
class Deliveries:
    """`faults` stop only the work that needs the deliveries."""

    listed: list[Delivery] = field(default_factory=list)
    table: UsedTable | None = None
    faults: list[Fault] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def with_deliveries(yard: Yard, as_read: Yard, case: CaseInput, warnings: list[str]) -> tuple[Yard, Deliveries]:
    """The yard with its lots complete. `as_read` is the same without the scenario's own cargoes."""
    spec, faults = case.scenario.schedule, Faults()
    if spec:
        with faults.catching():
            with suppress(NoRowsError):  # the last ship has come
                if spec.deliveries:
                    return _Reading(yard, case, spec, case.tables.cargoes(spec.deliveries, as_read)).finished(warnings)
            _, unused = _delays(yard, [], case, spec)
            return _completed(yard, {}, warnings), Deliveries(warnings=unused)
    return _completed(yard, {}, warnings), Deliveries(faults=faults)


def _completed(yard: Yard, cargo_of: dict[int, int], warnings: list[str]) -> Yard:
    """The lots in stock take what they do not state from their delivery or, with none, from their coal."""
    parents = np.full(len(yard), -1)
    for row, lot in enumerate(yard.lots):
        if lot.coal and lot.kind is LotKind.IN_STOCK:
            parents[row] = cargo_of.get(row, yard.index(lot.coal))
    filled = inheriting(yard, parents) if parents.max(initial=-1) >= 0 else yard
    for row in [row for row in np.flatnonzero(parents >= 0).tolist() if row not in cargo_of]:
        lot = filled.lots[row]
        if taken := [name for name in filled.properties if name not in lot.stated and np.isfinite(filled[name][row])]:
            warnings.append(f"{lot.places[0]}: {lot.name} takes {listing(taken, 6)} from {lot.coal}.")
    return filled


def _delays(yard: Yard, cargoes: list[Lot], case: CaseInput, spec: ScheduleSpec) -> tuple[list[int], list[str]]:
    """Days for each cargo, and warnings. An entry for a lot or a vessel overrules one for its coal."""

    def own_names(cargo: Lot) -> list[str]:
        return [*cargo.labels, *(lot_name(cargo.coal, label) for label in cargo.labels), cargo.name]

    days, warnings, faults = [0] * len(cargoes), [], Faults()
    for name in sorted(spec.delays, key=lambda name: all(name_key(name) != name_key(own.coal) for own in cargoes)):
        place = case.where(("schedule", "delays", name))
        rows = [row for row, own in enumerate(cargoes) if name_key(name) in map(name_key, [own.coal, *own_names(own)])]
        for row in rows:
            days[row] = max(min(spec.delays[name], MAX_DELAY), -MAX_DELAY)
        if not rows and yard.find(name) is not None:
            warnings.append(f"{place}: no delivery of it is listed, so none is delayed.")
        elif not rows:
            known = [*yard.names, *(label for own in cargoes for label in own.labels)]
            faults.add(Code.UNKNOWN, f"there is no coal, lot or vessel '{name}'.", suggestion(name, known), place)
    faults.raise_any()
    return days, warnings


class _Reading:
    """`together` holds the yard's lots and then one for each row, of which only those that differ are kept."""

    def __init__(self, yard: Yard, case: CaseInput, spec: ScheduleSpec, sheet: Sheet) -> None:
        if "coal" not in sheet.cells or "stock" not in sheet:
            cause = "deliveries need the columns date, coal and tonnes."
            raise InputError(Code.MISSING, cause, "Add or map what is missing.", Place(sheet.name))
        sheet.require("stock")
        if "stock" not in yard:
            raise InputError.of([yard.why_absent("stock")])
        self.yard = yard
        self.case = case
        self.spec = spec
        self.sheet = sheet
        self.dates: list[dt.date] = sheet.required_times().astype("M8[D]").tolist()
        self.cargoes = self._cargoes()
        self.piles = np.array([yard.index(cargo.coal) for cargo in self.cargoes.lots])
        self.together = inheriting(joined(yard, self.cargoes), np.append(np.full(len(yard), -1), self.piles))

    def _cargoes(self) -> Yard:
        """With the values that the yard can use, in its units."""
        yard, sheet, rows = self.yard, self.sheet, yard_of(self.sheet)
        raise_any([own for name, own in sheet.absent.items() if name in yard and own.code is not Code.MISSING])
        faults, lots = Faults(), []
        with faults.catching(Place(f"{sheet.name}: the price")):
            yard.origin.prices.check_currency(sheet.prices.currency)
        for row, (lot, date) in enumerate(zip(rows.lots, self.dates, strict=True)):
            with faults.catching(sheet.table.place(row)):
                named = yard.lots[yard.index(lot.name)]
                coal = named.coal or named.name
                name = named.name if named.coal else lot_name(coal, next(iter(lot.labels), str(date)))
                lots.append(replace(lot, name=name, coal=coal, kind=LotKind.DELIVERY))
        columns = {name: own for name, own in rows.columns.items() if name in yard or name in PROPERTIES}
        for name in columns.keys() - PROPERTIES.keys():
            with faults.catching(Place(f"{sheet.name}: `{name}`")):
                columns[name] = columns[name].with_values(convert(rows[name], rows.unit(name), yard.unit(name)))
        faults.raise_any()
        return replace(rows, lots=tuple(lots), columns=columns | {"stock": columns["stock"].with_values(0.0)})

    def _differ(self) -> Flags:
        """Whether each row states something other than its pile's."""
        yard, cargoes = self.yard, self.cargoes
        groups = zip(self.together.lots[len(yard) :], self.piles.tolist(), strict=True)
        differ = np.array([name_key(lot.group) != name_key(yard.lots[pile].group) for lot, pile in groups])
        for name in cargoes.columns.keys() - {"stock"}:
            differ |= is_stated(cargoes, name) & ~np.isclose(cargoes[name], yard[name][self.piles], 1e-7, 0)
        return differ

    def _fresher(self, due: list[int]) -> Flags:
        """Whether each row must not share its pile's age: that pile loses heat, or is past its use-by date."""
        yard, faults = self.yard, Faults()  # a fault in these keys is reported where the schedule reads them
        ages, last = np.zeros(len(yard), bool), np.full(len(yard), np.inf)
        for target in self.spec.ageing:
            with faults.catching():
                ages |= targeted(yard, target)
        for name, date in self.spec.use_by.items():
            with faults.catching():
                last[yard.index(name)] = day_of(date).toordinal()
        return ages[self.piles] | (last[self.piles] < due)

    def _in_stock(self, row: int) -> int | None:
        """The yard's own row for this cargo, once it has arrived."""
        cargo = self.cargoes.lots[row]
        numbers = map(self.yard.find, [cargo.name, *(lot_name(cargo.coal, label) for label in cargo.labels)])
        return next((number for number in numbers if number not in (None, self.piles[row])), None)

    def finished(self, warnings: list[str]) -> tuple[Yard, Deliveries]:
        yard, sheet, first = self.yard, self.sheet, len(self.yard)
        delays, unused = _delays(yard, list(self.cargoes.lots), self.case, self.spec)
        due = [date.toordinal() + days for date, days in zip(self.dates, delays, strict=True)]
        differ, fresher = self._differ(), self._fresher(due)
        assays = np.column_stack([self.cargoes[name] for name in self.cargoes.columns])
        lots, keep = list(self.together.lots), np.arange(len(self.together)) < first
        lot_of: dict[tuple[object, ...], int] = {}  # rows that are one cargo, or cannot be told apart
        taken: set[str] = set()
        cargo_of: dict[int, int] = {}
        listed = []
        for row, cargo in enumerate(self.cargoes.lots):
            number, in_stock = int(self.piles[row]), self._in_stock(row)
            alike = number, cargo.labels[:1], cargo.group, assays[row].tobytes(), fresher[row] and due[row]
            if alike in lot_of:
                number = lot_of[alike]
            elif in_stock is not None and in_stock not in cargo_of:
                number, cargo_of[in_stock] = in_stock, first + row
                lots[number] = replace(lots[number], coal=cargo.coal, labels=cargo.labels)
            elif differ[row] or fresher[row]:
                number, keep[first + row] = first + row, True
                if name_key(cargo.name) in taken:
                    name = f"{cargo.name[:-1]}, row {sheet.table.place(row).line})"
                    lots[number] = replace(lots[number], name=name)
            lot_of[alike] = number
            taken.add(name_key(lots[number].name))
            label = next(iter(cargo.labels), "")
            listed.append(Delivery(lots[number].name, label, due[row], float(sheet["stock"][row]), sheet.place(row)))
        if keep.sum() - first > MAX_LOTS:
            cause = f"over {MAX_LOTS:,} cargoes have a price or an assay of their own."
            raise InputError(Code.TOO_LARGE, cause, "Delete those that are long burnt.", Place(sheet.name))
        whole = _completed(replace(self.together, lots=tuple(lots)), cargo_of, warnings).only(keep).by_name()
        used = {"date", "time", "coal", "lot", "vessel", "group", *self.cargoes.columns}
        return whole, Deliveries(listed, UsedTable(sheet, used), warnings=unused)
