"""Each method of the schedule's solver, on problems too large to enumerate, against one integer program in SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

import coalblend
from optimizer.schedule import blocks, incumbent, listing, search, selection

from oracle import GJ, Models, allowed_blends, random_yard
from samples import day

HEAT = 10_000


def problem(seed, coals, days, blend, **schedule):
    random = np.random.default_rng(seed)
    yard = random_yard(random, coals)
    yard["stock"] = (days * 700 * random.dirichlet(np.full(coals, 5))).round()
    ships = pd.DataFrame({"date": [day(days // 2)], "coal": [yard.coal[yard.price.idxmin()]], "tonnes": [days * 60]})
    return {
        "coals": yard,
        "heat": HEAT,
        "limits": {"sulfur": {"max": float(yard.sulfur.quantile(0.7))}},
        "blend": blend,
        "schedule": {"start": day(0), "days": days, "deliveries": ships, **schedule},
    }


def supplied(scenario):
    """[day, coal]."""
    spec, yard = scenario["schedule"], scenario["coals"]
    has_come = np.arange(spec["days"]) >= spec["days"] // 2
    return yard.stock.to_numpy() + np.outer(has_come, (yard.coal == spec["deliveries"].coal[0]) * spec["days"] * 60)


def least_cost_of_whole_days(scenario):
    """A variable for each blend and half of the days."""
    yard, days = scenario["coals"], scenario["schedule"]["days"]
    shares, _ = allowed_blends({**scenario, "coals": yard.assign(stock=1), "heat": None})
    tonnes = shares * (HEAT / (shares @ yard.gcv.to_numpy() * GJ))[:, None]
    halves = [days // 2, days - days // 2]
    rows = [
        LinearConstraint(np.kron(np.tril(np.ones((2, 2))), tonnes.T), ub=supplied(scenario)[[0, -1]].ravel()),
        LinearConstraint(np.kron(np.eye(2), np.ones(len(tonnes))), halves, halves),
    ]
    costs = np.tile(tonnes @ yard.price.to_numpy(), 2)
    return milp(costs, constraints=rows, integrality=1, bounds=Bounds(0), options={"mip_rel_gap": 1e-9}).fun


@pytest.mark.parametrize(("listed", "within"), [(3000, 1.001), (25, 1.02)])
@pytest.mark.parametrize("seed", range(4))
def test_annealing_comes_near_the_best_and_whole_sets_never_bound_above_it(seed, listed, within, monkeypatch):
    monkeypatch.setattr(selection.Selection, "_rivals", lambda *_: None)  # which would be exact
    monkeypatch.setattr(incumbent, "GAP", 1e-6)
    monkeypatch.setattr(selection, "FAR", 1.0)
    monkeypatch.setattr(selection, "IDLE_ATTEMPTS", 1)
    monkeypatch.setattr(listing, "MOST_BLENDS", listed)
    monkeypatch.setattr(listing, "FEWEST_BLENDS", 1)
    scenario = problem(seed, coals=5, days=4, blend={"step": 10, "max_coals": 2, "min_share": 20})
    least, schedule = least_cost_of_whole_days(scenario), coalblend.schedule(scenario)
    assert schedule.bound <= least * (1 + 1e-8)
    assert least * (1 - 1e-8) <= schedule.total_cost <= least * within


@pytest.mark.parametrize("seed", range(4))
def test_a_gap_that_is_asked_for_is_met(seed):
    scenario = problem(seed, coals=5, days=4, blend={"step": 10, "max_coals": 2, "min_share": 20})
    exact = coalblend.schedule(scenario | {"solver": {"gap": 0}})
    assert (exact.status, exact.total_cost) == ("optimal", pytest.approx(least_cost_of_whole_days(scenario)))


def test_the_bound_counts_changes_and_stays_true(monkeypatch):
    scenarios = [
        problem(seed, coals=4, days=4, blend={"step": 20, "max_coals": 2}, change_cost=1500) for seed in range(3)
    ]
    exact = [coalblend.schedule(scenario, set={"solver.gap": 0}) for scenario in scenarios]
    free = [coalblend.schedule(scenario, set={"schedule.change_cost": 0}).total_cost for scenario in scenarios]
    monkeypatch.setattr(selection.Selection, "_rivals", lambda *_: None)
    monkeypatch.setattr(selection, "IDLE_ATTEMPTS", 1)
    bounds = np.array([coalblend.schedule(scenario).bound for scenario in scenarios])
    assert {schedule.status for schedule in exact} == {"optimal"}
    assert (bounds <= [schedule.total_cost * (1 + 1e-8) for schedule in exact]).all()
    assert (bounds > free).any()


def least_cost_in_tonnes(scenario, cover=1):
    """What a spreadsheet would do: a variable for each day and coal."""
    yard, days = scenario["coals"], scenario["schedule"]["days"]
    so_far = np.tril(np.ones((days, days))) + (cover - 1) * np.eye(days)
    sulfur = yard.sulfur.to_numpy() - scenario["limits"]["sulfur"]["max"]
    return linprog(
        np.tile(yard.price, days),
        A_ub=np.vstack([np.kron(so_far, np.eye(len(yard))), np.kron(np.eye(days), sulfur)]),
        b_ub=np.concatenate([supplied(scenario).ravel(), np.zeros(days)]),
        A_eq=np.kron(np.eye(days), yard.gcv.to_numpy() * GJ),
        b_eq=np.full(days, HEAT),
    ).fun


@pytest.mark.parametrize(("seed", "days", "cover"), [(0, 14, 1), (1, 30, 1), (2, 14, 3), (3, 100, 3)])
def test_a_linear_schedule_equals_the_linear_program(seed, days, cover):
    scenario = problem(seed, 6, days, blend={"step": "continuous", "max_coals": 6, "min_share": 0})
    scenario["limits"]["days_of_cover"] = {"min": cover}
    schedule = coalblend.schedule(scenario)
    assert schedule.status == "optimal"
    assert schedule.total_cost == pytest.approx(least_cost_in_tonnes(scenario, cover), rel=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_a_long_schedule_in_blocks_keeps_its_cover_every_day(seed, monkeypatch):
    if seed:  # as if it had too many rows, and its blocks were too far from their bound
        monkeypatch.setattr(search, "MOST_ROWS", 0)
        monkeypatch.setattr(search, "COVER_ROWS", 40)
        monkeypatch.setattr(search, "FAR", 0.0)
        monkeypatch.setattr(search, "tolerated_gap", lambda _: 0.0)
    scenario = problem(seed, 6, days=3 * blocks.MOST_GROUPS, blend={"step": 5, "min_share": 0})
    scenario["limits"]["days_of_cover"] = {"min": 3}
    scenario["schedule"]["caps"] = {"sox": {"per_day": 1e6}} if seed else {}
    schedule, names = coalblend.schedule(scenario | {"solver": {"gap": "0.3%"}}), scenario["coals"].coal
    tonnes = pd.DataFrame([period.tonnes for period in schedule.periods]).reindex(columns=names).fillna(0).to_numpy()
    opening = supplied(scenario) - tonnes.cumsum(axis=0) + tonnes
    assert (opening >= 3 * tonnes - 1e-5).all()
    assert schedule.bound <= schedule.total_cost <= 1.003 * schedule.bound
    assert schedule.total_cost == pytest.approx(least_cost_in_tonnes(scenario, cover=3), rel=3e-3)


@pytest.mark.parametrize("days", [6, 2 * blocks.MOST_GROUPS])
def test_a_cap_costs_the_same_however_few_its_tonnes_are(days):
    """Behind a scrubber, a tonne of the cap is worth far more than any tonne of coal."""
    scenario = problem(0, 6, days=days, blend={"step": 5, "min_share": 0}) | {"confidence": "nominal"}

    def capped(per_day, removal):
        settings = {"schedule.shifts": 2, "schedule.caps.sox.per_day": per_day, "models.sox.removal": removal}
        return coalblend.schedule(scenario, set=settings | {"solver.gap": "0.5%"})

    cap = 0.9 * np.mean([own.emissions["sox"] for own in capped(1e6, 0).days])
    bare, scrubbed = capped(cap, 0), capped(cap / 100, 99)
    assert scrubbed.total_cost == pytest.approx(bare.total_cost, rel=5e-3)
    assert scrubbed.gap <= 5e-3


@pytest.mark.parametrize("seed", range(3))
def test_a_daily_cap_on_a_predicted_gas_is_a_limit_on_each_days_blend(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(selection.Selection, "_rivals", lambda *_: None)  # so that the bound is the generation's
    models, yard = Models(tmp_path, seed), random_yard(np.random.default_rng(seed), 6).assign(stock=1e6)
    blend = {"max_coals": 3, "step": 2, "min_share": 10}
    scenario = {"coals": yard, "models": models.spec, "confidence": "nominal", "limits": {}, "blend": blend}
    table = allowed_blends(scenario, models)[1]
    scenario |= {"heat": HEAT, "schedule": {"start": day(0), "days": 4}}
    free = coalblend.schedule(scenario, set={"schedule.caps.nox.per_day": 1e6})
    nox = free.periods[0].predictions["nox"].value
    level = (nox + table["nox"].min()) / 2
    capped = coalblend.schedule(
        scenario, set={"schedule.caps.nox.per_day": free.days[0].emissions["nox"] * level / nox}
    )
    least = 4 * HEAT * table["cost_per_gj"][table["nox"] <= level].min()
    assert (capped.bound, capped.total_cost) == pytest.approx((least, least), rel=1e-6)


def test_a_long_schedule_follows_each_days_heat_under_a_daily_cap():
    """With ample stock the days are apart, so each has a least cost of its own."""
    days, yard = 2 * blocks.MOST_GROUPS, random_yard(np.random.default_rng(3), 6).assign(stock=1e7)
    yard["price"] = yard.gcv / 50 - 25 * yard.sulfur
    heats = pd.DataFrame({"date": [day(own) for own in range(days)], "heat": np.resize([1.0, 0.7, 0.85], days) * HEAT})
    blend = {"step": 2, "max_coals": 2, "min_share": 2}
    scenario = {"coals": yard, "confidence": "nominal", "limits": {}, "blend": blend}
    shares, _ = allowed_blends(scenario | {"heat": None})
    tonnes = shares / (shares @ yard.gcv.to_numpy() * GJ)[:, None]
    costs, sulfur = tonnes @ yard.price.to_numpy(), tonnes @ yard.sulfur.to_numpy()

    def capped(per_day):
        caps = {"sox": {"per_day": per_day}}
        return coalblend.schedule(scenario | {"schedule": {"start": day(0), "days": days, "heat": heats, "caps": caps}})

    emitted = capped(1e6).days[0].emissions["sox"] * sulfur / sulfur[costs.argmin()]
    cap = 0.65 * emitted[costs.argmin()]
    least = sum(heat * costs[emitted * heat / HEAT <= cap].min() for heat in heats.heat)
    schedule = capped(cap)
    assert schedule.bound <= least * (1 + 1e-8)
    assert schedule.total_cost == pytest.approx(least, rel=5e-4)
