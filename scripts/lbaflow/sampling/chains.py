"""The default sampler's chains: how they start, are tuned and advance. Advancing, they never look at one another."""

from typing import Any, NamedTuple

import numpy as np

from lbaflow.mcmc import sweep
from lbaflow.mcmc.independence import ModeMixture
from lbaflow.mcmc.sweep import Draws, Plan, Work
from lbaflow.observation.likelihood import Likelihood
from lbaflow.population.geometry import Motion
from lbaflow.population.metric import Metric
from lbaflow.population.state import State, Target, scattered_state
from lbaflow.population.updates import Detached
from lbaflow.population.walk import Measurements
from lbaflow.sampling.climbing import MINOR_MODE, Modes
from lbaflow.sampling.modes import mixtures_of, no_mixtures
from lbaflow.sampling.move_weights import MoveWeights, even_weights, rebalanced
from lbaflow.sampling.schedule import plan_of
from lbaflow.sampling.starts import lone_climber, scatter, starting_modes
from lbaflow.sampling.stopping import Map
from lbaflow.sampling.tuning import tune
from lbaflow.seeds import generator
from lbaflow.simd.arrays import Floats
from lbaflow.simd.lanes import WIDTH

_FIRST_STEP = 0.3
_SLOW_WEIGHT = 2.5


class Chain(NamedTuple):
    state: State
    steps: Floats
    """The angles of leapfrog steps: for each person, then for the locations."""
    rng: np.random.Generator


class Chains(NamedTuple):
    chains: list[Chain]
    target: Target
    weights: MoveWeights
    plan: Plan


def start(likelihood: Likelihood, chains: int, seed: int, scale_care: float = 1.0) -> Chains:
    design, rng = likelihood.design, generator(seed, "start")
    climber = lone_climber(likelihood)
    modes = starting_modes(climber, chains, rng)
    started = [
        Chain(scattered_state(design, values, rng), np.full(len(values) + 1, _FIRST_STEP), generator(seed, "chain", k))
        for k, values in enumerate(scatter(climber, modes, 1.0, rng))
    ]
    repeats = -(-5 * len(design.parameters) // chains)
    nearby = scatter(climber, Modes(*(np.repeat(part, repeats, axis=0) for part in modes)), 0.5, rng)[None]
    location, scale = np.array([[(chain.state.location, chain.state.scale) for chain in started]]).transpose(
        2, 0, 1, 3, 4
    )
    draws = Draws(location, scale, nearby, likelihood.by_person(nearby))
    target, weights = tune(likelihood, draws, None), even_weights(design, scale_care)
    return _planned(likelihood, started, target, no_mixtures(design), weights, draws)


def advance(
    likelihood: Likelihood, current: Chains, length: int, run: Map = map, thin: int = 1, **changes: Any
) -> Draws:
    """Move the chains on by `length` draws, and return them as (chain, draw, ...). `changes` are to the plan."""
    plan, first = current.plan._replace(**changes), current.chains[0].state
    shapes = (part.shape for part in (first.location, first.scale, first.deviation, first.surrogate_values))
    draws = Draws(*(np.empty((len(current.chains), length, *shape)) for shape in shapes))

    def advance_chain(k: int) -> None:
        (state, steps, rng), own = current.chains[k], Draws(*(part[k] for part in draws))
        sweep.advance(current.target, likelihood.nodes, plan, state, steps, new_work(state), thin, own, rng)

    list(run(advance_chain, range(len(current.chains))))
    return draws


def retune(likelihood: Likelihood, current: Chains, draws: Draws, *, explore: bool, rebalance: bool) -> Chains:
    """Restart chains that lie in a minor mode, and learn from the others' draws. For burn-in only."""
    recent = draws.log_likelihood[:, draws.person.shape[1] // 2 :].mean(axis=1)
    lag = (recent.max(axis=0) - recent).max(axis=1)
    sound = (lag < MINOR_MODE + draws.person.shape[-1]) | (lag == lag.min())
    steps = np.exp(np.log([chain.steps for chain in current.chains])[sound].mean(axis=0))
    best = current.chains[lag.argmin()].state
    chains = [
        Chain(chain.state if is_sound else State(*map(np.copy, best)), steps.copy(), chain.rng)
        for chain, is_sound in zip(current.chains, sound, strict=True)
    ]
    draws = Draws(*(part[sound] for part in draws))
    weights = rebalanced(current.weights, draws) if rebalance else current.weights
    mixtures = mixtures_of(likelihood, draws, weights.person > _SLOW_WEIGHT) if explore else current.plan.mixtures
    return _planned(likelihood, chains, tune(likelihood, draws, current.target.laplace), mixtures, weights, draws)


def _planned(
    likelihood: Likelihood,
    chains: list[Chain],
    target: Target,
    mixtures: ModeMixture,
    weights: MoveWeights,
    draws: Draws,
) -> Chains:
    plan = plan_of(likelihood, target.laplace, mixtures, weights, chains[0].steps[:-1], draws)
    return Chains(chains, target, weights, plan)


def new_work(state: State) -> Work:
    people, size = state.deviation.shape
    slots, squares = state.location.size, (people, size, size)
    return Work(
        before_sweep=State(*map(np.empty_like, state)),
        before_move=State(*map(np.empty_like, state)),
        covariance=np.empty(squares),
        metric=Metric(np.empty(squares), np.empty(squares), np.empty((slots, slots))),
        motion=Motion(*np.zeros((4, people * size + slots))),
        detached=Detached(np.empty(people), np.empty((people, size))),
        measured=Measurements(*np.ones((2, people + WIDTH))),
    )
