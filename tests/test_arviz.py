"""The groups that are added for ArviZ. The calls in docs/python.md are run by test_python_interface.py."""

import arviz as az
import numpy as np
import pytest
from people import timed_out, trials_of

import lbaflow


@pytest.fixture(scope="module")
def fit():
    return lbaflow.fit(timed_out(trials_of(3, 60), 1.0), rt_window=[0.2, 1.0])


def test_arviz_gives_our_loo_and_the_fit_is_left_as_it_was(fit, tmp_path):
    extended = lbaflow.with_log_likelihood(fit)
    assert "log_likelihood" not in fit
    totals = fit["sample_stats"]["person_log_likelihood"].sum("subject")
    np.testing.assert_allclose(extended["log_likelihood"]["rt"].sum("row"), totals)
    assert az.loo(extended).elpd == pytest.approx(lbaflow.loo(fit)["elpd"].item(), abs=0.5)
    extended.to_netcdf(tmp_path / "fit.nc", engine="h5netcdf")
    assert lbaflow.summary(tmp_path / "fit.nc").equals(lbaflow.summary(fit))


@pytest.mark.filterwarnings("ignore:Variables correct")
@pytest.mark.parametrize("name", ["rt", "correct"])
def test_predictions_resemble_the_trials_and_can_be_plotted_despite_time_outs(fit, name):
    predicted = lbaflow.with_predictions(fit)
    means = predicted["posterior_predictive"][name].mean("row")
    assert means.min() < fit["observed_data"][name].mean() < means.max()
    assert az.plot_ppc_dist(predicted, var_names=[name], num_samples=20).viz["figure"].item().axes[0].has_data()
