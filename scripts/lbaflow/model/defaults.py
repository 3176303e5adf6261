"""The settings that are taken from a task's trials unless they are stated."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lbaflow.model.spec import DEFAULT_PRIORS, ModelSpec, PriorChange

REFERENCE_RT = 0.6
"""The median RT, in seconds, of a task whose time scale is 1."""
# Tukey's fence for values that are far out, in interquartile ranges.
_FAR_OUT = 3


def with_defaults(spec: ModelSpec, rt: ArrayLike) -> ModelSpec:
    """With every setting written out, so that a stored fit does not depend on the defaults of a later release."""
    guesses = spec.contaminants
    if guesses and guesses.rt is None:
        guesses = guesses.model_copy(update={"rt": (0.0, _slowest_guess(np.asarray(rt)))})
    time_scale = spec.time_scale or float(f"{np.median(np.asarray(rt)) / REFERENCE_RT:.2g}")
    spec = spec.model_copy(update={"time_scale": time_scale, "contaminants": guesses})
    priors = {name: PriorChange(**spec.prior(name).model_dump()) for name in DEFAULT_PRIORS}
    return spec.model_copy(update={"priors": priors})


def _slowest_guess(rt: np.ndarray) -> float:
    """The slowest RT inside the fence for log RTs, rounded up to three digits."""
    lower, upper = np.quantile(rt, [0.25, 0.75])
    slowest = rt[rt <= upper * (upper / lower) ** _FAR_OUT].max()
    places = 2 - math.floor(math.log10(slowest))
    return math.ceil(slowest * 10**places) / 10**places
