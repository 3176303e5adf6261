"""The models of a first config, which can tell the usual explanations of an effect apart."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

# Errors count as fast if they are so by this many standard errors, and by this share of the correct responses' RT.
_CLEAR, _MATTERS = 3.0, 0.03


def drafted_models(factors: Sequence[str], fast_errors: bool) -> tuple[dict[str, dict[str, Any]], str]:
    """The models, and the reason for them.

    vc never varies without ve, or a general speeding would read as sensitivity. No model frees t0 together with B,
    since the two trade against each other so freely that people who hurry can come out as more cautious.
    """
    paired = " + ".join(["1", *factors])
    threshold, drift = {"B": paired}, {"vc": paired, "ve": paired}
    rivals = {"threshold": threshold, "drift": drift, "non_decision": {"t0": paired}, "both": threshold | drift}
    models: dict[str, dict[str, Any]] = {"baseline": {}, **(rivals if factors else {})}
    reasons = ["`1 + factor` gives each person a baseline and a shift, which keeps their conditions paired."]
    reasons = reasons * bool(factors) + ["Errors are faster than correct responses, so sv is free."] * fast_errors
    return {name: model | ({"sv": "free"} if fast_errors else {}) for name, model in models.items()}, " ".join(reasons)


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
