"""What a solved problem would gain from a change: a looser limit, a cheaper coal, other coals."""

import threading
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from fuels.ratio import Floats, Ratio
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.options import Activity, SolverOptions
from optimizer.problem import Cardinality, Goal, Limit, LimitKind, Problem
from optimizer.quantities import Mixed
from optimizer.solve import Solution, solve
from optimizer.threads import cores, together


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
        solution = solve(with_coal.with_limits(*unpriced, *order).aiming_at(cut), allowed)
        cuts += [solution.best] if solution.found else []
        proven &= solution.proven
    return Finding(max(min(cuts), 0.0) if cuts else None, proven and not (priced and problem.rules.feeder_proof))


def price_drops_to_enter(
    problem: Problem, best: Solution, priced: Collection[Limit], options: SolverOptions
) -> dict[int, Finding]:
    """For each unused coal. These solves are short and half of each is Python, so each thread takes whole ones."""
    unused = np.flatnonzero(best.blends.dense(len(problem.coals))[0] == 0).tolist()
    drops = dict.fromkeys(unused, Finding(None, proven=False))
    waiting, failed = enumerate(unused), threading.Event()
    cut_short: list[int] = []
    is_shareable = not (problem.has_black_box or problem.rules.mills)  # those keep notes of their own
    threads = options.threads or cores()

    def find(coal: int, allowed: SolverOptions) -> None:
        drop = _price_drop_to_enter(problem, best, coal, priced, allowed)
        drops[coal] = min(drop, drops[coal], key=lambda own: np.inf if own.amount is None else own.amount)
        if drop.proven:
            drops[coal] = drop
        elif allowed.expired:
            cut_short.append(coal)

    def work(thread: int) -> None:
        alone = replace(options, threads=1) if is_shareable else options
        try:
            for number, coal in waiting:
                if options.expired or failed.is_set():
                    return
                if thread == 0:
                    options.tell(Activity.BREAKING_EVEN, number / len(unused))
                find(coal, alone.part(min(1.0, 2 * threads / (len(unused) - number))))
        except BaseException:
            failed.set()
            raise

    together(work, threads if is_shareable else 1)
    for number, coal in enumerate(again := list(cut_short)):  # with the time that the others did not need
        if not options.expired:
            find(coal, options.part(1 / (len(again) - number)))
    return drops


def without_coal_set(problem: Problem, blend: Blends) -> Problem:
    """The problem with this exact set of coals barred."""
    used = blend.dense(len(problem.coals))[0] > 0
    rule = Cardinality("other coals", np.where(used, 1.0, -1.0), used.sum() - 1.0)
    return problem.with_rules(replace(problem.rules, cardinalities=(*problem.rules.cardinalities, rule)))
