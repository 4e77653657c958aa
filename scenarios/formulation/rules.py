"""A scenario's `blend`, in the optimizer's terms."""

from itertools import combinations, product

import numpy as np

from fuels.errors import Code, Faults, InputError, suggestion
from fuels.ratio import Floats, Ratio
from fuels.words import name_key
from fuels.yard import Yard
from optimizer.problem import Cardinality, Limit, LimitKind, Rules
from optimizer.quantities import Mixed
from scenarios.files.schema import GroupSpec
from scenarios.formulation.catalog import Catalog
from scenarios.formulation.limits import SIDES
from scenarios.formulation.site import Site


def _members(site: Site, lots: Yard, group: str) -> Floats:
    members = lots.in_group(group)
    if not site.yard.groups:
        raise InputError.of([site.yard.why_absent("group")])
    if name_key(group) not in map(name_key, site.yard.groups):
        raise InputError(Code.UNKNOWN, f"no coal is in the group '{group}'.", suggestion(group, site.yard.groups))
    return members.astype(float)


def _group_counts(name: str, group: GroupSpec, members: Floats) -> list[Cardinality]:
    rules = []
    if group.min:
        rules.append(Cardinality(f"at least {group.min} of the group {name}", -members, -group.min))
    if group.max is not None:
        rules.append(Cardinality(f"at most {group.max} of the group {name}", members, group.max))
    return rules


def _kept_apart(lots: Yard, coals: list[str]) -> list[Cardinality]:
    """Lots of one coal may still be mixed, so where a coal has several, each pair across coals gets a rule."""
    name, members = f"{' and '.join(coals)} kept apart", np.array([lots.lots_of(coal) for coal in coals])
    if members.sum(axis=1).max() <= 1:
        return [Cardinality(name, members.any(axis=0).astype(float), 1)]
    pairs = (pair for one, other in combinations(members, 2) for pair in product(*map(np.flatnonzero, (one, other))))
    return [Cardinality(name, np.isin(np.arange(len(lots)), pair).astype(float), 1) for pair in pairs]


def rules_of(site: Site, lots: Yard, faults: Faults) -> Rules:
    """For some of the site's lots. A rule may name any of the others too."""
    blend, where = site.scenario.blend, site.where
    is_default = site.scenario.mills and "min_share" not in blend.model_fields_set
    low = np.full(len(lots), 0.0 if is_default else blend.min_share / 100)
    high = np.ones(len(lots))
    forced = np.zeros(len(lots), bool)
    cardinalities = []
    for name, span in blend.shares.items():
        with faults.catching(where(("blend", "shares", name))):
            own = lots.lots_of(site.yard.spelled(name))
            high[own] = np.minimum(high[own], span.max / 100)
            if own.sum() == 1:  # several lots are limited together, by `coal_share_limits`
                low[own] = np.maximum(low[own], span.min / 100)
                forced |= own & (span.min > 0)
            elif span.min > 0 and not own.any():
                never = f"the least share of {name} (it is left out, excluded or out of stock)"
                cardinalities.append(Cardinality(never, np.zeros(len(lots)), -1))
    for name, group in blend.groups.items():
        with faults.catching(where(("blend", "groups", name))):
            cardinalities += _group_counts(name, group, _members(site, lots, name))
    for names in blend.apart:
        with faults.catching(where(("blend", "apart"))):
            cardinalities += _kept_apart(lots, [site.yard.spelled(name) for name in names])
    return Rules(blend.steps, blend.max_coals, low, high, forced, tuple(cardinalities), blend.feeder_proof / 100)


def group_share_limits(site: Site, catalog: Catalog, name: str) -> list[Limit]:
    group = site.scenario.blend.groups[name]
    weights = catalog.heating if group.by == "energy" else Ratio.constant(1.0, len(catalog.yard))
    ratio = Ratio(100 * _members(site, catalog.yard, name) * weights.top, weights.top, weights.needs)
    share = Mixed(f"{name} share by {group.by}", "%", ratio)
    levels = zip(SIDES, (group.min_share, group.max_share), strict=True)
    return [Limit(share, side, level, LimitKind.SHARE) for side, level in levels if level is not None]


def coal_share_limits(site: Site, lots: Yard, name: str) -> list[Limit]:
    """On the sum of a coal's lots, where it has several."""
    coal, span = site.yard.spelled(name), site.scenario.blend.shares[name]
    members = lots.lots_of(coal)
    share = Mixed(f"{coal} share", "%", Ratio.mean(100 * members.astype(float)))
    levels = zip(SIDES, (span.min, span.max), (0, 100), strict=True)
    limits = [Limit(share, side, level, LimitKind.SHARE) for side, level, free in levels if level != free]
    return limits if members.sum() > 1 else []
