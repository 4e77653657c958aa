"""Cancel, Ctrl-C and the time limit."""

import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import coalblend
from optimizer.options import Activity

from oracle import random_yard


def test_stopping_early_gives_the_best_so_far_and_a_true_bound(plant):
    yard = pd.read_csv(plant.parent / "yard.csv", skiprows=1)
    yard = pd.concat([yard.assign(coal=yard.coal + str(n), gcv=yard.gcv - 9 * n) for n in range(4)])
    best, cancel = coalblend.plan(plant, coals=yard), threading.Event()
    early = coalblend.plan(
        plant, coals=yard, threads=1, cancel=cancel, progress=lambda message, _: message == "Proving" and cancel.set()
    )
    assert early.status == "feasible"
    assert early.bound <= best.cost_per_gj <= early.cost_per_gj
    assert early.gap == pytest.approx(1 - early.bound / early.cost_per_gj)


@pytest.fixture
def ctrl_c():
    """A shell's background job, as a test run may be, starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_returns_a_plan_and_restores_the_handler(ctrl_c):
    def interrupt(message, _):
        if message == "Searching":
            os.kill(os.getpid(), signal.SIGINT)

    plan = coalblend.plan(method="search", progress=interrupt)
    assert plan.status == "feasible"
    assert "1 Optuna trial," in plan.stages[-1].work
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def cancelled_at(activity):
    cancel = threading.Event()
    return {"cancel": cancel, "progress": lambda message, _: message == activity and cancel.set()}


def test_cancelled_break_evens_are_unfinished_and_not_impossible(plant, tmp_path):
    plan = coalblend.plan(plant, out=tmp_path / "run", **cancelled_at(Activity.BREAKING_EVEN))
    assert plan.status == "optimal"
    assert "break_even" in plan.unfinished
    assert not any(own.proven and own.break_even is None for own in plan.why.break_even)
    assert "o allowed blend" not in (tmp_path / "run/report.html").read_text(encoding="utf-8")


def test_a_cancelled_diagnosis_claims_no_conflict(plant):
    plan = coalblend.plan(plant, set={"limits.sox.max": 150}, **cancelled_at(Activity.DIAGNOSING))
    assert (plan.status, plan.unfinished) == ("infeasible", ["diagnosis"])


@pytest.mark.parametrize(
    "activity",
    [Activity.PLANNING_PERIODS, Activity.FINDING_COLUMNS, Activity.BOUNDING_SCHEDULE, Activity.CHOOSING_SCHEDULE],
)
def test_a_cancelled_schedule_blames_nothing(plant, activity):
    settings = {"schedule.max_changes": 2, "blend.step": 5}
    schedule = coalblend.schedule(plant, set=settings, **cancelled_at(activity))
    assert schedule.status != "infeasible"
    assert not (schedule.failure and schedule.failure.at_fault)
    assert schedule.periods or "time" in schedule.reason


def test_the_search_goes_on_until_it_has_a_blend():
    """The first blend that fits is the 150th batch that the model sees, long after the search has stalled."""
    calls = []

    def late(points):
        calls.append(len(points))
        return np.full(len(points), 50 if len(calls) > 150 else 500)

    scenario = {
        "coals": random_yard(np.random.default_rng(0), 4),
        "confidence": "nominal",
        "models": {"nox": {"function": late, "inputs": ["ash"]}},
        "limits": {"nox": {"max": 100}},
    }
    assert coalblend.plan(scenario).shares != {}


def test_a_plan_after_the_caller_has_used_highs_with_other_threads():
    script = """
import highspy, coalblend
own = highspy.Highs()
own.setOptionValue("output_flag", False)
own.setOptionValue("threads", 3)
own.addVariable(0, 1)
own.run()
print(coalblend.schedule(set={"schedule.days": 2, "blend.step": 10}).status, coalblend.plan().stages[0].bound > 3)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split() == [
        "optimal",
        "True",
    ]
