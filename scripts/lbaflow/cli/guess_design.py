"""Which rows are trials to fit, and which columns are groups and factors."""

import re

import pandas as pd

from lbaflow.cli.guess_columns import named
from lbaflow.config.reading import NOT_FACTORS
from lbaflow.design.design import natural_order
from lbaflow.trials.outcomes import CORRECT_CODES
from lbaflow.trials.text import filled, is_missing, levels_of

MAX_LEVELS, MAX_FACTORS = 8, 2
GROUP = r"(.*[._ ])?(group|grp|treatment|diagnosis|cond|condition)"
LIKELY_FACTOR = r"session|cond|emph|instr|size|diffic|congru|coher|cue|freq|load|valid|day"
BOOKKEEPING = (
    r"trial|block|(^|_)run|index|count|\.this|\.ran|time|date|(^|[._ ])(rep|acc|corr|resp|key|stim|targ|err|seed)|node"
)


def row_filters(table: pd.DataFrame) -> dict[str, dict[str, list[str]]]:
    """The config's keep, drop and no_response, from columns that experiment programs are known to write."""
    filters: dict[str, dict[str, list[str]]] = {"keep": {}, "drop": {}, "no_response": {}}
    for name in table.columns:
        values = list(table[name].unique()) if table[name].nunique() <= 30 else []
        marks = [value for value in values if value.lower() in CORRECT_CODES]
        if name.lower() == "zone type":
            filters["keep"][name] = [value for value in values if re.match("response|timelimit", value)]
            filters["no_response"][name] = [value for value in values if value.startswith("timelimit")]
        elif re.fullmatch(r"timed?[._ ]?out|too[._ ]?slow|miss(ed)?", name.lower()):
            filters["no_response"][name] = marks
        else:
            is_flag = re.fullmatch(r"(is[._ ]?)?practi[cs]e", name.lower())
            practice = marks if is_flag else [value for value in values if re.match("prac(t|proc|$)", value.lower())]
            filters["drop"][name] = practice if len(practice) < len(values) else []
    return {key: {name: values for name, values in own.items() if values} for key, own in filters.items()}


def split_by_scope(trials: pd.DataFrame, subject: pd.Series) -> tuple[list[str], list[str]]:
    """Of the columns with a few levels: those that are constant for each person, and those that vary for most."""
    few = [name for name in trials.columns if name and 2 <= filled(trials[name]).str.lower().nunique() <= MAX_LEVELS]
    varying = (trials[few].groupby(subject.to_numpy()).nunique() > 1).mean()
    return [name for name in few if varying[name] == 0], [name for name in few if varying[name] > 0.5]


def reused_ids(trials: pd.DataFrame, subject: str) -> str | None:
    """A column across whose levels the same ids stand for different people."""
    for name in named(trials, r"exp(eriment)?|study|group"):
        if trials.groupby(subject)[name].nunique().max() > 1:
            return name
    return None


def group_column(trials: pd.DataFrame, between: list[str]) -> str | None:
    usable = [name for name in named(trials, GROUP) if name in between and not is_missing(trials[name]).any()]
    return min(usable, key=lambda name: name.lower() != "group", default=None)


def factor_columns(trials: pd.DataFrame, within: list[str], group: str | None) -> list[str]:
    """The likeliest few, each of which varies in every group and whatever the others' levels are."""
    likely = [name for name in within if re.search(LIKELY_FACTOR, name.lower())]
    others = [name for name in within if name not in likely and not re.search(BOOKKEEPING, name.lower())]
    chosen = [group] if group else []
    for name in likely or others:
        cells = len(trials[[*chosen, name]].drop_duplicates())
        crossed = cells == trials[name].nunique() * (len(trials[chosen].drop_duplicates()) if chosen else 1)
        if crossed and len(chosen) < MAX_FACTORS + bool(group):
            chosen.append(name)
    return chosen[bool(group) :]


def factor_name(column: str) -> str:
    name = re.sub(r"\W+", "_", column).strip("_")
    return name if name and name not in NOT_FACTORS and not name[0].isdigit() else f"factor_{name}"


def group_levels(column: pd.Series) -> list[str]:
    return natural_order(levels_of(column))
