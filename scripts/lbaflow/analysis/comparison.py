"""A study's models, ranked by DIC within each task."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lbaflow.analysis.caveats import origin, status
from lbaflow.analysis.evidence import is_strong_lead
from lbaflow.analysis.outcome import error_adjustments
from lbaflow.analysis.records import Score


def dic_table(scores: Mapping[str, Mapping[str, Score]]) -> pd.DataFrame:
    """A row for each task and model. `strongly_worse` marks strong evidence for the preferred model over it."""
    return pd.concat([_rank(task, own) for task, own in scores.items()], ignore_index=True)


def _rank(task: str, scores: Mapping[str, Score]) -> pd.DataFrame:
    adjustments = error_adjustments(task, {model: own.outcome for model, own in scores.items()})
    dic = np.array([own.dic - 2 * adjustments[model] * own.error_trials for model, own in scores.items()])
    p_d, error, converged = (
        np.array([getattr(own, name) for own in scores.values()]) for name in ("p_d", "mcse", "converged")
    )
    best = np.argmin(np.where(np.isnan(dic), np.inf, dic))
    outcomes, is_best = [own.outcome for own in scores.values()], np.arange(len(dic)) == best
    preferred = is_best | [outcomes[best].differs_only_by_group(own) for own in outcomes]
    lead, lead_error = dic - dic[best], np.where(is_best, 0, np.hypot(error, error[best]))
    is_behind = np.array([is_strong_lead(*pair) for pair in zip(lead, lead_error, strict=True)])
    return pd.DataFrame(
        {
            "task": task,
            "model": list(scores),
            "dic": dic,
            "p_d": p_d,
            "mcse": error,
            "delta": lead,
            "delta_mcse": lead_error,
            "preferred": preferred,
            "strongly_worse": is_behind & ~preferred & converged & converged[best],
            "negative_p_d": p_d < 0,
            "status": [status(own.converged) for own in scores.values()],
            "data": [origin(own.simulated) for own in scores.values()],
        }
    )
