"""Whole fits: what they converge to, when they say so, and what they do not depend on."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from designs import DEFAULT_PRIORS, blank_design, simulated, typical_values

from lbaflow.errors import InputError, NotConvergedError
from lbaflow.mcmc.de_mcmc import Ensemble
from lbaflow.observation.likelihood import Likelihood
from lbaflow.sampling import de_mcmc, diagnostics, run
from lbaflow.sampling.fit import Fit
from lbaflow.sampling.run import fit_design
from lbaflow.sampling.stopping import StoppingRule
from lbaflow.sampling.storage import read_fit, write_fit
from lbaflow.settings import Prior
from lbaflow.simd import compiling
from lbaflow.spec.sampler import Sampler

DE = Sampler(method="de", chains=12, iterations=300, burn_in=100)


@pytest.fixture(scope="module")
def design():
    return simulated(blank_design(people=4, trials=100, window=(0.3, None)))


@pytest.fixture(scope="module")
def fit(design):
    return fit_design(design, Sampler(), 1)


def arviz(statistic, draws, **options):
    return np.array([getattr(array_stats, statistic)(draws[..., k], **options) for k in range(draws.shape[-1])])


@pytest.mark.parametrize("length", [11, 301])
def test_diagnostics_equal_arvizs(length):
    noise = np.random.default_rng(0).normal(size=(4, length, 5))
    for draw in range(1, length):
        noise[:, draw] += [0, 0.5, 0.95, -0.6, 0.7] * noise[:, draw - 1]
    noise[..., 4] = noise[..., 4].round() + np.arange(4)[:, None] // 3
    np.testing.assert_allclose(diagnostics.r_hat(noise), arviz("rhat", noise))
    np.testing.assert_allclose(diagnostics.ess_bulk(noise), arviz("ess", noise, method="bulk"))
    np.testing.assert_allclose(diagnostics.ess_tail(noise), arviz("ess", noise, method="tail", prob=(0.05, 0.95)))
    np.testing.assert_allclose(diagnostics.mcse(noise), arviz("mcse", noise, method="mean"))


def test_it_stops_only_when_arviz_agrees_that_all_has_converged(fit):
    draws = fit.columns()[1]
    assert fit.converged
    assert arviz("rhat", draws).max() < 1.01
    assert (
        min(arviz("ess", draws, method="bulk").min(), arviz("ess", draws, method="tail", prob=(0.05, 0.95)).min())
        >= 400
    )
    np.testing.assert_allclose(fit.log_likelihood, Likelihood(fit.design).by_person(fit.person), atol=1e-6)


def test_draws_depend_on_the_seed_but_not_on_threads_or_the_order_of_rows(design, fit):
    shuffled = design.with_trials(design.trials.sample(frac=1, random_state=0))
    np.testing.assert_array_equal(fit_design(shuffled, Sampler(), 1, threads=3).person, fit.person)
    np.testing.assert_array_equal(fit_design(shuffled, DE, 1, threads=3).person, fit_design(design, DE, 1).person)
    assert not np.isin(fit_design(design, Sampler(), 2).person[:, :50], fit.person).any()


DAMAGE = [
    lambda content: b"",
    lambda content: content[: len(content) // 2],
    lambda content: content[: len(content) // 3] + b"\xff" * 200 + content[len(content) // 3 + 200 :],
]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_is_discarded(design, fit, tmp_path, damage):
    checkpoint = tmp_path / "checkpoint"
    with pytest.raises(NotConvergedError):
        fit_design(design, Sampler(max_iterations=100), 1, checkpoint=checkpoint)
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    np.testing.assert_array_equal(fit_design(design, Sampler(), 1, checkpoint=checkpoint).person, fit.person)


class Interrupted(Exception):
    pass


@pytest.mark.parametrize(("sampler", "steps"), [(Sampler(), 2), (Sampler(), 5), (DE, 150)])
def test_a_fit_resumes_from_its_checkpoint_to_the_same_draws(design, tmp_path, monkeypatch, sampler, steps):
    monkeypatch.setattr(run, "_SECONDS_BETWEEN_REPORTS", 0)
    monkeypatch.setattr(run, "_SIDE_SHARE", np.inf)
    reports, checkpoint = [], tmp_path / "checkpoint"

    def interrupt(status):
        reports.append(status)
        if len(reports) == steps:
            raise Interrupted

    with pytest.raises(Interrupted):
        fit_design(design, sampler, 1, checkpoint=checkpoint, progress=interrupt)
    resumed, undisturbed = fit_design(design, sampler, 1, checkpoint=checkpoint, progress=reports.append), []
    np.testing.assert_array_equal(resumed.person, fit_design(design, sampler, 1, progress=undisturbed.append).person)
    assert [text.split(";")[0] for text in reports] == [text.split(";")[0] for text in undisturbed]
    other = fit_design(design, sampler, 2, checkpoint=checkpoint)
    np.testing.assert_array_equal(other.person, fit_design(design, sampler, 2).person)


def test_a_spent_budget_names_what_is_stuck_and_a_larger_one_carries_on(design, tmp_path):
    with pytest.raises(NotConvergedError, match=r"(?s)R-hat.*Subjects affected: all_\d.*max_iterations"):
        fit_design(design, Sampler(ess=1500, max_iterations=100), 1, checkpoint=tmp_path / "kept")
    assert (tmp_path / "kept").exists()
    carried_on = fit_design(design, Sampler(ess=1500), 1, checkpoint=tmp_path / "kept")
    np.testing.assert_array_equal(carried_on.person, fit_design(design, Sampler(ess=1500), 1).person)


def test_a_short_de_run_is_returned_as_not_converged(design):
    short = fit_design(design, DE, 1)
    assert short.person.shape[:2] == (12, 200)
    assert not short.converged


def test_two_populations_that_each_look_converged_do_not_pass_together(design, monkeypatch):
    rng, centres = np.random.default_rng(0), {False: 0, True: 3}

    def settle(self):
        for part in self.snapshot.draws:
            part[-12:] = 10 + rng.normal(centres[self.snapshot.is_check], 1, part[-12:].shape)
        self.snapshot = self.snapshot._replace(iteration=self.iterations)

    monkeypatch.setattr(de_mcmc.DeMcmcRun, "_evolve", settle)
    sampler = Sampler(method="de", chains=12, iterations=1000, burn_in=0)
    apart = fit_design(design, sampler, 1)
    assert StoppingRule(400).draws_needed(apart).max() < 1
    assert not apart.converged
    centres[True] = 0
    assert fit_design(design, sampler, 1).converged


def test_a_long_de_run_from_a_good_start_agrees_with_the_default_sampler(monkeypatch):
    priors = {name: prior.model_copy(update={"scale": (4, 10)}) for name, prior in DEFAULT_PRIORS.items()}
    design = simulated(blank_design(3, 40, (0.3, None), formulas={"A": 0.7, "t0": 0.25}, priors=priors))
    default = fit_design(design, Sampler(ess=3000), 1)
    from_prior = de_mcmc.DeMcmcRun.start

    def good_start(self, name):
        pair = np.stack([default.location[0, :24], default.scale[0, :24]], axis=-1).transpose(1, 2, 0, 3)
        parts = (default.person[0, :24].swapaxes(0, 1), default.log_likelihood[0, :24].T, pair)
        return Ensemble(*(part.copy() for part in parts)), from_prior(self, name)[1]

    monkeypatch.setattr(de_mcmc.DeMcmcRun, "start", good_start)
    plain = fit_design(design, Sampler(method="de", chains=24, iterations=6000, burn_in=0), 1)
    ours, theirs = default.columns()[1], plain.columns()[1]
    error = np.hypot(diagnostics.mcse(ours), diagnostics.mcse(theirs))
    assert (abs(ours.mean(axis=(0, 1)) - theirs.mean(axis=(0, 1))) < 4 * error).all()
    np.testing.assert_allclose(ours.std(axis=(0, 1)), theirs.std(axis=(0, 1)), rtol=0.1)


def within(fit, name, truth):
    draws = fit.person[..., fit.design.parameter_names.index(name)]
    return abs(draws.mean(axis=(0, 1)) - truth) < 3.5 * draws.std(axis=(0, 1))


@pytest.mark.parametrize("t0", [[0.15, 0.55], [0.55, 0.15]])
def test_one_persons_rts_do_not_bound_anothers_t0(t0):
    design = blank_design(people=2, trials=1000)
    values = typical_values(design)
    values[:, -1] = t0
    fit = fit_design(simulated(design, values), Sampler(), 1)
    assert within(fit, "t0", t0).all()
    np.testing.assert_allclose(fit.person[..., -1].mean(axis=(0, 1)), t0, atol=0.06)


@pytest.mark.parametrize(
    "strange",
    [
        pytest.param({"A": 1.1, "B[pre]": 1.7, "B[post]": 12, "vc": 2.5, "ve": 2.3, "t0": 0.9}, id="late"),
        pytest.param({"A": 1.8, "B[pre]": 0.4, "B[post]": 12, "vc": 4.0, "ve": 3.5, "t0": 0.25}, id="silent"),
        pytest.param({"A": 0.05, "B[pre]": 0.1, "B[post]": 0.5, "vc": 3.8, "ve": 1.5, "t0": 0.2}, id="hasty"),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_the_main_mode_is_found_when_many_kept_trials_are_guesses(strange, seed):
    priors = DEFAULT_PRIORS | {"B": Prior(location=(2, 6), scale=(1, 1), truncated=True)}
    design = blank_design(
        1, 250, (0.3, 2), factors={"session": ("pre", "post")}, formulas={"B": "session"}, priors=priors,
        contaminants={"rate": 0.03, "rt": (0, 2)},
    )  # fmt: skip
    values = typical_values(design, **strange)
    fit = fit_design(simulated(design, values, seed), Sampler(), seed)
    assert fit.log_likelihood.mean() > Likelihood(fit.design).by_person(values)[0] - 8


def test_judging_the_suspects_first_misses_no_column(fit):
    rule, spread = StoppingRule(400), fit.person.copy()
    assert rule.most_draws_needed(fit) == rule.draws_needed(fit).max() < 1
    # One chain with the right mean and the wrong spread looks well at a glance.
    spread[0, :, 2, 3] = (spread[0, :, 2, 3] - spread[0, :, 2, 3].mean()) * 3 + spread[1:, :, 2, 3].mean()
    assert rule.most_draws_needed(replace(fit, person=spread)) > 1


def test_people_with_different_deadlines_get_the_same_estimates():
    design = blank_design(people=2, trials=4000, window=(0.3, 1.5))
    design = design.with_trials(design.trials.assign(window_high=np.repeat([0.6, 1.5], 4000)))
    values = typical_values(design)
    fit = fit_design(simulated(design, values), Sampler(), 1)
    assert all(within(fit, name, values[:, j]).all() for j, name in enumerate(design.parameter_names))


def test_one_person_alone_has_the_locations_prior():
    priors = DEFAULT_PRIORS | {"vc_shift": Prior(location=(1, 0.25), scale=(1, 1), truncated=False)}
    design = simulated(blank_design(1, factors={"day": ("1", "2")}, formulas={"vc": "1 + day"}, priors=priors))
    fit = fit_design(design.with_trials(design.trials.query("day == '1'")), Sampler(ess=2000), 1)
    uninformed = fit.person[..., design.parameter_names.index("vc_shift[2]")]
    assert {label.level for label in fit.columns()[0]} == {"person"}
    assert (uninformed.mean(), uninformed.std()) == pytest.approx((1, 0.25), abs=0.025)


def test_groups_share_only_what_the_model_ties():
    fit = fit_design(simulated(blank_design(groups=("a", "b"), group_sd="shared", by_group=("B",))), Sampler(), 1)
    assert (fit.scale[:, :, 0] == fit.scale[:, :, 1]).all()
    assert (fit.location[:, :, 0] == fit.location[:, :, 1]).all(axis=(0, 1)).tolist() == [True, False, True, True, True]


def test_a_gamma_prior_of_tiny_shape_is_sampled_into_its_funnel():
    priors = DEFAULT_PRIORS | {"t0": Prior(location=(0.3, 0.3), scale=(0.01, 0.01), truncated=True)}
    design = blank_design(priors=priors)
    fit = fit_design(simulated(design, typical_values(design)), Sampler(), 1)
    assert np.quantile(fit.scale[..., -1], 0.25) < 1e-30


def test_trials_that_the_model_rules_out_are_refused(design):
    impossible = design.of(design.trials, design.spec.model_copy(update={"formulas": {"t0": 0.9}}))
    with pytest.raises(InputError, match="fixed non-decision time"):
        fit_design(impossible, Sampler(), 1)


def test_a_fit_file_holds_the_whole_fit(fit, tmp_path):
    write_fit(fit, tmp_path / "fit.nc")
    stored = read_fit(tmp_path / "fit.nc")
    pd.testing.assert_frame_equal(stored.design.trials, fit.design.trials)
    assert stored.design.spec == fit.design.spec
    for name in set(Fit.__dataclass_fields__) - {"design"}:
        np.testing.assert_array_equal(getattr(stored, name), getattr(fit, name))


def test_the_cache_hides_no_edit_to_a_callee_and_is_rebuilt_when_damaged(tmp_path):
    package = Path(compiling.__file__).parents[1]
    for name in ("__init__.py", "errors.py", "files.py", "sources.py", "simd/compiling.py"):
        (tmp_path / "lbaflow" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "lbaflow" / name).write_text((package / name).read_text())
    for name in compiling.COMPILED:
        (tmp_path / "lbaflow" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "lbaflow" / name).touch()
    header = "from lbaflow.simd.compiling import *\n"
    (tmp_path / "lbaflow/simd/caller.py").write_text(
        f"{header}from lbaflow.simd.callee import inner\n@entry_point\ndef outer(): return inner()"
    )

    def result_and_cache_hits(number):
        (tmp_path / "lbaflow/simd/callee.py").write_text(f"{header}@compiled\ndef inner(): return {number}")
        code = "from lbaflow.simd.caller import outer; print(outer(), len(outer.stats.cache_hits))"
        environment = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(
            [sys.executable, "-B", "-c", code], cwd=tmp_path, env=environment, text=True
        ).split()

    assert [result_and_cache_hits(number) for number in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
    for damage in DAMAGE:
        for path in (tmp_path / "cache").rglob("*.nb?"):
            path.write_bytes(damage(path.read_bytes()))
        assert [result_and_cache_hits(2) for _ in range(2)] == [["2", "0"], ["2", "1"]]


def test_a_fit_stored_in_format_1_still_opens_whole():
    stored = read_fit(Path(__file__).parent / "data/fit_format_1.nc")
    assert stored.design.parameter_names == ["A", "B", "B_shift[on]", "vc", "ve", "t0"]
    assert stored.design.subjects == ["a_1", "a_2", "b_1", "b_2"]
    assert (stored.sampler.method, stored.seed, stored.converged) == ("de", 1, False)
    np.testing.assert_allclose(Likelihood(stored.design).by_person(stored.person), stored.log_likelihood, rtol=1e-8)
