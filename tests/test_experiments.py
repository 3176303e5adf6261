"""The simulate-and-refit experiments, and their summaries."""

import math
import os
import re
import signal
import time

import numpy as np
import pandas as pd
import pytest
from designs import DEFAULT_PRIORS, blank_design, simulated
from scipy import stats
from workflows import ROOT, planned, replace_in, simulated_trials, snakemake, snakemake_command, started, write_study

from lbaflow.analysis import power
from lbaflow.analysis.uniformity import LEVEL, UniformityTest, ecdf_counts
from lbaflow.experiments.arms import ArmSettings, build_arm
from lbaflow.experiments.batch import run_batch
from lbaflow.report.replicates import account
from lbaflow.sampling.storage import read_fit
from lbaflow.settings import Prior
from lbaflow.spec.model import ModelSpec
from lbaflow.spec.sampler import Sampler
from lbaflow.trials.store import read_trials

SMALL = {"A": 0.7, "ve": 1.4}
POPULATION = {
    "a": {"B": (0.6, 0.05), "vc": (2.8, 0.2), "t0": (0.25, 0.02)},
    "b": {"B": (1.6, 0.05), "vc": (2.8, 0.2), "t0": (0.25, 0.02)},
}


def arm(experiment, spec, trials=None, sampler=None, **settings):
    common = {"labels": {}, "seed": 1, "sampler": sampler or Sampler(), "group_value": "mean", "rivals": {}}
    return build_arm(ArmSettings(experiment=experiment, spec=spec, **common | settings), trials, [])


def planted(groups=("a", "b"), **options):
    spec = ModelSpec(groups=groups, formulas=SMALL)
    return arm("planning", spec, labels={"people": 5, "trials": 60}, population=POPULATION, **options)


def test_a_planted_difference_is_found_and_swapping_the_groups_flips_every_sign():
    forward, backward = (
        pd.DataFrame([row for number in range(1, 7) for row in planted(groups).rows(number)])
        for groups in (("a", "b"), ("b", "a"))
    )
    assert (set(forward["comparison"]), set(backward["comparison"])) == ({"b - a"}, {"a - b"})
    np.testing.assert_allclose(forward[["log_odds", "true_difference"]], -backward[["log_odds", "true_difference"]])
    curves = power.power_curves(forward, odds=10).set_index("parameter")["power"]
    assert curves["B"] == 1
    assert math.isnan(curves["vc"])


def test_replicates_depend_on_their_number_alone_and_a_journal_keeps_them(tmp_path):
    source, said = planted(), []
    assert len({source.replicate(number).design.data_hash for number in range(1, 13)}) == 12
    two = run_batch(source, range(1, 3), tmp_path / "journal", "same", said.append)
    with (tmp_path / "journal").open("a") as journal:
        journal.write('\n0123456789abcdef [3, [{"half": "writ')
    three = run_batch(source, range(1, 4), tmp_path / "journal", "same", said.append)
    last = run_batch(planted(), range(3, 4), tmp_path / "journal", "other settings", said.append)
    pd.testing.assert_frame_equal(three, pd.concat([two, last], ignore_index=True))
    assert said == ["2 replicates were finished by an earlier run"]

    # Other settings left those three in place. Damage costs only the replicate that it touches.
    journal = tmp_path / "journal"
    journal.write_bytes(journal.read_bytes().replace(b'"replicate": 1', b'"replicate": 7', 1) + b"\n\xff\xfe 0")
    pd.testing.assert_frame_equal(run_batch(source, range(1, 4), journal, "same", said.append), three)
    assert said[1:] == ["2 replicates were finished by an earlier run"]


def test_an_unconverged_replicate_is_kept_counted_and_not_used():
    failed = planted(sampler=Sampler(ess=5000, max_iterations=100)).rows(1)
    rows = pd.DataFrame([*failed, *planted().rows(2)])
    sentence, (warning,) = account(rows, ["people"])
    assert "Of 2 simulated data sets, 1 converged" in sentence
    assert "1 of 2 replicates did not converge: 5 1" in warning
    assert power.power_curves(rows, 10).set_index("parameter")["low"]["B"] == pytest.approx(0.025)


def test_a_replicate_in_which_somebody_cannot_respond_is_redrawn_whole():
    priors = DEFAULT_PRIORS | {"t0": Prior(location=(0.9, 0.3), scale=(4, 40), truncated=True)}
    design = blank_design(window=(0.3, 1), priors=priors)
    replicates = [arm("calibration", design.spec, design.trials).replicate(number) for number in range(12)]
    assert sum(replicate.redraws for replicate in replicates) > 3
    assert all(replicate.person[:, -1].max() < 1 for replicate in replicates)


def test_rates_and_densities_match_a_direct_count():
    null = pd.DataFrame({"hypothesis": "H0", "true_difference": 0.0, "log_odds": [-3, -1, 0, 2.0, 2.5]})
    alternative = pd.DataFrame({"hypothesis": "H1", "true_difference": [1, 1, -1, -1.0], "log_odds": [4, 1, -5, 3.0]})
    rows = pd.concat([null, alternative]).assign(comparison="b - a", parameter="B", converged=True, is_bound=False)
    at_ten = power.rate_table(rows).set_index("odds").loc[10]
    assert (at_ten["false_positives"], at_ten["power"], at_ten["wrong_signs"]) == (0.4, 0.5, 0.25)
    assert (at_ten["power_low"], at_ten["power_high"]) == pytest.approx(stats.binomtest(2, 4).proportion_ci())
    (row,) = power.density_table(rows, {("b - a", "B"): 1.5}).to_dict("records")
    assert row["density_h1"] == pytest.approx(stats.norm.pdf(1.5, 0.75, np.std([4, 1, -5, 3], ddof=1)))
    assert row["critical_odds"] == pytest.approx(math.exp(2.9))


