"""One run at a time in a folder, and a terminal that cannot show every character."""

import subprocess
import sys

import pytest
from click.testing import CliRunner

from abe.cli import main
from abe.report.lock import sole_use_of
from tests.kit import abe
from tests.samples import report_saying, result_of, write_out

HOLDER = """
import pathlib
from abe.report.lock import sole_use_of
with sole_use_of(pathlib.Path()):
    print("holding", flush=True)
    input()
"""


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_second_run_is_refused_until_the_first_is_killed(serve, tmp_path):
    write_out(result_of([report_saying("Nothing was saved.")]), tmp_path)
    before, app = files_in(tmp_path), serve({})
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER], cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as first:
        assert first.stdout.readline().strip() == b"holding"
        second = CliRunner().invoke(main, ["run", app.url, "--out", str(tmp_path)])
        first.kill()
    assert (second.exit_code, app.asked) == (2, [])
    assert "Another run" in second.stderr
    with sole_use_of(tmp_path):
        pass
    assert files_in(tmp_path) == before


def test_a_folder_that_cannot_be_made_is_no_traceback(serve, tmp_path):
    (tmp_path / "file").touch()
    result = CliRunner().invoke(main, ["run", serve({}).url, "--out", str(tmp_path / "file")])
    assert result.exit_code == 3
    assert "Cannot write" in result.stderr


@pytest.mark.parametrize(
    "terminal",
    [{"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}, {"PYTHONIOENCODING": "cp1252"}],
    ids=["ascii", "cp1252"],
)
def test_any_text_can_be_printed(tmp_path, terminal):
    write_out(result_of([report_saying("Lost → 山")]), tmp_path / "shard")
    merged = abe("merge", "shard", "--out", "all", cwd=tmp_path, **terminal)
    assert (merged.returncode, merged.stderr) == (1, "")
    assert "Lost -> \\u5c71" in merged.stdout
