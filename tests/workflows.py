"""Running the workflow on tiny simulated studies."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml

from lbaflow.config.stand_in import Recipe
from lbaflow.stand_in import make_stand_in

ROOT = Path(__file__).parents[1]
TIMEOUT = 600


def simulated_trials(groups=("all",), people=3, trials_per_cell=60, factors=None):
    recipe = Recipe(
        trials_per_cell=trials_per_cell,
        population={
            "people_per_group": people,
            "location": {"A": 0.7, "B": 1.0, "vc": 2.8, "ve": 1.5, "t0": 0.3},
            "scale": {"A": 0.1, "B": 0.1, "vc": 0.2, "ve": 0.2, "t0": 0.03},
        },
    )
    return make_stand_in(recipe, "test", 1, groups=groups, choices=2, factors=factors or {}, positive_drift=False)[0]


def write_study(folder, trials, models, task=None, **study):
    """A folder with the study `s` and its task `t`."""
    folder.mkdir(parents=True, exist_ok=True)
    trials.to_csv(folder / "trials.csv", index=False)
    tasks = {"t": {"trials": "trials.csv", "choices": 2, "models": models, **(task or {})}}
    (folder / "config.yaml").write_text(yaml.safe_dump({"studies": {"s": {**study, "tasks": tasks}}}))
    return folder


def copy_workflow(destination):
    """With the files' times kept, so that it counts as the same code."""
    for name in ("envs", "profiles", "scripts", "workflow"):
        shutil.copytree(ROOT / name, destination / name, ignore=shutil.ignore_patterns("__pycache__"))
    return Path(shutil.copy2(ROOT / "Snakefile", destination))


def replace_in(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


@contextmanager
def started(command, **options):
    """A process in a group of its own, none of which outlives the block."""
    with subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        **options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def run(command, succeeds=True, **options):
    """The command's console output."""
    with started(command, **options) as process:
        console = process.communicate(timeout=TIMEOUT)[0]
    assert (process.returncode == 0) == succeeds, console
    return console


def snakemake_command(folder, *arguments, snakefile=ROOT / "Snakefile"):
    return [sys.executable, "-m", "snakemake", "--snakefile", snakefile, "--directory", folder, *arguments]


def snakemake(folder, *arguments, snakefile=ROOT / "Snakefile", **options):
    return run(snakemake_command(folder, *arguments, snakefile=snakefile), **options)


def planned(folder, *arguments, **options):
    """The files, relative to results/, that a run would make."""
    lines = re.findall(r"^ +output: (.*)$", snakemake(folder, "--dry-run", *arguments, **options), re.MULTILINE)
    return {path.removeprefix("results/") for line in lines for path in line.split(", ")}


def fits(paths):
    return {path for path in paths if path.endswith(".nc")}
