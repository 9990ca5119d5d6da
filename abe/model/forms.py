"""Forms, with or without a `<form>`: which fields belong together."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from abe.model.call_words import SAVES
from abe.model.made_up_values import without_words
from abe.model.odd_values import is_odd
from abe.model.steps import Step
from abe.model.survey import Control, FormField, Survey

_GOES_ON = re.compile(r"save|submit|send|add|create|search|apply|\bok\b|done|next|continue|log ?in|sign|primary", re.I)
_BACKS_OUT = re.compile(r"cancel|close|back|^(no|[×x✕])$", re.IGNORECASE)
# Words and icons are only hints, to choose among the buttons that have come with a form.
_COMMITS = re.compile(
    r"\b(save|confirm|done|ok|submit|publish|update|create|apply|deploy|send|tick|check(mark)?|guardar|speichern"
    r"|enregistrer|salvar?|opslaan|spara|zapisz|сохранить|primary)\b|保存|저장|[✓✔]",
    re.IGNORECASE,
)
_OPENS = re.compile(
    r"\b(new|add|create|edit|rename|compose|run|plus|pencil|nuev[oa]|añadir|editar|neue?[rs]?|bearbeiten|nouveau|ajouter"
    r"|modifier)\b|^[+＋✎]|新|编辑|編集",
    re.IGNORECASE,
)
_MENU = re.compile(r"^(more|actions|options)\b|\b(dots|ellipsis|kebab|dropdown)\b|[⋯⋮…]|^\.\.\.", re.IGNORECASE)
_UNDOES = re.compile(r"reset|clear|delete|remove|undo|discard|revert", re.IGNORECASE)


@dataclass(frozen=True)
class Form:
    fields: tuple[Control, ...]
    buttons: tuple[Control, ...]  # the likeliest to submit first
    is_loose: bool = False  # Only the step that brought them holds its parts together.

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


def _words_of(control: Control) -> tuple[str, str]:
    return control.label, re.sub(r"[\W_]+", " ", control.hints)


def seems_to_commit(control: Control) -> int:
    """The more so, the higher."""
    if control.field or control.kind != "click" or backs_out(control) or _UNDOES.search(control.label):
        return 0
    said, drawn = (bool(_COMMITS.search(each)) for each in _words_of(control))
    return 2 * said + drawn + control.submits


def seems_to_open_a_task(control: Control) -> bool:
    """A command begins or ends with its verb. In "Title of new notes" the word only describes."""
    label, hints = _words_of(control)
    said = re.findall(r"\S*[\w+＋✎]\S*", label)
    return len(label) < 40 and any(map(_OPENS.search, (*said[:1], *said[-1:], hints)))


def seems_to_open_a_menu(control: Control) -> bool:
    return bool(_MENU.search(" ".join(_words_of(control)))) and not control.furniture


def control_of(step: Step) -> Control:
    """As far as a step tells of it."""
    return Control(kind="click", selector="", label=step.label or "")


def opens_a_task(step: Step) -> bool:
    return seems_to_open_a_task(control_of(step))


def opened_form(earlier: Survey, screen: Survey) -> Form | None:
    """The fields that a step has brought, with the button that ends the task, however far from them it stands."""
    known = Counter((each.signature, each.label) for each in earlier.controls)
    new = []
    for control in screen.controls:
        known[control.signature, control.label] -= 1
        stands_apart = control.excluded or control.in_toolbar or control.in_navigation
        if known[control.signature, control.label] < 0 and not stands_apart:
            new.append(control)
    texts = [each for each in new if each.field and each.field.takes_text and not each.disabled]
    button = max(new, key=seems_to_commit, default=None)
    if not texts or button is None or not seems_to_commit(button):
        return None
    if any(form.buttons[:1] == (button,) and form.texts for form in forms_on(screen)):
        return None
    # A name and a text are the record. The other fields tend to have buttons of their own.
    prose = [each for each in texts if field_of(each).type in ("textarea", "editor")][:1]
    return Form(
        tuple(each for each in texts if each is texts[0] or each in prose or field_of(each).required), (button,), True
    )


def is_precious(control: Control) -> bool:
    """Typing over a whole document, and saving it, would destroy data in bulk."""
    field = field_of(control)
    is_code = field.is_code and bool(re.search(r"[^\W\d]", without_words(field.value)))
    return (is_code or field.is_opaque or len(field.value) >= 150) and not is_odd(field.value)


def _save_of_the_page(screen: Survey, groups: Mapping[int, list[Control]]) -> list[Control]:
    """The one Save that has no fields beside it, as in a page's header."""
    saves = [each for each in screen.controls if each.is_button and not each.in_row and SAVES.fullmatch(each.label)]
    saves = [each for each in saves if seems_to_commit(each) and not any(it.field for it in groups.get(each.group, ()))]
    return saves if len(saves) == 1 else []


def forms_on(screen: Survey) -> list[Form]:
    groups: dict[int, list[Control]] = defaultdict(list)
    alone = []
    for control in screen.controls:
        if control.in_toolbar or (control.field and (control.disabled or control.excluded)):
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
        buttons.sort(key=lambda each: (seems_to_commit(each) < 2, *(not _GOES_ON.search(it) for it in _words_of(each))))
        is_a_record = len(fields) > 1 or any(each.in_form and not each.furniture for each in fields)
        if is_a_record and not any(each.submits or seems_to_commit(each) > 1 for each in buttons):
            buttons = [*_save_of_the_page(screen, groups), *buttons]
        if fields and (buttons or len(fields) == 1 or (any(each.in_form for each in fields) and len(fields) < 3)):
            forms.append(Form(fields, tuple(buttons[:3])))
        else:
            alone += [Form((each,), ()) for each in fields if field_of(each).takes_text]
    return forms + alone
