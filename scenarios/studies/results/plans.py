"""A plan, and the results that hold one."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import model_validator

from scenarios.studies.results.base import Result, optional
from scenarios.studies.results.blends import Blend

PlanStatus = Literal["optimal", "feasible", "infeasible", "unknown", "error"]
Cause = Literal["no_coal", "rules", "conflict", "not_found", "interrupted"]
Unfinished = Literal["diagnosis", "margin_cost", "capacity_cost", "alternatives", "limit_prices", "break_even"]


@dataclass
class DemandId:
    """A limit or a rule. `name` is that of its quantity, pile or model, or the rule in words."""

    kind: Literal["limit", "stock", "region", "rule", "mill"]
    name: str


@dataclass
class StageNote:
    """`best` is the objective after the stage; for the first stage `bound` is what it proved."""

    name: str
    work: str
    best: float | None
    bound: float | None = optional()


@dataclass
class WrittenEasing:
    level: float
    needed: float
    unit: str


@dataclass(kw_only=True)
class Easing:
    """The level that a limit needs. For `heat`, `pile` is the one that runs out there."""

    name: str
    side: str
    level: float
    needed: float
    unit: str
    written: WrittenEasing | None = optional()
    pile: str | None = optional()


@dataclass(kw_only=True)
class Remedy:
    """One way out of an infeasible problem, by `easings` or by a demand to `drop`, and a blend that then fits."""

    text: str = ""
    easings: list[Easing]
    drop: DemandId | None = optional()
    shares: dict[str, float]


@dataclass
class LimitPrice:
    """How much the objective gains with a limit eased to `eased_to`, and with it gone."""

    limit: str
    eased_to: float | None
    saving: float | None
    saving_if_removed: float
    proven: bool
    eased_to_as_written: float | None = optional()


@dataclass
class BreakEven:
    """Below `break_even` a tonne, the coal would enter the plan. None, if `proven`, means that it fits at no price."""

    coal: str
    price: float
    break_even: float | None
    proven: bool


@dataclass
class CapacityCost:
    """The best blend if the mills could grind anything: its `gain` in the objective, and the load that it loses."""

    shares: dict[str, float]
    gain: float
    lost_percent: float
    lost_mw: float | None
    proven: bool


@dataclass
class Why:
    limits: list[LimitPrice]
    break_even: list[BreakEven]


@dataclass(kw_only=True, repr=False)
class Plan(Blend):
    """The best blend that was found, or the `cause` of there being none.

    `bound` is on the objective, and `gap` is its distance from the plan, as a fraction. `unfinished` lists the side
    questions that ran out of time.
    """

    status: PlanStatus
    objective: str = "cost_per_gj"
    sense: Literal["min", "max"] = "min"
    bound: float | None = None
    gap: float | None = None
    binding: list[str] = field(default_factory=list)
    binding_ids: list[DemandId] | None = optional()
    seconds: dict[str, float] = field(default_factory=dict)
    stages: list[StageNote] = field(default_factory=list)
    margin_cost: float | None = optional()  # what the objective would gain on bare predictions
    capacity_cost: CapacityCost | None = optional()  # only where capacity binds
    cause: Cause | None = optional()
    reason: str | None = optional()
    conflict: list[str] | None = optional()
    conflict_ids: list[DemandId] | None = optional()
    remedies: list[Remedy] | None = optional()
    why: Why | None = optional()
    alternatives: list[Plan] | None = optional()
    unfinished: list[Unfinished] | None = optional()

    @property
    def value(self) -> float | None:
        """Of the objective."""
        return self.figure(self.objective)

    def leave_unfinished(self, question: Unfinished) -> None:
        self.unfinished = [*(self.unfinished or ()), question]

    def __repr__(self) -> str:
        detail = f"{self.recipe}; {self.objective} {self.value:.6g}" if self.value is not None else self.reason
        return f"Plan({self.status}: {detail})"


@dataclass(kw_only=True, repr=False)
class HoldsPlan(Result):
    """A plan in some setting. The plan's attributes can be read from it directly, and share its JSON object."""

    plan: Plan = field(metadata={"inline": True})

    def __getattr__(self, name: str) -> Any:
        if name == "plan" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.plan, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *dir(self.plan)})

    @model_validator(mode="before")
    @classmethod
    def _from_json(cls, data: Any) -> Any:
        return data | {"plan": data} if isinstance(data, dict) else data
