"""Finding deadlines that nobody stated: in a column, or from where the RTs end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaincc

from lbaflow.config.messages import listing
from lbaflow.errors import InputError
from lbaflow.spec.model import EVERYBODY
from lbaflow.trials.tails import FEWEST, Floats, tails_of

# Evidence, in log units, that RTs end abruptly; and that a few slower ones are faults of recording.
_ABRUPT, _STRAY = 7.0, 20.0
# Many sets that each show too little may show it together: their mean evidence, and its p-value.
_TYPICAL, _CHANCE = 2.0, 1e-4
# Once so many sets clearly have their own deadline, the others need show less.
_SEVERAL = 3
# Real tails are heavier than exponential, and put up to this many times more trials beyond a limit.
_HEAVY = 3
# More time-outs than this, as a share and as a count, are too many to pass for lapses.
_LAPSES, _FEW = 0.05, 10


class Deadlines(NamedTuple):
    limit: pd.Series
    """For each response; infinite where there is none."""
    by: list[str]
    """The columns by which they differ."""


def find_deadlines(
    responses: pd.DataFrame, cell: Sequence[str], timed_out: bool, stated: pd.Series | None = None
) -> Deadlines:
    """A deadline is the slowest RT of the trials that share it. They share one until their RTs show otherwise."""
    order = np.argsort(responses["rt"].to_numpy(), kind="stable")
    rt = responses["rt"].to_numpy()[order]
    strays = _strays(rt) if stated is None else 0
    longest = rt[-1 - strays] if timed_out or strays else np.inf
    limit = np.full(len(rt), longest) if stated is None else stated.to_numpy()[order]
    inside = slice(len(rt) - strays)
    codes = {name: pd.factorize(responses[name])[0][order][inside] for name in (*cell, "subject")}
    varying = [name for name in cell if codes[name].any()]
    by: list[str] = []
    for columns in dict.fromkeys([(), *zip(varying), tuple(varying), ("subject",), ("subject", *varying)]):
        earlier = _own_limits(rt[inside], limit[inside], [codes[name] for name in columns])
        by += [name for name in columns if name not in by and (earlier < limit[inside]).any()]
        limit[inside] = earlier
    return Deadlines(pd.Series(limit[np.argsort(order)], responses.index), by)


def _strays(rt: Floats) -> int:
    """How many of the sorted RTs lie, alone, far past a clear deadline."""
    for count in range(1, min(3 + len(rt) // 2000, len(rt) // FEWEST) + 1):
        before = rt[:-count][-1000:]
        if tails_of(before, np.zeros(len(before), int)).evidence(rt[-count])[0] > _STRAY:
            return count
    return 0


def _sets(limit: Floats, codes: Sequence[np.ndarray]) -> tuple[np.ndarray, Floats]:
    """Each trial's set, and each set's limit."""
    sets = pd.factorize(limit)[0]
    for own in codes:
        sets = pd.factorize(sets * (own.max() + 1) + own)[0]
    limits = np.empty(sets.max() + 1)
    limits[sets] = limit
    return sets, limits


def _own_limits(rt: Floats, limit: Floats, codes: Sequence[np.ndarray]) -> Floats:
    sets, limits = _sets(limit, codes)
    tails = tails_of(rt, sets)
    evidence = tails.evidence(limits)
    ends = evidence > _ABRUPT + np.log(len(limits))
    others = evidence[~ends & (tails.size > 0) & (tails.slowest < limits)]
    if len(others) > 1 and others.mean() > _TYPICAL and gammaincc(len(others), others.sum()) < _CHANCE:
        ends = evidence > 1
    elif ends.sum() >= max(_SEVERAL, len(ends) / 4):
        ends = evidence > _TYPICAL
    return np.where(ends, tails.slowest, limits)[sets]


def check_time_outs(responses: pd.DataFrame, limit: pd.Series, time_outs: pd.DataFrame, cell: Sequence[str]) -> None:
    """Refuse time-outs that the limits cannot explain. They may be lapses, or deadlines that we cannot see."""
    counts = time_outs[list(cell)].value_counts().to_dict()
    if max(counts.values(), default=0) <= _FEW:
        return
    rows = responses[[*cell, "rt"]].assign(limit=limit.to_numpy()).sort_values("rt")
    for key, own in rows.groupby(list(cell)):
        late, (sets, limits) = counts.get(key, 0), _sets(own["limit"].to_numpy(), [])
        explained = _HEAVY * tails_of(own["rt"].to_numpy(), sets).most_beyond(limits).sum()
        if late - explained > max(_LAPSES * (len(own) + late), _FEW):
            where = f" of {listing(str(name) for name in key if name != EVERYBODY)}" * (key != (EVERYBODY,))
            raise InputError(
                f"{late:,} of the {len(own) + late:,} trials{where} have no response, but too few RTs come near the "
                f"slowest, {own['rt'].max():g} s, for a deadline there to explain them. If the deadline varied, list "
                "the condition that set it under `factors`, or name the column that holds it: `rt_window: [auto, "
                "COLUMN]`. If they are lapses, state how long a trial could last: `rt_window: [auto, SECONDS]`"
            )


def check_none_missing(responses: pd.DataFrame, cell: Sequence[str]) -> None:
    """Censoring with no time-out asserts that every decision ended in time."""
    if np.isfinite(end := find_deadlines(responses, cell, timed_out=False).limit.min()):
        raise InputError(
            f"time_outs: is `censored`, but no row is a time-out, though RTs end abruptly at {end:g} s as if later "
            "trials were missing. Leave that key out, or mark the time-outs under `no_response`"
        )
