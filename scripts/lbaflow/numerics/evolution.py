"""Plain DE-MCMC (Turner, Sederberg, Brown & Steyvers, 2013): a population of chains that propose from one another.

Each person is a block, and so is each (location, scale) pair. A block either crosses over or, in burn-in, migrates.
"""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.numerics.arrays import Floats, Integers, add_scaled, copy, scratch
from lbaflow.numerics.compiling import compiled, entry_point, inlined
from lbaflow.numerics.crossover import JITTER, crossover_step, usual_factor
from lbaflow.numerics.hierarchy import Hierarchy, accepts, is_allowed, log_location_prior, log_scale_prior, uniform
from lbaflow.numerics.likelihood import Nodes, log_likelihood
from lbaflow.numerics.race import Race
from lbaflow.numerics.special import log_positive_mass

LOCATION, SCALE = 0, 1


class Population(NamedTuple):
    person: Floats
    """(person, chain, parameter)."""
    log_likelihood: Floats
    """(person, chain)."""
    pair: Floats
    """(group, parameter, chain, 2): location and scale; what groups share is repeated for each."""


@compiled
def _plan_migration(chance: float, rng: np.random.Generator, ring: Integers) -> int:
    """With that chance, put a random number of random chains first in `ring`, and return the number; else 0."""
    for chain in range(len(ring)):
        ring[chain] = chain
    size = 1 + int(uniform(rng, 0.0, len(ring))) if uniform(rng, 0.0, 1.0) < chance else 0
    for k in range(size):
        other = int(uniform(rng, k, len(ring)))
        ring[k], ring[other] = ring[other], ring[k]
    return size


@compiled
def _propose(
    block: Floats, ring: Integers, migrants: int, k: int, first: Floats, rng: np.random.Generator, out: Floats
) -> None:
    """For chain ring[k]: crossover, or the values of the next migrant in the ring. `first` remembers the first's."""
    if not migrants:
        crossover_step(block, k, usual_factor(len(out)), rng, out)
        add_scaled(out, 1.0, block[k])
        return
    if k == 0:
        copy(first, block[ring[0]])
    for j in range(len(out)):
        out[j] = (block[ring[k + 1], j] if k + 1 < migrants else first[j]) + uniform(rng, -JITTER, JITTER)


@entry_point
def evolve_person(
    hierarchy: Hierarchy,
    race: Race,
    nodes: Nodes,
    population: Population,
    person: int,
    migration: float,
    rng: np.random.Generator,
) -> None:
    block, pair = population.person[person], population.pair[hierarchy.group[person]]
    proposed, first, ring = (
        scratch(block.shape[1], block),
        scratch(block.shape[1], block),
        scratch(len(block), hierarchy.group),
    )
    migrants = _plan_migration(migration, rng, ring)
    for k in range(migrants or len(block)):
        chain = ring[k]
        _propose(block, ring, migrants, k, first, rng, proposed)
        if not is_allowed(hierarchy.priors, proposed):
            continue
        likelihood = log_likelihood(race, nodes, person, proposed, proposed[:0], proposed[:0])
        log_ratio = likelihood - population.log_likelihood[person, chain]
        for j in range(len(proposed)):
            location, scale = pair[j, chain, LOCATION], pair[j, chain, SCALE]
            log_ratio += 0.5 * (((block[chain, j] - location) / scale) ** 2 - ((proposed[j] - location) / scale) ** 2)
        if accepts(log_ratio, rng):
            copy(block[chain], proposed)
            population.log_likelihood[person, chain] = likelihood


@inlined
def _pair_for(
    hierarchy: Hierarchy, pairs: Floats, j: int, chain: int, group: int, owner: int, pair: Floats
) -> tuple[float, float]:
    """A group's location and scale if group `owner` took on `pair`."""
    prior, own = hierarchy.priors[j], pairs[group, j, chain]
    location = pair[LOCATION] if group == owner or prior.shared_location else own[LOCATION]
    return location, pair[SCALE] if group == owner or prior.shared_scale else own[SCALE]


@compiled
def _log_pair_density(
    hierarchy: Hierarchy, population: Population, j: int, chain: int, owner: int, pair: Floats
) -> float:
    prior = hierarchy.priors[j]
    result = log_location_prior(prior, pair[LOCATION])
    result += log_scale_prior(prior, math.log(pair[SCALE]), pair[SCALE]) - math.log(pair[SCALE])
    for group in range(len(population.pair)):
        if group == owner or prior.shared_location or prior.shared_scale:
            location, scale = _pair_for(hierarchy, population.pair, j, chain, group, owner, pair)
            log_constant = math.log(scale) + (log_positive_mass(location, scale) if prior.truncated else 0.0)
            for person in range(hierarchy.first_person[group], hierarchy.first_person[group + 1]):
                result -= 0.5 * ((population.person[person, chain, j] - location) / scale) ** 2 + log_constant
    return result


@entry_point
def evolve_groups(hierarchy: Hierarchy, population: Population, migration: float, rng: np.random.Generator) -> None:
    groups, parameters, chains, _ = population.pair.shape
    proposed, first, ring = scratch(2, population.pair), scratch(2, population.pair), scratch(chains, hierarchy.group)
    for j in range(parameters):
        all_shared = hierarchy.priors[j].shared_location and hierarchy.priors[j].shared_scale
        for owner in range(1 if all_shared else groups):
            block, migrants = population.pair[owner, j], _plan_migration(migration, rng, ring)
            for k in range(migrants or chains):
                chain = ring[k]
                _propose(block, ring, migrants, k, first, rng, proposed)
                log_ratio = _log_pair_density(hierarchy, population, j, chain, owner, proposed)
                if accepts(log_ratio - _log_pair_density(hierarchy, population, j, chain, owner, block[chain]), rng):
                    for group in range(groups):
                        pair = population.pair[group, j, chain]
                        pair[LOCATION], pair[SCALE] = _pair_for(
                            hierarchy, population.pair, j, chain, group, owner, proposed
                        )
