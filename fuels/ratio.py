"""The one type that carries all blend arithmetic."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Ratio:
    """`(top · r) / (bottom · r)` over as-received mass shares `r`, with one entry for each coal.

    `bottom` is never negative. NaN marks a coal that lacks one of the properties in `needs`.
    """

    top: Floats
    bottom: Floats
    needs: frozenset[str] = frozenset()

    @classmethod
    def mean(cls, values: Floats, needs: frozenset[str] = frozenset()) -> Ratio:
        """The mean by mass."""
        return cls(values, np.ones(len(values)), needs)

    @classmethod
    def constant(cls, value: float, coals: int) -> Ratio:
        return cls.mean(np.full(coals, value))

    def times(self, factor: float) -> Ratio:
        return Ratio(self.top * factor, self.bottom, self.needs)

    def plus(self, amount: float) -> Ratio:
        return Ratio(self.top + amount * self.bottom, self.bottom, self.needs)

    def over(self, other: Ratio) -> Ratio:
        """The quotient of two ratios that share a bottom."""
        if not np.array_equal(self.bottom, other.bottom, equal_nan=True):
            raise ValueError("the quotient of ratios with different bottoms is no ratio")
        return Ratio(self.top, other.top, self.needs | other.needs)

    def alone(self) -> Floats:
        """Each coal's own value."""
        return np.divide(self.top, self.bottom, out=np.full(len(self.top), np.nan), where=self.bottom > 0)
