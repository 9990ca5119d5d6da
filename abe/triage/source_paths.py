"""Turns the name that a bundler gave a source into its path in the project."""

import os
import posixpath
import re
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

# webpack://NAME/, where the package's name may have a scope, and turbopack:///[project]/
_BUNDLER = re.compile(r"[a-z][\w-]*://(?:/?\[project\]|(?:@[^/]+/)?[^/]*)/")
_ON_DISK = re.compile(r"file:/*|/@fs/|/?(?=[A-Za-z]:/)|/")
_TURBOPACK_MODULE = re.compile(r'"\[project\](/[^"\n]{1,300}?) \[')
_LIBRARY = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|@vite|@id|@react-refresh)(?:/|$)"
    r"|^(?:webpack/(?:bootstrap|runtime|startup|universal|before-|after-)|\(webpack\)|\[(?:turbopack|next)\]|external )"
    r"|^vite/[\w-]+(?:\.js)?$|\x00"
)


def is_library(path: str) -> bool:
    """Also the code that a bundler or a development server adds."""
    return bool(_LIBRARY.search(path))


def served_path(url: str) -> str:
    return unquote(urlsplit(url).path)


class ProjectPaths:
    def __init__(self) -> None:
        self._roots: set[str] = set()  # of the project, on the machine that built it

    def learn_roots(self, script: str, sources: Sequence[str]) -> None:
        """The project is where its `node_modules` is. Turbopack also names each module by its path in the project."""
        paths = [path for path in map(_on_disk, map(_plain, sources)) if path]
        self._roots.update(path.partition("/node_modules/")[0] for path in paths if "/node_modules/" in path)
        if paths and (module := _TURBOPACK_MODULE.search(script)):
            self._roots.update(path.removesuffix(module[1]) for path in paths if path.endswith(module[1]))

    def path_of(self, source: str, script_url: str) -> str:
        name, script = _plain(source), served_path(script_url)
        if not _on_disk(name) and not _BUNDLER.match(name):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(script), name))
            # A development server keeps each file's place. A bundle is served from anywhere, which says nothing.
            if posixpath.splitext(beside)[0] == posixpath.splitext(script)[0] or "/node_modules/" in script:
                name = beside if beside.startswith("/@fs/") else _in_checkout(beside) or beside.lstrip("/")
        if path := _on_disk(name):
            return self._below_root(path)
        if prefix := _BUNDLER.match(name):
            name = name[prefix.end() :]
        return re.sub(r"^(?:\.{0,2}/)+", "", posixpath.normpath(name))

    def _below_root(self, path: str) -> str:
        if roots := [root for root in self._roots if path.startswith(root + "/")]:
            return path[len(min(roots, key=len)) + 1 :]
        # Failing all else, the usual name of the sources' folder.
        return _in_checkout(path) or path[max(path.rfind("/src/"), 0) + 1 :]


def _plain(source: str) -> str:
    return unquote(source.partition("?")[0]).replace("\\", "/")


def _on_disk(name: str) -> str | None:
    start = _ON_DISK.match(name)
    return posixpath.normpath("/" + name[start.end() :].lstrip("/")) if start else None


def _in_checkout(path: str) -> str | None:
    """The longest end of the path that is a file in the working folder. A bare name could be any file's."""
    parts = path.strip("/").split("/")[-30:]
    ends = ("/".join(parts[start:]) for start in range(len(parts) - 1))
    return next((end for end in ends if os.path.isfile(end)), None)  # noqa: PTH113 (never raises)
