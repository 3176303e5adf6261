"""People with no trial at a factor's first level. Their trials show only a parameter times its shift's ratio."""

import numpy as np

from lbaflow.design.design import Design
from lbaflow.simd.arrays import Floats
from lbaflow.spec.formula import ACCUMULATOR


def ridges_of(design: Design) -> tuple[Floats, list[tuple[int, int]]]:
    """The directions (row, parameter) of `mcmc.ridge`, and each person and row whose likelihood is flat."""
    terms: dict[tuple[str, tuple[str, ...]], list[int]] = {}
    for j, own in enumerate(design.parameters):
        factors = tuple(factor for factor, _ in own.levels)
        if own.is_shift and design.spec.declared[own.key].is_positive and ACCUMULATOR not in factors:
            terms.setdefault((own.key, factors), []).append(j)
    directions, flat = np.zeros((len(terms), len(design.parameters))), []
    cells = design.trials[["subject", *design.cell_columns]].drop_duplicates()
    for row, ((key, factors), shifts) in enumerate(terms.items()):
        directions[row, [own.key == key and not own.is_shift for own in design.parameters]] = -1
        directions[row, shifts] = 1
        shifted = {design.parameters[j].levels for j in shifts}
        at_first_level = {
            cell["subject"]
            for cell in cells.to_dict("records")
            if tuple((name, cell[name]) for name in factors) not in shifted
        }
        flat += [(person, row) for person, name in enumerate(design.subjects) if name not in at_first_level]
    return directions, flat
