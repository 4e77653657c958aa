"""The keys of a scenario file."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ModelWrapValidatorHandler, PrivateAttr, TypeAdapter, model_validator

from fuels.errors import Key
from fuels.sheets.headings import understand_key
from scenarios.files.parts import (
    ClearPercent,
    Confidence,
    Count,
    Lower,
    Measure,
    Names,
    Part,
    Percent,
    Qualified,
    check_order,
    listed,
    lower,
    percent,
    short_for,
)
from scenarios.files.plant import BoilerSpec, LimitSpec, MillsSpec
from scenarios.files.tables import Table

MAX_STEPS = 10_000
MAX_DAYS = 400
_DAYS_IN = {"day": 1, "week": 7, "month": 365 / 12, "year": 365}
MODEL_SOURCES = {"use", "file", "function", "module"}


def _step(value: Any) -> float | None:
    if lower(value) == "continuous":
        return None
    step = percent(value)
    if not 100 / MAX_STEPS <= step <= 100 or abs(100 / step - round(100 / step)) > 1e-6:
        raise ValueError("must divide 100 and be at least 0.01, or be `continuous`. For thirds, use `parts: 3`")
    return step


def _slip(value: Any) -> float:
    """In points of share. A plain yes is one point."""
    is_word = isinstance(value, str) and value.strip().isalpha()
    return float(TypeAdapter(bool).validate_python(value)) if is_word or isinstance(value, bool) else percent(value)


def _daily_loss(value: Any) -> float:
    match = re.fullmatch(r"\s*(.+?%)\s*(?:/|per|an?|each)\s*(day|week|month|year)\s*", str(value), re.I)
    if not match or not 0 <= percent(match[1]) / _DAYS_IN[match[2].lower()] <= 1:
        raise ValueError("must be a loss of heat of up to 1 % a day, written like 0.5%/month")
    return 1 - (1 - percent(match[1]) / 100) ** (1 / _DAYS_IN[match[2].lower()])


class CheckSpec(Part):
    """What a model's own library gives for one row of inputs, in the order of `inputs` or by name."""

    inputs: Annotated[
        list[float] | dict[str, float], BeforeValidator(lambda v: v if isinstance(v, dict) else listed(v))
    ]
    output: float


class ModelSpec(Part):
    use: str | None = None
    file: str | None = None
    function: Callable[..., Any] | None = None
    module: Callable[..., Any] | None = None
    inputs: Names = []
    unit: str | None = None
    margin: float | None = Field(None, ge=0)
    check: Annotated[list[CheckSpec], BeforeValidator(listed)] = []
    trees: Annotated[Literal["best", "all"] | None, Lower] = None
    anchor: bool = True
    extrapolate: bool = False
    retention: ClearPercent = 0.0
    removal: ClearPercent = 0.0
    reference_o2: Annotated[Percent, Field(lt=21)] = 6.0
    reference_temperature: float = Field(0.0, ge=0, le=100)

    @property
    def sources(self) -> int:
        return sum(getattr(self, name) is not None for name in MODEL_SOURCES)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.sources > 1:
            raise ValueError("give only one of `use`, `file`, `function` and `module`")
        return self

    def overridden_by(self, other: Part) -> Self:
        """Another model keeps nothing of this one's settings."""
        return other if isinstance(other, type(self)) and other.sources else super().overridden_by(other)


class GroupSpec(Part):
    min: Count | None = None
    max: Count | None = None
    min_share: ClearPercent | None = None
    max_share: ClearPercent | None = None
    by: Annotated[Literal["mass", "energy"], Lower] = "mass"

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        check_order(self.min, self.max)
        check_order(self.min_share, self.max_share)
        return self


class ShareSpec(Part):
    min: Percent = 0.0
    max: Percent = 100.0

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        check_order(self.min, self.max)
        return self


