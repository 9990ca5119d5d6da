"""Follows the journeys that the settings give, or that come from the team's traces and recordings."""

from abe.browser.channel import clock
from abe.config.settings import NamedJourney
from abe.evidence.observations import Observation
from abe.explore.routes import Route
from abe.explore.walker import TEAM_FIND_MS, TryAgain, Walker
from abe.imports import ImportedJourney, password_name
from abe.model.made_up_values import plain
from abe.model.steps import Step
from abe.model.survey import Control
from abe.runtime.awaiting import PATIENCE_SECONDS, unsent
from abe.runtime.runtime import Runtime

_GLANCE_MS = 200


async def follow(runtime: Runtime, walker: Walker, journey: NamedJourney) -> str:
    """Returns why it stopped early, if it did."""
    steps = [runtime.resolve(step) for step in journey.steps]
    opening = [] if steps[0].action_type == "navigate" else [Step.navigate(runtime.url(""))]
    name = f"“{journey.name}”" if journey.name else "from the settings"
    walker.task, walker.team, walker.route = None, journey.name, Route()
    try:
        for number, written in enumerate([*opening, *steps], 1 - len(opening)):
            if isinstance(journey, ImportedJourney):
                step = await _fitted(runtime, walker, journey, written)
                if step is None and written.action_type == "wait":
                    continue  # It was an assertion, and the data may differ from the test's.
            else:
                runtime.trust(step := written)
            if step:
                runtime.steps_by_journey.setdefault(journey.name, set()).add(plain(step))
            if problem := await _trouble_with(runtime, walker, step):
                return f"The journey {name} stopped at step {number}: {_name_of(step or written)} {problem}."
        return ""
    except TryAgain:
        return f"The journey {name} met an ended login or a rate limit, so it was not followed further."
    finally:
        walker.team = None


def _name_of(step: Step) -> str:
    return f"“{step.label}”" if step.label else step.selector or step.url or f"the key {step.value}"


def _refused_as(step: Step) -> str:
    if step.action_type != "drag":
        return _name_of(step)
    return Control(kind="drag", selector="", label=step.label or "", to_label=step.to_label or "").title


async def _trouble_with(runtime: Runtime, walker: Walker, step: Step | None) -> str | None:
    if step is None:
        return f"is missing. {_fix(walker.tab.current)}"
    is_done, observation = await walker.do(step), walker.tab.current
    if observation.outcome == "unsafe" or (observation.guarded and plain(step) not in runtime.trusted_steps):
        reason = observation.guarded[0] if observation.guarded else runtime.rules.refused.get(_refused_as(step))
        return f"{reason or 'is against the safety rules'}. If that is wanted, see `allow`"
    if not is_done:
        return f"{f'or {step.to} ' if step.to else ''}is {observation.outcome}. {_fix(observation)}"
    if not observation.needless and (globs := unsent(observation, runtime.address.to_user)):
        return f"sent no request that matches {globs[0]} within {PATIENCE_SECONDS} s. {_fix(observation)}"
    return None


def _fix(observation: Observation) -> str:
    if observation.is_cut_short:
        return "ABE had withheld a write before it. On data that may change, set `writes: all`"
    return "Bring its steps up to date"


async def _fitted(runtime: Runtime, walker: Walker, journey: ImportedJourney, step: Step) -> Step | None:
    """With what only the page can tell: which selector works, the control's whole name, and its kind."""
    if not step.selector or step.action_type == "scroll":
        return step
    found = await _find(walker, step, [step.selector, *journey.other_selectors.get(step.selector, [])])
    if found is None:
        return None
    selector, control = found
    kind = control.field.type if control.field else ""
    if kind == "password" and step.action_type == "fill" and step.value:
        runtime.redactor.name(password_name(step), step.value)
    action = step.action_type
    if action == "fill" and kind.startswith("select-"):  # The Recorder has one word for typing and for choosing.
        action = "select"
    elif action == "click" and control.field and kind == "checkbox":  # or each trial would undo the one before
        action = "uncheck" if control.field.checked else "check"
    names = {"label": control.label or None, "to_label": control.to_label or None}
    return step.model_copy(update={"action_type": action, "selector": selector, **names})


async def _find(walker: Walker, step: Step, selectors: list[str]) -> tuple[str, Control] | None:
    deadline = clock() + TEAM_FIND_MS
    while walker.tab.usable and clock() < deadline:
        for selector in selectors:
            if control := await walker.tab.identify(step.model_copy(update={"selector": selector}), _GLANCE_MS):
                return selector, control
    return None
