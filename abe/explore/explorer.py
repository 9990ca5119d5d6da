"""The baseline pass: a seeded walk over the app, untried things first."""

import asyncio
import re
from collections import deque
from contextlib import suppress
from urllib.parse import urlsplit

from abe.browser.driver import TabLost
from abe.config.settings import NamedJourney
from abe.explore.app_map import MOST_SIGHTINGS, AppMap
from abe.explore.filling import fill_in, find_again
from abe.explore.forms import Filler
from abe.explore.frontier import Frontier
from abe.explore.revisits import Revisits
from abe.explore.routes import LONGEST_TRAIL, Route
from abe.explore.tasks import Task, TaskMaker
from abe.explore.walker import LoginRenewed, OutOfActions, Walker
from abe.model.events import PhaseStarted
from abe.model.forms import Form
from abe.model.observations import Exchange
from abe.model.steps import Step
from abe.runtime.runtime import Runtime

MOST_FURTHER_PAGES = 3
MOST_STAGES = 6
_NUMBERED = re.compile(r"""[=:]\d{1,4}(?![\w.-])|cursor|after|next""", re.IGNORECASE)
# Playwright and Chromium keep a little of every page until its context closes.
_STEPS_PER_TAB = 250


class Explorer:
    def __init__(self, runtime: Runtime, app_map: AppMap) -> None:
        settings = runtime.settings
        self._runtime, self._app_map = runtime, app_map
        self._frontier = Frontier(settings.seed)
        self._filler = Filler(settings.seed, settings.fields)
        self._revisits = Revisits(TaskMaker.of(runtime).is_harmless)
        self._pages_fetched: set[str] = set()
        self._later_stages: set[str] = set()  # submissions that first showed when another form was sent
        starts = [Task(path, "", 0, Step.navigate(runtime.url(path))) for path in ["", *settings.start_paths]]
        self._first: deque[NamedJourney | Task] = deque([*settings.journeys, *starts])

    async def explore(self) -> None:
        runtime, app_map = self._runtime, self._app_map
        runtime.emit(PhaseStarted(phase="baseline", total=runtime.settings.max_actions))
        try:
            async with asyncio.timeout(runtime.budget.left("baseline")):
                while not app_map.stop_reason:
                    self._frontier.leave()
                    async with runtime.driver.tab() as tab:
                        with suppress(*TabLost):
                            await self._work(Walker(runtime, app_map, self._frontier, tab))
        except OutOfActions:
            app_map.stop_reason = f"maxActions ({runtime.settings.max_actions}) was reached"
        except TimeoutError:
            app_map.stop_reason = "its share of maxSeconds was spent"

    async def _work(self, walker: Walker) -> None:
        while walker.steps_done < _STEPS_PER_TAB:
            if self._first:
                work, here = self._first.popleft(), False
            elif taken := self._frontier.take():
                work, here = taken
            else:
                self._app_map.stop_reason = "nothing new was left to try"
                return
            if isinstance(work, NamedJourney):
                await self._follow(walker, work)
                continue
            try:
                await self._try(walker, work, here)
            except LoginRenewed:
                with suppress(LoginRenewed):
                    await self._try(walker, work, False)
            if walker.screen and not work.odd:
                for task in self._revisits.after(walker.tab.current, walker.screen, walker.route):
                    self._frontier.add(task)

    async def _follow(self, walker: Walker, journey: NamedJourney) -> None:
        steps = [self._runtime.resolve(step) for step in journey.steps]
        opening = [] if steps[0].action_type == "navigate" else [Step.navigate(self._runtime.url(""))]
        walker.task, walker.by_team, walker.route = None, True, Route()
        try:
            for number, step in enumerate([*opening, *steps], 1 - len(opening)):
                if not await walker.do(step):
                    name = f"“{journey.name}”" if journey.name else "from the settings"
                    problem = f"{step.selector or step.url} is {walker.tab.current.outcome}"
                    self._runtime.warn(f"The journey {name} stopped at step {number}: {problem}.")
                    return
        except LoginRenewed:
            self._runtime.warn(f"The journey “{journey.name}” ended the login, so it was not followed further.")
        finally:
            walker.by_team = False

    async def _try(self, walker: Walker, task: Task, here: bool) -> None:
        walker.task = task
        starts_anywhere = task.step is not None and task.step.action_type == "navigate"
        can_start = starts_anywhere or (here and len(walker.route.trail) < LONGEST_TRAIL)
        if can_start and (await self._perform(walker, task) or starts_anywhere):
            return
        if not await walker.travel(task.route) or not await self._perform(walker, task):
            self._app_map.journeys_skipped += 1

    async def _perform(self, walker: Walker, task: Task, stage: int = 1) -> bool:
        if task.form is None:
            done = task.step is not None and await self._page_through(walker, task.step)
            if done and task.template and walker.screen:
                self._frontier.followed(task, walker.screen)
            # A choice that has sent nothing yet is waiting for its form.
            waits = (
                done and task.chooses and not any(each.is_data or each.top_level for each in walker.tab.current.asked)
            )
            if waits and walker.screen and (submission := TaskMaker.of(self._runtime).submission_on(walker.screen)):
                await self._perform(walker, submission)
            return done
        form = find_again(walker, task.form)
        if form is None:
            return False
        odd = task.step if task.odd else None
        if task.step and not odd and not await walker.do(task.step):
            return False
        form = await fill_in(walker, self._filler, form, task.step)
        if odd and not await walker.do(odd, look=False):
            return False
        typed_in = next((each for each in form.texts if odd and each.selector == odd.selector), None)
        if (submit := form.submit(task.button, typed_in)) and await walker.do(submit):
            self._app_map.forms.add(task.form.name)
            following = self._next_stage(walker, task, form)
            if following and stage < MOST_STAGES:
                await self._perform(walker, following, stage + 1)
        return True

    def _next_stage(self, walker: Walker, task: Task, sent: Form) -> Task | None:
        """In a form of several stages, what was entered early may do its harm only once the last is sent."""
        if walker.screen is None or find_again(walker, sent):
            return None
        following = TaskMaker.of(self._runtime).submission_on(walker.screen)
        if following is None:
            return None
        if following.kind in self._frontier.new_kinds:
            self._later_stages.add(following.kind)
            if not task.step:
                return None  # The frontier takes it from here.
        server_has_seen_it = task.odd and any(each.is_data or each.top_level for each in walker.tab.current.asked)
        return following if following.kind in self._later_stages and not server_has_seen_it else None

    async def _page_through(self, walker: Walker, step: Step) -> bool:
        """Does a step, and again while it keeps fetching further pages of something."""
        if not await walker.do(step):
            return False
        for _ in range(MOST_FURTHER_PAGES):
            last = walker.tab.current
            pages = {
                f"{each.url} {each.body}"
                for each in last.asked
                if each.is_data and not each.writes and (step.action_type == "scroll" or _asks_for_a_page(each))
            }
            goes_on = step.action_type in ("click", "scroll") and not last.loaded and pages - self._pages_fetched
            if (
                not goes_on
                or len(self._pages_fetched) > MOST_SIGHTINGS
                or not walker.shows(step.selector, enabled=True)
            ):
                break
            self._pages_fetched |= pages
            if not await walker.do(step):
                break
        return True


def _asks_for_a_page(exchange: Exchange) -> bool:
    parts = urlsplit(exchange.url)
    return bool(_NUMBERED.search(f"{parts.query} {exchange.body}") or re.search(r"/pages?/\d", parts.path))
