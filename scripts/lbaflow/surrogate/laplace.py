"""A person's posterior given their group, were their likelihood its Laplace approximation.

With H the Laplace approximation's curvature and S the diagonal of scales, a person's deviations have covariance
inverse(I + S H S). It is built, and kept up to date, by attaching one parameter's scale at a time.
"""

from typing import NamedTuple

from lbaflow.simd.arrays import Floats, add_outer, clear, copy, dot, scratch, times
from lbaflow.simd.compiling import compiled


class Laplace(NamedTuple):
    """Each person's log likelihood as a quadratic, with the boundary at zero included as if it were data."""

    centre: Floats
    slope: Floats
    curvature: Floats
    """(person, parameter, parameter)."""
    boundary_slope: Floats
    """The boundary's part in `slope`."""
    boundary_curvature: Floats
    """The boundary's part in the diagonal of `curvature`."""
    location_boundary_curvature: Floats
    """(group, parameter)."""


@compiled
def follow(covariance: Floats, scale: Floats, force: Floats, out: Floats) -> None:
    """How the deviations give way when `force`, a curvature times a shift of the values, acts against them."""
    pull = scratch(len(scale), scale)
    for j in range(len(scale)):
        pull[j] = -scale[j] * force[j]
    times(pull, covariance, out)


@compiled
def detach(covariance: Floats, j: int) -> None:
    """Leave the covariance of the other parameters given parameter j, with zeros in its row and column."""
    row = scratch(len(covariance), covariance)
    copy(row, covariance[j])
    add_outer(covariance, -1 / row[j], row)
    for k in range(len(row)):
        covariance[j, k] = covariance[k, j] = 0.0


@compiled
def regress(covariance: Floats, curvature: Floats, scale: Floats, j: int, regression: Floats) -> float:
    """With j detached: the precision that the data give its value. Fills in how the others follow that value."""
    follow(covariance, scale, curvature[j], regression)
    precision = curvature[j, j]
    for k in range(len(scale)):
        precision += curvature[j, k] * scale[k] * regression[k]
    return max(precision, 0.0)


@compiled
def attach(covariance: Floats, j: int, scale: float, precision: float, regression: Floats) -> None:
    """Undo `detach`, for a scale that may have changed."""
    direction = scratch(len(regression), regression)
    for k in range(len(regression)):
        direction[k] = 1.0 if k == j else scale * regression[k]
    add_outer(covariance, 1 / (1 + scale * scale * precision), direction)


@compiled
def build_covariance(covariance: Floats, curvature: Floats, scale: Floats) -> None:
    regression = scratch(len(scale), scale)
    clear(covariance)
    for j in range(len(scale)):
        attach(covariance, j, scale[j], regress(covariance, curvature, scale, j, regression), regression)


@compiled
def marginal_slope(
    slope: Floats, curvature: Floats, offset: Floats, scale: Floats, j: int, regression: Floats
) -> float:
    """The log likelihood's slope in value j at the centre, with the other parameters integrated out.

    `offset` is the locations less that centre, and 0 for j.
    """
    force = scratch(len(scale), scale)
    times(offset, curvature, force)
    own = slope[j] - force[j]
    for k in range(len(scale)):
        force[k] = scale[k] * (slope[k] - force[k])
    return own + dot(regression, force)
