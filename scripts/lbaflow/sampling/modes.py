"""Each person's modes under the population that burn-in has found, for independence proposals between them.

A person's best fit by themselves, where the chains start, may lead to a minor mode once the group pulls on them.
"""

import numpy as np
from numpy.typing import NDArray

from lbaflow.design.design import Design
from lbaflow.mcmc.independence import ModeMixture
from lbaflow.mcmc.sweep import Draws
from lbaflow.observation.likelihood import Likelihood
from lbaflow.sampling.climbing import Climber, Modes
from lbaflow.sampling.tuning import evenly
from lbaflow.simd.arrays import Floats

_OWN_DRAWS = 4
# A mode that no chain is in is worth proposing if it is within so many log units of the best.
_WORTH = 8.0
# In SDs: modes nearer than this are one.
_APART = 3.0


def population_of(design: Design, draws: Draws) -> tuple[Floats, Floats]:
    """The mean and variance (person, parameter) that the group level typically allows each person."""
    variance = np.median(draws.scale, axis=(0, 1)) ** 2 + draws.location.var(axis=(0, 1)) + 1e-12
    return draws.location.mean(axis=(0, 1))[design.subject_group], variance[design.subject_group]


def no_mixtures(design: Design) -> ModeMixture:
    size = len(design.parameters)
    return ModeMixture(np.empty(0, np.int64), np.empty((0, 0, size)), np.empty((0, 0, size, size)))


def mixtures_of(likelihood: Likelihood, draws: Draws, is_slow: NDArray[np.bool_]) -> ModeMixture:
    """Of those who mix slowly or have several modes. Climbs start at their own draws, and at other people's."""
    own = evenly(draws.person, _OWN_DRAWS).swapaxes(0, 1)
    climber = Climber(likelihood, *population_of(likelihood.design, draws))
    found = climber.climb(np.concatenate([own, _borrowed(likelihood.design, own)]))
    start, best = np.arange(len(found.height))[:, None], found.height.argmax(axis=0)
    # A chain can only leave a mode by a proposal that also leads into it, so the modes of own draws all stay.
    is_kept = (start < len(own)) | (found.height > found.height.max(axis=0) - _WORTH)
    modes = Modes(*(part[np.where(is_kept, start, best), climber.people] for part in found))

    upper = np.linalg.qr(np.linalg.inv(modes.root), mode="r")
    upper *= np.sign(np.diagonal(upper, axis1=2, axis2=3))[..., None]
    distance = np.linalg.norm(upper @ (modes.position - modes.position[0])[..., None], axis=(2, 3))
    people = np.flatnonzero(is_slow | (distance > _APART).any(axis=0))
    return ModeMixture(people, *(np.ascontiguousarray(part.swapaxes(0, 1)[people]) for part in (modes.position, upper)))


def _borrowed(design: Design, own: Floats) -> Floats:
    """Two starts for each person: the typical person's values, and their neighbour's."""
    borrowed = np.array([np.broadcast_to(np.median(own, axis=(0, 1)), own[0].shape), np.roll(own[0], 1, axis=0)])
    # Without contaminants, a later non-decision time than one's own may be impossible.
    is_bound = np.zeros(len(design.parameters), bool)
    is_bound[design.with_role("non_decision", shifts=True)] = not design.spec.contaminants
    return np.where(is_bound, np.minimum(borrowed, own[0]), borrowed)
