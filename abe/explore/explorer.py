"""The baseline pass: a seeded walk over the app, untried things first."""

import asyncio
import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from abe.browser.channel import PageCodeFailed
from abe.browser.driver import TabLost
from abe.config.settings import NamedJourney
from abe.evidence.observations import Exchange
from abe.explore.app_map import AppMap
from abe.explore.filling import fill_in, find_again, set_apart_by, try_plainer_values
from abe.explore.forms import Filler
from abe.explore.frontier import Frontier
from abe.explore.revisits import Revisits
from abe.explore.routes import LONGEST_TRAIL
from abe.explore.sightings import MOST_SIGHTINGS
from abe.explore.tasks import Task, TaskMaker
from abe.explore.team_journeys import follow
from abe.explore.walker import OutOfActions, TryAgain, Walker
from abe.model.endpoints import page_family
from abe.model.events import PhaseStarted
from abe.model.forms import Form
from abe.model.steps import Step
from abe.runtime.runtime import Runtime

MOST_FURTHER_PAGES = 3
MOST_STAGES = 6
_MOST_TRIES = 6
_LEAST_SHARE_LEFT = 0.1
_NO_MORE_TIME = "the rest of maxSeconds was needed to test what it had found"
_FURTHER_PAGE = re.compile(
    r"""\b(page|p|offset|skip|start|from|batch)\W{1,3}[1-9]|cursor|\b(after|next)\W{1,3}\w""", re.IGNORECASE
)
# Playwright and Chromium keep a little of every page until its context closes.
_STEPS_PER_TAB = 250


