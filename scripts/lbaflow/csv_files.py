"""The CSV files that we write: exact when read back, and inert when opened in a spreadsheet."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

import pandas as pd

from lbaflow.files import atomic

# Leading apostrophes are part of the pattern so that a label which starts with one also comes back unchanged.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_INERT = re.compile(r"[+-]+|[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?|-inf")


def write_csv(table: pd.DataFrame, path: str | Path) -> None:
    """Write atomically, without the index. Text that a spreadsheet would run gets a leading apostrophe."""
    with atomic(path) as partial:
        _map_text(table, _guard).to_csv(partial, index=False, lineterminator="\n", encoding="utf-8")


def read_csv(path: str | Path, numbers: Collection[str] = ()) -> pd.DataFrame:
    """Read what `write_csv` wrote. The columns in `numbers` are floats; all others are text, even 007 and NA."""
    table = pd.read_csv(
        path,
        dtype="str",
        keep_default_na=False,
    )
    # Converted afterwards, since the CSV parser's own conversion can be off in the last digit.
    floats = {name: table[name].replace("", "nan").astype(float) for name in numbers if name in table}
    return _map_text(table.assign(**floats), _unguard)


def _guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _INERT.fullmatch(text) else text


def _unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _guard(text[1:]) == text else text


def _map_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    table = table.rename(columns=lambda name: change(name) if isinstance(name, str) else name)
    for position, (_, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column):
            texts = [text for text in column.unique() if isinstance(text, str)]
            if changed := {text: change(text) for text in texts if change(text) != text}:
                table.isetitem(position, column.astype(object).replace(changed).infer_objects().array)
    return table
