"""Writing files so that no reader ever sees half of one."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lbaflow.errors import InputError


@contextmanager
def atomic(path: str | Path, durable: bool = True) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` only if the block succeeds.

    Unless it is `durable`, a power cut may leave it damaged.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        if durable:
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def require_writable(*folders: Path) -> None:
    """Of those that exist. Only trying tells, on a read-only disk or a network share."""
    for folder in filter(Path.is_dir, folders):
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise InputError(cannot_write(folder, error)) from None


def cannot_write(path: str | Path, error: OSError) -> str:
    return f"cannot write to {Path(path).resolve()}: {error.strerror}. Make it writable, or work on a copy of the study"
