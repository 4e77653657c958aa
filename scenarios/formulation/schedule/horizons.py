"""Burns, supply and requirements, put together as the optimizer's horizon."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fuels.combustion.flue_gas import NET_OVER_GROSS
from fuels.errors import Code, InputError, located, raise_any
from fuels.formulas import co2_per_tonne, heat_per_tonne
from fuels.ratio import Ratio
from fuels.yard import Yard
from optimizer.problem import Goal, Margin, Rules
from optimizer.quantities import Mixed, Modelled
from optimizer.schedule.horizon import Horizon, Slot, Variant
from scenarios.files.schema import ScheduleSpec
from scenarios.formulation.burn_sheet import read_burn_sheet
from scenarios.formulation.catalog import Catalog
from scenarios.formulation.deliveries import Delivery
from scenarios.formulation.schedule.burns import Burn, burns_of
from scenarios.formulation.schedule.calendar import Calendar
from scenarios.formulation.schedule.commitments import commitments
from scenarios.formulation.schedule.contracts import Contract, contracts_of
from scenarios.formulation.schedule.requirements import Requirements
from scenarios.formulation.schedule.supply import Supply, supply_of
from scenarios.formulation.setup import Setup
from scenarios.formulation.site import Site
from scenarios.formulation.used_tables import UsedTable

HEAT_COLUMNS = frozenset({"date", "time", "shift", "boiler", "heat"})


@dataclass(frozen=True)
class ScheduleSetup:
    """`burns` are in the order of the horizon's slots, and `gases` in that of its last resources.

    `tables` are those that were read besides the yard's.
    """

    horizon: Horizon
    burns: list[Burn]
    supply: Supply
    gases: list[str]
    contracts: list[Contract]
    deliveries: list[Delivery]
    tables: list[UsedTable]
    warnings: list[str]


def _gas(catalog: Catalog, name: str) -> Goal:
    """Tonnes for each unit of heat, with the margin. A model's concentration is turned into mass by the F-factor."""
    yard, stack, yielding = catalog.yard, catalog.stack(name), catalog.yielding
    if name == "co2":
        return Goal(Mixed(name, "", co2_per_tonne(yard).over(yielding)))
    quantity, margin = catalog[name], _margin(catalog, name)
    if catalog.running.is_electric:
        gross = heat_per_tonne(yard, "gcv")
    else:
        gross = catalog.heating.times(1 / NET_OVER_GROSS if catalog.calorific == "ncv" else 1.0)
    mass = gross.times(stack.convert(1.0, quantity.unit, "t/GJ", name)).over(yielding)  # for one of the model's unit
    if isinstance(quantity, Modelled):
        scale = _times(quantity.scale, mass).times(margin.gain)
        return Goal(replace(quantity, scale=scale, offset=mass.times(margin.shift)))
    emitted = stack.so2_formed(yard).times(margin.gain * (1 - stack.removal))  # the balance is exact by heat
    return Goal(
        Mixed(name, "", Ratio(emitted.top + margin.shift * mass.top, yielding.top, quantity.needs | mass.needs))
    )


def _times(first: Ratio, second: Ratio) -> Ratio:
    """Where the product is a ratio: if one is a constant, or the second's top cancels the first's bottom."""
    for one, other in ((first, second), (second, first)):
        if np.allclose(one.alone(), one.alone()[0], rtol=1e-12, atol=0):
            return other.times(one.alone()[0])
    factors = second.top / first.bottom
    if not np.allclose(factors, factors[0], rtol=1e-12, atol=0):
        remedy = "Train it with `gcv` among its inputs, or give the heat in GJ."
        raise InputError(Code.UNSUPPORTED, "a cap in tonnes cannot use this model with a heat in MWh.", remedy)
    return Ratio(first.top * factors[0], second.bottom, first.needs | second.needs)


def _margin(catalog: Catalog, gas: str) -> Margin:
    """The model's own, which for a gas is a share of the prediction or a fixed amount."""
    forecast, confidence = catalog.forecast(gas), catalog.scenario.confidence
    if confidence is None:
        return Margin()
    forecast.check(confidence)
    assert forecast.error
    at_zero, at_one = forecast.error.guarded(1.0, confidence, np.array([0.0, 1.0])).tolist()
    return Margin(at_one - at_zero, at_zero)


