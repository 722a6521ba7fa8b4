"""Groups within parents, against dense matrices, metafor and lme4."""

import io

import numpy as np
import pandas as pd
import pytest
from dense_nested import DenseNested
from scipy import stats

from partialpool.core import (
    InputError,
    check,
    coverage,
    explain,
    plan_from_pilot,
    pool,
    prior_sensitivity,
    ranks,
    read,
)
from partialpool.core.scenario import storage
from partialpool.core.scenario.scenario import as_scenario


def random_design(seed):
    random = np.random.default_rng(seed)
    sizes = np.append(random.integers(1, 5, random.integers(5, 8)), 3)
    parent = random.permutation(np.arange(sizes.size).repeat(sizes))
    parent = pd.factorize(parent)[0]
    tau, tau_parent = random.choice([0, 0.5, 3], 2)
    return (
        random,
        parent,
        random.normal(0, tau_parent, sizes.size)[parent] + random.normal(0, tau, parent.size),
    )


def errors(fit, dense, x, parent):
    """`x` has each group's covariates, about their average."""
    x, centre = np.column_stack([np.ones(parent.size), *x]), np.eye(1 + len(x))[0]
    sibling = next(j for j in range(1, parent.size) if parent[j] in parent[:j])
    pairs = [(0, parent.size - 1), (sibling, int((parent == parent[sibling]).argmax()))]
    return [
        *(
            dense.error(fit.integrated.at(j), x[j], [(j, 1)], [(parent[j], 1)])
            for j in range(0, parent.size, 3)
        ),
        dense.error(fit.parents.integrated.at(1), x[parent == 1].mean(axis=0), parents=[(1, 1)]),
        dense.error(fit.mu.integrated, centre),
        dense.error(fit.new_group.integrated, centre, new=True),
        *(
            dense.error(
                fit.compare(fit.names[i], fit.names[j]).difference.integrated,
                x[i] - x[j],
                [(i, 1), (j, -1)],
                [(parent[i], 1), (parent[j], -1)],
            )
            for i, j in pairs
        ),
    ]


PRIORS = {
    "flat": lambda tau: 0 * tau,
    "half-normal:1": lambda tau: -(tau**2) / 2,
    "half-cauchy:0.5": lambda tau: -np.log1p(4 * tau**2),
    "flat-variance": np.log,
}


@pytest.mark.parametrize(("seed", "prior"), list(enumerate([*PRIORS] * 2)))
def test_known_errors_agree_with_dense_matrices(seed, prior):
    random, parent, truth = random_design(seed)
    se, x = random.lognormal(0, 0.6, parent.size), random.normal(size=(int(seed % 3 == 1), parent.size))
    y, x = random.normal(truth + x.sum(axis=0), se), x - x.mean(axis=1, keepdims=True)
    fit = pool(y, se=se, parent=parent, covariates={"x": x[0]} if len(x) else None, prior=prior)
    dense = DenseNested(y, x, np.arange(y.size), parent, se**2, PRIORS[prior])
    assert max(errors(fit, dense, x, parent)) < 1e-4
    assert (fit.tau.mean, fit.tau_parent.mean) == pytest.approx(
        (dense.mass @ dense.r, dense.mass @ dense.q), rel=1e-3
    )


@pytest.mark.parametrize("seed", range(3))
def test_raw_rows_with_a_covariate_agree_with_dense_matrices(seed):
    random, parent, truth = random_design(seed)
    group = np.arange(parent.size).repeat(random.integers(1, 4, parent.size))
    x = random.normal(size=group.size)
    y = random.normal(truth[group] + x)
    rows = pd.DataFrame({"p": parent[group], "group": group, "value": y, "x": x})
    fit = pool(rows, parent="p", covariates="x", equal_sd=True)
    dense = DenseNested(y, [x - fit.groups.covariates["x"].mean()], group, parent[group])
    assert max(errors(fit, dense, [0 * truth], parent)) < 1e-4
    for tau, of_parents in ((fit.tau, False), (fit.tau_parent, True)):
        below = [dense.tau_below(each, of_parents=of_parents) for each in (tau.median, tau.upper)]
        assert below == pytest.approx([0.5, 0.975], abs=2e-3)


@pytest.fixture
def districts(data):
    return read(data / "districts.csv", columns="parent=district,group=school")


def test_the_plugin_is_rma_mvs(districts):
    fit = pool(districts)
    assert (fit.tau_parent.plugin, fit.tau.plugin, fit.mu.plugin.lower) == pytest.approx(
        (0.255072, 0.180932, 0.018987), abs=2e-6
    )
    assert (fit.tau_parent.estimate("ml"), fit.tau.estimate("ml")) == pytest.approx(
        (0.240288, 0.181286), abs=2e-5
    )


def test_the_plugin_is_lmers(data):
    fit = pool(data / "pastes.csv", columns="parent=batch,group=cask,value=strength")
    assert (fit.tau_parent.plugin, fit.tau.plugin, fit.sigma2) == pytest.approx(
        (1.287365, 2.904078, 0.678), abs=2e-5
    )
    assert (fit.tau_parent.estimate("ml"), fit.tau.estimate("ml")) == pytest.approx(
        (1.095070, 2.904069), abs=1e-3
    )
    assert fit.names[:4] == ["A/a", "A/b", "A/c", "B/a"]
    assert fit.to_frame("pandas").loc[3, ["parent", "name"]].tolist() == ["B", "a"]


def test_a_group_with_no_data_gets_its_own_parents_interval():
    means, parent = [1, 2, 8, 9, 4, 6, 5, 3, None, None], "aabbccddbe"
    fit = pool(means, se=[1] * 8 + [None] * 2, parent=list(parent), tau2=0.5)
    assert fit.known.estimate[8] == pytest.approx(fit.parents.known.estimate[1])
    assert fit.known.sd[8] ** 2 == pytest.approx(fit.parents.known.sd[1] ** 2 + 0.5)
    assert fit.integrated.at(9).parts() == pytest.approx(fit.new_group.integrated.parts())


