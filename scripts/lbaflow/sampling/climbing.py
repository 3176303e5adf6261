"""Climbing to each person's modes by Newton's method, under a fixed normal population."""

from typing import NamedTuple

import numpy as np

from lbaflow.observation.likelihood import Likelihood, evaluate_at
from lbaflow.simd.arrays import Floats, Integers
from lbaflow.surrogate.nodes import surrogate_nodes

_NEWTON_STEPS = 40
_STEP_LENGTHS = np.array([0, 1, 0.3, 0.05])
_DIFFERENCE = 1e-5
# A mode this many log units below a person's best, such as "every trial is a guess", holds no posterior mass.
MINOR_MODE = 15.0
# A climb is given up if so many more steps like its last would still leave it in a minor mode.
_HOPEFUL_STEPS = 10


class Modes(NamedTuple):
    """For each start and person, in coordinates that are logs for truncated parameters."""

    position: Floats
    root: Floats
    """A square root of the covariance there."""
    height: Floats


class Climber:
    """`mean` and `variance` broadcast to (person, parameter)."""

    def __init__(self, likelihood: Likelihood, mean: Floats, variance: Floats) -> None:
        self.likelihood, self.truncated = likelihood, likelihood.design.truncated
        self.people = np.arange(len(likelihood.design.subjects))
        self.nodes = surrogate_nodes(likelihood, np.ones(len(self.people)), np.float64)
        shape = (len(self.people), len(self.truncated))
        self.mean, self.variance = np.broadcast_to(mean, shape), np.broadcast_to(variance, shape)

    def values(self, position: Floats) -> Floats:
        return np.where(self.truncated, np.exp(np.minimum(position, 700)), position)

    def position(self, values: Floats) -> Floats:
        return np.log(values, out=values.copy(), where=self.truncated)

    def height(self, people: Integers, position: Floats) -> Floats:
        values = self.values(position)
        log_prior = self.truncated * position - 0.5 * (values - self.mean[people]) ** 2 / self.variance[people]
        return evaluate_at(self.likelihood.model, self.nodes, people, values).total + log_prior.sum(axis=-1)

    def climb(self, initial: Floats) -> Modes:
        """From values (start, person, parameter)."""
        position, whose = self.position(initial), np.broadcast_to(self.people, initial.shape[:2])
        height, gain = np.empty((2, *whose.shape))
        root, active = np.empty((*position.shape, position.shape[2])), np.ones(whose.shape, bool)
        for _ in range(_NEWTON_STEPS):
            (position[active], root[active], height[active]), gain[active] = self._newton(
                whose[active], position[active]
            )
            active &= (gain > 0.05) & (height + _HOPEFUL_STEPS * gain > height.max(axis=0) - MINOR_MODE)
            if not active.any():
                break
        return Modes(position, root, height)

    def _gradient(self, people: Integers, position: Floats) -> Floats:
        values = self.values(position)
        gradient = evaluate_at(self.likelihood.model, self.nodes, people, values, gradient=True).gradient
        gradient = np.nan_to_num(gradient, posinf=0, neginf=0) - (values - self.mean[people]) / self.variance[people]
        return np.where(self.truncated, gradient * values + 1, gradient)

    def _newton(self, people: Integers, position: Floats) -> tuple[Modes, Floats]:
        """One step uphill, whatever the curvature's sign; and the height gained."""
        size, rows = position.shape[1], np.arange(len(people))
        gradients = self._gradient(people[:, None], position[:, None] - _DIFFERENCE * np.eye(size + 1, size, -1))
        hessian = (gradients[:, 1:] - gradients[:, :1]) / _DIFFERENCE
        curvatures, axes = np.linalg.eigh((hessian + hessian.mT) / 2)
        root = axes / np.sqrt(np.abs(curvatures) + 0.3)[:, None]
        step = (root @ (root.mT @ gradients[:, 0, :, None]))[..., 0]
        step /= np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
        tried = position[:, None] + _STEP_LENGTHS[:, None] * step[:, None]
        heights = self.height(people[:, None], tried)
        best = heights.argmax(axis=1)
        with np.errstate(invalid="ignore"):
            return Modes(tried[rows, best], root, heights[rows, best]), heights[rows, best] - heights[:, 0]