def test_the_smallest_design_has_the_fewest_trials_in_all():
    curves = pd.DataFrame({"people": [5, 5, 20, 20], "trials": [50, 400, 50, 400], "power": [0.3, 0.85, 0.81, 1]})
    assert power.smallest_design(curves, 0.8) == (20, 50)
    assert power.smallest_design(curves[:3], 0.9) is None


def test_the_uniformity_test_has_its_stated_level_and_agrees_with_its_band():
    test, samples = UniformityTest(150), np.random.default_rng(0).integers(100, size=(4000, 150))
    rejected = np.array([test.p_value(ranks) < LEVEL for ranks in samples])
    low, high = test.band(LEVEL)
    outside = [((ecdf_counts(ranks) < low) | (ecdf_counts(ranks) > high)).any() for ranks in samples]
    assert rejected.mean() == pytest.approx(LEVEL, abs=0.012)
    assert (rejected == outside).all()


@pytest.mark.parametrize(("renormalise", "replicates"), [(True, 60), (False, 20)])
def test_calibration_passes_and_fails_without_the_windows_normaliser(renormalise, replicates):
    stated = {"B": ((0.4, 0.1), (4, 40)), "vc": ((3, 0.3), (4, 20)), "t0": ((0.12, 0.02), (4, 200))}
    priors = {
        name: DEFAULT_PRIORS[name].model_copy(update={"location": a, "scale": b}) for name, (a, b) in stated.items()
    }
    design = blank_design(3, 80, (0.3, None), formulas=SMALL, priors=DEFAULT_PRIORS | priors, renormalise=renormalise)
    source = arm("calibration", design.spec, simulated(design).trials)
    rows = pd.DataFrame([row for number in range(1, replicates + 1) for row in source.rows(number)])
    test = UniformityTest(replicates)
    p_values = rows.groupby(["level", "parameter"])["rank"].agg(lambda ranks: test.p_value(ranks.to_numpy()))
    assert rows["converged"].all()
    assert len(p_values) == 10
    assert (p_values.min() >= LEVEL / len(p_values)) == renormalise


def test_every_experiment_reaches_the_report_and_a_killed_batch_loses_nothing(tmp_path):
    entry, models = {"task": "t", "model": "m"}, {"m": SMALL, "slow": SMALL | {"vc": 1.0}}
    experiments = {
        "power": entry | {"replicates": 8, "batch_size": 8},
        "planning": entry | {"people": [3], "trials": [30], "replicates": 2},
        "calibration": entry | {"replicates": 2},
        "recovery": entry | {"replicates": 2},
        "model_recovery": {"task": "t", "replicates": 1},
    }
    folder = write_study(tmp_path, simulated_trials(("a", "b"), 3, 40), models, groups=["a", "b"], **experiments)
    results, batch = folder / "results/s", "results/s/power/batches/H1/1-8.csv"
    journal = results / "power/batches/H1/.1.checkpoint"
    with started(snakemake_command(folder, batch)) as process:
        while not (journal.exists() and journal.read_text().count("\n") >= 2):
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    assert not (folder / batch).exists()
    console = snakemake(folder, "all", "results/s/power/trials/H1/2.csv")
    assert "replicates were finished by an earlier run" in console

    fits, trials = [read_fit(results / f"t/m/{group}.nc") for group in "ab"], read_trials(results / "t/trials.csv")
    spec = fits[0].design.spec.model_copy(update={"groups": ("a", "b")})
    settings = {"labels": {"hypothesis": "H1"}, "seed": 1, "sampler": Sampler(), "group_value": "mean", "rivals": {}}
    undisturbed = build_arm(ArmSettings(experiment="power", spec=spec, **settings), trials, fits)
    rows = pd.read_csv(results / "power/log_odds.csv")
    expected = [row["log_odds"] for number in range(1, 9) for row in undisturbed.rows(number)]
    np.testing.assert_allclose(rows.query("hypothesis == 'H1'")["log_odds"], expected, rtol=1e-12)
    assert (rows.query("hypothesis == 'H0'")["true_difference"] == 0).all()
    replicate = read_trials(results / "power/trials/H1/2.csv")
    assert undisturbed.design.with_trials(replicate).data_hash == undisturbed.replicate(2).design.data_hash
    assert replicate["subject"].value_counts().to_dict() == trials["subject"].value_counts().to_dict()

    report = (folder / "results/report.html").read_text()
    for finding in ("8 replicates per hypothesis", "power at odds of 10", "Calibration ", "HDIs hold", "DIC picks"):
        assert finding in report
    assert "can show only a gross fault" in report
    replace_in(folder / "config.yaml", "replicates: 8", "replicates: 10")
    batches = {path for path in planned(folder) if "batches" in path or path.endswith(".nc")}
    assert batches == {f"s/power/batches/{hypothesis}/9-10.csv" for hypothesis in ("H0", "H1")}


def test_the_documented_plan_runs_with_no_data_at_all(tmp_path):
    (plan,) = re.findall(r"```yaml\n(studies:\n  plan:.*?)```", (ROOT / "docs/power.md").read_text(), re.DOTALL)
    (tmp_path / "config.yaml").write_text(plan)
    replace_in(tmp_path / "config.yaml", "[5, 10, 20]", "[3]")
    replace_in(tmp_path / "config.yaml", "[50, 200]", "[40]\n      replicates: 2")
    snakemake(tmp_path)
    assert "80% power at odds of 10 to 1 for B" in (tmp_path / "results/report.html").read_text()
