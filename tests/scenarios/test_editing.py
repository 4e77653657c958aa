"""Editing a scenario as its file has it, and writing the edits back."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coalblend
from fuels.errors import Faults
from scenarios.files.document import draft_document
from scenarios.files.editing import Editor, rebased, value_at
from scenarios.files.rewriting import rewritten
from scenarios.files.yaml_text import parse_yaml

AWKWARD = """\
# top
a: &shared # on a
  b: 007 # on b
  # before c
  c: {d: 1, e: [1, 2], # within
      f: "x # no comment"}
  g:
g: *shared
h:
- {a: 1}
- b: 2 # in a list
  c: 3
i:
  <<: *shared
  a: |
    text
# bottom"""
NAMES = st.sampled_from([*"abcdefghi", "007", "a: b", "煤 #1"])
TEXTS = st.sampled_from(["+20%", "true", "1", "a, b", "it's", '"', "- x", "a\nb", "*x", "7.9 GJ/MWh", " a"])
VALUES = st.recursive(
    st.none() | st.integers(-5, 5) | TEXTS,
    lambda own: st.lists(own, max_size=3) | st.dictionaries(NAMES, own, max_size=3),
    max_leaves=6,
)


def data_of(text):
    return parse_yaml(text, "", Faults())[0]


def changed(data, path, value):
    """Ellipsis removes the key."""
    data = dict(data) if isinstance(data, dict) else {}
    data[path[0]] = changed(data.get(path[0]), path[1:], value) if path[1:] else value
    return {key: own for key, own in data.items() if own is not ...}


@settings(max_examples=60)
@given(st.lists(st.tuples(st.lists(NAMES, min_size=1, max_size=3), VALUES | st.just(...)), max_size=3))
def test_any_change_is_written_with_every_comment(changes):
    data = data_of(AWKWARD)
    for path, value in changes:
        data = changed(data, path, value)
    text = rewritten(AWKWARD, data)
    assert data_of(text) == data
    for comment in ("top", "on a", "on b", "before c", "within", "in a list", "bottom"):
        assert len(re.findall(f"# {comment}$", text, re.M)) == 1
    assert data_of(rewritten("", data)) == data


def test_only_the_changed_lines_differ(plant):
    text = plant.read_text().replace("\n", "\r\n")
    data = changed(changed(data_of(text), ["heat"], 9), ["limits", "ht", "max"], 1400)
    expected = text.replace("heat: 120000 #", "heat: 9 #").replace("{min: 1250}", "{min: 1250, max: 1400}")
    assert rewritten(text, changed(data, ["boiler", "auxiliary"], ...)) == expected.replace("  auxiliary: 6%\r\n", "")


@pytest.mark.parametrize(
    ("before", "case", "key", "value", "after"),
    [
        ("Limits: {S: {Max: 1}}", None, "limits sulfur max", 2, "Limits: {S: {Max: 2}}"),
        ("heat: 5", None, "heat amount", 6, "heat: 6"),
        ("heat: 5 MWh", None, "heat heat_rate", 9, "heat: {amount: 5 MWh, heat_rate: 9}"),
        ("blend: {step: 5}", None, "blend parts", 3, "blend: {parts: 3}"),
        ("limits: {ash: {max: 1}}", None, "limits ash max", None, "{}"),
        ("models: {sox: {file: m.json, inputs: [ash], removal: 9}}", None, "models sox use", "sulfur-balance", "models: {sox: {use: sulfur-balance}}"),
        ("schedule: {contracts: {A: {min: 1}}}", None, "schedule contracts A 1 max", 2, "schedule: {contracts: {A: [{min: 1}, {max: 2}]}}"),
        ("schedule: {ageing: {A: 1%/month}}", None, "schedule ageing A since", "today", "schedule: {ageing: {A: {rate: 1%/month, since: today}}}"),
        ("coals: [a.csv, b.csv]", None, "coals 1 sheet", "May", "coals: [a.csv, {file: b.csv, sheet: May}]"),
        ("heat: 5\ncases: {x: }", "x", "heat amount", None, "heat: 5\ncases: {x: {heat: {amount: null}}}"),
        ("schedule: {reserve: 9}\ncases: {x: }", "x", "schedule reserve A", 1, "schedule: {reserve: 9}\ncases: {x: {schedule: {reserve: {total: 9, A: 1}}}}"),
        ("blend: {apart: [[A, B]]}\ncases: {x: }", "x", "blend apart 0", None, "blend: {apart: [[A, B]]}\ncases: {x: {blend: {apart: null}}}"),
        ("extends: scenario.yaml", None, "limits nox", None, "extends: scenario.yaml\nlimits: {nox: null}"),
        ("extends: scenario.yaml", "tighter-permit", "confidence", 0.8, "extends: scenario.yaml\ncases: {tighter-permit: {limits: {sox: {max: 350}}, confidence: 0.8}}"),
    ],
)  # fmt: skip
def test_an_edit_follows_the_files_own_spelling(plant, before, case, key, value, after):
    path, key = plant.with_name("own.yaml"), tuple(int(own) if own.isdigit() else own for own in key.split())
    written = Editor(data_of(before), path, case).with_value(key, value)
    assert written == data_of(after)
    assert value_at(draft_document(written, path).layered(case), key) == value


def test_edits_stand_on_what_another_program_changed():
    start = {"heat": 1, "limits": {"ash": 1, "gcv": 1}, "gone": 1}
    mine = {"heat": 2, "limits": {"ash": 2, "gcv": 1}, "gone": 1}
    theirs = {"heat": 3, "limits": {"ash": 1, "gcv": 3}, "new": 3}
    assert rebased(start, mine, theirs) == {"heat": 2, "limits": {"ash": 2, "gcv": 3}, "new": 3}


def test_saving_over_the_scenario_changes_only_the_chosen_case(plant):
    text = plant.read_text()
    coalblend.save_scenario(plant, plant, overwrite=True, case="Tighter-Permit", set={"limits.sox.max": 340})
    assert plant.read_text() == text.replace("{max: 350}", "{max: 340}")
    copy = coalblend.save_scenario(plant, plant.with_name("copy.yaml"))
    assert sorted(re.findall("#.*", copy.read_text())) == sorted(re.findall("#.*", text))
