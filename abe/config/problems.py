"""What is wrong with the settings, and where."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic_core import ErrorDetails

from abe.model.errors import UsageError

KeyPath = tuple[str | int, ...]
MOST_SHOWN = 10
_QUOTE = "put quotes around a value that starts with [, { or #, or holds a colon"
_WORDING = {
    "missing": "is missing",
    "int_parsing": "must be a whole number, with no separators or units",
    "int_from_float": "must be a whole number",
    "int_type": "must be a whole number",
    "int_parsing_size": "is too large",
    "float_parsing": "must be a number of seconds, as in 90 or 1.5",
    "float_type": "must be a number",
    "finite_number": "must be a number",
    "bool_parsing": "must be true or false",
    "bool_type": "must be true or false",
    "string_type": f"must be text; {_QUOTE}",
    "string_too_short": "is empty",
    "too_short": "is empty",
    "path_type": "must be the path of a file",
    "list_type": "must be a list, with a dash before each item",
    "dict_type": "must hold keys with values, each as key: value",
    "model_type": "must hold keys with values, each as key: value",
    "greater_than_equal": "must be {ge} or more",
    "less_than_equal": "must be {le} or less",
    "less_than": "must be less than {lt}",
    "value_error": "{error}",
}


def name_of(path: KeyPath) -> str:
    """`journeys[1].steps[3]`, counted from 1 as people do."""
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")


def explain(error: ErrorDetails) -> str:
    """Pydantic's complaint, as words that follow the key's name."""
    if error["type"] not in _WORDING:
        return f"is not valid: {error['msg']}"
    wording = _WORDING[error["type"]]
    for name, value in error.get("ctx", {}).items():
        wording = wording.replace(f"{{{name}}}", f"{value:g}" if isinstance(value, float) else str(value))
    return wording


@dataclass(frozen=True)
class Problem:
    path: KeyPath
    message: str  # follows the key's name
    place: str = ""  # the file and line

    def __str__(self) -> str:
        return (f"{self.place}: " if self.place else "") + f"{name_of(self.path)} {self.message}".strip() + "."


class SettingsError(UsageError):
    def __init__(self, problems: Sequence[Problem]) -> None:
        self.problems = problems
        lines = [str(problem).replace("?.", "?") for problem in problems[:MOST_SHOWN]]
        if len(problems) > MOST_SHOWN:
            lines.append(f"And {len(problems) - MOST_SHOWN} more.")
        super().__init__("\n".join(lines))
