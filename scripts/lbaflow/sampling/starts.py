"""Where chains start: scattered about each person's modes, which are climbed to from rough, random values."""

import numpy as np

from lbaflow.errors import InputError
from lbaflow.observation.likelihood import Likelihood
from lbaflow.population.hierarchy import hierarchy_of
from lbaflow.sampling.climbing import MINOR_MODE, Climber, Modes
from lbaflow.sampling.initial_values import unusual_values, usual_values
from lbaflow.simd.arrays import Floats

# Modes that are nearly as good as the best still get chains, so that R-hat shows it if they do not mix.
_TEMPERATURE = 2.0
_ATTEMPTS = 50


def lone_climber(likelihood: Likelihood) -> Climber:
    """For each person by themselves, under the widest population that the priors make likely."""
    design = likelihood.design
    priors = hierarchy_of(design).priors
    variance = priors["sd"] ** 2 + design.is_hierarchical * (priors["shape"] / priors["rate"]) ** 2
    return Climber(likelihood, priors["mean"], variance)


def starting_modes(climber: Climber, chains: int, rng: np.random.Generator) -> Modes:
    """Each chain chooses, by their mass, between the mode of its own usual values and those of the unusual ones."""
    initial = np.concatenate([_possible_values(climber, chains, rng), unusual_values(climber.likelihood, rng)])
    found = climber.climb(initial)
    is_major = found.height > found.height.max(axis=0) - MINOR_MODE
    log_mass = np.where(is_major, found.height + np.linalg.slogdet(found.root)[1], -np.inf)
    appeal = log_mass + _TEMPERATURE * rng.gumbel(size=(chains, *log_mass.shape))
    # Another chain's mode is the last resort.
    appeal[:, :chains][~np.eye(chains, dtype=bool)] -= 1e6
    return Modes(*(part[appeal.argmax(axis=1), climber.people] for part in found))


def scatter(climber: Climber, modes: Modes, spread: float, rng: np.random.Generator) -> Floats:
    """Values (chain, person, parameter) about the modes, drawn in where the density has fallen too far."""
    offset = spread * (modes.root @ rng.standard_normal((*modes.position.shape, 1)))[..., 0]
    lowest = modes.height - 2 * spread**2 * (2 + offset.shape[-1])
    while (too_far := ~(climber.height(climber.people, modes.position + offset) >= lowest)).any():
        offset[too_far] /= 2
    return climber.values(modes.position + offset)


def _possible_values(climber: Climber, count: int, rng: np.random.Generator) -> Floats:
    values = usual_values(climber.likelihood, count, rng)
    for _ in range(_ATTEMPTS):
        impossible = ~np.isfinite(climber.height(climber.people, climber.position(values)))
        if not impossible.any():
            return values
        values[impossible] = usual_values(climber.likelihood, count, rng)[impossible]
    subject = climber.likelihood.design.subjects[np.argmax(impossible.any(axis=0))]
    raise InputError(
        f"the model gives subject {subject}'s trials no chance at all. A fixed non-decision time must lie below "
        "every RT; lower it, raise the lower end of rt_window, or add contaminants"
    )
