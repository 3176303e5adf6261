"""Each rule's conda environment is pinned, and holds all that the rule's script can import."""

import ast
import re
import shutil
import sys
import tomllib

import pytest
import yaml
from workflows import ROOT, run

from lbaflow.workflow.code import imported_by

PYPI_NAMES = {"PIL": "pillow", "pydantic_core": "pydantic", "yaml": "pyyaml"}
CONDA_NAMES = {**PYPI_NAMES, "matplotlib": "matplotlib-base"}
RULES = [
    rule
    for path in sorted((ROOT / "workflow/rules").glob("*.smk"))
    for rule in re.findall(r"^rule .*?(?=^\S|\Z)", path.read_text(), re.MULTILINE | re.DOTALL)
    if "script:" in rule
]


def libraries(*paths):
    """The third-party modules that the files import, themselves or through our package."""
    found, seen, waiting = set(), set(paths), list(paths)
    while waiting:
        for module in imported_by(ast.parse(waiting.pop().read_text())):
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


def test_every_route_asks_for_the_one_python():
    version = (ROOT / ".python-version").read_text().strip()
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"] == f">={version}"
    assert all(f"python={version}" in pins(path) for path in (ROOT / "envs").glob("*.yaml"))
    assert f"python{version} -m venv" in (ROOT / "README.md").read_text()


@pytest.mark.parametrize("script", ["run", "run-tests", ".ci/run"])
def test_a_missing_python_is_one_line_from_any_folder(tmp_path, script):
    clone = tmp_path / "clone"
    for name in (script, "envs/venv.sh", "pyproject.toml"):
        (clone / name).parent.mkdir(exist_ok=True, parents=True)
        shutil.copy(ROOT / name, clone / name)
    (clone / ".python-version").write_text("3.99\n")
    (line,) = run([clone / script], succeeds=False, cwd=tmp_path).splitlines()
    assert "needs python3.99" in line
