"""The words that ABE types. Each is new to the app, so a name that must be unique is no obstacle, and each can be told
from the app's own text."""

import random
import re
from collections.abc import Iterable, Mapping

from abe.model.steps import Journey, Step, changed_texts

_STEMS = (
    "amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "indigo", "juniper", "kelp", "larch",
    "maple", "nutmeg", "olive", "pebble", "quartz", "rowan", "saffron", "thistle", "umber", "violet", "willow",
)  # fmt: skip
# Letters only, which a field for a person's name takes too.
_ENDINGS = [f"{first}{second}{third}" for first in "bdgkmnptvz" for second in "aiou" for third in "bfkpvz"]
WORD = re.compile(rf"(?:{'|'.join(_STEMS)})[bdgkmnptvz][aiou][bfkpvz]")


def word(chance: random.Random) -> str:
    return chance.choice(_STEMS) + chance.choice(_ENDINGS)


def words_in(*texts: str | None) -> list[str]:
    return list(dict.fromkeys(found for text in texts for found in WORD.findall(text or "")))


def typed_in(journey: Journey) -> list[str]:
    return words_in(*(step.value for step in journey if step.action_type == "fill"))


def fresh_names(words: Iterable[str], chance: random.Random, taken: set[str]) -> dict[str, str]:
    """Of the same length, so that they fit the same fields. They join `taken`, and repeat only once none is left."""
    names = {}
    for old in words:
        taken.add(old)
        others = [old[:-3] + end for end in _ENDINGS if end != old[-3:]]
        start = chance.randrange(len(others))  # One draw, so that what is taken does not shift a seed's later ones.
        names[old] = next((each for each in others[start:] + others[:start] if each not in taken), others[start])
        taken.add(names[old])
    return names


def renamed(text: str, names: Mapping[str, str]) -> str:
    return WORD.sub(lambda found: names.get(found[0], found[0]), text)


def renamed_journey(journey: Journey, names: Mapping[str, str]) -> Journey:
    return tuple(changed_texts(step, lambda text: renamed(text, names)) for step in journey)


def without_words(text: str) -> str:
    return WORD.sub("", text)


def with_stems(text: str) -> str:
    """The same in every trial, each of which gives the words other endings."""
    return WORD.sub(lambda found: found[0][:-3], text)


def plain(step: Step) -> Step:
    """What is the same of a step in every trial."""
    texts = {name: without_words(value) for name, value in step if isinstance(value, str)}
    return step.model_copy(update={**texts, "overlaps": None})
