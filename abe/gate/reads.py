"""Tells a read from a write before it is sent. Its method is only the first hint."""

import re
from collections import defaultdict

from abe.gate.scene import Scene
from abe.model import call_words as words
from abe.model.calls import MESSAGE, Call, is_a_record
from abe.model.made_up_values import words_in
from abe.model.messages import CONTROL_FRAME

_MOST_REMEMBERED = 2000
_LONGEST_LINK_LABEL = 30  # A longer one is the title of something.


class Reads:
    def __init__(self) -> None:
        self._keys: dict[str, set[str]] = defaultdict(set)  # by endpoint, of the POSTs that have brought data
        self._messages: set[str] = set()  # that pages have sent by themselves

    def is_read(self, call: Call, endpoint: str, scene: Scene, *, is_own: bool, background: bool) -> bool:
        if call.declares_write is not None:
            return not call.declares_write
        if call.method in ("GET", "HEAD", "OPTIONS"):
            return not _is_a_link_that_writes(call, scene)
        if call.method == MESSAGE:
            return self._is_a_listening_message(call, scene, background)
        if call.method != "POST":
            return False
        if call.is_named_like_a_read:
            return not _saves_its_namesake(call, scene)
        if not is_own or (not call.control and _is_named_like_a_write(call)):
            return False
        # Whoever opens the page sends these, so they do no more than a GET does.
        is_unasked = scene.is_untouched or (scene.follows_a_link and not background)
        return (is_unasked and not words_in(call.body)) or (
            endpoint in self._keys and _keys_of(call) <= self._keys[endpoint]
        )

    def learn(self, call: Call, endpoint: str) -> None:
        """That it was answered with data. One address may serve other calls too, which have other keys."""
        if len(self._keys) < _MOST_REMEMBERED:
            self._keys[endpoint] |= _keys_of(call)

    def _is_a_listening_message(self, call: Call, scene: Scene, background: bool) -> bool:
        if CONTROL_FRAME.fullmatch(call.body) or call.is_named_like_a_read:
            return True
        listens = all(words.LISTENS.match(each) and not words.says_change(each) for each in call.verbs)
        if call.verbs and listens and not words_in(call.body):
            return True
        form = re.sub(r"\d+", "0", call.body)
        if not (scene.is_untouched or (scene.follows_a_link and not background and not words_in(call.body))):
            return form in self._messages
        if any(map(words.says_change, call.verbs)):
            return False
        if len(self._messages) < _MOST_REMEMBERED:
            self._messages.add(form)
        return True


def _keys_of(call: Call) -> set[str]:
    """With the values that could name the call."""
    named = {value for _, value in call.top_fields if value.isidentifier() and words.says_change(words.spaced(value))}
    return named | (set(call.data) if isinstance(call.data, dict) else {key for key, _ in call.top_fields})


def _is_named_like_a_write(call: Call) -> bool:
    is_about_a_record = any(map(is_a_record, call.segments[-2:])) and not call.stated_names
    is_counted = call.says(words.COUNTS_USE) or call.says(words.NOTES_A_VISIT)
    return is_about_a_record or is_counted or any(map(words.says_change, call.verbs))


def _saves_its_namesake(call: Call, scene: Scene) -> bool:
    """A button that says "Save filter" may well post to `/filter`."""
    label = scene.label.lower()
    return words.says_change(label) and any(verb in label.split() for verb in call.verbs)


def _is_a_link_that_writes(call: Call, scene: Scene) -> bool:
    is_about_a_record = any(map(is_a_record, call.segments)) or any(is_a_record(value) for _, value in call.fields)
    verb_first = call.segments[-2] if call.segments[1:] and is_a_record(call.segments[-1]) else ""
    for verb in (*call.verbs, verb_first):
        first = words.spaced(verb).partition(" ")[0]
        if verb.endswith(("js", "css", "html", "svg", "map")):
            continue  # A file may be named for what its button does.
        if words.DELETES.fullmatch(first) and (is_about_a_record or call.segments[1:] or call.stated_names):
            return True
        # In `/archive/2024`, the word is no verb.
        if words.SWITCHES.fullmatch(first) and is_about_a_record and verb != verb_first:
            return True
    step = scene.trail[-1] if scene.trail else None
    is_the_link = bool(step and step.on_link and len(step.exchanges) <= 1)
    says_so = len(scene.label) <= _LONGEST_LINK_LABEL and words.DELETES.match(scene.label)
    return bool(is_the_link and says_so and is_about_a_record)
