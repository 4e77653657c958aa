"""The proof's data. Shares here are counted in steps, and lanes run over the coals of one set."""

from typing import Any, NamedTuple

import numpy as np

from fuels.ratio import Floats, Ints
from surrogates.kernels.arrays import LANES
from surrogates.kernels.bank import Scratch

MAX_COALS = 6
MAX_CORNERS = 256
MAX_OBJECTIVES = 3
MAX_GOALS = 62  # one bit each in `CELL.open`
QUICK_ROWS = 32  # of the sieve, for which a walk keeps the sums of a set but its last coal
FREE_SPLITS = 20  # up to this depth, a split need not halve the range of a share
FOCUS = -1  # in a sequence of goals: whichever the cell has in focus
TILE = 2 * LANES  # blends of a front that lie near each other
WIDTHS = 64  # classes of a cell's width, each a fifth narrower than the last

_LANE = ("f8", LANES)

# A polytope and a box that together hold every blend of the cell that could still be wanted.
CELL = np.dtype(
    [
        ("corners", "f8", (MAX_CORNERS, LANES)),
        ("faces", "i8", MAX_CORNERS),  # for each corner, one bit for each plane that it lies on
        ("low", *_LANE),
        ("high", *_LANE),
        ("floor", *_LANE),  # no blend of the cell has a lower rounded objective
        ("ceiling", *_LANE),  # a blend with a higher objective is dominated
        ("count", "i8"),
        ("open", "i8"),  # one bit for each goal that some blend of the cell may still miss
        ("focus", "i8"),  # its parent's
        ("resting", "i8"),  # one bit for each goal that was met at its parent's centre
        ("depth", "i8"),  # splits since its set was opened
        ("_", "i8", LANES - 5),
    ]
)

# One thread's place among the coal sets, and its small working arrays.
WALK = np.dtype(
    [
        ("fresh", "f8", (MAX_CORNERS, LANES)),
        ("scaled", "f8", (MAX_CORNERS, LANES)),  # corners divided by a quantity's denominator
        ("fresh_faces", "i8", MAX_CORNERS),
        ("distance", "f8", MAX_CORNERS),
        ("fixed", "f8", QUICK_ROWS),  # from those coals' least shares
        ("lowest", "f8", QUICK_ROWS),  # their least entry
        *[(name, *_LANE) for name in ("unit", "form", "plane", "point", "floor")],
        ("centre", *_LANE),  # the objectives at the cell's centre, if it `has_centre`
        ("branch_hint", *_LANE),  # the corner with the best objective, whose half is explored first
        ("positions", "i8", LANES),  # of the set's coals in `Space.order`, descending
        ("focus", "i8"),  # the goal whose model is nearest to ruling out the cell, or -1
        ("least", "f8"),  # the range of the quantity that was last enclosed
        ("most", "f8"),
        ("unsettled", "f8"),  # the least objective of the continuous cells that grew too small to split
        ("level", "i8"),  # whether some objective can at best equal a known blend's
        *[(name, "i8") for name in ("has_centre", "size", "descend", "height", "found", "cells", "sets", "done")],
    ]
)

# `gain × quantity + shift + extra` must stay under `ceiling`, and may be objective number `objective`.
# `extra` is the number of a margin's quantity in the pack, or -1. A limit must survive a share of `slip` moved.
GOAL = np.dtype(
    [("objective", "i8"), ("extra", "i8"), *[(name, "f8") for name in ("gain", "shift", "ceiling", "slip")]]
)


# What one thread knows of a goal's bounds: their `errors` by class of width, and the last one's `error` and `room`.
OUTLOOK = np.dtype([("errors", "f8", WIDTHS), ("width", "i8"), ("error", "f8"), ("room", "f8")])


class Space(NamedTuple):
    """What all threads share. Goal g is on quantity g of the pack, and the last is the cost."""

    goals: Any
    sequence: Ints  # the order in which to bound goals
    order: Ints  # usable coals, the most promising first
    spans: Floats  # [coal, low | high]
    weights: Floats  # [coal, cardinality rule]
    weight_floors: Floats  # [position, rule]: the least weight before that position, or zero
    weight_caps: Floats
    places: Floats  # [goal, coal, axis]: where a goal's model sees each coal, in units that move it alike
    place_weights: Floats  # [goal, coal]: how the places mix
    ticket: Ints
    steps: int
    grain: float  # one for whole steps; for continuous shares, the width at which a cell is given up
    max_coals: int
    round_spread: float  # a cell whose places have a greater mean square is split across its longest axis


class Snapshot(NamedTuple):
    """The archive as it stood a moment ago, and the linear rows `row · shares <= 0` it implies."""

    keys: Floats  # [three objectives and cost, blend], rounded and padded with infinity
    tiles: Floats  # [objective, tile]: the least key in each
    ids: Ints
    counts: Floats
    rows: Floats  # [coal, row]
    sieve: Floats  # [position, row]: the rows again, after some sums of them that rule out more sets of coals
    sieve_floors: Floats  # the least entry before that position


class Workspace(NamedTuple):
    """What one thread writes to."""

    walk: Any
    cells: Any
    outlooks: Any  # [goal]
    ids: Ints  # the current set's coals, ascending
    shares: Floats
    ratios: Floats  # [row, slot]: notes on each ratio of a quantity
    found_ids: Ints
    found_counts: Floats
    scratch: Scratch
