"""`junit.xml`: the run as test cases, for a CI system's own test view."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from abe.model.report import Report
from abe.model.summary import Result, Summary
from abe.report import markdown, wording
from abe.report.escaping import one_line, printable


def render(result: Result) -> str:
    summary = result.summary
    cases = [_run_case(summary), *map(_finding_case, result.reports), *_handled_cases(summary)]
    totals = {"tests": str(len(cases)), "time": f"{summary.duration_ms / 1000:.3f}"}
    for attribute, tag in (("failures", "failure"), ("errors", "error")):
        totals[attribute] = str(sum(case.find(tag) is not None for case in cases))
    skipped = str(sum(case.find("skipped") is not None for case in cases))
    root = Element("testsuites", totals, name="ABE")
    suite = SubElement(root, "testsuite", totals, name=one_line(f"ABE on {summary.target_url}"), skipped=skipped)
    suite.extend(cases)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(group: str, name: str) -> Element:
    return Element("testcase", classname=f"abe.{group}", name=one_line(name), time="0")


def _run_case(summary: Summary) -> Element:
    """Without it, a run that could not start would be a file with no failures."""
    case = _case("run", "The app was explored")
    if summary.problem:
        SubElement(case, "error", message=one_line(summary.problem))
    if summary.warnings:
        SubElement(case, "system-out").text = "\n".join(map(one_line, summary.warnings))
    return case


def _finding_case(report: Report) -> Element:
    anomaly = report.anomaly
    # CI systems follow a case across builds by its name, so the name holds nothing that changes between runs.
    case = _case("findings", f"{anomaly.id}: {wording.TITLES[anomaly.type]}")
    if excuse := wording.why_it_fails_nothing(anomaly):
        SubElement(case, "skipped", message=one_line(f"{excuse} {anomaly.description}"))
    else:
        failure = SubElement(case, "failure", type=anomaly.type)
        failure.set("message", one_line(f"{anomaly.severity}: {anomaly.description}"))
        failure.text = printable(markdown.render(report))
    return case


def _handled_cases(summary: Summary) -> Iterator[Element]:
    outcomes: dict[str, set[str]] = {}
    for experiment in summary.experiments:
        outcomes.setdefault(f"{experiment.endpoint} with {experiment.fault}", set()).add(experiment.outcome)
    for name, seen in outcomes.items():
        if "handled" in seen and "failed" not in seen:
            yield _case("faults", name)
