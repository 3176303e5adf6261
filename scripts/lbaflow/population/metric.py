"""The metric of Hamiltonian moves: how forces change momentum, and momentum becomes velocity.

It comes from the Laplace approximation, so it adapts to the current scales. It is block-arrow, and costs time linear in
the number of people. Its vectors are flat: a row of parameters for each person, then a slot for each group and
parameter.
"""

import math
from typing import NamedTuple

from lbaflow.population.hierarchy import Hierarchy, slot_of
from lbaflow.population.state import State, Target
from lbaflow.simd.arrays import (
    Floats,
    add_scaled,
    cholesky,
    clear,
    copy,
    dot,
    scratch,
    solve_lower,
    solve_upper,
    times,
)
from lbaflow.simd.compiling import compiled, inlined, macro
from lbaflow.surrogate.laplace import follow


class Metric(NamedTuple):
    person_root: Floats
    """(person, parameter, parameter): the Cholesky factor of each person's covariance."""
    following: Floats
    """(person, location, deviation): how far deviations follow a shift of the locations."""
    location_root: Floats
    """(slot, slot): the Cholesky factor of the locations' precision."""


class HmcBlock(NamedTuple):
    """Which people move, how fast of their own accord, and whether the locations move too."""

    first: int
    stop: int
    step_scale: Floats
    """(person,). Used only with the locations; alone, a person's step_scale is 1."""
    with_locations: bool


@macro
def row_of(vector: Floats, index: int, size: int) -> Floats:
    return vector[index * size : (index + 1) * size]


@macro
def moving_part(hierarchy: Hierarchy, block: HmcBlock, vector: Floats) -> Floats:
    size = len(hierarchy.priors)
    return vector[block.first * size : len(vector) if block.with_locations else block.stop * size]


@macro
def slots_of(hierarchy: Hierarchy, vector: Floats) -> Floats:
    return vector[len(hierarchy.group) * len(hierarchy.priors) :]


@inlined
def _step_scale(block: HmcBlock, person: int) -> float:
    return block.step_scale[person] if block.with_locations else 1.0


@compiled
def _set_location_metric(target: Target, state: State, covariance: Floats, metric: Metric) -> None:
    hierarchy, size, precision = target.hierarchy, len(target.hierarchy.priors), metric.location_root
    shift, left = scratch(size, covariance), scratch(size, covariance)
    clear(precision)
    for slot in range(len(precision)):
        group, j = divmod(slot, size)
        precision[slot, slot] = hierarchy.priors[j].sd ** -2 + target.laplace.location_boundary_curvature[group, j]
    for person in range(len(hierarchy.group)):
        group, curvature = hierarchy.group[person], target.laplace.curvature[person]
        for j in range(size):
            follow(covariance[person], state.scale[group], curvature[j], metric.following[person, j])
            for k in range(size):
                shift[k] = state.scale[group, k] * metric.following[person, j, k] + (k == j)
            times(shift, curvature, left)
            for k in range(size):
                precision[slot_of(hierarchy, group, j), slot_of(hierarchy, group, k)] += left[k]
    cholesky(precision, precision)


@inlined
def set_metric(target: Target, state: State, covariance: Floats, block: HmcBlock, metric: Metric) -> None:
    for person in range(block.first, block.stop):
        cholesky(covariance[person], metric.person_root[person])
    if block.with_locations:
        _set_location_metric(target, state, covariance, metric)


@inlined
def _boost(stride: float) -> float:
    """The factor on kicks that makes a leapfrog step an exact rotation, where the Laplace approximation is right."""
    return 2 / (1 + math.sqrt(1 - min(stride * stride, 1.0)))


@compiled
def kick(
    hierarchy: Hierarchy, metric: Metric, block: HmcBlock, force: Floats, time: float, stride: float, momentum: Floats
) -> None:
    size = len(hierarchy.priors)
    on_slots = scratch(len(metric.location_root), force)
    copy(on_slots, slots_of(hierarchy, force))
    for person in range(block.first, block.stop):
        own, step_scale = row_of(force, person, size), _step_scale(block, person)
        impulse = time * step_scale * _boost(stride * step_scale)
        for j in range(size):
            momentum[person * size + j] += impulse * dot(metric.person_root[person, j], own)
        for j in range(size if block.with_locations else 0):
            on_slots[slot_of(hierarchy, hierarchy.group[person], j)] += dot(metric.following[person, j], own)
    if block.with_locations:
        solve_lower(metric.location_root, on_slots)
        add_scaled(slots_of(hierarchy, momentum), time * _boost(stride), on_slots)


@compiled
def set_velocity(hierarchy: Hierarchy, metric: Metric, block: HmcBlock, momentum: Floats, velocity: Floats) -> None:
    size, of_slots = len(hierarchy.priors), slots_of(hierarchy, velocity)
    unscaled = scratch(size, velocity)
    clear(of_slots)
    if block.with_locations:
        copy(of_slots, slots_of(hierarchy, momentum))
        solve_upper(metric.location_root, of_slots)
        for slot in range(size, len(of_slots)):
            of_slots[slot] = of_slots[slot_of(hierarchy, slot // size, slot % size)]
    for person in range(block.first, block.stop):
        own = row_of(velocity, person, size)
        if block.with_locations:
            times(row_of(of_slots, hierarchy.group[person], size), metric.following[person], own)
        else:
            clear(own)
        times(row_of(momentum, person, size), metric.person_root[person], unscaled)
        add_scaled(own, _step_scale(block, person), unscaled)
