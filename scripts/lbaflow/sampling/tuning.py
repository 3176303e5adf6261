"""Learning the surrogate and the Laplace approximation from draws. All of this happens in burn-in only."""

import numpy as np
from numpy.typing import NDArray

from lbaflow.mcmc.sweep import Draws
from lbaflow.observation.likelihood import Likelihood, evaluate_at
from lbaflow.population.hierarchy import hierarchy_of
from lbaflow.population.state import Target
from lbaflow.simd.arrays import Floats
from lbaflow.surrogate.laplace import Laplace
from lbaflow.surrogate.nodes import Surrogate, surrogate_nodes

# The SD of the surrogate's error, over everybody together, that still lets over nine sweeps in ten pass the exact test.
_TOLERANCE = 0.18
_REFINEMENTS = 10
_TUNING_DRAWS = 400


def tune(likelihood: Likelihood, draws: Draws, earlier: Laplace | None) -> Target:
    """From draws (chain, draw, ...), pooled."""
    design = likelihood.design
    wanted = max(_TUNING_DRAWS, 20 * len(design.parameters))
    location, _, values, exact = (evenly(part, wanted) for part in draws)
    surrogate, gradients = learn_surrogate(likelihood, values, exact)
    laplace = learn_laplace(values, gradients, location, design.truncated, earlier)
    return Target(hierarchy_of(design), surrogate, Laplace(*map(np.ascontiguousarray, laplace)))


def evenly(draws: Floats, most: int) -> Floats:
    """At most so many of (chain, draw, unit, ...), as (unit, draw, ...)."""
    pooled = draws.reshape(-1, *draws.shape[2:])
    return np.ascontiguousarray(
        pooled[np.linspace(0, len(pooled) - 1, min(most, len(pooled))).astype(int)].swapaxes(0, 1)
    )


def learn_surrogate(likelihood: Likelihood, values: Floats, exact: Floats) -> tuple[Surrogate, Floats]:
    """The coarsest surrogate that follows `exact` (person, draw) at `values`; and its gradients there."""
    people, _, size = values.shape
    fineness, tilt, gradients = np.ones(people), np.zeros((people, size)), np.empty_like(values)
    variance, rough = np.zeros(people), np.arange(people)
    for refinement in range(_REFINEMENTS):
        fineness[rough] *= 1.45 if refinement else 1
        nodes = surrogate_nodes(likelihood, fineness)
        found = evaluate_at(likelihood.model, nodes, rough[:, None], values[rough], gradient=True)
        error = np.nan_to_num(exact[rough] - found.total, posinf=1e3, neginf=-1e3)
        tilt[rough], variance[rough] = _regress(values[rough], error)
        gradients[rough] = np.nan_to_num(found.gradient, posinf=0, neginf=0) + tilt[rough, None]
        if variance.sum() < _TOLERANCE**2:
            break
        rough = np.flatnonzero(variance > _TOLERANCE**2 / people)
    return Surrogate(likelihood.model, nodes, tilt), gradients


def _regress(values: Floats, error: Floats) -> tuple[Floats, Floats]:
    """Each person's slopes of error on values, and the variance that is left."""
    draws, size = values.shape[1:]
    sd = values.std(axis=1, keepdims=True) + 1e-6
    scores, error = (values - values.mean(axis=1, keepdims=True)) / sd, error - error.mean(axis=1, keepdims=True)
    slopes = np.linalg.solve(scores.mT @ scores + 1e-3 * draws * np.eye(size), scores.mT @ error[..., None])
    left = error - (scores @ slopes)[..., 0]
    return slopes[..., 0] / sd[:, 0], (left**2).sum(axis=1) / max(draws - size - 1, 1)


def learn_laplace(
    values: Floats, gradients: Floats, location: Floats, truncated: NDArray[np.bool_], earlier: Laplace | None
) -> Laplace:
    """From values and log likelihood gradients (person, draw, parameter), and locations (group, draw, parameter)."""
    spread, gradient_spread = covariance(values), covariance(gradients)
    # Along directions in which nobody has moved, the earlier curvature stays.
    sd = np.sqrt(np.diagonal(spread, axis1=1, axis2=2))
    floor = _diagonal((1e-2 * sd + 1e-5) ** 2)
    if earlier is not None:
        old = earlier.curvature - _diagonal(earlier.boundary_curvature)
        gradient_spread = gradient_spread + old @ floor @ old
    # For a quadratic, gradient_spread = curvature @ spread @ curvature. Solving that is sound for any other shape too.
    root = np.linalg.cholesky(spread + floor)
    squares, axes = np.linalg.eigh(root.mT @ gradient_spread @ root)
    half = np.linalg.solve(root.mT, axes) * np.maximum(squares, 0)[:, None] ** 0.25
    boundary_slope, boundary_curvature = _boundary(values, truncated)
    curvature = half @ half.mT + _diagonal(boundary_curvature)
    slope = gradients.mean(axis=1) + boundary_slope
    return Laplace(
        values.mean(axis=1), slope, curvature, boundary_slope, boundary_curvature, _boundary(location, truncated)[1]
    )


def _boundary(draws: Floats, truncated: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """The slope and curvature by which the boundary at zero holds these draws back.

    They are 1/SD and 1/variance for draws that lie against it, as an exponential does, and fade with distance.
    """
    mean, sd = draws.mean(axis=1), draws.std(axis=1) + 1e-12
    contact = truncated * np.exp(-0.7 * np.maximum((mean / sd) ** 2 - 1, 0))
    reach = np.minimum(sd, np.abs(mean) + 1e-12)
    return contact / reach, contact / reach**2


def covariance(draws: Floats) -> Floats:
    centred = draws - draws.mean(axis=1, keepdims=True)
    return centred.mT @ centred / draws.shape[1]


def _diagonal(entries: Floats) -> Floats:
    return entries[..., None] * np.eye(entries.shape[-1])
