"""`logpdf` against 400-digit arithmetic, rtdists, and its own integral. The two tables hold computed numbers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad

from lbaflow import logpdf
from lbaflow.errors import InputError

BASE = {"A": 0.5, "B": 0.5, "vc": 2, "ve": 1, "t0": 0.2}


def table_and_ours(name, positive_drift):
    table = pd.read_csv(Path(__file__).parent / "data" / name)
    table = table[table["positive_drift"] == positive_drift]
    assert len(table) > 100
    parameters = {name: table[name] for name in (*BASE, "choices")}
    return table, logpdf(table["rt"], table["correct"], positive_drift=positive_drift, **parameters)


@pytest.mark.parametrize("positive_drift", [False, True])
def test_every_corner_matches_400_digit_arithmetic(positive_drift):
    table, ours = table_and_ours("exact_densities.csv", positive_drift)
    assert (abs(ours - table["logpdf"]) <= 1e-9 * np.maximum(1, abs(table["logpdf"]))).all()


@pytest.mark.parametrize("positive_drift", [False, True])
def test_it_matches_rtdists_whose_errors_are_for_one_named_response(positive_drift):
    table, ours = table_and_ours("rtdists_densities.csv", positive_drift)
    expected = table["density"] * np.where(table["correct"], 1, table["choices"] - 1)
    np.testing.assert_allclose(np.exp(ours), expected, rtol=1e-9, atol=1e-14)


@pytest.mark.parametrize(
    ("rt", "changes", "density"),
    [
        (100, {"A": 10, "B": 90, "t0": 0, "vc": 3}, 2.232210e-4),
        (100, {"A": 10, "B": 90, "t0": 0, "vc": 3, "positive_drift": True}, 1.778724e-4),
        (0.7, {}, 0.719575),
        (0.7, {"positive_drift": True}, 0.672289),
        *((0.7, {"A": A, "B": 1, "positive_drift": True}, 1.32499) for A in (0, 1e-12, 1e-6)),
    ],
)
def test_known_densities(rt, changes, density):
    assert np.exp(logpdf(rt, 1, **BASE | changes)) == pytest.approx(density, rel=4e-6)


def test_no_floor_hides_the_leading_edge():
    assert logpdf(0.23, 1, **BASE, positive_drift=True) == pytest.approx(-107.631, abs=5e-4)


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(
    A=st.floats(0, 2), B=st.floats(0.1, 2), vc=st.floats(-1, 5), ve=st.floats(-2, 3), sv=st.floats(0.5, 2),
    choices=st.sampled_from([2, 6]), positive_drift=st.booleans(), rate=st.sampled_from([0, 0.1]),
)  # fmt: skip
def test_the_density_integrates_to_one_over_its_window(rate, **parameters):
    options = {"t0": 0.2, "rt_window": (0.3, 2.0), "contaminants": {"rate": rate, "rt": (0, 1.2)}, **parameters}
    nodes, weights = np.polynomial.legendre.leggauss(200)
    pieces = [(0.3, 1.2), (1.2, 2.0)]
    mass = sum(
        (high - low) / 2 * np.exp(logpdf((low + high + (high - low) * nodes) / 2, [[0], [1]], **options)) @ weights
        for low, high in pieces
    )
    assert mass.sum() == pytest.approx(1, abs=1e-8)


def test_a_window_that_hardly_any_response_reaches_still_integrates_to_one():
    slow = {**BASE, "B": 12, "rt_window": (0.3, 1.0)}
    assert logpdf(1.0, 1, **BASE | {"B": 12}) < -80
    assert quad(lambda rt: np.exp(logpdf(rt, [0, 1], **slow)).sum(), 0.8, 1.0)[0] == pytest.approx(1, abs=1e-7)


def test_arguments_broadcast():
    rt, gaps = np.array([[0.5], [0.9]]), np.array([0.4, 0.6, 0.8])
    one_by_one = [[logpdf(t, True, **BASE | {"B": gap}) for gap in gaps] for t in rt[:, 0]]
    np.testing.assert_array_equal(logpdf(rt, True, **BASE | {"B": gaps}), one_by_one)
    assert logpdf([], [], **BASE).shape == (0,)


def test_impossible_and_missing_rts():
    np.testing.assert_array_equal(logpdf([0.1, 0.2, -1, np.inf, np.nan], 1, **BASE), [-np.inf] * 4 + [np.nan])
    assert logpdf(0.25, 1, **BASE, rt_window=(0.3, None)) == -np.inf
    assert logpdf(0.1, 0, **BASE, choices=4, contaminants={"rate": 0.1, "rt": (0, 2)}) == pytest.approx(np.log(0.0375))


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"A": -1}, "A must not"), ({"choices": 1}, "choices"), ({"vc": np.nan}, "vc"), ({"B": [1, 2, 3]}, "broadcast")],
)
def test_bad_arguments_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        logpdf([0.5, 0.6], 1, **BASE | changes)
