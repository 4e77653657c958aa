"""The methods that only large or continuous problems reach, forced on problems that can be enumerated."""

import threading

import moocore
import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file

import coalblend
from optimizer.kernels.state import TILE
from optimizer.options import Activity
from surrogates.kernels.arrays import LANES
from surrogates.kernels.trees import STAGE
from surrogates.networks import Network

from oracle import Models, allowed_blends, measure, meets_limits, random_scenario, random_yard

AIMS = [("minimize", "cost_per_gj"), ("minimize", "nox"), ("maximize", "ht"), ("maximize", "nox")]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return [Models(tmp_path_factory.mktemp("models"), seed) for seed in range(3)]


@pytest.fixture(scope="module")
def long_models(tmp_path_factory):
    return Models(tmp_path_factory.mktemp("models"), 0, trees=3 * STAGE + 5)


@pytest.fixture
def regions_alone(monkeypatch):
    """Regions take all the time, split down to single sets, and come back to Python after each."""
    for name, value in {"FEWEST_SETS": 0, "FEWEST_EASY_SETS": 0, "FEW_SETS": 2, "BATCH": 1}.items():
        monkeypatch.setattr(f"optimizer.stages.regions.{name}", value)
    monkeypatch.setattr("optimizer.stages.proof.regions_lead", lambda problem: True)
    monkeypatch.setattr("optimizer.stages.proof.MOST_TIME", np.inf)


def question(seed, models):
    """A scenario with a model in it, the sign that makes less better, and the signed value of every allowed blend."""
    own = models[seed % 3]
    scenario, _ = random_scenario(seed, own)
    sense, name = AIMS[seed % len(AIMS)]
    scenario[sense] = name
    scenario["limits"]["ht"] = {"min": scenario["limits"].get("ht", {}).get("min", 1150)}
    sign = 1 if sense == "minimize" else -1
    return scenario, sign, sign * allowed_blends(scenario, own)[1][name]


def cut_short(scenario, steps, method="proof"):
    """Alone, regions can take very long over a small problem."""
    cancel, seen = threading.Event(), []

    def count(activity, _):
        seen.append(activity)
        if seen.count(Activity.PROVING) >= steps:
            cancel.set()

    return coalblend.plan(scenario, method=method, threads=1, cancel=cancel, progress=count)


def check(plan, sign, values):
    """That all which a plan says of itself is true."""
    if not len(values):
        assert plan.status in ("infeasible", "unknown")
        return
    least, rounding = values.min(), 1e-8 * abs(values.min())
    assert plan.status != "infeasible"
    assert sign * plan.bound <= least + rounding
    if plan.shares:
        assert sign * plan.value >= least - rounding
        assert plan.gap == pytest.approx(abs(plan.value - plan.bound) / abs(plan.value), abs=1e-12)
        assert (plan.status == "optimal") == (plan.gap <= 1e-8)


def test_regions_equal_enumeration(models, regions_alone):
    proven = 0
    for seed in range(7000, 7020):
        scenario, sign, values = question(seed, models)
        plan = cut_short(scenario, 200, ["auto", "proof"][seed % 3 == 0])
        check(plan, sign, values)
        proven += plan.status == "optimal" and "regions" in plan.stages[-1].work
    assert proven >= 8


def test_a_proof_that_starts_again_after_a_longer_search_equals_enumeration(models, monkeypatch):
    monkeypatch.setattr("optimizer.solve.QUICK_SETS", 0)
    monkeypatch.setattr("optimizer.solve.FIRST_TRY_SECONDS", 0)
    scenario, sign, values = question(7204, models)
    plan = coalblend.plan(scenario)
    assert (plan.status, sign * plan.value) == ("optimal", pytest.approx(values.min(), rel=1e-8))
    assert [stage.name for stage in plan.stages] == ["bounds", "search", "proof"]
    assert plan.stages[1].work.startswith("15 Optuna trials")


def test_the_bound_of_an_unfinished_proof_is_true_and_rises(models, regions_alone):
    risen = 0
    for seed in range(7100, 7108):
        scenario, sign, values = question(seed, models)
        if len(values):
            plans = [cut_short(scenario, steps) for steps in (1, 5, 25)]
            for plan in plans:
                check(plan, sign, values)
            risen += plans[1].status != "optimal" and sign * plans[1].bound > sign * plans[0].bound
    assert risen >= 2


