"""Switches a toggle back after a trial, so that the next trial finds its control without a `reset`."""

from collections.abc import Callable

from abe.evidence.screen import without_figures
from abe.model.steps import Step
from abe.model.survey import Control, Survey


def _identity(control: Control) -> tuple[str, str]:
    return without_figures(control.selector), without_figures(control.label)


def undoing_step(step: Step, before: Survey, after: Survey, is_safe: Callable[[Control], bool]) -> Step | None:
    """For "Follow", the "Unfollow" that has taken its place."""
    own = next((each for each in before.controls if each.selector == step.selector), None)
    if own is None or step.action_type == "drag" or before.url != after.url:
        return None
    if step.action_type in ("check", "uncheck"):
        return own.step("uncheck" if step.action_type == "check" else "check")
    earlier = set(map(_identity, before.controls))
    if own.group >= 0 or _identity(own) in map(_identity, after.controls):
        return None
    box = own.signature.partition(">")[0]
    heirs = [
        each
        for each in after.controls
        if _identity(each) not in earlier and each.kind == own.kind and each.signature.partition(">")[0] == box
    ]
    return heirs[0].step("click") if len(heirs) == 1 and not heirs[0].disabled and is_safe(heirs[0]) else None
