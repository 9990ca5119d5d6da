"""Moves one tab through the app, and notes in the app_map what each step shows."""

import zlib
from urllib.parse import parse_qsl, urlsplit

from abe.browser.channel import PageGone
from abe.browser.tab import Tab
from abe.detect.judge import judge_step
from abe.explore.app_map import MOST_SUSPICIONS, AppMap
from abe.explore.frontier import Frontier
from abe.explore.routes import Route
from abe.explore.tasks import Task, TaskMaker, screen_key
from abe.model.events import StateDiscovered
from abe.model.observations import Observation
from abe.model.screens import Screen
from abe.model.steps import Step
from abe.runtime.login import asks_login, has_login, renew_if_lapsed
from abe.runtime.runtime import Runtime


class OutOfActions(Exception):
    pass


class Walker:
    def __init__(self, runtime: Runtime, app_map: AppMap, frontier: Frontier, tab: Tab) -> None:
        self.tab = tab
        self.route = Route()
        self.screen: Screen | None = None
        self.task: Task | None = None
        self.by_team = False
        self.steps_done = 0
        self._runtime, self._app_map, self._frontier = runtime, app_map, frontier

    async def travel(self, route: Route) -> bool:
        """Goes back to a screen as a new visitor would."""
        anchor = self.task.anchor if self.task else None
        for journey in route.journeys(self._app_map.prelude):
            if self._app_map.is_dead_end(journey):
                continue
            for length, step in enumerate(journey, 1):
                if not await self.do(step, look=length == len(journey), learn=False):
                    self._app_map.dead_ends.add(journey[:length])
                    break
            else:
                if self.shows(anchor):
                    return True
        return False

    def shows(self, selector: str | None, *, enabled: bool = False) -> bool:
        controls = self.screen.controls if self.screen else []
        return not selector or any(each.selector == selector and not (enabled and each.disabled) for each in controls)

    async def do(self, step: Step, *, look: bool = True, learn: bool = True) -> bool:
        runtime, tab = self._runtime, self.tab
        if self._app_map.actions >= runtime.settings.max_actions:
            raise OutOfActions
        if step.action_type == "navigate" and not (self.by_team and self.route.trail):
            await tab.restore(runtime.driver.storage, used=self.steps_done > 0)
        allowed = self.screen and any(each.allowed and each.selector == step.selector for each in self.screen.controls)
        if self.by_team or allowed:
            runtime.trusted_steps.add(step)
        tab.interceptor.guarding = step not in runtime.trusted_steps
        observation = await tab.perform(step, find_ms=10_000 if self.by_team else 400)
        await runtime.account_for(observation, "baseline")
        if not self._app_map.screens and step.action_type == "navigate":
            self._app_map.first_trouble = _trouble(observation)
        if observation.outcome != "done":
            return False
        self.steps_done += 1
        self._app_map.actions += 1
        earlier, route = self.screen, self.route.then(step)
        if self.by_team and self.route.trail:
            route = Route(route.short, (*self.route.trail, step), route.screens)
        if (look or observation.loaded) and tab.usable:
            seen = await tab.survey()
            self.screen = seen and TaskMaker.of(runtime).without_harmful_fields(seen)
        await self._note(observation, route, learn)
        if not tab.usable:
            raise PageGone
        self.route = route
        if self.screen is not earlier:
            await self._arrive(observation, earlier)
        return True

    async def _note(self, observation: Observation, route: Route, learn: bool) -> None:
        app_map, task = self._app_map, self.task if learn else None
        app_map.learn(observation, route, task.signature if task else "", self.by_team, bool(task and task.odd))
        for finding in judge_step(observation, self._runtime.typed):
            if finding.cause in app_map.suspicions:
                app_map.suspect_again(finding, route, observation)
            elif len(app_map.suspicions) < MOST_SUSPICIONS:
                capture = await self._runtime.capture(self.tab)
                app_map.suspect(finding, route, observation, capture)

    async def _arrive(self, observation: Observation, earlier: Screen | None) -> None:
        screen = self.screen
        document = observation.document
        if screen is None or not self._runtime.rules.may_visit(screen.url):
            self._frontier.leave()
            return
        newly_asked = asks_login(self._runtime, screen) and (
            observation.loaded or not asks_login(self._runtime, earlier)
        )
        asked_for = next((each.url for each in observation.exchanges if each.top_level), observation.url_before)
        if newly_asked and await renew_if_lapsed(self._runtime, asked_for):
            raise LoginRenewed
        if not self._app_map.screens and screen.asks_password and not has_login(self._runtime):
            self._runtime.warn("The first page asks for a password. Give a login under `auth`, or ABE stays outside.")
        key = screen_key(screen)
        number = zlib.crc32(key.encode())
        if number not in self._app_map.screens and not (document and document.status >= 400):
            self._app_map.screens.add(number)
            self._app_map.learn_names(screen)
            self._runtime.emit(StateDiscovered(state_id=f"state_{number:08x}", url=screen.url, title=screen.title))
        if earlier and len(self.route.short) == 2 and not self._app_map.prelude and _was_wall(earlier, screen):
            self._app_map.prelude = (observation.step,)
        self.route = self.route.arrived(observation, f"{number:x}")
        # What an odd value leads to is seen, but its echoes in links and fields are not worth exploring.
        if observation.step.edited or (self.task and self.task.odd and observation.url != observation.url_before):
            self._frontier.leave()
        else:
            filtered = any(
                value in self._runtime.typed for _, value in parse_qsl(urlsplit(screen.url).query) if value[3:]
            )
            same_page = observation.url == observation.url_before and not observation.loaded
            self._frontier.arrive(TaskMaker.of(self._runtime).on(screen), self.route, same_page, filtered)


class LoginRenewed(Exception):
    """The step met a lapsed login, so its task is worth another try."""


def _trouble(observation: Observation) -> str:
    url = observation.step.url
    document = observation.document
    if document and observation.guarded:
        return f"{url} leads to {document.url}, which {observation.guarded[0]}. Start there, or see `allow`"
    if document and document.status in (401, 403):
        return f"{url} answered {document.status}. Give a login under `auth`"
    answer = f"answered {document.status or document.error}" if document else "did not load"
    return f"{url} {answer} and showed no page. Give the address of a page of the app"


def _was_wall(earlier: Screen, screen: Screen) -> bool:
    """Whether a few controls have given way to the page behind them."""
    gone = not {each.selector for each in earlier.controls} & {each.selector for each in screen.controls}
    in_dialog = all(each.in_dialog or each.kind == "scroll" for each in earlier.controls)
    return earlier.url == screen.url and gone and (in_dialog or len(earlier.controls) <= 4) and bool(screen.controls)
