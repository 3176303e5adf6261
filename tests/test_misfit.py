"""Each misfit, and each failure to converge, is named; and its advice, once followed, removes it."""

import re

import numpy as np
import pytest
from people import read, timed_out, trials_of

import lbaflow
from lbaflow.analysis.model_results import analyse
from lbaflow.report.misfit import misfit
from lbaflow.sampling.run import fit_design
from lbaflow.spec.sampler import Sampler


def warnings(trials, model=None, **settings):
    prepared, design = read(trials, model, **settings)
    return misfit(analyse([fit_design(design, Sampler(ess=100), 1)], late=prepared.late))


def guessing(trials, share, low, high):
    rng = np.random.default_rng(0)
    stray = rng.random(len(trials)) < share
    rt, correct = rng.uniform(low, high, len(trials)), rng.integers(0, 2, len(trials))
    return trials.assign(rt=trials["rt"].mask(stray, rt), correct=trials["correct"].mask(stray, correct))


def hurried(trials, start, deadline):
    """Most people who would be late answer just in time."""
    rng = np.random.default_rng(0)
    hurries = (trials["rt"] > deadline) & (rng.random(len(trials)) < 0.9)
    return timed_out(trials.assign(rt=trials["rt"].mask(hurries, rng.uniform(start, deadline, len(trials)))), deadline)


def many(**settings):
    return trials_of(6, 500, **settings)


FREE_SV = {"sv": "free"}
# The trials, the settings that misfit them, what the report must say, and the settings with its advice taken.
CASES = {
    "fast errors": (lambda: many(sv=0.35, ve=1.6), {}, "Errors are faster.*'sv: free'", {"model": FREE_SV}),
    "errors differ by condition": (
        lambda: many(sv=0.4, ve=1.8, shifts={"sv": 1.2}),
        {"model": FREE_SV},
        r"Errors are.*'sv: 1 \+ cue'",
        {"model": {"sv": "1 + cue"}},
    ),
    "t0 differs": (
        lambda: many(shifts={"t0": 0.45}),
        {"model": {"vc": "1 + cue", "ve": "1 + cue"}},
        r"leading edge.*'t0: 1 \+ cue'",
        {"model": {"t0": "1 + cue"}},
    ),
    "t0 held down": (
        lambda: guessing(many(t0=0.6), 0.004, 0.3, 0.35),
        {"contaminants": None},
        "leading edge.*removing 'contaminants: null'",
        {},
    ),
    "fast guesses": (
        lambda: guessing(many(), 0.1, 0.1, 0.4),
        {},
        "leading edge.*raise the first limit",
        {"rt_window": [0.4, "auto"]},
    ),
    "t0 fixed too low": (lambda: many(t0=0.7), {"model": {"t0": 0.05}}, "leading edge.*free it", {}),
    "too many guesses assumed": (
        many,
        {"contaminants": {"rate": 0.3, "rt": [0, 1]}},
        "leading edge.*lower the rate",
        {},
    ),
    "hurrying at the deadline": (
        lambda: hurried(many(vc=2.2), 0.85, 1.0),
        {"model": FREE_SV},
        "hurry as the deadline nears",
        {"model": FREE_SV, "rt_window": ["auto", 0.85]},
    ),
    "lapses": (lambda: guessing(many(), 0.07, 2, 4), {}, "slow tail.*end 'rt_window'", {"rt_window": ["auto", 1.5]}),
    "slow trials removed": (
        lambda: many(vc=2).query("rt < 0.9 or cue == 'one'"),
        {"rt_window": ["auto", None]},
        "slow tail.*'auto'",
        {},
    ),
    "a deadline stated too late": (
        lambda: timed_out(many(), 0.9),
        {"rt_window": ["auto", 2], "time_outs": "excluded"},
        "share of time-outs.*'auto'",
        {},
    ),
    "too many time-outs predicted": (
        lambda: timed_out(many(sv=0.3, ve=0.5), 0.8),
        {"time_outs": "excluded"},
        "share of time-outs.*'sv: free'",
        {"model": FREE_SV, "time_outs": "excluded"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_misfit_gets_advice_that_removes_it(case):
    make, before, expected, after = CASES[case]
    trials = make()
    assert any(re.search(expected, text) for text in warnings(trials, **before)), warnings(trials, **before)
    assert warnings(trials, **after) == []


def test_a_guesser_is_named_and_the_fit_converges_without_them():
    trials, settings = trials_of(8, 100), {"sampler": {"max_iterations": 2000}}
    own = trials["subject"] == "1"
    trials[own] = guessing(trials[own], 1, 0.05, 1)
    with pytest.raises(lbaflow.NotConvergedError, match=r"near chance for 1.*drop: {subject: \[1\]}"):
        lbaflow.fit(trials, **settings)
    assert lbaflow.fit(trials, drop={"subject": ["1"]}, **settings).attrs["converged"]


def test_too_few_trials_are_named_and_the_fit_converges_with_a_fixed():
    trials, settings = trials_of(60, 12), {"sampler": {"max_iterations": 1200}}
    with pytest.raises(lbaflow.NotConvergedError, match=r"too few to tell A, B and t0 apart.*`A: 0\.[56]"):
        lbaflow.fit(trials, **settings)
    assert lbaflow.fit(trials, {"A": 0.6}, **settings).attrs["converged"]
