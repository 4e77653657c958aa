"""Lays a problem out for the regions. Whatever they cannot bound is left out, which only weakens them."""

from dataclasses import dataclass

import numpy as np

from fuels.ratio import Floats, Ratio
from optimizer.gauge import bank_for
from optimizer.kernels.regions.simplex import MAX_LINES, empty_tableau
from optimizer.kernels.regions.state import FORCED, GOAL, OPEN, Atlas, Region, Workspace
from optimizer.linear import least_covers, scaled
from optimizer.problem import Goal, Problem, Rules
from optimizer.quantities import Modelled
from surrogates.kernels.arrays import aligned, in_lanes
from surrogates.kernels.bank import scratch_for
from surrogates.models import Boundable
from surrogates.networks import Network

LEAST_DEVIATION = 1e-6  # relative; inputs that vary less are taken as they are


@dataclass(frozen=True)
class _Chart:
    """One goal's coordinates, as the atlas has them but counted from zero."""

    ratios: list[Ratio]
    skews: list[int]
    axes: Floats
    pulls: Floats
    shift: float


def is_charted(goal: Goal) -> bool:
    """Whether regions can bound the goal. They need every bottom positive."""
    quantity = goal.quantity
    if isinstance(quantity, Modelled):
        is_bounded = isinstance(quantity.model, Boundable) and np.isfinite(goal.floor)
    else:
        is_bounded = goal.ratio is not None
    return is_bounded and all(np.isfinite(ratio.alone()).all() for ratio in quantity.layout.ratios)


def _principal_axes(quantity: Modelled) -> Floats:
    """A network's inputs move together, so a box along these holds far less that no blend reaches."""
    points = np.column_stack([feature.alone() for feature in quantity.features])
    spread, bottom = points.std(axis=0), quantity.features[0].bottom
    shares_bottom = all(np.array_equal(feature.bottom, bottom) for feature in quantity.features)
    varies = (spread > LEAST_DEVIATION * abs(points).max(axis=0)).all()
    if not (isinstance(quantity.model, Network) and shares_bottom and varies):
        return np.eye(len(spread))
    return np.linalg.eigh(np.atleast_2d(np.cov(points / spread, rowvar=False)))[1].T * spread


def _offset_with_margin(goal: Goal, offset: Ratio, slots: int) -> tuple[Ratio, float]:
    """And the shift. Each coal's least margin joins the offset where the two mix alike."""
    extra = goal.margin.extra
    if extra and extra.weights.min() > 0 and (np.array_equal(extra.weights, offset.bottom) or not offset.top.any()):
        return Ratio(offset.top + extra.weights * extra.floors(slots) / goal.gain, extra.weights), goal.shift
    return offset, goal.least_shift(slots)


def _chart(goal: Goal, slots: int) -> _Chart:
    quantity = goal.quantity
    if not isinstance(quantity, Modelled):
        assert goal.ratio
        return _Chart([goal.ratio], [-1], np.zeros((0, 0)), np.zeros(0), 0.0)
    axes, base = _principal_axes(quantity), quantity.features[0].bottom
    tops = np.linalg.inv(axes).T @ [feature.top for feature in quantity.features]
    offset, shift = _offset_with_margin(goal, quantity.offset, slots)
    ratios = [
        *(Ratio(top, own.bottom) for top, own in zip(tops, quantity.features, strict=True)),
        quantity.scale,
        offset,
    ]
    bottoms = {ratio.bottom.tobytes(): ratio.bottom for ratio in ratios if np.ptp(ratio.alone()) > 0}
    bottoms.pop(base.tobytes(), None)
    places = {key: len(ratios) + number for number, key in enumerate(bottoms)}
    ratios = [ratio if np.ptp(ratio.alone()) > 0 else Ratio(base * ratio.alone()[0], base) for ratio in ratios]
    skews = [places.get(ratio.bottom.tobytes(), -1) for ratio in ratios] + [-1] * len(bottoms)
    pulls = np.linalg.norm(axes * quantity.sway.slopes[: len(axes)], axis=1)
    return _Chart([*ratios, *(Ratio(base, bottom) for bottom in bottoms.values())], skews, axes, pulls, shift)


