"""The allowed blends known for one variant, and the three ways to find better ones at given prices."""

from dataclasses import replace

import numpy as np

from fuels.ratio import Floats, Ints, Ratio
from optimizer.archive import Collector
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.linear import narrowed, rows_for
from optimizer.options import SolverOptions
from optimizer.problem import Goal, Problem
from optimizer.quantities import Mixed, Modelled
from optimizer.schedule.horizon import Variant
from optimizer.solve import solve
from optimizer.stages.neighbours import Neighbours
from optimizer.stages.proof import can_prove, prove

PARENTS, SAMPLES, KEPT, SCANS = 8, 1500, 25, 3


class Pool:
    """A price vector holds a weight on cost, then a price for a tonne of each resource."""

    def __init__(self, variant: Variant, resources: int, options: SolverOptions) -> None:
        self.variant = variant
        problem = variant.problem
        self._cost = Mixed("cost", "", variant.cost)
        self.evaluator = Evaluator(problem, [self._cost, *(gas.quantity for gas in variant.gases)])
        self._rows = rows_for(problem, options)
        self._rules = narrowed(problem, self._rows)
        self._neighbours = Neighbours(self._rules, self._rows, np.random.default_rng(options.seed))
        self.blends = Blends.none().widened(problem.rules.slots)
        self.table = np.zeros((0, 1 + resources))  # for each unit of heat: cost, then tonnes of each resource
        self.identities: list[bytes] = []  # equal for equal blends, in any pool
        self._numbers: dict[bytes, int] = {}

    def measure(self, blends: Blends) -> tuple[Blends, Floats]:
        """The allowed blends among these, with their rows of the table."""
        blends = blends.tidy()
        scores, variant = self.evaluator(blends), self.variant
        blends = blends[scores.feasible].widened(self.blends.ids.shape[1])
        values = scores.values[scores.feasible]
        shares = blends.dense(len(variant.sites))
        table = np.zeros((len(blends), self.table.shape[1]))
        table[:, 0] = values[:, self.evaluator.column[self._cost]]
        table[:, 1 + variant.sites] = shares * variant.draw / (shares @ variant.heating.top)[:, None]
        for number, gas in enumerate(variant.gases, table.shape[1] - len(variant.gases)):
            table[:, number] = values[:, self.evaluator.column[gas.quantity]]
        return blends, table

    def add(self, blends: Blends) -> Ints:
        """The numbers of the allowed blends among these."""
        blends, table = self.measure(blends)
        shares = np.zeros((len(blends), self.table.shape[1]))
        shares[:, self.variant.sites] = blends.dense(len(self.variant.sites)).round(10)
        identities = [row.tobytes() for row in shares]
        new = []
        for row, identity in enumerate(identities):
            if identity not in self._numbers:
                self._numbers[identity] = len(self.identities)
                self.identities.append(identity)
                new.append(row)
        self.blends = Blends.joined([self.blends, blends[np.array(new, int)]])
        self.table = np.vstack([self.table, table[new]])
        return np.array([self._numbers[identity] for identity in identities], int)

    def scan(self, prices: Floats) -> None:
        """Quick and unproven: look around the blends that are best at these prices."""
        for _ in range(SCANS):
            parents = self.blends[np.argsort(self.table @ prices)[:PARENTS]]
            blends, table = self.measure(self._neighbours.around(parents, SAMPLES))
            self.add(blends[np.unique(table @ prices, return_index=True)[1][:KEPT]])

    def _priced(self, prices: Floats) -> Problem:
        """At most one gas with a model may have a price."""
        variant = self.variant
        heat = variant.heating.top
        top = prices[0] * variant.cost.top + prices[1 + variant.sites] * variant.draw
        modelled: Modelled | None = None
        for gas, price in zip(variant.gases, prices[len(prices) - len(variant.gases) :], strict=True):
            if gas.ratio:
                top = top + price * gas.ratio.top
            elif price and isinstance(gas.quantity, Modelled):
                top = top + price * gas.quantity.offset.top
                modelled = replace(gas.quantity, scale=gas.quantity.scale.times(price))
        linear = Ratio(top, heat)
        return variant.problem.aiming_at(Goal(replace(modelled, offset=linear) if modelled else Mixed("", "", linear)))

    def price(self, prices: Floats, options: SolverOptions) -> float:
        """Add the best blend at these prices, and return a true bound on its priced cost."""
        if not prices.any():
            return 0.0
        start = self.blends[np.argsort(self.table @ prices)[:1]]
        problem = self._priced(prices)
        if can_prove(problem) and options.method == "auto":  # the pool's best is as good a start as a search's
            options = replace(options, method="proof")
        solution = solve(problem, options, start)
        self.add(solution.blends)
        return solution.bound - 1e-8 * abs(solution.bound)

    def collect(self, prices: Floats, level: float, most: int, options: SolverOptions) -> bool:
        """Add every allowed blend with a priced cost up to `level`. False if they are too many to list."""
        problem = self._priced(prices)
        if not can_prove(problem) or options.method == "search":
            return False
        collector = Collector(Evaluator(problem), cutoff=level + 1e-7 * abs(level) + 1e-12, room=most)
        complete = prove(collector, self._rules, self._rows, None, options).complete and not collector.satisfied
        if complete:
            self.add(Blends.joined(collector.found))
        return complete
