"""Linear rows that follow from a limit on a network, for the whole yard at once.

A network with few inputs sees every blend as a point of a small space. Boxes cover the part of that
space that blends can reach, and lose what the network's bound rules out. How far the rest extends in
a direction is then a true limit on the blend, and splitting the farthest boxes draws it in.
"""

from dataclasses import dataclass

import numpy as np

from fuels.ratio import Flags, Floats
from optimizer.options import SolverOptions
from surrogates.networks import Network

MAX_INPUTS = 6
SAMPLES = 400
DIRECTIONS = 5
WORTHWHILE = 0.1  # of the sampled blends that a cut must be able to remove
FEWEST_ROUNDS, ROUNDS, MAX_WIDTH = 9, 24, 1200
SETTLED = 0.04  # standard deviations: cuts that move less in three rounds are done
FEWEST_SETS = 500  # for three inputs; each further input needs a hundred times more to pay for itself
HULL_STEPS, NEW_WALLS, MAX_WALLS = 10, 8, 300
PULL = 0.5  # keeps boxes from growing long across the slope
SMALL_PRODUCT = 200_000  # multiplications
PADDING = 1e-6  # in standard deviations


@dataclass(frozen=True)
class CutBudget:
    """The effort grows with the number of coal sets that cuts may spare the proof."""

    coal_sets: int
    options: SolverOptions

    def pays(self, inputs: int) -> bool:
        return inputs <= MAX_INPUTS and self.coal_sets >= FEWEST_SETS * 100 ** max(inputs - 3, 0)

    @property
    def width(self) -> int:
        """How many boxes are split in each round."""
        return min(80 + round(6 * self.coal_sets**0.25), MAX_WIDTH)


@dataclass(frozen=True)
class InputSpace:
    """Inputs are `origin + z @ axes`, and coals lie at `coals`. Allowed is `sign × network <= level`."""

    network: Network
    sign: float
    level: float
    origin: Floats
    axes: Floats
    coals: Floats
    weights: Floats  # the denominator that all inputs share

    @classmethod
    def of(cls, network: Network, points: Floats, weights: Floats, gain: float, ceiling: float) -> InputSpace:
        """Along the principal axes of the coals' own inputs, `points`."""
        origin = points.mean(axis=0)
        spread = np.where(points.std(axis=0) > 0, points.std(axis=0), 1.0)
        standard = (points - origin) / spread
        _, turns = np.linalg.eigh(np.atleast_2d(np.cov(standard, rowvar=False, bias=True)))
        return cls(network, np.sign(gain), ceiling / abs(gain), origin, turns.T * spread, standard @ turns, weights)

    def allows(self, points: Floats) -> Flags:
        return self.sign * self.network.predict(self.origin + points @ self.axes) <= self.level

    def constraint(self, centres: Floats, radii: Floats) -> tuple[Floats, Floats]:
        """Within each box, allowed points have `slopes · e <= room`."""
        level, slopes, error = self.network.enclose(self.origin + centres @ self.axes, self.axes, radii)
        return self.sign * slopes, self.level - self.sign * level + error


