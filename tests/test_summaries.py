from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.stats
from arviz_stats.base import array_stats
from synthetic_fits import scattered_fit, scattered_fits, simulated_design, true_values

from lbaflow.analysis.contrasts import contrasts, group_estimates
from lbaflow.analysis.intervals import hdi
from lbaflow.analysis.measures import measures
from lbaflow.analysis.plot_data import prior_density
from lbaflow.analysis.predictive import compare, predictive_checks
from lbaflow.analysis.summary import multivariate_psrf, summarise
from lbaflow.settings import Prior

FACTORS = {"size": ("8", "12"), "session": ("pre", "post")}


def test_hdi_of_a_skewed_distribution_has_equal_density_at_its_ends():
    gamma = scipy.stats.gamma(3)
    low, high = hdi(gamma.ppf(np.linspace(0, 1, 100_002)[1:-1]))
    assert gamma.cdf(high) - gamma.cdf(low) == pytest.approx(0.95, abs=1e-4)
    assert gamma.pdf(low) == pytest.approx(gamma.pdf(high), rel=0.01)


def test_summary_equals_arviz():
    (fit,) = scattered_fits(simulated_design())
    row = summarise([fit]).set_index(["level", "unit", "parameter"]).loc["person", "all1", "vc"]
    draws = fit.person[:, :, 1, 2]
    assert [row["hdi_low"], row["hdi_high"]] == pytest.approx(array_stats.hdi(draws.ravel(), 0.95))
    expected = [draws.mean(), draws.std(ddof=1), array_stats.rhat(draws), array_stats.ess(draws, method="bulk")]
    assert list(row[["mean", "sd", "r_hat", "ess_bulk"]]) == pytest.approx(np.array(expected))


def test_psrf_equals_brooks_and_gelmans_formula_and_ignores_repeats():
    rng = np.random.default_rng(1)
    draws = rng.standard_normal((5, 80, 3)) @ rng.standard_normal((3, 3)) + rng.normal(0, 0.3, (5, 1, 3))
    within = np.mean([np.cov(chain.T) for chain in draws], axis=0)
    expected = 79 / 80 + 6 / 5 * scipy.linalg.eigvalsh(np.cov(draws.mean(axis=1).T), within).max()
    assert multivariate_psrf(draws) == pytest.approx(expected)
    assert multivariate_psrf(np.concatenate([draws, draws], axis=-1)) == pytest.approx(expected)


def test_caution_and_sensitivity_apply_shifts_fixed_values_and_the_pooled_drift_sd():
    formulas = {"A": 0.5, "B": "1 + session", "vc": "size + session", "sv": "1"}
    design = simulated_design(factors=FACTORS, formulas=formulas)
    given = {"B": 1, "B_shift[post]": np.log(2), "vc[8]": 4, "vc[12]": 3, "vc_shift[post]": 0.5, "ve": 1, "t0": 0.2}
    given["sv"] = 7
    derived = {"caution[pre]": 1.25, "caution[post]": 2.25, "sensitivity[8,pre]": 0.6, "sensitivity[8,post]": 0.7}
    derived |= {"sensitivity[12,pre]": 0.4, "sensitivity[12,post]": 0.5}
    values = np.array([given[name] for name in design.parameter_names])
    assert {name: float(value) for name, value in measures(design, values).items()} == pytest.approx(given | derived)


def test_contrasts_of_groups_sessions_and_their_interaction():
    formulas = {"B": "session", "vc": "size + session"}
    design = simulated_design(groups=("a", "b"), group_sd="shared", factors=FACTORS, formulas=formulas)
    (fit,) = scattered_fits(design)
    draws = dict(zip(design.parameter_names, fit.location.reshape(400, 2, -1).T, strict=True))
    change = draws["B[post]"] - draws["B[pre]"]
    table = contrasts([fit], "location").set_index(["parameter", "comparison", "group"])
    for key, expected in {
        ("t0", "b - a", "b"): draws["t0"][1] - draws["t0"][0],
        ("B", "post - pre", "a"): change[0],
        ("vc", "post - pre", "b"): draws["vc_shift[post]"][1],
        ("vc", "12 - 8", "a"): draws["vc[12]"][0] - draws["vc[8]"][0],
        ("caution", "(b - a) x (post - pre)", "b"): change[1] - change[0],
    }.items():
        row, (low, high) = table.loc[key], array_stats.hdi(expected, 0.95)
        assert list(row[["mean", "hdi_low", "hdi_high"]]) == pytest.approx([expected.mean(), low, high])
        assert row["reliable"] == (not low <= 0 <= high)
    assert "vc[8]" not in table[table["factor"] == "session"].index.get_level_values("parameter")


def test_separate_groups_may_differ_in_their_number_of_draws():
    design = simulated_design(groups=("a", "b"))
    fits = [scattered_fit(design.unit("a"), draws=100), scattered_fit(design.unit("b"), draws=170, seed=3)]
    means = group_estimates(fits).set_index(["group", "parameter"])["mean"]
    table = contrasts(fits)
    assert list(table["mean"]) == pytest.approx(list(means["b"] - means["a"]))
    assert np.isfinite(table[["hdi_low", "hdi_high", "odds", "log_odds", "mcse"]].to_numpy()).all()


def test_cdf_points_are_quantiles_scaled_by_each_outcomes_share():
    rt = np.r_[np.linspace(0.4, 1.4, 11), 0.5, 0.7, 2.0]
    observed = (np.arange(14) < 11, rt)
    row = compare(observed, (observed[0], rt + 0.25))
    quantiles = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
    np.testing.assert_allclose(row["correct_points"], [0.4 + quantiles, quantiles * 11 / 14])
    np.testing.assert_allclose(row["error_points"], [[0.7], [0.5 * 3 / 14]])
    assert row["gap"] == pytest.approx(3 / 14)


def test_predictions_follow_the_model_whatever_the_order_of_the_rows():
    design = simulated_design(trials_per_cell=300, factors={"session": ("pre", "post")}, formulas={"B": "session"})
    fit = scattered_fit(design)
    cells, _ = predictive_checks([fit])
    assert (cells["gap"] < cells["chance_gap"]).all()
    shuffled = replace(fit, design=design.with_trials(design.trials.sample(frac=1, random_state=1)))
    pd.testing.assert_series_equal(predictive_checks([shuffled])[0]["gap"], cells["gap"])
    wrong, _ = predictive_checks([scattered_fit(design, true_values(design) * [1, 0.7, 1, 1, 1, 1])])
    assert list(wrong["gap"] > wrong["chance_gap"]) == [True, False]


def test_plotted_priors_equal_scipys():
    prior, x = Prior(location=(0.5, 2), scale=(0.2, 3), truncated=True), np.array([0.01, 1, 4])
    np.testing.assert_allclose(prior_density(prior, "location", x), scipy.stats.truncnorm.pdf(x, -0.25, np.inf, 0.5, 2))
    np.testing.assert_allclose(prior_density(prior, "scale", x), scipy.stats.gamma.pdf(x, 0.2, scale=1 / 3))
