"""Metropolis steps on one parameter's locations and scales, which touch no trial.

Each person enters as a noisy measurement of their value. With no noise, that is the group level given the people.
With the noise of the Laplace approximation, it is the group level with the people integrated out.
"""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.population.hierarchy import Hierarchy, log_location_prior, log_scale_prior
from lbaflow.simd.arrays import Floats, Records, scratch
from lbaflow.simd.compiling import compiled, inlined
from lbaflow.simd.lanes import WIDTH, any_lane, filled, load, positions, total, where
from lbaflow.simd.random import accepts, normal, uniform
from lbaflow.simd.special import NORMAL_PEAK, exp, log, log_positive_mass, normal_tail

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


class Walker(NamedTuple):
    """Where a walk is: an entry for each group."""

    column: Column
    scale: Floats
    evidence: Floats
    proposed_evidence: Floats


@inlined
def _group_evidence(
    hierarchy: Hierarchy, j: int, measured: Measurements, group: int, location: float, scale: float
) -> float:
    first, stop = hierarchy.first_person[group], hierarchy.first_person[group + 1]
    return log_evidence(measured, first, stop, hierarchy.priors[j].truncated, location, scale)


@inlined
def _step_scale(
    hierarchy: Hierarchy, j: int, measured: Measurements, at: Walker, first: int, stop: int, rng: np.random.Generator
) -> bool:
    """Of the groups from `first` up to `stop`, which share it."""
    people = hierarchy.first_person[stop] - hierarchy.first_person[first]
    log_scale, log_ratio = _propose_log_scale(hierarchy.priors[j], at.column.log_scale[first], people, rng)
    scale = math.exp(log_scale)
    for g in range(first, stop):
        at.proposed_evidence[g] = _group_evidence(hierarchy, j, measured, g, at.column.location[g], scale)
        log_ratio += at.proposed_evidence[g] - at.evidence[g]
    accepted = accepts(log_ratio, rng)
    for g in range(first, stop if accepted else first):
        at.column.log_scale[g], at.scale[g], at.evidence[g] = log_scale, scale, at.proposed_evidence[g]
    return accepted


@inlined
def _step_location(
    hierarchy: Hierarchy,
    j: int,
    measured: Measurements,
    typical_variance: float,
    at: Walker,
    first: int,
    stop: int,
    rng: np.random.Generator,
) -> bool:
    """Of the groups from `first` up to `stop`, which share it."""
    precision, bounds = 0.0, hierarchy.first_person
    for g in range(first, stop):
        precision += (bounds[g + 1] - bounds[g]) / (typical_variance + at.scale[g] ** 2)
    location, log_ratio = _propose_location(hierarchy.priors[j], at.column.location[first], precision, rng)
    for g in range(first, stop):
        at.proposed_evidence[g] = _group_evidence(hierarchy, j, measured, g, location, at.scale[g])
        log_ratio += at.proposed_evidence[g] - at.evidence[g]
    accepted = accepts(log_ratio, rng)
    for g in range(first, stop if accepted else first):
        at.column.location[g], at.evidence[g] = location, at.proposed_evidence[g]
    return accepted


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
    prior, groups, like, moved = hierarchy.priors[j], len(column.location), measured.value, False
    at = Walker(column, scratch(groups, like), scratch(groups, like), scratch(groups, like))
    for g in range(groups):
        at.scale[g] = math.exp(column.log_scale[g])
        at.evidence[g] = _group_evidence(hierarchy, j, measured, g, column.location[g], at.scale[g])
        if not at.evidence[g] > -math.inf:
            return False
    for turn in range(2 * rounds + 1):
        of_scale = turn % 2 == 1
        span = groups if (prior.shared_scale if of_scale else prior.shared_location) else 1
        for first in range(0, groups, span):
            if of_scale:
                moved |= _step_scale(hierarchy, j, measured, at, first, first + span, rng)
            else:
                moved |= _step_location(hierarchy, j, measured, typical_variance, at, first, first + span, rng)
    return moved
