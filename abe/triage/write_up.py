"""Turns a case into a report, in plain words."""

import platform
from collections.abc import Sequence
from datetime import UTC, datetime
from urllib.parse import unquote_plus

from abe import __version__
from abe.evidence import evidence as gathered
from abe.evidence.observations import Capture, Exchange, Observation, Trial
from abe.evidence.screen import NOTHING
from abe.faults import kind_of, name_of
from abe.judge import showing
from abe.judge.about import DEFERRED_REMEDY, SHORT_STREAM_REMEDY, remedy_for
from abe.judge.phrases import error_line, quoted
from abe.model.anomalies import Symptom, SymptomKind
from abe.model.calls import MESSAGE
from abe.model.endpoints import without_origin
from abe.model.events import now_ms
from abe.model.faults import Fault
from abe.model.made_up_values import plain
from abe.model.report import (
    Anomaly,
    Bundle,
    Environment,
    Evidence,
    HttpEntry,
    Observed,
    RecordedStep,
    Report,
    Reproduction,
)
from abe.model.steps import Journey, Step, repeats_last_step
from abe.report.escaping import shorten
from abe.report.folder import HEALTHY_SCREENSHOT
from abe.report.snapshot import inert_page
from abe.runtime.runtime import Runtime
from abe.triage.identity import signature
from abe.triage.observed import observed_in
from abe.triage.proof import Case

_MOST_REQUESTS = 100
# What the healthy screen shows is beside the point of these.
_WHEN_HEALTHY: dict[SymptomKind, str] = {
    "redone": "The first try works, and all is saved once.",
    "lost_going_back": "The form is saved, and there is no error page to go back from.",
    "dropped": "The save has ended before a link can be followed.",
    "sent_early": "The upload ends first, and the form is sent with its file.",
    "missed_news": "A second tab shows what the first has saved, with no reload.",
}


def write_up(case: Case, anomaly_id: str, runtime: Runtime) -> Bundle:
    """Free of secrets, and with the app's address as the user gave it."""
    finding, trial, redactor = case.finding, case.trial, runtime.redactor
    capture = _telling_capture(case)
    html = next((each.html for each in (capture, *trial.captures.values()) if each.html), "")
    observed = observed_in(trial, case.evidence, finding.symptom, html)
    anomaly = Anomaly(
        id=anomaly_id,
        type=finding.type,
        severity=finding.severity,
        description=f"After {_what_was_done(trial)}, {finding.seen}.",
        timestamp=trial.last.timestamp or now_ms(),
        network_related=bool(trial.faults),
        confirmed=case.confirmed,
        url=trial.last.url if trial.last.url.startswith("http") else trial.last.step.url or trial.last.url_before,
        severity_reason=finding.why,
        observed=_sentence(finding.seen),
        expected=_healthy_outcome(case.evidence, finding.symptom) if case.evidence else None,
        remedy=_remedy(case),
        other_symptoms=[_sentence(seen) for seen in finding.also],
    )
    times = [step.timestamp for step in trial.observations]
    reproduction = reproduction_of(case.saves, trial.journey, trial.faults, runtime, times).model_copy(
        update={
            "signature": signature(finding.cause),
            "symptom": finding.symptom,
            "observed": observed,
            "test": case.test or _test_with(trial, runtime),
            "login_steps": runtime.login_steps,
        }
    )
    is_withheld = case.evidence and case.evidence.is_withheld
    # These are seen in another tab, or after Back. The healthy step's screen is nothing to compare them with.
    standard = None if is_withheld or finding.symptom.kind in ("missed_news", "lost_going_back") else case.twin
    others = (standard and standard.captures.get("end"), trial.captures.get("before"), _fresh_capture(case, observed))
    healthy, before, reloaded = (each.screenshot if each and not each.is_small else None for each in others)
    screen = capture.screen or trial.last.after or NOTHING
    evidence = Evidence(
        healthy_screenshot=HEALTHY_SCREENSHOT if healthy else None,
        control_box=next((step.control_box for step in trial.observations[-2:][::-1] if step.control_box), None),
        marks=showing.boxes_of(showing.of_a_symptom(finding.symptom, screen, case.evidence if standard else None)),
        healthy_marks=showing.boxes_of(showing.lacking_on(screen, case.evidence) if case.evidence and healthy else ()),
        http_log=_http_log(trial),
        console_errors=list(dict.fromkeys(error_line(each) for each in trial.last.console)),
        js_exceptions=list(dict.fromkeys(each.stack or error_line(each) for each in trial.last.exceptions)),
        lcp_ms=capture.lcp_ms if trial.last.loaded else None,
        cls=capture.cls if trial.last.loaded else None,
    )
    report = Report(
        generated_at=datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        environment=_environment(runtime),
        anomaly=anomaly,
        reproduction=reproduction,
        evidence=evidence,
    )
    dom = redactor.text(inert_page(capture.html))
    return Bundle(redactor.model(report), capture.screenshot, dom, healthy, before, reloaded)


