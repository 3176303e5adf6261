"""What the rules look up in the config: their wildcards, inputs and settings."""

import re
from collections.abc import Iterable
from typing import Any

from lbaflow.config.experiments import EXPERIMENTS
from lbaflow.config.names import file_stem
from lbaflow.config.schema import Config, Study
from lbaflow.config.task import Task
from lbaflow.settings import Settings
from lbaflow.spec.model import ModelSpec
from lbaflow.workflow.launch import refuse

type Wildcards = Any


def plain(settings: Settings) -> dict[str, Any]:
    """Snakemake compares, and so notices changes in, only params of built-in types."""
    return settings.model_dump(mode="json")


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(names))))


class Studies:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.tasks = [(study, task) for study in config.studies for task in self.tasks_with_trials(study)]

    def wildcard_constraints(self) -> dict[str, str]:
        studies = self.config.studies.values()
        return {
            "study": _any_of(self.config.studies),
            "task": _any_of(task for study in studies for task in study.tasks),
            "model": _any_of(model for study in studies for task in study.tasks.values() for model in task.models),
            "unit": _any_of(["all", *(file_stem(group) for study in studies for group in study.groups)]),
            "experiment": _any_of(EXPERIMENTS),
            "arm": "[^/]+",
            **dict.fromkeys(("first", "last", "number"), r"[1-9]\d*"),
        }

    def study(self, wildcards: Wildcards) -> Study:
        return self.config.studies[wildcards.study]

    def task(self, wildcards: Wildcards) -> Task:
        if wildcards.task not in self.study(wildcards).tasks:
            refuse(f"the study {wildcards.study} has no task {wildcards.task}")
        return self.study(wildcards).tasks[wildcards.task]

    def spec(self, wildcards: Wildcards) -> ModelSpec:
        if wildcards.model not in self.task(wildcards).models:
            refuse(f"the task {wildcards.task} has no model {wildcards.model}")
        return self.study(wildcards).spec(wildcards.task, wildcards.model)

    def tasks_with_trials(self, study: str) -> list[str]:
        return [name for name, task in self.config.studies[study].tasks.items() if task.trials is not None]

    def models_by_task(self, study: str) -> dict[str, list[str]]:
        return {task: list(self.config.studies[study].tasks[task].models) for task in self.tasks_with_trials(study)}

    def each_study(self, name: str) -> list[str]:
        return [f"results/{study}/{name}" for study in filter(self.tasks_with_trials, self.config.studies)]

    def each_task(self, study: str, name: str) -> list[str]:
        return [f"results/{study}/{task}/{name}" for task in self.tasks_with_trials(study)]

    def each_model(self, study: str, name: str) -> list[str]:
        """In the order of `models_by_task`, so that `steps.nested` can put a job's inputs back in that shape."""
        by_task = self.models_by_task(study).items()
        return [f"results/{study}/{task}/{model}/{name}" for task, models in by_task for model in models]

    def fit_files(self, study: str, task: str, model: str) -> list[str]:
        units = self.config.studies[study].spec(task, model).fit_units
        return [f"results/{study}/{task}/{model}/{file_stem(unit)}.nc" for unit in units]

    def model_fits(self, wildcards: Wildcards) -> list[str]:
        self.spec(wildcards)
        return self.fit_files(wildcards.study, wildcards.task, wildcards.model)

    def fit_spec(self, wildcards: Wildcards) -> dict[str, Any]:
        spec = self.spec(wildcards)
        if wildcards.unit not in map(file_stem, spec.fit_units):
            refuse(f"the model {wildcards.model} has no fit {wildcards.unit}; it has {', '.join(spec.fit_units)}")
        return plain(spec)

    def stand_in_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        task = self.task(wildcards)
        spec = self.study(wildcards).spec(wildcards.task, next(iter(task.models)))
        return {
            "recipe": plain(task)["trials"]["simulate"],
            "design": spec.model_dump(mode="json", include={"groups", "choices", "factors", "positive_drift"}),
        }

    def having(self, entry: str) -> list[str]:
        """The studies that ask for LOO, or for an experiment."""
        named = [name for name, study in self.config.studies.items() if getattr(study, entry)]
        return list(filter(self.tasks_with_trials, named)) if entry == "loo" else named

    def sections_of(self, entry: str) -> list[str]:
        """What the target of that name makes."""
        if not self.having(entry):
            refuse(f"no study has a `{entry}` entry in its config")
        file = "loo.json" if entry == "loo" else f"{entry}/sections.json"
        return [f"results/{study}/{file}" for study in self.having(entry)]

    def experiment_sections(self, study: str) -> list[str]:
        return [f"results/{study}/{name}/sections.json" for name in EXPERIMENTS if study in self.having(name)]

    def report_outline(self, wildcards: Wildcards) -> list[dict[str, Any]]:
        return [
            {
                "title": study.title or name,
                "models": self.models_by_task(name),
                "loo": name in self.having("loo"),
                "extras": len(self.experiment_sections(name)),
            }
            for name, study in self.config.studies.items()
        ]
