"""From rows to kept trials. Every row is either kept or counted under the first reason that applies."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from lbaflow.config.messages import listing
from lbaflow.config.names import label_text
from lbaflow.config.reading import MAX_CHOICES, Reading
from lbaflow.design.design import natural_order, responded
from lbaflow.errors import InputError
from lbaflow.spec.model import AUTO, EVERYBODY
from lbaflow.trials.deadlines import check_none_missing
from lbaflow.trials.gather import gather, given, place, read_files
from lbaflow.trials.limits import MAX_PEOPLE
from lbaflow.trials.notes import notes_on, notes_on_cuts, notes_on_rows
from lbaflow.trials.outcomes import check_unit, matches, outcomes_of, score_responses
from lbaflow.trials.store import LATE
from lbaflow.trials.text import MISSING, is_missing, labels, map_labels, spellings
from lbaflow.trials.window import limits_of_time_outs, window_of

KEPT = "kept"
_RESPONDED = "has: response"
REASONS = (
    "filtered",
    "not_a_trial",
    "other_group",
    "other_level",
    "no_response",
    "invalid_response",
    "too_fast",
    "too_slow",
)


class Prepared(NamedTuple):
    trials: pd.DataFrame
    exclusions: pd.DataFrame
    """subject, reason, count: how many of whose rows were left out, and why."""
    notes: list[str]
    late: pd.DataFrame
    """subject, group, the factors and a count, of the time-outs that were left out."""
    deadline: str = ""
    """How deadlines were found, as a sentence; empty if none was."""


def preprocess(files: Sequence[Path], reading: Reading, groups: Sequence[str], folder: Path = Path()) -> Prepared:
    # A glob may also match the table of people.
    files = [file for file in files if not reading.people or file.resolve() != (folder / reading.people).resolve()]
    return prepare(read_files(files, reading), reading, groups, folder)


def prepare(
    tables: Mapping[str, pd.DataFrame],
    reading: Reading,
    groups: Sequence[str],
    folder: Path = Path(),
    others: Sequence[str] = (),
) -> Prepared:
    """From tables, by name. The default window treats the columns in `others` as conditions too."""
    grouped = tuple(groups) != (EVERYBODY,)
    sieve = _Sieve(_relabelled(gather(tables, reading, grouped, folder, others), reading))
    notes = notes_on_rows(sieve.rows, reading)
    sieve.leave_out("filtered", _is_filtered(sieve.rows, reading))
    outcomes = outcomes_of(sieve.rows, reading)
    sieve.rows = sieve.rows.assign(rt=outcomes.rt, **{_RESPONDED: ~outcomes.no_response})
    sieve.leave_out("not_a_trial", outcomes.not_a_trial)
    _check_people(sieve.rows)

    sieve.rows = sieve.rows if grouped else sieve.rows.assign(group=EVERYBODY)
    for name, levels in {"group": tuple(groups), **reading.factors}.items():
        sieve.rows = sieve.rows.assign(**{name: _levels(sieve.rows, name, levels)})
        sieve.leave_out("other_group" if name == "group" else "other_level", sieve.rows[name].isna())
    _check_one_group_each(sieve.rows)
    cell = ["subject", "group", *reading.factors]
    conditions = [*map(given, others), *(name for name in cell[1:] if reading.source_columns(name)[0] not in others)]
    time_outs = sieve.rows[~sieve.rows[_RESPONDED]]
    sieve.leave_out("no_response", ~sieve.rows[_RESPONDED])
    check_unit(sieve.rows["rt"], sieve.rows["subject"], reading)
    sieve.rows, invalid = score_responses(sieve.rows, reading)
    sieve.leave_out("invalid_response", invalid)

    window = window_of(sieve.rows, time_outs, conditions, reading)
    sieve.rows = pd.concat([sieve.rows, window.limits], axis=1)
    censors = reading.time_outs == "censored" or (reading.time_outs == AUTO and len(time_outs) > 0)
    notes += window.notes + notes_on_cuts(sieve.rows, reading, censors)
    sieve.leave_out("too_fast", sieve.rows["rt"] < sieve.rows["window_low"])
    too_slow = sieve.rows["rt"] > sieve.rows["window_high"]
    time_outs = time_outs.assign(**limits_of_time_outs(time_outs, sieve.rows, conditions, window, reading))
    late = {"no_response": time_outs, "too_slow": sieve.rows[too_slow]}
    sieve.leave_out("too_slow", too_slow)
    responses = sieve.rows
    if censors and not len(time_outs) and not too_slow.any():
        check_none_missing(responses, conditions)
    for reason, rows in late.items() if censors else ():
        sieve.take_back(reason, _censored(rows, responses))
    # A limit that mostly cuts responses is the analyst's choice and no deadline, so nothing is checked against it.
    uncensored = pd.concat(late.values()) if not censors and len(time_outs) > too_slow.sum() else time_outs[:0]
    counts, trials = sieve.counts(), _tidied(sieve.rows, reading, groups)
    exclusions = counts.reset_index(names="subject").melt("subject", list(REASONS), "reason", "count")
    exclusions = exclusions[exclusions["count"] > 0].reset_index(drop=True)
    notes += notes_on(responded(trials), counts, reading)
    return Prepared(trials, exclusions, notes, uncensored.groupby(cell).size().reset_index(name=LATE), window.deadline)


def _censored(late: pd.DataFrame, responses: pd.DataFrame) -> pd.DataFrame:
    """As trials with no RT. Somebody who never responded cannot be fitted, nor can a trial of an unknown stimulus."""
    usable = late["subject"].isin(responses["subject"].unique())
    if {"stimulus", "response"} <= set(responses.columns):
        usable &= late["stimulus"].isin(responses["stimulus"].unique()) | (
            responses["stimulus"].nunique() > MAX_CHOICES
        )
    return late[usable].assign(rt=np.nan, correct=0, **({"response": ""} if "response" in late else {}))


class _Sieve:
    """The rows that are left, and whose were left out for each reason."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self._left_out: dict[str, pd.Series] = {}

    def leave_out(self, reason: str, unwanted: pd.Series) -> None:
        counts = self.rows["subject"][unwanted].value_counts()
        self._left_out[reason] = counts.add(self._left_out.get(reason, counts[:0]), fill_value=0)
        if unwanted.all():
            lost = ", ".join(f"{int(own.sum()):,} {why}" for why, own in self._left_out.items() if own.any())
            raise InputError(f"no trial is left ({lost}). Check the task's columns, filters and rt_window")
        self.rows = self.rows[~unwanted] if unwanted.any() else self.rows

    def take_back(self, reason: str, rows: pd.DataFrame) -> None:
        self._left_out[reason] = self._left_out[reason].sub(rows["subject"].value_counts(), fill_value=0)
        self.rows = pd.concat([self.rows, rows]) if len(rows) else self.rows

    def counts(self) -> pd.DataFrame:
        """By subject: the rows kept, and those left out for each reason."""
        table = pd.DataFrame({KEPT: self.rows["subject"].value_counts(), **self._left_out}).fillna(0).astype(int)
        return table.reindex(index=natural_order(table.index), columns=[KEPT, *REASONS], fill_value=0)


