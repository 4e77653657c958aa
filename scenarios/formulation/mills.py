"""A scenario's `mills`, in the optimizer's terms."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from fuels.combustion.grinding import part_of_rating
from fuels.errors import Code, Faults, InputError, Key, suggestion
from fuels.properties import FLOWS
from fuels.ratio import Flags, Floats, Ratio
from fuels.units import convert, parse_measure, with_ton_settled
from fuels.words import name_key
from optimizer.blends import Blends
from optimizer.evaluator import limits_met
from optimizer.mills import Mill, MillRule, Mills, every_loading
from optimizer.problem import Limit
from optimizer.quantities import Mixed, Quantity
from scenarios.files.plant import LimitSpec, MillSpec, MillsSpec
from scenarios.formulation.blend_lists import typed_blend
from scenarios.formulation.catalog import Catalog
from scenarios.formulation.derived import COVER
from scenarios.formulation.errors import proxy_of
from scenarios.formulation.limits import Notation, stated_limits
from scenarios.formulation.site import Site

MAX_PARTS = 100  # of one mill, so premixes go in whole percents, thirds and the like
MAX_LOADINGS = 5_000_000


@dataclass(frozen=True, eq=False)
class MillSetup:
    """`limits` holds each running mill's, as they were written, and `held` the loading of those already loaded."""

    mills: Mills
    limits: dict[str, dict[Limit, Notation]]
    held: dict[str, int]


def running_mills(spec: MillsSpec) -> dict[str, MillSpec]:
    if not spec.names:
        raise InputError(Code.MISSING, "needs the mills' `names`.", "Add them, like `names: [A, B, C, D]`.")
    each = {name_key(name): own for name, own in spec.each.items()}
    for name in spec.each:
        if name_key(name) not in map(name_key, spec.names):
            raise InputError(Code.UNKNOWN, f"there is no mill '{name}'.", suggestion(name, spec.names))
    mills = {name: each.get(name_key(name), MillSpec()) for name in spec.names}
    if all(own.out for own in mills.values()):
        raise InputError(Code.IMPOSSIBLE, "every mill is out.", "For an outage, set that period's `heat` to 0.")
    return {name: own for name, own in mills.items() if not own.out}


def as_fraction(percent: float) -> Fraction:
    """33.3 and 33.33 are a third."""
    fractions = (Fraction(percent / 100).limit_denominator(most) for most in (12, MAX_PARTS))
    return next((own for own in fractions if abs(100 * own - percent) < 0.07), Fraction(percent / 100))


def premixes(spec: MillsSpec) -> set[Fraction]:
    """The part of either coal."""
    parts = {as_fraction(percent) for percent in spec.premix}
    return (parts | {1 - part for part in parts}) - {Fraction(0), Fraction(1)}


def _held_shares(holds: dict[str, float]) -> dict[str, Fraction]:
    blend = typed_blend(holds)
    percents = (100 * blend.shares[0] / blend.shares.sum()).tolist()
    shares = {coal: as_fraction(share) for coal, share in zip(blend.coals, percents, strict=True) if share}
    if len(shares) > 2:
        raise InputError(Code.UNSUPPORTED, "a bunker holds one coal or two.", "Correct the loading.")
    return shares


