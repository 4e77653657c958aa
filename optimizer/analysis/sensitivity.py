"""What a solved problem would gain from a change: a looser limit, a cheaper coal, other coals."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from fuels.ratio import Floats, Ratio
from optimizer.analysis.sharing import answers_to
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.options import Activity, SolverOptions
from optimizer.problem import Cardinality, Goal, Limit, LimitKind, Problem
from optimizer.quantities import Mixed
from optimizer.solve import Solution, solve


@dataclass(frozen=True)
class Finding:
    """An amount, or None where there is none. Unless it is `proven`, more time might have found a better one."""

    amount: float | None
    proven: bool


def gain_from(tighter: Problem, looser: Problem, best: Solution, options: SolverOptions) -> Finding:
    """How much better the objective is in a problem that allows all that the `tighter` one, solved by `best`, does."""
    solution = solve(looser, options.quiet(), best.blends)
    gain = best.best - solution.best
    # A blend that the tighter problem allows too shows only that its solve stopped at a gap.
    is_gain = gain > 1e-8 * abs(best.best) and (solution.best < best.bound or not _allows(tighter, solution.blends))
    return Finding(gain if is_gain else 0.0, solution.proven and best.proven)


def _allows(problem: Problem, blend: Blends) -> bool:
    return bool(Evaluator(problem)(blend).feasible[0])


def _price_drop_to_enter(
    problem: Problem, best: Solution, coal: int, priced: Collection[Limit], options: SolverOptions
) -> Finding:
    """The least cut in a coal's price at which some allowed blend with it costs no more than the best.

    The objective and the `priced` limits are ratios with the price in their tops. A blend gets under the level of
    one of them when `(top - level × bottom) · r <= cut × r[coal]`, so the cut that it needs is the largest of
    several ratios. Each is minimised over the blends for which it is the largest.
    """

    def excess(ratio: Ratio | None, ceiling: float) -> Floats:
        assert ratio
        return ratio.top - ceiling * ratio.bottom

    def not_positive(row: Floats) -> Limit:
        return Limit(Mixed("", "", Ratio.mean(row)), "max", 0.0, LimitKind.INTERNAL)

    only = np.arange(len(problem.coals)) == coal
    with_coal = problem.with_rules(replace(problem.rules, forced=problem.rules.forced | only))
    unpriced = [limit for limit in problem.limits if limit not in priced]
    needs = [excess(problem.objectives[0].ratio, best.best)]
    needs += [excess(limit.goal.ratio, limit.ceiling) for limit in priced if limit.side == "max"]
    room = [-excess(limit.goal.ratio, limit.ceiling) for limit in priced if limit.side == "min"]
    cuts, proven = [], best.proven
    for number, largest in enumerate(needs):
        order = [not_positive(other - largest) for other in needs if other is not largest]
        order += [not_positive(row) for most in room for row in (largest - most, -most)]
        cut = Goal(Mixed("price cut", "", Ratio(largest, only * 1.0)))
        allowed = options.part(1 / (len(needs) - number)).quiet()
        solution = solve(with_coal.with_limits(*unpriced, *order).aiming_at(cut), allowed, best.blends)
        cuts += [solution.best] if solution.found else []
        proven &= solution.proven
    return Finding(max(min(cuts), 0.0) if cuts else None, proven and not (priced and problem.rules.feeder_proof))


def price_drops_to_enter(
    problem: Problem, best: Solution, priced: Collection[Limit], options: SolverOptions
) -> dict[int, Finding]:
    """For each unused coal."""

    def ask(coal: int, allowed: SolverOptions) -> Finding:
        return _price_drop_to_enter(problem, best, coal, priced, allowed)

    def surest(drop: Finding) -> tuple[bool, float]:
        return not drop.proven, np.inf if drop.amount is None else drop.amount

    unused = np.flatnonzero(best.blends.dense(len(problem.coals))[0] == 0).tolist()
    answers = answers_to(unused, ask, problem, Activity.BREAKING_EVEN, options)
    unknown = Finding(None, proven=False)
    return {coal: min(drops, key=surest, default=unknown) for coal, drops in zip(unused, answers, strict=True)}


def without_coal_set(problem: Problem, blend: Blends) -> Problem:
    """The problem with this exact set of coals barred."""
    used = blend.dense(len(problem.coals))[0] > 0
    rule = Cardinality("other coals", np.where(used, 1.0, -1.0), used.sum() - 1.0)
    return problem.with_rules(replace(problem.rules, cardinalities=(*problem.rules.cardinalities, rule)))
