"""Each trial's RT window, and the deadlines that the RTs themselves give away."""

import math

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from lbaflow.config.reading import LONGEST_TYPICAL_RT, Reading
from lbaflow.errors import InputError
from lbaflow.trials.gather import given, place
from lbaflow.trials.text import numbers

# Time-outs are logged within this share of their deadline, or within a frame or two.
_BAND, _NARROWEST_BAND = 0.02, 0.035
_BANDS_BEFORE = 5


class PileError(InputError):
    """Time-outs were logged as responses. `window` would leave them out."""

    def __init__(self, message: str, window: tuple[float, float]) -> None:
        super().__init__(message)
        self.window = window


def window_of(rows: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """The columns window_low and window_high, in seconds."""
    low, high = (
        _limit(rows, limit, none, reading) for limit, none in zip(reading.rt_window, (0.0, np.inf), strict=True)
    )
    window = pd.DataFrame({"window_low": low, "window_high": high}, rows.index)
    if (closed := window["window_low"] >= window["window_high"]).any():
        raise InputError(f"{place(rows, closed)}: rt_window's upper limit is not above its lower one")
    return window


def _limit(rows: pd.DataFrame, limit: float | str | None, none: float, reading: Reading) -> float | pd.Series:
    if not isinstance(limit, str):
        return none if limit is None else limit
    text = rows[given(limit)]
    values = numbers(text, reading.file.thousands)
    if (wrong := ~(values >= 0)).any():
        raise InputError(
            f"{place(rows, wrong)}: rt_window needs a time in the column {limit}, not {text[wrong].iloc[0]!r}"
        )
    # Such a column may follow the RTs' unit or the config's, and no real limit could be taken for both.
    in_milliseconds = values.max() > (LONGEST_TYPICAL_RT if reading.rt_unit == "s" else LONGEST_TYPICAL_RT / 3)
    return values / 1000 if in_milliseconds else values


def check_no_pile(trials: pd.DataFrame) -> None:
    """Refuse time-outs that were logged as responses at the deadline, be it everybody's or a person's own."""
    advice = "They look like time-outs, which must not be fitted as slow responses. Mark them under `no_response`, or"
    if pile := _pile(trials, 0.005):
        before = pile[1] - _band(pile[1])
        # Far beyond every real RT, the pile is a code such as 999, and not the deadline itself.
        slowest = trials["rt"][trials["rt"] < before].max()
        high = math.ceil(100 * slowest) / 100 if before > 10 * slowest else math.floor(100 * before) / 100
        low = float(trials["window_low"].min())
        message = f"{pile[0]} RTs pile up at {pile[1]:.3f} s. {advice} end the window before them"
        raise PileError(f"{message}: `rt_window: [{low:g}, {high:g}]`", (low, high))
    people = trials.groupby("subject", sort=False)
    for subject, own in people:
        if pile := _pile(own, 0.005 / people.ngroups):
            raise InputError(
                f"{pile[0]} of subject {subject}'s RTs pile up at {pile[1]:.3f} s. {advice} let the upper limit of "
                "`rt_window` name a column that holds a time just before each person's deadline"
            )


def _pile(trials: pd.DataFrame, chance: float) -> tuple[int, float] | None:
    """How many RTs lie at the very end and where they start, if they are far more than just before it."""
    rt = trials["rt"].to_numpy()
    band = _band(rt.max())
    last, near = rt >= rt.max() - band, rt >= rt.max() - (1 + _BANDS_BEFORE) * band
    p_value = bdtrc(last.sum() - 1, near.sum(), 1 / (1 + _BANDS_BEFORE))
    are_errors = trials["correct"].to_numpy()[last].mean() <= 0.2
    is_pile = p_value < (chance if are_errors else chance * 1e-6) and np.median(rt) < rt.max() - band
    return (int(last.sum()), float(np.median(rt[last]))) if is_pile else None


def _band(deadline: float) -> float:
    return max(_BAND * deadline, _NARROWEST_BAND)
