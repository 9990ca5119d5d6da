"""The steps that fill in a form."""

import dataclasses
import random
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from abe.explore import values
from abe.explore.complaints import Refusal
from abe.model.call_words import any_word, spaced
from abe.model.forms import Form, field_of, is_precious
from abe.model.made_up_values import words_in
from abe.model.odd_values import is_odd
from abe.model.steps import Step
from abe.model.survey import Control, Survey

MOST_REFUSALS = 4
_NAMING = any_word(r"\w*name|title|slug|key|id|path")
_MOST_SHOWN = 500
_MOST_OPTIONAL = 5  # Every trial fills the form in again, so a long one first goes with these alone.


def choices_of(control: Control) -> list[Step]:
    """The other things that a select, box or radio button can be set to."""
    field = field_of(control)
    if field.type == "file":
        return [control.step("upload", values.file_name(field))]
    if field.type in ("checkbox", "radio"):
        return (
            [] if field.checked and field.type == "radio" else [control.step("uncheck" if field.checked else "check")]
        )
    options = [] if field.takes_text else field.options
    return [control.step("select", option) for option in options if option != field.value]


@dataclass
class _Lessons:
    """What the refusals of one form have taught."""

    templates: dict[str, list[str]] = dataclasses.field(default_factory=dict)  # by field: those tried, the best last
    wanted: set[str] = dataclasses.field(default_factory=set)  # choices that have to be made, though they look made
    blocking: set[str] = dataclasses.field(default_factory=set)  # fields whose own request the gate withholds
    refusals: int = 0


