"""Why no blend exists: a smallest set of demands that conflict, and the least easing that would work."""

from dataclasses import dataclass, replace

import numpy as np

from fuels.ratio import Floats
from optimizer.blends import Blends
from optimizer.clock import Effort
from optimizer.evaluator import Evaluator
from optimizer.problem import Goal, Limit, Pick, Problem
from optimizer.proof import can_prove
from optimizer.solve import Solution, solve

BISECTIONS = 12


@dataclass(frozen=True, eq=False)
class Demand:
    """Something a planner could give up."""

    name: str
    limits: tuple[Limit, ...] = ()
    pick: Pick | None = None
    forced: int | None = None
    capped: int | None = None
    feeder_proof: bool = False

    def dropped_from(self, problem: Problem) -> Problem:
        rules, coals = problem.rules, np.arange(len(problem.coals))
        return replace(problem, limits=tuple(x for x in problem.limits if x not in self.limits)).with_rules(
            picks=tuple(pick for pick in rules.picks if pick is not self.pick),
            forced=rules.forced & (coals != self.forced),
            low=np.where(coals == self.forced, rules.low.min(), rules.low),
            high=np.where(coals == self.capped, 1.0, rules.high),
            feeder_proof=rules.feeder_proof and not self.feeder_proof,
        )


@dataclass(frozen=True)
class Remedy:
    """Either new levels for some limits, or one demand given up. `blend` then fits."""

    levels: tuple[tuple[Limit, float], ...]
    dropped: Demand | None
    blend: Blends


@dataclass(frozen=True)
class Diagnosis:
    """With no `conflict`, the steps, least share and number of coals alone allow no blend."""

    conflict: tuple[Demand, ...]
    remedies: tuple[Remedy, ...]
    proven: bool  # that the conflict and the remedies are the smallest


def demands_of(problem: Problem) -> list[Demand]:
    """Those that a planner would least think of come first, and so leave a conflict first."""
    rules, names = problem.rules, problem.coals
    regions: dict[str, list[Limit]] = {}
    for limit in problem.limits:
        if limit.kind == "region":
            regions.setdefault(limit.quantity.name.partition(":")[0], []).append(limit)
    return [
        *([Demand("feeder_proof", feeder_proof=True)] if rules.feeder_proof else []),
        *(Demand(name, tuple(limits)) for name, limits in regions.items()),
        *(Demand(pick.name, pick=pick) for pick in rules.picks),
        *(Demand(f"the least share of {names[i]}", forced=int(i)) for i in np.flatnonzero(rules.forced)),
        *(Demand(f"the greatest share of {names[i]}", capped=int(i)) for i in np.flatnonzero(rules.high < 1)),
        *(Demand(str(limit), (limit,)) for limit in reversed(problem.limits) if limit.kind != "region"),
    ]


class _Doctor:
    def __init__(self, problem: Problem, effort: Effort) -> None:
        self.problem, self.effort, self.proven = problem, effort, True
        self.known = Blends.none()

    def attempt(self, problem: Problem, any_will_do: bool = True) -> Solution:
        self.effort.tell("Finding what conflicts")
        method = "auto" if can_prove(problem) or self.effort.method == "proof" else self.effort.method
        solution = solve(problem, replace(self.effort.part(0.3).quiet(), method=method), self.known, any_will_do)
        self.proven &= solution.proven or (any_will_do and solution.status == "feasible")
        self.known = Blends.joined([self.known, solution.blends])
        return solution

    def conflict(self) -> list[Demand]:
        needed, rest = [], self.problem
        for demand in demands_of(self.problem):
            without = demand.dropped_from(rest)
            if self.attempt(without).status == "infeasible":
                rest = without
            else:
                needed.append(demand)
        return needed[::-1]

    def single_remedy(self, demand: Demand) -> Remedy | None:
        without = demand.dropped_from(self.problem)
        if not demand.limits or demand.limits[0].kind == "region":
            blends = self.attempt(without).blends
            return Remedy((), demand, blends) if len(blends) else None
        (limit,) = demand.limits
        closest = self.attempt(replace(without, objectives=(limit.goal,)), any_will_do=False).blends
        if not len(closest):
            return None
        slack = Evaluator(replace(self.problem, limits=(limit,))).worst_slack(closest)[0, 0]
        return Remedy(((limit, float(limit.level - limit.goal.sign * slack)),), None, closest)

    def fewest_to_ease(self, conflict: list[Demand]) -> tuple[list[Limit], Blends]:
        """Put the limits back one at a time, those of the conflict last. The ones that will not go back remain."""
        last = {limit for demand in conflict for limit in demand.limits}
        kept = tuple(limit for limit in self.problem.limits if limit.kind == "region")
        blend, eased = self.attempt(replace(self.problem, limits=kept)).blends, []
        others = [limit for limit in self.problem.limits if limit not in kept] if len(blend) else []
        for limit in sorted(others, key=lambda limit: (limit in last, limit.kind != "stock")):
            if len(found := self.attempt(replace(self.problem, limits=(*kept, limit))).blends):
                kept, blend = (*kept, limit), found
            else:
                eased.append(limit)
        return eased, blend

    def joint_remedy(self, conflict: list[Demand]) -> Remedy | None:
        """Ease a few limits by the least common percentage, then take back from each what it can spare."""
        eased, blend = self.fewest_to_ease(conflict)
        if not eased:
            return None
        kept = tuple(limit for limit in self.problem.limits if limit not in eased)
        evaluator = Evaluator(replace(self.problem, limits=tuple(eased)))
        sizes = np.array([max(abs(limit.level), 1e-3) for limit in eased])

        def moved(by: Floats) -> list[Limit]:
            pairs = zip(eased, by.tolist(), strict=True)
            return [replace(limit, level=limit.level + limit.goal.sign * amount) for limit, amount in pairs]

        def misses(blend: Blends) -> Floats:
            return np.maximum(-evaluator.worst_slack(blend)[0], 0)

        too_little = 0.0
        for _ in range(BISECTIONS):
            middle = (too_little + (misses(blend) / sizes).max()) / 2
            found = self.attempt(replace(self.problem, limits=(*kept, *moved(middle * sizes)))).blends
            blend, too_little = (found, too_little) if len(found) else (blend, middle)
        for number, limit in enumerate(eased):
            problem = replace(self.problem, limits=(*kept, *moved(misses(blend))), objectives=(limit.goal,))
            found = self.attempt(problem, any_will_do=False).blends
            blend = found if len(found) and misses(found)[number] < misses(blend)[number] else blend
        return Remedy(
            tuple((old, new.level) for old, new in zip(eased, moved(misses(blend)), strict=True)), None, blend
        )


def diagnose(problem: Problem, effort: Effort) -> Diagnosis:
    """`problem` must be infeasible."""
    doctor = _Doctor(replace(problem, objectives=(Goal(problem.cost),)), effort.started())
    conflict = doctor.conflict()
    # Only a demand that is in every conflict can mend the problem alone.
    remedies = [remedy for demand in conflict if (remedy := doctor.single_remedy(demand))]
    if conflict and not remedies and (joint := doctor.joint_remedy(conflict)):
        remedies = [joint]
    return Diagnosis(tuple(conflict), tuple(remedies), doctor.proven)
