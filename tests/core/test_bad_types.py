"""Whatever is passed for any argument, the outcome is a result or an InputError."""

import contextlib
import inspect
import io
import math
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from designs import SCHOOLS, SCHOOLS_SE, SIZES

from partialpool import core

FIT = core.pool(SCHOOLS / 5, n=SIZES, sigma2=16)
FRAME = pd.DataFrame({"group": list("aabbcc"), "value": [1, 2, 4, 7, 3, 3.5]})
ODD = [
    None, True, -1, 0.5, 10**400, math.nan, 1j, "", "x", b"x", [], [None], [[1, 2], [3]], ["x"], {}, {"x": 1},
    {1, 2}, object(), str, np.ones((2, 2)), np.float32(0.5), pd.NA, pd.Series([1, "x"]), FRAME,
    pl.DataFrame({"x": [1]}), pl.Series(["x"]), io.StringIO("a"), Path("/"), FIT,
]  # fmt: skip
CALLS = [
    (core.pool, {"means": SCHOOLS, "se": SCHOOLS_SE}),
    (core.pool, {"means": FRAME}),
    (core.read, {"source": FRAME}),
    (core.observations, {"group": "aabbcc", "value": FRAME["value"]}),
    (core.group, {"tau2": 1, "sigma2": 4, "n": 3, "means": 1}),
    (core.plan, {"tau2": 1, "sigma2": 4, "sd": 0.5, "groups": 4}),
    (core.plan, {"icc": 0.1, "total_sd": 4, "cost_group": 1, "cost_observation": 1, "budget": 99}),
    (core.plan_from_pilot, {"fit": FIT, "sd": 0.5}),
    (core.share_budget, {"present": FIT, "budget": 9}),
    (core.coverage, {"like": FIT, "tau": 1, "datasets": 4}),
    (core.coverage, {"se": SCHOOLS_SE, "tau": 1, "datasets": 4}),
    (core.ranks, {"fit": FIT, "draws": 9}),
    (core.check, {"fit": FIT}),
    (core.explain, {"fit": FIT, "name": "1"}),
    (core.prior_sensitivity, {"fit": FIT}),
    (FIT.compare, {"first": "1", "second": "2"}),
    (FIT.above, {"threshold": 1}),
    (FIT.to_frame, {}),
    (FIT.tau.density, {"tau": [1]}),
    (FIT.tau.estimate, {"estimator": "dl"}),
]


@pytest.mark.parametrize(("function", "usual"), CALLS, ids=[call[0].__name__ for call in CALLS])
def test_any_argument(function, usual):
    faults = {}
    for name, parameter in inspect.signature(function).parameters.items():
        for odd in ODD if parameter.kind is not parameter.VAR_KEYWORD else ():
            try:
                with contextlib.suppress(core.InputError):
                    repr(function(**usual | {name: odd}))
            except Exception as error:
                faults.setdefault(name, f"{type(odd).__name__}: {error!r}")
    assert faults == {}
