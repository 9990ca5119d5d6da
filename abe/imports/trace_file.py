"""Reads the calls out of a Playwright `trace.zip`, in memory. The format is Playwright's own, and it changes."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from abe.model.errors import UsageError

FORMATS = range(7, 11)
RELEASES = "1.45 to 1.66"
MOST_BYTES = 1024 * 2**20
MOST_UNPACKED_BYTES = 200 * 2**20  # of the events alone: pictures and the page's files are never read
_MOST_LINE_BYTES = 32 * 2**20
Event = dict[str, Any]


@dataclass
class Call:
    owner: str  # Playwright's class
    method: str
    params: dict[str, Any]
    started: float
    took_ms: float = 0
    failed: bool = False
    url_before: str = ""
    url_after: str = ""
    on_password: bool = False


@dataclass
class Context:
    """One browser context of the test."""

    title: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    calls: dict[str, Call] = field(default_factory=dict)
    passwords: set[str] = field(default_factory=set)  # whatever a password field held
    first_request: Event | None = None


def read_contexts(path: Path) -> list[Context]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UsageError(f"{path} is too big for a trace (over {MOST_BYTES // 2**20} MB). Record a shorter test.")
        with zipfile.ZipFile(path) as archive:
            return _read_archive(archive, path)
    except OSError as error:
        raise UsageError(f"Cannot read the trace {path}: {error.strerror or 'it is damaged'}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise UsageError(f"{path} is not a whole zip file, as a Playwright trace is. Record it again.") from None


def _read_archive(archive: zipfile.ZipFile, path: Path) -> list[Context]:
    sizes = {each.filename: each.file_size for each in archive.infolist()}
    names = sorted(name for name in sizes if re.fullmatch(r"[^/]+\.trace", name))
    if not names:
        raise UsageError(
            f"{path} holds no Playwright trace. Name the trace.zip that a test run with `--trace on` left."
        )
    if sum(size for name, size in sizes.items() if name.endswith((".trace", ".network"))) > MOST_UNPACKED_BYTES:
        limit = MOST_UNPACKED_BYTES // 2**20
        raise UsageError(f"{path} is too big: its events unpack to over {limit} MB. Record a shorter test.")
    contexts = []
    for name in names:
        context = Context()
        for event in _events(archive, name, path):
            _note(event, context, path)
        # The runner's own file repeats the calls, in words for people.
        if name != "test.trace" and context.calls:
            if not context.options:
                raise ValueError("no options")
            if (network := name.removesuffix("trace") + "network") in sizes:
                requests = (event["snapshot"] for event in _events(archive, network, path) if "snapshot" in event)
                context.first_request = min(requests, key=lambda each: each["startedDateTime"], default=None)
            contexts.append(context)
    return contexts


def _events(archive: zipfile.ZipFile, name: str, path: Path) -> Iterator[Event]:
    with archive.open(name) as file:
        while line := file.readline(_MOST_LINE_BYTES):
            if len(line) == _MOST_LINE_BYTES:
                raise UsageError(f"{path} is too big: one event has over {_MOST_LINE_BYTES // 2**20} MB.")
            if line.strip():
                yield json.loads(line)


def _note(event: Event, context: Context, path: Path) -> None:
    kind = event["type"]
    call = context.calls.get(event.get("snapshot", event).get("callId"))
    if kind == "context-options":
        _check_version(event, path)
        context.title, context.options = event.get("title") or "", {"baseURL": "", **event["options"]}
    elif kind == "before":
        params = event.get("params") or {}
        context.calls[event["callId"]] = Call(event["class"], event["method"], params, event["startTime"])
    elif kind == "after" and call:
        call.failed, call.took_ms = bool(event.get("error")), event["endTime"] - call.started
    elif kind == "log" and call:
        call.on_password |= bool(re.search(r'resolved to <input[^>]* type="password"', event["message"]))
    elif kind == "frame-snapshot":
        snapshot = event["snapshot"]
        context.passwords.update(_passwords_in(snapshot["html"]))
        if call and snapshot.get("isMainFrame"):
            call.url_before, call.url_after = call.url_before or snapshot["frameUrl"], snapshot["frameUrl"]


def _check_version(event: Event, path: Path) -> None:
    version, release = event.get("version"), event.get("playwrightVersion")
    if version not in FORMATS:
        by = f"Playwright {str(release)[:20]}, in" if release else "a Playwright that writes"
        raise UsageError(
            f"{path} was recorded by {by} trace format {str(version)[:20]}. ABE reads formats {FORMATS[0]} to "
            f"{FORMATS[-1]} (Playwright {RELEASES}). Record it with one of those, or upgrade ABE."
        )


def _passwords_in(page: list[Any]) -> Iterator[str]:
    """A node is its tag, its attributes and its children."""
    nodes = [page]
    while nodes:
        node = nodes.pop()
        if node[:1] == ["INPUT"] and len(node) > 1 and node[1].get("type") == "password":
            yield node[1].get("__playwright_value_", "")
        nodes.extend(child for child in node[2:] if isinstance(child, list))
