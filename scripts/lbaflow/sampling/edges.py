"""Jumps between the modes of a sharp leading edge.

Where B is small, the race's density rises like a step just after t0. If fast trials can also be guesses, the
posterior then has a mode just under each of them, and gradients do not lead from one to the next.
"""

from typing import NamedTuple

import numpy as np

from lbaflow.model.likelihood import Likelihood
from lbaflow.numerics.arrays import Floats
from lbaflow.numerics.chain import Picture

_TRIALS = 8
# At a time scale of 1: an edge further than this below every trial touches none.
_REACH = 0.04
# The B below which an edge counts as sharp.
_SHARP_GAP = 0.2


class Edges(NamedTuple):
    points: Floats
    """(person, point, parameter): t0 at each trial near the edge, with the smallest B held and the rest following."""
    sharpness: Floats
    """(person,): from 0, where jumps are of no use, to 1."""


def leading_edges(likelihood: Likelihood, picture: Picture, scale: Floats) -> Edges:
    """`scale` (group, parameter) holds typical scales."""
    design, (people, size) = likelihood.design, picture.centre.shape
    edges = Edges(np.zeros((people, _TRIALS, size)), np.zeros(people))
    t0s, gaps = ([j for j, p in enumerate(design.parameters) if p.family == f and not p.is_shift] for f in ("t0", "B"))
    time_scale = design.spec.time_scale or 1
    if not (t0s and design.spec.contaminants):
        return edges
    for person, (centre, rt) in enumerate(zip(picture.centre, likelihood.sorted_rts, strict=True)):
        held = sorted(gaps, key=centre.__getitem__)[:1]
        first = max(np.searchsorted(rt, centre[t0s].min()) - _TRIALS // 2, 0)
        near = np.resize(rt[min(first, len(rt) - 1) :][:_TRIALS], _TRIALS)
        if near[0] > centre[t0s].max() + _REACH * time_scale:
            continue
        free = np.setdiff1d(np.arange(size), t0s + held)
        precision = picture.curvature[person] + np.diag(np.maximum(scale[design.subject_group[person]], 1e-6) ** -2.0)
        edges.points[person][:, t0s] = near[:, None]
        slopes = np.linalg.solve(precision[free][:, free], -precision[free][:, t0s].sum(axis=1))
        edges.points[person][:, free] = np.outer(near, slopes)
        edges.sharpness[person] = np.exp(-centre[held].sum() / _SHARP_GAP / time_scale)
    return edges
