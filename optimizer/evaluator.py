"""The one judge of whether a blend is allowed, and of how good it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuels.ratio import Flags, Floats
from optimizer.blends import Blends
from optimizer.gauge import Gauge
from optimizer.kernels.rules import FIRST_PICK, check_rules
from optimizer.problem import TOLERANCE, Problem, Quantity, Rules

CONTINUOUS_STEP = 0.01  # a feeder's error where shares have no steps


@dataclass(frozen=True)
class Scores:
    """One row for each blend."""

    values: Floats  # of `Evaluator.quantities`
    objectives: Floats  # less is better
    cost: Floats
    slack: Floats  # for each limit, in its unit
    met: Flags
    broken_rules: Flags  # in the order of `rule_names`
    feasible: Flags


def rule_names(rules: Rules) -> list[str]:
    return [
        f"at most {rules.max_coals} coals",
        "least share of a coal",
        "greatest share of a coal (none if it is excluded or out of stock)",
        "shares in whole steps",
        *(pick.name for pick in rules.picks),
        "coals with a minimum share must be used",
        "limits must survive one step of feeder error",
    ]


class Evaluator:
    def __init__(self, problem: Problem, also: Sequence[Quantity] = ()) -> None:
        self.problem = problem
        goals = problem.goals
        wanted = [*also, *(goal.quantity for goal in goals)]
        self.quantities = list(dict.fromkeys([*wanted, *(q.lignitic for q in wanted if q.lignitic)]))
        self.column = {quantity: number for number, quantity in enumerate(self.quantities)}
        self._gauge = Gauge(self.quantities, len(problem.coals))
        self._columns = np.array([self.column[goal.quantity] for goal in goals])
        self._gain, self._shift, lignitic_shift = np.transpose([goal.terms for goal in goals])
        self._by_ash_type = [
            (number, self.column[goal.quantity.lignitic], lignitic_shift[number] - self._shift[number])
            for number, goal in enumerate(goals)
            if goal.quantity.lignitic
        ]
        self._spans = np.column_stack([problem.rules.low - TOLERANCE, problem.rules.high + TOLERANCE])
        self._ceilings = np.array([limit.ceiling for limit in problem.limits])
        self._tolerances = np.array([limit.tolerance for limit in problem.limits])

    def _measure(self, blends: Blends) -> tuple[Floats, Floats, Floats]:
        """Quantities; objectives then cost; and slack."""
        values = self._gauge(blends)
        goals = values.T[self._columns].T
        goals *= self._gain
        goals += self._shift
        for number, column, extra in self._by_ash_type:
            goals[:, number] += extra * (values[:, column] > 0)
        split = len(self.problem.objectives) + 1
        return values, goals[:, :split], self._ceilings - goals[:, split:]

    def __call__(self, blends: Blends) -> Scores:
        values, ranks, slack = self._measure(blends)
        met = slack >= -self._tolerances
        broken = self._broken_rules(blends)
        feasible: Any = met.all(axis=1) & ~broken.any(axis=1) & np.isfinite(ranks[:, :-1]).all(axis=1)
        if self.problem.rules.feeder_proof and feasible.any():
            broken[feasible, -1] = self.fragile(blends[feasible]).any(axis=1)
            feasible &= ~broken[:, -1]
        return Scores(values, ranks[:, :-1], ranks[:, -1], slack, met, broken, feasible)

    def _nudged_slack(self, blends: Blends) -> Floats:
        """The least slack after one step of feeder error. Only the scenario's own limits feel it."""
        steps, limits = self.problem.rules.steps, self.problem.limits
        _, _, slack = self._measure(blends.nudged(1 / steps if steps else CONTINUOUS_STEP))
        least = slack.reshape(len(blends), len(slack) // max(len(blends), 1), len(limits)).min(axis=1)
        return np.where([limit.kind == "limit" for limit in limits], least, np.inf)

    def fragile(self, blends: Blends) -> Flags:
        """For each blend and limit, whether one step of feeder error can break it."""
        return ~(self._nudged_slack(blends) >= -self._tolerances)

    def worst_slack(self, blends: Blends) -> Floats:
        """The slack that feasibility rests on, which counts feeder error where the rules say so."""
        slack = self._measure(blends)[2]
        return np.minimum(slack, self._nudged_slack(blends)) if self.problem.rules.feeder_proof else slack

    def _broken_rules(self, blends: Blends) -> Flags:
        """The last rule, on feeder error, is left to the caller."""
        rules, (picks, caps) = self.problem.rules, self.problem.rules.pick_table
        broken = np.zeros((FIRST_PICK + len(caps) + 1, len(blends)), bool)
        ids, shares = np.ascontiguousarray(blends.ids), np.ascontiguousarray(blends.shares)
        check_rules(ids, shares, self._spans, rules.steps or 0, rules.max_coals, picks, caps, broken)
        return broken.T
