"""Everything that a scenario can limit, optimise or report, by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuels.bases import NEEDS
from fuels.errors import Code, Fault, InputError, suggestion
from fuels.formulas import LIGNITIC
from fuels.properties import COLUMNS, COSTS, EMISSIONS, FLOWS, FUSION_TEMPERATURES, PROPERTIES
from fuels.ratio import Ratio
from fuels.sheets.headings import name_of, understand_key
from fuels.units import Unit
from fuels.words import squeezed
from fuels.yard import Header, Yard
from optimizer.quantities import Mixed, Quantity
from optimizer.uncertainty import Uncertainty
from scenarios.files.schema import RiskSpec
from scenarios.formulation.derived import COVER, DERIVED, OF_THE_BOILER, ON_REQUEST
from scenarios.formulation.errors import AssayErrors, proxy_of
from scenarios.formulation.expressions import defined
from scenarios.formulation.firing import Firing
from scenarios.formulation.forecasts import Forecast
from scenarios.formulation.fusion import FusionReadings
from surrogates.margins import FixedMargin


@dataclass(frozen=True, eq=False)
class Catalog(Firing):
    """The quantities of one firing. `assayed` holds the same lots before assay errors were added."""

    assayed: Yard | None = None

    @property
    def costs(self) -> list[str]:
        """Those that can be worked out."""
        return [name for name in COSTS if name not in OF_THE_BOILER or self.running.boiler]

    @property
    def properties(self) -> list[str]:
        """Those that are reported for a blend. Fusion temperatures do not mix, so they are only predicted."""
        own = [name for name in self.yard.properties if name not in (*FUSION_TEMPERATURES, *self.forecasters)]
        left_out = {*COSTS, *([] if self.heat else [COVER])}
        left_out |= set() if self.running.boiler else {*OF_THE_BOILER, *ON_REQUEST}
        left_out |= set() if self.running.peak and (self.running.boiler or self.scenario.mills) else set(FLOWS)
        derived = [name for name in DERIVED if name not in left_out]
        return list(dict.fromkeys([*own, *derived, *self.scenario.quantities]))

    @cached_property
    def _forecasts(self) -> dict[str, Forecast]:
        return {}

    @cached_property
    def _readings(self) -> FusionReadings:
        return FusionReadings(self.yard if self.assayed is None else self.assayed, self.scenario.risk)

    def forecast(self, name: str) -> Forecast:
        if name not in self._forecasts:
            self._forecasts[name] = self.forecasters[name].forecast(self.yard, self._readings, self.running)
        return self._forecasts[name]

    @cached_property
    def _errors(self) -> AssayErrors:
        return AssayErrors(self.yard, self.scenario.risk or RiskSpec())

    @cached_property
    def _with_errors(self) -> Catalog:
        return replace(self, yard=self._errors.moved, assayed=self._errors.copies)

    def uncertainty(self, build: Callable[[Catalog], Quantity], forecast: Forecast | None = None) -> Uncertainty | None:
        """Of the quantity that `build` makes, which may be a `forecast`. None if nothing is known of its errors."""
        quantity, errors = build(self), self._errors
        model, measurements = (forecast.error, forecast.measurements) if forecast else (None, None)
        is_counted = forecast is not None and forecast.include_operation
        has_operation = bool(errors.sources or errors.risk.feeder) and not is_counted and not self.lacking(quantity)
        if not (model or measurements or (has_operation and forecast is None)):
            return None
        is_exact = forecast is None or model == FixedMargin(0)
        uncertainty = Uncertainty(
            proxy=Ratio.constant(0.0, len(self.yard)),
            assay=np.zeros((0, 2, len(self.yard))),
            model=model,
            measurements=measurements,
            ash_type=LIGNITIC.ratio(self.yard) if model and model.differs_by_ash else None,
            is_known=errors.covers(quantity) if is_exact else model is None or model.is_known,
        )
        if not (has_operation or measurements):
            return uncertainty
        uncertainty = replace(uncertainty, proxy=proxy_of(quantity, self.yard))
        if not has_operation:
            return uncertainty
        moves = errors.moves(uncertainty.proxy, lambda: build(self._with_errors))
        return replace(uncertainty, assay=moves, feeder=errors.risk.feeder / 100)

    def uncertainty_of(self, name: str) -> Uncertainty | None:
        """Of a prediction."""
        if name not in self._uncertainties:
            self._uncertainties[name] = self.uncertainty(lambda catalog: catalog[name], self.forecast(name))
        return self._uncertainties[name]

    @cached_property
    def _uncertainties(self) -> dict[str, Uncertainty | None]:
        return {}

    @cached_property
    def _quantities(self) -> dict[tuple[str, str], Quantity]:
        return {}

    def __getitem__(self, name: str) -> Quantity:
        return self.on_basis(name, "ar")

    def on_basis(self, name: str, basis: str) -> Quantity:
        if (name, basis) not in self._quantities:
            self._quantities[name, basis] = self._as_received(name) if basis == "ar" else self._converted(name, basis)
        return self._quantities[name, basis]

    def _is_property(self, name: str) -> bool:
        return name in self.yard.properties or (name in PROPERTIES and name != "stock")

    def _as_received(self, name: str) -> Quantity:
        if name in self.forecasters:
            return self.forecast(name).quantity
        if name == "nox":
            raise InputError(
                Code.MISSING,
                "NOx depends on the boiler, so there is no default model.",
                "Train one on your stack records with `coalblend train nox TABLE --out models/nox`, "
                "and name it with `models: {nox: models/nox}`.",
            )
        if name in FUSION_TEMPERATURES:
            raise InputError(
                Code.MISSING,
                f"fusion temperatures do not mix by shares, so `{name}` needs a model.",
                f"Give the yard its measured values, or train one with `coalblend train {name}`.",
            )
        if name in self.scenario.quantities:
            return self._defined(name)
        if name not in COSTS and self._is_property(name):
            return Mixed(name, self.yard.unit(name), self.yard.mixed(name))
        if name in DERIVED:
            return DERIVED[name](self)
        known = [*self.properties, *self.forecasters, *EMISSIONS, *DERIVED]
        cause = f"`{name}` is not a column of {self.yard.origin.name} or a prediction."
        raise InputError(Code.UNKNOWN, cause, suggestion(name, known))

    def _defined(self, name: str) -> Quantity:
        if name in (*DERIVED, *COLUMNS) or name in self.yard:
            raise InputError(Code.CONFLICT, f"`{name}` already has a meaning.", "Give the quantity another name.")
        earlier = list(self.scenario.quantities)[: list(self.scenario.quantities).index(name)]

        def ratio_of(word: str) -> Ratio:
            header = self.meaning(name_of(word))
            if header.name in self.scenario.quantities and header.name not in earlier:
                raise InputError(Code.UNKNOWN, f"`{word}` is not yet defined here.", "Define it further up.")
            quantity = self.on_basis(header.name, header.basis or "ar")
            if not isinstance(quantity, Mixed) or header.name in self.forecasters:
                raise InputError(Code.UNSUPPORTED, f"`{word}` does not mix linearly.", "Use properties of the coal.")
            return quantity.ratio

        return defined(name, self.scenario.quantities[name], ratio_of)

    def _converted(self, name: str, basis: str) -> Quantity:
        unit = self[name].unit
        takes_basis = PROPERTIES[name].has_basis if name in PROPERTIES else name in self.yard.properties
        if basis not in NEEDS:
            raise InputError(Code.AMBIGUOUS, f"does not say the basis of `{name}`.", "Add ar, ad, dry or daf.")
        if not takes_basis or name in self.forecasters or (name, basis) == ("ash", "daf"):
            raise InputError(Code.UNSUPPORTED, f"'{basis}' is not a basis for `{name}`.", "Leave it out.")
        return Mixed(f"{name}_{basis}", unit, self.yard.mixed(name, basis))

    def meaning(self, key: str) -> Header:
        """What a limit or an objective names: a quantity, a column by its header, or a property with unit and basis."""
        if key in (*self.forecasters, *DERIVED, *EMISSIONS, *self.scenario.quantities) or self._is_property(key):
            return Header(key, Unit(), None)
        heading = understand_key(key)
        name = heading.name or heading.custom
        is_known = name in (*self.forecasters, *DERIVED, *EMISSIONS) or self._is_property(name)
        spelled_out = Header(
            name if is_known else key, heading.unit, heading.basis if is_known else None, heading.said.is_plain
        )
        header = self.yard.origin.headers.get(squeezed(key), spelled_out)
        if not header.is_plain and header.name in PROPERTIES:
            cause = f"is not `{header.name}` as coalblend holds it."
            raise InputError(Code.UNSUPPORTED, cause, f"Convert the figure, and name `{header.name}`.")
        return header

    def can_compute(self, quantity: Quantity) -> bool:
        """Whether the yard has the columns. Some lots may still lack values."""
        return quantity.needs <= self.yard.columns.keys()

    def lacking(self, *quantities: Quantity) -> list[Fault]:
        """Why these cannot be computed for every lot of the yard."""
        faults = self.yard.lacking({need for quantity in quantities for need in quantity.needs})
        anchored = [forecast for forecast in self._forecasts.values() if forecast.quantity in quantities]
        return faults + [fault for forecast in anchored for fault in forecast.faults]
