"""The files that hold a task's kept trials, exclusions and notes."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from lbaflow.csv_files import read_csv, write_csv
from lbaflow.files import atomic

if TYPE_CHECKING:
    from lbaflow.trials.preprocess import Prepared

ORIGIN = "data"
LATE = "late: count"
"""No factor's name has a colon."""


class Notes(NamedTuple):
    warnings: list[str]
    deadline: str = ""
    """How deadlines were found, as a sentence; empty if none was."""


def write_prepared(prepared: Prepared, folder: Path, simulated: bool) -> None:
    label = {ORIGIN: "simulated"} if simulated else {}
    write_csv(prepared.trials.assign(**label), folder / "trials.csv")
    write_csv(prepared.exclusions.assign(**label), folder / "exclusions.csv")
    write_csv(prepared.late.assign(**label), folder / "late.csv")
    with atomic(folder / "notes.json") as partial:
        partial.write_text(json.dumps(Notes(prepared.notes, prepared.deadline)), encoding="utf-8")


def read_trials(path: str | Path) -> pd.DataFrame:
    trials = read_csv(path, ("correct", "rt", "window_low", "window_high"))
    return trials.astype({"correct": int}).drop(columns=ORIGIN, errors="ignore")


def read_exclusions(path: str | Path) -> pd.DataFrame:
    return read_csv(path).astype({"count": int}).drop(columns=ORIGIN, errors="ignore")


def read_notes(path: str | Path) -> Notes:
    return Notes(*json.loads(Path(path).read_text(encoding="utf-8")))


def read_late(path: str | Path) -> pd.DataFrame:
    return read_csv(path).astype({LATE: int}).drop(columns=ORIGIN, errors="ignore")
