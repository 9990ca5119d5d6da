"""Forms, with or without a `<form>`: which fields belong together, and the steps that fill them in."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from abe.explore import values
from abe.model.odd_values import is_odd
from abe.model.screens import Control, FormField, Screen
from abe.model.steps import Step

_GOES_ON = re.compile(r"save|submit|send|add|create|search|apply|\bok\b|done|next|continue|log ?in|sign|primary", re.I)
_BACKS_OUT = re.compile(r"cancel|close|back|^(no|[×x✕])$", re.IGNORECASE)
_UNDOES = re.compile(r"reset|clear|delete|remove", re.IGNORECASE)


@dataclass(frozen=True)
class Form:
    fields: tuple[Control, ...]
    buttons: tuple[Control, ...]  # the likeliest to submit first

    @property
    def texts(self) -> list[Control]:
        return [control for control in self.fields if field_of(control).takes_text]

    @property
    def name(self) -> str:
        """The same wherever the template is used, and whatever optional fields show."""
        button = self.buttons[0].label if self.buttons else ""
        first = field_of(self.fields[0])
        return re.sub(r"\d+", "", f"{self.fields[0].signature} {first.name or self.fields[0].label} {button}")

    def submit(self, button: Control | None, last_typed: Control | None = None) -> Step | None:
        if button:
            return button.step("click")
        field = last_typed or next(reversed(self.texts), None)
        return field.step("press", "Enter") if field else None


def field_of(control: Control) -> FormField:
    return control.field or FormField()


def backs_out(control: Control) -> bool:
    return bool(_BACKS_OUT.search(control.label))


def is_precious(control: Control) -> bool:
    """Typing over a whole document, and saving it, would destroy data in bulk."""
    return len(field_of(control).value) >= 150 and not is_odd(field_of(control).value)


def forms_on(screen: Screen) -> list[Form]:
    groups: dict[int, list[Control]] = defaultdict(list)
    alone = []
    for control in screen.controls:
        if control.field and (control.disabled or control.excluded):
            continue
        if control.group >= 0:
            groups[control.group].append(control)
        elif control.field and control.field.takes_text:
            alone.append(Form((control,), ()))
    forms = []
    for members in groups.values():
        fields = tuple(control for control in members if control.field)
        buttons = [each for each in members if not (each.field or backs_out(each) or _UNDOES.search(each.label))]
        buttons = [each for each in buttons if each.submits] or buttons[::-1]
        buttons.sort(key=lambda each: not _GOES_ON.search(f"{each.label} {each.hints}"))
        if fields and (buttons or len(fields) == 1 or (any(each.in_form for each in fields) and len(fields) < 3)):
            forms.append(Form(fields, tuple(buttons[:3])))
        else:
            alone += [Form((each,), ()) for each in fields if field_of(each).takes_text]
    return forms + alone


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


@dataclass(frozen=True)
class Filler:
    seed: int
    given: Mapping[str, str]

    def next_step(self, form: Form, settled: Collection[str], fresh: bool) -> Step | None:
        """The next step towards a valid form. `fresh` asks for a change even where everything is filled in."""
        alike: Counter[tuple[str, str]] = Counter()
        for control in form.fields:
            alike[control.signature, control.label] += 1
            # Some forms grow a new row for each one that is filled in.
            spare = alike[control.signature, control.label] > 2 and not field_of(control).required
            if control.selector not in settled and not spare and (step := self._step_for(control, form)):
                return step
        changeable = [each for each in form.texts if not is_precious(each)]
        if fresh and changeable and not settled:
            control = next((each for each in changeable if field_of(each).type in ("text", "search")), changeable[0])
            return control.step("fill", self.value_for(control))
        return None

    def value_for(self, control: Control) -> str:
        given = values.given_value(control, self.given)
        return values.valid_value(control, self.seed) if given is None else given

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
