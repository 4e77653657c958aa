"""A quick guess at a slow function from the points where it is known: a plane, plus a Gaussian process for the rest."""

import numpy as np

from fuels.ratio import Floats

RIDGE = 0.1
NUGGET = 1e-6
REACH = 2.0  # standard deviations of the inputs over which errors stay alike
LEAST_WEIGHT = 0.4  # of an input, beside the mean one: the plane may not show what it does
ROWS_AT_ONCE = 48  # a larger product would wake the threads of BLAS


class Kriging:
    """It passes through every point. `spreads` are the inputs' usual standard deviations."""

    def __init__(self, points: Floats, values: Floats, spreads: Floats) -> None:
        self.origin, self.level = points.mean(axis=0), values.mean()
        standard = (points - self.origin) / spreads
        normal = standard.T @ standard + RIDGE * np.eye(len(spreads))
        slopes = np.linalg.solve(normal, standard.T @ (values - self.level))
        weights = abs(slopes) / (abs(slopes).mean() + 1e-300) + LEAST_WEIGHT
        self.slopes = slopes / spreads
        self.scales = weights / np.linalg.norm(weights) / spreads / REACH
        self.places = (points - self.origin) * self.scales
        rest = values - self.level - standard @ slopes
        self.weights = np.linalg.solve(np.exp(-self._distances(self.places)) + NUGGET * np.eye(len(points)), rest)
        self.variance = max(float(rest @ self.weights) / len(points), 0.0)

    def _distances(self, places: Floats) -> Floats:
        parts = np.array_split(places, 1 + len(places) // ROWS_AT_ONCE)
        squares = np.concatenate([part @ (-2 * self.places.T) for part in parts])
        squares += (places**2).sum(axis=1)[:, None]
        squares += (self.places**2).sum(axis=1)
        return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)

    def guess(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean, and the standard deviation that the nearest known point alone would leave."""
        likeness = np.exp(-self._distances((points - self.origin) * self.scales))
        mean = self.level + (points - self.origin) @ self.slopes + np.einsum("pk,k->p", likeness, self.weights)
        return mean, np.sqrt(self.variance * (1 - likeness.max(axis=1, initial=0) ** 2))
