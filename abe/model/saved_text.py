"""The text of a file that may have been through any editor."""

from bs4.dammit import UnicodeDammit


def decode(content: bytes) -> str:
    """UTF-16 and UTF-32 by their byte order mark, or else UTF-8, or what older Windows tools save."""
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
