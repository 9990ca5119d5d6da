"""What a request or a socket's message asks the server to do, wherever its framework puts that."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit

from abe.model import call_words as words
from abe.model.endpoints import API_PREFIX, VERB_KEYS, endpoint_name, fold_path
from abe.model.made_up_values import without_words, words_in
from abe.model.messages import data_of, is_of_phoenix
from abe.model.operations import Operation, operations

MESSAGE = "WS"  # as the method of a socket's message
_MOST_FIELDS = 2000
_LONGEST_NAME = 60
_LONGEST_VERB_IN_A_PATH = 24  # A longer part is the name of something.
_PART = re.compile(r'(?i)content-disposition: form-data; name="(?:\d+_)?([^"]*)"[^\r\n]*(?:\r\n[^\r\n]+)*\r\n\r\n(.*)')
_MESSAGE_KEYS = (*VERB_KEYS, "type", "event", "msg", "method", "command", "target", "service")
_ONLY_CALLS = words.any_word("call|invoke|command|rpc")  # so that another name says what
_TWO_IN_ONE = words.any_word("and|or|then")  # as in `findOrCreate`


@dataclass(frozen=True)
class Call:
    sent_method: str
    url: str
    body: str = ""
    control: str = ""  # the name of a server action, which has none of its own

    @cached_property
    def method(self) -> str:
        """As the server takes it."""
        stated = next((value.upper() for key, value in self.top_fields if key == "_method"), "")
        return stated if stated in ("PUT", "PATCH", "DELETE") else self.sent_method

    @cached_property
    def segments(self) -> list[str]:
        """Of its path, without `api` and the like."""
        parts = (unquote(part) for part in urlsplit(self.url).path.split("/"))
        return [part for part in parts if part and not API_PREFIX.fullmatch(part)]

    @cached_property
    def data(self) -> Any:
        """Its body, if that is JSON."""
        if self.sent_method == MESSAGE:
            return data_of(self.body)
        with suppress(ValueError, RecursionError):
            return json.loads(self.body)
        return None

    @cached_property
    def top_fields(self) -> list[tuple[str, str]]:
        """Of its query, its form, or the top of its JSON."""
        pairs = [] if self.sent_method == MESSAGE else parse_qsl(urlsplit(self.url).query)
        if isinstance(self.data, dict):
            return pairs + [(key, str(value)) for key, value in self.data.items() if isinstance(value, str | int)]
        if self.body.startswith("--"):
            return pairs + [(key, value.rstrip("\r")) for key, value in _PART.findall(self.body)]
        return pairs if self.data is not None else pairs + parse_qsl(self.body)

    @cached_property
    def fields(self) -> list[tuple[str, str]]:
        """At any depth. Each member of a list has that list's key."""
        return list(dict.fromkeys([*self.top_fields, *islice(_scalars(self.data, ""), _MOST_FIELDS)]))

    @cached_property
    def operations(self) -> list[Operation]:
        # Over a socket, a GraphQL operation is the payload of a message.
        payload = self.data.get("payload") if self.sent_method == MESSAGE and isinstance(self.data, dict) else None
        is_wrapped = isinstance(payload, dict) and "query" in payload
        return operations(self.url, json.dumps(payload) if is_wrapped else self.body, self.sent_method)

    @cached_property
    def declares_write(self) -> bool | None:
        """What its protocol says, if that says anything."""
        stated = {each.writes for each in self.operations}
        return True if True in stated else False if stated == {False} else None

    @cached_property
    def stated_names(self) -> list[str]:
        """What it calls, other than by its path. A batch calls several things."""
        query, keys = urlsplit(self.url).query, _MESSAGE_KEYS if self.sent_method == MESSAGE else VERB_KEYS
        names = [self.control, *(name for each in self.operations for name in (*each.fields, each.name))]
        names += re.findall(r"(?:^|&)/(\w+)(?=&|=|$)", unquote(query))  # SvelteKit
        names += [value for key, value in self.top_fields if key in keys]
        names += [*_component_calls(self.data), *(_event_names(self.data) if self.sent_method == MESSAGE else ())]
        return [name for name in names if name and len(name) <= _LONGEST_NAME]

    @property
    def endpoint_of_a_message(self) -> str:
        """`WS /path#operation`."""
        names = dict.fromkeys([*(each.name for each in self.operations), *self.stated_names])
        plain = [re.sub(r"\b\d+\b", "*", name) for name in names if re.fullmatch(r"[^\W\d][\w ./:-]*", name)]
        plain = [name for name in plain if not words_in(name)]
        name = ".".join(plain[: 2 if plain and _ONLY_CALLS.search(words.spaced(plain[0])) else 1])
        return endpoint_name(MESSAGE, self.url) + f"#{name}" * bool(name)

    @cached_property
    def path_names(self) -> list[str]:
        """The end of its path, unless that is a record. tRPC lists a whole batch there."""
        last = self.segments[-1] if self.segments and self.sent_method != MESSAGE else ""
        is_a_procedure = re.fullmatch(r"\w+(\.\w+)+(,\w+(\.\w+)*)*|\w+(,[\w.]+)+", last)
        if is_a_procedure and "*" not in fold_path(last.partition(",")[0]):
            return [re.sub(r"\.(json|php|aspx?|html?|do)$", "", name) for name in last.split(",")]
        is_a_word = last and len(last) <= _LONGEST_VERB_IN_A_PATH and not is_a_record(last)
        return [last] if is_a_word else []

    @cached_property
    def names(self) -> list[str]:
        """All that it is called, in words."""
        return [words.spaced(name).lower() for name in (*self.stated_names, *self.path_names)]

    @cached_property
    def verbs(self) -> list[str]:
        """In `list.archive`, the first part only says to what."""
        names = self.stated_names or self.path_names
        return [words.spaced(re.split(r"[./:]", name)[-1]).lower() for name in names]

    def says(self, wanted: re.Pattern[str]) -> bool:
        return any(map(wanted.search, self.names))

    @property
    def is_named_like_a_read(self) -> bool:
        return bool(self.verbs) and not self.control and all(map(_asks, self.verbs))

    @property
    def logs_in(self) -> bool:
        is_named = bool(self.verbs) and all(map(words.LOGS_IN.fullmatch, self.verbs))
        return self.method in ("POST", MESSAGE) and (is_named or "grant_type" in dict(self.top_fields))

    @property
    def says_preview(self) -> bool:
        """A form may post to the address that saves it, to be shown how it would look."""
        stated = (value.lower() for key, value in self.top_fields if re.match(r"preview(_|$)", key))
        return any(value in ("1", "true", "preview") for value in stated)

    @property
    def deletes(self) -> bool:
        return self.method == "DELETE" or self.says(words.DELETES)

    def carries(self, value: str) -> bool:
        wanted, sent = value[:40], f"{self.url} {self.body}"
        return wanted in sent or wanted in unquote_plus(sent) or json.dumps(wanted)[1:-1] in sent


