"""One study is run for real; copies of it are then changed, to see what would run again."""

import os
import shutil

import pandas as pd
import pytest
import yaml
from workflows import ROOT, copy_workflow, fits, planned, replace_in, simulated_trials, snakemake

from lbaflow.config.load import load_config
from lbaflow.design.defaults import with_defaults
from lbaflow.sampling.storage import read_fit
from lbaflow.seeds import derive_seed

CONFIG = """
studies:
  mine:
    sampler: {ess: 100}
    recovery: {task: second, model: v.B, replicates: 2}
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
BATCH = "mine/recovery/batches/fitted/1-2.csv"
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
    """As zip or git would bring it: without .snakemake, and with new file times in no useful order."""
    copy = shutil.copytree(finished, tmp_path / "study", ignore=shutil.ignore_patterns(".snakemake"))
    for age, path in enumerate(sorted(copy.rglob("*"), key=lambda path: path.name[::-1])):
        os.utime(path, (1e9 + age, 1e9 + age))
    return copy


def edited_workflow(folder, source, addition="EDITED = True"):
    snakefile = copy_workflow(folder)
    with (folder / "scripts" / source).open("a") as file:
        print(addition, file=file)
    return snakefile


def test_only_the_users_study_is_run(finished):
    results = finished / "results"
    assert {path.name for path in results.iterdir()} == {".provenance", "mine", "logs", "config.yaml", "report.html"}
    assert {path.relative_to(results).as_posix() for path in results.rglob("*.nc")} == EVERY_FIT
    assert set(pd.read_csv(results / "mine/dic.csv")["model"]) == {"v B", "v+B", "v.B"}
    assert not list(results.glob("mine/*/*/.*.checkpoint"))


def test_levels_keep_their_spelling(finished):
    assert {"B[010]", "B[on]"} <= set(pd.read_csv(finished / "results/mine/first/v B/summary.csv")["parameter"])


def test_each_fit_has_its_own_seed(finished):
    assert read_fit(finished / "results/mine/first/v B/all.nc").seed == derive_seed(2, "mine", "first", "v B", "all")


def test_the_resolved_config_is_saved(finished):
    saved, stated = load_config(finished / "results/config.yaml"), load_config(finished / "config.yaml")
    assert saved.seed == 2
    assert list(saved.studies) == ["mine"]
    assert saved.studies["mine"].priors["vc"].location is not None
    assert stated.studies["mine"].tasks["first"].time_scale is None
    used = read_fit(finished / "results/mine/first/v B/all.nc").design.spec
    assert with_defaults(saved.studies["mine"].spec("first", "v B"), rt=[50.0]) == used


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
    ("source", "refitted"),
    [("families/lba/accumulator.py", EVERY_FIT), ("figures/predictions.py", set()), ("analysis/predictive.py", set())],
)
def test_edited_source_reruns_what_uses_it(study, tmp_path, source, refitted):
    wanted = planned(study, snakefile=edited_workflow(tmp_path / "workflow", f"lbaflow/{source}"))
    assert fits(wanted) == refitted
    assert "mine/first/v B/cdf.png" in wanted
    assert (BATCH in wanted) == bool(refitted)
    assert "mine/first/trials.csv" not in wanted


@pytest.mark.parametrize(
    ("source", "addition"),
    [
        ("lbaflow/families/lba/race.py", "# A comment"),
        ("refit_batch.py", '"""A docstring."""'),
        ("lbaflow/__init__.py", '__version__ = "99"'),
    ],
)
def test_an_edit_that_can_change_no_result_reruns_nothing(study, tmp_path, source, addition):
    assert not planned(study, snakefile=edited_workflow(tmp_path / "workflow", source, addition))


def test_fits_follow_trials_that_were_remade_alone_and_look_old(study):
    replace_in(study / "config.yaml", "trials: second.csv", "trials: second.csv\n        rt_window: [0.5, null]")
    snakemake(study, "results/mine/second/trials.csv")
    os.utime(study / "results/mine/second/trials.csv", (0, 0))
    assert fits(planned(study)) == EVERY_FIT - FIRST


def test_results_with_no_record_of_their_making_are_not_trusted(study):
    shutil.rmtree(study / "results/.provenance")
    assert fits(planned(study)) == EVERY_FIT


def test_what_left_the_config_is_moved_aside_and_the_users_own_files_stay(study):
    (study / "results/mine/first/my notes").mkdir()
    (study / "results/mine/first/my notes/table.csv").touch()
    config = yaml.load((study / "config.yaml").read_text(), yaml.BaseLoader)
    mine = config["studies"]["mine"]
    del mine["recovery"], mine["tasks"]["second"], mine["tasks"]["first"]["models"]["v+B"]
    (study / "config.yaml").write_text(yaml.safe_dump(config))
    snakemake(study)
    (aside,) = study.glob("results/superseded/*")
    for gone in (BATCH, "mine/second/trials.csv", "mine/first/v+B/summary.csv"):
        assert ((study / "results" / gone).exists(), (aside / gone).exists()) == (False, True)
    assert (study / "results/mine/first/my notes/table.csv").exists()
    assert list(pd.read_csv(study / "results/mine/dic.csv")["model"]) == ["v B"]


def test_another_versions_batches_are_moved_aside_and_not_overwritten(study, finished, tmp_path):
    other = edited_workflow(tmp_path / "workflow", "lbaflow/experiments/replicate.py", "derive_seed = lambda *_: 5")
    snakemake(study, "recovery", snakefile=other)
    (aside,) = study.glob("results/superseded/*")
    for path in (BATCH, "mine/recovery/estimates.csv"):
        assert (aside / path).read_bytes() == (finished / "results" / path).read_bytes()
        assert (study / "results" / path).read_bytes() != (aside / path).read_bytes()
    assert not list(aside.rglob("*.nc"))
