"""The app, the command, Python, a saved scenario and a report's command agree on random scenarios."""

import json
import random

import pytest
from designs import raw_rows
from driving import drive

from partialpool.core import observations, pool, ranks
from partialpool.core.data.forms import SIZES
from partialpool.core.scenario import storage
from partialpool.core.scenario.options import Destination, passed_to
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.scenario.sheet import Sheet
from partialpool.tui.app.actions import PAGES
from partialpool.tui.output.formats import render

FIELDS = {
    "tau2": "1.5", "mu": "9", "level": "0.8", "estimator": "pm", "prior": "half-cauchy:2", "effects": "yes",
    "threshold": "10,5", "seed": "7", "what_if_tau2": "2", "what_if_sigma2": "3", "n": "4",
    "correlation": "0.02", "have": "6", "budget": "9", "apart": "3", "target": "sd", "tau": "1 2",
}  # fmt: skip


def random_scenario(seed):
    chance = random.Random(seed)
    labels, value, covariates = raw_rows(seed, sizes=(4, 6, 3, 5, 8, 7, 4))
    rows = observations(labels, value * (1 + 3 * (labels < seed % 3)), covariates if seed % 2 else None)
    groups = pool(rows.mean, n=rows.n, se=rows.sd / 2, names=rows.names).groups if seed % 4 == 2 else rows
    fields = {name: text for name, text in FIELDS.items() if chance.random() < 0.5}
    return groups, Scenario(fields | {"datasets": "20", "goal": "0.8"}, Sheet.of(groups))


def reproduced(command_line, command, tmp_path):
    """The JSON of a report's command, with its scenario in a file."""
    words, _, scenario = command_line.removesuffix("END").partition(" <<'END'\n")
    (path := tmp_path / "piped.json").write_text(scenario, "utf-8")
    return command.json(
        words.removeprefix("partialpool ").replace(" - --format markdown", f" {path}").replace(" --plot", "")
    )


def exported(page):
    export = page.for_export()
    return json.loads("".join(render(export.view(), "json"))), export.command()


@pytest.mark.parametrize("seed", range(4))
def test_every_route_gives_the_same_numbers(seed, command, tmp_path):
    groups, scenario = random_scenario(seed)
    screens = {}

    async def script(user):
        for number, name in enumerate(PAGES, 2):
            await user.press(f"f{number}")
            screens[name] = exported(user.app.page)

    drive(script, scenario)
    parts = {"checks": "checks", "priors": "sensitivity", "ranks": "ranks", "why": "why"}
    for name, (record, line) in screens.items():
        again = reproduced(line, command, tmp_path)
        assert (again[parts[name]] if name in parts else again) == record, name

    (saved := tmp_path / "saved.json").write_text(storage.dumps(scenario), "utf-8")
    assert command.json(f"pool {saved}" + " --moments" * ("tau2" in scenario.fields)) == screens["pool"][0]
    fit = pool(groups, **scenario.entries.keywords(*passed_to(Destination.POOL)))
    assert [group["integrated"]["upper"] for group in screens["pool"][0]["groups"]] == pytest.approx(
        fit.integrated.upper
    )
    drawn = ranks(fit, **scenario.entries.keywords("seed")).expected
    assert [group["expected"] for group in screens["ranks"][0]["groups"]] == pytest.approx(drawn)
    if "threshold" in scenario.fields:
        chances = [group["probability_above"] for group in screens["ranks"][0]["groups"]]
        assert chances == pytest.approx(fit.above(10.5).groups)


def test_a_plan_beside_a_half_typed_table(command, tmp_path):
    scenario = Scenario(
        {"what_if_tau2": "1", "what_if_sigma2": "9", "goal": "0.2"}, Sheet((("A", "4", "-"),), SIZES)
    )
    found = []

    async def script(user):
        await user.press("f4")
        found.extend(exported(user.app.page))

    drive(script, scenario)
    assert found[0]["n"] == 36
    assert reproduced(found[1], command, tmp_path) == found[0]
