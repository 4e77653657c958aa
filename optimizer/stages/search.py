"""Stage 2 at length: Optuna picks the coals and shares from which to climb."""

import numpy as np
import optuna

from fuels.ratio import Floats
from optimizer.blends import Blends
from optimizer.options import Activity
from optimizer.stages.climbing import RANDOM_TRIALS, Climber
from surrogates.optuna_studies import new_study


class Search(Climber):
    """One climb for each trial."""

    trials = 0

    def run(self) -> None:
        study, idle = new_study(len(self.objectives), self.options.seed, RANDOM_TRIALS), 0
        while not self.options.expired and not self.archive.satisfied and self._has_trials_left(idle):
            changes, best = self.archive.changes, self.archive.best
            trial = study.ask()
            values, excess = self._try(trial)
            trial.set_constraint("limits", excess)
            study.tell(trial, values.tolist())
            self.trials += 1
            gained = self.archive.best + self.budget.gain * abs(self.archive.best) < best or len(self.objectives) > 1
            idle = 0 if self.archive.changes > changes and gained else idle + 1
            self.options.tell(Activity.SEARCHING)
        self.finish()

    def _has_trials_left(self, idle: int) -> bool:
        if self.budget.until_found and not len(self.archive):
            return True
        return self.trials < self.budget.trials and idle < self.budget.patience

    def _try(self, trial: optuna.Trial) -> tuple[Floats, float]:
        forced, slots = np.flatnonzero(self.rules.forced).tolist()[: self.rules.slots], self.rules.slots
        choices = self.neighbours.usable.tolist()
        ids = forced + [trial.suggest_categorical(f"coal {slot}", choices) for slot in range(len(forced), slots)]
        shares = np.array([trial.suggest_float(f"share {slot}", 0.05, 1.0) for slot in range(slots)])
        shares *= [coal not in ids[:slot] for slot, coal in enumerate(ids)]
        weights = np.ones(1)
        if len(self.objectives) > 1:
            numbers = range(len(self.objectives))
            weights = np.array([trial.suggest_float(f"weight {number}", 0.01, 1.0, log=True) for number in numbers])
        strictness = trial.suggest_float("strictness", 0.5, 20.0, log=True)
        start = Blends(np.array([ids]), shares[None] / shares.sum())
        return self._climb(start, weights / weights.sum() / self.objective_spreads, strictness)
