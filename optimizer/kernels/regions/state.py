"""The data of regions. A coordinate is a ratio, and shares here are fractions."""

from typing import Any, NamedTuple

import numpy as np

from fuels.ratio import Floats, Ints
from optimizer.kernels.regions.simplex import Tableau
from surrogates.kernels.bank import Bank, Scratch

BARRED, OPEN, FORCED = range(3)  # a coal's state in a region

# `gain × (offset + scale × model) + shift`, whose coordinates run from `first` to `last`: the model's inputs, the
# scale, the offset, and then any skews. With `model` -1 it is its one coordinate. `weight` ranks the goals' misses.
GOAL = np.dtype(
    [(name, "i8") for name in ("first", "inputs", "last", "model")]
    + [(name, "f8") for name in ("gain", "shift", "weight")]
)


class Atlas(NamedTuple):
    """What all regions share. The first goal is the objective."""

    goals: Any
    tops: Floats  # [coal, coordinate]
    bottoms: Floats
    skews: Ints  # [coordinate]: the one that is its goal's first bottom over its own, or -1 where they are equal
    axes: Floats  # [coordinate, input]: the inputs of a model are its coordinates times these
    pulls: Floats  # [coordinate]: how far one unit moves its goal
    rows: Floats  # [coal, row]
    least_shares: Floats
    max_coals: int
    few_sets: float  # a region with no more sets of coals than this is not split
    bank: Bank


class Region(NamedTuple):
    """The blends with their coordinates in a box, with every forced coal and no barred one.

    All fields are views of `whole`, which is how a region is stored.
    """

    whole: Floats
    floor: Floats  # [1]: no blend of it has a lower objective
    box: Floats  # [LOW | HIGH, coordinate]
    forms: Floats  # [goal, coal]: over the goal's first bottom, a ratio that is at most the goal
    states: Floats  # [coal]


class Workspace(NamedTuple):
    """What one thread writes to. The point is the simplex method's last."""

    region: Region
    tableau: Tableau
    scratch: Scratch
    ceilings: Floats  # [goal]
    ids: Ints  # the coals of the point, and then -1
    shares: Floats
    point: Floats  # [coordinate]
    reached: Floats  # [LOW | HIGH, coordinate]: the extremes of the points so far
    points: Ints  # [1]: how many there were
    uses: Ints  # [coal]: in how many of them it was
    most_shares: Floats  # [coal]: its greatest share in them
    excess: Floats  # [row]
    slopes: Floats
    one: Floats  # [1, 1]
