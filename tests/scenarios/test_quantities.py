"""Heat, emissions, costs and limits, as a scenario states them."""

import pandas as pd
import pytest

import coalblend

from samples import ULTIMATE, alone, written


def test_sulfur_balance_and_its_settings():
    assert alone(ULTIMATE).predictions["sox"].value == pytest.approx(462, abs=0.5)
    assert alone(ULTIMATE, models={"sox": {"unit": "mg/Nm3"}}).predictions["sox"].value == pytest.approx(1320, abs=0.5)
    scrubbed = alone(ULTIMATE, models={"sox": {"unit": "mg/Nm3", "retention": 5, "removal": "90%", "reference_o2": 3}})
    assert scrubbed.predictions["sox"].value == pytest.approx(1320 * 0.95 * 0.1 * 18 / 15, abs=0.1)


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        ("sox", "1321 mg/Nm3", "1319 mg/Nm3"),
        ("sox", "1.042 lb/MMBtu", "1.040 lb/MMBtu"),  # 2 × 0.6 % over 11,520 Btu/lb
        ("gcv", "26.80 MJ/kg", "26.79 MJ/kg"),
        ("gcv", "11,521 Btu/lb", "11519 Btu/lb"),
        ("gcv", "23.05 MMBtu per short ton", "23.03 MMBtu/short ton"),
        ("sulfur", "6001 ppm", "5999 ppm"),
        ("co2", "88.9 kg/GJ", "88.8 kg/GJ"),
    ],
)
def test_limits_take_units(name, inside, outside):
    assert [
        alone(ULTIMATE, confidence="nominal", limits={name: {"max": level}}).feasible for level in (inside, outside)
    ] == [True, False]


@pytest.mark.parametrize(
    ("heat", "gj"),
    [
        (1000, 1000),
        ("1000 MMBtu", 1055.056),
        ("2 TJ", 2000),
        ({"amount": "100 MWh", "heat_rate": "9500 kJ/kWh"}, 950),
        ({"amount": "100 MWh", "heat_rate": "40%"}, 900),
    ],
)
def test_heat_takes_units(heat, gj):
    assert alone(ULTIMATE, heat=heat).tonnes["A"] == pytest.approx(gj / (6400 * 4.1868e-3))


def test_true_cost_and_indices():
    oxides = {"sio2": 50, "al2o3": 24, "tio2": 1, "fe2o3": 10, "cao": 4, "mgo": 2, "na2o": 1, "k2o": 1}
    blend = alone(
        ULTIMATE | oxides, costs={"co2": 10, "so2": 500, "reagent": 100, "ash": 20}, models={"sox": {"removal": 75}}
    )
    so2 = 0.006 * 1.998
    assert blend.cost_breakdown == pytest.approx(
        {"fuel": 90, "co2": 6.5 * 3.664, "so2": 125 * so2, "reagent": 75 * so2, "ash": 2.26}
    )
    assert blend.cost_per_t == pytest.approx(sum(blend.cost_breakdown.values()))
    indices = [blend.properties[name] for name in ("base_acid", "slagging_index", "fouling_index", "silica_ratio")]
    assert indices == pytest.approx([0.24, 0.24 * 0.6 / 0.9, 0.24, 5000 / 66])


@pytest.mark.parametrize(("heat", "tce"), [("100 tce", 100), ({"amount": "1000 MWh", "heat_rate": "300 g/kWh"}, 300)])
def test_standard_coal_is_net_heat(heat, tce):
    blend = alone({"coal": "A", "price": 90, "gcv": 5300, "ncv": 5000}, heat=heat)
    assert (blend.heat_basis, blend.tonnes["A"]) == ("net", pytest.approx(tce * 7000 / 5000))


TWO = pd.DataFrame(
    {
        "coal": ["A", "B"],
        "price": [50, 90],
        "gcv": 5000,
        "moisture": [30, 10],
        "ash": [5, 15],
        "sulfur": [1.0, 0.4],
        "volatile_matter": [19.5, 30],
    }
)


@pytest.mark.parametrize(
    ("limit", "holds"),
    [
        ({"sulfur": {"max": "0.9% dry"}}, lambda a, b: (a + 0.4 * b) / (0.7 * a + 0.9 * b) <= 0.9),
        ({"St,d": {"max": 0.9}}, lambda a, b: (a + 0.4 * b) / (0.7 * a + 0.9 * b) <= 0.9),
        ({"Vdaf": {"min": 34}}, lambda a, b: (19.5 * a + 30 * b) / (0.65 * a + 0.75 * b) >= 34),
        ({"volatile_matter": {"min": "34 daf"}}, lambda a, b: (19.5 * a + 30 * b) / (0.65 * a + 0.75 * b) >= 34),
    ],
)
def test_a_limit_may_carry_a_basis(limit, holds):
    plan = coalblend.plan({"coals": TWO, "limits": limit})
    assert plan.shares["B"] == next(b for b in range(5, 100) if holds(100 - b, b))
    assert plan.limits[0].basis in ("dry", "daf")


