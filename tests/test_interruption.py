"""However jobs are started and stopped, the draws are those of an undisturbed serial run."""

import os
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from workflows import (
    ROOT,
    TIMEOUT,
    copy_workflow,
    replace_in,
    run,
    simulated_trials,
    snakemake,
    snakemake_command,
    started,
    write_study,
)

from lbaflow.config.load import load_config
from lbaflow.design.design import Design
from lbaflow.sampling.run import fit_design
from lbaflow.sampling.storage import read_fit
from lbaflow.seeds import derive_seed
from lbaflow.trials.store import read_trials


def assert_equals_undisturbed(folder, unit):
    study = load_config(folder / "config.yaml").studies["s"]
    design = Design.of(read_trials(folder / "results/s/t/trials.csv"), study.spec("t", "m")).unit(unit)
    undisturbed = fit_design(design, study.sampler, derive_seed(1, "s", "t", "m", unit))
    np.testing.assert_array_equal(read_fit(folder / f"results/s/t/m/{unit}.nc").person, undisturbed.person)


def test_eight_fits_race_on_a_cold_cache(tmp_path):
    groups = list("abcdefgh")
    folder = write_study(tmp_path / "study", simulated_trials(groups), {"m": {}}, groups=groups, sampler={"ess": 100})
    cold = tmp_path / "cache"
    targets = [f"results/s/t/m/{group}.nc" for group in groups]
    snakemake(folder, *targets, "--cores", "8", env={**os.environ, "NUMBA_CACHE_DIR": str(cold)})
    assert list(cold.rglob("*.nbc"))
    for group in groups:
        assert_equals_undisturbed(folder, group)


def test_a_killed_run_carries_on_and_a_live_one_keeps_its_folder(tmp_path):
    write_study(tmp_path, simulated_trials(), {"m": {}}, sampler={"ess": 4000})
    # A copy that saves checkpoints more often, so that a short fit has one.
    eager = copy_workflow(tmp_path / "eager")
    replace_in(eager.parent / "scripts/lbaflow/sampling/run.py", "BETWEEN_REPORTS = 5.0", "BETWEEN_REPORTS = 0.3")
    fit, checkpoint = Path("results/s/t/m/all.nc"), tmp_path / "results/s/t/m/.all.checkpoint"
    with started(snakemake_command(tmp_path, fit, "--cores", "1", snakefile=eager)) as launcher:
        deadline = time.monotonic() + TIMEOUT
        while not checkpoint.exists():
            assert launcher.poll() is None, "the fit ended before it could be killed"
            assert time.monotonic() < deadline
            time.sleep(0.05)
        jobs = psutil.Process(launcher.pid).children(recursive=True)
        for job in jobs:
            job.suspend()
        assert "another run is using" in snakemake(tmp_path, succeeds=False)
        launcher.kill()
        launcher.wait()
        for job in jobs:
            job.resume()
        # The pipe closes once the orphaned job has ended too.
        launcher.communicate(timeout=TIMEOUT)
    assert not (tmp_path / fit).exists()
    assert list(tmp_path.glob(".snakemake/locks/*"))
    half_written = checkpoint.with_name(".partial-0.nc")
    half_written.touch()

    console = snakemake(tmp_path, fit, snakefile=eager)
    assert "found the checkpoint" in console
    assert "rule preprocess" not in console
    assert not checkpoint.exists()
    assert not half_written.exists()
    assert_equals_undisturbed(tmp_path, "all")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_message(tmp_path):
    script = """
import pathlib, types
from lbaflow.steps import step
with step({"snakemake": types.SimpleNamespace(log=["job.log"], wildcards=[], rule="fit")}):
    pathlib.Path("/dev/full").write_text("draws")
"""
    console = run([sys.executable, "-c", script], succeeds=False, cwd=tmp_path, env={"PYTHONPATH": ROOT / "scripts"})
    assert console.startswith("Error: fit: the disk is full")
    assert console == (tmp_path / "job.log").read_text()
