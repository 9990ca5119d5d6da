"""The server's answers during one healthy trial.

Faulted trials get these in place of the server's. So they meet the app as it was, however its data has changed since,
and they change nothing themselves.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

VOLATILE = re.compile(r"\d{4}-\d\d-\d\dT[\d:.%A]+|(?=[a-f-]*\d)[0-9a-f.-]{9,}|WebKitFormBoundary\w+", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    headers: tuple[tuple[str, str], ...]
    body: str  # in base64


@dataclass(slots=True)
class Entry:
    endpoint: str
    request: str  # its method, address and body
    step: int
    after: frozenset[str]  # the endpoints other than GET that its step had called before
    answer: Answer | None = None
    withheld: bool = False
    is_a_page: bool = False
    sent: str = ""  # of a socket's message, as it went
    frames: list[str] = field(default_factory=list)  # that came of it


@dataclass
class Recording:
    entries: list[Entry] = field(default_factory=list)
    reads: frozenset[str] = frozenset()  # endpoints that are no GET and yet change nothing
    writes_over_a_socket: bool = False

    def so_far(self, reads: Iterable[str]) -> "Recording":
        return Recording(list(self.entries), frozenset(reads), self.writes_over_a_socket)


class Playback:
    def __init__(self, recording: Recording, step: int = 0) -> None:
        self.recording = recording
        self._step = step
        self._done: set[str] = set()
        self._uses: Counter[int] = Counter()

    def at_step(self, number: int) -> None:
        self._step, self._done = number, set()

    def was_withheld(self, endpoint: str, *, is_a_page: bool = False) -> bool:
        entries = (each for each in self.recording.entries if each.withheld and each.step <= self._step)
        return any((each.endpoint, each.is_a_page) == (endpoint, is_a_page) for each in entries)

    def entry(self, endpoint: str, request: str, *, reads: bool, is_a_page: bool = False) -> Entry | None:
        """A read must be the same but for times and random ids. Any answer of its endpoint will do for a write.

        One address may give a whole page to the tab, and only a part of it to a script.
        """
        answered = (each for each in self.recording.entries if each.answer)
        own = [each for each in answered if (each.endpoint, each.is_a_page) == (endpoint, is_a_page)]
        same = [each for each in own if each.request == request]
        if not same:
            loose = VOLATILE.sub("", request)
            same = [each for each in own if VOLATILE.sub("", each.request) == loose] or ([] if reads else own)
        if not same:
            return None
        # What the server said after a write is not told before that write has gone through.
        done = self._done | self.recording.reads
        due = [each for each in same if each.step < self._step or (each.step == self._step and each.after <= done)]
        latest = max(((each.step, len(each.after - self.recording.reads)) for each in due), default=None)
        due = [each for each in due if (each.step, len(each.after - self.recording.reads)) == latest] or same[:1]
        entry = next((each for each in due if not self._uses[id(each)]), due[-1])
        self._uses[id(entry)] += 1
        self._done.add(endpoint)
        return entry
