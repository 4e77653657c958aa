"""A model's held-out errors, and how far they say that a prediction must stay from a limit."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
from pydantic import BaseModel

from fuels.errors import Code, InputError
from fuels.ratio import Flags, Floats

MAX_RANKS = 400
STEEPEST = 0.75  # change of margin for one of prediction; at one, a better prediction would gain nothing
normal_score = np.vectorize(NormalDist().inv_cdf, otypes=[float])


class ErrorSample(BaseModel):
    """Order statistics of held-out errors (measured - predicted), at evenly spread ranks."""

    count: int
    ranks: list[int]
    errors: list[float]

    @classmethod
    def of(cls, errors: Floats) -> ErrorSample:
        ranks = np.unique(np.linspace(0, len(errors) - 1, MAX_RANKS).round().astype(int))
        return cls(count=len(errors), ranks=ranks.tolist(), errors=np.sort(errors)[ranks].round(6).tolist())

    def bounds(self, sign: float, chances: Floats) -> Floats:
        """Conformal: `sign ×` a new error is under each bound with that chance."""
        rank = np.clip(np.ceil(chances * (self.count + 1)), 1, self.count) - 1
        if sign > 0:
            return np.take(self.errors, np.searchsorted(self.ranks, rank))
        return -np.take(self.errors, np.searchsorted(self.ranks, self.count - 1 - rank, side="right") - 1)


class Band(BaseModel):
    """The errors of the predictions that lie around one value."""

    prediction: float
    samples: list[ErrorSample]


class Margins(BaseModel):
    """Errors are fractions of the prediction where `relative`, and otherwise in the model's unit.

    A margin holds on every sample of a list (say, two laboratories). The `bands`, if any, refine the `samples`. So
    does `lignitic`, for that kind of ash, in models of format version 1.
    """

    relative: bool = False
    samples: list[ErrorSample]
    bands: list[Band] = []
    lignitic: list[ErrorSample] = []
    # An optimizer favours blends that the model flatters, so only this part of the risk is spent.
    risk_share: float = 1.0
    mixing: float | None = None  # see `Measurements`; sized for the shipped fusion models

    @property
    def highest_confidence(self) -> float:
        return 1 - 1 / (max(sample.count for sample in self.samples) + 1)

    def bounds(self, samples: list[ErrorSample], sign: float, confidences: Floats) -> Floats:
        """Beyond what the rows can show, the errors are taken to spread as a normal distribution's do."""
        most = 1 - 1 / (max(sample.count for sample in samples) + 1)
        shown = np.append(np.clip(confidences, 1 - most, most), 0.5)
        chances = np.minimum(1 - (1 - shown) * self.risk_share, shown * (2 - self.risk_share))
        widest = np.array([sample.bounds(sign, chances) for sample in samples]).max(axis=0)
        bounds, centre = widest[:-1], widest[-1]
        if (beyond := confidences != shown[:-1]).any():
            stretch = abs(normal_score(confidences[beyond])) / normal_score(most)
            bounds[beyond] = centre + (bounds[beyond] - centre) * stretch
        return bounds


class ModelError(ABC):
    """How far the real value may lie from a prediction. `sign` is 1 for a maximum, and -1 for a minimum."""

    is_known = True  # as a distribution, so that a chance can be given
    is_relative = False
    differs_by_ash = False

    @abstractmethod
    def margin(self, sign: float, confidences: Floats, levels: Floats, lignitic: bool = False) -> Floats:
        """[confidence, level]: how far inside the level a prediction must lie. Negative if it may lie outside."""

    @abstractmethod
    def guarded(self, sign: float, confidence: float, predicted: Floats, lignitic: Flags | bool = False) -> Floats:
        """The level that each prediction keeps with that confidence. It is never better than the prediction."""

    def check(self, confidence: float) -> None:  # noqa: B027
        """Raise if the confidence is more than can be claimed."""


@dataclass(frozen=True)
class FixedMargin(ModelError):
    """A user's own figure, which says nothing about chances unless it is zero."""

    amount: float

    @property
    def is_known(self) -> bool:  # type: ignore[override]
        return self.amount == 0

    def margin(self, sign: float, confidences: Floats, levels: Floats, lignitic: bool = False) -> Floats:
        return np.full((len(confidences), len(levels)), self.amount)

    def guarded(self, sign: float, confidence: float, predicted: Floats, lignitic: Flags | bool = False) -> Floats:
        return predicted + sign * self.amount


@dataclass(frozen=True, eq=False)
class HeldOutError(ModelError):
    """`gain` is for relative errors that were measured against a prediction that much lower."""

    margins: Margins
    gain: float = 1.0
    _tables: dict[tuple[float, bytes, bool], Floats] = field(default_factory=dict, repr=False)

    @property
    def is_relative(self) -> bool:  # type: ignore[override]
        return self.margins.relative

    @property
    def differs_by_ash(self) -> bool:  # type: ignore[override]
        return bool(self.margins.lignitic)

    @property
    def _knots(self) -> Floats:
        return np.array([band.prediction for band in self.margins.bands] or [0.0])

    def _bounds(self, sign: float, confidences: Floats, lignitic: bool) -> Floats:
        """[confidence, knot]."""
        key = sign, confidences.tobytes(), lignitic
        if key not in self._tables:
            own = self.margins
            lists = [band.samples for band in own.bands] or [own.lignitic if lignitic and own.lignitic else own.samples]
            table = np.column_stack([own.bounds(samples, sign, confidences) for samples in lists])
            distances = abs(self._knots[:, None] - self._knots)
            self._tables[key] = (table[:, None, :] - STEEPEST * distances).max(axis=2)
        return self._tables[key]

    def _factors(self, sign: float, confidences: Floats) -> Floats:
        return np.maximum(self.gain * (1 + sign * self._bounds(sign, confidences, False)[:, 0]), 0.01)

    def margin(self, sign: float, confidences: Floats, levels: Floats, lignitic: bool = False) -> Floats:
        if self.is_relative:
            return sign * (levels - levels / self._factors(sign, confidences)[:, None])
        knots, table = self._knots, self._bounds(sign, confidences, lignitic)
        return np.array([np.interp(levels, knots + sign * row, row) for row in table])

    def guarded(self, sign: float, confidence: float, predicted: Floats, lignitic: Flags | bool = False) -> Floats:
        stated = np.array([confidence])
        if self.is_relative:
            margins = sign * predicted * (self._factors(sign, stated)[0] - 1)
        else:
            by_ash = [np.interp(predicted, self._knots, self._bounds(sign, stated, own)[0]) for own in (True, False)]
            margins = np.where(lignitic, *by_ash)
        return predicted + sign * np.maximum(margins, 0)

    def check(self, confidence: float) -> None:
        if confidence > (most := self.margins.highest_confidence):
            cause = f"its held-out errors support a confidence of at most {math.floor(most * 1e4) / 1e4}."
            raise InputError(Code.UNSUPPORTED, cause, "Lower `confidence`, or train on more rows.")
