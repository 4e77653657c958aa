"""Loads the kernels before any clock starts, compiling them on the first run."""

import os
import subprocess
import sys
from contextlib import ExitStack

import numpy as np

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
from optimizer.threads import cores
from surrogates.kernels.jit import before_compiling, is_loaded
from surrogates.networks import Network

_ONE, _NO_ROWS = np.ones(1), np.zeros((0, 1))
_COST = Mixed("cost", "", Ratio.mean(_ONE))
_RULES = Rules(steps=1, max_coals=1, low=_ONE, high=_ONE, forced=np.zeros(1, bool))
_LEAST = Problem(("coal",), _RULES, (), (Goal(_COST),), _COST)


def load_small_kernels() -> None:
    archive = Archive(Evaluator(_LEAST))
    archive.offer(Blends.from_dense(_ONE))
    Neighbours(_RULES, _NO_ROWS, np.random.default_rng(0)).around(archive.blends.widened(1), 1)
    Mills((Mill("", np.ones(1, bool)),), np.zeros(0, np.int64), 1, _ONE).can_load(archive.blends)
    network = Network([(np.ones((1, 1)), _ONE)])
    network.bound(_ONE, _ONE)
    network.predict(np.ones((1, 1)))


def _compile_small_kernels() -> subprocess.Popen[bytes]:
    """Into the cache, while this process compiles the cells: Numba has one lock for all its threads."""
    script = "from optimizer.startup import load_small_kernels; load_small_kernels()"
    paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen([sys.executable, "-P", "-c", script], env=os.environ | paths, stderr=subprocess.DEVNULL)


def _load_cells(options: SolverOptions) -> None:
    """From the cache, each small kernel takes a moment when it is first called. So they wait, unless it is empty."""
    with ExitStack() as afterwards:

        def share_the_work() -> None:
            options.tell(Activity.COMPILING)
            afterwards.callback(load_small_kernels)
            if cores() > 1:
                afterwards.enter_context(_compile_small_kernels())

        with before_compiling(share_the_work):
            prove(Archive(Evaluator(_LEAST)), _RULES, _NO_ROWS, None, SolverOptions(threads=1))


def load_kernels(options: SolverOptions, problem: Problem | None = None) -> None:
    """Calls each kernel once, on a yard of one coal. Those of regions wait for a problem that needs them."""
    needs_regions = problem is not None and suits_regions(problem) and not problem.has_black_box
    if not is_loaded(explore):
        _load_cells(options)
    if needs_regions and not is_loaded(split_regions):
        with before_compiling(lambda: options.tell(Activity.COMPILING)):
            Regions(_LEAST, _RULES, _NO_ROWS).split_some(0, np.inf)
