"""The allowed blends known for one variant, and the three ways to find better ones at given prices."""

from dataclasses import replace

import numpy as np

from fuels.ratio import Floats, Ints, Ratio
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.clock import Effort
from optimizer.cuts import rows_for
from optimizer.evaluator import Evaluator
from optimizer.linear import narrowed
from optimizer.neighbours import Neighbours
from optimizer.problem import Goal, Problem, Quantity
from optimizer.proof import can_prove, prove
from optimizer.schedule.horizon import Variant
from optimizer.solve import solve

PARENTS, SAMPLES, KEPT, SCANS = 8, 1500, 25, 3


class _Collector(Archive):
    """Keeps every allowed blend up to a level, by showing the proof a best blend at that level."""

    def __init__(self, evaluator: Evaluator, level: float, most: int) -> None:
        super().__init__(evaluator)
        self.blends, self.ranks = Blends.from_dense(np.ones(1)), np.array([[level, 1e200]])
        self.found, self.room = [Blends.none()], most

    @property
    def satisfied(self) -> bool:
        return self.room < 0

    def offer(self, blends: Blends) -> bool:
        self.found.append(blends[np.arange(len(blends))])  # a copy, since the proof reuses its arrays
        self.room -= len(blends)
        return False


class Pool:
    """A price vector holds a weight on cost, then a price for a tonne of each resource."""

    def __init__(self, variant: Variant, resources: int, seed: int) -> None:
        self.variant, problem = variant, variant.problem
        self._cost = Quantity("cost", "", variant.cost)
        self.evaluator = Evaluator(problem, [self._cost, *(gas.quantity for gas in variant.gases)])
        self._rows = rows_for(problem)
        self._rules = narrowed(problem, self._rows)
        self._neighbours = Neighbours(self._rules, self._rows, np.random.default_rng(seed))
        self.blends = Blends.none().widened(problem.rules.slots)
        self.table = np.zeros((0, 1 + resources))  # for each GJ: cost, then tonnes of each resource
        self.names = list[bytes]()  # equal for equal blends, in any pool
        self._numbers = dict[bytes, int]()

    def measure(self, blends: Blends) -> tuple[Blends, Floats]:
        """The allowed blends among these, with their rows of the table."""
        blends = blends.tidy()
        scores, variant = self.evaluator(blends), self.variant
        blends, values = (blends[scores.feasible].widened(self.blends.ids.shape[1]), scores.values[scores.feasible])
        table, shares = np.zeros((len(blends), self.table.shape[1])), blends.dense(len(variant.sites))
        table[:, 0] = values[:, self.evaluator.column[self._cost]]
        table[:, 1 + variant.sites] = shares / (shares @ variant.heating.top)[:, None]
        for number, gas in enumerate(variant.gases, table.shape[1] - len(variant.gases)):
            table[:, number] = gas.guard(values[:, self.evaluator.column[gas.quantity]])
        return blends, table

    def add(self, blends: Blends) -> Ints:
        """The numbers of the allowed blends among these."""
        blends, table = self.measure(blends)
        shares = np.zeros((len(blends), self.table.shape[1]))
        shares[:, self.variant.sites] = blends.dense(len(self.variant.sites)).round(10)
        names, new = [row.tobytes() for row in shares], []
        for row, name in enumerate(names):
            if name not in self._numbers:
                self._numbers[name] = len(self.names)
                self.names.append(name)
                new.append(row)
        self.blends, self.table = (
            Blends.joined([self.blends, blends[np.array(new, int)]]),
            np.vstack([self.table, table[new]]),
        )
        return np.array([self._numbers[name] for name in names], int)

    def scan(self, prices: Floats) -> None:
        """Quick and unproven: look around the blends that are best at these prices."""
        for _ in range(SCANS):
            parents = self.blends[np.argsort(self.table @ prices)[:PARENTS]]
            blends, table = self.measure(self._neighbours.around(parents, SAMPLES))
            self.add(blends[np.unique(table @ prices, return_index=True)[1][:KEPT]])

    def _priced(self, prices: Floats) -> Problem:
        """At most one gas with a model may have a price."""
        variant = self.variant
        top = prices[0] * variant.cost.top + prices[1 + variant.sites]
        quantity = Quantity("priced", "", Ratio(top, variant.heating.top))
        for gas, price in zip(variant.gases, prices[len(prices) - len(variant.gases) :], strict=True):
            own, (gain, shift, _) = gas.quantity, gas.terms
            if price and own.model:
                scale = (own.scale or Ratio.constant(1.0, len(top))).times(price * gain)
                quantity = replace(quantity, model=own.model, features=own.features, scale=scale)
            top += price * (shift * variant.heating.top + (0 if own.model else gain * own.offset.top))
        return replace(variant.problem, objectives=(Goal(quantity),))

    def price(self, prices: Floats, effort: Effort) -> float:
        """Add the best blend at these prices, and return a true bound on its priced cost."""
        start = self.blends[np.argsort(self.table @ prices)[:1]]
        problem = self._priced(prices)
        solution = solve(
            problem,
            replace(effort, method="proof") if can_prove(problem) and effort.method == "auto" else effort,
            start,
        )
        self.add(solution.blends)
        return solution.bound - 1e-8 * abs(solution.bound)

    def collect(self, prices: Floats, level: float, most: int, effort: Effort) -> bool:
        """Add every allowed blend with a priced cost up to `level`. False if they are too many to list."""
        problem = self._priced(prices)
        if not can_prove(problem) or effort.method == "search":
            return False
        collector = _Collector(Evaluator(problem), level + 1e-7 * abs(level) + 1e-12, most)
        complete = prove(collector, self._rules, self._rows, None, effort).complete and not collector.satisfied
        if complete:
            self.add(Blends.joined(collector.found))
        return complete
