"""The prior over locations and scales, as compiled code reads it."""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.design.design import Design
from lbaflow.simd.arrays import Floats, Integers, Records
from lbaflow.simd.compiling import inlined

PRIOR = np.dtype(
    [(name, "f8") for name in ("mean", "sd", "shape", "rate")]
    + [(name, "?") for name in ("truncated", "shared_location", "shared_scale")],
    align=True,
)


class Hierarchy(NamedTuple):
    priors: Records
    """(parameter,)."""
    group: Integers
    """(person,), ascending."""
    first_person: Integers
    """(group + 1,)."""


def hierarchy_of(design: Design) -> Hierarchy:
    priors = [
        (*free.prior.location, *free.prior.scale, free.prior.truncated, shared, design.shared_scale)
        for free, shared in zip(design.parameters, design.shared_location, strict=True)
    ]
    first_person = np.searchsorted(design.subject_group, np.arange(len(design.groups) + 1))
    return Hierarchy(np.array(priors, PRIOR), design.subject_group, first_person)


@inlined
def slot_of(hierarchy: Hierarchy, group: int, j: int) -> int:
    """A shared location lives in the first group's slot; the other groups' stay idle."""
    return j if hierarchy.priors[j].shared_location else group * len(hierarchy.priors) + j


@inlined
def log_location_prior(prior: Records, location: float) -> float:
    if prior.truncated and location <= 0:
        return -math.inf
    return -0.5 * ((location - prior.mean) / prior.sd) ** 2


@inlined
def log_scale_prior(prior: Records, log_scale: float, scale: float) -> float:
    """As a density of the log scale."""
    return prior.shape * log_scale - prior.rate * scale


@inlined
def is_allowed(priors: Records, values: Floats) -> bool:
    allowed = True
    for j in range(len(values)):
        allowed &= values[j] > 0 or not priors[j].truncated
    return allowed
