"""Pieces of the sentences in findings."""

from collections.abc import Iterable

from abe.evidence.observations import PageError


def quoted(texts: Iterable[str], most: int = 2, length: int = 80) -> str:
    return ", ".join(f"“{text if len(text) <= length else text[: length - 1] + '…'}”" for text in list(texts)[:most])


def error_line(error: PageError) -> str:
    line = error.message.strip().partition("\n")[0]
    return f"{error.name}: {line}" if error.name else line