@dataclass
class Filler:
    chance: random.Random
    given: Mapping[str, str]
    _filling: float = 0
    _lessons: _Lessons = dataclasses.field(default_factory=_Lessons)  # of the form that is being filled in
    _forms: dict[str, _Lessons] = dataclasses.field(default_factory=dict)
    _shown: dict[str, str] = dataclasses.field(default_factory=dict)  # the app's own values, by the name of the field
    has_left_out: bool = False  # optional fields of this filling
    was_blocked: bool = False  # this filling, by a withheld upload
    _typed: set[str] = dataclasses.field(default_factory=set)  # the fields of this filling

    def begin(self, form: Form, page: str) -> None:
        """Each filling of a form gets new words."""
        self._filling, self._typed, self.has_left_out = self.chance.random(), set(), False
        self.was_blocked = False
        self._lessons = self._forms.setdefault(f"{page} {form.name}", _Lessons())

    def learn(self, screen: Survey) -> None:
        for control in (each for each in screen.controls if each.field and len(self._shown) < _MOST_SHOWN):
            field = field_of(control)
            if field.type in ("text", "number") and field.value and not (words_in(field.value) or is_odd(field.value)):
                self._shown.setdefault(field.name or control.label, field.value)

    def mend(self, form: Form, refusal: Refusal) -> bool:
        """For the form that was filled in last. Returns whether the next filling will differ."""
        lessons = self._lessons
        lessons.refusals += 1
        if lessons.refusals > MOST_REFUSALS:
            return False
        meant = [each for each in form.fields if each.selector in refusal.about]
        # Where no field is meant, any may be. The first is kept from being left empty: it names the record.
        suspects = meant or [each for each in form.texts if each.selector in self._typed]
        said = refusal.said if len(suspects) == 1 else ""
        if self.has_left_out and not meant:
            return True
        mended = [self._mend(each, refusal.about.get(each.selector, said), form) for each in suspects]
        return self.has_left_out or any(mended)

    def _mend(self, control: Control, complaint: str, form: Form) -> bool:
        field, lessons = field_of(control), self._lessons
        if not field.takes_text or (field.suggests and control.selector not in lessons.wanted):
            is_new = control.selector not in lessons.wanted
            lessons.wanted.add(control.selector)
            return is_new
        if field.type == "password" or self.is_given(control):
            return False
        tried = lessons.templates.setdefault(control.selector, [values.first_template(control)])
        # Under a stored record's name, a new one might replace it.
        may_name_it = control is form.texts[0] or _NAMING.search(spaced(f"{field.name} {control.label}"))
        shown = "" if may_name_it else self._shown.get(field.name or control.label, "")
        others = values.other_templates(control, complaint, shown)
        untried = [each for each in others if each not in tried and (each or control is not form.texts[0])]
        tried += untried[:1]
        return bool(untried)

    def leave_out(self, step: Step) -> None:
        """From now on, since the form may wait for ever for what this field has sent."""
        self._lessons.blocking.add(step.selector or "")
        self.was_blocked = True

    def is_given(self, control: Control) -> bool:
        return values.given_value(control, self.given) is not None

    def must_choose(self, control: Control) -> bool:
        return control.selector in self._lessons.wanted

    def next_step(self, form: Form, settled: Collection[str], fresh: bool) -> Step | None:
        """The next step towards a valid form. `fresh` asks for a change even where everything is filled in."""
        alike: Counter[tuple[str, str]] = Counter()
        # A Save may sleep until all is filled in, or until the record itself has changed and not only a note on it.
        is_asleep = bool(form.buttons) and form.buttons[0].disabled
        optional = sum(each.selector in settled and not field_of(each).required for each in form.fields)
        has_enough = optional >= _MOST_OPTIONAL and not (is_asleep or self._lessons.refusals)
        for control in form.fields:
            alike[control.signature, control.label] += 1
            # Some forms grow a new row for each one that is filled in.
            spare = alike[control.signature, control.label] > 2 and not field_of(control).required
            if control.selector in settled or spare or control.selector in self._lessons.blocking:
                continue
            if has_enough and not (field_of(control).required or self.is_given(control)):
                self.has_left_out |= not field_of(control).value
            elif step := self._step_for(control, form):
                return step
        change = self._change(form) if fresh and form.texts and (is_asleep or not settled) else None
        return change if change and change.selector not in settled else None

    def _change(self, form: Form) -> Step:
        """Other journeys find a record by its name, so that is the last thing to change."""
        prose = [each for each in form.texts if field_of(each).type in ("textarea", "editor")]
        plain = [each for each in form.texts if field_of(each).type in ("text", "search")]
        control = next(iter(prose or plain or form.texts))
        if is_precious(control) or (prose and not words_in(field_of(control).value)):
            return control.step("fill", values.harmless_addition(field_of(control), self._filling)).model_copy(
                update={"appends": True}
            )
        return control.step("fill", self.value_for(control))

    def value_for(self, control: Control) -> str:
        given = values.given_value(control, self.given)
        tried = self._lessons.templates.get(control.selector, [])
        self._typed.add(control.selector)
        return values.valid_value(control, self._filling, tried[-1] if tried[1:] else None) if given is None else given

    def _step_for(self, control: Control, form: Form) -> Step | None:
        field, given = field_of(control), values.given_value(control, self.given)
        if field.takes_text:
            wanted = (
                not field.value or (given is not None and given != field.value) or field.invalid or is_odd(field.value)
            )
            was_refused = control.selector in self._lessons.templates or self.must_choose(control)
            if is_precious(control) or not (wanted or was_refused):
                return None
            value = self.value_for(control)
            return control.step("fill", value) if value or field.value else None
        if field.type == "picker":
            return None if field.value and not self.must_choose(control) else control.step("click")
        if field.type == "checkbox":
            # A lone box is most often "I agree".
            lone = sum(field_of(each).type == "checkbox" for each in form.fields) == 1 and len(form.fields) > 1
            return (
                control.step("check")
                if (field.required or lone or self.must_choose(control)) and not field.checked
                else None
            )
        if field.type == "radio":
            chosen = any(field_of(each).checked and field_of(each).name == field.name for each in form.fields)
            return None if chosen else control.step("check")
        if given is not None and field.type != "file":
            return control.step("select", given)
        is_made = field.value and not self.must_choose(control)
        return None if is_made else next((each for each in choices_of(control) if each.value), None)
