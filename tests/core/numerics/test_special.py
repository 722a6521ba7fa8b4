import numpy as np
import pytest
from scipy import special, stats

from partialpool.core.numerics.special import digamma, gamma_tail, inverse_trigamma, trigamma

X = np.geomspace(0.05, 1e5, 50)


def test_polygammas():
    assert digamma(X) == pytest.approx(special.digamma(X), abs=1e-10)
    assert trigamma(X) == pytest.approx(special.polygamma(1, X), rel=1e-9)
    assert inverse_trigamma(trigamma(X)) == pytest.approx(X, rel=1e-8)


@pytest.mark.parametrize("shape", [0.3, 4, 900, 5e4])
def test_the_gamma_tail(shape):
    x = np.array([0, *stats.gamma.ppf([1e-6, 0.3, 0.95, 1 - 1e-6], shape), 1e300])
    assert gamma_tail(shape, x) == pytest.approx(special.gammaincc(shape, x), abs=1e-9)
