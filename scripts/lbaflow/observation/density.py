"""The density of single trials, from plain numbers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from lbaflow.errors import InputError, require_exactly
from lbaflow.families import DEFAULT_FAMILY
from lbaflow.observation.layout import CORRECT, ERROR, lay_out
from lbaflow.observation.likelihood import log_densities
from lbaflow.observation.packing import Observations, pack
from lbaflow.simd.arrays import Floats
from lbaflow.spec.model import ModelSpec
from lbaflow.spec.observation import Contaminants

# Where every trial has its own parameters, each takes a whole vector; this bounds the memory.
_TRIALS_AT_ONCE = 50_000


def logpdf(
    rt: ArrayLike,
    correct: ArrayLike,
    *,
    family: str = DEFAULT_FAMILY,
    choices: ArrayLike = 2,
    positive_drift: bool = False,
    rt_window: tuple[ArrayLike | None, ArrayLike | None] | None = None,
    contaminants: Mapping[str, Any] | Contaminants | None = None,
    **parameters: ArrayLike,
) -> Floats:
    """The log density of a correct response, or of any error, at `rt` seconds. Array arguments broadcast.

    `parameters` are the family's, by name. With `rt_window`, (low, high), the density is that of the responses inside
    it. `contaminants` is {"rate": p, "rt": (low, high)}. A missing RT gives NaN.
    """
    try:
        settings = {"positive_drift": positive_drift, "contaminants": contaminants, "renormalise": bool(rt_window)}
        spec = ModelSpec.model_validate({"family": family, **settings})
    except ValidationError as error:
        raise InputError("; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())) from None
    defaults = {name: own.default for name, own in spec.declared.items() if not isinstance(own.default, str)}
    require_exactly("logpdf's parameters", {**defaults, **parameters}, spec.declared)
    low, high = rt_window or (None, None)
    given = {"rt": rt, "correct": correct, "choices": choices, **defaults, **parameters}
    given |= {"low": 0 if low is None else low, "high": np.inf if high is None else high}
    try:
        arrays = np.broadcast_arrays(*(np.asarray(value, float) for value in given.values()))
    except (TypeError, ValueError) as error:
        raise InputError(f"logpdf needs numbers whose shapes broadcast: {error}") from None
    columns = {name: array.reshape(-1) for name, array in zip(given, arrays, strict=True)}
    _check(columns, spec)

    times = columns["rt"]
    result = np.where(np.isnan(times), np.nan, -np.inf)
    possible = np.isfinite(times) & (times >= columns["low"]) & (times <= columns["high"])
    for count in np.unique(columns["choices"]):
        rows = np.flatnonzero(possible & (columns["choices"] == count))
        for start in range(0, len(rows), _TRIALS_AT_ONCE):
            part = rows[start : start + _TRIALS_AT_ONCE]
            trials = {name: column[part] for name, column in columns.items()}
            result[part] = _log_densities(trials, spec.model_copy(update={"choices": int(count)}))
    return result.reshape(arrays[0].shape)[()]


def _check(columns: dict[str, Floats], spec: ModelSpec) -> None:
    rules = {f"{name} must be finite": np.isfinite(columns[name]) for name in spec.declared}
    for name, own in spec.declared.items():
        if own.is_positive:
            wanted = "not be negative" if own.may_be_zero else "be positive"
            rules[f"{name} must {wanted}"] = columns[name] >= 0 if own.may_be_zero else columns[name] > 0
    if names := spec.model_family.not_all_zero:
        rules[f"{' and '.join(names)} cannot both be 0"] = np.any([columns[name] > 0 for name in names], axis=0)
    rules |= {
        "correct must be 0 or 1": (columns["correct"] == 0) | (columns["correct"] == 1),
        "choices must be a whole number, 2 or more": (columns["choices"] >= 2) & (columns["choices"] % 1 == 0),
        "rt_window must be (low, high) with low below high": columns["low"] < columns["high"],
    }
    for message, holds in rules.items():
        if not holds.all():
            raise InputError(message)


def _log_densities(trials: dict[str, Floats], spec: ModelSpec) -> Floats:
    """Neighbouring trials with equal parameters are one person to the kernel, and share its vectors."""
    values = np.column_stack([trials[name] for name in spec.declared])
    is_new = np.append(True, (values[1:] != values[:-1]).any(axis=1))
    person, outcome = np.cumsum(is_new) - 1, np.where(trials["correct"], CORRECT, ERROR)
    seen = Observations(person, 0 * person, trials["low"], trials["high"], outcome, trials["rt"], np.ones(len(person)))
    order = np.argsort(2 * person + outcome, kind="stable")

    layout = lay_out(spec, [{}], (), lambda key, _: [list(spec.declared).index(key)])
    result = np.empty(len(order))
    with np.errstate(invalid="ignore"):
        result[order] = log_densities(layout.model, pack(layout, spec, seen.take(order)), values[is_new])
    return np.where(result < np.inf, result, -np.inf)
