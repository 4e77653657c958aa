"""A quantity over a cell, as a linear form plus an error.

Dividing the corners by the quantity's first denominator makes every ratio with that denominator
linear in them. A ratio with another denominator is linear up to an error of second order in the
cell's width. The results are left in `walk`: `|quantity - form · u| <= radius` for every `u` in the
hull of `scaled`, where `unit · u = 1`.
"""

import numpy as np

from optimizer.kernels.quantities import ENDLESS, MODELLED, RATIO, Pack
from optimizer.kernels.state import Workspace
from surrogates.kernels.arrays import LANES
from surrogates.kernels.bank import HIGH, LOW, SLACK, TREES
from surrogates.kernels.jit import Record, inner, plain_int
from surrogates.kernels.lanes import fma, if_at_most, least, load, magnitude, most, splat, store, total
from surrogates.kernels.networks import ROUNDING, network_form
from surrogates.kernels.trees import tree_range

PADDING = 1e-12  # relative, on the range of a ratio


@inner
def _linearise(pack: Pack, quantity: Record, cell: Record, workspace: Workspace) -> bool:
    """Each ratio's range, form and error, in the scratch. False where one is undefined on the cell."""
    walk, scratch, ids = workspace.walk[0], workspace.scratch, workspace.ids
    for at in range(0, quantity.slots, LANES):
        slot = quantity.first + at
        low, high, lightest, heaviest = splat(np.inf), splat(-np.inf), splat(np.inf), splat(0.0)
        for corner in range(cell.count):
            top = bottom = splat(0.0)
            for coal in range(walk.size):
                top = fma(load(pack.tops, (ids[coal], slot)), walk.scaled[corner, coal], top)
                bottom = fma(load(pack.bottoms, (ids[coal], slot)), walk.scaled[corner, coal], bottom)
            ratio = top / bottom
            low, high = least(low, ratio), most(high, ratio)
            lightest, heaviest = least(lightest, bottom), most(heaviest, bottom)
        middle, padding = (low + high) * 0.5, most(magnitude(low), magnitude(high)) * PADDING
        steep, flat = splat(0.5) / lightest, splat(0.5) / heaviest
        error = (steep - flat) * heaviest * (high - middle)
        store(scratch.notes, (LOW, at), low - padding)
        store(scratch.notes, (HIGH, at), high + padding)
        # An error no larger than rounding would cost a row in every layer; later padding covers it.
        store(scratch.notes, (SLACK, at), if_at_most(error, padding * 1e-2, 0.0, error))
        store(workspace.ratios, (0, at), lightest)
        for coal in range(walk.size):
            tilt = load(pack.tops, (ids[coal], slot)) - middle * load(pack.bottoms, (ids[coal], slot))
            store(scratch.rows, (0, coal, at), fma(tilt, steep + flat, middle * walk.unit[coal]))
    defined = True
    for at in range(quantity.slots):
        defined &= workspace.ratios[0, at] > 0
    return defined


@inner
def form_range(walk: Record, count: int) -> tuple[float, float, int]:
    """The least and greatest value of `walk.form`, and the corner of the least."""
    low, high, lowest = np.inf, -np.inf, 0
    for corner in range(count):
        value = total(load(walk.scaled, (corner, 0)) * load(walk.form, 0))
        lowest = corner if value < low else lowest
        low, high = min(low, value), max(high, value)
    return low, high, lowest


@inner
def enclose(pack: Pack, quantity: Record, cell: Record, workspace: Workspace, gain: float, ceiling: float) -> float:
    """The radius, or NaN if the quantity is undefined on the cell. For RATIO, PRODUCT and MODELLED.

    It is drawn only as tight as is of use in showing `gain × quantity > ceiling`.
    """
    walk, scratch, ids = workspace.walk[0], workspace.scratch, workspace.ids
    for coal in range(walk.size):
        walk.unit[coal] = pack.bottoms[ids[coal], quantity.first]
        walk.form[coal] = pack.tops[ids[coal], quantity.first]
    for corner in range(cell.count):
        shares = load(cell.corners, (corner, 0))
        weight = total(shares * load(walk.unit, 0))
        if not weight > 0:
            return np.nan
        store(walk.scaled, (corner, 0), shares * (1 / weight))
    if quantity.kind == RATIO:
        walk.least, walk.most = -np.inf, np.inf
        return 0.0
    if not _linearise(pack, quantity, cell, workspace):
        return np.nan

    # Both other kinds are `offset + scale × core`. A model overwrites the scratch, so the rest is noted first.
    notes, scale, offset = scratch.notes, quantity.inputs, quantity.inputs + 1
    has_offset = quantity.kind == MODELLED
    offset_error = notes[SLACK, offset] if has_offset else 0.0
    offset_low, offset_high = (notes[LOW, offset], notes[HIGH, offset]) if has_offset else (0.0, 0.0)
    scale_error = notes[SLACK, scale]
    scale_middle = (notes[LOW, scale] + notes[HIGH, scale]) / 2
    scale_radius = notes[HIGH, scale] - scale_middle
    for coal in range(walk.size):
        walk.plane[coal] = scratch.rows[0, coal, offset] if has_offset else 0.0
        walk.point[coal] = scratch.rows[0, coal, scale]
    if quantity.kind == MODELLED:
        level = (ceiling - min(gain * offset_low, gain * offset_high)) / abs(gain)
        level /= abs(scale_middle) - np.copysign(scale_radius, level)
        radius, low, high = _enclose_model(pack, quantity, cell, workspace, gain * scale_middle, level)
    else:  # the first factor's form is exact, and already in place
        radius, low, high = 0.0, notes[LOW, 0], notes[HIGH, 0]

    middle = (low + high) / 2
    reach = abs(scale_middle) * (high - middle) + scale_radius * max(abs(low), abs(high))
    walk.least, walk.most = offset_low + scale_middle * middle - reach, offset_high + scale_middle * middle + reach

    # scale × core = s₀ core + c₀ (scale - s₀) + (scale - s₀)(core - c₀), about their middles
    tilt = load(walk.point, 0) - load(walk.unit, 0) * scale_middle
    store(walk.form, 0, load(walk.plane, 0) + load(walk.form, 0) * scale_middle + tilt * middle)
    return offset_error + abs(scale_middle) * radius + abs(middle) * scale_error + scale_radius * (high - middle)


