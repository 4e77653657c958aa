"""A case with everything that it names loaded: its yard, its models and its heat."""

from dataclasses import dataclass, replace

import numpy as np

from fuels.combustion.ultimate import with_ultimate_analysis
from fuels.errors import Code, Fault, Faults, InputError, listing, suggestion
from fuels.properties import PROPERTIES
from fuels.ratio import Flags
from fuels.sheets.yards import YardReading
from fuels.yard import Yard
from scenarios.files.document import CaseInput
from scenarios.files.schema import Scenario
from scenarios.files.validation import Where
from scenarios.formulation.adjustments import adjusted, with_offers
from scenarios.formulation.deliveries import Deliveries, with_deliveries
from scenarios.formulation.errors import deviation
from scenarios.formulation.forecasts import Forecaster, Learnt
from scenarios.formulation.heat import CALORIFIC_VALUE, Heat, calorific_value, heat_of
from scenarios.formulation.models import forecasters_of, suited_to_yard
from scenarios.formulation.running import Running, running_of


@dataclass(frozen=True, eq=False)
class Site:
    """`yard` holds every lot, those still to come too, after `add` and `adjust`.

    `faults` wait to be reported with those of the next steps.
    `calorific` is `gcv` or `ncv`: what heat and cost per GJ are counted in.
    """

    case: CaseInput
    yard: Yard
    deliveries: Deliveries
    not_excluded: Flags
    forecasters: dict[str, Forecaster]
    heat: Heat | None
    calorific: str
    running: Running
    faults: list[Fault]
    warnings: list[str]

    @property
    def scenario(self) -> Scenario:
        return self.case.scenario

    @property
    def where(self) -> Where:
        return self.case.where

    @property
    def on_offer(self) -> Flags:
        return self.not_excluded & (self.yard["stock"] != 0)

    @property
    def has_broken_boiler(self) -> bool:
        return any(fault.key[:1] == ("boiler",) for fault in self.faults)

    @property
    def broken_models(self) -> set[str]:
        """Those whose fault is already known, so that a limit on them adds nothing."""
        dropped = {str(key[1]) for key in self.case.dropped if key[0] == "models" and len(key) > 1}
        return dropped | (self.scenario.models.keys() - self.forecasters.keys())


def yard_reading(case: CaseInput) -> YardReading:
    return case.tables.yard(case.scenario.coals, CALORIFIC_VALUE.get(case.scenario.heat_basis or ""))


def site_of(case: CaseInput, pace: Heat | None = None, past_yard: Yard | None = None) -> Site:
    """Raises only if there is no yard to go on with.

    `pace` is a day's heat, for a period that has none of its own. A `past_yard` takes the place of the scenario's.
    """
    scenario, where, faults = case.scenario, case.where, Faults(case.faults)
    forecasters = forecasters_of(case, faults)
    heat = None
    with faults.catching(where(("heat",))):
        heat = heat_of(scenario)
    try:
        reading = yard_reading(case)
    except InputError as error:
        raise InputError.of([*faults, *error.faults]) from None
    faults += reading.faults
    warnings = list(reading.sheet.warnings)
    if past_yard is None:
        yard = with_offers(reading.yard, scenario, where, faults)
        yard, deliveries = with_deliveries(yard, reading.yard, case, warnings)
    else:
        yard, deliveries = past_yard, Deliveries()
    if any(lot.coal for lot in yard.lots):  # their values may be in the deliveries
        faults += deliveries.faults
    yard = adjusted(yard, scenario, where, faults)
    yard, estimated = with_ultimate_analysis(yard) if scenario.boiler else (yard, np.zeros(len(yard), bool))
    running = running_of(scenario, yard, heat or pace, where, faults)
    calorific = "gcv"
    with faults.catching(where(("heat",))):
        calorific = calorific_value(scenario.heat_basis, yard, [heat] if heat else [])
    not_excluded = np.ones(len(yard), bool)
    for name in scenario.blend.exclude:
        with faults.catching(where(("blend", "exclude"))):
            not_excluded &= ~yard.lots_of(yard.spelled(name))
    faults += _faults_of_stock(yard.only(not_excluded))
    forecasters = suited_to_yard(forecasters, yard.only(not_excluded & (yard["stock"] != 0)), scenario)
    case = _with_usable_risk(case, yard, faults)
    learnt = [own.predictor for own in forecasters.values() if isinstance(own, Learnt)]
    warnings += [predictor.warning for predictor in learnt if predictor.warning]
    for name in scenario.risk.spread if scenario.risk else ():
        if name not in yard and name in PROPERTIES:
            warnings.append(f"{where(('risk', 'spread', name))}: the yard has no `{name}`, so this is not used.")
    if estimated.any():
        names = listing(yard.only(estimated).as_listed().names)
        warnings.append(
            f"The ultimate analysis of {names} is estimated from their other properties, by a fit to US coals."
        )
    if scenario.boiler and scenario.heat and scenario.heat.heat_rate is not None:
        warnings.append(f"{where(('heat', 'heat_rate'))}: sets the tonnes. Without it, the `boiler` would.")
    return Site(case, yard, deliveries, not_excluded, forecasters, heat, calorific, running, faults, warnings)


def _with_usable_risk(case: CaseInput, yard: Yard, faults: Faults) -> CaseInput:
    scenario = case.scenario
    for name, spread in scenario.risk.spread.items() if scenario.risk else ():
        before = len(faults)
        with faults.catching(case.where(("risk", "spread", name))):
            if name not in (*yard.properties, *PROPERTIES):
                raise InputError(Code.UNKNOWN, "is not a property of the yard.", suggestion(name, yard.properties))
            deviation(spread, name, yard)
        if len(faults) > before:
            case = replace(case, scenario=case.scenario.without(("risk", "spread", name)))
    return case


def _faults_of_stock(yard: Yard) -> list[Fault]:
    """Every plan uses the stock, since it says what is on offer."""
    doubt = yard.origin.absent.get("stock")
    return [doubt] if doubt and doubt.code is not Code.MISSING and "stock" not in yard else yard.faults("stock")
