"""`method: de`: plain DE-MCMC, started from the prior and run for a fixed length."""

from typing import NamedTuple

import numpy as np

from lbaflow.errors import InputError
from lbaflow.mcmc.de_mcmc import Ensemble, evolve_groups, evolve_person
from lbaflow.mcmc.sweep import Draws
from lbaflow.observation.likelihood import Likelihood
from lbaflow.population.hierarchy import hierarchy_of
from lbaflow.population.pairs import LOCATION, SCALE
from lbaflow.population.prior import draw_people, draw_prior
from lbaflow.sampling.fit import Fit
from lbaflow.sampling.progress import Progress
from lbaflow.sampling.stopping import Map, StoppingRule
from lbaflow.seeds import generator
from lbaflow.spec.sampler import Sampler

MIGRATION = 0.05
_REDRAWS = 200
_FRESH_STARTS = 200
# Numbers kept, beyond which the draws are thinned.
_KEPT = 50_000_000


class Snapshot(NamedTuple):
    ensemble: Ensemble
    rngs: list[np.random.Generator]
    """One for each person, then one for the group level: so any number of threads gives the same draws."""
    draws: Draws
    """Of the reported ensemble's chains, then of the second ensemble's."""
    iteration: int = 0
    is_check: bool = False


class DeMcmcRun:
    """Chains that propose from one another can agree in the wrong place, and fool R-hat. So if the ensemble looks
    converged, a second, independent one is run, and the two must pass together. Only the first is reported."""

    def __init__(self, likelihood: Likelihood, sampler: Sampler, seed: int, rule: StoppingRule, run: Map) -> None:
        self.likelihood, self.sampler, self.seed, self.rule, self.run = likelihood, sampler, seed, rule, run
        self.hierarchy = hierarchy_of(likelihood.design)
        self.iterations, self.burn_in = sampler.iterations or 0, sampler.burn_in or 0
        ensemble, rngs = self.start("reported")
        people, chains, size = ensemble.person.shape
        self.thin = -(-(self.iterations - self.burn_in) * ensemble.person.size // _KEPT)
        shapes = [ensemble.pair.shape[:2]] * 2 + [(people, size), (people,)]
        length = (self.iterations - self.burn_in) // self.thin
        self.snapshot = Snapshot(ensemble, rngs, Draws(*(np.zeros((chains, length, *shape)) for shape in shapes)))

    def start(self, name: str) -> tuple[Ensemble, list[np.random.Generator]]:
        """From the prior. A person is redrawn until their trials are possible; failing that, so is their chain."""
        design, rng = self.likelihood.design, generator(self.seed, name)
        location, scale = draw_prior(design, rng, (self.sampler.chains,))
        values = draw_people(design, location, scale, rng)
        log_likelihood = self.likelihood.by_person(values)
        for attempt in range(1, _REDRAWS * _FRESH_STARTS):
            chains = np.flatnonzero((log_likelihood == -np.inf).any(axis=1) | (scale == 0).any(axis=(1, 2)))
            if not len(chains):
                pair = np.stack([location, scale], axis=-1).transpose(1, 2, 0, 3)
                parts = (values.swapaxes(0, 1), log_likelihood.T, pair)
                rngs = [generator(self.seed, name, block) for block in range(len(design.subjects) + 1)]
                return Ensemble(*map(np.ascontiguousarray, parts)), rngs
            if attempt % _REDRAWS == 0:
                location[chains], scale[chains] = draw_prior(design, rng, chains.shape)
                log_likelihood[chains] = -np.inf
            fresh = draw_people(design, location[chains], scale[chains], rng)
            values[chains] = np.where(log_likelihood[chains, :, None] == -np.inf, fresh, values[chains])
            log_likelihood[chains] = self.likelihood.by_person(values[chains])
        raise InputError(
            "no draw from the priors gives the trials a chance: the non-decision time's prior or fixed value is "
            "too high"
        )

    def progress(self) -> Progress:
        now, before = self.snapshot, self.iterations * self.snapshot.is_check
        kept = max(now.iteration - self.burn_in, 0) // self.thin
        draws = tuple(part[-self.sampler.chains :, :kept] for part in now.draws)
        fit = Fit.of(self.likelihood.design, draws, self.sampler, self.seed, self.burn_in, now.iteration)
        return Progress(before + now.iteration, before + self.iterations, fit)

    def step(self) -> Fit | None:
        now = self.snapshot
        if now.iteration < self.iterations:
            self._evolve()
            return None
        fit = Fit.of(self.likelihood.design, now.draws, self.sampler, self.seed, self.burn_in, self.iterations)
        converged = bool(self.rule.draws_needed(fit, self.run).max() < 1)
        if converged and not now.is_check:
            both = Draws(*(np.concatenate([part, part]) for part in now.draws))
            self.snapshot = Snapshot(*self.start("check"), both, is_check=True)
            return None
        reported = Draws(*(part[: self.sampler.chains] for part in now.draws))
        return Fit.of(fit.design, reported, self.sampler, self.seed, self.burn_in, self.iterations, converged)

    def _evolve(self) -> None:
        ensemble, rngs, draws, iteration, _ = self.snapshot
        model, nodes = self.likelihood.model, self.likelihood.nodes
        migration = MIGRATION if iteration < self.burn_in else 0.0
        if self.likelihood.design.is_hierarchical:
            evolve_groups(self.hierarchy, ensemble, migration, rngs[-1])
        people = range(len(ensemble.person))
        list(self.run(lambda k: evolve_person(self.hierarchy, model, nodes, ensemble, k, migration, rngs[k]), people))

        kept, remainder = divmod(iteration + 1 - self.burn_in, self.thin)
        if kept > 0 and remainder == 0:
            pair = ensemble.pair.transpose(2, 0, 1, 3)
            latest = (
                pair[..., LOCATION],
                pair[..., SCALE],
                ensemble.person.swapaxes(0, 1),
                ensemble.log_likelihood.T,
            )
            for part, values in zip(draws, latest, strict=True):
                part[-self.sampler.chains :, kept - 1] = values
        self.snapshot = self.snapshot._replace(iteration=iteration + 1)
