"""Imports run one way, and only a family's own folder names its parameters."""

import ast
import re

from lbaflow.families import FAMILIES
from lbaflow.sources import PACKAGE
from lbaflow.workflow.code import imported_by

LAYERS = [
    *("errors", "files", "sources", "location", "seeds", "steps", "csv_files", "settings"),
    *("simd", "families", "spec", "design", "observation", "surrogate", "population", "mcmc"),
    *("config", "trials", "stand_in", "sampling", "analysis", "experiments", "figures", "report"),
    *("workflow", "api", "cli", "__main__"),
]
SOURCES = {path.relative_to(PACKAGE): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}


def backward_imports(path, tree):
    own = LAYERS.index(path.parts[0].removesuffix(".py"))
    layers = {name.split(".")[1] for name in imported_by(tree) if name.startswith("lbaflow.")} - {"__version__"}
    return [f"{path} imports {layer}" for layer in layers if LAYERS.index(layer) > own]


def test_no_layer_imports_a_later_one():
    layered = {path: tree for path, tree in SOURCES.items() if str(path) != "__init__.py"}
    assert [fault for path, tree in layered.items() for fault in backward_imports(path, tree)] == []
    assert backward_imports(next(path for path in layered if "mcmc" in path.parts), ast.parse("import lbaflow.report"))


def test_only_the_workflow_knows_of_snakemake():
    knowing = {path.parts[0] for path, tree in SOURCES.items() if "snakemake" in " ".join(imported_by(tree))}
    assert knowing == {"workflow"}


def test_a_familys_parameters_are_named_in_its_own_folder_alone():
    for family in FAMILIES.values():
        # Alone in a sentence, a capital letter is a word.
        names = [
            rf"\b{own.name}(\b|_shift)" if len(own.name) > 1 else rf"""["'`]{own.name}["'`:_[]"""
            for own in family.parameters
        ]
        naming = {path for path in SOURCES if re.search("|".join(names), (PACKAGE / path).read_text())}
        assert {path.parent.as_posix() for path in naming} == {f"families/{family.name}"}, naming
