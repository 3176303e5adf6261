"""What every experiment does with one replicate: draw people, simulate their trials, and fit them again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lbaflow.design.design import Design, responded
from lbaflow.errors import NotConvergedError
from lbaflow.observation.simulation import NoResponseError, simulate_trials
from lbaflow.population.prior import Floats, draw_people
from lbaflow.sampling.fit import Fit
from lbaflow.sampling.run import fit_design
from lbaflow.sampling.stopping import StoppingRule
from lbaflow.seeds import derive_seed, generator
from lbaflow.spec.sampler import Sampler

MAX_REDRAWS = 100

Row = dict[str, Any]
Streams = Callable[..., np.random.Generator]
"""A replicate's random streams, by name."""
Populations = Callable[[Streams], tuple[Floats, Floats]]
"""Draws locations and scales, each (group, parameter)."""


class Replicate(NamedTuple):
    """A simulated data set, and the truth behind it."""

    seed: int
    design: Design
    location: Floats
    scale: Floats
    person: Floats
    redraws: int
    """How often all of it was drawn again because somebody could never respond."""


@dataclass(frozen=True)
class Arm:
    """One source of replicates, such as a hypothesis. A replicate depends on `seed` and its number alone."""

    seed: int
    design: Design
    populations: Populations
    record: Callable[[Replicate], list[Row]]
    """Refits a replicate, and says what was found."""
    labels: Row
    """The columns that name this arm in the results."""

    def replicate(self, number: int) -> Replicate:
        for redraws in range(MAX_REDRAWS):
            try:
                return self._draw(derive_seed(self.seed, number, redraws), redraws)
            except NoResponseError:
                continue
        raise NoResponseError(f"in {MAX_REDRAWS} draws in a row, somebody could never respond inside rt_window")

    def rows(self, number: int) -> list[Row]:
        replicate = self.replicate(number)
        found = self.record(replicate)
        return [{**self.labels, "replicate": number, **row, "redraws": replicate.redraws} for row in found]

    def _draw(self, seed: int, redraws: int) -> Replicate:
        """Streams go by a group's name, so the order in which groups are listed changes nobody."""
        streams = partial(generator, seed)
        location, scale = self.populations(streams)
        people, trials = [], []
        for g, group in enumerate(self.design.groups):
            own, rng = self.design.unit(group), streams("people", group)
            people.append(draw_people(own, location[g : g + 1], scale[g : g + 1], rng))
            trials.append(simulate_trials(own, people[-1], rng))
            if responded(trials[-1])["subject"].nunique() < len(own.subjects):
                raise NoResponseError("somebody's trials are all time-outs")
        design = self.design.with_trials(pd.concat(trials, ignore_index=True))
        return Replicate(seed, design, location, scale, np.concatenate(people), redraws)


def posterior_populations(fits: Sequence[Fit], groups: int) -> Populations:
    """One posterior draw from each fit. A single fitted group stands for all `groups`."""

    def draw(streams: Streams) -> tuple[Floats, Floats]:
        picks = [tuple(streams("draw", fit.design.groups[0]).integers(fit.person.shape[:2])) for fit in fits]
        location = np.concatenate([fit.location[pick] for fit, pick in zip(fits, picks, strict=True)])
        scale = np.concatenate([fit.scale[pick] for fit, pick in zip(fits, picks, strict=True)])
        shape = (groups, location.shape[1])
        return np.broadcast_to(location, shape), np.broadcast_to(scale, shape)

    return draw


def refit(design: Design, seed: int, sampler: Sampler, rule: StoppingRule | None = None) -> list[Fit]:
    """As the real trials are fitted. A fit that has not converged is returned all the same, marked so."""
    fits = []
    for unit in design.spec.fit_units:
        try:
            fits.append(fit_design(design.unit(unit), sampler, derive_seed(seed, "fit", unit), rule=rule))
        except NotConvergedError as failure:
            fits.append(failure.fit)
    return fits


def all_converged(fits: Sequence[Fit]) -> bool:
    return all(fit.converged for fit in fits)
