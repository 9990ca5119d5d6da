"""Results to write out and publish, made from the stored sample report."""

import os
import shutil

import pytest

from abe.model.made_up_files import plain_png
from abe.model.report import Bundle
from abe.model.summary import ExperimentResult, Result, Summary
from abe.report.folder import ReportFolder
from abe.report.reading import read_report
from abe.report.snapshot import inert_page
from tests.kit import ROOT

FORMATS = ROOT / "tests" / "formats"
HOSTILE = (
    "<img src=x onerror=\"document.title='run'\"></details><script>document.title='run'</script>\n# Heading\n"
    "[link](https://evil.test) https://evil.test @someone | ``` '''\"\"\"\n::error::forged ##[error]forged \x00\x1b ]]>"
)


def needs(available, what):
    """Skips on a developer's machine, and fails in CI."""
    if not available:
        (pytest.fail if os.environ.get("ABE_TESTS_NEED_ALL") else pytest.skip)(f"needs {what}")


def tool(name):
    needs(shutil.which(name), name)
    return name


def report_saying(text, number=0):
    report = read_report(FORMATS / "report-1.0.json")
    anomaly, step = report.anomaly, report.reproduction.steps[-1]
    anomaly.id = f"anom_{number:08x}"
    anomaly.description = anomaly.observed = anomaly.expected = text
    report.reproduction.steps[-1] = step.model_copy(update={"label": text, "selector": text})
    report.reproduction.symptom.texts = report.evidence.js_exceptions = [text]
    report.evidence.http_log[0].url += text
    return report


def result_of(reports, **more):
    handled = ExperimentResult(endpoint="GET /api/hours", fault="503", outcome="handled")
    fields = {
        "abe_version": "0",
        "target_url": "http://app",
        "seed": 1,
        "fail_on": "low",
        "started_at": "2026-01-01T10:00",
    }
    summary = Summary(**fields, anomalies=[each.anomaly for each in reports], experiments=[handled], **more)
    return Result(summary, reports, written=True)


def write_out(result, out):
    folder = ReportFolder(out)
    folder.clear()
    for report in result.reports:
        folder.write(
            Bundle(report, plain_png(4, 4), inert_page("<script>document.title='run'</script>"), plain_png(4, 4))
        )
    folder.finish(result)
    return folder.path
