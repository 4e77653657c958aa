"""A modelled goal over a region's box: a ratio that lies below it, its value at the point, and where to split."""

import numpy as np

from optimizer.kernels.regions.state import Atlas, Workspace
from surrogates.kernels.bank import HIGH, LOW, SLACK, TREES
from surrogates.kernels.jit import Record, inner, plain_int
from surrogates.kernels.models import model_values
from surrogates.kernels.networks import ROUNDING, network_form
from surrogates.kernels.trees import cut_between, just_under, tree_range

LEAST_EFFECT = 1e-4  # of a goal's spread: a coordinate that moves it less is not split
BALANCE = 4  # the further weight of the half that gains less from a split


@inner
def _tree_range(atlas: Atlas, workspace: Workspace, goal: Record) -> tuple[float, float]:
    notes, box = workspace.scratch.notes, workspace.region.box
    for feature in range(goal.inputs):
        notes[LOW, feature], notes[HIGH, feature] = box[LOW, goal.first + feature], box[HIGH, goal.first + feature]
    return tree_range(atlas.bank, atlas.bank.models[goal.model], workspace.scratch, 1.0, np.inf)


@inner
def _set_inputs(atlas: Atlas, workspace: Workspace, goal: Record) -> None:
    for feature in range(goal.inputs):
        value = 0.0
        for coordinate in range(goal.first, goal.first + goal.inputs):
            value += workspace.point[coordinate] * atlas.axes[coordinate, feature]
        workspace.scratch.rows[0, 0, feature] = value


@inner
def value_at_point(atlas: Atlas, workspace: Workspace, goal: Record) -> float:
    """The point is first moved into the box, which rounding may have left it just outside."""
    point, box, scale = workspace.point, workspace.region.box, goal.first + goal.inputs
    for coordinate in range(goal.first, goal.last):
        point[coordinate] = min(max(point[coordinate], box[LOW, coordinate]), box[HIGH, coordinate])
    _set_inputs(atlas, workspace, goal)
    model_values(atlas.bank, atlas.bank.models[goal.model], workspace.scratch, plain_int(1), workspace.slopes)
    return goal.gain * (point[scale + 1] + point[scale] * workspace.slopes[0]) + goal.shift


@inner
def _enclose_model(atlas: Atlas, workspace: Workspace, goal: Record) -> float:
    """The error about the box's middle, in `point`. Leaves the level and each half-width's effect in `slopes`."""
    model, scratch, slopes = atlas.bank.models[goal.model], workspace.scratch, workspace.slopes
    if model.kind == TREES:
        low, high = _tree_range(atlas, workspace, goal)
        slopes[0] = (low + high) / 2
        for feature in range(goal.inputs):
            slopes[1 + feature] = 0.0
        return (high - low) / 2
    _set_inputs(atlas, workspace, goal)
    for axis in range(goal.inputs):
        radius = workspace.region.box[HIGH, goal.first + axis] - workspace.point[goal.first + axis]
        scratch.notes[SLACK, axis] = 0.0
        for feature in range(goal.inputs):
            scratch.rows[0, 1 + axis, feature] = atlas.axes[goal.first + axis, feature] * radius
    one, single = workspace.one, plain_int(1)
    return network_form(atlas.bank, model, scratch, one[0], single, one, single, slopes, goal.inputs)


@inner
def renew_form(atlas: Atlas, workspace: Workspace, number: int) -> float:
    """Work out the goal's form from the box. Returns the goal's least value on the box."""
    goal, box, point, slopes = atlas.goals[number], workspace.region.box, workspace.point, workspace.slopes
    for coordinate in range(goal.first, goal.last):
        point[coordinate] = (box[LOW, coordinate] + box[HIGH, coordinate]) / 2
    error = reach = _enclose_model(atlas, workspace, goal)

    # scale × model = s₀ model + m₀ (scale - s₀) + (scale - s₀)(model - m₀), about their middles
    middle, scale, offset = slopes[0], goal.first + goal.inputs, goal.first + goal.inputs + 1
    for feature in range(goal.inputs):
        reach += abs(slopes[1 + feature])
        slopes[1 + feature] *= point[scale]
    slopes[1 + goal.inputs] = middle * (box[HIGH, scale] - point[scale])
    slopes[2 + goal.inputs] = box[HIGH, offset] - point[offset]
    level = point[offset] + point[scale] * middle
    error = abs(point[scale]) * error + (box[HIGH, scale] - point[scale]) * reach
    error += ROUNDING * (abs(point[offset]) + abs(point[scale]) * (abs(middle) + reach))

    form, tilt = workspace.region.forms[number], 0.0
    for coal in range(len(form)):
        form[coal] = 0.0
    for coordinate in range(goal.first, offset + 1):
        effect, radius = slopes[1 + coordinate - goal.first], box[HIGH, coordinate] - point[coordinate]
        if effect == 0:
            continue
        slope, skew = goal.gain * effect / radius, atlas.skews[coordinate]
        tilt += abs(effect)
        if skew >= 0:  # another bottom than the form's: linear but for the range of their quotient
            low, high = box[LOW, skew], box[HIGH, skew]
            slope *= 2 * low * high / (low + high)
            error += abs(effect) * (high - low) / (high + low)
        for coal in range(len(form)):
            form[coal] += slope * (atlas.tops[coal, coordinate] - point[coordinate] * atlas.bottoms[coal, coordinate])
    level = goal.gain * level + goal.shift - abs(goal.gain) * error
    for coal in range(len(form)):
        form[coal] += level * atlas.bottoms[coal, goal.first]
    return level - abs(goal.gain) * tilt


@inner
def _split_trees(atlas: Atlas, workspace: Workspace, goal: Record) -> tuple[int, float, float]:
    """Try each input's middle threshold, and take the one that raises the halves' bounds most."""
    box, side = workspace.region.box, int(goal.gain < 0)
    whole = _tree_range(atlas, workspace, goal)[side]
    chosen, best = (-1, 0.0, 0.0), -1.0
    for feature in range(goal.inputs):
        coordinate = goal.first + feature
        low, high = box[LOW, coordinate], box[HIGH, coordinate]
        over = cut_between(atlas.bank, atlas.bank.models[goal.model], feature, low, high)
        if over != over:
            continue
        under = just_under(over)
        box[HIGH, coordinate] = under
        lower_gain = abs(_tree_range(atlas, workspace, goal)[side] - whole)
        box[LOW, coordinate], box[HIGH, coordinate] = over, high
        upper_gain = abs(_tree_range(atlas, workspace, goal)[side] - whole)
        box[LOW, coordinate] = low
        gain = lower_gain + upper_gain + BALANCE * min(lower_gain, upper_gain)
        if gain > best:
            chosen, best = (coordinate, min(under, high), max(over, low)), gain
    return chosen


@inner
def where_to_split(atlas: Atlas, workspace: Workspace, goal: Record) -> tuple[int, float, float]:
    """A coordinate or -1, the top of the lower half, and the bottom of the upper."""
    if atlas.bank.models[goal.model].kind == TREES:
        return _split_trees(atlas, workspace, goal)
    box, chosen, best = workspace.region.box, (-1, 0.0, 0.0), LEAST_EFFECT
    for coordinate in range(goal.first, goal.first + goal.inputs):
        low, high = box[LOW, coordinate], box[HIGH, coordinate]
        if (high - low) * atlas.pulls[coordinate] > best:
            chosen, best = (coordinate, (low + high) / 2, (low + high) / 2), (high - low) * atlas.pulls[coordinate]
    return chosen
