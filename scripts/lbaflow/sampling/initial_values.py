"""Rough, random initial values for each person, from which their modes are climbed to.

The posterior can have a mode for each account of the trials. Most decisions may end before the window opens. With
contaminants, decisions may also start after the fastest trials, or never end in some conditions. Gradients do not lead
from one account to another, so each gets initial values of its own.
"""

import numpy as np
from scipy.special import logit

from lbaflow.families.interface import implementation_of
from lbaflow.observation.likelihood import Likelihood
from lbaflow.observation.packing import guess_density
from lbaflow.simd.arrays import Floats
from lbaflow.spec.observation import GUESS, OMISSION

# Each pair bounds the share of the fastest trials that come before decisions start.
_LATE = [(0.1, 0.25), (0.25, 0.45), (0.45, 0.7), (0.7, 0.9), (0.9, 1.0)]
# A threshold, or a factor on one, that is hardly ever reached in time.
_SILENT_THRESHOLD = 15.0
_MOST_SILENCED = 4
# The factor on distances that makes decisions hasty.
_HASTE = 0.15


def usual_values(likelihood: Likelihood, count: int, rng: np.random.Generator) -> Floats:
    """(start, person, parameter): decisions explain at least nine trials in ten."""
    shape = (count, len(likelihood.design.subjects))
    return _values(likelihood, np.full(shape, 0.1), rng.uniform(0.2, 0.9, shape), rng)


def unusual_values(likelihood: Likelihood, rng: np.random.Generator) -> Floats:
    design = likelihood.design
    if not design.spec.contaminants:
        return _hasty(likelihood, 1, rng)
    thresholds = design.with_role("threshold", shifts=True)
    silenced = rng.permutation(thresholds)[:_MOST_SILENCED] if len(thresholds) > 1 else np.empty(0, int)
    hasty, unhurried = _hasty(likelihood, len(silenced) + 1, rng), _late(likelihood, [(0, 0.3)] * len(silenced), rng)
    for k, j in enumerate(silenced):
        is_shift, time_scale = design.parameters[j].is_shift, design.spec.time_scale or 1
        hasty[k, :, j] = unhurried[k, :, j] = np.log(_SILENT_THRESHOLD) if is_shift else _SILENT_THRESHOLD * time_scale
    return np.concatenate([hasty, unhurried, _late(likelihood, _LATE, rng)])


def _hasty(likelihood: Likelihood, count: int, rng: np.random.Generator) -> Floats:
    values = usual_values(likelihood, count, rng)
    values[..., likelihood.design.with_role("start", "threshold")] *= _HASTE
    return values


def _late(likelihood: Likelihood, bounds: list[tuple[float, float]], rng: np.random.Generator) -> Floats:
    low, high = np.reshape(bounds, (-1, 2)).T[..., None]
    skipped = rng.uniform(low, high, (len(low), len(likelihood.design.subjects)))
    return _values(likelihood, skipped, rng.uniform(0.6, 1, skipped.shape), rng)


def _values(likelihood: Likelihood, skipped: Floats, lead: Floats, rng: np.random.Generator) -> Floats:
    """Values that put the bulk of the RTs in about the right place, but for a `skipped` share of the fastest.

    `lead` is the non-decision time as a share of the first RT that is not skipped. Both are (start, person).
    """
    design, shape = likelihood.design, skipped.shape
    edge, median = np.empty((2, *shape))
    for person, rt in enumerate(likelihood.sorted_rts):
        first = (skipped[:, person] * len(rt)).astype(int)
        unguessable = rt[guess_density(design.spec.contaminants, rt) == 0].min(initial=np.inf)
        edge[:, person], median[:, person] = np.minimum(rt[first], unguessable), rt[(first + len(rt)) // 2]
    typical = implementation_of(design.spec.family).initial_values(edge * lead, median, rng)
    typical |= {
        GUESS.name: logit(skipped.clip(0.01, 0.95)) - 1,
        OMISSION.name: np.full(shape, OMISSION.prior.location[0]),
    }
    columns = [
        rng.normal(0, 0.02, shape) if free.is_shift else typical[free.key] * rng.uniform(0.7, 1, shape)
        for free in design.parameters
    ]
    return np.stack(columns, axis=-1)
