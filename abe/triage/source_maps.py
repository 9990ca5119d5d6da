"""Points stacks at the source, where the app serves source maps."""

import asyncio
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol
from urllib.parse import urljoin, urlsplit
from urllib.request import urlopen

from abe.model.endpoints import origin
from abe.model.patterns import matches
from abe.model.report import Evidence, SourceLocation
from abe.runtime.runtime import Runtime
from abe.triage.mappings import SourceMap
from abe.triage.source_paths import ProjectPaths, is_library, served_path

_PRINTED_FRAME = re.compile(r"^[ \t]+at .*?((https?://\S+):(\d{1,9}):(\d{1,9}))(?=\)|$)", re.MULTILINE)
_MAP_COMMENT = re.compile(r"""/[/*][#@] ?sourceMappingURL=([^\s"'`*\\]+)[ \t]*(?:\*/)?\s*$""", re.MULTILINE)
# Not a page with an inline script: asking for a page again can change something.
_SCRIPT = re.compile(r"\.(?:[mc]?[jt]sx?|vue|svelte|astro|mdx|coffee)$")
_BROKEN_MAP = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OSError)


class StackFrame(Protocol):
    """As the DevTools protocol gives it: counted from 0."""

    @property
    def url(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def column(self) -> int: ...


class Place(NamedTuple):
    source: SourceLocation | None  # None where no map tells
    own: bool  # the app's own code: no library, bundler runtime or third party


class _PrintedFrame(NamedTuple):
    url: str
    line: int
    column: int


class SourceMaps:
    """Keep one for a run: it fetches each script and each map once."""

    def __init__(self, runtime: Runtime, owns: Callable[[str], bool] = lambda _: False) -> None:
        """`owns` tells whether an address is the app's, besides the origins in the settings. It gets no credentials."""
        self._runtime, self._owns = runtime, owns
        self._named_origins = {runtime.address.origin, runtime.address.user_origin, *runtime.settings.app_origins}
        self._maps: dict[str, SourceMap | None] = {}  # by the address of a script, and of a map
        self._paths = ProjectPaths()
        self._turn = asyncio.Lock()

    async def places(self, stack: Sequence[StackFrame]) -> list[Place]:
        """One for each frame."""
        async with self._turn:
            # All maps first, since a library's may be the one that tells where the project's root is.
            for frame in stack:
                if frame.url not in self._maps:
                    self._maps[frame.url] = await self._map_of(frame.url)
            return [self._place(frame) for frame in stack]

    async def source_of(self, stack: Sequence[StackFrame]) -> SourceLocation | None:
        """The innermost line of the app's own code. Without a map, that is a line of the script as it is served."""
        places = zip(stack, await self.places(stack), strict=True)
        return next(
            filter(None, (place.source or self._as_served(frame) for frame, place in places if place.own)), None
        )

    async def rewrite(self, evidence: Evidence) -> None:
        """Points the stack of the first exception at the source, and sets `source`."""
        text = evidence.js_exceptions[0]
        printed = list(_PRINTED_FRAME.finditer(text))
        stack = [_PrintedFrame(found[2], int(found[3]) - 1, int(found[4]) - 1) for found in printed]
        sources = [place.source for place in await self.places(stack)]
        for found, source in reversed(list(zip(printed, sources, strict=True))):
            if source:
                text = f"{text[: found.start(1)]}{source.file}:{source.line}:{source.column}{text[found.end(1) :]}"
        evidence.js_exceptions[0] = text
        evidence.source = await self.source_of(stack) or next(filter(None, sources), evidence.source)

    async def script(self, url: str) -> str:
        return (await self._download(url))[0] if _SCRIPT.search(served_path(url)) else ""

    async def file(self, url: str) -> bytes | None:
        """Of the app's own, with the login."""
        return (await self._download(url))[0].encode() or None

    def _is_own(self, url: str) -> bool:
        return url.startswith(("http://", "https://")) and (origin(url) in self._named_origins or self._owns(url))

    def _place(self, frame: StackFrame) -> Place:
        if not self._is_own(frame.url):
            return Place(None, own=False)
        in_library = is_library(served_path(frame.url))
        if source_map := self._maps[frame.url]:
            with suppress(*_BROKEN_MAP):
                if (original := source_map.look_up(frame.line, frame.column)) is None:
                    return Place(None, own=False)  # The bundler wrote this part.
                file = self._paths.path_of(original.source, frame.url)
                source = SourceLocation(file=file, line=original.line + 1, column=original.column + 1, mapped=True)
                in_library = in_library or original.ignored or is_library(file)
                return Place(self._runtime.redactor.model(source), own=not in_library)
        return Place(None, own=not in_library)

    def _as_served(self, frame: StackFrame) -> SourceLocation | None:
        path = served_path(frame.url).lstrip("/")
        source = SourceLocation(file=path, line=frame.line + 1, column=frame.column + 1)
        return self._runtime.redactor.model(source) if _SCRIPT.search(path) else None

    async def _map_of(self, script_url: str) -> SourceMap | None:
        with suppress(*_BROKEN_MAP):
            if not _SCRIPT.search(served_path(script_url)):
                return None
            script, headers = await self._download(script_url)
            link = headers.get("sourcemap") or headers.get("x-sourcemap") or _MAP_COMMENT.findall(script)[-1]
            if link.startswith("data:"):
                with urlopen(link) as inline:
                    source_map = _parse(inline.read().decode())
            elif (url := urljoin(script_url, link)) in self._maps:
                return self._maps[url]
            else:
                source_map = self._maps[url] = _parse((await self._download(url))[0])
            self._paths.learn_roots(script, source_map.sources)
            return source_map
        return None

    async def _download(self, url: str) -> tuple[str, dict[str, str]]:
        runtime = self._runtime
        excluded = any(matches(glob, runtime.address.to_user(url)) for glob in runtime.settings.exclude.urls)
        if excluded or not self._is_own(url):
            return "", {}
        answer = await runtime.address.download(url, {"Accept": "*/*", **self._credentials(url)})
        return (answer.text, answer.headers) if answer else ("", {})

    def _credentials(self, url: str) -> dict[str, str]:
        if origin(url) not in self._named_origins:
            return {}
        host = "." + (urlsplit(self._runtime.address.to_browser(url)).hostname or "")
        cookies = "; ".join(
            f"{cookie['name']}={cookie['value']}"
            for cookie in self._runtime.driver.storage.state.get("cookies", [])
            if host.endswith("." + cookie.get("domain", host).lstrip("."))
        )
        return {**self._runtime.headers, **({"Cookie": cookies} if cookies else {})}


def _parse(text: str) -> SourceMap:
    # A map may start with a byte order mark, or with a line that keeps it from being run as a script.
    return SourceMap(json.loads(text[text.index("{") :]))
