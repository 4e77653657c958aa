"""What reports say, and how they write it."""

import csv
import itertools
import shutil
import subprocess

import numpy as np
import openpyxl
import pypdf
import pytest

import coalblend
from coalblend.views.blocks import Chart, Table, Text, formatted, measured
from coalblend.views.charts import Palette
from coalblend.views.provenance import report_of
from coalblend.wording.settings import setting_text

SMALL = {"blend.step": 10, "schedule.days": 2}


def table_of(view, title):
    [table] = [own for own in view.tables("page") if own.title.startswith(title)]
    return {column.header: [row[at] for row in table.rows] for at, column in enumerate(table.columns)}


def rows_of(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    "command",
    [["plan", "--no-why"], ["evaluate", "--blend", "Hunter=100"], ["whatif"], ["pareto", "--objectives", "cost,gcv"], ["schedule"], ["review", "burns.csv"]],
    ids=lambda command: command[0],
)  # fmt: skip
def test_every_output_names_its_scenario_case_edits_and_date(plant, cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "burns.csv").write_text("date,Hunter (t)\n2027-01-04,3000\n")
    edits = [part for key, value in SMALL.items() for part in ("--set", f"{key}={value}")]
    _, out, _ = cli(command[0], plant, *command[1:], "--case", "WET-season", *edits, "--out", tmp_path / "run")
    notes = openpyxl.load_workbook(tmp_path / "run/report.xlsx")["Notes"]["A2"].value
    page = (tmp_path / "run/report.html").read_text(encoding="utf-8").partition("<main>")[0]
    for text in (out, notes, page, rows_of(tmp_path / "run/result.csv")[0]["Made from"]):
        for words in (
            "WHAT-IF",
            "plant/scenario.yaml",
            "wet-season",
            "Rules › Step: 10",
            "Extra moisture 2.5",
            "Made:",
        ):
            assert words in text


def test_the_saved_base_is_no_what_if_but_names_what_it_types_over(plant):
    plant.write_text(plant.read_text() + "adjust: {Hunter: {price: 105}}\n")
    heading = report_of(coalblend.plan(plant, time_limit=30)).heading
    assert not heading.is_what_if
    assert "Edits: none. Not as in the sheet: Hunter, Price 105." in heading.text


def test_a_workbook_opens_in_libreoffice_with_its_provenance_on_every_page(plant, tmp_path):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice on the PATH")
    planned = coalblend.plan(plant, case="tighter-permit", why=False, alternatives=0, out=tmp_path / "run")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "pdf", "run/report.xlsx"], cwd=tmp_path, check=True
    )
    pages = [page.extract_text() for page in pypdf.PdfReader(tmp_path / "report.pdf").pages]
    assert all(f"{tonnes:,.0f}" in pages[0] for tonnes in planned.tonnes.values())
    assert all("tighter-permit" in page for page in pages)
    assert "".join(planned.models["ht"].description.split())[-40:] in "".join("".join(pages).split())  # a long text
    assert openpyxl.load_workbook(tmp_path / "run/report.xlsx")["Models"].row_dimensions[2].height >= 30


def test_compared_fronts_keep_every_point_and_give_the_cost_at_each_level(plant, tmp_path):
    cases = {"base": {}, "wet": {"adjust.all.extra_moisture": 2}, "none": {"limits.gcv.min": 7500}}
    fronts = {name: coalblend.pareto(plant, "sox,cost", set=SMALL | own) for name, own in cases.items()}
    view = report_of(coalblend.compare(fronts, out=tmp_path / "both"))
    assert view.blocks[0].text.startswith("none has no front. No blend can meet GCV min 7,500 kcal/kg")
    assert table_of(view, "Fronts")["Complete"] == [True, True, None]
    rows = rows_of(tmp_path / "both/result.csv")
    assert len(rows) == sum(len(own.points) for own in fronts.values())
    assert all(float(rows[-1][f"{coal} (%)"]) == share for coal, share in fronts["wet"].points[-1].shares.items())
    assert openpyxl.load_workbook(tmp_path / "both/report.xlsx")["Points"].max_row == len(rows) + 1
    levels = table_of(view, "Cost per GJ at a given SOx")
    for level, cost in list(zip(levels["SOx (ppm) at most"], levels["wet"], strict=True))[:3]:
        capped = {"limits.sox": {"max": float(level), "confidence": "nominal"}}
        assert cost == pytest.approx(coalblend.plan(plant, set=SMALL | cases["wet"] | capped).cost_per_gj)


