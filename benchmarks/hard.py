"""The questions that follow the cheapest blend, beside the release and the best peer."""

import json
import os
import subprocess
import sys
from dataclasses import asdict, replace
from functools import cache
from typing import Any

import moocore
import numpy as np
import pandas as pd

import coalblend
from benchmarks import questions as asking
from benchmarks.processes import RELEASE, as_yaml, released
from benchmarks.questions import Outcome, Question, ask_all
from benchmarks.real_data import DATA
from benchmarks.real_yards import real_yard
from benchmarks.workload import INPUTS, forget_earlier_solves, print_table, scenario
from surrogates.simulation.records import random_shares

BENCH = DATA.with_name("bench")
LIMIT, RELEASE_LIMIT, PEER_LIMIT = 60.0, 20.0, 3.0
FRESH_SEED = 50  # lower seeds were used while tuning
FRESH_LIMIT, FRESH_RELEASE_LIMIT, FRESH_PEER_LIMIT = 20.0, 5.0, 2.0
SHIPPED = {"ht": "usgs-ht", "sox": "example-sox", "nox": "example-nox"}
QUANTILES = {"gcv": 0.4, "ash": 0.85, "moisture": 0.7, "ht": 0.67, "sox": 0.5, "nox": 0.5}
SIX = {"blend.max_coals": 6, "blend.min_share": 5}
QUESTIONS: dict[str, tuple[int, dict[str, Any]]] = {
    "Four coals of 12": (12, {}),
    "Four coals of 30": (30, {}),
    "Four coals of 60": (60, {}),
    "Four coals of 100": (100, {}),
    "Six coals of 30": (30, {"settings": SIX}),
    "Six coals of 60": (60, {"settings": SIX}),
    "Least NOx of 30": (30, {"settings": {"minimize": "nox"}}),
    "Highest HT of 60": (60, {"settings": {"maximize": "ht"}}),
    "Continuous shares of 12": (12, {"settings": {"blend.step": "continuous"}}),
    "Why and three alternatives, of 100": (100, {"why": True}),
    "Front of cost and HT, of 100": (100, {"objectives": "cost_per_gj,ht"}),
    "Front of cost, SOx and NOx, of 30": (30, {"objectives": "cost_per_gj,sox,nox"}),
}
REFERENCE_YARDS = {12: "yard12-a.yaml", 30: "yard30-a.yaml", 60: "yard60.yaml", 100: "yard100.yaml"}


def _of_release(questions: list[Question]) -> list[Outcome]:
    answer = subprocess.run(
        [sys.executable, asking.__file__],
        input=json.dumps([asdict(question) for question in questions]),
        env=os.environ | {"PYTHONPATH": str(released())},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return [Outcome(**outcome) for outcome in json.loads(answer.stdout)]


def _cell(outcome: Outcome) -> str:
    if outcome.is_finished:
        return f"{outcome.seconds:.2g} s" + ("" if outcome.values else ", infeasible")
    return "Unfinished" if outcome.gap is None else f"Gap {100 * outcome.gap:,.2f} %"


def _peer_cell(question: Question, ours: Outcome, seconds: float) -> str:
    """How much worse its best blend is than ours, or how much of our front's hypervolume it lacks."""
    from benchmarks.any_peer import best_of_pymoo, problem_of

    if question.why or not ours.values:
        return "-"
    problem = problem_of(question)
    best, found = np.array(ours.values) * [goal.sign for goal in problem.objectives], best_of_pymoo(problem, seconds)
    if not len(found):
        return "No blend"
    if question.objectives:
        reference = best.max(axis=0) + 0.1 * np.ptp(best, axis=0) + 1e-9
        shortfall = 1 - moocore.hypervolume(found, ref=reference) / moocore.hypervolume(best, ref=reference)
    else:
        shortfall = (found[0, 0] - best[0, 0]) / abs(best[0, 0])
    assert shortfall >= -(ours.gap or 0) - 1e-8 or not ours.is_finished, "pymoo beat a proven answer"
    return f"{100 * shortfall:.2f} %"


def _race(questions: list[Question], release_seconds: float, peer_seconds: float) -> list[list[str]]:
    """For each question, how we, the release and the peer did."""
    theirs = _of_release([replace(question, time_limit=release_seconds) for question in questions])
    return [
        [_cell(ours), _cell(old), _peer_cell(question, ours, peer_seconds)]
        for question, ours, old in zip(questions, ask_all(questions, forget_earlier_solves), theirs, strict=True)
    ]


def hard() -> None:
    if not BENCH.is_dir():
        print(f"\nhard is skipped: {BENCH} is not there.")
        return
    questions = {
        label: Question(str(BENCH / REFERENCE_YARDS[coals]), LIMIT, **own) for label, (coals, own) in QUESTIONS.items()
    }
    results = _race(list(questions.values()), RELEASE_LIMIT, PEER_LIMIT)
    headers = [
        "Question",
        f"coalblend, given {LIMIT:g} s",
        f"{RELEASE}, given {RELEASE_LIMIT:g} s",
        f"pymoo's shortfall after {PEER_LIMIT:g} s",
    ]
    rows = [[label, *own] for label, own in zip(questions, results, strict=True)]
    print_table("Hard questions on the reference yards (USGS assays)", headers, rows)
    limits, labels = (0.5, 1.0, 2.0), ("Six coals of 60", "Least NOx of 30", "Highest HT of 60")
    cut = [replace(questions[label], time_limit=limit) for label in labels for limit in limits]
    cells = np.reshape([_cell(outcome) for outcome in ask_all(cut, forget_earlier_solves)], (len(labels), -1)).tolist()
    rows = [[label, *own] for label, own in zip(labels, cells, strict=True)]
    print_table("A proof that is cut short", ["Question", *(f"At {limit:g} s" for limit in limits)], rows)


@cache
def _fresh_scenario(coals: int, is_real: bool, is_shipped: bool) -> str:
    """Each limit is met by a set part of the yard's random blends, as its own models score them."""
    case = scenario(coals, FRESH_SEED)
    if is_real:
        files = {name: next((BENCH / "models").glob(f"{name}.*")) for name in INPUTS}
        case["models"] = {name: {"file": str(path), "inputs": INPUTS[name]} for name, path in files.items()}
        case["coals"] = real_yard(coals, FRESH_SEED)
    if is_shipped:
        # Real coals lie outside what the example plant's models were trained on.
        case["models"] = {name: {"use": model, "extrapolate": is_real} for name, model in SHIPPED.items()}
    shares = random_shares(2000, coals, np.random.default_rng(FRESH_SEED))
    sample = coalblend.evaluate(case, blends=pd.DataFrame(shares, columns=list(case["coals"].coal))).to_frame()
    for name, sides in case["limits"].items():
        sides.update(dict.fromkeys(sides, float(f"{sample[name].quantile(QUANTILES[name]):.4g}")))
    return as_yaml(case)


def fresh() -> None:
    columns = {"Question": list(QUESTIONS)}
    for is_real in (False, True) if BENCH.is_dir() else (False,):
        for is_shipped in (False, True):
            questions = [
                Question(_fresh_scenario(coals, is_real, is_shipped), FRESH_LIMIT, **own)
                for coals, own in QUESTIONS.values()
            ]
            header = ("USGS" if is_real else "Simulated") + (", shipped models" if is_shipped else ", papers' sizes")
            columns[header] = [" / ".join(own) for own in _race(questions, FRESH_RELEASE_LIMIT, FRESH_PEER_LIMIT)]
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    print_table(f"Hard questions on fresh yards: coalblend / {RELEASE} / pymoo's shortfall", list(columns), rows)
