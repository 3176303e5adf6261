"""Where a model's predictions miss the data, and what to change."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from lbaflow.analysis.records import Digest
from lbaflow.model.formula import factors_of
from lbaflow.report import wording

# Misses that are too small to matter, however many trials make them certain, between defective CDFs.
GROUP_GAP, PERSON_GAP = 0.05, 0.1
# And as a share of the condition's median RT, or for time-outs of its trials:
TOLERATED = {"error_speed": 0.05, "leading_edge": 0.03, "slow_tail": 0.1, "time_outs": 0.03}
SDS = 3.5
"""A miss must also pass this many SDs of the predictions."""


def misfit(digest: Digest) -> list[str]:
    return [*_error_speed(digest), *_leading_edge(digest), *_slow_tail(digest), *_time_outs(digest), *_curves(digest)]


def _misses(cells: pd.DataFrame, feature: str) -> pd.DataFrame:
    """The cells that are missed, the worst first. `excess` is observed less predicted."""
    seen, expected, spread = np.array(cells[feature].tolist(), float).T
    tolerated = TOLERATED[feature] * (1 if feature == "time_outs" else cells["median"].to_numpy())
    cells = cells.assign(seen=seen, expected=expected, excess=seen - expected)
    return cells[abs(seen - expected) > np.maximum(SDS * spread, tolerated)].sort_values(
        "excess", key=lambda x: -abs(x)
    )


def _places(digest: Digest, cells: pd.DataFrame) -> list[str]:
    named = len(digest.spec.groups) > 1
    return [
        ", ".join([group] * named + list(condition)) or "all trials"
        for group, condition in zip(cells["group"], cells["condition"], strict=True)
    ]


def _describe(digest: Digest, what: str, cells: pd.DataFrame, show: Callable[[float], str]) -> str:
    places, worst = _places(digest, cells), cells.iloc[0]
    others = f" (also missed: {wording.listing(places[1:], 3, '; ')})" * (len(places) > 1)
    return f"{what} In {places[0]} it is {show(worst['seen'])}, and the model gives {show(worst['expected'])}{others}."


def _milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms"


def _by_factors(digest: Digest, family: str) -> str:
    """The formula that lets a parameter follow every factor, unless it does so already."""
    factors = list(digest.spec.factors)
    return f"'{family}: {' + '.join(['1', *factors])}'" * bool(set(factors) - set(factors_of(digest.spec, family)))


def _fast_guesses(digest: Digest) -> str:
    if digest.spec.contaminants:
        return "If the fastest responses are guesses, raise the first limit of 'rt_window' past most of them."
    return "The fastest responses may be guesses: allow for them by removing 'contaminants: null'."


def _error_speed(digest: Digest) -> Iterator[str]:
    if (cells := _misses(digest.cells, "error_speed")).empty:
        return
    pace = "faster" if cells["excess"].iloc[0] < 0 else "slower"
    text = _describe(
        digest,
        f"Errors are {pace} than the model allows, going by their median RT less that of correct responses.",
        cells,
        _milliseconds,
    )
    if not isinstance(digest.spec.formula("sv"), str):
        yield (
            f"{text} Add 'sv: free' to every model: errors are fast where the correct drift varies less than the "
            "others."
        )
    elif formula := _by_factors(digest, "sv"):
        yield f"{text} Let their speed differ by condition, with {formula}."
    else:
        yield f"{text} {_fast_guesses(digest)}"


def _leading_edge(digest: Digest) -> Iterator[str]:
    if (cells := _misses(digest.cells, "leading_edge")).empty:
        return
    text = _describe(digest, "The model misses the leading edge, the 5% quantile of the RTs.", cells, _milliseconds)
    excess = np.array([seen - expected for seen, expected, _ in digest.cells["leading_edge"]])
    if (formula := _by_factors(digest, "t0")) and np.ptp(excess) > abs(excess).max() / 2:
        yield f"{text} The miss differs by condition, as when non-decision time does: try {formula}."
    elif not isinstance(digest.spec.formula("t0"), str):
        yield f"{text} t0 is fixed at a value that does not suit them: free it."
    elif cells["excess"].iloc[0] < 0 or not digest.spec.contaminants:
        yield f"{text} {_fast_guesses(digest)}"
    else:
        yield f"{text} The model may expect more guesses than there are: lower the rate of 'contaminants'."


def _slow_tail(digest: Digest) -> Iterator[str]:
    if (cells := _misses(digest.cells, "slow_tail")).empty:
        return
    text = _describe(digest, "The model misses the slow tail, the 95% quantile of the RTs.", cells, _milliseconds)
    if cells["excess"].iloc[0] > 0:
        yield f"{text} Such late responses may be lapses: end 'rt_window' before most of them."
    elif np.isinf(digest.window["high"][1]):
        yield (
            f"{text} If slow trials were cut off or removed, make the second limit of 'rt_window' that time, or 'auto'."
        )
    else:
        yield f"{text} {_thinner_tail(digest)}"


def _thinner_tail(digest: Digest) -> str:
    if not isinstance(digest.spec.formula("sv"), str):
        return "The correct drift may vary less than the model assumes: add 'sv: free' to every model."
    return (
        "People may hurry as the deadline nears, which no LBA describes. Fit only the earlier RTs, by ending "
        "'rt_window' sooner."
    )


def _time_outs(digest: Digest) -> Iterator[str]:
    if (cells := _misses(digest.cells, "time_outs")).empty:
        return
    text = _describe(digest, "The model misses the share of time-outs.", cells, "{:.1%}".format)
    if cells["excess"].iloc[0] < 0:
        yield f"{text} {_thinner_tail(digest)}"
    else:
        yield (
            f"{text} If the real deadline came before the one that 'rt_window' states, correct it, or put 'auto' in "
            "its place. Otherwise the others are lapses, which are left out and do no harm."
        )


def _curves(digest: Digest) -> Iterator[str]:
    cells, people = _apart(digest.cells, GROUP_GAP), _apart(digest.people, PERSON_GAP)
    if len(cells):
        fixed = [name for name in ("B", "vc", "ve", "t0") if _by_factors(digest, name)]
        yield (
            f"The model misses the data in {len(cells)} of {wording.count(len(digest.cells), 'cell')} "
            f"({wording.listing(_places(digest, cells), 4, '; ')}): predicted and observed cumulative probabilities "
            f"differ by up to {cells['gap'].max():.2f}."
            + f" The factors do not yet move {wording.listing(fixed)}: try models in which they do."
            * bool(fixed)
        )
    if len(people):
        yield (
            f"The model misses the data of {wording.people(list(people['subject']))}, by up to "
            f"{people['gap'].max():.2f} in cumulative probability. Look at the fit to each person; 'drop: {{subject: "
            "[...]}' leaves out any who did not do the task."
        )


def _apart(rows: pd.DataFrame, tolerated: float) -> pd.DataFrame:
    return rows[rows["gap"] > np.maximum(rows["chance_gap"], tolerated)].sort_values("gap", ascending=False)
