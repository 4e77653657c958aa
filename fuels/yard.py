"""The lots of coal that a plant can burn, and their properties as ratios."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from fuels.bases import NEEDS, mass_on, on_basis
from fuels.column import Column, gaps_in, no_such_column
from fuels.errors import Code, Fault, InputError, Place, suggestion
from fuels.prices import PriceTerms
from fuels.properties import COLUMNS, OXIDES
from fuels.ratio import Flags, Floats, Ints, Ratio
from fuels.units import Ton, Unit
from fuels.words import name_key


class LotKind(Enum):
    IN_STOCK = auto()
    DELIVERY = auto()  # known only from the deliveries
    OFFER = auto()  # not yet bought


@dataclass(frozen=True)
class Lot:
    """Coal of one quality and price: a pile, or a cargo.

    `places` says where it stands in each of the yard's tables, and `position` is its turn in the planner's list.
    A lot of some `coal` takes from that pile what it has not `stated`. `labels` are its lot number and its vessel.
    """

    name: str
    places: tuple[Place, ...]
    position: int
    group: str = ""
    group_fault: Fault | None = None
    coal: str = ""
    labels: tuple[str, ...] = ()
    stated: frozenset[str] = frozenset()
    kind: LotKind = LotKind.IN_STOCK
    swelling: float = 1.0  # by rain: tonnes for each tonne as listed


def lot_name(coal: str, label: str) -> str:
    return f"{coal} ({label})"


@dataclass(frozen=True)
class Header:
    """What a column was as the planner headed it. Unless it `is_plain`, more than unit and basis were converted."""

    name: str
    unit: Unit
    basis: str | None
    is_plain: bool = True


@dataclass(frozen=True)
class Origin:
    """What a yard remembers of its tables. `absent` says why a property that some column may hold was not read."""

    name: str  # for messages
    tables: tuple[str, ...] = ()  # each with its sheet, for reports
    headers: Mapping[str, Header] = field(default_factory=dict)  # by their squeezed text
    absent: Mapping[str, Fault] = field(default_factory=dict)
    prices: PriceTerms = field(default_factory=PriceTerms)
    ton: Ton = "t"

    def gives(self, name: str) -> bool:
        """Whether a table has a column of this, which was then not worked out from others."""
        return any(header.name == name for header in self.headers.values())


@dataclass(frozen=True, eq=False)
class Yard:
    """Lots, and their properties as received, in the standard units."""

    lots: tuple[Lot, ...]
    columns: Mapping[str, Column]
    origin: Origin

    def __len__(self) -> int:
        return len(self.lots)

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __getitem__(self, name: str) -> Floats:
        """Each lot's value of a property; NaN where it is not known."""
        return self.columns[name].values if name in self else np.full(len(self), np.nan)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(lot.name for lot in self.lots)

    @property
    def currency(self) -> str:
        return self.origin.prices.currency

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """A lot also answers to a label that no other has."""
        labelled: dict[str, set[int]] = {}
        for number, lot in enumerate(self.lots):
            for label in lot.labels:
                for spelling in (label, lot_name(lot.coal or lot.name, label)):
                    labelled.setdefault(name_key(spelling), set()).add(number)
        by_label = {key: min(numbers) for key, numbers in labelled.items() if len(numbers) == 1}
        return by_label | {name_key(name): number for number, name in enumerate(self.names)}

    def find(self, name: str) -> int | None:
        return self._numbers.get(name_key(name))

    def index(self, name: str) -> int:
        number = self.find(name)
        if number is None:
            cause = f"there is no coal '{name}' in {self.origin.name}."
            raise InputError(Code.UNKNOWN, cause, suggestion(name, self.names))
        return number

    def spelled(self, name: str) -> str:
        return self.names[self.index(name)]

    def lots_of(self, name: str) -> Flags:
        """A coal with all its lots, or one lot. The name is spelled as in the yard, and need not be in this part."""
        return np.array([name in (lot.name, lot.coal) for lot in self.lots], bool)

    def of_kind(self, kind: LotKind) -> Flags:
        return np.array([lot.kind is kind for lot in self.lots], bool)

    @property
    def swelling(self) -> Floats:
        return np.array([lot.swelling for lot in self.lots])

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(lot.group for lot in self.lots if lot.group))

    def in_group(self, group: str) -> Flags:
        if faults := [lot.group_fault for lot in self.lots if lot.group_fault]:
            raise InputError.of(faults)
        return np.array([name_key(lot.group) == name_key(group) for lot in self.lots], bool)

    def take(self, numbers: Ints) -> Yard:
        lots = tuple(self.lots[number] for number in numbers.tolist())
        return replace(self, lots=lots, columns={name: own.take(numbers) for name, own in self.columns.items()})

    def only(self, keep: Flags) -> Yard:
        return self.take(np.flatnonzero(keep))

    def by_name(self) -> Yard:
        """The order that planning uses, so that the order of rows never changes a result."""
        return self.take(np.array(sorted(range(len(self)), key=self.names.__getitem__), np.int64))

    def as_listed(self) -> Yard:
        return self.take(np.argsort([lot.position for lot in self.lots]))

    def with_column(self, name: str, column: Column) -> Yard:
        return replace(self, columns={**self.columns, name: column})

    def with_lot(self, lot: Lot, like: int | None) -> Yard:
        """With one more lot at the end, whose values are another's or blank."""
        rows = np.append(np.arange(len(self)), -1 if like is None else like)
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, lots=(*self.lots, lot), columns=columns)

    @property
    def properties(self) -> list[str]:
        """Those that mix, standard ones first."""
        names = [name for name in self.columns if name not in COLUMNS or COLUMNS[name].mixing != "none"]
        return sorted(names, key=lambda name: [*COLUMNS, name].index(name))

    def unit(self, name: str) -> str:
        if name in COLUMNS:
            return COLUMNS[name].unit
        return self.columns[name].unit if name in self else ""

    def mixed(self, name: str, basis: str = "ar") -> Ratio:
        """A blend's value: the mean by mass on that basis. An oxide is kilograms of it over kilograms of ash."""
        if name in OXIDES:
            ash = self["ash"]
            return Ratio(np.where(ash == 0, 0.0, self[name] * ash), ash, frozenset({name, "ash"}))
        known = {need: self[need] for need in NEEDS[basis]}
        mass = np.ones(len(self)) * mass_on(basis, known)
        return Ratio(on_basis(name, self[name], basis, known) * mass, mass, frozenset({name, *known}))

    def lacking(self, needs: Iterable[str]) -> list[Fault]:
        """Why these properties are not known for every lot."""
        needs = sorted(needs)
        faults = [self.why_absent(name) for name in needs if name not in self]
        columns = {name: self.columns[name] for name in needs if name in self}
        for name in set(columns) & set(OXIDES):  # a fuel without ash needs no analysis of it
            columns[name] = columns[name].with_values(0.0, self["ash"] == 0)
        remedy = "Fill it in, exclude the coal with `blend.exclude`, or drop what needs it."
        return faults + gaps_in(columns, range(len(self)), self._place, remedy)

    def faults(self, name: str) -> list[Fault]:
        """Of the values that are written and cannot be used. Blanks do not count."""
        return self.only(self.columns[name].faulty).lacking([name]) if self.has_faults(name) else []

    def has_faults(self, name: str) -> bool:
        return name in self and bool(self.columns[name].faulty.any())

    def why_absent(self, name: str) -> Fault:
        return self.origin.absent.get(name) or no_such_column(name, self.origin.name)

    def _place(self, number: int, table: int) -> Place:
        places = self.lots[number].places
        return places[min(table, len(places) - 1)]
