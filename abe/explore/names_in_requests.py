"""Finds the name of a record in a request's path, where no list of links has shown it: `bug` in `PUT /labels/bug`.

It goes by one step and its screen, never by other requests, so the outcome is the same whichever name is met first.
A button may as well be named for what its request does. So the less a word is like data, the more its place must say.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from abe.evidence.screen import NOTHING, Screen
from abe.model import call_words as words
from abe.model.endpoints import API_PREFIX, name_under
from abe.model.steps import Journey, Step, enters_data
from abe.model.survey import Control, FormField, Survey

_FILE = re.compile(r".+\.[a-z\d]{1,5}", re.IGNORECASE)
# Not `.json` and the like, by which a route states its format.
_DOCUMENT = re.compile(r"(?i)[^*]+\.(md|txt|pdf|csv|docx?|xlsx?|pptx?|od[tsp]|zip|png|jpe?g|gif|webp|svg|mp[34])")
_COLLECTION = re.compile(r"[a-z_-]+[^su]s", re.IGNORECASE)
_NO_NAMES = ("me", "my", "mine", "self", "current", "all", "default")
_CHOICE_IN_A_SELECTOR = re.compile(r'\[value="([^"]+)"\]')


def may_be_named_beside(step: Step, survey: Survey | None) -> bool:
    """Whether the screen's texts are needed: the control is one of a list's, or answers a question about a record."""
    if step.action_type not in ("click", "dblclick", "check", "uncheck", "select"):
        return False
    control = _control_of(step, survey)
    if control is None or control.kind == "link":
        return control is None
    return control.in_row or control.in_dialog or control.label in _labels_of_look_alikes(step, survey)


@dataclass(frozen=True)
class Clues:
    """What a person saw and chose before a request was sent."""

    journey: Journey
    survey: Survey | None = None  # before its last step, as is `screen`
    screen: Screen | None = None

    def names_in(self, endpoint: str, body: str = "") -> Iterator[str]:
        method, _, path = endpoint.partition("#")[0].partition(" ")
        parts = path.split("/")[1:]
        for number, part in enumerate(parts[1:], 1):
            parent, is_of_a_record = parts[number - 1], "*" in parts[: number - 1]
            may_be_a_name = _slug(part) and "*" not in part and part not in _NO_NAMES
            if not may_be_a_name or API_PREFIX.fullmatch(parent):
                continue
            if self._is_a_file(method, part) or self._is_a_member(method, parent, part, body, is_of_a_record):
                yield name_under(parent, part)

    def _is_a_file(self, method: str, part: str) -> bool:
        if method in ("PUT", "PATCH", "DELETE") and _DOCUMENT.fullmatch(part):
            return True
        chosen = (text for step in filter(enters_data, self.journey) for text in self._choices(step))
        said = (*chosen, *self._label.split(), *(each.text for each in (self.screen or NOTHING).texts))
        return bool(_FILE.fullmatch(part)) and part in said

    def _is_a_member(self, method: str, parent: str, part: str, body: str, is_of_a_record: bool) -> bool:
        if method in ("GET", "HEAD") or "*" in parent or words.ONE_OF_A_KIND.search(words.spaced(parent)):
            return False
        is_in_a_collection, slug = bool(_COLLECTION.fullmatch(parent)), _slug(part)
        sets_or_removes = is_in_a_collection and method in ("PUT", "DELETE")
        is_a_verb = words.says_change(words.spaced(part)) or bool(words.ASKS.match(words.spaced(part)))
        if is_in_a_collection and self._was_chosen(part, is_of_a_record):
            return sets_or_removes or not is_a_verb
        is_all_it_says = sets_or_removes and body in ("", "{}", "null")
        return not is_a_verb and (
            self._is_shown(part, is_in_a_collection)
            or (is_all_it_says and self._is_on_its_button(slug, is_of_a_record))
        )

    def _was_chosen(self, part: str, is_of_a_record: bool) -> bool:
        """A lone box, such as "Newsletter", is named by the app's author."""
        for step in filter(enters_data, self.journey):
            is_one_of_many = step.value or is_of_a_record or len(_labels_of_look_alikes(step, self.survey)) > 1
            if any(text == part or (is_one_of_many and _slug(text) == _slug(part)) for text in self._choices(step)):
                return True
        return False

    def _is_shown(self, part: str, is_in_a_collection: bool) -> bool:
        """Letter for letter, as data is. Where each row has such a control, a row's title may have become a slug."""
        texts = [each for each in (self.screen or NOTHING).texts if each.is_content]
        data = [each for each in texts if "control" not in each.within or each.within & {"link", "option"}]
        may_be_a_slug = is_in_a_collection and self._label in _labels_of_look_alikes(self.journey[-1], self.survey)
        titles = {_slug(each.text) for each in data if may_be_a_slug and "row" in each.within}
        return _slug(part) in titles or any(each.text == part for each in data)

    def _is_on_its_button(self, slug: str, is_of_a_record: bool) -> bool:
        """As in "Add bug", beside "Add question"."""
        before, found, after = f"-{_slug(self._label)}-".partition(f"-{slug}-")
        others = {f"-{_slug(each)}-" for each in _labels_of_look_alikes(self.journey[-1], self.survey)}
        alike = (each for each in others - {before + found + after} if each.startswith(before) and each.endswith(after))
        return bool(found) and (is_of_a_record or any(alike))

    @property
    def _label(self) -> str:
        return self.journey[-1].label or ""

    def _choices(self, step: Step) -> list[str]:
        control = _control_of(step, self.survey)
        field = control.field if control and control.field else FormField()
        if step.action_type in ("fill", "select", "upload"):
            options = zip(field.options, field.option_labels, strict=False)
            return [step.value or "", *(text for option in options if step.value in option for text in option)]
        if step.action_type in ("click", "check", "uncheck"):
            return [step.label or "", field.value, *_CHOICE_IN_A_SELECTOR.findall(step.selector or "")]
        return []


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.casefold()))


def _control_of(step: Step, survey: Survey | None) -> Control | None:
    controls = survey.controls if survey else []
    return next((each for each in controls if (each.selector, each.frame) == (step.selector, step.frame)), None)


def _labels_of_look_alikes(step: Step, survey: Survey | None) -> list[str]:
    control = _control_of(step, survey)
    if not (survey and control):
        return []
    return [each.label for each in survey.controls if each.signature == control.signature and each is not control]
