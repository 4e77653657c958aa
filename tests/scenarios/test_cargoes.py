"""Cargoes as lots of their own, rain and ageing, against enumeration and worked figures."""

import itertools

import numpy as np
import pandas as pd
import pytest

import coalblend

from oracle import GJ
from samples import day, refusal


def port(ships=None, **schedule):
    yard = pd.DataFrame(
        {
            "coal": ["Barito", "Hunter"],
            "price (USD/t)": [76, 116],
            "stock": [5000, 90_000],
            "gcv": [5300, 6450],
            "sulfur": [0.42, 0.4],
            "moisture": [20, 10],
        }
    )
    ships = {"date": [day(1)], "coal": "Barito", "tonnes": 70_000, "vessel": "MV Aurora"} | (ships or {})
    schedule = {"start": day(0), "days": 3, "deliveries": pd.DataFrame(ships), **schedule}
    return {"coals": yard, "heat": 110_000, "blend": {"step": 5}, "schedule": schedule}


def lot_alone(scenario, name="Barito (MV Aurora)", **settings):
    return coalblend.evaluate(scenario, {name: 100}, set={"heat": None, **settings})


def lots_problem(seed):
    """A and B are piles, and the third column is a cargo of A."""
    random = np.random.default_rng(seed)
    price, gcv, sulfur = random.uniform(50, 90, 3), random.uniform(5000, 6500, 3), random.uniform(0.3, 1.1, 3)
    stock = np.append(random.uniform(100, 900, 2), random.uniform(300, 900))
    own = {"price": price, "gcv": gcv, "sulfur": sulfur}
    stated = {name: values[2:] for name, values in own.items() if random.random() < 0.7} or {"price": price[2:]}
    for name in own.keys() - stated.keys():
        own[name][2] = own[name][0]
    ships = pd.DataFrame({"date": [day(1)], "coal": ["A"], "lot": ["L7"], "tonnes": stock[2:], **stated})
    schedule = {"reserve": {"A": 90}, "closing": {"A": 350}, "contracts": {"A": {"min": 500, "max": 800}}}
    blend = {"shares": {"A": {"min": 25, "max": 75}}, "apart": [["A", "B"]], "max_coals": 2}
    scenario = {
        "coals": pd.DataFrame({"coal": ["A", "B"], "stock": stock[:2], **{k: v[:2] for k, v in own.items()}}),
        "heat": 8000,
        "limits": {"sulfur": {"max": float(np.quantile(sulfur, 0.8))}},
        "blend": {"step": 25, **{key: rule for key, rule in blend.items() if random.random() < 0.2}},
        "schedule": {"start": day(0), "days": 3, "deliveries": ships}
        | {key: rule for key, rule in schedule.items() if random.random() < 0.3},
    }
    return scenario, price, gcv, sulfur, stock


@pytest.mark.parametrize("seed", range(50))
def test_schedules_with_lots_equal_enumeration(seed):
    scenario, price, gcv, sulfur, stock = lots_problem(seed)
    rules, spec, of_a = scenario["blend"], scenario["schedule"], np.array([1, 0, 1])
    blends = np.array([own for own in itertools.product(range(5), repeat=3) if sum(own) == 4]) / 4
    allowed = (blends @ sulfur <= scenario["limits"]["sulfur"]["max"] + 1e-12) & (
        (blends > 0).sum(axis=1) <= rules.get("max_coals", 4)
    )
    allowed &= ("shares" not in rules) | (abs(blends @ of_a - 0.5) <= 0.25)
    allowed &= ("apart" not in rules) | np.isin(blends[:, 1], (0, 1))
    daily = (blends * 8000 / (blends @ gcv * GJ)[:, None])[allowed]
    tonnes = np.array(list(itertools.product(daily, repeat=3))).reshape(-1, 3, 3)
    left, burnt = stock * [[1, 1, 0], [1, 1, 1], [1, 1, 1]] - tonnes.cumsum(axis=1), tonnes.sum(axis=1)
    fits = (left >= 0).all(axis=(1, 2)) & (left @ of_a >= spec.get("reserve", {"A": 0})["A"]).all(axis=1)
    fits &= left[:, -1] @ of_a >= spec.get("closing", {"A": 0})["A"]
    fits &= ("contracts" not in spec) | (abs(burnt @ of_a - 650) <= 150)
    schedule = coalblend.schedule(scenario)
    if fits.any():
        assert (schedule.status, schedule.total_cost) == ("optimal", pytest.approx((burnt @ price)[fits].min()))
        assert set(schedule.burnt) <= {"A", "B", "A (L7)"}
    else:
        assert schedule.status == "infeasible"


