"""What planning returns. The fields are those of the JSON output."""

import json
import math
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

from pydantic import BaseModel

PlanStatus = Literal["optimal", "feasible", "infeasible", "unknown", "error"]


def to_plain(value: Any) -> Any:
    """Lists, dicts, text and finite numbers only."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if isinstance(value, BaseModel):
        return value.model_dump()
    if is_dataclass(value):
        kept = (own for own in fields(value) if not (own.metadata.get("optional") and getattr(value, own.name) is None))
        return {own.name: to_plain(getattr(value, own.name)) for own in kept}
    return value


def optional() -> Any:
    """A field that the JSON leaves out when it is None."""
    return field(default=None, metadata={"optional": True})


def recipe_text(shares: dict[str, float]) -> str:
    return ", ".join(f"{coal} {share:.4g} %" for coal, share in shares.items())


class Result:
    def to_dict(self) -> Any:
        return to_plain(self)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)


@dataclass
class Prediction:
    value: float
    guarded: float
    unit: str


@dataclass(kw_only=True)
class LimitCheck:
    """`value` includes the safety `margin`. `fragile` means one step of feeder error can break the limit."""

    name: str
    min: float | None = optional()
    max: float | None = optional()
    value: float | None
    slack: float | None
    met: bool
    unit: str = ""
    margin: float = 0.0
    binding: bool = False
    fragile: bool = False

    @property
    def side(self) -> str:
        return "min" if self.min is not None else "max"

    @property
    def level(self) -> float:
        return self.min if self.min is not None else self.max or 0.0


@dataclass
class ModelNote:
    description: str
    simulated: bool = False
    data: str = ""
    sha256: str = ""


@dataclass
class Risk:
    """The chance that assay and feeder errors break a limit, with and without the model's margin."""

    limit: str
    chance: float
    chance_nominal: float


@dataclass(kw_only=True, repr=False)
class Blend(Result):
    """Shares are in percent."""

    shares: dict[str, float] = field(default_factory=dict)
    cost_per_gj: float | None = None
    cost_per_t: float | None = None
    properties: dict[str, float] = field(default_factory=dict)
    predictions: dict[str, Prediction] = field(default_factory=dict)
    limits: list[LimitCheck] = field(default_factory=list)
    parts: dict[str, int] | None = optional()
    heat: float | None = optional()
    tonnes: dict[str, float] | None = optional()
    total_tonnes: float | None = optional()
    total_cost: float | None = optional()
    to_buy: dict[str, float] | None = optional()
    cost_breakdown: dict[str, float] | None = optional()  # for each tonne
    ash_type: str | None = optional()
    outside_region: list[str] = field(default_factory=list)
    risk: list[Risk] | None = optional()
    currency: str = ""
    heat_basis: str = "gross"
    confidence: float | None = None
    units: dict[str, str] = field(default_factory=dict)
    models: dict[str, ModelNote] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def figure(self, name: str) -> float | None:
        """A cost, prediction or property by name."""
        if name in ("cost_per_gj", "cost_per_t"):
            return getattr(self, name)
        return self.predictions[name].value if name in self.predictions else self.properties.get(name)

    @property
    def recipe(self) -> str:
        return recipe_text(self.shares)


@dataclass(kw_only=True, repr=False)
class Evaluation(Blend):
    """`broken` lists every limit and rule that the blend fails."""

    feasible: bool
    broken: list[str]
    name: str | None = optional()

    def __repr__(self) -> str:
        return f"Evaluation({self.recipe}; {'feasible' if self.feasible else 'breaks ' + '; '.join(self.broken)})"


@dataclass
class StageNote:
    """`best` is the objective after the stage; for the first stage `bound` is what it proved."""

    name: str
    work: str
    best: float | None
    bound: float | None = optional()


@dataclass(kw_only=True)
class Easing:
    name: str
    side: str
    level: float
    needed: float
    unit: str


@dataclass
class Remedy:
    """One way out of an infeasible problem, and a blend that then fits."""

    text: str
    easings: list[Easing]
    shares: dict[str, float]


@dataclass
class LimitPrice:
    """How much the objective gains with a limit eased to `eased_to`, and with it gone."""

    limit: str
    eased_to: float | None
    saving: float | None
    saving_if_removed: float
    proven: bool


@dataclass
class BreakEven:
    """Below `break_even` a tonne, the coal would enter the plan. None if it fits at no price."""

    coal: str
    price: float
    break_even: float | None
    proven: bool


@dataclass
class Why:
    limits: list[LimitPrice]
    break_even: list[BreakEven]


@dataclass(kw_only=True, repr=False)
class Plan(Blend):
    """`bound` is on the objective, and `gap` is its distance from the plan, as a fraction."""

    status: PlanStatus
    objective: str = "cost_per_gj"
    sense: Literal["min", "max"] = "min"
    bound: float | None = None
    gap: float | None = None
    binding: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    stages: list[StageNote] = field(default_factory=list)
    margin_cost: float | None = optional()  # what the objective would gain on bare predictions
    reason: str | None = optional()
    conflict: list[str] | None = optional()
    remedies: list[Remedy] | None = optional()
    why: Why | None = optional()
    alternatives: "list[Plan] | None" = optional()

    @property
    def value(self) -> float | None:
        """Of the objective."""
        return self.figure(self.objective)

    def __repr__(self) -> str:
        detail = f"{self.recipe}; {self.objective} {self.value:.6g}" if self.value is not None else self.reason
        return f"Plan({self.status}: {detail})"
