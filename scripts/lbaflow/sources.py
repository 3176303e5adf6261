"""Fingerprints of the package's own code, so that what was made by other code is never reused."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


@cache
def source_hash(*names: str) -> str:
    """A digest of the named files and folders of the package."""
    digest = hashlib.sha256()
    for name in names:
        path = PACKAGE / name
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if not file.is_dir() and "__pycache__" not in file.parts[len(PACKAGE.parts) :]:
                digest.update(file.relative_to(PACKAGE).as_posix().encode() + b"\0" + file.read_bytes())
    return digest.hexdigest()[:16]
