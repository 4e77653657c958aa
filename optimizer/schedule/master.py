"""The master problem in Pyomo: how often each group of slots burns each known blend."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from fuels.ratio import Floats
from optimizer.clock import Effort
from optimizer.highs import Answer, Solver
from optimizer.modelling import (
    Binary,
    ConcreteModel,
    ConstraintList,
    NonNegativeIntegers,
    NonNegativeReals,
    VarList,
    dot,
)
from optimizer.schedule.horizon import Horizon, Variant
from optimizer.schedule.pool import Pool

Choice = list[int]  # for each slot, a number in its variant's pool


@dataclass(frozen=True)
class Aim:
    """Minimise `weight × cost + penalty × tonnes short`. With no penalty, no shortage is allowed."""

    weight: float
    penalty: float | None


class Master:
    """`columns[group]` lists the blends on offer to it. Only a `whole` master keeps counts whole."""

    def __init__(
        self,
        horizon: Horizon,
        pools: dict[Variant, Pool],
        columns: list[list[int]],
        aim: Aim,
        whole: bool,
        changes: bool = False,
    ) -> None:
        self.horizon, self.pools, self.columns = horizon, pools, columns
        model = self.model = ConcreteModel()
        model.counts = VarList(domain=NonNegativeIntegers if whole else NonNegativeReals)
        model.short = VarList(bounds=(0, None if aim.penalty else 0))
        model.rows, model.groups = ConstraintList(), ConstraintList()
        self.counts = [[model.counts.add() for _ in own] for own in columns]
        short = {fault: model.short.add() for fault in horizon.faults}
        costs, uses = [], []
        for group, own, counts in zip(horizon.groups, columns, self.counts, strict=True):
            table = pools[group.first.variant].table[own] * group.first.heat
            costs.append(table[:, 0] - table[:, 1:] @ horizon.credit)
            uses.append(horizon.when[:, [group.first.period]] * (horizon.what @ table[:, 1:].T))
            model.groups.add(dot(np.ones(len(own)), counts) == group.size)
        flat = [count for counts in self.counts for count in counts]
        for row, weights in zip(horizon.rows, np.hstack(uses), strict=True):
            used = np.flatnonzero(weights)
            model.rows.add(dot([*weights[used], -1], [*(flat[at] for at in used), short[row.fault]]) <= row.cap)

        self.variables = [*flat, *short.values()]
        self.costs = np.concatenate([aim.weight * np.concatenate(costs), np.full(len(short), aim.penalty or 0.0)])
        self.carries: list[dict[bytes, Any]] = [{} for _ in columns]
        if changes:
            self._count_changes(aim)

    def _names(self, group: int) -> list[bytes]:
        return [self.pools[self.horizon.groups[group].first.variant].names[number] for number in self.columns[group]]

    def _count_changes(self, aim: Aim) -> None:
        """Each blend of a group runs in one stretch, and a stretch may carry on into the next group."""
        model, groups = self.model, self.horizon.groups
        model.flags, model.links, model.changes = (
            VarList(domain=Binary),
            ConstraintList(),
            VarList(bounds=(0, self.horizon.max_changes)),
        )
        counts = [dict(zip(self._names(number), own, strict=True)) for number, own in enumerate(self.counts)]
        runs = [{name: model.flags.add() for name in own} for own in counts]
        for number, group in enumerate(groups):
            for name, count in counts[number].items():
                model.links.add(count <= group.size * runs[number][name])
                model.links.add(count >= runs[number][name])
        for before, after in pairwise(range(len(groups))):
            if groups[before].first.boiler != groups[after].first.boiler:
                continue
            carries = self.carries[before] = {name: model.flags.add() for name in runs[before] if name in runs[after]}
            for name, carry in carries.items():
                model.links.add(carry <= runs[before][name])
                model.links.add(carry <= runs[after][name])
                if before and name in self.carries[before - 1]:  # carried in and out, so it fills the group
                    model.links.add(
                        counts[before][name] >= groups[before].size * (carry + self.carries[before - 1][name] - 1)
                    )
            if carries:
                model.links.add(sum(carries.values()) <= 1)
        stretches, carried = ([flag for own in flags for flag in own.values()] for flags in (runs, self.carries))
        total, boilers = model.changes.add(), len({group.first.boiler for group in groups})
        model.links.add(dot([1] * len(stretches) + [-1] * (len(carried) + 1), [*stretches, *carried, total]) == boilers)
        self.variables.append(total)
        self.costs = np.append(self.costs, aim.weight * self.horizon.change_cost)

    def solve(
        self, effort: Effort, gap: float = 0.0, start: Choice | None = None, costs: Floats | None = None
    ) -> Answer:
        self.solver = Solver(self.model)
        self.solver.set(mip_rel_gap=gap, mip_abs_gap=1e-6, mip_feasibility_tolerance=1e-8)
        hint = None
        if start is not None:
            groups = zip(self.horizon.groups, self.columns, strict=True)
            hint = np.array(
                [sum(start[slot] == number for slot in group.slots) for group, own in groups for number in own], float
            )
        return self.solver.minimise(
            self.solver.columns(self.variables), self.costs if costs is None else costs, effort, hint
        )

    def fewest_changes(self, most_cost: float, effort: Effort, start: Choice) -> Answer:
        size = abs(self.costs).max() or 1.0
        self.model.links.add(dot(self.costs / size, self.variables) <= most_cost / size)
        return self.solve(effort, start=start, costs=np.eye(1, len(self.costs), len(self.costs) - 1)[0])

    def duals(self, answer: Answer) -> tuple[Floats, Floats]:
        """The price of each row, and the priced cost of one slot of each group."""
        rows, groups = (answer.duals[self.solver.rows(own.values())] for own in (self.model.rows, self.model.groups))
        return np.maximum(-rows, 0), groups

    def shortage(self, answer: Answer) -> float:
        return (
            0.0 if answer.values is None else float(answer.values[self.solver.columns(self.model.short.values())].sum())
        )

    def choice(self, answer: Answer) -> Choice:
        """Blends in stretches, ordered so that a stretch runs on across groups where it can."""
        assert answer.values is not None
        values, groups, choice = answer.values, self.horizon.groups, [0] * len(self.horizon.slots)
        counts = [np.rint(values[self.solver.columns(own)]).astype(int).tolist() for own in self.counts]
        used = [
            {
                name: (own, count)
                for name, own, count in zip(self._names(g), self.columns[g], counts[g], strict=True)
                if count
            }
            for g in range(len(groups))
        ]
        previous = None
        for number, group in enumerate(groups):
            carried = [
                name for name, carry in self.carries[number].items() if values[self.solver.columns([carry])[0]] > 0.5
            ]
            onward = (
                carried
                or [
                    name
                    for name in used[number]
                    if name != previous and number + 1 < len(groups) and name in used[number + 1]
                ][:1]
            )
            order = sorted(used[number], key=lambda name: (name in onward, name != previous))
            stretch = [used[number][name][0] for name in order for _ in range(used[number][name][1])]
            for slot, blend in zip(group.slots, stretch, strict=True):
                choice[slot] = blend
            previous = order[-1]
        return choice
