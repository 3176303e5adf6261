"""A design together with its posterior draws."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from lbaflow.design.design import Design
from lbaflow.population.prior import Floats, group_values
from lbaflow.spec.model import EVERYBODY
from lbaflow.spec.sampler import Sampler

GroupValue = Literal["mean", "location"]


class Label(NamedTuple):
    level: str
    """location, scale, mean or person."""
    unit: str
    """A group or a subject; `all` for what groups share."""
    parameter: str


@dataclass(frozen=True, eq=False)
class Fit:
    design: Design
    location: Floats
    """(chain, draw, group, parameter). For one person alone: that person's values."""
    scale: Floats
    """(chain, draw, group, parameter). For one person alone: zero."""
    person: Floats
    """(chain, draw, subject, parameter)."""
    log_likelihood: Floats
    """(chain, draw, subject)."""
    sampler: Sampler
    seed: int
    converged: bool
    burn_in: int
    """Iterations per chain that were dropped."""
    iterations: int
    """Iterations per chain, burn-in included. Very long runs keep an evenly spaced part of the rest."""

    @classmethod
    def of(
        cls,
        design: Design,
        draws: tuple[Floats, ...],
        sampler: Sampler,
        seed: int,
        burn_in: int,
        iterations: int,
        converged: bool = False,
    ) -> Self:
        """From a sampler's locations, scales, people and log likelihoods."""
        location, scale, person, log_likelihood = draws
        if not design.is_hierarchical:
            location, scale = person, np.zeros_like(person)
        return cls(design, location, scale, person, log_likelihood, sampler, seed, converged, burn_in, iterations)

    def group_values(self, kind: GroupValue = "mean") -> Floats:
        """(chain, draw, group, parameter)."""
        return group_values(self.design, self.location, self.scale, kind)

    def columns(self) -> tuple[list[Label], Floats]:
        """Every distinct quantity of the summary, and its draws as (chain, draw, quantity)."""
        design, labels, blocks = self.design, [], []
        shared_scale = np.full(len(design.parameters), design.shared_scale)
        shared_mean = design.shared_location & (shared_scale | ~design.truncated)
        levels = {
            "location": (self.location, design.shared_location),
            "scale": (self.scale, shared_scale),
            "mean": (self.group_values("mean"), shared_mean),
        }
        for level, (draws, shared) in levels.items() if design.is_hierarchical else ():
            for j, name in enumerate(design.parameter_names):
                units = (EVERYBODY,) if shared[j] else design.groups
                labels += [Label(level, unit, name) for unit in units]
                blocks.append(draws[:, :, : len(units), j])
        labels += [Label("person", subject, name) for subject in design.subjects for name in design.parameter_names]
        blocks.append(self.person.reshape(*self.person.shape[:2], -1))
        return labels, np.concatenate(blocks, axis=-1)
