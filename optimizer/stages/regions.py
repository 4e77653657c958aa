"""The regions that are still open, the lowest floor first. Their least floor is a bound that rises as they split."""

import heapq
import threading
from dataclasses import dataclass, replace

import numpy as np

from fuels.ratio import Floats
from optimizer.kernels.regions.branch import split_regions
from optimizer.kernels.regions.simplex import FIRST_ROW, TOP
from optimizer.kernels.regions.state import BARRED, FORCED, Workspace
from optimizer.problem import Goal, Problem, Rules
from optimizer.quantities import Modelled
from optimizer.stages.atlas import Survey, is_charted
from surrogates.networks import Network
from surrogates.trees import TreeEnsemble

FEWEST_SETS = 20_000  # a smaller proof ends before regions could help it
FEWEST_EASY_SETS = 1_000_000  # the same for a ratio, with few coals to a blend
MANY_COALS = 5  # from this many to a blend, regions are the likelier way to end a proof
FEW_INPUTS = 3  # and with any number, where the objective is a network with no more
FEW_SETS = 2500  # a region with no more goes to the cells
FEW_PART = 0.15  # of all sets, where that is less
BATCH = 2500  # regions times coals in one call, which takes a few milliseconds
MAX_BYTES = 100 << 20  # past this the search goes depth first, which needs no more memory

Entry = tuple[float, bytes]  # a floor, and `Region.whole`


def _is_large(problem: Problem) -> bool:
    is_easy = problem.objectives[0].ratio and problem.rules.slots < MANY_COALS
    return problem.rules.open_coal_sets >= (FEWEST_EASY_SETS if is_easy else FEWEST_SETS)


def _bare_network(goal: Goal) -> Network | None:
    """The network that is the goal, with no cost beside it."""
    aim = goal.quantity
    is_bare = isinstance(aim, Modelled) and np.allclose(aim.offset.alone(), aim.offset.alone()[0])
    return aim.layout.model if is_bare and isinstance(aim.layout.model, Network) else None


def suits_regions(problem: Problem) -> bool:
    """One objective, many sets, and a model. Without one, stage 1 has done all that regions could.

    With many coals to a blend, even a few sets take a network long, and stage 1 gives it no useful bound.
    """
    goal = problem.objectives[0]
    has_model = any(isinstance(own.quantity, Modelled) for own in problem.goals)
    is_long = _is_large(problem) or (problem.rules.slots >= MANY_COALS and _bare_network(goal) is not None)
    return len(problem.objectives) == 1 and is_long and has_model and is_charted(goal)


def regions_lead(problem: Problem) -> bool:
    """Whether they are likelier to end the proof than the walk through all sets. Trees give their programs no slope."""
    goal = problem.objectives[0]
    if isinstance(goal.quantity.layout.model, TreeEnsemble) or not _is_large(problem):
        return False
    network = _bare_network(goal)
    return problem.rules.slots >= MANY_COALS or (network is not None and network.inputs <= FEW_INPUTS)


@dataclass(frozen=True)
class SmallRegion:
    """A region as the cells take it: narrower rules, further rows, and their duals' penalty."""

    rules: Rules
    rows: Floats
    penalty: Floats


class Regions:
    """Shared by threads. Each holds the regions that it takes until it comes back for more."""

    def __init__(self, problem: Problem, rules: Rules, rows: Floats) -> None:
        self.rules = rules
        self.count = 0
        self._survey = Survey(problem, rules, rows, min(FEW_SETS, max(FEW_PART * rules.open_coal_sets, 1)))
        self._heap: list[Entry] = [(-np.inf, self._survey.root.whole.tobytes())]
        self._overflow: list[Entry] = []
        self._held: dict[int, float] = {}  # the least floor that each thread has in hand
        self._workspaces: dict[int, Workspace] = {}
        self._lock = threading.Lock()

    @property
    def has_work(self) -> bool:
        return bool(self._heap or self._overflow)

    @property
    def are_done(self) -> bool:
        with self._lock:
            return not (self.has_work or self._held)

    @property
    def bound(self) -> float:
        """No blend that is still to be found has a lower objective."""
        with self._lock:
            return min([*(floor for floor, _ in self._heap[:1] + self._overflow), *self._held.values()], default=np.inf)

    def release(self, thread: int) -> None:
        """The thread has been through the cells of its small region."""
        with self._lock:
            del self._held[thread]

    def split_some(self, thread: int, ceiling: float) -> SmallRegion | None:
        """A few milliseconds of work, which may end at a small region. Blends above `ceiling` are not wanted."""
        taken = self._take(thread)
        if not taken:
            return None
        if thread not in self._workspaces:
            self._workspaces[thread] = self._survey.empty_workspace()
        workspace = self._workspaces[thread]
        workspace.ceilings[0] = ceiling
        parents = np.frombuffer(b"".join(whole for _, whole in taken)).reshape(len(taken), -1).copy()
        children = np.empty((2 * len(parents), parents.shape[1]))
        done, made, is_small = split_regions(self._survey.atlas, workspace, parents, children)
        with self._lock:
            self.count += done
            for entry in [*taken[done:], *((float(child[0]), child.tobytes()) for child in children[:made])]:
                if len(self._heap) * len(entry[1]) < MAX_BYTES:
                    heapq.heappush(self._heap, entry)
                else:
                    self._overflow.append(entry)
            if is_small:
                self._held[thread] = float(workspace.region.floor[0])
            else:
                del self._held[thread]
        return self._small(workspace) if is_small else None

    def _take(self, thread: int) -> list[Entry]:
        taken: list[Entry] = []
        with self._lock:
            while self.has_work and len(taken) * len(self.rules.low) < BATCH:
                taken.append(self._overflow.pop() if self._overflow else heapq.heappop(self._heap))
            if taken:
                self._held[thread] = min(floor for floor, _ in taken)
        return taken

    def _small(self, workspace: Workspace) -> SmallRegion:
        tableau, states = workspace.tableau, workspace.region.states
        lines, columns = tableau.header["lines"][0], tableau.header["columns"][0]
        coals = tableau.coals[:columns]
        rows, penalty = np.zeros((lines - FIRST_ROW, len(states))), np.zeros(len(states))
        rows[:, coals] = tableau.given[FIRST_ROW:lines, :columns]
        penalty[coals] = tableau.weighed[:columns] - tableau.given[TOP, :columns]
        rules = replace(
            self.rules, high=self.rules.high * (states != BARRED), forced=self.rules.forced | (states == FORCED)
        )
        return SmallRegion(rules, rows, penalty)
