"""The workbench's state, with no browser."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coalblend
from coalblend.views.provenance import report_of
from coalblend.wording.settings import fault_on_screen
from coalblend.workbench.state import keeping, runs, studies
from coalblend.workbench.state.answers import answers_to
from coalblend.workbench.state.cells import Cell, cell_of, type_in
from coalblend.workbench.state.choices import Choices, option_meant
from coalblend.workbench.state.deliveries import Deliveries
from coalblend.workbench.state.forms import PYTHON_ONLY, Forms, Group
from coalblend.workbench.state.reading import read
from coalblend.workbench.state.session import Session, Workspace
from coalblend.workbench.state.trial import Trial
from scenarios.files.editing import value_at
from scenarios.files.layers import fields_of, part_of
from scenarios.files.schema import Scenario

from samples import refusal

SOX = ("limits", "sox", "max")
SHEET = "coal,price,CV,sulfur,stock\nA,100,6000,0.3,9000\nB,60,5000,1.5,9000\n"


@pytest.fixture
def session(plant):
    return Session(Workspace.at(plant))


@pytest.fixture
def own(tmp_path):
    """On a sheet of two coals, in a folder that was empty."""
    session = Session(Workspace.at(tmp_path))
    session.choose_sheet(session.plant.keep("own.csv", SHEET.replace("CV", "GCV").encode()))
    return session


def restarted(session):
    return Session(Workspace.at(session.plant.folder))


def finished(session, study):
    job = session.start(study)
    job.done.wait()
    assert job.faults == ()
    return job


def setting(session, key):
    return value_at(session.inputs().settings, key)


def cell(session, coal, name):
    return cell_of(session.inputs(), read(session.inputs()), coal, name)


def test_an_empty_folder_has_nothing_of_the_example(own, tmp_path):
    own.edit(SOX, 600)
    planned = finished(own, studies.plan(False)).result
    own.save()
    assert (tmp_path / "scenario.yaml").read_text() == "coals: own.csv\nlimits:\n  sox: {max: 600}\n"
    assert planned.shares == coalblend.plan(tmp_path).shares
    assert not planned.provenance.is_what_if


def test_a_bare_yard_gets_a_scenario_of_its_own(plant):
    session = Session(Workspace.at(plant.with_name("yard.csv")))
    assert (session.scenario, session.inputs().written) == ("yard.yaml", {"coals": "yard.csv"})


def test_drafts_pins_and_blends_survive_a_restart(session):
    session.open("scenario.yaml", "wet-season")
    session.edit(SOX, 400)
    session.pin("wet")
    session.try_blend(Trial(shares={"Hunter": 100}))
    again = restarted(session)
    assert (again.case, setting(again, SOX), list(again.pins())) == ("wet-season", 400, ["wet"])
    assert again.trial(again.inputs()).shares == {"Hunter": 100}
    again.save("mine.yaml")
    assert restarted(again).drafts.names() == ["mine.yaml", "scenario.yaml", "sweep.yaml"]
    assert (restarted(again).scenario, again.drafts.inputs("scenario.yaml").edits) == ("mine.yaml", [])


def test_a_damaged_file_of_drafts_is_set_aside(session):
    session.memory.path.write_text("{cut sh")
    again = restarted(session)
    assert "damaged" in again.memory.notice
    assert [path.read_text() for path in again.memory.path.parent.glob("damaged*")] == ["{cut sh"]


@pytest.mark.parametrize("arrival", ["loaded", "replaced", "chosen again"])
@pytest.mark.parametrize("answer", ["use_sheets_values", "keep_typed_values"])
def test_a_typed_price_is_questioned_on_another_sheet(own, tmp_path, arrival, answer):
    own.edit(SOX, 600)
    type_in(own, "A", "price", "90")
    type_in(own, "B", "price", "+10%")
    own.save()
    session, today = restarted(own), (tmp_path / "own.csv").read_text().replace("A,100", "A,120")
    assert (session.doubts(), cell(session, "A", "price")) == ([], Cell("90", "sheet: 100", True))
    if arrival == "replaced":
        before = (tmp_path / "own.csv").stat()
        (tmp_path / "own.csv").write_text(today)
        os.utime(tmp_path / "own.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    else:
        session.choose_sheet(session.plant.keep("own.csv", today.encode()) if arrival == "loaded" else "own.csv")
    assert [doubt.coal for doubt in restarted(session).doubts()] == ["A"]
    assert refusal(session.start, studies.plan(False)).code == coalblend.Code.AMBIGUOUS
    getattr(session, answer)()
    price = "90" if answer == "keep_typed_values" else "100" if arrival == "chosen again" else "120"
    assert (session.doubts(), cell(session, "A", "price").text) == ([], price)
    assert (cell(session, "B", "price").text, setting(session, SOX)) == ("66", 600)


def test_an_edit_goes_into_the_open_case_and_saving_keeps_the_rest(session, plant):
    text = plant.read_text()
    session.edit(SOX, 430)
    session.open("scenario.yaml", "tighter-permit")
    assert setting(session, SOX) == 350
    session.edit(SOX, 340)
    session.save()
    assert plant.read_text() == text.replace("{max: 450}", "{max: 430}").replace("{max: 350}", "{max: 340}")


def test_two_tabs_and_a_text_editor_lose_nothing_of_each_other(session, plant):
    other = Session(session.workspace, "scenario.yaml", "wet-season")
    session.edit(SOX, 430)
    other.edit(("confidence",), 0.8)
    text = plant.read_text().replace("ash: {max: 12}", "ash: {max: 11} # new permit")
    plant.write_text(text + "oops: [")
    assert refusal(session.save).code == coalblend.Code.UNREADABLE
    plant.write_text(text)
    other.save()
    text = text.replace("{max: 450}", "{max: 430}")
    assert plant.read_text() == text.replace("2.5}}\n", "2.5}}\n    confidence: 0.8\n")


def test_every_edit_can_be_undone(session):
    session.edit(SOX, None)
    session.edit(("heat", "heat_rate"), 9)
    session.drafts.sweep(session.inputs(), "limits.ash.max", [9, 10])
    session.drafts.remove_case(session.inputs(), "papers")
    session.add_case("new")
    session.edit(("blend", "parts"), 5)
    assert "bad-week" in refusal(session.drafts.remove_case, session.inputs(), "late-ship").cause
    for edit in reversed(edits := session.inputs().edits):
        session.drafts.undo(session.inputs(), edit)
    assert (len(edits), session.inputs().edits, session.case) == (6, [], None)


def test_a_scenario_with_faults_stays_a_draft(session, plant):
    text = plant.read_text()
    session.edit(SOX, "lots")
    with pytest.raises(coalblend.InputError) as error:
        session.save()
    assert fault_on_screen(error.value.faults[1], "scenario.yaml").startswith("Limits › SOx › Max: ")
    assert (plant.read_text(), setting(restarted(session), SOX)) == (text, "lots")


def test_a_fault_of_the_schedule_shows_at_once_and_stops_no_plan(session, plant):
    session.edit(("schedule", "use_by", "Hunter"), "08/01/2027")
    [fault] = read(session.inputs()).schedule_faults
    assert fault.key == ("schedule", "use_by", "Hunter")
    with pytest.raises(coalblend.InputError, match="Mend the problems"):
        session.save()
    session.drafts.discard(session.scenario)
    plant.with_name("deliveries.csv").write_text("date,coal,tonnes\n2027-01-09,Baritto,9000\n")
    assert read(session.inputs()).schedule_faults
    session.edit(SOX, 430)
    session.save()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("total mo", "moisture"), ("ASH", "ash"), ("ash p", "ash_per_gj"), ("a", "a"), ("Vdaf", "Vdaf")],
)
def test_the_start_of_an_option_is_enough(typed, meant):
    options = {"moisture": "Total moisture (%)", "ash": "Ash (%)", "ash_per_gj": "Ash per GJ"}
    assert option_meant(typed, options) == meant


def test_fronts_start_from_the_cost_that_plans_are_for(own):
    own.edit(("boiler", "turbine_heat_rate"), 7.9)
    assert Choices(own.inputs(), read(own.inputs())).usual_objectives == ["cost_per_mwh", "sox"]


def test_a_result_is_stale_only_while_its_inputs_differ(own, tmp_path):
    job, sheet = finished(own, studies.plan(False)), tmp_path / "own.csv"
    own.drafts.add_case(own.inputs(), "other")
    assert not job.is_stale(own.inputs())
    own.edit(SOX, 600)
    assert job.is_stale(own.inputs())
    own.edit(SOX, None)
    assert not job.is_stale(own.inputs())
    sheet.write_text(sheet.read_text().replace("B,60", "B,99"))
    assert job.is_stale(own.inputs())
    assert refusal(keeping.keep, job, own.inputs()).code == coalblend.Code.CONFLICT


def test_a_pin_keeps_its_inputs_after_a_save(own):
    own.edit(SOX, 600)
    own.pin("loose")
    own.edit(SOX, 400)
    own.save()
    compared = finished(own, studies.fronts(["cost_per_gj", "sox"], [], own.pins())).result
    tight, loose = (run.front.values[:, 1].max() for run in compared.runs)
    assert tight <= 400 < loose <= 600


def test_a_plan_with_continuous_shares_is_feasible_as_a_trial(own):
    own.edit(("blend", "step"), "continuous")
    own.edit(("limits", "gcv", "min"), 5555)
    own.edit(("risk", "spread", "gcv"), "1%")
    planned = finished(own, studies.plan(False)).result
    trial = studies.scored(own.inputs(), own.trial(own.inputs()))
    assert planned.shares["A"] != round(planned.shares["A"], 3)
    assert (trial.feasible, trial.cost_per_gj) == (True, pytest.approx(planned.cost_per_gj))
    assert trial.limits[0].margin == pytest.approx(planned.limits[0].margin)


@given(st.lists(st.tuples(st.sampled_from("ABCD"), st.integers(0, 100)), max_size=6))
def test_unlocked_shares_give_way(moves):
    trial = Trial(shares=dict.fromkeys("ABCDE", 20)).typed("E", "12", 1)
    for coal, share in moves:
        trial = trial.moved(coal, share, 1)
        assert (trial.shares[coal], trial.shares["E"], sum(trial.shares.values())) == (min(share, 88), 12, 100)
        assert all(own >= 0 and own == round(own) for own in trial.shares.values())
    assert sum(trial.without("A", 1).shares.values()) == 100


def test_shares_typed_in_turn_all_stand():
    trial = Trial(shares={"A": 10, "B": 10, "C": 80}).typed("A", "33,5", 1).typed("B", "50 %", 1)
    assert trial.shares == {"A": 33.5, "B": 50, "C": 16.5}
    assert refusal(trial.typed, "A", "half", 1).code == coalblend.Code.INVALID


def test_gross_or_net_is_answered_with_a_click_or_a_word(own, tmp_path):
    (tmp_path / "own.csv").write_text(SHEET)
    [question] = read(own.inputs()).report.faults
    gross, net = answers_to(question, own.inputs())
    for value, name in ((gross.value, "gcv"), (net.value, "ncv"), ("gross", "gcv"), ("Net", "ncv")):
        own.edit(gross.key, value)
        assert read(own.inputs()).report.values[name] == [6000, 5000]


def test_a_setting_for_what_has_left_the_sheet_can_be_removed(own):
    for key, value in ((("blend", "shares", "Gone"), {"max": 5}), (("coals", "columns", "Gone"), "ash")):
        own.edit(key, value)
        [fault] = read(own.inputs()).report.faults
        [answer] = answers_to(fault, own.inputs())
        own.edit(answer.key, answer.value)
        assert read(own.inputs()).report.faults == []


def test_every_key_of_the_schema_has_a_control(session):
    def keys_of(part, path):
        for name, annotation in fields_of(part).items():
            inner, is_named = part_of(annotation)
            if inner is None or name == "columns":
                yield (*path, name)
            else:
                is_listed = name in ("check", "committed", "contracts", "periods")
                yield from keys_of(inner, (*path, name, *["x"][:is_named], *[0][:is_listed]))

    def shown(control):
        """With one entry added wherever the screen offers to."""
        if isinstance(control, Group):
            opened.update([(*control.key, "x")] if control.names is not None else [(*control.key, 0)][: control.grows])
        return {control.key}.union(*map(shown, getattr(control, "members", ())))

    opened = set()
    forms = Forms({}, Choices(session.inputs(), read(session.inputs())), opened)
    for _ in range(5):
        keys = shown(
            Group((), "", [*forms.side_panel(), *forms.yard_page(), *forms.settings_page(), forms.of("schedule")])
        )
    assert {key for key in keys_of(Scenario, ()) if key[-1] not in PYTHON_ONLY} - keys == {("objectives",)}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        (("heat", "amount"), "9 MWh"),
        (("limits", "nox", "max"), 80),
        (("limits", "ht", "min"), 1200),
        (("limits", "efficiency", "min"), 80),
        (("limits", "sulfur"), {"max": 1, "confidence": 0.99}),
        (("mills", "premix"), 50),
        (("blend", "step"), 7),
        (("models", "nox", "margin"), 3),
    ],
)
def test_messages_name_controls_and_no_keys(own, key, value):
    own.edit(key, value)
    texts = [fault_on_screen(fault, "scenario.yaml") for fault in read(own.inputs()).report.faults]
    assert texts
    assert not [text for text in texts if any(mark in text for mark in ("`", "--", "{", "_", ".yaml"))]


def test_runs_reopen_and_what_ifs_stand_apart(own):
    own.edit(("schedule", "days"), 2)
    own.edit(("heat", "amount"), 1000)
    own.save()
    order = finished(own, studies.plan(False))
    keeping.keep(order, own.inputs())
    own.edit(SOX, 600)
    what_if = finished(own, studies.plan(False))
    keeping.keep(what_if, own.inputs())
    assert ("what-ifs" in order.kept_as, "what-ifs" in what_if.kept_as) == (False, True)
    reopened = runs.reopened(own.plant, what_if.kept_as)
    assert (reopened.shares, reopened.provenance) == (what_if.result.shares, what_if.result.provenance)
    assert runs.compared(own.plant, [order.kept_as, what_if.kept_as]).runs[1].cost_change > 0

    refused = own.start(studies.morning())
    refused.done.wait()
    assert refused.faults
    own.save()
    finished(own, studies.morning())
    assert finished(own, studies.morning()).result.since_last
    assert sorted(run.kind for run in runs.listed_runs(own.plant)) == ["Plan", "Plan", "Schedule", "Schedule"]


def test_the_runs_of_a_release_open_as_reports(own):
    shutil.copytree(Path(__file__).parents[1] / "released/v1", own.plant.runs)
    titles = [report_of(runs.reopened(own.plant, run.name)).title for run in runs.listed_runs(own.plant)]
    assert sorted(titles) == ["Blend evaluation", "Blend plan", "Pareto front", "Schedule", "What-if cases"]


def test_a_review_follows_its_burn_sheet_and_takes_answers(own, tmp_path):
    (tmp_path / "burns.csv").write_text("Date,A (t),B (t)\n01/02/2027,100,300\n01/03/2027,100,300\n")
    own.save()
    own.edit(("burns", "file"), "burns.csv")
    asked = own.start(studies.review(False))
    asked.done.wait()
    day_first, _ = answers_to(asked.faults[0], own.inputs())
    own.edit(day_first.key, day_first.value)
    job = finished(restarted(own), studies.review(False))
    assert ([period.date for period in job.result.periods], own.inputs().edits) == (["2027-02-01", "2027-03-01"], [])
    keeping.keep(job, own.inputs())
    assert runs.reopened(own.plant, job.kept_as).actual_cost == pytest.approx(2 * (100 * 100 + 300 * 60))
    assert not job.is_stale(own.inputs())
    (tmp_path / "burns.csv").write_text("Date,A (t)\n")
    assert job.is_stale(own.inputs())


def test_deliveries_are_edited_in_their_own_form(session, plant):
    path = plant.with_name("deliveries.csv")
    path.write_text("date;coal;tonnes;remark\n2027-01-09;Barito;14000;già\n", encoding="utf-8-sig")
    table, late = (Deliveries.of(session.plant, session.inputs().settings) for _ in range(2))
    table.rows[1][2] = "9"
    table.save(session)
    assert path.read_bytes().decode() == "\ufeffdate;coal;tonnes;remark\r\n2027-01-09;Barito;9;già\r\n"
    assert refusal(late.save, session).code == coalblend.Code.CONFLICT


def test_nothing_outside_the_folder_is_read_or_written(session, plant, tmp_path):
    (tmp_path / "secret.csv").write_text("coal,price\nSecret,1\n")
    plant.with_name("link.csv").symlink_to(tmp_path / "secret.csv")
    assert refusal(session.save, "../out.yaml").code == coalblend.Code.INVALID
    assert refusal(session.plant.keep, "../x.csv", b"").code == coalblend.Code.INVALID
    assert Session(session.workspace, "../plant/scenario.yaml").scenario == "scenario.yaml"
    for name in ("link.csv", "../secret.csv"):
        session.choose_sheet(name)
        reading = read(session.inputs())
        assert ("outside" in reading.report.errors[0], reading.report.coals, reading.sheet) == (True, [], {})