def test_a_small_yard_with_many_coals_to_a_blend_gets_a_bound_too(monkeypatch):
    monkeypatch.setattr("optimizer.stages.proof.HEAD_START", 0)
    monkeypatch.setattr("optimizer.stages.proof.SOME_TIME", np.inf)
    yard = random_yard(np.random.default_rng(0), 10).assign(
        ignition_point=np.linspace(370, 430, 10), volatile_matter=30
    )
    scenario = {"coals": yard, "models": {"nox": {"use": "example-nox", "extrapolate": True}}, "minimize": "nox"}
    plan = cut_short(scenario | {"blend": {"max_coals": 6, "min_share": 1}}, 20, "auto")
    assert plan.status == "feasible"
    assert plan.stages[0].bound / 10 < plan.bound < plan.value


@pytest.mark.parametrize("seed", range(7200, 7212))
def test_a_plan_lies_within_the_gap_that_was_asked_for(seed, models):
    scenario, sign, values = question(seed, models)
    plan = coalblend.plan(scenario | {"solver": {"gap": "3%"}}, method="proof")
    check(plan, sign, values)
    assert plan.gap <= 0.03 + 1e-9 if len(values) else plan.status == "infeasible"


def test_a_gap_ends_a_long_proof_and_leaves_a_quick_one_exact():
    loose = {"solver.gap": "5%"}
    assert coalblend.plan(set=loose).status == "optimal"
    exact, early = (coalblend.plan(set={"minimize": "nox", "blend.max_coals": 3} | own) for own in ({}, loose))
    assert (exact.status, early.status, early.gap) == ("optimal", "feasible", pytest.approx(0.05))
    assert early.bound <= exact.value <= early.value


def check_continuous(seed, models, steps, method):
    scenario, sign, values = question(seed, models)
    rules = {key: own for key, own in scenario["blend"].items() if key not in ("parts", "feeder_proof")}
    plan = cut_short(scenario | {"blend": rules | {"step": "continuous"}}, steps, method)
    if len(values):
        assert plan.status != "infeasible"
        assert sign * plan.bound <= values.min() + 1e-8 * abs(values.min())
    if plan.shares:
        shares = np.array([[plan.shares.get(coal, 0) / 100 for coal in scenario["coals"].coal]])
        table = measure(scenario["coals"], shares, models[seed % 3])
        assert meets_limits(scenario, table, shares, models[seed % 3]).all()
        assert plan.value == pytest.approx(table[plan.objective][0], rel=1e-8)
        assert (plan.status == "optimal") == (plan.gap <= 1e-4 * (1 + 1e-9))
    return plan


@pytest.mark.parametrize("seed", range(7302, 7312))
def test_continuous_shares_are_proven_and_bounded_below_every_blend_in_steps(seed, models):
    assert check_continuous(seed, models, 2000, "auto").status in ("optimal", "infeasible")


@pytest.mark.parametrize("seed", range(7400, 7408))
def test_regions_bound_continuous_shares_too(seed, models, regions_alone):
    check_continuous(seed, models, 100, "proof")


def test_continuous_shares_that_the_least_shares_use_up_are_found(models):
    """In floating point, 7 % and 93 % of the kernels' total are a little more than all of it."""
    shares = {"C00": {"min": 7}, "C01": {"min": 93}}
    scenario = {"coals": random_yard(np.random.default_rng(0), 4), "models": models[0].spec, "minimize": "nox"}
    plan = coalblend.plan(scenario | {"blend": {"step": "continuous", "shares": shares}}, method="proof")
    assert (plan.status, plan.shares) == ("optimal", pytest.approx({"C00": 7, "C01": 93}))


def test_the_gap_of_continuous_shares_is_not_taken_for_the_price_of_a_limit(models):
    for seed in range(6):
        yard = random_yard(np.random.default_rng(seed), 6)
        limits = {"ash": {"max": 40}, "gcv": {"min": 1000}, "moisture": {"max": 50}}
        scenario = {"coals": yard, "models": models[0].spec, "maximize": "ht", "limits": limits}
        plan = coalblend.plan(scenario | {"blend": {"step": "continuous"}, "solver": {"gap": "2%"}}, why=True)
        assert not any(price.saving_if_removed for price in plan.why.limits)


