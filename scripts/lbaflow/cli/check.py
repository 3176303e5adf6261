"""`lbaflow check`: what a run would fit."""

from collections.abc import Iterator
from pathlib import Path

from lbaflow.config.experiments import EXPERIMENTS
from lbaflow.config.load import load_config
from lbaflow.config.messages import listing
from lbaflow.config.schema import Config, Study
from lbaflow.design.design import responded
from lbaflow.errors import InputError
from lbaflow.trials.preprocess import Prepared
from lbaflow.trials.survey import TaskSurvey, survey

MAX_CELLS_SHOWN = 24


def checked(folder: Path) -> tuple[Config, list[TaskSurvey]]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the one that holds config.yaml, or . for this one")
    config = load_config(folder / "config.yaml")
    return config, list(survey(config, folder))


def check(folder: Path) -> None:
    config, tasks = checked(folder)
    for name, study in config.studies.items():
        for task in tasks:
            if task.study == name:
                print(f"{name}/{task.task}", *_describe(study, task), sep="\n  ", end="\n\n")
        for key in EXPERIMENTS:
            if entry := getattr(study, key):
                print(f"{name}/{key}: {entry.replicates:,} replicates for each hypothesis, design or model\n")
    fits = sum(len(_fit_units(config.studies[task.study], task.task)) for task in tasks)
    more = ", those replicates" * any(getattr(study, key) for study in config.studies.values() for key in EXPERIMENTS)
    print(f"All is in order. `lbaflow run` makes {fits} fit{'s' * (fits != 1)}, their summaries{more} and the report.")


def _fit_units(study: Study, task: str) -> list[str]:
    models = study.tasks[task].models if study.tasks[task].trials is not None else {}
    return [unit for model in models for unit in study.spec(task, model).fit_units]


def _describe(study: Study, task: TaskSurvey) -> Iterator[str]:
    if task.prepared is None:
        yield "has no local files: its trials are simulated or downloaded when it runs, and are checked then"
    else:
        yield from _describe_trials(task.prepared, ["group", *study.tasks[task.task].factors])
    for model in study.tasks[task.task].models:
        names = f": {listing(task.designs[model].parameter_names)}" if task.designs else ""
        yield f"model {model} (a fit for {listing(study.spec(task.task, model).fit_units)}){names}"


def _describe_trials(prepared: Prepared, cell: list[str]) -> Iterator[str]:
    trials, left_out = prepared.trials, prepared.exclusions.groupby("reason", sort=False)["count"].sum()
    yield f"{trials['subject'].nunique():,} people: {listing(trials['subject'].unique(), 8)}"
    censored, trials = int(trials["rt"].isna().sum()), responded(trials)
    yield from [f"{censored:,} time-outs, fitted as decisions that had not ended"] * bool(censored)
    yield f"{len(trials):,} responses kept, with RTs from {trials['rt'].min():.3f} to {trials['rt'].max():.3f} s"
    yield f"left out: {', '.join(f'{count:,} {reason}' for reason, count in left_out.items()) or 'none'}"
    columns = {"people": ("subject", "nunique"), "trials": ("rt", "size"), "accuracy": ("correct", "mean")}
    cells = trials.groupby(cell).agg(**columns, **{"median RT": ("rt", "median")})
    table = cells.reset_index(allow_duplicates=True).to_string(
        index=False, max_rows=MAX_CELLS_SHOWN, float_format="%.3f"
    )
    yield from table.splitlines()
    yield from (f"Note: {note}" for note in prepared.notes)
