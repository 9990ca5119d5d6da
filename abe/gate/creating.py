"""Whether a write makes a new record from what ABE typed, as far as that shows before it is sent."""

import re

from abe.gate.addressing import ids_in, subject_of
from abe.gate.scene import Scene
from abe.model import call_words as words
from abe.model.calls import MESSAGE, Call, is_a_record
from abe.model.made_up_values import words_in


def creates(call: Call, scene: Scene, *, has_created_before: bool) -> bool:
    """An endpoint that `has_created_before` may also get its form with a field left empty."""
    typed = [value for value in scene.typed if call.carries(value)]
    if not (typed or (has_created_before and scene.entries)) or call.deletes or call.says_preview:
        return False
    label = scene.label
    if _says_otherwise(" ".join(call.verbs)) or _says_otherwise(label):
        return False
    if _is_put_under_its_name(call, typed):
        return True
    if call.method not in ("POST", MESSAGE) or scene.is_typing:
        return False
    if any(words.CREATES.match(verb) or verb.startswith("new") for verb in call.verbs):
        return not _names_what_it_adds_to(call)
    if scene.overwrote or _is_to_a_stored_record(call):
        return False
    is_a_collection = any(verb.endswith("s") and " " not in verb for verb in call.verbs)
    if words.CREATES.search(label):
        return True
    if _says_otherwise(scene.opener):
        return False
    # "Add another line" only extends a form that already holds a record.
    is_in_a_dialog = any(each.in_dialog for each in scene.pressed[-1:])
    opener = scene.opener if scene.form_was_blank or is_in_a_dialog else scene.page_of_the_form
    return bool(words.CREATES.search(opener)) or (is_a_collection and scene.form_was_blank)


def _says_otherwise(said: str) -> bool:
    """Its first word counts: "Add import rule" adds, and "Close with comment" closes."""
    first = words.spaced(said).partition(" ")[0]
    others = (words.ALTERS, words.SWITCHES, words.DELETES, words.ASKS)
    if any(each.fullmatch(first) for each in others):
        return True
    return not words.CREATES.search(said) and any(each.search(said) for each in others[:3])


def _is_put_under_its_name(call: Call, typed: list[str]) -> bool:
    """No stored record has a name that ABE has just made up."""
    *parents, last = call.segments or [""]
    is_named = set(words_in(last)) & set(words_in(*typed))
    return bool(is_named) and not any(is_a_record(each) or _says_otherwise(each) for each in parents)


def _names_what_it_adds_to(call: Call) -> bool:
    """`addComment(id: 3)` may make a record, but `add(id: 3)` adds to one."""
    return not subject_of(call) and bool(ids_in(call))


def _is_to_a_stored_record(call: Call) -> bool:
    """Or to all of them at once."""
    subject = subject_of(call)
    ends_in_an_id = bool(call.segments) and is_a_record(call.segments[-1]) and not call.stated_names
    has_its_id = any(kind == subject for kind, _ in ids_in(call))
    has_a_key = any(re.fullmatch(r"key|slug", key) and not words_in(value) for key, value in call.top_fields)
    is_a_whole_list = _longest_list(call.data) > 1 and not call.control
    return ends_in_an_id or has_its_id or has_a_key or is_a_whole_list or call.says(words.ONE_OF_A_KIND)


def _longest_list(data: object) -> int:
    """Of records, at the top of the body or just below."""
    lists = data.values() if isinstance(data, dict) else [data]
    return max((sum(isinstance(row, dict) for row in each) for each in lists if isinstance(each, list)), default=0)