def test_a_sweep_is_sorted_and_has_a_column_for_each_key(plant, tmp_path):
    sweep = {"limits.sox.max": [1000, 400, 500], "adjust.Barito.price": ["+10%", "-5%", "+5%"]}
    scenario = {"extends": plant, "cases": None, "sweep": sweep}
    view = report_of(coalblend.whatif(scenario, set=SMALL, out=tmp_path / "run"))
    assert table_of(view, "Sweep")["Limits › SOx › Max"][::3] == [400, 500, 1000]
    by_sox, by_price = (
        own.draw(Palette(()))["data"] for own in view.blocks if isinstance(own, Chart) and "Sweep" in own.title
    )
    assert (by_sox[0]["x"], by_price[0]["x"]) == ([400, 500, 1000], ["-5%", "+5%", "+10%"])
    assert [line["name"].split()[-1] for line in by_price] == ["400", "500", "1000"]
    assert [float(row["limits.sox.max"]) for row in rows_of(tmp_path / "run/result.csv")[1::3]] == [1000, 400, 500]


def test_fronts_are_read_in_the_unit_of_the_permit(plant):
    keys = SMALL | {"limits.sox.max": "1300 mg/Nm3"}
    cases = {"base": keys, "wet": keys | {"adjust.all.extra_moisture": 2}}
    fronts = {name: coalblend.pareto(plant, "cost,sox", set=own) for name, own in cases.items()}
    ppm = fronts["base"].values[0, 1]
    assert table_of(report_of(fronts["base"]), "Along")["SOx (mg/Nm3)"][0] == pytest.approx(2.858 * ppm, 1e-3)
    view = report_of(coalblend.compare(fronts))
    levels = table_of(view, "Cost per GJ at a given SOx")
    capped = {"limits.sox": {"max": f"{levels['SOx (mg/Nm3) at most'][2]} mg/Nm3", "confidence": "nominal"}}
    assert levels["base"][2] == pytest.approx(coalblend.plan(plant, set=SMALL | capped).cost_per_gj)


@pytest.fixture
def two_units(tmp_path):
    """Each shift of each unit burns 100 t. Unit 2 is off on the second day."""
    (tmp_path / "yard.csv").write_text(
        "coal,price,gcv (MJ/kg),sulfur,stock\nOld_Pile,50,20,1,1000\nCheap,60,20,1,600\nDear,90,20,1,9000\n"
    )
    schedule = {"start": "2027-01-04", "days": 4, "shifts": 2, "boilers": {"Unit 1": {}, "Unit 2": {}}, "hold": 1}
    schedule |= {"use_by": {"Old_Pile": "2027-01-04"}, "periods": [{"on": "2027-01-05", "boiler": "Unit 2", "heat": 0}]}
    rules = {"max_coals": 1, "shares": {"Dear": {"max": 100}}}
    limits = {"sox": {"max": 2000}}
    return {"coals": tmp_path / "yard.csv", "heat": 4000, "blend": rules, "limits": limits, "schedule": schedule}


def test_a_schedule_reads_as_orders(two_units, cli, tmp_path):
    view = report_of(coalblend.schedule(two_units, out=tmp_path / "run"))
    today = [["2027-01-04", unit, "1 to 2", "", "Old_Pile", 100, pytest.approx(100)] for unit in ("Unit 1", "Unit 2")]
    assert (view.blocks[0].rows, view.blocks[0].columns[-1].header) == (today, "Tonnes each shift (t)")
    orders = table_of(view, "Orders")
    by_turn = dict(
        zip(zip(orders["Date"], orders["Shift"], orders["Boiler"], strict=True), orders["Coals"], strict=True)
    )
    assert (len(by_turn), by_turn["2027-01-04", 2, "Unit 2"]) == (16, "Old_Pile 100 t")
    assert [turn[::2] for turn, order in by_turn.items() if order == "Off"] == [("2027-01-05", "Unit 2")] * 2
    stretches = table_of(view, "Schedule")
    assert ("Unit 2", "2027-01-05", "2027-01-05", "Off") in zip(*list(stretches.values())[:4], strict=True)
    assert "Blend lasts (days)" in stretches
    assert "Yard lasts (days)" in table_of(view, "Stock by day")
    assert table_of(view, "Models")["Predicts"] == ["SOx"]
    assert openpyxl.load_workbook(tmp_path / "run/report.xlsx").sheetnames[0] == "Today's order"
    out = cli("schedule", tmp_path / "run")[1]
    assert out.startswith("Today's order")
    assert "Runs out: Cheap on 2027-01-0" in out
    assert "Written off: 600 t of Old_Pile after 2027-01-04." in out