def _rows_on_shares(problem: Problem, rules: Rules) -> list[Floats]:
    """Greatest shares and piles, which the cells hold in other ways."""
    each = np.eye(len(problem.coals))
    rows = list((each - rules.span[1][:, None] - 1e-9)[rules.usable & (rules.span[1] < 1)])
    for cover in least_covers(problem):
        rows += [scaled(each[coal] * cover.draw - cover.heat * (1 + 1e-8)) for coal in cover.scarce]
    return rows


def _region(goals: int, coordinates: int, coals: int) -> Region:
    ends = np.cumsum([1, 2 * coordinates, goals * coals, coals])
    whole = np.zeros(ends[-1])
    floor, box, forms, states = np.split(whole, ends[:-1])
    return Region(whole, floor, box.reshape(2, -1), forms.reshape(goals, -1), states)


class Survey:
    """The atlas of a problem whose objective `is_charted`, and the region that holds all its blends."""

    def __init__(self, problem: Problem, rules: Rules, rows: Floats, few_sets: float) -> None:
        limits = [own for own in problem.limits if isinstance(own.quantity, Modelled) and is_charted(own.goal)]
        goals = [problem.objectives[0], *(limit.goal for limit in limits)]
        charts = [_chart(goal, rules.slots) for goal in goals]
        ratios = [ratio for chart in charts for ratio in chart.ratios]
        bank, models = bank_for([goal.quantity for goal in goals])
        table, skews, first = np.zeros(len(goals), GOAL), list[int](), 0
        axes, pulls = np.zeros((len(ratios), max(len(chart.axes) for chart in charts))), np.zeros(len(ratios))
        for number, (goal, chart) in enumerate(zip(goals, charts, strict=True)):
            inputs, last = len(chart.axes), first + len(chart.ratios)
            table[number] = first, inputs, last, models[number], goal.gain, chart.shift, _weight(goal)
            axes[first : first + inputs, :inputs], pulls[first : first + inputs] = chart.axes, chart.pulls
            skews += [skew if skew < 0 else first + skew for skew in chart.skews]
            first = last
        self.ceilings = np.array([np.inf, *(limit.ceiling + 2 * limit.tolerance for limit in limits)])
        self.atlas = Atlas(
            goals=table,
            tops=in_lanes(np.column_stack([ratio.top for ratio in ratios])),
            bottoms=in_lanes(np.column_stack([ratio.bottom for ratio in ratios]), 1.0),
            skews=np.array(skews),
            axes=axes,
            pulls=pulls,
            rows=in_lanes(np.vstack([rows, *_rows_on_shares(problem, rules)]).T),
            least_shares=rules.span[0],
            max_coals=rules.slots,
            few_sets=float(few_sets),
            bank=bank,
        )
        self.root = _region(len(goals), len(ratios), len(problem.coals))
        alone = np.array([ratio.alone()[rules.usable] for ratio in ratios])
        padding = 1e-12 * abs(alone).max(axis=1)
        self.root.floor[0] = -np.inf
        self.root.box[:] = alone.min(axis=1) - padding, alone.max(axis=1) + padding
        self.root.states[:] = np.where(rules.forced, FORCED, OPEN) * rules.usable
        for form, goal, chart in zip(self.root.forms, goals, charts, strict=True):
            form[:] = goal.ratio.top if goal.ratio else goal.floor * chart.ratios[0].bottom

    def empty_workspace(self) -> Workspace:
        atlas = self.atlas
        coals, width = atlas.tops.shape
        return Workspace(
            region=_region(len(atlas.goals), len(atlas.skews), coals),
            tableau=empty_tableau(coals),
            scratch=scratch_for(atlas.bank),
            ceilings=self.ceilings.copy(),
            ids=np.zeros(MAX_LINES, np.int64),
            shares=np.zeros(MAX_LINES),
            point=aligned(width),
            reached=aligned((2, width)),
            points=np.zeros(1, np.int64),
            uses=np.zeros(coals, np.int64),
            most_shares=np.zeros(coals),
            excess=aligned(atlas.rows.shape[1]),
            slopes=np.zeros(width + 1),
            one=np.ones((1, 1)),
        )


def _weight(goal: Goal) -> float:
    """Of a miss. A model with few inputs goes first: it takes few splits, which all later regions then share."""
    quantity = goal.quantity
    return 1 / (quantity.sway.spread * len(quantity.features) ** 3) if isinstance(quantity, Modelled) else 0.0
