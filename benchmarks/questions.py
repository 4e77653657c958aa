"""Times a question through the public API alone, so that the release can run this file too.

As a script, it reads a list of questions in JSON and prints their outcomes.
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import coalblend


@dataclass(frozen=True)
class Question:
    """A plan or, with `objectives`, a front."""

    scenario: str
    time_limit: float
    settings: dict[str, Any] = field(default_factory=dict)
    why: bool = False
    objectives: str | None = None


@dataclass(frozen=True)
class Outcome:
    """`values` has a row for each blend, and a column for each objective."""

    seconds: float
    is_finished: bool
    gap: float | None
    values: list[list[float]]


def ask(question: Question) -> Outcome:
    began, shared = time.perf_counter(), {"set": question.settings, "time_limit": question.time_limit}
    if question.objectives:
        front = coalblend.pareto(question.scenario, question.objectives, **shared)
        return Outcome(time.perf_counter() - began, front.complete, None, front.values.tolist())
    plan = coalblend.plan(question.scenario, why=question.why, alternatives=3 if question.why else 0, **shared)
    seconds = time.perf_counter() - began
    answers = [*plan.why.limits, *plan.why.break_even] if plan.why else []
    is_finished = plan.status in ("optimal", "infeasible") and all(answer.proven for answer in answers)
    return Outcome(seconds, is_finished, None if question.why else plan.gap, [[plan.value]] if plan.shares else [])


def ask_all(questions: list[Question], before_each: Callable[[], None] = lambda: None) -> list[Outcome]:
    """After a moment of each, in which it compiles and loads what it needs."""
    for question in questions:
        ask(Question(question.scenario, 0.01, question.settings, objectives=question.objectives))
    outcomes = []
    for question in questions:
        before_each()
        outcomes.append(ask(question))
    return outcomes


if __name__ == "__main__":
    outcomes = ask_all([Question(**question) for question in json.load(sys.stdin)])
    json.dump([asdict(outcome) for outcome in outcomes], sys.stdout)
