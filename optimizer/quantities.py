"""Numbers that depend on the blend, one class for each kind.

Each says how it is laid out for the kernels, which hold its value (`kernels/quantities.py`) and its enclosure over a
cell (`kernels/enclosure.py`), and what it can span over the whole yard. A limit on a model may also yield linear cuts.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from fuels.ratio import Floats, Ratio
from optimizer.cuts import CutBudget, InputSpace, network_cuts
from optimizer.kernels.quantities import COVER, MODELLED, PRODUCT, RATIO, SPREAD
from surrogates.kernels.arrays import LANES
from surrogates.models import Boundable, Model
from surrogates.networks import Network

Span = tuple[float, float]
UNBOUNDED = (-np.inf, np.inf)
SWAY_SAMPLES = 48
NUDGE = 0.3  # standard deviations
NEURON_SPREAD = 2.0  # over the coals, in standard deviations of the value
LEAST_SWAY = 0.01  # an input that the samples show no effect of may still have one


@dataclass(frozen=True)
class Sway:
    """A quantity's standard deviation over a yard, and by how many of those one unit of each of its ratios moves it."""

    spread: float
    slopes: Floats


@dataclass(frozen=True)
class Layout:
    """A quantity as the kernels take it. The first `inputs` ratios are those that its shape depends on most."""

    kind: int
    ratios: tuple[Ratio, ...]
    inputs: int = 1
    model: Model | None = None


@dataclass(frozen=True, eq=False)
class Quantity(ABC):
    name: str
    unit: str

    @property
    @abstractmethod
    def layout(self) -> Layout: ...

    @property
    def needs(self) -> frozenset[str]:
        """The properties that it is made from."""
        return frozenset().union(*(ratio.needs for ratio in self.layout.ratios))

    def span(self) -> Span:
        """Holds its value for every blend of the yard. Stage 1 bounds a plain ratio far better."""
        return UNBOUNDED


@dataclass(frozen=True, eq=False)
class Mixed(Quantity):
    """One ratio. A limit on it is a linear row, exactly."""

    ratio: Ratio

    @property
    def layout(self) -> Layout:
        return Layout(RATIO, (self.ratio,))


@dataclass(frozen=True, eq=False)
class Product(Quantity):
    """Two ratios multiplied, as in the slagging index."""

    first: Ratio
    second: Ratio

    @property
    def layout(self) -> Layout:
        return Layout(PRODUCT, (self.first, self.second))

    def span(self) -> Span:
        return _hull(np.outer(_span_of(self.first), _span_of(self.second)))


