"""A table's cells: missing values, labels and numbers as people write them. A column is text, or numbers."""

import unicodedata
from collections.abc import Callable, Collection, Iterable

import numpy as np
import pandas as pd

from lbaflow.config.names import label_text

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "#null!", "none", "undefined", "[]", ".", "-"})
FIRST_LEVELS = ("pre", "before", "baseline", "control")


def map_labels(column: pd.Series, change: Callable[[str], object]) -> pd.Series:
    """Calls `change` once for each distinct value."""
    codes, distinct = pd.factorize(column)
    return pd.Series([change(label) for label in distinct]).take(codes).set_axis(column.index)


def is_numeric(column: pd.Series) -> bool:
    """Single precision does not count: its shortest spelling is closer to what was measured than its value is."""
    return pd.api.types.is_integer_dtype(column) or column.dtype in ("float64", "Float64")


def labels(column: pd.Series) -> pd.Series:
    """A column of any type as text, where 8.0 is 8 and what is missing is blank."""
    if pd.api.types.is_float_dtype(column):
        return column.astype("str").fillna("").str.removesuffix(".0")
    if pd.api.types.is_string_dtype(column):
        return column.astype("str").fillna("").str.strip()
    if not is_numeric(column):
        column = column.astype(object).map(lambda value: value if pd.api.types.is_scalar(value) else str(value))
    return map_labels(column.astype(object).fillna(""), label_text).astype("str")


def has_content(table: pd.DataFrame) -> pd.DataFrame:
    return table.notna() & (table != "")


def is_missing(column: pd.Series) -> pd.Series:
    return column.isna() if is_numeric(column) else column.str.lower().isin(MISSING)


def filled(column: pd.Series) -> pd.Series:
    return column[~is_missing(column)]


def as_number(label: str) -> float | None:
    try:
        return float(label.replace(",", ".")) if any(map(str.isdigit, label)) and "_" not in label else None
    except ValueError:
        return None


def levels_of(column: pd.Series) -> list[str]:
    """Numbers by size and words as they first appear, but a baseline first: shifts are measured from it."""
    found = list(filled(column).unique())
    if all(as_number(level) is not None for level in found):
        return sorted(found, key=lambda level: as_number(level) or 0)
    distinct = list({level.casefold(): level for level in reversed(found)}.values())[::-1]
    return sorted(distinct, key=lambda level: not level.lower().startswith(FIRST_LEVELS))


def spellings(found: Iterable[str], wanted: Collection[str]) -> dict[str, str]:
    """Which wanted label each found one is: the same text, the same but for case, or else the same number.

    The number is tried only for a wanted label that nothing found spells, as when a spreadsheet made 0.10 into 0.1.
    """
    found = list(found)
    by_case = _unique(wanted, _folded)
    matched = {label: label if label in wanted else by_case.get(_folded(label)) for label in found}
    by_number = _unique(set(wanted) - set(matched.values()), as_number)
    matched |= {label: by_number.get(as_number(label)) for label in found if matched[label] is None}
    return {label: match for label, match in matched.items() if match is not None}


def _folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def _unique(wanted: Iterable[str], key: Callable[[str], object]) -> dict[object, str]:
    alike: dict[object, list[str]] = {}
    for label in wanted:
        alike.setdefault(key(label), []).append(label)
    return {common: own[0] for common, own in alike.items() if len(own) == 1 and common is not None}


def is_among(column: pd.Series, wanted: Collection[str]) -> pd.Series:
    """A wanted "" stands for every way of writing a missing value."""
    column = labels(column) if is_numeric(column) else column
    among = column.isin(spellings(column.unique(), wanted))
    return among | is_missing(column) if "" in wanted else among


def numbers(column: pd.Series, thousands: str | None = None, milliseconds: bool = False) -> pd.Series:
    """NaN where a cell holds no number. A comma is a decimal mark, unless it can only be grouping digits."""
    if is_numeric(column):
        return column.astype(float).replace([np.inf, -np.inf], np.nan)
    # PsychoPy writes a list of one RT as [0.5].
    text = column.str.strip("[]").str.replace("\N{MINUS SIGN}", "-")
    grouped = text.str.fullmatch(r"[1-9]\d?[.,]\d{3}")
    if thousands:
        text = text.str.replace(thousands, "")
    elif milliseconds and grouped.any() and not grouped.all() and text[~grouped].str.count(r"\d[.,]\d").sum() == 0:
        text = text.str.replace("[.,]", "", regex=True)
    if text.str.contains("[, '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]").any():
        text = text.str.replace(r"^(\d{1,3})[.,](\d{3}[.,]\d+)$", r"\1\2", regex=True).str.replace(",", ".")
        text = text.str.replace(
            "^(\\d{1,3})[ '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}](\\d{3})", r"\1\2", regex=True
        )
    is_number = text.str.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")
    return pd.Series(np.where(is_number, text.where(is_number, "0").astype(float), np.nan), column.index)
