"""A design's priors and groups, as the compiled samplers read them."""

import numpy as np

from lbaflow.model.design import Design
from lbaflow.numerics.hierarchy import PRIOR, Hierarchy


def hierarchy_of(design: Design) -> Hierarchy:
    priors = [
        (*free.prior.location, *free.prior.scale, free.prior.truncated, shared, design.shared_scale)
        for free, shared in zip(design.parameters, design.shared_location, strict=True)
    ]
    first_person = np.searchsorted(design.subject_group, np.arange(len(design.groups) + 1))
    return Hierarchy(np.array(priors, PRIOR), design.subject_group, first_person)
