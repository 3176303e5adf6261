# What the rules look up in the config: their wildcards, inputs and settings.

import re
from importlib.metadata import version

from lbaflow.config.names import file_stem
from lbaflow.report.names import EXPERIMENT_FILES, MODEL_FILES, STUDY_FILES
from lbaflow.sources import source_hash
from lbaflow.workflow.code import code_hash

STUDY = "results/{study}"
TASK = "results/{study}/{task}"
MODEL = "results/{study}/{task}/{model}"

TASKS = [
    (study, task)
    for study, settings in SETTINGS.studies.items()
    for task in settings.tasks
    if settings.tasks[task].trials is not None
]


def any_of(names):
    return "|".join(map(re.escape, sorted(set(names))))


STUDIES = SETTINGS.studies.values()
WILDCARDS = {
    "study": any_of(SETTINGS.studies),
    "task": any_of(task for study in STUDIES for task in study.tasks),
    "model": any_of(model for study in STUDIES for task in study.tasks.values() for model in task.models),
    "unit": any_of(["all", *(file_stem(group) for study in STUDIES for group in study.groups)]),
}


def study_of(wildcards):
    return SETTINGS.studies[wildcards.study]


def task_of(wildcards):
    with refusals():
        if wildcards.task not in study_of(wildcards).tasks:
            raise InputError(f"the study {wildcards.study} has no task {wildcards.task}")
    return study_of(wildcards).tasks[wildcards.task]


def spec_of(wildcards):
    with refusals():
        if wildcards.model not in task_of(wildcards).models:
            raise InputError(f"the task {wildcards.task} has no model {wildcards.model}")
    return study_of(wildcards).spec(wildcards.task, wildcards.model)


def plain(settings):
    """Snakemake compares, and so notices changes in, only params of built-in types."""
    return settings.model_dump(mode="json")


def tasks_with_trials(study):
    return [task for name, task in TASKS if name == study]


def models_by_task(study):
    return {task: list(SETTINGS.studies[study].tasks[task].models) for task in tasks_with_trials(study)}


def each_task(study, name):
    return [f"results/{study}/{task}/{name}" for task in tasks_with_trials(study)]


def each_model(study, name):
    """In the order of `models_by_task`, so that `steps.nested` can put a job's inputs back in that shape."""
    return [
        f"results/{study}/{task}/{model}/{name}" for task, models in models_by_task(study).items() for model in models
    ]


def fit_files(study, task, model):
    units = SETTINGS.studies[study].spec(task, model).fit_units
    return [f"results/{study}/{task}/{model}/{file_stem(unit)}.nc" for unit in units]


def model_fits(wildcards):
    spec_of(wildcards)
    return fit_files(wildcards.study, wildcards.task, wildcards.model)


def fit_spec(wildcards):
    spec = spec_of(wildcards)
    with refusals():
        if wildcards.unit not in map(file_stem, spec.fit_units):
            raise InputError(
                f"the model {wildcards.model} has no fit {wildcards.unit}; it has {', '.join(spec.fit_units)}"
            )
    return plain(spec)


def stand_in_settings(wildcards):
    study, task = study_of(wildcards), task_of(wildcards)
    spec = study.spec(wildcards.task, next(iter(task.models)))
    return {
        "recipe": plain(task.trials.simulate),
        "design": spec.model_dump(mode="json", include={"groups", "choices", "factors", "positive_drift"}),
    }


def studies_with(entry):
    named = [name for name, study in SETTINGS.studies.items() if getattr(study, entry)]
    return list(filter(tasks_with_trials, named)) if entry == "loo" else named


def sections_file(study, entry):
    return f"results/{study}/loo.json" if entry == "loo" else f"results/{study}/{entry}/sections.json"


def sections_of(entry):
    """What the target of that name makes."""
    with refusals():
        if not studies_with(entry):
            raise InputError(f"no study has a `{entry}` entry in its config")
    return [sections_file(study, entry) for study in studies_with(entry)]


def report_extras(study):
    """The sections files that follow a study's models in the report."""
    return [sections_file(study, name) for name in EXPERIMENT_FILES if study in studies_with(name)]


def report_outline(wildcards):
    return [
        {
            "title": study.title or name,
            "models": models_by_task(name),
            "loo": name in studies_with("loo"),
            "extras": len(report_extras(name)),
        }
        for name, study in SETTINGS.studies.items()
    ]
