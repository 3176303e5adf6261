"""`lbaflow init`: a config.yaml for somebody's files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from lbaflow.cli.check import checked
from lbaflow.cli.draft import Draft
from lbaflow.cli.draft_models import has_fast_errors
from lbaflow.cli.guess_columns import SUBJECT, named, subject_column
from lbaflow.config.load import validate
from lbaflow.config.reading import FileFormat, Reading
from lbaflow.design.design import responded
from lbaflow.errors import InputError
from lbaflow.files import atomic, require_writable
from lbaflow.spec.model import AUTO
from lbaflow.trials.formats import as_text, read_table
from lbaflow.trials.gather import read_files, with_people
from lbaflow.trials.locate import local_files
from lbaflow.trials.piles import PileError
from lbaflow.trials.preprocess import Prepared


def init(
    sources: Sequence[str], folder: Path, people: Path | None, header: str | None, sheet: str | None, force: bool
) -> None:
    config = folder / "config.yaml"
    if config.exists() and not force:
        raise InputError(f"{config} exists. Edit it, or replace it with --force")
    require_writable(folder)
    files = [
        file
        for source in sources
        for file in local_files(source)
        if not (people and file.resolve() == people.resolve())
    ]
    layout = {key: value for key, value in {"header": header and header.split(","), "table": sheet}.items() if value}
    task: dict[str, tuple[Any, str]] = {"trials": (_as_setting(files, folder), "")}
    task |= {"file": (layout, "")} if layout else {}
    table = _common_columns(read_files(files, Reading(file=validate(FileFormat, layout))))
    draft = Draft(_with_people(table, people, folder, task) if people else table, task)

    found = _write_and_check(draft, config)
    if isinstance(found, PileError):
        draft.task["rt_window"] = ([AUTO, found.limit], "In seconds. RTs pile up just after its end, as time-outs do.")
        found = _write_and_check(draft, config)
    if isinstance(found, Prepared) and has_fast_errors(responded(found.trials), draft.factors):
        draft.set_models(fast_errors=True)
        _write(draft, config)
    print(f"Wrote {config}, with these guesses:", *draft.guesses(), sep="\n  ")
    if not isinstance(found, Prepared):
        raise InputError(f"{config} does not run yet. {found}")
    print("Read it. Then, in its folder: `lbaflow check` and `lbaflow run`")


def _write(draft: Draft, config: Path) -> None:
    with atomic(config) as partial:
        partial.write_text(draft.text(), encoding="utf-8")


def _write_and_check(draft: Draft, config: Path) -> Prepared | InputError | None:
    _write(draft, config)
    try:
        return checked(config.parent)[1][0].prepared
    except InputError as error:
        return error.__cause__ if isinstance(error.__cause__, PileError) else error


def _common_columns(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    parts = {file: as_text(table.loc[:, ~table.columns.duplicated()]) for file, table in tables.items() if len(table)}
    if not parts:
        raise InputError(f"{', '.join(tables) or 'the files'}: no trials were found")
    return pd.concat(parts, join="inner")


def _relative(path: Path, folder: Path) -> str:
    """Relative where the study can be moved together with its files."""
    relative = os.path.relpath(path.resolve(), folder.resolve())
    return str(path.resolve()) if relative.startswith("../../") else relative


def _as_setting(files: Sequence[Path], folder: Path) -> str | list[str]:
    """A glob if one matches exactly these files, so that people can be added later."""
    names = [_relative(file, folder) for file in files]
    if len(names) > 1:
        pattern = files[0].with_name(f"*{files[0].suffix}")
        if {file.resolve() for file in files[0].parent.glob(pattern.name)} == {file.resolve() for file in files}:
            return _relative(pattern, folder)
    return names[0] if len(names) == 1 else names


def _with_people(table: pd.DataFrame, path: Path, folder: Path, task: dict[str, tuple[Any, str]]) -> pd.DataFrame:
    people = as_text(read_table(path, FileFormat()))
    key, subject = (named(people, SUBJECT) or list(people.columns))[0], subject_column(table)
    task |= {"people": (_relative(path, folder), ""), "people_id": (key, "The column of ids in that table.")}
    if subject is None:
        task["file_name"] = ("", "")
        table = table.assign(subject=[Path(file).name.partition(".")[0] for file in table.index.get_level_values(0)])
    return with_people(
        table, people, Reading(columns={"subject": (subject or "subject",)}, people=str(path), people_id=key)
    )
