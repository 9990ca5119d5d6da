"""What the comment claims."""

import pytest
from markdown_it import MarkdownIt

from abe.ci.comment_text import render
from abe.model.report import SourceLocation
from abe.model.summary import Changes, ExperimentResult
from tests.samples import HOSTILE, report_saying, result_of


def with_writes_left(names, reports=(), **more):
    result = result_of(list(reports), **more)
    result.summary.experiments += [
        ExperimentResult(endpoint="POST /api/loans", fault="503", outcome="handled", write=True),
        *(
            ExperimentResult(endpoint=name, fault="503", outcome="not_tried", write=True, reason="no_time")
            for name in names
        ),
    ]
    return result


def test_result_says_what_was_judged_and_what_was_left():
    changes = Changes(
        exercised=["src/loan.ts"], not_exercised=["src/fine.ts"], full_sweep_reason="server.js is no page."
    )
    assert render(with_writes_left(["POST /api/fines"], changes=changes), None).split("\n\n") == [
        "## ABE: Passed: no new findings. Judged 1 of 2 writes and 1 of 1 read.",
        "**Writes without a verdict**: `POST /api/fines` (no time).",
        "**Changed and exercised**: `src/loan.ts`.",
        "**Changed, but not seen to run**: `src/fine.ts`.",
        "**Full sweep**: server.js is no page.\n",
    ]


def test_finding_shows_its_line():
    report = report_saying("A bug")
    report.anomaly.source = SourceLocation(file="src/loan.ts", line=12, column=1)
    assert "| A bug `src/loan.ts:12` |" in render(result_of([report]), None)


@pytest.mark.parametrize(
    ("more", "heading", "cause"),
    [
        ({"exit_code": 3}, "could not finish", "exit code 3"),
        ({"min_coverage": 80}, "Too little was tested", "minCoverage asks for 80%"),
        ({"min_coverage": 80, "exit_code": 3}, "Too little was tested", "minCoverage asks for 80%"),
    ],
)
def test_run_without_a_verdict_is_told_and_is_no_pass(github, more, heading, cause):
    github.publish(with_writes_left(["POST /api/fines"], **more))
    body = github.comments[0]["body"]
    assert (heading in body, cause in body, "Passed" in body) == (True, True, False)


def test_hostile_names_stay_text_and_short():
    names, report = [f"{HOSTILE}{number}" for number in range(3000)], report_saying("A bug")
    report.anomaly.source = SourceLocation(file=HOSTILE, line=1, column=1)
    changes = Changes(exercised=names, not_exercised=names, full_sweep_reason=HOSTILE)
    text = render(with_writes_left(names, [report], changes=changes), None).partition("<details>")[0]
    assert len(text) < 6000
    assert text.count("and 2990 more") == 3
    tokens = [each for token in MarkdownIt().enable("table").parse(text) for each in token.children or ()]
    assert {each.type for each in tokens} == {"text", "code_inline", "strong_open", "strong_close"}
