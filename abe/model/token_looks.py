"""What a value looks like, and what the name beside it says. Neither alone tells a token from a record's id."""

import re
from enum import Enum, auto
from functools import lru_cache

SHORTEST_RANDOM = 16
_CHARACTERS = re.compile(r"[\w.~+/%|=:-]+", re.ASCII)
# Where words and numbers would not change: between letter and digit, at a capital that starts no word, in consonants.
_JOLT = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))|(?i:[b-df-hj-np-tv-xz]{5})")
_HEX_OR_NO_WORD = re.compile(r"(?i:(?=.*\d)(?=.*[a-f])[\da-f-]+)|[a-z]{24,}|[A-Z]{24,}")
_ID_SHAPE = re.compile(
    r"""(?i:[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})  # UUID
      | [\da-f]{24}                                  # ObjectId
      | 0[\dA-HJKMNP-TV-Z]{25}                       # ULID
      | c[\da-z]{24}                                 # CUID""",
    re.VERBOSE,
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SECRET_ENDING = re.compile(
    r"((?<!page)token|secret|passw(or)?d|passphrase|pwd|jwt|signature|credentials?|authorization|[cx]srf"
    r"|(api|access|private)key)(key|hash|value)?$"
)
_EITHER_ENDING = re.compile(r"sess(ion)?(id)?$")
_EITHER_WORDS = re.compile(r"key|code|auth|sid|ticket|otp|nonce|pass|invite|invitation|bypass")
_ID_WORDS = re.compile(
    r"ids?|(?:[ug]u|[ou]|test)id|pk|slug|sha|commit|ref|rev|revision|hash|digest|checksum|etag|version|v|build|cursor"
)
_LINK_WORDS = re.compile(
    r"reset|recover|recovery|password|verify|verification|confirm|confirmation|activate|activation|invite|invitation"
    r"|magic|login|signin|auth|token|secret|unsubscribe|webhook"
)


class Says(Enum):
    SECRET = auto()
    EITHER = auto()  # `key` and `code` name records too
    ID = auto()
    NOTHING = auto()


def looks_random(value: str) -> bool:
    if len(value) < SHORTEST_RANDOM or not _CHARACTERS.fullmatch(value):
        return False
    start = re.sub(r"%[\dA-F]{2}", "-", value[:200])
    return bool(_HEX_OR_NO_WORD.fullmatch(start)) or len(_JOLT.findall(start)) >= max(3, len(start) // 12)


def has_id_shape(value: str) -> bool:
    """One that databases give to records."""
    return bool(_ID_SHAPE.fullmatch(value))


def _words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=4096)
def what_name_says(name: str) -> Says:
    """By its end, in any spelling: `X-CSRFToken` is a token, and `token_type` is not."""
    words = _words_of(name) or [""]
    joined = "".join(words)
    if _SECRET_ENDING.search(joined) or joined == "sig":
        return Says.SECRET
    if "idempotency" in words:
        return Says.ID
    if _EITHER_ENDING.search(joined) or _EITHER_WORDS.fullmatch(words[-1]):
        return Says.EITHER
    return Says.ID if _ID_WORDS.fullmatch(words[-1]) else Says.NOTHING


def is_token_in_path(parent: str, value: str) -> bool:
    """Of a random value, as under `reset-password`. A plural, such as `invites`, leads to a record."""
    # Of the shapes of ids only a UUID is also used as a token, and what is just confirmed is mostly an order.
    if has_id_shape(value) and ("-" not in value or parent in ("confirm", "confirmation")):
        return False
    return any(map(_LINK_WORDS.fullmatch, _words_of(parent)))
