"""Finds secrets in a text: escaped, encoded or cut short. The time it takes does not grow with their number."""

import base64
import re
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterator
from os.path import commonprefix

from abe.model.unescaping import readings

SHORTEST_SECRET = 4
_SHORTEST_START = 8
# A shorter start that goes on in another way is another value, as ids that were made in the same second are.
_UNMISTAKABLE_START = 20
# A text is looked at only at every fourth place. Wherever a start lies, it covers one such piece.
_STRIDE = 4
_PIECE = _SHORTEST_START - _STRIDE + 1
_MOST_BYTES_ENCODED = 256
_LONGEST_WORD = 15
_ELLIPSES = ("…", "...")
_PUBLIC_START = re.compile(r"https?://[^/?#@]*(?![^/?#])/?|\d{4}-\d\d-\d\d(?:[T ][\d:.]*)?")

Span = tuple[int, int]


class SecretSearch:
    def __init__(self) -> None:
        self._forms: Counter[str] = Counter()  # with the number of secrets that have each
        self._short: list[str] = []
        self._by_start: dict[str, list[str]] = {}  # each list is sorted
        self._pieces: Counter[str] = Counter()
        self._longest = 0

    def add(self, secret: str) -> None:
        for form in _forms_of(secret):
            self._forms[form] += 1
            if self._forms[form] > 1:
                continue
            if len(form) >= _SHORTEST_START:
                insort(self._by_start.setdefault(form[:_SHORTEST_START], []), form)
                self._pieces.update(_pieces_of(form))
            else:
                self._short.append(form)
            self._longest = max(self._longest, len(form))

    def remove(self, secret: str) -> None:
        """Undoes one `add`."""
        for form in _forms_of(secret):
            if _count_down(self._forms, form):
                continue
            if len(form) < _SHORTEST_START:
                self._short.remove(form)
                continue
            alike = self._by_start[form[:_SHORTEST_START]]
            del alike[bisect_left(alike, form)]
            if not alike:
                del self._by_start[form[:_SHORTEST_START]]
            for piece in _pieces_of(form):
                _count_down(self._pieces, piece)

    def spans(self, text: str) -> list[Span]:
        """Where the secrets are, in order and without overlaps."""
        if not self._forms:
            return []
        found = {reading.original_span(*span) for reading in readings(text) for span in self._find(reading.text)}
        joined: list[Span] = []
        for start, end in sorted(found):
            if joined and start < joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
        return joined

    def _find(self, text: str) -> Iterator[Span]:
        for form in self._short:
            if form in text:
                yield from (found.span() for found in re.finditer(re.escape(form), text))
        covered = 0
        for at in self._starts_in(text):
            if at + _SHORTEST_START > covered and (length := self._secret_length(text[at : at + self._longest + 3])):
                covered = at + length
                yield at, covered

    def _starts_in(self, text: str) -> Iterator[int]:
        pieces = self._pieces
        for near in [at for at in range(0, len(text), _STRIDE) if text[at : at + _PIECE] in pieces]:
            for at in range(max(near - _STRIDE + 1, 0), near + 1):
                if text[at : at + _SHORTEST_START] in self._by_start:
                    yield at

    def _secret_length(self, text: str) -> int:
        """How much of the start of the text is a secret."""
        forms = self._by_start[text[:_SHORTEST_START]]
        place = bisect_left(forms, text)
        nearest = forms[max(place - 1, 0) : place + 1]
        shared = max((commonprefix([form, text]) for form in nearest), key=len)  # noqa: RUF071 (these are no paths)
        if shared in self._forms or text.startswith(_ELLIPSES, len(shared.rstrip("."))):
            return len(shared)
        lengths = range(len(shared), _SHORTEST_START - 1, -1)
        whole = next((length for length in lengths if text[:length] in self._forms), 0)
        # What is left of an escape that was cut in two looks like more letters.
        goes_on = text[len(shared) : len(shared) + 1].isalnum() and shared[-1] not in "%\\&"
        if _is_ordinary(shared) or (goes_on and len(shared) < _UNMISTAKABLE_START):
            return whole
        # A quote or bracket at the end more likely belongs to the text around.
        return max(whole, len(shared.rstrip(" \"'<>()[]{}")))


def _count_down(counts: Counter[str], key: str) -> int:
    if left := counts.pop(key) - 1:
        counts[key] = left
    return left


def _pieces_of(form: str) -> list[str]:
    return [form[at : at + _PIECE] for at in range(_STRIDE)]


def _forms_of(secret: str) -> set[str]:
    # A secret may hold what looks like an escape, which the readings of a text then undo as well.
    forms = {reading.text for encoded in _encodings(secret) for reading in readings(encoded)}
    return {form for form in forms if len(form.strip()) >= SHORTEST_SECRET} | {secret}


def _encodings(secret: str) -> set[str]:
    encodings = {secret, secret.strip()}
    raw = secret.encode(errors="replace")[:_MOST_BYTES_ENCODED]
    if len(raw) >= 8:
        encodings |= {raw.hex(), raw.hex().upper()}
        # Inside a longer text, base64 depends on the offset, and its ends on the neighbours.
        for offset in range(3):
            encoded = base64.b64encode(b"\0" * offset + raw).decode()[(0, 2, 3)[offset] : (offset + len(raw)) * 4 // 3]
            encodings |= {encoded, encoded.replace("+", "-").replace("/", "_")}
    return encodings


def _is_ordinary(start: str) -> bool:
    """Whether a page may well hold this for reasons of its own: a word or two, an origin, or a date."""
    if public := _PUBLIC_START.match(start):
        start = start[public.end() :]
    words = re.findall(r"[^\W_]+", start)
    return len(words) <= 2 and all(
        word.isalpha() and len(word) <= _LONGEST_WORD and word in (word.lower(), word.upper(), word.title())
        for word in words
    )
