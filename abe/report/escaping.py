"""A page's text as inert text: on disk, and in GitHub's Markdown."""

import re

_SURROGATES = re.compile("[\ud800-\udfff]")
# Control characters, what XML forbids, and the marks that reverse the direction of the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LINE_BREAKS = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^[-+=:]|^\d+[.)](?= |$)")
# GitHub links these after it has parsed the Markdown, so a backslash does not stop it. A code span does.
_LINKED = re.compile(r"://|www\.|@|#\d|\bgh-\d|:[a-z+-][\w+-]*:", re.IGNORECASE)


def encodable(text: str) -> str:
    """JavaScript strings may hold half a character, which UTF-8 cannot."""
    return _SURROGATES.sub("\ufffd", text)


def printable(text: str) -> str:
    """Keeps tabs and line breaks, and marks where any other control character was."""
    return _UNPRINTABLE.sub("\ufffd", _LINE_BREAKS.sub("\n", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def log_line(text: str) -> str:
    """One line that a CI runner cannot take for a command."""
    line = re.sub(r"\s", " ", printable(text)).replace("##[", "## [").replace("##vso[", "## vso[")
    return re.sub(r"^(\s*)::", r"\1: :", line)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def inline(text: str) -> str:
    """One line of Markdown that shows the text and does nothing else. Safe in a table cell."""
    escaped = re.sub(r"[^ |]+|\|", lambda word: _word(word[0]), one_line(text))
    return _BLOCK_START.sub(lambda start: f"{start[0][:-1]}\\{start[0][-1]}", escaped)


def inline_with_code(sentence: str) -> str:
    """One of ABE's own, which may name a keyword between backticks."""
    parts = re.split(r"`([\w.-]+)`", one_line(sentence))
    return "".join(
        code(part) if number % 2 else re.sub(r"\S.*\S|\S", lambda words: inline(words[0]), part)
        for number, part in enumerate(parts)
    )


def code(text: str, *, in_table: bool = True) -> str:
    """A code span. A table needs its `|` escaped; anywhere else that backslash would show."""
    text = re.sub(r"[\t\n]", " ", printable(text)) or " "
    if in_table:
        text = text.replace("|", r"\|")
    ticks = "`" * (_longest_run_of_ticks(text) + 1)
    padding = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fenced(text: str) -> str:
    """A code block that the text cannot close."""
    fence = "`" * max(3, _longest_run_of_ticks(text) + 1)
    return f"{fence}\n{printable(text)}\n{fence}"


def _word(word: str) -> str:
    if not _LINKED.search(word):
        return _escape(word)
    rest = word.lstrip("(\"'“‘")
    core = rest.rstrip(")\"'”’.,;!?")
    return word[: len(word) - len(rest)] + code(core) + rest[len(core) :]


def _escape(word: str) -> str:
    # Entities rather than backslashes, so that the text is also inert inside a block of HTML.
    return _MARKUP.sub(r"\\\g<0>", word).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _longest_run_of_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
