"""The text of `abe-known.yml`. People edit it, so it is changed in place and never written anew."""

import difflib
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError, field_validator

from abe.config.yaml_file import fence_in
from abe.judge.about import ABOUT
from abe.model.anomalies import SEVERITIES, AnomalyType, Severity, is_worse
from abe.model.errors import UsageError
from abe.model.report import ID_PATTERN, Anomaly, Reproduction
from abe.report.escaping import encodable, one_line, shorten
from abe.report.reading import MEGABYTE, first_problem

_HEADER = """\
# Findings that ABE still reports, but that fail no build. `abe accept` adds to this file and keeps what you write.
# An entry needs only its id. `expires` (YYYY-MM-DD) is its last day. Delete an entry to let it fail builds again.
# `severity` is the worst that it covers.
"""
_SHAPE = "Under `known:`, write each finding as `- id: anom_1a2b3c4d`."
_NOTHING = ("", "~", "null", "Null", "NULL")
MOST_BYTES = 2 * MEGABYTE
MOST_ENTRIES = 5000
_MOST_VALUES = 250_000  # keys included
_MOST_DEPTH = 50
_LONGEST_ENTRY = 150_000
# libyaml is ten times as quick, but refuses a few things that people type, such as `{id: x, reason:}`.
_QUICK_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_QUICK_FROM_CHARACTERS = 64 * 1024
TRIM = "Delete the entries of fixed findings, or check `knownFile` in the settings."


def normalise_id(text: str) -> str:
    return "anom_" + text.strip().lower().removeprefix("anom_")


class KnownEntry(BaseModel):
    id: str
    type: AnomalyType | None = None
    severity: str | None = None  # People may have used this key for a scale of their own.
    description: str = ""
    reason: str | None = None
    expires: date | None = None
    reproduction: Reproduction | None = None

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires < datetime.now(UTC).date()

    @property
    def stated_severity(self) -> Severity | None:
        return next((each for each in SEVERITIES if each == self.severity), None)

    @property
    def worst_covered(self) -> Severity:
        if self.stated_severity:
            return self.stated_severity
        # A check is as grave as the settings say, so it has no usual severity to go by.
        if self.type in (None, "check_failed"):
            return "critical"
        symptom = self.reproduction.symptom if self.reproduction else None
        # The one symptom that is always graver than its type.
        return "high" if symptom and symptom.kind == "older_saved" else ABOUT[self.type].usual_severity

    def is_outgrown_by(self, anomaly: Anomaly) -> bool:
        return is_worse(anomaly.severity, self.worst_covered)

    @field_validator("severity", mode="before")
    @classmethod
    def _read_severity(cls, value: object) -> str:
        return unicodedata.normalize("NFKC", str(value)).strip(" .").lower()

    @field_validator("id")
    @classmethod
    def _read_id(cls, text: str) -> str:
        if not re.fullmatch(ID_PATTERN, normalise_id(text)):
            raise ValueError(f"{text!r} is not an id: copy one such as anom_1a2b3c4d from a report")
        return normalise_id(text)

    @field_validator("expires", mode="before")
    @classmethod
    def _read_date(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if value.strip().lower() == "never":
            return None
        # Only with the year first: 01/02/2030 is two different days.
        if parts := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]\d.*)?", value.strip()):
            return date(*map(int, parts.groups()))
        raise ValueError(f"write the date {value!r} as YYYY-MM-DD")


