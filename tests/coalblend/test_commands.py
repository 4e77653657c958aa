"""The commands' JSON, exit codes and files."""

import csv
import json
import subprocess
import sys

import openpyxl
import pytest

import coalblend

NASTY = ["=1+1", "</script><script>alert(1)</script>", "[bold]x[/nope]", "a,b \x1b[31m"]


def test_plan_json_has_the_documented_fields(cli):
    code, out, _ = cli("plan", "--json")
    plan = json.loads(out)
    assert (code, plan["status"], plan["gap"], plan["bound"]) == (0, "optimal", 0.0, plan["cost_per_gj"])
    assert sum(plan["shares"].values()) == 100
    assert sum(plan["tonnes"].values()) * plan["properties"]["gcv"] * 4.1868e-3 == pytest.approx(120_000)
    assert plan["total_cost"] == pytest.approx(120_000 * plan["cost_per_gj"])
    ht, limit = plan["predictions"]["ht"], next(check for check in plan["limits"] if check["name"] == "ht")
    assert (ht["unit"], ht["guarded"] < ht["value"], "max" in limit, limit["met"]) == ("degC", True, False, True)
    assert (limit["value"], limit["slack"]) == pytest.approx((ht["guarded"], ht["guarded"] - limit["min"]))
    assert plan["predictions"]["sox"]["guarded"] > plan["predictions"]["sox"]["value"]
    assert {"bounds", "search", "proof", "total"} <= plan["seconds"].keys()
    assert [note["simulated"] for note in plan["models"].values()] == [False, True, True]


@pytest.mark.parametrize(
    "command",
    [
        ["check"],
        ["plan"],
        ["evaluate", "--blend", "Hunter=100"],
        ["whatif"],
        ["pareto", "--objectives", "cost_per_gj,sox"],
        ["schedule"],
        ["explain", "usgs-ht", "--blend", "Hunter=100"],
    ],
)
def test_a_command_with_no_scenario_reads_that_of_its_folder(cli, tmp_path, monkeypatch, command):
    (tmp_path / "scenario.yaml").write_text("coals: our-own.csv\n")
    monkeypatch.chdir(tmp_path)
    code, out, errors = cli(*command)
    assert (code, "our-own.csv" in out + errors) == (2, True)


