"""Arrays laid out for the kernels' vectors."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LANES = 8


def aligned(shape: int | tuple[int, ...], dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


def padded(count: int, multiple: int) -> int:
    return max(1, -(-count // multiple)) * multiple


def in_lanes(table: NDArray[np.float64], fill: float = 0.0, multiple: int = LANES) -> NDArray[np.float64]:
    """A copy whose rows fill whole vectors."""
    wide = aligned((*table.shape[:-1], padded(table.shape[-1], multiple)))
    wide[:] = fill
    wide[..., : table.shape[-1]] = table
    return wide
