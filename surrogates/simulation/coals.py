"""Invented coals whose properties hang together as real ones do."""

import numpy as np

from fuels.ratio import Floats

_OXIDES = ("sio2", "al2o3", "fe2o3", "cao", "mgo", "na2o", "k2o", "tio2", "so3")
_CLAY = np.array([58, 30, 4, 1.5, 0.9, 0.4, 1.8, 1.6, 1.3])
_PYRITE = np.array([14, 6, 72, 3, 0.6, 0.3, 0.4, 0.3, 3])
_LIME = np.array([22, 10, 9, 28, 9, 2.5, 0.6, 0.6, 18])
_QUARTZ = np.array([84, 10, 2.5, 0.8, 0.5, 0.3, 0.8, 0.6, 0.5])


def invented_coals(count: int, random: np.random.Generator) -> dict[str, Floats]:
    """As received, from sub-bituminous (rank 0) to medium-volatile bituminous (rank 1)."""

    def about(middle: Floats | float, deviation: float) -> Floats:
        return middle + deviation * random.standard_normal(count).clip(-2.5, 2.5)

    rank = random.beta(1.3, 1.1, count)
    moisture = about(33 - 26 * rank**0.7, 1.5).clip(5, 40)
    ash = (3 + 9 * rank) * np.exp(about(0, 0.3))
    sulfur = (0.25 + 0.55 * rank) * np.exp(about(0, 0.6))
    organic = (100 - moisture - ash) / 100
    volatile = about(53 - 20 * rank, 3.0) / 100
    hydrogen, nitrogen = about(5.2, 0.15) * organic, about(1.0 + 0.9 * rank, 0.2) * organic
    oxygen = about(20 - 14 * rank, 0.8) * organic
    carbon = 100 * organic - hydrogen - nitrogen - oxygen - sulfur
    gcv = 80.8 * carbon + 344 * (hydrogen - oxygen / 8) + 22.4 * sulfur  # Dulong's formula
    minerals = np.column_stack([np.ones(count), 1.1 * sulfur / ash, 0.03 + 1.3 * (1 - rank) ** 2, np.full(count, 0.25)])
    minerals *= np.exp(0.5 * random.standard_normal(minerals.shape))
    oxides = minerals @ [_CLAY, _PYRITE, _LIME, _QUARTZ] * np.exp(0.12 * random.standard_normal((count, len(_OXIDES))))
    per_gj = about(3.1 + 1.3 * rank - 0.4 * np.log(sulfur / 0.5) - 0.02 * ash, 0.15)
    return {
        "price": per_gj * gcv * 4.1868e-3,
        "gcv": gcv,
        "moisture": moisture,
        "ash": ash,
        "volatile_matter": 100 * organic * volatile,
        "fixed_carbon": 100 * organic * (1 - volatile),
        "sulfur": sulfur,
        "carbon": carbon,
        "hydrogen": hydrogen,
        "nitrogen": nitrogen,
        "oxygen": oxygen,
        "hgi": about(50, 6),
        "ignition_point": about(560 - 380 * volatile, 8),
        **dict(zip(_OXIDES, 99 * oxides.T / oxides.sum(axis=1), strict=True)),
    }
