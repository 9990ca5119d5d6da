"""Small files that would be costly to read, and a signal while one is read."""

import json
import signal
import subprocess
import sys
import zipfile

import pytest

from abe.config.loading import load_settings, settings_from
from abe.imports import limits, with_imports
from abe.model.errors import UsageError
from tests.kit import ROOT

START = {"type": "context-options", "version": 9, "options": {}}


def call(method, number=0, **params):
    event = {"type": "before", "callId": str(number), "class": "Frame", "method": method, "startTime": 0}
    return json.dumps({**event, "params": params}) + "\n"


def read(folder, events, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(folder / "trace.zip", "w", method) as archive:
        archive.writestr("0.trace", json.dumps(START) + "\n" + events)
    return with_imports(settings_from({"url": "http://app", "journeys": {"trace": str(folder / "trace.zip")}}))


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        (lambda: "\n" * 5_000_000, "500,000 lines"),
        (lambda: call("click", selector="a", more=[[]] * 600_000), "1,000,000 values in one event"),
        (lambda: call("expect") * 20_001, "20,000 calls"),
        (lambda: call("expect", selector="a" * 2**20) * 11, "10 MB of selectors"),
        (lambda: " " * 33 * 2**20, "32 MB in one event"),
        (lambda: call("click").replace('"startTime": 0', '"startTime": ' + "9" * 400), "is damaged"),
    ],
)
def test_a_trace_past_a_limit_is_refused_with_that_limit(tmp_path, events, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, events())


def test_the_values_of_all_events_count_together(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "VALUES", limits.Limit(1000, "values"))
    with pytest.raises(UsageError, match="1,000 values"):
        read(tmp_path, call("expect", more=[0] * 100) * 10)


def test_a_zip_that_cannot_be_unpacked_bit_by_bit_is_refused(tmp_path):
    with pytest.raises(UsageError, match="packed again"):
        read(tmp_path, "", zipfile.ZIP_BZIP2)


def test_large_scripts_and_uploads_are_no_obstacle(tmp_path):
    large = "a" * 11 * 2**20
    upload = call("setInputFiles", 1, selector="#cover", payloads=[{"name": "a.png", "buffer": large}])
    (journey,) = read(tmp_path, call("evaluateExpression", expression=large) + upload).journeys
    assert [step.value for step in journey.steps] == ["a.png"]


def test_typing_without_end_ends_the_journey(tmp_path):
    settings = read(tmp_path, "".join(call("type", number, selector="#a", text="a" * 60_000) for number in range(2)))
    assert "so long an address, selector or text" in settings.warnings[0]
    assert [len(step.value) for step in settings.journeys[0].steps] == [60_000]


def test_a_recording_of_countless_values_is_refused(tmp_path):
    (tmp_path / "flow.json").write_text(json.dumps({"steps": [{"type": "click", "selectors": [0] * 300_000}]}))
    with pytest.raises(UsageError, match="200,000 values"):
        with_imports(settings_from({"url": "http://app", "journeys": {"recording": str(tmp_path / "flow.json")}}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"x-long: &long {'a' * 100_000}\nstartPaths: [{'*long, ' * 5000}]", "unfolds to more than 500,000 characters"),
        (f"x-long: &long\n  ? {'a' * 100_000}\n  : b\nx-more: [{'*long, ' * 9}]", "unfolds to more than"),
        (f"fields:\n  a: {'${LONG}' * 20_000}", "variables add to over 500,000 characters"),
        # A search from each start to the end would take minutes.
        (f"fields:\n  a: {'${{' * 85_000}}}\nseed: x", "seed must be a whole number"),
        (f"auth: {{storageState: {'a' * 5000}}}", "which is not a file"),
    ],
    ids=range(5),
)
def test_settings_that_multiply_are_refused(tmp_path, monkeypatch, text, cause):
    monkeypatch.setenv("LONG", "a" * 100_000)
    (tmp_path / "abe.yml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        load_settings(tmp_path / "abe.yml", {"url": "http://app"})


ENDLESS_READING = """
import os, sys, threading
import abe.cli, abe.imports

def read_trace(path):
    os.kill(os.getpid(), int(sys.argv[1]))
    threading.Event().wait()

abe.imports.read_trace = read_trace
abe.cli.main(["run", "http://127.0.0.1:9", "--trace", sys.argv[2], "--out", sys.argv[3]])
"""


@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_signal_ends_the_reading_of_a_trace(tmp_path, number, code):
    (tmp_path / "trace.zip").touch()
    command = [sys.executable, "-c", ENDLESS_READING, str(int(number)), tmp_path / "trace.zip", tmp_path]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stderr.count("\n")) == (code, 1)
    assert "cancelled" in ended.stderr
