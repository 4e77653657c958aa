"""A small dense simplex method, for the least of a ratio over the shares that meet some rows `row · shares <= 0`.

Its answers are never trusted. It only finds weights for the rows, and the bound is worked out again from those: with
any weights of at least zero, no blend has less than the least of `(top + weights @ rows) / bottom` over the coals.
"""

from typing import Any, NamedTuple

import numpy as np

from fuels.ratio import Floats, Ints
from surrogates.kernels.arrays import LANES, aligned, padded
from surrogates.kernels.jit import inner, plain_int
from surrogates.kernels.lanes import fma, if_at_most, least, load, magnitude, most, smallest, splat, store

TOP, BOTTOM, TOTAL, FIRST_ROW = range(4)  # lines of the tableau
MAX_LINES = 48
MAX_PIVOTS = 200
EASING = 1e-11  # on rows whose largest entry is one, and far beyond the rounding of a weighted sum of them
TINY = 1e-9

# `level` is the ratio at the last corner that met the rows, and `scale` the largest entry of its top.
HEADER = np.dtype([("lines", "i8"), ("columns", "i8"), ("level", "f8"), ("scale", "f8")])


class Tableau(NamedTuple):
    """Line i reads `basic[i] = values[i] - table[i] · nonbasic`.

    Variable v is the share of `coals[v]`, and -i the slack of line i.
    """

    header: Any
    coals: Ints
    given: Floats  # [line, variable], as it was before any pivot
    table: Floats  # [line, column]
    values: Floats
    basic: Ints
    nonbasic: Ints
    costs: Floats  # [column]: the reduced costs
    weighed: Floats  # [variable]: `top + weights @ rows`


def empty_tableau(coals: int) -> Tableau:
    width = padded(coals, LANES)
    return Tableau(
        header=np.zeros(1, HEADER),
        coals=np.zeros(width, np.int64),
        given=aligned((MAX_LINES, width)),
        table=aligned((MAX_LINES, width)),
        values=np.zeros(MAX_LINES),
        basic=np.zeros(MAX_LINES, np.int64),
        nonbasic=np.zeros(width, np.int64),
        costs=aligned(width),
        weighed=aligned(width),
    )


@inner
def start(tableau: Tableau, columns: int) -> None:
    """With the first `columns` of `tableau.coals`, no rows, and all of the blend in the first coal."""
    header = tableau.header[0]
    header.lines, header.columns = FIRST_ROW, columns
    for column in range(len(tableau.nonbasic)):
        tableau.nonbasic[column] = column
        tableau.table[TOTAL, column] = 0 < column < columns
    tableau.nonbasic[0] = -TOTAL  # this column stays empty
    tableau.basic[TOTAL], tableau.values[TOTAL] = 0, 1.0


@inner
def _add_times(target: Floats, line: int, source: Floats, other: int, factor: float, columns: int) -> None:
    for at in range(0, columns, LANES):
        store(target, (line, at), fma(load(source, (other, at)), factor, load(target, (line, at))))


@inner
def _pivot(tableau: Tableau, line: int, column: int) -> None:
    table, values, columns = tableau.table, tableau.values, tableau.header[0].columns
    inverse = 1 / table[line, column]
    table[line, column] += 1  # so that the pivot's column comes out right in the other lines
    for other in range(tableau.header[0].lines):
        factor = -table[other, column] * inverse * (other != line)
        _add_times(table, other, table, line, factor, columns)
        values[other] += factor * values[line]
    table[line, column] = 1.0
    for at in range(0, columns, LANES):
        store(table, (line, at), load(table, (line, at)) * inverse)
    values[line] *= inverse
    tableau.basic[line], tableau.nonbasic[column] = tableau.nonbasic[column], tableau.basic[line]


