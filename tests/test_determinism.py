"""One seed gives one result, whichever process compiled the code."""

import os
import platform
import sys

import numpy as np
import pytest
from numpy.polynomial import chebyshev
from scipy.special import erfcx
from workflows import ROOT, run

from lbaflow.simd import polynomials


def mills_remainder(x):
    y = x + 0.125
    return ((np.sqrt(np.pi / 2) * erfcx((1 / y - 4) / np.sqrt(2)) / y - 1) / y - 4) / y


def log_series(x):
    ratio = np.sqrt(x + polynomials.SQUARE_RADIUS)
    return 2 * np.arctanh(ratio) / ratio


@pytest.mark.parametrize(
    ("stored", "function", "radius", "weight"),
    [
        (polynomials.EXPM1_OVER_X, lambda x: np.expm1(x) / x, np.log(2) / 2, np.cosh),
        (polynomials.LOG_SERIES, log_series, polynomials.SQUARE_RADIUS, np.cosh),
        (polynomials.MILLS_REMAINDER, mills_remainder, 0.125, lambda x: (x + 0.125) ** 2),
    ],
)
def test_the_stored_polynomials_are_the_least_squares_ones(stored, function, radius, weight):
    nodes = chebyshev.chebpts1(400)
    x = radius * nodes
    for powers in stored:
        fitted = chebyshev.chebfit(nodes, function(x), len(powers) - 1, w=weight(x))
        difference = np.polynomial.polynomial.polyval(x, powers) - chebyshev.chebval(nodes, fitted)
        assert np.abs(difference * weight(x)).max() < 1e-13


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names OpenBLAS kernels of x86")
def test_a_warm_cache_gives_what_a_cold_one_does_whoever_filled_it(tmp_path):
    code = "import lbaflow, numpy; rt = numpy.linspace(0.3, 3, 500)\n"
    code += "print(lbaflow.logpdf(rt, 1, A=0.5, B=0.5, vc=2, ve=1, t0=0.2).tolist())"

    def densities(cache, blas):
        settings = {"NUMBA_CACHE_DIR": str(tmp_path / cache), "OPENBLAS_CORETYPE": blas}
        return run([sys.executable, "-c", code], env={**os.environ, "PYTHONPATH": str(ROOT / "scripts"), **settings})

    densities("filled by another", "Nehalem")
    assert densities("filled by another", "Haswell") == densities("cold", "Haswell")