def test_a_morning_lists_changed_blends_by_stretch_and_no_held_ones_as_inputs(two_units, tmp_path):
    keys = {"adjust.Cheap.stock": 9000, "adjust.Old_Pile.stock": 0}
    mornings = [keys, keys | {"adjust.Dear.price": 55, "blend.shares.Dear.min": 5}]
    _, second = (coalblend.schedule(two_units, start="2027-01-04", set=own, runs=tmp_path / "runs") for own in mornings)
    changed = table_of(report_of(second), "Changed blends")
    assert (changed["From"], changed["To"]) == (["2027-01-05", "2027-01-06"], ["2027-01-07"] * 2)
    compared = report_of(coalblend.compare(*sorted((tmp_path / "runs").glob("2*"))))
    assert not [what for what in table_of(compared, "Inputs")["What"] if what.startswith("Schedule")]


def test_a_users_names_keep_their_spelling_in_a_setting():
    fixed = [{"date": "2027-01-04", "shares": {"Old_Pile": 100}}]
    assert setting_text(("schedule", "committed"), fixed).endswith("Date 2027-01-04, Shares Old_Pile 100")


def test_a_rule_on_shares_is_no_headroom(two_units):
    view = report_of(coalblend.schedule(two_units, set={"blend.max_coals": 2, "blend.shares.Cheap.min": 5}))
    assert {text[:3] for text in table_of(view, "Schedule")["Least headroom"]} == {"SOx", ""}


def test_a_way_out_has_four_figures_and_fits(plant):
    [remedy] = coalblend.plan(plant, set=SMALL | {"limits.gcv.min": 7500}).remedies
    level = float(remedy.text.split()[-2])
    assert 0 <= remedy.easings[0].needed - level < 1
    assert level.is_integer()


@pytest.mark.parametrize(
    ("value", "unit", "like", "text"),
    [
        (2.931, "degC", 1250, "3"),
        (-0.31, "degC", 1250, "-0.3"),
        (1.5, "kcal/kg", 5600, "2"),
        (23.519, "MJ/kg", None, "23.52"),
        (0.5895, "%", None, "0.59"),
        (4.528, "%", 12, "4.5"),
        (0.01234, "%", None, "0.0123"),
        (24.33, "ppm", 450, "24"),
    ],
)
def test_a_figure_has_the_digits_that_it_deserves(value, unit, like, text):
    assert formatted(measured(value, unit, like)) == text


def test_gains_are_money_for_the_day_and_limits_have_one_label(plant):
    planned, eased = coalblend.plan(plant, why=True), coalblend.plan(plant, set={"limits.gcv": None})
    view = report_of(planned)
    prices = table_of(view, "Why this blend")
    assert prices["Limit"][0] == "GCV min 5,600 kcal/kg"
    assert prices["Gain if removed (USD/day)"][0] == pytest.approx(planned.total_cost - eased.total_cost)
    for own in (view, report_of(coalblend.plan(plant, set={"limits.ht.min": 1600, "risk.spread.chlorine": 1}))):
        texts = [
            block.text if isinstance(block, Text) else f"{block.note} {block.rows}"
            for block in own.blocks
            if isinstance(block, Text | Table)
        ]
        assert not [text for text in texts if "`" in text or "ht min" in text]


def test_no_two_coals_of_a_report_look_alike():
    def lab(colour):
        srgb = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255
        linear = np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)
        x, y, z = np.cbrt(np.array([[0.434, 0.376, 0.19], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]) @ linear)
        return np.array([116 * y, 500 * (x - y), 200 * (y - z)])

    palette = Palette([f"coal {number}" for number in range(100)])
    colours = [lab(palette.colour(f"coal {number}")) for number in range(0, 72, 6)]
    assert min(np.linalg.norm(one - other) for one, other in itertools.combinations(colours, 2)) > 30
