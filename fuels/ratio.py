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
    def mean(cls, values: Floats, needs: frozenset[str] = frozenset()) -> "Ratio":
        """Equation 3: the mass-weighted mean."""
        return cls(values, np.ones(len(values)), needs)

    @classmethod
    def constant(cls, value: float, coals: int) -> "Ratio":
        return cls.mean(np.full(coals, value))

    def times(self, factor: float) -> "Ratio":
        return Ratio(self.top * factor, self.bottom, self.needs)

    def over(self, other: "Ratio") -> "Ratio":
        """The quotient of two ratios that share a bottom."""
        return Ratio(self.top, other.top, self.needs | other.needs)

    def alone(self) -> Floats:
        """Each coal's own value."""
        return np.divide(self.top, self.bottom, out=np.full(len(self.top), np.nan), where=self.bottom > 0)
