"""Estimating an ultimate analysis from whatever a sheet has, by a linear fit to real coals.

What ships is the coals' means and covariances, from which the least-squares fit on any set of columns follows.
"""

from functools import cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from fuels.bases import steam_loss
from fuels.column import Column
from fuels.ratio import Flags, Floats
from fuels.yard import Yard

MOMENTS_FILE = Path(__file__).with_name("usgs-moments.json")
ELEMENTS = ("carbon", "hydrogen", "nitrogen", "oxygen")
KNOWN = ("gcv", "ncv", "moisture", "ash", "volatile_matter", "sulfur")


class Moments(BaseModel):
    """Of `KNOWN` and then `ELEMENTS`, as received."""

    credit: str
    means: list[float]
    covariances: list[list[float]]

    @classmethod
    def of(cls, table: Floats, credit: str) -> Moments:
        return cls(credit=credit, means=table.mean(axis=0).tolist(), covariances=np.cov(table, rowvar=False).tolist())

    def estimates(self, table: Floats) -> Floats:
        """[coal, element], from `table[coal, KNOWN]`. NaN without a calorific value, moisture and ash."""
        means, covariances = np.array(self.means), np.array(self.covariances)
        has = ~np.isnan(table)
        has[:, 1] &= ~has[:, 0]  # a sheet's net value may follow another convention, so gross is preferred
        estimates = np.full((len(table), len(ELEMENTS)), np.nan)
        for pattern in np.unique(has, axis=0):
            if pattern[:2].any() and pattern[2:4].all():
                rows, inputs = (has == pattern).all(axis=1), np.flatnonzero(pattern)
                slopes = np.linalg.solve(covariances[np.ix_(inputs, inputs)], covariances[inputs, len(KNOWN) :])
                estimates[rows] = means[len(KNOWN) :] + (table[rows][:, inputs] - means[inputs]) @ slopes
        return np.maximum(estimates, 0)


@cache
def usgs_moments() -> Moments:
    return Moments.model_validate_json(MOMENTS_FILE.read_bytes())


def _filled(yard: Yard, name: str, values: Floats) -> tuple[Yard, Flags]:
    """Only blanks are filled. A value that could not be read must still be mended."""
    column = yard.columns.get(name) or Column.of(np.full(len(yard), np.nan), yard.unit(name))
    blanks = ~column.known & ~column.faulty & ~np.isnan(values)
    return yard.with_column(name, column.with_values(values, blanks)) if blanks.any() else yard, blanks


def with_ultimate_analysis(yard: Yard) -> tuple[Yard, Flags]:
    """The yard with estimates in its blanks, and the lots that needed any. Gross and net heat then give each other."""
    estimates = usgs_moments().estimates(np.column_stack([yard[name] for name in KNOWN]))
    estimated = np.zeros(len(yard), bool)
    for name, values in zip(ELEMENTS, estimates.T, strict=True):
        yard, blanks = _filled(yard, name, values)
        estimated |= blanks
    loss = steam_loss(yard["hydrogen"], yard["moisture"])
    yard, _ = _filled(yard, "gcv", yard["ncv"] + loss)
    yard, _ = _filled(yard, "ncv", yard["gcv"] - loss)
    return yard, estimated
