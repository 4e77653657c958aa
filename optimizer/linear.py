"""The linear part of a problem: rows with `row · shares <= 0`, and what they say about each share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuels.ratio import Floats, Ratio
from optimizer.problem import Limit, Problem, Rules


def row_of(ratio: Ratio, ceiling: float) -> Floats:
    """`ratio <= ceiling` multiplied out, and scaled so that its largest entry is one."""
    return scaled(ratio.top - ceiling * ratio.bottom)


def implied_rows(ratio: Ratio, ceiling: float, penalty: Floats | None) -> list[Floats]:
    """`ratio <= ceiling` plus a relaxation's penalty, eased for rounding."""
    return [] if penalty is None else [scaled(ratio.top - ceiling * ratio.bottom + penalty) - 1e-9]


def scaled(row: Floats) -> Floats:
    return row / (abs(row).max() or 1.0)


def limit_rows(limits: Sequence[Limit], coals: int, tolerances: float) -> Floats:
    """[row, coal] for the limits on ratios that some coal breaks, eased by some tolerances."""
    rows = [
        row_of(limit.goal.ratio, limit.ceiling + tolerances * limit.tolerance) for limit in limits if limit.goal.ratio
    ]
    return np.array([row for row in rows if row.max() > 0]).reshape(-1, coals)


def cover_limits(problem: Problem) -> list[tuple[Floats, Floats]]:
    """(draw, heat) for each least cover, which means `draw[i] × shares[i] <= heat · shares` for all i."""
    return [
        (limit.quantity.draw * limit.level, limit.quantity.offset.top)
        for limit in problem.limits
        if limit.quantity.draw is not None and is_linear(limit)
    ]


def is_linear(limit: Limit) -> bool:
    return bool(limit.goal.ratio) or (limit.quantity.draw is not None and limit.side == "min")


def narrowed(problem: Problem, rows: Floats) -> Rules:
    """The rules, with each coal's greatest share cut to what every row and pile allows by itself."""
    high = problem.rules.high
    if len(rows):
        best = rows.min(axis=1, keepdims=True)
        room = np.divide(-best, rows - best, out=np.ones_like(rows), where=(rows > 0) & (rows > best))
        high = np.minimum(high, room.min(axis=0) + 1e-9)
    for draw, heat in cover_limits(problem):
        room = np.divide(heat.max(), draw, out=np.ones_like(draw), where=draw > 0)
        high = np.minimum(high, room * (1 + 1e-8))
    return replace(problem.rules, high=high)
