"""Ashes that lie between two others of the same laboratory, as stand-ins for blends whose coals were measured."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from fuels.ratio import Floats, Ints
from surrogates.evidence import LAB_DEVIATION
from surrogates.margins import normal_score
from surrogates.records.dataset import Dataset

OFF_LINE = 1.5  # points of composition from the line between the parents
APART = 5.0  # points between the parents
LEAST_PART = 0.1
CONFIDENCES = (0.8, 0.9, 0.95)


@dataclass(frozen=True)
class StandIns:
    """Ash `blend` is `part` of `second`, and the rest `first`. One with many pairs shares its weight between them."""

    blend: Ints
    first: Ints
    second: Ints
    part: Floats

    @classmethod
    def among(cls, data: Dataset) -> StandIns:
        assert data.groups is not None
        oxides = 100 * data.table / data.table.sum(axis=1, keepdims=True)
        found = []
        for group in np.unique(data.groups):
            rows = np.flatnonzero((data.groups == group) & ~data.at_least)
            for first, second in combinations(rows, 2):
                line = oxides[second] - oxides[first]
                if np.linalg.norm(line) < APART:
                    continue
                parts = (oxides[rows] - oxides[first]) @ line / (line @ line)
                distances = np.linalg.norm(oxides[first] + parts[:, None] * line - oxides[rows], axis=1)
                between = (distances <= OFF_LINE) & (abs(parts - 0.5) <= 0.5 - LEAST_PART)
                found += [(rows[at], first, second, parts[at]) for at in np.flatnonzero(between)]
        blend, first, second, part = np.transpose(found)
        return cls(blend.astype(int), first.astype(int), second.astype(int), part)

    @property
    def count(self) -> int:
        return len(np.unique(self.blend))

    def by_mass(self, first_ash: Floats, second_ash: Floats) -> StandIns:
        """With the parts that coals of these ash contents would have by mass."""
        first, second = (1 - self.part) / first_ash, self.part / second_ash
        return replace(self, part=second / (first + second))

    def errors(self, values: Floats) -> Floats:
        """Each blend's value less the mean of its parents'."""
        return values[self.blend] - (1 - self.part) * values[self.first] - self.part * values[self.second]

    def coverage(self, errors: Floats, mixing: float, confidence: float) -> float:
        deviations = np.sqrt(2 * LAB_DEVIATION**2 + 2 * self.part * (1 - self.part) * mixing**2)
        is_covered = errors >= -normal_score(confidence) * deviations
        return float(np.average(is_covered, weights=1 / np.bincount(self.blend)[self.blend]))

    def mixing(self, errors: Floats) -> float:
        """The least deviation, in whole degrees, with which the margins cover these errors at each usual confidence."""
        mixing = 0.0
        while any(self.coverage(errors, mixing, confidence) < confidence for confidence in CONFIDENCES):
            mixing += 1
        return mixing
