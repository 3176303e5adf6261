"""The potential energy of people and locations, and the boundary at zero, for Hamiltonian trajectories."""

from typing import NamedTuple

from lbaflow.population.hierarchy import Hierarchy, log_location_prior, slot_of
from lbaflow.population.metric import HmcBlock, moving_part, row_of, slots_of
from lbaflow.population.state import State, Target, update_surrogate
from lbaflow.simd.arrays import Floats, add_scaled, clear
from lbaflow.simd.compiling import compiled, inlined
from lbaflow.simd.special import log_normal_cdf_slope, log_positive_mass


class Motion(NamedTuple):
    """The metric's flat vectors."""

    momentum: Floats
    """Whitened: standard normal."""
    velocity: Floats
    force: Floats
    boundary_normal: Floats


@compiled
def location_potential(hierarchy: Hierarchy, state: State, force: Floats) -> float:
    """Minus the log prior of the locations, with the people's truncation constants. Fills `force`, by slot."""
    potential = 0.0
    clear(force)
    for group in range(len(state.location)):
        people = hierarchy.first_person[group + 1] - hierarchy.first_person[group]
        for j in range(len(hierarchy.priors)):
            prior, location, scale = hierarchy.priors[j], state.location[group, j], state.scale[group, j]
            slot = slot_of(hierarchy, group, j)
            if group == 0 or not prior.shared_location:
                potential -= log_location_prior(prior, location)
                force[slot] -= (location - prior.mean) / prior.sd**2
            log_mass = log_positive_mass(location, scale) if prior.truncated else 0.0
            if log_mass < 0:
                potential += people * log_mass
                force[slot] -= people * log_normal_cdf_slope(location / scale, log_mass) / scale
    return potential


@inlined
def potential_of(target: Target, state: State, block: HmcBlock, force: Floats, gradient: Floats) -> float:
    """Minus the log density of what moves. Fills `force`."""
    hierarchy, size, on_slots = target.hierarchy, len(gradient), slots_of(target.hierarchy, force)
    potential = location_potential(hierarchy, state, on_slots) if block.with_locations else 0.0
    for person in range(block.first, block.stop):
        group = hierarchy.group[person]
        potential -= update_surrogate(hierarchy, target.surrogate, state, person, gradient)
        for j in range(size):
            force[person * size + j] = state.scale[group, j] * gradient[j] - state.deviation[person, j]
            on_slots[slot_of(hierarchy, group, j)] += gradient[j]
    return potential


@compiled
def glide(hierarchy: Hierarchy, state: State, block: HmcBlock, motion: Motion, time: float) -> float:
    """Move straight for `time`, or to a boundary; return the time left, with its normal in `motion.force`."""
    size, people, of_slots = len(hierarchy.priors), len(hierarchy.group), slots_of(hierarchy, motion.velocity)
    rows = block.stop + len(state.location) if block.with_locations else block.stop
    free_time, hit_row, hit_j = time, -1, 0
    for row in range(block.first, rows):
        group = hierarchy.group[row] if row < people else row - people
        for j in range(size):
            height, rise = state.location[group, j], of_slots[group * size + j]
            if row < people:
                height += state.scale[group, j] * state.deviation[row, j]
                rise += state.scale[group, j] * motion.velocity[row * size + j]
            if height + free_time * rise < 0 and rise < 0 and hierarchy.priors[j].truncated:
                free_time, hit_row, hit_j = -height / rise, row, j
    for row in range(block.first, rows):
        position = state.deviation[row] if row < people else state.location[row - people]
        add_scaled(position, free_time, row_of(motion.velocity, row, size))
    if hit_row >= 0:
        group = hierarchy.group[hit_row] if hit_row < people else hit_row - people
        clear(moving_part(hierarchy, block, motion.force))
        slots_of(hierarchy, motion.force)[slot_of(hierarchy, group, hit_j)] = 1.0
        if hit_row < people:
            motion.force[hit_row * size + hit_j] = state.scale[group, hit_j]
    return time - free_time
