"""Marks the functions that Numba compiles, and calls them.

Importing Numba takes a quarter of a plan's time, so it waits until some kernel is not in the cache.
"""

import ctypes
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, cast, get_args

import numpy as np

from surrogates.kernels.arguments import Kinds, Word, flatten
from surrogates.kernels.cache import cache_path, read_code, write_code
from surrogates.kernels.loader import Entry, load_entry
lazy from surrogates.kernels.compiler import compile_kernel, function_type, intrinsic_type

Record = Any  # one element of a structured array, which Numba passes by reference

plain_int = cast(Callable[[int], int], np.int64)  # or Numba compiles the callee anew for each constant

_LOADING = threading.Lock()
_before_compiling: list[Callable[[], object]] = []


class _Deferred:
    """Stands for a function or an intrinsic, until Numba asks for its type."""

    def __init__(self, source: Callable[..., Any] | str) -> None:
        self.source = source

    @cached_property
    def _numba_type_(self) -> Any:
        return intrinsic_type(self.source) if isinstance(self.source, str) else function_type(self.source)


class _Variant(NamedTuple):
    entry: Entry
    layout: struct.Struct


class Kernel:
    """An entry point. It takes numbers, arrays and named tuples of them, and returns numbers, as annotated."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.variants: dict[Kinds, _Variant] = {}
        returned = function.__annotations__["return"]
        self._result_types = get_args(returned) or ((returned,) if returned else ())
        self._results = ctypes.c_double * len(self._result_types)

    def __call__(self, *arguments: Any) -> Any:
        words: list[Word] = []
        kinds = flatten(arguments, words)
        variant = self.variants.get(kinds) or self._load(kinds, words)
        results = self._results()
        if variant.entry(variant.layout.pack(*words), results):
            raise RuntimeError(f"The kernel {self.function.__name__} failed.")
        numbers = tuple(kind(result) for kind, result in zip(self._result_types, results, strict=True))
        return numbers[0] if len(numbers) == 1 else numbers or None

    def _load(self, kinds: Kinds, words: list[Word]) -> _Variant:
        with _LOADING:
            if kinds not in self.variants:
                layout = struct.Struct("".join("d" if isinstance(word, float) else "q" for word in words))
                self.variants[kinds] = _Variant(load_entry(self._code(kinds)), layout)
        return self.variants[kinds]

    def _code(self, kinds: Kinds) -> bytes:
        path = cache_path(self.function, kinds)
        code = read_code(path)
        if code is None:
            while _before_compiling:
                _before_compiling.pop()()
            code = compile_kernel(self.function, kinds)
            write_code(path, code)
        return code


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """An entry point, which releases the GIL and is cached on disk."""
    return cast(Function, Kernel(function))


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that only kernels call."""
    return cast(Function, _Deferred(function))


def intrinsic(name: str) -> Any:
    return _Deferred(name)


def is_loaded(function: Callable[..., Any]) -> bool:
    return bool(cast(Kernel, function).variants)


@contextmanager
def before_compiling(act: Callable[[], object]) -> Iterator[None]:
    """Within the block, acts once if some kernel turns out not to be in the cache."""
    _before_compiling.append(act)
    try:
        yield
    finally:
        with _LOADING:
            if act in _before_compiling:
                _before_compiling.remove(act)
