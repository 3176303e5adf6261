"""A study's models, ranked by DIC within each task."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from lbaflow.analysis.evidence import is_strong_lead
from lbaflow.analysis.marks import origin, status
from lbaflow.analysis.outcome import error_adjustments
from lbaflow.analysis.records import Score, read_digest
from lbaflow.csv_files import write_csv


def write_dic(digests: Mapping[str, Mapping[str, Path]], path: Path) -> None:
    scores = {task: {model: read_digest(file).score for model, file in own.items()} for task, own in digests.items()}
    write_csv(dic_table(scores), path)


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
    preferred = np.arange(len(dic)) == best
    lead, lead_error = dic - dic[best], np.where(preferred, 0, np.hypot(error, error[best]))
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
            "strongly_worse": np.array(list(map(is_strong_lead, lead, lead_error, strict=True)))
            & converged
            & converged[best],
            "negative_p_d": p_d < 0,
            "status": [status(own.converged) for own in scores.values()],
            "data": [origin(own.simulated) for own in scores.values()],
        }
    )
