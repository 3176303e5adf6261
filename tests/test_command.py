"""The `lbaflow` command, its tutorial, and the config reference."""

import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from designs import shared
from workflows import ROOT, simulated_trials, write_study

from lbaflow.cli.check import check, checked
from lbaflow.cli.init import init
from lbaflow.config import reference
from lbaflow.errors import InputError

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT / "scripts")}


def lbaflow(folder, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "lbaflow", *arguments], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )


def initialised(folder, files, people=None, header=None):
    init(list(map(str, files)), folder, people, header, None, False)
    config, (task,) = checked(folder)
    return config.studies["study"], config.studies["study"].tasks["main"], task.prepared


@pytest.fixture
def trials():
    table = simulated_trials(people=2, trials_per_cell=30, factors={"session": ["post", "pre"]})
    return table.assign(rt=(1000 * table["rt"]).round())


def test_the_tutorial_runs(tmp_path):
    commands = "\n".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL))
    script = f'set -e; python() {{ "{sys.executable}" "$@"; }}; lbaflow() {{ python -m lbaflow "$@"; }}\n{commands}'
    result = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    results = tmp_path / "first-study/results"
    assert "simulated data" in (results / "report.html").read_text()
    ranked = pd.read_csv(results / "study/dic.csv").set_index("model")
    assert ranked["delta"]["threshold"] < 10 < ranked["delta"][["baseline", "non_decision"]].min()


def test_init_finds_psychopys_columns_ids_in_file_names_and_groups_in_a_table(tmp_path, trials):
    for subject, own in trials.groupby("subject"):
        rows = {"session": own["session"], "key_resp.rt": own["rt"] / 1000, "key_resp.corr": own["correct"]}
        table = pd.DataFrame(rows).assign(**{"trials.thisN": range(len(own)), "welcome.rt": np.nan})
        pd.concat([pd.DataFrame({"welcome.rt": [3.2]}), table]).to_csv(tmp_path / f"{subject}.csv", index=False)
    (tmp_path / "people.csv").write_text("id,group\nall_1,young\nall_2,old\n")
    study, task, prepared = initialised(tmp_path, [tmp_path / "*.csv"], tmp_path / "people.csv")
    assert (study.groups, task.factors) == (("old", "young"), {"session": ("pre", "post")})
    assert (task.models["threshold"].B, task.contaminants.rate) == ("1 + session", "fitted")
    assert len(prepared.trials) == len(trials)


def test_init_keeps_only_gorillas_responses_and_drops_practice(tmp_path, trials):
    responses = trials.assign(zone="response_keyboard", display="task")
    others = [responses.assign(zone="fixation", rt=500, correct=0), responses[:5].assign(display="practice")]
    names = {"subject": "Participant Public ID", "rt": "Reaction Time", "correct": "Correct", "zone": "Zone Type"}
    pd.concat([responses, *others]).rename(columns=names).to_csv(tmp_path / "task.csv", index=False)
    _, task, prepared = initialised(tmp_path, [tmp_path / "task.csv"])
    assert (task.rt_unit, len(prepared.trials)) == ("ms", len(trials))


def test_init_reads_psytoolkits_status_once_it_has_a_header(tmp_path, trials):
    rows = trials.assign(correct=2 - trials["correct"])[["session", "correct", "rt"]]
    (tmp_path / "p1.txt").write_text(rows.to_csv(sep=" ", header=False, index=False) + "pre 3 5000\n")
    with pytest.raises(InputError, match="no header line"):
        initialised(tmp_path, [tmp_path / "p1.txt"])
    *_, prepared = initialised(tmp_path, [tmp_path / "p1.txt"], header="session,status,rt")
    assert prepared.trials["correct"].sum() == trials["correct"].sum()
    assert prepared.trials["subject"][prepared.trials["rt"].isna()].tolist() == ["p1"]


def test_init_ends_the_window_before_a_pile_and_never_overwrites(tmp_path, trials):
    pd.concat([trials, trials[:6].assign(rt=4000, correct=0)]).to_csv(tmp_path / "t.csv", index=False)
    assert initialised(tmp_path, [tmp_path / "t.csv"])[1].rt_window == ("auto", 1.51)
    with pytest.raises(InputError, match="--force"):
        initialised(tmp_path, [tmp_path / "t.csv"])


@pytest.mark.parametrize(
    ("name", "people", "choices"),
    [
        ("forstmann.rda", 19, 2),
        ("garner_visual_search.csv", 50, 2),
        ("garner_prepost.csv.gz", 99, 2),
        ("morey_absolute_id.csv.gz", 165, 12),
    ],
)
def test_init_gives_a_config_that_checks_for_real_files(tmp_path, name, people, choices):
    _, task, prepared = initialised(tmp_path, [shared(f"data/{name}")])
    assert (prepared.trials["subject"].nunique(), task.choices) == (people, choices)


def test_check_prints_people_cells_exclusions_and_jobs(tmp_path, capsys):
    trials = simulated_trials(("a", "b"), factors={"cue": ["x", "y", "z"]})
    check(write_study(tmp_path, trials, {"m": {"B": "cue"}}, {"factors": {"cue": ["x", "y"]}}, groups=["a", "b"]))
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("6 people", "360 other_level", "median RT", "B[x], B[y]", "makes 2 fits"))
    assert not (tmp_path / "results").exists()


def test_a_group_whose_label_looks_like_markup_gets_its_fit(tmp_path):
    groups = ["<b>&_%", "older adults"]
    write_study(tmp_path, simulated_trials(groups), {"m": {}}, groups=groups)
    assert lbaflow(tmp_path, "run", ".", "results/s/t/m/summary.csv").returncode == 0
    assert set(pd.read_csv(tmp_path / "results/s/t/m/summary.csv").query("level == 'scale'")["unit"]) == set(groups)


def test_a_group_with_no_trials_for_its_own_parameter_is_refused(tmp_path):
    trials = simulated_trials(("a", "b"), factors={"cue": ["x", "y"]}).query("group == 'a' or cue == 'x'")
    settings = {"task": {"factors": {"cue": ["x", "y"]}}, "groups": ["a", "b"]}
    with pytest.raises(InputError, match=r"group b has no trials that bear on B\[y\]"):
        checked(write_study(tmp_path, trials, {"m": {"B": "cue"}}, **settings))
    assert checked(write_study(tmp_path, trials, {"m": {"B": "cue", "by_group": ["vc"]}}, **settings))


@pytest.mark.parametrize(
    ("task", "empty", "advice"),
    [
        ({"columns": {"rt": "latency"}}, False, "columns: {rt: NAME}"),
        ({"rt_unit": "ms"}, False, "Set `rt_unit: s`"),
        ({"models": {"m": {"t0": 0.9}}}, False, "t0 is fixed at 0.9 s"),
        ({}, True, "trials.csv: is empty"),
        ({"choises": 2}, False, "Did you mean 'choices'?"),
    ],
)
def test_a_mistake_ends_in_one_line_that_says_what_to_change(tmp_path, task, empty, advice):
    write_study(tmp_path, simulated_trials(), {"m": {}}, task)
    if empty:
        (tmp_path / "trials.csv").write_text("")
    result = lbaflow(tmp_path, "run")
    (line,) = (result.stdout + result.stderr).splitlines()
    assert (result.returncode, advice in line) == (2, True)


def test_help_loads_no_numerical_library():
    code = "import sys, lbaflow.cli.main, lbaflow.config.load; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], env=ENVIRONMENT, text=True) == "set()\n"


def test_the_config_reference_follows_the_schema():
    assert (ROOT / reference.PAGE).read_text() == reference.page()