class MillFormulation:
    """In two steps: the limits are read with all other input, and tried on the loadings once that has no fault."""

    def __init__(self, site: Site, catalog: Catalog, spec: MillsSpec, faults: Faults) -> None:
        self.site = site
        self.catalog = catalog
        self.spec = spec
        self.faults = faults
        self.required: list[tuple[Key, Quantity]] = []
        self.running = running_mills(spec)
        self.common = self._limits(spec.limits, ("mills",))
        self.own = {name: self._limits(own.limits, ("mills", "each", name)) for name, own in self.running.items()}
        self.holds: dict[str, dict[str, Fraction]] = {}
        self.barred: dict[str, list[str]] = {}
        self.ratings: dict[str, float] = {}
        for name, own in self.running.items():
            with faults.catching(site.where(("mills", "each", name))):
                held = _held_shares(own.holds) if own.holds else {}
                self.holds[name] = {site.yard.spelled(coal): share for coal, share in held.items()}
                self.barred[name] = [site.yard.spelled(coal) for coal in own.exclude]
            self._read_rating(name, own)
        parts = premixes(spec) | {part for held in self.holds.values() for part in held.values() if part < 1}
        self.whole = math.lcm(*(part.denominator for part in parts))
        if self.whole > MAX_PARTS:
            cause = f"the premixes and held loadings have no common step of 1/{MAX_PARTS} or more."
            raise InputError(Code.UNSUPPORTED, cause, "Give them in whole percents.")
        self.parts = np.array(sorted(int(part * self.whole) for part in parts), np.int64)
        if len(catalog.yard) ** 2 // 2 * len(parts) > MAX_LOADINGS:
            cause = f"{len(catalog.yard):,} coals make over {MAX_LOADINGS:,} premixes."
            raise InputError(Code.TOO_LARGE, cause, "List fewer coals or premixes.")

    def _limits(self, specs: dict[str, LimitSpec], key: Key) -> dict[Limit, Notation]:
        limits: dict[Limit, Notation] = {}
        for name, spec in specs.items():
            with self.faults.catching(self.site.where((*key, "limits", name))):
                if name in (COVER, *FLOWS):
                    remedy = "Put it under `limits`. A mill's own flow is limited by its `capacity`."
                    raise InputError(Code.UNSUPPORTED, "is a figure of the whole boiler.", remedy)
                own = {} if name in self.site.broken_models else stated_limits(self.catalog, name, spec)
                limits |= own
                self.required += [((*key, "limits", name), limit.quantity) for limit in own]
        return limits

    def _read_rating(self, name: str, own: MillSpec) -> None:
        measure = self.spec.capacity if own.capacity is None else own.capacity
        key = ("mills", "capacity") if own.capacity is None else ("mills", "each", name, "capacity")
        if measure is None:
            return
        with self.faults.catching(self.site.where(key)):
            number, unit = parse_measure(measure)
            self.ratings[name] = convert(number, with_ton_settled(unit, self.site.yard.origin.ton), "t/h")
            if number <= 0:
                raise InputError(Code.IMPOSSIBLE, "must be above zero.", "For a mill that is out, set `out: true`.")
            needs = self.catalog["coal_flow"].needs | {"hgi", "moisture"}
            self.required.append((key, Mixed("capacity", "", Ratio.mean(np.ones(0), needs))))

    def _limits_of(self, name: str) -> dict[Limit, Notation]:
        """A mill's own limit replaces that for every mill on the same side of the same quantity."""
        own = {(notation.name, limit.side) for limit, notation in self.own[name].items()}
        return {k: v for k, v in self.common.items() if (v.name, k.side) not in own} | self.own[name]

    def _rule(self, mill: str | None, limit: Limit, notation: Notation, loadings: Blends) -> MillRule:
        """A model that decides keeps each mill's loading where its training data lies."""
        coals, forecaster = len(self.catalog.yard), self.catalog.forecasters.get(limit.quantity.name)
        is_confined = forecaster and not forecaster.spec.extrapolate
        region = self.catalog.forecast(limit.quantity.name).region if is_confined else []
        met = limits_met([limit, replace(limit, confidence=None), *region], coals, loadings)
        inside = met[:, 2:].all(axis=1)
        proxy = proxy_of(limit.quantity, self.catalog.yard)
        direction = np.nan_to_num(limit.sign * (proxy.top - limit.level * proxy.bottom))
        return MillRule(mill, notation.label(limit), met[:, 0] & inside, met[:, 1] & inside, direction)

    def _share_of(self, coal: str, loadings: Blends) -> Floats:
        number = self.catalog.yard.find(coal)
        return (loadings.shares * (loadings.ids == (-1 if number is None else number))).sum(axis=1)

    def _coal_rule(self, mill: str, text: str, allowed: Flags, coals: list[str], sign: float) -> MillRule:
        return MillRule(mill, text, allowed, allowed, np.where(np.isin(self.catalog.yard.names, coals), sign, 0.0))

    def _mill(self, name: str, loadings: Blends, rules: dict[Limit, MillRule]) -> tuple[Mill, int | None]:
        """And the loading that it holds."""
        yard, held = self.catalog.yard, None
        offered = np.isin(loadings.shares[:, 0].round(9), [1, *(round(float(own), 9) for own in premixes(self.spec))])
        own = [rules[limit] for limit in self._limits_of(name)]
        if holds := self.holds[name]:
            matches = [abs(self._share_of(coal, loadings) - float(share)) < 1e-9 for coal, share in holds.items()]
            is_held = np.logical_and.reduce(matches)
            text = ", ".join(f"{coal} {100 * float(share):.4g} %" for coal, share in holds.items())
            offered, held = offered | is_held, int(is_held.argmax()) if is_held.any() else None
            own.append(self._coal_rule(name, f"holds {text}", is_held, list(holds), -1.0))
        for coal in self.barred[name]:
            lots = yard.lots_of(coal)
            is_free = (lots[loadings.ids] * loadings.shares).sum(axis=1) == 0
            own.append(self._coal_rule(name, f"takes no {coal}", is_free, list(yard.only(lots).names), 1.0))
        if name not in self.ratings:
            return Mill(name, offered, tuple(own)), held
        hgi, moisture = ((yard[need][loadings.ids] * loadings.shares).sum(axis=1) for need in ("hgi", "moisture"))
        capacity = self.ratings[name] * part_of_rating(hgi, moisture, self.spec.hgi_exponent, self.spec.moisture_loss)
        return Mill(name, offered, tuple(own), capacity), held

    def setup(self) -> MillSetup:
        loadings = every_loading(len(self.catalog.yard), self.parts, self.whole)
        rules = {limit: self._rule(None, limit, own, loadings) for limit, own in self.common.items()}
        for name, limits in self.own.items():
            rules |= {limit: self._rule(name, limit, own, loadings) for limit, own in limits.items()}
        built = [self._mill(name, loadings, rules) for name in self.running]
        peak = self.catalog.running.peak or 0.0
        mills = Mills(tuple(mill for mill, _ in built), self.parts, self.whole, self.catalog.yielding.top, peak)
        held = {mill.name: loading for mill, loading in built if loading is not None}
        return MillSetup(mills, {name: self._limits_of(name) for name in self.running}, held)
