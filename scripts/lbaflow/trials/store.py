"""The files that hold a task's kept trials, exclusions and notes."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from lbaflow.csv_files import read_csv, write_csv
from lbaflow.files import atomic

if TYPE_CHECKING:
    from lbaflow.trials.preprocess import Prepared

ORIGIN = "data"


def write_prepared(prepared: Prepared, folder: Path, simulated: bool) -> None:
    label = {ORIGIN: "simulated"} if simulated else {}
    write_csv(prepared.trials.assign(**label), folder / "trials.csv")
    write_csv(prepared.exclusions.assign(**label), folder / "exclusions.csv")
    with atomic(folder / "notes.json") as partial:
        partial.write_text(json.dumps(prepared.notes), encoding="utf-8")


def read_trials(path: str | Path) -> pd.DataFrame:
    trials = read_csv(path, ("correct", "rt", "window_low", "window_high"))
    return trials.astype({"correct": int}).drop(columns=ORIGIN, errors="ignore")


def read_exclusions(path: str | Path) -> pd.DataFrame:
    return read_csv(path).astype({"count": int}).drop(columns=ORIGIN, errors="ignore")


def read_notes(path: str | Path) -> list[str]:
    return json.loads(Path(path).read_text(encoding="utf-8"))
