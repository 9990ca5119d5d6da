"""Replaces `${NAME}` in a settings file with the environment's value, and notes which of those are secret."""

import os
import re
from collections.abc import Callable
from typing import Any

from abe.config.problems import KeyPath, Problem, name_of

_REFERENCE = re.compile(r"\$\$\{|\$\{(?:\s*([A-Za-z_]\w*)\s*(?::-([^}]*))?\}|(\{[^}]*\}\}))")
_SECRET_SECTIONS = ("auth", "journeys", "fields", "reset")
_ADDRESS_KEYS = ("url", "loginUrl", "goto", "navigate")
_PUBLIC_KEYS = ("username", "storageState", "method", "name")


def _is_secret(path: KeyPath, text_before: str) -> bool:
    if path[0] == "fields" or path[:2] == ("auth", "headers"):
        return True
    if path[-1] in _ADDRESS_KEYS:
        # Hosts and paths have to stay readable in reports, but a query may carry a token.
        return path[0] in _SECRET_SECTIONS and "?" in text_before
    return path[0] in _SECRET_SECTIONS and path[-1] not in _PUBLIC_KEYS


class Variables:
    def __init__(self, place: Callable[[KeyPath], str]) -> None:
        self.secrets: dict[str, str] = {}
        self.problems: list[Problem] = []
        self.warnings: list[str] = []
        self._place = place

    def expand(self, written: object, path: KeyPath = ()) -> Any:
        if isinstance(written, dict):
            return {key: self.expand(value, (*path, key)) for key, value in written.items()}
        if isinstance(written, list):
            return [self.expand(item, (*path, index)) for index, item in enumerate(written)]
        if isinstance(written, str):
            # No reference ends past the last brace, and searching there for an end takes quadratic time.
            closed, brace, rest = str(written).rpartition("}")
            expanded = _REFERENCE.sub(lambda reference: self._look_up(reference, path), closed + brace)
            return expanded + rest.replace("$${", "${")
        return written

    def _look_up(self, reference: re.Match[str], path: KeyPath) -> str:
        name, fallback, workflow_expression = reference.groups()
        if workflow_expression:
            message = "holds ${{ }}, which only a workflow file understands; pass it in `env` and write ${NAME}"
            self.problems.append(Problem(path, message, self._place(path)))
        if not name:
            return "${"
        value = os.environ.get(name)
        if not value and fallback is not None:
            return str(fallback)
        if value is None:
            message = f"reads ${{{name}}}, which is not set; set that environment variable"
            self.problems.append(Problem(path, message, self._place(path)))
        elif not value:
            self.warnings.append(f"{name_of(path)} reads ${{{name}}}, which is set but empty.")
        elif _is_secret(path, reference.string[: reference.start()]):
            self.secrets[name] = value
        return value or ""
