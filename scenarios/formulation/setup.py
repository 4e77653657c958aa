"""From a site to the problem that the optimizer solves, with every fault on the way reported at once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuels.errors import Code, Fault, Faults, Key, TableSetting, listing, once_each
from fuels.properties import FUSION_TEMPERATURES, PROPERTIES
from fuels.ratio import Flags, Ratio
from fuels.yard import Yard
from optimizer.blends import Blends
from optimizer.problem import Goal, Limit, LimitKind, Problem
from optimizer.quantities import Mixed, Quantity
from scenarios.files.schema import Scenario
from scenarios.formulation.catalog import Catalog
from scenarios.formulation.derived import COST_PER_GJ, COST_PER_T, COVER, OF_THE_BOILER
from scenarios.formulation.limits import Notation, stated_limits
from scenarios.formulation.mills import MillFormulation, MillSetup
from scenarios.formulation.objectives import MORE_IS_BETTER, Wish, front_objectives, plan_objective
from scenarios.formulation.rules import coal_share_limits, group_share_limits, rules_of
from scenarios.formulation.site import Site

BUNKER_ROUNDING = 6e-4


@dataclass(frozen=True, eq=False)
class Setup:
    """A problem, and what it takes to tell of its answers. `yard` holds the lots that are not on offer too."""

    yard: Yard
    catalog: Catalog
    problem: Problem
    notations: dict[Limit, Notation]
    warnings: tuple[str, ...]
    mills: MillSetup | None = None

    @property
    def scenario(self) -> Scenario:
        return self.catalog.scenario

    def on_its_steps(self, blends: Blends) -> Blends:
        """16.67 and 83.33 mean one bunker and five."""
        steps = self.problem.rules.steps if self.mills else self.scenario.blend.parts
        if not steps:
            return blends
        whole = np.rint(blends.shares * steps) / steps
        is_near = (abs(blends.shares - whole) < BUNKER_ROUNDING).all(axis=1, keepdims=True)
        return Blends(blends.ids, np.where(is_near, whole, blends.shares))

    def for_weighed_coal(self) -> Setup:
        """Tonnes as they were weighed lie on no steps, and tell of no mill's loading or day's stock."""
        problem = self.problem.with_rules(replace(self.problem.rules, steps=None, mills=None))
        limits = (limit for limit in problem.limits if limit.kind is not LimitKind.STOCK)
        return replace(self, problem=problem.with_limits(*limits), mills=None)

    def notation(self, limit: Limit) -> Notation:
        return self.notations.get(limit) or Notation(limit.quantity.name, limit.quantity.unit)


def plan_setup(site: Site) -> Setup:
    return _Formulation(site, site.on_offer).setup([plan_objective(site.scenario)], site.on_offer)


def front_setup(site: Site) -> Setup:
    return _Formulation(site, site.on_offer).setup(front_objectives(site.scenario), site.on_offer)


def scoring_setup(site: Site, coals: Collection[str]) -> Setup:
    """For given blends of these coals, on offer or not. No other coal needs values, and there is no objective."""
    faults, chosen = Faults(site.faults), np.zeros(len(site.yard), bool)
    for name in coals:
        with faults.catching():
            chosen[site.yard.index(name)] = True
    return _Formulation(replace(site, faults=faults), chosen).setup([], site.on_offer)


def period_setup(site: Site, arriving: Flags) -> Setup:
    """For one boiler in a schedule, with no heat or cover of its own. An empty pile counts if more is `arriving`."""
    offered = site.on_offer | (site.not_excluded & arriving)
    return _Formulation(site, offered).setup([plan_objective(site.scenario)], offered)


def review_setup(site: Site, lots: Flags, offered: Flags) -> Setup:
    """For a past period, in which some `lots` were burnt or planned that may not have been `offered`."""
    return _Formulation(site, lots).setup([Wish(("minimize",), COST_PER_GJ, 1.0)], offered)


class _Formulation:
    """Builds the problem for some of a site's lots. Each step adds its faults, and goes on without what failed."""

    def __init__(self, site: Site, lots: Flags) -> None:
        self.site = site
        self.lots = lots
        self.yard = site.yard.only(lots)
        heat = site.heat.amount if site.heat else None
        self.catalog = Catalog(self.yard, site.scenario, site.forecasters, heat, site.calorific, site.running)
        self.faults = Faults(site.faults)
        self.required: list[tuple[Key, Quantity]] = []  # each with the key that asks for it
        self.notations: dict[Limit, Notation] = {}

    def setup(self, wishes: Sequence[Wish], offered: Flags) -> Setup:
        goals = self._goals(wishes)
        limits = [*self._stated_limits(), *self._share_limits()]
        limits += self._regions([*(goal.quantity for goal in goals), *(limit.quantity for limit in limits)])
        limits += self._stock_limits()
        rules = rules_of(self.site, self.yard, self.faults)
        mill_rules = self._mill_formulation()
        self._check_models()
        self._check_own_quantities()
        self._check_values()
        self.faults.raise_any()
        rules = replace(rules, high=rules.high * offered[self.lots])
        mills = mill_rules.setup() if mill_rules and len(self.yard) else None
        if mills:
            rules = replace(rules, steps=mills.mills.steps, mills=mills.mills)
        problem = Problem(self.yard.names, rules, tuple(limits), tuple(goals), self._tie_break())
        return Setup(self.site.yard, self.catalog, problem, self.notations, tuple(self._warnings()), mills)

    def _goals(self, wishes: Sequence[Wish]) -> list[Goal]:
        goals = []
        for wish in [wish for wish in wishes if wish.name not in self.site.broken_models]:
            if wish.name in OF_THE_BOILER and self.site.has_broken_boiler:
                continue
            with self.faults.catching(self.site.where(wish.key)):
                header = self.catalog.meaning(wish.name)
                quantity = self.catalog.on_basis(header.name, header.basis or "ar")
                goals.append(Goal(quantity, wish.sign or (-1.0 if header.name in MORE_IS_BETTER else 1.0)))
                self.required.append((wish.key, quantity))
        return goals

    def _stated_limits(self) -> list[Limit]:
        for name, spec in self.site.scenario.limits.items():
            with self.faults.catching(self.site.where(("limits", name))):
                own = {} if name in self.site.broken_models else stated_limits(self.catalog, name, spec)
                self.notations |= own
                self.required += [(("limits", name), limit.quantity) for limit in own]
        return list(self.notations)

    def _share_limits(self) -> list[Limit]:
        limits = []
        for name in self.site.scenario.blend.groups:
            with self.faults.catching(self.site.where(("blend", "groups", name))):
                own = group_share_limits(self.site, self.catalog, name)
                limits += own
                self.required += [(("blend", "groups", name), limit.quantity) for limit in own]
        for name in self.site.scenario.blend.shares:
            if self.site.yard.find(name) is not None:  # the rules report any other
                limits += coal_share_limits(self.site, self.yard, name)
        return limits

    def _mill_formulation(self) -> MillFormulation | None:
        spec, formulation = self.site.scenario.mills, None
        with self.faults.catching(self.site.where(("mills",))):
            if spec:
                formulation = MillFormulation(self.site, self.catalog, spec, self.faults)
                self.required += formulation.required
        return formulation

    def _check_own_quantities(self) -> None:
        for name in self.site.scenario.quantities:
            with self.faults.catching(self.site.where(("quantities", name))):
                self.catalog[name]

    def _regions(self, used: list[Quantity]) -> list[Limit]:
        """A model that decides anything keeps the blend where its training data lies."""
        names = {quantity.name for quantity in used}
        confined = [name for name, own in self.site.forecasters.items() if name in names and not own.spec.extrapolate]
        return [limit for name in confined for limit in self.catalog.forecast(name).region]

    def _stock_limits(self) -> list[Limit]:
        if self.catalog.heat == 0:
            self.faults.add(Code.IMPOSSIBLE, "must be above zero.", place=self.site.where(("heat",)))
        if not self.catalog.heat or (self.site.running.is_electric and not self.site.running.boiler):
            return []  # in the second case the boiler is at fault, which is already said
        self.required.append((("heat",), Mixed("heat", "", self.catalog.yielding)))
        if "stock" not in self.yard:
            return []
        self.required.append((("heat",), self.catalog[COVER]))
        return [Limit(self.catalog[COVER], "min", 1.0, LimitKind.STOCK)]

    def _check_models(self) -> None:
        """Every named model is reported with its margin, so each must have one even with no limit on it."""
        scenario, limited = self.site.scenario, {limit.quantity.name for limit in self.notations}
        for name in [name for name in scenario.models if name in self.site.forecasters]:
            with self.faults.catching(self.site.where(("limits" if name in scenario.limits else "models", name))):
                forecast = self.catalog.forecast(name)
                if scenario.confidence and name not in limited | scenario.limited:
                    forecast.check(scenario.confidence)

    def _check_values(self) -> None:
        """A missing column is reported once, with the first key that needs it."""
        reported: set[str] = set()
        for key, quantity in self.required:
            absent = sorted(quantity.needs - self.yard.columns.keys() - self.yard.origin.absent.keys() - reported)
            reported.update(absent)
            if absent:
                self.faults.append(self._no_columns(quantity, absent).at(self.site.where(key)))
        said = [self.yard.why_absent(name) for name in reported]
        self.faults += [own for own in self.catalog.lacking(*(q for _, q in self.required)) if own not in said]

    def _no_columns(self, quantity: Quantity, absent: list[str]) -> Fault:
        name, other_way = quantity.name, ""
        if name in FUSION_TEMPERATURES and "ash" not in absent:
            other_way = "Measured fusion temperatures would do instead. Otherwise: "
        elif name == COST_PER_GJ and "price" not in absent:
            other_way = "To cost by the tonne, set `minimize: cost_per_t`. Otherwise: "
        cause = f"`{name}` needs {listing((f'`{own}`' for own in absent), 24)}, which {self.yard.origin.name} lacks."
        settings = (TableSetting("columns", absent[0], "Its header"),)
        return Fault(Code.MISSING, cause, f"{other_way}Add that, or map it with", settings=settings)

    def _tie_break(self) -> Mixed:
        costs = (self.catalog[name] for name in (COST_PER_GJ, COST_PER_T))
        known = (cost for cost in costs if isinstance(cost, Mixed) and not self.catalog.lacking(cost))
        return next(known, Mixed("cost", "", Ratio.constant(0.0, len(self.yard))))

    def _warnings(self) -> list[str]:
        yard, warnings = self.yard, list(self.site.warnings)
        if "stock" in yard and (unknown := yard.only(np.isnan(yard["stock"])).names):
            warnings.append(
                f"{yard.origin.name}: no stock is given for {listing(unknown)}, which is taken to be on offer."
            )
        blend = self.site.scenario.blend
        if self.site.scenario.mills and (blend.parts or blend.step != 1):
            warnings.append(
                f"{self.site.where(('blend',))}: the mills set the steps, so `step` or `parts` is not used."
            )
        unused = once_each(fault for name in yard.columns if name in PROPERTIES for fault in yard.faults(name))
        return warnings + [f"{fault} This plan does not use it." for fault in unused]
