"""Labels, which are text whatever they look like, and names, which also become paths under results/."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

MAX_NAME_BYTES = 100
OUTPUT_SUFFIXES = (".csv", ".html", ".json", ".log", ".md", ".nc", ".npz", ".pdf", ".png", ".tex", ".txt", ".yaml")
OUTPUT_FOLDERS = ("benchmarks", "checkpoints", "figures", "logs", "tables")
SUPERSEDED = "superseded"


def label_text(value: object) -> str:
    """One spelling for a value from a config, a text file or a typed table, where 8 is often stored as 8.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unicodedata.normalize("NFC", str(value)).strip()


def _label(value: Any) -> Any:
    if value is None:
        raise ValueError('needs a value; put a label such as null in quotes, and write a blank one as ""')
    return value if isinstance(value, list | tuple | dict) else label_text(value)


def _listed(value: Any) -> Any:
    return [value] if value is None or isinstance(value, str | int | float) else value


def check_distinct(labels: tuple[str, ...]) -> tuple[str, ...]:
    seen: set[str] = set()
    for label in labels:
        if label in seen:
            raise ValueError(f"{label!r} is listed twice")
        seen.add(label)
    return labels


def check_distinct_paths(names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in check_distinct(tuple(names)):
        if (other := seen.setdefault(file_stem(name).casefold(), name)) != name:
            raise ValueError(f"{other!r} and {name!r} differ only by case, so would be one path on macOS or Windows")


def file_stem(group: str) -> str:
    """The name of a group's fit. Snakemake would take <name> in a path for a variable."""
    return group.replace("<", "%3C").replace(">", "%3E")


def folder_name(*reserved: str) -> Callable[[str], str]:
    def check(name: str) -> str:
        if not re.fullmatch(r"\w([\w .+-]*[\w+-])?", name) or len(name.encode()) > MAX_NAME_BYTES:
            raise ValueError(
                f"{name!r} cannot name a folder. Allowed are up to {MAX_NAME_BYTES} letters, digits, spaces and "
                "_ - + . that start with a letter or digit and do not end in a dot"
            )
        if name.casefold() in reserved or name.casefold().endswith(OUTPUT_SUFFIXES):
            raise ValueError(
                f"{name!r} is reserved for outputs. Any name is allowed but {', '.join(reserved)} "
                "and those that end like a file's, such as .csv"
            )
        return name

    return check


def _group_name(name: str) -> str:
    if not re.fullmatch(r'[^./\\{}"`$\x00-\x1f][^/\\{}"`$\x00-\x1f]*', name) or len(name.encode()) > MAX_NAME_BYTES:
        raise ValueError(
            f'{name!r} cannot name a file. Allowed are 1 to {MAX_NAME_BYTES} characters, without / \\ {{ }} " ` $ or a '
            "leading dot. Rename the group with a task's `relabel: {group: {old: new}}`"
        )
    return name


Scalar = str | float | bool
Label = Annotated[str, BeforeValidator(_label, json_schema_input_type=Scalar)]
Labels = Annotated[
    tuple[Label, ...], Field(min_length=1), BeforeValidator(_listed, json_schema_input_type=Scalar | list[Scalar])
]
"""A list of labels, where a single one needs no brackets."""

StudyName = Annotated[Label, AfterValidator(folder_name(*OUTPUT_FOLDERS, SUPERSEDED))]
ModelName = Annotated[Label, AfterValidator(folder_name(*OUTPUT_FOLDERS))]
GroupName = Annotated[Label, AfterValidator(_group_name)]
