"""What scheduling returns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from scenarios.studies.results.base import Result, optional
from scenarios.studies.results.blends import ModelNote
from scenarios.studies.results.changes import Change
from scenarios.studies.results.plans import HoldsPlan, Plan, PlanStatus


@dataclass(kw_only=True, repr=False)
class Period(HoldsPlan):
    """`days_of_cover` is how long the stock at the start of the period would last at this blend.

    `broken` lists what a committed blend misses. It is burnt all the same.
    """

    date: str
    shift: int | None = optional()
    boiler: str | None = optional()
    committed: bool = False
    broken: list[str] = field(default_factory=list)
    days_of_cover: float | None = None

    @property
    def label(self) -> str:
        return " ".join(filter(None, [self.date, f"shift {self.shift}" if self.shift else None, self.boiler]))

    def __repr__(self) -> str:
        return f"Period({self.label}: {self.plan.recipe})"


@dataclass
class Outage:
    """A period in which a boiler burns nothing."""

    date: str
    shift: int | None
    boiler: str | None


@dataclass
class Day:
    """Tonnes: in each pile at the end of the day, and of each capped gas in it."""

    date: str
    stock: dict[str, float]
    days_of_cover: float | None  # of the whole yard, at this day's burn
    emissions: dict[str, float]


@dataclass
class Shortfall:
    """Tonnes more of the coal `name`, if `is_stock`. Otherwise tonnes by which to ease the requirement `name`."""

    name: str
    tonnes: float
    is_stock: bool


@dataclass(kw_only=True)
class Failure:
    """Why there is no schedule. `period` is None where only demands on the end fail.

    `extra_tonnes` would mend the whole horizon. If time ran out before the first failing period was pinned down,
    `not_before` is the earliest that it can be, and `period` the latest.
    """

    cause: Literal["commitment", "no_blend", "shortage"] = "shortage"  # the first is in runs of 0.1.0
    period: str | None
    not_before: str | None = optional()
    at_fault: list[str]
    extra_tonnes: dict[str, float] = field(default_factory=dict)
    no_plan: Plan | None = optional()  # of the period that no blend suits


@dataclass(kw_only=True)
class OneDayAtATime:
    """What planning each period by itself would do: cost more, run out `on` some period, or break something.

    It `strands` the plant if it gets through the schedule's days and cannot reach the later deliveries.
    """

    outcome: Literal["costs", "runs_out", "strands", "breaks", "unknown"]
    on: str | None = optional()
    broken: list[str] = field(default_factory=list)
    fuel_cost: float | None = optional()
    write_off: float | None = optional()


@dataclass
class Stranding:
    """The first `date` that cannot be fuelled, and what would mend it. With nothing `at_fault`, no blend suits it."""

    date: str
    at_fault: list[str]
    shortfalls: list[Shortfall]


@dataclass(kw_only=True)
class LookAhead:
    """How far the closing stock goes toward the last `delivery` that is listed. It is proven to last until a day.

    `kept` holds the tonnes that were left unburnt for that, at that `cost`.
    """

    delivery: str
    lasts_until: str
    kept: dict[str, float] = field(default_factory=dict)
    cost: float = 0.0
    stranded: Stranding | None = None


@dataclass
class Arrival:
    """A delivery, with any delay. `coal` is the pile or lot that it adds to, and `label` its lot or vessel."""

    date: str
    coal: str
    label: str
    tonnes: float

    @property
    def name(self) -> str:
        return self.coal if self.label in self.coal else f"{self.coal} ({self.label})"


@dataclass
class PileEnd:
    """The day on which a pile runs out or is written off, and the tonnes then left."""

    coal: str
    date: str
    tonnes: float
    written_off: bool


@dataclass(kw_only=True)
class ContractState:
    """Tonnes: `burnt` before the schedule, and `planned` in it."""

    coal: str
    first: str
    last: str
    min: float | None
    max: float | None
    burnt: float
    planned: float

    @property
    def still_due(self) -> float | None:
        return None if self.min is None else max(self.min - self.burnt - self.planned, 0.0)


CauseKind = Literal["price", "heat_value", "demand", "settings", "blends"]


@dataclass
class Cause:
    """A part of the change in cost. `what` is the coal, for a price or a heat value.

    For `blends` it is empty, and `because` holds the changed inputs that can have called for them.
    """

    kind: CauseKind
    what: str
    cost: float
    because: list[str] = field(default_factory=list)


@dataclass
class SinceLast:
    """What changed since the last saved run. The `causes` add up to `cost_change`."""

    run: str
    inputs: list[Change]
    blends: list[Change]
    cost_change: float  # over the periods that both runs cover
    causes: list[Cause] = field(default_factory=list)


@dataclass(kw_only=True, repr=False)
class Schedule(Result):
    """`total_cost` is `fuel_cost`, `change_cost` and `write_off` together.

    `saving` is over one day at a time, and leaves out write-offs. `missed` lists the site's requirements that the
    committed blends break.
    With no schedule, `shortfalls` would mend it, or are those of the nearest miss.
    """

    status: PlanStatus
    total_cost: float | None = None
    fuel_cost: float | None = optional()
    bound: float | None = None
    gap: float | None = None
    periods: list[Period] = field(default_factory=list)
    outages: list[Outage] = field(default_factory=list)
    days: list[Day] = field(default_factory=list)
    changes: int = 0
    change_cost: float = 0.0
    write_off: float = 0.0
    saving: float | None = None
    day_by_day: str = ""
    one_day_at_a_time: OneDayAtATime | None = optional()
    look_ahead: LookAhead | None = optional()
    missed: list[str] = field(default_factory=list)
    deliveries: list[Arrival] | None = optional()
    pile_ends: list[PileEnd] = field(default_factory=list)
    contracts: list[ContractState] = field(default_factory=list)
    reason: str | None = optional()
    failure: Failure | None = optional()
    shortfalls: list[Shortfall] | None = optional()
    since_last: SinceLast | None = optional()
    currency: str = ""
    seconds: dict[str, float] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    models: dict[str, ModelNote] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def burnt(self) -> dict[str, float]:
        """Tonnes of each coal over all periods, largest first."""
        tonnes = Counter[str]()
        for period in self.periods:
            tonnes.update(period.plan.tonnes or {})
        return dict(tonnes.most_common())

    def __repr__(self) -> str:
        detail = f"{len(self.periods)} periods, total cost {self.total_cost:,.0f}" if self.periods else self.reason
        return f"Schedule({self.status}: {detail})"
