"""Metropolis steps on one parameter's locations and scales, which touch no trial.

Each person enters as a noisy measurement of their value. With no noise, that is the group level given the people.
With the noise of the picture, it is the group level with the people integrated out.
"""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.numerics.arrays import Floats, Records, scratch
from lbaflow.numerics.compiling import compiled, inlined
from lbaflow.numerics.hierarchy import Hierarchy, accepts, log_location_prior, log_scale_prior, normal, uniform
from lbaflow.numerics.lanes import WIDTH, any_lane, filled, load, positions, total, where
from lbaflow.numerics.special import NORMAL_PEAK, exp, log, log_positive_mass, normal_tail

# A measured person who is this many SDs clear of zero is treated as untruncated; the final test corrects that.
CLEAR = 4.0
# Below this ratio of spread to location, differences between people drown in rounding error.
RESOLUTION = 1e-7
# How often a scale is proposed afresh from its prior, which crosses the funnel in one step.
PRIOR_CHANCE = 0.25


class Measurements(NamedTuple):
    """One for each person, and WIDTH spare."""

    value: Floats
    variance: Floats


class Column(NamedTuple):
    """One parameter's group level: an entry for each group."""

    location: Floats
    log_scale: Floats


@compiled
def log_evidence(
    measured: Measurements, first: int, stop: int, truncated: bool, location: float, scale: float
) -> float:
    """The log density of a group's measurements."""
    terms = filled(measured.value, 0.0)
    for start in range(first, stop, WIDTH):
        present, variance = positions(terms) < stop - start, load(measured.variance, start)
        gap, spread = load(measured.value, start) - location, variance + scale * scale
        height = 1.0 / math.sqrt(spread)
        exponent = where(spread > (RESOLUTION * location) ** 2, -0.5 * (gap * height) * (gap * height), -math.inf)
        if truncated:
            clearance = (location * spread + scale * scale * gap) * height / (scale * math.sqrt(variance))
            near = present & (clearance < CLEAR)
            if any_lane(near):
                log_density, tail = -0.5 * clearance * clearance, NORMAL_PEAK * normal_tail(abs(clearance))[0]
                height *= where(clearance < 0.0, tail, where(near, 1.0 - tail * exp(log_density), 1.0))
                exponent += where(clearance < 0.0, log_density, 0.0)
        terms += where(present, exponent + log(height), 0.0)
    return total(terms) - ((stop - first) * log_positive_mass(location, scale) if truncated else 0.0)


@inlined
def _propose_log_scale(prior: Records, log_scale: float, people: int, rng: np.random.Generator) -> tuple[float, float]:
    """A new log scale, and the log of its prior ratio times the proposal's."""
    if uniform(rng, 0.0, 1.0) < PRIOR_CHANCE:
        # A gamma draw by way of a larger shape, whose log cannot underflow.
        boosted = rng.standard_gamma(prior.shape + 1) / prior.rate
        return math.log(boosted) + math.log(1 - uniform(rng, 0.0, 1.0)) / prior.shape, 0.0
    small, mix = 1.5 / math.sqrt(people), uniform(rng, 0.0, 1.0)
    proposed = log_scale + (small + 2 * mix * mix * mix) * normal(rng)
    old, new = (
        log_scale_prior(prior, log_scale, math.exp(log_scale)),
        log_scale_prior(prior, proposed, math.exp(proposed)),
    )
    return proposed, new - old


@inlined
def _propose_location(
    prior: Records, location: float, precision: float, rng: np.random.Generator
) -> tuple[float, float]:
    """A new location, and the log of its prior ratio."""
    proposed = location + uniform(rng, 1.0, 3.0) * normal(rng) / math.sqrt(precision + prior.sd**-2)
    proposed = abs(proposed) if prior.truncated else proposed
    return proposed, log_location_prior(prior, proposed) - log_location_prior(prior, location)


@compiled
def walk(
    hierarchy: Hierarchy,
    j: int,
    measured: Measurements,
    typical_variance: float,
    column: Column,
    rounds: int,
    rng: np.random.Generator,
) -> bool:
    """Update locations, scales, locations and so on: the same order backwards, so reversible. Says if it moved."""
    prior, groups, bounds = hierarchy.priors[j], len(column.location), hierarchy.first_person
    scale, evidence = scratch(groups, measured.value), scratch(groups, measured.value)
    proposed_evidence, moved = scratch(groups, measured.value), False
    for g in range(groups):
        scale[g] = math.exp(column.log_scale[g])
        evidence[g] = log_evidence(measured, bounds[g], bounds[g + 1], prior.truncated, column.location[g], scale[g])
        if not evidence[g] > -math.inf:
            return False

    for turn in range(2 * rounds + 1):
        of_scale = turn % 2 == 1
        span = groups if (prior.shared_scale if of_scale else prior.shared_location) else 1
        for first in range(0, groups, span):
            block = range(first, first + span)
            if of_scale:
                people = bounds[first + span] - bounds[first]
                proposed, log_ratio = _propose_log_scale(prior, column.log_scale[first], people, rng)
            else:
                precision = 0.0
                for g in block:
                    precision += (bounds[g + 1] - bounds[g]) / (typical_variance + scale[g] ** 2)
                proposed, log_ratio = _propose_location(prior, column.location[first], precision, rng)
            for g in block:
                location, spread = (column.location[g], math.exp(proposed)) if of_scale else (proposed, scale[g])
                proposed_evidence[g] = log_evidence(
                    measured, bounds[g], bounds[g + 1], prior.truncated, location, spread
                )
                log_ratio += proposed_evidence[g] - evidence[g]
            if accepts(log_ratio, rng):
                moved = True
                for g in block:
                    evidence[g] = proposed_evidence[g]
                    if of_scale:
                        column.log_scale[g], scale[g] = proposed, math.exp(proposed)
                    else:
                        column.location[g] = proposed
    return moved
