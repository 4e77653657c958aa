"""A scenario's `blend` and `limits`, in the optimizer's terms."""

from collections.abc import Callable

import numpy as np

from fuels.errors import InputError, Problems, suggestion
from fuels.flue_gas import is_per_heat
from fuels.properties import EMISSIONS
from fuels.ratio import Floats, Ratio
from fuels.units import convert, one_currency, parse_measure
from fuels.words import name_key
from fuels.yard import Yard
from optimizer.problem import Limit, Pick, Quantity, Rules, Side
from scenarios.catalog import Catalog
from scenarios.schema import BlendSpec, LimitSpec
from scenarios.yaml_text import Key
from surrogates.margins import fixed_guards

Where = Callable[[Key], str]
SIDES: tuple[Side, Side] = ("min", "max")


def _members(yard: Yard, group: str) -> Floats:
    if "group" not in yard.sheet.cells:
        raise InputError(*yard.sheet.lacking("group", ()))
    groups = {name_key(name): name for name in yard.sheet.texts("group") if name}
    if name_key(group) not in groups:
        raise InputError(f"no coal is in the group '{group}'. {suggestion(group, groups.values())}")
    return np.array([name_key(name) == name_key(group) for name in yard.texts("group")], float)


def rules_of(blend: BlendSpec, yard: Yard, whole: Yard, where: Where, problems: Problems) -> Rules:
    """`yard` holds the coals on offer, and `whole` those that are excluded or out of stock too."""
    low, high = np.full(len(yard), blend.min_share / 100), np.ones(len(yard))
    forced, picks = np.zeros(len(yard), bool), []
    for name, span in blend.shares.items():
        with problems.catching(where(("blend", "shares", name))):
            whole.index(name)
            if (coal := yard.find(name)) is not None:
                low[coal], high[coal], forced[coal] = (max(low[coal], span.min / 100), span.max / 100, span.min > 0)
            elif span.min > 0:
                picks.append(
                    Pick(
                        f"the least share of {name} (it is left out, excluded or out of stock)", np.zeros(len(yard)), -1
                    )
                )
    for name, group in blend.groups.items():
        with problems.catching(where(("blend", "groups", name))):
            members = _members(yard, name)
            if group.min:
                picks.append(Pick(f"at least {group.min} of the group {name}", -members, -group.min))
            if group.max is not None:
                picks.append(Pick(f"at most {group.max} of the group {name}", members, group.max))
    for names in blend.apart:
        with problems.catching(where(("blend", "apart"))):
            named = [whole.names[whole.index(name)] for name in names]
            picks.append(Pick(f"{' and '.join(named)} kept apart", np.isin(yard.names, named).astype(float), 1))
    return Rules(blend.steps, blend.max_coals, low, high, forced, tuple(picks), blend.feeder_proof)


def group_limits(catalog: Catalog, name: str) -> list[Limit]:
    group = catalog.scenario.blend.groups[name]
    weights = catalog.heating if group.by == "energy" else Ratio.constant(1.0, len(catalog.yard))
    ratio = Ratio(100 * _members(catalog.yard, name) * weights.top, weights.top, weights.needs)
    share = Quantity(f"{name} share by {group.by}", "%", ratio)
    levels = zip(SIDES, (group.min_share, group.max_share), strict=True)
    return [Limit(share, side, level, "share") for side, level in levels if level is not None]


def _limit(catalog: Catalog, name: str, side: Side, measure: float | str) -> Limit:
    quantity, (level, unit) = catalog[name], parse_measure(measure)
    if name in ("gcv", "ncv") and not unit.text and 4 < level < 40:
        raise InputError(f"{level:g} kcal/kg is no calorific value of a fuel. Did you mean {level:g} MJ/kg?")
    if quantity.unit == "%" and "," in str(measure):
        raise InputError(f"'{measure}' is not a percentage. Write it with a decimal point.")
    if name in EMISSIONS and quantity.model is None and is_per_heat(unit.text) and unit.text != quantity.unit:
        # Per unit of heat the balance is exact, where a conversion would assume a gas volume.
        stack = catalog.stack(name)
        margin = stack.convert(quantity.up.shift, quantity.unit, unit.text, name)
        ratio = stack.sulfur_balance(catalog.yard, unit.text)
        down, up = fixed_guards(margin)
        return Limit(Quantity(name, unit.text, ratio, down=down, up=up), side, level)
    if name in EMISSIONS:
        return Limit(quantity, side, catalog.stack(name).convert(level, unit.text, quantity.unit, name))
    currency = catalog.yard.sheet.currency
    if one_currency({currency, unit.currency}) is None:
        raise InputError(f"is in {unit.currency}, and the yard is in {currency}. Convert it.")
    level /= 100 if unit.currency == "cents" else 1
    return Limit(quantity, side, convert(level, unit.text, quantity.unit.removeprefix(currency)))


def named_limits(catalog: Catalog, name: str, spec: LimitSpec) -> list[Limit]:
    catalog[name]
    limits = [_limit(catalog, name, side, getattr(spec, side)) for side in SIDES if getattr(spec, side) is not None]
    if len(limits) == 2 and limits[0].quantity is limits[1].quantity and limits[0].level > limits[1].level:
        raise InputError("the minimum is above the maximum. Swap or correct them.")
    return limits


def region_limits(catalog: Catalog, name: str) -> list[Limit]:
    """What keeps a blend where the model's training data lies."""
    _, predictor = catalog.models.get(name, (None, None))
    limits = []
    for extent in predictor.region if predictor else ():
        formula = extent.formula
        quantity = Quantity(
            f"the {name} model's training region: {formula.name}", formula.unit, formula.ratio(catalog.yard)
        )
        limits += [Limit(quantity, "min", extent.low, "region"), Limit(quantity, "max", extent.high, "region")]
    return limits
