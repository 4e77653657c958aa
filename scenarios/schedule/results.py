"""What scheduling returns."""

from dataclasses import dataclass, field

from scenarios.comparison import Change
from scenarios.results import ModelNote, Plan, PlanStatus, Result, optional


@dataclass(kw_only=True, repr=False)
class Period(Plan):
    """`days_of_cover` is how long the stock at the start of the period would last at this blend."""

    date: str
    shift: int | None = optional()
    boiler: str | None = optional()
    committed: bool = False
    days_of_cover: float | None = None

    @property
    def label(self) -> str:
        return " ".join(filter(None, [self.date, self.shift and f"shift {self.shift}", self.boiler]))  # type: ignore[list-item]


@dataclass
class Day:
    """Tonnes: in each pile at the end of the day, and of each capped gas in it."""

    date: str
    stock: dict[str, float]
    days_of_cover: float | None  # of the whole yard, at this day's burn
    emissions: dict[str, float]


@dataclass
class Failure:
    """`period` is None where only demands on the end fail. `extra_tonnes` would mend the whole horizon."""

    period: str | None
    at_fault: list[str]
    extra_tonnes: dict[str, float]


@dataclass
class SinceLast:
    run: str
    inputs: list[Change]
    blends: list[Change]
    cost_change: float  # over the periods that both runs cover


@dataclass(kw_only=True, repr=False)
class Schedule(Result):
    """`total_cost` is fuel burnt, plus `change_cost` and `write_off`. `saving` is over one day at a time."""

    status: PlanStatus
    total_cost: float | None = None
    bound: float | None = None
    gap: float | None = None
    periods: list[Period] = field(default_factory=list)
    days: list[Day] = field(default_factory=list)
    changes: int = 0
    change_cost: float = 0.0
    write_off: float = 0.0
    saving: float | None = None
    day_by_day: str = ""
    reason: str | None = optional()
    failure: Failure | None = optional()
    since_last: SinceLast | None = optional()
    currency: str = ""
    seconds: dict[str, float] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    models: dict[str, ModelNote] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        detail = f"{len(self.periods)} periods, total cost {self.total_cost:,.0f}" if self.periods else self.reason
        return f"Schedule({self.status}: {detail})"
