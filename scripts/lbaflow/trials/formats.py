"""Each file format as a table of text and numbers. Its index is the row's number as the user's own program shows it."""

import csv
import gzip
import io
import warnings
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from lbaflow.config.messages import listing
from lbaflow.config.names import label_text
from lbaflow.config.reading import FileFormat
from lbaflow.errors import InputError
from lbaflow.trials.limits import MAX_FILE_BYTES, MAX_TRIALS
from lbaflow.trials.text import as_number, has_content, is_numeric, labels

SAMPLE_LINES = 40
SEPARATORS = [",", ";", "\t", "|", " "]
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_TOO_LARGE = f"is too large: the limits are {MAX_TRIALS:,} rows and {MAX_FILE_BYTES / 1e9:g} GB"
_EMPTY = "is empty; it needs a header line and a row for each trial"


def read_table(path: Path, layout: FileFormat, expected: Collection[str] = ()) -> pd.DataFrame:
    """`expected` are names that the header is likely to hold."""
    try:
        if not 0 < path.stat().st_size <= MAX_FILE_BYTES:
            raise InputError(_TOO_LARGE if path.stat().st_size else _EMPTY)
        if typed := _TYPED.get(path.suffix.lower()):
            table = as_table(typed(path, layout))
        else:
            cells = (
                _sheet(path, layout, expected)
                if path.suffix.lower() in (".xlsx", ".xlsm")
                else _delimited(path, layout)
            )
            table = _under_header(cells, layout, expected)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except MemoryError, ImportError:
        raise
    except Exception as error:
        # Each format's library has its own exceptions for a damaged file.
        raise InputError(f"{path}: cannot be read: {str(error).strip()[:200] or type(error).__name__}") from None
    return table[has_content(table).any(axis=1)]


def as_table(given: pd.DataFrame) -> pd.DataFrame:
    """A table of any types, with its numbers as they are and all else as text."""
    return _converted(given, lambda column: column if is_numeric(column) else labels(column))


def as_text(given: pd.DataFrame) -> pd.DataFrame:
    return _converted(given, labels)


def _converted(given: pd.DataFrame, convert: Callable[[pd.Series], pd.Series]) -> pd.DataFrame:
    if len(given) > MAX_TRIALS:
        raise InputError(_TOO_LARGE)
    table = pd.DataFrame({k: convert(column.reset_index(drop=True)) for k, (_, column) in enumerate(given.items())})
    return table.set_axis([label_text(name) for name in given.columns], axis=1).set_axis(table.index + 1)


def _delimited(path: Path, layout: FileFormat) -> pd.DataFrame:
    from charset_normalizer import from_bytes
    from clevercsv import Sniffer

    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1 if path.suffix.lower() == ".gz" else -1)
    if len(content) > MAX_FILE_BYTES or max(content.count(b"\n"), content.count(b"\r")) > MAX_TRIALS + SAMPLE_LINES:
        raise InputError(_TOO_LARGE)
    decoded = from_bytes(content, cp_isolation=[layout.encoding] if layout.encoding else ENCODINGS, threshold=1).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("is not text that can be read. Save it as CSV or .xlsx, or name its `file: {encoding: ...}`")
    if not text.strip():
        raise InputError(_EMPTY)
    lines = io.StringIO(text, newline=None)
    sample = list(islice(filter(str.strip, islice(lines, layout.skip_lines, None)), SAMPLE_LINES))
    separator = layout.separator or getattr(Sniffer().detect("".join(sample), SEPARATORS), "delimiter", "") or ","
    width = max(map(len, csv.reader(sample, delimiter=separator, skipinitialspace=True)), default=1)
    lines.seek(0)
    options: dict[str, Any] = {"dtype": "str", "na_filter": False, "skip_blank_lines": False, "skipinitialspace": True}
    # The spare column tells a row with too many fields, which would otherwise shift its values.
    cells = pd.read_csv(lines, sep=r"\s+" if separator == " " else separator, names=range(width + 1), **options)
    return as_text(cells)


