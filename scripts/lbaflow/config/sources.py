"""Finding and downloading the files that a task names."""

import glob
import hashlib
import shutil
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from lbaflow.config.task import Task, is_url
from lbaflow.errors import InputError
from lbaflow.files import atomic

DOWNLOAD_TIMEOUT = 60


def local_files(task: Task, folder: Path = Path()) -> list[Path]:
    """The trial files on disk, each once and sorted. The table of people is not one of them, even if a glob says so."""
    found = {path.resolve(): path for source in task.sources if not is_url(source) for path in matching(source, folder)}
    for path in people_files(task, folder):
        found.pop(path.resolve(), None)
    return sorted(found.values())


def people_files(task: Task, folder: Path = Path()) -> list[Path]:
    """The table of people, if there is one."""
    if task.people is None:
        return []
    path = folder / Path(task.people).expanduser()
    if not path.is_file():
        raise InputError(f"people: there is no file {path}")
    return [path]


def matching(source: str, folder: Path = Path()) -> list[Path]:
    """The file of that name, or else those that match it as a glob, without Excel's lock files and our own outputs."""
    source = str(Path(source).expanduser())
    if (folder / source).is_file():
        return [folder / source]
    if (folder / source).is_dir():
        raise InputError(f"trials: {source} is a folder; name its files, as in {Path(source) / '*.csv'}")
    names = glob.glob(source, root_dir=folder, recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
    names = [name for name in names if source.startswith("results") or Path(name).parts[0] != "results"]
    paths = [path for name in sorted(names) if (path := folder / name).is_file() and not path.name.startswith("~$")]
    if not paths:
        raise InputError(f"trials: no file matches {source} in {folder.resolve()}")
    return paths


def urls(task: Task) -> list[str]:
    return [source for source in task.sources if is_url(source)]


def download_name(url: str) -> str:
    """A relative path that differs for every URL and keeps the file's name, which tells its format."""
    name = PurePosixPath(unquote(urlsplit(url).path)).name
    safe = "".join(letter if letter.isalnum() or letter in "._- " else "_" for letter in name).lstrip(".")
    return f"{hashlib.sha256(url.encode()).hexdigest()[:12]}/{safe[-100:] or 'trials.csv'}"


def download(url: str, sha256: str | None, destination: Path) -> None:
    from urllib.request import urlopen

    with atomic(destination) as partial:
        try:
            with urlopen(url, timeout=DOWNLOAD_TIMEOUT) as response, partial.open("wb") as file:
                shutil.copyfileobj(response, file)
                if response.length:
                    raise HTTPException("the connection closed early")
        except (OSError, HTTPException, ValueError) as error:
            raise InputError(f"trials: cannot download {url}: {error}. Save it by hand and name that file") from None
        with partial.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        if sha256 and found != sha256.lower():
            raise InputError(f"sha256: {url} has the checksum {found}, not {sha256}: it is not the expected file")
