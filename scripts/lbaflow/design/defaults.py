"""The settings that are taken from a task's trials unless they are stated."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lbaflow.errors import InputError
from lbaflow.settings import PriorChange
from lbaflow.spec.model import AUTO, SHIFT, ModelSpec
from lbaflow.spec.observation import FITTED

REFERENCE_RT = 0.6
"""The median RT, in seconds, of a task whose time scale is 1."""
# Tukey's fence for values that are far out, in interquartile ranges.
_FAR_OUT = 3


def with_defaults(spec: ModelSpec, rt: ArrayLike) -> ModelSpec:
    """With every setting written out, so that a stored fit does not depend on the defaults of a later release."""
    is_late, guesses = np.isnan(rt), spec.contaminants
    rt = np.asarray(rt)[~is_late]
    if guesses and guesses.rt is None:
        guesses = guesses.model_copy(update={"rt": (0.0, _slowest_guess(rt))})
    taken = {
        "contaminants": guesses,
        "time_scale": spec.time_scale or float(f"{np.median(rt) / REFERENCE_RT:.2g}"),
        "time_outs": ("censored" if is_late.any() else "excluded") if spec.time_outs == AUTO else spec.time_outs,
        "omissions": (FITTED if is_late.any() else None) if spec.omissions == AUTO else spec.omissions,
    }
    spec = spec.model_copy(update=taken)
    if spec.omissions and spec.time_outs != "censored":
        raise InputError("omissions: the trials have no time-out. Leave it out")
    stems = [key + suffix for suffix in ("", SHIFT) for key in spec.declared]
    names = [*stems, *(name for name in spec.priors if "[" in name and name.partition("[")[0] in stems)]
    return spec.model_copy(update={"priors": {name: PriorChange(**spec.prior(name).model_dump()) for name in names}})


def _slowest_guess(rt: np.ndarray) -> float:
    """The slowest RT inside the fence for log RTs, rounded up to three digits."""
    lower, upper = np.quantile(rt, [0.25, 0.75])
    slowest = rt[rt <= upper * (upper / lower) ** _FAR_OUT].max()
    places = 2 - math.floor(math.log10(slowest))
    return math.ceil(slowest * 10**places) / 10**places
