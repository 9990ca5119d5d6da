"""Replaces `${NAME}` in a settings file with the environment's value, and notes which of those are secret."""

import os
import re
from collections.abc import Callable
from typing import Any, Literal

from abe.config.problems import KeyPath, Problem, name_of
from abe.config.yaml_file import MOST_CHARACTERS
from abe.model.token_looks import Says, has_id_shape, looks_random, what_name_says

# A workflow's expression ends where the next starts, or each start would be read to the end of the text.
_REFERENCE = re.compile(r"\$\$\{|\$\{(?:\s*([A-Za-z_]\w*)\s*(?::-([^}]*))?\}|(\{(?:(?!\$\{)[^}])*+\}\}))")
_HOST_AND_PATH = re.compile(r"((?:[^/?#]*//)?[^/?#]*)[^?#]*")
_SECRET_SECTIONS = ("auth", "journeys", "fields", "reset")
_ADDRESS_SECTIONS = ("url", "compareUrl", "startPaths")
_ADDRESS_KEYS = ("url", "loginUrl", "goto", "navigate")
_PUBLIC_KEYS = ("username", "storageState", "method", "name")
_SHORTEST_IN_A_QUERY = 8  # A shorter value, such as that of `?lang=`, would be found all over a page.
_Part = Literal["host", "path", "query"]


def _is_secret(path: KeyPath, part: _Part, name: str, value: str) -> bool:
    if path[0] == "fields" or path[:2] == ("auth", "headers"):
        return True
    if path[0] in _SECRET_SECTIONS and path[-1] not in _ADDRESS_KEYS:
        return path[-1] not in _PUBLIC_KEYS
    if path[0] in _SECRET_SECTIONS and part == "query":
        return True
    return path[0] in (*_SECRET_SECTIONS, *_ADDRESS_SECTIONS) and _is_secret_in_address(part, name, value)


def _is_secret_in_address(part: _Part, name: str, value: str) -> bool:
    """Hosts, and the pages and records that a path names, have to stay readable in reports."""
    says = what_name_says(name)
    if part == "host" or says is Says.ID:
        return False
    if part == "query":
        return says is not Says.NOTHING or len(value) >= _SHORTEST_IN_A_QUERY
    return says is Says.SECRET or (looks_random(value) and not has_id_shape(value) and "/" not in value)


class Variables:
    def __init__(self, place: Callable[[KeyPath], str]) -> None:
        self.secrets: dict[str, str] = {}
        self.problems: list[Problem] = []
        self._warnings: dict[str, str] = {}  # one for each variable
        self._place = place
        self._characters = 0

    @property
    def warnings(self) -> list[str]:
        return list(self._warnings.values())

    def expand(self, written: object, path: KeyPath = ()) -> Any:
        if isinstance(written, dict):
            return {key: self.expand(value, (*path, key)) for key, value in written.items()}
        if isinstance(written, list):
            return [self.expand(item, (*path, index)) for index, item in enumerate(written)]
        return self._expand_text(str(written), path) if isinstance(written, str) else written

    def _expand_text(self, text: str, path: KeyPath) -> str:
        address = next(_HOST_AND_PATH.finditer(text))

        def look_up(reference: re.Match[str]) -> str:
            at = reference.start()
            return self._look_up(
                reference, path, "host" if at < address.end(1) else "path" if at < address.end() else "query"
            )

        # No reference ends past the last brace, and searching there for an end takes quadratic time.
        closed, brace, rest = text.rpartition("}")
        return _REFERENCE.sub(look_up, closed + brace) + rest.replace("$${", "${")

    def _look_up(self, reference: re.Match[str], path: KeyPath, part: _Part) -> str:
        name, fallback, workflow_expression = reference.groups()
        if workflow_expression:
            self._complain(
                path, "holds ${{ }}, which only a workflow file understands; pass it in `env` and write ${NAME}"
            )
        if not name:
            return "${"
        value = os.environ.get(name)
        if not value and fallback is not None:
            return str(fallback)
        if value is None:
            self._complain(path, f"reads ${{{name}}}, which is not set; set that environment variable")
        elif not value:
            self._warnings.setdefault(name, f"{name_of(path)} reads ${{{name}}}, which is set but empty.")
        elif not self._has_room_for(value, path):
            return ""
        elif name not in self.secrets and _is_secret(path, part, name, value):
            self.secrets[name] = value
        return value or ""

    def _has_room_for(self, value: str, path: KeyPath) -> bool:
        had_room = self._characters <= MOST_CHARACTERS
        self._characters += len(value)
        if had_room and self._characters > MOST_CHARACTERS:
            self._complain(
                path, f"brings what variables add to over {MOST_CHARACTERS:,} characters; check their values"
            )
        return self._characters <= MOST_CHARACTERS

    def _complain(self, path: KeyPath, message: str) -> None:
        self.problems.append(Problem(path, message, self._place(path)))
