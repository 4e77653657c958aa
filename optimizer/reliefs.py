"""Reliefs, which give cuts that follow a small network's limit round its bends.

A row for the whole yard must spare every allowed blend, so one odd pocket of the network holds it far out. Here the
space of inputs stands on a grid, with the network's slope pointing up. Each column notes how high allowed points
reach in it. A cell is then cut at the greatest height of the columns under it.
"""

from dataclasses import dataclass, replace

import numpy as np

from fuels.ratio import Floats
from optimizer.cuts import PADDING, InputSpace, mean_slope

INPUTS = (2, 3)  # a grid under more would have too many columns
SIDE = 32  # columns along each side of the grid
WALLS = 96
ROUNDS = 24
FIRST_STEP, LAST_STEP = 4.0, 0.7  # of a column's half-width
LONGER, SHORTER = 1.3, 0.4  # a step, after one that was ruled out, and one that was not
HALVINGS = 3  # of a column's width
NEAR = 0.07  # standard deviations: a top with an allowed point this far under it is low enough
BELOW_ALL = -1e6


@dataclass(frozen=True)
class Relief:
    """A blend is at the mean of `places`, by `weights`: its height, then its row and column of the grid."""

    places: Floats
    weights: Floats
    heights: Floats


def _upright(space: InputSpace, up: Floats) -> InputSpace:
    """With `up` as the first axis, and the others along the coals' spread across it."""
    across = np.linalg.svd(up[None])[2][1:]
    _, turns = np.linalg.eigh(np.atleast_2d(np.cov(across @ space.coals.T, bias=True)))
    turn = np.vstack([up, turns.T @ across])
    return replace(space, axes=turn @ space.axes, coals=space.coals @ turn.T)


def _ends(space: InputSpace, middles: Floats, radii: Floats) -> tuple[Floats, Floats]:
    """How low and how high blends can be in each column, by planes around the coals."""
    slopes = np.random.default_rng(0).standard_cauchy((WALLS, len(radii))).clip(-1e3, 1e3)
    slopes[0] = 0
    at_origin = space.coals[:, 0] - slopes @ space.coals[:, 1:].T
    rise, tilt = middles @ slopes.T, abs(slopes) @ radii + PADDING
    return (at_origin.min(axis=1) + rise - tilt).max(axis=1), (at_origin.max(axis=1) + rise + tilt).min(axis=1)


def _worn_down(space: InputSpace, middles: Floats, radii: Floats, bottoms: Floats, tops: Floats) -> Floats:
    """Each column loses its top, in steps that grow while the network's bound rules them out."""
    steps, tops = np.full(len(tops), FIRST_STEP * radii.max()), tops.copy()
    live = np.flatnonzero(tops >= bottoms)
    for _ in range(ROUNDS):
        half = steps[live] / 2
        centres = np.column_stack([tops[live] - half, middles[live]])
        slopes, room = space.constraint(centres, np.column_stack([half, np.tile(radii, (len(live), 1))]))
        room += abs(slopes[:, 1:]).sum(axis=1)
        is_out = room < -abs(slopes[:, 0])
        is_crossed = ~is_out & (room < slopes[:, 0])
        reach = np.divide(room, slopes[:, 0], out=np.where(is_out, -1.0, 1.0), where=is_crossed)
        tops[live] = centres[:, 0] + reach * half
        steps[live] *= np.where(is_out, LONGER, SHORTER)
        live = live[(tops[live] >= bottoms[live]) & (steps[live] >= LAST_STEP * radii.max())]
        if not len(live):
            break
    return np.where(tops >= bottoms, tops, BELOW_ALL)


def _heights(space: InputSpace, low: Floats, widths: Floats) -> Floats:
    """A column whose top is still far outside the limit was too wide for the bound, so it is parted and worn again."""
    quarters = np.indices([2] * len(low)).reshape(len(low), -1).T
    heights = np.full([SIDE] * len(low), BELOW_ALL)
    columns = np.indices(heights.shape).reshape(len(low), -1).T
    tops = np.full(len(columns), np.inf)
    for halvings in range(HALVINGS + 1):
        width = widths / 2**halvings
        middles, radii = low + (columns + 0.5) * width, width / 2 + PADDING
        bottoms, highest = _ends(space, middles, radii)
        tops = _worn_down(space, middles, radii, bottoms, np.minimum(tops, highest))
        is_loose = (tops > BELOW_ALL) & (halvings < HALVINGS)
        is_loose[is_loose] = ~space.allows(np.column_stack([tops - NEAR, middles])[is_loose])
        np.maximum.at(heights, tuple((columns[~is_loose] >> halvings).T), tops[~is_loose] + PADDING)
        columns = (2 * columns[is_loose, None] + quarters).reshape(-1, len(low))
        tops = np.repeat(tops[is_loose], len(quarters))
    return heights


def relief_of(space: InputSpace) -> Relief | None:
    """None if the network shows no slope."""
    up = mean_slope(space)
    if not np.linalg.norm(up) > 0.5:
        return None
    space = _upright(space, up)
    low, high = space.coals[:, 1:].min(axis=0) - PADDING, space.coals[:, 1:].max(axis=0) + PADDING
    widths = (high - low) / SIDE
    heights = _heights(space, low, widths)
    places = np.zeros((len(space.coals), 3))
    places[:, 0], places[:, 1 : 1 + len(low)] = space.coals[:, 0], (space.coals[:, 1:] - low) / widths
    return Relief(places, space.weights, np.broadcast_to(heights.reshape(SIDE, -1), (SIDE, SIDE)))
