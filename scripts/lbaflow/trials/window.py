"""Each trial's RT window: as stated, or else as the trials call for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from lbaflow.config.reading import LONGEST_TYPICAL_RT, Reading
from lbaflow.errors import InputError
from lbaflow.spec.model import AUTO
from lbaflow.trials.cut import NEXT_TO_NOTHING, default_cut
from lbaflow.trials.deadlines import Deadlines, check_time_outs, find_deadlines
from lbaflow.trials.gather import DEADLINE, GIVEN, given, place
from lbaflow.trials.piles import band, check_no_pile
from lbaflow.trials.text import is_missing, labels, numbers

_FAR_BEYOND = 100


class Window(NamedTuple):
    limits: pd.DataFrame
    """window_low and window_high of each response, in seconds."""
    columns: dict[str, str]
    """For each of those that is read from a column, that column."""
    notes: list[str]
    deadline: str = ""
    """How the upper limits were found, as a sentence; empty if they were stated."""


def window_of(responses: pd.DataFrame, time_outs: pd.DataFrame, cell: Sequence[str], reading: Reading) -> Window:
    """`cell` names the columns that make the conditions, the group among them."""
    low, high = reading.rt_window
    lower = default_cut(responses, cell) if low == AUTO else _stated(responses, low, 0.0, reading)
    limits = pd.DataFrame({"window_low": lower, "window_high": np.inf}, responses.index)
    columns = {end: given(own) for end, own in zip(limits, (low, high), strict=True) if own in reading.window_columns}
    notes, how = [], ""
    if high not in (AUTO, None):
        limits["window_high"] = _stated(responses, high, np.inf, reading)
    elif column := _deadline_column(responses, reading):
        limits["window_high"] = _times(responses[column], reading).fillna(np.inf)
        columns["window_high"] = column
        how = f"Each trial's deadline was read from the column {column.removeprefix(DEADLINE)}."
    if (closed := limits["window_low"] >= limits["window_high"]).any():
        raise InputError(f"{place(responses, closed)}: rt_window's upper limit is not above its lower one")
    inside = responses["rt"].between(limits["window_low"], limits["window_high"])
    if inside.any():
        check_no_pile(responses.assign(window_high=limits["window_high"])[inside], reading)
    if how:
        notes.append(how)
    elif high not in (AUTO, None):
        notes += _doubts(responses[inside], limits["window_high"][inside], cell) if inside.any() else []
    else:
        found = find_deadlines(responses, cell, timed_out=len(time_outs) > 0)
        if len(time_outs):
            check_time_outs(responses, found.limit, time_outs, cell)
        if np.isfinite(found.limit).any() and (high == AUTO or len(time_outs)):
            limits["window_high"], how = found.limit, _found(responses, found, len(time_outs))
            notes.append(f"{how} State the real deadline under rt_window if you know it.")
        elif np.isfinite(found.limit).any():
            notes.append(_unstated(found.limit.min(), "no upper limit"))
    return Window(limits, columns, notes, how)


def limits_of_time_outs(
    time_outs: pd.DataFrame, responses: pd.DataFrame, cell: Sequence[str], window: Window, reading: Reading
) -> pd.DataFrame:
    """From their own row where a limit is in a column, or else those of the responses that are most like them."""
    limits = pd.DataFrame(np.nan, time_outs.index, window.limits.columns)
    for end, column in window.columns.items():
        limits[end] = _times(pd.concat([responses[column], time_outs[column]]), reading).iloc[len(responses) :]
    for alike in (["subject", *cell], list(cell), ["subject"]):
        theirs = responses.groupby(alike)[list(limits)].max()
        limits = limits.fillna(time_outs[alike].join(theirs, on=alike)[list(limits)])
    return limits.fillna(window.limits.max())


def _doubts(responses: pd.DataFrame, stated: pd.Series, cell: Sequence[str]) -> list[str]:
    """About a stated upper limit, which is obeyed all the same."""
    notes, finite = [], stated[np.isfinite(stated)]
    if finite.max() > _FAR_BEYOND * responses["rt"].max():
        notes.append(f"rt_window is in seconds, and its limit of {finite.max():g} s is far beyond every RT.")
    found = find_deadlines(responses, cell, timed_out=False, stated=stated).limit
    if (early := found + band(found.to_numpy()) < stated).any():
        notes.append(_unstated(found[early].min(), "a later limit for them"))
    return notes


def _unstated(end: float, stated: str) -> str:
    return (
        f"Some RTs end abruptly at {end:g} s, as they do at a deadline, but rt_window states {stated}. That biases the "
        "estimates, and can make false findings. With `auto` as the upper limit, deadlines are found."
    )


def _stated(
    rows: pd.DataFrame, limit: float | str | dict[str, dict[str, float | None]] | None, none: float, reading: Reading
) -> float | pd.Series:
    if isinstance(limit, dict):
        ((factor, by_level),) = limit.items()
        return rows[factor].map({level: own or none for level, own in by_level.items()}).astype(float)
    if not isinstance(limit, str):
        return none if limit is None else limit
    text = rows[given(limit)]
    values = _times(text, reading)
    if (wrong := ~(values >= 0)).any():
        raise InputError(
            f"{place(rows, wrong)}: rt_window needs a time in the column {limit}, not {labels(text[wrong]).iloc[0]!r}"
        )
    return values


def _times(text: pd.Series, reading: Reading) -> pd.Series:
    values = numbers(text, reading.file.thousands)
    # Such a column may follow the RTs' unit or the config's, and no real limit could be taken for both.
    in_milliseconds = values.max() > (LONGEST_TYPICAL_RT if reading.rt_unit == "s" else LONGEST_TYPICAL_RT / 3)
    return values / 1000 if in_milliseconds else values


def _deadline_column(responses: pd.DataFrame, reading: Reading) -> str | None:
    """The tightest of those that RTs keep within. A deadline that many RTs pass only gave feedback."""
    rt, typical = responses["rt"].to_numpy(), {}
    for name in responses.columns[responses.columns.str.startswith(DEADLINE)]:
        times = _times(responses[name], reading)
        is_set = times.notna().to_numpy()
        if not is_set.any() or not (is_set | is_missing(responses[name])).all():
            continue
        limit, own = times.to_numpy()[is_set], rt[is_set]
        # A column that records how long the trial lasted follows the RT itself.
        follows_rt = np.std(limit - own) < 0.5 * np.std(own)
        if limit.min() > 0 and (own > limit + band(limit)).mean() < NEXT_TO_NOTHING / 5 and not follows_rt:
            typical[name] = limit.mean()
    return min(typical, key=typical.__getitem__, default=None)


def _found(responses: pd.DataFrame, found: Deadlines, time_outs: int) -> str:
    sign = (
        f"{time_outs:,} trials have no response" if time_outs else "RTs end abruptly, as if later trials were missing"
    )
    limits = found.limit[np.isfinite(found.limit)]
    if not found.by:
        return f"{sign}, so the slowest RT, {limits.max():g} s, was taken as the deadline."
    by = " and ".join("person" if name == "subject" else name.removeprefix(GIVEN) for name in found.by)
    which = " to ".join(f"{end:g}" for end in sorted({limits.min(), limits.max()})) + " s"
    if len(found.by) == 1 and found.by != ["subject"]:
        by_level = found.limit.groupby(responses[found.by[0]].to_numpy()).max()
        which = ", ".join(f"{level}: {f'{end:g} s' if np.isfinite(end) else 'none'}" for level, end in by_level.items())
    return f"{sign}. The deadline differs by {by}, and was taken to be the slowest RT of each ({which})."
