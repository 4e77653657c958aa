"""Calling kernels, and keeping their code."""

from typing import NamedTuple

import numpy as np
import pytest

from surrogates.kernels.jit import before_compiling, inner, kernel

ENTRY = np.dtype([("weight", "f8"), ("is_counted", "?")])


class Table(NamedTuple):
    values: np.ndarray
    entries: np.ndarray


class Work(NamedTuple):
    scale: float
    table: Table


@inner
def row_sum(table, row):
    found = 0.0
    for column in range(table.values.shape[1]):
        found += table.values[row, column] * table.entries[column].weight * table.entries[column].is_counted
    return found


def weigh(work, rows, sums) -> tuple[int, float, bool]:
    for row in range(rows):
        sums[row] = work.scale * row_sum(work.table, row)
    return -rows, sums[0], sums[0] > 0


def halve(number) -> float:
    return number / 2


def compiles(function):
    """Whether a process that is new to the function must compile it."""
    told = []
    with before_compiling(lambda: told.append(True)):
        assert kernel(function)(5) == 2.5
    return bool(told)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_kernel_sees_arrays_of_any_layout_and_type_as_numpy_does():
    grid, compiled = np.random.default_rng(0).normal(0, 100, (6, 8)), kernel(weigh)
    for values in (grid, grid.T, grid[::-2, 1::3], grid.astype(np.int32), np.broadcast_to(grid[0], (3, 8))):
        entries, sums = np.zeros(values.shape[1], ENTRY), np.zeros(len(values))
        entries["weight"], entries["is_counted"][1:] = np.arange(len(entries)) + 1, True
        returned = compiled(Work(0.5, Table(values, entries)), np.int64(len(values)), sums)
        np.testing.assert_allclose(sums, 0.5 * values[:, 1:] @ entries["weight"][1:])
        assert returned == (-len(values), sums[0], sums[0] > 0)
        assert [type(own) for own in returned] == [int, float, bool]


@pytest.mark.parametrize("damage", [lambda code: b"", lambda code: code[:-9], lambda code: code[:99] + code[:98:-1]])
def test_code_is_kept_and_is_compiled_again_once_damaged(cache, damage):
    assert [compiles(halve), compiles(halve)] == [True, False]
    (file,) = cache.glob("*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert [compiles(halve), compiles(halve)] == [True, False]


def test_a_cache_that_cannot_be_written_only_costs_time(cache):
    cache.write_text("a file in the folder's place")
    assert [compiles(halve), compiles(halve)] == [True, True]


def test_a_kernel_that_needs_numbas_run_time_is_refused():
    def draw() -> float:
        return np.random.random()

    with pytest.raises(TypeError, match="without Numba"):
        kernel(draw)()
