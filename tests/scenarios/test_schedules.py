"""Schedules against enumeration, and an independent audit of every period."""

import datetime as dt
import itertools
import json

import numpy as np
import pandas as pd
import pytest

import coalblend

from oracle import GJ, allowed_blends, random_yard
from samples import START, day, refusal


def small_problem(seed):
    random = np.random.default_rng(seed)
    yard, days = random_yard(random, 3), int(random.integers(2, 5))
    yard["stock"] = (days * random.uniform(80, 330, 3)).round() * (random.random(3) > 0.1)
    schedule = {"start": day(0), "days": days}
    if random.random() < 0.6:
        schedule["deliveries"] = pd.DataFrame(
            {"date": [day(int(random.integers(1, days)))], "coal": ["C01"], "tonnes": [600]}
        )
    options = {
        "change_cost": float(random.uniform(50, 1500)),
        "max_changes": int(random.integers(0, 2)),
        "reserve": {"C00": 40, "total": 200},
        "closing": {"C02": 150},
        "contracts": {"C02": {"min": 100 * days}, "C00": {"max": 250 * days}},
        "use_by": {"C00": day(days - 2)},
        "caps": {"sox": {"total": days * 8.7 * float(yard.sulfur.mean())}},
        "heat": pd.DataFrame({"date": map(day, range(days)), "heat": random.choice([7000, 12000], days)}),
    }
    schedule |= {key: value for key, value in options.items() if random.random() < 0.25}
    limits = {"sulfur": {"max": float(yard.sulfur.quantile(0.8))}, "gcv": {"min": float(yard.gcv.quantile(0.2))}}
    return {
        "coals": yard,
        "heat": 10_000,
        "limits": limits,
        "models": {"sox": {"margin": 0}},
        "blend": {"step": 20, "max_coals": 3, "min_share": 0},
        "schedule": schedule,
    }


def costs_of(scenario, shares):
    """For schedules shaped [schedule, day, coal]: total cost (infinite if not allowed), and changes."""
    yard, spec = scenario["coals"], scenario["schedule"]
    days, column = spec["days"], {name: at for at, name in enumerate(yard.coal)}
    heat = spec["heat"].heat.to_numpy() if "heat" in spec else np.full(days, scenario["heat"])
    tonnes = shares * (heat / (shares @ yard.gcv.to_numpy() * GJ))[..., None]
    supplied = np.tile(yard.stock.to_numpy(float), (days, 1))
    for date, coal, amount in spec["deliveries"].to_numpy() if "deliveries" in spec else ():
        supplied[(dt.date.fromisoformat(date) - START).days :, column[coal]] += amount
    stock, burnt = supplied - tonnes.cumsum(axis=1) + 1e-6, tonnes.sum(axis=1)
    changes = (abs(np.diff(shares, axis=1)) > 1e-9).any(axis=2).sum(axis=1)
    cost = burnt @ yard.price.to_numpy() + spec.get("change_cost", 0) * changes
    allowed, usable = (
        (stock >= 0).all(axis=(1, 2)) & (changes <= spec.get("max_changes", days)),
        np.ones(supplied.shape, bool),
    )
    for coal, date in spec.get("use_by", {}).items():
        usable[(dt.date.fromisoformat(date) - START).days + 1 :, column[coal]] = False
        cost += stock[:, -1, column[coal]] * yard.price[column[coal]]
    allowed &= ~(tonnes * ~usable).any(axis=(1, 2))
    for key, periods in (("reserve", slice(None)), ("closing", slice(-1, None))):
        for coal, amount in spec.get(key, {}).items():
            left = (stock * usable).sum(axis=2) if coal == "total" else stock[..., column[coal]]
            allowed &= (left[:, periods] >= amount).all(axis=1)
    for coal, contract in spec.get("contracts", {}).items():
        allowed &= (contract.get("min", 0) <= burnt[:, column[coal]]) & (
            burnt[:, column[coal]] <= contract.get("max", np.inf)
        )
    if "caps" in spec:
        allowed &= burnt @ yard.sulfur.to_numpy() * 0.01998 <= spec["caps"]["sox"]["total"]
    return np.where(allowed, cost, np.inf), changes


def shares_of(scenario, schedule):
    return np.array(
        [[[period.shares.get(name, 0) / 100 for name in scenario["coals"].coal] for period in schedule.periods]]
    )


