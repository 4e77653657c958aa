"""Networks of linear layers with a ReLU between each two."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuels.errors import Code, InputError
from fuels.ratio import Floats
from surrogates.kernels.arrays import LANES, padded
from surrogates.kernels.bank import MODEL, NETWORK, PART, Packed, scratch_for
from surrogates.kernels.models import enclose_boxes
from surrogates.models import Boundable

MAX_NEURONS = 8192


@dataclass(eq=False)
class Network(Boundable):
    """`layers` holds (weight, bias) pairs, with weights shaped [outputs, inputs] as in torch."""

    layers: list[tuple[Floats, Floats]]
    kind = "network"

    def __post_init__(self) -> None:
        weights = [weight for weight, _ in self.layers]
        if not weights or any(w.ndim != 2 or b.shape != w.shape[:1] or not w.size for w, b in self.layers):
            raise InputError(
                Code.UNSUPPORTED, "The network has other layers.", "Use only Linear and ReLU in a Sequential."
            )
        if any(a.shape[0] != b.shape[1] for a, b in pairwise(weights)) or weights[-1].shape[0] != 1:
            raise InputError(
                Code.INVALID, "The network's layers do not fit.", "They must chain, and end in one output."
            )
        if not all(np.isfinite(w).all() and np.isfinite(b).all() for w, b in self.layers):
            raise InputError(Code.INVALID, "The network has weights that are not numbers.", "Train it again.")
        if sum(len(weight) for weight in weights) > MAX_NEURONS:
            raise InputError(Code.TOO_LARGE, f"The network has over {MAX_NEURONS:,} neurons.", "Train a smaller one.")
        self.inputs = weights[0].shape[1]

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The state dict of the torch `Sequential` that computes the same."""
        return {
            f"{2 * number}.{name}": array
            for number, layer in enumerate(self.layers)
            for name, array in zip(("weight", "bias"), layer, strict=True)
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Network:
        """Read a state dict. A gap in the layers' numbers is a ReLU; neighbours have none between."""
        for key in arrays:
            number, _, name = key.partition(".")
            if not number.isdecimal() or name not in ("weight", "bias") or f"{number}.weight" not in arrays:
                raise InputError(
                    Code.UNSUPPORTED,
                    f"'{key}' is not part of a Sequential of Linear and ReLU layers.",
                    "Save the Sequential's own state_dict().",
                )
        layers: list[tuple[Floats, Floats]] = []
        for position in sorted({int(key.partition(".")[0]) for key in arrays}):
            weight = arrays[f"{position}.weight"].astype(np.float64)
            bias = arrays.get(f"{position}.bias", np.zeros(weight.shape[:1])).astype(np.float64)
            if f"{position - 1}.weight" in arrays and weight.shape[1:] == layers[-1][1].shape:
                before, offset = layers.pop()
                weight, bias = weight @ before, weight @ offset + bias
            layers.append((weight, bias))
        return cls(layers)

    def enclose(self, centres: Floats, axes: Floats, radii: Floats) -> tuple[Floats, Floats, Floats]:
        """For boxes `centre + (radii × e) @ axes` with e in [-1, 1]: `|network - level - slopes · e| <= error`.

        Returns level, slopes and error.
        """
        forms = self._forms(centres, axes, radii)
        return forms[:, 0], forms[:, 1:-3], forms[:, -3]

    def _forms(self, centres: Floats, axes: Floats, radii: Floats) -> Floats:
        """For each box: level, slopes, error, and two further bounds on the value."""
        forms = np.empty((len(centres), len(axes) + 4))
        centres, axes, radii = (np.ascontiguousarray(array, np.float64) for array in (centres, axes, radii))
        enclose_boxes(self._bank, scratch_for(self._bank), centres, axes, radii, np.ones((1, 1)), forms)
        return forms

    def bound(self, low: Floats, high: Floats) -> tuple[float, float]:
        box = np.array([low, high], dtype=np.float64).reshape(2, 1, self.inputs)
        level, *terms, least, most = self._forms(box.mean(axis=0), np.eye(self.inputs), (box[1] - box[0]) / 2)[0]
        reach = np.abs(terms).sum()
        return float(max(level - reach, least)), float(min(level + reach, most))

    def capped(self, ceiling: float) -> Network:
        """`min(self, ceiling)`, which is `ceiling - relu(ceiling - self)`."""
        *hidden, (weight, bias) = self.layers
        return Network([*hidden, (-weight, ceiling - bias), (-np.ones((1, 1)), np.array([ceiling]))])

    def plus_linear(self, slopes: Floats, intercept: float) -> Network:
        """`self + slopes · x + intercept`. One more neuron a layer carries it, lifted clear of zero."""
        lift, layers = 1e4, []
        for number, (weight, bias) in enumerate(self.layers):
            weight = np.pad(weight, ((0, 0), (0, int(number > 0))))
            carry, offset = (np.eye(weight.shape[1])[-1], 0.0) if number else (slopes, intercept + lift)
            if number == len(self.layers) - 1:
                layers.append((weight + carry, bias + offset - lift))
            else:
                layers.append((np.vstack([weight, carry]), np.append(bias, offset)))
        return Network(layers)

    def pack(self) -> Packed:
        parts, reals = np.zeros(len(self.layers), PART), list[Floats]()
        for number, (weight, bias) in enumerate(self.layers):
            outputs, inputs = weight.shape
            width = padded(outputs, LANES)
            block = np.zeros((inputs + 1, width))
            block[:-1, :outputs], block[-1, :outputs] = weight.T, bias
            start = sum(map(len, reals))
            parts[number] = inputs, width, start, start + inputs * width
            reals.append(block.ravel())
        header = np.array([(NETWORK, self.inputs, 0, 0, 0, len(parts), 0, 0, 0.0)], MODEL)
        return Packed(header, parts, np.concatenate(reals), np.zeros(0, np.int64))