@inner
def _express(tableau: Tableau, line: int) -> None:
    """Write `-given[line] · shares` in the nonbasic variables."""
    table, given, nonbasic, columns = tableau.table, tableau.given, tableau.nonbasic, tableau.header[0].columns
    store(table, (line, (columns - 1) // LANES * LANES), splat(0.0))
    for column in range(columns):
        table[line, column] = given[line, np.uint64(max(nonbasic[column], 0))] * (nonbasic[column] >= 0)
    value = 0.0
    for other in range(TOTAL, tableau.header[0].lines):
        if tableau.basic[other] >= 0:
            factor = -given[line, tableau.basic[other]]
            _add_times(table, line, table, other, factor, columns)
            value += factor * tableau.values[other]
    tableau.values[line] = value


@inner
def _largest_entry(tableau: Tableau, line: int) -> float:
    given, size = tableau.given, 1e-300
    for variable in range(tableau.header[0].columns):
        size = max(size, abs(given[line, variable]))
    return size


@inner
def add_row(tableau: Tableau) -> None:
    """The caller has put it in the first free line of `given`. The last line stays free, so a row may be left out."""
    header = tableau.header[0]
    line = header.lines
    if line + 1 < MAX_LINES:
        scale = 1 / _largest_entry(tableau, line)
        for variable in range(header.columns):
            tableau.given[line, variable] = tableau.given[line, variable] * scale - EASING
        _express(tableau, line)
        tableau.basic[line] = -line
        header.lines += 1


@inner
def aim(tableau: Tableau) -> None:
    """At the ratio that the caller has put in `given[TOP]` and `given[BOTTOM]`. Its bottom must be positive."""
    for line in range(TOTAL):
        _express(tableau, line)
    tableau.header[0].level = tableau.values[TOP] / tableau.values[BOTTOM]
    tableau.header[0].scale = _largest_entry(tableau, plain_int(TOP))


@inner
def _weigh(tableau: Tableau, own: int) -> float:
    """Add to a line the rows that bind, each times the cost of its slack. Returns the sum's least ratio."""
    weighed, given, costs, columns = tableau.weighed, tableau.given, tableau.costs, tableau.header[0].columns
    for at in range(0, columns, LANES):
        store(weighed, at, splat(0.0) if own == TOTAL else load(given, (own, at)))
    for column in range(columns):
        line = -tableau.nonbasic[column]
        if line >= FIRST_ROW and costs[column] > 0:
            for at in range(0, columns, LANES):
                store(weighed, at, fma(load(given, (line, at)), costs[column], load(weighed, at)))
    lowest = np.inf
    for variable in range(columns):
        ratio = weighed[variable] / given[BOTTOM, variable]
        lowest = min(lowest, ratio if ratio == ratio else -np.inf)
    return lowest


@inner
def certain_least(tableau: Tableau) -> float:
    """No blend has a lower ratio. Leaves the top that shows it in `weighed`."""
    lowest = _weigh(tableau, plain_int(TOP))
    return lowest - 1e-12 * abs(lowest)


@inner
def _is_refuted(tableau: Tableau, line: int) -> bool:
    """Whether the rows, as a line that cannot be mended weighs them, shut out every coal."""
    for at in range(0, tableau.header[0].columns, LANES):
        store(tableau.costs, at, load(tableau.table, (line, at)))
    return _weigh(tableau, max(-tableau.basic[line], TOTAL)) > 0


@inner
def _entering(tableau: Tableau, broken: int) -> int:
    """The column that best mends a broken line or, without one, that lowers the ratio fastest. Else -1."""
    table, scores, header = tableau.table, tableau.weighed, tableau.header[0]
    lowest, tiny = splat(np.inf), TINY * header.scale
    for at in range(0, header.columns, LANES):
        cost = fma(load(table, (BOTTOM, at)), -header.level, load(table, (TOP, at)))
        store(tableau.costs, at, cost)
        if broken >= 0:
            entry = load(table, (broken, at))
            score = if_at_most(entry, -TINY, (most(cost, 0.0) + tiny) / magnitude(entry), np.inf)
        else:
            score = if_at_most(cost, -tiny, cost, np.inf)
        store(scores, at, score)
        lowest = least(lowest, score)
    best = smallest(lowest)
    for column in range(header.columns if best < np.inf else 0):
        if scores[column] == best:
            return column
    return -1


@inner
def _leaving(tableau: Tableau, column: int) -> int:
    """The line that first stops a column's rise. The tolerance favours large pivots."""
    line, step = -1, np.inf
    for other in range(TOTAL, tableau.header[0].lines):
        entry, room = tableau.table[other, column], tableau.values[other] + TINY
        if entry > TINY and room < step * entry:
            line, step = other, room / entry
    return line


@inner
def optimise(tableau: Tableau) -> bool:
    """Dual steps while a row is broken, and primal steps after. False only if it is certain that no blend is left."""
    values, header = tableau.values, tableau.header[0]
    for _ in range(MAX_PIVOTS):
        broken, worst = -1, -10 * TINY
        for line in range(TOTAL, header.lines):
            if values[line] < worst:
                broken, worst = line, values[line]
        if broken < 0:
            header.level = values[TOP] / values[BOTTOM]
        column = _entering(tableau, broken)
        if column < 0:
            return broken < 0 or not _is_refuted(tableau, broken)
        line = broken if broken >= 0 else _leaving(tableau, column)
        if line < 0:
            break
        _pivot(tableau, line, column)
    return True