@inner
def _enclose_model(
    pack: Pack, quantity: Record, cell: Record, workspace: Workspace, sign: float, level: float
) -> tuple[float, float, float]:
    """Leaves the model's own form in the walk, and returns its radius and its range."""
    walk, scratch, model = workspace.walk[0], workspace.scratch, pack.bank.models[quantity.model]
    if model.kind == TREES:
        low, high = tree_range(pack.bank, model, scratch, sign, level)
        radius = (high - low) / 2
        store(walk.form, 0, load(walk.unit, 0) * (low + radius))
        return radius, low, high
    radius = network_form(
        pack.bank, model, scratch, walk.unit, walk.size, walk.scaled, cell.count, walk.form, plain_int(0)
    )
    low, high, _ = form_range(walk, cell.count)
    radius += ROUNDING * (max(abs(low), abs(high)) + radius)
    return radius, max(low - radius, scratch.notes[LOW, 0]), min(high + radius, scratch.notes[HIGH, 0])


@inner
def spread_range(pack: Pack, quantity: Record, cell: Record, workspace: Workspace, steps: int) -> tuple[float, float]:
    """Each term by its own range. That is loose by a part of the margin, which is itself small beside the value."""
    walk, first = workspace.walk[0], quantity.first
    feeder, surest = 0.0, np.inf
    for coal in range(walk.size):
        number = workspace.ids[coal]
        walk.unit[coal], walk.form[coal] = pack.bottoms[number, first], pack.tops[number, first + 3]
        walk.plane[coal] = pack.tops[number, first + 2]
        feeder += pack.bottoms[number, first + 3]
    always, ever = True, False  # lignitic
    for corner in range(cell.count):
        terms = load(cell.corners, (corner, 0)) * load(walk.plane, 0)
        test, padding = total(terms), PADDING * total(magnitude(terms))
        always &= test > padding
        ever |= test > -padding
    for coal in range(walk.size):
        one = pack.tops[workspace.ids[coal], first + always]
        other = pack.tops[workspace.ids[coal], first + ever]
        walk.plane[coal], walk.point[coal] = min(one, other), max(one, other)
        if walk.unit[coal] > 0:
            surest = min(surest, walk.plane[coal] / walk.unit[coal] + min(walk.form[coal], 0.0))

    low, high, lightest, heaviest = np.inf, 0.0, np.inf, 0.0
    least_parts, most_parts = splat(1.0), splat(0.0)
    for corner in range(cell.count):
        shares = most(load(cell.corners, (corner, 0)), 0.0)
        weight = total(shares * load(walk.unit, 0))
        if not weight > 0:
            return 0.0, np.inf
        parts = shares * load(walk.unit, 0) * (1 / weight)
        least_parts, most_parts = least(least_parts, parts), most(most_parts, parts)
        low = min(low, total(shares * load(walk.plane, 0)) / weight)
        high = max(high, total(shares * load(walk.point, 0)) / weight)
        lightest, heaviest = min(lightest, weight / steps), max(heaviest, weight / steps)
    small, large = least_parts * least_parts * load(walk.form, 0), most_parts * most_parts * load(walk.form, 0)
    low = max(low + total(least(small, large)), surest, 0.0) + feeder / (heaviest * heaviest)
    high = max(high + total(most(small, large)), 0.0) + feeder / (lightest * lightest)
    return np.sqrt(low) * (1 - 1e-6), np.sqrt(high) * (1 + 1e-6)


@inner
def cover_range(pack: Pack, quantity: Record, cell: Record, workspace: Workspace) -> tuple[float, float]:
    """The range of the stock's cover. Leaves heat per tonne in `walk.unit`, and draws in `walk.form`."""
    walk = workspace.walk[0]
    for coal in range(walk.size):
        walk.unit[coal] = pack.tops[workspace.ids[coal], quantity.first]
        walk.form[coal] = pack.tops[workspace.ids[coal], quantity.first + 1]
    shortest = longest = ENDLESS
    for coal in range(walk.size):
        pile_lasts = 0.0
        for corner in range(cell.count):
            heat = total(load(cell.corners, (corner, 0)) * load(walk.unit, 0))
            lasts = heat / (walk.form[coal] * cell.corners[corner, coal])
            shortest, pile_lasts = min(shortest, lasts), max(pile_lasts, lasts)
        longest = min(longest, pile_lasts)
    return shortest, longest
