"""What a report holds in place of a secret: `${NAME}` if the settings can give it back, or else `[redacted]`."""

import re
from collections.abc import Iterator, Mapping

from abe.model.report import Reproduction

HIDDEN = "[redacted]"
_NAMED = re.compile(r"\$\{(\w+)\}")


def filled(text: str, secrets: Mapping[str, str]) -> str:
    return _NAMED.sub(lambda found: secrets.get(found[1], found[0]), text)


def names_needed(reproduction: Reproduction) -> set[str]:
    """Only the run's own count: a page can write `${NAME}` too."""
    written = {name for _, text in _acted_on(reproduction) for name in _NAMED.findall(text)}
    return written & set(reproduction.secret_names)


def lost_token(reproduction: Reproduction) -> str | None:
    """Why these steps can never show that their bug is gone, if that is so."""
    place = next((place for place, text in _acted_on(reproduction) if HIDDEN in text), None)
    return place and f"{place} holds a token that the app made, which is hidden in the report and in no settings"


def _acted_on(reproduction: Reproduction) -> Iterator[tuple[str, str]]:
    for number, step in enumerate(reproduction.steps, 1):
        texts = (step.url, step.selector, step.frame, step.value, step.to, step.awaits)
        yield from ((f"step {number}", text) for text in texts if text)
    for fault in reproduction.faults:
        yield "the fault's address", fault.endpoint or fault.pattern or ""
