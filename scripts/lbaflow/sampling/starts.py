"""Where chains start: scattered about each person's mode, which is climbed to from rough, random guesses."""

from typing import NamedTuple

import numpy as np

from lbaflow.errors import InputError
from lbaflow.model.likelihood import Likelihood, evaluate_at
from lbaflow.model.packing import guess_density
from lbaflow.numerics.arrays import Floats, Integers
from lbaflow.sampling.priors import hierarchy_of
from lbaflow.sampling.summary import summary_nodes

_NEWTON_STEPS = 40
_STEP_LENGTHS = np.array([1, 0.3, 0.05])
_DIFFERENCE = 1e-5
# A mode this many log units below a person's best, such as "every trial is a guess", holds no posterior mass.
MINOR_MODE = 15.0


class Modes(NamedTuple):
    """For each chain and person, in coordinates that are logs for truncated parameters."""

    position: Floats
    root: Floats
    """A square root of the covariance there."""


class Climber:
    """Each person's posterior by themselves, under the widest population that the priors make likely."""

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, self.design = likelihood, likelihood.design
        self.people = np.arange(len(self.design.subjects))
        self.nodes = summary_nodes(likelihood, np.ones(len(self.people)), np.float64)
        priors = hierarchy_of(self.design).priors
        self.mean = priors["mean"]
        self.variance = priors["sd"] ** 2 + self.design.is_hierarchical * (priors["shape"] / priors["rate"]) ** 2

    def values(self, position: Floats) -> Floats:
        return np.where(self.design.truncated, np.exp(np.minimum(position, 700)), position)

    def modes(self, chains: int, rng: np.random.Generator) -> Modes:
        people = np.tile(self.people, chains)
        position = self._finite_guesses(chains, rng).reshape(len(people), -1)
        height, root = np.empty(len(people)), np.empty((*position.shape, position.shape[1]))
        active = np.arange(len(people))
        for _ in range(_NEWTON_STEPS):
            position[active], height[active], root[active], gain = self._newton(people[active], position[active])
            active = active[gain > 0.05]
            if not len(active):
                break
        heights = height.reshape(chains, -1)
        best = heights.argmax(axis=0) * len(self.people) + self.people
        chosen = np.where(heights < heights.max(axis=0) - MINOR_MODE, best, np.arange(height.size).reshape(chains, -1))
        return Modes(position[chosen], root[chosen])

    def scatter(self, modes: Modes, spread: float, rng: np.random.Generator) -> Floats:
        """Values (chain, person, parameter) about the modes, drawn in where the density has fallen too far."""
        offset = spread * (modes.root @ rng.standard_normal((*modes.position.shape, 1)))[..., 0]
        lowest = self._height(self.people, modes.position) - 2 * spread**2 * (2 + offset.shape[-1])
        while (too_far := ~(self._height(self.people, modes.position + offset) >= lowest)).any():
            offset[too_far] /= 2
        return self.values(modes.position + offset)

    def _height(self, people: Integers, position: Floats) -> Floats:
        values = self.values(position)
        log_prior = self.design.truncated * position - 0.5 * (values - self.mean) ** 2 / self.variance
        return evaluate_at(self.likelihood.race, self.nodes, people, values).total + log_prior.sum(axis=-1)

    def _gradient(self, people: Integers, position: Floats) -> Floats:
        values = self.values(position)
        gradient = evaluate_at(self.likelihood.race, self.nodes, people, values, gradient=True).gradient
        gradient = np.nan_to_num(gradient, posinf=0, neginf=0) - (values - self.mean) / self.variance
        return np.where(self.design.truncated, gradient * values + 1, gradient)

    def _newton(self, people: Integers, position: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """One step uphill, whatever the curvature's sign: the new position, its height, a covariance root, the gain."""
        size, rows = position.shape[1], np.arange(len(people))
        gradients = self._gradient(people[:, None], position[:, None] - _DIFFERENCE * np.eye(size + 1, size, -1))
        hessian = (gradients[:, 1:] - gradients[:, :1]) / _DIFFERENCE
        curvatures, axes = np.linalg.eigh((hessian + hessian.mT) / 2)
        root = axes / np.sqrt(np.abs(curvatures) + 0.3)[:, None]
        step = (root @ (root.mT @ gradients[:, 0, :, None]))[..., 0]
        step /= np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
        tried = position[:, None] + np.append(0, _STEP_LENGTHS)[:, None] * step[:, None]
        heights = self._height(people[:, None], tried)
        best = heights.argmax(axis=1)
        return tried[rows, best], heights[rows, best], root, heights[rows, best] - heights[:, 0]

    def _finite_guesses(self, chains: int, rng: np.random.Generator) -> Floats:
        position = self._guesses(chains, rng)
        for _ in range(50):
            impossible = ~np.isfinite(self._height(self.people, position))
            if not impossible.any():
                return position
            position[impossible] = self._guesses(chains, rng)[impossible]
        subject = self.design.subjects[np.argmax(impossible.any(axis=0))]
        raise InputError(
            f"the model gives subject {subject}'s trials no chance at all. If t0 is fixed, it must lie below every RT; "
            "lower it, raise the lower end of rt_window, or add contaminants"
        )

    def _guesses(self, chains: int, rng: np.random.Generator) -> Floats:
        """Parameters that put the bulk of each person's RTs in about the right place."""
        shape = (chains, len(self.people))
        edge, median = np.empty((2, len(self.people)))
        for person, rt in enumerate(self.likelihood.sorted_rts):
            unguessable = guess_density(self.design.spec.contaminants, rt) == 0
            edge[person], median[person] = rt[unguessable].min(initial=rt[len(rt) // 10]), rt[len(rt) // 2]
        t0, drift = edge * rng.uniform(0.2, 0.9, shape), rng.uniform(1.5, 4, shape)
        distance = drift * (median - t0)
        typical = {
            "A": distance * 0.7,
            "B": distance * 0.6,
            "vc": drift,
            "ve": drift * 0.4,
            "t0": t0,
            "sv": np.ones(shape),
        }
        position = np.empty((*shape, len(self.design.parameters)))
        for j, free in enumerate(self.design.parameters):
            value = rng.normal(0, 0.02, shape) if free.is_shift else typical[free.family] * rng.uniform(0.7, 1, shape)
            position[..., j] = np.log(value) if free.prior.truncated else value
        return position
