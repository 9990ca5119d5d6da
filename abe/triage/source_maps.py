"""Points stacks at the source, where the app serves source maps."""

import base64
import json
import posixpath
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

from abe.model.endpoints import origin
from abe.model.report import Evidence, SourceLocation
from abe.runtime.runtime import Runtime
from abe.triage.findings import Findings

_FRAME = re.compile(r"(https?://[^\s()]+?):(\d+):(\d+)")
_MAP_COMMENT = re.compile(r"//[#@] sourceMappingURL=(\S+)\s*$", re.MULTILINE)
_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_MOST_FRAMES = 6


def _numbers(segment: str) -> list[int]:
    """Base64 VLQ: five bits a digit, lowest first, and the sign in the lowest bit."""
    numbers, value, shift = [], 0, 0
    for letter in segment:
        digit = _DIGITS.index(letter)
        value, shift = value | (digit & 31) << shift, shift + 5
        if not digit & 32:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return numbers


def look_up(source_map: dict[str, Any], line: int, column: int) -> SourceLocation | None:
    """Positions are counted from 1."""
    source, found = [0, 0, 0], None
    for number, segments in enumerate(source_map["mappings"].split(";", line)[:line], 1):
        generated = 0
        for segment in filter(None, segments.split(",")):
            step, *moves = _numbers(segment)
            generated += step
            if number == line and generated >= column:
                break
            if moves:
                source = [old + move for old, move in zip(source, moves, strict=False)]
                found = source if number == line else None
    if found is None:
        return None
    name = posixpath.join(source_map.get("sourceRoot") or "", source_map["sources"][found[0]])
    name = re.sub(r"^(\.{0,2}/)+", "", posixpath.normpath(re.sub(r"^\w[\w-]*://[^/]*/", "", name)))
    return SourceLocation(file=name, line=found[1] + 1, column=found[2] + 1, mapped=True)


class SourceMaps:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._maps: dict[str, dict[str, Any] | None] = {}

    async def apply_to(self, findings: Findings) -> None:
        for identifier, bundle in list(findings.bundles.items()):
            if findings.cases[identifier].finding.symptom.kind == "exception" and await self._apply(
                bundle.report.evidence
            ):
                findings.save(bundle)

    async def _apply(self, evidence: Evidence) -> bool:
        """Rewrites the first stack and sets `source`. Returns whether there was a stack."""
        frames = list(_FRAME.finditer(evidence.js_exceptions[0]))[:_MOST_FRAMES] if evidence.js_exceptions else []
        places = []
        for frame in (each for each in frames if origin(each[1]) == self._runtime.address.user_origin):
            line, column = int(frame[2]), int(frame[3])
            place = SourceLocation(file=urlsplit(frame[1]).path.lstrip("/"), line=line, column=column)
            with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                source_map = await self._map_of(frame[1])
                if mapped := source_map and look_up(source_map, line, column):
                    place = self._runtime.redactor.model(mapped)
                    stack = evidence.js_exceptions[0]
                    evidence.js_exceptions[0] = stack.replace(frame[0], f"{place.file}:{place.line}:{place.column}", 1)
            places.append(place)
        places = [place for place in places if place.mapped or re.search(r"\.[mc]?[jt]sx?$", place.file)]
        evidence.source = min(places, key=lambda place: "node_modules" in place.file, default=None)
        return bool(places)

    async def _map_of(self, script_url: str) -> dict[str, Any] | None:
        if script_url not in self._maps:
            self._maps[script_url] = None
            runtime = self._runtime
            cookies = "; ".join(
                f"{name}={value}" for name, value, cookie in runtime.driver.storage.named_values() if cookie
            )
            headers = {**runtime.headers, **({"Cookie": cookies} if cookies else {})}
            links = _MAP_COMMENT.findall(await runtime.address.download(script_url, headers) or "")
            if links and links[-1].startswith("data:"):
                self._maps[script_url] = json.loads(base64.b64decode(links[-1].partition(",")[2]))
            elif links and origin(url := urljoin(script_url, links[-1])) == runtime.address.user_origin:
                self._maps[script_url] = json.loads(await runtime.address.download(url, headers) or "")
        return self._maps[script_url]
