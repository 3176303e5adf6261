"""What happened in each row: whether it is a trial, whether a response came, when, and whether it was right."""

from typing import NamedTuple

import pandas as pd

from lbaflow.config.messages import listing
from lbaflow.config.reading import LONGEST_TYPICAL_RT, Range, Reading, RowFilter
from lbaflow.errors import InputError
from lbaflow.trials.gather import FILLED, given, place
from lbaflow.trials.text import is_among, is_missing, numbers, spellings

CORRECT_CODES = ("1", "true", "t", "yes", "y", "correct", "wahr", "vrai")
ERROR_CODES = ("0", "false", "f", "no", "n", "incorrect", "error", "wrong", "falsch", "faux")
SHORTEST_TYPICAL_RT = 0.02
SECONDS = {"s": 1, "ms": 1000}


class Outcomes(NamedTuple):
    rt: pd.Series
    """In seconds; NaN if there is none."""
    not_a_trial: pd.Series
    no_response: pd.Series


def matches(rows: pd.DataFrame, conditions: RowFilter) -> pd.DataFrame:
    """Whether each row meets each condition."""
    met = {}
    for name, wanted in conditions.items():
        column = rows[given(name)]
        if isinstance(wanted, Range):
            low, high = (
                float(edge) if limit is None else limit for limit, edge in ((wanted.min, "-inf"), (wanted.max, "inf"))
            )
            met[name] = numbers(column).between(low, high)
        else:
            met[name] = is_among(column, wanted)
    return pd.DataFrame(met, rows.index, dtype=bool)


def outcomes_of(rows: pd.DataFrame, reading: Reading) -> Outcomes:
    rt = rows["rt"].groupby(level=0, sort=False).transform(numbers, reading.file.thousands, reading.rt_unit == "ms")
    rt = rt.astype(float) / SECONDS[reading.rt_unit]
    scored = ~is_missing(rows["correct" if "correct" in rows else "stimulus"])
    marked = matches(rows, reading.no_response).any(axis=1)
    if (unreadable := rt.isna() & ~is_missing(rows["rt"]) & scored & ~marked).any():
        text = str(rows["rt"][unreadable].iloc[0])
        raise InputError(
            f"{place(rows, unreadable)}: the RT {text[:40]!r} is not a number. If it marks a time-out, list it under "
            "`no_response`"
        )
    timed = rt > 0
    is_trial = scored | marked | _blank_time_outs(rows, timed, scored, reading)
    return Outcomes(rt, ~is_trial, ~timed | marked | _lacks_response(rows, timed & scored))


def _blank_time_outs(rows: pd.DataFrame, timed: pd.Series, scored: pd.Series, reading: Reading) -> pd.Series:
    """Rows with neither RT nor accuracy. Some programs write time-outs so, and others their instruction screens.

    They are time-outs if the files hardly ever leave just one of the two out, and they hold all else that trials do.
    """
    # The key that was pressed is missing too, so one cell may be.
    like_a_trial = rows[FILLED] >= rows[FILLED][timed & scored].min() - 1
    like_a_trial &= rows["subject"] != ""
    for name in reading.factors:
        like_a_trial &= ~is_missing(rows[name]) | rows[name].isin(rows[name][scored].unique())
    blank = like_a_trial & ~scored & ~timed
    return blank & (10 * (timed != scored).sum() < blank.sum())


def _lacks_response(rows: pd.DataFrame, answered: pd.Series) -> pd.Series:
    """OpenSesame, for one, gives a time-out the deadline as its RT, and None as its response."""
    if "response" not in rows:
        return answered & False
    lacks = is_missing(rows["response"])
    if "stimulus" in rows:
        lacks &= ~rows["response"].isin(set(rows["stimulus"][answered].unique()) - {""})
    # A column that is blank for correct responses too is not the record of this response.
    if "correct" in rows and is_among(rows["correct"][lacks & answered], CORRECT_CODES).any():
        return answered & False
    return lacks


def check_unit(rt: pd.Series, subject: pd.Series, reading: Reading) -> None:
    typical = rt.groupby([rt.index.get_level_values(0), subject], sort=False).median()
    wrong = typical[~typical.between(SHORTEST_TYPICAL_RT, LONGEST_TYPICAL_RT)]
    if wrong.empty:
        return
    written, other = wrong.iloc[0] * SECONDS[reading.rt_unit], "ms" if reading.rt_unit == "s" else "s"
    fits_other = SHORTEST_TYPICAL_RT <= written / SECONDS[other] <= LONGEST_TYPICAL_RT
    advice = f"Set `rt_unit: {other}`" if fits_other else "Check that `columns.rt` names the response time"
    if len(wrong) < len(typical):
        advice = "The other RTs can; give all one unit, or leave these out"
    file, who = wrong.index[0]
    raise InputError(
        f"{file}: subject {who}'s median RT is {written:g}, which cannot be in {reading.rt_unit}. {advice}"
    )


def score_responses(rows: pd.DataFrame, reading: Reading) -> tuple[pd.DataFrame, pd.Series]:
    """Rows that have a response, with `correct` as 0 or 1; and which responses are none of the choices."""
    invalid = pd.Series(False, rows.index)
    if {"stimulus", "response"} <= set(rows.columns):
        stimuli = set(rows["stimulus"].unique())
        named = spellings(rows["response"].unique(), stimuli)
        rows = rows.assign(response=rows["response"].replace({old: new for old, new in named.items() if old != new}))
        if len(set(named.values()) - {""}) > reading.choices:
            raise InputError(
                f"`choices` is {reading.choices}, but the responses are {listing(sorted(set(named.values())))}"
            )
        if "correct" not in rows and len(set(named.values())) < min(len(stimuli), rows["response"].nunique()):
            raise InputError(
                f"stimuli ({listing(sorted(stimuli))}) and responses ({listing(sorted(rows['response'].unique()))}) "
                "are labelled differently. Give the right response as `stimulus`, or use "
                "`relabel: {response: {OLD: NEW}}`"
            )
        if len(set(named.values())) == len(stimuli) == reading.choices:
            invalid = ~rows["response"].isin(stimuli)
    correct = _decoded(rows["correct"], reading) if "correct" in rows else rows["stimulus"] == rows["response"]
    return rows.assign(correct=correct.astype(int)), invalid


def _decoded(codes: pd.Series, reading: Reading) -> pd.Series:
    stated = reading.accuracy_codes
    right, wrong = (stated.correct, stated.error) if stated else (CORRECT_CODES, ERROR_CODES)
    if not stated:
        codes = codes.str.replace(r"^([01])[.,]0+$", r"\1", regex=True)
    correct = is_among(codes, right)
    if (unknown := ~correct & ~is_among(codes, wrong)).any():
        raise InputError(
            f"{place(codes, unknown)}: the accuracy code {codes[unknown].iloc[0][:40]!r} is unknown; found are "
            f"{listing(sorted(codes.unique()))}. List them as `accuracy_codes: {{correct: [...], error: [...]}}`, and "
            "a time-out's under `no_response`"
        )
    return correct