def test_a_cargo_takes_what_it_does_not_state_from_its_coal():
    lot = lot_alone(port({"S (% dry)": 1.0, "price (USD/GJ)": 4.0}))
    assert (lot.properties["sulfur"], lot.properties["gcv"]) == (pytest.approx(0.8), 5300)
    assert lot.cost_per_gj == pytest.approx(4.0)


def test_a_cargo_with_one_calorific_value_moves_the_other():
    scenario = port({"gcv": 5000, "moisture": 24})
    scenario["coals"]["ncv"] = [5000, 6200]
    assert lot_alone(scenario).properties["ncv"] == pytest.approx(5000 - 300 - 4 * 5.83)
    scenario["coals"] = scenario["coals"].drop(columns="gcv")
    assert "Give its `ncv`" in str(refusal(coalblend.schedule, scenario))


def test_a_cargos_own_ash_is_not_overruled_by_the_piles_measurement(plant):
    yard = pd.read_csv(plant.parent / "yard.csv", skiprows=1).assign(ht=1480)
    ash = {"fe2o3": 22, "sio2": 43, "al2o3": 23}
    scenario = port(ash) | {"coals": yard}
    unmeasured = lot_alone(scenario | {"coals": yard.drop(columns="ht")}).predictions["ht"].value
    assert lot_alone(scenario).predictions["ht"].value == pytest.approx(unmeasured)
    assert lot_alone(port({"price": 70}) | {"coals": yard}).predictions["ht"].value == pytest.approx(1480)


def test_a_price_shock_covers_the_lots_and_a_new_price_spares_their_own():
    scenario = port({"price": 80, "sulfur": None})
    assert lot_alone(scenario, **{"adjust.Barito.price": "+10%"}).cost_per_t == pytest.approx(88)
    changed = lot_alone(scenario, **{"adjust.Barito": {"price": 60, "sulfur": 0.7, "stock": 9000}})
    assert (changed.cost_per_t, changed.properties["sulfur"]) == (80, 0.7)
    assert set(coalblend.schedule(scenario, set={"blend.exclude": "Barito"}).burnt) == {"Hunter"}
    assert coalblend.plan(scenario, set={"adjust.all.stock": 9000}).shares == {"Barito": 100}


def test_one_vessel_is_delayed():
    ships = {"date": [day(1), day(2)], "vessel": ["MV Aurora", "MV Tern"], "price": [70, None]}
    late = coalblend.schedule(port(ships, delays={"Barito": 1, "mv aurora": 5}))
    assert [(own.date, own.coal) for own in late.deliveries] == [(day(3), "Barito"), (day(6), "Barito (MV Aurora)")]
    assert "MV Aurora" in str(refusal(coalblend.schedule, port(ships, delays={"MV Arora": 2})))


@pytest.mark.parametrize("row", [{"coal": "Barito", "lot": "MV Aurora"}, {"coal": "Barito (MV Aurora)"}])
def test_a_cargo_that_has_arrived_keeps_its_assay(row):
    scenario = port({"sulfur": 0.9, "price": 60}, start=day(2))
    assert "has no row for Barito (MV Aurora)" in " ".join(coalblend.schedule(scenario).warnings)
    scenario["coals"] = pd.concat([scenario["coals"], pd.DataFrame([row | {"stock": 60_000, "gcv": 5200}])])
    plan = coalblend.plan(scenario, set={"blend.shares.Barito.max": 50})
    assert (plan.shares, plan.properties["gcv"]) == ({"Barito (MV Aurora)": 50, "Hunter": 50}, 5825)
    assert (plan.cost_per_t, plan.properties["sulfur"]) == (88, pytest.approx(0.65))


