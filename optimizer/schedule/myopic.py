"""Planning one stretch at a time, with no thought for what comes after."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from fuels.ratio import Floats
from optimizer.clock import Effort
from optimizer.problem import Limit, Quantity
from optimizer.schedule.horizon import Horizon, Variant
from optimizer.schedule.pool import Pool
from optimizer.solve import solve


def one_at_a_time(
    horizon: Horizon, pools: dict[Variant, Pool], length: int, effort: Effort
) -> tuple[dict[int, int], bool]:
    """The cheapest blend that the stock allows for each stretch of `length` periods, by slot.

    It stops at the first stretch with no blend, and says whether that is proven.
    """
    slots, coals = horizon.slots, horizon.available.shape[1]
    burnt, chosen = np.zeros(coals), dict[int, int]()
    last: dict[Variant, tuple[int, Floats]] = {}

    def stretch(number: int) -> tuple[int, int, int, int]:
        return (
            slots[number].period // length,
            slots[number].boiler,
            id(slots[number].variant),
            id(slots[number].fixed),
        )

    order = sorted(range(len(slots)), key=lambda number: (*stretch(number)[:2], slots[number].period))
    for _, members in groupby(order, stretch):
        numbers = list(members)
        first, heats = slots[numbers[0]], np.cumsum([slots[number].heat for number in numbers])
        pool, left = (pools[first.variant], horizon.available[[slots[number].period for number in numbers]] - burnt)
        allowed = (left * (left > 1e-6) / heats[:, None]).min(axis=0)  # t/GJ
        blend, before = last.get(first.variant, (0, -np.ones(coals)))
        if first.fixed is not None:
            blend = int(pool.add(first.fixed)[0])
        elif not ((allowed <= before * (1 + 1e-12)) & (pool.table[blend, 1 : 1 + coals] <= allowed)).all():
            # Otherwise the last blend still fits and nothing has become easier, so it is still best.
            problem, own = first.variant.problem, allowed[first.variant.sites]
            stock = Limit(
                Quantity("stock", "", first.variant.heating, draw=1 / np.where(own > 0, own, np.inf)),
                "min",
                1.0,
                "stock",
            )
            problem = replace(problem, limits=(*problem.limits, stock)).with_rules(high=problem.rules.high * (own > 0))
            solution = solve(problem, effort, pool.blends)
            if not len(solution.blends) or effort.left <= 0:
                return chosen, solution.status == "infeasible"
            blend = int(pool.add(solution.blends)[0])
            last[first.variant] = blend, allowed
        burnt += heats[-1] * pool.table[blend, 1 : 1 + coals]
        chosen |= dict.fromkeys(numbers, blend)
    return chosen, True
