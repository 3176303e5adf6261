"""Keyword arguments as the config's study and task, so that both interfaces accept and refuse the same things."""

from collections.abc import Mapping
from typing import Any

from lbaflow.config.load import validate
from lbaflow.config.schema import Study
from lbaflow.config.task import Task
from lbaflow.errors import InputError

TASK, MODEL = "task", "model"
_OF_STUDY = ("groups", "group_sd", "group_value", "odds_labels", "priors", "sampler")


def study_of(model: Mapping[str, Any] | None, settings: Mapping[str, Any]) -> Study:
    """A study whose one task is TASK, and whose one model is MODEL."""
    own = {key: value for key, value in settings.items() if key not in _OF_STUDY}
    try:
        task = validate(Task, {**own, "trials": "trials", "models": {MODEL: model}})
        return validate(Study, {**{key: settings[key] for key in _OF_STUDY if key in settings}, "tasks": {TASK: task}})
    except InputError as error:
        raise InputError(str(error).replace(f"tasks.{TASK}.", "").replace(f"models.{MODEL}", "model")) from None
