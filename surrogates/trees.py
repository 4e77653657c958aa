"""Tree ensembles, held as the box and value of every leaf."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuels.errors import Code, InputError
from fuels.ratio import Floats, Ints
from surrogates.kernels.arrays import LANES, in_lanes, padded
from surrogates.kernels.bank import MODEL, PART, TREES, Packed, scratch_for
from surrogates.kernels.models import bound_trees
from surrogates.kernels.trees import RUN, STAGE
from surrogates.models import Boundable

MAX_TABLE_BYTES = 1 << 30


def _in_runs(cuts: Floats) -> Floats:
    """The layout that the kernels search. NaN fills the gaps, since it is below no value."""
    runs = np.full(padded(len(cuts) + 1, RUN), np.nan)
    runs[: len(cuts)] = cuts
    ends = in_lanes(runs[RUN - 1 :: RUN], np.nan)
    return np.concatenate([np.full(LANES, len(ends)), ends, runs])


def _still_to_come(value: Floats, leaves: Ints) -> Floats:
    """For each stage, the least and the greatest sum of the trees from it on. Each tree's `leaves` are in order."""
    ends = np.cumsum(leaves)
    extremes = np.column_stack([value[ends - leaves], value[ends - 1]])
    return in_lanes(np.cumsum(extremes[::-1], axis=0)[::-1][::STAGE].ravel())


@dataclass(eq=False)
class TreeEnsemble(Boundable):
    """`base` plus, for each tree, the value of the leaf whose box holds the point.

    Nodes of all trees share the arrays. A leaf has `left == -1` and keeps its value in `threshold`;
    elsewhere a point goes left when `float32(x[feature]) < threshold`.
    """

    roots: Ints
    left: Ints
    right: Ints
    feature: Ints
    threshold: Floats
    base: float
    inputs: int
    kind = "trees"

    def __post_init__(self) -> None:
        nodes = len(self.left)
        splits = self.left != -1
        if not nodes or any(len(array) != nodes for array in (self.right, self.feature, self.threshold)):
            raise InputError(Code.UNREADABLE, "The model's trees are empty or of uneven length.", "Save it again.")
        linked = np.concatenate([self.roots, self.left[splits], self.right[splits]])
        if (
            linked.min() < 0
            or linked.max() >= nodes
            or len(np.unique(linked)) != len(linked)
            or not np.isfinite([*self.threshold[linked], self.base]).all()
            or not np.isin(self.feature[linked][splits[linked]], np.arange(self.inputs)).all()
        ):
            raise InputError(Code.UNREADABLE, "The model's trees are damaged.", "Save it again.")

    def arrays(self) -> dict[str, NDArray[Any]]:
        names = ("roots", "left", "right", "feature", "threshold", "base", "inputs")
        return {name: np.atleast_1d(getattr(self, name)) for name in names}

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> TreeEnsemble:
        links = {name: arrays[name].astype(np.int64) for name in ("roots", "left", "right", "feature")}
        base, inputs = float(arrays["base"][0]), int(arrays["inputs"][0])
        return cls(**links, threshold=arrays["threshold"].astype(np.float64), base=base, inputs=inputs)

    def bound(self, low: Floats, high: Floats) -> tuple[float, float]:
        box = np.array([low, high], dtype=np.float64).reshape(2, self.inputs)
        return bound_trees(self._bank, scratch_for(self._bank), box[0], box[1])

    def _leaves(self, cuts: list[Floats]) -> tuple[Ints, Floats, Ints, Ints]:
        """Tree, value, and first and last bin of each feature, for every reachable leaf."""
        cut_number = np.zeros(len(self.left), np.int64)
        for feature, values in enumerate(cuts):
            own = self.feature == feature
            cut_number[own] = np.searchsorted(values, self.threshold[own])
        node, tree = self.roots, np.arange(len(self.roots))
        first = np.zeros((len(node), self.inputs), np.int64)
        last = first + [len(values) for values in cuts]
        levels = []
        while len(node):
            reachable = (first <= last).all(axis=1)
            leaf, split = reachable & (self.left[node] == -1), reachable & (self.left[node] != -1)
            levels.append((tree[leaf], self.threshold[node[leaf]], first[leaf], last[leaf]))
            node, tree, first, last = node[split], tree[split], first[split], last[split]
            at = np.arange(len(node)), self.feature[node]
            left_last, right_first = last.copy(), first.copy()
            left_last[at] = np.minimum(last[at], cut_number[node])
            right_first[at] = np.maximum(first[at], cut_number[node] + 1)
            node, tree = np.concatenate([self.left[node], self.right[node]]), np.tile(tree, 2)
            first, last = np.concatenate([first, right_first]), np.concatenate([left_last, last])
        owner, value, starts, ends = (np.concatenate(column) for column in zip(*levels, strict=True))
        order = np.lexsort((value, owner))
        return owner[order], value[order], starts[order], ends[order]

    def pack(self) -> Packed:
        splits = self.left != -1
        cuts = [np.unique(self.threshold[splits & (self.feature == index)]) for index in range(self.inputs)]
        tree, value, first, last = self._leaves(cuts)
        leaves = np.bincount(tree)
        starts = np.concatenate([[0], np.cumsum(-(-leaves // 64))])
        words = padded(int(starts[-1]), LANES)
        if 24 * words * sum(len(values) + 1 for values in cuts) > MAX_TABLE_BYTES:
            raise InputError(
                Code.TOO_LARGE,
                f"The model's {len(value):,} leaves need over {MAX_TABLE_BYTES >> 30} GB of tables.",
                "Train it with fewer or shallower trees, or with tree_method='hist'.",
            )
        slot = 64 * starts[tree] + np.arange(len(tree)) - (np.cumsum(leaves) - leaves)[tree]
        word, bit = slot // 64, np.left_shift(1, slot % 64)

        reals = [np.zeros(64 * words), _still_to_come(value, leaves)]
        bits = [np.resize(starts, padded(len(starts), LANES))]
        reals[0][slot] = value
        parts = np.zeros(self.inputs, PART)
        for feature, values in enumerate(cuts):
            started, not_ended = np.zeros((2, len(values) + 1, words), np.int64)
            np.bitwise_or.at(started, (first[:, feature], word), bit)
            np.bitwise_or.at(not_ended, (last[:, feature], word), bit)
            started = np.bitwise_or.accumulate(started)
            not_ended = np.bitwise_or.accumulate(not_ended[::-1])[::-1]
            parts[feature] = len(values) + 1, 0, sum(map(len, reals)), sum(map(len, bits))
            reals.append(_in_runs(values))
            bits += [started.ravel(), not_ended.ravel(), (started & not_ended).ravel()]
        header = np.array([(TREES, self.inputs, 0, 0, 0, self.inputs, words, len(leaves), self.base)], MODEL)
        return Packed(header, parts, np.concatenate(reals), np.concatenate(bits))
