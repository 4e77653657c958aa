"""What a review of burns returns."""

from dataclasses import dataclass, field

from scenarios.studies.results.base import Result, optional
from scenarios.studies.results.blends import ModelNote, Prediction, recipe_text


@dataclass(kw_only=True)
class Burnt:
    """A blend for one period's heat. Shares are in percent."""

    shares: dict[str, float]
    tonnes: dict[str, float]
    total_tonnes: float
    total_cost: float
    cost_per_gj: float
    cost_per_mwh: float | None = optional()

    @property
    def recipe(self) -> str:
        return recipe_text({coal: round(share, 1) for coal, share in self.shares.items()})


@dataclass
class Variance:
    """What the burns cost above the plan: by the coals' prices, by their heat values, and by the blend."""

    price: float = 0.0
    quality: float = 0.0
    mix: float = 0.0

    def __add__(self, other: Variance) -> Variance:
        return Variance(self.price + other.price, self.quality + other.quality, self.mix + other.mix)

    @property
    def total(self) -> float:
        return self.price + self.quality + self.mix


@dataclass(kw_only=True)
class Reviewed:
    """One period. `planned` has the figures of its `run`, and `best` is None where no blend met the limits.

    `broken` lists the limits that the actual blend misses with its margins, and `measured_broken` those that a
    measurement misses.
    """

    date: str
    shift: int | None = optional()
    boiler: str | None = optional()
    heat: float
    mwh: float | None = optional()
    actual: Burnt
    planned: Burnt | None = None
    best: Burnt | None = None
    run: str | None = optional()
    excess_cost: float | None = None
    variance: Variance | None = optional()
    broken: list[str] = field(default_factory=list)
    measured_broken: list[str] = field(default_factory=list)
    predictions: dict[str, Prediction] = field(default_factory=dict)
    measured: dict[str, float] = field(default_factory=dict)


@dataclass(kw_only=True)
class Month:
    """Totals of its periods. `planned_cost` and `variance` are of those that have a plan."""

    month: str
    periods: int
    tonnes: float
    heat: float
    mwh: float | None = optional()
    actual_cost: float
    planned_periods: int
    planned_cost: float
    best_cost: float
    excess_cost: float
    variance: Variance


@dataclass(kw_only=True)
class Saving:
    """What the planning saved, in two ways.

    `over_unplanned` sets the periods that followed a plan against those that did not, by their cost above the best
    blend. It is None without both kinds. `over_first_blend` sets all burns against keeping the `first_blend`. That
    would have missed a limit in `first_blend_breaks` periods, and needed more of the coals in `first_blend_lacks`.
    """

    followed: int
    over_unplanned: float | None
    first_blend: dict[str, float]
    over_first_blend: float
    first_blend_breaks: int
    first_blend_lacks: list[str]


@dataclass
class Breach:
    """A limit, and the number of periods in which the prediction with its margin, or a measurement, missed it."""

    limit: str
    predicted: int
    measured: int
    first: str
    last: str


@dataclass(kw_only=True)
class StockCheck:
    """One coal's tonnes, from the first day of the burns to the start of `date`."""

    coal: str
    date: str
    opening: float
    delivered: float
    burnt: float
    book: float
    surveyed: float | None


@dataclass
class DriftAlarm:
    """The level left its prediction on the day `began`. The alarm stood from `raised` to `last`."""

    began: str
    raised: str
    last: str
    shift: float


@dataclass
class DriftDay:
    """A day's mean `error`, and the control chart's upper and lower sums as parts of its limit."""

    date: str
    error: float
    upper: float
    lower: float


@dataclass(kw_only=True)
class Drift:
    """Measurements against predictions. `alarm` means that the last of the `alarms` still stands.

    `bias`, each `shift` and each `error` are measured less predicted, in `error_unit`. `held` is the part of the
    periods in which the margin held, and `confidence` the part that it claims.
    """

    alarm: bool
    periods: int
    bias: float
    error_unit: str
    held: float
    confidence: float | None
    alarms: list[DriftAlarm]
    days: list[DriftDay]


@dataclass(kw_only=True)
class Calibration:
    """The new model in `folder` predicts `gain` times the old, plus `shift`. Without a folder, `reason` says why."""

    folder: str | None = None
    gain: float = 1.0
    shift: float = 0.0
    reason: str | None = optional()


@dataclass(kw_only=True, repr=False)
class Review(Result):
    """`excess_cost` is what the burns cost above the best blends, at equal heat or, with a boiler, equal MWh."""

    periods: list[Reviewed]
    months: list[Month]
    actual_cost: float
    excess_cost: float
    variance: Variance | None
    saving: Saving
    breaches: list[Breach]
    stock: list[StockCheck]
    drift: dict[str, Drift]
    calibrated: dict[str, Calibration] | None = optional()
    at_equal: str = "GJ"
    interrupted: bool = False
    currency: str = ""
    seconds: dict[str, float] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    models: dict[str, ModelNote] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"Review({len(self.periods):,} periods, {self.excess_cost:,.0f} above the best blends)"
