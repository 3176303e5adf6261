"""Moves of one parameter's locations and scales: the centred update, and the marginal update."""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.population.hierarchy import Hierarchy
from lbaflow.population.state import State, Target, copy_state, person_log_density, update_surrogate
from lbaflow.population.walk import CLEAR, Column, Measurements, walk
from lbaflow.simd.arrays import Floats, add_scaled, scratch
from lbaflow.simd.compiling import compiled, inlined, macro
from lbaflow.simd.random import accepts
from lbaflow.simd.special import inverse_log_normal_cdf, log_normal_cdf
from lbaflow.surrogate.laplace import attach, detach, marginal_slope, regress

# Stands for no information at all, relative to the prior's precision.
LEAST_PRECISION = 1e-4


class Detached(NamedTuple):
    """What `regress` gives for each person."""

    precision: Floats
    regression: Floats


@inlined
def _read_column(state: State, j: int, column: Column) -> None:
    for group in range(len(state.location)):
        column.location[group], column.log_scale[group] = state.location[group, j], state.log_scale[group, j]


@inlined
def _write_column(state: State, j: int, column: Column) -> None:
    for group in range(len(state.location)):
        state.location[group, j], state.log_scale[group, j] = column.location[group], column.log_scale[group]
        state.scale[group, j] = math.exp(column.log_scale[group])


@inlined
def _value(state: State, group: int, person: int, j: int) -> float:
    return state.location[group, j] + state.scale[group, j] * state.deviation[person, j]


@inlined
def centred_update(
    hierarchy: Hierarchy, state: State, j: int, measured: Measurements, rounds: int, rng: np.random.Generator
) -> None:
    """The group level given the people. It mixes well where their data pin them down."""
    column = Column(scratch(len(state.scale), state.scale), scratch(len(state.scale), state.scale))
    _read_column(state, j, column)
    for person in range(len(hierarchy.group)):
        measured.value[person], measured.variance[person] = _value(state, hierarchy.group[person], person, j), 0.0
    if not walk(hierarchy, j, measured, 0.0, column, rounds, rng):
        return
    _write_column(state, j, column)
    for person in range(len(hierarchy.group)):
        group = hierarchy.group[person]
        state.deviation[person, j] = (measured.value[person] - state.location[group, j]) / state.scale[group, j]


@inlined
def _measure(target: Target, state: State, j: int, detached: Detached, measured: Measurements) -> float:
    """Each person's untruncated Laplace approximation of value j. Returns a typical truncated variance."""
    laplace, prior, total_precision = target.laplace, target.hierarchy.priors[j], 0.0
    offset = scratch(len(target.hierarchy.priors), state.scale)
    for person in range(len(target.hierarchy.group)):
        group = target.hierarchy.group[person]
        for k in range(len(offset)):
            offset[k] = 0.0 if k == j else state.location[group, k] - laplace.centre[person, k]
        slope = marginal_slope(
            laplace.slope[person], laplace.curvature[person], offset, state.scale[group], j, detached.regression[person]
        )
        precision = max(
            detached.precision[person] - laplace.boundary_curvature[person, j], LEAST_PRECISION / prior.sd**2
        )
        measured.value[person] = laplace.centre[person, j] + (slope - laplace.boundary_slope[person, j]) / precision
        measured.variance[person] = 1 / precision
        total_precision += precision + laplace.boundary_curvature[person, j]
    return len(target.hierarchy.group) / total_precision


class Belief(NamedTuple):
    """The Laplace approximation's normal posterior for one deviation."""

    mean: float
    sd: float
    log_mass: float
    """The log of its share above the boundary."""


@compiled
def _belief(value: float, variance: float, location: float, scale: float, truncated: bool) -> Belief:
    spread = variance + scale * scale
    mean, sd = scale * (value - location) / spread, math.sqrt(variance / spread)
    clearance = (location / scale + mean) / sd
    return Belief(mean, sd, log_normal_cdf(clearance) if truncated and clearance < CLEAR else 0.0)


@inlined
def _same_quantile(deviation: float, old: Belief, new: Belief) -> float:
    score = (deviation - old.mean) / old.sd
    if old.log_mass != new.log_mass:
        score = -inverse_log_normal_cdf(log_normal_cdf(-score) - old.log_mass + new.log_mass, -score)
    return new.mean + new.sd * score


@macro
def marginal_update(
    target: Target,
    state: State,
    before: State,
    j: int,
    detached: Detached,
    measured: Measurements,
    rounds: int,
    rng: np.random.Generator,
) -> None:
    """Walk the group level with the people integrated out of the Laplace approximation, then bring the people along.

    Each keeps their quantile in the Laplace approximation, and their other parameters follow by regression. The walk
    has already passed the Laplace approximation's test, Jacobian included, so what is left to test is how far the
    surrogate departs from it.
    """
    hierarchy, people, truncated = target.hierarchy, len(target.hierarchy.group), target.hierarchy.priors[j].truncated
    column = Column(scratch(len(state.scale), state.scale), scratch(len(state.scale), state.scale))
    _read_column(state, j, column)
    typical_variance = _measure(target, state, j, detached, measured)
    if not walk(hierarchy, j, measured, typical_variance, column, rounds, rng):
        return
    copy_state(before, state, 0, people)
    _write_column(state, j, column)

    log_ratio = 0.0
    for person in range(people):
        group, value, variance = hierarchy.group[person], measured.value[person], measured.variance[person]
        old = _belief(value, variance, before.location[group, j], before.scale[group, j], truncated)
        new = _belief(value, variance, state.location[group, j], state.scale[group, j], truncated)
        state.deviation[person, j] = _same_quantile(before.deviation[person, j], old, new)
        start, end = _value(before, group, person, j), _value(state, group, person, j)
        add_scaled(state.deviation[person], end - start, detached.regression[person])
        log_ratio += update_surrogate(hierarchy, target.surrogate, state, person, column.location[:0])
        log_ratio -= person_log_density(before, person)
        log_ratio += 0.5 * (state.deviation[person, j] ** 2 - before.deviation[person, j] ** 2)
        log_ratio += (end - start) * (0.5 * (start + end) - value) / variance
        if not log_ratio > -math.inf:
            break
    if not accepts(log_ratio, rng):
        copy_state(state, before, 0, people)


@compiled
def group_update(
    target: Target,
    state: State,
    before: State,
    covariance: Floats,
    detached: Detached,
    measured: Measurements,
    j: int,
    marginal: bool,
    rounds: int,
    rng: np.random.Generator,
) -> None:
    """Either move of parameter j, keeping the people's covariances true to the new scales."""
    group, curvature = target.hierarchy.group, target.laplace.curvature
    for person in range(len(group)):
        detach(covariance[person], j)
        scale, regression = state.scale[group[person]], detached.regression[person]
        detached.precision[person] = regress(covariance[person], curvature[person], scale, j, regression)
    if marginal:
        marginal_update(target, state, before, j, detached, measured, rounds, rng)
    else:
        centred_update(target.hierarchy, state, j, measured, rounds, rng)
    for person in range(len(group)):
        scale, regression = state.scale[group[person]], detached.regression[person]
        attach(covariance[person], j, scale[j], detached.precision[person], regression)
