"""A text that fits the `pattern` of a field."""

import re
import string

_ATOM = re.compile(r"\\p\{\w+\}|\\.|\[(?:\\.|[^\]\\])+\]|[^()|]", re.DOTALL)
_REPEAT = re.compile(r"(?:\{(\d+)(,?)(\d*)\}|([*+?]))\??")
_GROUP_START = re.compile(r"\((\?(?:[:=!]|<[=!]|<\w+>))?")
_ALPHABET = "a1A" + string.ascii_letters + string.digits + "-_.@ " + string.punctuation
_LONGEST = 200


def sample_matching(pattern: str, least: int = 0) -> str:
    """A best effort: the caller checks the result. Look-aheads are ignored."""
    try:
        return _sequence(pattern, 0, max(least, 3))[0][:_LONGEST]
    except (re.error, RecursionError):
        return ""


def _sequence(pattern: str, position: int, wanted: int) -> tuple[str, int]:
    """The first alternative from `position` on, and where its group ends."""
    text, chosen = "", False
    while position < len(pattern) and pattern[position] != ")":
        if pattern[position] == "|":
            chosen, position = True, position + 1
            continue
        if group := _GROUP_START.match(pattern, position):
            piece, position = _sequence(pattern, group.end(), wanted)
            piece, position = "" if (group[1] or "").endswith(("=", "!")) else piece, position + 1
        elif atom := _ATOM.match(pattern, position):
            piece, position = _character(atom[0]), atom.end()
        if repeat := _REPEAT.match(pattern, position):
            piece, position = piece * _times(repeat, wanted), repeat.end()
        text = text if chosen else (text + piece)[:_LONGEST]
    return text, position


def _times(repeat: re.Match[str], wanted: int) -> int:
    if repeat[4]:
        return 0 if repeat[4] == "?" else wanted
    most = int(repeat[3] or _LONGEST) if repeat[2] else int(repeat[1])
    return min(max(int(repeat[1]), wanted), most, _LONGEST)


def _character(atom: str) -> str:
    if atom in ("^", "$", r"\b"):
        return ""
    if len(atom) == 1 and atom != ".":
        return atom
    expression = re.compile(re.sub(r"\\p\{\w+\}", r"\\w", atom))
    return next((letter for letter in _ALPHABET if expression.fullmatch(letter)), atom[1:2])
