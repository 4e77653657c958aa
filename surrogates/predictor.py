"""A model together with its inputs, unit, margins and region."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fuels.formulas import Formula
from fuels.ratio import Flags, Floats
from surrogates.card import Card, Extent, Level
from surrogates.margins import ModelError
from surrogates.models import Model


@dataclass(frozen=True, eq=False)
class Predictor:
    """The prediction is `scale × model(inputs)`, at its `level`. `error` is None without a record of its errors."""

    description: str
    unit: str
    model: Model
    inputs: list[Formula]
    scale: Formula | None = None
    level: Level = field(default_factory=Level)
    error: ModelError | None = None
    region: list[Extent] = field(default_factory=list)
    card: Card | None = None
    sha256: str = ""
    warning: str = ""  # about how the model was read

    @property
    def needs(self) -> list[str]:
        formulas = [*self.inputs, *([self.scale] if self.scale else [])]
        return list(dict.fromkeys(name for formula in formulas for name in formula.needs))

    def features(self, values: Mapping[str, Floats]) -> Floats:
        return np.column_stack([formula.of(values) for formula in self.inputs])

    def predict(self, values: Mapping[str, Floats]) -> Floats:
        """From the properties in `needs`, already blended."""
        predicted = self.model.predict(self.features(values))
        return self.level.gain * predicted * (self.scale.of(values) if self.scale else 1.0) + self.level.shift

    def outside(self, values: Mapping[str, Floats]) -> dict[str, Flags]:
        """For each extent of the region, the rows that lie beyond it."""
        pairs = ((extent, extent.formula.of(values)) for extent in self.region)
        return {extent.formula.name: (value < extent.low) | (value > extent.high) for extent, value in pairs}
