"""A study's models, ranked by leave-one-out cross-validation within each task."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lbaflow.analysis.caveats import status
from lbaflow.analysis.outcome import Outcome, error_adjustments
from lbaflow.files import atomic


class Loo(NamedTuple):
    elpd: NDArray[np.float64]
    """Each trial's expected log predictive density."""
    pareto_k: NDArray[np.float64]
    is_error: NDArray[np.bool_]
    p_loo: float
    unreliable: int
    """How many trials have a Pareto k too high for the number of draws."""
    outcome: Outcome
    converged: bool


def save_loo(loo: Loo, path: Path) -> None:
    parts: dict[str, Any] = loo._asdict() | {"outcome": json.dumps(loo.outcome)}
    with atomic(path) as partial:
        np.savez(partial, **parts)


def read_loo(path: Path) -> Loo:
    with np.load(path) as stored:
        parts = {name: value if value.ndim else value.item() for name, value in stored.items()}
    parts["outcome"] = Outcome(*json.loads(parts["outcome"]))
    return Loo(**parts)


def loo_table(loos: Mapping[str, Mapping[str, Loo]]) -> pd.DataFrame:
    """A row for each task and model. `delta` is how far its elpd falls short of the best, trial paired with trial."""
    return pd.concat([_rank(task, own) for task, own in loos.items()], ignore_index=True)


def _rank(task: str, loos: Mapping[str, Loo]) -> pd.DataFrame:
    adjustments = error_adjustments(task, {model: loo.outcome for model, loo in loos.items()})
    elpd = {model: loo.elpd + adjustments[model] * loo.is_error for model, loo in loos.items()}
    best = max(elpd, key=lambda model: elpd[model].sum())
    return pd.DataFrame(
        {
            "task": task,
            "model": model,
            "elpd": elpd[model].sum(),
            "se": _error_of_sum(elpd[model]),
            "p_loo": loo.p_loo,
            "delta": (elpd[best] - elpd[model]).sum(),
            "delta_se": _error_of_sum(elpd[best] - elpd[model]),
            "preferred": model == best or loo.outcome.differs_only_by_group(loos[best].outcome),
            "trials": len(loo.elpd),
            "high_pareto_k": loo.unreliable,
            "max_pareto_k": np.nanmax(loo.pareto_k),
            "status": status(loo.converged),
        }
        for model, loo in loos.items()
    )


def _error_of_sum(pointwise: NDArray[np.float64]) -> float:
    return float(np.sqrt(len(pointwise) * pointwise.var()))
