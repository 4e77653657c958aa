"""Splitting a blend among the mills, by depth-first search.

A loading is one coal, or two in a set ratio. With n coals, loading i < n is coal i alone. Coals a < b with the p-th of
`parts` of a is loading `n + (b (b - 1) / 2 + a) × len(parts) + p`.
"""

from typing import NamedTuple

import numpy as np

from fuels.ratio import Flags, Floats, Ints
from surrogates.kernels.jit import inner, kernel

FIRST, SECOND, PART, LOADING = range(4)  # of an option: two slots of the blend, the first's part, and its number
MEMO = 1 << 12


class MillTable(NamedTuple):
    """Mills that are alike stand together, with the largest such run last."""

    capacity: Floats  # [mill, loading]; negative where the loading is not allowed
    repeats: Flags  # whether a mill is like the one before it
    previous: Ints  # each mill's last loading, or -1
    parts: Ints
    whole: int  # the parts of a full mill
    coals: int


class SplitSpace(NamedTuple):
    coals: Ints
    left: Ints  # parts of each coal that are still to be loaded
    options: Ints
    chosen: Ints  # [mill]
    costs: Ints  # [mill]: of the mills before it
    memo: Ints  # [entry, blend | state | cost]


@inner
def _list_options(table: MillTable, space: SplitSpace, size: int, need: float) -> int:
    """The loadings of the blend's coals that some mill can take, by their first slot."""
    count = 0
    for first in range(size):
        for second in range(first, size):
            low, high = min(space.coals[first], space.coals[second]), max(space.coals[first], space.coals[second])
            for number in range(1 if first == second else len(table.parts)):
                loading, part = low, table.whole
                if first != second:
                    loading = table.coals + (high * (high - 1) // 2 + low) * len(table.parts) + number
                    part = table.parts[number] if low == space.coals[first] else table.whole - table.parts[number]
                fits = False
                for mill in range(len(table.repeats)):
                    fits |= table.capacity[mill, loading] >= need
                if fits and part <= space.left[first] and table.whole - part <= space.left[second]:
                    space.options[count, FIRST], space.options[count, SECOND] = first, second
                    space.options[count, PART], space.options[count, LOADING] = part, loading
                    count += 1
    return count


@inner
def _move(table: MillTable, space: SplitSpace, option: int, direction: int) -> None:
    space.left[space.options[option, FIRST]] -= direction * space.options[option, PART]
    space.left[space.options[option, SECOND]] -= direction * (table.whole - space.options[option, PART])


@inner
def _is_new(table: MillTable, space: SplitSpace, size: int, blend: int, mill: int) -> bool:
    """Whether these leftovers are reached for the first time at this mill, or more cheaply than before."""
    state = mill
    for slot in range(size):
        state = state * (len(table.repeats) * table.whole + 1) + space.left[slot]
    entry = (state * 0x9E3779B1 >> 12) & (MEMO - 1)
    if space.memo[entry, 0] == blend and space.memo[entry, 1] == state and space.memo[entry, 2] <= space.costs[mill]:
        return False
    space.memo[entry, 0], space.memo[entry, 1], space.memo[entry, 2] = blend, state, space.costs[mill]
    return True


@inner
def _search(
    table: MillTable, space: SplitSpace, size: int, need: float, is_picky: bool, blend: int, found: Ints
) -> None:
    mills, count = len(table.repeats), _list_options(table, space, size, need)
    last_run = mills - 1
    while table.repeats[last_run]:
        last_run -= 1
    best, mill, option = 1 << 30, 0, 0
    while mill >= 0:
        # Alike mills take options in rising order, so the last run must use up the first coal that is left.
        if option < count and mill >= last_run:
            first_left = 0
            while space.left[first_left] == 0:
                first_left += 1
            option = count if space.options[option, FIRST] > first_left else option
        if option == count:
            mill -= 1
            if mill >= 0:
                _move(table, space, space.chosen[mill], -1)
                option = space.chosen[mill] + 1
            continue
        first, second, part = space.options[option, FIRST], space.options[option, SECOND], space.options[option, PART]
        loading = space.options[option, LOADING]
        cost = space.costs[mill] + (mills + 1) * (first != second) + (loading != table.previous[mill])
        has_coal = part <= space.left[first] and table.whole - part <= space.left[second]
        if not (has_coal and table.capacity[mill, loading] >= need and cost < best):
            option += 1
            continue
        space.chosen[mill] = option
        if mill == mills - 1:
            best = cost
            for each in range(mills):
                found[each] = space.options[space.chosen[each], LOADING]
            if not is_picky:
                return
            option += 1
            continue
        _move(table, space, option, 1)
        mill += 1
        space.costs[mill] = cost
        if not table.repeats[mill]:
            option = 0 if _is_new(table, space, size, blend, mill) else count


@kernel
def split_blends(
    table: MillTable, space: SplitSpace, ids: Ints, shares: Floats, needs: Floats, is_picky: bool, found: Ints
) -> None:
    """Fill `found[blend, mill]` with loadings that can each grind the blend's `needs`, if there are any.

    If `is_picky`, they have the fewest premixes, and then the fewest changes.
    """
    steps = len(table.repeats) * table.whole
    for blend in range(len(ids)):
        size = loaded = 0
        is_whole = True
        for slot in range(ids.shape[1]):
            parts = shares[blend, slot] * steps
            if parts > 0:
                space.coals[size], space.left[size] = ids[blend, slot], int(np.rint(parts))
                is_whole &= abs(parts - space.left[size]) < 1e-6
                loaded += space.left[size]
                size += 1
        if is_whole and loaded == steps:
            _search(table, space, size, needs[blend], is_picky, blend, found[blend])
