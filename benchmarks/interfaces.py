"""Each feature through each interface, from the start of its process. The trials are simulated."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import yaml
from common import REFERENCE, Cost, Row, snakemake, timed_command

import lbaflow
from lbaflow.sampling.warm_up import compile_kernels

COMMAND = [sys.executable, "-m", "lbaflow"]
# People in each of two groups, and trials a cell.
SIZES = {"small": (3, 60), "large": (30, 400)}
MODELS = {"threshold": {"B": "1 + cue"}, "drift": {"vc": "1 + cue", "ve": "1 + cue"}}
FIT = "import lbaflow, pandas; fit = lbaflow.fit(pandas.read_csv({path!r}), {model!r})"
ANALYSE = "; lbaflow.summary(fit); lbaflow.contrasts(fit); lbaflow.dic(fit); lbaflow.plot(fit)"
EXPERIMENT = {"task": "task", "model": "threshold", "replicates": 2, "batch_size": 1}
EXPERIMENTS = {
    "power": EXPERIMENT,
    "planning": EXPERIMENT | {"people": [4], "trials": [50]},
    "calibration": EXPERIMENT,
    "recovery": EXPERIMENT,
    "model_recovery": {"task": "task", "replicates": 1},
}


def _write_study(folder: Path, people: int, trials: int, **extra: object) -> None:
    spread = [0.9 + 0.3 * (k % 7) / 6 for k in range(2 * people)]
    values = {"A": 0.6, "B": spread, "B_shift[late]": -0.2, "vc": spread[::-1], "ve": 0, "t0": 0.25}
    factors = {"cue": ["early", "late"]}
    table = lbaflow.simulate(trials, values, model=MODELS["threshold"], factors=factors, rt_window=[0.3, 5])
    folder.mkdir(exist_ok=True)
    table.assign(group=["ab"[int(subject) % 2] for subject in table["subject"]]).to_csv(
        folder / "trials.csv", index=False
    )
    task = {"trials": "trials.csv", "simulated": True, "factors": factors, "rt_window": [0.3, 5], "models": MODELS}
    config = {"studies": {"study": {"groups": ["a", "b"], "tasks": {"task": task}, **extra}}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def _measure_size(folder: Path, people: int, trials: int) -> Iterator[tuple[str, str, Cost]]:
    _write_study(folder, people, trials)
    code = FIT.format(path=str(folder / "trials.csv"), model=MODELS["threshold"]) + ANALYSE
    yield "Python", "one model: fit, tables and a plot", timed_command([sys.executable, "-c", code])
    yield "command", "check", timed_command([*COMMAND, "check", folder])
    yield "command", "run: two models to a report", timed_command([*COMMAND, "run", folder])
    shutil.rmtree(folder / "results")
    yield "Snakemake", "two models to a report", timed_command(snakemake(folder))
    yield "Snakemake", "nothing to do", timed_command(snakemake(folder))
    _write_study(folder, people, trials, loo=True, **EXPERIMENTS)
    for target in ("loo", *EXPERIMENTS):
        yield "Snakemake", target, timed_command(snakemake(folder, target))


def _row(interface: str, feature: str, size: str, cost: Cost) -> Row:
    names = {"Interface": interface, "Feature": feature, "Input": size}
    return names | {"Wall s": cost.wall, "CPU s": cost.cpu}


def measure() -> list[Row]:
    rows = [_row("command", "--help", "", timed_command([*COMMAND, "--help"]))]
    model = dict.fromkeys(("B", "vc", "ve"), "emphasis")
    five = [sys.executable, "-c", FIT.format(path=str(REFERENCE / "five_people/trials.csv"), model=model)]
    with tempfile.TemporaryDirectory() as scratch:
        for state in ("cold: compiles", "warm"):
            rows.append(
                _row("Python", f"fit, {state}", "five_people", timed_command(five, {"NUMBA_CACHE_DIR": scratch}))
            )
        compile_kernels()
        for size, shape in SIZES.items():
            rows += [_row(how, what, size, cost) for how, what, cost in _measure_size(Path(scratch, size), *shape)]
    return rows


def measure_real_studies() -> list[Row]:
    """From `lbaflow init` to the report. Only the twelve choices of the identification study have to be stated."""
    compile_kernels()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        timed_command([sys.executable, REFERENCE.parent / "data/studies.py", scratch])
        for trials in sorted(Path(scratch).glob("*.csv")):
            folder = trials.with_suffix("")
            drafting = timed_command([*COMMAND, "init", trials, "--folder", folder])
            if folder.name == "identification":
                config = folder / "config.yaml"
                config.write_text(config.read_text().replace("choices: 2", "choices: 12"))
            running = timed_command([*COMMAND, "run", folder])
            found = pd.read_csv(folder / "results/study/findings.csv").query("verdict == 'difference'")
            said = [f"{row.parameter}, {row.comparison}: {row.mean:+.2f}" for row in found.itertuples()]
            cost = {"Wall s": drafting.wall + running.wall, "CPU s": drafting.cpu + running.cpu}
            rows.append({"Study": folder.name, **cost, "Findings": "; ".join(said)})
    return rows
