"""`test_repro.py`: a plain pytest and Playwright test that fails while the bug is there.

Whatever came from the page reaches the code only as a Python literal.
"""

import re
from collections.abc import Sequence
from functools import partial
from urllib.parse import urlsplit

from abe.model.endpoints import origin, without_origin
from abe.model.faults import THROTTLES, Fault
from abe.model.made_up_files import made_up_file
from abe.model.patterns import glob_expression
from abe.model.report import Report
from abe.model.steps import Step, repeats_last_step
from abe.report.templating import templates


def _literal(text: str | None, secret_names: Sequence[str]) -> str:
    """`${NAME}` is read from the environment only for the run's own secrets: a page can write it too."""
    names = "|".join(map(re.escape, secret_names)) or "(?!)"
    parts = re.split(rf"\$\{{({names})\}}", text or "")
    pieces = [f"os.environ[{part!r}]" if index % 2 else repr(part) for index, part in enumerate(parts) if part]
    return " + ".join(pieces) or "''"


def _statement(step: Step, report: Report, wait_until: str = "load") -> str:
    home = origin(report.environment.target_url)
    literal = partial(_literal, secret_names=report.reproduction.secret_names)
    if step.action_type == "navigate":
        url = step.url or ""
        address = f"URL + {literal(without_origin(url))}" if origin(url) == home else literal(url)
        return f"page.goto({address}{'' if wait_until == 'load' else f', wait_until={wait_until!r}'})"
    if not step.selector:
        return f"page.keyboard.press({step.value!r})"
    frames = "".join(f", {frame!r}" for frame in step.frame.split(" >>> ")) if step.frame else ""
    target = f"control(page, {literal(step.selector)}{frames})"
    if step.action_type == "upload":
        name = step.value or "sample.txt"
        kind, content = made_up_file(name)
        file = {"name": name, "mimeType": kind, "buffer": content}
        return f"matches(page, {literal(step.selector)}{frames}).first.set_input_files({file!r})"
    value = repr(step.value or "")
    return {
        "fill": f"type_into({target}, {literal(step.value)})",
        "select": f"{target}.select_option({value})",
        "press": f"{target}.press({value})",
        "check": f"tick({target}, True)",
        "uncheck": f"tick({target}, False)",
        "scroll": f"{target}.evaluate('box => box.scrollTo(0, box.scrollHeight)')",
        "wait": f"{target}.wait_for()",
    }.get(step.action_type, f"{target}.{step.action_type}()")


def _request_test(endpoint: str) -> str:
    """The arguments of the template's `is_request`."""
    method, _, rest = endpoint.partition(" ")
    path, _, operation = rest.partition("#")
    expression = "://[^/]+" + re.escape(path).replace(r"\*", "[^/]*") + r"(\?|$)"
    return ", ".join(map(repr, (method, expression, operation) if operation else (method, expression)))


def _fault(fault: Fault) -> dict[str, object]:
    aimed = repr(("", glob_expression(fault.pattern)))[1:-1] if fault.pattern else _request_test(fault.endpoint or "")
    return {
        "fault": fault,
        "aimed": aimed,
        "speed": THROTTLES.get(fault.profile or ""),
        "body": "Service Unavailable",
    }


def render(report: Report) -> str:
    reproduction, symptom = report.reproduction, report.reproduction.symptom
    journey = reproduction.journey
    home = origin(report.environment.target_url)
    kind = symptom.kind if symptom else "exception"
    last_wait = "commit" if kind in ("no_feedback", "hang") or reproduction.faults else "load"
    texts = symptom.texts if symptom else []
    endpoint = (symptom.endpoint if symptom else None) or ""
    start = max(index for index, step in enumerate(journey) if step.action_type == "navigate" or not index)
    return (
        templates()
        .get_template("test_repro.py.jinja")
        .render(
            report=report,
            anomaly=report.anomaly,
            home=home,
            kind=kind,
            symptom=symptom,
            texts=texts,
            # Addresses and figures in a message change from run to run.
            message=re.split(r"https?://|\d|\n|\[redacted|\$\{", texts[0])[0][:80] if texts else "",
            endpoint=endpoint and _request_test(endpoint),
            socket=urlsplit(endpoint.partition(" ")[2]).path.partition("*")[0] if endpoint.startswith("WS ") else None,
            login=[_statement(step, report) for step in reproduction.login_steps],
            steps=[_statement(step, report, last_wait if step is journey[-1] else "load") for step in journey],
            again=[_statement(step, report) for step in journey[start + 1 :]],
            journey=journey,
            repeats=repeats_last_step(journey),
            faults=list(map(_fault, reproduction.faults)),
            actions={step.action_type for step in (*journey, *reproduction.login_steps)},
            literal=repr,
        )
    )
