"""The steps that fill in a form."""

import dataclasses
import random
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from abe.explore import values
from abe.model.forms import Form, field_of, is_precious
from abe.model.made_up_values import words_in
from abe.model.odd_values import is_odd
from abe.model.steps import Step
from abe.model.survey import Control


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
class Filler:
    chance: random.Random
    given: Mapping[str, str]
    _filling: float = 0
    _form: str = ""
    _plainness: dict[str, int] = dataclasses.field(default_factory=dict)  # that each form has needed
    _known: set[str] = dataclasses.field(default_factory=set)  # forms that have taken a filling, or have taken none

    def begin(self, form: Form, page: str) -> None:
        """Each filling of a form gets new words."""
        self._filling, self._form = self.chance.random(), f"{page} {form.name}"

    def has_plainer_values(self, was_refused: bool) -> bool:
        """For the form that was filled in last."""
        if was_refused and self._form not in self._known:
            self._plainness[self._form] = (self._plainness.get(self._form, 0) + 1) % (values.MOST_PLAINNESS + 1)
            if self._plainness[self._form]:
                return True
        self._known.add(self._form)
        return False

    def next_step(self, form: Form, settled: Collection[str], fresh: bool) -> Step | None:
        """The next step towards a valid form. `fresh` asks for a change even where everything is filled in."""
        alike: Counter[tuple[str, str]] = Counter()
        for control in form.fields:
            alike[control.signature, control.label] += 1
            # Some forms grow a new row for each one that is filled in.
            spare = alike[control.signature, control.label] > 2 and not field_of(control).required
            if control.selector not in settled and not spare and (step := self._step_for(control, form)):
                return step
        return self._change(form) if fresh and form.texts and not settled else None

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
        return (
            values.valid_value(control, self._filling, self._plainness.get(self._form, 0)) if given is None else given
        )

    def _step_for(self, control: Control, form: Form) -> Step | None:
        field, given = field_of(control), values.given_value(control, self.given)
        if field.takes_text:
            wanted = (
                not field.value or (given is not None and given != field.value) or field.invalid or is_odd(field.value)
            )
            return control.step("fill", self.value_for(control)) if wanted else None
        if field.type == "picker":
            return None if field.value else control.step("click")
        if field.type == "checkbox":
            # A lone box is most often "I agree".
            lone = sum(field_of(each).type == "checkbox" for each in form.fields) == 1 and len(form.fields) > 1
            return control.step("check") if (field.required or lone) and not field.checked else None
        if field.type == "radio":
            chosen = any(field_of(each).checked and field_of(each).name == field.name for each in form.fields)
            return None if chosen else control.step("check")
        if given is not None and field.type != "file":
            return control.step("select", given)
        return None if field.value else next(iter(choices_of(control)), None)
