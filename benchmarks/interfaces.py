"""Each feature through each interface, from the start of its process. The trials are simulated."""

import shutil
import sys
import tempfile
from pathlib import Path

import yaml
from common import REFERENCE, Cost, Row, snakemake, timed_command

import lbaflow

COMMAND = [sys.executable, "-m", "lbaflow"]
# People in each of two groups, and trials a cell.
SIZES = {"small": (3, 60), "large": (30, 400)}
MODELS = {"threshold": {"B": "1 + cue"}, "drift": {"vc": "1 + cue"}}
FIT = "import lbaflow, pandas; fit = lbaflow.fit(pandas.read_csv({path!r}), {model!r})"
ANALYSE = "; lbaflow.summary(fit); lbaflow.contrasts(fit); lbaflow.dic(fit); lbaflow.plot(fit)"
EXPERIMENT = {"task": "task", "model": "threshold", "replicates": 4, "batch_size": 2}
EXPERIMENTS = {
    "power": EXPERIMENT,
    "planning": EXPERIMENT | {"people": [4], "trials": [50]},
    "calibration": EXPERIMENT,
    "recovery": EXPERIMENT,
    "model_recovery": {"task": "task", "replicates": 2},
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


def measure() -> list[Row]:
    costs: dict[tuple[str, str, str], Cost] = {("command", "--help", ""): timed_command([*COMMAND, "--help"])}
    five = FIT.format(
        path=str(REFERENCE / "five_people/trials.csv"), model=dict.fromkeys(("B", "vc", "ve"), "emphasis")
    )
    with tempfile.TemporaryDirectory() as scratch:
        cache = {"NUMBA_CACHE_DIR": scratch}
        for state in ("cold: compiles", "warm"):
            costs["Python", f"fit, {state}", "five_people"] = timed_command([sys.executable, "-c", five], cache)
        for size, (people, trials) in SIZES.items():
            folder = Path(scratch, size)
            _write_study(folder, people, trials)
            code = FIT.format(path=str(folder / "trials.csv"), model=MODELS["threshold"]) + ANALYSE
            costs["Python", "fit, tables and a plot", size] = timed_command([sys.executable, "-c", code])
            costs["command", "check", size] = timed_command([*COMMAND, "check", folder])
            costs["command", "run: two models to a report", size] = timed_command([*COMMAND, "run", folder])
            costs["Snakemake", "nothing to do", size] = timed_command(snakemake(folder))
        folder = Path(scratch, "small")
        shutil.rmtree(folder / "results")
        costs["Snakemake", "two models to a report", "small"] = timed_command(snakemake(folder))
        people, trials = SIZES["small"]
        _write_study(folder, people, trials, loo=True, **EXPERIMENTS)
        for target in (*EXPERIMENTS, "results/study/loo.csv"):
            costs["Snakemake", Path(target).stem, "small"] = timed_command(snakemake(folder, target))
    return [
        {
            "Interface": interface,
            "Feature": feature,
            "Input": size,
            "Wall s": cost.wall,
            "CPU s": cost.cpu,
            "Peak MB": cost.megabytes,
        }
        for (interface, feature, size), cost in costs.items()
    ]
