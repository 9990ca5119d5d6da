"""The records that ABE has made, and whether a write goes to one of them."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

from abe.gate.addressing import ids_in, kind_of, subject_of
from abe.gate.scene import Scene
from abe.model.calls import MESSAGE, Call, is_a_record
from abe.model.made_up_values import words_in

_ID_KEYS = ("id", "_id", "uuid", "pk", "number", "slug", "key")
_ADDRESS_KEYS = ("location", "hx-redirect", "x-action-redirect", "redirect", "url")


@dataclass(eq=False)
class Record:
    kind: str
    scope: list[str]  # the parts of its path before its kind. Ids may be counted anew in each scope
    endpoint: str  # that made it
    words: list[str]  # the made-up ones that it was made from
    title: str
    ids: list[str] = field(default_factory=list)
    is_deleted: bool = False

    @property
    def name(self) -> str:
        return " ".join(
            filter(None, [f"“{self.title}”" if self.title else "", *(f"({each})" for each in self.ids[:1])])
        )

    def is_at(self, scope: list[str], kind: str, name: str) -> bool:
        """A comment is made under its issue, and may be changed without it."""
        is_named = name.casefold() in map(str.casefold, self.ids)
        return is_named and kind == self.kind and scope == self.scope[: len(scope)]


class Records:
    def __init__(self) -> None:
        self.all: list[Record] = []

    @property
    def _living(self) -> list[Record]:
        """The id of a deleted one may be given to somebody else's."""
        return [each for each in self.all if not each.is_deleted]

    def add(self, call: Call, endpoint: str, scene: Scene) -> Record:
        kind, typed = subject_of(call), [value for value in scene.typed if call.carries(value)]
        places = [number for number, each in enumerate(call.segments) if kind and kind in kind_of(each)]
        scope = call.segments[: places[-1]] if places else []
        # A word that an earlier record has may only refer to that.
        taken = {word for each in self.all for word in each.words}
        fresh = [word for word in words_in(*typed) if word not in taken]
        title = next((value for value in typed if set(words_in(value)) & set(fresh)), next(iter(typed), ""))
        record = Record(kind, scope, endpoint, fresh, " ".join(title.split())[:60])
        record.ids += [each for each in call.segments[-1:] if set(words_in(each)) & set(fresh)]
        self.all.append(record)
        return record

    def learn_from_answer(self, record: Record, call: Call, status: int, headers: Mapping[str, str], body: str) -> None:
        answer: Any = None
        with suppress(ValueError, RecursionError):
            answer = json.loads(body)
        sent = words_in(call.url, call.body)
        about = [each for each in _objects(answer) if _holds(each, sent)]
        if not about and isinstance(answer, dict) and (status == 201 or (sent and len(answer) <= 3)):
            about = [each for each in (answer, answer.get("data")) if isinstance(each, dict)]
        # What the request has named was there before, unless the page has made the id up itself.
        earlier = {each.casefold() for each in call.segments} | {name for _, name in ids_in(call)}
        for each in about[:1]:
            names = [str(each[key]) for key in _ID_KEYS if isinstance(each.get(key), str | int)]
            is_told_apart = status == 201 and _holds(each, sent)
            record.ids += [name for name in names if is_told_apart or name.casefold() not in earlier]
        stated = {**(answer if isinstance(answer, dict) else {}), **headers}
        # With no made-up word in it, the write may have found a record that was there.
        is_new = bool(sent) or status == 201
        for address in (stated[key] for key in _ADDRESS_KEYS if is_new and isinstance(stated.get(key), str)):
            with suppress(ValueError):
                self._learn_address(record, urljoin(call.url, address.partition(";")[0]), earlier)

    def learn_from_link(self, label: str, address: str) -> None:
        for record in (each for each in self._living if not each.ids and set(each.words) & set(words_in(label))):
            self._learn_address(record, address, set())

    def _learn_address(self, record: Record, address: str, earlier: set[str]) -> None:
        *scope, kind, name = ["", "", *Call("GET", re.sub(r"#!?/", "/", address)).segments]
        if kind_of(kind) == record.kind and is_a_record(name) and name.casefold() not in earlier:
            record.scope = list(filter(None, scope)) if not record.ids else record.scope
            record.ids += [name] * (name not in record.ids)

    def target_of(self, call: Call, scene: Scene) -> Record | None:
        """The record of ABE's that a write goes to, if it touches no other."""
        named = ids_in(call)
        own = [self._find([], kind, name) or self._find_in(call, kind, name) for kind, name in named]
        if record := self._in_path(call):
            is_alone = all(each or kind != record.kind for (kind, _), each in zip(named, own, strict=True))
            return record if is_alone else None
        has_other_in_path = call.method != MESSAGE and not call.control and any(map(is_a_record, call.segments))
        if own and all(own) and not has_other_in_path:
            return own[0]
        return self._in_row(call, scene) if len(named) + has_other_in_path == 1 else None

    def _find(self, scope: list[str], kind: str, name: str) -> Record | None:
        return next((each for each in self._living if not each.scope and each.is_at(scope, kind, name)), None)

    def _find_in(self, call: Call, kind: str, name: str) -> Record | None:
        """Where the id is in the body, the path still has to be that of the record's scope."""
        found = (each for each in self._living if each.is_at([], kind, name))
        return next((each for each in found if call.segments[: len(each.scope)] == each.scope), None)

    def _in_path(self, call: Call) -> Record | None:
        """The innermost. Whatever lies under a record of ABE's came after it."""
        found, segments = None, call.segments if call.method != MESSAGE else []
        for number, name in enumerate(segments):
            scope, kind = segments[: max(number - 1, 0)], kind_of(segments[number - 1]) if number else ""
            by_id = (each for each in self._living if each.is_at(scope, kind, name))
            is_under_another = not found and any(map(is_a_record, segments[:number]))
            by_word = (each for each in self._living if set(each.words) & set(words_in(name)) and not is_under_another)
            found = next(by_id, None) or next(by_word, None) or found
        return found

    def _in_row(self, call: Call, scene: Scene) -> Record | None:
        """Of a record whose id the app has never told, ABE knows the row by its words."""
        pressed = set(words_in(*(each.step.selector for each in scene.pressed)))
        nameless = (each for each in self._living if not each.ids and each.kind == subject_of(call))
        return next((each for each in nameless if pressed & set(each.words)), None)


def _objects(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list) and depth < 6:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _objects(inner, depth + 1)


def _holds(record: Mapping[str, Any], words: list[str]) -> bool:
    return any(word in value for value in record.values() if isinstance(value, str) for word in words)
