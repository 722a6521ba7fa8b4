import json

import pytest
from designs import raw_rows

from partialpool.core import InputError, check, observations, pool
from partialpool.core.data.forms import FORMS
from partialpool.core.scenario import storage
from partialpool.core.scenario.questions.group import ask_group
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.scenario.sheet import Sheet


def version_1(fields, *rows):
    return storage.loads(json.dumps({"partialpool": 1, "fields": fields, "rows": rows}).encode())


def test_a_version_1_file_opens_whole(data):
    stored = (data / "scenario_v1.json").read_bytes()
    old, scenario = json.loads(stored), storage.loads(stored)
    assert scenario.fit().integrated.lower == pytest.approx(
        pool(observations(*raw_rows()), prior="half-normal:3").integrated.lower
    )
    new = json.loads(storage.dumps(scenario))
    assert new["partialpool"] == storage.VERSION
    assert [row[:5] + row[6:] for row in new["rows"]] == old["rows"]
    assert (new["fields"], new["residuals"]) == (old["fields"] | {"target": "reliability"}, old["residuals"])
    assert (new["covariates"], new["within"]["factor"]) == (old["columns"][5:], old["within"])


def test_version_1_standard_errors_stay_known_beside_a_size():
    rows = (
        ["A", "3", "1", "2", ""],
        ["B", "3", "9", "1", ""],
        ["C", "4", "4", "", ""],
        ["D", "", "0", "3", ""],
    )
    fit = version_1({"sigma2": "16"}, *rows).fit()
    assert fit.integrated.lower == pytest.approx(pool([1, 9, 4, 0], se=[2, 1, 2, 3]).integrated.lower)
    assert version_1({"own_sd": "yes"}, *rows[:2]).fit().se.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("fields", "effect"),
    [
        ({"tau2": "4", "sigma2": "8", "values": "11,13", "mu": "10"}, 1),
        ({"tau2": "4", "sigma2": "8", "n": "2", "means": "6"}, 3),
        ({"tau2": "4", "n": "2", "means": "6"}, 6 * 4 / (4 + 9 / 2)),
    ],
)
def test_version_1_group_calculations_keep_their_answer(fields, effect):
    scenario = version_1(
        fields, *([name, "5", mean, "", "3"] for name, mean in zip("ABC", "159", strict=True))
    )
    assert ask_group(scenario.request()).conditional.effect == pytest.approx([effect])


@pytest.mark.parametrize("form", FORMS.values(), ids=list(FORMS))
def test_every_form_is_saved_as_typed(form):
    rows = tuple((name, *(f"{k},5" for k in range(len(form.columns))), "7") for name in "ab")
    restored = storage.loads(storage.dumps(Scenario({}, Sheet(rows, form, ("n",)))).encode()).sheet
    assert (restored.rows, restored.form, restored.covariates) == (rows, form, ("n",))


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ('{"partialpool": 2, "form": "sizes", "columns": ["name", "se"]}', '"columns" must be among'),
        ('{"partialpool": 2, "form": "sizes", "columns": ["name"], "rows": [["a"], []]}', "row 2"),
        ('{"partialpool": 2, "form": "sizes", "feilds": {}}', "unknown field `feilds`"),
        ('{"partialpool": 1, "rows": [[null]]}', r"rows\[0\]\[0\]"),
        ('{"partialpool": 4}', "upgrade partialpool"),
        ('{"partialpool": 1', "not valid JSON"),
    ],
)
def test_a_faulty_scenario_is_refused_by_place(stored, message):
    with pytest.raises(InputError, match=message):
        storage.loads(stored.encode())


def test_a_field_that_no_option_has_is_named():
    assert "'sigma'" in version_1({"sigma": "4"}, ["A", "", "1", "1", ""]).fit().notes[-1].text


def test_raw_rows_keep_their_fit_and_checks_through_a_save():
    groups = observations(*raw_rows())
    restored = storage.loads(storage.dumps(Scenario(sheet=Sheet.of(groups))).encode()).fit()
    assert restored.integrated.upper == pytest.approx(pool(groups).integrated.upper, abs=1e-12)
    assert check(restored).findings == check(pool(groups)).findings


def test_half_typed_text_is_kept():
    scenario = Scenario({"tau2": "1e"}, Sheet((('a"\x1b🙂\\ud800', "", "-", "", "", ""),)))
    restored = storage.loads(storage.dumps(scenario).encode())
    assert version_1({}, ["\ud800🙂", "", "", "", ""]).sheet.name(0) == "\\ud800🙂"
    assert (restored.fields, restored.sheet.rows) == (scenario.fields, scenario.sheet.rows)


@pytest.mark.parametrize(
    ("stored", "target", "goal"),
    [
        ({"goal": "0.9"}, "reliability", "0.9"),
        ({"target": "sd"}, "sd", "0.8"),
        ({"target": "sd", "goal": "2"}, "sd", "2"),
    ],
)
def test_a_version_2_plan_keeps_its_target(stored, target, goal):
    scenario = storage.loads(json.dumps({"partialpool": 2, "form": "means", "fields": stored}).encode())
    assert (scenario.entries.text("target"), scenario.entries.text("goal")) == (target, goal)


@pytest.mark.parametrize(
    ("name", "upper"),
    [
        ("rows", [2.562558, 6.592424, 2.962706, 7.428829, 3.608469]),
        ("counts", [0.079853, 0.164334, 0.112012, 0.073555]),
        ("ratios", [1.09954, 1.563038, 3.102971, 1.25]),
        ("arms", [-0.002328, 1.109144, -0.330252]),
    ],
)
def test_a_version_2_file_opens_whole(name, upper, data):
    saved = (data / "version_2" / f"{name}.json").read_bytes()
    scenario, stored = storage.loads(saved), json.loads(saved)
    assert stored["partialpool"] == 2
    assert list(map(list, scenario.sheet.rows)) == stored["rows"]
    assert stored["fields"].items() <= scenario.fields.items()
    assert scenario.fit().plugin.upper == pytest.approx(upper, abs=1e-5)
