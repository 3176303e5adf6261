"""Which of a table's columns hold the RT, the outcome and the person. The patterns are of names in lower case."""

import re

import pandas as pd

from lbaflow.config.messages import listing
from lbaflow.errors import InputError
from lbaflow.trials.outcomes import CORRECT_CODES, ERROR_CODES
from lbaflow.trials.text import filled, is_among, is_missing, numbers

RT = r"(.*[._ ])?(rt|response[._ ]?time|reaction[._ ]?time|latency)([._ ].*|ms)?"
CORRECT = r"(.*[._ ])?(correct|corr|acc|accuracy|iscorrect|score)|correct[._ ].*|status"
RESPONSE = r"(.*[._ ])?(response|resp|keys?|choice|answer|key_?press(ed)?)|r"
STIMULUS = r"(.*[._ ])?(stimulus|stim|cresp|corr(ect)?[._ ]?(ans(wer)?|resp(onse)?|key))|targ.*|answer|s"
_NUMBER = r"[._ ]?(public |private )?(id|nr|no|num|number|code)"
SUBJECT = rf"(subj(ect)?s?|sub|participant|part|person|pp|ppn|ppt|p|vp)({_NUMBER})?|id"
MAX_RESPONSES = 30


def named(table: pd.DataFrame, pattern: str) -> list[str]:
    return [name for name in table.columns if re.fullmatch(pattern, name.lower())]


def rt_column(table: pd.DataFrame) -> str:
    """Of several, one that comes with an accuracy, and then the one with the most different RTs."""
    sizes = {
        name: numbers(table[name]).nunique() for name in named(table, RT) if not re.search("av(g|erage)|total", name)
    }
    if not any(sizes.values()):
        raise InputError(
            f"no column looks like a response time; found are {listing(table.columns)}. Rename it to rt, or write "
            "config.yaml by hand with `columns: {rt: NAME}`"
        )
    scored = [name for name in sizes if "." in name and any(_same_source(name, own) for own in named(table, CORRECT))]
    return max(scored or sizes, key=lambda name: (sizes[name], -len(name)))


def _same_source(first: str, second: str) -> bool:
    """PsychoPy and E-Prime name a column after what collected it: key_resp.rt, Stim.ACC."""
    return first.rpartition(".")[0] == second.rpartition(".")[0]


def _closest(names: list[str], rt: str) -> str | None:
    return min(names, key=lambda name: (not _same_source(name, rt), len(name)), default=None)


def correct_column(timed: pd.DataFrame, rt: str) -> str | None:
    def holds_codes(name: str) -> bool:
        values = filled(timed[name])
        return len(values) > 0 and (is_among(values, CORRECT_CODES + ERROR_CODES).mean() > 0.5 or values.nunique() <= 3)

    return _closest(
        [name for name in named(timed, CORRECT) if name not in named(timed, STIMULUS) and holds_codes(name)], rt
    )


def response_columns(timed: pd.DataFrame, rt: str, correct: str | None) -> tuple[str | None, str | None]:
    """The stimulus and the response. The stimulus is the right answer: it agrees with the response as accuracy says."""
    stimuli = named(timed, STIMULUS)
    candidates = [name for name in named(timed, RESPONSE) if 2 <= filled(timed[name]).nunique() <= MAX_RESPONSES]
    response = _closest([name for name in candidates if name not in stimuli] or candidates, rt)
    if response is None:
        return None, None
    answered = timed[~is_missing(timed[response])]
    agrees = {
        name: answered[name].str.lower() == answered[response].str.lower() for name in stimuli if name != response
    }
    if correct:
        right = is_among(answered[correct], CORRECT_CODES)
        agrees = {name: own for name, own in agrees.items() if (own == right).mean() > 0.95}
    return max(
        (name for name in agrees if agrees[name].any()), key=lambda name: agrees[name].sum(), default=None
    ), response


def subject_column(trials: pd.DataFrame) -> str | None:
    """None if no column is always filled and, where there are several files, tells people apart."""
    several = trials.index.get_level_values(0).nunique() > 1
    usable = [
        name for name in named(trials, SUBJECT) if (trials[name] != "").all() and trials[name].nunique() > several
    ]
    return min(usable, key=lambda name: (len(name) < 3, "private" in name.lower()), default=None)
