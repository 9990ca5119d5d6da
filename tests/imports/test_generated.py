"""The generated tests fail on a bug and pass on its fix, also where the fix is unusual."""

import ast
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import playwright
import pytest

from abe.faults import KINDS
from abe.model.anomalies import Symptom, SymptomKind
from abe.model.faults import Fault
from abe.model.report import Copies, Observed, Reproduction
from abe.model.steps import Step
from abe.report import repro
from tests.apps.ways_of_saving import notice_is_sent_again_after_a_reconnection
from tests.kit import data, page, script
from tests.samples import HOSTILE, report_saying

NODE = Path(playwright.__file__).parent / "driver" / "node"
OPEN, SEND = {"action_type": "navigate", "url": "http://app/"}, {"action_type": "click", "selector": "button"}
DOWN = Fault(kind="unavailable", endpoint="POST /api/loans", from_step=2)


def report_of(symptom, faults=(DOWN,), steps=(OPEN, SEND), **observed):
    report = report_saying("The bug is there.")
    report.environment.target_url = "http://app/"
    numbered = [{"step": number, **step} for number, step in enumerate(steps, 1)]
    report.reproduction = Reproduction(
        seed=1, steps=numbered, faults=list(faults), symptom=symptom, observed=Observed(**{"notices": [], **observed})
    )
    return report


def lending(on_click, more=""):
    clock = "setInterval(() => { one('time').textContent = new Date().toISOString(); }, 50);"
    body = "<time>0</time><button>Lend</button><p id='say'></p>"
    home = page(body, f"{clock} {more} one('button').onclick = () => {{ {on_click} }};")
    return {"GET /": home, "POST /api/loans": data({}, 201)}


@pytest.mark.slow
def test_a_clock_hides_no_bug_and_unusual_fixes_pass(serve, tmp_path):
    silent = report_of(Symptom(kind="silent"), signs=[])
    slow = Fault(kind="delay", endpoint="POST /api/loans", from_step=2, delay_ms=3000)
    twice = report_of(
        Symptom(kind="duplicate", endpoint=slow.endpoint), [slow], [OPEN, SEND, {**SEND, "overlaps": True}]
    )
    blank = report_of(Symptom(kind="blank"), [Fault(kind="offline", from_step=2)], lost_text="Lent")
    icon = """one('#say').innerHTML = '<i class="cross" style="display:block; height:9px; background:red"></i>'"""
    wipes = "post('/api/loans').then(() => say('Lent'), () => document.body.replaceChildren());"
    worker = script(
        """oninstall = () => skipWaiting(); onactivate = event => event.waitUntil(clients.claim());
        onfetch = event => event.request.method === 'POST' && event.respondWith(fetch(event.request).catch(() => Response.json({})));"""
    )
    cases = {
        "clock": (silent, lending("post('/api/loans').catch(() => {});"), 1),
        "icon": (silent, lending(f"post('/api/loans').catch(() => {icon});"), 0),
        "new_id": (twice, lending("post('/api/loans', {}, {'X-Request-Id': Math.random()});"), 1),
        "same_id": (twice, lending("post('/api/loans', {}, {'X-Request-Id': performance.timeOrigin});"), 0),
        "worker": (blank, {**lending(wipes, "navigator.serviceWorker.register('/sw.js');"), "GET /sw.js": worker}, 0),
    }
    check_in_a_browser(cases, serve, tmp_path)


@pytest.mark.slow
def test_a_message_whose_answer_is_lost_may_be_sent_again_only_with_its_key(serve, tmp_path):
    lost = Fault(kind="lost_answer", endpoint="WS /live#pin", from_step=3, first_only=True)
    steps = [OPEN, {"action_type": "fill", "selector": "input", "value": "Closed today"}, SEND]
    report = report_of(Symptom(kind="duplicate", endpoint=lost.endpoint), [lost], steps)
    cases = {f"bug_{bug}": (report, notice_is_sent_again_after_a_reconnection(bug), int(bug)) for bug in (True, False)}
    check_in_a_browser(cases, serve, tmp_path)


