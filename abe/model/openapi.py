"""The writes that an OpenAPI or Swagger file lists."""

import json
import re
from typing import NamedTuple

import yaml

from abe.model import call_words as words
from abe.model.errors import UsageError
from abe.model.saved_text import decode

MOST_BYTES = 10 * 2**20
_MOST_DEPTH = 100
_WRITING = ("post", "put", "patch", "delete")


class ListedWrite(NamedTuple):
    method: str
    path: str  # with a star for each parameter, and without the server's own path

    def __str__(self) -> str:
        return f"{self.method} {self.path}"

    def is_(self, endpoint: str) -> bool:
        """The server's own path, such as /api/v1, may stand before it."""
        method, _, path = endpoint.partition("#")[0].partition(" ")
        own, other = self.path.strip("/").split("/"), path.strip("/").split("/")
        pairs = zip(reversed(own), reversed(other), strict=False)
        return method == self.method and len(own) <= len(other) and all("*" in one or one == two for one, two in pairs)


def writes_in(content: bytes, name: str) -> list[ListedWrite]:
    if len(content) > MOST_BYTES:
        raise UsageError(f"openapi: {name} is over {MOST_BYTES // 2**20} MB. Give a file with fewer paths.")
    text = decode(content).lstrip("\ufeff")
    try:
        document = json.loads(text) if text.lstrip().startswith("{") else _from_yaml(text)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        cause = "it is nested too deep" if isinstance(error, RecursionError) else " ".join(str(error).split())[:200]
        raise UsageError(f"openapi: {name} is no valid JSON or YAML ({cause}). Mend it, or export it anew.") from None
    paths = document.get("paths") if isinstance(document, dict) else None
    if not isinstance(paths, dict):
        raise UsageError(f"openapi: {name} has no `paths`. Give the OpenAPI file itself, not the page that shows it.")
    listed = (
        ListedWrite(method.upper(), re.sub(r"\{[^{}]*\}", "*", str(path)))
        for path, operations in paths.items()
        if isinstance(operations, dict)
        for method in _WRITING
        if method in operations
    )
    return [each for each in sorted(set(listed)) if not _only_asks(each)]


def _from_yaml(text: str) -> object:
    """The depth is checked first, since the quick parser has no limit of its own."""
    depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MOST_DEPTH:
            raise RecursionError
    return yaml.load(text, yaml.CBaseLoader)


def _only_asks(listed: ListedWrite) -> bool:
    last = words.spaced(listed.path.rstrip("/").rpartition("/")[2])
    return listed.method == "POST" and bool(words.ASKS.match(last) or words.LOGS_IN.fullmatch(last))
