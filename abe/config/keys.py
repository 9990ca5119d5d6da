"""Matches written keys to those of the model, in any spelling, and remembers the line of each."""

import difflib
import re
from collections.abc import Iterator, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from abe.config.problems import MOST_SHOWN, KeyPath, Problem, name_of
from abe.config.section import Section
from abe.config.settings import Settings
from abe.config.steps import WrittenStep
from abe.config.values import squash
from abe.config.yaml_file import Scalar
from abe.model.steps import Step


def _bare(annotation: Any) -> Any:
    """The type without `Annotated` and `| None`."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _bare(next(argument for argument in get_args(annotation) if argument is not NoneType))
    return WrittenStep if annotation is Step else annotation


def _is_section(shape: Any) -> bool:
    return isinstance(shape, type) and issubclass(shape, Section)


def _keys_of(section: type[Section]) -> dict[str, Any]:
    return {field.alias or name: _bare(field.annotation) for name, field in section.model_fields.items()}


def all_keys(section: type[Section] = Settings, parent: KeyPath = ()) -> Iterator[KeyPath]:
    for key, shape in _keys_of(section).items():
        yield (*parent, key)
        inner = _bare(get_args(shape)[0]) if get_origin(shape) is list else shape
        if _is_section(inner):
            yield from all_keys(inner, (*parent, key))


class KeyReader:
    """Rewrites one source of settings with camelCase keys, and without the keys that have no value."""

    def __init__(self, source: str) -> None:
        self.problems: list[Problem] = []
        self._source = source
        self._lines: dict[KeyPath, int] = {}

    def read(self, written: Mapping[str, object]) -> dict[str, Any]:
        # `$schema` is for editors, and `x-` keys hold YAML anchors.
        wanted = {key: value for key, value in written.items() if not key.startswith(("$schema", "x-"))}
        return self._read_section(wanted, Settings, ())

    def place(self, path: KeyPath) -> str:
        """The file and the line of this key, or else of the nearest one around it."""
        while path and path not in self._lines:
            path = path[:-1]
        return f"{self._source}, line {self._lines[path]}" if path else ""

    def _note(self, path: KeyPath, written: object) -> None:
        first = next(iter(written), None) if isinstance(written, Mapping) else written
        if isinstance(first, Scalar):
            self._lines[path] = first.line

    def _complain(self, path: KeyPath, message: str, key: str) -> None:
        self.problems.append(
            Problem(path, message, f"{self._source}, line {key.line}" if isinstance(key, Scalar) else "")
        )

    def _read(self, written: object, shape: Any, path: KeyPath) -> object:
        if get_origin(shape) is list and isinstance(written, list | tuple | Mapping):
            items = [written] if isinstance(written, Mapping) else written
            for index, item in enumerate(items):
                self._note((*path, index), item)
            item_shape = _bare(get_args(shape)[0])
            return [self._read(item, item_shape, (*path, index)) for index, item in enumerate(items)]
        if not isinstance(written, Mapping):
            return written
        if _is_section(shape):
            return self._read_section(written, shape, path)
        for key in written:
            self._note((*path, str(key)), key)
        return {str(key): value for key, value in written.items()}

    def _read_section(self, written: Mapping[str, object], section: type[Section], path: KeyPath) -> dict[str, Any]:
        shapes = _keys_of(section)
        spellings = {squash(key): key for key in shapes}
        content: dict[str, Any] = {}
        for spelling, value in written.items():
            key = spellings.get(squash(spelling))
            if key is None:
                # Looking for what was meant is slow, and the later problems are only counted.
                shown = len(self.problems) < MOST_SHOWN
                self._complain((), _unknown_key(spelling, value, path, spellings) if shown else "unknown key", spelling)
            elif key in content:
                self._complain((*path, key), "is set twice, in two spellings; keep one", spelling)
            elif value is not None:
                self._note((*path, key), spelling)
                content[key] = self._read(value, shapes[key], (*path, key))
        return content


def _unknown_key(spelling: str, value: object, path: KeyPath, spellings: dict[str, str]) -> str:
    where = f" under {name_of(path)}" if path else ""
    close = difflib.get_close_matches(squash(spelling[:100]), spellings, n=1)
    # `{password: a,b}` and `{password:ab}` turn a part of the password into a key, which must not be shown.
    if not re.fullmatch(r"[\w -]{1,40}", spelling) or (value is None and path and not close):
        return f"text{where} is not a key; put a space after each colon, and quotes around a value with a comma"
    homes = [key for key in all_keys() if squash(str(key[-1])) == squash(spelling)]
    if homes:
        home = name_of(min(homes, key=len)[:-1])
        advice = f"it belongs {f'under {home}' if home else 'at the top'}, so check the indentation"
    elif close:
        advice = f"did you mean {spellings[close[0]]}?"
    else:
        containing = [key for key in spellings if key in squash(spelling) or squash(spelling) in key]
        nearest = (containing or difflib.get_close_matches(squash(spelling), spellings, n=1, cutoff=0))[0]
        advice = f"the nearest is {spellings[nearest]}, and all are {', '.join(spellings.values())}"
    return f'unknown key "{spelling}"{where}; {advice}'