class BlendSpec(Part):
    max_coals: Annotated[Count, Field(ge=1)] = 4
    min_share: Percent = 5.0
    step: Annotated[float | None, BeforeValidator(_step)] = 1.0
    parts: int | None = Field(None, ge=1, le=MAX_STEPS)
    groups: dict[str, GroupSpec] = {}
    shares: dict[str, ShareSpec] = {}
    exclude: Names = []
    apart: list[Annotated[list[str], Field(min_length=2)]] = []
    feeder_proof: Annotated[float, BeforeValidator(_slip), Field(ge=0, le=50)] = 0.0

    @model_validator(mode="after")
    def _one_lattice(self) -> Self:
        if self.parts and "step" in self.model_fields_set:
            raise ValueError("give either `step` or `parts`, not both")
        return self

    def overridden_by(self, other: Part) -> Self:
        return Part.overridden_by(self.without(("parts",)) if "step" in other.model_fields_set else self, other)

    @property
    def steps(self) -> int | None:
        return self.parts or (round(100 / self.step) if self.step else None)


def replaced_limits(base: dict[str, Any], changes: dict[str, Any]) -> list[tuple[str, str]]:
    """The keys and sides in `base` that `changes` sets or removes under another spelling, such as "S (%)"."""

    def property_of(key: str) -> str:
        return understand_key(key).name or understand_key(key).custom

    return [
        (key, side)
        for key, own in base.items()
        for other, change in changes.items()
        if key not in changes and property_of(key) == property_of(other) and isinstance(own, dict)
        for side in ("min", "max")
        if side in own and (change is None or (isinstance(change, dict) and side in change))
    ]


class HeatSpec(Part):
    amount: Measure = None
    heat_rate: Measure = None


class CostSpec(Part):
    """For each tonne of CO2 made, SO2 emitted, SO2 scrubbed, and ash."""

    co2: float | None = None
    so2: float | None = None
    reagent: float | None = None
    ash: float | None = None


class RiskSpec(Part):
    spread: dict[str, Measure] = {}
    feeder: Percent = 0.0
    samples: int = Field(20_000, ge=100, le=100_000)


class SolverSpec(Part):
    time_limit: float = Field(60.0, gt=0)
    seed: int = Field(0, ge=0, lt=2**32)
    method: Annotated[Literal["auto", "search", "proof"], Lower] = "auto"
    gap: ClearPercent | None = None

    @property
    def gap_fraction(self) -> float | None:
        return None if self.gap is None else self.gap / 100


class Operation(Part):
    """How a boiler is run: the keys that may differ between boilers and between periods."""

    heat: Annotated[HeatSpec, short_for("amount")] | None = None
    limits: dict[str, LimitSpec] = {}
    blend: BlendSpec = Field(default_factory=BlendSpec)
    models: dict[str, ModelSpec] = {}
    confidence: Confidence = 0.9
    costs: CostSpec = Field(default_factory=CostSpec)
    adjust: dict[str, dict[str, Qualified]] = {}
    boiler: BoilerSpec | None = None
    mills: MillsSpec | None = None
    load: Measure = None
    peak_load: Measure = None

    @property
    def limited(self) -> set[str]:
        """The names that carry a limit, for the boiler or for a mill."""
        of_mills = [self.mills.limits, *(own.limits for own in self.mills.each.values())] if self.mills else []
        return set(self.limits).union(*of_mills)

    @property
    def fingerprint(self) -> str:
        """Equal for two that run a boiler alike."""
        return repr(self.model_dump(include=set(Operation.model_fields)))


