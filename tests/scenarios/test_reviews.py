"""Reviews against worked figures, on the burn sheets that plants keep."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import coalblend

from oracle import GJ
from samples import day, refusal

YARD = pd.DataFrame(
    {"coal": ["Sweet", "Sour"], "price": [100, 60], "stock": 9e6, "gcv": [6000, 5000], "sulfur": [0.4, 1.2]}
)
PLANT = {"coals": YARD, "heat": 5750 * GJ * 4000, "limits": {"sulfur": {"max": 0.8}}}
DATES = [day(0), day(1)]
# Each day burns 3,000 t of Sweet and 1,000 t of Sour. The best blend is half of each.
EXCESS = 2 * (360_000 - 4000 * 5750 / 5500 * 80)
LONG = {"date": np.repeat(DATES, 2), "coal": ["Sweet", "sour "] * 2}


@pytest.mark.parametrize(
    "columns",
    [
        {"date": DATES, "Sweet": 3000, "Sour": 1000},
        {"Date": DATES[::-1], "sweet (t)": 3000, "SOUR [kt]": 1, "Total": 4000},
        {"date": DATES, "Sweet %": 75, "Sour %": 25},
        {"date": DATES, "Sweet": 0.75, "Sour": 0.25, "tonnes": 4000},
        {"date": DATES, "Sweet": 75, "Sour": 25, "heat (GJ)": PLANT["heat"]},
        {"date": np.repeat(DATES, 2), "shift": ["Night", "Day"] * 2, "Sweet": 75, "Sour": 25},
        {"date": [f"{date} {hour}:00" for date in DATES for hour in (6, 18)], "Sweet": 1500, "Sour": 500},
        {"date": DATES, "coal 1": "Sweet", "share 1": 75, "coal 2": "Sour", "share 2": 25},
        {"date": DATES, "blend": "Sweet=3000t, Sour=1000t"},
        LONG | {"tonnes": [3000, 1000] * 2},
        LONG | {"share": [75, 25] * 2, "tonnes": 4000},
        LONG | {"share": [75, 25] * 2, "tonnes": [3000, 1000] * 2},
    ],
)
def test_every_layout_gives_the_same_excess(columns):
    review = coalblend.review(PLANT, pd.DataFrame(columns))
    assert (review.excess_cost, review.actual_cost) == pytest.approx((EXCESS, 720_000))
    assert (review.periods[0].date, review.periods[0].best.shares) == (day(0), {"Sweet": 50, "Sour": 50})
    assert review.warnings == []


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"date": DATES, "Sweet": 3000, "Suor": 1000}, "'Suor' is not a coal"),
        ({"date": DATES, "Sweet": 75, "Sour": [25, 15]}, "row 3: the shares total 90"),
        ({"date": DATES, "Sweet": 3000, "Sour": [1000, -5]}, "negative"),
        ({"date": [day(0)] * 2, "Sweet": 3000}, "repeats the period of row 2"),
        ({"date": DATES, "Sweet (t)": 3000, "Sour (%)": 25}, "mixes shares and tonnes"),
        ({"date": DATES, "Sweet": [3000, "lots"]}, "'lots'"),
        ({"Sweet": [3000], "Sour": 1000}, "`date`"),
        ({"date": [day(0), "2077-01-01"], "Sweet": 3000}, "Check its dates"),
        ({"date": DATES, "coal": "Other", "tonnes": 5}, "no coal 'Other'"),
    ],
)
def test_a_burn_sheet_that_could_mislead_is_refused(columns, words):
    assert words in str(refusal(coalblend.review, PLANT, pd.DataFrame(columns)))


def test_price_quality_and_mix_against_the_saved_plan(tmp_path):
    scenario = PLANT | {"schedule": {"start": day(0), "days": 2}}
    coalblend.schedule(scenario, runs=tmp_path, start=day(0))
    today = scenario | {"coals": YARD.assign(price=[100, 66], gcv=[6000, 4800])}
    burns = pd.DataFrame({"date": DATES, "Sweet": [2000, 3000], "Sour": [2000, 1000]})
    review = coalblend.review(today, burns, runs=tmp_path)
    first, second = review.periods
    assert (first.excess_cost, first.variance.total) == pytest.approx((0, 0), abs=1e-6)
    planned, repriced, requalified = (
        4000 * 5700 / heat * price for heat, price in [(5500, 80), (5500, 83), (5400, 83)]
    )
    assert second.planned.total_cost == pytest.approx(planned)
    assert list(vars(second.variance).values()) == pytest.approx(
        [repriced - planned, requalified - repriced, 366_000 - requalified]
    )
    assert review.saving.over_unplanned == pytest.approx(320_000 * (366_000 / requalified - 1))
    assert review.months[0].variance.total == pytest.approx(366_000 - planned)


def test_measured_heat_counts_as_quality_and_each_coals_own_figures_as_the_days_data(tmp_path):
    scenario = PLANT | {"schedule": {"start": day(0), "days": 2}}
    coalblend.schedule(scenario, runs=tmp_path, start=day(0))
    weak = pd.DataFrame({"date": DATES[:1], "Sweet": 2000, "Sour": 2000, "GCV": 5390, "S (%)": 0.85})
    review = coalblend.review(scenario, weak, runs=tmp_path)
    assert (review.variance.quality, review.excess_cost) == pytest.approx((320_000 * 0.02, 0), abs=1e-6)
    assert [(own.predicted, own.measured) for own in review.breaches] == [(0, 1)]
    priced = pd.DataFrame(LONG | {"tonnes": 2000, "price": [100, 60, 100, 70]})
    assert coalblend.review(scenario, priced, runs=tmp_path).variance.price == pytest.approx(20_000)


def test_the_best_blend_has_only_the_stock_of_its_day_and_burns_draw_on_lots():
    ships = pd.DataFrame({"date": [day(1)], "coal": "Sour", "lot": "L1", "tonnes": 5000, "price": 50})
    scenario = PLANT | {
        "coals": YARD.assign(stock=[9000, 1000]),
        "schedule": {"start": day(0), "days": 2, "deliveries": ships},
    }
    surveys = pd.DataFrame({"date": [day(2)], "coal": "Sour", "tonnes": 3900})
    review = coalblend.review(scenario, pd.DataFrame({"date": DATES, "Sweet": 3000, "Sour": 1000}), surveys=surveys)
    assert [own.best.shares for own in review.periods] == [{"Sweet": 75, "Sour": 25}, {"Sweet": 50, "Sour (L1)": 50}]
    assert review.periods[1].actual.total_cost == 350_000
    assert [(own.coal, own.book, own.surveyed) for own in review.stock] == [("Sour", 4000, 3900), ("Sweet", 3000, None)]


def test_with_a_boiler_blends_are_compared_at_equal_mwh(plant):
    best = coalblend.plan(plant, case="by-mwh")
    actual = coalblend.evaluate(plant, "Hunter=50,Borneo=50", case="by-mwh")
    burns = pd.DataFrame([{"date": day(0), **actual.tonnes}])
    review = coalblend.review(plant, burns, case="by-mwh")
    assert (review.periods[0].mwh, review.excess_cost) == pytest.approx((12_000, actual.total_cost - best.total_cost))
    assert review.periods[0].broken == actual.broken


def simulated_burns(plant, days, shifted, seed, **settings):
    """The stack reads the prediction with 4 % of noise, and 15 % more SOx on the last days."""
    random = np.random.default_rng(seed)
    hunter = random.integers(45, 60, 3 * days)
    blends = pd.DataFrame({"Hunter": hunter, "Borneo": 100 - hunter})
    predicted = coalblend.evaluate(plant, blends=blends, set=settings).to_frame()
    dates, noise = np.repeat([day(own) for own in range(days)], 3), random.normal(1, 0.04, (2, 3 * days))
    sox = predicted.sox * noise[0] * np.where(dates >= day(days - shifted), 1.15, 1)
    return blends.assign(date=dates, shift=[1, 2, 3] * days, sox=sox, nox=predicted.nox * noise[1])


@pytest.mark.parametrize("model", ["example-sox", "sulfur-balance"])
def test_drift_raises_an_alarm_and_calibration_restores_the_confidence(plant, tmp_path, model):
    settings = {"models.sox": model, "schedule": None, "adjust.all.stock": 9e6}
    review = coalblend.review(
        plant, simulated_burns(plant, 60, 5, 0, **settings), calibrate=tmp_path / "new", set=settings
    )
    assert (review.drift["sox"].alarm, review.drift["nox"].alarm) == (True, False)
    assert review.calibrated["sox"].gain == pytest.approx(1.15, abs=0.025)
    later = simulated_burns(plant, 200, 200, 1, **settings)
    before = coalblend.review(plant, later, set=settings).drift["sox"]
    after = coalblend.review(plant, later, set=settings | {"models.sox": review.calibrated["sox"].folder}).drift["sox"]
    assert (before.held < 0.6, 0.85 <= after.held <= 0.98, after.alarm) == (True, True, False)
    assert "already exists" in str(refusal(coalblend.review, plant, later, calibrate=tmp_path / "new"))


def test_a_calibrated_temperature_moves_even_where_coals_were_measured(plant, tmp_path):
    settings = {"adjust.Hunter.ht": 1450, "adjust.Borneo.ht": 1200}
    before = coalblend.evaluate(plant, "Hunter=50,Borneo=50", set=settings).predictions["ht"].value
    burns = pd.DataFrame(
        {"date": map(day, range(12)), "Hunter": 50, "Borneo": 50, "HT": before - 60 + np.arange(12) % 3}
    )
    review = coalblend.review(plant, burns, calibrate=tmp_path, set=settings)
    after = coalblend.evaluate(plant, "Hunter=50,Borneo=50", set=settings | {"models.ht": str(tmp_path / "ht")})
    assert (review.drift["ht"].alarm, after.predictions["ht"].value) == (True, pytest.approx(before - 59))


def test_the_command_calibrates_without_torch(plant, tmp_path):
    simulated_burns(plant, 20, 5, 0).to_csv(tmp_path / "burns.csv", index=False)
    program = "import sys, coalblend.cli as cli; cli.app(standalone_mode=False); sys.exit('torch' in sys.modules)"
    arguments = ["review", plant, tmp_path / "burns.csv", "--calibrate", tmp_path / "new", "--out", tmp_path / "run"]
    done = subprocess.run([sys.executable, "-c", program, *arguments, "--json"], capture_output=True, check=True)
    result = json.loads(done.stdout)
    assert ({"date", "actual", "planned", "best"} <= result["periods"][0].keys(), len(result["periods"])) == (True, 60)
    assert coalblend.explain(tmp_path / "new" / "sox").card.data.simulated
    assert "Drift: SOx" in (tmp_path / "run" / "report.html").read_text()


def test_a_pile_ages_in_a_review_as_in_a_schedule():
    ageing = {"Sweet": {"rate": "1%/day", "since": day(-10)}}
    plant = PLANT | {"schedule": {"start": day(0), "days": 2, "ageing": ageing}}
    review = coalblend.review(plant, pd.DataFrame({"date": DATES, "Sweet": 3000}))
    assert [own.heat for own in review.periods] == pytest.approx(3000 * 6000 * GJ * 0.99 ** np.array([10, 11]), 6e-4)
    assert review.warnings == []


@pytest.mark.parametrize("names", [("Unit 1", "Unit 2"), (1, 2), ("U1", "U2")])
def test_a_column_headed_unit_names_the_boiler(names):
    burns = pd.DataFrame({"Date": day(0), "Unit": names, "Sweet": 3000, "Sour": 1000})
    review = coalblend.review(PLANT, burns)
    assert ([own.boiler for own in review.periods], review.excess_cost) == (
        list(map(str, names)),
        pytest.approx(EXCESS),
    )


def test_a_saved_review_keeps_its_burn_sheet(tmp_path):
    pd.DataFrame({"date": DATES, "Sweet": 3000, "Sour": 1000}).to_csv(tmp_path / "burns.csv", index=False)
    coalblend.review(PLANT, tmp_path / "burns.csv", out=tmp_path / "run")
    assert coalblend.review(tmp_path / "run", tmp_path / "run/inputs/burns.csv").excess_cost == pytest.approx(EXCESS)


def test_a_row_for_each_of_many_coals_is_not_taken_for_a_header():
    yard = pd.DataFrame({"coal": list("PQRUVWXY"), "price": 80, "gcv": 6000})
    yard["coal"] = "Pile " + yard.coal
    review = coalblend.review(yard, pd.DataFrame({"date": day(0), "coal": yard.coal, "tonnes": 100}))
    assert review.actual_cost == pytest.approx(800 * 80)