@pytest.mark.parametrize(
    ("parent", "words"), [("aaabbb", "2 parents are too few"), ("abcdef", "No parent has two")]
)
def test_too_few_parents(parent, words):
    given = {"means": [1, 2, 8, 9, 4, 6], "se": [1] * 6, "parent": list(parent)}
    fit = pool(**given)
    assert (fit.notes[0].code, words in fit.notes[0].text) == ("too-few-groups", True)
    assert fit.integrated.lower == pytest.approx(fit.raw.lower)
    assert np.isfinite(pool(**given, prior="half-normal:3").mu.integrated.width)


def test_what_follows_a_fit(districts):
    fit = pool(districts)
    posterior, targets = fit._pooling.model.posterior("integrated"), fit._pooling.model.targets
    drawn = posterior.draw(targets, 40_000, np.random.default_rng(0))
    assert drawn.std(axis=0) == pytest.approx(fit.integrated.sd, rel=0.03)
    assert (drawn[:, 0] - drawn[:, 1]).std() == pytest.approx(
        fit.compare("11/1", "11/2").difference.integrated.sd, rel=0.03
    )
    assert fit.above(0.2).groups == pytest.approx((drawn > 0.2).mean(axis=0), abs=0.01)
    assert ranks(fit).expected == pytest.approx(stats.rankdata(-drawn, axis=1).mean(axis=0), abs=0.6)
    assert sum(fit.variance_parts) == pytest.approx(fit.integrated.sd**2)
    assert explain(fit, "11/1").integrated.sd == pytest.approx(fit.integrated.sd[0])
    assert "prior" in prior_sensitivity(fit).verdict
    methods = coverage(fit, tau=[0.2], datasets=40).runs[0].methods
    assert all(0.92 < methods[name].coverage < 0.98 for name in ("known", "integrated"))
    effects = pool(districts, effects=True)
    theta = (
        fit.mu.integrated.estimate + effects.parents.integrated.estimate[0] + effects.integrated.estimate[0]
    )
    assert theta == pytest.approx(fit.integrated.estimate[0], abs=1e-5)


def test_an_outlier_is_found_and_set_apart(data):
    table = pd.read_csv(data / "districts.csv")
    table.loc[20, "yi"] = 3
    fit, apart = (pool(table, parent="district", apart=each) for each in ((), "21"))
    assert [finding.groups for finding in check(fit).findings if finding.alarm] == [("21",)]
    rest = pool(table.drop(20), parent="district")
    assert apart.integrated.upper == pytest.approx(np.insert(rest.integrated.upper, 20, apart.raw.upper[20]))


def test_what_does_not_apply_is_refused(districts):
    with pytest.raises(InputError, match="one level"):
        pool(events=[1, 2, 3, 4], n=[9] * 4, parent=list("aabb"))
    with pytest.raises(InputError, match="one level"):
        plan_from_pilot(pool(districts), sd=0.1, sigma2=1)
    with pytest.raises(InputError, match="reml or ml"):
        pool(districts, estimator="dl")
    with pytest.raises(InputError, match="group '2': the parent is missing"):
        pool([1, 2, 3], se=[1] * 3, parent=["a", None, "b"])


def table_with(header, cells, spread):
    random = np.random.default_rng(1)
    means = random.normal(random.normal(0, spread, 6).repeat(5))
    lines = (f"g{j},{means[j]},1,{cells[j // 5]}\n" for j in range(30))
    return io.BytesIO(f"name,mean,se,{header}\n{''.join(lines)}".encode())


@pytest.mark.parametrize(
    ("header", "cells", "spread", "asked"),
    [
        ("batch", "abcdef", 0, True),
        ("region", "abcdef", 0, False),
        ("region", "abcdef", 3, True),
        ("year", range(2001, 2007), 3, False),
    ],
)
def test_a_column_that_gathers_the_groups_is_asked_about(header, cells, spread, asked):
    if asked:
        with pytest.raises(InputError, match=f"parent={header}"):
            read(table_with(header, cells, spread))
    assert len(read(table_with(header, cells, spread), columns="parent=" if asked else None)) == 30


def test_names_that_repeat_and_raw_rows_are_offered_a_parent():
    with pytest.raises(InputError, match=r"repeats.*\n.*parent=study"):
        read(io.BytesIO(b"study,yi,vi\nA,1,1\nA,2,1\nB,3,1\n"))
    rows = "".join(f"s{k // 4},c{k // 2},{k % 3}\n" for k in range(12))
    with pytest.raises(
        InputError, match=r"could be the group\n.*(parent=school,group=class|group=class,parent=school)"
    ):
        read(io.BytesIO(f"school,class,score\n{rows}".encode()))


def test_a_scenario_keeps_its_parents(districts):
    scenario = storage.loads(storage.dumps(as_scenario(districts)).encode())
    assert scenario.fit().names == scenario.sheet.names == districts.names
    assert scenario.fit().integrated.lower == pytest.approx(pool(districts).integrated.lower)


def test_by_keeps_each_segments_parents(command, tmp_path, data):
    table = pd.read_csv(data / "districts.csv")
    pd.concat([table.assign(half="x"), table.assign(half="y")]).to_csv(tmp_path / "both.csv", index=False)
    found = command.json(f"pool {tmp_path}/both.csv --by half --columns parent=district")["segments"]
    assert [each["tau_parent"]["plugin"] for each in found] == pytest.approx([0.255072] * 2, abs=1e-5)
