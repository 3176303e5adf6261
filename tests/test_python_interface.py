import re
from pathlib import Path

import arviz
import numpy as np
import pandas as pd
import pytest

import lbaflow

VALUES = {"A": 0.6, "B": 0.9, "vc": 2.8, "ve": 1.3, "t0": 0.25}


def test_the_examples_in_the_docs_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["comparison"].query("preferred")["model"].tolist() == ["threshold"]
    assert set(names["table"]["data"]) == {"simulated"}
    assert names["figure"]._repr_png_().startswith(b"\x89PNG")
    assert arviz.from_netcdf("fit.nc").posterior["person"].dims == ("chain", "draw", "subject", "parameter")
    pd.testing.assert_frame_equal(lbaflow.summary("fit.nc"), names["table"])


def test_labels_keep_their_spelling_and_their_own_estimates():
    t0 = {"10": 0.2, "2": 0.35, "007": 0.5, "NA": 0.65}
    trials = lbaflow.simulate(400, **VALUES | {"t0": list(t0.values())})
    trials["subject"] = trials["subject"].map(dict(zip("1234", t0, strict=True)))
    table = lbaflow.summary(lbaflow.fit(trials)).query("level == 'person' and parameter == 't0'")
    assert dict(zip(table["unit"], table["mean"], strict=True)) == pytest.approx(t0, abs=0.07)


def test_the_drift_convention_reaches_the_simulator_the_fit_and_dic():
    slow = VALUES | {"vc": 0.5, "ve": -0.5}
    positive, plain = (lbaflow.simulate(3000, **slow, positive_drift=flag) for flag in (True, False))
    assert plain["correct"].mean() - positive["correct"].mean() > 0.05
    fit = lbaflow.fit(positive, positive_drift=True, rt_window=[None, None], contaminants=None)
    mean = dict(zip(VALUES, fit["posterior"]["person"].mean(["chain", "draw"]).to_numpy()[0], strict=True))
    score = lbaflow.dic(fit).iloc[0]
    at_mean = lbaflow.logpdf(positive["rt"], positive["correct"], **mean, positive_drift=True).sum()
    assert score["dic"] - 2 * score["p_d"] == pytest.approx(-2 * at_mean)


def test_a_free_drift_sd_and_a_bias_are_recovered():
    parts = []
    for stimulus, other in (("left", "right"), ("right", "left")):
        own = lbaflow.simulate(4000, **VALUES, sv=0.6, seed=len(stimulus))
        parts.append(own.assign(stimulus=stimulus, response=np.where(own["correct"], stimulus, other)))
    fit = lbaflow.fit(pd.concat(parts), {"B": "accumulator", "sv": "free"})
    table = lbaflow.summary(fit).set_index("parameter")
    truth = pd.Series({"sv": 0.6, "B[left]": 0.9, "B[right]": 0.9})
    assert ((table["mean"] - truth) / table["sd"])[truth.index].abs().lt(3.5).all()
    assert table["sd"]["sv"] < 0.1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda trials: lbaflow.fit(trials, choises=2), "Did you mean 'choices'"),
        (lambda trials: lbaflow.fit(trials, {"B": "cue"}), "'cue' is not a factor"),
        (lambda trials: lbaflow.fit(trials.drop(columns="rt")), "no column 'rt'"),
        (lambda trials: lbaflow.fit(trials.assign(rt=1000 * trials["rt"])), "rt_unit: ms"),
        (lambda trials: lbaflow.fit("trials.csv"), "DataFrame"),
        (lambda trials: lbaflow.simulate(A=1), "needs values for exactly"),
        (lambda trials: lbaflow.summary(trials), "what lbaflow.fit returned"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(lbaflow.InputError, match=message):
        call(lbaflow.simulate(20, **VALUES))


def test_a_person_with_no_errors_and_one_with_no_second_session_still_give_a_finite_dic():
    trials = lbaflow.simulate(60, **VALUES, people=4, factors={"session": ["pre", "post"]})
    trials = trials.query("(subject != '1' or correct == 1) and (subject != '2' or session == 'pre')")
    with pytest.warns(UserWarning, match="no trial in a cell.*: 2"):
        fit = lbaflow.fit(trials, {"B": "session"})
    assert np.isfinite(lbaflow.dic(fit)[["dic", "p_d", "mcse"]]).all(axis=None)
    assert np.isfinite(lbaflow.summary(fit)["mean"]).all()
