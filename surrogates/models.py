"""What the optimizer asks of a model: `predict`, and `bound` where the model allows."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuels.errors import Code, InputError
from fuels.ratio import Floats
from surrogates.kernels.bank import Bank, Packed, bank_of, scratch_for
from surrogates.kernels.models import predict_points

SMALL_BATCH = 128
MAX_ANSWERS = 200_000


class Model(ABC):
    """A function of a row of inputs."""

    @abstractmethod
    def predict(self, points: Floats) -> Floats:
        """One value for each row of inputs; NaN where an input is NaN."""


class Boundable(Model):
    """A model that the kernels can run and bound, so that plans made with it can be proven."""

    kind: str
    inputs: int

    @abstractmethod
    def pack(self) -> Packed: ...

    @abstractmethod
    def arrays(self) -> dict[str, NDArray[Any]]:
        """Everything needed to store the model."""

    @cached_property
    def packed(self) -> Packed:
        return self.pack()

    @cached_property
    def _bank(self) -> Bank:
        return bank_of([self.packed])

    def __getstate__(self) -> dict[str, Any]:
        """The tables are large, and quicker to rebuild than to send to a cluster."""
        return {name: value for name, value in vars(self).items() if name not in ("packed", "_bank")}

    def predict(self, points: Floats) -> Floats:
        points = np.array(points, dtype=np.float64, order="C").reshape(len(points), self.inputs)
        values = np.empty(len(points))
        predict_points(self._bank, scratch_for(self._bank), points, values)
        return np.where(np.isnan(points).any(axis=1), np.nan, values)

    @abstractmethod
    def bound(self, low: Floats, high: Floats) -> tuple[float, float]:
        """An interval that holds every prediction over the box."""


@dataclass(eq=False)
class BlackBox(Model):
    """Any Python function from a 2-D array of inputs to one value a row.

    It may be slow, so it `remembers` its answers to small batches and is asked no row twice.
    """

    function: Callable[[Floats], ArrayLike]
    remembers: bool = True
    _answers: dict[bytes, float] = field(default_factory=dict, repr=False)

    def predict(self, points: Floats) -> Floats:
        values = np.full(len(points), np.nan)
        known = ~np.isnan(points).any(axis=1)
        if known.any():
            is_remembered = self.remembers and len(points) <= SMALL_BATCH and len(self._answers) < MAX_ANSWERS
            values[known] = (self._recall if is_remembered else self._call)(points[known])
        return values

    def answers(self) -> tuple[Floats, Floats]:
        """The points and the finite values that it remembers, the oldest first."""
        values = np.fromiter(self._answers.values(), float)
        points = np.frombuffer(b"".join(self._answers)).reshape(len(values), -1 if len(values) else 0)
        return points[np.isfinite(values)], values[np.isfinite(values)]

    def _recall(self, points: Floats) -> Floats:
        keys = [row.tobytes() for row in points.astype(np.float64)]
        new = {key: row for row, key in enumerate(keys) if key not in self._answers}
        if new:
            self._answers.update(zip(new, self._call(points[list(new.values())]).tolist(), strict=True))
        return np.array([self._answers[key] for key in keys])

    def _call(self, points: Floats) -> Floats:
        answer = np.asarray(self.function(points), dtype=np.float64).ravel()
        if len(answer) != len(points):
            raise InputError(
                Code.INVALID,
                f"The model function got {len(points)} rows of inputs and returned {len(answer)} values.",
                "It must return one value for each row.",
            )
        return answer
