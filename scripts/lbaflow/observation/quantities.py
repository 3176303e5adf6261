"""From a person's free parameters to the distinct values that the cells use, and back for the gradient."""

import math
from typing import Any, NamedTuple

import numpy as np

from lbaflow.simd.arrays import Floats, Integers, Records, clear
from lbaflow.simd.compiling import inlined
from lbaflow.simd.lanes import WIDTH, load, total

NONE = -1
# A free parameter or a fixed number, then its shifts. A logit becomes a share, but its slope is by the logit.
QUANTITY = np.dtype([("base", "i8"), ("fixed", "f8"), ("shifts_add", "?"), ("is_logit", "?")], align=True)


class Model(NamedTuple):
    """As compiled code reads it."""

    quantities: Records
    shifts: Integers
    """(quantity, k): the parameters that shift it, then NONE."""
    family: Any
    """A `families.interface.Kernel`."""


@inlined
def set_quantities(model: Model, values: Floats, quantities: Floats) -> None:
    for q in range(len(quantities)):
        quantity, shift = model.quantities[q], 0.0
        quantities[q] = quantity.fixed if quantity.base == NONE else values[quantity.base]
        for k in range(model.shifts.shape[1]):
            shift += 0.0 if model.shifts[q, k] == NONE else values[model.shifts[q, k]]
        if shift != 0:
            quantities[q] = quantities[q] + shift if quantity.shifts_add else quantities[q] * math.exp(shift)
        if quantity.is_logit:
            quantities[q] = 1 / (1 + math.exp(-quantities[q]))


@inlined
def set_gradient(model: Model, values: Floats, quantities: Floats, sums: Floats, gradient: Floats) -> None:
    """From slopes by quantity to slopes by free parameter."""
    clear(gradient)
    for q in range(len(quantities)):
        quantity = model.quantities[q]
        if quantity.base == NONE:
            continue
        slope = total(load(sums, q * WIDTH))
        by_shift = slope if quantity.shifts_add else slope * quantities[q]
        gradient[quantity.base] += slope if quantity.shifts_add else by_shift / values[quantity.base]
        for k in range(model.shifts.shape[1]):
            if model.shifts[q, k] != NONE:
                gradient[model.shifts[q, k]] += by_shift