def test_the_example_is_planned_only_outside_a_plant_and_says_so(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, example, errors = cli("plan", "--json")
    assert "example plant" in errors
    monkeypatch.chdir(coalblend.init(tmp_path / "plant").parent)
    yard = tmp_path / "plant" / "yard.csv"
    yard.write_text(yard.read_text(encoding="utf-8").replace("Kuzbass", "Our pit"), encoding="utf-8")
    _, own, errors = cli("plan", "--json")
    assert (json.loads(own)["shares"]["Our pit"], errors) == (json.loads(example)["shares"]["Kuzbass"], "")


def test_exit_codes(cli, tmp_path):
    code, out, _ = cli("plan", "--set", "limits.gcv.min=7500")
    assert (code, "GCV min 7,500" in out) == (3, True)
    assert cli("plan", "--set", "limits.ht.min=1425", "--method", "search", "--time-limit", "0.5")[0] == 4
    assert [
        cli("plan", *bad)[0]
        for bad in ([tmp_path / "none.yaml"], ["--time-limit", "-1"], ["--set", "x"], ["--case", "x"])
    ] == [2] * 4


def test_init_never_overwrites(cli, tmp_path):
    assert cli("init", tmp_path)[0] == 0
    (tmp_path / "yard.csv").write_text("mine")
    assert (cli("init", tmp_path)[0], (tmp_path / "yard.csv").read_text()) == (2, "mine")


def test_evaluate_one_blend_and_a_table(plant, cli):
    plan, table = coalblend.plan(plant), plant.parent / "blends.csv"
    table.write_text(
        f"Trial blends\nBlend;{';'.join(plan.shares)};WABASH (%)\nbest;{';'.join(map(str, plan.shares.values()))};\ndirty{';' * len(plan.shares)};100\n"
    )
    best, dirty = json.loads(cli("evaluate", plant, "--blends", table, "--json")[1])
    assert (best["name"], best["feasible"], best["cost_per_gj"], "status" in best) == (
        "best",
        True,
        pytest.approx(plan.cost_per_gj),
        False,
    )
    assert (dirty["feasible"], "sox max 450 ppm" in dirty["broken"], bool(dirty["outside_region"])) == (
        False,
        True,
        True,
    )
    assert (
        json.loads(cli("evaluate", plant, "--blend", "wabash = 100%", "--json")[1])["properties"] == dirty["properties"]
    )
    table.write_text('name,blend\ndirty,"Wabash=100,Hunter=0"\n')
    assert json.loads(cli("evaluate", plant, "--blends", table, "--json")[1]) == [dirty]
    assert [
        cli("evaluate", plant, "--blend", blend)[0]
        for blend in ("Hunter=40,Borneo=50", "Hunter", "Huntr=100", "Hunter=110,Borneo=-10")
    ] == [2] * 4


def test_check_shows_the_reading_and_every_problem(plant, cli):
    (plant.parent / "own.csv").write_text("Brand;GCV (Btu/lb);Price;Ash;Remarks\nA;11700;;120;fine\nB;9000;x;5;wet\n")
    code, out, _ = cli("check", plant.parent / "own.csv")
    assert code == 2
    for expected in (
        "11700 → 6500 kcal/kg",
        "semicolons",
        "Coals: A, B",
        "Remarks (text)",
        "`price` is missing",
        "'x' under 'Price'",
        "`ash` of 120",
    ):
        assert expected in out
    assert cli("check", plant)[0] == 0


@pytest.mark.parametrize(
    "command",
    [["plan"], ["evaluate", "--blend", "=1+1=100"], ["whatif"], ["pareto", "--objectives", "cost,gcv"], ["schedule"]],
    ids=lambda command: command[0],
)
def test_users_text_stays_text_in_every_output(tmp_path, cli, command):
    with (tmp_path / "yard.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["coal", "price", "gcv", "stock"],
                *([name, 80 + 9 * n, 5000 + 200 * n, 9000] for n, name in enumerate(NASTY)),
            ]
        )
    scenario = {
        "coals": "yard.csv",
        "heat": 1000,
        "blend": {"min_share": 20, "step": 5, "shares": {name: {"max": 30} for name in NASTY}},
        "cases": {"=2+2": {"heat": 9}},
        "schedule": {"start": "2027-01-04", "days": 2},
    }
    (tmp_path / "s.yaml").write_text(json.dumps(scenario))
    code, out, _ = cli(command[0], tmp_path / "s.yaml", *command[1:], "--out", tmp_path / "run")
    assert (code, "=1+1" in out, "\x1b" in out) == (0, True, False)
    assert "<script>alert" not in (tmp_path / "run/report.html").read_text(encoding="utf-8")
    book = openpyxl.load_workbook(tmp_path / "run/report.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value is not None]
    assert not any(cell.data_type == "f" for cell in cells)
    assert any("=1+1" in str(cell.value) for cell in cells)
    assert any(cell.data_type == "n" for cell in cells)
    assert book.worksheets[0].freeze_panes == "B2"
    with (tmp_path / "run/result.csv").open(encoding="utf-8-sig") as file:
        assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)


@pytest.mark.parametrize(
    ("call", "unneeded"),
    [
        ("import coalblend.cli", {"numpy", "pydantic"}),
        ("coalblend.check()", {"pyomo", "optuna", "highspy"}),
        ("coalblend.plan()", {"numba", "torch", "xgboost", "sklearn", "pandas", "scipy", "optuna", "pint", "plotly"}),
    ],
)
def test_slow_libraries_load_only_when_they_are_needed(call, unneeded):
    coalblend.plan()  # fills the cache of kernels
    script = f"import sys, coalblend; {call}; print(*{unneeded} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
