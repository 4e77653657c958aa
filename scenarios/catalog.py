"""Everything that a scenario can limit, optimise or report, by name."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuels.errors import InputError, suggestion
from fuels.flue_gas import Stack
from fuels.formulas import ASH_INDICES, BASE_ACID, INDICES, LIGNITIC, co2_per_tonne, heat_per_tonne
from fuels.properties import EMISSIONS, FUSION_TEMPERATURES, PROPERTIES
from fuels.ratio import Floats, Ratio
from fuels.units import convert
from fuels.yard import Yard
from optimizer.problem import Quantity
from scenarios.predictors import stack_of, unit_of
from scenarios.schema import ModelSpec, Scenario
from surrogates.margins import Guard, fixed_guards
from surrogates.networks import Network
from surrogates.predictor import Predictor

COSTS = ("cost_per_gj", "cost_per_t")
COVER = "days_of_cover"
DERIVED = (*INDICES, *ASH_INDICES, "co2", COVER)
_IDENTITY = Network([(np.ones((1, 1)), np.zeros(1))])


@dataclass(frozen=True, eq=False)
class Catalog:
    """`models` holds each prediction's settings and, unless it is a built-in rule, its predictor."""

    yard: Yard
    scenario: Scenario
    models: dict[str, tuple[ModelSpec, Predictor | None]]
    heat: float | None  # GJ
    assayed: Yard | None = None  # the same coals before a Monte Carlo draw, for anchoring

    @cached_property
    def calorific(self) -> str:
        """`gcv` or `ncv`: what heat and cost per GJ are counted in."""
        read = {reading.name for reading in self.yard.sheet.readings}
        basis = self.scenario.heat_basis or ("net" if "ncv" in read and "gcv" not in read else "gross")
        return "ncv" if basis == "net" else "gcv"

    @cached_property
    def heating(self) -> Ratio:
        return heat_per_tonne(self.yard, self.calorific)

    def stack(self, name: str) -> Stack:
        return stack_of(self.models[name][0]) if name in self.models else Stack()

    @cached_property
    def cost_parts(self) -> dict[str, Ratio]:
        """For each tonne of coal."""
        yard, prices, stack = self.yard, self.scenario.costs, self.stack("sox")
        amounts = {
            "co2": co2_per_tonne(yard),
            "so2": stack.so2_formed(yard).times(1 - stack.removal),
            "reagent": stack.so2_formed(yard).times(stack.removal),
            "ash": yard.mixed("ash").times(0.01),
        }
        priced = {name: amounts[name].times(price) for name, price in prices if price}
        return {"fuel": yard.mixed("price"), **priced}

    @property
    def properties(self) -> list[str]:
        """Those that are reported for a blend. Fusion temperatures do not mix, so they are only predicted."""
        own = [name for name in self.yard.properties if name not in (*FUSION_TEMPERATURES, *self.models)]
        return list(dict.fromkeys([*own, *(name for name in DERIVED if name != COVER or self.heat)]))

    @cached_property
    def _quantities(self) -> dict[str, Quantity]:
        return {}

    def __getitem__(self, name: str) -> Quantity:
        if name not in self._quantities:
            self._quantities[name] = self._build(name)
        return self._quantities[name]

    def _build(self, name: str) -> Quantity:
        yard, currency = self.yard, self.yard.sheet.currency
        if name in self.models:
            return self._prediction(name)
        if name in COSTS:
            parts = self.cost_parts.values()
            cost = Ratio.mean(
                np.sum([part.top for part in parts], axis=0), frozenset().union(*(p.needs for p in parts))
            )
            if name == "cost_per_t":
                return Quantity(name, f"{currency}/t", cost)
            return Quantity(name, f"{currency}/GJ", cost.over(self.heating))
        if name == "nox":
            raise InputError(
                "NOx depends on the boiler, so there is no default model. Train one on your stack records with "
                "`coalblend train nox TABLE --out models/nox`, and name it with `models: {nox: models/nox}`."
            )
        if name in FUSION_TEMPERATURES:
            raise InputError(
                f"fusion temperatures do not mix by shares, so `{name}` needs a model. Train one with `coalblend train "
                f"{name}`, or ask for a rough mean of measured values with `models: {{{name}: mean-by-ash}}`."
            )
        if name in yard.properties or (name in PROPERTIES and name != "stock"):
            return Quantity(name, yard.unit(name), yard.mixed(name))
        if name in INDICES:
            return Quantity(name, "", INDICES[name].ratio(yard))
        if name in ASH_INDICES:
            return Quantity(name, "", self._zero, _IDENTITY, (ASH_INDICES[name][0].ratio(yard),), BASE_ACID.ratio(yard))
        if name == "co2":
            return Quantity(name, "kg/GJ", co2_per_tonne(yard).times(1000).over(self.heating))
        if name == COVER:
            if not self.heat:
                raise InputError("days of cover need the day's `heat`. Add it.")
            with np.errstate(divide="ignore"):
                draw = np.minimum(self.heat / yard.column("stock"), 1e100)
            return Quantity(name, "days", replace(self.heating, needs=self.heating.needs | {"stock"}), draw=draw)
        known = [*self.properties, *self.models, *EMISSIONS, *COSTS]
        raise InputError(f"`{name}` is not a column of {yard.sheet.name} or a prediction. {suggestion(name, known)}")

    @cached_property
    def _zero(self) -> Ratio:
        return Ratio.constant(0.0, len(self.yard))

    @cached_property
    def lignitic(self) -> Quantity:
        return Quantity("lignitic", "%", LIGNITIC.ratio(self.yard))

    def _prediction(self, name: str) -> Quantity:
        (spec, predictor), yard, confidence = self.models[name], self.yard, self.scenario.confidence
        if predictor is None:
            down, up = fixed_guards(spec.margin or 0.0) if confidence else (Guard(), Guard())
            if spec.use == "sulfur-balance":
                unit = unit_of(name, spec)
                return Quantity(name, unit, self.stack(name).sulfur_balance(yard, unit), down=down, up=up)
            mean = self._by_ash(yard.column(name), {name}) if spec.use == "mean-by-ash" else yard.mixed(name)
            return Quantity(name, "degC", mean, down=down, up=up)
        down, up = predictor.guards(confidence)
        by_type = down.shift != down.lignitic_shift or up.shift != up.lignitic_shift
        return Quantity(
            name,
            predictor.unit,
            self._anchor(name, predictor) if spec.anchor and name in FUSION_TEMPERATURES else self._zero,
            predictor.model,
            tuple(formula.ratio(yard) for formula in predictor.inputs),
            predictor.scale.ratio(yard) if predictor.scale else None,
            down=down,
            up=up,
            lignitic=self.lignitic if by_type else None,
        )

    def _by_ash(self, values: Floats, needs: Collection[str] = ()) -> Ratio:
        ash = self.yard.column("ash")
        return Ratio(values * ash, ash, frozenset({"ash", *needs}))

    def _anchor(self, name: str, predictor: Predictor) -> Ratio:
        """The ash-weighted mean of measured minus predicted, so that a coal alone returns its measurement."""
        yard = self.assayed or self.yard
        if name not in yard.sheet.values:
            return self._zero
        predicted = predictor.predict({need: yard.column(need) for need in predictor.needs})
        miss = convert(yard.column(name), "degC", predictor.unit) - predicted
        censored = yard.sheet.censored.get(name, np.zeros(len(yard.sheet)))[yard.rows]
        anchor = self._by_ash(np.nan_to_num(np.where(miss * censored < 0, 0.0, miss)))
        # A blank is a coal that was not measured, but a value that could not be read must be mended.
        unread = np.isnan(yard.column(name)) & np.isin(yard.rows, list(yard.sheet.faults[name]))
        return Ratio(np.where(unread, np.nan, anchor.top), anchor.bottom, anchor.needs)

    def lacking(self, quantity: Quantity, known_absent: Collection[str] = ()) -> list[str]:
        """Why the quantity cannot be computed for every coal of the yard."""
        problems = self.yard.lacking(quantity.needs - set(known_absent))
        if not problems and not known_absent and np.isnan(quantity.offset.top).any():
            problems = self.yard.sheet.lacking(quantity.name, self.yard.rows[np.isnan(quantity.offset.top)])
        return problems
