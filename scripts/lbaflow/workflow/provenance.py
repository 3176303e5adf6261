"""Snakemake's record of what each output was made from, kept inside results/ so that it goes wherever they go."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import snakemake.workflow
from snakemake.persistence import MetadataRecord
from snakemake.persistence.file import FilePersistence

from lbaflow.files import atomic

RESULTS = Path("results")
RECORDS = RESULTS / ".provenance"


def keep_records_with_results() -> None:
    """Snakemake has no setting for this, and makes its store only after reading the Snakefile."""
    snakemake.workflow.FilePersistence = _Persistence  # type: ignore[misc]


def _record_file(output: str) -> Path:
    return RECORDS / f"{hashlib.sha256(output.encode()).hexdigest()[:24]}.json"


@cache
def _stored(output: str) -> MetadataRecord | None:
    with suppress(OSError, ValueError):
        return MetadataRecord.model_validate_json(_record_file(output).read_bytes())
    return None


@cache
def digest_of(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Persistence(FilePersistence):
    def _read_record(self, key: str) -> MetadataRecord | None:
        return _stored(key)

    def _write_record(self, key: str, record: MetadataRecord) -> None:
        with atomic(_record_file(key), durable=False) as partial:
            partial.write_text(record.model_dump_json(), encoding="utf-8")

    def _delete_record(self, key: str) -> bool:
        existed = _record_file(key).exists()
        _record_file(key).unlink(missing_ok=True)
        return existed

    def _clear_cache(self) -> None:
        super()._clear_cache()
        _stored.cache_clear()

    def started(self, job: Any, external_jobid: str | None = None) -> None:
        """If the run is killed, the old record must not vouch for a new output."""
        for output in job.output:
            self._delete_record(str(output))
        super().started(job, external_jobid)

    def has_metadata(self, job: Any) -> bool:
        """Snakemake would take an output without a record to be up to date. Here it counts as changed."""
        return True

    def _input_changed(self, job: Any, file: Any = None) -> bool:
        if (record := self.metadata(file)) is None:
            return Path(file).exists()
        return super()._input_changed(job, file) or any(_was_remade(str(path), record) for path in job.input)


def _was_remade(path: str, used_by: MetadataRecord) -> bool:
    """A copy's file times say nothing, so this goes by the recorded ones."""
    made = _stored(path)
    if not made or (made.endtime or 0) <= (used_by.endtime or 0) or not Path(path).exists():
        return False
    return (used_by.input_checksums or {}).get(path) != f"sha256:{digest_of(path)}"
