"""Ties, black boxes and continuous shares."""

import numpy as np
import pandas as pd
import pytest

import coalblend

from oracle import lattice, measure, random_yard


def test_the_plan_is_the_same_for_any_thread_count_row_order_and_seed(plant):
    yard = pd.read_csv(plant.parent / "yard.csv", skiprows=1)
    yard = pd.concat([yard, yard.assign(coal=yard.coal + " twin")], ignore_index=True)
    plans = [coalblend.plan(plant, coals=yard.sample(frac=1, random_state=n), threads=n + 1, seed=n) for n in range(4)]
    assert all(
        (plan.status, plan.shares, plan.cost_per_gj) == ("optimal", plans[0].shares, plans[0].cost_per_gj)
        for plan in plans
    )
    assert not any("twin" in coal for coal in plans[0].shares)


def test_a_yard_of_equal_coals_is_proven_by_the_tie_break():
    yard = pd.DataFrame(
        {"coal": [f"P{n:02}" for n in range(40)], "price": 80, "gcv": 6000, "ash": np.linspace(20, 5, 40)}
    )
    plan = coalblend.plan({"coals": yard, "limits": {"ash": {"max": 10}}})
    assert (plan.status, plan.shares) == ("optimal", {"P26": 100})


def black_box(level, **more):
    function = lambda x: 220 - 100 * x[:, 0] + 10 * np.sin(x[:, 1])  # noqa: E731
    return {
        "coals": random_yard(np.random.default_rng(3), 6),
        "models": {"nox": {"function": function, "inputs": ["sulfur", "ash"], "margin": 3}},
        "limits": {"nox": {"max": level}, "gcv": {"min": 5500}},
        "blend": {"step": 5},
    } | more


def test_the_search_alone_solves_a_black_box():
    scenario = black_box(120)
    table = measure(scenario["coals"], lattice(6, 4, 20))
    allowed = (220 - 100 * table["sulfur"] + 10 * np.sin(table["ash"]) + 3 <= 120) & (table["gcv"] >= 5500)
    plan = coalblend.plan(scenario)
    assert (plan.status, plan.cost_per_gj) == ("feasible", pytest.approx(table["cost_per_gj"][allowed].min()))
    assert plan.bound < plan.cost_per_gj
    front = coalblend.pareto(scenario, "cost_per_gj,nox", time_limit=2)
    assert not front.complete
    assert front.points[0].cost_per_gj == pytest.approx(plan.cost_per_gj)
    assert all(check.met for point in front.points for check in point.limits)


def test_none_found_is_not_none_exists():
    plan = coalblend.plan(black_box(-50), time_limit=1)
    assert (plan.status, plan.shares) == ("unknown", {})
    with pytest.raises(coalblend.InputError, match="proof needs"):
        coalblend.plan(black_box(120), method="proof")


def test_a_callable_needs_a_margin_or_nominal():
    scenario = black_box(120)
    del scenario["models"]["nox"]["margin"]
    with pytest.raises(coalblend.InputError, match="confidence: nominal"):
        coalblend.plan(scenario)


def test_continuous_shares_beat_the_finest_steps():
    fine, continuous = (
        coalblend.plan(set={"blend.step": 0.25}),
        coalblend.plan(set={"blend.step": "continuous"}, time_limit=4),
    )
    assert continuous.bound <= continuous.cost_per_gj <= fine.cost_per_gj
    assert sum(continuous.shares.values()) == pytest.approx(100)
    assert coalblend.evaluate(None, continuous.shares, set={"blend.step": "continuous"}).feasible


def test_more_than_six_coals_a_blend():
    yard = random_yard(np.random.default_rng(0), 12)
    plan = coalblend.plan(
        {
            "coals": yard,
            "blend": {"max_coals": 9, "shares": {name: {"max": 12} for name in yard.coal}},
            "minimize": "cost_per_t",
        }
    )
    cheapest = np.sort(yard.price)
    assert (plan.status, plan.cost_per_t) == ("optimal", pytest.approx(cheapest[:9] @ ([0.12] * 7 + [0.11, 0.05])))


def test_the_training_region_binds_and_can_be_left(plant):
    yard = pd.read_csv(plant.parent / "yard.csv", skiprows=1)
    yard.loc[yard.coal == "Hunter", ["sio2", "na2o", "price (USD/t)"]] = 30, 32, 20
    scenario = {"coals": yard, "limits": {"ht": {"min": 600}}}
    inside, outside = coalblend.plan(scenario), coalblend.plan(scenario, set={"models.ht.extrapolate": True})
    assert any("training region" in name for name in inside.binding)
    assert (inside.outside_region, outside.shares) == ([], {"Hunter": 100})
    assert outside.outside_region
    stuck = coalblend.plan(scenario, set={"blend.shares.Hunter.min": 90})
    assert (stuck.status, "the ht model's training region" in stuck.conflict) == ("infeasible", True)


def test_margins_have_a_price_that_grows_with_confidence():
    nominal, usual, sure = (coalblend.plan(set={"confidence": level}) for level in ("nominal", 0.9, 0.95))
    assert nominal.cost_per_gj < usual.cost_per_gj < sure.cost_per_gj
    assert usual.margin_cost == pytest.approx(usual.cost_per_gj - nominal.cost_per_gj)
    assert all(check.chance <= 0.1 for check in usual.limits)
    assert max(check.chance for check in nominal.limits) > 0.4


@pytest.mark.parametrize("step", [1, "continuous"])
def test_a_prohibitive_price_changes_nothing_else(step):
    yard = random_yard(np.random.default_rng(2), 10)
    scenario = {"limits": {"gcv": {"min": 5800}, "sulfur": {"max": 0.8}}, "blend": {"step": step}}
    without = coalblend.plan(scenario, coals=yard[1:])
    plan = coalblend.plan(scenario, coals=yard.assign(price=[1e10, *yard.price[1:]]))
    assert (plan.status, plan.cost_per_gj) == ("optimal", pytest.approx(without.cost_per_gj, rel=1e-8))
