"""Why no blend exists: a smallest set of demands that conflict, and the least easing that would work."""

from dataclasses import dataclass, replace

import numpy as np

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
        solution = solve(
            problem, replace(self.effort.part(0.3).quiet(), method=method), self.known, any_will_do
        )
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
        if not demand.limits or demand.limits[0].kind == "region" or without.rules.feeder_proof:
            blends = self.attempt(without).blends
            return Remedy((), demand, blends) if len(blends) else None
        (limit,) = demand.limits
        closest = self.attempt(replace(without, objectives=(limit.goal,)), any_will_do=False)
        if not len(closest.blends):
            return None
        return Remedy(((limit, limit.goal.sign * float(closest.objectives[0, 0])),), None, closest.blends)

    def joint_remedy(self) -> Remedy | None:
        """Ease all limits by the least common percentage, then put back each one that can be."""
        problem = self.problem.with_rules(feeder_proof=False)
        evaluator = Evaluator(problem)
        sizes = np.array([max(abs(x.level), 1e-3) * (x.kind != "region") for x in problem.limits])

        def eased(by: np.ndarray) -> Problem:
            limits = zip(problem.limits, by, strict=True)
            return replace(
                problem, limits=tuple(replace(x, level=x.level + x.goal.sign * d) for x, d in limits)
            )

        def misses(blend: Blends) -> np.ndarray:
            scores = evaluator(blend)
            return np.where(scores.met[0], 0.0, -scores.slack[0])

        blend = self.attempt(
            replace(problem, limits=tuple(x for x in problem.limits if x.kind == "region"))
        ).blends
        if not len(blend):
            return None
        too_little = 0.0
        for _ in range(BISECTIONS):
            middle = (too_little + (misses(blend) / np.where(sizes, sizes, 1.0)).max(initial=0.0)) / 2
            found = self.attempt(eased(middle * sizes)).blends
            blend, too_little = (found, too_little) if len(found) else (blend, middle)
        for number in np.argsort(misses(blend) / np.where(sizes, sizes, 1.0)):
            found = self.attempt(eased(misses(blend) * (np.arange(len(sizes)) != number))).blends
            blend = found if len(found) else blend
        pairs = zip(problem.limits, misses(blend), strict=True)
        levels = tuple((limit, float(limit.level + limit.goal.sign * miss)) for limit, miss in pairs if miss)
        return Remedy(levels, None, blend) if levels and not self.problem.rules.feeder_proof else None


def diagnose(problem: Problem, effort: Effort) -> Diagnosis:
    """`problem` must be infeasible."""
    doctor = _Doctor(replace(problem, objectives=(Goal(problem.cost),)), effort.started())
    conflict = doctor.conflict()
    # Only a demand that is in every conflict can mend the problem alone.
    remedies = [remedy for demand in conflict if (remedy := doctor.single_remedy(demand))]
    if conflict and not remedies and (joint := doctor.joint_remedy()):
        remedies = [joint]
    return Diagnosis(tuple(conflict), tuple(remedies), doctor.proven)