def test_a_limit_is_shown_as_it_was_written(tmp_path, cli):
    TWO.to_csv(tmp_path / "yard.csv", index=False)
    scenario = written(tmp_path, "coals: yard.csv\nlimits: {gcv: {min: 20 MJ/kg}, sulfur: {max: 0.9% dry}}", "s.yaml")
    lines = [line.split() for line in cli("plan", scenario)[1].splitlines()]
    assert ["GCV", "(MJ/kg)", "min", "20", "20.93"] in [line[:5] for line in lines]
    assert ["Sulfur", "(%", "dry)", "max", "0.9"] in [line[:5] for line in lines]
    assert "gcv min 25 MJ/kg" in coalblend.plan(scenario, set={"limits.gcv.min": "25 MJ/kg"}).reason


@pytest.mark.parametrize("header", ["x_mg", "Hg (ppm)", "Cl_ppm", "Se mg/kg"])
def test_a_limit_may_name_a_column_by_its_header(header):
    plan = coalblend.plan({"coals": TWO.assign(**{header: [30, 10]}), "limits": {header: {"max": 20}}})
    assert plan.shares == {"A": 50, "B": 50}


def test_break_even_prices_hold_under_a_cost_limit():
    yard = pd.DataFrame({"coal": ["A", "B"], "price": [50, 200], "gcv": [4000, 8000]})
    for limit, expected in (
        ({"cost_per_t": {"max": 51}}, 70),
        ({"cost_per_t": {"max": 60}}, 100),
        ({"cost_per_gj": {"max": 3}}, 100),
    ):
        entry = coalblend.plan({"coals": yard, "limits": limit}, why=True).why.break_even[0]
        assert (entry.break_even, entry.proven) == (pytest.approx(expected), True)


@pytest.mark.parametrize("change", [{"max": 0.85}, None])
def test_a_limit_is_overridden_under_any_spelling(change):
    scenario = {"coals": TWO, "limits": {"S (%)": {"max": 0.55}}}
    expected = {"A": 75, "B": 25} if change else {"A": 100}
    assert coalblend.plan(scenario, set={"limits.sulfur": change}).shares == expected
    schedule = {"days": 1, "start": "2027-01-04", "periods": [{"on": "2027-01-04", "limits": {"sulfur": change}}]}
    assert coalblend.schedule(scenario | {"heat": 1000, "schedule": schedule}).periods[0].shares == expected


def test_a_limit_on_one_cost_does_not_override_a_limit_on_another():
    yard = pd.DataFrame({"coal": ["A", "B"], "price": [80, 60], "gcv": 5000})
    scenario = {"coals": yard, "limits": {"cost_per_t": {"min": 80}}}
    assert coalblend.plan(scenario, set={"limits.cost_per_gj.min": 1}).shares == {"A": 100}


def test_limits_that_were_cleared_stay_cleared_when_a_new_one_is_set(tmp_path):
    scenario = {"coals": TWO, "limits": {"sulfur": {"max": 0.55}}}
    settings = {"limits": None, "limits.gcv.min": 1000, "limits.gcv.max": 9000}
    assert {limit.name for limit in coalblend.plan(scenario, set=settings).limits} == {"gcv"}
    cases = {"free": {"limits": None}, "own": {"use": "free", "limits": {"gcv": {"min": 1000}}}}
    assert [limit.name for limit in coalblend.plan(scenario | {"cases": cases}, case="own").limits] == ["gcv"]
    first = coalblend.whatif(scenario | {"cases": cases}, out=tmp_path / "run")
    assert [own.shares for own in coalblend.whatif(tmp_path / "run").cases] == [own.shares for own in first.cases]


def test_no_price_cut_brings_in_a_coal_that_is_too_cheap_for_a_minimum():
    yard = pd.DataFrame({"coal": ["A", "B"], "price": [80, 60], "gcv": 5000})
    entry = coalblend.plan({"coals": yard, "limits": {"cost_per_t": {"min": 80}}}, why=True).why.break_even[0]
    assert (entry.break_even, entry.proven) == (None, True)
