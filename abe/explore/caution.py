"""Puts the controls of a screen before the safety rules, and notes what is left alone."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from abe.browser.rules import OTHER_ORIGIN, Rules
from abe.model.forms import Form, field_of, forms_on
from abe.model.steps import Step
from abe.model.survey import Control, Survey
from abe.runtime.runtime import Runtime
from abe.runtime.safety import LOCKS_OUT, Safety, deletes


@dataclass(frozen=True)
class Caution:
    safety: Safety
    rules: Rules
    to_user: Callable[[str], str]

    @staticmethod
    def of(runtime: Runtime) -> "Caution":
        return Caution(runtime.safety, runtime.rules, runtime.address.to_user)

    def without_harmful_fields(self, screen: Survey) -> Survey:
        """So that neither a task nor the filling of a form can come upon them."""

        def is_safe(control: Control, label: str, name: str = "") -> bool:
            if reason := self.safety.refuses_choice(control, label) or self.safety.refuses_choice(control, name):
                self.rules.note(f"“{label or name}”", reason)
            return not reason

        kept, own = [], self.safety.own_login_fields(screen)
        for control in screen.controls:
            field = control.field
            if control in own:
                self.rules.note(f"“{control.label}”" if control.label else control.selector, LOCKS_OUT)
                continue
            if field and field.type.startswith("select"):
                named = zip(field.options, field.option_labels, strict=False)
                field.options = [value for value, label in named if is_safe(control, label)]
            if not field or field.type not in ("checkbox", "radio") or is_safe(control, control.label, field.name):
                kept.append(control)
        return screen.model_copy(update={"controls": kept})

    def may_touch(self, control: Control) -> bool:
        if control.href and not control.href.startswith("http"):
            return False
        elsewhere = control.href and not self.rules.may_visit(control.href)
        reason = OTHER_ORIGIN if elsewhere else self.safety.refuses_control(control, self.to_user(control.href))
        if reason:
            self.rules.note(urlsplit(control.href).netloc if elsewhere else control.title, reason)
        return not reason

    def is_harmless(self, control: Control) -> bool:
        return self.may_touch(control) and not deletes(control)

    def may_end_account(self, control: Control, screen: Survey) -> bool:
        if reason := self.safety.refuses_on_account_page(control, screen):
            self.rules.note(f"“{control.label}”" if control.label else control.selector, reason)
        return bool(reason)

    def may_retrace(self, step: Step, control: Control, screen: Survey, *, has_typed: bool) -> bool:
        """For a step that the explorer has not chosen on this screen."""
        safety, field = self.safety, control.field
        if field is None:
            reason = safety.refuses_confirmation(control) if has_typed else None
            reason = reason or safety.refuses_on_account_page(control, screen)
        else:
            listed = [each for each in screen.controls if _is_the_field(each, control)]
            own = safety.own_login_fields(screen.model_copy(update={"controls": [control, *screen.controls]}))
            options = zip(field.options, field.option_labels, strict=False)
            chosen = [
                label for value, label in options if step.action_type == "select" and step.value in (value, label)
            ]
            said = [control.label, field.name] if field.type in ("checkbox", "radio") else chosen
            forms = [each for each in forms_on(screen) if any(it in listed for it in each.fields)]
            pressed = [it for each in forms for it in _pressed_by_enter(each, screen) if step.action_type == "press"]
            if not all(self._may_press(each, screen) for each in pressed):
                return False
            reasons = [
                LOCKS_OUT if any(each in own for each in (control, *listed)) else None,
                *(safety.refuses_choice(control, each) for each in said),
                *map(safety.refuses_form, forms or [Form((control,), ())]),
            ]
            reason = next(filter(None, reasons), None)
        if reason:
            self.rules.note(control.title or step.selector or "", reason)
        return not reason

    def may_submit(self, form: Form, screen: Survey) -> bool:
        if reason := self.safety.refuses_form(form):
            self.rules.note(f"the form with “{form.fields[0].label or form.fields[0].selector}”", reason)
        is_clicked = any(each.submits for each in form.buttons[:1])
        buttons = [*form.buttons[:1], *([] if is_clicked else _pressed_by_enter(form, screen))]
        return not reason and all(self._may_press(each, screen) for each in buttons)

    def _may_press(self, button: Control, screen: Survey) -> bool:
        return self.may_touch(button) and not self.may_end_account(button, screen)


def _pressed_by_enter(form: Form, screen: Survey) -> list[Control]:
    """The first button that submits it, also one that ABE would not choose."""
    group = form.fields[0].group
    return [each for each in screen.controls if each.submits and each.group == group >= 0][:1]


def _is_the_field(listed: Control, control: Control) -> bool:
    names = [(each.label, field_of(each).name, field_of(each).id, field_of(each).type) for each in (listed, control)]
    return bool(listed.field) and names[0] == names[1]