@pytest.mark.parametrize(
    ("ships", "words"),
    [
        ({"CV": 5000}, "gross"),
        ({"price (EUR/t)": 70}, "EUR"),
        ({"gcv": "see cert"}, "see cert"),
        ({"coal": "Barit"}, "Barito"),
    ],
)
def test_a_cargos_value_that_cannot_be_read_stops_the_schedule_and_not_the_plan(ships, words):
    assert words in str(refusal(coalblend.schedule, port(ships)))
    assert coalblend.plan(port(ships)).status == "optimal"


def test_check_shows_every_table_and_its_idle_columns():
    heat = pd.DataFrame({"date": [day(0)], "heat": [90_000], "Tariff": [31.5]})
    report = coalblend.check(port({"price": 70, "Demurrage": 1200, "Agent": "x"}, heat=heat))
    idle = [[own.header for own in table.columns if not own.name] for table in report.tables]
    assert (idle, report.deliveries[0].coal) == ([[], ["Demurrage", "Agent"], ["Tariff"]], "Barito (MV Aurora)")
    assert "'Demurrage', 'Agent'" in " ".join(report.warnings)


def test_rain_adds_tonnes_and_leaves_heat_and_value_alone():
    scenario, rain = port(), {"all": {"extra_moisture": 4}}
    dry, wet = (coalblend.plan(scenario | {"adjust": own, "blend": {"exclude": "Hunter"}}) for own in ({}, rain))
    assert (wet.cost_per_gj, wet.total_tonnes) == pytest.approx((dry.cost_per_gj, dry.total_tonnes * 80 / 76))
    assert wet.properties["days_of_cover"] == pytest.approx(dry.properties["days_of_cover"])
    offer = lot_alone(scenario | {"adjust": rain, "add": {"Spot": {"like": "Hunter"}}}, "Spot")
    assert offer.cost_per_t == 116
    schedules = [scenario, scenario | {"adjust": rain}, port(periods=[{"on": day(0), "adjust": rain}])]
    dry, wet, wet_day = map(coalblend.schedule, schedules)
    assert (wet.total_cost, wet_day.total_cost) == pytest.approx((dry.total_cost, dry.total_cost))
    assert wet.days[-1].stock["Barito"] == pytest.approx(dry.days[-1].stock["Barito"] * 80 / 76)
    assert wet_day.days[-1].stock == pytest.approx(dry.days[-1].stock)


def test_a_pile_ages_from_its_assay_and_a_cargo_from_its_arrival():
    scenario = port(ageing={"Barito": {"rate": "0.2%/day", "since": day(-10)}})
    schedule = coalblend.schedule(scenario, set={"adjust.Barito.stock": 5100})
    heats = [period.properties["gcv"] for period in schedule.periods]
    assert heats == pytest.approx([5300 * 0.998**10, 5300, 5300 * 0.998])
    assert "month" in str(refusal(coalblend.schedule, port(ageing={"Barito": "1%"})))


def test_a_write_off_is_shown_apart_and_is_no_saving():
    schedule = coalblend.schedule(port(use_by={"Hunter": day(1)}))
    daily = 110_000 / GJ
    assert schedule.fuel_cost == pytest.approx(2 * daily / 6450 * 116 + daily / 5300 * 76)
    assert schedule.write_off == pytest.approx((90_000 - 2 * daily / 6450) * 116)
    assert (schedule.saving, schedule.total_cost) == (0, pytest.approx(schedule.fuel_cost + schedule.write_off))
    assert [(end.coal, end.date) for end in schedule.pile_ends if end.written_off] == [("Hunter", day(1))]


def test_a_dated_contract_counts_what_was_burnt():
    burns = pd.DataFrame({"date": [day(-30), day(-2), day(-1)], "Hunter (t)": [9000, 2000, 1000], "Barito (t)": 500})
    contract = {"from": day(-10), "to": day(1), "min": 8000}
    schedule = coalblend.schedule(port(contracts={"Hunter": contract}, burns=burns))
    (state,) = schedule.contracts
    assert (state.burnt, 5000 <= state.planned < 5100, "Hunter" in schedule.periods[2].shares) == (3000, True, False)
    longer = coalblend.schedule(port(contracts={"Hunter": contract | {"to": day(11), "burnt": "4000 t"}}))
    assert 1000 <= longer.burnt["Hunter"] < 1250
    assert "`burnt`" in str(refusal(coalblend.schedule, port(contracts={"Hunter": contract})))
