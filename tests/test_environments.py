"""Each rule's conda environment is pinned, and holds all that the rule's script can import."""

import ast
import re
import sys
import tomllib

import pytest
import yaml
from workflows import ROOT

PYPI_NAMES = {"PIL": "pillow", "pydantic_core": "pydantic", "yaml": "pyyaml"}
CONDA_NAMES = {**PYPI_NAMES, "matplotlib": "matplotlib-base"}
RULES = [
    rule
    for path in sorted((ROOT / "workflow/rules").glob("*.smk"))
    for rule in re.findall(r"^rule .*?(?=^\S|\Z)", path.read_text(), re.MULTILINE | re.DOTALL)
    if "script:" in rule
]


def imported_by(path):
    at_run_time = re.sub(r"if TYPE_CHECKING:\n(    .*\n)+", "", path.read_text())
    for node in ast.walk(ast.parse(at_run_time)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def libraries(*paths):
    """The third-party modules that the files import, themselves or through our package."""
    found, seen, waiting = set(), set(paths), list(paths)
    while waiting:
        for module in imported_by(waiting.pop()):
            source = ROOT / "scripts" / f"{module.replace('.', '/')}.py"
            if not module.startswith("lbaflow"):
                found.add(module.partition(".")[0])
            elif source.exists() and source not in seen:
                seen.add(source)
                waiting.append(source)
    return found - sys.stdlib_module_names


def pins(environment):
    for entry in yaml.safe_load(environment.read_text())["dependencies"]:
        yield from entry["pip"] if isinstance(entry, dict) else [entry]


def packages(modules, names):
    return {names.get(module, module.replace("_", "-")) for module in modules}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.split()[1].rstrip(":"))
def test_the_environment_holds_what_the_script_imports(rule):
    environment, script = (ROOT / re.search(rf'{key}:\s+"\.\./\.\./(.+)"', rule)[1] for key in ("conda", "script"))
    held = {pin.partition("=")[0] for pin in pins(environment)}
    assert packages(libraries(script), CONDA_NAMES) <= held


@pytest.mark.parametrize("path", sorted((ROOT / "envs").glob("*.yaml")), ids=lambda path: path.stem)
def test_environments_are_pinned_to_conda_forge(path):
    assert yaml.safe_load(path.read_text())["channels"] == ["conda-forge"]
    assert all(re.fullmatch(r"[\w-]+==?\d[\d.]+", pin) for pin in pins(path))


def test_pip_installs_what_the_package_imports():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    declared = {re.match(r"[\w-]+", entry)[0] for entry in required}
    assert packages(libraries(*(ROOT / "scripts").rglob("*.py")), PYPI_NAMES) <= declared
