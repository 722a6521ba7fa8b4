"""pandas' Series, as notebooks pass them."""

import numpy as np
import pandas as pd
import pytest

from partialpool.core import InputError, group, observations, pool

MEANS = pd.Series([1.0, 5, 2, 9], index=list("abcd"))
SE = pd.Series([1.0, 2, 3, 4], index=list("abcd"))


def test_series_are_paired_by_label_and_keep_them():
    fit = pool(MEANS, se=SE[::-1], df=SE[::-1] + 2, covariates=pd.DataFrame({"x": SE[::-1] ** 2}))
    plain = pool(MEANS.tolist(), se=SE.tolist(), df=[3, 4, 5, 6], covariates={"x": [1, 4, 9, 16]})
    assert fit.names == list("abcd")
    assert fit.integrated.upper == pytest.approx(plain.integrated.upper)
    assert pool(MEANS.reset_index(drop=True), se=1).names == list("1234")
    assert observations(pd.Series(list("xxyy"), list("dcba")), MEANS).mean.tolist() == [3, 5.5]
    assert group(tau2=1, sigma2=1, n=SE, means=MEANS[::-1]).residual.tolist() == MEANS.tolist()


def test_labels_that_do_not_match_are_refused():
    with pytest.raises(InputError, match=r"se: its labels cannot be paired with those of mean \('d', 'e'\)"):
        pool(MEANS, se=SE.rename({"d": "e"}))


@pytest.mark.parametrize("kind", [pd.Categorical, lambda codes: pd.Series(codes, dtype="category")])
def test_an_integer_categorical_is_a_category(kind):
    rows = observations("aabbcc", [1, 2, None, 4, 6, 5], {"site": kind([1, 2, 3, 3, 1, 2])})
    assert list(rows.covariates) == ["site=2", "site=3"]
    assert list(pool([1, 2, 3, 5], se=1, covariates={"site": kind([1, 2, 3, 3])}).coefficients)[1:] == [
        "site=2",
        "site=3",
    ]


@pytest.mark.parametrize(
    "times",
    [
        pd.Series(pd.to_timedelta([1, None], "s")),
        pd.Series(pd.to_datetime(["2020-01-01", None])),
        pd.Series(pd.to_datetime(["2020-01-01", None], utc=True)),
        [np.datetime64("2020-01-01"), None],
    ],
)
def test_dates_and_durations_are_refused(times):
    with pytest.raises(InputError, match="value: must be numbers"):
        observations("aa", times)


def test_every_kind_of_missing_value_is_missing():
    assert observations("aaaa", [1, pd.NaT, pd.NA, 3]).mean == [2]
    assert observations("aaa", pd.Series([1, None, 3], dtype="Int64")).n == [2]
    with pytest.raises(InputError, match="row 2: the group's name is missing"):
        observations(["a", pd.NA], [1, 2])
