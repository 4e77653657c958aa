"""A kernel's arguments, as one word for each number or array."""

from typing import Any

import numpy as np

Word = int | float
# A tuple's class, then the kind of each field: `int`, `float`, `(ndarray, dtype, ndim, is_contiguous)` or a tuple's.
Kinds = tuple[Any, ...]


def flatten(values: tuple[Any, ...], words: list[Word]) -> Kinds:
    """Append the values to `words`. An array goes as the address of its object, so the caller must keep it alive."""
    kinds: list[Any] = [type(values)]
    for value in values:
        if isinstance(value, np.ndarray):
            words.append(id(value))
            kinds.append((np.ndarray, value.dtype, value.ndim, value.flags.c_contiguous))
        elif isinstance(value, tuple):
            kinds.append(flatten(value, words))
        else:
            words.append(value)
            kinds.append(float if isinstance(value, float) else int)
    return tuple(kinds)