@pytest.mark.parametrize("seed", range(8))
def test_the_sieve_of_a_large_yard_loses_no_optimum(seed, models):
    yard = random_yard(np.random.default_rng(seed), 27)
    levels = pd.DataFrame(measure(yard, np.eye(len(yard)), models[2])).quantile([0.35, 0.65])
    limits = {name: {"max": levels[name][0.35]} for name in ("ash", "sulfur", "nox")}
    limits |= {name: {"min": levels[name][0.65]} for name in ("gcv", "ht")}
    blend = {"max_coals": 3, "min_share": 10, "step": 10}
    scenario = {"coals": yard, "models": models[2].spec, "limits": limits, "blend": blend}
    costs = allowed_blends(scenario, models[2])[1]["cost_per_gj"]
    plan = coalblend.plan(scenario, method="proof")
    assert (plan.status, plan.cost_per_gj) == ("optimal", pytest.approx(costs.min(), rel=1e-9))


@pytest.mark.parametrize("seed", range(7500, 7511))
def test_trees_that_are_bounded_in_stages_equal_enumeration(seed, long_models):
    scenario, sign, values = question(seed, [long_models] * 3)
    plan = coalblend.plan(scenario, method="proof")
    check(plan, sign, values)
    assert plan.status in ("optimal", "infeasible")


@pytest.mark.parametrize("seed", range(3))
def test_a_front_of_many_tiles_equals_enumeration(seed, long_models):
    yard, names = random_yard(np.random.default_rng(seed), 7), ["cost_per_gj", "nox", "ht"]
    blend = {"max_coals": 4, "min_share": 4, "step": 2}
    scenario = {"coals": yard, "models": long_models.spec, "confidence": "nominal", "limits": {}, "blend": blend}
    table = allowed_blends(scenario, long_models)[1]
    goals = np.column_stack([table[name] for name in names]) * [1, 1, -1]
    expected = goals[moocore.is_nondominated(goals)]
    found = coalblend.pareto(scenario, names, method="proof").values * [1, 1, -1]
    assert len(found) == len(expected) > TILE * LANES
    np.testing.assert_allclose(np.sort(found, axis=0), np.sort(expected, axis=0), rtol=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_at_a_networks_cap_the_cheapest_blend_that_reaches_it_wins(seed, models, tmp_path):
    own, yard = models[seed % 3], random_yard(np.random.default_rng(seed), 8)
    blend = {"max_coals": 4, "min_share": 5, "step": 5}
    scenario = {"coals": yard, "models": own.spec, "confidence": "nominal", "limits": {}, "blend": blend}
    table = allowed_blends(scenario, own)[1]
    cap = float(np.quantile(table["nox"], 0.9))
    save_file(Network(own.layers).capped(cap).arrays(), tmp_path / "capped.safetensors")
    capped = {"nox": own.spec["nox"] | {"file": str(tmp_path / "capped.safetensors")}}
    plan = coalblend.plan(scenario | {"models": capped, "maximize": "nox"})
    assert (plan.status, plan.value, plan.stages[0].bound) == ("optimal", pytest.approx(cap), pytest.approx(cap))
    assert plan.cost_per_gj == pytest.approx(table["cost_per_gj"][table["nox"] >= cap].min(), rel=1e-9)


@pytest.mark.parametrize("seed", range(2))
def test_a_python_function_is_asked_about_few_blends_and_none_twice(seed, models):
    own, asked = models[0], []

    def nox(points):
        asked.extend(map(tuple, points))
        return own.nox(points)

    yard = random_yard(np.random.default_rng(seed), 10)
    level = float(np.quantile(measure(yard, np.eye(len(yard)), own)["nox"], 0.25))
    blend = {"max_coals": 3, "min_share": 10, "step": 2}
    scenario = {"coals": yard, "models": own.spec, "limits": {"nox": {"max": level}}, "blend": blend}
    costs = allowed_blends(scenario, own)[1]["cost_per_gj"]
    plan = coalblend.plan(scenario | {"models": {"nox": {"function": nox, "inputs": own.inputs, "margin": 2}}})
    assert costs.min() * (1 - 1e-9) <= plan.cost_per_gj <= costs.min() * 1.001
    assert len(set(asked)) == len(asked) < 1000
