"""Climbing from a blend to better ones, in batches of neighbours. It asks a model for nothing but values."""

from dataclasses import dataclass

import numpy as np

from fuels.ratio import Floats
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator, Scores
from optimizer.linear import row_of
from optimizer.options import Activity, SolverOptions
from optimizer.problem import Rules
from optimizer.stages.neighbours import Neighbours
lazy from optimizer.stages.polish import polish

PARENTS = 6
HOPELESS = 1e9
STRICTNESS = 3.0  # of a single climb: what a spread of excess over the limits weighs, in spreads of the objective
RANDOM_TRIALS = 20


@dataclass(frozen=True)
class Budget:
    """Counts, not seconds, so that a search that ends by itself is repeatable."""

    trials: int
    patience: int  # trials without a better blend
    batch: int  # blends in one scan
    stalls: int  # scans without progress that end a trial
    scans: int = 200
    gain: float = 1e-6  # the least fraction by which a blend counts as better
    until_found: bool = False  # with no blend yet, go on for as long as there is time


@dataclass(frozen=True)
class _Record:
    """The best blend of one climb: least excess over the limits, then least weighted objective."""

    excess: float
    merit: float
    values: Floats
    blend: Blends


class Climber:
    """Offers an archive the blends that it finds."""

    def __init__(self, archive: Archive, rules: Rules, rows: Floats, options: SolverOptions, budget: Budget) -> None:
        self.archive = archive
        self.rules = rules
        self.options = options
        self.budget = budget
        self.objectives = archive.evaluator.problem.objectives
        self.random = np.random.default_rng(options.seed)
        self.neighbours = Neighbours(rules, rows, self.random)
        self.scored = 0
        # Objectives and limits are weighed in units of their spread over random blends.
        sample = self.evaluator(self._random_blends(64))
        self.objective_spreads = _spreads(sample.objectives)
        self.limit_spreads = _spreads(sample.slack)

    @property
    def evaluator(self) -> Evaluator:
        """What the climbs go by."""
        return self.archive.evaluator

    def _random_blends(self, count: int) -> Blends:
        ids = self.random.choice(self.neighbours.usable, (count, self.rules.slots))
        return Blends(ids, self.random.dirichlet(np.ones(self.rules.slots), count))

    def run_from(self, shares: Floats | None) -> None:
        """One climb, from the main coals of a relaxation's answer if there is one."""
        start = self._random_blends(1)
        if shares is not None:
            ids = np.lexsort((-shares, ~self.rules.forced))[: self.rules.slots]
            start = Blends(ids[None], shares[ids][None])
        self._climb(start, 1 / self.objective_spreads / len(self.objectives), STRICTNESS)
        self.options.tell(Activity.SEARCHING)
        self.finish()

    def finish(self) -> None:
        """Take the best blend's continuous shares to their local optimum."""
        if self.rules.steps is None and len(self.archive) == 1:
            self._climb(self.archive.blends.widened(self.rules.slots), 1 / self.objective_spreads, HOPELESS)

    def _excess(self, scores: Scores) -> Floats:
        over = np.maximum(-scores.slack, 0) @ (1 / self.limit_spreads) + scores.broken_rules.sum(axis=1)
        return np.where(scores.feasible, 0.0, np.nan_to_num(over, nan=HOPELESS, posinf=HOPELESS) + 1e-9)

    def _scan(self, blends: Blends) -> tuple[Floats, Floats]:
        """Objectives and excess of each blend."""
        scores = self.evaluator(blends)
        self.scored += len(blends)
        excess = self._excess(scores)
        self._take(blends, scores.objectives, excess)
        return np.where(np.isfinite(scores.objectives), scores.objectives, HOPELESS), excess

    def _take(self, blends: Blends, objectives: Floats, excess: Floats) -> None:
        """Those that may be best go to the archive."""
        wanted = excess == 0
        if len(self.objectives) == 1:
            wanted &= objectives[:, 0] < self.archive.best
        if wanted.any():
            self.archive.offer(blends[wanted])

    def _climb(self, parents: Blends, weights: Floats, strictness: float) -> tuple[Floats, float]:
        """Breed from the best few blends until they stall. Returns the best objectives met, and their excess."""
        values, excess = np.zeros((0, len(weights))), np.zeros(0)
        ratio = self.objectives[0].ratio if len(weights) == 1 else None
        record = _Record(HOPELESS, HOPELESS, np.full(len(weights), HOPELESS), parents)
        stalls, leader = 0, np.inf
        for scan in range(self.budget.scans):
            if stalls >= self.budget.stalls or self.options.expired:
                break
            cut = row_of(ratio, record.values[0]) if ratio and record.excess == 0 else None
            children = self.neighbours.around(parents, self.budget.batch, swap=scan > 0, cut=cut)
            stalls += 1
            if not len(children):
                continue
            new_values, new_excess = self._scan(children)
            pool = Blends.joined([parents[: len(values)], children])
            values, excess = np.concatenate([values, new_values]), np.concatenate([excess, new_excess])
            merit = values @ weights
            top = np.lexsort((merit, excess))[0]
            if (excess[top], merit[top]) < (record.excess, record.merit):
                if excess[top] <= record.excess - 1e-4 or merit[top] <= record.merit - 1e-5:
                    stalls = 0
                record = _Record(float(excess[top]), float(merit[top]), values[top], pool[top])
            penalised, rows = np.unique(merit + strictness * excess, return_index=True)
            rows = np.append(rows[: PARENTS - 1], top)
            if penalised[0] <= leader - 1e-4:
                stalls = 0
            leader = penalised[0]
            parents, values, excess = pool[rows], values[rows], excess[rows]
        if self.rules.steps is None and not self.options.expired and record.excess < HOPELESS:
            self._scan(polish(self.evaluator, record.blend, weights, self.limit_spreads))
        return record.values, record.excess


def _spreads(table: Floats) -> Floats:
    if not table.size:
        return np.zeros(0)
    low, high = np.percentile(np.nan_to_num(table, posinf=0, neginf=0), [16, 84], axis=0)
    return np.where(high > low, (high - low) / 2, 1.0)
