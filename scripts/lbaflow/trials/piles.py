"""Time-outs that were logged as responses, and so pile up at their deadline."""

import math

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from lbaflow.config.reading import Reading
from lbaflow.errors import InputError
from lbaflow.trials.tails import Floats

# Time-outs are logged within this share of their deadline, or within a frame or two.
_BAND, _NARROWEST_BAND = 0.02, 0.035
_BANDS_BEFORE = 5
_CHANCE = 0.005
_ADVICE = (
    "They look like time-outs, which must not be fitted as slow responses. Mark them with `no_response: {rt: "
    "VALUE}`, or"
)


class PileError(InputError):
    """`limit`, as the upper one of rt_window, would leave the piles out."""

    def __init__(self, message: str, limit: float | dict[str, dict[str, float | None]]) -> None:
        super().__init__(message)
        self.limit = limit


def check_no_pile(trials: pd.DataFrame, reading: Reading) -> None:
    """Refuse a pile at a condition's deadline, at everybody's, at a person's own, or at that of each trial."""
    low = "null" if reading.rt_window[0] is None else reading.rt_window[0]
    for factor in reading.factors:
        levels = dict(iter(trials[["rt", "correct"]].groupby(trials[factor].to_numpy())))
        piles = {level: pile for level, own in levels.items() if (pile := _pile(own, _CHANCE / len(levels)))}
        if early := [level for level, (_, at) in piles.items() if at < trials["rt"].max() - 2 * band(at)]:
            ends = {
                level: _limit_before(levels[level], piles[level][1]) if level in piles else None
                for level in reading.factors[factor]
            }
            stated = ", ".join(f"{level}: {end or 'null'}" for level, end in ends.items())
            count, at = piles[early[0]]
            raise PileError(
                f"{count} RTs of {factor} {early[0]} pile up at {at:.3f} s. {_ADVICE} end the window before them: "
                f"`rt_window: [{low}, {{{factor}: {{{stated}}}}}]`",
                {factor: ends},
            )
    if overall := _pile(trials, _CHANCE):
        high = _limit_before(trials, overall[1])
        message = f"{overall[0]} RTs pile up at {overall[1]:.3f} s. {_ADVICE} end the window before them"
        raise PileError(f"{message}: `rt_window: [{low}, {high:g}]`", high)
    for column in ("subject", "window_high"):
        sets = trials[["rt", "correct"]].groupby(trials[column].to_numpy(), sort=False)
        for name, own in sets:
            if pile := _pile(own, _CHANCE / sets.ngroups):
                whose = f"of subject {name}'s " * (column == "subject")
                raise InputError(
                    f"{pile[0]} {whose}RTs pile up at {pile[1]:.3f} s. {_ADVICE} let the upper limit of `rt_window` "
                    "name a column that holds a time just before each trial's deadline"
                )


def has_pile(trials: pd.DataFrame, reading: Reading) -> bool:
    try:
        check_no_pile(trials, reading)
    except InputError:
        return True
    return False


def _limit_before(trials: pd.DataFrame, pile: float) -> float:
    before = pile - band(pile)
    # Far beyond every real RT, the pile is a code such as 999, and not the deadline itself.
    slowest = trials["rt"][trials["rt"] < before].max()
    return math.ceil(100 * slowest) / 100 if before > 2 * slowest else math.floor(100 * before) / 100


def _pile(trials: pd.DataFrame, chance: float) -> tuple[int, float] | None:
    """How many RTs lie at the very end and where they start, if they are far more than just before it."""
    rt = trials["rt"].to_numpy()
    width = band(rt.max())
    last, near = rt >= rt.max() - width, rt >= rt.max() - (1 + _BANDS_BEFORE) * width
    p_value = bdtrc(last.sum() - 1, near.sum(), 1 / (1 + _BANDS_BEFORE))
    are_errors = trials["correct"].to_numpy()[last].mean() <= 0.2
    is_pile = p_value < (chance if are_errors else chance * 1e-6) and np.median(rt) < rt.max() - width
    return (int(last.sum()), float(np.median(rt[last]))) if is_pile else None


def band[Times: (float, Floats)](deadline: Times) -> Times:
    return np.maximum(_BAND * deadline, _NARROWEST_BAND)
