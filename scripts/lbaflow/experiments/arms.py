"""Putting an experiment's arm together from its settings, the real trials and their fits."""

from collections.abc import Mapping, Sequence
from functools import partial
from inspect import signature
from typing import Any

import pandas as pd

from lbaflow.config.experiments import EXPERIMENTS
from lbaflow.design.design import Design
from lbaflow.experiments import records
from lbaflow.experiments.planned import pilot_trials, resized, stated_populations
from lbaflow.experiments.replicate import Arm, Populations, Row, posterior_populations
from lbaflow.population.prior import draw_prior
from lbaflow.sampling.fit import Fit, GroupValue
from lbaflow.seeds import derive_seed
from lbaflow.settings import Settings
from lbaflow.spec.model import ModelSpec
from lbaflow.spec.sampler import Sampler
from lbaflow.trials.store import read_trials


class ArmSettings(Settings):
    """All that an arm's replicates depend on, besides the trials and the fits."""

    experiment: str
    labels: Row
    """The columns that name the arm."""
    seed: int
    spec: ModelSpec
    """Of the model that makes the data."""
    sampler: Sampler
    group_value: GroupValue
    rivals: Mapping[str, ModelSpec]
    """Model recovery: every model that is fitted."""
    population: dict[str, dict[str, tuple[float, float]]] | None = None
    """Planning: stated in place of fits."""
    window: tuple[Any, Any] = (None, None)
    """Planning: the RT window, where there are no trials to take it from."""


def read_arm(settings: Mapping[str, Any], trials: Sequence[str], fits: Sequence[Fit]) -> Arm:
    """From the file of the task's trials, if it has any, and the fits that populations are drawn from."""
    return build_arm(ArmSettings(**settings), read_trials(trials[0]) if trials else None, fits)


def build_arm(settings: ArmSettings, trials: pd.DataFrame | None, fits: Sequence[Fit]) -> Arm:
    design = _design(settings, trials)
    rivals = {model: Design.of(design.trials, spec) for model, spec in settings.rivals.items()}
    recorder = getattr(records, EXPERIMENTS[settings.experiment].kind.record)
    offered = {"sampler": settings.sampler, "group_value": settings.group_value, "designs": rivals}
    record = partial(recorder, **{name: own for name, own in offered.items() if name in signature(recorder).parameters})
    seed = derive_seed(settings.seed, settings.experiment, *settings.labels.values())
    return Arm(seed, design, _populations(settings, design, fits), record, settings.labels)


def _design(settings: ArmSettings, trials: pd.DataFrame | None) -> Design:
    if trials is None:
        trials = pilot_trials(settings.spec, settings.population or {}, settings.window)
    design = Design.of(trials, settings.spec)
    return resized(design, **settings.labels) if "people" in settings.labels else design


def _populations(settings: ArmSettings, design: Design, fits: Sequence[Fit]) -> Populations:
    if EXPERIMENTS[settings.experiment].kind.from_prior:
        return lambda streams: draw_prior(design, streams("prior"))
    if settings.population:
        return stated_populations(design, settings.population)
    return posterior_populations(fits, len(design.groups))
