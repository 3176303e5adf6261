"""Censored time-outs, omissions and fitted guesses."""

import numpy as np
import pandas as pd
import pytest
from designs import blank_design, simulated, typical_values
from people import ORDINARY, read, timed_out, trials_of
from scipy.integrate import quad
from scipy.special import expit

import lbaflow
from lbaflow.observation.likelihood import Likelihood, evaluate_at

LOW, HIGH, LAST_GUESS = 0.4, 0.9, 1.6
CENSORED = {"time_outs": "censored", "contaminants": {"rate": "fitted", "rt": (0, LAST_GUESS)}, "omissions": "fitted"}


def person_means(fit, name):
    return lbaflow.summary(fit).query("level == 'person' and parameter == @name").set_index("unit")["mean"]


def test_the_likelihood_is_that_of_the_equations_and_the_simulator_follows_it():
    design = blank_design(1, 20_000, (LOW, HIGH), **CENSORED)
    values = typical_values(design, logit_guess=-2, logit_omission=-2.5)
    design = simulated(design, values)
    race = dict(zip(design.parameter_names[:5], values[0], strict=False))
    guess, omission = expit(values[0, 5:])

    def after(time):
        ended = sum(quad(lambda t, c=c: np.exp(lbaflow.logpdf(t, c, **race)), race["t0"], time)[0] for c in (0, 1))
        return omission + (1 - omission) * ((1 - guess) * (1 - ended) + guess * (1 - time / LAST_GUESS))

    rt, correct = design.trials["rt"].to_numpy(), design.trials["correct"].to_numpy()
    late, chance = np.isnan(rt), after(HIGH) / after(LOW)
    mixture = (1 - guess) * np.exp(lbaflow.logpdf(rt[~late], correct[~late], **race)) + guess / LAST_GUESS / 2
    found = Likelihood(design).pointwise(0, values)[0]
    np.testing.assert_allclose(found[~late], np.log((1 - omission) * mixture / after(LOW)), atol=1e-7)
    np.testing.assert_allclose(found[late], np.log(chance), atol=1e-7)
    assert abs(late.mean() - chance) < 4 * np.sqrt(chance * (1 - chance) / len(rt))


@pytest.mark.parametrize("settings", [CENSORED, {"contaminants": CENSORED["contaminants"]}])
def test_the_gradient_covers_the_rates(settings):
    design = simulated(blank_design(1, 200, (LOW, HIGH), **settings))
    likelihood, values = Likelihood(design), typical_values(design)
    steps = 1e-6 * np.eye(values.size)[:, None]
    expected = (likelihood.by_person(values + steps) - likelihood.by_person(values - steps))[:, 0] / 2e-6
    found = evaluate_at(likelihood.model, likelihood.nodes, np.arange(1), values, gradient=True).gradient[0]
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


def test_time_outs_are_censored_by_default_which_tells_more_than_excluding_them():
    table = timed_out(trials_of(1, 1000), 0.8)
    assert read(table)[0].trials["rt"].isna().sum() == table["rt"].isna().sum()
    fits = (
        lbaflow.fit(table, rt_window=[0.2, 0.8], **own)
        for own in ({"time_outs": "censored"}, {"time_outs": "excluded"})
    )
    censored, excluded = (lbaflow.summary(fit).set_index("parameter")["sd"]["vc"] for fit in fits)
    assert censored < 0.8 * excluded


def test_lapses_under_a_long_deadline_do_not_drag_the_drifts():
    clean = trials_of(8, 200, vc=4, ve=2)
    lapses = np.random.default_rng(0).random(len(clean)) < 0.03
    table = timed_out(clean, np.where(lapses, 0, 5))

    def drift(trials, **settings):
        return person_means(lbaflow.fit(trials, rt_window=[0.2, 5], **settings), "vc").mean()

    true = drift(clean)
    assert abs(drift(table) - true) < 0.15
    assert true - drift(table, omissions=None) > 0.5


def test_each_person_gets_their_own_share_of_guesses():
    rates = {"1": 0.001, "2": 0.001, "3": 0.2}
    people = (
        lbaflow.simulate(1000, **ORDINARY, seed=int(name), contaminants={"rate": rate, "rt": [0, 2]}).assign(
            subject=name
        )
        for name, rate in rates.items()
    )
    shares = expit(person_means(lbaflow.fit(pd.concat(people, ignore_index=True)), "logit_guess"))
    assert shares[["1", "2"]].max() < 0.03 < 0.1 < shares["3"] < 0.3


def test_a_prior_can_be_set_for_one_parameter():
    priors = {"vc": {"location": [2, 2]}, "vc[two]": {"location": [5, 0.1]}}
    design = read(trials_of(2, 50), {"vc": "cue"}, priors=priors)[1]
    stated = {own.name: own.prior.location for own in design.parameters}
    assert (stated["vc[one]"], stated["vc[two]"]) == ((2, 2), (5, 0.1))
    with pytest.raises(lbaflow.InputError, match=r"vc\[three\]: no model has"):
        read(trials_of(2, 50), {"vc": "cue"}, priors={"vc[three]": {"location": [1, 1]}})


def test_a_lasting_fit_shows_r_hat_ess_and_the_time_left(monkeypatch, capsys):
    monkeypatch.setattr("lbaflow.sampling.run._next_time", lambda started: started)
    monkeypatch.setattr("lbaflow.sampling.run._SECONDS_BETWEEN_REPORTS", 0)
    trials = trials_of(3, 60)
    shown = lbaflow.fit(trials)
    assert (
        pd.Series([capsys.readouterr().err]).str.contains(r"R-hat \d\.\d+, ESS [\d,]+ of 400; about \d+ s left").item()
    )
    assert shown["posterior"].equals(lbaflow.fit(trials, progress=False)["posterior"])
