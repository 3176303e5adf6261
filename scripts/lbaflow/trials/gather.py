"""A task's files as one table, under our names for the columns."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from lbaflow.config.messages import listing, suggestion
from lbaflow.config.names import label_text
from lbaflow.config.reading import FileFormat, Reading
from lbaflow.errors import InputError
from lbaflow.spec.model import AUTO
from lbaflow.trials.formats import as_text, read_table
from lbaflow.trials.limits import MAX_TRIALS
from lbaflow.trials.text import MISSING, has_content, is_missing, is_numeric, labels, map_labels, spellings

GIVEN = "column: "
FILLED = "cells: filled"
"""A column that counts a row's cells in the columns that the task does not use."""
UNUSED_GROUP = "group: unused"
DEADLINE = "deadline: "
"""Starts our name for a column that may hold deadlines."""
DEADLINE_NAME = re.compile(
    r"deadline|limit|cut[._ ]?off|time[._ ]?out|window|trial[._ ]?duration|^(rt|time)[._ ]?max|max[._ ]?(rt|time|resp)",
    re.IGNORECASE,
)


def given(name: str) -> str:
    """Our name for a column that a filter or a limit uses, which cannot clash with a factor's."""
    return GIVEN + name


def place(rows: pd.DataFrame | pd.Series, wrong: pd.Series) -> str:
    """The file and number of the first row that is wrong."""
    file, number = rows.index[int(wrong.to_numpy().argmax())]
    return f"{file}, row {number}"


def read_files(files: Sequence[Path], reading: Reading) -> dict[str, pd.DataFrame]:
    expected = [name for ours in ("rt", "subject", "correct") for name in reading.source_columns(ours)]
    tables, rows, first_with = {}, 0, dict[bytes, Path]()
    # The same file named twice would count each of its trials twice.
    for path in {path.resolve(): path for path in files}.values():
        table = read_table(path, reading.file, expected)
        if len(files) > 1 and len(table):
            with path.open("rb") as file:
                twin = first_with.setdefault(hashlib.file_digest(file, "sha256").digest(), path)
            if twin != path:
                raise InputError(f"{path} is a copy of {twin}, so its trials would count twice. Remove one")
        if (rows := rows + len(table)) > MAX_TRIALS:
            raise InputError(f"the files up to {path} hold {rows:,} rows; the limit is {MAX_TRIALS:,}")
        tables[str(path)] = table.assign(**named_in(path, reading.file_name)) if reading.file_name else table
    return tables


def named_in(path: Path, pattern: str) -> dict[str, str]:
    """The columns that `pattern`, such as {subject}_*.csv, finds in a file's name or the end of its path."""
    parts = re.split(r"\{([^{}]+)\}", pattern)
    regex = "([^/]+?)".join(re.escape(part).replace(r"\*", "[^/]*") for part in parts[::2])
    found = re.fullmatch(regex, "/".join(path.absolute().parts[-1 - pattern.count("/") :]), re.IGNORECASE)
    if not found:
        raise InputError(f"{path}: its name does not fit `file_name: {pattern}`")
    return dict(zip(parts[1::2], map(label_text, found.groups()), strict=True))


def gather(
    tables: Mapping[str, pd.DataFrame], reading: Reading, grouped: bool, folder: Path, others: Sequence[str] = ()
) -> pd.DataFrame:
    """Indexed by file and row. `correct`, `stimulus` and `response` are there only if every file has them."""
    people = as_text(read_table(folder / reading.people, FileFormat())) if reading.people else None
    parts = {}
    for file, table in tables.items():
        try:
            if len(table):
                parts[file] = _ours(table if people is None else with_people(table, people, reading), reading, grouped)
                parts[file] = parts[file].assign(**{given(name): labels(table[name]) for name in others})
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
    if not parts:
        raise InputError(f"{next(iter(tables), reading.people)}: has a header but no trials")
    rows = pd.concat(parts, join="inner")
    # One file may hold as numbers what another holds as text.
    rows = rows.assign(**{name: labels(rows[name]) for name in rows if rows[name].dtype == object})
    if "correct" not in rows and not {"stimulus", "response"} <= set(rows.columns):
        raise InputError("some files have `correct`, and others only `stimulus` and `response`; make them alike")
    return rows


