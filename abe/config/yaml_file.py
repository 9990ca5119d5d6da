"""Reads a YAML file however it was saved. Every scalar stays the text that was typed, and knows its line."""

import re
from pathlib import Path
from typing import Self

import yaml

from abe.model.errors import UsageError
from abe.model.saved_text import decode

MOST_BYTES = 256 * 1024
_MOST_DEPTH = 20
_MOST_VALUES = 10_000
MOST_CHARACTERS = 500_000
_STANDARD_TAG = "tag:yaml.org,2002:"


class Scalar(str):
    line: int

    def __new__(cls, text: str, line: int) -> Self:
        scalar = super().__new__(cls, text)
        scalar.line = line
        return scalar


class _TooMuch(Exception):
    pass


def _check_limits(values: int, depth: int) -> None:
    if depth > _MOST_DEPTH:
        raise _TooMuch(f"is nested more than {_MOST_DEPTH} deep")
    if values > _MOST_VALUES:
        raise _TooMuch(f"holds more than {_MOST_VALUES:,} values")


class _LimitedLoader(yaml.SafeLoader):
    """Stops at a limit, without reading the rest."""

    _values = _depth = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        is_key = isinstance(parent, yaml.MappingNode) and index is None
        self._values += not is_key
        _check_limits(self._values, self._depth)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node


def read_yaml(path: Path) -> dict[str, object]:
    text = _read_text(path)
    try:
        documents = [node for node in _compose(text) if node.tag != _STANDARD_TAG + "null"]
        if len(documents) > 1:
            raise UsageError(f"{path}, line {_line(documents[1])}: a second document starts here. Remove the `---`.")
        content = _Converter(path).convert(documents[0], 0) if documents else {}
    except yaml.MarkedYAMLError as error:
        raise UsageError(_explain(error, path, text)) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UsageError(f"{path}, line {line}: holds a control character. Save it as plain text in UTF-8.") from None
    except _TooMuch as error:
        raise UsageError(f"{path} {error}, which is too much for settings. Is it the right file?") from None
    except (ValueError, OverflowError):
        raise UsageError(f"{path} holds a broken escape between double quotes. Use single quotes.") from None
    if not isinstance(content, dict):
        raise UsageError(f"{path}, line {_line(documents[0])}: settings are `key: value` lines, as in `seed: 42`.")
    return content


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read the settings file {path}: {error.strerror}. Check the path.") from None
    if len(content) > MOST_BYTES:
        raise UsageError(f"{path} is too big to be settings (over {MOST_BYTES // 1024} KB). Is it the right file?")
    return re.sub(r"\r{0,2}\n|\r", "\n", decode(content)).lstrip("\ufeff").rstrip("\x1a\x00")


def with_plain_indentation(text: str) -> str:
    """Text pasted from a web page is indented with no-break spaces, which YAML would take for part of the key."""
    spacing = r"(?m)^[ \xa0]*(?:-[ \xa0]+)*(?:[\w-]+:[ \xa0]+)?"
    return re.sub(spacing, lambda found: found[0].replace("\xa0", " "), text) if "\xa0" in text else text


def fence_in(text: str) -> str | None:
    """What to do about the marks of a Markdown code block, if they were pasted with it."""
    return "remove the lines that start with ```" if re.match(r"\s*```", text) else None


def _compose(text: str) -> list[yaml.Node]:
    text = with_plain_indentation(text)
    try:
        return list(yaml.compose_all(text, _LimitedLoader))
    except yaml.MarkedYAMLError:
        if "\t" not in text:
            raise
        return list(yaml.compose_all(text.expandtabs(4), _LimitedLoader))


def _line(node: yaml.Node) -> int:
    return node.start_mark.line + 1


def _explain(error: yaml.MarkedYAMLError, path: Path, text: str) -> str:
    """Says where and why without quoting the file, because the broken line may hold a password."""
    problem, context = error.problem or "", error.context or ""
    unclosed = "quoted scalar" in context or "simple key" in context or "stream end" in problem
    mark = (error.context_mark if unclosed else None) or error.problem_mark
    number = mark.line + 1 if mark else 1
    line = "".join(text.split("\n")[number - 1 : number])
    if "alias" in problem + context:
        advice = 'a value that starts with * needs quotes. Quote it, as in "**/api/payment**"'
    elif "escape" in problem:
        advice = "a backslash is special between double quotes. Use single quotes"
    elif "quoted scalar" in context:
        advice = "a quote is not closed. Close it"
    elif "flow" in context and re.search(r"""(?<!["'])\$\{""", line):
        advice = 'between braces or brackets, a variable needs quotes. Quote it, as in "${NAME}"'
    elif "flow" in context:
        opened = error.context_mark.line + 1 if error.context_mark else number
        advice = f"the bracket or brace on line {opened} is not closed, or a comma is missing. Quote values with ? or ["
    elif "cannot start any token" in problem or re.search("anchor|tag|block scalar", context):
        advice = "a value starts with a character that is special in YAML. Put quotes around it"
    elif tab := re.search(r"(?m)^ *\t[ \t]*[^\s#]", text):
        tabbed = text.count("\n", 0, tab.start()) + 1
        advice = f"line {tabbed} is indented with a tab. Indent with spaces, and quote a value that holds a colon"
    else:
        advice = "check the indentation and the space after each colon, and quote a value that holds a colon or quote"
    return f"{path}, line {number}: not valid YAML: {fence_in(text) or advice}."


class _Converter:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._values = self._characters = 0

    def convert(self, node: yaml.Node, depth: int) -> object:
        # Counted here because aliases make a small file unfold into a huge or endless one.
        self._values += 1
        _check_limits(self._values, depth)
        if not node.tag.startswith(_STANDARD_TAG) or "python/" in node.tag:
            raise self._error(node, "a value that starts with ! needs quotes. Put quotes around it")
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._convert_mapping(node, depth)
        return None if node.tag == _STANDARD_TAG + "null" else self._scalar(node)

    def _convert_mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, object]:
        inherited: dict[str, object] = {}
        own: dict[str, object] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise self._error(key_node, "text that starts with [ or { needs quotes. Put quotes around it")
            key, value = self._scalar(key_node), self.convert(value_node, depth + 1)
            if key_node.tag == _STANDARD_TAG + "merge":
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise self._error(key_node, "<< needs the alias of a mapping")
                    inherited = source | inherited
            elif key in own:
                first = next(_line(other) for other, _ in node.value if self._scalar(other) == key)
                raise self._error(key_node, f"this key is already set on line {first}. Keep one of the two")
            else:
                own[key] = value
        return inherited | own

    def _scalar(self, node: yaml.Node) -> Scalar:
        text: str = node.value
        self._characters += len(text)
        if self._characters > MOST_CHARACTERS:
            raise _TooMuch(f"unfolds to more than {MOST_CHARACTERS:,} characters")
        # Word processors and chat programs curl the quotes.
        if isinstance(node, yaml.ScalarNode) and not node.style and re.fullmatch("[“„].*[”“]|‘.*’", text):
            text = text[1:-1]
        return Scalar(text, _line(node))

    def _error(self, node: yaml.Node, message: str) -> UsageError:
        return UsageError(f"{self._path}, line {_line(node)}: {message}.")
