"""A schedule recomputed from its blends, so that no solver tolerance decides what it costs or breaks."""

from dataclasses import dataclass

import numpy as np

from fuels.ratio import Floats
from optimizer.schedule.horizon import Horizon, Requirement, Variant
from optimizer.schedule.pool import Pool

Choice = list[int]  # for each slot, a number in its variant's pool


@dataclass(frozen=True)
class Tally:
    """A schedule as recomputed from its blends. `cost` is that of the `fuel` burnt, the changes and the `write_off`."""

    choice: Choice
    use: Floats  # [period, resource]
    cost: float
    fuel: float
    write_off: float
    changes: int
    short: dict[Requirement, float]


def tally(horizon: Horizon, pools: dict[Variant, Pool], choice: Choice) -> Tally:
    totals = np.zeros((len(horizon.available), 1 + len(horizon.credit)))
    changes = 0
    running: dict[int, bytes] = {}  # by boiler
    for slot, blend in zip(horizon.slots, choice, strict=True):
        pool = pools[slot.variant]
        totals[slot.period] += slot.heat * pool.table[blend]
        if not slot.is_ahead:
            changes += running.get(slot.boiler, pool.identities[blend]) != pool.identities[blend]
            running[slot.boiler] = pool.identities[blend]
    use, own = totals[:, 1:], totals[: horizon.planned].sum(axis=0)
    fuel, write_off = float(own[0]), float(horizon.fixed_cost - own[1:] @ horizon.credit)
    cost = fuel + write_off + horizon.change_cost * changes
    return Tally(choice, use, cost, fuel, write_off, changes, horizon.shortfalls(use))
