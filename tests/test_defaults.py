"""What a user gets without asking: guesses, priors, the lower cut, and the first config's models."""

import numpy as np
import pandas as pd
import pytest
from designs import DEFAULT_PRIORS
from people import CUE, ORDINARY, read, trials_of
from workflows import write_study

import lbaflow
from lbaflow.cli.check import checked
from lbaflow.cli.init import init


def drafted(folder, trials):
    trials.to_csv(folder / "trials.csv", index=False)
    init([str(folder / "trials.csv")], folder, None, None, None, True)
    config, (task,) = checked(folder)
    return config.studies["study"].tasks["main"], task


def test_init_a_config_and_python_have_the_same_defaults(tmp_path):
    trials = trials_of(t0=0.1, B=0.5)
    from_init = drafted(tmp_path, trials)[1].designs["baseline"]
    (by_hand,) = checked(write_study(tmp_path, trials, {"m": {}}, {"factors": CUE}))[1]
    in_python = read(trials)[1]
    assert in_python.spec.contaminants.rate == "fitted"
    assert in_python.trials["window_low"].max() < 0.3
    for design in (from_init, by_hand.designs["m"]):
        assert (design.data_hash, design.spec.priors) == (in_python.data_hash, in_python.spec.priors)
        assert design.spec.contaminants == in_python.spec.contaminants
    assert read(trials, contaminants=None)[1].spec.contaminants is None


def test_one_lapse_does_not_stretch_the_guesses_range():
    trials = trials_of(2, 50)
    usual, lapsed = (
        read(own)[1].spec.contaminants.rt for own in (trials, pd.concat([trials, trials[:1].assign(rt=30.0)]))
    )
    assert usual == lapsed
    assert trials["rt"].quantile(0.97) < usual[1] < 5


def test_a_few_anticipations_do_not_move_the_estimates():
    trials = trials_of(4, 300)
    hasty = trials.assign(rt=trials["rt"].mask(trials.index % 200 == 0, 0.31), correct=trials["correct"])

    def t0(table, **settings):
        fit = lbaflow.fit(table.assign(rt=table["rt"] + 0.3 * (table["rt"] != 0.31)), **settings)
        return lbaflow.summary(fit).query("level == 'person' and parameter == 't0'")["mean"].mean()

    assert t0(hasty) == pytest.approx(ORDINARY["t0"] + 0.3, abs=0.05)
    assert t0(hasty, contaminants=None) < 0.31


@pytest.mark.parametrize("factor", [4, 0.45])
def test_the_same_trials_on_another_time_scale_give_the_same_answer(factor):
    trials, model = trials_of(5, 40, shifts={"B": -0.4}), {"B": "1 + cue"}

    def fitted(k, **settings):
        return lbaflow.fit(trials.assign(rt=k * trials["rt"]), model, sampler={"ess": 1000}, **settings)

    assert lbaflow.findings(fitted(factor))["verdict"].equals(lbaflow.findings(fitted(1))["verdict"])
    # The default cut stays at 300 ms in a slow task, and the empty stretch above it tells on the share of guesses.
    plain, scaled = (lbaflow.summary(fitted(k, rt_window=[0.3 * k, "auto"])) for k in (1, factor))
    unit = np.where(plain["parameter"].isin(["A", "B", "t0"]), factor, 1)
    assert (abs(scaled["mean"] / unit - plain["mean"]) < 0.2 * plain["sd"]).all()


def test_stated_priors_stay_in_seconds_and_the_old_ones_can_be_had():
    trials = trials_of()
    slow = trials.assign(rt=4 * trials["rt"])
    spec = read(slow, priors={"t0": {"location": [1, 0.2]}})[1].spec
    assert spec.time_scale == pytest.approx(slow["rt"].median() / 0.6, rel=0.02)
    assert spec.prior("t0").location == (1, 0.2)
    assert spec.prior("t0").scale == pytest.approx((1, 3 / spec.time_scale))
    assert spec.prior("vc") == DEFAULT_PRIORS["vc"]
    assert all(read(slow, time_scale=1)[1].spec.prior(name) == prior for name, prior in DEFAULT_PRIORS.items())


def test_the_cut_goes_lower_where_it_would_take_one_conditions_errors():
    trials = trials_of(20, 300, vc=3.5)
    assert set(read(trials)[0].trials["window_low"]) == {0.3}
    fast = trials.query("cue == 'two' and correct == 0").index[::10]
    trials.loc[fast, "rt"] = np.linspace(0.2, 0.29, len(fast))
    assert (trials["rt"] < 0.3).mean() < 0.01
    assert set(read(trials)[0].trials["window_low"]) == {0.13}

    stated = read(trials, rt_window=[0.3, None])[0]
    assert set(stated.trials["window_low"]) == {0.3}
    assert "10.1% of the errors in two" in " ".join(stated.notes)


def test_init_drafts_models_that_can_tell_the_explanations_apart(tmp_path):
    models = [model.formulas for model in drafted(tmp_path, trials_of())[0].models.values()]
    assert all(model.get("vc") == model.get("ve") for model in models)
    assert {"t0": "1 + cue"} in models
    assert not any("sv" in model or {"t0", "B"} <= set(model) for model in models)
    fast_errors = drafted(tmp_path, trials_of(sv=0.4, ve=1.5))[0]
    assert {model.sv for model in fast_errors.models.values()} == {"free"}


def test_a_factor_that_is_a_group_or_an_outcome_is_refused(tmp_path):
    trials = trials_of()
    trials = trials.assign(age=np.where(trials["subject"] < "5", "young", "old"))
    with pytest.raises(lbaflow.InputError, match=r"only one level of age, so it is a group.*`groups`"):
        lbaflow.fit(trials, {"B": "1 + age"})
    trials = trials.assign(cue=np.where(trials["correct"], "reward", "none given"))
    with pytest.raises(lbaflow.InputError, match="cue fixes accuracy: every trial of none given is an error"):
        lbaflow.fit(trials, {"vc": "1 + cue"})
    assert drafted(tmp_path, trials)[0].factors == {}


def test_an_easy_condition_without_errors_is_no_outcome():
    assert read(trials_of().query("cue == 'two' or correct == 1"), {"vc": "1 + cue"})
