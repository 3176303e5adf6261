"""Plain DE-MCMC (Turner, Sederberg, Brown & Steyvers, 2013): an ensemble of chains that propose from one another.

Each person is a block, and so is each (location, scale) pair. A block either crosses over or, in burn-in, migrates.
"""

from typing import NamedTuple

import numpy as np

from lbaflow.mcmc.crossover import JITTER, crossover_step, usual_factor
from lbaflow.observation.kernel import Nodes, log_likelihood
from lbaflow.observation.quantities import Model
from lbaflow.population.hierarchy import Hierarchy, is_allowed
from lbaflow.population.pairs import log_pair_density, owners, set_pair, with_prior_ratio
from lbaflow.simd.arrays import Floats, Integers, add_scaled, copy, scratch
from lbaflow.simd.compiling import compiled, entry_point
from lbaflow.simd.random import accepts, uniform


class Ensemble(NamedTuple):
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
    model: Model,
    nodes: Nodes,
    ensemble: Ensemble,
    person: int,
    migration: float,
    rng: np.random.Generator,
) -> None:
    block, pair = ensemble.person[person], ensemble.pair[hierarchy.group[person]]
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
        likelihood = log_likelihood(model, nodes, person, proposed, proposed[:0], proposed[:0])
        log_ratio = likelihood - ensemble.log_likelihood[person, chain]
        if accepts(with_prior_ratio(log_ratio, pair, chain, block[chain], proposed), rng):
            copy(block[chain], proposed)
            ensemble.log_likelihood[person, chain] = likelihood


@entry_point
def evolve_groups(hierarchy: Hierarchy, ensemble: Ensemble, migration: float, rng: np.random.Generator) -> None:
    pairs, people = ensemble.pair, ensemble.person
    _, parameters, chains, _ = pairs.shape
    proposed, first, ring = scratch(2, ensemble.pair), scratch(2, ensemble.pair), scratch(chains, hierarchy.group)
    for j in range(parameters):
        for owner in range(owners(hierarchy, j)):
            block, migrants = pairs[owner, j], _plan_migration(migration, rng, ring)
            for k in range(migrants or chains):
                chain = ring[k]
                _propose(block, ring, migrants, k, first, rng, proposed)
                log_ratio = log_pair_density(hierarchy, pairs, people, j, chain, owner, proposed)
                if accepts(log_ratio - log_pair_density(hierarchy, pairs, people, j, chain, owner, block[chain]), rng):
                    set_pair(hierarchy, pairs, j, chain, owner, proposed)
