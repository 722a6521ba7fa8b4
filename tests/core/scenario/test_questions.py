"""One quantity has one value everywhere, and what is typed on Group or Plan leaves the fit alone."""

from dataclasses import replace

import pytest

from partialpool.core import InputError, pool, read
from partialpool.core.data.forms import SIZES
from partialpool.core.scenario.questions.coverage import ask_coverage
from partialpool.core.scenario.questions.group import ask_group
from partialpool.core.scenario.questions.plan import ask_plan
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.scenario.sheet import Sheet

ROWS = (("A", "2", "70"), ("B", "10", "55"), ("C", "100", "49"))
THREE = Scenario({"sigma2": "16"}, Sheet(ROWS, SIZES))


def group_c(scenario, **fields):
    return ask_group(scenario.request(fields | {"name": "C"}))


@pytest.mark.parametrize("field", ["tau2", "what_if_tau2"])
def test_the_centre_is_fitted_at_the_tau_in_use(field):
    effect = group_c(THREE, **{field: "1"}).conditional.effect
    assert effect == pytest.approx([-2.95], abs=0.005)
    assert effect == pytest.approx(
        pool([70, 55, 49], n=[2, 10, 100], sigma2=16, tau2=1, effects=True).known.estimate[2]
    )


@pytest.mark.parametrize("fields", [{}, {"mu": "50"}, {"tau2": "9"}, {"tau2": "9", "mu": "50"}])
def test_the_group_screen_gives_pools_effect(fields, data):
    sheet = Sheet.of(read(data / "sleepstudy.csv", covariates="Days"))
    sheet = replace(sheet, rows=tuple((*row[:-1], str(k)) for k, row in enumerate(sheet.rows)))
    answer = ask_group(Scenario(fields, sheet).request({"name": "310"}))
    effects = Scenario(fields | {"effects": "yes"}, sheet).fit()
    assert answer.conditional.effect == pytest.approx((effects.known or effects.plugin).estimate[2])
    assert answer.record()["theta"]["integrated"] == Scenario(fields, sheet).fit().integrated.at(2).record()


def test_a_what_if_leaves_the_fit_alone():
    what_if = THREE.with_field("what_if_sigma2", "1").with_field("what_if_tau2", "2")
    assert what_if.fit() is THREE.fit()
    assert group_c(what_if).conditional.raw_variance == [0.01]
    assert ask_plan(what_if.request({"target": "variance", "goal": "0.4"})).plan.n == 2


def test_a_typed_size_keeps_the_mean_and_the_centre():
    typed, plain = group_c(THREE, n="5"), group_c(THREE)
    assert typed.conditional.residual == plain.conditional.residual
    assert typed.conditional.raw_variance == pytest.approx([16 / 5])


def test_a_list_field_does_not_guess_at_one_comma():
    with pytest.raises(InputError, match=r"could be one number or two; type 0\.5 or 0 5"):
        ask_coverage(THREE.request({"tau": "0,5"}))
