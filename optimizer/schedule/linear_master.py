"""The linear master, kept in HiGHS from one solve to the next while blends are added and slots are settled."""

from dataclasses import replace

import numpy as np

from fuels.ratio import Floats
from optimizer.options import OutOfTimeError
from optimizer.schedule.horizon import Requirement
from optimizer.schedule.master import Master

SLOT_COST = 100.0  # in the units that HiGHS sees


class LinearMaster:
    """`pairs` are the groups and blends on offer, and `counts` how many slots each burns in the last answer."""

    def __init__(self, master: Master) -> None:
        self._master = master
        self._solver, costs = master.compile()
        model, places = master.model, master.compiled.places
        self._places = places(model.burns.values())
        # HiGHS's tolerances are absolute. In money, a large penalty would keep its simplex method from ever ending.
        self._unit = float(abs(costs[self._places]).mean()) / SLOT_COST or 1.0
        self._solver.highs.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), costs / self._unit)
        self._solver.set(presolve="off")  # it would drop the basis
        self._slot_rows = places(model.every_slot_burns.values())
        self._total_rows = dict(zip(model.running_total, places(model.running_total.values()), strict=True))
        self.pairs = list(master.pairs)
        self.offered = [set(own) for own in master.columns]
        self.counts = np.zeros(len(self.pairs))
        self.value = np.inf
        self.row_prices = self.slot_prices = np.zeros(0)
        self.shortfalls: dict[Requirement, float] = {}

    def offer(self, group: int, blend: int) -> None:
        master, highs = self._master, self._solver.highs
        cost, use = master.column(group, [blend])
        stage = int(master.horizon.stage_of[master.horizon.groups[group].first.period])
        entries = {self._slot_rows[group]: 1.0}
        for resource in np.flatnonzero(use[0]).tolist():
            if (stage, resource) in self._total_rows:
                entries[self._total_rows[stage, resource]] = use[0, resource]
        self._places.append(highs.getNumCol())
        rows, weights = np.array(list(entries), np.int32), np.array(list(entries.values()))
        highs.addCol(cost[0] / self._unit, 0, np.inf, len(entries), rows, weights)
        self.pairs.append((group, blend))
        self.offered[group].add(blend)

    def restrict(self, least: Floats, most: Floats) -> None:
        """The counts of all pairs."""
        self._solver.highs.changeColsBounds(len(self._places), np.array(self._places, np.int32), least, most)

    def solve(self) -> None:
        master = self._master
        answer = self._solver.minimise(np.zeros(0), master.options)
        if not answer.optimal or answer.values is None:
            raise OutOfTimeError
        self.counts = answer.values[self._places]
        answer = replace(answer, bound=answer.bound * self._unit, duals=answer.duals * self._unit)
        self.value = answer.bound + master.aim.weight * master.horizon.fixed_cost
        self.row_prices, self.slot_prices = master.row_prices(answer), master.slot_prices(answer)
        self.shortfalls = master.shortfalls(answer)
