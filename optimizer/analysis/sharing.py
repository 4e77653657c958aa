"""Answering many short questions about one problem, within one time limit."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from optimizer.options import Activity, SolverOptions
from optimizer.problem import Problem
from optimizer.threads import cores, together


class Settled(Protocol):
    @property
    def proven(self) -> bool: ...


def answers_to[Question, Answer: Settled](
    questions: Sequence[Question],
    ask: Callable[[Question, SolverOptions], Answer],
    problem: Problem,
    activity: Activity,
    options: SolverOptions,
) -> list[list[Answer]]:
    """Each question's answers in turn: none if time ran out, and a second where the first was cut short.

    Much of a short solve is Python, so each thread takes whole questions. A second try has all threads, and the time
    that the others did not need.
    """
    answers: list[list[Answer]] = [[] for _ in questions]
    waiting, failed, cut_short = enumerate(questions), threading.Event(), list[int]()
    is_shareable = not (problem.has_black_box or problem.rules.mills)  # those keep notes of their own
    threads = (options.threads or cores()) if is_shareable else 1
    each = replace(options, threads=1) if is_shareable else options

    def work(thread: int) -> None:
        try:
            for number, question in waiting:
                if options.expired or failed.is_set():
                    return
                if thread == 0:
                    options.tell(activity, number / len(questions))
                allowed = each.part(min(1.0, 2 * threads / (len(questions) - number)))
                answers[number].append(ask(question, allowed))
                if allowed.expired and not answers[number][0].proven:
                    cut_short.append(number)
        except BaseException:
            failed.set()
            raise

    together(work, threads)
    for turn, number in enumerate(cut_short):
        if not options.expired:
            answers[number].append(ask(questions[number], options.part(1 / (len(cut_short) - turn))))
    return answers
