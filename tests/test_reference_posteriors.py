"""The default sampler against long runs of two other samplers. `benchmarks/run.py references` tries more seeds."""

import subprocess
import sys

import pytest
from designs import shared

from lbaflow.analysis.summary import summarise
from lbaflow.config.load import parse_config, read_yaml
from lbaflow.sampling.run import fit_design
from lbaflow.spec.sampler import Sampler
from lbaflow.trials.survey import survey


@pytest.mark.parametrize("case", ["five_people", "six_choices", "speed_accuracy", "visual_search", "deadline"])
def test_the_posterior_is_the_known_one(case, tmp_path):
    folder = shared(f"reference/{case}")
    stated = read_yaml(folder / "config.yaml")
    # People are always independent here.
    assert stated["studies"]["check"]["tasks"]["task"]["models"]["model"].pop("correlated", "false") == "false"
    (task,) = survey(parse_config(stated), folder)
    summarise([fit_design(task.designs["model"], Sampler(), 1)]).to_csv(tmp_path / "summary.csv", index=False)
    command = [sys.executable, folder.parent / "compare.py", folder / "expected.csv", tmp_path / "summary.csv"]
    verdict = subprocess.run(command, capture_output=True, text=True)
    assert verdict.returncode == 0, verdict.stdout + verdict.stderr
