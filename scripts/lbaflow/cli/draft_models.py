"""The models of a first config, which can tell the usual explanations of an effect apart."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lbaflow.config.reading import FREE
from lbaflow.families import DEFAULT_FAMILY, FAMILIES
from lbaflow.families.declaration import Role

# Errors count as fast if they are so by this many standard errors, and by this share of the correct responses' RT.
_CLEAR, _MATTERS = 3.0, 0.03


def drafted_models(factors: Sequence[str], fast_errors: bool) -> tuple[dict[str, dict[str, Any]], str]:
    """The models, and the reason for them.

    One drift never varies without the others, or a general speeding would read as sensitivity. No model frees the
    non-decision time with the threshold: they trade so freely that people who hurry can come out as more cautious.
    """
    family, paired = FAMILIES[DEFAULT_FAMILY], " + ".join(["1", *factors])
    roles: tuple[Role, ...] = ("threshold", "drift", "non_decision")
    rivals: dict[str, dict[str, Any]] = {role: dict.fromkeys(family.named(role), paired) for role in roles}
    rivals["both"] = rivals["threshold"] | rivals["drift"]
    freed = dict.fromkeys(family.named("error_speed") * fast_errors, FREE)
    reasons = ["`1 + factor` gives each person a baseline and a shift, which keeps their conditions paired."] * bool(
        factors
    )
    reasons += [f"Errors are faster than correct responses, so {name} is free." for name in freed]
    return {name: model | freed for name, model in {"baseline": {}, **(rivals if factors else {})}.items()}, " ".join(
        reasons
    )


def has_fast_errors(trials: pd.DataFrame, factors: Sequence[str]) -> bool:
    """Whether, in some condition, people's errors are faster than their own correct responses."""
    own = trials.groupby(["subject", *factors])["rt"]
    is_error = trials["correct"] == 0
    # Among a person's trials of a condition, ranks lie evenly about zero.
    rank = (own.rank() - 0.5) / own.transform("size") - 0.5
    typical = trials["rt"].mask(is_error).groupby(own.ngroup()).transform("median")
    errors = trials.assign(rank=rank, speed=np.log(trials["rt"] / typical))[is_error].groupby(["group", *factors])
    score = errors["rank"].sum() / np.sqrt(errors.size() / 12)
    return bool(((score < -_CLEAR) & (errors["speed"].median() < -_MATTERS)).any())
