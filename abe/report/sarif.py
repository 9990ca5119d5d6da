"""`report.sarif`: the findings as SARIF 2.1.0, within what GitHub code scanning takes."""

import re
from typing import Any
from urllib.parse import quote

from abe.model.anomalies import AnomalyType
from abe.model.report import Report
from abe.model.summary import Result
from abe.report import wording
from abe.report.escaping import encodable, one_line

_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}


def build(result: Result) -> dict[str, Any]:
    summary = result.summary
    types = list(dict.fromkeys(report.anomaly.type for report in result.reports))
    notices = [("error", summary.problem)] if summary.problem else []
    notices += [("warning", warning) for warning in summary.warnings]
    run = {
        "tool": {"driver": {"name": "ABE", "version": summary.abe_version, "rules": list(map(_rule, types))}},
        "invocations": [
            {
                "executionSuccessful": summary.problem is None,
                "exitCode": summary.exit_code,
                "toolExecutionNotifications": [
                    {"level": level, "message": _message(text)} for level, text in dict.fromkeys(notices)
                ],
            }
        ],
        "results": [_result(report, types.index(report.anomaly.type)) for report in result.reports],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(anomaly_type: AnomalyType) -> dict[str, Any]:
    title = wording.TITLES[anomaly_type]
    return {
        "id": anomaly_type,
        "name": anomaly_type.title().replace("_", ""),
        "shortDescription": {"text": title},
        "fullDescription": {"text": f"{title}. ABE saw this while it used the running app in a browser."},
        "help": {"text": "The finding's folder under reports/ holds its steps, screenshots and a test that shows it."},
        "properties": {"tags": ["reliability"]},
    }


def _result(report: Report, rule_index: int) -> dict[str, Any]:
    anomaly = report.anomaly
    excuse = wording.why_it_fails_nothing(anomaly)
    sentences = [anomaly.description, *wording.describe_faults(report), anomaly.remedy, excuse]
    result: dict[str, Any] = {
        "ruleId": anomaly.type,
        "ruleIndex": rule_index,
        # Code scanning fails a check by level, and does not read `suppressions`.
        "level": "note" if excuse else _LEVELS[anomaly.severity],
        "message": _message(" ".join([*filter(None, sentences), f"Replay: {wording.replay_command(anomaly.id)}"])),
        "locations": [{"physicalLocation": _location(report)}],
        # Not `primaryLocationLineHash`: upload-sarif works that out from the file, and warns of any other value.
        "partialFingerprints": {"anomalyId/v1": anomaly.id},
        "fingerprints": {"anomalyId/v1": anomaly.id},
        "properties": {
            "severity": anomaly.severity,
            "confirmed": anomaly.confirmed,
            "networkRelated": anomaly.network_related,
        },
    }
    if anomaly.known:
        result["suppressions"] = [{"kind": "external", "justification": one_line(excuse or "")}]
    return result


def _location(report: Report) -> dict[str, Any]:
    """GitHub refuses a result without a relative path, so a finding with no source line points at its report."""
    source = report.anomaly.source or report.evidence.source
    segments = re.split(r"[/\\]", encodable(source.file)) if source else []
    path = "/".join(segment for segment in segments if segment not in ("", ".", ".."))
    if source and path:
        region = {"startLine": max(source.line, 1), "startColumn": max(source.column, 1)}
        return {"artifactLocation": {"uri": quote(path)}, "region": region}
    return {"artifactLocation": {"uri": f"{wording.home(report.anomaly.id)}/report.md"}, "region": {"startLine": 1}}


def _message(text: str) -> dict[str, str]:
    """In SARIF's plain text, brackets make links and braces make placeholders."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", one_line(text)).replace("{", "{{").replace("}", "}}")}
