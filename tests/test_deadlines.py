"""Deadlines that nobody stated."""

import numpy as np
import pandas as pd
import pytest
from people import read, timed_out, trials_of
from test_defaults import drafted

import lbaflow


@pytest.fixture(scope="module")
def trials():
    return trials_of(12, 150)


def limits(table, by, **settings):
    return read(table, **settings)[0].trials.groupby(by)["window_high"].agg(["min", "max"]).to_numpy()


def absent(trials, deadline):
    return trials[trials["rt"] <= deadline]


@pytest.mark.parametrize("seed", range(5))
def test_none_is_invented(seed):
    prepared = read(trials_of(4 + 8 * seed, 200 // (1 + seed), seed))[0]
    assert np.isinf(prepared.trials["window_high"]).all()


@pytest.mark.parametrize("recorded", [timed_out, absent])
def test_they_are_found_for_all_by_condition_and_by_person(trials, recorded):
    np.testing.assert_allclose(limits(recorded(trials, 1.0), "cue"), 1, atol=0.01)
    by_cue = limits(recorded(trials, np.where(trials["cue"] == "two", 0.75, 1.2)), "cue")
    np.testing.assert_allclose(by_cue, [[1.2, 1.2], [0.75, 0.75]], atol=0.02)
    own = trials.groupby("subject")["rt"].quantile(0.8)
    by_person = limits(recorded(trials, trials["subject"].map(own)), "subject")
    np.testing.assert_allclose(by_person, np.column_stack([own, own]), atol=0.03)


def test_the_estimates_are_right_where_late_rows_are_missing():
    cut = absent(trials_of(6, 600), 0.9)

    def drift(**settings):
        rows = lbaflow.summary(lbaflow.fit(cut, **settings))
        return rows.query("level == 'person' and parameter == 've'")["mean"].mean()

    with pytest.warns(UserWarning, match="end abruptly"):
        found, obeyed = drift(), drift(rt_window=[0.3, None])
    assert abs(found - 1.2) < 0.5 < obeyed - 1.2


def test_one_rt_logged_long_after_the_deadline_does_not_hide_it(trials):
    prepared = read(pd.concat([timed_out(trials, 1.0), trials[:1].assign(rt=30.0)]))[0]
    assert prepared.trials["window_high"].max() == pytest.approx(1, abs=0.01)
    assert prepared.trials["rt"].isna().sum() == (trials["rt"] > 1).sum() + 1


def test_a_staircase_is_read_from_its_column_and_refused_without_one(trials):
    deadline = np.random.default_rng(0).integers(600, 1600, len(trials))
    table = timed_out(trials, deadline / 1000)
    kept = read(table.assign(**{"Time limit": deadline}))[0].trials
    expected = table.assign(window_high=deadline / 1000)
    assert sorted(kept["window_high"]) == sorted(expected.query("not rt < 0.3")["window_high"])
    with pytest.raises(lbaflow.InputError, match=r"have no response.*rt_window: \[auto, COLUMN\]"):
        read(table)
    assert read(table, rt_window=["auto", 5])


def test_a_column_that_only_gave_feedback_or_follows_the_rt_cuts_nothing(trials):
    table = trials.assign(deadline=0.8, trial_duration=trials["rt"] + 0.5, timeout=0)
    assert np.isinf(limits(table, "cue")).all()


def test_time_outs_logged_at_one_conditions_deadline_are_never_fitted(trials, tmp_path):
    late = (trials["cue"] == "two") & (trials["rt"] > 0.8)
    table = trials.assign(rt=trials["rt"].mask(late, 0.8), correct=trials["correct"].mask(late, 0))
    with pytest.raises(
        lbaflow.InputError, match=r"cue two pile up.*rt_window: \[auto, {cue: {one: null, two: 0.76}}\]"
    ):
        read(table)
    task, survey = drafted(tmp_path, table)
    assert task.rt_window == ("auto", {"cue": {"one": None, "two": 0.76}})
    assert survey.prepared.trials.groupby("cue")["window_high"].max().tolist() == [np.inf, 0.76]
    assert "rightly left out" in str(survey.prepared.notes)


def test_rival_models_in_python_get_the_same_trials_whatever_factors_they_name():
    table = trials_of(4, 200)
    table = timed_out(table, np.where(table["cue"] == "two", 0.7, 1.5))
    table["feedback"] = np.where(table["rt"] < 0.6, "good", "too slow")
    with pytest.warns(UserWarning, match="deadline differs by cue"):
        fits = {str(model): lbaflow.fit(table, model, sampler={"ess": 100}) for model in ({}, {"B": "1 + cue"})}
    assert np.isfinite(lbaflow.dic(fits)["dic"]).all()


@pytest.mark.parametrize("recorded", [timed_out, absent])
def test_a_stated_limit_is_obeyed_but_questioned_if_rts_end_before_it(trials, recorded):
    table = recorded(trials, np.where(trials["cue"] == "two", 0.75, 2))
    prepared = read(table, rt_window=["auto", 2])[0]
    assert (prepared.trials["window_high"] == 2).all()
    assert "end abruptly at 0.7" in str(prepared.notes)
    assert "in seconds" in str(read(table, rt_window=["auto", {"cue": {"one": 2000, "two": 750}}])[0].notes)
    assert not read(table, rt_window=["auto", {"cue": {"one": 2, "two": 0.75}}])[0].notes


def test_censoring_is_refused_where_late_rows_are_missing(trials):
    with pytest.raises(lbaflow.InputError, match="no row is a time-out"):
        read(absent(trials, 1.0), time_outs="censored")


def test_a_code_for_time_outs_is_not_taken_for_their_deadline(trials):
    with pytest.raises(lbaflow.InputError, match=r"rt_window: \[auto, 1\]"):
        read(timed_out(trials, 1.0).fillna({"rt": 9.999}))


def test_slips_in_filters_are_pointed_out(trials):
    assert "No trial is an error" in str(read(trials, keep={"correct": 1})[0].notes)
    assert "no row has nobody" in str(read(trials, drop={"subject": [trials["subject"][0], "nobody"]})[0].notes)
