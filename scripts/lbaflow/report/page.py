"""The report: one HTML file that holds all it shows, put together from saved sections."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lbaflow import __version__
from lbaflow.csv_files import read_csv
from lbaflow.files import atomic
from lbaflow.report.section import read_sections

IMAGE_BUDGET = 15_000_000
"""Bytes. Past this, figures of models that are not preferred are named rather than shown, so the file can be mailed."""

Saved = dict[str, Any]


class StudyFiles(NamedTuple):
    title: str
    overview: Path | None
    """The sections that `present_study` wrote; none for a study that is only planned."""
    dic: Path | None
    models: Mapping[str, Mapping[str, Path]]
    """By task and model, the sections that `present_model` wrote."""
    extras: Sequence[Path] = ()
    """Any other files from `write_sections`."""
    loo: Path | None = None


def write_report(studies: Sequence[StudyFiles], path: Path, *, versions: Mapping[str, str] | None = None) -> None:
    parts = [_study(files, path.parent) for files in studies]
    sections = [section for part in parts for section in _sections(part)]
    _keep_within_budget(parts, sum(len(picture["image"]) for own in sections for picture in own["pictures"]))
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html.j2").render(
        studies=parts,
        references=sorted({reference for section in sections for reference in section["references"]}),
        versions={"lbaflow": __version__, **(versions or {})},
    )
    with atomic(path) as partial:
        partial.write_text(page, encoding="utf-8")


def _study(files: StudyFiles, root: Path) -> Saved:
    ranked = read_csv(files.dic).to_dict("records") if files.dic else []
    preferred = {(row["task"], row["model"]) for row in ranked if row["preferred"] == "True"}
    models = [
        {"task": task, "name": name, "preferred": (task, name) in preferred, "sections": _read(path, root)}
        for task, own in files.models.items()
        for name, path in own.items()
    ]
    overview = _read(files.overview, root) if files.overview else []
    extras = [section for path in files.extras for section in _read(path, root)]
    return {
        "title": files.title,
        "comparison": overview[:2] + (_read(files.loo, root) if files.loo else []),
        "models": models,
        "extras": extras,
        "closing": overview[2:],
    }


def _read(path: Path, root: Path) -> list[Saved]:
    folder = Path(os.path.relpath(path.parent, root)).as_posix()
    return [section | {"folder": folder} for section in read_sections(path)]


def _sections(study: Saved) -> list[Saved]:
    of_models = [section for model in study["models"] for section in model["sections"]]
    return [*study["comparison"], *of_models, *study["extras"], *study["closing"]]


def _keep_within_budget(studies: Sequence[Saved], size: int) -> None:
    """Drop images of the other models, their last sections first."""
    others = [model["sections"] for study in studies for model in study["models"] if not model["preferred"]]
    for same_kind in reversed(list(zip(*others, strict=True))):
        for picture in (picture for section in same_kind for picture in section["pictures"]):
            if size > IMAGE_BUDGET:
                size -= len(picture["image"])
                picture["image"] = None
