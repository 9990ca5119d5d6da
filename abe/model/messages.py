"""The envelopes of messages over sockets: plain JSON, Socket.IO and Phoenix channels."""

import json
import re
from collections.abc import Container, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

# Engine.IO's own packets, STOMP's heartbeat, and an empty object.
CONTROL_FRAME = re.compile(r"\s*(|0\{.*|[1-6](probe)?|4[01](/[^,]*,?)?(\{.*)?|43\d+\[\]|\{\})\s*", re.DOTALL)
SEPARATOR = "\x1e"  # Engine.IO and SignalR put it between messages.
_SOCKET_IO = re.compile(r"(4[0-4])(/[^,]*,)?(\d*)(?=[\[{])")
_NUMBER_KEYS = ("id", "ref", "requestId", "request_id", "reqId", "invocationId")
_PAYLOAD_KEYS = ("result", "response", "payload", "data")


def data_of(frame: str) -> Any:
    """None if it is no JSON."""
    head = _SOCKET_IO.match(frame)
    with suppress(ValueError, RecursionError):
        return json.loads(frame[head.end() if head else 0 :].partition(SEPARATOR)[0])
    return None


def is_of_phoenix(data: Any) -> bool:
    """That is `[join, ref, topic, event, payload]`."""
    return isinstance(data, list) and len(data) == 5 and isinstance(data[3], str) and isinstance(data[4], dict)


def members_of(frame: str, numbers: Container[str]) -> list[str]:
    """A server may send the answers to several messages as one list. Its client takes them one by one as well."""
    data = data_of(frame) if frame.startswith("[{") else None
    if not (
        isinstance(data, list) and all(isinstance(each, dict) and each.keys() & {"type", "jsonrpc"} for each in data)
    ):
        return [frame]
    members = [json.dumps(each, ensure_ascii=False) for each in data]
    return (
        members if all((number := number_of(each)).isdecimal() and number in numbers for each in members) else [frame]
    )


def _places(data: Any) -> list[Any]:
    """Where its numbers stand. The first pairs a message with its answer."""
    if is_of_phoenix(data):
        return [1, 0]
    keys = (*_NUMBER_KEYS, "join_ref") if isinstance(data, dict) else ()
    return [key for key in keys if isinstance(data.get(key), str | int)]


def number_of(frame: str) -> str:
    """What a message and its answer have in common. Empty if it has none."""
    if head := _SOCKET_IO.match(frame):
        return head[3]
    data = data_of(frame)
    return next((str(data[place]) for place in _places(data)[:1] if data[place] is not None), "")


def renumbered(frame: str, numbers: Mapping[str, str]) -> str:
    if head := _SOCKET_IO.match(frame):
        return frame[: head.start(3)] + numbers.get(head[3], head[3]) + frame[head.end() :]
    data = data_of(frame)
    places = [place for place in _places(data) if numbers.get(str(data[place]), str(data[place])) != str(data[place])]
    for place in places:
        new = numbers[str(data[place])]
        data[place] = int(new) if isinstance(data[place], int) and new.isdecimal() else new
    return json.dumps(data, ensure_ascii=False) + "".join(frame.partition(SEPARATOR)[1:]) if places else frame


def without_numbers(frame: str) -> str:
    """The same for a message and its repeat."""
    if head := _SOCKET_IO.match(frame):
        return frame[: head.start(3)] + frame[head.end() :]
    data = data_of(frame)
    for place in (places := _places(data)):
        data[place] = None
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")) if places else frame


def payload_of(answer: str) -> str:
    """As the body of an answer by HTTP would have it."""
    data = data_of(answer)
    if _SOCKET_IO.match(answer) and isinstance(data, list):
        data = data[-1] if data else None
    elif is_of_phoenix(data):
        data = data[4]
    if not isinstance(data, dict):
        return answer if data is None else json.dumps(data, ensure_ascii=False)
    if data.get("error") or data.get("success") is False or "error" in (data.get("status"), data.get("type")):
        return '{"error": true}'
    return json.dumps(next((data[key] for key in _PAYLOAD_KEYS if key in data), data), ensure_ascii=False)


def is_of_engine_io(url: str) -> bool:
    """Socket.IO starts by polling over HTTP, and goes back to that when it has no WebSocket."""
    return {"EIO", "transport"} <= dict(parse_qsl(urlsplit(url).query)).keys()