class Override(Operation):
    """What one boiler, or some periods, do differently. A null removes the scenario's entry."""

    _removed: list[Key] = PrivateAttr(default_factory=list)

    @model_validator(mode="wrap")
    @classmethod
    def _note_nulls(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        removed: list[Key] = []

        def without_nulls(value: Any, path: Key) -> Any:
            if not isinstance(value, dict):
                return value
            removed.extend(
                (*path, key) for key, own in value.items() if own is None and (path or key in cls.model_fields)
            )
            return {key: without_nulls(own, (*path, key)) for key, own in value.items() if (*path, key) not in removed}

        override = validate(without_nulls(data, ()))
        override._removed = removed
        return override

    def applied_to(self, scenario: Scenario) -> Scenario:
        changes: dict[str, Any] = {key: own.model_dump(exclude_none=True) for key, own in self.limits.items()}
        for path in self._removed:
            scenario = scenario.without(path)
            if path[0] == "limits" and len(path) > 1:
                changes[str(path[1])] = {**(changes.get(str(path[1])) or {}), path[2]: None} if path[2:] else None
        stated = {key: own.model_dump(exclude_none=True) for key, own in scenario.limits.items()}
        for key, side in replaced_limits(stated, changes):
            scenario = scenario.without(("limits", key, side))
        return scenario.overridden_by(self)

    def sets(self, name: str) -> bool:
        return name in self.model_fields_set or any(path[0] == name for path in self._removed)


class PeriodSpec(Override):
    """`boiler` is a name that chooses the periods, or else settings. For both, `boiler_name` holds the name."""

    on: Any = None
    first: Any = Field(None, alias="from")
    to: Any = None
    shift: int | None = None
    boiler_name: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _tell_name_from_settings(cls, data: Any) -> Any:
        is_name = isinstance(data, dict) and isinstance(data.get("boiler"), str | int | float)
        return {"boiler_name" if key == "boiler" else key: own for key, own in data.items()} if is_name else data


class ContractSpec(Part):
    """Without dates it is for the schedule's own days. `burnt` is what counts toward it already."""

    min: Measure = None
    max: Measure = None
    first: Any = Field(None, alias="from")
    to: Any = None
    burnt: Measure = None


class AgeingSpec(Part):
    """`rate` is the part of its heat that a pile loses in a day. `since` is the date of its assay."""

    rate: Annotated[float, BeforeValidator(_daily_loss)]
    since: Any = None


class CapSpec(Part):
    """Tonnes of a gas from all boilers together."""

    per_day: Measure = None
    total: Measure = None


class CommitSpec(Part):
    date: Any
    shift: int | None = None
    boiler: str | None = None
    shares: dict[str, Percent]
    held: bool = False  # from an earlier run, so it is given up if its coal is gone


class ScheduleSpec(Part):
    start: Any = "today"
    days: int = Field(ge=1, le=MAX_DAYS)
    shifts: int = Field(1, ge=1, le=24)
    heat: Table | None = None
    deliveries: Table | None = None
    burns: Table | None = None
    look_ahead: int = Field(MAX_DAYS, ge=0, le=MAX_DAYS)
    ageing: dict[str, Annotated[AgeingSpec, short_for("rate")]] = {}
    reserve: Annotated[dict[str, Measure], short_for("total")] = {}
    closing: Annotated[dict[str, Measure], short_for("total")] = {}
    use_by: dict[str, Any] = {}
    contracts: dict[str, Annotated[list[ContractSpec], BeforeValidator(listed)]] = {}
    delays: dict[str, int] = {}
    periods: list[PeriodSpec] = []
    boilers: dict[str, Override] = {}
    caps: dict[Literal["sox", "nox", "co2"], CapSpec] = {}
    hold: Count = 0
    committed: list[CommitSpec] = []
    change_cost: float = Field(0.0, ge=0)
    max_changes: Count | None = None


class Scenario(Operation):
    """One case, with `extends`, `use` and overrides already applied."""

    coals: Annotated[list[Table], BeforeValidator(listed), Field(min_length=1, max_length=20)]
    minimize: str | None = None
    maximize: str | None = None
    objectives: Names = []
    heat_basis: Annotated[Literal["gross", "net"] | None, Lower] = None
    add: dict[str, dict[str, Any]] = {}
    quantities: dict[str, str] = {}
    risk: RiskSpec | None = None
    solver: SolverSpec = Field(default_factory=SolverSpec)
    schedule: ScheduleSpec | None = None

    @model_validator(mode="after")
    def _one_objective(self) -> Self:
        if self.minimize and self.maximize:
            raise ValueError("give either `minimize` or `maximize`, not both")
        return self
