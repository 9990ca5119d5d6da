"""Moves one tab through the app, and notes in the map what each step shows.

A step is also the healthy half of its experiments, if the tab came to it by the journey that they will take. So a new
write that is met on a detour is held back, and done again by the short way: it may work only once.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from abe.browser.channel import PageGone
from abe.browser.tab import Tab
from abe.evidence.observations import Exchange, Observation, Trial
from abe.evidence.roles import carries, is_named_like_no_write, reads_among, settle_roles, typed_values
from abe.explore import arriving, walls
from abe.explore.agenda import Agenda
from abe.explore.app_map import MOST_SUSPICIONS, AppMap
from abe.explore.caution import Caution
from abe.explore.complaints import is_sent_back
from abe.explore.names_in_requests import Clues, may_be_named_beside
from abe.explore.offers import Offers
from abe.explore.record_names import RecordNames
from abe.explore.routes import Route
from abe.explore.sightings import Sighting
from abe.explore.tasks import Purpose, Task
from abe.judge.step import judge_step
from abe.model.events import Pass
from abe.model.forms import control_of, seems_to_commit
from abe.model.made_up_values import fresh_names, plain, renamed_journey, typed_in, without_words, words_in
from abe.model.steps import Journey, Step, enters_data
from abe.model.stored_map import Way
from abe.model.survey import Control, Survey
from abe.runtime.checks import apply_checks
from abe.runtime.login import asks_login, check_first_page, has_login, refusals_in, renew_if_lapsed
from abe.runtime.runtime import Runtime
from abe.runtime.safety import deletes
from abe.runtime.watching import Watcher

_FIND_MS = 400
_TRAVEL_FIND_MS = 1500  # No survey has seen the control first.
_LONGEST_DETOUR = 12
TEAM_FIND_MS = 10_000
_NO_REQUEST = Exchange("", "", "", "", 0)


class OutOfActions(Exception):
    pass


class Leg(NamedTuple):
    """One step on a way of the stored map."""

    way: Way
    find_ms: float
    offers: bool  # Its screen may have something new to try.


class Walker:
    def __init__(self, runtime: Runtime, app_map: AppMap, agenda: Agenda, tab: Tab) -> None:
        self.tab = tab
        self.route = Route()
        self.screen: Survey | None = None  # without the fields that ABE has to leave alone
        self.whole_screen: Survey | None = None
        self.leg: Leg | None = None
        self.task: Task | None = None
        self.team: str | None = None  # the name of the team's journey that is being followed
        self.steps_done = 0
        self.sent: dict[str, bool] = {}  # the endpoints that the present task has called, and whether they write
        self._runtime, self._app_map, self._agenda = runtime, app_map, agenda
        self._observations: list[Observation] = []  # of the trail, while that is recorded
        self._is_repeating = self._is_travelling = self._in_focus = self._is_on_changed_page = False
        self._is_filling = False
        tab.time.may_skip = True

    async def travel(self, route: Route) -> bool:
        """Goes back to a screen as a new visitor would."""
        anchor = self.task.anchor if self.task else None
        for journey in route.journeys(self._app_map.prelude):
            is_too_dear = journey != route.short and len(journey) > _LONGEST_DETOUR
            if (
                not (is_too_dear or self._app_map.is_dead_end(journey))
                and await self._follow(journey)
                and self.shows(anchor)
            ):
                self.route = replace(self.route, names=self.route.names | route.names)
                return True
        return False

    async def take_a_link_to(self, route: Route) -> bool:
        """Where links load no page, one that is on screen is far quicker than a new visit."""
        trail, link = self.route.trail, self._app_map.graph.link_to(route.short[0]) if route.short else None
        has_left_traces = any(map(enters_data, trail)) or self._app_map.writes_on((*trail, *route.short))
        if not (link and self.shows(link.selector)) or has_left_traces or len(trail) > _LONGEST_DETOUR:
            return False
        anchor = self.task.anchor if self.task else None
        has_arrived = await self.do(link, learn=False) and self.route.short == route.short[:1]
        return has_arrived and await self._follow(route.short[1:]) and self.shows(anchor)

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Meanwhile no step begins a task of its own, whatever it brings."""
        self._is_filling = True
        try:
            yield
        finally:
            self._is_filling = False

    async def straighten(self) -> bool:
        """Comes to the present screen again by the short way, so that a save need not be held back and done twice."""
        if self.route.is_direct or not self._runtime.settings.network_chaos.enabled:
            return True
        self._is_repeating = True
        try:
            return await self.travel(self.route)
        finally:
            self._is_repeating = False

    async def _follow(self, journey: Journey, *, may_leave_out: bool = False) -> bool:
        """It `may_leave_out` one click whose control is gone, such as on a tooltip that was showing by chance."""
        # What was saved once under these names may not be saved under them again.
        saved = [word for word in typed_in(journey) if word in self._app_map.makers]
        names = fresh_names(saved, self._app_map.chance, self._runtime.used_names)
        for length, step in enumerate(renamed_journey(journey, names), 1):
            if await self.do(step, look=length == len(journey), learn=False):
                continue
            if not (may_leave_out and step.action_type in ("click", "hover")):
                self._app_map.dead_ends.add(journey[:length])
                return False
            may_leave_out = False
        return True

    def shows(self, selector: str | None, *, enabled: bool = False) -> bool:
        controls = self.screen.controls if self.screen else []
        wanted = without_words(selector or "")
        return not selector or any(
            without_words(each.selector) == wanted and not (enabled and each.disabled) for each in controls
        )

    def may_touch(self, control: Control) -> bool:
        return not control.disabled and Caution.of(self._runtime).is_harmless(control)

    async def do(self, step: Step, *, look: bool = True, learn: bool = True) -> bool:
        runtime, tab = self._runtime, self.tab
        self._is_travelling = not learn
        counts, chosen = not (self._is_led or self._is_repeating), self._app_map.actions - self._app_map.retraced
        if counts and (most := runtime.settings.max_actions) is not None and chosen >= most:
            raise OutOfActions
        step = self.as_shown(step)
        if any(each.allowed and each.selector == step.selector for each in self._controls):
            runtime.trust(step)
            runtime.allowed_steps.add(plain(step))
        if self._app_map.code and not self.steps_done:
            await tab.code_that_ran()
        route = await self._extend_route(step)
        is_healthy_half = learn and self._is_recording and (route.is_direct or self._is_repeating)
        shown = await tab.look() if learn and may_be_named_beside(step, self.screen) else None
        clues = Clues(route.short, self.screen, shown)
        observation = await (self._watch(step) if is_healthy_half else self._pass_through(step, route, learn, clues))
        route = self._app_map.names.added_to(route, observation.exchanges, clues)
        if observation.held_back:
            return await self._do_by_the_short_way(step, look, observation.held_back[0])
        if not self._app_map.screens and step.action_type == "navigate":
            self._app_map.first_trouble = walls.trouble_with(observation)
        if observation.rate_limited:
            raise TryAgain
        if observation.outcome != "done":
            return False
        self.steps_done += 1
        self._app_map.actions += not self._is_repeating
        self._app_map.retraced += self.leg is not None
        self._observations.append(observation)
        earlier = self.screen
        await self._note_code(observation, route)
        if (look or observation.loaded) and tab.usable:
            seen = self.whole_screen = await tab.survey()
            self.screen = seen and Caution.of(runtime).without_harmful_fields(seen)
        await apply_checks(runtime, tab, observation)
        offered = frozenset(each.selector for each in self._controls) if self.screen is not earlier else None
        await self._note(observation, route, learn, is_healthy_half, offered)
        if not tab.usable:
            raise PageGone
        self.route = route
        if self.screen is not earlier:
            await self._arrive(observation, earlier)
        return True

    async def _note_code(self, observation: Observation, route: Route) -> None:
        code, focus = self._app_map.code, self._app_map.focus
        functions = await self.tab.code_that_ran() if code and self.tab.usable else []
        if code:
            self._app_map.learn_files(observation, route, files := await code.files_of(functions))
            if self.leg:
                self._app_map.memory.files[self.leg.way.id] |= files
        self._in_focus = bool(focus and await focus.touches(functions))
        # Typing into a changed page need not run its code, and is still about that page.
        self._is_on_changed_page &= not observation.loaded and observation.url == observation.url_before
        self._is_on_changed_page |= self._in_focus

    @property
    def _is_led(self) -> bool:
        """By a journey of the team's, or a way of the map. Either is gone as it stands."""
        return self.team is not None or self.leg is not None

    @property
    def _controls(self) -> list[Control]:
        return self.screen.controls if self.screen else []

    @property
    def _is_recording(self) -> bool:
        return self.tab.traffic.recorder.recording is not None

    def as_shown(self, step: Step) -> Step:
        """A step that names a record of ABE's, which has been made again under another name."""
        if not words_in(step.selector) or any(each.selector == step.selector for each in self._controls):
            return step
        wanted = without_words(step.selector or "")
        shown = next((each for each in reversed(self._controls) if without_words(each.selector) == wanted), None)
        return shown.step(step.action_type, step.value) if shown else step

    async def _extend_route(self, step: Step) -> Route:
        tab, route = self.tab, self.route.then(step)
        if self._is_led and self.route.trail:
            route = Route.exactly((*self.route.trail, step), self.route.names)
        elif step.action_type == "navigate":
            await tab.free_memory()
            await tab.restore(self._runtime.driver.storage, used=self.steps_done > 0)
            tab.traffic.recorder.start(keeps=self._runtime.settings.network_chaos.enabled)
            self._observations = []
        elif not self._is_repeating:
            if any(word in self._app_map.makers for word in words_in(step.selector)):
                # The record is saved, so its page has it without the steps that made it.
                route = Route((Step.navigate(tab.url), step), route.trail, ("", ""), route.names)
            if not route.is_direct:
                tab.traffic.recorder.start(keeps=False)
                self._observations = []
        tab.at_step(len(route.trail))
        return route

    @property
    def _during(self) -> Pass:
        return "chaos" if self._is_repeating else "baseline"

    @property
    def _find_ms(self) -> float:
        if self.leg:
            return self.leg.find_ms
        if self._is_travelling and self.team is None:
            return self._runtime.driver.setup.habits.lateness.patience_ms(_TRAVEL_FIND_MS)
        return _FIND_MS if self.team is None else TEAM_FIND_MS

    async def _watch(self, step: Step) -> Observation:
        tab, before = self.tab, None
        if step.action_type != "navigate":
            if step.selector and self.team is not None:
                await tab.until_shown(step, self._find_ms)
            before = await tab.look()
        watcher = Watcher(tab, self._runtime)
        async with watcher.watching():
            observation = await self._runtime.perform(tab, step, self._find_ms, self._during)
            if observation.outcome == "done" and tab.usable:
                await watcher.glance()
                if await tab.waiter.until_deferred_write():
                    await watcher.glance()
        observation.before = before
        return observation

    async def _pass_through(self, step: Step, route: Route, learn: bool, clues: Clues) -> Observation:
        def is_new_write(exchange: Exchange) -> bool:
            sightings, observation = self._app_map.sightings, self.tab.current
            has_moved = observation.loaded or (observation.on_link and self.tab.url != observation.url_before)
            if exchange.role != "write" or has_moved:
                return False
            is_hopeless = sightings.hard_to_repeat[exchange.endpoint] > 1
            is_no_write = exchange.endpoint in sightings.no_writes and not exchange.top_level
            if is_hopeless or is_no_write or is_named_like_no_write(exchange):
                return False
            named = self._app_map.names.added_to(route, [exchange], clues)
            return sightings.has_room_for(sightings.occasion(exchange, observation, named))

        may_write = step.action_type not in ("navigate", "scroll", "hover") and not (self.task and self.task.odd)
        if learn and may_write and self._runtime.settings.network_chaos.enabled and not self._is_repeating:
            self.tab.interceptor.holds_back = is_new_write
        try:
            observation = await self._runtime.perform(self.tab, step, self._find_ms, self._during)
            if self.tab.usable:
                await self.tab.waiter.until_deferred_write()
            return observation
        finally:
            self.tab.interceptor.holds_back = None

    async def _do_by_the_short_way(self, step: Step, look: bool, endpoint: str) -> bool:
        route, self._is_repeating = self.route, True
        # The click that is left out could be the one that chose what to delete.
        may_delete = any(deletes(control_of(each)) for each in (*route.trail, step))
        try:
            for journey in route.journeys(self._app_map.prelude):
                may_leave_out = journey == route.trail and not may_delete
                if self._app_map.is_dead_end(journey) or not await self._follow(journey, may_leave_out=may_leave_out):
                    continue
                self.route = Route.exactly(self.route.trail, route.names)
                if await self.do(step, look=look) and any(each.method != "GET" for each in self.tab.current.exchanges):
                    self._app_map.actions += 1
                    return True
            self._app_map.sightings.hard_to_repeat[endpoint] += 1
            return False
        finally:
            self._is_repeating = False

    async def _note(
        self, observation: Observation, route: Route, learn: bool, is_healthy_half: bool, offered: frozenset[str] | None
    ) -> None:
        app_map, task, recorder = self._app_map, self.task if learn else None, self.tab.traffic.recorder
        await recorder.complete()
        settle_roles(observation, typed_values(route.trail))
        self._set_apart_a_save_on_blur(observation)
        whole = Sighting(_NO_REQUEST, route, task.signature if task else "", self.team, bool(task and task.odd))
        whole = replace(whole, action=app_map.actions, in_focus=self._in_focus, offered=offered)
        whole = replace(whole, in_passing=not learn, way=self.leg.way.id if self.leg and learn else None)
        whole = replace(whole, was_sent_back=bool(self.screen and is_sent_back(observation, self.screen)))
        if is_healthy_half and recorder.recording and observation.after:
            recording = recorder.recording.so_far(reads_among(self._observations))
            healthy = Trial(route.trail, (), list(self._observations), recording=recording)
            whole = replace(whole, healthy=healthy)
            kept = [pair for pair in app_map.sighted(observation, whole) if app_map.sightings.would_keep(*pair)]
            if any(sighting.healthy and sighting.exchange.writes for _, sighting in kept):
                healthy.captures["end"] = await self._runtime.capture(self.tab, html=False)
        app_map.learn(observation, whole)
        self.sent |= {each.endpoint: each.writes for each in observation.asked if each.role and task}
        choice = app_map.memory.choice
        is_chosen = not choice.globs or any(choice.has(each.endpoint) for each in observation.exchanges)
        counts = is_chosen and not (self.leg and _opens_what_is_gone(observation))
        for finding in judge_step(observation, self._runtime.typed) if counts else ():
            if finding.cause in app_map.suspicions:
                app_map.suspect_again(finding, route, observation)
            elif len(app_map.suspicions) < MOST_SUSPICIONS:
                capture = await self._runtime.capture(self.tab)
                app_map.suspect(finding, route, observation, capture)

    def _set_apart_a_save_on_blur(self, observation: Observation) -> None:
        """It belongs to leaving the field, and not to whatever the next step was for."""
        typing, step = self.tab.previous.step, observation.step
        goes_on = step.action_type in ("fill", "select") or observation.on_link
        if typing.action_type != "fill" or not goes_on or step.selector == typing.selector or self.tab.previous.writes:
            return
        own = step.value or ""
        saves = [each for each in observation.writes if words_in(typing.value) and carries(each, typing.value or "")]
        for save in (each for each in saves if self.team is None and not (len(own) > 2 and carries(each, own))):
            save.background = True
            leaving = Step(
                action_type="press", selector=typing.selector, frame=typing.frame, value="Tab", label=typing.label
            )
            action, kind = f"blur {save.endpoint}", self._app_map.kinds.of(self.tab.url)
            task = Task(action, Purpose.CHANGE, leaving, kind=kind, alike=action, route=self.route)
            self._agenda.add(task, is_here=False)

    async def _check_login(self, observation: Observation, earlier: Survey | None) -> None:
        runtime, screen = self._runtime, self.screen
        if observation.step.url == runtime.url(""):
            check_first_page(runtime, observation, screen)
        newly_asked = asks_login(runtime, screen) and (observation.loaded or not asks_login(runtime, earlier))
        refused = refusals_in(observation) - self._app_map.always_refused - (runtime.refused_at_start or set())
        asked_for = next((each.url for each in observation.exchanges if each.top_level), observation.url_before)
        if (newly_asked or refused) and await renew_if_lapsed(runtime, asked_for):
            raise TryAgain
        self._app_map.always_refused |= refused
        # A journey of the team's may log in by itself.
        if screen and not self._app_map.screens and self.team is None:
            self._app_map.wall = walls.wall_on(screen, has_login=has_login(runtime)) or self._app_map.wall
            if self._app_map.wall == walls.NO_LOGIN:
                runtime.warn(walls.NO_LOGIN)

    async def _arrive(self, observation: Observation, earlier: Survey | None) -> None:
        screen = self.screen
        if screen is None or not self._runtime.rules.may_visit(screen.url):
            self._agenda.leave()
            return
        await self._check_login(observation, earlier)
        arriving.learn_own_pages(self._app_map, observation, screen, self.route)
        key = arriving.learn_screen(self._runtime, self._app_map, observation, screen)
        if earlier and len(self.route.short) == 2 and not self._app_map.prelude and walls.was_a_wall(earlier, screen):
            self._app_map.prelude = (observation.step,)
        if not self._is_led:
            arriving.learn_move(self._app_map.graph, observation, earlier, self.route, key)
            self.route = self._app_map.graph.shortest(self.route.arrived(observation, key))
        names = RecordNames().learn(screen).all
        self.route = replace(self.route, names=names | {each for each in self.route.names if each in screen.url})
        # What an odd value leads to is seen, but its echoes in links and fields are not worth exploring.
        is_an_echo = self.task and self.task.odd and observation.url != observation.url_before
        if observation.step.edited or is_an_echo or (self.leg and not self.leg.offers):
            self._agenda.leave()
        else:
            self._offer(observation, earlier, screen)

    def _offer(self, observation: Observation, earlier: Survey | None, screen: Survey) -> None:
        step, task, offers = observation.step, self.task, Offers(self._runtime, self._app_map, screen, self.route)
        only_looks = task and (task.is_link or task.purpose == Purpose.FIND) and not task.saves
        is_the_tasks = step.action_type != "navigate" or (not self._is_travelling and task and task.address)
        begins = is_the_tasks and not self._is_filling and self.team is None and not (only_looks or (task and task.odd))
        # A page that waits for a withheld write is left, unless that came with the start of a task.
        has_ended = observation.ends_at_the_gate and seems_to_commit(control_of(step))
        finishing = offers.to_finish(step, earlier) if earlier and begins and not has_ended else ()
        others: Iterable[Task] = () if observation.ends_at_the_gate else offers.all()
        if self._is_filling:  # A form that is half filled in, or partly behind a list, is no other form.
            others = (each for each in others if each.step and (each.form or each.saves or each.chooses))
        sifted = self._app_map.novelty.sift((*finishing, *others), screen)
        tasks = [replace(each, in_focus=self._is_on_changed_page) for each in sifted]
        asked = [value for _, value in parse_qsl(urlsplit(screen.url).query) if value[3:]]
        self._agenda.arrive(tasks, self.route, offers.kind, is_filtered=not self._runtime.typed.isdisjoint(asked))


def _opens_what_is_gone(observation: Observation) -> bool:
    """The map has the address, and the app no longer links to it. So nobody meets what goes wrong there."""
    sought = (each for each in observation.asked if each.top_level or (each.role and "*" in each.endpoint))
    return observation.step.action_type == "navigate" and any(each.status in (404, 410) for each in sought)


class TryAgain(Exception):
    """The step met a lapsed login or a rate limit, so its task is worth another try."""
