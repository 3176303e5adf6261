"""Whatever the user can mend ends in one message, with no traceback."""

import os
import sys

import pytest
from workflows import ROOT, run, simulated_trials, snakemake, snakemake_command, write_study

PLAIN = {"plain": {}}


def refusal(folder, *arguments):
    console = snakemake(folder, *arguments, succeeds=False)
    assert "Traceback" not in console
    (message,) = [line for line in console.splitlines() if line.startswith("Error: ")]
    return message


@pytest.mark.parametrize(
    ("models", "study", "named"),
    [
        (PLAIN, {"sampler": {"method": "de", "chains": 8, "iterations": 100, "burn_in": 100}}, "burn_in"),
        (PLAIN, {"sampler": {"method": "de", "chains": 2, "iterations": 100, "burn_in": 50}}, "chains"),
        (PLAIN, {"grops": ["a"]}, "grops"),
        ({"../v": {}}, {}, "'../v' cannot name a folder. Allowed"),
    ],
)
def test_settings_are_refused_before_any_job(tmp_path, models, study, named):
    assert named in refusal(write_study(tmp_path, simulated_trials(), models, **study))
    assert not (tmp_path / "results").exists()


def test_an_unidentifiable_model_is_refused_before_any_job(tmp_path):
    trials = simulated_trials(factors={"a": ["x", "y"]})
    factors = {"factors": {"a": ["x", "y"], "b": ["x", "y"]}}
    write_study(tmp_path, trials.assign(b=trials["a"]), {**PLAIN, "tangled": {"vc": "a + b"}}, factors)
    message = refusal(tmp_path)
    assert "tangled" in message
    assert "cannot be told apart" in message
    assert message in next(tmp_path.glob(".snakemake/log/*.log")).read_text()
    assert not (tmp_path / "results").exists()


def test_a_wrong_column_is_named(tmp_path):
    write_study(tmp_path, simulated_trials(), PLAIN, {"columns": {"rt": "latency"}})
    assert "latency" in refusal(tmp_path)


def test_a_fit_that_does_not_converge_says_so_and_keeps_its_work(tmp_path):
    write_study(tmp_path, simulated_trials(), PLAIN, sampler={"ess": 100_000, "max_iterations": 600})
    message = refusal(tmp_path)
    assert "converge" in message
    assert message in (tmp_path / "results/logs/s/t/plain/fit-all.log").read_text()
    assert [path.name for path in (tmp_path / "results/s/t/plain").iterdir()] == [".all.checkpoint"]


@pytest.mark.parametrize(("locked", "way"), [(".", "run"), (".", "init"), (".", "snakemake"), ("results", "run")])
def test_a_read_only_folder_is_one_message(tmp_path, locked, way):
    (write_study(tmp_path, simulated_trials(), PLAIN) / "results").mkdir()
    command = {"run": ["run"], "init": ["init", "trials.csv", "--force"]}.get(way)
    command = [sys.executable, "-m", "lbaflow", *command] if command else snakemake_command(tmp_path)
    # Permissions bind root only once it gives up this power.
    as_a_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)
    (tmp_path / locked).chmod(0o555)
    console = run([*as_a_user, *command], False, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(ROOT / "scripts")})
    (tmp_path / locked).chmod(0o755)
    (message,) = [line for line in console.splitlines() if "Error" in line]
    assert message.startswith(f"Error: cannot write to {(tmp_path / locked).resolve()}: ")
    assert "File " not in console
