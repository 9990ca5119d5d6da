"""One socket's messages, each with the frames that came of it: as they are recorded, and as they are played."""

from abe.model import messages
from abe.model.recording import VOLATILE, Entry, Playback

_MOST_FRAMES = 200  # of one message


class Conversation:
    def __init__(self, endpoint: str) -> None:
        self.endpoint = endpoint
        self.numbers_sent: set[str] = set()
        self._by_number: dict[str, Entry] = {}
        self._last: Entry | None = None  # which gets the frames that have no number of this step's
        self._last_write: Entry | None = None
        self._numbers: dict[str, str] = {}  # those of this visit, by the recorded ones
        self._live_numbers: set[str] = set()  # of messages that the recording lacks
        self._is_last_live = True

    def note(self, entry: Entry | None, sent: str, *, writes: bool) -> None:
        number = messages.number_of(sent)
        self.numbers_sent.add(number)
        if entry is None:
            return
        if number:
            self._by_number[number] = entry
        if writes:
            self._last_write = entry
        # A write's news may come after the answer to a later read.
        if writes or not (number and self._last_write and self._last_write.step == entry.step):
            self._last = entry

    def hear(self, frame: str, step: int) -> None:
        own = self._by_number.get(messages.number_of(frame))
        follows_a_write = bool(self._last_write and self._last_write.step == step)
        entry = own if own and own.step == step and not (own.frames and follows_a_write) else self._last
        if entry and entry.step == step and len(entry.frames) < _MOST_FRAMES:
            entry.frames.append(frame)

    def spoil(self) -> None:
        """A frame that is no text cannot be played, so its message has no recorded answer."""
        if self._last:
            self._last.answer = None

    def replay(self, playback: Playback | None, endpoint: str, sent: str, *, writes: bool) -> list[str] | None:
        """The recorded frames, with the numbers and the random ids of this visit."""
        entry = playback.entry(endpoint, messages.without_numbers(sent), reads=not writes) if playback else None
        number, self._is_last_live = messages.number_of(sent), entry is None
        if entry is None:
            self._live_numbers.update([number] if number and playback else ())
            return None
        if number:
            self._numbers[messages.number_of(entry.sent)] = number
        frames = entry.frames
        for recorded, present in zip(VOLATILE.findall(entry.sent), VOLATILE.findall(sent), strict=False):
            frames = [each.replace(recorded, present) for each in frames]
        return [messages.renumbered(each, self._numbers) for each in frames]

    def is_due_live(self, frame: str) -> bool:
        """Whether it answers a message that the recording lacks, such as a late heartbeat."""
        number = messages.number_of(frame)
        return number in self._live_numbers or (self._is_last_live and number not in self._numbers.values())
