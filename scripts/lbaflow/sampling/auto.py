"""The default sampler from start to finish: burn in, then sample until converged."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lbaflow.errors import NotConvergedError
from lbaflow.mcmc.sweep import Draws
from lbaflow.observation.likelihood import Likelihood
from lbaflow.sampling import chains
from lbaflow.sampling.advice import describe_failure
from lbaflow.sampling.chains import Chains
from lbaflow.sampling.fit import Fit
from lbaflow.sampling.progress import Progress
from lbaflow.sampling.stopping import Map, StoppingRule
from lbaflow.spec.sampler import Sampler


class Window(NamedTuple):
    """A stretch of burn-in."""

    length: int
    learning_rate: float
    exact: bool = True


# Each but the last ends in retuning; the last only settles the step sizes.
_BURN_IN = (Window(10, 0.7, exact=False), Window(16, 0.6), Window(42, 0.3), Window(14, 0.15))
# Sampling that looks hopeless after this many iterations becomes burn-in, and the next try gets three times as long.
_PATIENCE = 250
_HOPELESS = 5.0
# Draws kept for each chain, beyond which every other one is dropped.
_KEPT = 2000
# Node evaluations in one stretch of sampling: a few seconds, so that progress shows and checkpoints are frequent.
_STRETCH = 5e6
# Convergence is first judged at this many times the wanted ESS in draws, and then as the draws needed suggest.
_FIRST_LOOK, _TRUST, _LEAST_GROWTH = 1.7, 0.6, 1.1
# The share of the usual work that scales get, where the rule asks less of them.
_SIDE_CARE = 0.5


class Snapshot(NamedTuple):
    chains: Chains
    draws: Draws
    window: int = 0
    """Of burn-in: the next to run."""
    burn_in: int = 0
    thin: int = 1
    wanted: int = 0
    """The iterations after burn-in at which convergence is next judged."""
    patience: int = _PATIENCE


class AutoRun:
    """Each call of `step` does a little more, and leaves a `snapshot` from which to carry on."""

    def __init__(self, likelihood: Likelihood, sampler: Sampler, seed: int, rule: StoppingRule, run: Map) -> None:
        self.likelihood, self.sampler, self.seed, self.rule, self.run = likelihood, sampler, seed, rule, run
        current = chains.start(likelihood, sampler.chains, seed, _SIDE_CARE if rule.focus else 1.0)
        self.first_wanted = int(_FIRST_LOOK * rule.ess / sampler.chains) + 20
        self.snapshot = Snapshot(current, chains.advance(likelihood, current, 0), wanted=self.first_wanted)

    @property
    def sampled(self) -> int:
        return self.snapshot.draws.person.shape[1] * self.snapshot.thin

    def progress(self) -> Progress:
        now = self.snapshot
        planned = now.burn_in + sum(window.length for window in _BURN_IN[now.window :]) + now.wanted
        return Progress(now.burn_in + self.sampled, planned, self._fit(), self.rule.ess)

    def _fit(self) -> Fit:
        now, design = self.snapshot, self.likelihood.design
        return Fit.of(design, now.draws, self.sampler, self.seed, now.burn_in, now.burn_in + self.sampled)

    def step(self) -> Fit | None:
        if self.snapshot.window < len(_BURN_IN):
            self._burn_in()
            return None
        spent = self.sampled >= 4 and self.snapshot.burn_in + self.sampled >= self.sampler.max_iterations
        if self.sampled < self.snapshot.wanted and not spent:
            self._sample()
            return None
        fit = self._fit()
        draws_needed = self.rule.most_draws_needed(fit, self.run)
        if draws_needed < 1:
            return replace(fit, converged=True)
        if spent:
            raise NotConvergedError(describe_failure(fit, self.rule), fit)
        self._plan_more(draws_needed)
        return None

    def _burn_in(self) -> None:
        now = self.snapshot
        length, learning_rate, exact = _BURN_IN[now.window]
        people, size = now.draws.person.shape[2:]
        # There is more to learn of more parameters, and less room for error in learning of more people.
        length = int(length * max(1, size / 10) * np.clip((people / 10) ** 0.25, 1, 3))
        current = now.chains
        draws = chains.advance(self.likelihood, current, length, self.run, learning_rate=learning_rate, exact=exact)
        if now.window < len(_BURN_IN) - 1:
            later = Draws(*(part[:, length // 3 :] for part in draws))
            current = chains.retune(self.likelihood, current, later, explore=now.window > 0, rebalance=now.window > 1)
        self.snapshot = now._replace(chains=current, window=now.window + 1, burn_in=now.burn_in + length)

    def _sample(self) -> None:
        now = self.snapshot
        cost = self.sampler.chains * (len(now.chains.target.surrogate.nodes.rt) + len(self.likelihood.nodes.rt) / 10)
        iterations = min(now.wanted - self.sampled, max(10, int(_STRETCH / cost)), 500)
        new = chains.advance(self.likelihood, now.chains, -(-iterations // now.thin), self.run, now.thin)
        draws, thin = Draws(*(np.concatenate(parts, axis=1) for parts in zip(now.draws, new, strict=True))), now.thin
        if draws.person.shape[1] > max(_KEPT, 2 * self.first_wanted):
            draws, thin = Draws(*(part[:, 1::2].copy() for part in draws)), 2 * thin
        self.snapshot = now._replace(draws=draws, thin=thin)

    def _plan_more(self, draws_needed: float) -> None:
        now = self.snapshot
        if self.sampled < now.patience or draws_needed < _HOPELESS:
            self.snapshot = now._replace(
                wanted=math.ceil(self.sampled * np.clip(_TRUST * draws_needed, _LEAST_GROWTH, 2))
            )
            return
        self.snapshot = Snapshot(
            chains.retune(self.likelihood, now.chains, now.draws, explore=True, rebalance=True),
            Draws(*(part[:, :0] for part in now.draws)),
            window=len(_BURN_IN) - 1,
            burn_in=now.burn_in + self.sampled,
            wanted=self.sampled,
            patience=3 * self.sampled,
        )
