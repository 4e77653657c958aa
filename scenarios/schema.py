"""The keys of a scenario file."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from fuels.dates import DateOrder
from fuels.errors import InputError
from fuels.grid import is_frame
from fuels.sheet import ColumnMap, Source
from fuels.units import parse_measure

MAX_STEPS = 10_000


def _measure(value: Any) -> Any:
    if (
        isinstance(value, bool)
        or not isinstance(value, str | int | float)
        or not math.isfinite(parse_measure(value)[0])
    ):
        raise ValueError("must be a number, with a unit if you like")
    return value


def _percent(value: Any) -> float:
    number, unit = parse_measure(_measure(value))
    if unit.text not in ("", "%"):
        raise ValueError("must be in percent")
    return number


def _clear_percent(value: Any) -> float:
    if 0 < _percent(value) < 1 and "%" not in str(value):
        raise ValueError(f"{value} could be a fraction or a percentage. Write {_percent(value) * 100:g}% or {value}%")
    return _percent(value)


def parse_confidence(value: Any) -> float | None:
    if _lower(value) == "nominal":
        return None
    level = _percent(value) / (100 if "%" in str(value) else 1)
    if not 0.5 <= level < 1:
        raise InputError("the confidence must be at least 0.5 and under 1, such as 0.9, or `nominal`")
    return level


def _step(value: Any) -> float | None:
    if _lower(value) == "continuous":
        return None
    step = _percent(value)
    if not 100 / MAX_STEPS <= step <= 100 or abs(100 / step - round(100 / step)) > 1e-6:
        raise ValueError("must divide 100 and be at least 0.01, or be `continuous`. For thirds, use `parts: 3`")
    return step


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _table(value: Any) -> Any:
    if not isinstance(value, str | Path) and not is_frame(value):
        raise ValueError("must be the name of a file")
    return value


def _short_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


Lower = BeforeValidator(_lower)
Measure = Annotated[Any, AfterValidator(_measure)]
Percent = Annotated[float, BeforeValidator(_percent), Field(ge=0, le=100)]
ClearPercent = Annotated[float, BeforeValidator(_clear_percent), Field(ge=0, le=100)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
Names = Annotated[list[str], BeforeValidator(_listed)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)


def _in_order(low: Any, high: Any) -> None:
    if low is not None and high is not None and low > high:
        raise ValueError("the minimum is above the maximum. Swap or correct them")


class ColumnSpec(Part):
    name: str
    unit: str | None = None
    basis: str | None = None


class TableSpec(Part):
    file: Annotated[Any, AfterValidator(_table)]
    sheet: str | None = None
    encoding: str | None = None
    columns: dict[str, Annotated[ColumnSpec, _short_for("name")]] = {}
    decimal: Literal[".", ","] | None = None
    dates: Annotated[DateOrder | None, Lower] = None

    def source(self) -> Source:
        columns = {header: ColumnMap(spec.name, spec.unit, spec.basis) for header, spec in self.columns.items()}
        return Source(self.file, self.sheet, self.encoding, columns, self.decimal, self.dates)


Table = Annotated[TableSpec, _short_for("file")]


def table_source(table: Any) -> Source:
    """From a path, a DataFrame, or a mapping with the keys of `coals`."""
    try:
        return TableSpec.model_validate(table if isinstance(table, dict) else {"file": table}).source()
    except ValidationError as failure:
        raise InputError(
            *(f"The table's `{'.'.join(map(str, e['loc']))}`: {e['msg']}." for e in failure.errors())
        ) from None


class ModelSpec(Part):
    use: str | None = None
    file: str | None = None
    function: Callable[..., Any] | None = None
    inputs: Names = []
    unit: str | None = None
    margin: float | None = Field(None, ge=0)
    anchor: bool = True
    extrapolate: bool = False
    retention: ClearPercent = 0.0
    removal: ClearPercent = 0.0
    reference_o2: Annotated[Percent, Field(lt=21)] = 6.0
    reference_temperature: float = Field(0.0, ge=0, le=100)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.use, self.file, self.function)) > 1:
            raise ValueError("give only one of `use`, `file` and `function`")
        if bool(self.inputs) != bool(self.file or self.function):
            raise ValueError("a `file` or `function` needs its `inputs` listed in order, and no other model takes them")
        return self


class GroupSpec(Part):
    min: Count | None = None
    max: Count | None = None
    min_share: ClearPercent | None = None
    max_share: ClearPercent | None = None
    by: Annotated[Literal["mass", "energy"], Lower] = "mass"

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        _in_order(self.min, self.max)
        _in_order(self.min_share, self.max_share)
        return self


class ShareSpec(Part):
    min: Percent = 0.0
    max: Percent = 100.0

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        _in_order(self.min, self.max)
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
    feeder_proof: bool = False

    @model_validator(mode="after")
    def _one_lattice(self) -> Self:
        if self.parts and "step" in self.model_fields_set:
            raise ValueError("give either `step` or `parts`, not both")
        return self

    @property
    def steps(self) -> int | None:
        return self.parts or (round(100 / self.step) if self.step else None)


class LimitSpec(Part):
    min: Measure = None
    max: Measure = None


class HeatSpec(Part):
    amount: Measure = None
    heat_rate: Measure = None


Heat = Annotated[HeatSpec, _short_for("amount")]


class CostSpec(Part):
    """For each tonne of CO2 made, SO2 emitted, SO2 scrubbed, and ash."""

    co2: float | None = None
    so2: float | None = None
    reagent: float | None = None
    ash: float | None = None


class RiskSpec(Part):
    spread: dict[str, Measure] = {}
    feeder: Percent = 0.0
    samples: int = Field(4000, ge=100, le=100_000)


class SolverSpec(Part):
    time_limit: float = Field(60.0, gt=0)
    seed: int = Field(0, ge=0, lt=2**32)
    method: Annotated[Literal["auto", "search", "proof"], Lower] = "auto"


class CapSpec(Part):
    """Tonnes of a gas from all boilers together."""

    per_day: Measure = None
    total: Measure = None


class CommitSpec(Part):
    date: Any
    shift: int | None = None
    boiler: str | None = None
    shares: dict[str, Percent]


class ScheduleSpec(Part):
    start: Any = "today"
    days: int = Field(ge=1, le=400)
    shifts: int = Field(1, ge=1, le=24)
    heat: Table | None = None
    deliveries: Table | None = None
    reserve: Annotated[dict[str, Measure], _short_for("total")] = {}
    closing: Annotated[dict[str, Measure], _short_for("total")] = {}
    use_by: dict[str, Any] = {}
    contracts: dict[str, LimitSpec] = {}
    delays: dict[str, int] = {}
    periods: list[dict[str, Any]] = []
    boilers: dict[str, dict[str, Any]] = {}
    caps: dict[Literal["sox", "nox", "co2"], CapSpec] = {}
    hold: Count = 0
    committed: list[CommitSpec] = []
    change_cost: float = Field(0.0, ge=0)
    max_changes: Count | None = None


class Scenario(Part):
    """One case, with `extends`, `use` and overrides already applied."""

    coals: Table
    models: dict[str, ModelSpec] = {}
    confidence: Annotated[float | None, BeforeValidator(parse_confidence)] = 0.9
    minimize: str | None = None
    maximize: str | None = None
    objectives: Names = []
    heat: Heat | None = None
    heat_basis: Annotated[Literal["gross", "net"] | None, Lower] = None
    blend: BlendSpec = Field(default_factory=BlendSpec)
    limits: dict[str, LimitSpec] = {}
    costs: CostSpec = Field(default_factory=CostSpec)
    adjust: dict[str, dict[str, Measure]] = {}
    add: dict[str, dict[str, Any]] = {}
    risk: RiskSpec | None = None
    solver: SolverSpec = Field(default_factory=SolverSpec)
    schedule: ScheduleSpec | None = None

    @model_validator(mode="after")
    def _one_objective(self) -> Self:
        if self.minimize and self.maximize:
            raise ValueError("give either `minimize` or `maximize`, not both")
        return self
