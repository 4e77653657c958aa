"""Lays a problem out for the cells: its goals once, and its coals and best blends as they change."""

import numpy as np

from fuels.ratio import Flags, Floats, Ints
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.gauge import pack_of
from optimizer.kernels.branch import FEW
from optimizer.kernels.front import HUGE, KEY_WIDTH, rounded
from optimizer.kernels.quantities import Pack
from optimizer.kernels.state import (
    CELL,
    FOCUS,
    FREE_SPLITS,
    GOAL,
    MAX_COALS,
    MAX_OBJECTIVES,
    OUTLOOK,
    TILE,
    WALK,
    Snapshot,
    Space,
    Workspace,
)
from optimizer.linear import implied_rows, row_of
from optimizer.problem import Goal, Limit, LimitKind, Problem, Rules
from optimizer.quantities import Modelled
from surrogates.kernels.arrays import LANES, aligned, in_lanes
from surrogates.kernels.bank import scratch_for
from surrogates.models import Boundable
from surrogates.networks import Network

CONTINUOUS_STEPS = 10_000  # what continuous shares add up to in the kernels
GRAIN = 1e-3  # of those
ROUND_WIDTH, FRONT_ROUND_WIDTH = 0.08, 0.25  # on a front, the shares that no model feels matter as well
SIEVED_COALS = 25  # with fewer, sums of rows cost more than they save
SUMMED_ROWS, SUM_WEIGHTS = 8, (0.15, 0.5, 1.5)


def _slip(problem: Problem, limit: Limit) -> float:
    return problem.rules.feeder_proof if limit.kind is LimitKind.STATED else 0.0


def beyond_rows(problem: Problem) -> list[Limit]:
    """The limits that the linear rows do not settle."""
    return [limit for limit in problem.limits if not limit.goal.ratio or _slip(problem, limit)]


def _ceiling(limit: Limit) -> float:
    return limit.ceiling + 2 * limit.tolerance


def _caps(problem: Problem, limit: Limit, objective: Goal) -> bool:
    """Whether the limit is just a ceiling on the objective, so that one bound serves for both."""
    is_plain = not (limit.goal.margin.extra or objective.margin.extra or _slip(problem, limit))
    return is_plain and limit.quantity is objective.quantity and limit.goal.gain * objective.gain > 0


def _floors(table: Floats, first: float) -> Floats:
    """Row p holds the least of `first` and the rows before p."""
    return np.minimum.accumulate(np.concatenate([np.full((1, table.shape[1]), first), table]))


def _places(goals: list[Goal], coals: int) -> tuple[Floats, Floats]:
    """Where each goal's model sees each coal, along the axes that matter most, and the weights by which those mix."""
    places, weights = aligned((len(goals), coals, LANES)), np.ones((len(goals), coals))
    for number, quantity in enumerate(goal.quantity for goal in goals):
        if isinstance(quantity, Modelled):
            places[number, :, : quantity.twin.places.shape[1]] = quantity.twin.places
            weights[number] = quantity.features[0].bottom
    return places, weights


def _expense(goal: Goal) -> tuple[bool, int]:
    """Orders goals by what a bound on them costs."""
    model = goal.quantity.layout.model
    return isinstance(model, Network), len(model.packed.reals) if isinstance(model, Boundable) else 0


def empty_workspace(pack: Pack, room: int, grains: float = CONTINUOUS_STEPS / GRAIN) -> Workspace:
    """For `room` candidates, and shares that are split no finer than one of so many `grains`."""
    depth = MAX_COALS * (int(np.log2(grains)) + 2) + FREE_SPLITS  # each other split halves the range of a share
    workspace = Workspace(
        walk=aligned(1, WALK),
        cells=aligned(depth, CELL),
        outlooks=np.zeros(len(pack.quantities), OUTLOOK),
        ids=np.zeros(LANES, np.int64),
        shares=np.zeros(LANES),
        ratios=aligned((2, pack.tops.shape[1] + LANES)),
        found_ids=np.zeros((room + FEW, LANES), np.int64),
        found_counts=np.zeros((room + FEW, LANES)),
        scratch=scratch_for(pack.bank, spare_inputs=3),
    )
    workspace.walk["unsettled"], workspace.walk["focus"] = np.inf, -1
    return workspace


