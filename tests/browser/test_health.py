"""A run on an app that was not fit to be tested does not pass."""

import asyncio
import json
import threading

import psutil
import pytest

from abe.model.events import ActionExecuted
from abe.runtime import health
from tests.apps.catalogue import CASES, only
from tests.kit import Answer, data, explore, moved, page, script, types_of

DOOR = page('<form><input name="who"><input name="word" type="password"><button>Enter</button></form>')


def turning(routes, is_turned, answer):
    return {key: lambda asked, usual=usual: answer(asked) if is_turned() else usual for key, usual in routes.items()}


def during(name, flag):
    """A listener that raises the flag at the first step of a pass."""
    return [lambda event: isinstance(event, ActionExecuted) and event.pass_ == name and flag.set()]


def buggy():
    return CASES["gateway_html_parsed_as_json"].build(True)


@pytest.mark.parametrize("name", ["baseline", "confirm"])
def test_429_to_everything_is_exit_3(name, serve, tmp_path):
    turned = threading.Event()
    app = serve(turning(buggy(), turned.is_set, lambda _: Answer("Slow down", 429, headers={"Retry-After": "3600"})))
    summary = explore(app, tmp_path, during(name, turned), **only("503")).summary
    assert (summary.exit_code, "429" in summary.problem) == (3, True)


@pytest.mark.slow
def test_a_retry_after_is_waited_out(serve, tmp_path):
    refusals = iter([False, False, True])
    app = serve(
        turning(buggy(), lambda: next(refusals, False), lambda _: Answer("", 429, headers={"Retry-After": "1"}))
    )
    assert types_of(explore(app, tmp_path, **only("503"))) == ["external_service_crash"]


@pytest.mark.slow
def test_an_app_that_takes_connections_and_stops_answering_is_exit_3(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(health, "_SILENCE_SECONDS", 1)
    monkeypatch.setattr(health, "_ANSWER_SECONDS", 2)
    turned, released = threading.Event(), threading.Event()
    app = serve(turning(buggy(), turned.is_set, lambda _: released.wait(100) and Answer()))
    summary = explore(app, tmp_path, during("confirm", turned), **only("503")).summary
    released.set()
    assert (summary.exit_code, "stopped answering" in summary.problem) == (3, True)


@pytest.mark.parametrize(("by", "is_over_at_once"), [("storageState", True), ("headers", True), ("headers", False)])
def test_a_login_that_has_expired_is_exit_3(by, is_over_at_once, serve, tmp_path):
    turned = threading.Event()
    (tmp_path / "state.json").write_text(json.dumps({"cookies": [], "origins": []}))
    auth = (
        {"storageState": str(tmp_path / "state.json")}
        if by == "storageState"
        else {"headers": {"X-Key": "shelf-key-20481"}}
    )
    refusal = moved("/enter") if by == "storageState" else data("Who are you?", 401)
    app = serve({"GET /enter": DOOR, **turning(buggy(), lambda: is_over_at_once or turned.is_set(), lambda _: refusal)})
    summary = explore(app, tmp_path, during("confirm", turned), auth=auth, **only("503")).summary
    assert (summary.exit_code, "expired" in summary.problem) == (3, True)


@pytest.mark.slow
def test_a_killed_driver_costs_no_finding(serve, tmp_path):
    killed = []

    def kill(event):
        if isinstance(event, ActionExecuted) and not killed:
            killed.extend(each for each in psutil.Process().children() if "run-driver" in each.cmdline())
            max(killed, key=psutil.Process.create_time).kill()  # An older one is the shared driver.

    assert types_of(explore(serve(buggy()), tmp_path, [kill], asyncio.run, **only("503"))) == ["external_service_crash"]


def test_an_empty_root_element_is_exit_3(serve, tmp_path):
    summary = explore(serve({"GET /": page('<div id="root"></div>')}), tmp_path).summary
    assert (summary.exit_code, "stayed empty" in summary.problem) == (3, True)


def test_an_app_that_starts_after_work_that_no_timer_or_request_shows_is_waited_for(serve, tmp_path):
    source = """crypto.subtle.importKey('raw', new Uint8Array(8), 'PBKDF2', false, ['deriveBits'])
      .then(key => crypto.subtle.deriveBits({name: 'PBKDF2', hash: 'SHA-512', salt: new Uint8Array(8), iterations: 5e5}, key, 256))
      .then(() => get('/api/seats')).catch(() => 'That failed.').then(text => { one('#root').textContent = text; });"""
    app = serve({
        "GET /": page('<div id="root"></div><script defer src="/app.js"></script>'),
        "GET /app.js": script(source),
        "GET /api/seats": data("9 seats"),
    })  # fmt: skip
    summary = explore(app, tmp_path, **only("503")).summary
    assert (summary.exit_code, summary.coverage_line) == (0, "Judged 0 of 0 writes and 1 of 1 read.")


def test_nothing_is_handled_on_a_page_that_is_empty_without_the_fault_too(serve, tmp_path):
    app = serve({"GET /": page("", "get('/api/seats').catch(() => {})"), "GET /api/seats": data("9 seats")})
    assert [each.reason for each in explore(app, tmp_path, **only("503")).summary.experiments] == ["unclear"]


def test_one_form_with_a_quota_of_its_own_ends_no_run(serve, tmp_path):
    spent = Answer("Not so often", 429, headers={"Retry-After": "3600"})
    app = serve({"GET /": page('<form method="post"><button>Remind me</button></form>'), "POST /": spent})
    assert (explore(app, tmp_path, writes="all").summary.exit_code, "POST /" in app.calls) == (0, True)
