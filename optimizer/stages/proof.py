"""Stage 3: the branch and bound, on several threads.

There are two ways through all blends. One walks every set of coals. The other splits the models' inputs into regions,
and walks only the few sets that each leaves. They share the time and the best blend, and either one ends the proof.
"""

import threading
import time
from dataclasses import dataclass

import numpy as np

from fuels.ratio import Floats
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.kernels.branch import explore
from optimizer.kernels.front import KEY_WIDTH
from optimizer.kernels.state import MAX_COALS, MAX_GOALS, MAX_OBJECTIVES, Workspace
from optimizer.options import Activity, SolverOptions
from optimizer.problem import Problem, Rules
from optimizer.stages.layout import Layout, beyond_rows, empty_workspace, snapshot
from optimizer.stages.local_cuts import local_cuts_for
from optimizer.stages.regions import Regions, regions_lead, suits_regions
from optimizer.threads import cores, together

CHUNK_SECONDS = 0.005  # between looks at the clock and the archive
BLEND_SECONDS = 5e-6  # longer for each blend of a front, which every look sorts again
FIRST_BUDGET = 400
MOST_TIME, SOME_TIME = 0.9, 0.1  # the regions' part of the time where they lead, and else, when they only give a bound
HALF_TIME = 0.5  # their part in the head start where they lead, and else once the walk is not expected to end
HOPELESS = 0.5  # of the rest of the walk: the most that its pace so far would get through in the time left
HEAD_START, HEAD_PART = 3.0, 0.25  # seconds, and part of the time, in which the walk gets more


@dataclass(frozen=True)
class Proof:
    """Whether the proof ended, and what it opened. No blend that it has not offered is below `bound`."""

    complete: bool
    sets: int
    cells: int
    regions: int = 0
    bound: float = -np.inf


def _fits_kernels(problem: Problem) -> bool:
    has_room = problem.rules.slots <= MAX_COALS and len(beyond_rows(problem)) + MAX_OBJECTIVES < MAX_GOALS
    return has_room and not problem.has_black_box


def can_prove(problem: Problem) -> bool:
    """Whether the proof can go through every blend."""
    return problem.rules.steps is not None and _fits_kernels(problem)


def can_prove_to_a_gap(problem: Problem) -> bool:
    """With continuous shares too. The models' bounds know no feeder's slip, so there they would never close."""
    is_plain = len(problem.objectives) == 1 and not problem.rules.feeder_proof
    return can_prove(problem) or (is_plain and _fits_kernels(problem))


def _promise(archive: Archive, penalty: Floats | None) -> Floats:
    """Each coal's reduced cost at the best level known."""
    problem = archive.evaluator.problem
    objective, best = problem.objectives[0].ratio, min(archive.best, archive.cutoff)
    ratio = objective or problem.cost.ratio
    level = best if objective and np.isfinite(best) else np.nanmean([0, *ratio.alone()])
    return ratio.top - level * ratio.bottom + (0 if penalty is None else penalty)


class _Walk:
    """One pass through the sets that some rules and rows allow. Threads may share it."""

    def __init__(self, layout: Layout, archive: Archive, rules: Rules, rows: Floats, penalty: Floats | None) -> None:
        self.archive = archive
        self.rows = rows
        self.penalty = penalty
        self.space = layout.space(rules, _promise(archive, penalty), archive.leads)
        self._changes = -1

    def refresh(self, cutoff: float) -> None:
        if self._changes != self.archive.changes:
            self.best = snapshot(self.archive, cutoff, self.space, self.rows, self.penalty)
            self._changes = self.archive.changes


class _Walker:
    """One thread's place in a walk."""

    def __init__(self, walk: _Walk, workspace: Workspace) -> None:
        self.walk = walk
        self.workspace = workspace
        self.budget = FIRST_BUDGET
        workspace.walk[["size", "descend", "done"]] = 0

    @property
    def is_done(self) -> bool:
        return bool(self.workspace.walk["done"][0])