def is_a_record(segment: str) -> bool:
    """Whether a part of a path looks like an id, or holds one of ABE's words."""
    is_a_code = bool(re.fullmatch(r"[A-Z\d]{5,}", segment))
    return fold_path(segment).startswith("*") or is_a_code or without_words(segment) != segment


def _asks(verb: str) -> bool:
    first, _, rest = verb.partition(" ")
    if words.ASKS.fullmatch(first):
        return not _TWO_IN_ONE.search(rest) and not any(each.search(rest) for each in (words.DELETES, words.SAVES))
    return bool(words.ASKS_AT_THE_END.fullmatch(verb.rpartition(" ")[2])) and not words.says_change(verb)


def _scalars(value: Any, key: str, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, str | int) and not isinstance(value, bool):
        yield key, str(value)
    elif isinstance(value, dict | list) and depth < 8:
        for name, inner in value.items() if isinstance(value, dict) else ((key, each) for each in value):
            yield from _scalars(inner, name, depth + 1)


def _component_calls(data: Any) -> list[str]:
    """Livewire's."""
    with suppress(LookupError, TypeError):
        return [str(call["method"]) for component in data["components"] for call in component["calls"]]
    return []


def _event_names(data: Any) -> list[str]:
    """Phoenix sends `[join, ref, topic, event, payload]`, and Socket.IO `[event, ...]`."""
    if not (isinstance(data, list) and data):
        return []
    if is_of_phoenix(data):
        return [str(data[4].get("event", data[3]))]
    return [data[0]] if isinstance(data[0], str) else []
