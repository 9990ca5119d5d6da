"""The request that would delete one of ABE's records: one that a page has sent for another, with the id changed."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote, urlsplit

from abe.gate.addressing import ids_in, kind_of, subject_of
from abe.gate.gate import Request
from abe.gate.records import Record
from abe.model.calls import MESSAGE, Call


def removal_of(record: Record, deletions: Iterable[Request]) -> Request | None:
    """A link may only lead to a question, so any other way goes first."""
    for seen in sorted(deletions, key=lambda each: each.call.method == "GET") if record.ids else ():
        if seen.call.method != MESSAGE and (call := _by_path(seen.call, record) or _by_field(seen.call, record)):
            return Request(call, seen.endpoint, headers=seen.headers)
    return None


def _by_path(call: Call, record: Record) -> Call | None:
    """As in `DELETE /notes/3`, or `POST /notes/3/delete`."""
    address = urlsplit(call.url)
    segments = call.segments if call.method == "DELETE" or call.stated_names else call.segments[:-1]
    *scope, kind, name = ["", "", *segments]
    if (
        kind_of(kind) != record.kind
        or ids_in(call)
        or (scope := list(filter(None, scope))) != record.scope[: len(scope)]
    ):
        return None
    parts = address.path.split("/")
    place = max(number for number, part in enumerate(parts) if unquote(part) == name)
    parts[place] = quote(record.ids[0], safe="")
    return Call(call.sent_method, address._replace(path="/".join(parts)).geturl(), call.body, call.control)


def _by_field(call: Call, record: Record) -> Call | None:
    """As in `deleteNote(id: 3)`, if the id stands nowhere else in the request."""
    named = ids_in(call)
    if [kind for kind, _ in named] != [record.kind] or subject_of(call) != record.kind:
        return None
    if call.segments[: len(record.scope)] != record.scope or not re.fullmatch(r"[\w-]+", record.ids[0]):
        return None
    address, mark, query = call.url.partition("?")
    place = re.compile(rf"(?<![\w-]){re.escape(named[0][1])}(?![\w-])", re.IGNORECASE)
    if len(place.findall(f"{query} {call.body}")) != 1:
        return None
    query, body = (place.sub(record.ids[0], each) for each in (query, call.body))
    return Call(call.sent_method, address + mark + query, body, call.control)
