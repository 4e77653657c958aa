"""The master problem in Pyomo: how often each group of slots burns each known blend."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from pyomo.core import Binary, ConcreteModel, Constraint, NonNegativeIntegers, NonNegativeReals, Var

from fuels.ratio import Floats
from optimizer.highs import Answer, Solver
from optimizer.modelling import Compiled, dot
from optimizer.options import SolverOptions
from optimizer.schedule.horizon import Horizon, Requirement, Variant
from optimizer.schedule.linking import add_linking
from optimizer.schedule.pool import Pool
from optimizer.schedule.tally import Choice

Columns = list[list[int]]  # for each group, the blends on offer to it, by their numbers in its pool


@dataclass(frozen=True)
class Aim:
    """Minimise `weight × cost + penalty × tonnes short`. With no penalty, no shortage is allowed."""

    weight: float
    penalty: float | None


class Master:
    """A linear master. `make_integer` and `count_changes` turn it into one that gives a schedule.

    Building and solving raise OutOfTimeError when the options expire.
    """

    def __init__(
        self, horizon: Horizon, pools: dict[Variant, Pool], columns: Columns, aim: Aim, options: SolverOptions
    ) -> None:
        self.horizon = horizon
        self.columns = columns
        self.aim = aim
        self.options = options
        self.pools = [pools[group.first.variant] for group in horizon.groups]
        # A pair is a group and a blend on offer to it.
        self.pairs = [(group, blend) for group, own in enumerate(columns) for blend in own]
        self.model = model = ConcreteModel()
        model.burns = Var(self.pairs, domain=NonNegativeReals)
        costs, uses = [], []
        for number, (group, own) in enumerate(zip(horizon.groups, columns, strict=True)):
            cost, use = self.column(number, own)
            costs.append(cost)
            uses.append((group.first.period, [model.burns[number, blend] for blend in own], use))
        add_linking(model, horizon, uses, aim.penalty is not None, options)
        self._add_every_slot_burns()
        penalties = np.full(len(model.shortfall), aim.penalty or 0.0)
        self._costs = [(model.burns, np.concatenate(costs)), (model.shortfall, penalties)]
        self._carried_pairs: list[tuple[int, int]] = []

    def column(self, group: int, blends: list[int]) -> tuple[Floats, Floats]:
        """For one slot of the group: each blend's cost in the aim, and [blend, resource]."""
        slot = self.horizon.groups[group].first
        table = self.pools[group].table[blends] * slot.heat
        return self.aim.weight * (not slot.is_ahead) * (table[:, 0] - table[:, 1:] @ self.horizon.credit), table[:, 1:]

    def _add_every_slot_burns(self) -> None:
        def rule(model: Any, group: int) -> Any:
            burns = [model.burns[group, blend] for blend in self.columns[group]]
            return dot([1] * len(burns), burns) == self.horizon.groups[group].size

        self.model.every_slot_burns = Constraint(range(len(self.columns)), rule=rule)

    def make_integer(self) -> None:
        self.model.burns.domain = NonNegativeIntegers

    def count_changes(self) -> None:
        """Each blend of a group runs in one stretch, and one stretch may carry on into the boiler's next group."""
        model, groups = self.model, self.horizon.groups
        onward = self._continuations()
        self._carried_pairs = list(onward)
        pairs = [pair for pair in self.pairs if not groups[pair[0]].first.is_ahead]
        model.runs = Var(pairs, domain=Binary)
        model.carries_on = Var(self._carried_pairs, domain=Binary)
        model.changes = Var(bounds=(0, self.horizon.max_changes))
        carried_in = {after: before for before, after in onward.items()}
        carries_of: dict[int, list[Any]] = {}
        for group, blend in onward:
            carries_of.setdefault(group, []).append(model.carries_on[group, blend])

        def fills_group(_: Any, *pair: int) -> Any:
            both = model.carries_on[pair] + model.carries_on[carried_in[pair[0], pair[1]]]
            return model.burns[pair] >= groups[pair[0]].size * (both - 1)

        families = {
            "burns_only_if_it_runs": (pairs, lambda _, *p: model.burns[p] <= groups[p[0]].size * model.runs[p]),
            "runs_only_if_it_burns": (pairs, lambda _, *p: model.burns[p] >= model.runs[p]),
            "carried_from_a_run": (list(onward), lambda _, *p: model.carries_on[p] <= model.runs[p]),
            "carried_into_a_run": (list(onward), lambda _, *p: model.carries_on[p] <= model.runs[onward[p]]),
            "carried_in_and_out_fills_group": ([pair for pair in onward if pair in carried_in], fills_group),
            "one_carry_at_most": (list(carries_of), lambda _, group: sum(carries_of[group]) <= 1),
        }
        for name, (index, rule) in families.items():
            self.options.check_time()
            model.add_component(name, Constraint(index, rule=rule))
        stretches = dot([1] * len(pairs) + [-1] * len(onward), [*model.runs.values(), *model.carries_on.values()])
        boilers = len({group.first.boiler for group in groups if not group.first.is_ahead})
        model.count_of_changes = Constraint(expr=stretches - model.changes == boilers)
        self._costs.append((model.changes, np.array([self.aim.weight * self.horizon.change_cost])))

    def _continuations(self) -> dict[tuple[int, int], tuple[int, int]]:
        """For each pair, the same blend in the boiler's next group, where it is on offer there."""
        onward = {}
        for (group, before), (following, after) in pairwise(enumerate(self.horizon.groups)):
            if before.first.boiler == after.first.boiler and not after.first.is_ahead:
                later = {self.pools[following].identities[blend]: blend for blend in self.columns[following]}
                for blend in self.columns[group]:
                    if (identity := self.pools[group].identities[blend]) in later:
                        onward[group, blend] = following, later[identity]
        return onward

    def seek_least(self, variables: list[Any], most_cost: float) -> None:
        """Turn the cost into a limit, and the sum of these variables into the objective."""
        priced = [variable for component, _ in self._costs for variable in component.values()]
        costs = np.concatenate([own for _, own in self._costs])
        scale = abs(costs).max() or 1.0
        most = most_cost - self.horizon.fixed_cost + 1e-10 * abs(most_cost)
        self.model.cost_limit = Constraint(expr=dot(costs / scale, priced) <= most / scale)
        self._costs = [(dict(enumerate(variables)), np.ones(len(variables)))]

    def compile(self) -> tuple[Solver, Floats]:
        self.compiled = Compiled(self.model, self.options)
        solver = Solver(self.compiled.program)
        costs = np.zeros(len(solver.program.low))
        for component, own in self._costs:
            costs[self.compiled.places(component.values())] = own
        return solver, costs

    def solve(self, gap: float = 0.0, start: Choice | None = None) -> Answer:
        solver, costs = self.compile()
        solver.set(mip_rel_gap=gap, mip_abs_gap=1e-6, mip_feasibility_tolerance=1e-8)
        hint = None
        if start is not None:
            slots = [group.slots for group in self.horizon.groups]
            hint = np.array([sum(start[slot] == blend for slot in slots[group]) for group, blend in self.pairs], float)
        return solver.minimise(costs, self.options, hint)

    def _read(self, numbers: Floats | None, component: Any) -> Floats:
        """A component's part of an answer's values or duals."""
        places = self.compiled.places(component.values())
        return np.zeros(len(places)) if numbers is None else numbers[places]

    def row_prices(self, answer: Answer) -> Floats:
        return np.maximum(-self._read(answer.duals, self.model.resource_limit), 0)

    def slot_prices(self, answer: Answer) -> Floats:
        """The priced cost of one slot of each group. A blend that costs less would improve the master."""
        return self._read(answer.duals, self.model.every_slot_burns)

    def shortfalls(self, answer: Answer) -> dict[Requirement, float]:
        amounts = self._read(answer.values, self.model.shortfall).tolist()
        return {own: amount for own, amount in zip(self.horizon.requirements, amounts, strict=True) if amount > 1e-6}

    def _carried(self, answer: Answer) -> dict[int, bytes]:
        """For each group whose last blend runs on into the next group, that blend."""
        if not self._carried_pairs:
            return {}
        flags = self._read(answer.values, self.model.carries_on)
        chosen = [pair for pair, flag in zip(self._carried_pairs, flags, strict=True) if flag > 0.5]
        return {group: self.pools[group].identities[blend] for group, blend in chosen}

    def counts(self, answer: Answer) -> Floats:
        """The slots that each pair burns."""
        return self._read(answer.values, self.model.burns)

    def choice(self, answer: Answer) -> Choice:
        return arranged(self.horizon, self.pools, self.pairs, self.counts(answer), self._carried(answer))


def arranged(
    horizon: Horizon, pools: list[Pool], pairs: list[tuple[int, int]], counts: Floats, carried: dict[int, bytes]
) -> Choice:
    """Each group's blends in stretches, ordered so that a stretch runs on across groups where it can.

    Otherwise the dearest goes first: the cheap ones use scarce coal, which is best kept in case a ship is late.
    """
    groups = horizon.groups
    stretches: list[dict[bytes, list[int]]] = [{} for _ in range(len(groups) + 1)]
    for (group, blend), count in zip(pairs, np.rint(counts).astype(int).tolist(), strict=True):
        if count:
            stretches[group][pools[group].identities[blend]] = [blend] * count
    choice = [0] * len(horizon.slots)
    previous = None
    for number in range(len(groups)):
        shared = (own for own in stretches[number] if own != previous and own in stretches[number + 1])
        last = carried.get(number) or next(shared, None)
        cost = {own: pools[number].table[blends[0], 0] for own, blends in stretches[number].items()}
        order = sorted(cost, key=lambda own: (own == last, own != previous, -cost[own]))
        blends = [blend for own in order for blend in stretches[number][own]]
        for slot, blend in zip(groups[number].slots, blends, strict=True):
            choice[slot] = blend
        previous = order[-1]
    return choice