@pytest.mark.parametrize("seed", range(70))
def test_small_schedules_equal_enumeration(seed):
    scenario = small_problem(seed)
    blends, _ = allowed_blends({**scenario, "coals": scenario["coals"].assign(stock=1), "heat": None})
    every = blends[
        np.array(list(itertools.product(range(len(blends)), repeat=scenario["schedule"]["days"])), int).reshape(
            -1, scenario["schedule"]["days"]
        )
    ]
    costs, changes = costs_of(scenario, every)
    schedule = coalblend.schedule(scenario)
    if not np.isfinite(costs).any():
        assert schedule.status == "infeasible"
        return
    assert (schedule.status, schedule.total_cost) == ("optimal", pytest.approx(costs.min(), rel=1e-8))
    assert costs_of(scenario, shares_of(scenario, schedule))[0][0] == pytest.approx(costs.min(), rel=1e-8)
    assert schedule.changes == changes[costs <= costs.min() * (1 + 1e-11)].min()


def test_the_example_schedule_passes_an_audit(plant):
    schedule = coalblend.schedule(plant, case="late-ship")
    yard = pd.read_csv(plant.parent / "yard.csv", skiprows=1, index_col="coal")
    stock, deliveries = yard.stock.astype(float), {day(10): ("Barito", 14000), day(8): ("Bowen", 20000)}
    stock["Barito"], cost = 1500, 0
    for period, closing in zip(schedule.periods, schedule.days, strict=True):
        tonnes = pd.Series(period.tonnes).reindex(yard.index, fill_value=0)
        for coal, amount in [
            *filter(None, [deliveries.get(period.date)]),
            *[("Borneo", 45000)] * (period.date == day(10)),
        ]:
            stock[coal] += amount
        stock -= tonnes
        cost += tonnes @ yard["price (USD/t)"]
        assert tonnes @ yard.gcv * GJ == pytest.approx(120_000)
        assert (stock.min() >= 0, closing.stock) == (True, pytest.approx(stock.to_dict()))
        assert coalblend.evaluate(plant, period.shares, set={"heat": None}).feasible
    assert (len(schedule.periods), schedule.total_cost) == (14, pytest.approx(cost))
    assert schedule.bound <= schedule.total_cost <= 1.005 * schedule.bound


def sweet_and_sour(sweet_stock, **schedule):
    """Sweet coal is the cheapest, and the only way to meet the last two days' permit."""
    yard = pd.DataFrame(
        {
            "coal": ["Sweet", "Sour"],
            "price": [50, 60],
            "gcv": 1 / GJ * 25,
            "sulfur": [0.2, 1.0],
            "stock": [sweet_stock, 9000],
        }
    )
    periods = [{"from": day(2), "limits": {"sulfur": {"max": 0.6}}}]
    return {"coals": yard, "heat": 25_000, "schedule": {"start": day(0), "days": 4, "periods": periods, **schedule}}


def test_day_by_day_runs_out_where_the_schedule_does_not():
    schedule = coalblend.schedule(sweet_and_sour(1000))
    assert [period.shares.get("Sweet", 0) for period in schedule.periods] == [0, 0, 50, 50]
    assert (schedule.saving, f"run out of usable coal on {day(2)}" in schedule.day_by_day) == (None, True)
    first_day = coalblend.plan(sweet_and_sour(1000))
    assert first_day.tonnes == {"Sweet": pytest.approx(1000)}


def test_no_schedule_names_the_period_the_pile_and_the_tonnes():
    schedule = coalblend.schedule(sweet_and_sour(700))
    assert (schedule.status, schedule.failure.period, schedule.failure.at_fault) == (
        "infeasible",
        day(3),
        ["stock of Sweet"],
    )
    assert schedule.failure.extra_tonnes == {"Sweet": pytest.approx(300)}
    stuck = coalblend.schedule(sweet_and_sour(9000, periods=[{"on": day(1), "limits": {"sulfur": {"max": 0.1}}}]))
    assert (stuck.status, stuck.failure.period, stuck.failure.at_fault) == ("infeasible", day(1), ["sulfur max 0.1 %"])


def test_boilers_share_the_yard_and_a_cap_over_shifts():
    boilers = {
        "Old": {"heat": 25_000, "limits": {"sulfur": {"max": 0.4}}},
        "New": {"heat": {"amount": "5000 MWh", "heat_rate": "10 GJ/MWh"}, "models": {"sox": {"removal": 90}}},
    }
    outage = [{"on": day(1), "boiler": "new", "heat": 0}]
    scenario = sweet_and_sour(9000, days=2, shifts=2, boilers=boilers, periods=outage, caps={"sox": {"per_day": 8}})
    scenario["coals"]["price"] = 60, 50
    scenario["confidence"] = "nominal"
    schedule = coalblend.schedule(scenario)
    assert [(period.boiler, period.heat) for period in schedule.periods] == [("Old", 12_500), ("New", 25_000)] * 2 + [
        ("Old", 12_500)
    ] * 2
    for number, own in enumerate(schedule.days):
        periods = [period for period in schedule.periods if period.date == day(number)]
        emitted = sum(
            p.total_tonnes * p.properties["sulfur"] * 0.01998 * (0.1 if p.boiler == "New" else 1) for p in periods
        )
        assert own.emissions["sox"] == pytest.approx(emitted)
        assert 7.9 < emitted <= 8
    assert all(period.properties["sulfur"] <= 0.4 + 1e-9 for period in schedule.periods if period.boiler == "Old")


