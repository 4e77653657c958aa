"""The ways to predict a figure for a blend: a learnt model, the sulfur balance, or a mean of measurements."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from fuels.column import Column
from fuels.combustion.flue_gas import Stack
from fuels.errors import Code, Fault, InputError
from fuels.formulas import Formula
from fuels.properties import FUSION_TEMPERATURES, LOAD
from fuels.ratio import Floats, Ratio
from fuels.yard import Yard
from optimizer.problem import Limit, LimitKind
from optimizer.quantities import Mixed, Modelled, Quantity
from optimizer.uncertainty import Measurements
from scenarios.files.plant import BoilerSpec
from scenarios.files.schema import ModelSpec
from scenarios.formulation.fusion import FusionReadings
from scenarios.formulation.running import Running
from surrogates.card import Level
from surrogates.evidence import balance_error, fusion_evidence
from surrogates.margins import FixedMargin, ModelError
from surrogates.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Forecast:
    """A prediction over one yard.

    `region` keeps a blend where the training data lies, and `faults` are those of the measurements that it rests on.
    Errors that `include_operation` come from the plant's own records, so assay and feeder error are already in them.
    """

    quantity: Quantity
    description: str
    error: ModelError | None = None
    measurements: Measurements | None = None
    include_operation: bool = False
    region: list[Limit] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    @property
    def usual_sign(self) -> float:
        """The side that is guarded: down for temperatures, and up for anything else."""
        return -1.0 if self.quantity.unit in ("degC", "degF", "K") else 1.0

    def check(self, confidence: float) -> None:
        """Raise if there can be no margin at that confidence."""
        if self.error:
            self.error.check(confidence)
        elif self.measurements is None:
            remedy = "Give it a `margin` in its unit, or set `confidence: nominal`."
            raise InputError(Code.MISSING, "this model has no record of its errors.", remedy)


@dataclass(frozen=True, eq=False)
class Forecaster(ABC):
    """One entry of a scenario's `models`."""

    name: str
    spec: ModelSpec

    @property
    def stack(self) -> Stack:
        spec = self.spec
        return Stack(spec.retention / 100, spec.removal / 100, spec.reference_o2, spec.reference_temperature)

    @property
    def fixed_margin(self) -> FixedMargin | None:
        return None if self.spec.margin is None else FixedMargin(self.spec.margin)

    @abstractmethod
    def forecast(self, yard: Yard, readings: FusionReadings, running: Running) -> Forecast:
        """`readings` are of the same lots as the laboratory reported them, where `yard` may have errors added."""


@dataclass(frozen=True, eq=False)
class SulfurBalance(Forecaster):
    unit: str

    def forecast(self, yard: Yard, readings: FusionReadings, running: Running) -> Forecast:
        stack = self.stack
        quantity = Mixed(self.name, self.unit, stack.sulfur_balance(yard, self.unit))
        error = self.fixed_margin or balance_error(stack.retention, is_scrubbed=stack.removal > 0)
        return Forecast(quantity, f"the sulfur balance ({stack})", error)


@dataclass(frozen=True, eq=False)
class MeasuredMean(Forecaster):
    """With a `predictor`, a coal that was not measured counts with its own prediction."""

    by_ash: bool
    predictor: Predictor | None = None

    def forecast(self, yard: Yard, readings: FusionReadings, running: Running) -> Forecast:
        values = readings.each_coal(self.name, self.predictor)
        mean = _mean_by_ash(yard, values) if self.by_ash else Ratio.mean(values)
        has_predictions = self.predictor and not readings.is_measured(self.name).all()
        description = (
            f"the mean of {'measured or else predicted' if has_predictions else 'measured'} values by "
            f"{'ash' if self.by_ash else 'coal mass'}; a blend can melt below it"
        )
        quantity, faults = Mixed(self.name, "degC", mean), readings.faults + readings.gaps(self.name, values)
        if self.fixed_margin:
            return Forecast(quantity, description, self.fixed_margin, faults=faults)
        mixing = fusion_evidence().mean_by_ash if self.by_ash else fusion_evidence().mean_by_mass
        measurements = Measurements(*readings.deviations(self.name, values), mixing, sees_the_blend=False)
        error = self.predictor.error if self.predictor else None
        return Forecast(quantity, description, error, measurements, faults=faults)


@dataclass(frozen=True, eq=False)
class Learnt(Forecaster):
    predictor: Predictor

    def forecast(self, yard: Yard, readings: FusionReadings, running: Running) -> Forecast:
        predictor, is_fusion = self.predictor, self.name in FUSION_TEMPERATURES
        is_anchored = is_fusion and self.spec.anchor and readings.has_any
        load, note = self._load(running) if LOAD in predictor.needs else (0.0, "")
        loaded = yard.with_column(LOAD, Column.of(np.full(len(yard), load)))

        def ratio_of(formula: Formula) -> Ratio:
            ratio = formula.ratio(loaded)
            return replace(ratio, needs=ratio.needs - {LOAD})

        offset, measurements = Ratio.constant(0.0, len(yard)), None
        if is_anchored:
            # Blends have been seen to lie that far from the anchored prediction, so the level comes on top of it.
            misses, anchored = readings.anchors(self.name, replace(predictor, level=Level()))
            offset = _mean_by_ash(yard, misses)
            if predictor.card and not self.fixed_margin:
                mixing = predictor.card.margins.mixing or fusion_evidence().anchored
                measurements = Measurements(*readings.deviations(self.name, anchored), mixing, sees_the_blend=True)
        scale = ratio_of(predictor.scale) if predictor.scale else Ratio.constant(1.0, len(yard))
        quantity = Modelled(
            name=self.name,
            unit=predictor.unit,
            model=predictor.model,
            features=tuple(map(ratio_of, predictor.inputs)),
            scale=scale.times(predictor.level.gain),
            offset=offset.plus(predictor.level.shift),
        )
        return Forecast(
            quantity=quantity,
            description=predictor.description + ("; anchored to the yard's measured values" if is_anchored else note),
            error=self.fixed_margin or predictor.error,
            measurements=measurements,
            include_operation=predictor.card is not None and not is_fusion,
            region=self._region(ratio_of),
            faults=readings.faults if is_anchored else [],
        )

    def _load(self, running: Running) -> tuple[float, str]:
        """As the model's records count it, and what to say of that."""
        card = self.predictor.card
        if running.load is None and card is None:
            raise InputError(Code.MISSING, "the model needs the load.", "Give `heat` in MWh, or a `load`.")
        if running.load is None and card:
            usual = card.diagnostics.typical[LOAD]
            return usual, f"; at its records' usual load of {usual:.0f} MW, since the scenario gives none"
        auxiliary = running.boiler.auxiliary if running.boiler else BoilerSpec().auxiliary
        load = (running.load or 0.0) / (1 - auxiliary / 100 if card and card.load_is_gross else 1)
        return load, ""

    def _region(self, ratio_of: Callable[[Formula], Ratio]) -> list[Limit]:
        limits = []
        for extent in self.predictor.region:
            formula = extent.formula
            quantity = Mixed(formula.name, formula.unit, ratio_of(formula))
            limits.append(Limit(quantity, "min", extent.low, LimitKind.REGION, model=self.name))
            limits.append(Limit(quantity, "max", extent.high, LimitKind.REGION, model=self.name))
        return limits


def _mean_by_ash(yard: Yard, values: Floats) -> Ratio:
    ash = yard["ash"]
    return Ratio(np.where(ash == 0, 0.0, values * ash), ash, frozenset({"ash"}))