class Layout:
    """A problem's goals as the kernels take them."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        objectives, beyond = problem.objectives, beyond_rows(problem)
        limits = [limit for limit in beyond if not any(_caps(problem, limit, goal) for goal in objectives)]
        goals = [*objectives, *(limit.goal for limit in limits), Goal(problem.cost)]
        quantities = [goal.quantity for goal in goals]
        self._goals = table = np.zeros(len(goals), GOAL)
        for number, goal in enumerate(goals):
            table[number]["objective"] = number if number < len(objectives) else -1
            table[number]["gain"], table[number]["shift"] = goal.gain, goal.shift
            table[number]["extra"] = len(quantities) if goal.margin.extra else -1
            quantities += filter(None, [goal.margin.extra])
        for number, goal in enumerate(objectives):
            caps = [limit for limit in beyond if _caps(problem, limit, goal)]
            levels = [(_ceiling(limit) - limit.goal.shift) / limit.goal.gain for limit in caps]
            table[number]["ceiling"] = min((goal.gain * level + goal.shift for level in levels), default=HUGE)
        table["ceiling"][len(objectives) : -1] = [_ceiling(limit) for limit in limits]
        table["slip"][len(objectives) : -1] = [_slip(problem, limit) for limit in limits]

        sequence = sorted(range(len(goals) - 1), key=lambda number: _expense(goals[number]))
        sequence.insert(sum(not isinstance(goal.quantity, Modelled) for goal in goals[:-1]), FOCUS)
        if len(objectives) > 1:  # the other objectives' bounds lower a ratio's ceiling
            sequence += [number for number, goal in enumerate(objectives) if goal.ratio]
        self._sequence = np.array(sequence)
        self._places, self._place_weights = _places(goals[:-1], len(problem.coals))
        self.pack = pack_of(quantities, len(problem.coals))

    def space(self, rules: Rules, promise: Floats, leads: Flags) -> Space:
        """For one walk through the sets that the rules allow. The `leads` go first, then the lowest `promise`."""
        order = np.lexsort((promise, ~leads, rules.forced))
        order = order[rules.usable[order]]
        weights, caps = map(in_lanes, rules.cardinality_table)
        spans = np.column_stack(rules.span) * (rules.steps or CONTINUOUS_STEPS)
        return Space(
            goals=self._goals,
            sequence=self._sequence,
            order=order,
            spans=np.rint(spans) if rules.steps else spans * [1 - 1e-14, 1 + 1e-14],  # or 7 % + 93 % > 100 %
            weights=weights,
            weight_floors=_floors(weights[order], 0.0),
            weight_caps=caps,
            places=self._places,
            place_weights=self._place_weights,
            ticket=np.zeros(1, np.int64),
            steps=rules.steps or CONTINUOUS_STEPS,
            grain=1.0 if rules.steps else GRAIN,
            max_coals=rules.slots,
            round_spread=(ROUND_WIDTH if len(self.problem.objectives) == 1 else FRONT_ROUND_WIDTH) ** 2,
        )


def _sums_of(rows: Floats) -> list[Floats]:
    """The first row, which weighs all others by their duals, with more weight on each that many coals break."""
    even = rows / (rows.std(axis=1, keepdims=True) + 1e-6)
    others = even[1 + np.argsort(-even[1:].mean(axis=1))[:SUMMED_ROWS]]
    sums = np.vstack([even[0] + weight * others for weight in SUM_WEIGHTS])
    return list(sums / (abs(sums).max(axis=1, keepdims=True) + 1.0) - 1e-9)


def _tiled(keys: Floats) -> Ints:
    """An order in which each `TILE` blends lie together: strips of the first objective, sorted by the second."""
    count = keys.shape[1]
    strip = TILE * max(1, round((count / TILE) ** 0.5))
    return np.lexsort((keys[1], np.arange(count) // strip))


def snapshot(archive: Archive, cutoff: float, space: Space, rows: Floats, penalty: Floats | None) -> Snapshot:
    problem = archive.evaluator.problem
    objectives = problem.objectives
    ranks, blends = archive.ranks, archive.blends.widened(LANES)
    if cutoff < archive.best:  # the kernels take it as a key of no blend, which loses every tie
        ranks, blends = np.array([[cutoff, 1e200]]), Blends(np.zeros((1, LANES), np.int64), np.zeros((1, LANES)))
    keys = np.zeros((MAX_OBJECTIVES + 1, len(ranks)))
    keys[[*range(len(objectives)), MAX_OBJECTIVES]] = rounded(ranks).T
    order = _tiled(keys)
    keys, blends = in_lanes(keys[:, order], np.inf, TILE), blends[order]
    implied = []
    if len(objectives) == 1 and len(ranks) and (ratio := objectives[0].ratio):
        ceiling = keys[0, 0] + abs(keys[0, 0]) * KEY_WIDTH
        rows = np.vstack([row_of(ratio, ceiling), rows])
        implied = implied_rows(ratio, ceiling, penalty)
    elif len(objectives) == 1 and len(ranks) and keys[0, 0] <= rounded(objectives[0].floor):
        cost = keys[MAX_OBJECTIVES, 0]  # at a model's cap, only the tie-break is left
        rows = np.vstack([row_of(problem.cost.ratio, cost + abs(cost) * KEY_WIDTH), rows])
    rows = np.vstack([*implied, rows])
    sums = _sums_of(rows[:, space.order]) if implied and len(space.order) >= SIEVED_COALS else []
    sieve = in_lanes(np.vstack([*sums, rows[:, space.order]]).T)
    return Snapshot(
        keys=keys,
        tiles=in_lanes(keys.reshape(len(keys), -1, TILE).min(axis=2), np.inf),
        ids=blends.ids,
        counts=np.rint(blends.shares * space.steps),
        rows=in_lanes(rows.T),
        sieve=sieve,
        sieve_floors=_floors(sieve, 1.0),
    )
