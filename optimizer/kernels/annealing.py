"""Simulated annealing over which known blend each slot of a schedule burns.

Rows may be broken on the way, at their price and a surcharge, which rises for as long as they stay broken. The
cheapest schedule met that breaks none is kept.
"""

from typing import NamedTuple

import numpy as np

from fuels.ratio import Floats, Ints
from surrogates.kernels.jit import Record, inner, kernel

JUMP, SECOND, SWAP = 0.35, 0.55, 0.1  # chances: a blend far from the present one; a second slot; two slots' blends
LOOKS, RISE = 200, 1.07  # at the rows in a run; and of the surcharge of one that is broken
SLACK = 1e-7  # tonnes

SLOT = np.dtype(
    [
        ("heat", "f8"),
        ("weight", "f8"),  # of its cost
        ("period", "i8"),
        ("pool", "i8"),  # -1 where the blend is fixed
        ("ranking", "i8"),
        ("sides", "i8", 2),  # the boiler's slots before and after, between which changes count, or -1
    ]
)
ROW = np.dtype(
    [("first", "i8"), ("last", "i8"), *[(name, "f8") for name in ("last_weight", "price", "surcharge", "excess")]]
)
RUN = np.dtype(
    [
        ("seed", "u8"),  # and then the state of the draws
        ("moves", "i8"),
        ("hot", "f8"),
        ("cold", "f8"),
        ("change_cost", "f8"),
        ("change_penalty", "f8"),  # for each beyond the most
        ("spare_changes", "i8"),
        ("in_stretches", "?"),
        ("cost", "f8"),  # over that of the start
        ("least_cost", "f8"),
        ("broken_rows", "i8"),
        ("steps", "i8"),  # of the move that is being tried
    ]
)


class Landscape(NamedTuple):
    """Blends are numbered across all pools. The terms of resource `k` run from `term_starts[k]` to the next."""

    slots: np.ndarray
    movable: Ints  # slots, as often as they should be drawn
    costs: Floats  # [blend], for each unit of heat
    uses: Floats  # [blend, resource], likewise
    identities: Ints
    nearest: Ints  # [blend, few] of the same pool
    rankings: Ints  # [ranking, many]: blends, cheapest first at a slot's prices
    term_starts: Ints
    term_rows: Ints
    term_weights: Floats


@inner
def _put(land: Landscape, rows: np.ndarray, run: Record, burns: Ints, at: int, blend: int) -> float:
    """Give one slot a blend. Returns the rise in cost and penalties."""
    slot, old = land.slots[at], burns[at]
    burns[at] = blend
    cost = slot.weight * slot.heat * (land.costs[blend] - land.costs[old])
    penalty = -run.change_penalty * max(-run.spare_changes, 0)
    for side in slot.sides:
        if side >= 0:
            beside = land.identities[burns[side]]
            changes = int(beside != land.identities[blend]) - int(beside != land.identities[old])
            cost += run.change_cost * changes
            run.spare_changes -= changes
    penalty += run.change_penalty * max(-run.spare_changes, 0)
    for resource in range(land.uses.shape[1]):
        tonnes = slot.heat * (land.uses[blend, resource] - land.uses[old, resource])
        if tonnes == 0:
            continue
        for term in range(land.term_starts[resource], land.term_starts[resource + 1]):
            row = rows[land.term_rows[term]]
            if row.first <= slot.period <= row.last:
                before = row.excess
                row.excess += tonnes * land.term_weights[term] * (row.last_weight if slot.period == row.last else 1.0)
                penalty += (row.price + row.surcharge) * (max(row.excess, 0.0) - max(before, 0.0))
                run.broken_rows += int(row.excess > SLACK) - int(before > SLACK)
    run.cost += cost
    return cost + penalty


@inner
def _step(land: Landscape, rows: np.ndarray, run: Record, burns: Ints, trail: Ints, at: int, blend: int) -> float:
    """A `_put` that can be undone."""
    trail[run.steps, 0] = at
    trail[run.steps, 1] = burns[at]
    run.steps += 1
    return _put(land, rows, run, burns, at, blend)


@inner
def _chance(run: Record) -> float:
    """Uniform in [0, 1), from the high bits of Knuth's linear congruence."""
    run.seed = run.seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(run.seed >> np.uint64(11)) * 2.0**-53


@inner
def _draw(run: Record, count: int) -> int:
    return int(_chance(run) * count)


@inner
def _another_blend(land: Landscape, run: Record, burns: Ints, at: int, jump: float) -> int:
    slot, chance = land.slots[at], _chance(run)
    side = slot.sides[_draw(run, 2)]
    if run.in_stretches and chance > 0.8 and side >= 0 and land.slots[side].pool == slot.pool:
        return burns[side]
    if chance < jump:
        return land.rankings[slot.ranking, int(land.rankings.shape[1] * _chance(run) ** 3)]
    return land.nearest[burns[at], _draw(run, land.nearest.shape[1])]


@inner
def _change(land: Landscape, rows: np.ndarray, run: Record, burns: Ints, trail: Ints, at: int, blend: int) -> float:
    """Give a slot a blend. Where changes count, so may the rest of its stretch on either side."""
    old = burns[at]
    rise = _step(land, rows, run, burns, trail, at, blend)
    for direction in range(2):
        if run.in_stretches and _chance(run) < 0.8:
            side = land.slots[at].sides[direction]
            while side >= 0 and burns[side] == old and land.slots[side].pool >= 0:
                rise += _step(land, rows, run, burns, trail, side, blend)
                side = land.slots[side].sides[direction]
    return rise


@kernel
def anneal(land: Landscape, rows: np.ndarray, runs: np.ndarray, burns: Ints, trail: Ints, best: Ints) -> None:
    """`burns` is the start, and `rows` hold its excesses. `best` is left alone if every schedule met breaks a row."""
    run = runs[0]
    moves, temperature = 0, run.hot
    between_looks = 1 + run.moves // LOOKS
    cooling = (run.cold / run.hot) ** (1 / run.moves)
    while moves < run.moves:
        run.steps = 0
        one = land.movable[_draw(run, len(land.movable))]
        other = land.movable[_draw(run, len(land.movable))]
        chance, was = _chance(run), burns[one]
        if chance < SWAP and land.slots[one].pool == land.slots[other].pool:
            rise = _step(land, rows, run, burns, trail, one, burns[other])
            rise += _step(land, rows, run, burns, trail, other, was)
        else:
            rise = _change(land, rows, run, burns, trail, one, _another_blend(land, run, burns, one, JUMP))
            if chance > 1 - SECOND:
                rise += _change(land, rows, run, burns, trail, other, _another_blend(land, run, burns, other, 0.0))
        if run.broken_rows == 0 and run.spare_changes >= 0 and run.cost < run.least_cost:
            run.least_cost = run.cost
            for at in range(len(burns)):
                best[at] = burns[at]
        if rise > 20 * temperature or rise > -temperature * np.log(_chance(run)):
            for step in range(run.steps - 1, -1, -1):
                _put(land, rows, run, burns, trail[step, 0], trail[step, 1])
        for _ in range(run.steps):
            moves += 1
            temperature *= cooling
            if moves % between_looks == 0:
                for row in rows:
                    row.surcharge *= RISE if row.excess > SLACK else 1.0
