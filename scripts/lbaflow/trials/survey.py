"""Reading every task of a config and laying its models over the trials, without fitting or writing anything."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lbaflow.config.schema import Config
from lbaflow.config.task import is_url
from lbaflow.design.design import Design
from lbaflow.errors import InputError
from lbaflow.trials.designs import designs_of
from lbaflow.trials.locate import local_files
from lbaflow.trials.preprocess import Prepared, preprocess


class TaskSurvey(NamedTuple):
    study: str
    task: str
    prepared: Prepared | None
    """None where the trials are yet to be downloaded or simulated."""
    designs: dict[str, Design]


def survey(config: Config, folder: Path) -> Iterator[TaskSurvey]:
    for study_name, study in config.studies.items():
        for name, task in study.tasks.items():
            if not task.sources or any(map(is_url, task.sources)):
                yield TaskSurvey(study_name, name, None, {})
                continue
            try:
                files = [file for source in task.sources for file in local_files(source, folder)]
                prepared = preprocess(files, task, study.groups, folder)
                designs = designs_of(study, name, prepared.trials)
            except InputError as error:
                raise InputError(f"{study_name}/{name}: {error}") from error
            yield TaskSurvey(study_name, name, prepared, designs)
