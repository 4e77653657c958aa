"""The integer master's three tasks: a good schedule from a few blends, the best from all rivals, and fewest changes."""

from contextlib import suppress
from dataclasses import replace

from optimizer.options import OutOfTimeError, SolverOptions
from optimizer.schedule.generation import Generation
from optimizer.schedule.incumbent import Incumbent
from optimizer.schedule.master import Aim, Columns, Master
from optimizer.schedule.tally import Choice, Tally

COLUMNS = 2500  # that it is offered, about


class Chooser:
    """Offers each schedule that it finds to `found`."""

    def __init__(self, found: Incumbent, generation: Generation) -> None:
        self.found = found
        self.generation = generation
        self.horizon = found.horizon

    def _with_best(self, extra: Columns, shared: bool = False) -> Columns:
        """`extra` and the best schedule's blends. If `shared`, a pool's blends are offered to all its groups."""
        generation, best = self.generation, self.found.best
        columns = [set(own) for own in extra]
        by_pool: dict[int, set[int]] = {}
        for group, pool, own in zip(self.horizon.groups, generation.pool_of, columns, strict=True):
            own.update([best.choice[slot] for slot in group.slots] if best else ())
            by_pool.setdefault(id(pool), set()).update(own)
        offered = list(generation.first_blends)
        for number in generation.free:
            offered[number] = sorted(by_pool[id(generation.pool_of[number])] if shared else columns[number])
        return offered

    def _master(self, columns: Columns, aim: Aim, options: SolverOptions) -> Master:
        options.check_time()
        master = Master(self.horizon, self.generation.pools, columns, aim, options)
        master.make_integer()
        return master

    def _choose(self, columns: Columns, gap: float, options: SolverOptions) -> float:
        """Returns a bound on the schedules that burn only these blends."""
        found = self.found
        with suppress(OutOfTimeError):
            master = self._master(
                columns, replace(found.aim, penalty=None) if found.is_feasible else found.aim, options
            )
            if found.counts_changes:
                master.count_changes()
            answer = master.solve(gap, found.best.choice if found.best else None)
            if answer.values is not None:
                found.offer(master.choice(answer))
            if not answer.infeasible:
                return answer.bound + found.aim.weight * self.horizon.fixed_cost
            if not found.is_feasible:
                return float("inf")
        return -float("inf")

    def among_promising(self, cheapest: int, tried: list[Choice], gap: float, options: SolverOptions) -> None:
        """For each group, some of the `cheapest` blends at its prices, and those that have been tried."""
        generation, counts_changes, columns = self.generation, self.found.counts_changes, []
        for_each_group = max(COLUMNS // len(self.horizon.groups) // (8 if counts_changes else 1), 2)
        for number, group in enumerate(self.horizon.groups):
            pool, prices, room = generation.pool_of[number], generation.prices[number], generation.room[number]
            own = pool.cheapest(prices, room, min(for_each_group, cheapest))
            own += [choice[slot] for choice in tried for slot in group.slots] + generation.first_blends[number]
            columns.append(own if counts_changes else [*own, *generation.master.offered[number]])
        self._choose(self._with_best(columns, shared=counts_changes), gap, options)

    def among_rivals(self, rivals: Columns, gap: float, options: SolverOptions) -> None:
        """`rivals` are all blends that a schedule as good as the best could burn, so their bound holds for all."""
        found = self.found
        bound = self._choose(self._with_best(rivals), gap, options)
        found.floor = max(found.floor, min(bound, found.value))
        found.exact = found.value <= bound + 1e-9 * abs(found.value) + 1e-5

    def with_fewest_changes(self, best: Tally, rivals: Columns, options: SolverOptions) -> None:
        """Among schedules that cost no more."""
        with suppress(OutOfTimeError):
            master = self._master(self._with_best(rivals), replace(self.found.aim, penalty=None), options)
            master.count_changes()
            master.seek_least([master.model.changes], best.cost)
            answer = master.solve(start=best.choice)
            if answer.values is not None:
                self.found.offer(master.choice(answer))
