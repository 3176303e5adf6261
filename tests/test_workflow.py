"""One study is run for real; copies of it are then changed, to see what would run again."""

import os
import shutil

import pandas as pd
import pytest
from workflows import ROOT, copy_workflow, fits, planned, replace_in, simulated_trials, snakemake

from lbaflow.config.load import load_config
from lbaflow.sampling.storage import read_fit
from lbaflow.seeds import derive_seed

CONFIG = """
studies:
  mine:
    sampler: {ess: 100}
    tasks:
      first:
        trials: data/*.csv
        choices: 2
        factors: {cue: [010, on]}
        models:
          v B: {B: cue}
          v+B: {A: 0.7}
      second:
        trials: second.csv
        choices: 2
        models:
          v.B: {A: 0.7}
"""
FIRST = {"mine/first/v B/all.nc", "mine/first/v+B/all.nc"}
EVERY_FIT = {*FIRST, "mine/second/v.B/all.nc"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a study")
    (folder / "data").mkdir()
    for subject, trials in simulated_trials(factors={"cue": ["010", "on"]}).groupby("subject"):
        trials.to_csv(folder / "data" / f"{subject}.csv", index=False)
    simulated_trials().to_csv(folder / "second.csv", index=False)
    (folder / "config.yaml").write_text(CONFIG)
    snakemake(folder, "--config", "seed=2")
    replace_in(folder / "config.yaml", "studies:", "seed: 2\nstudies:")
    return folder


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study")


def test_only_the_users_study_is_run(finished):
    results = finished / "results"
    assert {path.name for path in results.iterdir()} == {"mine", "logs", "config.yaml", "report.html"}
    assert {path.relative_to(results).as_posix() for path in results.rglob("*.nc")} == EVERY_FIT
    assert set(pd.read_csv(results / "mine/dic.csv")["model"]) == {"v B", "v+B", "v.B"}
    assert not list(results.rglob(".*.checkpoint"))


def test_levels_keep_their_spelling(finished):
    assert {"B[010]", "B[on]"} <= set(pd.read_csv(finished / "results/mine/first/v B/summary.csv")["parameter"])


def test_each_fit_has_its_own_seed(finished):
    assert read_fit(finished / "results/mine/first/v B/all.nc").seed == derive_seed(2, "mine", "first", "v B", "all")


def test_the_resolved_config_is_saved(finished):
    saved, stated = load_config(finished / "results/config.yaml"), load_config(finished / "config.yaml")
    assert saved.seed == 2
    assert list(saved.studies) == ["mine"]
    assert saved.studies["mine"].priors["t0"].location is not None
    assert saved.studies["mine"].spec("first", "v B") == stated.studies["mine"].spec("first", "v B")


def test_a_configfile_replaces_the_examples(study):
    mine = (study / "config.yaml").rename(study / "mine.yaml")
    shutil.copy(ROOT / "config.yaml", study)
    assert "Nothing to be done" in snakemake(study, "--configfile", mine)


def test_a_second_run_does_nothing(study):
    assert "Nothing to be done" in snakemake(study)


def test_a_target_runs_only_what_it_needs(study):
    shutil.rmtree(study / "results")
    wanted = planned(study, "results/mine/first/v+B/all.nc")
    assert fits(wanted) == {"mine/first/v+B/all.nc"}
    assert all(path.startswith("mine/first/") for path in wanted)


def test_an_edited_rt_refits_its_task_even_if_the_file_looks_old(study):
    path = study / "data/all_1.csv"
    trials = pd.read_csv(path, dtype={"cue": str})
    trials.loc[0, "rt"] += 0.1
    trials.to_csv(path, index=False)
    os.utime(path, (0, 0))
    assert fits(planned(study)) == FIRST


def test_a_glob_that_gains_or_loses_a_file_refits_its_task(study):
    extra = shutil.copy2(study / "data/all_1.csv", study / "data/extra.csv")
    assert fits(planned(study)) == FIRST
    extra.unlink()
    (study / "data/all_1.csv").unlink()
    assert fits(planned(study)) == FIRST


def test_an_edited_model_refits_itself_and_reads_no_trials(study):
    replace_in(study / "config.yaml", "{B: cue}", "{vc: cue}")
    wanted = planned(study)
    assert fits(wanted) == {"mine/first/v B/all.nc"}
    assert "mine/first/trials.csv" not in wanted


@pytest.mark.parametrize(
    ("source", "refitted"), [("numerics/accumulator.py", EVERY_FIT), ("figures/predictions.py", set())]
)
def test_edited_source_reruns_what_uses_it(study, tmp_path, source, refitted):
    snakefile = copy_workflow(tmp_path / "workflow")
    with (snakefile.parent / "scripts/lbaflow" / source).open("a") as file:
        file.write("EDITED = True\n")
    wanted = planned(study, snakefile=snakefile)
    assert fits(wanted) == refitted
    assert "mine/first/v B/cdf.png" in wanted
    assert "mine/first/trials.csv" not in wanted
