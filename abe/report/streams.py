"""Lets the terminal's streams take any text, whatever their encoding."""

import codecs
import sys
from io import TextIOWrapper

_PLAIN_SIGNS = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "–": "-", "—": "-", "→": "->"})
_HANDLER = "abe.plain_signs"


def tolerate_any_text() -> None:
    """What a stream cannot encode is written as the nearest plain sign, or else as an escape such as `\\u5c71`."""
    codecs.register_error(_HANDLER, _plain_signs)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def _plain_signs(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    text = error.object[error.start : error.end].translate(_PLAIN_SIGNS)
    return text.encode("ascii", "backslashreplace").decode(), error.end
