"""The vector likelihood beside the same model as plain scalar numba, on the trials of speed_accuracy."""

import math
from collections.abc import Callable
from functools import partial

import numba
import numpy as np
from common import Row, reference_design, timed

from lbaflow.observation.likelihood import Likelihood, evaluate_at
from lbaflow.observation.packing import guess_density, pack
from lbaflow.simd.arrays import Floats, Integers
from lbaflow.surrogate.nodes import surrogate_nodes

# A, B, vc and ve in each of two cells, then t0; in the design's order.
VALUES = np.array([0.8, 0.3, 0.6, 3.0, 3.2, 2.0, 1.2, 0.22])
EVALUATIONS, REPEATS = 40, 15


@numba.njit(fastmath=True, error_model="numpy", inline="always")
def _accumulator(t: float, start_range: float, gap: float, drift: float) -> tuple[float, float]:
    near, far = gap / t - drift, (start_range + gap) / t - drift
    cdf_near, cdf_far = 0.5 * math.erfc(-near * 0.5**0.5), 0.5 * math.erfc(-far * 0.5**0.5)
    pdf_near, pdf_far = math.exp(-0.5 * near * near), math.exp(-0.5 * far * far)
    heights = (pdf_near - pdf_far) / math.sqrt(2 * math.pi)
    return (drift * (cdf_far - cdf_near) + heights) / start_range, t * (
        far * cdf_far - near * cdf_near - heights
    ) / start_range


@numba.njit(fastmath=True, error_model="numpy")
def scalar_log_likelihood(values: Floats, cell: Integers, winner: Integers, rt: Floats, guess: Floats) -> float:
    """The textbook formulas, with no care for their tails and no normaliser."""
    total = 0.0
    for k in range(len(rt)):
        t, gap, drifts = rt[k] - values[7], values[1 + cell[k]], (values[3 + cell[k]], values[5 + cell[k]])
        density = _accumulator(t, values[0], gap, drifts[winner[k]])[0]
        total += math.log(0.95 * density * _accumulator(t, values[0], gap, drifts[1 - winner[k]])[1] + guess[k])
    return total


def measure() -> list[Row]:
    design = reference_design("speed_accuracy")
    likelihood, people = Likelihood(design), np.arange(len(design.subjects))
    model, seen, values = likelihood.model, likelihood.observations, np.tile(VALUES, (EVALUATIONS, len(people), 1))
    level = np.array([design.spec.factors["emphasis"].index(cell[0]) for cell in design.cells])
    guess = guess_density(design.spec.contaminants, seen.rt, 0.05) / 2
    scalar = partial(scalar_log_likelihood, VALUES, level[seen.cell], seen.outcome, seen.rt, guess)
    plain = pack(likelihood.layout, design.spec.model_copy(update={"renormalise": False}), seen).nodes
    np.testing.assert_allclose(scalar(), evaluate_at(model, plain, people, values[0]).total.sum(), rtol=1e-9)

    single, surrogate = (
        pack(likelihood.layout, design.spec, seen, np.float32).nodes,
        surrogate_nodes(likelihood, np.ones(len(people))),
    )
    kernels: dict[str, Callable[[], object]] = {"scalar numba, double": lambda: [scalar() for _ in range(EVALUATIONS)]}
    for name, nodes in {"double": likelihood.nodes, "single": single, "single, on the surrogate": surrogate}.items():
        kernels[f"vector, {name}"] = partial(evaluate_at, model, nodes, people, values)
        kernels[f"vector, {name}, with gradient"] = partial(evaluate_at, model, nodes, people, values, gradient=True)
    seconds = np.min([[timed(kernel)[1].cpu for kernel in kernels.values()] for _ in range(REPEATS)], axis=0)
    return [
        {"Kernel": name, "ns a trial": 1e9 * own / EVALUATIONS / len(seen.rt), "Times scalar": seconds[0] / own}
        for name, own in zip(kernels, seconds, strict=True)
    ]
