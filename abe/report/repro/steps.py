"""The lines of a test that do what the person did."""

import base64
import json
import re
from contextlib import suppress

from abe.model.endpoints import origin, without_origin
from abe.model.made_up_files import made_up_file
from abe.model.patterns import glob_expression
from abe.model.steps import Step
from abe.report.repro.lines import Line, line

_TEXT = r'("(?:[^"\\]|\\.)*")([is])'
_BY_ROLE = re.compile(r'role=(\w+)\[name="((?:[^"\\]|\\.)*)"\]')
# A trace holds these in place of what the test said.
_AS_WRITTEN = {
    "by_role": re.compile(rf"internal:role=(?P<role>\w+)\[name={_TEXT}\]"),
    "by_label": re.compile(rf"internal:label={_TEXT}"),
    "by_text": re.compile(rf"internal:text={_TEXT}"),
    "by_placeholder": re.compile(rf"internal:attr=\[placeholder={_TEXT}\]"),
}


def matches(selector: str, frame: str | None = None) -> Line:
    scope = line("page")
    for each in frame.split(" >>> ") if frame else ():
        scope = line("frame", scope=scope, selector=each)
    for name, form in _AS_WRITTEN.items():
        if found := form.fullmatch(selector):
            text, case = found.groups()[-2:]
            with suppress(ValueError):
                return line(name, scope=scope, text=json.loads(text), exact=case == "s", **found.groupdict())
    if found := _BY_ROLE.fullmatch(selector):
        return line("by_role", scope=scope, role=found[1], text=re.sub(r"\\(.)", r"\1", found[2]), exact=True)
    return line("locator", scope=scope, selector=selector)


def control(selector: str, frame: str | None = None) -> Line:
    return line("first_visible", matches=matches(selector, frame))


def with_its_requests(step: Step, statement: Line) -> Line:
    for glob in (step.awaits or "").splitlines():
        statement = line("awaiting", address=glob_expression(glob), statement=statement)
    return statement


def url_of(url: str, home: str) -> Line:
    is_own = origin(url) == home
    return line("url", address=without_origin(url) if is_own and not without_origin(url).startswith("//") else url)


def action(step: Step, home: str, *, waits_for_load: bool = True) -> Line:
    kind, value = step.action_type, step.value or ""
    if kind == "navigate":
        return line("goto", url=url_of(step.url or "", home), waits=waits_for_load, has_hash="#" in (step.url or ""))
    if not step.selector:
        return line("press_key", key=value or "Enter")
    if kind == "upload":
        media_type, content = made_up_file(value or "sample.txt")
        file = {"name": value or "sample.txt", "kind": media_type, "content": base64.b64encode(content).decode()}
        return line("upload", matches=matches(step.selector, step.frame), **file)
    target = control(step.selector, step.frame)
    if kind == "drag":
        return line("drag", control=target, place=control(step.to or "", step.frame))
    if kind in ("fill", "select", "press"):
        return line("append" if step.appends else kind, control=target, value=value)
    return line(kind, control=target)
