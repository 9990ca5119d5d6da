"""One thing that a person does in the browser."""

import re
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

ActionType = Literal[
    "navigate", "click", "dblclick", "hover", "fill", "select", "check", "uncheck", "press", "upload", "scroll", "wait",
    "drag",
]  # fmt: skip


class Step(BaseModel):
    model_config = ConfigDict(frozen=True)

    action_type: ActionType
    url: str | None = Field(None, description="Where `navigate` goes.")
    selector: str | None = Field(
        None, description="A Playwright selector. The first visible match is used; `wait` waits for one."
    )
    value: str | None = Field(
        None,
        description="The text of `fill`, the option of `select` (value or label), the key of `press`, "
        "the name of the small made-up file of `upload`.",
    )
    frame: str | None = Field(None, description="Selectors of the frames around the control, joined by ` >>> `.")
    label: str | None = Field(None, description="What the control is called on screen.")
    to: str | None = Field(None, description="The selector of where `drag` drops the control, in the same frame.")
    to_label: str | None = Field(None, description="What that place is called on screen.")
    awaits: str | None = Field(None, description="Globs, one a line. The step lasts until each has met a request.")
    overlaps: bool | None = Field(None, description="Done while the previous step's request is still waiting.")
    appends: bool | None = Field(None, description="`fill` adds to the end of the text that is there.")
    edited: bool | None = Field(None, description="The address was edited by hand; the app does not link to it.")

    @staticmethod
    def navigate(url: str) -> "Step":
        return Step(action_type="navigate", url=url)


Journey = tuple[Step, ...]


def changed_texts(step: Step, change: Callable[[str], str]) -> Step:
    texts = {name: change(value) for name, value in step if isinstance(value, str) and name != "action_type"}
    return step.model_copy(update=texts)


def repeats_last_step(journey: Journey) -> bool:
    """Whether it ends with an impatient second try."""
    return len(journey) > 1 and journey[-1] == journey[-2].model_copy(update={"overlaps": True})


def without_impatience(journey: Journey) -> Journey:
    """The journey as it goes on a healthy network, where nothing is still waiting at the next step."""
    steps = journey[:-1] if repeats_last_step(journey) else journey
    return tuple(step.model_copy(update={"overlaps": None}) if step.overlaps else step for step in steps)


def opposite_of(step: Step) -> Step:
    """Gives a step that has nothing left to do its work back. A drag with no `to` goes to any other list."""
    if step.action_type == "drag":
        return step.model_copy(update={"to": None, "to_label": None, "awaits": None})
    return step.model_copy(update={"action_type": "uncheck" if step.action_type == "check" else "check"})


def enters_data(step: Step) -> bool:
    """Such a step leaves the screen looking as before, and done again it changes nothing."""
    is_pointing = step.action_type in ("navigate", "click", "press", "scroll")
    return not is_pointing or bool(re.search(r'role="?(option|radio)\b', step.selector or ""))
