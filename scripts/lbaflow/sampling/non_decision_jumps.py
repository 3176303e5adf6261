"""Jumps between the modes of a sharp leading edge.

Where the threshold is low, the density rises like a step after the non-decision time. If fast trials can also be
guesses, the posterior then has a mode just under each of them, and gradients do not lead from one to the next.
"""

from typing import NamedTuple

import numpy as np

from lbaflow.observation.likelihood import Likelihood
from lbaflow.simd.arrays import Floats
from lbaflow.surrogate.laplace import Laplace

_TRIALS = 8
# At a time scale of 1: an edge further than this below every trial touches none.
_REACH = 0.04
# The threshold below which an edge counts as sharp.
_SHARP_GAP = 0.2


class JumpPoints(NamedTuple):
    points: Floats
    """(person, point, parameter): non-decision times at the first trials, the lowest threshold held."""
    sharpness: Floats
    """(person,): from 0, where jumps are of no use, to 1."""


def jump_points(likelihood: Likelihood, laplace: Laplace, scale: Floats) -> JumpPoints:
    """`scale` (group, parameter) holds typical scales."""
    design, (people, size) = likelihood.design, laplace.centre.shape
    jumps = JumpPoints(np.zeros((people, _TRIALS, size)), np.zeros(people))
    times, gaps = design.with_role("non_decision"), design.with_role("threshold")
    time_scale = design.spec.time_scale or 1
    if not (times and design.spec.contaminants):
        return jumps
    for person, (centre, rt) in enumerate(zip(laplace.centre, likelihood.sorted_rts, strict=True)):
        held = sorted(gaps, key=centre.__getitem__)[:1]
        first = max(np.searchsorted(rt, centre[times].min()) - _TRIALS // 2, 0)
        near = np.resize(rt[min(first, len(rt) - 1) :][:_TRIALS], _TRIALS)
        if near[0] > centre[times].max() + _REACH * time_scale:
            continue
        free = np.setdiff1d(np.arange(size), times + held)
        precision = laplace.curvature[person] + np.diag(np.maximum(scale[design.subject_group[person]], 1e-6) ** -2.0)
        jumps.points[person][:, times] = near[:, None]
        slopes = np.linalg.solve(precision[free][:, free], -precision[free][:, times].sum(axis=1))
        jumps.points[person][:, free] = np.outer(near, slopes)
        jumps.sharpness[person] = np.exp(-centre[held].sum() / _SHARP_GAP / time_scale)
    return jumps
