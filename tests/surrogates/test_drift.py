"""The control chart and the search for steps, on simulated residuals with a known truth."""

import numpy as np
import pandas as pd
import pytest

import coalblend
from surrogates.drift import control_chart, steps_in

DAYS = np.repeat(np.arange(365), 3)


def year(seed, noise):
    """Each shift errs, and so does each week's blend."""
    random = np.random.default_rng(seed)
    return random.normal(0, noise, len(DAYS)) + random.normal(0, noise / 3, 53)[DAYS // 7]


@pytest.mark.parametrize("noise", [0.02, 0.05, 0.08])
def test_a_shift_is_soon_flagged_and_false_alarms_are_rare(noise):
    delays, false_alarms = [], 0
    for seed in range(30):
        false_alarms += len(control_chart(DAYS, year(seed, noise), True).alarms)
        alarm = control_chart(DAYS, year(seed, noise) + np.log(1.15) * (DAYS >= 340), True).alarms[-1]
        delays.append(alarm.raised - 339)
    assert (np.median(delays) <= 5, false_alarms <= 30) == (True, True)


def test_one_wild_day_is_no_alarm_and_an_alarm_ends_with_its_cause():
    assert control_chart(DAYS, year(0, 0.03) + 2.0 * (DAYS == 200), True).alarms == []
    chart = control_chart(DAYS, year(0, 0.03) - 0.2 * (DAYS // 30 == 6), True)
    assert ([alarm.sign for alarm in chart.alarms], chart.standing) == ([-1], None)


def test_steps_are_told_from_what_the_coal_explains():
    sulfur = np.where(DAYS < 300, 0.5, 0.7) + np.random.default_rng(0).normal(0, 0.05, len(DAYS))
    residuals = np.log(sulfur) + year(1, 0.03)
    assert steps_in(DAYS, residuals, True, sulfur[:, None]) == []
    (step,) = steps_in(DAYS, residuals + 0.2 * (DAYS >= 351), True, sulfur[:, None])
    assert (step.day, step.size) == (351, pytest.approx(0.2, abs=0.03))


def test_training_follows_a_recent_shift_and_says_so(tmp_path):
    random, days = np.random.default_rng(0), DAYS[:450]
    table = pd.DataFrame({"date": np.datetime64("2026-01-01") + days, "sulfur": random.uniform(0.3, 1, 450)})
    table["gcv"] = random.uniform(5000, 6500, 450)
    table["sox"] = 4e6 * table.sulfur / table.gcv * random.normal(1, 0.03, 450) * np.where(days >= 136, 1.25, 1)
    training = coalblend.train("sox", table, tmp_path / "sox")
    assert any("shifted up" in note and "2026-05-17" in note for note in training.notes)
    yard = pd.DataFrame({"coal": ["A"], "price": 1, "sulfur": 0.6, "gcv": 6000})
    sox = coalblend.evaluate({"coals": yard, "models": {"sox": str(tmp_path / "sox")}}, "A=100").predictions["sox"]
    assert (sox.value, sox.guarded / sox.value < 1.07) == (pytest.approx(500, rel=0.02), True)
