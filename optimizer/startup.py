"""Loads the kernels before any clock starts, compiling them on the first run."""

import numpy as np
from numba.core import event

from fuels.ratio import Ratio
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.clock import Effort
from optimizer.evaluator import Evaluator
from optimizer.kernels.branch import explore
from optimizer.neighbours import Neighbours
from optimizer.problem import Goal, Problem, Quantity, Rules
from optimizer.proof import prove
from surrogates.networks import Network


class _Announcer(event.Listener):
    def __init__(self, effort: Effort) -> None:
        self.effort = effort

    def on_start(self, _: object) -> None:
        self.effort.tell("Compiling the solver (first run only, about 15 s)")

    def on_end(self, _: object) -> None:
        pass


def load_kernels(effort: Effort) -> None:
    if explore.signatures:  # type: ignore[attr-defined]
        return
    cost, one = Quantity("cost", "", Ratio.constant(1.0, 1)), np.ones(1)
    rules, no_rows = Rules(1, 1, one, one, np.zeros(1, bool)), np.zeros((0, 1))
    with event.install_listener("numba:compile", _Announcer(effort)):
        archive = Archive(Evaluator(Problem(("coal",), rules, (), (Goal(cost),), cost)))
        archive.offer(Neighbours(rules, no_rows, np.random.default_rng(0)).around(Blends.from_dense(one).widened(1), 1))
        Network([(np.ones((1, 1)), one)]).bound(one, one)
        prove(archive, rules, no_rows, None, Effort(threads=1))