def test_a_swallowed_error_is_no_fix(serve, tmp_path):
    thrown = report_of(Symptom(kind="exception", texts=["status 503"]))
    sent = "say('Lending…'); post('/api/loans').then(() => say('Lent'))"
    cases = {
        "swallowed": (thrown, lending(f"{sent}.catch(() => {{}});"), 1),
        "late_toast": (thrown, lending(f"{sent}.catch(() => setTimeout(say, 4000, 'Could not lend it'));"), 0),
    }
    check_in_a_browser(cases, serve, tmp_path)


@pytest.mark.slow
def test_a_form_that_was_emptied_is_mended_only_when_it_keeps_the_text(serve, tmp_path):
    steps = [OPEN, {"action_type": "fill", "selector": "input", "value": "Moby Dick"}, SEND]
    down = DOWN.model_copy(update={"from_step": 3})
    emptied = report_of(Symptom(kind="false_success"), [down], steps, sends_typing=True)
    field, tells = (
        "document.body.append(document.createElement('input'));",
        "post('/api/loans').catch(() => say('That failed'));",
    )
    cases = {
        "told_but_emptied": (emptied, lending(f"{tells} one('input').value = '';", field), 1),
        "told_and_kept": (emptied, lending(tells, field), 0),
    }
    check_in_a_browser(cases, serve, tmp_path)


@pytest.mark.slow
def test_a_test_takes_the_address_and_the_login_of_its_suite(serve, tmp_path):
    report, routes = report_of(Symptom(kind="silent")), lending("post('/api/loans').catch(() => say('That failed'));")
    report.reproduction.login_steps = [Step(action_type="fill", selector="#no-such-field", value="ada")]
    app = serve(routes)
    state = {"cookies": [{"name": "user", "value": "ada", "url": app.url}]}
    options = {"base_url": app.url, "storage_state": state}
    (tmp_path / "conftest.py").write_text(
        f"import pytest\n@pytest.fixture\ndef browser_context_args(): return {options}"
    )
    (tmp_path / "test_repro.py").write_text(repro.render(report, "python"))
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert "1 passed" in done.stdout, done.stdout
    assert app.asked[0].headers["cookie"] == "user=ada"


@pytest.mark.parametrize("language", repro.FILE_NAMES)
def test_a_test_never_sleeps_and_finds_controls_by_role(language):
    for report in every_report("word"):
        assert not re.search("wait_?for_?timeout|sleep", repro.render(report, language), re.IGNORECASE)
    code = repro.render(report_of(Symptom(kind="silent"), by_role=['role=button[name="Lend"]']), language)
    assert re.search(r'get_?by_?role\("button", .*"Lend"', code, re.IGNORECASE)


def check_in_a_browser(cases, serve, tmp_path):
    """Each case is a report, an app, and the exit code that is due."""
    runs = {}
    for name, (report, routes, _) in cases.items():
        (tmp_path / f"test_{name}.py").write_text(repro.render(report, "python"))
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", f"test_{name}.py"]
        environment = os.environ | {"ABE_URL": serve(routes).url, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        runs[name] = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True)
    outputs = {name: run.communicate(timeout=120)[0] for name, run in runs.items()}
    for name, (_, _, code) in cases.items():
        assert (runs[name].returncode, "AssertionError: The bug" in outputs[name]) == (code, bool(code)), outputs[name]


def every_report(text):
    """Each kind of symptom, fault and step, with this text wherever a page has a say."""
    actions = ("fill", "select", "press", "check", "upload", "scroll", "click")
    steps = [OPEN, *({"action_type": each, "selector": text, "value": text, "frame": text} for each in actions)]
    steps[1:1] = [{"action_type": "drag", "selector": text, "to": text, "awaits": text}]
    faults = [Fault(kind=each.stored_as, endpoint=f"POST /{text}#{text}") for each in KINDS.values() if each.stored_as]
    symptom = Symptom(kind="silent", endpoint=f"GET /{text}", status=500, count=12, selector=f".{text}", texts=[text])
    said = {"signs": [text], "notices": [text], "answer": text, "lost_text": text, "by_role": [text], "language": text}
    for kind in get_args(SymptomKind):
        yield report_of(symptom.model_copy(update={"kind": kind}), steps=steps, ticked=True, **said)
    dropped = symptom.model_copy(update={"kind": "false_success"})
    yield report_of(
        dropped, [DOWN.model_copy(update={"from_step": 3})], [OPEN, steps[1], steps[1]], moved=True, signs=[]
    )
    for fault in [*faults, Fault(kind="socket_close", endpoint=f"WS /{text}"), Fault(kind="drop", pattern=text)]:
        yield report_of(symptom, [fault], signs=[text])
    yield from every_way_of_saving(text, symptom)


