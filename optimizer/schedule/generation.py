"""Column generation: a linear master prices the stock, and the single-blend engine finds blends at those prices."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuels.ratio import Floats
from optimizer.clock import Effort
from optimizer.schedule.horizon import Horizon, Variant
from optimizer.schedule.master import Aim, Choice, Master
from optimizer.schedule.pool import Pool
from optimizer.schedule.tally import Tally, tally

CONVERGED = 2e-4  # between the linear master and the proven bound
GOOD_ENOUGH = 3e-3  # between a schedule and the bound; closer is not worth minutes of solving
SCAN_ROUNDS = 12
COLUMNS = 2500  # offered to the integer master
LISTABLE_SETS, LISTABLE_BLENDS = 3000, 3000
QUICK_SECONDS = 3.0
PROVEN_SHORT = 1e-4  # tonnes


class Generation:
    """`bound` is true for the aim, and `best` is the best schedule found. `exact` means that they meet."""

    def __init__(self, horizon: Horizon, pools: dict[Variant, Pool], aim: Aim, effort: Effort) -> None:
        self.horizon, self.pools, self.aim, self.effort = horizon, pools, aim, effort
        self.groups = horizon.groups
        self.own = [pools[group.first.variant] for group in self.groups]
        self.columns = [
            [0] if g.first.fixed is None else pool.add(g.first.fixed).tolist()
            for g, pool in zip(self.groups, self.own, strict=True)
        ]
        self.free = [number for number, group in enumerate(self.groups) if group.first.fixed is None]
        self.heat = np.array([group.first.heat for group in self.groups])
        self.bound, self.exact, self.needs_shortage = -np.inf, False, False
        self.best: Tally | None = None
        self.prices = self.bound_prices = self._prices(np.zeros(len(horizon.rows)))
        self.floors = np.full(len(self.groups), -np.inf)  # of priced cost per GJ, at `bound_prices`
        self.counts_changes = bool(horizon.change_cost * aim.weight) or horizon.max_changes is not None

    def value(self, found: Tally | None) -> float:
        if found is None:
            return np.inf
        return self.aim.weight * found.cost + (self.aim.penalty or 0.0) * sum(found.short.values())

    def offer(self, choice: Choice) -> None:
        found, cap = tally(self.horizon, self.pools, choice), self.horizon.max_changes
        gain = self.value(self.best) - self.value(found)
        tied = self.best is not None and abs(gain) <= 1e-9 * abs(self.value(found))
        allowed = (cap is None or found.changes <= cap) and not (found.short and self.best and not self.best.short)
        if allowed and (found.changes < self.best.changes if tied and self.best else gain > 0):
            self.best = found

    def _prices(self, duals: Floats) -> Floats:
        """[group, cost and resources]."""
        horizon, periods = self.horizon, [group.first.period for group in self.groups]
        resources = (horizon.when[:, periods].T * duals) @ horizon.what - self.aim.weight * horizon.credit
        return np.column_stack([np.full(len(periods), self.aim.weight), resources])

    def _distinct(self, prices: Floats) -> Iterator[list[int]]:
        """Free groups with the same rules and prices, which need pricing only once."""
        alike: dict[tuple[int, bytes], list[int]] = {}
        for number in self.free:
            alike.setdefault((id(self.own[number]), prices[number].tobytes()), []).append(number)
        yield from alike.values()

    def _relax(self) -> tuple[float, Floats]:
        """The linear master over all known blends: its value and its rows' prices."""
        while True:
            master = Master(self.horizon, self.pools, self.columns, self.aim, whole=False)
            answer = master.solve(self.effort)
            duals, levels = master.duals(answer) if answer.optimal else (np.zeros(len(self.horizon.rows)), np.zeros(0))
            self.prices, grew = self._prices(duals), False
            self.needs_shortage = master.shortage(answer) > 1e-6
            for number in self.free if answer.optimal else ():
                priced = self.heat[number] * (self.own[number].table @ self.prices[number])
                better = [
                    n
                    for n in np.argsort(priced)[:4].tolist()
                    if priced[n] < levels[number] - 1e-7 * abs(levels[number]) - 1e-7
                ]
                new = [blend for blend in better if blend not in self.columns[number]]
                self.columns[number] += new
                grew |= bool(new)
            if not grew or self.effort.left <= 0:
                return answer.bound + self.aim.weight * self.horizon.fixed_cost, duals

    def _prove(self, duals: Floats, effort: Effort) -> None:
        """Any prices give a Lagrangian bound, as long as each group's least priced cost is a true bound."""
        gases = len(self.own[0].variant.gases)
        modelled = [n - gases for n in range(gases) if any(pool.variant.gases[n].quantity.model for pool in self.own)]
        for gas in sorted(modelled, key=lambda gas: (duals * self.horizon.caps) @ self.horizon.what[:, gas])[:-1]:
            duals = duals * (self.horizon.what[:, gas] == 0)  # the engine takes one model in an objective
        prices = self._prices(duals)
        floors = np.array(
            [pool.table[own[0]] @ price for pool, own, price in zip(self.own, self.columns, prices, strict=True)]
        )
        distinct = list(self._distinct(prices))
        for done, numbers in enumerate(distinct):
            effort.tell("Proving a bound on the schedule", done / len(distinct))
            floors[numbers] = self.own[numbers[0]].price(
                prices[numbers[0]], effort.part(min(1, 2 / (len(distinct) - done))).quiet()
            )
        sizes = np.array([group.size for group in self.groups])
        bound = (sizes * self.heat) @ floors - duals @ self.horizon.caps + self.aim.weight * self.horizon.fixed_cost
        if bound > self.bound:
            self.bound, self.bound_prices, self.floors = float(bound), prices, floors

    def converge(self, effort: Effort) -> None:
        value, duals = self._relax()
        while True:
            for _ in range(SCAN_ROUNDS):
                effort.tell("Finding blends for the schedule")
                for numbers in self._distinct(self.prices) if effort.left > 0 else ():
                    self.own[numbers[0]].scan(self.prices[numbers[0]])
                before, (value, duals) = value, self._relax()
                if before - value <= CONVERGED / 10 * abs(value):
                    break
            self._prove(duals, effort)
            before, (value, duals) = value, self._relax()
            if (
                value - self.bound <= CONVERGED * abs(value) + 1e-7
                or before - value <= 1e-9 * abs(value)
                or effort.left <= 0
            ):
                return

    def _offered(self, extra: list[list[int]], share: bool) -> list[list[int]]:
        """`extra` and the best schedule's blends. With `share`, a pool's blends are offered to all its groups."""
        columns = [set(own) for own in extra]
        for group, own in zip(self.groups, columns, strict=True):
            own.update(self.best.choice[slot] for slot in (group.slots if self.best else ()))  # type: ignore[union-attr]
        shared = {
            pool: set().union(*(own for other, own in zip(self.own, columns, strict=True) if other is pool))
            for pool in set(self.own)
        }
        return [
            sorted(shared[pool] if share else own) if group.first.fixed is None else fixed
            for group, pool, own, fixed in zip(self.groups, self.own, columns, self.columns, strict=True)
        ]

    def _choose(self, columns: list[list[int]], effort: Effort, gap: float) -> bool:
        """Solve the integer master, and return whether its answer is proven for these columns."""
        effort.tell("Choosing the schedule")
        feasible = self.best is not None and not self.best.short
        master = Master(
            self.horizon,
            self.pools,
            columns,
            replace(self.aim, penalty=None) if feasible else self.aim,
            whole=True,
            changes=self.counts_changes,
        )
        answer = master.solve(effort, gap, self.best.choice if self.best else None)
        if answer.values is not None:
            self.offer(master.choice(answer))
        return answer.optimal or answer.infeasible

    @property
    def final_bound(self) -> float:
        return self.value(self.best) if self.exact else min(self.bound, self.value(self.best))

    @property
    def gap(self) -> float:
        value = self.value(self.best)
        return (value - self.bound) / max(abs(value), 1e-3) if np.isfinite(value) else np.inf

    def _cheapest(self, count: int) -> list[list[int]]:
        return [
            np.argsort(pool.table @ prices)[:count].tolist() for pool, prices in zip(self.own, self.prices, strict=True)
        ]

    def _close(self, effort: Effort) -> list[list[int]] | None:
        """Every blend that a schedule at least as good as the best could use, if they are few enough."""
        if not np.isfinite(self.bound) or any(
            pool.variant.problem.rules.coal_sets > LISTABLE_SETS for pool in self.own
        ):
            return None
        levels = self.floors + min(max(self.value(self.best) - self.bound, 0), 1e100) / self.heat
        for numbers in self._distinct(self.bound_prices):
            if not self.own[numbers[0]].collect(
                self.bound_prices[numbers[0]], levels[numbers].max(), LISTABLE_BLENDS, effort
            ):
                return None
        rows = zip(self.own, self.bound_prices, levels, strict=True)
        columns = [
            np.flatnonzero(pool.table @ prices <= level + 1e-7 * abs(level) + 1e-12).tolist()
            for pool, prices, level in rows
        ]
        return self._offered(columns, share=False) if sum(map(len, columns)) <= 4 * COLUMNS else None

    def integerise(self, seeds: list[Choice]) -> None:
        effort, self.exact = self.effort, False

        def quick() -> Effort:
            return replace(effort.part(0.5), time_limit=QUICK_SECONDS).started()

        columns = None
        for seed in seeds:
            self.offer(seed)
        seeded = [[seed[slot] for seed in seeds for slot in group.slots] for group in self.groups]
        each = max(COLUMNS // len(self.groups) // (8 if self.counts_changes else 1), 2)
        loose = GOOD_ENOUGH * (4 if self.counts_changes else 1)
        for count, patient in ((min(each, 30), False), (min(4 * each, 300), True)):
            if effort.left <= 0 or (patient and (self.exact or self.gap <= loose)):
                break
            lists = zip(self._cheapest(count), seeded, self.columns, strict=True)
            known = [[*cheap, *seed, *(() if self.counts_changes else tried)] for cheap, seed, tried in lists]
            allowed = effort.part(0.6) if patient else quick()
            self._choose(self._offered(known, self.counts_changes), allowed, loose * (0.6 if patient else 0.15))
            if not self.aim.weight and self.bound > PROVEN_SHORT and self.best:
                break  # a shortage is certain, and its exact size is not worth the wait
            if columns := self._close(quick()):
                self.exact = self._choose(columns, effort.part(0.5) if patient and self.gap > loose else quick(), 0.0)
        self.exact = self.exact or self.gap <= 1e-7
        if self.best and not self.best.short and self.aim.weight and self.best.changes and effort.left > 0:
            few = (
                columns
                if columns and sum(map(len, columns)) <= COLUMNS / 4
                else self._offered([[] for _ in self.groups], share=True)
            )
            master = Master(self.horizon, self.pools, few, replace(self.aim, penalty=None), whole=True, changes=True)
            most = self.best.cost - self.horizon.fixed_cost + 1e-10 * abs(self.best.cost)
            answer = master.fewest_changes(
                most, replace(quick(), time_limit=QUICK_SECONDS / 2).started(), self.best.choice
            )
            if answer.values is not None:
                self.offer(master.choice(answer))
