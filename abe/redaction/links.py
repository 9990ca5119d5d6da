"""Finds a link again whose address has a hidden token, by the parts around that token."""

import re

from abe.model.stand_ins import HIDDEN

_BY_ADDRESS = re.compile(r'\[href(\$?)="((?:[^"\\]|\\.)*+)"\]')


def around_tokens(selector: str) -> str:
    """`a[href="/reset/[redacted]"]` becomes `a[href^="/reset/"]`."""
    return _BY_ADDRESS.sub(_loosened, selector)


def _loosened(found: re.Match[str]) -> str:
    first, *rest = found[2].split(HIDDEN)
    # With no word left, it would find any link.
    if not rest or not re.search(r"\w", first + "".join(rest)):
        return found[0]
    parts = [("*" if found[1] else "^", first), *(("*", part) for part in rest[:-1]), ("$", rest[-1])]
    return "".join(f'[href{how}="{part}"]' for how, part in parts if part)