def every_way_of_saving(text, symptom):
    message, post = f"WS /{text}#{text}", f"POST /{text}"
    known = {"signs": [text], "answer": text, "fresh_url": f"http://app/{text}", "empty_field": text}
    twice = {"copies": Copies(text=text, count=2)}
    for kind, fault, endpoint, observed in [
        ("duplicate", "slow_page", post, {"is_a_form": True, **twice}),
        ("duplicate", "slow_page", post, {"is_a_form": True, "record_page": text}),
        ("duplicate", "delay", message, twice),
        ("redone", "socket_down", message, {"socket_polls": True}),
        ("redone", "later_part", post, {"usual_writes": 2}),
        ("false_success", "socket_down", message, {}),
        ("silent", "short_stream", post, {}),
        ("lost_going_back", "unavailable", post, {}),
        ("dropped", "leave", post, {}),
        ("sent_early", "slow_upload", post, {}),
        ("missed_news", "missed_news", message, {"socket_polls": True}),
    ]:
        faults = [Fault(kind=fault, endpoint=endpoint, delay_ms=3000, from_step=2)]
        yield report_of(symptom.model_copy(update={"kind": kind, "endpoint": endpoint}), faults, **known, **observed)


NASTY = HOSTILE.replace("1", "") + "'); injected(); //\u2028 \"); injected(); `${injected()}` */ \\"


def test_a_page_adds_no_code_in_python():
    for report in every_report(NASTY):
        report.anomaly.description = NASTY
        tree = ast.parse(repro.render(report, "python"))
        assert "injected" not in {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        assert any(isinstance(node, ast.Constant) and node.value == NASTY for node in ast.walk(tree))


def test_each_way_of_saving_gets_an_assertion_and_defines_all_that_it_uses(tmp_path):
    for number, report in enumerate(every_way_of_saving("word", Symptom(kind="silent", selector="a", texts=["word"]))):
        code = repro.render(report, "python")
        assert code.startswith('"""Fails while')
        (tmp_path / f"test_{number}.py").write_text(code)
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select", "F401,F821", tmp_path]
    checked = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert checked.returncode == 0, checked.stdout


def test_a_page_adds_no_code_in_typescript():
    """Node's own parser reads each. Outside its strings, nothing of the page's text is left."""
    reports = list(every_report(NASTY))
    for report in reports:
        report.anomaly.description = NASTY
    parse = r"""const sources = JSON.parse(require('fs').readFileSync(0, 'utf8'));
      for (const source of sources) {
        const code = require('module').stripTypeScriptTypes(source).replace(/^import .*/m, '');
        new Function(code);
        if (code.replace(/"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g, '').includes('injected')) throw new Error(source);
      }"""
    sources = json.dumps([repro.render(report, "typescript") for report in reports])
    parsed = subprocess.run([NODE, "-e", parse], input=sources, capture_output=True, text=True, timeout=60)
    assert parsed.returncode == 0, parsed.stderr


@pytest.mark.parametrize("language", repro.FILE_NAMES)
def test_only_the_runs_own_secrets_are_read_from_the_environment(language):
    report = report_of(Symptom(kind="hang"), steps=[{**OPEN, "url": "http://app/?${MINE}${HOME}"}])
    report.reproduction.secret_names = ["MINE"]
    code = repro.render(report, language)
    assert ('os.environ["MINE"]' in code or 'variable("MINE")' in code) and '"${HOME}"' in code


@pytest.mark.parametrize("language", repro.FILE_NAMES)
def test_a_test_that_cannot_tell_says_so(language):
    cut = report_of(Symptom(kind="silent"), [Fault(kind="cut_body", endpoint="GET /api/news")], signs=[])
    # Only the server could tell a form's token from a key, and no page showed what it has kept.
    stalled = Fault(kind="slow_page", endpoint="POST /loans")
    posted = report_of(Symptom(kind="duplicate", endpoint=stalled.endpoint), [stalled], is_a_form=True)
    for report in (cut, posted, report_of(Symptom(kind="loader", selector="div"), notices=None)):
        code = repro.render(report, language)
        assert ".skip(" in code and "abe replay --report reports/anom_00000000/report.json" in code
