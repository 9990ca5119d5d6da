"""Steps as people write them under `auth.steps` and `journeys`: `- fill: "#email"` with `value: ana@example.com`."""

import re
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BeforeValidator, Field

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
    drag: Text | None = Field(None, description="Drags this selector, and drops it on `to`.")
    wait_for_request: Text | None = Field(
        None, description="Waits until the step before it has sent a request whose address matches this glob."
    )
    to: Text | None = Field(None, description="The selector on which `drag` drops.")
    value: Verbatim | None = Field(None, description="The text of `fill`, option of `select` or name of `upload`.")
    selector: Text | None = Field(None, description="Where `press` presses.")
    frame: Text | None = Field(None, description="Selectors of the frames around the control, joined by ` >>> `.")
    label: Text | None = Field(None, description="What reports call the control.")
    to_label: Text | None = Field(None, description="What reports call `to`.")

    def to_step(self) -> Step:
        if self.wait_for_request is not None:
            return self._to_awaiting(self.wait_for_request)
        verbs = [verb for verb in _VERBS if getattr(self, verb) is not None]
        if len(verbs) > 1:
            raise ValueError(f"has both {verbs[0]} and {verbs[1]}; start each step with its own dash")
        if not verbs:
            raise ValueError(
                f"needs one of {', '.join(_VERBS)}, waitForRequest, with its target; "
                "put quotes around a selector that starts with #"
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
        if action == "drag" and self.to is None:
            raise ValueError(
                "needs `to` beside drag: where to drop it; put quotes around a selector that starts with #"
            )
        if action == "drag" and self.to == target:
            raise ValueError("drags a selector to itself; give `to` the list or the row on which to drop it")
        if action != "drag" and (self.to or self.to_label):
            raise ValueError(f"takes no `to` beside {verb}; only drag has one")
        if action == "navigate":
            return Step.navigate(target)
        selector, value = (self.selector, target) if action == "press" else (target, self.value)
        return Step(
            action_type=action,
            selector=selector,
            value=value,
            frame=self.frame,
            label=self.label,
            to=self.to,
            to_label=self.to_label,
        )

    def _to_awaiting(self, glob: str) -> Step:
        if any(value is not None for name, value in self if name != "wait_for_request"):
            raise ValueError("takes nothing beside waitForRequest; start each step with its own dash")
        if re.fullmatch(r"[\d.]+\s*m?s?|[A-Z]+ .*", glob) or "\n" in glob:
            raise ValueError('waits for an address, with no method or time; write a glob such as "**/api/cards/*"')
        return Step(action_type="wait", awaits=glob)


def _read_step(written: Any) -> Any:
    # The second form is that of `model_dump`, so dumped settings load again.
    if isinstance(written, Step) or (isinstance(written, dict) and "action_type" in written):
        return written
    return WrittenStep.model_validate(written).to_step()


def _join_awaiting(written: list[Step]) -> list[Step]:
    """A wait for a request becomes a part of the step that causes it, which may have sent it already."""
    steps: list[Step] = []
    for step in written:
        if step.action_type != "wait" or not step.awaits:
            steps.append(step)
            continue
        causes = [number for number, each in enumerate(steps) if each.action_type != "wait"]
        if not causes:
            raise ValueError("has waitForRequest before any action; put the step that sends it first, such as goto")
        cause = steps[causes[-1]]
        steps[causes[-1]] = cause.model_copy(update={"awaits": "\n".join(filter(None, (cause.awaits, step.awaits)))})
    return steps


Steps = Annotated[list[Annotated[Step, BeforeValidator(_read_step)]], AfterValidator(_join_awaiting), many(WrittenStep)]
