import tracemalloc
from dataclasses import replace

import arviz_base
import arviz_stats
import numpy as np
import pytest
from scipy.signal import lfilter
from synthetic_fits import scattered_fit, scattered_fits, simulated_design, true_values

from lbaflow.analysis.comparison import dic_table
from lbaflow.analysis.dic import dic_of_draws, score
from lbaflow.analysis.loo import pointwise_loo
from lbaflow.analysis.loo_comparison import loo_table, save_loo
from lbaflow.analysis.outcome import Outcome
from lbaflow.analysis.records import Score
from lbaflow.design.design import Design
from lbaflow.errors import InputError
from lbaflow.observation.likelihood import Likelihood
from lbaflow.report.loo import present_loo
from lbaflow.report.section import read_sections
from lbaflow.spec.observation import Contaminants


def test_dic_of_a_worked_example():
    log_likelihood = np.tile([-10.0, -12, -14], (2, 2))[..., None]
    dic, p_d, _ = dic_of_draws(log_likelihood, np.ones((2, 6, 1, 1)), lambda values: np.array([-11.0]))
    assert (dic, p_d) == pytest.approx((26, 2))


def test_dic_error_is_the_spread_of_repeated_runs():
    """A normal likelihood whose peak is far from the posterior mean, so that D(mean) has an error of its own."""
    rng = np.random.default_rng(1)

    def by_person(values):
        return -0.5 * ((values - 3) ** 2).sum(axis=-1)

    runs = []
    for _ in range(200):
        person = np.moveaxis(lfilter([0.6], [1, -0.8], rng.standard_normal((4, 2, 2, 550)))[..., 50:], -1, 1)
        runs.append(dic_of_draws(by_person(person), person, by_person))
    dic, p_d, error = np.array(runs).T
    assert p_d.mean() == pytest.approx(4, rel=0.02)
    assert error.mean() == pytest.approx(dic.std(), rel=0.15)


def test_separate_groups_add_up_and_group_level_draws_play_no_part():
    fits = scattered_fits(simulated_design(groups=("a", "b")))
    assert score(fits).dic == pytest.approx(score(fits[:1]).dic + score(fits[1:]).dic)
    assert score([replace(fit, location=fit.location + 1) for fit in fits]) == score(fits)


@pytest.mark.parametrize(
    ("lead", "error", "converged", "strong"),
    [(11, 1, True, True), (9, 1, True, False), (11, 5, True, False), (50, 1, False, False)],
)
def test_only_a_lead_over_ten_and_beyond_its_error_is_strong(lead, error, converged, strong):
    best = Score(100, -1, error, 0, Outcome("", 2, False), converged, False)
    table = dic_table({"task": {"worse": best._replace(dic=100 + lead, p_d=5), "best": best}})
    assert list(table["preferred"]) == list(table["negative_p_d"]) == [False, True]
    assert list(table["strongly_worse"]) == [strong, False]


def test_models_of_different_trials_are_not_compared():
    scores = {name: score(scattered_fits(simulated_design(seed=seed))) for seed, name in enumerate("ab")}
    with pytest.raises(InputError, match="different trials"):
        dic_table({"task": scores})


def test_a_bias_of_zero_scores_as_no_bias_does_with_many_choices():
    biased = simulated_design(choices=4, formulas={"B": "accumulator"})
    plain = scattered_fit(Design.of(biased.trials, biased.spec.model_copy(update={"formulas": {}})))
    person = plain.person[..., [0, 1, 1, 1, 1, 2, 3, 4]]
    same = replace(plain, design=biased, person=person, log_likelihood=Likelihood(biased).by_person(person))
    fits = {"plain": [plain], "biased": [same]}
    assert score([plain]).dic < score([same]).dic - 10
    assert dic_table({"task": {name: score(own) for name, own in fits.items()}})["delta"].max() < 1e-6
    loo = loo_table({"task": {name: pointwise_loo(own) for name, own in fits.items()}})
    assert loo[["delta", "delta_se"]].abs().to_numpy().max() < 1e-6


def arviz_loo(fit):
    likelihood = Likelihood(fit.design)
    people = [likelihood.pointwise(i, fit.person[:, :, i].reshape(400, -1)) for i in range(len(fit.design.subjects))]
    tree = {"posterior": {"person": fit.person}, "log_likelihood": {"rt": np.hstack(people).reshape(4, 100, -1)}}
    return arviz_stats.loo(arviz_base.from_dict(tree), pointwise=True, reff=1)


def test_loo_and_the_error_of_a_difference_equal_arviz_whatever_the_order_of_the_rows():
    design = simulated_design()
    good, bad = scattered_fit(design), scattered_fit(design, true_values(design) * [1, 0.8, 1, 1, 1])
    shuffled = replace(bad, design=design.with_trials(design.trials.sample(frac=1, random_state=1)))
    ours = loo_table({"task": {"good": pointwise_loo([good]), "bad": pointwise_loo([shuffled])}})
    first, second = arviz_loo(good), arviz_loo(bad)
    assert list(ours["elpd"]) == pytest.approx([first.elpd, second.elpd], abs=0.02)
    assert list(ours["se"]) == pytest.approx([first.se, second.se], rel=0.01)
    differences = (first.elpd_i - second.elpd_i).to_numpy()
    assert ours["delta_se"][1] == pytest.approx(np.sqrt(differences.size) * differences.std(), rel=0.01)


def test_loo_scores_a_trial_that_only_a_guess_explains():
    design = simulated_design(people=1, renormalise=False, contaminants=Contaminants(rate=0.1, rt=(0, 2)))
    design.trials.loc[0, ["rt", "window_low"]] = 0.01, 0
    assert pointwise_loo([scattered_fit(design)]).elpd[0] == pytest.approx(np.log(0.1 / 2 / 2))


def test_loo_never_holds_draws_by_all_trials():
    fit = scattered_fit(simulated_design(people=30, trials_per_cell=20), draws=500)
    pointwise_loo([scattered_fit(simulated_design(people=1))])  # so that loading compiled code is not measured
    tracemalloc.start()
    pointwise_loo([fit])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2000 * len(fit.design.trials)


def test_loo_section_warns_of_a_trial_that_sways_the_fit(tmp_path):
    design = simulated_design(people=1)
    save_loo(pointwise_loo([scattered_fit(design)]), tmp_path / "calm.npz")
    design.trials.loc[0, ["rt", "window_low"]] = 0.27, 0
    save_loo(pointwise_loo([scattered_fit(design)]), tmp_path / "swayed.npz")
    loos = {task: {"m": tmp_path / f"{task}.npz"} for task in ("calm", "swayed")}
    present_loo(loos, tmp_path, simulated=dict.fromkeys(loos, True))
    (section,) = read_sections(tmp_path / "loo.json")
    assert "Pareto k is too high for 1 of 30 trials in m (swayed)." in section["warnings"][0]
