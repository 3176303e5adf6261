"""The shipped configs and their stand-in trials."""

import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
import rdata
from workflows import ROOT, fits, planned, simulated_trials, snakemake

from lbaflow.config.load import load_config
from lbaflow.config.stand_in import Recipe
from lbaflow.errors import InputError
from lbaflow.spec.observation import Contaminants
from lbaflow.stand_in import make_stand_in

PAPERS = load_config(ROOT / "config.yaml")
FORSTMANN = ROOT / "examples/forstmann/config.yaml"


def stand_in(study, task, seed=1, **changes):
    study = PAPERS.studies[study]
    settings = study.tasks[task]
    recipe = Recipe(**{**settings.trials.simulate.model_dump(), **changes})
    return make_stand_in(
        recipe,
        task,
        seed,
        groups=study.groups,
        choices=settings.choices,
        factors=settings.factors,
        positive_drift=False,
    )


def test_stated_people_get_their_values_and_some_fast_trials():
    trials, truth = stand_in("striatum", "motion")
    assert truth.set_index("subject").loc["control_3", "B[accuracy]"] == 3.75
    assert set(trials.groupby(["subject", "emphasis"]).size()) == {100}
    assert 0 < (trials["rt"] < 0.3).mean() < 0.1
    by_emphasis = trials.groupby("emphasis")[["rt", "correct"]].mean()
    assert (by_emphasis.loc["speed"] < by_emphasis.loc["accuracy"]).all()


@pytest.mark.parametrize("task", ["decision", "search"])
def test_drawn_people_are_believable_and_show_the_stated_effect(task):
    trials, _ = stand_in("tdcs", task)
    assert 0.85 < trials["correct"].mean() < 0.98
    assert 0.5 < trials["rt"].median() < 1.5
    medians = trials.groupby(["group", "session"])["rt"].median().unstack()
    assert (medians["pre"] - medians["post"]).idxmax() == "anodal"
    pd.testing.assert_frame_equal(stand_in("tdcs_separate", task)[0], trials)
    assert not stand_in("tdcs", task, seed=2)[0].equals(trials)


def test_a_recipe_must_state_every_parameter():
    with pytest.raises(InputError, match=r"people: patient must name exactly A, B\[speed\], B\[accuracy\], vc, ve, t0"):
        stand_in("striatum", "motion", formulas={"B": "emphasis"})


def test_the_papers_have_a_job_for_each_model_and_group_and_one_flag_for_more_replicates(tmp_path):
    wanted = planned(tmp_path, "--configfile", ROOT / "config.yaml", "--config", "replicates=1000")
    jobs = pd.Series([path.split("/")[0] for path in fits(wanted) - {"striatum/power/null.nc"}]).value_counts()
    assert dict(jobs) == {"striatum": 3 * 2, "tdcs": 5 * 2, "tdcs_separate": 5 * 2 * 3}
    assert any(path.endswith("-1000.csv") for path in wanted)
    cited = [
        path for path in (ROOT / "docs/papers.md").read_text().split("`") if path.startswith(("striatum/", "tdcs/"))
    ]
    assert cited
    assert set(cited) <= wanted


def test_the_papers_take_no_default_from_their_trials():
    for study in PAPERS.studies.values():
        assert study.odds_labels
        for name, task in study.tasks.items():
            assert (task.rt_window, task.time_scale) == ((0.3, None), 1)
            assert task.contaminants == (Contaminants(rate=0.05, rt=(0, 1.2)) if name == "motion" else None)


def test_the_published_settings_differ_only_in_sampler_cut_and_renormalising():
    for name, study in load_config(ROOT / "examples/as_published/config.yaml").studies.items():
        ours = PAPERS.studies[name]
        assert (study.sampler.method, study.sampler.iterations) == ("de", 5000)
        assert (study.sampler.chains, study.sampler.burn_in) == {"striatum": (100, 4000), "tdcs": (24, 1000)}[name]
        for task, settings in ours.tasks.items():
            assert study.tasks[task].trials == settings.trials
            assert study.tasks[task].rt_window == {"striatum": (0.3, None), "tdcs": (0, None)}[name]
            for model in settings.models:
                assert study.spec(task, model) == ours.spec(task, model).model_copy(update={"renormalise": False})


@pytest.fixture
def served(tmp_path):
    """The example's config, pointed at a loopback server that has simulated trials in the real file's layout."""
    trials = simulated_trials(factors={"condition": ["1", "2", "3"]}, trials_per_cell=20)
    table = trials[["subject", "condition", "rt"]].assign(stim=1, resp=2 - trials["correct"])
    file = tmp_path / "forstmann.rda"
    rdata.write_rda(file, {"forstmann": table.astype({"subject": object, "condition": int})})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        task = load_config(FORSTMANN).studies["forstmann"].tasks["motion"]
        config = FORSTMANN.read_text().replace(task.sources[0], f"http://127.0.0.1:{server.server_port}/{file.name}")
        assert "https://" not in config
        (tmp_path / "config.yaml").write_text(
            config.replace(task.sha256, hashlib.sha256(file.read_bytes()).hexdigest())
        )
        yield file
        server.shutdown()


def test_the_real_data_example_downloads_and_reads_its_trials(served):
    snakemake(served.parent, "results/forstmann/motion/trials.csv")
    trials = pd.read_csv(served.parent / "results/forstmann/motion/trials.csv")
    assert dict(trials["emphasis"].value_counts()) == {"speed": 60, "neutral": 60, "accuracy": 60}
    assert 0.6 < trials["correct"].mean() < 1


def test_a_download_with_another_hash_is_refused(served):
    served.write_bytes(b"something else")
    console = snakemake(served.parent, succeeds=False)
    assert "sha256" in console[console.index("\nError: ") :].lower()
    assert "Traceback" not in console
    assert not list((served.parent / "results").rglob("*.rda"))
