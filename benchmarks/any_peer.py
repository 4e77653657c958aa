"""pymoo, the best of the peers, on any question. It scores through our evaluator, which is faster than its own."""

from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem as PymooProblem
from pymoo.optimize import minimize
from pymoo.termination.max_time import TimeBasedTermination

from benchmarks.questions import Question
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.problem import Problem
from scenarios.files.document import open_document
from scenarios.formulation.setup import front_setup, plan_setup
from scenarios.formulation.site import site_of


def problem_of(question: Question) -> Problem:
    settings = question.settings | ({"objectives": question.objectives.split(",")} if question.objectives else {})
    site = site_of(open_document(question.scenario).with_settings(settings).case(None))
    return (front_setup if question.objectives else plan_setup)(site).problem


class _Blending(PymooProblem):
    """Each slot has a gene for its coal and one for its share. Slots that pick one coal merge."""

    def __init__(self, archive: Archive) -> None:
        self.archive, problem = archive, archive.evaluator.problem
        self.rules, self.sizes = problem.rules, np.array([limit.size for limit in problem.limits])
        self.by_rank = np.argsort(problem.cost.ratio.bottom)  # by heat, so that a small change picks a like coal
        genes = 2 * self.rules.slots
        super().__init__(n_var=genes, n_obj=len(problem.objectives), n_ieq_constr=len(self.sizes), xl=1e-3, xu=1 - 1e-9)

    def _blends(self, genes: np.ndarray) -> Blends:
        picks, weights = np.hsplit(genes, 2)
        steps, least = self.rules.steps, self.rules.span[0].max()
        running = (1 - self.rules.slots * least) * np.cumsum(weights, axis=1) / weights.sum(axis=1, keepdims=True)
        running = np.rint(running * steps) / steps if steps else running
        shares, coals = np.zeros((len(genes), len(self.by_rank))), self.by_rank[(picks * len(self.by_rank)).astype(int)]
        np.add.at(shares, (np.arange(len(genes))[:, None], coals), least + np.diff(running, prepend=0, axis=1))
        return Blends.from_dense(shares)

    def _evaluate(self, genes: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        blends = self._blends(genes)
        scores = self.archive.evaluator(blends)
        out["F"], out["G"] = scores.objectives, -scores.slack / self.sizes
        self.archive.offer(blends[scores.feasible])


def best_of_pymoo(problem: Problem, seconds: float) -> np.ndarray:
    """The objectives, signed so that less is better, of the best blend or the front of all that it scored."""
    archive = Archive(Evaluator(problem))
    method = (GA if len(problem.objectives) == 1 else NSGA2)(pop_size=400, eliminate_duplicates=False)
    minimize(_Blending(archive), method, TimeBasedTermination(seconds), seed=0)
    return archive.ranks[:, :-1]
