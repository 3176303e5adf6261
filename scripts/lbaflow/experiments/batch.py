"""Running many replicates, so that none that has finished is ever lost."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from time import monotonic

import numpy as np
import pandas as pd

from lbaflow.experiments.replicate import Arm, Row
from lbaflow.sampling.fit import Fit

_SECONDS_BETWEEN_REPORTS = 20.0


def fingerprint(settings: object, arm: Arm, fits: Sequence[Fit]) -> str:
    """Of all that a batch is made from, so that a journal made from anything else is not used."""
    digest = hashlib.sha256(json.dumps([settings, arm.design.data_hash], sort_keys=True).encode())
    for fit in fits:
        digest.update(fit.location.tobytes() + fit.scale.tobytes())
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
    with journal.open("ab") as file:
        for number in numbers:
            if number not in finished:
                finished[number] = arm.rows(number)
                entry = json.dumps([number, finished[number]], default=np.generic.item).encode()
                # The line break comes first, to end whatever a killed run left half written.
                file.write(b"\n" + _checksum(fingerprint, entry) + b" " + entry)
                file.flush()
            if monotonic() > next_report:
                progress(f"replicate {number - numbers.start + 1} of {len(numbers)}")
                next_report = monotonic() + _SECONDS_BETWEEN_REPORTS
    return pd.DataFrame([row for number in numbers for row in finished[number]])


def _read_journal(journal: Path, fingerprint: str) -> dict[int, list[Row]]:
    """Each line starts with a checksum of the rest. One that is damaged, or of other settings, is passed over."""
    finished = {}
    for line in journal.read_bytes().splitlines() if journal.exists() else ():
        checksum, _, entry = line.partition(b" ")
        if checksum == _checksum(fingerprint, entry):
            number, rows = json.loads(entry)
            finished[number] = rows
    return finished


def _checksum(fingerprint: str, entry: bytes) -> bytes:
    return hashlib.sha256(fingerprint.encode() + entry).hexdigest()[:16].encode()
