"""Linear rows that follow from a limit on a network, for the whole yard at once.

A network with few inputs sees every blend as a point of a small space. Boxes cover the part of that
space that blends can reach, and lose what the network's bound rules out. How far the rest extends in
a direction is then a true limit on the blend, and splitting the farthest boxes draws it in.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fuels.ratio import Floats
from optimizer.linear import limit_rows, scaled
from optimizer.problem import Limit, Problem
from surrogates.networks import Network

MAX_INPUTS = 6
SAMPLES = 400
DIRECTIONS = 5
WORTHWHILE = 0.1  # of the sampled blends that a cut must be able to remove
ROUNDS, MAX_WIDTH = 22, 1200
FEWEST_SETS = 500  # for three inputs; each further input needs a hundred times more to pay for itself
HULL_STEPS, NEW_WALLS, MAX_WALLS = 10, 8, 300
PULL = 0.5  # keeps boxes from growing long across the slope
PADDING = 1e-6  # in standard deviations


@dataclass(frozen=True)
class _Space:
    """Inputs are `origin + z @ axes`, and coals lie at `coals`. Allowed is `sign × network <= level`."""

    network: Network
    sign: float
    level: float
    origin: Floats
    axes: Floats
    coals: Floats
    weights: Floats  # the denominator that all inputs share

    def constraint(self, centres: Floats, radii: Floats) -> tuple[Floats, Floats]:
        """Within each box, allowed points have `slopes · e <= room`."""
        level, slopes, error = self.network.enclose(self.origin + centres @ self.axes, self.axes, radii)
        return self.sign * slopes, self.level - self.sign * level + error


def _space_of(limit: Limit) -> _Space | None:
    quantity, (gain, *shifts) = limit.quantity, limit.goal.terms
    if not isinstance(quantity.model, Network) or quantity.model.inputs > MAX_INPUTS or quantity.offset.top.any():
        return None
    weights, scale = quantity.features[0].bottom, quantity.scale.alone() if quantity.scale else np.ones(1)
    shared = all(np.array_equal(feature.bottom, weights) for feature in quantity.features)
    if not shared or not (weights > 0).all() or not (scale == scale[0]).all() or not gain * scale[0]:
        return None
    points, gain = np.column_stack([feature.alone() for feature in quantity.features]), gain * scale[0]
    origin, spread = points.mean(axis=0), np.where(points.std(axis=0) > 0, points.std(axis=0), 1.0)
    _, turns = np.linalg.eigh(np.atleast_2d(np.cov((points - origin) / spread, rowvar=False, bias=True)))
    level = (limit.ceiling + 2 * limit.tolerance - min(shifts)) / abs(gain)
    return _Space(
        quantity.model, np.sign(gain), level, origin, turns.T * spread, (points - origin) / spread @ turns, weights
    )


def _walls(space: _Space, rows: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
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


def _directions(space: _Space, normals: Floats, offsets: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The network's slopes near the limit, and how far allowed samples reach along each."""
    picked = random.integers(len(space.coals), size=(SAMPLES, 3))
    points = np.einsum("sk,skd->sd", random.dirichlet(np.full(3, 0.7), SAMPLES), space.coals[picked])
    points = points[(points @ normals.T <= offsets).all(axis=1)]
    slopes, room = space.constraint(points, np.full(points.shape, 1e-6))
    slopes /= np.linalg.norm(slopes, axis=1, keepdims=True) + 1e-300
    near = slopes[np.argsort(abs(room))[: len(points) // 5 + 1]]
    chosen = [near.mean(axis=0) / (np.linalg.norm(near.mean(axis=0)) + 1e-300)] if len(near) else []
    while 0 < len(chosen) < DIRECTIONS and (likeness := (near @ np.transpose(chosen)).max(axis=1)).min() < 0.995:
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


def _facing(space: _Space, points: Floats) -> tuple[Floats, Floats]:
    """For each point, a wall that touches the coals' hull about where it is nearest (Frank and Wolfe's method)."""
    spread = np.maximum(space.coals.std(axis=0), 1e-6)
    coals, points = space.coals / spread, points / spread
    nearest = coals[(points @ coals.T).argmax(axis=1)]
    for _ in range(HULL_STEPS):
        away = points - nearest
        step = coals[(away @ coals.T).argmax(axis=1)] - nearest
        nearest = (
            nearest + step * np.minimum((away * step).sum(axis=1) / ((step * step).sum(axis=1) + 1e-300), 1)[:, None]
        )
    normals = (points - nearest) / spread
    return normals, (normals @ space.coals.T).max(axis=1) + PADDING * abs(normals).sum(axis=1)


def _halved(boxes: Floats, pull: Floats) -> Floats:
    step = np.eye(boxes.shape[2])[(boxes[:, 1] * pull).argmax(axis=1)] * boxes[:, 1] / 2
    return np.concatenate([boxes + np.stack([side * step, -step], axis=1) for side in (-1, 1)])


def _cuts(space: _Space, rows: Floats, width: int) -> list[Floats]:
    random = np.random.default_rng(0)
    normals, offsets = _walls(space, rows, random)
    directions, reached = _directions(space, normals, offsets, random)
    if not len(directions):
        return []
    low, high = space.coals.min(axis=0) - PADDING, space.coals.max(axis=0) + PADDING
    fresh = np.array([[(low + high) / 2, (high - low) / 2]])  # [box, centre | radii, axis]
    boxes, reach, pull = fresh[:0], np.zeros((0, len(directions))), abs(directions).mean(axis=0) + PULL
    while len(fresh) < width:
        fresh = _halved(fresh, pull)
    for turn in range(ROUNDS):
        fresh = fresh[(fresh[:, 0] @ normals.T - fresh[:, 1] @ abs(normals.T) <= offsets).all(axis=1)]
        slopes, room = space.constraint(fresh[:, 0], fresh[:, 1])
        alive = abs(slopes) @ np.ones(len(low)) + room >= 0
        own = _reach(directions, fresh[alive, 0], fresh[alive, 1], slopes[alive], room[alive])
        boxes, reach = np.concatenate([boxes, fresh[alive]]), np.concatenate([reach, own])
        if turn == ROUNDS - 1 or not len(boxes):
            break
        # The first direction is the mean slope, which matters most. Nothing can be gained below `reached`.
        behind = (reach.max(axis=0) - reach) * np.where(np.arange(len(directions)), 4, 1) + 1e9 * (reach <= reached)
        order = np.argsort(behind.min(axis=1))
        walls = _facing(space, boxes[order[: width : max(width // NEW_WALLS, 1)], 0])
        normals, offsets = (np.vstack([normals, walls[0]])[-MAX_WALLS:], np.append(offsets, walls[1])[-MAX_WALLS:])
        fresh, boxes, reach = _halved(boxes[order[:width]], pull), boxes[order[width:]], reach[order[width:]]
    farthest = reach.max(axis=0, initial=-1e3) + PADDING
    return [scaled(row * space.weights) for row in directions @ space.coals.T - farthest[:, None] if row.max() > 0]


@lru_cache(maxsize=32)
def network_cuts(limits: tuple[Limit, ...], coals: int, sets: int) -> Floats:
    """[row, coal]. The effort grows with the number of coal sets that the cuts may spare the proof."""
    rows = found = limit_rows(limits, coals, 2.0)
    width = min(round(16 * sets**0.25), MAX_WIDTH)
    for space in sorted(filter(None, map(_space_of, limits)), key=lambda space: space.network.inputs):
        if sets >= FEWEST_SETS * 100 ** max(space.network.inputs - 3, 0):
            found = np.vstack([found, *_cuts(space, found, width)])
    return found[len(rows) :]


def rows_for(problem: Problem) -> Floats:
    """Every row that all allowed blends meet."""
    # The proof must keep all that the evaluator would pass, but continuous shares would use up the slack.
    rows = limit_rows(problem.limits, len(problem.coals), 2.0 if problem.rules.steps else 0.0)
    return np.vstack([rows, network_cuts(problem.limits, len(problem.coals), problem.rules.coal_sets)])
