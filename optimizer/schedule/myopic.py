"""Planning one stretch at a time, with no thought for what comes after."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from fuels.ratio import Floats
from optimizer.options import SolverOptions
from optimizer.schedule.horizon import Horizon, Slot, Variant
from optimizer.schedule.pool import Pool, within_stock
from optimizer.schedule.tally import Choice
from optimizer.solve import solve


@dataclass(frozen=True)
class Myopic:
    """Without a `choice`, `stuck` is the first slot that is proven to have no blend, or None if time ran out."""

    choice: Choice | None
    stuck: Slot | None = None


def one_at_a_time(horizon: Horizon, pools: dict[Variant, Pool], length: int, options: SolverOptions) -> Myopic:
    """The cheapest blend that the stock allows for each stretch of `length` periods."""
    slots, coals = horizon.slots, horizon.available.shape[1]
    burnt = np.zeros(coals)
    chosen: dict[int, int] = {}
    last: dict[Variant, tuple[int, Floats]] = {}  # the blend, and what was allowed when it was chosen

    def stretch(number: int) -> tuple[int, int, int, int]:
        slot = slots[number]
        return slot.period // length, slot.boiler, id(slot.variant), id(slot.fixed)

    order = sorted(range(len(slots)), key=lambda number: (*stretch(number)[:2], slots[number].period))
    for _, members in groupby(order, stretch):
        numbers = list(members)
        first = slots[numbers[0]]
        pool = pools[first.variant]
        heats = np.cumsum([slots[number].heat for number in numbers])
        left = horizon.available[[slots[number].period for number in numbers]] - burnt
        allowed = (left * (left > 1e-6) / heats[:, None]).min(axis=0)
        blend, before = last.get(first.variant, (0, -np.ones(coals)))
        # If the last blend still fits and nothing has become easier, it is still the best.
        is_still_best = ((allowed <= before * (1 + 1e-12)) & (pool.table[blend, 1 : 1 + coals] <= allowed)).all()
        if first.fixed is not None:
            blend = int(pool.add(first.fixed)[0])
        elif not is_still_best:
            variant = first.variant
            problem = within_stock(variant.problem, variant.heating, allowed[variant.sites] / variant.draw)
            solution = solve(problem, options, pool.blends)
            if not solution.found or options.expired:
                unplanned = next(slot for number, slot in enumerate(slots) if number not in chosen)
                return Myopic(None, unplanned if solution.status == "infeasible" else None)
            blend = int(pool.add(solution.blends)[0])
            last[first.variant] = blend, allowed
        burnt += heats[-1] * pool.table[blend, 1 : 1 + coals]
        chosen |= dict.fromkeys(numbers, blend)
    return Myopic([chosen[number] for number in range(len(slots))])
