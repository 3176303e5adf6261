"""How much of a sweep goes to each part: more for whatever mixed slowly in burn-in, less for the rest."""

from typing import NamedTuple

import numpy as np

from lbaflow.design.design import Design
from lbaflow.mcmc.sweep import Draws
from lbaflow.simd.arrays import Floats

# These were chosen for the most effective draws a second, on designs of 5 to 200 people. None affects the posterior.
_WANTED_SLOWNESS = 1.7
_MOST_FOR_A_PERSON = 10
_LAGS = 4


class MoveWeights(NamedTuple):
    """1 is usual."""

    person: Floats
    parameter: Floats
    locations: float
    scale_care: float
    """Multiplies the work on every scale, and is not tuned."""


def even_weights(design: Design, scale_care: float = 1.0) -> MoveWeights:
    return MoveWeights(np.ones(len(design.subjects)), np.ones(len(design.parameters)), 1.0, scale_care)


def crowding(people: int) -> float:
    """From 1 up. Among many people, a fit waits for its slowest person rather than for the group level."""
    return float(np.clip((people / 20) ** 0.35, 1, 2.5))


def rebalanced(weights: MoveWeights, draws: Draws) -> MoveWeights:
    """From draws (chain, draw, ...) that were made with `weights`."""
    crowd = crowding(len(weights.person))
    by_person = _slowness(draws.person).max(axis=-1)
    by_scale = _slowness(np.sqrt(draws.scale)).max(axis=0) * weights.scale_care**0.7
    by_location = np.quantile(_slowness(draws.location), 0.8) / crowd**0.5
    wanted = max(_WANTED_SLOWNESS, 0.5 * np.median(by_scale))
    return MoveWeights(
        np.clip(weights.person * (by_person / max(np.median(by_person), wanted)) ** 2, 1, _MOST_FOR_A_PERSON * crowd),
        np.clip(weights.parameter * (by_scale / wanted) ** 1.3, 0.3, crowd * np.where(weights.parameter > 1, 9, 4)),
        float(np.clip(weights.locations * (by_location / wanted) ** 0.8, 0.5, 2.5)),
        weights.scale_care,
    )


def _slowness(draws: Floats) -> Floats:
    """A short-sighted autocorrelation time, which counts differences between chains too."""
    variance = draws.var(axis=(0, 1)) + 1e-300
    jumps = sum(((draws[:, lag:] - draws[:, :-lag]) ** 2).mean(axis=(0, 1)) for lag in range(1, _LAGS + 1))
    return np.maximum(1 + 2 * _LAGS - jumps / variance, 1)
