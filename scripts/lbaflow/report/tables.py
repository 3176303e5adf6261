"""A table, and its forms as CSV, Markdown and LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lbaflow.csv_files import write_csv
from lbaflow.files import atomic
from lbaflow.report.wording import MISSING, decimals, number

LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        '"': '\\texttt{"}',
        MISSING: "--",
    }
)
LATEX_ROWS = 38


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """The stem of its files."""
    caption: str
    frame: pd.DataFrame
    """Floats are rounded for display, and NaN shows as a dash. The CSV keeps every digit."""
    bold: pd.DataFrame | None = None
    """True where a cell is bold, for any of the frame's columns."""
    note: str = ""


class Layout(NamedTuple):
    """A table as text."""

    name: str
    caption: str
    note: str
    header: list[str]
    right_aligned: list[bool]
    rows: list[list[tuple[str, bool]]]
    """Each cell's text, and whether it is bold."""


def save_table(table: Table, folder: Path, caveats: Sequence[str] = ()) -> Layout:
    """Write NAME.csv, NAME.md and NAME.tex, each with the caveats."""
    layout = lay_out(table, caveats)
    frame = table.frame.copy()
    if caveats:
        frame.insert(frame.shape[1], "caveat", "; ".join(caveats), allow_duplicates=True)
    write_csv(frame, folder / f"{table.name}.csv")
    for suffix, text in (("md", markdown(layout)), ("tex", latex(layout))):
        with atomic(folder / f"{table.name}.{suffix}") as partial:
            partial.write_text(text, encoding="utf-8")
    return layout


def lay_out(table: Table, caveats: Sequence[str] = ()) -> Layout:
    frame = table.frame
    columns = [_texts(column) for _, column in frame.items()]
    bold = [
        table.bold[name].tolist() if table.bold is not None and name in table.bold else [False] * len(frame)
        for name in frame.columns
    ]
    return Layout(
        table.name,
        caption_with(table.caption, caveats),
        table.note,
        [str(name) for name in frame.columns],
        [pd.api.types.is_numeric_dtype(kind) and not pd.api.types.is_bool_dtype(kind) for kind in frame.dtypes],
        [list(row) for row in zip(*map(zip, columns, bold, strict=True), strict=True)],
    )


def caption_with(caption: str, caveats: Sequence[str]) -> str:
    return f"{caption} [{'; '.join(caveats)}]" if caveats else caption


def _texts(column: pd.Series) -> list[str]:
    """A column's floats get the same decimals, so that they line up, unless that would hide one."""
    if not pd.api.types.is_float_dtype(column) or column.isna().all():
        return [_text(value) for value in column]
    sizes = column.abs()
    places = decimals(sizes[sizes > 0].min() if 0 < sizes.median() < 10 else sizes.median())
    while places > 1 and sizes.round(places - 1).equals(sizes):  # such as priors, which have no more digits to show
        places -= 1
    return [f"{x:,.{places}f}" if x == 0 or 10.0**-places <= abs(x) < 1e9 else _text(x) for x in column.astype(float)]


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, str):
        return " ".join(value.split())
    return MISSING if pd.isna(value) else number(value)


def markdown(layout: Layout) -> str:
    def escape(text: str) -> str:
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return re.sub(r"([\\`*_|$~#]|\](?=\())", r"\\\1", " ".join(text.split()))

    rows = [
        list(map(escape, layout.header)),
        ["---:" if right else "---" for right in layout.right_aligned],
        *([f"**{escape(text)}**" if bold else escape(text) for text, bold in row] for row in layout.rows),
    ]
    body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, [escape(layout.caption), body, escape(layout.note)])) + "\n"


def latex(layout: Layout) -> str:
    """A float for each page of rows, which shrinks to the page's width if it must."""

    def escape(text: str) -> str:
        return " ".join(text.split()).translate(LATEX_ESCAPES)

    def line(cells: Sequence[tuple[str, bool]]) -> str:
        return " & ".join(f"\\textbf{{{escape(text)}}}" if bold else escape(text) for text, bold in cells) + r" \\"

    alignment = "".join("r" if right else "l" for right in layout.right_aligned)
    floats = [
        [
            r"\begin{table}",
            r"\centering",
            f"\\caption{{{escape(layout.caption)}{' (continued)' * bool(start)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            f"\\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            line([(name, False) for name in layout.header]),
            r"\midrule",
            *map(line, layout.rows[start : start + LATEX_ROWS]),
            r"\bottomrule",
            r"\end{tabular}}",
            f"\\par\\smallskip\\parbox{{\\linewidth}}{{\\footnotesize {escape(layout.note)}}}",
            r"\end{table}",
        ]
        for start in range(0, max(len(layout.rows), 1), LATEX_ROWS)
    ]
    body = "\n\\clearpage\\addtocounter{table}{-1}\n".join(map("\n".join, floats))
    return f"% Needs \\usepackage{{booktabs,graphicx}}\n{body}\n"
