"""A page's text stays text in every format."""

import ast
import json

from hypothesis import example, given
from hypothesis import strategies as st
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from sarif_pydantic import Sarif

from abe.model.report import Bundle, SourceLocation
from abe.report import markdown, repro, sarif
from abe.report.escaping import log_line
from abe.report.folder import ReportFolder
from abe.report.merging import merge_shards
from tests.samples import HOSTILE, report_saying, result_of, write_out

TEXTS = st.text(alphabet="<>[]()#`*_|\\\n\r :@a'\"&!{}$", min_size=1, max_size=40)


@given(TEXTS)
@example(HOSTILE)
def test_markdown_gains_no_heading_link_or_html(text):
    tokens = MarkdownIt().enable("table").parse(markdown.render(report_saying(f"After {text}")))
    kinds = [each.type for token in tokens for each in (token, *(token.children or ()))]
    assert kinds.count("heading_open") == 7
    assert not {"link_open", "image", "html_inline", "html_block"} & set(kinds)


@given(TEXTS)
@example(HOSTILE)
def test_generated_test_gains_no_code(text):
    def calls(words):
        return sum(
            isinstance(node, ast.Call) for node in ast.walk(ast.parse(repro.render(report_saying(words), "python")))
        )

    assert calls(text) == calls("plain")


def test_log_lines_hold_no_workflow_command():
    line = log_line(f"::error::{HOSTILE}")
    assert not line.startswith("::")
    assert "##[" not in line
    assert len(line.splitlines()) == 1


def test_junit_and_sarif_open_in_other_peoples_parsers(tmp_path):
    reports = [report_saying(HOSTILE, 1), report_saying("old", 2)]
    reports[1].anomaly.known = "accepted"
    folder = write_out(result_of(reports), tmp_path)
    cases = [
        case
        for suite in JUnitXml.fromfile(str(folder / "junit.xml"))
        for case in suite
        if "anom_" in case.name or "/api/" in case.name + case.classname
    ]
    assert sorted((case.is_passed, case.is_skipped) for case in cases) == [(False, False), (False, True), (True, False)]
    parsed = Sarif.model_validate(json.loads((folder / "report.sarif").read_text()))
    assert [result.rule_id for result in parsed.runs[0].results] == ["garbled_content"] * 2


def test_a_new_run_replaces_only_its_own_files(tmp_path):
    folder = write_out(result_of([report_saying("first", 1)]), tmp_path)
    (folder / "notes.txt").write_text("mine")
    write_out(result_of([report_saying("second", 2)]), tmp_path)
    assert [path.name for path in folder.glob("anom_*")] == ["anom_00000002"]
    assert (folder / "notes.txt").read_text() == "mine"


def test_every_picture_is_written_named_and_merged(tmp_path):
    report, folder = report_saying("plain"), ReportFolder(tmp_path / "shard")
    folder.write(Bundle(report, b"fault", "", b"healthy", b"before", b"reloaded"))
    folder.finish(result_of([report]))
    merge_shards([tmp_path / "shard"], tmp_path / "all", None)
    merged = tmp_path / "all" / "reports" / report.anomaly.id
    for name in ("before", "healthy", "reloaded"):
        assert (merged / f"{name}.png").read_text() == name
        assert json.loads((merged / "report.json").read_text())["evidence"][f"{name}_screenshot"] == f"{name}.png"
        assert f"{name}.png" in (merged / "report.md").read_text()
    folder.write(Bundle(report, b"fault", ""))
    assert [path.name for path in folder.path.glob("*/*.png")] == ["screenshot.png"]


def test_the_findings_endpoints_and_source_are_named():
    report = report_saying("plain")
    report.evidence.source = SourceLocation(file="bundle.js", line=1, column=1)
    report.anomaly.source = SourceLocation(file="src/cart.ts", line=7, column=3)
    report.anomaly.endpoints = ["GET /api/cart", "GET /api/prices"]
    text = markdown.render(report)
    assert "`src/cart.ts:7:3`" in text
    assert "- `GET /api/cart`\n- `GET /api/prices`" in text
    location = sarif.build(result_of([report]))["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert (location["artifactLocation"]["uri"], location["region"]["startLine"]) == ("src/cart.ts", 7)