def reproduction_of(
    saves: Sequence[Journey], journey: Journey, faults: Sequence[Fault], runtime: Runtime, times: Sequence[int] = ()
) -> Reproduction:
    """The `saves` go first. `times` are those of the last steps."""
    steps, setup = [*(step for save in saves for step in save), *journey], runtime.driver.setup
    first, times = len(steps) - len(journey), [*[0] * (len(steps) - len(times)), *times]
    return Reproduction(
        seed=runtime.settings.seed,
        steps=[
            RecordedStep(step=number, timestamp=time, **step.model_dump())
            for number, (step, time) in enumerate(zip(steps, times, strict=False), 1)
        ],
        faults=[fault.model_copy(update={"from_step": fault.from_step + first}) for fault in faults],
        needs_login=runtime.settings.auth is not None,
        secret_names=runtime.redactor.names,
        viewport=setup.size,
        device=setup.device.name if setup.device else None,
    )


def _telling_capture(case: Case) -> Capture:
    """Of the moment that shows the symptom."""
    captures = case.trial.captures
    moments = (captures.get(showing.moment_of(case.finding.symptom, case.trial)), captures.get("end"))
    return next((each for each in moments if each and not each.is_small), Capture(b""))


def _fresh_capture(case: Case, observed: Observed) -> Capture | None:
    """A fresh visit has ABE's own login, and lacks a retry that ABE kept from the server. Both would mislead."""
    kind, copies = case.finding.symptom.kind, observed.copies
    misleads = kind == "logged_out" or (kind == "redone" and not (copies and copies.count > 1))
    return None if misleads else case.trial.captures.get("fresh")


def _remedy(case: Case) -> str | None:
    finding, evidence = case.finding, case.evidence
    request = next(iter(evidence.hit or evidence.unsent), None) if evidence else None
    if request and finding.type in ("silent_failure", "false_success") and finding.symptom.kind != "dropped":
        if any(kind_of(fault).effect(fault, request).cleanly for fault in case.trial.faults):
            return SHORT_STREAM_REMEDY
        if request.deferred and request.transport == "script":
            return DEFERRED_REMEDY
    is_of_a_socket = (finding.symptom.endpoint or "").startswith(f"{MESSAGE} ") and finding.symptom.kind == "duplicate"
    transport = request.transport if request else None
    return remedy_for(finding.type, finding.symptom.kind, "socket" if is_of_a_socket else transport)


def _test_with(trial: Trial, runtime: Runtime) -> str | None:
    steps = set(map(plain, trial.journey))
    return next((name for name, own in runtime.steps_by_journey.items() if name and steps <= own), None)


def _environment(runtime: Runtime) -> Environment:
    chromium = runtime.driver.chromium
    return Environment(
        target_url=runtime.settings.url,
        abe_version=__version__,
        os=platform.system().lower(),
        node_version=chromium.node_version or "unknown",
        python_version=platform.python_version(),
        browser_version=chromium.version,
    )


def _sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def _address(step: Step) -> str:
    address = without_origin(step.url or "")
    if not step.edited:
        return shorten(address, 100)
    # A long address is cut around the edit, which is what matters.
    path, _, query = address.partition("?")
    edit = next((pair for pair in query.split("&") if unquote_plus(pair.partition("=")[0]) == step.label), query)
    shown = address if len(address) <= 100 else f"{shorten(path, 60)} with {shorten(edit, 40)}"
    return f"{shown} (edited by hand)"


