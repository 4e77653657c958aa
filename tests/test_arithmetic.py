"""Worked values of coal arithmetic, and round trips of units and bases."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coalblend

ULTIMATE = {
    "coal": "A",
    "price": 90,
    "gcv": 6400,
    "moisture": 10,
    "ash": 11.3,
    "carbon": 65,
    "hydrogen": 4.2,
    "oxygen": 7.5,
    "nitrogen": 1.4,
    "sulfur": 0.6,
}


def alone(row, **keys):
    return coalblend.evaluate({"coals": pd.DataFrame([row]), **keys}, "A=100")


def test_oxides_mix_by_ash():
    yard = pd.DataFrame({"coal": ["A", "B"], "ash": [4, 16], "fe2o3": [20, 4]})
    assert coalblend.evaluate(yard, "A=50,B=50").properties["fe2o3"] == pytest.approx(7.2)


def test_sulfur_balance_and_its_settings():
    assert alone(ULTIMATE).predictions["sox"].value == pytest.approx(462, abs=0.5)
    assert alone(ULTIMATE, models={"sox": {"unit": "mg/Nm3"}}).predictions["sox"].value == pytest.approx(1320, abs=0.5)
    scrubbed = alone(ULTIMATE, models={"sox": {"unit": "mg/Nm3", "retention": 5, "removal": "90%", "reference_o2": 3}})
    assert scrubbed.predictions["sox"].guarded == pytest.approx(1320 * 0.95 * 0.1 * 18 / 15, abs=0.1)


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
    assert [alone(ULTIMATE, limits={name: {"max": level}}).feasible for level in (inside, outside)] == [True, False]


@pytest.mark.parametrize(
    ("heat", "gj"),
    [
        (1000, 1000),
        ("1000 MMBtu", 1055.056),
        ("100 tce", 2930.76),
        ("2 TJ", 2000),
        ({"amount": "100 MWh", "heat_rate": "9500 kJ/kWh"}, 950),
        ({"amount": "100 MWh", "heat_rate": "40%"}, 900),
    ],
)
def test_heat_takes_units(heat, gj):
    assert alone(ULTIMATE, heat=heat).tonnes["A"] == pytest.approx(gj / (6400 * 4.1868e-3))


def test_net_calorific_value():
    net = 6400 - 50.7 * 4.2 - 5.83 * 10
    assert alone(ULTIMATE, heat_basis="net").cost_per_gj == pytest.approx(90 / (net * 4.1868e-3))
    bought_net = alone({"coal": "A", "price": 90, "Qnet,ar (MJ/kg)": 22})
    assert (bought_net.heat_basis, bought_net.cost_per_gj) == ("net", pytest.approx(90 / 22))


def test_worked_bases():
    row = {"coal": "A", "TM": 11, "IM": 2, "Ash (ad)": 13.2, "VM (daf)": 39.0}
    assert [alone(row).properties[name] for name in ("ash", "volatile_matter")] == pytest.approx([12, 30], abs=0.05)
    assert alone({"coal": "A", "TM": 18, "IM": 12, "GCV (adb)": 6300}).properties["gcv"] == pytest.approx(5870, abs=0.5)


@given(
    moisture=st.floats(8, 35),
    ash=st.floats(2, 20),
    daf=st.floats(6500, 8400),
    basis=st.sampled_from(["ar", "ad", "dry", "daf"]),
    unit=st.sampled_from(
        [("kcal/kg", 1), ("MJ/kg", 4.1868e-3), ("kJ/kg", 4.1868), ("Btu/lb", 1.8), ("MMBtu/short ton", 0.0036)]
    ),
    price=st.sampled_from(["USD/t", "USD/short ton", "USD/GJ", "cents/MMBtu"]),
    by_row=st.booleans(),
)
def test_units_and_bases_round_trip(moisture, ash, daf, basis, unit, price, by_row):
    gcv, inherent = daf * (100 - moisture - ash) / 100, moisture / 2
    to_basis = {"ar": 1, "ad": (100 - inherent) / (100 - moisture), "dry": 100 / (100 - moisture), "daf": daf / gcv}[
        basis
    ]
    per_gj = 80 / (gcv * 4.1868e-3)
    quoted = {"USD/t": 80, "USD/short ton": 80 * 0.90718474, "USD/GJ": per_gj, "cents/MMBtu": 105.505585262 * per_gj}[
        price
    ]
    row = {"coal": "A", "TM": moisture, "IM": inherent, "Ash (ar)": ash, f"Price ({price})": quoted}
    row |= {f"GCV ({unit[0]}{'' if by_row else ', ' + basis})": gcv * to_basis * unit[1]} | (
        {"Basis": basis} if by_row else {}
    )
    blend = alone(row)
    assert (blend.properties["gcv"], blend.cost_per_t) == pytest.approx((gcv, 80))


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


def test_measured_ht_anchors_the_prediction(plant):
    yard = pd.read_csv(plant.parent / "yard.csv", skiprows=1)[:2]
    bare = [coalblend.evaluate(yard, {name: 100}).predictions["ht"].value for name in yard.coal]
    mixed = coalblend.evaluate(yard, "Hunter=50,Bowen=50").predictions["ht"].value
    yard["HT (°F)"] = ["2552", ">2300"]
    assert [coalblend.evaluate(yard, {name: 100}).predictions["ht"].value for name in yard.coal] == pytest.approx(
        [1400, bare[1]]
    )
    assert coalblend.evaluate(yard, "Hunter=50,Bowen=50").predictions["ht"].value == pytest.approx(
        mixed + (1400 - bare[0]) * 12.5 / 22.5
    )


def test_means_of_measured_temperatures_only_by_name():
    yard = pd.DataFrame({"coal": ["A", "B"], "ash": [4, 16], "ST": [1200, 1400]})
    with pytest.raises(coalblend.InputError, match="mean-by-ash"):
        coalblend.evaluate({"coals": yard, "limits": {"st": {"min": 1250}}}, "A=50,B=50")
    for model, value in (("mean-by-ash", 1360), ("mean-by-mass", 1300)):
        assert coalblend.evaluate({"coals": yard, "models": {"st": model}}, "A=50,B=50").predictions[
            "st"
        ].value == pytest.approx(value)


def test_risk_matches_the_normal_distribution():
    yard = pd.DataFrame({"coal": ["A", "B"], "gcv": [6000, 5000]})
    deviation = (2 * (0.5 * 60) ** 2) ** 0.5
    scenario = {
        "coals": yard,
        "limits": {"gcv": {"min": 5500 - deviation}},
        "risk": {"spread": {"gcv": 60}, "samples": 20_000},
    }
    assert coalblend.evaluate(scenario, "A=50,B=50").risk[0].chance == pytest.approx(0.1587, abs=0.01)
    assert coalblend.evaluate(scenario, "A=50,B=50").risk == coalblend.evaluate(scenario, "A=50,B=50").risk
    feeders = scenario | {"risk": {"feeder": 2, "samples": 20_000}, "limits": {"gcv": {"min": 5500 - 10 * 2**0.5}}}
    assert coalblend.evaluate(feeders, "A=50,B=50").risk[0].chance == pytest.approx(0.1587, abs=0.01)
