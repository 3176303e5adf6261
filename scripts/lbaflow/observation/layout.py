"""A design's cells, outcomes and parameters, laid out for the compiled likelihood."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lbaflow.design.design import Design
from lbaflow.design.parameters import Condition
from lbaflow.families.interface import Outcome, implementation_of
from lbaflow.observation.quantities import NONE, QUANTITY, Model
from lbaflow.simd.arrays import Integers
from lbaflow.spec.formula import ACCUMULATOR
from lbaflow.spec.model import ModelSpec
from lbaflow.spec.observation import GUESS, OMISSION

# Without a bias, a cell's outcomes are the correct response and all the others.
CORRECT, ERROR = 0, 1


class Layout(NamedTuple):
    model: Model
    responses: Integers
    """(cell, outcome): how many responses each stands for."""
    rates: Integers
    """(cell, 2): the places among the quantities of the guess rate and the omission rate, or NONE."""


def layout_of(design: Design) -> Layout:
    cells = [dict(zip(design.cell_columns, levels, strict=True)) for levels in design.cells]
    return lay_out(design.spec, cells, design.responses, design.sources)


def lay_out(
    spec: ModelSpec,
    cells: Sequence[Condition],
    responses: Sequence[str],
    sources_of: Callable[[str, Condition], list[int]],
) -> Layout:
    """`sources_of` is as `Design.sources`."""
    quantities: dict[tuple[float, bool, bool, tuple[int, ...]], int] = {}

    def place(fixed: float, adds: bool = False, is_logit: bool = False, sources: Sequence[int] = ()) -> int:
        return quantities.setdefault((fixed, adds, is_logit, tuple(sources)), len(quantities))

    def quantity(key: str | float, condition: Mapping[str, str]) -> int:
        if not isinstance(key, str):
            return place(key)
        formula, declared = spec.formula(key), spec.declared[key]
        fixed = 0.0 if isinstance(formula, str) else formula
        return place(fixed, not declared.is_positive, declared.support == "logit", sources_of(key, condition))

    def rates(cell: Condition) -> tuple[int, int]:
        """A fixed guess rate is worked into the nodes once and for all."""
        guess = quantity(GUESS.name, cell) if GUESS.name in spec.declared else NONE
        if OMISSION.name in spec.declared:
            return guess, quantity(OMISSION.name, cell)
        return guess, place(float(spec.omissions)) if spec.omissions else NONE

    outcomes = [
        [Outcome({**cell, ACCUMULATOR: name}, name == cell["stimulus"], 1) for name in responses]
        or [Outcome(cell, True, 1), Outcome(cell, False, spec.choices - 1)]
        for cell in cells
    ]
    family = implementation_of(spec.family).kernel(outcomes, quantity, spec.positive_drift)
    places = np.array(list(map(rates, cells)))
    shifts = np.full((len(quantities), max(len(sources[1:]) for *_, sources in quantities)), NONE)
    for row, (*_, sources) in zip(shifts, quantities, strict=True):
        row[: len(sources[1:])] = sources[1:]
    records = np.array([(sources[0] if sources else NONE, *rest) for *rest, sources in quantities], QUANTITY)
    counts = np.array([[outcome.responses for outcome in own] for own in outcomes])
    return Layout(Model(records, shifts, family), counts, places)
