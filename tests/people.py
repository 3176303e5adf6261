"""Simulated people, for tests that start from a table of trials as a user would."""

import numpy as np

import lbaflow
from lbaflow.api.settings import MODEL, TASK, study_of
from lbaflow.trials.designs import designs_of
from lbaflow.trials.formats import as_table
from lbaflow.trials.preprocess import prepare

CUE = {"cue": ["one", "two"]}
ORDINARY = {"A": 0.7, "B": 0.9, "vc": 2.8, "ve": 1.2, "t0": 0.28}


def trials_of(people=8, count=150, seed=1, shifts=None, **values):
    """In two conditions of `cue`. `shifts` are from the first to the second."""
    rng, shifts = np.random.default_rng(seed), shifts or {}
    values = {name: value * np.exp(rng.normal(0, 0.1, people)) for name, value in (ORDINARY | values).items()}
    values |= {f"{name}_shift[two]": shift for name, shift in shifts.items()}
    model = dict.fromkeys(shifts, "1 + cue")
    return lbaflow.simulate(count, values, model=model, factors=CUE, seed=seed, rt_window=[0, 20]).drop(columns="data")


def timed_out(trials, deadline):
    late = trials["rt"] > deadline
    return trials.assign(rt=trials["rt"].mask(late), correct=trials["correct"].mask(late, 0))


def read(trials, model=None, **settings):
    """What was kept, and the model laid over it."""
    study = study_of(model, {"factors": CUE, **settings})
    prepared = prepare({"trials": as_table(trials)}, study.tasks[TASK], study.groups)
    return prepared, designs_of(study, TASK, prepared.trials)[MODEL]
