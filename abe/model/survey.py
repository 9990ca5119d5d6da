"""What a person could do on a screen, as the page describes it."""

from typing import Literal

from pydantic import BaseModel

from abe.model.steps import ActionType, Step


class FormField(BaseModel):
    type: str = "text"  # the element's own, or "editor", or "picker" for one that is set by clicking
    value: str = ""
    name: str = ""
    id: str = ""
    placeholder: str = ""
    pattern: str = ""
    min: str = ""
    max: str = ""
    step: str = ""
    autocomplete: str = ""
    inputmode: str = ""
    accept: str = ""
    required: bool = False
    checked: bool = False
    invalid: bool = False
    complaint: str = ""  # where it is marked as wrong: what the page says of it
    is_code: bool = False
    is_opaque: bool = False  # an editor whose text cannot be read
    suggests: bool = False  # it offers a list to pick from
    min_length: int = 0
    max_length: int | None = None
    options: list[str] = []
    option_labels: list[str] = []
    given: str | None = None  # the key of the `fields` setting that selects it

    @property
    def takes_text(self) -> bool:
        return self.type not in ("checkbox", "radio", "file", "select-one", "select-multiple", "picker")


class Control(BaseModel):
    kind: Literal["link", "click", "dblclick", "hover", "scroll", "keys", "field", "drag"]
    selector: str
    frame: str | None = None
    label: str = ""
    name: str = ""  # all that it is called, at any length, one name a line
    signature: str = ""  # the same for controls that one template made
    href: str = ""  # where a link or a form leads
    method: str = ""
    hints: str = ""  # ids, classes and icon names
    question: str = ""  # the words of the confirmation that it belongs to
    disabled: bool = False
    furniture: bool = False
    in_navigation: bool = False
    in_dialog: bool = False
    in_row: bool = False
    in_form: bool = False
    is_option: bool = False
    is_button: bool = False
    is_switch: bool = False
    is_tab: bool = False  # It shows a part of this page that is hidden now.
    in_toolbar: bool = False  # of an editor
    ticked_rows: int = 0  # on the whole screen, as it is about to be used
    excluded: bool = False  # by the settings
    allowed: bool = False
    group: int = -1  # fields and buttons that belong together share a number
    submits: bool = False
    validates: bool = False  # the browser checks the form before it is sent
    field: FormField | None = None
    host: str = ""  # the selector of a row or a menu's entry that brings it into view while the pointer is there
    # Of a drag. What it does is told by the place, so `name` and `hints` are the place's too.
    to: str | None = None
    to_label: str = ""
    reorders: bool = False  # The place is the next card of the same list.

    def step(self, action: ActionType, value: str | None = None) -> Step:
        step = Step(action_type=action, selector=self.selector, frame=self.frame, value=value, label=self.label or None)
        return step.model_copy(update={"to": self.to, "to_label": self.to_label or None}) if action == "drag" else step

    @property
    def reveal(self) -> Step | None:
        return Step(action_type="hover", selector=self.host, frame=self.frame) if self.host else None

    @property
    def title(self) -> str:
        """For the list of what ABE has left alone."""
        if self.kind == "drag":
            return f"dragging to “{self.to_label}”" if self.to_label else f"dragging “{self.label}”"
        return f"“{self.label}”" if self.label else self.selector


class Survey(BaseModel):
    url: str
    title: str = ""
    controls: list[Control] = []
    listens_to_keys: bool = False
    complaints: list[str] = []  # the texts that are marked as errors
    is_blank: bool = False
    cover: str = ""  # what lies over the whole page, such as a consent banner
    is_cut: bool = False  # It has more elements or controls than ABE reads.

    @property
    def asks_password(self) -> bool:
        """A form with several password fields sets a new one."""
        groups = [each.group for each in self.controls if each.field and each.field.type == "password"]
        return any(group < 0 or groups.count(group) == 1 for group in groups)
