"""Small simulated designs, and the reference files that lie beside the repository."""

from pathlib import Path

import numpy as np
import pytest

from lbaflow.design.blank import blank_trials
from lbaflow.design.design import Design
from lbaflow.observation.simulation import simulate_trials
from lbaflow.spec.model import ModelSpec

TYPICAL = {"A": 0.7, "B": 0.9, "vc": 2.8, "ve": 1.4, "t0": 0.25, "sv": 0.8, "logit_guess": -3, "logit_omission": -3}
DEFAULT_PRIORS = {
    name + suffix: ModelSpec().prior(name + suffix) for name in ModelSpec().declared for suffix in ("", "_shift")
}


def shared(path):
    """A file of ../shared, which holds other people's data and is not part of the repository."""
    found = Path(__file__).parents[2] / "shared" / path
    if not found.exists():
        pytest.skip(f"../shared/{path} is absent")
    return found


def blank_design(people=3, trials=60, window=(None, None), **settings):
    spec = ModelSpec(**settings)
    return Design.of(blank_trials(spec, dict.fromkeys(spec.groups, people), trials, window), spec)


def typical_values(design, rng=None, spread=0.08, **changes):
    """(subject, parameter), varied a little if there is an `rng`."""
    centre = [changes.get(p.name, 0.2 if p.is_shift else changes.get(p.key, TYPICAL[p.key])) for p in design.parameters]
    values = np.tile(np.array(centre, float), (len(design.subjects), 1))
    return values * np.exp(rng.normal(0, spread, values.shape)) if rng else values


def simulated(design, values=None, seed=0):
    rng = np.random.default_rng(seed)
    return design.with_trials(simulate_trials(design, typical_values(design, rng) if values is None else values, rng))


def with_stimuli(design, formulas):
    """The same people under a model with a bias, the stimuli taking turns."""
    stimulus = np.resize(list("abcdef"[: design.spec.choices]), len(design.trials))
    spec = design.spec.model_copy(update={"formulas": formulas})
    return Design.of(design.trials.assign(stimulus=stimulus, response=stimulus), spec)
