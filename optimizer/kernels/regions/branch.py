"""Bounding and splitting regions.

The linear program's best point leads the way. Only a model that it breaks is bounded more closely, and split on. Where
it breaks none, only the count of coals or their least shares can stand in its way, so the split is on a coal.
"""

import numpy as np

from fuels.ratio import Floats
from optimizer.kernels.regions.forms import renew_form, value_at_point, where_to_split
from optimizer.kernels.regions.programs import form_at_point, least_objective, open_program, probe_coals, tighten_box
from optimizer.kernels.regions.state import BARRED, FORCED, OPEN, Atlas, Workspace
from surrogates.kernels.bank import HIGH, LOW, TREES
from surrogates.kernels.jit import inner, kernel, plain_int

MOST_PROBED = 80  # coals, each of which takes a program
LOOSE = 0.01  # of the objective
MINOR = 0.1  # of the worst miss: a goal that misses by less can wait for a smaller region


@inner
def _worst_goal(atlas: Atlas, workspace: Workspace, skipped: int) -> tuple[int, float]:
    """The goal that the point misses most, or -1, and by how much. `skipped` has one bit for each goal."""
    chosen, worst = -1, 0.0
    for number in range(len(atlas.goals)):
        goal, ceiling = atlas.goals[number], workspace.ceilings[number]
        if goal.model < 0 or skipped >> number & 1:
            continue
        value = value_at_point(atlas, workspace, goal)
        if number == 0:  # the objective also misses while its form is far below it
            ceiling = min(ceiling, form_at_point(atlas, workspace, number) + LOOSE * abs(value))
        miss = (value - ceiling - 1e-6 * abs(value)) * goal.weight
        if miss > worst:
            chosen, worst = number, miss
    return chosen, worst


@inner
def _narrow(atlas: Atlas, workspace: Workspace) -> bool:
    """Raise the region's floor, and return whether it may still hold a wanted blend."""
    region, renewed, largest_miss = workspace.region, plain_int(0), 0.0
    if not open_program(atlas, workspace):
        return False
    while True:
        region.floor[0] = max(region.floor[0], least_objective(atlas, workspace))
        if region.floor[0] == np.inf or region.floor[0] > workspace.ceilings[0]:
            return False
        number, miss = _worst_goal(atlas, workspace, renewed)
        if miss <= MINOR * largest_miss:
            return True
        renewed |= 1 << number
        largest_miss = max(largest_miss, miss)
        goal, ceiling = atlas.goals[number], workspace.ceilings[number]
        if atlas.bank.models[goal.model].kind == TREES and renew_form(atlas, workspace, number) > ceiling:
            return False  # which is far quicker to find out than the programs are
        if not tighten_box(atlas, workspace, goal) or renew_form(atlas, workspace, number) > ceiling:
            return False


@inner
def _count(states: Floats, state: int) -> int:
    count = 0
    for coal in range(len(states)):
        count += states[coal] == state
    return count


@inner
def _settle(atlas: Atlas, workspace: Workspace) -> bool:
    """Narrow the region and probe its coals, in turn. Returns whether it may still hold a wanted blend."""
    states = workspace.region.states
    while _count(states, plain_int(FORCED)) <= atlas.max_coals and _narrow(atlas, workspace):
        if _count(states, plain_int(OPEN)) > min(MOST_PROBED, len(states) - 1):
            return True  # the rows have not begun to tell the coals apart
        settled = probe_coals(atlas, workspace)
        if settled <= 0:
            return settled == 0 and least_objective(atlas, workspace) < np.inf
    return False


@inner
def _count_sets(atlas: Atlas, states: Floats) -> float:
    free, slots = _count(states, plain_int(OPEN)), atlas.max_coals - _count(states, plain_int(FORCED))
    count = ways = 1.0
    for size in range(slots):
        ways *= (free - size) / (size + 1)
        count += ways
    return count


@inner
def _coal_to_split(atlas: Atlas, workspace: Workspace) -> int:
    """One that the point has under its least share, or else most of. There is always an open coal."""
    states, chosen, best = workspace.region.states, 0, 0.0
    while states[chosen] != OPEN:
        chosen += 1
    slot = 0
    while workspace.ids[slot] >= 0:
        coal, share = workspace.ids[slot], workspace.shares[slot]
        score = share + max(min(share, atlas.least_shares[coal] - share), 0.0) / atlas.least_shares[coal]
        if states[coal] == OPEN and score > best:
            chosen, best = coal, score
        slot += 1
    return chosen


@inner
def _copy(source: Floats, target: Floats) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@inner
def _split(atlas: Atlas, workspace: Workspace, first: Floats, second: Floats) -> None:
    region, (number, _) = workspace.region, _worst_goal(atlas, workspace, plain_int(0))
    coordinate, under, over = (-1, 0.0, 0.0) if number < 0 else where_to_split(atlas, workspace, atlas.goals[number])
    if coordinate >= 0:
        high = region.box[HIGH, coordinate]
        region.box[HIGH, coordinate] = under
        _copy(region.whole, first)
        region.box[LOW, coordinate], region.box[HIGH, coordinate] = over, high
    else:
        coal = _coal_to_split(atlas, workspace)
        region.states[coal] = BARRED
        _copy(region.whole, first)
        region.states[coal] = FORCED
    _copy(region.whole, second)


@kernel
def split_regions(atlas: Atlas, workspace: Workspace, parents: Floats, children: Floats) -> tuple[int, int, bool]:
    """Drop or split each parent in turn, but stop at one with few sets, and leave it in the workspace.

    Returns the parents dealt with, the children made, and whether it stopped so.
    """
    made = 0
    for turn in range(len(parents)):
        _copy(parents[turn], workspace.region.whole)
        if not _settle(atlas, workspace):
            continue
        if _count_sets(atlas, workspace.region.states) <= atlas.few_sets:
            return turn + 1, made, True
        _split(atlas, workspace, children[made], children[made + 1])
        made += 2
    return len(parents), made, False
