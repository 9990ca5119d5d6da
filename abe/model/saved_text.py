"""The text of a file that may have been through any editor."""

import json

import chardet

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252")


def decode(content: bytes) -> str:
    """UTF-8, or what Windows tools save. chardet names no encoding for what it takes to be binary."""
    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)
    return content.decode(found["encoding"] or json.detect_encoding(content), "replace")
