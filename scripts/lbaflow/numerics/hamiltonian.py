"""Hamiltonian moves: one person given their group, or the locations with everybody following.

The metric comes from the picture, so it adapts to the current scales. It is block-arrow, and costs time linear in
the number of people. A trajectory that meets the wall at zero bounces off it.
"""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.numerics.arrays import (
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
from lbaflow.numerics.chain import State, Target, copy_state, summarise
from lbaflow.numerics.compiling import compiled, inlined, macro
from lbaflow.numerics.hierarchy import Hierarchy, accepts, log_location_prior, normal
from lbaflow.numerics.picture import follow
from lbaflow.numerics.special import log_normal_cdf_slope, log_positive_mass

# A trajectory this far off in energy is lost.
DIVERGED = 1000.0
MAX_BOUNCES = 200


class Metric(NamedTuple):
    person_root: Floats
    """(person, parameter, parameter): the Cholesky factor of each person's covariance."""
    following: Floats
    """(person, location, deviation): how far deviations follow a shift of the locations."""
    location_root: Floats
    """(slot, slot): the Cholesky factor of the locations' precision."""


class Motion(NamedTuple):
    """Flat vectors: a row of parameters for each person, then a slot for each group and parameter."""

    momentum: Floats
    """Whitened: standard normal."""
    velocity: Floats
    force: Floats
    wall_normal: Floats


class Flight(NamedTuple):
    """Which people move, how fast of their own accord, and whether the locations move too."""

    first: int
    stop: int
    pace: Floats
    """(person,). Used only with the locations; alone, a person's pace is 1."""
    with_locations: bool


@macro
def _row(vector: Floats, index: int, size: int) -> Floats:
    return vector[index * size : (index + 1) * size]


@inlined
def _slot(hierarchy: Hierarchy, group: int, j: int) -> int:
    """A shared location lives in the first group's slot; the other groups' stay idle."""
    return j if hierarchy.priors[j].shared_location else group * len(hierarchy.priors) + j


@macro
def _moving(hierarchy: Hierarchy, flight: Flight, vector: Floats) -> Floats:
    size = len(hierarchy.priors)
    return vector[flight.first * size : len(vector) if flight.with_locations else flight.stop * size]


@macro
def _slots(hierarchy: Hierarchy, vector: Floats) -> Floats:
    return vector[len(hierarchy.group) * len(hierarchy.priors) :]


@inlined
def _pace(flight: Flight, person: int) -> float:
    return flight.pace[person] if flight.with_locations else 1.0


@compiled
def _set_location_metric(target: Target, state: State, covariance: Floats, metric: Metric) -> None:
    hierarchy, size, precision = target.hierarchy, len(target.hierarchy.priors), metric.location_root
    shift, left = scratch(size, covariance), scratch(size, covariance)
    clear(precision)
    for slot in range(len(precision)):
        group, j = divmod(slot, size)
        precision[slot, slot] = hierarchy.priors[j].sd ** -2 + target.picture.location_wall_curvature[group, j]
    for person in range(len(hierarchy.group)):
        group, curvature = hierarchy.group[person], target.picture.curvature[person]
        for j in range(size):
            follow(covariance[person], state.scale[group], curvature[j], metric.following[person, j])
            for k in range(size):
                shift[k] = state.scale[group, k] * metric.following[person, j, k] + (k == j)
            times(shift, curvature, left)
            for k in range(size):
                precision[_slot(hierarchy, group, j), _slot(hierarchy, group, k)] += left[k]
    cholesky(precision, precision)


@compiled
def _location_potential(hierarchy: Hierarchy, state: State, force: Floats) -> float:
    potential = 0.0
    clear(force)
    for group in range(len(state.location)):
        people = hierarchy.first_person[group + 1] - hierarchy.first_person[group]
        for j in range(len(hierarchy.priors)):
            prior, location, scale = hierarchy.priors[j], state.location[group, j], state.scale[group, j]
            slot = _slot(hierarchy, group, j)
            if group == 0 or not prior.shared_location:
                potential -= log_location_prior(prior, location)
                force[slot] -= (location - prior.mean) / prior.sd**2
            log_mass = log_positive_mass(location, scale) if prior.truncated else 0.0
            if log_mass < 0:
                potential += people * log_mass
                force[slot] -= people * log_normal_cdf_slope(location / scale, log_mass) / scale
    return potential


@inlined
def _potential(target: Target, state: State, flight: Flight, force: Floats, gradient: Floats) -> float:
    """Minus the log density of what moves. Fills `force`."""
    hierarchy, size, on_slots = target.hierarchy, len(gradient), _slots(target.hierarchy, force)
    potential = _location_potential(hierarchy, state, on_slots) if flight.with_locations else 0.0
    for person in range(flight.first, flight.stop):
        group = hierarchy.group[person]
        potential -= summarise(hierarchy, target.summary, state, person, gradient)
        for j in range(size):
            force[person * size + j] = state.scale[group, j] * gradient[j] - state.deviation[person, j]
            on_slots[_slot(hierarchy, group, j)] += gradient[j]
    return potential


@compiled
def _kick(hierarchy: Hierarchy, metric: Metric, flight: Flight, force: Floats, time: float, momentum: Floats) -> None:
    size = len(hierarchy.priors)
    on_slots = scratch(len(metric.location_root), force)
    copy(on_slots, _slots(hierarchy, force))
    for person in range(flight.first, flight.stop):
        own = _row(force, person, size)
        for j in range(size):
            momentum[person * size + j] += time * _pace(flight, person) * dot(metric.person_root[person, j], own)
        for j in range(size if flight.with_locations else 0):
            on_slots[_slot(hierarchy, hierarchy.group[person], j)] += dot(metric.following[person, j], own)
    if flight.with_locations:
        solve_lower(metric.location_root, on_slots)
        add_scaled(_slots(hierarchy, momentum), time, on_slots)


@compiled
def _set_velocity(hierarchy: Hierarchy, metric: Metric, flight: Flight, momentum: Floats, velocity: Floats) -> None:
    size, of_slots = len(hierarchy.priors), _slots(hierarchy, velocity)
    unpaced = scratch(size, velocity)
    clear(of_slots)
    if flight.with_locations:
        copy(of_slots, _slots(hierarchy, momentum))
        solve_upper(metric.location_root, of_slots)
        for slot in range(size, len(of_slots)):
            of_slots[slot] = of_slots[_slot(hierarchy, slot // size, slot % size)]
    for person in range(flight.first, flight.stop):
        own = _row(velocity, person, size)
        if flight.with_locations:
            times(_row(of_slots, hierarchy.group[person], size), metric.following[person], own)
        else:
            clear(own)
        times(_row(momentum, person, size), metric.person_root[person], unpaced)
        add_scaled(own, _pace(flight, person), unpaced)


@compiled
def _glide(hierarchy: Hierarchy, state: State, flight: Flight, motion: Motion, time: float) -> float:
    """Move straight for `time`, or until a wall; return the time left, with that wall's normal in `motion.force`."""
    size, people, of_slots = len(hierarchy.priors), len(hierarchy.group), _slots(hierarchy, motion.velocity)
    rows = flight.stop + len(state.location) if flight.with_locations else flight.stop
    free_time, hit_row, hit_j = time, -1, 0
    for row in range(flight.first, rows):
        group = hierarchy.group[row] if row < people else row - people
        for j in range(size):
            height, rise = state.location[group, j], of_slots[group * size + j]
            if row < people:
                height += state.scale[group, j] * state.deviation[row, j]
                rise += state.scale[group, j] * motion.velocity[row * size + j]
            if height + free_time * rise < 0 and rise < 0 and hierarchy.priors[j].truncated:
                free_time, hit_row, hit_j = -height / rise, row, j
    for row in range(flight.first, rows):
        position = state.deviation[row] if row < people else state.location[row - people]
        add_scaled(position, free_time, _row(motion.velocity, row, size))
    if hit_row >= 0:
        group = hierarchy.group[hit_row] if hit_row < people else hit_row - people
        clear(_moving(hierarchy, flight, motion.force))
        _slots(hierarchy, motion.force)[_slot(hierarchy, group, hit_j)] = 1.0
        if hit_row < people:
            motion.force[hit_row * size + hit_j] = state.scale[group, hit_j]
    return time - free_time


@inlined
def _drift(hierarchy: Hierarchy, state: State, metric: Metric, flight: Flight, motion: Motion, time: float) -> bool:
    momentum, wall_normal = _moving(hierarchy, flight, motion.momentum), _moving(hierarchy, flight, motion.wall_normal)
    for _ in range(MAX_BOUNCES):
        _set_velocity(hierarchy, metric, flight, motion.momentum, motion.velocity)
        time = _glide(hierarchy, state, flight, motion, time)
        if not time > 0:
            return True
        clear(wall_normal)
        _kick(hierarchy, metric, flight, motion.force, 1.0, motion.wall_normal)
        add_scaled(momentum, -2 * dot(momentum, wall_normal) / dot(wall_normal, wall_normal), wall_normal)
    return False


@compiled
def hamiltonian_move(
    target: Target,
    state: State,
    before: State,
    covariance: Floats,
    metric: Metric,
    motion: Motion,
    flight: Flight,
    step: float,
    steps: int,
    rng: np.random.Generator,
) -> float:
    """Returns the chance with which the trajectory was accepted."""
    hierarchy, gradient = target.hierarchy, scratch(len(target.hierarchy.priors), covariance)
    copy_state(before, state, flight.first, flight.stop)
    for person in range(flight.first, flight.stop):
        cholesky(covariance[person], metric.person_root[person])
    if flight.with_locations:
        _set_location_metric(target, state, covariance, metric)
    momentum = _moving(hierarchy, flight, motion.momentum)
    for k in range(len(momentum)):
        momentum[k] = normal(rng)

    initial, log_ratio = 0.5 * dot(momentum, momentum), -math.inf
    for leap in range(steps + 1):
        potential = _potential(target, state, flight, motion.force, gradient)
        initial += potential if leap == 0 else 0.0
        _kick(hierarchy, metric, flight, motion.force, step if 0 < leap < steps else step / 2, motion.momentum)
        if leap == steps:
            log_ratio = initial - potential - 0.5 * dot(momentum, momentum)
        elif not (potential < initial + DIVERGED and _drift(hierarchy, state, metric, flight, motion, step)):
            break
    if not accepts(log_ratio, rng):
        copy_state(state, before, flight.first, flight.stop)
    return math.exp(min(log_ratio, 0.0)) if log_ratio > -math.inf else 0.0
