"""What other tools count on."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from abe.report import sarif
from abe.triage.repository import Repository
from tests.kit import ROOT
from tests.samples import report_saying, result_of


@pytest.mark.parametrize(
    ("folder", "file", "path"),
    [
        (".", "src/cart.js", "web/src/cart.js"),
        ("web", "src/cart.js", "web/src/cart.js"),
        ("admin", "src/main.js", "admin/src/main.js"),
        (".", "src/main.js", "src/main.js"),  # It could be either.
        (".", "src/gone.js", "src/gone.js"),
    ],
)
def test_a_source_is_named_from_the_top_of_a_monorepo(tmp_path, folder, file, path):
    for name in ("web/src/cart.js", "web/src/main.js", "admin/src/main.js", "web/old-src/cart.js"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True)
    assert Repository(tmp_path / folder).path_of(file) == path


def test_sarif_leaves_the_hash_of_the_line_to_its_uploader():
    (found,) = sarif.build(result_of([report_saying("A bug", 7)]))["runs"][0]["results"]
    assert found["partialFingerprints"] == {"anomalyId/v1": "anom_00000007"}


def test_every_package_that_is_imported_is_declared_and_pinned():
    imported = set()
    for node in (node for file in (ROOT / "abe").rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
            imported.update(name.partition(".")[0] for name in names)
    installed = packages_distributions()
    needed = {canonicalize_name(installed[name][0]) for name in imported - {"abe", *sys.stdlib_module_names}}
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pinned = (ROOT / "requirements.txt").read_text().splitlines()[1:]
    for listed in (declared, pinned):
        assert needed - {canonicalize_name(Requirement(each).name) for each in listed} == set()
