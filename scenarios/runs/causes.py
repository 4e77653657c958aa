"""What changed since the last run, and how much of the change in cost each input accounts for."""

from collections import defaultdict

import numpy as np

from scenarios.files.layers import Layer, leaves
from scenarios.formulation.schedule.burns import Burn
from scenarios.formulation.schedule.horizons import ScheduleSetup
from scenarios.formulation.site import Site
from scenarios.runs.comparison import (
    blend_changes,
    changes,
    cost_change,
    delivery_changes,
    shared_periods,
    yard_changes,
)
from scenarios.runs.routine import LastSchedule
from scenarios.runs.store import YardValues, yard_values
from scenarios.studies.results.changes import Change
from scenarios.studies.results.plans import Plan
from scenarios.studies.results.schedules import Cause, CauseKind, Schedule, SinceLast

Costs = dict[tuple[CauseKind, str], float]
AS_PLANNED = 1.0  # tonnes between a pile and what the last run expected of it
# These differ from one morning to the next by themselves, or are told of through the tables.
_ROUTINE_KEYS = ("coals", "solver", "models", "start", "committed", "hold", "deliveries", "burns", "file")


def _setting_changes(before: Layer, after: Layer) -> list[Change]:
    def facts(data: Layer) -> dict[str, str]:
        settings = ((path, value) for path, value in leaves(data) if set(path).isdisjoint(_ROUTINE_KEYS))
        return {".".join(map(str, path)): value for path, value in settings}

    return changes(facts(before), facts(after))


def _without_planned_burns(last: LastSchedule, now: Schedule, yard: YardValues) -> YardValues:
    """The last run's yard, with each stock that has gone as planned brought up to date."""
    start = now.days[0].date
    expected = next((day.stock for day in reversed(last.schedule.days) if day.date < start), {})
    earlier = {coal: dict(values) for coal, values in last.run.record.yard.items()}
    for coal, tonnes in expected.items():
        if "stock" in yard.get(coal, {}) and coal in earlier:
            stock = yard[coal]["stock"]
            earlier[coal]["stock"] = stock if abs(stock - tonnes) <= AS_PLANNED else round(tonnes)
    return earlier


def _cost_today(old: Plan, burn: Burn) -> float | None:
    """Of the old blend, for today's heat. None if a coal of it is no longer on offer."""
    catalog, coals = burn.setup.catalog, burn.setup.problem.coals
    if not set(old.shares) <= set(coals):
        return None
    shares = np.array([old.shares.get(coal, 0.0) for coal in coals])
    return float(burn.heat * (shares @ catalog.cost.top) / (shares @ catalog.yielding.top))


def _add_causes(costs: Costs, old: Plan, new: Plan, burn: Burn, yards: list[YardValues]) -> None:
    """The old blend takes today's prices, then heat values, demand and other settings. The new blend does the rest."""

    def change(coal: str, name: str) -> float:
        before, after = (yard.get(coal, {}).get(name) for yard in yards)
        return 0.0 if before is None or after is None else after - before

    tonnes, cost, calorific = old.tonnes or {}, old.total_cost or 0.0, burn.setup.catalog.calorific
    for coal, amount in tonnes.items():
        costs["price", coal] += amount * change(coal, "price")
        cost += amount * change(coal, "price")
    gained = {coal: amount * change(coal, calorific) for coal, amount in tonnes.items()}
    heat = sum(amount * yards[0].get(coal, {}).get(calorific, 0.0) for coal, amount in tonnes.items())
    effects = {coal: -cost * own / (heat + sum(gained.values())) for coal, own in gained.items() if own}
    for coal, effect in effects.items():
        costs["heat_value", coal] += effect
    cost += sum(effects.values())
    demand = (old.mwh if burn.setup.catalog.running.is_electric else old.heat) or burn.heat
    costs["demand", ""] += cost * (burn.heat / demand - 1)
    cost *= burn.heat / demand
    today = _cost_today(old, burn) or cost
    costs["settings", ""] += today - cost
    costs["blends", ""] += (new.total_cost or 0.0) - today


def since_last(last: LastSchedule, site: Site, setup: ScheduleSetup, now: Schedule) -> SinceLast:
    pairs, yard = shared_periods(last.schedule, now), yard_values(site.yard)
    others = [*delivery_changes(last.schedule, now), *_setting_changes(last.run.record.scenario, site.case.data)]
    inputs = [*yard_changes(last.run.record.yard, yard), *others]
    unforeseen = [*others, *yard_changes(_without_planned_burns(last, now, yard), yard)]
    burn_of = {period.label: burn for period, burn in zip(now.periods, setup.burns, strict=False)}
    costs: Costs = defaultdict(float)
    for old, new in pairs:
        _add_causes(costs, old.plan, new.plan, burn_of[new.label], [last.run.record.yard, yard])
    causes = [
        Cause(kind, what, cost, [own.what for own in unforeseen] if kind == "blends" else [])
        for (kind, what), cost in sorted(costs.items(), key=lambda item: -abs(item[1]))
        if abs(cost) > 1e-3
    ]
    return SinceLast(last.run.name, inputs, blend_changes(pairs), cost_change(pairs), causes)