@dataclass(frozen=True, eq=False)
class Modelled(Quantity):
    """`offset + scale × model(features)`. The offset anchors it to measurements, and the scale is a mass balance."""

    model: Model
    features: tuple[Ratio, ...]
    scale: Ratio
    offset: Ratio

    @property
    def layout(self) -> Layout:
        return Layout(MODELLED, (*self.features, self.scale, self.offset), len(self.features), self.model)

    @cached_property
    def twin(self) -> Modelled:
        """The first quantity with this model and these ratios. Problems that differ in prices share its notes."""
        ratios = np.array([(ratio.top, ratio.bottom) for ratio in self.layout.ratios])
        return _alike(self.model, ratios.tobytes()).setdefault("first", self)

    @cached_property
    def sway(self) -> Sway:
        """From a few blends of the yard, each with one input moved."""
        random = np.random.default_rng(0)
        tops, bottoms = (np.array([getattr(ratio, side) for ratio in self.layout.ratios]) for side in ("top", "bottom"))
        shares = random.dirichlet(np.ones(3), SWAY_SAMPLES)
        coals = random.integers(tops.shape[1], size=shares.shape)
        with np.errstate(divide="ignore", invalid="ignore"):
            points = np.nan_to_num((tops[:, coals] * shares).sum(axis=2) / (bottoms[:, coals] * shares).sum(axis=2)).T
        nudges = NUDGE * points.std(axis=0)
        moved = points + np.vstack([0 * nudges, np.diag(nudges)])[:, None]
        predicted = self.model.predict(moved[..., :-2].reshape(-1, len(self.features))).reshape(moved.shape[:2])
        values = moved[..., -1] + moved[..., -2] * predicted
        spread = float(values[0].std()) or 1.0
        changes = abs(values[1:] - values[0]).mean(axis=1) / spread + LEAST_SWAY
        return Sway(spread, np.divide(changes, nudges, out=0 * nudges, where=nudges > 1e-9 * abs(points).max(axis=0)))

    @cached_property
    def places(self) -> Floats:
        """[coal, axis]: blends that lie close together here get a tight bound.

        A network's bound loosens with every neuron that switches, whether or not its value moves. So its axes are
        those of its first layer.
        """
        ratios = np.nan_to_num([ratio.alone() for ratio in self.layout.ratios]).T
        points = (ratios - ratios.mean(axis=0)) * self.sway.slopes
        if not isinstance(self.model, Network):
            return points[:, np.argsort(-points.std(axis=0))[:LANES]]
        neurons = ratios[:, :-2] @ self.model.layers[0][0].T
        active = (neurons + self.model.layers[0][1] > 0).mean(axis=0)
        neurons = (neurons - neurons.mean(axis=0)) * (active * (1 - active) + LEAST_SWAY**2) ** 0.25
        neurons *= NEURON_SPREAD / (np.sqrt(neurons.var(axis=0).sum()) or 1.0)
        turned, sizes, _ = np.linalg.svd(np.hstack([neurons, points[:, -2:]]), full_matrices=False)
        return (turned * sizes)[:, :LANES]

    def span(self) -> Span:
        box = np.array([_span_of(feature) for feature in self.features])
        if not isinstance(self.model, Boundable) or np.isnan(box).any():
            return UNBOUNDED
        scaled = np.outer(self.model.bound(box[:, 0], box[:, 1]), _span_of(self.scale))
        return _hull(np.add.outer(scaled, _span_of(self.offset)))

    def input_space(self, gain: float, ceiling: float) -> InputSpace | None:
        """For `gain × quantity <= ceiling`, if a network sees every blend as one point, and nothing else of it."""
        weights, scales = self.features[0].bottom, self.scale.alone()
        shares_bottom = all(np.array_equal(feature.bottom, weights) for feature in self.features) and weights.min() > 0
        is_plain = not self.offset.top.any() and (scales == scales[0]).all() and gain * scales[0] != 0
        if not isinstance(self.model, Network) or not (shares_bottom and is_plain):
            return None
        points = np.column_stack([feature.alone() for feature in self.features])
        return InputSpace.of(self.model, points, weights, gain * scales[0], ceiling)

    def cuts(self, gain: float, ceiling: float, rows: Floats, budget: CutBudget) -> list[Floats]:
        """Rows with `row · shares <= 0` for every blend that meets `rows` and has `gain × quantity <= ceiling`."""
        space = self.input_space(gain, ceiling) if budget.pays(len(self.features)) else None
        return network_cuts(space, rows, budget) if space else []


@dataclass(frozen=True, eq=False)
class Cover(Quantity):
    """Days until a blend's first pile runs out: the least over its coals of `heating / (draw × share)`.

    `draw` is the day's heat over the coal's stock.
    """

    heating: Ratio
    draw: Floats

    @property
    def layout(self) -> Layout:
        return Layout(COVER, (self.heating, Ratio.mean(self.draw)))


@dataclass(frozen=True, eq=False)
class Spread(Quantity):
    """A margin that depends on the blend. With `p` each coal's part of `total = weights · shares`, its square is

        Σ p × mixed + Σ p² × own + Σ feeder / total²

    over the coals in use. `lignitic` stands in for `mixed` where `ash_type` is above zero. Errors that are each
    coal's `own` partly cancel in a blend; where that term is negative, a blend is less sure than its coals.
    """

    weights: Floats
    own: Floats
    mixed: Floats
    lignitic: Floats
    ash_type: Ratio
    feeder: Floats

    @property
    def layout(self) -> Layout:
        means = (Ratio(self.weights * each, self.weights) for each in (self.mixed, self.lignitic))
        return Layout(SPREAD, (*means, self.ash_type, Ratio(self.own, self.feeder)))

    def floors(self, slots: int) -> Floats:
        """For each coal, so that `Σ p × floors` is at most the margin of any blend of up to `slots` coals."""
        shared = np.sqrt(np.maximum(np.minimum(self.mixed, self.lignitic) + np.minimum(self.own, 0), 0))
        cancelling = np.sqrt(np.maximum(self.own, 0) / slots)
        angle = np.arctan2(cancelling.sum(), shared.sum())
        return np.cos(angle) * shared + np.sin(angle) * cancelling


@lru_cache(maxsize=64)
def _alike(model: Model, ratios: bytes) -> dict[str, Modelled]:
    return {}


def _span_of(ratio: Ratio) -> Floats:
    alone = ratio.alone()[(ratio.top != 0) | (ratio.bottom != 0)]
    return np.array([alone.min(), alone.max()]) if len(alone) else np.full(2, np.nan)


def _hull(values: Floats) -> Span:
    return UNBOUNDED if np.isnan(values).any() else (float(values.min()), float(values.max()))
