"""Which records a request speaks of, and of what kind they are."""

import re

from abe.model import call_words as words
from abe.model.calls import MESSAGE, Call, is_a_record

_PLUMBING = re.compile(r"graphql|gql|t?rpc|index|ajax|php|json|one|by|id|mutation|to|for")
_ID_KEY = re.compile(r"(?:(.*?) )?(?:ids?|uuid|pk)", re.IGNORECASE)
_NO_IDS = ("", "0", "-1", "null", "undefined")  # what a form for a new record sends


def kind_of(word: str) -> str:
    """The same for `categories` and `category`."""
    return re.sub(r"(?:ies|y|e?s|e)$", "", words.spaced(word).rpartition(" ")[2].lower())


def subject_of(call: Call) -> str:
    """The kind of record that it is about: the last noun of its name, or else of its path."""
    path = [each for each in call.segments if not is_a_record(each)] if call.method != MESSAGE else []
    for name in (*call.stated_names, *reversed(path)):
        nouns = [each for each in words.spaced(name).lower().split() if not _is_no_noun(each)]
        if nouns:
            return kind_of(re.sub(r"^new(?=\w{4})", "", nouns[-1]))
    return ""


def _is_no_noun(word: str) -> bool:
    verbs = (words.CREATES, words.DELETES, words.ALTERS, words.SWITCHES, words.SAVES, _PLUMBING)
    return word != "post" and any(each.fullmatch(word) for each in verbs)


def ids_in(call: Call) -> list[tuple[str, str]]:
    """The kind and id of each record that its query or body names."""
    # In these, the topmost `id` only pairs the call with its answer.
    is_numbered = call.method == MESSAGE or any(each.writes is None for each in call.operations)
    own_number = [pair for pair in call.top_fields if pair[0] == "id"] if is_numbered else []
    found = []
    for key, value in call.fields:
        named = _ID_KEY.fullmatch(words.spaced(key))
        if named and (key, value) not in own_number:
            kind = kind_of(named[1]) if named[1] else subject_of(call)
            found += [(kind, each.casefold()) for each in value.split(",") if each not in _NO_IDS]
    return found
