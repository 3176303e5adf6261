"""The prior over locations and scales, and the populations that they describe.

`location` and `scale` always end in the axes (group, parameter); what groups share is repeated for each.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import erfcx, log_ndtr, ndtri_exp

from lbaflow.design.design import Design

Floats = NDArray[np.float64]


def population_mean(design: Design, location: Floats, scale: Floats) -> Floats:
    """The mean of each population, which lies above its location where it is truncated."""
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        lift = scale * np.sqrt(2 / np.pi) / erfcx(-location / scale / np.sqrt(2))
    return location + np.where(design.truncated, lift, 0)


def group_values(design: Design, location: Floats, scale: Floats, kind: str) -> Floats:
    """What stands for each group: its `location`, or its population's `mean`."""
    return location if kind == "location" else population_mean(design, location, scale)


def draw_normal(mean: Floats, sd: Floats, truncated: NDArray[np.bool_], rng: np.random.Generator) -> Floats:
    """Normal draws of the arguments' common shape, cut to positive numbers where `truncated`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        log_mass = np.where(truncated, log_ndtr(mean / sd), 0)
    return mean - sd * ndtri_exp(log_mass - rng.standard_exponential(log_mass.shape))


def draw_people(design: Design, location: Floats, scale: Floats, rng: np.random.Generator) -> Floats:
    """(..., subject, parameter) values for the design's people, each from their own group's population."""
    group = design.subject_group
    return draw_normal(location[..., group, :], scale[..., group, :], design.truncated, rng)


def draw_prior(design: Design, rng: np.random.Generator, size: tuple[int, ...] = ()) -> tuple[Floats, Floats]:
    """Locations and scales from their priors. One person alone gets the fixed ones that make up their prior."""
    shape = (*size, len(design.groups), len(design.parameters))
    mean, sd, gamma_shape, rate = (
        np.broadcast_to(column, shape)
        for column in np.array([(*free.prior.location, *free.prior.scale) for free in design.parameters]).T
    )
    if not design.is_hierarchical:
        return mean.copy(), sd.copy()
    location = draw_normal(mean, sd, design.truncated, rng)
    scale = rng.gamma(gamma_shape, 1 / rate)
    return (
        np.where(design.shared_location, location[..., :1, :], location),
        np.where(design.shared_scale, scale[..., :1, :], scale),
    )