@dataclass
class KnownFile:
    path: Path
    text: str

    def entries(self) -> dict[str, KnownEntry]:
        return {entry.id: entry for entry, _ in self._read()}

    def add(self, entries: list[dict[str, Any]]) -> None:
        items = self._compose()
        if isinstance(items, yaml.SequenceNode) and items.flow_style:
            at = items.value[-1].end_mark.index if items.value else items.end_mark.index - 1
            self._splice(at, at, ", " * bool(items.value) + ", ".join(map(_flow, entries)))
            return
        column = items.start_mark.column if isinstance(items, yaml.SequenceNode) else 2
        lines = "".join(
            f"{' ' * column}{'  ' if at else '- '}{key}: {_flow(value)}\n"
            for entry in entries
            for at, (key, value) in enumerate(entry.items())
        )
        if items is None:
            start = re.sub(r"(?m)^\.\.\.\s*\Z", "", self.text).rstrip("\n") + "\n" if self.text.strip() else _HEADER
            self.text = f"{start}known:\n{lines}"
            return
        if isinstance(items, yaml.SequenceNode):
            at = self._after_indented_comments(self._end_of_line(_last_character(items)), column)
        else:
            self._splice(items.start_mark.index, items.end_mark.index, "")
            at = self._end_of_line(items.start_mark.index)
        self._splice(at, at, "\n" + lines.removesuffix("\n"))

    def set(self, key: str, values: Mapping[str, object]) -> None:
        """`values` is by id. The last entry is changed first, so that the others stay where they were read."""
        for entry, node in sorted(self._read(), key=lambda each: -each[1].start_mark.index) if values else ():
            if entry.id in values:
                self._set(node, entry.id, key, values[entry.id])

    def _set(self, node: yaml.Node, anomaly_id: str, key: str, value: object) -> None:
        if not isinstance(node, yaml.MappingNode):
            self._splice(node.start_mark.index, node.end_mark.index, _flow({"id": anomaly_id, key: value}))
            return
        fields = self._fields(node)
        if old := fields.get(key):
            start = old.start_mark.index
            end = start + len(self.text[start : old.end_mark.index].rstrip())
            self._splice(start, end, " " * (start == end) + _flow(value))
        elif node.flow_style:
            at = fields["id"].end_mark.index
            self._splice(at, at, f", {key}: {_flow(value)}")
        else:
            at = self._end_of_line(_last_character(fields["id"]))
            self._splice(at, at, f"\n{' ' * node.value[0][0].start_mark.column}{key}: {_flow(value)}")

    def _read(self) -> list[tuple[KnownEntry, yaml.Node]]:
        items = self._compose()
        found: dict[str, tuple[KnownEntry, yaml.Node]] = {}
        nodes = items.value if isinstance(items, yaml.SequenceNode) else ()
        if len(nodes) > MOST_ENTRIES:
            raise UsageError(f"{self.path} has more than {MOST_ENTRIES:,} entries. {TRIM}")
        for node in nodes:
            entry = self._entry(node)
            # Two branches may each have accepted it. The entry that covers more holds.
            if entry.id not in found or _reach(entry) > _reach(found[entry.id][0]):
                found[entry.id] = entry, node
        return list(found.values())

    def _compose(self) -> yaml.Node | None:
        """The node that holds the entries: a list, or the empty value of `known:`."""
        loader = _QUICK_LOADER if len(self.text) >= _QUICK_FROM_CHARACTERS else yaml.BaseLoader
        try:
            self._check_size(yaml.parse(self.text, loader))
            root: yaml.Node | None = yaml.compose(self.text, loader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            merging = re.search(r"(?m)^<{7} ", self.text)
            advice = "Finish the merge." if merging else "Indent with spaces, and quote a text that holds `: `."
            advice = f"{fence.capitalize()}." if (fence := fence_in(self.text)) else advice
            raise UsageError(f"{self.path}, line {line}: not valid YAML ({error.problem}). {advice}") from error
        except yaml.reader.ReaderError as error:
            line = self.text.partition(chr(error.character))[0].count("\n") + 1
            raise UsageError(
                f"{self.path}, line {line}: holds a control character. Save it as plain text in UTF-8."
            ) from error
        except (ValueError, OverflowError) as error:
            raise UsageError(f"{self.path} holds a broken escape. {_SHAPE}") from error
        if root is None or _is_empty(root):
            return None
        items = self._fields(root).get("known") if isinstance(root, yaml.MappingNode) else root
        if items is None or not (isinstance(items, yaml.SequenceNode) or _is_empty(items)):
            raise self._error(items or root, f"expected a list of findings. {_SHAPE}")
        return items

    def _check_size(self, events: Iterable[yaml.Event]) -> None:
        """An alias counts as all that it stands for."""
        values = 0
        sizes: dict[str | None, int] = {}  # by anchor
        opened: list[tuple[str | None, int]] = []
        for event in events:
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, values))
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = opened.pop()
                sizes[anchor] = values - before
            if isinstance(event, yaml.NodeEvent):
                values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if len(opened) > _MOST_DEPTH:
                raise UsageError(f"{self.path} is nested more than {_MOST_DEPTH} deep. {_SHAPE}")
            if values > _MOST_VALUES:
                raise UsageError(f"{self.path} holds more than {_MOST_VALUES:,} keys and values. {TRIM}")

    def _entry(self, node: yaml.Node) -> KnownEntry:
        fields = self._fields(node) if isinstance(node, yaml.MappingNode) else {"id": node}
        if node.end_mark.index - node.start_mark.index > _LONGEST_ENTRY:
            raise self._error(node, f"this entry is longer than {_LONGEST_ENTRY:,} characters. Keep only its id.")
        absent = KnownEntry.model_fields.keys() - fields.keys()
        for key in fields.keys() - KnownEntry.model_fields.keys():
            # Keys of people's own (owner, ticket) are welcome, but a misspelt `expires` would never expire.
            meant = difflib.get_close_matches(key, absent - {"severity"}, 1, 0.7)
            # Closer for this one, which `security` must not be taken for.
            if meant := meant or difflib.get_close_matches(key, absent & {"severity"}, 1, 0.85):
                raise self._error(fields[key], f"unknown key `{shorten(key, 40)}`. Did you mean `{meant[0]}`?")
        try:
            # BaseLoader reads every scalar as text, so `reason: no` and an id of digits stay what was typed.
            construct = yaml.BaseLoader("").construct_document
            return KnownEntry(**{key: construct(value) for key, value in fields.items() if not _is_empty(value)})
        except ValidationError as error:
            place = fields.get(str(error.errors()[0]["loc"][0]), node)
            problem = first_problem(error).replace("Value error, ", "")
            raise self._error(place, f"{problem}. Mend or delete the entry.") from error
        except (yaml.YAMLError, RecursionError) as error:
            raise self._error(node, f"cannot read this entry. {_SHAPE}") from error

    def _fields(self, node: yaml.MappingNode) -> dict[str, yaml.Node]:
        fields: dict[str, yaml.Node] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, f"a key must be a word. {_SHAPE}")
            if (name := key.value.strip().lower()) in fields:
                raise self._error(key, f"`{shorten(name, 40)}` is there twice. {_SHAPE}")
            fields[name] = value
        return fields

    def _error(self, node: yaml.Node, problem: str) -> UsageError:
        return UsageError(f"{self.path}, line {node.start_mark.line + 1}: {one_line(problem)}")

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]

    def _end_of_line(self, index: int) -> int:
        return (self.text + "\n").index("\n", index)

    def _after_indented_comments(self, index: int, column: int) -> int:
        """Comments that are indented under the last entry belong to it."""
        comments = re.match(rf"(?:\n {{{column + 1},}}#.*)*", self.text[index:])
        return index + (comments.end() if comments else 0)


def _reach(entry: KnownEntry) -> tuple[bool, int, date]:
    return not entry.expired, SEVERITIES.index(entry.worst_covered), entry.expires or date.max


def _is_empty(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NOTHING


def _last_character(node: yaml.Node) -> int:
    """A block's own end mark lies beyond the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index) - 1


class _OneLineDumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", encodable(text), None if text.isprintable() else '"')

    def ignore_aliases(self, data: object) -> bool:
        return True


_OneLineDumper.add_representer(str, _OneLineDumper.represent_text)


def _flow(value: object) -> str:
    """The value on one line, in a form that is valid both in a block and between brackets."""
    listed = yaml.dump(
        [value], Dumper=_OneLineDumper, default_flow_style=True, allow_unicode=True, sort_keys=False, width=sys.maxsize
    )
    return listed.strip()[1:-1]
