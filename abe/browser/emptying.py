"""Empties the lists in an endpoint's answers, to see what the app shows when there is truly nothing."""

import base64
import json
import re
from dataclasses import replace

from abe.browser.channel import Channel, Message, attempt
from abe.model.recording import Answer, Recording

_COUNTS = re.compile(r"total|count", re.IGNORECASE)
_LARGEST_BODY = 2_000_000


def emptied(value: object) -> object:
    if isinstance(value, dict):
        return {key: 0 if type(each) is int and _COUNTS.search(key) else emptied(each) for key, each in value.items()}
    return [] if isinstance(value, list) else value


class Emptier:
    def __init__(self, endpoints: frozenset[str]) -> None:
        self.endpoints = endpoints
        self._changed = self._threw = False
        self._channel: Channel | None = None

    @property
    def was_taken_well(self) -> bool:
        """An app that throws on an empty list, even if it catches that, shows its error and not its empty state."""
        return self._changed and not self._threw

    def would_change(self, recording: Recording) -> bool:
        return any(
            _emptied_body(each.answer) for each in recording.entries if each.answer and each.endpoint in self.endpoints
        )

    async def answer(self, channel: Channel, usual: Answer) -> Answer:
        body = _emptied_body(usual)
        headers = tuple((name, "0" if _COUNTS.search(name) else value) for name, value in usual.headers)
        if body is None and headers == usual.headers:
            return usual
        if not self._changed:
            self._changed = True
            await self._watch_for_throws(channel)
        return replace(usual, body=body or usual.body, headers=headers)

    async def close(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            await attempt(channel.session.send("Debugger.disable"), 2)

    async def _watch_for_throws(self, channel: Channel) -> None:
        async def note(_: Message) -> None:
            self._threw = True
            await self.close()

        self._channel = channel
        channel.on("Debugger.paused", note)
        await channel.session.send("Debugger.enable")
        await channel.session.send("Debugger.setPauseOnExceptions", {"state": "all"})


def _emptied_body(answer: Answer) -> str | None:
    """In base64. None if the answer holds no list with anything in it."""
    if answer.status != 200 or len(answer.body) > _LARGEST_BODY:
        return None
    try:
        value = json.loads(base64.b64decode(answer.body))
        empty = 0 if type(value) is int else emptied(value)  # A bare number is a count.
    except (ValueError, RecursionError):
        return None
    return None if empty == value else base64.b64encode(json.dumps(empty).encode()).decode()
