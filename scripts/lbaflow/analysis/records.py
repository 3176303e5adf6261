"""What is kept of a model's fits for tables and figures. Reading it needs no fit and no compiled code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lbaflow.analysis.caveats import NOT_CONVERGED, caveats
from lbaflow.analysis.outcome import Outcome
from lbaflow.files import atomic
from lbaflow.spec.model import ModelSpec
from lbaflow.spec.sampler import Sampler

KINDS = ("group", "factor", "interaction")
MAX_PANELS = 60
"""A figure with more to show keeps what is most in doubt."""


class Score(NamedTuple):
    dic: float
    p_d: float
    mcse: float
    error_trials: int
    outcome: Outcome
    converged: bool
    simulated: bool


@dataclass(frozen=True, eq=False)
class ModelResults:
    spec: ModelSpec
    sampler: Sampler
    group_value: str
    odds_labels: bool
    score: Score
    versions: dict[str, str]
    window: dict[str, list[float]]
    """The smallest and largest `low` and `high` limit of any trial."""
    summary: pd.DataFrame
    groups: pd.DataFrame
    """group, parameter, mean, hdi_low, hdi_high; derived measures included."""
    contrasts: pd.DataFrame
    main_contrasts: pd.DataFrame
    convergence: pd.DataFrame
    uninformed: pd.DataFrame
    """subject, parameter: those that none of the person's own trials bear on."""
    cells: pd.DataFrame
    """group, condition (a list of levels), and the columns of `predictive.compare` and `shape.compare_shapes`."""
    people: pd.DataFrame
    """group, subject, empty_cells, and the columns of `predictive.compare`."""
    chains: pd.DataFrame
    """level, unit, parameter, r_hat, trace (chain, point), ranks (chain, bin)."""
    densities: pd.DataFrame
    """level, unit, parameter, edges, posterior (bin), x, prior (point)."""

    @property
    def caveats(self) -> list[str]:
        return caveats(self.score.simulated, self.score.converged)

    @property
    def has_population(self) -> bool:
        return bool(self.summary["level"].ne("person").any())

    @property
    def lowest_ess(self) -> float:
        return self.convergence[["ess_bulk", "ess_tail"]].to_numpy().min()

    @property
    def unconverged(self) -> pd.DataFrame:
        return self.convergence[self.convergence["status"] == NOT_CONVERGED]


def write_results(fitted: ModelResults, path: Path) -> None:
    stored = {field.name: getattr(fitted, field.name) for field in fields(fitted)}
    with atomic(path) as partial:
        partial.write_text(json.dumps(stored, default=_plain), encoding="utf-8")


def read_results(path: Path) -> ModelResults:
    stored = json.loads(path.read_text(encoding="utf-8"))
    names = [field.name for field in fields(ModelResults) if field.type is pd.DataFrame]
    tables = {name: pd.DataFrame(stored[name]) for name in names}
    score = Score(*stored["score"])
    settings = {
        "spec": ModelSpec.model_validate(stored["spec"]),
        "sampler": Sampler.model_validate(stored["sampler"]),
        "score": score._replace(outcome=Outcome(*score.outcome)),
    }
    return ModelResults(**stored | tables | settings)


def read_all_results(paths: Mapping[str, Mapping[str, Path]]) -> dict[str, dict[str, ModelResults]]:
    """By task and model."""
    return {task: {model: read_results(path) for model, path in own.items()} for task, own in paths.items()}


def scores_of(results: Mapping[str, Mapping[str, ModelResults]]) -> dict[str, dict[str, Score]]:
    return {task: {model: one.score for model, one in own.items()} for task, own in results.items()}


def _plain(value: pd.DataFrame | ModelSpec | Sampler | np.ndarray | np.generic) -> Any:
    if isinstance(value, pd.DataFrame):
        return value.to_dict("list")
    return value.model_dump() if isinstance(value, ModelSpec | Sampler) else value.tolist()
