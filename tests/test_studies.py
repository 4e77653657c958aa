"""What-if tables, saved runs and comparisons."""

import json
import shutil
import threading

import pandas as pd
import pytest
from distributed import LocalCluster

import coalblend

SWEEP = {"limits.sox.max": [450, 150, 350], "limits.ht.min": [1250, 1200]}


@pytest.fixture
def swept(plant):
    cases = {"broken": {"blend": {"exclude": ["Nowhere"]}}, "dear": {"adjust": {"all": {"price": "+10%"}}}}
    path = plant.with_name("swept.yaml")
    path.write_text(
        plant.read_text().partition("\ncases:")[0] + f"\nsweep: {json.dumps(SWEEP)}\ncases: {json.dumps(cases)}\n"
    )
    return path


def answers(result):
    return {case.name: (case.status, case.shares, case.cost_per_gj) for case in result.cases}


def test_a_sweep_equals_fresh_plans_in_any_order_and_a_failed_case_loses_no_other(swept):
    result = coalblend.whatif(swept)
    assert (result["broken"].status, "Nowhere" in result["broken"].reason) == ("error", True)
    assert result["dear"].change_percent == pytest.approx(10)
    assert "sox max 150" in result["limits.sox.max=150, limits.ht.min=1250"].reason
    for case in [case for case in result.cases if case.point]:
        fresh = coalblend.plan(swept, set=case.point)
        assert (case.status, case.shares, case.cost_per_gj) == (fresh.status, fresh.shares, fresh.cost_per_gj)
    swept.write_text(swept.read_text().replace("[450, 150, 350]", "[350, 450, 150]"))
    assert answers(coalblend.whatif(swept, threads=1)) == answers(result)


def test_the_example_cases_all_have_plans(plant):
    assert {case.status for case in coalblend.whatif(plant).cases} == {"optimal"}


def test_an_interrupted_sweep_resumes_but_not_with_other_inputs(swept, tmp_path):
    def interrupted():
        cancel = threading.Event()
        return coalblend.whatif(
            swept,
            out=tmp_path / "run",
            threads=1,
            cancel=cancel,
            progress=lambda _, done: (done or 0) > 0.4 and cancel.set(),
        )

    assert (interrupted().complete, (tmp_path / "run").exists()) == (False, False)
    yard = swept.with_name("yard.csv")
    yard.write_text(yard.read_text().replace("Barito,low,76", "Barito,low,77"))
    assert interrupted().resumed == 0
    resumed = coalblend.whatif(swept, out=tmp_path / "run")
    assert resumed.resumed >= 3
    assert answers(resumed) == answers(coalblend.whatif(swept)) == answers(coalblend.whatif(tmp_path / "run"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["plant", "run"]


def test_cases_run_on_a_dask_cluster(swept):
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        assert answers(coalblend.whatif(swept, scheduler=cluster.scheduler_address)) == answers(coalblend.whatif(swept))


def test_a_saved_run_stands_alone_repeats_and_is_never_overwritten(plant, tmp_path):
    yard = pd.read_csv(plant.parent / "yard.csv", skiprows=1)
    first = coalblend.plan(plant, coals=yard, case="bad-week", set={"limits.ash.max": 10}, seed=7, out=tmp_path / "run")
    with pytest.raises(coalblend.InputError, match="never overwrites"):
        coalblend.plan(plant, out=tmp_path / "run")
    shutil.rmtree(plant.parent)
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    again = coalblend.plan(moved)
    assert (again.shares, again.cost_per_gj, again.risk, again.models) == (
        first.shares,
        first.cost_per_gj,
        first.risk,
        first.models,
    )
    record = json.loads((moved / "run.json").read_text())
    assert (record["format_version"], record["seed"], "models/usgs-ht/model.safetensors" in record["files"]) == (
        1,
        7,
        True,
    )
    assert str(tmp_path) not in (moved / "run.json").read_text()
    (moved / "run.json").write_text(json.dumps(record | {"format_version": 2}))
    with pytest.raises(coalblend.InputError, match="newer coalblend"):
        coalblend.compare(moved, moved)


def test_compare_plans(plant, tmp_path):
    before = coalblend.plan(plant, out=tmp_path / "monday", why=False)
    after = coalblend.plan(
        plant, set={"adjust.Barito.price": 90, "limits.sox.max": 400}, out=tmp_path / "tuesday", why=False
    )
    second = coalblend.compare(tmp_path / "monday", tmp_path / "tuesday", out=tmp_path / "both").runs[1]
    assert {("Barito: price", 76, 90), ("limits.sox.max", 450, 400)} <= {
        (c.what, c.before, c.after) for c in second.inputs
    }
    assert second.cost_change == pytest.approx(after.cost_per_gj - before.cost_per_gj)
    assert all(
        (change.before, change.after) == (before.shares.get(change.what, 0), after.shares.get(change.what, 0))
        for change in second.shares
    )


def test_compare_fronts_and_the_knee(plant, tmp_path, cli):
    base = coalblend.pareto(plant, "cost_per_gj,sox", out=tmp_path / "base")
    coalblend.pareto(plant, "cost_per_gj,sox", set={"adjust.all.price": "+5%"}, out=tmp_path / "dear")
    result = coalblend.compare(tmp_path / "base", tmp_path / "dear")
    assert [(own.winner, own.fraction) for own in result.dominance] == [("base", 1.0), ("dear", 0.0)]
    (cost, sox), (most_cost, most_sox) = base.values.T, result.reference_point.values()
    assert result.runs[0].hypervolume == pytest.approx(((most_cost - cost) * ([most_sox, *sox[:-1]] - sox)).sum())
    below_chord = (cost[-1] - cost[0]) * (sox[0] - sox) - (sox[0] - sox[-1]) * (cost - cost[0])
    assert base.knee == below_chord.argmax() in base.readable
    assert base.points[1].step == pytest.approx({"cost_per_gj": cost[1] - cost[0], "sox": sox[1] - sox[0]})
    assert coalblend.pareto(tmp_path / "base").values.tolist() == base.values.tolist()
    assert "Hypervolume" in cli("compare", tmp_path / "base", tmp_path / "dear")[1]


def test_feeder_proof_plans_have_no_fragile_limit(plant):
    usual, steady = coalblend.plan(plant), coalblend.plan(plant, set={"blend.feeder_proof": True})
    assert (any(check.fragile for check in usual.limits), any(check.fragile for check in steady.limits)) == (
        True,
        False,
    )
    assert steady.cost_per_gj > usual.cost_per_gj