def test_a_cap_on_a_predicted_gas_and_a_least_cover(plant):
    settings = {"schedule.days": 3, "blend.step": 5, "limits.days_of_cover.min": 3}
    free = coalblend.schedule(plant, set=settings | {"schedule.caps.nox.total": 1000})
    cap = 0.95 * sum(own.emissions["nox"] for own in free.days)
    capped = coalblend.schedule(plant, set=settings | {"schedule.caps.nox.total": cap})
    assert sum(period.predictions["nox"].guarded * 2.053 * 345e-9 * period.heat for period in capped.periods) <= cap * (
        1 + 1e-9
    )
    assert free.total_cost < capped.bound <= capped.total_cost
    assert min(period.days_of_cover for period in capped.periods) >= 3


def test_the_morning_routine_holds_commitments_and_shows_changes(plant, cli):
    runs, yard, common = (
        plant.parent / "runs",
        plant.parent / "yard.csv",
        ["--set", "schedule.days=4", "--set", "blend.step=5", "--json"],
    )
    first = json.loads(cli("schedule", plant, "--runs", runs, "--start", day(0), *common)[1])
    (runs / ".9999-killed.part").mkdir()
    yard.write_text(yard.read_text().replace("Hunter,high,116", "Hunter,high,60"))
    second = json.loads(cli("schedule", plant, "--runs", runs, "--start", day(1), "--hold", 1, *common)[1])
    assert (second["periods"][0]["shares"], second["periods"][0]["committed"]) == (first["periods"][1]["shares"], True)
    assert second["since_last"]["inputs"] == [{"what": "Hunter: price", "before": 116, "after": 60}]
    assert [change["what"] for change in second["since_last"]["blends"]] == [day(2), day(3)]
    older, newer = sorted(runs.glob("2*"))
    assert json.loads((older / "result.json").read_text()) == first
    assert coalblend.schedule(newer).total_cost == second["total_cost"]
    assert (older.name, newer.name) == (day(0), day(1))
    yard.write_text(yard.read_text().replace("12000,5300", "12000,5000").replace("60000,5000", "60000,4700"))
    code, out, _ = cli("schedule", plant, "--runs", runs, "--start", day(1), "--hold", 1, *common)
    held, *rest = json.loads(out)["periods"]
    assert (code, held["shares"], (runs / f"{day(1)}_2").is_dir()) == (0, second["periods"][0]["shares"], True)
    assert [check["met"] for check in held["limits"] if check["name"] == "gcv"] == [False]
    assert (bool(held["broken"]), "is kept" in json.loads(out)["warnings"][0]) == (True, True)
    assert all(check["met"] for period in rest for check in period["limits"])


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        ({"committed": [{"date": day(0), "boiler": "Two", "shares": {"Sour": 100}}]}, "no boiler"),
        ({"committed": [{"date": day(0), "shift": 3, "shares": {"Sour": 100}}]}, "no shift 3"),
        ({"periods": [{"on": day(1), "shift": 2, "heat": 0}]}, "no shift 2"),
        ({"periods": [{"on": day(1), "limits": {"days_of_cover": {"max": 3}}}]}, "only a minimum"),
        ({"periods": [{"on": day(1), "adjust": {"Sour": {"stock": 5}}}]}, "stock"),
        ({"start": "9999-12-30"}, "9999"),
    ],
)
def test_an_entry_that_cannot_be_honoured_is_refused(schedule, words):
    assert words in str(refusal(coalblend.schedule, sweet_and_sour(9000, **{"periods": [], **schedule})))


def test_dates_in_the_year_9999_mean_never():
    ships = pd.DataFrame({"date": ["9999-12-31"], "coal": ["Sweet"], "tonnes": [5]})
    periods = [{"from": day(0), "to": "9999-12-31", "heat": 50_000}]
    schedule = coalblend.schedule(
        sweet_and_sour(9000, use_by={"Sour": "9999-12-31"}, deliveries=ships, periods=periods, delays={"Sweet": 9})
    )
    assert (schedule.status, schedule.total_cost) == ("optimal", pytest.approx(8000 * 50))


def test_an_empty_yard_has_no_schedule():
    scenario = sweet_and_sour(0)
    scenario["coals"]["stock"] = 0
    schedule = coalblend.schedule(scenario)
    assert (schedule.status, schedule.failure.period) == ("infeasible", day(0))
    assert "every pile is empty" in repr(schedule)
