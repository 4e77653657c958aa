"""Loads the kernels before any clock starts, compiling them on the first run."""

from typing import Any

import numpy as np
from numba.core import event

from fuels.ratio import Ratio
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.kernels.branch import explore
from optimizer.kernels.regions.branch import split_regions
from optimizer.mills import Mill, Mills
from optimizer.options import Activity, SolverOptions
from optimizer.problem import Goal, Problem, Rules
from optimizer.quantities import Mixed
from optimizer.stages.neighbours import Neighbours
from optimizer.stages.proof import prove
from optimizer.stages.regions import Regions, suits_regions
from surrogates.networks import Network


class _Announcer(event.Listener):
    """Tells the user once that a wait is coming."""

    def __init__(self, options: SolverOptions) -> None:
        self.options = options

    def on_start(self, _: object) -> None:
        self.options.tell(Activity.COMPILING)
        self.options = self.options.quiet()

    def on_end(self, _: object) -> None:
        pass


def load_kernels(options: SolverOptions, problem: Problem | None = None) -> None:
    """Calls each kernel once, on a yard of one coal. Those of regions wait for a problem that needs them."""
    needs_regions = problem is not None and suits_regions(problem) and not problem.has_black_box
    if _is_loaded(explore) and (_is_loaded(split_regions) or not needs_regions):
        return
    one, no_rows = np.ones(1), np.zeros((0, 1))
    cost = Mixed("cost", "", Ratio.mean(one))
    rules = Rules(steps=1, max_coals=1, low=one, high=one, forced=np.zeros(1, bool))
    least = Problem(("coal",), rules, (), (Goal(cost),), cost)
    with event.install_listener("numba:compile", _Announcer(options)):
        archive = Archive(Evaluator(least))
        archive.offer(Neighbours(rules, no_rows, np.random.default_rng(0)).around(Blends.from_dense(one).widened(1), 1))
        Mills((Mill("", np.ones(1, bool)),), np.zeros(0, np.int64), 1, one).can_load(archive.blends)
        network = Network([(np.ones((1, 1)), one)])
        network.bound(one, one)
        network.predict(np.ones((1, 1)))
        prove(archive, rules, no_rows, None, SolverOptions(threads=1))
        if needs_regions:
            Regions(least, rules, no_rows).split_some(0, np.inf)


def _is_loaded(kernel: Any) -> bool:
    return bool(kernel.signatures)
