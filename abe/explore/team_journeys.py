"""Follows the journeys that the settings give."""

from abe.config.settings import NamedJourney
from abe.explore.routes import Route
from abe.explore.walker import TryAgain, Walker
from abe.model.steps import Step
from abe.runtime.runtime import Runtime


async def follow(runtime: Runtime, walker: Walker, journey: NamedJourney) -> None:
    steps = [runtime.resolve(step) for step in journey.steps]
    opening = [] if steps[0].action_type == "navigate" else [Step.navigate(runtime.url(""))]
    name = f"“{journey.name}”" if journey.name else "from the settings"
    walker.task, walker.team, walker.route = None, journey.name, Route()
    try:
        for number, step in enumerate([*opening, *steps], 1 - len(opening)):
            runtime.trust(step)
            if not await walker.do(step):
                problem = f"{step.selector or step.url} is {walker.tab.current.outcome}"
                runtime.warn(f"The journey {name} stopped at step {number}: {problem}.")
                return
    except TryAgain:
        runtime.warn(f"The journey {name} met an ended login or a rate limit, so it was not followed further.")
    finally:
        walker.team = None
