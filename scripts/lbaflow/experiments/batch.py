"""Running many replicates, so that none that has finished is ever lost."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from time import monotonic

import numpy as np
import pandas as pd

from lbaflow.experiments.replicate import Arm, Row

_SECONDS_BETWEEN_REPORTS = 20.0


def fingerprint(settings: object, files: Iterable[str]) -> str:
    """Of all that a batch is made from, so that a journal made from anything else is not used."""
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for path in files:
        with Path(path).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def run_batch(
    arm: Arm, numbers: range, journal: Path, fingerprint: str, progress: Callable[[str], None]
) -> pd.DataFrame:
    """The rows of these replicates. Each is added to `journal` as it ends, and taken from there by a later run."""
    finished = _read_journal(journal, fingerprint)
    if resumed := len(finished.keys() & numbers):
        progress(f"{resumed} replicates were finished by an earlier run")
    journal.parent.mkdir(parents=True, exist_ok=True)
    next_report = monotonic() + _SECONDS_BETWEEN_REPORTS
    with journal.open("a" if finished else "w", encoding="utf-8") as file:
        for number in numbers:
            if number not in finished:
                finished[number] = arm.rows(number)
                # The line break comes first, to end whatever a killed run left half written.
                file.write("\n" + json.dumps([fingerprint, number, finished[number]], default=np.generic.item))
                file.flush()
            if monotonic() > next_report:
                progress(f"replicate {number - numbers.start + 1} of {len(numbers)}")
                next_report = monotonic() + _SECONDS_BETWEEN_REPORTS
    return pd.DataFrame([row for number in numbers for row in finished[number]])


def _read_journal(journal: Path, fingerprint: str) -> dict[int, list[Row]]:
    lines: Iterable[str] = journal.read_text(encoding="utf-8").splitlines() if journal.exists() else ()
    finished = {}
    for line in lines:
        try:
            made_by, number, rows = json.loads(line)
        except ValueError:
            continue
        if made_by == fingerprint:
            finished[number] = rows
    return finished