class Explorer:
    def __init__(self, runtime: Runtime, app_map: AppMap) -> None:
        settings = runtime.settings
        self._runtime, self._app_map = runtime, app_map
        self._frontier = Frontier(settings.seed)
        self._filler = Filler(app_map.chance, settings.fields)
        self._revisits = Revisits(TaskMaker.of(runtime).is_harmless)
        self._tried_again: NamedJourney | Task | None = None
        self._pages_fetched: set[str] = set()
        self._later_stages: set[str] = set()  # submissions that first showed when another form was sent
        starts = [Task(path, "", 0, Step.navigate(runtime.url(path))) for path in ["", *settings.start_paths]]
        self._first: deque[NamedJourney | Task] = deque([*settings.journeys, *starts])

    async def explore(self, is_time_up: Callable[[], bool]) -> None:
        """`is_time_up` is asked between tasks."""
        runtime, app_map = self._runtime, self._app_map
        runtime.emit(PhaseStarted(phase="baseline", total=runtime.settings.max_actions))
        try:
            # A single task can take long too, as with a page that never loads.
            async with asyncio.timeout(runtime.budget.left_for_testing() - runtime.budget.seconds * _LEAST_SHARE_LEFT):
                while not app_map.stop_reason:
                    self._frontier.leave()
                    async with runtime.driver.tab() as tab:
                        await self._work(Walker(runtime, app_map, self._frontier, tab), is_time_up)
        except TimeoutError:
            app_map.stop_reason = _NO_MORE_TIME
        except OutOfActions:
            app_map.stop_reason = f"maxActions ({runtime.settings.max_actions}) was reached"

    async def _work(self, walker: Walker, is_time_up: Callable[[], bool]) -> None:
        focus = self._app_map.focus
        while walker.steps_done < _STEPS_PER_TAB:
            if is_time_up():
                self._app_map.stop_reason = _NO_MORE_TIME
                return
            if self._first:
                work, here = self._first.popleft(), False
            elif taken := self._frontier.take(is_narrow := bool(focus and focus.is_narrow)):
                work, here = taken
            elif focus and focus.widen_if_unmet():
                continue
            else:
                self._app_map.stop_reason = f"nothing new was left {'in what changed' if is_narrow else 'to try'}"
                return
            try:
                await self._do(walker, work, here)
            except TabLost as loss:
                if isinstance(loss, PageCodeFailed):
                    self._app_map.first_trouble = str(loss)
                # A page that froze is a finding. One that went with the browser has yet to be tried.
                if not (walker.tab.current.hung or walker.tab.current.crashed or work is self._tried_again):
                    self._tried_again = work
                    self._first.appendleft(work)
                return

    async def _do(self, walker: Walker, work: NamedJourney | Task, here: bool) -> None:
        if isinstance(work, NamedJourney):
            self._app_map.journey_ends[id(work)] = trouble = await follow(self._runtime, walker, work)
            if trouble:
                self._runtime.warn(trouble)
            return
        for tries in range(_MOST_TRIES):
            with suppress(TryAgain):
                was_done = await self._try(walker, work, here and not tries)
                self._app_map.journeys_skipped += not was_done
                self._learn_from(work, walker, was_done)
                break
        if walker.screen and not work.odd:
            for task in self._revisits.after(walker.tab.current, walker.screen, walker.route):
                self._frontier.add(task)

    def _learn_from(self, task: Task, walker: Walker, was_done: bool) -> None:
        if task.template and task.sort == "link":
            if was_done and walker.screen:
                self._frontier.followed(task, walker.screen)
        elif task.template and not (was_done and any(each.writes for each in walker.tab.current.asked)):
            self._frontier.opened(task, was_done=was_done)

    async def _try(self, walker: Walker, task: Task, here: bool) -> bool:
        walker.task = task
        starts_anywhere = task.step is not None and task.step.action_type == "navigate"
        can_start = starts_anywhere or (here and (task.finishes or len(walker.route.trail) < LONGEST_TRAIL))
        if can_start and task.can_go_short:
            walker.route = walker.route.or_shorter(task.route)
        if can_start and (await self._perform(walker, task) or starts_anywhere):
            return True
        return await walker.travel(task.route) and await self._perform(walker, task)

    async def _perform(self, walker: Walker, task: Task, stage: int = 1) -> bool:
        if task.form is None:
            done = task.step is not None and await self._page_through(walker, task.step)
            # A choice that has sent nothing yet is waiting for its form.
            waits = done and task.chooses and not any(each.role or each.top_level for each in walker.tab.current.asked)
            if waits and walker.screen and (submission := TaskMaker.of(self._runtime).submission_on(walker.screen)):
                await self._perform(walker, submission)
            return done
        form = find_again(walker, task.form)
        if form is None or (task.finishes and not walker.shows(task.anchor)):
            return False
        odd = task.step if task.odd else None
        if task.step and not odd and not await set_apart_by(walker, form, task.step):
            return False
        before = walker.route
        form = await fill_in(walker, self._filler, form, task.step)
        if odd and not await walker.do(odd, look=False):
            return False
        typed_in = next((each for each in form.texts if odd and each.selector == odd.selector), None)
        # A Save that shows only once something has changed.
        button = task.button or next((each for each in form.buttons[:1] if not task.form.buttons), None)
        if button and not TaskMaker.of(self._runtime).is_harmless(button) and not task.button:
            button = None
        if (submit := form.submit(button, typed_in)) and await walker.do(submit):
            self._app_map.forms.add(task.form.name)
            is_idle = not (task.step or walker.tab.current.asked or walker.tab.previous.asked)
            if submit.action_type == "press" and is_idle and walker.shows(submit.selector):
                await walker.do(submit.model_copy(update={"value": "Tab"}))  # A field may save when it is left.
            if not task.step:
                await try_plainer_values(walker, self._filler, form, before, submit)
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
        server_has_seen_it = task.odd and any(each.role or each.top_level for each in walker.tab.current.asked)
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
                if each.role == "read" and (step.action_type == "scroll" or _asks_for_a_page(each))
            }
            stayed = not last.loaded and page_family(last.url) == page_family(last.url_before)
            goes_on = step.action_type in ("click", "scroll") and stayed and pages - self._pages_fetched
            is_there = step.action_type == "scroll" or walker.shows(step.selector, enabled=True)
            if not goes_on or len(self._pages_fetched) > MOST_SIGHTINGS or not is_there:
                break
            self._pages_fetched |= pages
            if not await walker.do(step):
                break
        return True


def _asks_for_a_page(exchange: Exchange) -> bool:
    parts = urlsplit(exchange.url)
    return bool(_FURTHER_PAGE.search(f"{parts.query} {exchange.body}") or re.search(r"/pages?/\d", parts.path))
