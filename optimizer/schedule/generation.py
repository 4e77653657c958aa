"""Column generation: a linear master prices the stock, and the single-blend engine finds blends at those prices."""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

import numpy as np

from fuels.ratio import Floats
from optimizer.options import Activity, OutOfTimeError, SolverOptions
from optimizer.schedule.horizon import Horizon, Requirement, Variant
from optimizer.schedule.linear_master import LinearMaster
from optimizer.schedule.master import Aim, Master, arranged
from optimizer.schedule.pool import Pool
from optimizer.schedule.tally import Choice

CONVERGED = 5e-5  # between the linear master and the proven bound
SCAN_ROUNDS = 8
NEW_COLUMNS = 4  # for each group, in each round

logger = logging.getLogger("coalblend.schedule")


class Generation:
    """Grows the pools until the linear master meets a proven bound on the aim.

    `prices[group]` are the master's last, and `bound_prices` those that gave the bound. At these, no blend of a
    group has a priced cost per GJ under its `floors` entry. A blend must fit its group's `room`: the most of each
    resource that one slot could use, for each unit of its heat. The linear master would not see to that by itself.
    """

    def __init__(self, horizon: Horizon, pools: dict[Variant, Pool], aim: Aim, options: SolverOptions) -> None:
        self.horizon = horizon
        self.pools = pools
        self.aim = aim
        self.options = options
        groups = horizon.groups
        self.pool_of = [pools[group.first.variant] for group in groups]
        self.free = [number for number, group in enumerate(groups) if group.first.fixed is None]
        self.heat = np.array([group.first.heat for group in groups])
        self.bound = -np.inf
        self.prices = self.bound_prices = self._prices(np.zeros(len(horizon.rows)))
        self.floors = np.full(len(groups), -np.inf)
        self.room = self.room_within(horizon.caps)
        self._find_blends_that_fit(options.part(0.1).quiet())
        self.first_blends = [
            pool.cheapest(prices, room, 1) or [0] if group.first.fixed is None else pool.add(group.first.fixed).tolist()
            for group, pool, prices, room in zip(groups, self.pool_of, self.prices, self.room, strict=True)
        ]
        self.shortfalls: dict[Requirement, float] = {}  # of the linear master
        self._turn = 0
        self._began = time.monotonic()

    def _find_blends_that_fit(self, options: SolverOptions) -> None:
        """Otherwise the master would start with one that does not, and go on mixing it with the others."""
        for first, *_ in self.alike(self.prices):
            pool, prices, room = self.pool_of[first], self.prices[first], self.room[first]
            if not (options.expired or pool.cheapest(prices, room, 1)):
                pool.price(prices, room, options)

    @cached_property
    def master(self) -> LinearMaster:
        return LinearMaster(Master(self.horizon, self.pools, self.first_blends, self.aim, self.options))

    @property
    def seconds(self) -> float:
        """Since it began."""
        return time.monotonic() - self._began

    def room_within(self, slack: Floats) -> Floats:
        """[group, resource], if each row has that much left. A search for the least shortage may use more."""
        if not self.aim.weight or self.horizon.is_pooled:
            return np.full(self.prices[:, 1:].shape, np.inf)
        return np.array([self.horizon.room([group.first], slack) for group in self.horizon.groups])

    def _prices(self, duals: Floats) -> Floats:
        """[group, cost and resources]."""
        horizon, periods = self.horizon, [group.first.period for group in self.horizon.groups]
        weights = self.aim.weight * np.array([not group.first.is_ahead for group in horizon.groups])
        return np.column_stack([weights, horizon.resource_prices(duals)[periods] - np.outer(weights, horizon.credit)])

    def alike(self, prices: Floats, groups: Iterable[int] | None = None) -> list[list[int]]:
        """Free groups with the same rules, prices and room, which need pricing only once."""
        alike: dict[tuple[int, bytes, bytes], list[int]] = {}
        for number in self.free if groups is None else groups:
            pool = self.pool_of[number]
            key = id(pool), prices[number].tobytes(), pool.binding(self.room[number]).tobytes()
            alike.setdefault(key, []).append(number)
        return list(alike.values())

    def solve_master(self, groups: list[int] | None = None) -> None:
        """The linear master over all known blends. Only these groups are offered new ones."""
        master = self.master
        while True:
            master.solve()
            self.prices, before = self._prices(master.row_prices), len(master.pairs)
            for numbers in self.alike(self.prices, groups):
                pool, prices = self.pool_of[numbers[0]], self.prices[numbers[0]]
                cheapest = pool.cheapest(prices, self.room[numbers[0]], NEW_COLUMNS)
                for number in numbers:
                    level = master.slot_prices[number] - 1e-7 * abs(master.slot_prices[number]) - 1e-7
                    for blend in cheapest:
                        gains = self.heat[number] * (pool.table[blend] @ prices) < level
                        if gains and blend not in master.offered[number]:
                            master.offer(number, blend)
            if len(master.pairs) == before:
                return
            self.options.check_time()

    def rounded(self) -> Choice:
        """The linear master's answer in whole slots, whether or not the stock allows it."""
        groups = np.array([group for group, _ in self.master.pairs])
        order = np.argsort(groups, kind="stable")
        counts = np.zeros(len(order))
        counts[order] = np.diff(np.rint(self.master.counts[order].cumsum()), prepend=0)
        return arranged(self.horizon, self.pool_of, self.master.pairs, counts, {})

    def _with_one_model_priced(self, duals: Floats) -> Floats:
        """The engine takes one model in an objective, so only the dearest modelled gas keeps its price."""
        what, gases = self.horizon.what, len(self.pool_of[0].variant.gases)
        modelled = [at - gases for at in range(gases) if any(not own.gases[at].ratio for own in self.pools)]
        worth = (duals * self.horizon.caps) @ what
        for gas in sorted(modelled, key=lambda gas: worth[gas])[:-1]:
            duals = duals * (what[:, gas] == 0)
        return duals

    def price(self, groups: list[int], options: SolverOptions) -> tuple[Floats, Floats, Floats]:
        """Find each group's best blend. Returns the rows' prices, the groups' prices, and their floors."""
        duals = self._with_one_model_priced(self.master.row_prices)
        prices = self._prices(duals)
        firsts = zip(self.pool_of, self.first_blends, prices, strict=True)
        floors = np.array([pool.table[own[0]] @ price for pool, own, price in firsts])  # right for fixed groups
        distinct = self.alike(prices, groups)
        for done, numbers in enumerate(distinct):
            self.options.check_time()
            options.tell(Activity.BOUNDING_SCHEDULE, done / len(distinct))
            # Even with its share of the time gone, a price gets the moment that its linear bound takes.
            allowed = self.options.within(max(options.seconds_left * min(1, 2 / (len(distinct) - done)), 0.01))
            first = numbers[0]
            floors[numbers] = self.pool_of[first].price(prices[first], self.room[first], allowed.quiet())
        return duals, prices, floors

    def _prove(self, options: SolverOptions) -> None:
        """Any prices give a Lagrangian bound, as long as each group's least priced cost is a true bound."""
        duals, prices, floors = self.price(self.free, options)
        sizes = np.array([group.size for group in self.horizon.groups])
        bound = (sizes * self.heat) @ floors - duals @ self.horizon.caps + self.aim.weight * self.horizon.fixed_cost
        if bound > self.bound:
            self.bound, self.bound_prices, self.floors = float(bound), prices, floors

    def scan(self, options: SolverOptions, groups: list[int] | None = None, rounds: int = SCAN_ROUNDS) -> None:
        """Quick, unproven rounds, for as long as they gain."""
        for _ in range(rounds):
            options.tell(Activity.FINDING_COLUMNS)
            for first, *_ in self.alike(self.prices, groups):
                if not options.expired:
                    self.pool_of[first].scan(self.prices[first], self.room[first])
            before = self.master.value
            self.solve_master(groups)
            if before - self.master.value <= CONVERGED * abs(before):
                return

    def _gains_from_one_price(self, options: SolverOptions) -> bool:
        """While the prices are far off, the blend that is best for one group helps the others too."""
        classes, before = self.alike(self.prices), self.master.value
        if len(classes) < 2:
            return False
        self._turn += 1
        self.price(classes[-self._turn % len(classes)], options)
        self.solve_master()
        return before - self.master.value > CONVERGED * abs(before) + 1e-7

    def converge(self, options: SolverOptions, with_proof: bool = True) -> None:
        """`options` allow part of the time. The bound is still proven after that, at the prices then reached."""
        with suppress(OutOfTimeError):
            self.solve_master()
            self.shortfalls = self.master.shortfalls
            while True:
                self.scan(options)
                self.shortfalls = self.master.shortfalls
                if not (with_proof or self.shortfalls):
                    return
                if not options.expired and self._gains_from_one_price(options):
                    continue
                before, bound_before = self.master.value, self.bound
                self._prove(options)
                self.solve_master()
                value, self.shortfalls = self.master.value, self.master.shortfalls
                logger.debug("linear master %.8g, bound %.8g", value, self.bound)
                has_met = value - self.bound <= CONVERGED * abs(value) + 1e-7
                gain = before - value + self.bound - bound_before
                is_stalled = before - value <= 1e-9 * abs(value) or gain <= CONVERGED / 10 * abs(value)
                if has_met or is_stalled or options.expired:
                    return
