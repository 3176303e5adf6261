"""The methods text, against every key that changes the analysis."""

from dataclasses import replace

import numpy as np
import pytest
from people import trials_of
from synthetic_fits import scattered_fits

from lbaflow.analysis.model_results import analyse
from lbaflow.config.schema import Config, Study
from lbaflow.config.task import Model, Task
from lbaflow.report.methods import methods
from lbaflow.trials.designs import designs_of
from lbaflow.trials.preprocess import preprocess
from lbaflow.trials.store import Notes

ENTRY = {"task": "t", "model": "m", "replicates": 17}
TWO = {"m": {"B": "1 + cue"}, "other": {}}
# For each key: a value, and what the text must then say.
OF_STUDY = {
    "groups": (["b", "a"], "(2 b, 2 a)"),
    "group_sd": ("shared", "shared scales"),
    "group_value": ("location", "population's location"),
    "odds_labels": (True, "decisive"),
    "priors": ({"B": {"location": [1.23, 4]}}, "B: Normal(1.23, 4)"),
    "sampler": ({"ess": 777}, "at least 777"),
    "positive_drift": (True, "normals truncated at zero"),
    "renormalise": (False, "not renormalised"),
    "loo": (True, "PSIS-LOO"),
    "power": (ENTRY, "power study of the model m (task t) simulated 17"),
    "planning": (ENTRY | {"people": [7, 9], "trials": [33], "odds": 4}, "7 or 9 people a group and 33 trials"),
    "calibration": (ENTRY, "calibration of the model m (task t), on 17"),
    "recovery": (ENTRY, "Parameter recovery refitted the model m (task t) to 17"),
    "model_recovery": ({"task": "t", "replicates": 17}, "Model recovery simulated 17"),
}
OF_TASK = {
    "trials": ("p_?.csv", "read from p_?.csv"),
    "file": ({"separator": ","}, '"separator": ","'),
    "file_name": ("p_{subject}.csv", "files' names"),
    "people": ("people.csv", "came from people.csv"),
    "people_id": ("subject", "by its column subject"),
    "columns": ({"rt": "later"}, "later for rt"),
    "rt_unit": ("ms", "milliseconds"),
    "accuracy_codes": ({"correct": 0, "error": 1}, "code 0 meant a correct response"),
    "no_response": ({"block": 3}, "time-out where block was 3"),
    "keep": ({"block": {"min": 2}}, "only where block was at least 2"),
    "drop": ({"subject": "4"}, "dropped where subject was 4. "),
    "relabel": ({"cue": {"one": "two", "two": "one"}}, "one was read as two"),
    "choices": (5, "race of 5"),
    "factors": ({"cue": ["two", "one"]}, "a shift from two"),
    "rt_window": ([0.5, 0.9], "at least 0.5 s and at most 0.9 s"),
    "simulated": (True, "simulated trials"),
    "contaminants": ({"rate": 0.07, "rt": [0.1, 3]}, "7% of responses to be guesses, with RTs uniform from 0.1 to 3"),
    "time_outs": ("censored", "Time-outs were censored"),
    "omissions": (0.04, "4% of trials were taken to be lapses"),
    "time_scale": (7, "A: Normal(7, 14)"),
    "positive_drift": OF_STUDY["positive_drift"],
    "renormalise": OF_STUDY["renormalise"],
    "models": (TWO, "compared by DIC"),
}
OF_MODEL = {
    "A": (0.5, "A stayed fixed at 0.5"),
    "B": ("cue", "B had a value for each level of cue"),
    "vc": ("1 + cue", "A shift of vc is added"),
    "ve": ("cue", "ve had a value for each level of cue"),
    "t0": ("1 + cue", "A shift of B or t0 is the log of a ratio"),
    "sv": ("free", "sv had one value a person"),
    "logit_guess": ("cue", "logit_guess had a value for each level of cue"),
    "logit_omission": ("cue", "logit_omission had a value for each level of cue"),
    "by_group": (["B"], "shared all locations but those of B"),
}
# What some keys need beside them.
BESIDE = {
    "people_id": {"people": "people.csv"},
    "rt_unit": {"columns": {"rt": "ms"}},
    "no_response": {"rt_window": [0, 9]},
    "model_recovery": {"models": TWO},
    "logit_omission": {"rt_window": [0, 1], "time_outs": "censored", "omissions": "fitted"},
    "time_outs": {"rt_window": [0, 1]},
    "omissions": {"rt_window": [0, 1], "time_outs": "censored"},
}


@pytest.fixture(scope="module")
def text_of(tmp_path_factory):
    folder, trials = tmp_path_factory.mktemp("study"), trials_of(4, 30)
    trials = trials.assign(group=np.where(trials["subject"] < "3", "a", "b"), block=trials.index % 3 + 1)
    for subject, own in trials.assign(later=trials["rt"] + 0.1, ms=1000 * trials["rt"]).groupby("subject"):
        own.to_csv(folder / f"p_{subject}.csv", index=False)
    (folder / "people.csv").write_text("subject,age\n1,20\n2,30\n3,40\n4,50\n")

    def text(study=None, task=None, seed=1):
        task = {"trials": "p_*.csv", "factors": {"cue": ["one", "two"]}, "models": {"m": {"B": "1 + cue"}}} | (
            task or {}
        )
        study = Study.model_validate({"groups": ["a", "b"], "tasks": {"t": task}} | (study or {}))
        prepared = preprocess(sorted(folder.glob(task["trials"])), study.tasks["t"], study.groups, folder)
        results = {
            name: analyse(
                [replace(fit, sampler=study.sampler) for fit in scattered_fits(design, draws=10)],
                study.group_value,
                study.tasks["t"].is_simulated,
            )
            for name, design in designs_of(study, "t", prepared.trials).items()
        }
        notes = Notes(prepared.notes, prepared.deadline)
        return " ".join(methods(study, seed, {"t": results}, {"t": prepared.exclusions}, {"t": notes}).paragraphs)

    return text


@pytest.fixture(scope="module")
def plain(text_of):
    return text_of()


def test_no_key_is_left_untested():
    assert set(Config.model_fields) == {"seed", "studies", "stand_ins"}
    assert set(Study.model_fields) - set(OF_STUDY) == {"title", "tasks", "published"}
    assert set(Task.model_fields) - set(OF_TASK) == {"sha256"}
    assert set(Model.model_fields) == set(OF_MODEL) | {"family"}


@pytest.mark.parametrize(
    ("level", "key"), [(level, key) for level, keys in enumerate([OF_STUDY, OF_TASK, OF_MODEL]) for key in keys]
)
def test_each_key_shows_when_it_is_set_and_only_then(text_of, plain, level, key):
    value, words = (OF_STUDY, OF_TASK, OF_MODEL)[level][key]
    task = [{}, {key: value}, {"models": {"m": {"B": "1 + cue", key: value}}}][level] | BESIDE.get(key, {})
    assert words in text_of({key: value} if level == 0 else {}, task)
    assert words not in plain


def test_it_gives_the_conditions_the_seed_and_every_exclusion_with_its_count(text_of):
    text = text_of(
        task={"drop": {"subject": "4", "block": 1}, "factors": {"cue": ["two"]}, "models": {"m": {}}}, seed=42
    )
    for words in ("cue (two)", "seed was 42", "Of 240 rows", "120 by those filters", "60 as of another condition"):
        assert words in text
    assert "No trial remained of 1 person (4). That left 60 trials from 3 people" in text
