"""The density of single trials, from plain numbers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from lbaflow.errors import InputError
from lbaflow.model.likelihood import log_densities
from lbaflow.model.packing import CORRECT, ERROR, Observations, pack
from lbaflow.model.spec import Contaminants, ModelSpec
from lbaflow.numerics.arrays import Floats
from lbaflow.numerics.race import NONE, QUANTITY, RACER, Race

# Where every trial has its own parameters, each takes a whole vector; this bounds the memory.
_TRIALS_AT_ONCE = 50_000


def logpdf(
    rt: ArrayLike,
    correct: ArrayLike,
    *,
    A: ArrayLike,
    B: ArrayLike,
    vc: ArrayLike,
    ve: ArrayLike,
    t0: ArrayLike,
    sv: ArrayLike = 1.0,
    choices: ArrayLike = 2,
    positive_drift: bool = False,
    rt_window: tuple[ArrayLike | None, ArrayLike | None] | None = None,
    contaminants: Mapping[str, Any] | Contaminants | None = None,
) -> Floats:
    """The log density of a correct response, or of any error, at `rt` seconds. Array arguments broadcast.

    A is the start range, B the gap from it to the threshold, vc and ve the mean drifts of the correct accumulator
    and of each other one, t0 the non-decision time and sv the correct accumulator's drift SD. With `rt_window`,
    (low, high), the density is that of the responses inside it. `contaminants` is {"rate": p, "rt": (low, high)}.
    A missing RT gives NaN.
    """
    low, high = rt_window or (None, None)
    given = {"rt": rt, "correct": correct, "choices": choices, "A": A, "B": B, "vc": vc, "ve": ve, "t0": t0, "sv": sv}
    given |= {"low": 0 if low is None else low, "high": np.inf if high is None else high}
    try:
        arrays = np.broadcast_arrays(*(np.asarray(value, float) for value in given.values()))
        settings = {"positive_drift": positive_drift, "contaminants": contaminants, "renormalise": bool(rt_window)}
        spec = ModelSpec.model_validate(settings)
    except ValidationError as error:
        raise InputError("; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())) from None
    except (TypeError, ValueError) as error:
        raise InputError(f"logpdf needs numbers whose shapes broadcast: {error}") from None
    columns = {name: array.reshape(-1) for name, array in zip(given, arrays, strict=True)}
    _check(columns)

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


def _check(columns: dict[str, Floats]) -> None:
    rules = {f"{name} must be finite": np.isfinite(columns[name]) for name in ("A", "B", "vc", "ve", "t0", "sv")}
    rules |= {f"{name} must not be negative": columns[name] >= 0 for name in ("A", "B", "t0")}
    rules |= {
        "A and B cannot both be 0": columns["A"] + columns["B"] > 0,
        "sv must be positive": columns["sv"] > 0,
        "correct must be 0 or 1": (columns["correct"] == 0) | (columns["correct"] == 1),
        "choices must be a whole number, 2 or more": (columns["choices"] >= 2) & (columns["choices"] % 1 == 0),
        "rt_window must be (low, high) with low below high": columns["low"] < columns["high"],
    }
    for message, holds in rules.items():
        if not holds.all():
            raise InputError(message)


def _log_densities(trials: dict[str, Floats], spec: ModelSpec) -> Floats:
    """Neighbouring trials with equal parameters are one person to the kernel, and share its vectors."""
    values = np.column_stack([trials[name] for name in ("A", "B", "vc", "ve", "t0", "sv")])
    is_new = np.append(True, (values[1:] != values[:-1]).any(axis=1))
    person, winner = np.cumsum(is_new) - 1, np.where(trials["correct"], CORRECT, ERROR)
    seen = Observations(person, 0 * person, trials["low"], trials["high"], winner, trials["rt"], np.ones(len(person)))
    order = np.argsort(2 * person + winner, kind="stable")

    quantities = np.array([*((j, 0, True) for j in range(6)), (NONE, 1, True)], QUANTITY)
    start_range, gap, correct_drift, error_drift, t0, correct_sd, one = range(7)
    racers = [
        (start_range, gap, correct_drift, t0, correct_sd, 1),
        (start_range, gap, error_drift, t0, one, spec.choices - 1),
    ]
    race = Race(quantities, np.empty((7, 0), np.int64), np.array([racers], RACER), spec.positive_drift)
    result = np.empty(len(order))
    with np.errstate(invalid="ignore"):
        result[order] = log_densities(race, pack(race, spec, seen.take(order)), values[is_new])
    return np.where(result < np.inf, result, -np.inf)
