"""A design's likelihood and gradient, its surrogate, and the simulator, each against a separate calculation."""

import numpy as np
import pytest
from designs import blank_design, simulated, typical_values, with_stimuli
from scipy import stats

from lbaflow import logpdf
from lbaflow.design.design import Design
from lbaflow.errors import InputError
from lbaflow.observation.likelihood import Likelihood, evaluate_at
from lbaflow.observation.simulation import simulate_trials
from lbaflow.spec.model import ModelSpec
from lbaflow.surrogate.nodes import surrogate_nodes

GUESSES = {"rate": 0.1, "rt": (0, 1.2)}
FACTORS = {"size": ("8", "12"), "session": ("pre", "post")}
DESIGNS = {
    "shifts": lambda: blank_design(
        window=(0.3, 2), factors=FACTORS, formulas={"vc": "size + session", "B": "1 + session", "t0": "1 + size"}
    ),
    "guesses": lambda: blank_design(window=(0.35, None), choices=6, contaminants=GUESSES, formulas={"sv": "1"}),
    "positive": lambda: blank_design(window=(0.4, None), choices=3, positive_drift=True, formulas={"A": 0.0}),
    "as published": lambda: blank_design(window=(0.4, None), renormalise=False, contaminants=GUESSES),
    "bias": lambda: with_stimuli(
        blank_design(window=(0.3, 3), choices=3, contaminants=GUESSES), {"B": "accumulator", "t0": "1 + accumulator"}
    ),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_the_gradient_is_the_likelihoods_slope(name):
    design = DESIGNS[name]()
    values = typical_values(design, np.random.default_rng(1))
    likelihood = Likelihood(simulated(design, values))
    steps = 1e-6 * np.eye(values.shape[1])[:, None]
    slopes = (likelihood.by_person(values + steps) - likelihood.by_person(values - steps)).T / 2e-6
    found = evaluate_at(likelihood.model, likelihood.nodes, np.arange(3), values, gradient=True)
    np.testing.assert_allclose(found.gradient, slopes, rtol=1e-5, atol=1e-4)


def test_formulas_reach_the_accumulators():
    design = simulated(DESIGNS["shifts"]())
    assert design.parameter_names == [
        *("A", "B", "B_shift[post]", "vc[8]", "vc[12]", "vc_shift[post]", "ve", "t0", "t0_shift[12]")
    ]
    values = np.array([0.6, 0.8, -0.2, 3.0, 2.5, 0.4, 1.2, 0.2, 0.1])
    trials = design.trials[design.trials["subject"] == design.subjects[1]]
    post, large = trials["session"] == "post", trials["size"] == "12"
    cells = {"B": 0.8 * np.exp(-0.2 * post), "vc": 3 - 0.5 * large + 0.4 * post, "t0": 0.2 * np.exp(0.1 * large)}
    expected = logpdf(trials["rt"], trials["correct"], A=0.6, ve=1.2, rt_window=(0.3, 2), **cells)
    np.testing.assert_allclose(Likelihood(design).pointwise(1, values[None])[0], expected, rtol=1e-12)
    assert Likelihood(design).by_person(np.tile(values, (3, 1)))[1] == pytest.approx(expected.sum(), rel=1e-12)


def test_a_bias_of_nothing_scores_each_named_error_as_a_share_of_any_error():
    plain = simulated(with_stimuli(blank_design(choices=4, window=(0.3, None), contaminants=GUESSES), {}))
    biased = Design.of(plain.trials, plain.spec.model_copy(update={"formulas": {"B": "accumulator"}}))
    errors = (plain.trials["correct"] == 0).sum()
    totals = [Likelihood(design).by_person(typical_values(design)).sum() for design in (plain, biased)]
    assert totals[0] - totals[1] == pytest.approx(errors * np.log(3))


def test_the_summary_follows_the_exact_likelihood_with_far_fewer_nodes():
    design = simulated(blank_design(trials=3000, window=(0.3, None), contaminants=GUESSES))
    likelihood, rng = Likelihood(design), np.random.default_rng(2)
    nodes = surrogate_nodes(likelihood, np.full(3, 2.0))
    values = np.array([typical_values(design, rng, spread=0.01) for _ in range(20)])
    exact = likelihood.by_person(values)
    error = evaluate_at(likelihood.model, nodes, np.arange(3), values).total - exact
    assert len(nodes.rt) < len(likelihood.nodes.rt) / 20
    assert (error.std(axis=0) < 0.01 * exact.std(axis=0)).all()


def literal_race(rng, drifts, gaps, window, guesses, positive_drift, size=400_000):
    """The model as it is told: start points, drifts, the first to arrive, guesses, and then the window."""
    rates = rng.normal(drifts, 1, (size, len(drifts)))
    while positive_drift and (rates <= 0).any():
        rates = np.where(rates > 0, rates, rng.normal(drifts, 1, rates.shape))
    times = np.where(rates > 0, (gaps + rng.uniform(0, 0.7, rates.shape)) / rates, np.inf)
    rt, response = 0.25 + times.min(axis=1), times.argmin(axis=1)
    guessed = rng.random(size) < guesses
    rt, response = (
        np.where(guessed, rng.uniform(0, 1.2, size), rt),
        np.where(guessed, rng.integers(len(drifts), size=size), response),
    )
    kept = np.isfinite(rt) & (rt >= window[0]) & (rt <= window[1])
    return rt[kept], response[kept]


@pytest.mark.parametrize(
    ("vc", "ve", "choices", "window", "guesses", "positive_drift"),
    [(0.5, 0.5, 2, (0, np.inf), 0, False), (0.5, -0.5, 3, (0, np.inf), 0, True), (2.5, 1, 4, (0.5, 0.9), 0.1, False)],
)
def test_the_simulator_matches_a_literal_race(vc, ve, choices, window, guesses, positive_drift):
    contaminants = {"rate": guesses, "rt": (0, 1.2)}
    design = blank_design(1, 20_000, window, choices=choices, contaminants=contaminants, positive_drift=positive_drift)
    ours = simulated(design, typical_values(design, vc=vc, ve=ve)).trials
    drifts = np.array([vc] + [ve] * (choices - 1))
    rt, response = literal_race(np.random.default_rng(3), drifts, 0.9, window, guesses, positive_drift)
    assert np.isfinite(ours["rt"]).all()
    assert stats.ks_2samp(np.where(ours["correct"], 1, -1) * ours["rt"], np.where(response == 0, rt, -rt)).pvalue > 1e-3


def test_the_simulator_matches_a_literal_race_with_a_bias():
    design = with_stimuli(blank_design(1, 45_000, (0.3, 2), choices=3, contaminants=GUESSES), {"B": "accumulator"})
    ours = simulated(design, typical_values(design, **{"B[a]": 0.5, "B[c]": 1.3})).trials.query("stimulus == 'b'")
    rt, response = literal_race(np.random.default_rng(4), [1.4, 2.8, 1.4], [0.5, 0.9, 1.3], (0.3, 2), 0.1, False)
    assert (ours["correct"] == (ours["response"] == "b")).all()
    assert stats.ks_2samp(ours["rt"] + 10 * ours["response"].map("abc".index), rt + 10 * response).pvalue > 1e-3


def test_the_simulator_raises_where_nobody_can_respond():
    design = blank_design(window=(0.3, 1))
    with pytest.raises(InputError, match="all_1 can never respond"):
        simulate_trials(design, typical_values(design, t0=1.5), np.random.default_rng(0))


def test_a_fixed_parameter_is_not_free_and_keeps_its_value_in_simulations():
    fixed = blank_design(factors=FACTORS, formulas={"A": 0.5, "vc": "size:session"})
    free = blank_design(factors=FACTORS, formulas={"vc": "size:session"})
    assert fixed.parameter_names == ["B", "vc[8,pre]", "vc[8,post]", "vc[12,pre]", "vc[12,post]", "ve", "t0"]
    assert simulated(fixed, typical_values(fixed)).trials.equals(simulated(free, typical_values(free, A=0.5)).trials)


@pytest.mark.parametrize(
    ("formulas", "message"),
    [
        ({"vc": "size + session"}, "change together"),
        ({"vc": "size + size"}, "appears twice"),
        ({"vc": "sise"}, "'sise' is not a factor"),
        ({"B": "accumulator"}, "stimulus and response"),
    ],
)
def test_a_model_that_cannot_be_identified_is_refused(formulas, message):
    trials = blank_design(factors=FACTORS).trials.query("(size == '8') == (session == 'pre')")
    with pytest.raises(InputError, match=message):
        Design.of(trials, ModelSpec(factors=FACTORS, formulas=formulas))