class _Prover:
    def __init__(
        self,
        archive: Archive,
        rules: Rules,
        rows: Floats,
        penalty: Floats | None,
        options: SolverOptions,
        gap: float,
        within: Problem | None,
    ) -> None:
        self.archive = archive
        self.options = options
        self.gap = gap
        self.problem = problem = archive.evaluator.problem
        self.layout = Layout(problem)
        self.local_cuts = local_cuts_for(within or problem)
        self.whole = _Walk(self.layout, archive, rules, rows, penalty)
        self.rules = rules
        self.regions: Regions | None = None
        # The kernels do not see the mills, so most of their candidates then fail.
        self.room = 4096 if problem.rules.mills else 16 if len(problem.objectives) == 1 else 2048
        self.walkers: list[_Walker] = []  # of the whole walk
        self.workspaces: list[Workspace] = []
        self.lock, self.stop = threading.Lock(), threading.Event()
        self.takes_regions = suits_regions(problem) and archive.cutoff == np.inf and not within
        self.head_start = min(HEAD_START, HEAD_PART * options.seconds_left)
        self.regions_lead = regions_lead(problem)

    @property
    def cutoff(self) -> float:
        best = self.archive.best
        return min(self.archive.cutoff, best - self.gap * abs(best) if len(self.archive) else best)

    def _workspace(self) -> Workspace:
        workspace = empty_workspace(self.layout.pack, self.room, self.whole.space.steps / self.whole.space.grain)
        self.workspaces.append(workspace)
        return workspace

    def _step(self, walker: _Walker) -> None:
        """One chunk of cells."""
        walk, workspace = walker.walk, walker.workspace
        with self.lock:
            walk.refresh(self.cutoff)
        began, cells = time.perf_counter(), int(workspace.walk["cells"][0])
        explore(self.layout.pack, walk.space, walk.best, self.local_cuts.reliefs, workspace, walker.budget, self.room)
        found = int(workspace.walk["found"][0])
        if found < self.room:
            pace = (CHUNK_SECONDS + BLEND_SECONDS * len(self.archive)) / (time.perf_counter() - began)
            walker.budget = max(1, int(walker.budget * min(pace, 2.0)))
        with self.lock:
            self.archive.offer(Blends(workspace.found_ids[:found], workspace.found_counts[:found] / walk.space.steps))
            if self.archive.satisfied:
                self.stop.set()
        self.local_cuts.count(int(workspace.walk["cells"][0]) - cells)

    def _is_hopeless(self, walker: _Walker, seconds: float) -> bool:
        """Whether the walk will run out of time. Only for a model: with a ratio, the later sets go far faster."""
        left = self.options.seconds_left
        if self.problem.objectives[0].ratio or seconds < left / 4:
            return False
        walked = self._part_walked(walker)
        return walked * left < HOPELESS * (1 - walked) * seconds

    def _regions_turn(self, walker: _Walker, seconds: float, of_regions: float) -> Regions | None:
        """The regions, if they are behind with their part of a thread's time."""
        if not self.takes_regions:
            return None
        late = seconds - self.head_start
        due = SOME_TIME * late
        if self.regions_lead:  # on some yards the walk still ends first, and then it ends soon
            due = HALF_TIME * seconds + (MOST_TIME - HALF_TIME) * max(late, 0.0)
        elif self._is_hopeless(walker, seconds):
            due = HALF_TIME * seconds
        if of_regions >= due:
            return None
        with self.lock:
            self.regions = self.regions or Regions(self.problem, self.rules, self.whole.rows)
        return self.regions

    def _step_regions(self, regions: Regions, thread: int, walker: _Walker | None, spare: Workspace) -> _Walker | None:
        """Split regions, or go on with the cells of a small one. Returns its walker until that is done."""
        if walker is None:
            with self.lock:
                cutoff = self.cutoff
            small = regions.split_some(thread, cutoff + 2 * KEY_WIDTH * abs(cutoff))
            if small:
                rows = np.vstack([small.rows, self.whole.rows])
                walker = _Walker(_Walk(self.layout, self.archive, small.rules, rows, small.penalty), spare)
        if walker:
            self._step(walker)
            if walker.is_done:
                regions.release(thread)
                walker = None
        if regions.are_done:
            self.stop.set()
        return walker

    def work(self, thread: int) -> None:
        walker, small, spare = _Walker(self.whole, self._workspace()), None, None
        self.walkers.append(walker)
        seconds = of_regions = 0.0
        try:
            while not walker.is_done and not self.options.expired and not self.stop.is_set():
                began = time.perf_counter()
                regions = self._regions_turn(walker, seconds, of_regions)
                if regions and (small or regions.has_work):
                    spare = spare or self._workspace()
                    small = self._step_regions(regions, thread, small, spare)
                    of_regions += time.perf_counter() - began
                else:
                    self._step(walker)
                seconds += time.perf_counter() - began
                if thread == 0:
                    self.options.tell(Activity.PROVING, self._part_done(walker))
        except BaseException:
            self.stop.set()
            raise

    def _part_done(self, walker: _Walker) -> float | None:
        return None if self.regions and self.regions_lead else self._part_walked(walker)

    def _part_walked(self, walker: _Walker) -> float:
        reached = walker.workspace.walk["positions"][0, 0] / max(len(self.whole.space.order), 1)
        return min(float(reached), 1.0) ** self.rules.slots

    def result(self) -> Proof:
        walks, regions = np.concatenate([workspace.walk for workspace in self.workspaces]), self.regions
        has_ended = all(walker.is_done for walker in self.walkers) or bool(regions and regions.are_done)
        unexplored = np.inf if has_ended else regions.bound if regions else -np.inf
        unsettled = float(walks["unsettled"].min())
        return Proof(
            complete=has_ended and unsettled >= self.cutoff,
            sets=int(walks["sets"].sum()),
            cells=int(walks["cells"].sum()),
            regions=regions.count if regions else 0,
            bound=min(unexplored, unsettled, self.cutoff),
        )


def prove(
    archive: Archive,
    rules: Rules,
    rows: Floats,
    penalty: Floats | None,
    options: SolverOptions,
    gap: float = 0.0,
    within: Problem | None = None,
) -> Proof:
    """Offer the archive every blend that it would take, until time runs out.

    With a `gap`, only those that beat its best by that fraction. Continuous shares need one. Blends that break a limit
    of `within` may be left out.
    """
    prover = _Prover(archive, rules, rows, penalty, options, gap, within)
    together(prover.work, options.threads or cores())
    return prover.result()
