"""A part of the report. One step saves it with its tables and figures, and the report picks it up."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lbaflow.files import atomic
from lbaflow.report.tables import Table, caption_with, save_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_ROWS, MAX_COLUMNS = 120, 24
"""Of a table in the report. Its files hold all of it."""


class Picture(NamedTuple):
    name: str
    """The stem of its files."""
    caption: str
    figure: Figure


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    finding: str = ""
    """What it found, in a sentence. This and the warnings are also shown among the answers."""
    paragraphs: Sequence[str] = ()
    warnings: Sequence[str] = ()
    tables: Sequence[Table] = ()
    pictures: Sequence[Picture] = ()
    caveats: Sequence[str] = ()
    """Such as "simulated data". They go on every table and figure."""
    references: Sequence[str] = ()


def write_sections(sections: Sequence[Section], path: Path) -> None:
    """Write each table and figure beside `path`, and to it all that the report shows of them."""
    saved = [_save(section, path.parent) for section in sections]
    with atomic(path) as partial:
        partial.write_text(json.dumps(saved), encoding="utf-8")


def read_sections(path: Path) -> list[dict[str, Any]]:
    return json.loads(path.read_text(encoding="utf-8"))


def _save(section: Section, folder: Path) -> dict[str, Any]:
    return vars(section) | {
        "tables": [_save_table(table, folder, section.caveats) for table in section.tables],
        "pictures": [_save_picture(picture, folder, section.caveats) for picture in section.pictures],
    }


def _save_table(table: Table, folder: Path, caveats: Sequence[str]) -> dict[str, Any]:
    whole = save_table(table, folder, caveats)
    shown = whole._replace(header=whole.header[:MAX_COLUMNS], rows=[row[:MAX_COLUMNS] for row in whole.rows[:MAX_ROWS]])
    return shown._asdict() | {"size": (len(whole.rows), len(whole.header))}


def _save_picture(picture: Picture, folder: Path, caveats: Sequence[str]) -> dict[str, Any]:
    # Imported here, so that a step which makes only tables does not wait for matplotlib.
    from lbaflow.figures.saving import save_figure
    from lbaflow.figures.style import stamp

    stamp(picture.figure, caveats)
    return {
        "name": picture.name,
        "caption": caption_with(picture.caption, caveats),
        "image": save_figure(picture.figure, folder, picture.name),
        "inches": picture.figure.get_figwidth(),
    }
