"""A purely linear schedule, solved as a spreadsheet would: with the tonnes of each coal as the variables."""

from contextlib import suppress

import numpy as np
from pyomo.core import Binary, ConcreteModel, Constraint, ConstraintList, NonNegativeReals, Var

from fuels.ratio import Floats
from optimizer.blends import Blends
from optimizer.highs import Solver
from optimizer.linear import limit_rows
from optimizer.modelling import Compiled, dot
from optimizer.options import OutOfTimeError, SolverOptions
from optimizer.problem import Problem
from optimizer.schedule.horizon import Horizon, Slot
from optimizer.schedule.incumbent import CLOSED_GAP, Incumbent
from optimizer.schedule.linking import add_linking
from optimizer.schedule.tally import Choice

MOST_CHOICES = 3000  # of whether a coal is used in a slot
MANY_ROWS = 10_000  # from which the interior-point method is the quicker


def is_linear_horizon(horizon: Horizon) -> bool:
    def is_linear(problem: Problem) -> bool:
        rules = problem.rules
        return not (rules.steps or rules.feeder_proof) and all(limit.goal.ratio for limit in problem.limits)

    variants = {slot.variant for slot in horizon.slots}
    return all(is_linear(own.problem) and all(gas.ratio for gas in own.gases) for own in variants)


