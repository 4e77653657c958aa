"""How much each input moves one prediction."""

from collections.abc import Mapping

import numpy as np

from surrogates.predictor import Predictor

ORDERS = 400


def contributions(
    predictor: Predictor, typical: Mapping[str, float], blend: Mapping[str, float]
) -> tuple[float, dict[str, float]]:
    """The prediction for typical inputs, and Shapley values that sum to the blend's difference from it.

    Each value is the mean effect of switching one input to the blend's, over seeded orders of switching.
    """
    names = predictor.needs
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(len(names)), (ORDERS // 2, 1)), axis=1)
    turns = np.vstack([turns, len(names) - 1 - turns])
    switched = turns[:, None, :] < np.arange(len(names) + 1)[None, :, None]
    values = {name: np.where(switched[..., at], blend[name], typical[name]).ravel() for at, name in enumerate(names)}
    path = predictor.predict(values).reshape(ORDERS, -1)
    effects = np.take_along_axis(np.diff(path, axis=1), turns, axis=1).mean(axis=0)
    return float(path[0, 0]), dict(zip(names, effects.tolist(), strict=True))