def _doing(step: Step) -> str:
    kind = {"fill": "field", "select": "list", "check": "box", "uncheck": "box"}.get(step.action_type)
    nameless = f"the {kind or 'control'} {shorten(step.selector, 50)}" if step.selector else "the page"
    target = quoted([step.label], length=50) if step.label else nameless
    value = quoted([(step.value or "").lstrip() if step.appends else step.value or ""], length=40)
    typing = f"adding {value} to {target}" if step.appends else f"typing {value} into {target}"
    card, place = (quoted([each or ""], length=50) for each in (step.label or step.selector, step.to_label or step.to))
    return {
        "navigate": f"opening {_address(step)}",
        "click": f"clicking {target}",
        "dblclick": f"double-clicking {target}",
        "hover": f"pointing at {target}",
        "fill": typing if step.value else f"leaving {target} empty",
        "select": f"choosing {value} in {target}",
        "check": f"checking {target}",
        "uncheck": f"unchecking {target}",
        "press": f"pressing {step.value}",
        "upload": f"uploading a file to {target}",
        "scroll": "scrolling to the end",
        "drag": f"dragging {card} to {place}",
        "wait": f"waiting for {target}",
    }[step.action_type]


def _what_was_done(trial: Trial) -> str:
    # A step that the team has written has only a selector.
    names = {each.step: each.name for each in trial.observations}
    *earlier, last = (step.model_copy(update={"label": step.label or names.get(step)}) for step in trial.journey)
    done = _doing(last)
    if repeats_last_step(trial.journey):
        done += " twice"
    elif earlier and (last.overlaps or (earlier[-1].action_type == "fill" and last.action_type in ("click", "press"))):
        done = f"{_doing(earlier[-1])} and then {done}"
    if last.action_type == "navigate":
        return done
    page = trial.observations[-2 if last.overlaps else -1].url_before
    return f"{done} on {shorten(without_origin(page).partition('?')[0], 60)}"


def _healthy_outcome(evidence: gathered.Evidence, symptom: Symptom) -> str:
    healthy = evidence.healthy_step
    if evidence.is_withheld:
        return f"Not seen: ABE kept {healthy.withheld[0].endpoint} from the server, and tried only its failure."
    if symptom.kind in _WHEN_HEALTHY:
        return _WHEN_HEALTHY[symptom.kind]
    if symptom.kind == "duplicate" and not repeats_last_step(evidence.faulted.journey):
        return "It is sent once, and saved once."
    seconds = max(((each.ended or each.started) - healthy.started for each in healthy.asked), default=0) / 1000
    texts = [node for node in evidence.lost if node.is_text] or [node for node in evidence.result if node.is_text]
    result = [node.text for node in texts if node.is_content] or [node.text for node in texts]
    if healthy.step.action_type == "drag" and evidence.expected.moved and healthy.asked:
        return f"The move is saved; its requests take {seconds:.1f} s."
    if repeats_last_step(evidence.faulted.journey):
        return f"The request is answered in {seconds:.1f} s, before a second click can come."
    if (write := evidence.failed_write) and (write.deferred or not result):
        waited = min((each.started for each in healthy.writes), default=healthy.started) - healthy.started
        return f"{write.endpoint} saves it" + (f", {waited / 1000:.0f} s after the step." if waited >= 1000 else ".")
    if not result or not healthy.asked:
        return "The same steps end without this problem."
    return f"The page shows {quoted(result, 3, 50)}; its requests take {seconds:.1f} s."


def _http_log(trial: Trial) -> list[HttpEntry]:
    steps: list[Observation] = trial.observations[-2:]
    exchanges = [each for step in steps for each in step.exchanges]
    telling = sorted(
        exchanges, key=lambda each: not (each.injected or not each.succeeded or each.role or each.top_level)
    )
    kept = sorted(telling[:_MOST_REQUESTS], key=lambda each: each.started)
    return [_entry(each, kept[0].started, trial) for each in kept]


def _entry(exchange: Exchange, start: float, trial: Trial) -> HttpEntry:
    return HttpEntry(
        url=exchange.url,
        method=exchange.method,
        status=exchange.status,
        duration_ms=max(0, round((exchange.ended or trial.last.ended) - exchange.started)),
        start_ms=round(exchange.started - start),
        error=exchange.error,
        injected=next((name_of(fault) for fault in trial.faults if fault.kind == exchange.injected), None),
    )
