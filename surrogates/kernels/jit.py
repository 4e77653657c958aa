"""How kernels are compiled and cached.

Kernels allocate nothing, so they run without Numba's reference counting: its atomic updates on
arrays that two threads share would cost more than the arithmetic.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numpy.typing import DTypeLike, NDArray

from surrogates.kernels.compiler import InnerCompiler, KernelCache, KernelCompiler
from surrogates.kernels.lanes import LANES

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one element of a structured array, which Numba passes by reference

plain_int = cast(Callable[[int], int], np.int64)  # or Numba compiles the callee anew for each constant
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inner(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, pipeline_class=InnerCompiler, **_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile an entry point, which releases the GIL and is cached on disk."""
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder(Path(function.__code__.co_filename).parent, usual))
    try:
        compiled = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
        compiled._cache = KernelCache(function)
        return cast(Function, compiled)
    finally:
        numba.config.CACHE_DIR = usual


@cache
def cache_folder(sources: Path, root: str) -> Path:
    """Named after all kernel sources, since Numba does not notice a change in a called file."""
    files = sorted({*sources.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return Path(root or platformdirs.user_cache_dir("coalblend")) / digest[:16]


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