def _variant(setup: Setup, yard: Yard, gases: Iterable[str]) -> Variant:
    catalog = setup.catalog
    goals = tuple(_gas(catalog, gas) for gas in gases)
    cost = catalog.cost.over(catalog.yielding)
    raise_any(catalog.lacking(Mixed("cost", "", cost), *(goal.quantity for goal in goals)))
    sites = np.array([setup.yard.index(name) for name in setup.problem.coals], int)
    draw = yard.swelling[sites] / setup.yard.swelling[sites]
    return Variant(setup.problem, sites, catalog.yielding, cost, draw, goals)


def _unbound(variant: Variant, widest: int) -> Variant:
    """For committed blends, which are burnt whatever they break."""
    coals = len(variant.sites)
    rules = Rules(None, widest, np.zeros(coals), np.ones(coals), np.zeros(coals, bool))
    return replace(variant, problem=variant.problem.with_limits().with_rules(rules))


def _check_stock_is_known(site: Site, spec: ScheduleSpec, burns: list[Burn]) -> None:
    if "stock" in site.yard or spec.deliveries or spec.reserve or spec.closing:
        burnable = {coal for setup in {burn.setup for burn in burns} for coal in setup.problem.coals}
        raise_any(site.yard.only(np.isin(site.yard.names, list(burnable))).lacking(["stock"]))


def schedule_setup(site: Site) -> ScheduleSetup:
    """Read and check all of a schedule's inputs."""
    raise_any(site.faults or site.deliveries.faults)
    spec, warnings = site.scenario.schedule, list[str]()
    if spec is None:
        remedy = "Add one, such as `schedule: {start: 2027-01-04, days: 14}`."
        raise InputError(Code.MISSING, "there is no `schedule`.", remedy, site.where(()))
    with located(site.where(("schedule", "start"))):
        calendar = Calendar.of(spec).reaching((own.due for own in site.deliveries.listed), spec.look_ahead)
    supply = supply_of(site, spec, calendar, warnings)
    burns = burns_of(site, spec, supply, warnings)
    _check_stock_is_known(site, spec, burns)
    burnt = read_burn_sheet(spec.burns.source, site.yard) if spec.burns else None
    contracts = contracts_of(site, spec, supply, burnt, warnings)
    requirements = Requirements(supply, spec, burns, contracts, site.where)
    with located(site.where(("schedule",))):
        setups = dict.fromkeys(burn.setup for burn in burns)
        variants = {setup: _variant(setup, site.yard, spec.caps) for setup in setups}
    fixed = commitments(site, spec, supply, burns, warnings)
    widest = max((blend.ids.shape[1] for blend in fixed.values()), default=1)
    unbound = {setup: _unbound(variant, widest) for setup, variant in variants.items()}
    slots = [
        Slot(
            period=burn.period,
            boiler=calendar.boilers.index(burn.boiler),
            variant=(unbound if (burn.period, burn.boiler) in fixed else variants)[burn.setup],
            heat=burn.heat,
            fixed=fixed.get((burn.period, burn.boiler)),
            is_ahead=burn.period >= calendar.planned,
        )
        for burn in burns
    ]
    # What is left of an expiring pile is written off, so its whole price is paid whether it burns or not.
    lost = supply.expiring & (supply.last >= 0) & supply.piles
    credit = np.where(lost, np.nan_to_num(supply.yard["price"]), 0.0)
    is_usable = np.arange(len(calendar))[:, None] <= supply.last
    horizon = Horizon(
        slots=tuple(slots),
        rows=tuple(requirements.rows),
        available=np.where(is_usable, supply.supplied - requirements.reserve, 0.0),
        credit=np.pad(credit, (0, len(spec.caps))),
        fixed_cost=float(credit[lost] @ supply.supplied[calendar.planned - 1, lost]),
        planned=calendar.planned,
        change_cost=spec.change_cost,
        max_changes=spec.max_changes,
    )
    heat = UsedTable(site.case.tables.sheet(spec.heat), HEAT_COLUMNS) if spec.heat else None
    tables = [table for table in (site.deliveries.table, heat, burnt and burnt.table) if table]
    warnings += [*site.deliveries.warnings, *(warning for table in tables for warning in table.warnings)]
    of_setups = [warning for setup in variants for warning in setup.warnings]
    return ScheduleSetup(
        horizon=horizon,
        burns=burns,
        supply=supply,
        gases=list(spec.caps),
        contracts=contracts,
        deliveries=site.deliveries.listed,
        tables=tables,
        warnings=list(dict.fromkeys([*of_setups, *warnings])),
    )