def _walls(space: InputSpace, rows: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """`normals @ z <= offsets` for every blend: planes around the coals, and what the rows say about z."""
    size = space.coals.shape[1]
    spread = np.maximum(space.coals.std(axis=0), 1e-6)
    around = np.vstack(
        [random.standard_normal((12 * size, size)) / spread, np.linalg.inv(space.axes), -np.linalg.inv(space.axes)]
    )
    per_weight = rows / space.weights
    fitted = np.linalg.lstsq(space.coals, (per_weight - per_weight.mean(axis=1, keepdims=True)).T, rcond=1e-6)[0].T
    offsets = [(around @ space.coals.T).max(axis=1), (fitted @ space.coals.T - per_weight).max(axis=1)]
    normals = np.vstack([around, fitted])
    return normals, np.concatenate(offsets) + PADDING * abs(normals).sum(axis=1)


def _some_blends(space: InputSpace, random: np.random.Generator) -> Floats:
    picked = random.integers(len(space.coals), size=(SAMPLES, 3))
    return np.einsum("sk,skd->sd", random.dirichlet(np.full(3, 0.7), SAMPLES), space.coals[picked])


def _slopes_near_limit(space: InputSpace, points: Floats) -> tuple[Floats, Floats]:
    """The directions in which the network rises at the points nearest the limit, and every point's room under it."""
    slopes, room = space.constraint(points, np.full(points.shape, 1e-6))
    return _unit(slopes)[np.argsort(abs(room))[: len(points) // 5 + 1]], room


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-300)


def mean_slope(space: InputSpace) -> Floats:
    """The direction in which blends break the limit, or zeros."""
    near, _ = _slopes_near_limit(space, _some_blends(space, np.random.default_rng(0)))
    return _unit(near.mean(axis=0))


def _directions(
    space: InputSpace, normals: Floats, offsets: Floats, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """The network's slopes near the limit, and how far allowed samples reach along each."""
    points = _some_blends(space, random)
    points = points[(points @ normals.T <= offsets).all(axis=1)]
    near, room = _slopes_near_limit(space, points)
    chosen = [_unit(near.mean(axis=0))] if len(near) else []
    while 0 < len(chosen) < DIRECTIONS:
        likeness = (near @ np.transpose(chosen)).max(axis=1)
        if likeness.min() >= 0.995:
            break
        chosen.append(near[likeness.argmin()])
    directions = np.reshape(chosen, (-1, points.shape[1]))
    reached = (points[room >= 0] @ directions.T).max(axis=0, initial=-np.inf)
    useful = (points @ directions.T > reached).sum(axis=0) > WORTHWHILE * len(points)
    return directions[useful], reached[useful]


def _reach(directions: Floats, centres: Floats, radii: Floats, slopes: Floats, room: Floats) -> Floats:
    """[box, direction]: the most of `direction · z` under the box's constraint. Any multiplier bounds it."""
    gains = radii[:, None, :] * directions
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        multipliers = np.nan_to_num(gains / slopes[:, None, :]).clip(0, 1e6)
    left = abs(gains[:, :, None, :] - multipliers[..., None] * slopes[:, None, None, :]) @ np.ones(radii.shape[1])
    return centres @ directions.T + np.minimum(
        (left + multipliers * room[:, None, None]).min(axis=2), radii @ abs(directions.T)
    )


def _facing(space: InputSpace, points: Floats) -> tuple[Floats, Floats]:
    """For each point, a wall that touches the coals' hull about where it is nearest (Frank and Wolfe's method)."""
    spread = np.maximum(space.coals.std(axis=0), 1e-6)
    coals, points = space.coals / spread, points / spread
    nearest = coals[(points @ coals.T).argmax(axis=1)]
    for _ in range(HULL_STEPS):
        away = points - nearest
        step = coals[(away @ coals.T).argmax(axis=1)] - nearest
        along = (away * step).sum(axis=1) / ((step * step).sum(axis=1) + 1e-300)
        nearest = nearest + step * np.minimum(along, 1)[:, None]
    normals = (points - nearest) / spread
    return normals, (normals @ space.coals.T).max(axis=1) + PADDING * abs(normals).sum(axis=1)


def _within(boxes: Floats, normals: Floats, offsets: Floats) -> Floats:
    """The boxes that reach inside every wall. In small products, for which BLAS wakes no threads."""
    nearest = np.hstack([normals, -abs(normals)]).T
    parts = np.array_split(boxes.reshape(len(boxes), len(nearest)), 1 + len(boxes) * nearest.size // SMALL_PRODUCT)
    return boxes[np.concatenate([(part @ nearest <= offsets).all(axis=1) for part in parts])]


def _halved(boxes: Floats, pull: Floats) -> Floats:
    step = np.eye(boxes.shape[2])[(boxes[:, 1] * pull).argmax(axis=1)] * boxes[:, 1] / 2
    return np.concatenate([boxes + np.stack([side * step, -step], axis=1) for side in (-1, 1)])


def network_cuts(space: InputSpace, rows: Floats, budget: CutBudget) -> list[Floats]:
    """They hold after any number of rounds, so running out of time only weakens them."""
    random, width = np.random.default_rng(0), budget.width
    normals, offsets = _walls(space, rows, random)
    directions, reached = _directions(space, normals, offsets, random)
    if not len(directions):
        return []
    low, high = space.coals.min(axis=0) - PADDING, space.coals.max(axis=0) + PADDING
    fresh = np.array([[(low + high) / 2, (high - low) / 2]])  # [box, centre | radii, axis]
    boxes = fresh[:0]
    reach = np.zeros((0, len(directions)))
    pull = abs(directions).mean(axis=0) + PULL
    while len(fresh) < width:
        fresh = _halved(fresh, pull)
    extents: list[float] = []
    for turn in range(1, ROUNDS + 1):
        fresh = _within(fresh, normals, offsets)
        slopes, room = space.constraint(fresh[:, 0], fresh[:, 1])
        alive = abs(slopes) @ np.ones(len(low)) + room >= 0
        own = _reach(directions, fresh[alive, 0], fresh[alive, 1], slopes[alive], room[alive])
        boxes, reach = np.concatenate([boxes, fresh[alive]]), np.concatenate([reach, own])
        extents.append(reach.max(axis=0, initial=-1e3).mean())
        is_settled = turn >= FEWEST_ROUNDS and extents[-4] - extents[-1] < SETTLED
        if turn == ROUNDS or is_settled or not len(boxes) or budget.options.expired:
            break
        # The first direction is the mean slope, which matters most. Nothing can be gained below `reached`.
        behind = (reach.max(axis=0) - reach) * np.where(np.arange(len(directions)), 4, 1) + 1e9 * (reach <= reached)
        order = np.argsort(behind.min(axis=1))
        split, kept = order[:width], order[width:]
        new_normals, new_offsets = _facing(space, boxes[split[:: max(width // NEW_WALLS, 1)], 0])
        normals = np.vstack([normals, new_normals])[-MAX_WALLS:]
        offsets = np.append(offsets, new_offsets)[-MAX_WALLS:]
        fresh = _halved(boxes[split], pull)
        boxes, reach = boxes[kept], reach[kept]
    farthest = reach.max(axis=0, initial=-1e3) + PADDING
    return [row * space.weights for row in directions @ space.coals.T - farthest[:, None] if row.max() > 0]
