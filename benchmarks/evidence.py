"""Checks of the answers that are too long for the test suite. Calibration has a study folder of its own."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import CASES, REFERENCE, ROOT, Row, reference_design, snakemake, timed, timed_command

from lbaflow.config.load import load_config
from lbaflow.experiments.arms import ArmSettings, build_arm
from lbaflow.sampling.diagnostics import ess_bulk, r_hat
from lbaflow.sampling.run import fit_design
from lbaflow.sampling.storage import read_fit
from lbaflow.spec.sampler import Sampler
from lbaflow.trials.store import read_trials

SUMMARY = "results/check/task/model/summary.csv"


def reference_posteriors() -> list[Row]:
    """Each reference case through Snakemake at default settings, on five seeds, judged by its own compare.py."""
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("reference", "data"):
            shutil.copytree(REFERENCE.parent / name, Path(scratch, name))
        for case in (*CASES, "deadline"):
            folder = Path(scratch, "reference", case)
            folder.chmod(0o755)
            # People are always independent here.
            (config := folder / "config.yaml").chmod(0o644)
            config.write_text(config.read_text().replace(", correlated: false", ""))
            for seed in range(1, 6):
                cost = timed_command(snakemake(folder, SUMMARY, "--config", f"seed={seed}"))
                compare = [
                    sys.executable,
                    str(REFERENCE / "compare.py"),
                    str(folder / "expected.csv"),
                    str(folder / SUMMARY),
                ]
                verdict = subprocess.run(compare, capture_output=True, text=True, check=False)
                rows.append(
                    {"Case": case, "Seed": seed, "Passes": verdict.returncode == 0, "Peak MB": cost.megabytes}
                    | {"Verdict": verdict.stdout.splitlines()[-1]}
                )
    return rows


def normaliser() -> list[Row]:
    """The group's values for the Forstmann trials, with and without the window's normaliser."""
    design = reference_design("speed_accuracy")
    designs = (design, replace(design, spec=design.spec.model_copy(update={"renormalise": False})))
    kept, dropped = (fit_design(own, Sampler(), 1).group_values()[:, :, 0] for own in designs)
    return [
        {"Parameter": name, "With": kept[..., j].mean(), "SD": kept[..., j].std(), "Without": dropped[..., j].mean()}
        | {"Shift, in SDs": (dropped[..., j].mean() - kept[..., j].mean()) / kept[..., j].std()}
        for j, name in enumerate(design.parameter_names)
    ]


def published_settings() -> list[Row]:
    """How far the papers' sampler settings get on five_people."""
    design = reference_design("five_people")
    samplers = {
        "default": Sampler(),
        "de: 24 x 5,000, 1,000 dropped": Sampler(method="de", chains=24, iterations=5000, burn_in=1000),
        "de: 100 x 5,000, 4,000 dropped": Sampler(method="de", chains=100, iterations=5000, burn_in=4000),
    }
    expected = pd.read_csv(REFERENCE / "five_people/expected.csv", index_col=["level", "unit", "parameter"])
    rows = []
    for name, sampler in samplers.items():
        fit, cost = timed(partial(fit_design, design, sampler, 1))
        labels, draws = fit.columns()
        means = pd.Series(draws.mean(axis=(0, 1)), pd.MultiIndex.from_tuples(labels)).reindex(expected.index)
        rows.append(
            {
                "Sampler": name,
                "CPU s": cost.cpu,
                "Largest R-hat": r_hat(draws).max(),
                "Smallest ESS": ess_bulk(draws).min(),
            }
            | {"Worst mean, SDs off": ((means - expected["mean"]) / expected["sd"]).abs().max()}
        )
    return rows


def log_odds_error() -> list[Row]:
    """50 replicates of the striatum power study beside refits with ten times the ESS. It needs ./run's results."""
    study, results = load_config(ROOT / "config.yaml").studies["striatum"], ROOT / "results/striatum"
    trials = read_trials(results / "motion/trials.csv")
    sources = {"H0": [results / "power/null.nc"], "H1": [results / f"motion/full/{group}.nc" for group in study.groups]}
    common = {
        "experiment": "power",
        "seed": 1,
        "spec": study.spec("motion", "full"),
        "group_value": "location",
        "rivals": {},
    }
    tables = []
    for sampler, stream in ((Sampler(), 0), (Sampler(ess=4000), 1)):
        rows = []
        for hypothesis, files in sources.items():
            settings = ArmSettings.model_validate(common | {"labels": {"hypothesis": hypothesis}, "sampler": sampler})
            arm = build_arm(settings, trials, list(map(read_fit, files)))
            # The long refits get seeds of their own, or they would begin with the short ones' draws.
            replicates = map(arm.replicate, range(1, 26))
            rows += [row for one in replicates for row in arm.record(one._replace(seed=one.seed + stream))]
        tables.append(pd.DataFrame(rows))
    short, long = tables
    errors = (short["log_odds"] - long["log_odds"]) / np.hypot(short["mcse"], long["mcse"])
    errors = errors[~short["is_bound"] & ~long["is_bound"]]
    within = {f"Within {limit} errors": f"{(errors.abs() < limit).mean():.1%}" for limit in (2, 3)}
    return [{"Log odds": len(errors), "RMS difference, in stated errors": (errors**2).mean() ** 0.5, **within}]


def known_answers() -> list[Row]:
    """Planted changes in real and simulated trials, through an unedited `lbaflow init` and `lbaflow run`."""
    rows: dict[str, Row] = {}
    environment = {**os.environ, "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    for seed in "123":
        with tempfile.TemporaryDirectory() as scratch:
            command = [sys.executable, str(REFERENCE.parent / "known_answers.py"), scratch, seed]
            printed = subprocess.run(command, capture_output=True, text=True, env=environment, check=False).stdout
        for check, verdict in re.findall(r"^(\w+): (.*)$", printed, re.MULTILINE):
            rows.setdefault(check, {"Check": check})[f"Seed {seed}"] = verdict
    return list(rows.values())