def _relabelled(rows: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    for name in {"subject", "group", "stimulus", "response", *reading.factors} & set(rows.columns):
        own, changes = map_labels(rows[name], label_text), reading.relabel.get(name, {})
        old = spellings(own.unique(), changes)
        if "" in changes:
            old = {label: "" for label in own.unique() if label.lower() in MISSING} | old
        rows[name] = own.replace({label: changes[key] for label, key in old.items()}) if old else own
    return rows


def _is_filtered(rows: pd.DataFrame, reading: Reading) -> pd.Series:
    kept = matches(rows, reading.keep)
    for name, met in kept.items():
        if not met.any():
            found = labels(rows[given(str(name))]).unique()
            raise InputError(f"keep.{name}: matches no row; found are {listing(natural_order(found))}")
    return ~kept.all(axis=1) | matches(rows, reading.drop).any(axis=1)


def _check_people(rows: pd.DataFrame) -> None:
    if (nameless := rows["subject"] == "").any():
        raise InputError(f"{place(rows, nameless)}: this trial has no subject. Fill it in, or use `file_name`")
    if (people := rows["subject"].nunique()) > MAX_PEOPLE:
        raise InputError(
            f"{people:,} subjects; the limit is {MAX_PEOPLE:,}. Does `columns.subject` name the person's id?"
        )


def _levels(rows: pd.DataFrame, name: str, levels: Sequence[str]) -> pd.Series:
    """In the config's spelling; missing for a level that it does not list."""
    column, key = rows[name], "groups" if name == "group" else f"factors.{name}"
    found = spellings(column.unique(), levels)
    if absent := [level for level in levels if level not in found.values()]:
        raise InputError(
            f"{key}: {listing(absent)} matches no row; found are {listing(natural_order(column.unique()))}"
        )
    if (blank := is_missing(column) & ~column.isin(found) & rows[_RESPONDED]).any():
        raise InputError(
            f"{place(rows, blank)}: {name} is blank here, and in {blank.sum():,} trials in all. Give them a level "
            f'with `relabel: {{{name}: {{"": NAME}}}}` and list it under `{key}`, or leave them out with '
            f'`drop: {{{name}: ""}}`'
        )
    return map_labels(column, found.get)


def _check_one_group_each(rows: pd.DataFrame) -> None:
    people = rows[["subject", "group"]].drop_duplicates().set_index("subject")["group"]
    if not people.index.is_unique:
        subject = people.index[people.index.duplicated()][0]
        raise InputError(
            f"subject {subject} is in the groups {listing(sorted(people[subject]))}. If these are different "
            "people, join the columns into one id: `columns: {subject: [group, subject]}`. If everybody "
            "did both, make it a factor"
        )


def _tidied(rows: pd.DataFrame, reading: Reading, groups: Sequence[str]) -> pd.DataFrame:
    """Sorted, so that nothing later can depend on the order of rows or files."""
    if empty := [group for group in groups if not (rows["group"] == group).any()]:
        raise InputError(f"groups: no trial of {listing(empty)} is left; check rt_window and the filters")
    responses = ["stimulus", "response"] if {"stimulus", "response"} <= set(rows.columns) else []
    names = dict.fromkeys(
        ["subject", "group", *reading.factors, *responses, "correct", "rt", "window_low", "window_high"]
    )
    trials = rows[list(names)].reset_index(drop=True)
    keys = [pd.factorize(trials[name], sort=True)[0] for name in reversed(names)]
    return trials.take(np.lexsort(keys)).reset_index(drop=True)
