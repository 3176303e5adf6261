"""A task's input files, and the check of them that comes before any job."""

import glob
import os
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.io import local
from snakemake.settings.types import DeploymentMethod

from lbaflow import steps
from lbaflow.config.schema import Config
from lbaflow.config.task import is_url
from lbaflow.trials.locate import download_name, local_files
from lbaflow.workflow.launch import refusals
from lbaflow.workflow.provenance import digest_of
from lbaflow.workflow.studies import Studies, Wildcards


class Inputs:
    def __init__(self, studies: Studies, is_module: bool) -> None:
        self.studies, self.is_module = studies, is_module
        self._users_files = cache(self._find)

    def _find(self, source: str) -> list[str]:
        """As a module, a file that does not exist yet may be the output of the other workflow's rule."""
        if self.is_module and not glob.has_magic(source):
            return [local(source)]
        with refusals():
            return [local(str(path)) for path in local_files(source)]

    def trial_files(self, wildcards: Wildcards) -> dict[str, list[str]]:
        task, folder = self.studies.task(wildcards), f"results/{wildcards.study}/{wildcards.task}"
        files = []
        for number, source in enumerate(task.sources):
            files += (
                [f"{folder}/.downloads/{number}/{download_name(source)}"]
                if is_url(source)
                else self._users_files(source)
            )
        return {
            "files": files or [f"{folder}/simulated_trials.csv"],
            "people": self._users_files(task.people) if task.people else [],
        }

    def contents(self, wildcards: Wildcards) -> list[str]:
        """Snakemake alone goes by a file's time, and so misses one that is replaced by an older one."""
        task = self.studies.task(wildcards)
        sources = [own for own in (*task.sources, task.people) if own and not is_url(own) and not self.is_module]
        return [digest_of(str(path)) for source in sources for path in self._users_files(source)]


def check_before_any_job(workflow: Any, config: Config) -> None:
    """Refuses bad trials and unidentifiable models. Trials that a job has yet to make are checked by `preprocess`."""
    unread, unfitted = _tasks_awaiting(workflow, "preprocess"), _tasks_awaiting(workflow, "fit")
    if steps.ALREADY_CHECKED in os.environ or not unread | unfitted:
        return
    # Under conda, this Python need not have the libraries that read trials.
    if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
        return
    from lbaflow.trials.designs import designs_of
    from lbaflow.trials.store import read_trials
    from lbaflow.trials.survey import survey

    for name, task in sorted(unread):
        study = config.studies[name]
        one_task = study.model_copy(update={"tasks": {task: study.tasks[task]}})
        with refusals():
            list(survey(config.model_copy(update={"studies": {name: one_task}}), Path()))
    for name, task in sorted(unfitted - unread):
        with refusals(f"{name}/{task}: "):
            designs_of(config.studies[name], task, read_trials(f"results/{name}/{task}/trials.csv"))


def _tasks_awaiting(workflow: Any, rule: str) -> set[tuple[str, str]]:
    return {(job.wildcards.study, job.wildcards.task) for job in workflow.dag.needrun_jobs() if job.rule.name == rule}
