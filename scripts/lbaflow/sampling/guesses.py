"""Rough, random guesses at each person's parameters, from which their modes are climbed to.

The posterior can have a mode for each story of where the trials come from. Most races may end before the window
opens. With contaminants, the race may also start after the fastest trials, or be silent in some conditions. Gradients
do not lead from one story to another, so each gets a guess of its own.
"""

import numpy as np

from lbaflow.model.likelihood import Likelihood
from lbaflow.model.packing import guess_density
from lbaflow.numerics.arrays import Floats

# Each pair bounds the share of the fastest trials that come before the race starts.
_LATE = [(0.1, 0.25), (0.25, 0.45), (0.45, 0.7), (0.7, 0.9), (0.9, 1.0)]
# A threshold gap, or a factor on one, at which the race hardly ever ends in time.
_SILENT_GAP = 15.0
_MOST_SILENCED = 4
# The factor on distances that makes a race hasty.
_HASTE = 0.15


def usual_guesses(likelihood: Likelihood, count: int, rng: np.random.Generator) -> Floats:
    """(guess, person, parameter): the race explains at least nine trials in ten."""
    shape = (count, len(likelihood.design.subjects))
    return _guesses(likelihood, np.full(shape, 0.1), rng.uniform(0.2, 0.9, shape), rng)


def unusual_guesses(likelihood: Likelihood, rng: np.random.Generator) -> Floats:
    if not likelihood.design.spec.contaminants:
        return _hasty(likelihood, 1, rng)
    gaps = [j for j, free in enumerate(likelihood.design.parameters) if free.family == "B"]
    silenced = rng.permutation(gaps)[:_MOST_SILENCED] if len(gaps) > 1 else np.empty(0, int)
    hasty, unhurried = _hasty(likelihood, len(silenced) + 1, rng), _late(likelihood, [(0, 0.3)] * len(silenced), rng)
    silent_gap = _SILENT_GAP * (likelihood.design.spec.time_scale or 1)
    for k, j in enumerate(silenced):
        silent = np.log(_SILENT_GAP) if likelihood.design.parameters[j].is_shift else silent_gap
        hasty[k, :, j] = unhurried[k, :, j] = silent
    return np.concatenate([hasty, unhurried, _late(likelihood, _LATE, rng)])


def _hasty(likelihood: Likelihood, count: int, rng: np.random.Generator) -> Floats:
    is_distance = [free.family in ("A", "B") and not free.is_shift for free in likelihood.design.parameters]
    return usual_guesses(likelihood, count, rng) * np.where(is_distance, _HASTE, 1)


def _late(likelihood: Likelihood, bounds: list[tuple[float, float]], rng: np.random.Generator) -> Floats:
    low, high = np.reshape(bounds, (-1, 2)).T[..., None]
    skipped = rng.uniform(low, high, (len(low), len(likelihood.design.subjects)))
    return _guesses(likelihood, skipped, rng.uniform(0.6, 1, skipped.shape), rng)


def _guesses(likelihood: Likelihood, skipped: Floats, lead: Floats, rng: np.random.Generator) -> Floats:
    """Values that put the bulk of the RTs in about the right place, but for a `skipped` share of the fastest.

    `lead` is t0 as a share of the first RT that is not skipped. Both are (guess, person).
    """
    design, shape = likelihood.design, skipped.shape
    edge, median = np.empty((2, *shape))
    for person, rt in enumerate(likelihood.sorted_rts):
        first = (skipped[:, person] * len(rt)).astype(int)
        unguessable = rt[guess_density(design.spec.contaminants, rt) == 0].min(initial=np.inf)
        edge[:, person], median[:, person] = np.minimum(rt[first], unguessable), rt[(first + len(rt)) // 2]
    t0, drift = edge * lead, rng.uniform(1.5, 4, shape)
    distance = drift * (median - t0)
    typical = {"A": distance * 0.7, "B": distance * 0.6, "vc": drift, "ve": drift * 0.4, "t0": t0, "sv": np.ones(shape)}
    columns = [
        rng.normal(0, 0.02, shape) if free.is_shift else typical[free.family] * rng.uniform(0.7, 1, shape)
        for free in design.parameters
    ]
    return np.stack(columns, axis=-1)
