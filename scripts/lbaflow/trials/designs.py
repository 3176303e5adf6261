"""Whether a task's models can be fitted to its trials."""

import pandas as pd

from lbaflow.config.schema import Study
from lbaflow.errors import InputError
from lbaflow.model.design import Design


def designs_of(study: Study, task: str, trials: pd.DataFrame) -> dict[str, Design]:
    designs = {}
    for model in study.tasks[task].models:
        try:
            designs[model] = Design.of(trials, study.spec(task, model))
        except InputError as error:
            raise InputError(f"model {model}: {error}") from None
    return designs
