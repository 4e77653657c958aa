"""The search where a model is a Python function, which may be slow.

Climbs run on stand-ins, fitted to every answer that the function has given. It is then asked only about a few blends
of each climb: those that meet all else, and might beat the best so far.
"""

from dataclasses import replace

import numpy as np
import optuna

from fuels.ratio import Floats
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.options import SolverOptions
from optimizer.problem import Goal, Limit, Rules
from optimizer.quantities import Modelled, Quantity
from optimizer.stages.climbing import HOPELESS, Budget
from optimizer.stages.search import Search
from surrogates.kriging import Kriging
from surrogates.models import BlackBox

FIRST_BLENDS = 24  # random ones, before anything is known
ASKED = 5  # blends of each climb
REMEMBERED = 250  # answers that a stand-in is fitted to
HOPE = (-0.2, 2.5)  # standard deviations by which a climb gives a stand-in the benefit of the doubt


class _StandIn:
    """For one function."""

    def __init__(self, quantity: Modelled, model: BlackBox) -> None:
        self.model = model
        spreads = np.array([np.nan_to_num(feature.alone()).std() for feature in quantity.features])
        self.spreads = np.where(spreads > 1e-9, spreads, 1.0)
        self.hope = 0.0
        self.fit: Kriging | None = None
        self._fitted = 0

    def refit(self) -> None:
        """To the latest answers, which lie where the search is, and an even sample of the rest."""
        points, values = self.model.answers()
        if len(values) > self._fitted:
            latest = max(len(values) - REMEMBERED // 2, 0)
            kept = np.union1d(np.linspace(0, latest, REMEMBERED // 2).astype(int), np.arange(latest, len(values)))
            self.fit, self._fitted = Kriging(points[kept], values[kept], self.spreads), len(values)

    def hoping(self, sign: float) -> BlackBox:
        """A model that errs toward less of `sign × function`."""

        def guess(points: Floats) -> Floats:
            if self.fit is None:
                return np.full(len(points), np.nan)
            mean, deviation = self.fit.guess(points)
            return mean - sign * self.hope * deviation

        return BlackBox(guess, remembers=False)


class FrugalSearch(Search):
    """For one objective."""

    def __init__(self, archive: Archive, rules: Rules, rows: Floats, options: SolverOptions, budget: Budget) -> None:
        self._stand_ins: dict[BlackBox, _StandIn] = {}
        self._met: list[tuple[Blends, Floats, Floats]] = []  # in this climb, with their objective and excess
        self._asked: set[bytes] = set()
        problem = archive.evaluator.problem
        limits = [self._guessed_limit(limit) for limit in problem.limits]
        self._guesser = Evaluator(problem.with_limits(*limits).aiming_at(self._guessed_goal(problem.objectives[0])))
        super().__init__(archive, rules, rows, options, budget)

    def _guessed(self, quantity: Quantity, sign: float) -> Quantity:
        if not (isinstance(quantity, Modelled) and isinstance(quantity.model, BlackBox)):
            return quantity
        stand_in = self._stand_ins.setdefault(quantity.model, _StandIn(quantity, quantity.model))
        return replace(quantity, model=stand_in.hoping(sign))

    def _guessed_limit(self, limit: Limit) -> Limit:
        return replace(limit, quantity=self._guessed(limit.quantity, limit.sign))

    def _guessed_goal(self, goal: Goal) -> Goal:
        return replace(goal, quantity=self._guessed(goal.quantity, goal.gain))

    @property
    def evaluator(self) -> Evaluator:
        return self._guesser

    def _random_blends(self, count: int) -> Blends:
        blends = super()._random_blends(count)
        if any(len(own.model.answers()[1]) < FIRST_BLENDS for own in self._stand_ins.values()):
            self._ask(self.neighbours.around(blends, count)[:FIRST_BLENDS])
        for stand_in in self._stand_ins.values():
            stand_in.refit()
        return blends

    def _ask(self, blends: Blends) -> None:
        self.archive.offer(blends)
        self._asked.update(_identities(blends))

    def _take(self, blends: Blends, objectives: Floats, excess: Floats) -> None:
        is_better = ~(objectives[:, 0] >= self.archive.best)
        self._met.append((blends[is_better], objectives[is_better, 0], excess[is_better]))

    def _try(self, trial: optuna.Trial) -> tuple[Floats, float]:
        """A climb from Optuna's blend, and one from the best so far."""
        hope = trial.suggest_float("hope", *HOPE)
        for stand_in in self._stand_ins.values():
            stand_in.hope = hope
        outcome = super()._try(trial)
        self._ask_about_climb()
        if len(self.archive):
            self._climb(self.archive.blends.widened(self.rules.slots), 1 / self.objective_spreads, HOPELESS)
            self._ask_about_climb()
        return outcome

    def finish(self) -> None:
        """Each trial has climbed from the best blend already."""

    def _ask_about_climb(self) -> None:
        """The best that it met, and ever more modest ones. While no blend is known, near misses too."""
        met, self._met = self._met, []
        if not met or self.options.expired:
            return
        blends = Blends.joined([own for own, _, _ in met]).tidy()
        objectives, excess = (np.concatenate([own[column] for own in met]) for column in (1, 2))
        order = np.lexsort((objectives, excess))
        order = order[excess[order] == 0] if len(self.archive) else order
        rows = dict(zip(_identities(blends[order]), order.tolist(), strict=True))
        new = [row for identity, row in rows.items() if identity not in self._asked]
        if new:
            ranks = np.unique(np.geomspace(1, len(new), ASKED).astype(int)) - 1
            self._ask(blends[np.array(new)[ranks]])
            for stand_in in self._stand_ins.values():
                stand_in.refit()


def _identities(blends: Blends) -> list[bytes]:
    return [row.tobytes() for row in np.hstack([blends.ids, blends.shares])]
