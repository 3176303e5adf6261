"""The part of the methods text that says which trials were fitted."""

import json
import math
from collections.abc import Iterator
from urllib.parse import urlsplit

import pandas as pd

from lbaflow.analysis.records import ModelResults
from lbaflow.config.reading import Range, RowFilter
from lbaflow.config.stand_in import StandIn
from lbaflow.config.task import Task, is_url
from lbaflow.report import wording
from lbaflow.spec.model import AUTO
from lbaflow.trials.store import Notes

REASONS = {
    "filtered": "by those filters",
    "not_a_trial": "as not being trials",
    "other_group": "as of another group",
    "other_level": "as of another condition",
    "no_response": "as time-outs",
    "invalid_response": "for a response that was none of the choices",
    "too_fast": "as too fast",
    "too_slow": "as too slow",
}


def describe_trials(name: str, task: Task, fitted: ModelResults, exclusions: pd.DataFrame, notes: Notes) -> str:
    people = fitted.people
    sizes = [f"{size} {group}" for group, size in people.groupby("group", sort=False).size().items()]
    who = wording.count(len(people), "person", "people") + f" ({', '.join(sizes)})" * (len(sizes) > 1)
    left = f"{people['trials'].sum():,} {'simulated ' * fitted.score.simulated}trials from {who}"
    left += f", and {people['censored'].sum():,} that had no response in time" * bool(people["censored"].any())
    sentences = [
        f"In task {name}, {_source(task)}.",
        *_reading(task),
        *_filters(task),
        notes.deadline,
        _window(task, fitted),
    ]
    return " ".join(filter(None, [*sentences, *_exclusions(exclusions, people), f"That left {left}."]))


def _source(task: Task) -> str:
    if isinstance(task.trials, StandIn):
        return (
            f"{task.trials.simulate.trials_per_cell:,} trials a person and condition were simulated, by the "
            "config's recipe"
        )
    files = wording.listing(list(map(_file_name, task.sources)), 3)
    return f"trials were read from {files}, with RTs in {'milliseconds' if task.rt_unit == 'ms' else 'seconds'}"


def _file_name(source: str) -> str:
    """Its folder may be private, and the report is for sharing."""
    return (urlsplit(source).path if is_url(source) else source).replace("\\", "/").rpartition("/")[2]


def _reading(task: Task) -> Iterator[str]:
    if task.columns:
        yield (
            "The columns were "
            f"{wording.whole([f'{" with ".join(theirs)} for {ours}' for ours, theirs in task.columns.items()])}."
        )
    if layout := task.file.model_dump(mode="json", exclude_none=True):
        yield f"Their layout was given as {json.dumps(layout, ensure_ascii=False)}."
    if task.file_name:
        yield f"Labels were also taken from the files' names, as {task.file_name}."
    if task.people:
        yield (
            "Each person's details came from "
            f"{_file_name(task.people)}{f', by its column {task.people_id}' * bool(task.people_id)}."
        )
    if codes := task.accuracy_codes:
        yield (
            f"The code {' or '.join(codes.correct)} meant a correct response, and {' or '.join(codes.error)} an error."
        )
    for column, changes in task.relabel.items():
        yield (
            f"In {column}, {wording.whole([f'{old or "a blank"} was read as {new}' for old, new in changes.items()])}."
        )
    if task.factors:
        yield (
            "The conditions were "
            f"{wording.whole([f'{name} ({", ".join(levels)})' for name, levels in task.factors.items()])}."
        )


def _filters(task: Task) -> Iterator[str]:
    if task.keep:
        yield f"Rows were used only where {_conditions(task.keep, ' and ')}."
    if task.drop:
        yield f"Rows were dropped where {_conditions(task.drop, ', or ')}."
    if task.no_response:
        yield f"A trial was a time-out where {_conditions(task.no_response, ', or ')}."


def _conditions(conditions: RowFilter, joint: str) -> str:
    def values(wanted: Range | tuple[str, ...]) -> str:
        if not isinstance(wanted, Range):
            return " or ".join(value or "blank" for value in wanted)
        ends = (("at least", wanted.min), ("at most", wanted.max))
        return " and ".join(f"{word} {end:g}" for word, end in ends if end is not None) or "a number"

    return joint.join(f"{column} was {values(wanted)}" for column, wanted in conditions.items())


def _window(task: Task, fitted: ModelResults) -> str:
    limits = []
    ends = (("at least", "low", 0), ("at most", "high", math.inf))
    for (word, end, unlimited), stated in zip(ends, task.rt_window, strict=True):
        least, most = fitted.window[end]
        if isinstance(stated, dict):
            by_level = [f"{own:g} s for {level}" for levels in stated.values() for level, own in levels.items() if own]
            limits += [f"{word} {wording.whole(by_level)}"] * bool(by_level)
        elif stated in task.window_columns:
            limits.append(f"{word} the time in the column {stated}")
        elif least != most:
            limits.append(f"{word} that deadline")
        elif least != unlimited:
            limits.append(f"{word} {least:g} s")
    text = f"RTs of {' and '.join(limits)} were kept." if limits else "No RT was left out as too fast or too slow."
    chosen = " The lower limit was chosen from the trials, so as to cut little but anticipations."
    return text + chosen * (task.rt_window[0] == AUTO)


def _exclusions(exclusions: pd.DataFrame, people: pd.DataFrame) -> Iterator[str]:
    counts = exclusions.groupby("reason", sort=False)["count"].sum()
    reasons = [f"{count:,} {REASONS[str(reason)]}" for reason, count in counts.items()]
    rows = counts.sum() + people["trials"].sum() + people["censored"].sum()
    yield f"Of {rows:,} rows, these were left out: {wording.whole(reasons)}." if reasons else "No row was left out."
    trials = exclusions[(exclusions["subject"] != "") & (exclusions["reason"] != "not_a_trial")]
    if gone := list(trials["subject"][~trials["subject"].isin(people["subject"])].unique()):
        yield f"No trial remained of {wording.people(gone)}."
