"""The one ordered list of free parameters, which serves the prior, the sampler, the simulator and every table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lbaflow.errors import InputError
from lbaflow.settings import Prior
from lbaflow.spec.formula import terms
from lbaflow.spec.model import SHIFT, ModelSpec

Condition = Mapping[str, str]


@dataclass(frozen=True)
class Parameter:
    key: str
    levels: tuple[tuple[str, str], ...]
    """(factor, level) pairs: where this parameter applies."""
    is_shift: bool
    prior: Prior

    @property
    def name(self) -> str:
        return _name(self.key, self.levels, self.is_shift)

    def applies_to(self, condition: Condition) -> bool:
        return all(condition.get(factor) == level for factor, level in self.levels)


def _name(key: str, levels: Sequence[tuple[str, str]], is_shift: bool) -> str:
    return key + SHIFT * is_shift + f"[{','.join(level for _, level in levels)}]" * bool(levels)


def free_parameters(
    spec: ModelSpec, conditions: Sequence[Condition], order: Mapping[str, Sequence[str]]
) -> list[Parameter]:
    """One parameter for each cell of a first term that occurs, and a shift for each but the first of a later term."""
    parameters: list[Parameter] = []
    for key in spec.declared:
        own = []
        for position, term in enumerate(terms(spec.formula(key))):
            is_shift = position > 0
            ranks = sorted({tuple(order[name].index(seen[name]) for name in term) for seen in conditions})
            for rank in ranks[is_shift:]:
                levels = tuple((name, order[name][index]) for name, index in zip(term, rank, strict=True))
                own.append(Parameter(key, levels, is_shift, spec.prior(_name(key, levels, is_shift))))
        _check_identified(own, conditions, spec)
        parameters += own
    return parameters


def _check_identified(own: list[Parameter], conditions: Sequence[Condition], spec: ModelSpec) -> None:
    if not own:
        return
    key = own[0].key
    where = f"{key}: {spec.formula(key)}"
    names = [parameter.name for parameter in own]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{where}: two parameters would both be named {twice[0]}; relabel one factor's levels")
    applies = np.array([[parameter.applies_to(condition) for parameter in own] for condition in conditions])
    if np.linalg.matrix_rank(applies.astype(float)) < len(own):
        raise InputError(
            f"{where}: these factors change together in the trials, so their effects cannot be told apart. "
            "Drop a term, or cross them with `:`"
        )
