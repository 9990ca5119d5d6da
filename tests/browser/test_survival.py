"""Whatever happens, a run ends with a clear message, whole files and no process left."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from abe.model.events import ActionExecuted, AnomalyDetected, PhaseStarted
from abe.report.reading import read_report
from tests.kit import Answer, abe, events_in, explore, page, types_of

BROKEN = '<button onclick="shelf.open()">Open</button>'
MANY = page(BROKEN + "".join(f"<button>{name}</button>" for name in "abcdefgh"))


def assert_whole(out, findings):
    assert events_in(out)[-1]["event"] == "session_end"
    assert len([read_report(path) for path in out.glob("reports/anom_*/report.json")]) == findings
    assert len(json.loads((out / "reports" / "summary.json").read_text())["anomalies"]) == findings
    assert not list((out / "reports").glob(".*"))


def browsers(process):
    return [child for child in process.children(recursive=True) if "chrom" in child.name()]


def test_goes_on_after_the_browser_is_killed(serve, tmp_path):
    killed = []

    def kill(event):
        if isinstance(event, ActionExecuted) and event.pass_ == "baseline" and event.selector and not killed:
            killed.extend(browsers(psutil.Process()))
            for process in killed:
                process.kill()

    result = explore(serve({"GET /": MANY}), tmp_path, [kill])
    assert killed
    assert types_of(result) == ["js_exception"]
    assert result.summary.stop_reason == "nothing new was left to try"
    assert_whole(tmp_path, 1)


def test_stops_when_the_app_dies_and_keeps_the_reports(serve, tmp_path):
    app = serve(
        {"GET /": page(BROKEN + "<button onclick=\"fetch('/a').catch(() => {})\">Ask</button>"), "GET /a": Answer()}
    )
    stop = [lambda event: isinstance(event, PhaseStarted) and event.phase == "chaos" and app.stop()]
    summary = explore(app, tmp_path, stop, networkChaos={"enabled": True, "faults": "503"}).summary
    assert summary.exit_code == 3
    assert "stopped answering" in summary.problem
    assert_whole(tmp_path, 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_a_signal_ends_the_run_even_in_a_frozen_page(number, serve, tmp_path):
    frozen = threading.Event()
    freeze = "const r = new XMLHttpRequest(); r.open('GET', '/frozen', false); r.send(); for (;;);"
    home = page(f'<button onclick="{freeze}">Go</button>', "shelf.open()")
    app = serve({"GET /": home, "GET /frozen": lambda _: frozen.set() or Answer()})
    run = subprocess.Popen(
        [sys.executable, "-m", "abe", "run", app.url], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    )
    assert frozen.wait(120)
    children = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(number)
    errors = run.communicate(timeout=60)[1]
    assert (run.returncode, errors.strip()) == (
        128 + number,
        "Error: The run was cancelled. The reports written so far are kept.",
    )
    assert_whole(tmp_path, 1)
    assert [each for each in psutil.wait_procs(children, timeout=5)[1] if each.status() != psutil.STATUS_ZOMBIE] == []


def test_full_disk_leaves_no_half_report(serve, tmp_path, monkeypatch):
    write_bytes = Path.write_bytes

    def fill_up(path, content):
        write_bytes(path, content[:10])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    listener = [lambda event: isinstance(event, AnomalyDetected) and monkeypatch.setattr(Path, "write_bytes", fill_up)]
    app = serve({"GET /": page(BROKEN + '<button onclick="desk.close()">Close</button>')})
    summary = explore(app, tmp_path, listener).summary
    assert (summary.exit_code, "disk" in summary.problem) == (3, True)
    assert len([read_report(path / "report.json") for path in (tmp_path / "reports").iterdir()]) == 1
    assert events_in(tmp_path)[-1]["event"] == "session_end"


@pytest.mark.slow
def test_floods_are_cut_and_slow_is_not_hung(serve, tmp_path):
    home = page(
        """<button onclick="for (let n = 0; n < 2e4; n++) console.log(n), console.error('flood')">Flood</button>
        <button onclick="fetch('/endless').then(r => r.body.pipeTo(new WritableStream())).catch(() => {})">Stream</button>
        <button onclick="for (const end = Date.now() + 3000; Date.now() < end;);">Think</button><a href="/huge">Huge</a>"""
    )
    ticks = threading.Event()

    def endless(_):
        return Answer(b"x" * 60_000 for _ in iter(lambda: ticks.wait(0.02), True))

    app = serve({"GET /": home, "GET /huge": page("<i>x</i> " * 35_000), "GET /endless": endless})
    result = explore(app, tmp_path)
    ticks.set()
    assert types_of(result) == ["console_error"]
    assert {"GET /huge", "GET /endless"} <= app.calls
    assert "/huge is too large" in result.summary.warnings[0]


@pytest.mark.slow
def test_a_page_that_never_loads_ends_with_the_budget(serve, tmp_path):
    release = threading.Event()
    app = serve({"GET /": page('<a href="/never">Never</a>'), "GET /never": lambda _: release.wait(200) and Answer()})
    summary = explore(app, tmp_path, maxSeconds=10).summary
    release.set()
    assert (summary.exit_code, summary.stop_reason) == (
        0,
        "the rest of maxSeconds was needed to test what it had found",
    )


def test_nothing_explored_and_faults_that_hit_nothing_are_not_clean(serve, tmp_path):
    assert "answered 404" in explore(serve({}), tmp_path).summary.problem
    app = serve({"GET /": page("<p>Hello</p>", "fetch('/api/me')")})
    warnings = explore(app, tmp_path, networkChaos={"enabled": True, "blockedEndpoints": ["/pay"]}).summary.warnings
    assert "matched no request. Endpoints seen: GET /api/me" in warnings[0]
    assert "hit no request" in warnings[1]


def test_no_app_and_no_browser_are_exit_3(serve, tmp_path):
    app = serve({"GET /": page("Hello")})
    no_browser = abe("run", app.url, cwd=tmp_path, ABE_BROWSER="/no/such/browser")
    assert (no_browser.returncode, "playwright install" in no_browser.stderr) == (3, True)
    app.stop()
    no_app = abe("run", app.url, "--max-seconds", 2, cwd=tmp_path)
    assert (no_app.returncode, app.url in no_app.stderr) == (3, True)
    assert not (tmp_path / "reports").exists()
