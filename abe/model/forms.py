"""Forms, with or without a `<form>`: which fields belong together."""

import re
from collections import defaultdict
from dataclasses import dataclass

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
