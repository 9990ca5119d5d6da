"""Steps as people write them under `auth.steps` and `journeys`: `- fill: "#email"` with `value: ana@example.com`."""

import re
from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, Field

from abe.config.section import Section
from abe.config.values import Text, Verbatim, many
from abe.model.steps import ActionType, Step

_VERBS: dict[str, ActionType] = {"goto": "navigate", **{action: action for action in get_args(ActionType)}}


class WrittenStep(Section):
    """One action, with what it needs beside it."""

    goto: Text | None = Field(None, description="Opens this address, which may be relative to `url`.")
    navigate: Text | None = Field(None, description="The same as `goto`.")
    click: Text | None = Field(None, description="Clicks this selector.")
    dblclick: Text | None = Field(None, description="Double-clicks this selector.")
    hover: Text | None = Field(None, description="Moves the mouse over this selector.")
    fill: Text | None = Field(None, description="Types `value` into this selector.")
    select: Text | None = Field(None, description="Picks the option `value` (its value or label) in this selector.")
    check: Text | None = Field(None, description="Ticks this selector.")
    uncheck: Text | None = Field(None, description="Unticks this selector.")
    press: Text | None = Field(None, description="Presses this key, in `selector` if that is given.")
    upload: Text | None = Field(None, description="Gives this selector a small made-up file named `value`.")
    scroll: Text | None = Field(None, description="Scrolls this selector.")
    wait: Text | None = Field(None, description="Waits until this selector shows.")
    value: Verbatim | None = Field(None, description="The text of `fill`, option of `select` or name of `upload`.")
    selector: Text | None = Field(None, description="Where `press` presses.")
    frame: Text | None = Field(None, description="Selectors of the frames around the control, joined by ` >>> `.")
    label: Text | None = Field(None, description="What reports call the control.")

    def to_step(self) -> Step:
        verbs = [verb for verb in _VERBS if getattr(self, verb) is not None]
        if len(verbs) > 1:
            raise ValueError(f"has both {verbs[0]} and {verbs[1]}; start each step with its own dash")
        if not verbs:
            raise ValueError(
                f"needs one of {', '.join(_VERBS)}, with its target; put quotes around a selector that starts with #"
            )
        verb, action = verbs[0], _VERBS[verbs[0]]
        target: str = getattr(self, verb)
        if self.selector and action != "press":
            raise ValueError(f"takes its target right after {verb}; only press has a separate selector")
        if self.value is None and action in ("fill", "select"):
            raise ValueError(f'needs a value beside {verb}; put quotes around it, or write "" for an empty one')
        if self.value is not None and action not in ("fill", "select", "upload"):
            raise ValueError(f"takes no value beside {verb}")
        if action == "wait" and re.fullmatch(r"[\d.]+\s*m?s?", target):
            raise ValueError("waits for a selector, not for a time; name something that shows when the page is ready")
        if action == "navigate":
            return Step.navigate(target)
        selector, value = (self.selector, target) if action == "press" else (target, self.value)
        return Step(action_type=action, selector=selector, value=value, frame=self.frame, label=self.label)


def _read_step(written: Any) -> Any:
    # The second form is that of `model_dump`, so dumped settings load again.
    if isinstance(written, Step) or (isinstance(written, dict) and "action_type" in written):
        return written
    return WrittenStep.model_validate(written).to_step()


Steps = Annotated[list[Annotated[Step, BeforeValidator(_read_step)]], many(WrittenStep)]
