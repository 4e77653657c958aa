"""Runs and a model that version 0.1.0 wrote, in format version 1. The model is fitted to simulated records."""

import json
import shutil
from pathlib import Path

import pytest

import coalblend

from samples import by_ash_type

RELEASED = Path(__file__).parents[1] / "released/v1"


# What CHANGELOG.md says to set, for the answers of 0.1.0.
AS_BEFORE = {"risk": None, "models.sox.margin": 0, "models.ht.margin": 0}


def stored(run):
    return json.loads((RELEASED / run / "result.json").read_text(encoding="utf-8"))


def assert_holds(new, old, path=""):
    """Every stored figure is there again. Work and wording vary, and CHANGELOG.md lists the other exceptions."""
    if isinstance(old, dict):
        for key in old.keys() - {"seconds", "work", "binding", "limit", "risk", "fragile", "day_by_day"}:
            assert_holds(new[key], old[key], f"{path}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), path
        for number, (own, other) in enumerate(zip(new, old, strict=True)):
            assert_holds(own, other, f"{path}[{number}]")
    else:
        assert new == (pytest.approx(old, rel=1e-6, abs=1e-6) if isinstance(old, float) else old), path


@pytest.mark.parametrize("command", ["plan", "pareto", "schedule", "whatif"])
def test_a_released_run_repeats(command, cli, tmp_path):
    assert cli(command, RELEASED / command)[0] == 0
    settings = [f"--set={key}={json.dumps(value)}" for key, value in AS_BEFORE.items()]
    code, out, _ = cli(command, RELEASED / command, *settings, "--json", "--out", tmp_path / "again")
    assert code == 0
    assert_holds(json.loads(out), stored(command))


def test_a_released_evaluation_repeats():
    assert_holds(
        coalblend.evaluate(RELEASED / "evaluate", stored("evaluate")["shares"], set=AS_BEFORE).to_dict(),
        stored("evaluate"),
    )


@pytest.mark.parametrize("command", ["plan", "pareto"])
def test_a_released_run_compares_with_a_new_one(command, tmp_path):
    getattr(coalblend, command)(RELEASED / command, set={"adjust.Alder.price": "+5%"}, out=tmp_path / "new")
    changes = coalblend.compare(RELEASED / command, tmp_path / "new").runs[1].inputs
    assert "Alder: price" in [change.what for change in changes]


def test_a_released_schedule_is_the_last_of_a_morning_routine(tmp_path):
    shutil.copytree(RELEASED / "schedule", tmp_path / "runs/2027-01-01")
    first = stored("schedule")["periods"][0]
    schedule = coalblend.schedule(
        RELEASED / "schedule", runs=tmp_path / "runs", start=first["date"], hold=1, set=AS_BEFORE
    )
    assert (schedule.periods[0].committed, schedule.periods[0].shares) == (True, first["shares"])


def test_a_released_model_predicts_as_it_did():
    rows = coalblend.predict(RELEASED / "plan/models/nox", RELEASED / "plan/inputs/yard.csv")
    assert [row.value for row in rows] == pytest.approx([98.95780144465108, 80.36886681698881, 49.62695624194111])
    assert rows[0].guarded == pytest.approx(112.78675836533529)


def test_margins_by_ash_type_hold_as_they_did(tmp_path):
    settings = {"models.ht": by_ash_type(tmp_path), "risk": None}
    for coal, margin in (("Hunter", 90), ("Prairie", 45)):
        prediction = coalblend.evaluate(None, {coal: 100}, set=settings).predictions["ht"]
        assert prediction.value - prediction.guarded == pytest.approx(margin)
