"""What `check` returns."""

from dataclasses import dataclass, field
from typing import Any

from fuels.errors import Fault
from scenarios.studies.results.base import Result
from scenarios.studies.results.schedules import Arrival


@dataclass
class ColumnReport:
    """`name` is None for an ignored column. `example` shows the first value before and after conversion."""

    header: str
    name: str | None
    unit: str
    basis: str
    standard_unit: str
    example: str
    note: str


@dataclass
class TableReport:
    """How one of the scenario's tables was read. `source` names its sheet too."""

    source: str
    encoding: str
    separator: str
    rows: int
    columns: list[ColumnReport]
    skipped: list[str]


@dataclass(repr=False)
class Checkup(Result):
    """`errors` stop a plan, and `faults` are the same with their codes and places.

    `warnings` include faults in values that this scenario does not use. `encoding`, `separator` and `rows` are those
    of the first of the `tables`, and `columns` and `skipped` those of all the yard's. The schedule's follow them.
    """

    source: str = ""
    encoding: str = ""
    separator: str = ""
    rows: int = 0
    coals: list[str] = field(default_factory=list)
    not_on_offer: list[str] = field(default_factory=list)
    columns: list[ColumnReport] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    tables: list[TableReport] = field(default_factory=list)
    deliveries: list[Arrival] = field(default_factory=list)
    values: dict[str, list[float]] = field(default_factory=dict)  # as planned with, in the order of `coals`
    units: dict[str, str] = field(default_factory=dict)  # of everything that can carry a limit
    steps: int | None = 100
    cases: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # the scenario's keys, with the case applied
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list, metadata={"hidden": True})

    def __repr__(self) -> str:
        return f"Checkup({len(self.coals):,} coals, {len(self.errors)} errors, {len(self.warnings)} warnings)"
