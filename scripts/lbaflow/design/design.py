"""A model laid over trials: its people, cells and free parameters."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lbaflow.design.defaults import with_defaults
from lbaflow.design.parameters import Condition, Parameter, free_parameters
from lbaflow.errors import InputError
from lbaflow.families.declaration import Role
from lbaflow.spec.formula import ACCUMULATOR, check_formulas, factors_of, has_bias
from lbaflow.spec.model import EVERYBODY, ModelSpec

MAX_CELLS = 500
MAX_PARAMETERS = 64


@dataclass(frozen=True, eq=False)
class Design:
    """Make one with `Design.of`. Arrays over people, groups or parameters follow the lists here."""

    spec: ModelSpec
    trials: pd.DataFrame
    """subject, group, the factors, stimulus and response if known (all text), correct, rt, window_low, window_high.

    A censored time-out has no RT or response, and is not correct.
    """
    cells: tuple[tuple[str, ...], ...]
    """The combinations of `cell_columns` that occur in the whole task, so that every group has the same parameters."""
    responses: tuple[str, ...]
    """The accumulators' names where the model has a bias; otherwise empty."""

    @classmethod
    def of(cls, trials: pd.DataFrame, spec: ModelSpec) -> Self:
        """Takes unstated settings from the trials. Raises InputError if they cannot identify the model."""
        spec = with_defaults(spec, trials["rt"])
        check_formulas(spec)
        design = cls(spec, trials, (), _responses(trials, spec)).narrowed()
        if len(design.cells) > MAX_CELLS:
            raise InputError(f"the model's factors make {len(design.cells):,} cells; the limit is {MAX_CELLS}")
        if len(design.parameters) > MAX_PARAMETERS:
            raise InputError(f"{len(design.parameters)} parameters a person; the limit is {MAX_PARAMETERS}")
        return design

    def narrowed(self) -> Self:
        """With only the cells, and so the parameters, that its own trials have."""
        seen = self.trials[self.cell_columns].drop_duplicates().itertuples(index=False, name=None)
        return replace(self, cells=tuple(sorted(seen)) if self.cell_columns else ((),))

    def with_trials(self, trials: pd.DataFrame) -> Self:
        """The same parameters over other trials of the same cells."""
        return replace(self, trials=trials)

    def unit(self, name: str) -> Self:
        """The part that one fit job samples: `name` is one of `spec.fit_units`."""
        if name == EVERYBODY:
            return self
        own = self.trials[self.trials["group"] == name].reset_index(drop=True)
        return replace(self, spec=self.spec.model_copy(update={"groups": (name,)}), trials=own)

    def pooled(self) -> Self:
        """Everybody as one group."""
        spec = self.spec.model_copy(update={"groups": (EVERYBODY,)})
        return replace(self, spec=spec, trials=self.trials.assign(group=EVERYBODY))

    @property
    def groups(self) -> tuple[str, ...]:
        return self.spec.groups

    @cached_property
    def _group_of(self) -> dict[str, int]:
        people = self.trials[["subject", "group"]].drop_duplicates()
        return {subject: self.groups.index(group) for subject, group in people.itertuples(index=False)}

    @cached_property
    def subjects(self) -> list[str]:
        """By group, then by label, whatever the order of the rows."""
        return sorted(natural_order(self._group_of), key=self._group_of.__getitem__)

    @cached_property
    def subject_group(self) -> NDArray[np.int64]:
        return np.array([self._group_of[subject] for subject in self.subjects])

    @cached_property
    def data_hash(self) -> str:
        """Of the trials, whatever the order of their rows."""
        rows = pd.util.hash_pandas_object(self.trials[sorted(self.trials.columns)], index=False)
        return hashlib.sha256(np.sort(rows.to_numpy()).tobytes()).hexdigest()

    @property
    def is_hierarchical(self) -> bool:
        """One person alone has no population: their prior is the locations' prior."""
        return len(self.subjects) > 1

    @cached_property
    def cell_columns(self) -> list[str]:
        names = ("stimulus" if name == ACCUMULATOR else name for name in factors_of(self.spec, *self.spec.declared))
        return list(dict.fromkeys(names))

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        return {**self.spec.factors, ACCUMULATOR: self.responses}

    @cached_property
    def conditions(self) -> list[dict[str, str]]:
        """Each cell, for each accumulator where the model has a bias."""
        cells = [dict(zip(self.cell_columns, cell, strict=True)) for cell in self.cells]
        return [{**cell, ACCUMULATOR: response} for cell in cells for response in self.responses] or cells

    @cached_property
    def parameters(self) -> list[Parameter]:
        return free_parameters(self.spec, self.conditions, self.levels)

    @cached_property
    def parameter_names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    @cached_property
    def truncated(self) -> NDArray[np.bool_]:
        return np.array([parameter.prior.truncated for parameter in self.parameters])

    @cached_property
    def shared_location(self) -> NDArray[np.bool_]:
        return np.array([not self.spec.differs_by_group(parameter.key) for parameter in self.parameters])

    def with_role(self, *roles: Role, shifts: bool = False) -> list[int]:
        """The positions of the parameters that have one of these roles."""
        keys = self.spec.model_family.named(*roles)
        return [j for j, free in enumerate(self.parameters) if free.key in keys and (shifts or not free.is_shift)]

    @property
    def shared_scale(self) -> bool:
        return self.spec.group_sd == "shared"

    def sources(self, key: str, condition: Condition) -> list[int]:
        """The parameters that make a key's value in a condition: its base, then its shifts. None if it is fixed."""
        return [j for j, free in enumerate(self.parameters) if free.key == key and free.applies_to(condition)]

    def value(self, values: NDArray[np.float64], key: str, condition: Condition) -> NDArray[np.float64]:
        """A key's value in a condition, shifts applied, from an array whose last axis is the parameters."""
        formula = self.spec.formula(key)
        if not isinstance(formula, str):
            return np.full(values.shape[:-1], formula)
        base, *shifts = self.sources(key, condition)
        shift = values[..., shifts].sum(axis=-1)
        return values[..., base] * np.exp(shift) if self.spec.declared[key].is_positive else values[..., base] + shift


def responded(trials: pd.DataFrame) -> pd.DataFrame:
    """Without the time-outs."""
    return trials[trials["rt"].notna()] if trials["rt"].hasnans else trials


def natural_order(labels: Iterable[str]) -> list[str]:
    """Sorted so that p2 comes before p10."""
    return sorted(labels, key=lambda label: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), label), label))


def response_labels(trials: pd.DataFrame) -> list[str]:
    """All that occur as a stimulus or a response; none unless the trials have both columns."""
    if not {"stimulus", "response"} <= set(trials.columns):
        return []
    return natural_order({*trials["stimulus"].unique(), *responded(trials)["response"].unique()})


def _responses(trials: pd.DataFrame, spec: ModelSpec) -> tuple[str, ...]:
    if not has_bias(spec):
        return ()
    if not (responses := response_labels(trials)):
        raise InputError("a formula with `accumulator` needs the columns stimulus and response")
    if len(responses) != spec.choices:
        raise InputError(
            f"a formula with `accumulator` needs stimulus and response to use the same {spec.choices} labels, "
            f"one for each choice; found {', '.join(responses[:20])}"
        )
    return tuple(responses)
