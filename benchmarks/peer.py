"""The same posterior in NumPyro, written to be fast: doubles, a dense mass matrix, and trials in rows of eight."""

import os

os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from common import timed
from jax.scipy.special import erfc
from numpyro.infer import NUTS, init_to_value

from lbaflow.observation.likelihood import Likelihood
from lbaflow.observation.packing import guess_density, guess_mass
from lbaflow.sampling.fit import Fit
from lbaflow.simd.arrays import Floats, Integers
from lbaflow.simd.lanes import WIDTH

numpyro.enable_x64()

# The tree is kept shallow in warm-up, where a poor mass matrix would make it long for little gain.
WARM_UP, DRAWS, MAX_DEPTH = 1000, 1000, (7, 10)


def _accumulator(t: jax.Array, start_range: jax.Array, gap: jax.Array, drift: jax.Array) -> tuple[jax.Array, jax.Array]:
    started = t > 0
    t = jnp.where(started, t, 1.0)
    near, far = gap / t - drift, (start_range + gap) / t - drift
    tail_near, tail_far = 0.5 * erfc(near / np.sqrt(2)), 0.5 * erfc(far / np.sqrt(2))
    heights = (jnp.exp(-0.5 * near**2) - jnp.exp(-0.5 * far**2)) / np.sqrt(2 * np.pi)
    density = (drift * (tail_near - tail_far) + heights) / start_range
    survivor = 1 - t * (far * tail_far - near * tail_near + heights) / start_range
    return jnp.where(started, density, 0.0), jnp.where(started, survivor, 1.0)


def _rows_of(starts: Integers, size: int) -> tuple[Integers, Floats]:
    """Each run of trials in rows, which share their parameters; and weights, which are 0 for padding."""
    stops = np.append(starts[1:], size)
    firsts = np.concatenate([np.arange(start, stop, WIDTH) for start, stop in zip(starts, stops, strict=True)])
    trial, stop = firsts[:, None] + np.arange(WIDTH), stops[np.searchsorted(stops, firsts, "right"), None]
    return np.minimum(trial, stop - 1), (trial < stop) * 1.0


def log_likelihood_of(likelihood: Likelihood) -> Callable[[jax.Array], jax.Array]:
    """For models without a bias, a fixed value or a multiplying shift, as the reference cases are."""
    design, seen = likelihood.design, likelihood.observations
    choices, contaminants = design.spec.choices, design.spec.contaminants
    uses = np.zeros((len(design.parameters), len(design.cells), 5))
    for cell, condition in enumerate(design.conditions):
        for k, family in enumerate(("A", "B", "vc", "ve", "t0")):
            uses[design.sources(family, condition), cell, k] = 1
    (trial, weight), window = _rows_of(seen.run_starts(), len(seen.rt)), seen.window_starts()
    rt, first, error = seen.rt[trial], trial[:, 0], seen.outcome[trial[:, :1]] == 1
    rate = float(contaminants.rate) if contaminants else 0.0
    raced, alike = 1 - rate, np.where(error, choices - 1, 1)
    guess = guess_density(contaminants, rt.ravel(), rate).reshape(rt.shape) * alike / choices
    ends = np.column_stack([seen.low[window], np.minimum(seen.high[window], 1e5)])
    guessed, counts = guess_mass(contaminants, ends[:, 0], ends[:, 1], rate), np.diff(window, append=len(seen.rt))

    def log_likelihood(values: jax.Array) -> jax.Array:
        by_cell = jnp.einsum("pj,jck->kpc", values, uses)
        start_range, gap, vc, ve, t0 = by_cell[:, seen.person[first], seen.cell[first], None]
        density, own_survivor = _accumulator(rt - t0, start_range, gap, jnp.where(error, ve, vc))
        other = _accumulator(rt - t0, start_range, gap, jnp.where(error, vc, ve))[1]
        race = density * other * jnp.where(error, own_survivor, other) ** (choices - 2)
        total = (weight * jnp.log(raced * alike * race + guess)).sum()

        start_range, gap, vc, ve, t0 = by_cell[:, seen.person[window], seen.cell[window], None]
        correct, wrong = (_accumulator(ends - t0, start_range, gap, drift)[1] for drift in (vc, ve))
        silence = correct * wrong ** (choices - 1)
        return total - (counts * jnp.log(raced * (silence[:, 0] - silence[:, 1]) + guessed)).sum()

    return log_likelihood


def sample(start: Fit) -> tuple[Floats, float]:
    """One chain's draws as the fit's columns, and its CPU seconds. It starts in the posterior; compiling is free."""
    design, likelihood = start.design, Likelihood(start.design)
    log_likelihood, group, cut = log_likelihood_of(likelihood), design.subject_group, design.truncated
    mean, sd, shape, rate = np.array([(*free.prior.location, *free.prior.scale) for free in design.parameters]).T
    location, person = (np.median(part, axis=(0, 1)) for part in (start.location, start.person))
    np.testing.assert_allclose(log_likelihood(jnp.array(person)), likelihood.by_person(person).sum(), atol=0.01)

    def normal(name: str, centre: jax.Array, spread: jax.Array) -> jax.Array:
        values = jnp.zeros(centre.shape)
        positive = dist.TruncatedNormal(centre[:, cut], spread[..., cut], low=0.0)
        values = values.at[:, cut].set(numpyro.sample(f"{name}_cut", positive))
        if not cut.all():
            values = values.at[:, ~cut].set(numpyro.sample(name, dist.Normal(centre[:, ~cut], spread[..., ~cut])))
        return values

    def model() -> None:
        locations = normal("location", jnp.broadcast_to(mean, location.shape), jnp.array(sd))
        people = normal("person", locations[group], numpyro.sample("scale", dist.Gamma(shape, rate)))
        numpyro.factor("trials", log_likelihood(people))
        numpyro.deterministic("locations", locations)
        numpyro.deterministic("people", people)

    initial = {"scale": np.mean(start.scale[:, :, 0], axis=(0, 1))}
    for name, values in (("location", location), ("person", person)):
        initial |= {f"{name}_cut": values[:, cut], name: values[:, ~cut]}
    kernel = NUTS(model, dense_mass=True, max_tree_depth=MAX_DEPTH, init_strategy=init_to_value(values=initial))
    state = kernel.init(jax.random.PRNGKey(1), WARM_UP, None, (), {})

    def chain(state: object) -> object:
        return jax.lax.scan(lambda now, _: (new := kernel.sample(now, (), {}), new.z), state, length=WARM_UP + DRAWS)[1]

    run = jax.jit(chain).lower(state).compile()
    unconstrained, cost = timed(lambda: jax.block_until_ready(run(state)))
    draws = {
        name: np.asarray(part)[None, WARM_UP:]
        for name, part in jax.vmap(kernel.postprocess_fn((), {}))(unconstrained).items()
    }
    scales = np.broadcast_to(draws["scale"][:, :, None], draws["locations"].shape)
    parts = (draws["locations"], scales, draws["people"], np.empty(0))
    return Fit.of(design, parts, start.sampler, 1, WARM_UP, WARM_UP + DRAWS).columns()[1], cost.cpu
