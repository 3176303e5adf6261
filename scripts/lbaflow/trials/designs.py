"""Whether a task's models can be fitted to its trials."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from lbaflow.config.schema import Study
from lbaflow.design.design import Design, responded
from lbaflow.errors import InputError

_MANY_ERRORS = 5


def designs_of(study: Study, task: str, trials: pd.DataFrame) -> dict[str, Design]:
    _check_not_outcomes(responded(trials), list(study.tasks[task].factors))
    _check_within_people(trials, list(study.tasks[task].factors))
    designs = {}
    for model in study.tasks[task].models:
        try:
            designs[model] = Design.of(trials, study.spec(task, model))
            _check_groups(designs[model])
            _check_fixed_non_decision(designs[model])
            if designs[model].responses:
                _check_stimuli(responded(trials))
        except InputError as error:
            raise InputError(f"model {model}: {error}") from None
    return designs


def level_of_errors(correct: pd.Series, columns: Sequence[pd.Series]) -> str | None:
    """A level, or combination of levels, that is made of errors alone by more than chance."""
    cells = correct.groupby([column.to_numpy() for column in columns]).agg(["mean", "size"])
    errors, is_pure = cells["size"][cells["mean"] == 0], cells["mean"].isin([0, 1]).all()
    if errors.sum() >= _MANY_ERRORS if is_pure else (errors >= 4 * _MANY_ERRORS).any():
        return ", ".join(np.atleast_1d(errors.idxmax()))
    return None


def _check_not_outcomes(trials: pd.DataFrame, factors: Sequence[str]) -> None:
    for names in [*zip(factors), *combinations(factors, 2)]:
        if level := level_of_errors(trials["correct"], [trials[name] for name in names]):
            raise InputError(
                f"factors: {' with '.join(names)} fixes accuracy: every trial of {level} is an error. So it is an "
                "outcome, and no condition. Take it out of `factors` and the models"
            )


def _check_within_people(trials: pd.DataFrame, factors: Sequence[str]) -> None:
    for name in factors:
        pairs = trials[["subject", name]].drop_duplicates()
        if pairs["subject"].is_unique and pairs[name].nunique() > 1:
            raise InputError(
                f"each person has only one level of {name}, so it is a group, and no factor. Take it out of `factors` "
                f"and the models, list its levels under the study's `groups`, and set `columns: {{group: {name}}}`"
            )


def _check_groups(design: Design) -> None:
    """A location that is a group's own must rest on that group's trials, or its contrasts would only show the prior."""
    own_to_groups = [
        name for name, shared in zip(design.parameter_names, design.shared_location, strict=True) if not shared
    ]
    for group in design.groups if len(design.groups) > 1 and own_to_groups else ():
        informed = design.unit(group).narrowed().parameter_names
        if missing := [name for name in own_to_groups if name not in informed]:
            raise InputError(
                f"the group {group} has no trials that bear on {missing[0]}. Leave out that group or level, or let the "
                "groups share this parameter, by naming only the others under the model's `by_group`"
            )


def _check_fixed_non_decision(design: Design) -> None:
    rt, guesses = design.trials["rt"].dropna(), design.spec.contaminants
    unguessable = rt[~rt.between(*guesses.range)] if guesses and guesses.rate else rt
    for key in design.spec.model_family.named("non_decision"):
        if not isinstance(time := design.spec.formula(key), str) and time >= min(rt.median(), unguessable.min()):
            raise InputError(
                f"{key} is fixed at {time:g} s, but RTs start at {rt.min():g} s. Lower it, or raise rt_window"
            )


def _check_stimuli(trials: pd.DataFrame) -> None:
    if (disagree := (trials["stimulus"] == trials["response"]) != trials["correct"].astype(bool)).any():
        raise InputError(
            f"a formula with `accumulator` needs stimulus to be the right response, but `correct` says otherwise in "
            f"{disagree.sum():,} trials, the first of subject {trials['subject'][disagree].iloc[0]}"
        )
