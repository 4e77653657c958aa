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
        model.shortfall = Var(range(len(horizon.requirements)), bounds=(0, None if aim.penalty else 0))

        tables = [
            pool.table[own] * group.first.heat
            for pool, own, group in zip(self.pools, columns, horizon.groups, strict=True)
        ]
        table = np.vstack(tables)  # [pair, cost and resources], for one slot
        self._add_resource_limits(table[:, 1:])
        self._add_every_slot_burns()
        counts = np.array([not horizon.groups[group].first.is_ahead for group, _ in self.pairs])
        costs = aim.weight * counts * (table[:, 0] - table[:, 1:] @ horizon.credit)
        self._costs = [(model.burns, costs), (model.shortfall, np.full(len(model.shortfall), aim.penalty or 0.0))]
        self._carried_pairs: list[tuple[int, int]] = []

    def _add_resource_limits(self, uses: Floats) -> None:
        """Stock, reserves, contracts and caps: the horizon's rows, each eased by its requirement's shortfall."""
        horizon, model = self.horizon, self.model
        burns = list(model.burns.values())
        periods = np.array([horizon.groups[group].first.period for group, _ in self.pairs])
        shortfalls = dict(zip(horizon.requirements, model.shortfall.values(), strict=True))

        # Not a Pyomo rule, since Pyomo would log the OutOfTimeError.
        model.resource_limit = Constraint(range(len(horizon.rows)))
        for number, row in enumerate(horizon.rows):
            self.options.check_time()
            weights = horizon.weights(row, periods) * (uses @ row.what)
            used = np.flatnonzero(weights).tolist()
            variables = [*(burns[at] for at in used), shortfalls[row.requirement]]
            model.resource_limit[number] = dot([*weights[used], -1], variables) <= row.cap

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

    def seek_fewest_changes(self, most_cost: float) -> None:
        """Turn the cost into a limit, and the changes into the objective."""
        variables = [variable for component, _ in self._costs for variable in component.values()]
        costs = np.concatenate([own for _, own in self._costs])
        scale = abs(costs).max() or 1.0
        self.model.cost_limit = Constraint(expr=dot(costs / scale, variables) <= most_cost / scale)
        self._costs = [(self.model.changes, np.ones(1))]

    def solve(self, gap: float = 0.0, start: Choice | None = None) -> Answer:
        self._compiled = Compiled(self.model, self.options)
        solver = Solver(self._compiled.program)
        solver.set(mip_rel_gap=gap, mip_abs_gap=1e-6, mip_feasibility_tolerance=1e-8)
        costs = np.zeros(len(solver.program.low))
        for component, own in self._costs:
            costs[self._compiled.places(component.values())] = own
        hint = None
        if start is not None:
            slots = [group.slots for group in self.horizon.groups]
            hint = np.array([sum(start[slot] == blend for slot in slots[group]) for group, blend in self.pairs], float)
        return solver.minimise(costs, self.options, hint)

    def _read(self, numbers: Floats | None, component: Any) -> Floats:
        """A component's part of an answer's values or duals."""
        places = self._compiled.places(component.values())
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

    def choice(self, answer: Answer) -> Choice:
        """Blends in stretches, ordered so that a stretch runs on across groups where it can.

        Otherwise the dearest goes first: the cheap ones use scarce coal, which is best kept in case a ship is late.
        """
        groups = self.horizon.groups
        counts = np.rint(self._read(answer.values, self.model.burns)).astype(int).tolist()
        stretches: list[dict[bytes, list[int]]] = [{} for _ in range(len(groups) + 1)]
        for (group, blend), count in zip(self.pairs, counts, strict=True):
            if count:
                stretches[group][self.pools[group].identities[blend]] = [blend] * count
        carried = self._carried(answer)
        choice = [0] * len(self.horizon.slots)
        previous = None
        for number in range(len(groups)):
            shared = (own for own in stretches[number] if own != previous and own in stretches[number + 1])
            last = carried.get(number) or next(shared, None)
            cost = {own: self.pools[number].table[blends[0], 0] for own, blends in stretches[number].items()}
            order = sorted(cost, key=lambda own: (own == last, own != previous, -cost[own]))
            blends = [blend for own in order for blend in stretches[number][own]]
            for slot, blend in zip(groups[number].slots, blends, strict=True):
                choice[slot] = blend
            previous = order[-1]
        return choice
