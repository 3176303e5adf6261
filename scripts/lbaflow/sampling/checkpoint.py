"""Saving a sampler in mid-run, as plain arrays."""

import json
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from lbaflow.files import atomic

FORMAT_VERSION = 1


def save(path: Path, fingerprint: str, snapshot: Any) -> None:
    """`snapshot` is a tree of named tuples and lists, whose leaves are arrays, numbers and random generators."""
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, fingerprint=fingerprint, **dict(_leaves(snapshot, "run")))


def restore(path: Path, fingerprint: str, template: Any) -> Any:
    """The snapshot saved at `path`, built like `template`; or `template` if no sound one was saved for this run."""
    try:
        with np.load(path) as stored:
            saved = dict(stored)
        return _rebuilt(deepcopy(template), "run", saved) if saved["fingerprint"] == fingerprint else template
    except Exception:
        # It is missing or damaged. The archive's checksums catch any damage, but each kind raises its own exception.
        return template


def _leaves(tree: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(tree, tuple | list):
        for key, branch in zip(_keys(tree), tree, strict=True):
            yield from _leaves(branch, f"{name}.{key}")
    elif isinstance(tree, np.random.Generator):
        yield name, json.dumps(tree.bit_generator.state, default=np.ndarray.tolist)
    else:
        yield name, tree


def _rebuilt(template: Any, name: str, saved: Mapping[str, Any]) -> Any:
    if isinstance(template, tuple | list):
        branches = [
            _rebuilt(branch, f"{name}.{key}", saved) for key, branch in zip(_keys(template), template, strict=True)
        ]
        return branches if isinstance(template, list) else type(template)(*branches)
    if isinstance(template, np.random.Generator):
        template.bit_generator.state = json.loads(saved[name].item())
        return template
    return saved[name].astype(template.dtype) if isinstance(template, np.ndarray) else saved[name].item()


def _keys(tree: tuple[Any, ...] | list[Any]) -> Any:
    return getattr(tree, "_fields", range(len(tree)))