def _ours(table: pd.DataFrame, reading: Reading, grouped: bool) -> pd.DataFrame:
    outcomes = [name for name in ("correct", "stimulus", "response") if name in reading.columns or _has(table, name)]
    if {"stimulus", "response"} <= set(reading.columns) and "correct" not in reading.columns:
        outcomes = ["stimulus", "response"]
    needed = ["subject", "rt", *["group"] * grouped, *reading.factors, *outcomes]
    needed += ["correct"] * (not {"stimulus", "response"} <= set(outcomes))
    columns = {ours: _joined(table, reading.source_columns(ours), ours) for ours in needed}
    for key, names in {
        "rt_window": reading.window_columns,
        "keep": reading.keep,
        "drop": reading.drop,
        "no_response": reading.no_response,
    }.items():
        for name in names:
            is_ours = name in columns and not _has(table, name)
            columns[given(name)] = columns[name] if is_ours else _column(table, name, f"Change it under `{key}`")
    used = {name.casefold() for ours in needed for name in reading.source_columns(ours)}
    unused = table.loc[:, [str(name).casefold() not in used for name in table.columns]]
    for name in filter(DEADLINE_NAME.search, unused.columns) if reading.rt_window[1] == AUTO else ():
        columns[DEADLINE + name] = _column(table, name, "")
    if not grouped and "group" in map(str.casefold, table.columns):
        columns[UNUSED_GROUP] = labels(table.iloc[:, list(map(str.casefold, table.columns)).index("group")])
    return pd.DataFrame(columns | {FILLED: _filled_cells(unused, timed=~is_missing(columns["rt"]))})


def _filled_cells(unused: pd.DataFrame, timed: pd.Series) -> pd.Series:
    """Negative for a row that fills columns which no timed row does: it belongs to another part of the experiment."""
    filled = unused.notna() & ~unused.isin([*MISSING, *map(str.upper, MISSING)])
    foreign = filled.loc[:, ~filled[timed].any().to_numpy()].sum(axis=1)
    return filled.sum(axis=1).where(foreign < 2, -2)


def _has(table: pd.DataFrame, name: str) -> bool:
    return name.casefold() in map(str.casefold, table.columns)


def _column(table: pd.DataFrame, name: str, advice: str) -> pd.Series:
    names = list(table.columns)
    exact = [k for k, own in enumerate(names) if own == name]
    found = exact or [k for k, own in enumerate(names) if own.casefold() == name.casefold()]
    if not found:
        raise InputError(f"has no column {name!r}.{suggestion(name, names)} {advice}. Its columns are {listing(names)}")
    if any(not table.iloc[:, k].equals(table.iloc[:, found[0]]) for k in found[1:]):
        raise InputError(f"has {len(found)} different columns named {name!r}; rename all but one")
    return table.iloc[:, found[0]]


def _joined(table: pd.DataFrame, names: Sequence[str], ours: str) -> pd.Series:
    advice = f"Name the right one with `columns: {{{ours}: NAME}}`"
    advice += {
        "subject": ', or take the id from the file\'s name with `file_name: "{subject}.csv"`',
        "correct": ", or name both `stimulus` and `response`",
        "group": ", or give a table of `people`",
    }.get(ours, "")
    columns = [_column(table, name, advice) for name in names]
    first, *others = (labels(own) if is_numeric(own) and (ours != "rt" or len(names) > 1) else own for own in columns)
    for other in others:
        first = (first + "_" + other).where((first != "") & (other != ""), "")
    return first


def with_people(table: pd.DataFrame, people: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    names = reading.source_columns("subject")
    ids = _joined(table, names, "subject")
    try:
        key = [reading.people_id] if reading.people_id else names if _has(people, names[0]) else ["subject"]
        listed = (
            _joined(people, key, "subject") if len(key) > 1 else _column(people, key[0], "Name it with `people_id`")
        )
    except InputError as error:
        raise InputError(f"the people table {reading.people} {error}") from None
    added = (
        people.loc[:, [not _has(table, name) for name in people.columns]].assign(**{FILLED: listed}).drop_duplicates()
    )
    if (twice := added[FILLED].duplicated()).any():
        raise InputError(f"{reading.people} has different rows for subject {added[FILLED][twice].iloc[0]}")
    match = spellings(ids.unique(), set(listed))
    # A row with nothing else in it, such as a closing line, is nobody's trial.
    unknown = ~ids.isin(match) & ~is_missing(ids) & (has_content(table).sum(axis=1) > 2)
    if unknown.any():
        raise InputError(f"subject {ids[unknown].iloc[0]} is not in the people table {reading.people}")
    own = added.set_index(FILLED).reindex(map_labels(ids, match.get).to_numpy()).fillna("").set_axis(table.index)
    return pd.concat([table, own], axis=1)
