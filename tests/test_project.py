"""The import rule, the wheel, and a server that has neither torch nor Ray."""

import ast
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distribution, packages_distributions

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.shop import ROOT, ask, serving

MAY_IMPORT = {"shared": {"shared"}, "batch": {"batch", "shared"}, "serve": {"serve", "shared"}}
SOURCE = ("batch", "jobs", "serve", "shared")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (
                f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".") for alias in node.names
            )


@pytest.mark.parametrize("folder", SOURCE)
def test_each_folder_imports_only_what_it_may(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for name in imports(path):
            assert name[0] != "boxrec" or name[1] in MAY_IMPORT.get(folder, SOURCE), path
            assert name[0] != "ray" or path == ROOT / "batch/cluster.py", path
            assert name[0] != "torch" or folder == "batch", path


def only(libraries, code):
    """A Python command in which other installed libraries cannot be imported."""
    absent = [
        module
        for module, owners in packages_distributions().items()
        if not libraries & set(map(canonicalize_name, owners))
    ]
    script = f"""
import sys
from importlib.machinery import PathFinder

find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in {set(absent)} else find(name, *rest)
{code}
"""
    return [sys.executable, "-c", script]


def needed_by(requirements):
    names = set()
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            names |= {canonicalize_name(requirement.name)} | needed_by(
                distribution(requirement.name).requires or []
            )
    return names


def test_the_wheel_is_whole_and_serves_with_the_base_dependencies_alone(published, tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", symlinks=True, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info")
    )
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path],
        cwd=source,
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        expected = {
            f"boxrec/{path.relative_to(ROOT)}"
            for folder in SOURCE
            for path in (ROOT / folder).rglob("*")
            if path.suffix in (".py", ".html", ".css", ".js", ".svg")
        }
        assert expected | {"boxrec/__init__.py", "boxrec/py.typed"} <= set(wheel.namelist())

    base = needed_by(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    assert not base & {"torch", "ray"}
    command = only(
        base | {"boxrec"}, "import boxrec.jobs.cli as cli; assert '/site/' in cli.__file__; cli.main()"
    )
    with serving(published.store, command=command, cwd=tmp_path / "site") as url:
        assert ask(f"{url}/v1/boxes", {"budget": 400})["outfits"]
    refused = subprocess.run(
        [*command, "refresh", "c.csv", "--store", "s"], cwd=tmp_path / "site", capture_output=True, text=True
    )
    assert "[batch]" in refused.stderr


def test_scorers_and_their_benchmark_need_only_torch_and_numpy():
    code = "import benchmarks.scoring; from boxrec.batch.scorers import attention, fitting, towers"
    subprocess.run(only(needed_by(["torch", "numpy"]) | {"boxrec"}, code), cwd=ROOT, check=True)


def test_the_runtime_environment_lists_what_the_project_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = {*project["dependencies"], *project["optional-dependencies"]["batch"]}
    listed = yaml.safe_load((ROOT / "jobs/runtime-env.yaml").read_text())["pip"]
    assert [Requirement(line).name for line in needed.symmetric_difference(listed)] == ["ray"]
