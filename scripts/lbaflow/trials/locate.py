"""Finding and fetching a task's files. Imports no numerical library."""

import glob
import hashlib
import re
import shutil
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit
from urllib.request import urlopen

from lbaflow.errors import InputError
from lbaflow.files import atomic

_TIMEOUT_SECONDS = 60


def local_files(source: str, folder: Path = Path()) -> list[Path]:
    """The file that `source` names, or those that it matches as a glob."""
    if (folder / source).is_file():
        return [folder / source]
    if (folder / source).is_dir():
        raise InputError(f"trials: {source} is a folder; name its files, as in {source.rstrip('/')}/*.csv")
    matches = (folder / name for name in glob.glob(source, root_dir=folder, recursive=True))  # noqa: PTH207
    # Excel leaves a ~$ file beside a workbook that is open, and our own outputs are no input.
    files = [path for path in matches if path.is_file() and not path.name.startswith("~$")]
    files = [path for path in files if not path.is_relative_to(folder / "results")]
    if not files:
        raise InputError(f"trials: no file matches {source} (looked in {folder.resolve()})")
    return sorted(files)


def download_name(url: str) -> str:
    """A safe file name that keeps the suffix, which says how the file is read."""
    return re.sub(r"[^\w.-]", "_", PurePosixPath(urlsplit(url).path).name).lstrip(".") or "trials.csv"


def download(url: str, sha256: str | None, destination: Path) -> None:
    with atomic(destination) as partial:
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response, partial.open("wb") as file:
                shutil.copyfileobj(response, file)
                if response.length:
                    raise HTTPException("the connection closed early")
        except (OSError, HTTPException, ValueError) as error:
            raise InputError(f"cannot download {url}: {error}") from None
        with partial.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        if sha256 and found != sha256.lower():
            raise InputError(f"{url} has the SHA-256 {found}, not the {sha256} that `sha256` states")
