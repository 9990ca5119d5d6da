"""Reads why a form was refused, and which of its fields are meant."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from abe.evidence.observations import Exchange, Observation
from abe.evidence.roles import REFUSAL
from abe.model.call_words import spaced
from abe.model.forms import Form, field_of
from abe.model.made_up_values import words_in
from abe.model.survey import Control, Survey

_REFUSING = (400, 409, 422)


class Refusal(NamedTuple):
    said: str  # all that the page and the server said of it
    about: dict[str, str]  # what was said of each field that is marked or named, by selector


def refusal_of(sent: Form, done: Observation, before: Survey, after: Survey) -> Refusal | None:
    """None if the form got through, or nothing shows that its values were to blame."""
    now = {each.selector: each for each in after.controls if each.field}
    marked = {each.selector: field_of(now[each.selector]).complaint for each in sent.fields if each.selector in now}
    marked = {selector: text for selector, text in marked.items() if text}
    news = [each for each in after.complaints if each not in before.complaints]
    writes = [each for each in done.asked if each.writes]
    answers = [each.answer_start for each in writes if _is_refused(each)]
    is_still_there = sent.fields[0].selector in now
    # A page that is posted whole brings its complaint along. After a save by script, new text may be the thanks.
    came_back = any(each.top_level for each in writes) and is_still_there and _keeps_the_text(sent, now)
    is_unsent = not writes and is_still_there and done.url == done.url_before
    if not (answers or ((came_back or is_unsent) and (marked or news))):
        return None
    said = [*news, *(line for answer in answers for line in _lines_of(answer))]
    named = {each.selector: " ".join(line for line in said if _names(line, each)) for each in sent.fields}
    about = {selector: f"{marked.get(selector, '')} {text}".strip() for selector, text in named.items()}
    return Refusal(" ".join(said), {selector: text for selector, text in about.items() if text})


def is_sent_back(done: Observation, after: Survey) -> bool:
    """The server has answered a form with the form, and a complaint, under a status that says all is well."""
    is_answered = any(each.transport == "form" and each.status == 200 for each in done.writes)
    return is_answered and bool(after.complaints or any(field_of(each).complaint for each in after.controls))


def _is_refused(write: Exchange) -> bool:
    return write.status in _REFUSING or bool(write.status == 200 and REFUSAL.search(write.answer_start))


def _keeps_the_text(sent: Form, now: dict[str, Control]) -> bool:
    """Or marks a field. A form that comes back empty and unmarked is ready for the next record."""
    fields = [field_of(now[each.selector]) for each in sent.fields if each.selector in now]
    return any(each.complaint or words_in(each.value) for each in fields)


def _lines_of(answer: str) -> list[str]:
    """An API lists its complaints, each with the name of its field. A page's are read from the screen."""
    if answer.lstrip().startswith("<"):
        return []
    try:
        data = json.loads(answer)
    except (ValueError, RecursionError):
        return [answer]
    return list(_flattened(data, ""))


def _flattened(data: object, keys: str) -> Iterator[str]:
    """A line for each text, after the keys above it. An object in a list is one complaint."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _flattened(value, f"{keys} {key}")
    elif isinstance(data, list):
        yield from (f"{keys} {json.dumps(each, ensure_ascii=False)}" for each in data)
    else:
        yield f"{keys} {data}"


def _names(line: str, control: Control) -> bool:
    names = (spaced(each).casefold() for each in (control.label, field_of(control).name))
    return any(re.search(rf"\b{re.escape(name)}\b", spaced(line).casefold()) for name in names if len(name) > 1)
