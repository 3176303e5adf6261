"""The population as plain DE-MCMC holds it: pairs of a location and a scale, (group, parameter, chain, 2)."""

import math

from lbaflow.population.hierarchy import Hierarchy, log_location_prior, log_scale_prior
from lbaflow.simd.arrays import Floats
from lbaflow.simd.compiling import compiled, inlined
from lbaflow.simd.special import log_positive_mass

LOCATION, SCALE = 0, 1


@inlined
def _pair_for(
    hierarchy: Hierarchy, pairs: Floats, j: int, chain: int, group: int, owner: int, pair: Floats
) -> tuple[float, float]:
    """A group's location and scale if group `owner` took on `pair`."""
    prior, own = hierarchy.priors[j], pairs[group, j, chain]
    location = pair[LOCATION] if group == owner or prior.shared_location else own[LOCATION]
    return location, pair[SCALE] if group == owner or prior.shared_scale else own[SCALE]


@compiled
def log_pair_density(
    hierarchy: Hierarchy, pairs: Floats, people: Floats, j: int, chain: int, owner: int, pair: Floats
) -> float:
    prior = hierarchy.priors[j]
    result = log_location_prior(prior, pair[LOCATION])
    result += log_scale_prior(prior, math.log(pair[SCALE]), pair[SCALE]) - math.log(pair[SCALE])
    for group in range(len(pairs)):
        if group == owner or prior.shared_location or prior.shared_scale:
            location, scale = _pair_for(hierarchy, pairs, j, chain, group, owner, pair)
            log_constant = math.log(scale) + (log_positive_mass(location, scale) if prior.truncated else 0.0)
            for person in range(hierarchy.first_person[group], hierarchy.first_person[group + 1]):
                result -= 0.5 * ((people[person, chain, j] - location) / scale) ** 2 + log_constant
    return result


@inlined
def set_pair(hierarchy: Hierarchy, pairs: Floats, j: int, chain: int, owner: int, pair: Floats) -> None:
    for group in range(len(pairs)):
        own = pairs[group, j, chain]
        own[LOCATION], own[SCALE] = _pair_for(hierarchy, pairs, j, chain, group, owner, pair)


@inlined
def owners(hierarchy: Hierarchy, j: int) -> int:
    """How many groups have a pair of their own to update."""
    return (
        1
        if hierarchy.priors[j].shared_location and hierarchy.priors[j].shared_scale
        else len(hierarchy.first_person) - 1
    )


@inlined
def with_prior_ratio(log_ratio: float, pairs: Floats, chain: int, old: Floats, new: Floats) -> float:
    """Plus the log prior ratio of a person's new values to their old, under one group's pairs."""
    for j in range(len(new)):
        location, scale = pairs[j, chain, LOCATION], pairs[j, chain, SCALE]
        log_ratio += 0.5 * (((old[j] - location) / scale) ** 2 - ((new[j] - location) / scale) ** 2)
    return log_ratio
