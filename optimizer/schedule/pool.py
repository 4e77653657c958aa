"""The allowed blends known for one variant, and the three ways to find better ones at given prices."""

from dataclasses import replace

import numpy as np

from fuels.ratio import Floats, Ints, Ratio
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.linear import narrowed, rows_for
from optimizer.options import SolverOptions
from optimizer.problem import Goal, Limit, LimitKind, Problem
from optimizer.quantities import Cover, Mixed, Modelled
from optimizer.schedule.horizon import Variant
from optimizer.schedule.shortlist import Shortlist, tolerance
from optimizer.solve import solve
from optimizer.stages.neighbours import Neighbours
from optimizer.stages.proof import can_prove, prove

PARENTS, SAMPLES, KEPT, SCANS = 8, 1200, 12, 2


def within_stock(problem: Problem, heating: Ratio, allowed: Floats) -> Problem:
    """`allowed` is the tonnes of each coal that may be burnt for each unit of heat."""
    cover = Cover("stock", "", heating, 1 / np.where(allowed > 0, allowed, np.inf))
    problem = problem.with_limits(*problem.limits, Limit(cover, "min", 1.0, LimitKind.STOCK))
    return problem.with_rules(replace(problem.rules, high=problem.rules.high * (allowed > 0)))


def _cheapest(table: Floats, prices: Floats, room: Floats, count: int) -> Ints:
    """The rows that fit, cheapest first."""
    priced, most = table @ prices, room * (1 + 1e-9)
    for looked_at in (8 * count + 64, len(table)):  # most often, enough of the cheapest fit
        rows = np.argpartition(priced, looked_at)[:looked_at] if looked_at < len(table) else np.arange(len(table))
        rows = rows[(table[rows, 1:] <= most).all(axis=1)]
        if len(rows) >= count or looked_at >= len(table):
            break
    return rows[np.lexsort([rows, priced[rows]])[:count]]


class Pool:
    """A price vector holds a weight on cost, then a price for a tonne of each resource.

    A `room` holds the most of each resource that a blend may use, for each unit of heat.
    """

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

    def _coal_room(self, room: Floats) -> Floats:
        """For the variant's coals, and infinite where no blend could fill it."""
        variant = self.variant
        own = room[variant.sites] / variant.draw
        return np.where(own * variant.heating.top.min() >= 1, np.inf, own)

    def _gas_room(self, room: Floats) -> Floats:
        """Infinite where it is far more than the first blend needs. Pricing may leave out any room."""
        gases = slice(len(room) - len(self.variant.gases), None)
        return np.where(room[gases] > 1.5 * self.table[0, 1:][gases], np.inf, room[gases])

    def binding(self, room: Floats) -> Floats:
        """The part of a room that pricing heeds."""
        return np.concatenate([self._coal_room(room), self._gas_room(room)])

    def cheapest(self, prices: Floats, room: Floats, count: int) -> list[int]:
        return _cheapest(self.table, prices, room, count).tolist()

    def scan(self, prices: Floats, room: Floats, kept: int = KEPT) -> None:
        """Quick and unproven: look around the blends that are best at these prices, whether they fit or not."""
        neighbours, own = self._neighbours, self._coal_room(room)
        if np.isfinite(own).any():
            high = np.minimum(self._rules.high, own * self.variant.heating.top.max())
            if not (rules := replace(self._rules, high=high)).usable.any():
                return
            neighbours = Neighbours(rules, self._rows, neighbours.random)
        for _ in range(SCANS):
            fitting = self.cheapest(prices, room, PARENTS)
            parents = self.blends[np.array(fitting + self.cheapest(prices, room + np.inf, PARENTS // 2))]
            blends, table = self.measure(neighbours.around(parents, SAMPLES))
            order = _cheapest(table, prices, room, SAMPLES)
            self.add(blends[order[np.unique(table[order] @ prices, return_index=True)[1][:kept]]])

    def _priced(self, prices: Floats, room: Floats) -> Problem:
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
        problem = variant.problem.aiming_at(
            Goal(replace(modelled, offset=linear) if modelled else Mixed("", "", linear))
        )
        for gas, most in zip(variant.gases, self._gas_room(room).tolist(), strict=True):
            if most < np.inf:
                problem = problem.with_limits(*problem.limits, Limit(gas.quantity, "max", most, LimitKind.STOCK))
        own = self._coal_room(room)
        return within_stock(problem, variant.heating, own) if np.isfinite(own).any() else problem

    def price(self, prices: Floats, room: Floats, options: SolverOptions) -> float:
        """Add the best blend that fits at these prices, and return a true bound on its priced cost."""
        start, problem = self.cheapest(prices, room, 1), self._priced(prices, room)
        if not prices.any() and start:
            return 0.0
        solution = solve(problem, replace(options, gap=None), self.blends[np.array(start, int)])
        self.add(solution.blends)
        return np.inf if solution.status == "infeasible" else solution.bound - 1e-8 * abs(solution.bound)

    def list_cheapest(self, prices: Floats, room: Floats, level: float, most: int, options: SolverOptions) -> float:
        """Add the `most` cheapest blends that fit, up to a priced cost of `level`.

        Returns the priced cost up to which the pool now holds every such blend.
        """
        problem = self._priced(prices, room)
        if not can_prove(problem) or options.method == "search":
            self.scan(prices, room, most // 4)
            return -np.inf
        rows = rows_for(problem, options)
        shortlist = Shortlist(Evaluator(problem), level + 2 * tolerance(level), most)
        proof = prove(shortlist, narrowed(problem, rows), rows, None, options)
        self.add(shortlist.listed())
        return shortlist.cutoff - tolerance(shortlist.cutoff) if proof.complete else -np.inf
