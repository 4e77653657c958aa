"""Scoring blends, and filling a result with all that is known about each."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from fuels.formulas import LIGNITIC
from fuels.properties import COSTS
from fuels.ratio import Flags, Floats, Ratio
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.gauge import Gauge
from optimizer.problem import Limit, LimitKind
from optimizer.quantities import Mixed, Quantity
from scenarios.formulation.derived import COST_PER_GJ, COST_PER_MWH, COST_PER_T, COST_PER_TCE
from scenarios.formulation.forecasts import Learnt
from scenarios.formulation.setup import Setup
from scenarios.studies.checks import Checks
from scenarios.studies.labels import limit_label, named_shares, rule_labels
from scenarios.studies.loadings import Loadings
from scenarios.studies.results.blends import Blend, ModelNote, Prediction, Risk
from scenarios.studies.risk import chance_that_all_hold

LISTED_KINDS = (LimitKind.STATED, LimitKind.SHARE)  # those that a result's `limits` holds


@dataclass(frozen=True)
class _Details:
    """What is measured only for blends that are described, each with a row for every blend."""

    values: dict[Quantity, list[float]]
    regions: list[tuple[str, str]]  # the model, and the label of each side
    inside: Flags
    fragile: Flags


class Scored:
    """Blends with their scores. `main` names the costs, the predictions, and whatever else decides the problem."""

    def __init__(self, setup: Setup, blends: Blends) -> None:
        self.setup = setup
        self.blends = blends
        catalog, problem = setup.catalog, setup.problem
        known = (catalog[name] for name in (*catalog.costs, *catalog.properties, *catalog.forecasters))
        self.reported = {quantity.name: quantity for quantity in known if catalog.can_compute(quantity)}
        deciding = [*(limit.quantity for limit in setup.notations), *(goal.quantity for goal in problem.objectives)]
        for quantity in deciding:  # one on another basis has a name of its own
            self.reported.setdefault(quantity.name, quantity)
        limited = {limit.quantity for limit in problem.limits}
        self.predicted = [name for name in catalog.forecasters if name in self.reported]
        main_costs = [name for name in COSTS if name != COST_PER_TCE]
        # Other properties are measured only when asked for, which matters for a million blends.
        self.main = [
            name for name, own in self.reported.items() if name in (*main_costs, *self.predicted) or own in limited
        ]
        self._evaluator = Evaluator(problem, [self.reported[name] for name in self.main])
        self.scores = self._evaluator(blends)
        self.loadings = Loadings(setup, setup.mills, blends) if setup.mills else None

    def measure(self, quantities: list[Quantity]) -> Floats:
        return Gauge(quantities, len(self.setup.problem.coals))(self.blends)

    @cached_property
    def yields(self) -> Floats:
        """What a tonne of each blend gives toward the day's heat."""
        ids, shares = self.blends.ids, self.blends.shares
        return (self.setup.catalog.yielding.top[ids] * shares).sum(axis=1, where=shares > 0)

    @cached_property
    def _cost_parts(self) -> list[Quantity]:
        return [Mixed(name, "", part) for name, part in self.setup.catalog.cost_parts.items()]

    @cached_property
    def _losses(self) -> list[Quantity]:
        yard, boiler = self.setup.catalog.yard, self.setup.catalog.running.boiler
        losses = boiler.losses(yard) if boiler else {}
        return [Mixed(name, "%", Ratio(100 * loss, yard["gcv"])) for name, loss in losses.items()]

    @cached_property
    def _lignitic(self) -> Quantity:
        return Mixed("lignitic", "%", LIGNITIC.ratio(self.setup.catalog.yard))

    @cached_property
    def _details(self) -> _Details:
        forecasts = [self.setup.catalog.forecast(name) for name in self.predicted]
        regions = [limit for own in forecasts for limit in own.region]
        problem = replace(self.setup.problem, limits=tuple(regions), objectives=())
        evaluator = Evaluator(problem, [*self.reported.values(), *self._cost_parts, *self._losses, self._lignitic])
        scores = evaluator(self.blends)
        values = dict(zip(evaluator.quantities, scores.values.T.tolist(), strict=True))
        sides = [(limit.model, limit_label(self.setup, limit).text) for limit in regions]
        return _Details(values, sides, scores.met, self._evaluator.fragile(self.blends) & self.scores.met)

    def _bare(self, quantity: Quantity) -> Floats:
        return self.scores.values[:, self._evaluator.column[quantity]]

    @cached_property
    def _checks(self) -> dict[Limit, Checks]:
        listed = (limit for limit in self.setup.problem.limits if limit.kind in LISTED_KINDS)
        return {own: Checks(own, self.setup.notation(own), self.blends, self._bare(own.quantity)) for own in listed}

    @cached_property
    def _guarded_predictions(self) -> dict[str, list[float]]:
        """As the prediction's limit has it or, with none on its usual side, at the scenario's confidence."""
        catalog, guarded = self.setup.catalog, {}
        for name in self.predicted:
            forecast, confidence = catalog.forecast(name), catalog.scenario.confidence
            own = (limit for limit in self.setup.notations if limit.quantity.name == name)
            limit = next((limit for limit in own if limit.sign == forecast.usual_sign), None)
            if limit and limit.quantity is forecast.quantity:
                guarded[name] = self._checks[limit].guarded
                continue
            confidence, values = limit.confidence if limit else confidence, self._bare(forecast.quantity)
            if confidence and (uncertainty := catalog.uncertainty_of(name)):
                values = uncertainty.guarded(forecast.usual_sign, confidence, values, self.blends)
            guarded[name] = values.tolist()
        return guarded

    def add_risk(self, blend: Blend, row: int, seed: int) -> None:
        stated = [(self._checks[limit], row) for limit in self.setup.notations]
        if self.setup.scenario.risk:
            chances = ((limit_label(self.setup, own.limit).text, own.chance(row)) for own, _ in stated)
            blend.risk = [Risk(label, chance) for label, chance in chances if chance is not None]
        tried = [*stated, *(self.loadings.chances(row) if self.loadings else ())]
        blend.chance_all_hold = chance_that_all_hold(self.setup, tried, seed)

    @property
    def units(self) -> dict[str, str]:
        return {name: quantity.unit for name, quantity in self.reported.items()}

    @cached_property
    def models(self) -> dict[str, ModelNote]:
        notes = {}
        for name in self.predicted:
            forecaster = self.setup.catalog.forecasters[name]
            note = notes[name] = ModelNote(self.setup.catalog.forecast(name).description)
            if isinstance(forecaster, Learnt):
                note.sha256 = forecaster.predictor.sha256
                if card := forecaster.predictor.card:
                    note.simulated = card.data.simulated
                    note.data = f"{card.data.name}, {card.data.rows:,} rows. {card.data.credit}".strip()
        return notes

    def broken(self, row: int) -> list[str]:
        """Every limit and rule that a blend fails."""
        problem = self.setup.problem
        limits = zip(problem.limits, self.scores.met[row], strict=True)
        rules = zip(rule_labels(problem.rules), self.scores.broken_rules[row], strict=True)
        broken = [limit_label(self.setup, limit, self.blends[row]).text for limit, met in limits if not met]
        broken += dict.fromkeys(name for name, fails in rules if fails and name)
        return broken + (self.loadings.broken(row) if self.loadings else [])

    def add_context(self, blend: Blend) -> None:
        """What is the same for every blend. Results that hold many keep it once, beside them."""
        blend.units = self.units
        blend.models = self.models
        blend.sources = list(self.setup.yard.origin.tables)
        blend.warnings = list(self.setup.warnings)

    def describe(self, blend: Blend, row: int, heat: float | None = None) -> None:
        """Fill in one blend. `heat` replaces the scenario's."""
        catalog, details, limits = self.setup.catalog, self._details, self.setup.problem.limits
        values = {name: details.values[quantity][row] for name, quantity in self.reported.items()}
        values = {name: value for name, value in values.items() if math.isfinite(value)}
        blend.shares = named_shares(self.setup, self.blends[row])
        blend.parts = self._parts(blend.shares)
        blend.cost_per_gj = values.pop(COST_PER_GJ, None)
        blend.cost_per_t = values.pop(COST_PER_T, None)
        blend.cost_per_mwh = values.pop(COST_PER_MWH, None)
        blend.cost_per_tce = values.pop(COST_PER_TCE, None)
        if blend.cost_per_t is not None:
            blend.cost_breakdown = {part.name: details.values[part][row] for part in self._cost_parts}
        if blend.cost_per_mwh and blend.cost_per_t and blend.cost_breakdown:
            tonnes = blend.cost_per_mwh / blend.cost_per_t
            blend.cost_per_mwh_breakdown = {name: cost * tonnes for name, cost in blend.cost_breakdown.items()}
        if self._losses and "efficiency" in values:
            blend.losses = {loss.name: details.values[loss][row] for loss in self._losses}
        blend.predictions = self.predictions(row)
        blend.properties = {name: value for name, value in values.items() if name not in self.predicted}
        blend.limits = [
            self._checks[limit].check(row, met, fragile)
            for limit, met, fragile in zip(
                limits, self.scores.met[row].tolist(), details.fragile[row].tolist(), strict=True
            )
            if limit in self._checks
        ]
        if not math.isnan(lignitic := details.values[self._lignitic][row]):
            blend.ash_type = "lignitic" if lignitic > 0 else "bituminous"
        outside = (own for own, met in zip(details.regions, details.inside[row].tolist(), strict=True) if not met)
        blend.outside_region = [label for model, label in outside if model in blend.predictions]
        blend.currency = catalog.yard.currency
        blend.heat_basis = "net" if catalog.calorific == "ncv" else "gross"
        blend.confidence = self.setup.scenario.confidence
        if heat := heat or catalog.heat:
            self._weigh(blend, row, heat)
        if self.loadings:
            blend.mills = self.loadings.describe(row, blend.total_tonnes)

    def _parts(self, shares: dict[str, float]) -> dict[str, int] | None:
        """Each coal's bunkers, if the blend fills whole ones."""
        bunkers = None if self.setup.mills else self.setup.scenario.blend.parts
        parts = {coal: share * (bunkers or 0) / 100 for coal, share in shares.items()}
        is_whole = bunkers and all(abs(count - round(count)) < 1e-6 for count in parts.values())
        return {coal: round(count) for coal, count in parts.items()} if is_whole else None

    def predictions(self, row: int) -> dict[str, Prediction]:
        values = {name: float(self._bare(self.reported[name])[row]) for name in self.predicted}
        return {name: self._prediction(name, value, row) for name, value in values.items() if math.isfinite(value)}

    def _prediction(self, name: str, value: float, row: int) -> Prediction:
        return Prediction(value, self._guarded_predictions[name][row], self.reported[name].unit)

    def _weigh(self, blend: Blend, row: int, amount: float) -> None:
        catalog, shares = self.setup.catalog, self.blends.shares[row]
        coals, shares = self.blends.ids[row, shares > 0], shares[shares > 0]
        total = amount / float(self.yields[row])
        blend.heat = amount
        if catalog.running.is_electric:
            blend.heat, blend.mwh = total * float(catalog.heating.top[coals] @ shares), amount
        elif blend.losses:
            blend.mwh = total * float(catalog.sent_out.top[coals] @ shares)
        blend.tonnes = {coal: total * share / 100 for coal, share in blend.shares.items()}
        blend.total_tonnes = total
        blend.total_cost = None if blend.cost_per_t is None else total * blend.cost_per_t
        blend.to_buy = {coal: blend.tonnes.get(coal, 0.0) for coal in self.setup.scenario.add} or None
