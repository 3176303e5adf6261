"""A config that runs as it is, with the defaults that were taken from the trials written out."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lbaflow.config.schema import Config
from lbaflow.design.defaults import with_defaults


def used_config(settings: Mapping[str, Any], rts: Mapping[tuple[str, str], pd.Series]) -> dict[str, Any]:
    """`rts` are the kept ones, by study and task."""
    config = Config.model_validate(settings)
    used = config.model_dump(mode="json")
    for name, study in config.studies.items():
        own, priors = used["studies"][name], []
        for task in (task for task in study.tasks if (name, task) in rts):
            spec = with_defaults(study.spec(task, next(iter(study.tasks[task].models))), rts[name, task])
            own["tasks"][task] |= spec.model_dump(
                mode="json", include={"time_scale", "contaminants", "time_outs", "omissions"}
            )
            priors.append(spec.model_dump(mode="json")["priors"])
        # A prior that differs between tasks follows from their time scales.
        if len(priors) == len(study.tasks):
            own["priors"] |= {
                key: prior for key, prior in priors[0].items() if all(p.get(key) == prior for p in priors)
            }
    return used