class _Model:
    """`amount[part, coal]` is a part's tonnes of the coal, in tonnes of a slot that burns the poorest coal alone.

    A part is some slots that burn one blend.
    """

    def __init__(self, found: Incumbent, parts: list[list[int]], options: SolverOptions) -> None:
        self.found = found
        self.parts = parts
        self.options = options
        self.model = model = ConcreteModel()
        horizon, aim = found.horizon, found.aim
        self.slots = [horizon.slots[part[0]] for part in parts]
        cells = [(part, coal) for part, slot in enumerate(self.slots) for coal in range(len(slot.variant.sites))]
        model.amount = Var(cells, domain=NonNegativeReals)
        self.amounts = [
            [model.amount[part, coal] for coal in range(len(slot.variant.sites))]
            for part, slot in enumerate(self.slots)
        ]
        model.heat_is_met = Constraint(range(len(parts)))
        model.limits = ConstraintList()
        costs, uses = [], []
        for part, (slot, amounts) in enumerate(zip(self.slots, self.amounts, strict=True)):
            options.check_time()
            heating = slot.variant.heating.top
            table = self._table(slot) * len(parts[part]) * slot.heat / heating.min()
            costs.append(aim.weight * (not slot.is_ahead) * (table[:, 0] - table[:, 1:] @ horizon.credit))
            uses.append((slot.period, amounts, table[:, 1:]))
            model.heat_is_met[part] = dot(heating / heating.min(), amounts) == 1
            for row in self._rows(slot):
                model.limits.add(dot(row, amounts) <= 0)
        add_linking(model, horizon, uses, not aim.weight, options)
        self.costs = np.concatenate(costs)

    def _table(self, slot: Slot) -> Floats:
        """[coal, cost and resources] for a tonne."""
        variant = slot.variant
        table = np.zeros((len(variant.sites), 1 + len(self.found.horizon.credit)))
        table[:, 0] = variant.cost.top
        table[np.arange(len(table)), 1 + variant.sites] = variant.draw
        for number, gas in enumerate(variant.gases, table.shape[1] - len(variant.gases)):
            table[:, number] = gas.ratio.top if gas.ratio else 0.0
        return table

    @staticmethod
    def _rows(slot: Slot) -> Floats:
        """With `row · amounts <= 0`: the limits, and the shares that hold whichever coals are used."""
        problem = slot.variant.problem
        each, low, high = np.eye(len(problem.coals)), problem.rules.low * problem.rules.forced, problem.rules.high
        if slot.fixed is not None:
            high = slot.fixed.dense(len(each))[0]
        shares = [(low[:, None] - each)[low > 0], (each - high[:, None])[high < 1]]
        rows = np.vstack([limit_rows(problem.limits, problem.rules, 0.0), *shares])
        return rows[rows.any(axis=1)]

    def choose_coals(self) -> None:
        """The rules that turn on whether a coal is used."""
        model = self.model
        model.is_used = Var(model.amount.index_set(), domain=Binary)
        model.rules = ConstraintList()
        for part, (slot, amounts) in enumerate(zip(self.slots, self.amounts, strict=True)):
            self.options.check_time()
            rules, used = slot.variant.problem.rules, [model.is_used[part, coal] for coal in range(len(amounts))]
            heating, low = slot.variant.heating.top, rules.span[0]
            for coal, row in enumerate(low[:, None] - np.eye(len(amounts))):
                model.rules.add(amounts[coal] <= heating.min() / heating[coal] * used[coal])
                model.rules.add(dot([*row, low[coal]], [*amounts, used[coal]]) <= low[coal])
            weights, caps = rules.cardinality_table
            for row, cap in zip([np.ones(len(used)), *weights.T], [rules.max_coals, *caps], strict=True):
                if row.any():
                    model.rules.add(dot(row, used) <= cap)

    def solve(self) -> None:
        """Offers the schedule that it finds, if its blends obey all rules."""
        model, found = self.model, self.found
        compiled = Compiled(model, self.options)
        solver, costs = Solver(compiled.program), np.zeros(len(compiled.program.low))
        solver.set(
            mip_rel_gap=self.options.gap or 1e-9, primal_feasibility_tolerance=1e-10, mip_feasibility_tolerance=1e-9
        )
        costs[compiled.places(model.amount.values())] = self.costs
        costs[compiled.places(model.shortfall.values())] = not found.aim.weight
        if not solver.program.integers and len(solver.program.rows) > MANY_ROWS:
            solver.set(solver="ipm")
        if solver.program.integers and found.best:
            self._start_from(found.best.choice, solver, compiled)
        answer = solver.minimise(costs, self.options)
        choice = [-1] * len(found.horizon.slots)
        for part, slot, amounts in zip(self.parts, self.slots, self.amounts, strict=True):
            if answer.values is not None:
                values = answer.values[compiled.places(amounts)]
                blend = Blends.from_dense(values * (values > 1e-9)) if slot.fixed is None else slot.fixed
                for number in found.pools[slot.variant].add(blend).tolist():
                    for at in part:
                        choice[at] = number
        found.offer(choice if min(choice) >= 0 else None)
        bound = np.inf if answer.infeasible else answer.bound + found.aim.weight * found.horizon.fixed_cost
        found.floor = max(found.floor, bound)
        found.exact = found.gap <= CLOSED_GAP

    def _start_from(self, choice: Choice, solver: Solver, compiled: Compiled) -> None:
        """HiGHS finds the best shares of these coals."""
        pools = [self.found.pools[slot.variant] for slot in self.slots]
        used = [pool.blends[at].dense(len(pool.variant.sites))[0] > 0 for pool, at in zip(pools, choice, strict=True)]
        places = np.array(compiled.places(self.model.is_used.values()), np.int32)
        solver.highs.setSolution(len(places), places, np.concatenate(used).astype(float))


def solve_in_tonnes(found: Incumbent, options: SolverOptions) -> None:
    """With one blend for each group. It gives a bound, and is exact if its blends obey the rules on the coals used."""
    with suppress(OutOfTimeError):
        _Model(found, [group.slots for group in found.horizon.groups], options).solve()


def solve_with_coals_chosen(found: Incumbent, options: SolverOptions) -> None:
    """Slot by slot, starting from the coals of the best schedule. It is exact if it ends in time."""
    slots = found.horizon.slots
    if sum(len(slot.variant.sites) for slot in slots) <= MOST_CHOICES:
        with suppress(OutOfTimeError):
            model = _Model(found, [[number] for number in range(len(slots))], options)
            model.choose_coals()
            model.solve()
