"""The writes that the app names, in its OpenAPI file and in its scripts. They steer the walk, and are never sent."""

import re
from collections.abc import Awaitable, Callable, Collection, Iterable
from pathlib import Path

from abe.explore.tasks import Task
from abe.model.errors import CannotRun, UsageError
from abe.model.openapi import MOST_BYTES, ListedWrite, writes_in
from abe.runtime.runtime import Runtime

Download = Callable[[str], Awaitable[bytes | None]]

_MOST_SCRIPTS = 12
_ADDRESS = r"""["'`](?:\$\{[\w.$]{1,40}\})?(?P<path>/[\w/.${}()-]{2,120})["'`?]"""
# Minifying keeps both the name of the method and the address.
_CALLS = (
    re.compile(rf"\.(?P<method>post|put|patch|delete)\({_ADDRESS}"),
    re.compile(rf"""\({_ADDRESS},\s*\{{[^{{}}]{{0,80}}method:\s*["'`](?P<method>POST|PUT|PATCH|DELETE)"""),
)


def writes_in_script(source: str) -> set[ListedWrite]:
    found = (each for call in _CALLS for each in call.finditer(source))
    return {ListedWrite(each["method"].upper(), re.sub(r"\$\{[^}]*\}", "*", each["path"])) for each in found}


def _subject(path: str) -> str:
    """The last word of it that names something, in the singular."""
    return "".join(re.findall(r"[^\W\d_]{3,}", path)[-1:]).casefold().removesuffix("s")


class NamedWrites:
    def __init__(self, download: Download) -> None:
        self._download = download
        self._listed: list[ListedWrite] = []
        self._unmet: set[ListedWrite] = set()
        self._wanted: set[str] = set()
        self._scripts: set[str] = set()
        self._met: set[str] = set()

    async def read_openapi(self, runtime: Runtime) -> None:
        if not (name := runtime.settings.openapi):
            return
        try:
            with Path(name).open("rb") as file:
                content: bytes | None = file.read(MOST_BYTES + 1)
        except OSError as error:
            if not (isinstance(error, FileNotFoundError) and name.startswith(("/", "http://", "https://"))):
                raise UsageError(
                    f"openapi: cannot read {name} ({error.strerror}). Check the path. One on the app starts with /."
                ) from None
            content = await self._download(runtime.url(name))
        if content is None:
            raise CannotRun(f"openapi: {name} is no file, and the app does not serve it. Correct it, or save the file.")
        self._listed = writes_in(content, name)
        self._want(self._listed)

    async def learn(self, scripts: Iterable[str], met: Collection[str]) -> None:
        """From the scripts that the pages have loaded, and the endpoints that they have called."""
        for url in [each for each in scripts if each not in self._scripts][: _MOST_SCRIPTS - len(self._scripts)]:
            self._scripts.add(url)
            self._want(writes_in_script((await self._download(url) or b"").decode(errors="replace")))
        if new := set(met) - self._met:
            self._met |= new
            self._unmet = {each for each in self._unmet if not any(map(each.is_, new))}
            self._want(())

    def _want(self, writes: Iterable[ListedWrite]) -> None:
        self._unmet.update(each for each in writes if not any(map(each.is_, self._met)))
        self._wanted = {_subject(each.path) for each in self._unmet} - {""}

    def is_wanted(self, task: Task) -> bool:
        return bool(self._wanted and (task.saves or task.is_link)) and _subject(task.kind) in self._wanted

    def unmet(self, met: Collection[str]) -> list[str]:
        """Of the OpenAPI file. A script may hold the calls of a library that the app never makes."""
        return [str(each) for each in self._listed if not any(map(each.is_, met))]
