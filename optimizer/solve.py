"""The three stages in order: bounds, search, proof."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal

import numpy as np

from fuels.errors import Code, InputError
from fuels.ratio import Floats
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.kernels.state import MAX_COALS
from optimizer.linear import is_linear, likely_rows, narrowed, rows_for
from optimizer.options import Activity, SolverOptions
from optimizer.problem import Problem
from optimizer.stages.bounds import integer_bound, linear_bound, vertex
from optimizer.stages.climbing import RANDOM_TRIALS, Budget, Climber
from optimizer.stages.proof import Proof, can_prove, can_prove_to_a_gap, prove
from optimizer.stages.regions import MANY_COALS, regions_lead, suits_regions
from optimizer.stages.slabs import FEWEST_SETS, has_priced_gas, prove_in_slabs, prove_priced_gas, suits_slabs
from optimizer.startup import load_kernels
lazy from optimizer.stages.frugal import FrugalSearch
lazy from optimizer.stages.search import Search

Status = Literal["optimal", "feasible", "infeasible", "unknown"]
CLOSED_GAP = 1e-8
CONTINUOUS_GAP = 1e-4  # by default, and at most for a blend that is called optimal
SMALL_SETS = 2000  # below this, a proof from a start ends sooner than new cuts are derived
QUICK_SETS = 1_000_000  # up to here the proof is likely to end, and the integer model would only delay it
TIE_BREAK_SECONDS = 5.0
FIRST_TRY_SECONDS = 0.25  # of a large proof, which often ends sooner than a long search for its start would
FINISHING = Budget(trials=0, patience=0, batch=256, stalls=3)

logger = logging.getLogger("coalblend.solve")


class Want(Enum):
    """What a solve is for."""

    ANSWER = auto()  # the best blend, and the user has nothing else: a search goes on until it finds one
    BEST = auto()  # the best blend, as one question among many
    ANY = auto()  # whether there is a blend


@dataclass(frozen=True)
class BoundsWork:
    usable_coals: int
    coals: int


@dataclass(frozen=True)
class SearchWork:
    trials: int
    scored: int


Work = BoundsWork | SearchWork | Proof


@dataclass(frozen=True)
class Stage:
    """What one stage did. `best` is the first objective after it, where a blend is known."""

    name: str
    seconds: float
    best: float | None
    work: Work


@dataclass(frozen=True)
class Solution:
    """`objectives` and `bound` are goals, so less is better. Several objectives give a front."""

    status: Status
    blends: Blends
    objectives: Floats
    bound: float
    linear_bound: float = -np.inf
    stages: tuple[Stage, ...] = ()

    @property
    def proven(self) -> bool:
        return self.status in ("optimal", "infeasible")

    @property
    def found(self) -> bool:
        return len(self.blends) > 0

    @property
    def best(self) -> float:
        """The least first objective."""
        return float(self.objectives[0, 0])


def _gap_for(problem: Problem, options: SolverOptions) -> float:
    """Fronts are exact, and so is a plan whose proof takes a moment. Continuous shares always need some gap."""
    rules = problem.rules
    if len(problem.objectives) > 1:
        return 0.0
    if rules.steps:
        is_quick = can_prove(problem) and rules.slots < MANY_COALS and rules.open_coal_sets <= QUICK_SETS
        return 0.0 if is_quick and problem.objectives[0].ratio else options.gap or 0.0
    return CONTINUOUS_GAP if options.gap is None else max(options.gap, CLOSED_GAP)


def _is_small(problem: Problem) -> bool:
    has_one_ratio = len(problem.objectives) == 1 and problem.objectives[0].ratio is not None
    return has_one_ratio and problem.rules.coal_sets < SMALL_SETS and can_prove(problem)


class _Run:
    """One solve, and what its stages have established so far."""

    def __init__(self, archive: Archive, options: SolverOptions, want: Want) -> None:
        self.began = time.perf_counter()
        self.archive = archive
        self.options = options
        self.want = want
        self.problem = problem = archive.evaluator.problem
        cut_time = 0.0 if len(archive) and _is_small(problem) else 0.4  # cuts must leave time to find a blend
        self.rows = rows_for(problem, options.part(cut_time))
        self.rules = narrowed(problem, self.rows)
        self.is_single = len(problem.objectives) == 1
        self.will_prove = options.method != "search" and can_prove_to_a_gap(problem)
        self.optimal_gap = CLOSED_GAP if self.rules.steps else CONTINUOUS_GAP
        self.gap = _gap_for(problem, options)
        self.sets = self.rules.open_coal_sets
        self.bound = problem.objectives[0].floor
        self.linear_bound = self.bound
        self.penalty: Floats | None = None
        self.linear_shares: Floats | None = None
        self.impossible = False  # by stage 1
        self.exhausted = False  # by the proof
        self.stages: dict[str, Stage] = {}
        self.is_first_try = self._gains_from_a_start and bool(self.rules.steps) and options.method == "auto"

    def run_stage(self, stage: Callable[[], Work]) -> None:
        """A stage that runs again adds to its time, and replaces its work."""
        name, work = stage.__name__, stage()
        ended = time.perf_counter()
        best = self.archive.best if len(self.archive) else None
        earlier = self.stages[name].seconds if name in self.stages else 0.0
        self.stages[name] = Stage(name, earlier + ended - self.began, best, work)
        self.began = ended
        logger.debug("%s", self.stages[name])

    def _is_within(self, gap: float) -> bool:
        """Whether a re-scored blend is that near the bound."""
        best = self.archive.best
        return self.is_single and bool(len(self.archive)) and best - self.bound <= gap * abs(best)

    @property
    def closed(self) -> bool:
        return self._is_within(max(self.gap, CLOSED_GAP))

    @property
    def settled(self) -> bool:
        return self.impossible or self.closed or self.archive.satisfied

    @property
    def needs_search(self) -> bool:
        """A start that was handed in, as a neighbouring question's answer is, does as well as a single climb."""
        has_start = self.archive.has_start and self.want is Want.BEST and self.is_single and can_prove(self.problem)
        is_spared = has_start and self.options.method == "auto" and (self.is_first_try or not self._gains_from_a_start)
        return self.options.method != "proof" and not self.settled and not is_spared

    @property
    def needs_proof(self) -> bool:
        """An exact answer needs it even at the bound, to break ties."""
        is_refuted = self.impossible and (self.sets > QUICK_SETS or not self.rules.steps)
        return self.will_prove and not (self.archive.satisfied or is_refuted or (self.gap and self.closed))

    def bounds(self) -> BoundsWork:
        self.options.tell(Activity.BOUNDING)
        linear = linear_bound(self.problem, self.rules, self.rows, self.options)
        self.impossible = linear.infeasible
        self.bound = max(self.bound, linear.bound)
        self.penalty, self.linear_shares = linear.penalty, linear.shares
        if not self.impossible and self._needs_integers:
            self._bound_with_integers(linear.bound)
        self.linear_bound = self.bound
        return BoundsWork(int(self.rules.usable.sum()), len(self.problem.coals))

    @property
    def _is_linear(self) -> bool:
        return self.is_single and bool(self.problem.objectives[0].ratio) and all(map(is_linear, self.problem.limits))

    @property
    def _needs_integers(self) -> bool:
        """Where a model stands in the way, the integer model adds little to what the proof will find."""
        if not self.will_prove:
            return True
        if self._is_linear:
            return self.sets > QUICK_SETS or not self.rules.steps
        return self.sets > QUICK_SETS and self.is_single and not suits_regions(self.problem)

    def _bound_with_integers(self, start: float) -> None:
        problem, rules, options = self.problem, self.rules, self.options
        allowed = options.part(0.7) if self._is_linear else options.part(0.15).within(1.0)
        found = integer_bound(problem, rules, self.rows, allowed, start)
        self.impossible = found.infeasible
        self.bound = max(self.bound, found.bound)
        if found.shares is not None:
            shares = found.shares if rules.steps else vertex(problem, rules, self.rows, found.shares, options)
            self.archive.offer(Blends.from_dense(shares))

    @property
    def _is_frugal(self) -> bool:
        return self.is_single and self.problem.has_black_box

    def search(self) -> SearchWork:
        if not can_prove(self.problem) and self.options.method == "auto":
            self._start_from_a_provable_part()
        options, budget = self._search_budget()
        rows = np.vstack([self.rows, likely_rows(self.problem)]) if self.will_prove else self.rows
        return SearchWork(0, 0) if self.closed else self._search(rows, options, budget)

    def _search(self, rows: Floats, options: SolverOptions, budget: Budget) -> SearchWork:
        if not budget.trials:
            climber = Climber(self.archive, self.rules, rows, options, budget)
            climber.run_from(self.linear_shares)
            return SearchWork(0, climber.scored)
        search = (FrugalSearch if self._is_frugal else Search)(self.archive, self.rules, rows, options, budget)
        search.run()
        return SearchWork(search.trials, search.scored)

    def _start_from_a_provable_part(self) -> None:
        """Continuous shares should never do worse than whole percents, nor many coals find less than six do."""
        rules = self.problem.rules
        part = self.problem.with_rules(replace(rules, steps=rules.steps or 100, max_coals=min(rules.slots, MAX_COALS)))
        if can_prove(part) and rules.slots <= MAX_COALS:
            want = Want.ANY if self.want is Want.ANY else Want.BEST
            self.archive.offer(solve(part, self.options.part(0.5), want=want).blends)
        elif can_prove(part) and not len(self.archive):
            self.archive.offer(solve(part, self.options.part(0.3), want=Want.ANY).blends)

    @property
    def _gains_from_a_start(self) -> bool:
        """Whether a long search pays before the proof."""
        has_many_coals = self.rules.slots >= MANY_COALS and suits_regions(self.problem)
        return self.will_prove and self.is_single and (self.sets > 10 * QUICK_SETS or has_many_coals)

    def _whole_search(self) -> Budget:
        trials, patience = 3000 if self.is_single else 300, 40 + 6 * min(len(self.problem.coals), 60)
        return Budget(trials, patience, batch=768, stalls=5, until_found=self.want is Want.ANSWER)

    def _search_budget(self) -> tuple[SolverOptions, Budget]:
        """Before a proof, the search only gives it a good start."""
        if self._is_frugal:
            patience, until_found = 30 + min(len(self.problem.coals), 60), self.want is Want.ANSWER
            return self.options, Budget(1000, patience, 192, stalls=3, scans=25, gain=1e-4, until_found=until_found)
        if not self.will_prove:
            return self.options, self._whole_search()
        if not self.is_single and self.problem.rules.coal_sets >= FEWEST_SETS:
            return self.options.part(0.25), Budget(RANDOM_TRIALS, patience=RANDOM_TRIALS, batch=512, stalls=3)
        if self._gains_from_a_start and not self.is_first_try:
            trials = min(max(self.sets // 400_000, 15), 100)
            return self.options.part(0.25), Budget(trials, patience=50, batch=768, stalls=5)
        return self.options, Budget(trials=0, patience=0, batch=128, stalls=2, scans=min(5 + self.sets // 1000, 200))

    @property
    def _is_proof_brief(self) -> bool:
        """Whether it soon makes way for a long search. Given any blend, regions find a ratio's best as fast."""
        if not self.is_first_try or self.closed:
            return False
        return not (len(self.archive) and self.problem.objectives[0].ratio and regions_lead(self.problem))

    def proof(self) -> Proof:
        options = self.options.within(TIE_BREAK_SECONDS) if self.closed else self.options
        if self._is_proof_brief:
            options = options.within(FIRST_TRY_SECONDS)
        if not self.rules.steps:  # cells along a step of the trees may never close, and the search then gets the rest
            options = options.part(0.8)
        if suits_slabs(self.problem) and len(self.archive):
            proof = prove_in_slabs(self.archive, options)
        elif has_priced_gas(self.problem) and len(self.archive) and not self.gap:
            proof = prove_priced_gas(self.archive, self.rules, self.rows, options)
        else:
            proof = prove(self.archive, self.rules, self.rows, self.penalty, options, self.gap)
        if self.is_single:
            self.bound = max(self.bound, proof.bound)
        if not self.rules.steps and not self.options.expired and (len(self.archive) or not proof.complete):
            if proof.complete:
                Climber(self.archive, self.rules, self.rows, self.options, FINISHING).finish()
            else:
                self._search(self.rows, self.options, self._whole_search())
        self.exhausted = proof.complete
        return proof

    def search_and_prove(self) -> None:
        if self.needs_search:
            self.run_stage(self.search)
        if self.needs_proof:
            was_brief = self._is_proof_brief
            self.run_stage(self.proof)
            if was_brief and not (self.exhausted or self.options.expired):
                self.is_first_try = False
                self.search_and_prove()

    def solution(self) -> Solution:
        archive = self.archive
        status: Status
        if not len(archive):
            status, bound = "infeasible" if self.exhausted or self.impossible else "unknown", self.bound
        elif self._is_within(CLOSED_GAP) or (self.exhausted and not self.gap):
            status, bound = "optimal", archive.best
        else:
            status = "optimal" if self._is_within(self.optimal_gap * (1 + 1e-9)) else "feasible"
            bound = self.bound
        stages = tuple(self.stages.values())
        return Solution(status, archive.blends, archive.ranks[:, :-1], bound, self.linear_bound, stages)


def solve(problem: Problem, options: SolverOptions, starts: Blends | None = None, want: Want = Want.BEST) -> Solution:
    """The best blend, or the front. `starts` are blends to try first, such as a neighbour's answer."""
    if not problem.coals:
        return Solution("infeasible", Blends.none(), np.zeros((0, len(problem.objectives))), np.inf)
    load_kernels(options, problem)
    archive = Archive(Evaluator(problem), first_feasible=want is Want.ANY)
    if starts is not None:
        archive.start_from(starts)
    if archive.satisfied or (options.expired and want is not Want.ANSWER):
        return Solution("feasible" if len(archive) else "unknown", archive.blends, archive.ranks[:, :-1], -np.inf)
    run = _Run(archive, options.started(), want)
    run.run_stage(run.bounds)
    if options.method == "proof" and not run.will_prove and not run.settled:
        cause = (
            f"The proof needs at most {MAX_COALS} coals a blend, and no Python function as a model. "
            "For a front, or with `feeder_proof`, it needs shares in steps too."
        )
        raise InputError(Code.UNSUPPORTED, cause, "Use the method 'auto'.")
    run.search_and_prove()
    return run.solution()