def _sheet(path: Path, layout: FileFormat, expected: Collection[str]) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"):
        sheets = pd.read_excel(
            path, sheet_name=None, header=None, dtype=object, keep_default_na=False, nrows=MAX_TRIALS
        )
    tables = {name: as_text(sheet) for name, sheet in sheets.items() if sheet.shape[1] > 1}
    # A workbook often has notes or a summary beside its trials.
    wanted = {name.casefold() for name in expected}
    named = {
        name: len(wanted & {cell.casefold() for cell in own.head(SAMPLE_LINES).to_numpy().flat})
        for name, own in tables.items()
    }
    likely = {name: own for name, own in tables.items() if layout.table or named[name] == max(named.values())}
    return _chosen(likely, layout)


def _spss(path: Path, _: FileFormat) -> pd.DataFrame:
    return pd.read_spss(path)


def _parquet(path: Path, _: FileFormat) -> pd.DataFrame:
    table = pd.read_parquet(path)
    return table.reset_index(drop=not any(table.index.names))


def _r(path: Path, layout: FileFormat) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings(action="ignore"):
        objects = {"": rdata.read_rds(path)} if path.suffix.lower() == ".rds" else rdata.read_rda(path)
    return _chosen({str(name): held for name, held in objects.items() if isinstance(held, pd.DataFrame)}, layout)


_TYPED: dict[str, Callable[[Path, FileFormat], pd.DataFrame]] = {
    ".sav": _spss,
    ".parquet": _parquet,
    **dict.fromkeys((".rda", ".rdata", ".rds"), _r),
}


def _chosen(tables: dict[Any, pd.DataFrame], layout: FileFormat) -> pd.DataFrame:
    if layout.table in tables or (len(tables) == 1 and layout.table is None):
        return tables[layout.table or next(iter(tables))]
    if not tables:
        raise InputError("holds no table of trials")
    raise InputError(f"holds the tables {listing(tables)}; choose one with `file: {{table: NAME}}`")


def _under_header(cells: pd.DataFrame, layout: FileFormat, expected: Collection[str]) -> pd.DataFrame:
    cells = cells.iloc[layout.skip_lines or 0 :]
    cells = cells[(cells != "").any(axis=1)]
    if layout.header:
        names, body = list(layout.header), cells
    else:
        top = cells.head(1 if layout.skip_lines is not None else SAMPLE_LINES).to_numpy().tolist()
        position = _header_position(top, expected)
        names, body = top[position], cells.iloc[position + 1 :]
        body = body[~(body == names).all(axis=1)]
        names = names[: max(k for k, name in enumerate(names) if name) + 1]
    return _aligned(names, body)


def _header_position(rows: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    """The row with the most expected names, and then with the most different words: titles have few, trials fewer."""
    if not rows:
        raise InputError(_EMPTY)
    wanted = {name.casefold() for name in expected}
    words = [{cell.casefold() for cell in row if cell and as_number(cell) is None} for row in rows]
    position = max(range(len(rows)), key=lambda k: (len(words[k] & wanted), len(words[k])))
    if not words[position] & wanted and 3 * len(words[position]) <= 2 * len(list(filter(None, rows[position]))):
        raise InputError("seems to have no header line. Name its columns with `file: {header: [NAME, ...]}`")
    return position


def _aligned(names: list[str], body: pd.DataFrame) -> pd.DataFrame:
    beyond = (body.iloc[:, len(names) :] != "").any(axis=1)
    # R writes its row names in a first column that the header does not count.
    if (
        len(body) > 1
        and beyond.mean() > 0.5
        and body.iloc[:, 0].is_unique
        and not (body.iloc[:, len(names) + 1 :] != "").any(axis=None)
    ):
        body, beyond = body.iloc[:, 1:], beyond & False
    if beyond.any():
        raise InputError(
            f"row {beyond.idxmax()} has more fields than the header's {len(names)}. Name every column, and put a "
            "value that holds the separator in quotes"
        )
    if body.shape[1] < len(names):
        raise InputError(f"has {body.shape[1]} columns at most, but `file.header` names {len(names)}")
    return body.iloc[:, : len(names)].set_axis(names, axis=1)
