import math

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import norm
from synthetic_fits import scattered_fits, simulated_design

from lbaflow.analysis.evidence import odds_category
from lbaflow.analysis.odds import compare_groups, odds_larger


def autocorrelated(rng, rho=0.55):
    """4 x 500 standard normal draws; at the default, about 600 of them effective."""
    return lfilter([math.sqrt(1 - rho**2)], [1, -rho], rng.standard_normal((4, 600)))[:, 100:]


def test_independent_odds_count_every_pair_of_draws():
    rng = np.random.default_rng(1)
    first, second = rng.normal(1, 1, (4, 50)), rng.normal(0, 2, (4, 70))
    x = (first.reshape(-1, 1) > second.reshape(1, -1)).mean()
    assert odds_larger(first, second, independent=True).log_odds == pytest.approx(math.log(x / (1 - x)))


def test_dependent_odds_keep_draws_paired():
    rng = np.random.default_rng(1)
    common = rng.normal(0, 10, (4, 200))
    first, second = common + rng.normal(1, 1, common.shape), common
    x = (first > second).mean()
    assert odds_larger(first, second, independent=False).log_odds == pytest.approx(math.log(x / (1 - x)))


@pytest.mark.parametrize(
    ("independent", "z", "width", "rho"),
    [(True, 0.5, 1, 0.55), (True, 1, 1, 0.9), (True, 3, 1, 0.55), (True, 3.5, 0.3, 0.55), (False, 1, 1, 0.9)],
)
def test_stated_error_is_the_size_of_the_real_one(independent, z, width, rho):
    rng = np.random.default_rng(2)
    runs = [
        odds_larger(
            autocorrelated(rng, rho) + z * math.hypot(1, width),
            width * autocorrelated(rng, rho),
            independent=independent,
        )
        for _ in range(200)
    ]
    assert np.mean([run.is_bound for run in runs]) < 0.02
    misses = np.array([(run.log_odds - norm.logcdf(z) + norm.logcdf(-z)) / run.mcse for run in runs])
    assert 0.7 < np.sqrt(np.mean(misses**2)) < 1.25


@pytest.mark.parametrize("independent", [True, False])
def test_odds_beyond_the_draws_are_a_finite_bound(independent):
    rng = np.random.default_rng(3)
    first, second = autocorrelated(rng) + 1e6, autocorrelated(rng)
    odds = odds_larger(first, second, independent=independent)
    assert odds.is_bound
    assert math.log(100) < odds.log_odds < 2 * math.log(first.size)
    assert odds_larger(second, first, independent=independent).log_odds == -odds.log_odds


@pytest.mark.parametrize("independent", [True, False])
@pytest.mark.parametrize("values", [(1, 0), (1, 1)])
def test_chains_that_never_moved_give_finite_odds(independent, values):
    first, second = (np.full((3, 4), float(value)) for value in values)
    assert np.isfinite(odds_larger(first, second, independent=independent)).all()


def test_odds_are_positive_when_the_later_group_is_larger_and_flip_with_the_order():
    fits = scattered_fits(simulated_design(groups=("a", "b")))
    rows, swapped = compare_groups(fits, "mean"), compare_groups(fits[::-1], "mean")
    assert [row.parameter for row in rows] == ["A", "B", "vc", "ve", "t0", "caution", "sensitivity"]
    assert all(row.comparison == "b - a" and row.log_odds > 0 and row.difference > 0 for row in rows)
    assert [-row.log_odds for row in swapped] == [row.log_odds for row in rows]


def test_what_groups_share_is_not_compared():
    fits = scattered_fits(simulated_design(groups=("a", "b", "c"), group_sd="shared", by_group=("B",)))
    compared = {(row.comparison, row.parameter) for row in compare_groups(fits, "mean")}
    assert compared == {(pair, name) for pair in ("b - a", "c - a", "c - b") for name in ("B", "caution")}


def test_categories_start_at_3_10_30_and_100_in_either_direction():
    words = [odds_category(math.log(odds)) for odds in (2.9, 3.1, 11, 1 / 31, 101)]
    assert words == ["inconclusive", "positive", "substantial", "strong", "decisive"]
