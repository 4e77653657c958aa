"""The linear part of a problem: rows with `row · shares <= 0`, and what they say about each share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from fuels.ratio import Floats, Ints, Ratio
from optimizer.cuts import CutBudget
from optimizer.options import SolverOptions
from optimizer.problem import Limit, LimitKind, Problem, Rules
from optimizer.quantities import Cover, Modelled


def row_of(ratio: Ratio, ceiling: float) -> Floats:
    """`ratio <= ceiling` multiplied out, and scaled so that its largest entry is one."""
    return scaled(ratio.top - ceiling * ratio.bottom)


def implied_rows(ratio: Ratio, ceiling: float, penalty: Floats | None) -> list[Floats]:
    """`ratio <= ceiling` plus a relaxation's penalty, eased for rounding."""
    return [] if penalty is None else [scaled(ratio.top - ceiling * ratio.bottom + penalty) - 1e-9]


def scaled(row: Floats) -> Floats:
    return row / (abs(row).max() or 1.0)


def limit_rows(limits: Sequence[Limit], rules: Rules, tolerances: float) -> Floats:
    """[row, coal] for the limits on ratios that some coal breaks, eased by some tolerances."""
    relaxed = ((limit.goal.relaxed(rules.slots), limit) for limit in limits)
    rows = [row_of(ratio, limit.ceiling + tolerances * limit.tolerance) for ratio, limit in relaxed if ratio]
    return np.array([row for row in rows if row.max() > 0]).reshape(-1, len(rules.low))


def likely_rows(problem: Problem) -> Floats:
    """For a quick search: limits with the margin of an even pair of coals, which few good blends get below."""
    limits = [limit for limit in problem.limits if limit.goal.margin.extra]
    return limit_rows(limits, replace(problem.rules, max_coals=2), 0.0)


@lru_cache(maxsize=128)
def _cut_store(quantity: Modelled, gain: float, ceiling: float, rows: bytes, coal_sets: int) -> list[list[Floats]]:
    """A place for the cuts of a limit within these rows, which many solves of one study share."""
    return []


def _cuts_of(limit: Limit, rows: Floats, slots: int, budget: CutBudget) -> list[Floats]:
    assert isinstance(limit.quantity, Modelled)
    gain, ceiling = limit.goal.gain, limit.loosest_ceiling(slots)
    store = _cut_store(limit.quantity.twin, gain, ceiling, rows.tobytes(), budget.coal_sets)
    if store or budget.options.expired:
        return store[0] if store else []
    cuts = [scaled(cut) for cut in limit.quantity.cuts(gain, ceiling, rows, budget)]
    if not budget.options.expired:
        store.append(cuts)
    return cuts


def cuts_for(limits: tuple[Limit, ...], rules: Rules, budget: CutBudget) -> Floats:
    """[row, coal] that follow from the limits on models. Each model's cuts sharpen the next one's.

    With no time left, those that are known already.
    """
    limits = tuple(limit for limit in limits if limit.kind is not LimitKind.STOCK)  # a schedule has many of these
    exact = rows = limit_rows(limits, rules, 2.0)
    modelled = [limit for limit in limits if isinstance(limit.quantity, Modelled)]
    for limit in sorted(modelled, key=lambda limit: limit.quantity.layout.inputs):
        rows = np.vstack([rows, *_cuts_of(limit, rows, rules.slots, budget)])
    return rows[len(exact) :]


def rows_for(problem: Problem, options: SolverOptions) -> Floats:
    """Every row that all allowed blends meet."""
    # The proof must keep all that the evaluator would pass, but continuous shares would use up the slack.
    rows = limit_rows(problem.limits, problem.rules, 2.0 if problem.rules.steps else 0.0)
    if problem.rules.mills:
        rows = np.vstack([rows, problem.rules.mills.rows])
    return np.vstack([rows, cuts_for(problem.limits, problem.rules, CutBudget(problem.rules.coal_sets, options))])


@dataclass(frozen=True)
class LeastCover:
    """A minimum on cover, which means `draw[i] × shares[i] <= heat · shares` for every coal i."""

    draw: Floats
    heat: Floats

    @property
    def scarce(self) -> Ints:
        """The coals whose pile could run out."""
        return np.flatnonzero(self.draw > self.heat.min())


def least_covers(problem: Problem) -> list[LeastCover]:
    return [
        LeastCover(limit.quantity.draw * limit.level, limit.quantity.heating.top)
        for limit in problem.limits
        if isinstance(limit.quantity, Cover) and limit.side == "min"
    ]


def is_linear(limit: Limit) -> bool:
    return bool(limit.goal.ratio) or (isinstance(limit.quantity, Cover) and limit.side == "min")


def narrowed(problem: Problem, rows: Floats) -> Rules:
    """The rules, with each coal's greatest share cut to what every row and pile allows by itself."""
    high = problem.rules.high
    if problem.rules.mills:
        high = np.minimum(high, problem.rules.mills.greatest_shares + 1e-9)
    if len(rows):
        best = rows.min(axis=1, keepdims=True)
        room = np.divide(-best, rows - best, out=np.ones_like(rows), where=(rows > 0) & (rows > best))
        high = np.minimum(high, room.min(axis=0) + 1e-9)
    for cover in least_covers(problem):
        room = np.divide(cover.heat.max(), cover.draw, out=np.ones_like(cover.draw), where=cover.draw > 0)
        high = np.minimum(high, room * (1 + 1e-8))
    return replace(problem.rules, high=high)
