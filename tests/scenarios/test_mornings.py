"""Schedules made morning after morning: looking ahead, held blends, and what moved the cost."""

import itertools

import numpy as np
import pandas as pd
import pytest

import coalblend

from oracle import GJ
from samples import day

DAILY = 120_000 / (6000 * GJ)  # tonnes


def scarce(stock=25_000, ship=14, **schedule):
    """Sweet is the cheaper, and every blend needs three tenths of it."""
    yard = pd.DataFrame(
        {"coal": ["Sweet", "Sour"], "price": [80, 90], "stock": [stock, 900_000], "gcv": 6000, "sulfur": [0.3, 1.0]}
    )
    ships = pd.DataFrame({"date": [day(ship)], "coal": ["Sweet"], "tonnes": [70_000]})
    return {
        "coals": yard,
        "heat": 120_000,
        "limits": {"sulfur": {"max": 0.8}},
        "blend": {"step": 10},
        "schedule": {"start": day(0), "days": 3, "deliveries": ships, **schedule},
    }


@pytest.mark.parametrize(("stock", "ship"), list(itertools.product([9000, 16_000, 30_000], [5, 9, 14])))
def test_looking_ahead_equals_enumeration(stock, ship):
    tenths = int(stock / (DAILY / 10))
    days = min(tenths // 3, ship)  # that the stock can last
    own = max(
        sum(blends) for blends in itertools.product(range(3, 11), repeat=3) if sum(blends) + 3 * (days - 3) <= tenths
    )
    schedule = coalblend.schedule(scarce(stock, ship))
    ahead = schedule.look_ahead
    assert (schedule.status, schedule.total_cost) == ("optimal", pytest.approx(DAILY * (270 - own)))
    assert (ahead.lasts_until, ahead.stranded and ahead.stranded.date) == (
        day(days - 1),
        day(days) if days < ship else None,
    )
    assert ahead.kept == (
        {"Sweet": pytest.approx((min(tenths, 30) - own) * DAILY / 10)} if own < min(tenths, 30) else {}
    )
    if ahead.stranded:
        (short,) = ahead.stranded.shortfalls
        assert (short.name, short.tonnes) == ("Sweet", pytest.approx((own + 3 * (ship - 3)) * DAILY / 10 - stock))
        assert f"stranded on {day(days)}" in schedule.warnings[0]


def test_looking_ahead_can_be_turned_off_and_needs_no_heat_for_the_later_days():
    assert coalblend.schedule(scarce(look_ahead=0)).burnt == {"Sweet": pytest.approx(3 * DAILY)}
    tabled = scarce(heat=pd.DataFrame({"date": map(day, range(3)), "heat": 120_000})) | {"heat": None}
    assert coalblend.schedule(tabled).total_cost == pytest.approx(coalblend.schedule(scarce()).total_cost)


def test_a_later_day_that_no_blend_suits_is_named():
    schedule = coalblend.schedule(scarce(periods=[{"on": day(6), "limits": {"sulfur": {"max": 0.2}}}]))
    assert (len(schedule.periods), schedule.look_ahead.stranded.date) == (3, day(6))


def mornings_fuelled(seed, folder, schedule_of):
    """Of thirty, on which ships turn out late, assays change, and more or less is burnt than was planned."""
    random, scenario = np.random.default_rng(seed), scarce(27_000)
    yard, arrivals = scenario["coals"].astype({"stock": float}), np.array([11, 24, 38])
    late = random.integers(3, 9), random.integers(15, 21)
    for today in range(30):
        if today in late:
            arrivals[(arrivals > today).argmax()] += 3
        if today % 7 == 6:
            yard.loc[1, "sulfur"] = random.uniform(0.93, 1.0)
        ships = pd.DataFrame({"date": map(day, arrivals.tolist()), "coal": "Sweet", "tonnes": 27_000})
        morning = scenario | {"coals": yard.copy(), "schedule": {"deliveries": ships, **schedule_of(today)}}
        runs = {"runs": folder, "hold": 1} if today % 10 < 2 else {}
        schedule = coalblend.schedule(morning, start=day(today), **runs)
        if not schedule.periods:
            return today
        burnt = pd.Series(schedule.periods[0].tonnes).reindex(yard.coal, fill_value=0).to_numpy()
        yard["stock"] += [27_000 * (today in arrivals), 0]
        yard["stock"] -= np.minimum(burnt * random.uniform(0.95, 1.03, 2), yard.stock)
    return 30


@pytest.mark.parametrize("seed", range(2))
def test_thirty_mornings_are_never_stranded_where_one_long_schedule_is_not(seed, tmp_path):
    rolling = mornings_fuelled(seed, tmp_path / "rolling", lambda today: {"days": 4})
    careless = mornings_fuelled(seed, tmp_path / "careless", lambda today: {"days": 4, "look_ahead": 0})
    assert careless < rolling == 30


def test_coal_that_later_days_need_is_burnt_last():
    schedule = coalblend.schedule(scarce(24_000, days=4))
    sweet = [period.shares["Sweet"] for period in schedule.periods]
    assert sweet == [30, 30, 40, 100]


def test_a_held_blend_is_kept_over_a_daily_cap_and_given_up_without_its_coal():
    held = [{"date": day(0), "shares": {"Sweet": 30, "Sour": 70}, "held": True}]
    schedule = coalblend.schedule(scarce(90_000, committed=held, caps={"sox": {"per_day": 50}}))
    assert (schedule.periods[0].shares["Sour"], schedule.missed) == (70, ["daily site cap on sox"])
    assert max(own.emissions["sox"] for own in schedule.days[1:]) <= 50
    emptied = coalblend.schedule(scarce(90_000, committed=held), set={"adjust.Sour.stock": 1000})
    assert (emptied.periods[0].committed, "planned anew" in emptied.warnings[0]) == (False, True)


def test_the_causes_of_a_change_in_cost(tmp_path):
    scenario = scarce(90_000)
    coalblend.schedule(scenario, runs=tmp_path, start=day(0))
    scenario["coals"] = scenario["coals"].assign(price=[82, 90], gcv=[5900, 6000])
    since = coalblend.schedule(scenario | {"heat": 132_000}, runs=tmp_path, start=day(1)).since_last
    dearer = 2 * DAILY * 82
    assert {(own.kind, own.what): own.cost for own in since.causes} == pytest.approx(
        {("price", "Sweet"): 2 * DAILY * 2, ("heat_value", "Sweet"): dearer / 59, ("demand", ""): dearer * 6 / 59}
    )
    late = coalblend.schedule(scarce(25_000, 16), runs=tmp_path, start=day(1)).since_last
    assert sum(own.cost for own in late.causes) == pytest.approx(late.cost_change)
    assert "Sweet: delivery" in next(own for own in late.causes if own.kind == "blends").because


def test_outages_and_stretches_are_shown_as_they_are(cli, tmp_path):
    scenario = scarce(
        900_000, days=6, shifts=2, periods=[{"on": day(2), "heat": 0}, {"shift": 1, "from": day(3), "heat": 9e4}]
    )
    coalblend.schedule(scenario, out=tmp_path / "run")
    lines = [line.split() for line in cli("schedule", tmp_path / "run")[1].splitlines() if line.startswith("2027")]
    assert lines[0][:5] == [day(0), "1", "to", "2", "Sweet"]
    assert [tuple(line[:3]) for line in lines[1:]] == [
        (day(0), day(1), "Sweet"),
        (day(2), day(2), "Off"),
        (day(3), day(5), "Sweet"),
    ]


def test_schedules_and_weighed_blends_are_compared(tmp_path):
    early, late = (coalblend.schedule(scarce(ship=ship), out=tmp_path / str(ship)) for ship in (9, 14))
    compared = coalblend.compare(tmp_path / "9", tmp_path / "14", out=tmp_path / "both").runs[1]
    assert compared.cost_change == pytest.approx(late.total_cost - early.total_cost)
    assert [change.what for change in compared.inputs] == ["Sweet: delivery"]
    plan = coalblend.plan(scarce(), out=tmp_path / "plan")
    weighed = coalblend.evaluate(scarce(), "Sweet=1234 t, Sour=2000 t", out=tmp_path / "weighed")
    assert (weighed.feasible, weighed.tonnes, weighed.total_cost) == (
        True,
        pytest.approx({"Sweet": 1234, "Sour": 2000}),
        pytest.approx(1234 * 80 + 2000 * 90),
    )
    compared = coalblend.compare(tmp_path / "plan", tmp_path / "weighed", out=tmp_path / "blends").runs[1]
    assert compared.cost_change == pytest.approx(weighed.cost_per_gj - plan.cost_per_gj)
    table = pd.DataFrame({"Sweet": [1234, 3000], "Sour": [2000, 0]})
    assert [own.total_tonnes for own in coalblend.evaluate(scarce(), blends=table)] == pytest.approx([3234, 3000])
    with pytest.raises(coalblend.InputError, match="total 460"):
        coalblend.evaluate(scarce(), "Sweet=400,Sour=60")


def test_deliveries_with_headers_alone_are_none(tmp_path):
    (tmp_path / "ships.csv").write_text("Date;Coal;Tonnes\n;;\n")
    schedule = coalblend.schedule(scarce(deliveries=str(tmp_path / "ships.csv")))
    assert (schedule.burnt, schedule.warnings) == ({"Sweet": pytest.approx(3 * DAILY)}, [])
