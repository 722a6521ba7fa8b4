import numpy as np
import pytest
from designs import SCHOOLS, SCHOOLS_SE
from scipy import signal

from partialpool.core import check, observations, pool

GROUP = np.repeat(np.arange(12), 20)


def alarms(noise, effects=0, **options):
    value = np.random.default_rng(7).normal(size=12)[GROUP] + effects + noise
    fit = pool(observations(GROUP, value), **options)
    found = {finding.code: finding.text for finding in check(fit).findings if finding.alarm}
    assert found.items() <= set(fit.notes), "a failed check comes with the result"
    assert len(found) == len(fit._pooling.alarms)
    return found


def test_each_fault_raises_its_own_alarm():
    noise = np.random.default_rng(1).normal(size=GROUP.size)
    assert not alarms(noise)
    assert list(alarms(noise, 12 * (GROUP == 3))) == ["outlying-group"]
    assert "unequal-variances" in alarms(noise * (1 + 2 * (GROUP < 6)), equal_sd=True)
    assert not alarms(noise * (1 + 2 * (GROUP < 6))), "the default model allows for it"
    assert "too narrow" in alarms(signal.lfilter([1], [1, -0.6], noise))["serial-correlation"]
    assert "line 46 (2)" in alarms(noise + 8 * (np.arange(noise.size) == 45))["outlying-observation"]


def test_good_data_stay_quiet():
    random = np.random.default_rng(2)
    assert sum(bool(alarms(random.normal(size=GROUP.size))) for _ in range(100)) <= 9


def test_heterogeneity_figures():
    w = SCHOOLS_SE**-2
    result = check(pool(3 * SCHOOLS, se=SCHOOLS_SE))
    q = 9 * w @ (SCHOOLS - np.average(SCHOOLS, weights=w)) ** 2
    assert (result.q, result.i_squared) == pytest.approx((q, 1 - 7 / q))
