"""A bound that counts changes of blend.

At the bound's prices a boiler's cheapest path is made of stretches, each with one blend that the stock must carry all
the way. A stretch costs at least its slots' floors, and the engine is asked for its excess over them only when it
lies on the cheapest path.
"""

from itertools import groupby

import numpy as np

from fuels.ratio import Floats
from optimizer.options import SolverOptions
from optimizer.schedule.generation import Generation

MOST_SLOTS = 400


class _Boiler:
    """`excess[first, stop]` is a bound on the excess of a stretch, and on that of any that holds it."""

    def __init__(self, generation: Generation, groups: list[int]) -> None:
        self.generation = generation
        self.groups = groups  # of each slot
        self.excess = np.zeros((len(groups) + 1, len(groups) + 1))
        self.asked: set[tuple[int, int]] = set()

    def cheapest_path(self) -> tuple[float, list[tuple[int, int]]]:
        """Its excess and change costs, and its stretches."""
        horizon, slots = self.generation.horizon, len(self.groups)
        most = slots if horizon.max_changes is None else min(horizon.max_changes + 1, slots)
        steps = np.where(np.triu(np.ones(self.excess.shape, bool), 1), self.excess + horizon.change_cost, np.inf)
        costs: list[Floats] = [np.append(-horizon.change_cost, np.full(slots, np.inf))]  # by the number of stretches
        while len(costs) <= most and (len(costs) - 1) * horizon.change_cost < min(own[-1] for own in costs):
            costs.append((costs[-1][:, None] + steps).min(axis=0))
        number, stop, path = int(np.argmin([own[-1] for own in costs])), slots, []
        for earlier in reversed(costs[:number]):
            path.append((first := int((earlier + steps[:, stop]).argmin()), stop))
            stop = first
        return float(costs[number][-1]), path

    def ask(self, first: int, stop: int, options: SolverOptions) -> None:
        """Where the rules change within the stretch, each part may have its own blend."""
        generation, excess = self.generation, 0.0
        horizon, slots = generation.horizon, self._slots[first:stop]
        for pool, members in groupby(
            zip(self.groups[first:stop], slots, strict=True), lambda own: generation.pool_of[own[0]]
        ):
            groups, numbers = map(list, zip(*members, strict=True))
            if set(groups) <= set(generation.free) and len(groups) > 1:
                heat, room = generation.heat[groups], horizon.room([horizon.slots[at] for at in numbers], horizon.caps)
                least = heat.sum() * pool.price(heat @ generation.bound_prices[groups] / heat.sum(), room, options)
                excess += max(least - heat @ generation.floors[groups], 0.0)
        self.asked.add((first, stop))
        self.excess[: first + 1, stop:] = np.maximum(self.excess[: first + 1, stop:], min(excess, 1e30))

    @property
    def _slots(self) -> list[int]:
        return [slot for group in dict.fromkeys(self.groups) for slot in self.generation.horizon.groups[group].slots]


def bound_with_changes(generation: Generation, options: SolverOptions) -> float:
    """It also adds to the pools the blends that suit long stretches."""
    horizon = generation.horizon
    own = [(number, group) for number, group in enumerate(horizon.groups) if not group.first.is_ahead]
    boilers = [
        _Boiler(generation, [number for number, group in members for _ in group.slots])
        for _, members in groupby(own, lambda pair: pair[1].first.boiler)
    ]
    if not np.isfinite(generation.bound) or any(len(boiler.groups) > MOST_SLOTS for boiler in boilers):
        return generation.bound
    while True:
        paths = [boiler.cheapest_path() for boiler in boilers]
        unasked = [
            (boiler, stretch)
            for boiler, (_, path) in zip(boilers, paths, strict=True)
            for stretch in path
            if stretch not in boiler.asked
        ]
        if not unasked or options.expired:
            return generation.bound + sum(cost for cost, _ in paths)
        for boiler, stretch in unasked:
            boiler.ask(*stretch, options.quiet())
