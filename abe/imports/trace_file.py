"""Reads the calls out of a Playwright `trace.zip`, in memory. The format is Playwright's own, and it changes."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from abe.imports import limits
from abe.model.errors import UsageError

FORMATS = range(7, 11)
RELEASES = "1.45 to 1.66"
# All that a step is made from. The others, such as the arguments of a script, can be large.
_STEP_PARAMETERS = (
    "url", "method", "selector", "key", "type", "value", "text", "options", "payloads", "localPaths",
    "button", "modifiers", "clickCount", "trial", "state", "isNot", "source", "target", "position", "sourcePosition",
    "targetPosition",
)  # fmt: skip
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
        allowance = limits.Allowance(path)
        allowance.check(limits.FILE_BYTES, path.stat().st_size)
        with zipfile.ZipFile(path) as archive:
            return _Archive(archive, path, allowance).contexts()
    except OSError as error:
        raise UsageError(f"Cannot read the trace {path}: {error.strerror or 'it is damaged'}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise UsageError(f"{path} is not a whole zip file, as a Playwright trace is. Record it again.") from None


class _Archive:
    def __init__(self, archive: zipfile.ZipFile, path: Path, allowance: limits.Allowance) -> None:
        self._archive, self._path, self._allowance = archive, path, allowance

    def contexts(self) -> list[Context]:
        files = {each.filename: each for each in self._archive.infolist()}
        files = {name: each for name, each in files.items() if re.fullmatch(r"[^/]+\.(trace|network)", name)}
        names = sorted(name for name in files if name.endswith(".trace"))
        if not names:
            raise UsageError(
                f"{self._path} holds no Playwright trace. Name the trace.zip that a test run with `--trace on` left."
            )
        self._allowance.check(limits.CONTEXTS, len(names))
        self._allowance.check(limits.UNPACKED_BYTES, sum(each.file_size for each in files.values()))
        for packed in files.values():
            self._measure(packed)
        contexts = []
        for name in names:
            context = Context()
            for event, line in self._events(files[name]):
                # The runner's own file repeats the calls, in words for people.
                if name != "test.trace" or event["type"] == "context-options":
                    self._note(event, line, context)
            if context.calls:
                if not context.options:
                    raise ValueError("no options")
                if network := files.get(name.removesuffix("trace") + "network"):
                    context.first_request = self._first_request(network)
                contexts.append(context)
        return contexts

    def _measure(self, packed: zipfile.ZipInfo) -> None:
        """Counting is many times quicker than parsing, so a refusal comes at once."""
        # The other methods are unpacked in one piece, whatever size the zip states.
        if packed.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UsageError(f"{self._path} was packed again in another way. Name the zip that Playwright wrote.")
        with self._archive.open(packed) as file:
            while piece := file.read(2**20):
                self._allowance.use(limits.LINES, piece.count(b"\n"))
                self._allowance.use(limits.VALUES, limits.values_in(piece))

    def _events(self, packed: zipfile.ZipInfo) -> Iterator[tuple[Event, bytes]]:
        with self._archive.open(packed) as file:
            while line := file.readline(limits.EVENT_BYTES.amount + 1):
                self._allowance.check(limits.EVENT_BYTES, len(line))
                if len(line) > limits.EVENT_VALUES.amount:
                    self._allowance.check(limits.EVENT_VALUES, limits.values_in(line))
                if not line.isspace():
                    yield json.loads(line), line

    def _first_request(self, network: zipfile.ZipInfo) -> Event | None:
        exchanges = (event["snapshot"] for event, _ in self._events(network) if "snapshot" in event)
        first = min(exchanges, key=lambda each: each["startedDateTime"], default=None)
        return self._keep(first["request"], ("url", "cookies")) if first else None

    def _keep(self, whole: Event, keys: Iterable[str]) -> Event:
        kept = {key: whole[key] for key in keys if key in whole}
        self._allowance.use(limits.CALL_BYTES, len(json.dumps(kept)))
        return kept

    def _note(self, event: Event, line: bytes, context: Context) -> None:
        kind = event["type"]
        call = context.calls.get(event.get("snapshot", event).get("callId"))
        if kind == "context-options":
            _check_version(event, self._path)
            context.title = self._keep(event, ("title",)).get("title") or ""
            context.options = {"baseURL": "", **self._keep(event["options"], ("baseURL", "storageState"))}
        elif kind == "before":
            self._allowance.use(limits.CALLS)
            context.calls[event["callId"]] = self._call(event)
        elif kind == "after" and call:
            call.failed, call.took_ms = bool(event.get("error")), float(event["endTime"]) - call.started
        elif kind == "log" and call:
            attributes = event["message"].partition("resolved to <input")[2].partition(">")[0]
            call.on_password |= ' type="password"' in attributes
        elif kind == "frame-snapshot":
            snapshot = event["snapshot"]
            if b'"password"' in line:
                context.passwords.update(_passwords_in(snapshot["html"]))
            if call and snapshot.get("isMainFrame"):
                url = snapshot["frameUrl"]
                if not isinstance(url, str):
                    raise TypeError("no address")
                call.url_before, call.url_after = call.url_before or url, url

    def _call(self, event: Event) -> Call:
        owner, method = self._keep(event, ("class", "method")).values()
        params = event.get("params") or {}
        if payloads := params.get("payloads"):
            params["payloads"] = [{"name": payloads[0]["name"]}]  # without the file itself
        # Of any other call, the expression is a script.
        keys = (*_STEP_PARAMETERS, "expression") if method == "expect" else _STEP_PARAMETERS
        return Call(owner, method, self._keep(params, keys), float(event["startTime"]))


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
