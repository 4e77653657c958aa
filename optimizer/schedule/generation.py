"""Column generation: a linear master prices the stock, and the single-blend engine finds blends at those prices."""

import logging
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fuels.ratio import Floats
from optimizer.options import Activity, OutOfTimeError, SolverOptions
from optimizer.schedule.horizon import Horizon, Requirement, Variant
from optimizer.schedule.master import Aim, Columns, Master
from optimizer.schedule.pool import Pool

CONVERGED = 2e-4  # between the linear master and the proven bound
SCAN_ROUNDS = 12
NEW_COLUMNS = 4  # for each group, in each round

logger = logging.getLogger("coalblend.schedule")


class Generation:
    """Grows the pools until the linear master meets a proven bound on the aim.

    `prices[group]` are the master's last, and `bound_prices` those that gave the bound. At these, no blend of a
    group has a priced cost per GJ under its `floors` entry.
    """

    def __init__(self, horizon: Horizon, pools: dict[Variant, Pool], aim: Aim, options: SolverOptions) -> None:
        self.horizon = horizon
        self.pools = pools
        self.aim = aim
        self.options = options
        groups = horizon.groups
        self.pool_of = [pools[group.first.variant] for group in groups]
        self.free = [number for number, group in enumerate(groups) if group.first.fixed is None]
        self.columns: Columns = [
            [0] if group.first.fixed is None else pool.add(group.first.fixed).tolist()
            for group, pool in zip(groups, self.pool_of, strict=True)
        ]
        self.heat = np.array([group.first.heat for group in groups])
        self.bound = -np.inf
        self.shortfalls: dict[Requirement, float] = {}  # of the linear master
        self.prices = self.bound_prices = self._prices(np.zeros(len(horizon.rows)))
        self.floors = np.full(len(groups), -np.inf)

    def _prices(self, duals: Floats) -> Floats:
        """[group, cost and resources]."""
        horizon, periods = self.horizon, [group.first.period for group in self.horizon.groups]
        weights = self.aim.weight * np.array([not group.first.is_ahead for group in horizon.groups])
        return np.column_stack([weights, horizon.resource_prices(duals)[periods] - np.outer(weights, horizon.credit)])

    def alike(self, prices: Floats) -> Iterator[list[int]]:
        """Free groups with the same rules and prices, which need pricing only once."""
        alike: dict[tuple[int, bytes], list[int]] = {}
        for number in self.free:
            alike.setdefault((id(self.pool_of[number]), prices[number].tobytes()), []).append(number)
        yield from alike.values()

    def _solve_master(self) -> tuple[float, Floats]:
        """The linear master over all known blends: its value and its rows' prices."""
        while True:
            master = Master(self.horizon, self.pools, self.columns, self.aim, self.options)
            answer = master.solve()
            if not answer.optimal:
                raise OutOfTimeError
            duals = master.row_prices(answer)
            self.prices = self._prices(duals)
            self.shortfalls = master.shortfalls(answer)
            if not self._add_columns(master.slot_prices(answer)):
                return answer.bound + self.aim.weight * self.horizon.fixed_cost, duals

    def _add_columns(self, slot_prices: Floats) -> bool:
        """Offer the master the pools' blends that would improve it. Returns whether there were any."""
        grew = False
        for number in self.free:
            priced = self.heat[number] * (self.pool_of[number].table @ self.prices[number])
            level = slot_prices[number] - 1e-7 * abs(slot_prices[number]) - 1e-7
            cheapest = np.argsort(priced)[:NEW_COLUMNS].tolist()
            new = [blend for blend in cheapest if priced[blend] < level and blend not in self.columns[number]]
            self.columns[number] = self.columns[number] + new
            grew |= bool(new)
        return grew

    def _with_one_model_priced(self, duals: Floats) -> Floats:
        """The engine takes one model in an objective, so only the dearest modelled gas keeps its price."""
        what, gases = self.horizon.what, len(self.pool_of[0].variant.gases)
        modelled = [at - gases for at in range(gases) if any(not own.gases[at].ratio for own in self.pools)]
        worth = (duals * self.horizon.caps) @ what
        for gas in sorted(modelled, key=lambda gas: worth[gas])[:-1]:
            duals = duals * (what[:, gas] == 0)
        return duals

    def _prove(self, duals: Floats, options: SolverOptions) -> None:
        """Any prices give a Lagrangian bound, as long as each group's least priced cost is a true bound."""
        duals = self._with_one_model_priced(duals)
        prices = self._prices(duals)
        firsts = zip(self.pool_of, self.columns, prices, strict=True)
        floors = np.array([pool.table[own[0]] @ price for pool, own, price in firsts])  # right for fixed groups
        distinct = list(self.alike(prices))
        for done, numbers in enumerate(distinct):
            self.options.check_time()
            options.tell(Activity.BOUNDING_SCHEDULE, done / len(distinct))
            # Even with its share of the time gone, a price gets the moment that its linear bound takes.
            share = max(options.seconds_left * min(1, 2 / (len(distinct) - done)), 0.01)
            floors[numbers] = self.pool_of[numbers[0]].price(prices[numbers[0]], self.options.within(share).quiet())
        sizes = np.array([group.size for group in self.horizon.groups])
        bound = (sizes * self.heat) @ floors - duals @ self.horizon.caps + self.aim.weight * self.horizon.fixed_cost
        if bound > self.bound:
            self.bound, self.bound_prices, self.floors = float(bound), prices, floors

    def _scan(self, value: float, duals: Floats, options: SolverOptions) -> tuple[float, Floats]:
        """Quick, unproven rounds, for as long as they gain."""
        for _ in range(SCAN_ROUNDS):
            options.tell(Activity.FINDING_COLUMNS)
            for numbers in self.alike(self.prices):
                if not options.expired:
                    self.pool_of[numbers[0]].scan(self.prices[numbers[0]])
            before = value
            value, duals = self._solve_master()
            if before - value <= CONVERGED / 10 * abs(value):
                break
        return value, duals

    def converge(self, options: SolverOptions) -> None:
        """`options` allow part of the time. The bound is still proven after that, at the prices then reached."""
        with suppress(OutOfTimeError):
            value, duals = self._solve_master()
            while True:
                before, duals = self._scan(value, duals, options)
                self._prove(duals, options)
                value, duals = self._solve_master()
                logger.debug("linear master %.8g, bound %.8g", value, self.bound)
                has_met = value - self.bound <= CONVERGED * abs(value) + 1e-7
                if has_met or before - value <= 1e-9 * abs(value) or options.expired:
                    return
