"""A fingerprint of the code that a step runs, so that an edit reruns only the steps that it can affect."""

import ast
import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from lbaflow.files import atomic
from lbaflow.sources import PACKAGE, source_hash

SCRIPTS = PACKAGE.parent
# These change no result. The package's __init__.py, which holds the version, is never followed either.
_PLUMBING = {
    f"lbaflow/{name}.py"
    for name in (
        "errors",
        "files",
        "sources",
        "steps",
        "sampling/advice",
        "sampling/checkpoint",
        "sampling/progress",
        "sampling/warm_up",
    )
}
_MEMO = Path(".snakemake/lbaflow-code.json")


def code_hash(*roots: str) -> str:
    """Of these files of scripts/ and all that they import from the package. Comments and layout do not count."""
    digests, waiting = {}, list(roots)
    while waiting:
        if (name := waiting.pop()) not in digests:
            digests[name], imports = _readings()[name]
            waiting += imports
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]


@cache
def _readings() -> dict[str, tuple[str, list[str]]]:
    """Each file's digest and imports. Parsing takes half a second, so they are kept until a file changes."""
    steps = sorted(SCRIPTS.glob("*.py"))
    state = source_hash(".") + hashlib.sha256(b"".join(path.read_bytes() for path in steps)).hexdigest()
    with suppress(OSError, ValueError, KeyError):
        return json.loads(_MEMO.read_bytes())[state]
    readings = {path.relative_to(SCRIPTS).as_posix(): _read(path) for path in (*steps, *PACKAGE.rglob("*.py"))}
    with suppress(OSError), atomic(_MEMO) as partial:
        partial.write_text(json.dumps({state: readings}), encoding="utf-8")
    return readings


def _read(path: Path) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    files = [f"{module.replace('.', '/')}.py" for module in imported_by(tree)]
    files += [name.replace(".py", "/__init__.py") for name in files if name.startswith("lbaflow/families")]
    if path == PACKAGE / "families/interface.py":  # It imports these by name.
        files += [own.relative_to(SCRIPTS).as_posix() for own in sorted(path.parent.glob("*/implementation.py"))]
    followed = [name for name in files if (SCRIPTS / name).is_file() and name not in _PLUMBING]
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [
                line for line in body if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            ]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), followed


def imported_by(node: ast.AST) -> Iterator[str]:
    """The modules, or names in them, that this code imports when it runs."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names))
    elif not (isinstance(node, ast.expr) or (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING")):
        for child in ast.iter_child_nodes(node):
            yield from imported_by(child)
