"""Carries out one task: gets to its screen, does its step or sends its form, and sees that through."""

import re
from urllib.parse import urlsplit

from abe.evidence.observations import Exchange
from abe.explore.agenda import Agenda
from abe.explore.app_map import AppMap
from abe.explore.complaints import Refusal, refusal_of
from abe.explore.filling import fill_in, find_again, set_apart_by, tick_a_row
from abe.explore.forms import Filler
from abe.explore.offers import Offers
from abe.explore.purposes import ends_a_form
from abe.explore.routes import LONGEST_TRAIL
from abe.explore.sightings import MOST_SIGHTINGS
from abe.explore.tasks import Task
from abe.explore.walker import Walker
from abe.model.endpoints import page_family
from abe.model.forms import Form, control_of
from abe.model.steps import Step, enters_data
from abe.model.survey import Survey
from abe.runtime.runtime import Runtime

MOST_FURTHER_PAGES = 3
MOST_STAGES = 6
_PLAIN_LINKS = 3  # So many have to load a page, before as many do not, to show that the app has no router.
_FIELDS_WORTH_A_DETOUR = 1  # With more, filling in twice would cost more than coming again by the short way.
_FURTHER_PAGE = re.compile(
    r"""\b(page|p|offset|skip|start|from|batch)\W{1,3}[1-9]|cursor|\b(after|next)\W{1,3}\w""", re.IGNORECASE
)


class Performer:
    def __init__(self, runtime: Runtime, app_map: AppMap, agenda: Agenda, filler: Filler) -> None:
        self.is_stuck = False  # The form of the last task has not got through.
        self._runtime, self._app_map, self._agenda, self._filler = runtime, app_map, agenda, filler
        self._pages_fetched: set[str] = set()
        self._later_stages: set[str] = set()  # submissions that first showed when another form was sent

    async def carry_out(self, walker: Walker, task: Task, here: bool) -> bool:
        """Whether it could be done. It may start on the present screen if that has it `here`."""
        walker.task, self.is_stuck = task, False
        is_quicker_by_its_link = here and not (task.saves or task.reveal)
        if not is_quicker_by_its_link and await self._open_directly(walker, task):
            return True
        starts_anywhere = task.step is not None and task.step.action_type == "navigate"
        can_start = starts_anywhere or (here and (task.finishes or len(walker.route.trail) < LONGEST_TRAIL))
        # What needs no record of ABE's is reached without one, so that its report replays on fresh data.
        needs = self._app_map.own_words_on
        can_start &= starts_anywhere or not (task.can_go_short and needs(walker.route.short) - needs(task.route.short))
        if can_start and task.can_go_short:
            walker.route = walker.route.or_shorter(task.route)
        if can_start and task.form and task.saves and len(task.form.fields) > _FIELDS_WORTH_A_DETOUR:
            can_start = await walker.straighten()
        if can_start and (await self._perform(walker, task) or starts_anywhere):
            return True
        if is_quicker_by_its_link and await self._open_directly(walker, task):  # as one in a menu that is folded
            return True
        only_looks = not (task.saves or task.form or task.from_start)
        if only_looks and await walker.take_a_link_to(task.route) and await self._perform(walker, task):
            return True
        return await walker.travel(task.route) and await self._perform(walker, task)

    async def _open_directly(self, walker: Walker, task: Task) -> bool:
        """Where links load whole pages, that spares the way to the link, and a form's short way starts there."""
        links, way = self._app_map.links_followed, task.route.short
        is_plain = links[True] >= _PLAIN_LINKS > links[False] and not any(map(enters_data, way))
        if not (task.address and is_plain) or self._app_map.writes_on(way):
            return False
        # A dead link is a finding, and its steps have to show the link.
        is_done, document = await walker.do(Step.navigate(task.address)), walker.tab.current.document
        return is_done and document is not None and 0 < document.status < 400

    def _submission(self, walker: Walker) -> Task | None:
        return Offers(self._runtime, self._app_map, walker.screen, walker.route).submission() if walker.screen else None

    async def _perform(self, walker: Walker, task: Task, stage: int = 1) -> bool:
        if task.reveal and not await walker.do(task.reveal, look=False, learn=False):
            return False
        if task.form is None:
            done = task.step is not None and await self._page_through(walker, task.step)
            if done and task.chooses and task.step:
                await self._confirm_choice(walker, task.step)
            return done
        form = find_again(walker, task.form)
        if form is None or (task.finishes and not walker.shows(task.anchor)):
            return False
        if task.step and not task.odd and not await set_apart_by(walker, form, task.step):
            return False
        way, before = walker.route, walker.screen
        form, was_sent = await self._send(walker, task, form)
        while not task.step and before and await self._mend(walker, form, before, was_sent):
            # From the start, so that the steps of a report hold only the values that were taken.
            if not (await walker.travel(way) and (form := find_again(walker, task.form))):
                return True
            form, was_sent = await self._send(walker, task, form)
        following = self._next_stage(walker, task, form) if was_sent else None
        # After a plain filling, the agenda takes it from here.
        if following and (task.step or stage > 1) and stage < MOST_STAGES:
            await self._perform(walker, following, stage + 1)
        return True

    async def _confirm_choice(self, walker: Walker, choice: Step) -> None:
        """One that has sent nothing yet waits for its list to be left, or for its form."""

        def waits() -> bool:
            return not any(each.role or each.top_level for each in walker.tab.current.asked)

        # In a list with a search field, Tab only moves on within it. In a dialog, Escape would close that too.
        in_dialog = walker.tab.current.in_dialog
        for key in ("Tab",) if in_dialog else ("Tab", "Escape"):
            if waits() and walker.shows(choice.selector):
                await walker.do(Step(action_type="press", value=key))
        if waits() and (submission := self._submission(walker)):
            await self._perform(walker, submission)

    async def _send(self, walker: Walker, task: Task, form: Form) -> tuple[Form, bool]:
        """Returns the form as it was once filled in, and whether it could be submitted."""
        odd, had_buttons = task.step if task.odd else None, bool(form.buttons)
        form = await fill_in(walker, self._filler, form, task.step)
        if form.buttons and form.buttons[0].disabled:
            await tick_a_row(walker)
        if odd and not await walker.do(odd, look=False):
            return form, False
        typed_in = next((each for each in form.texts if odd and each.selector == odd.selector), None)
        # A Save that shows only once something has changed.
        late = [each for each in form.buttons[:1] if not had_buttons and walker.may_touch(each)]
        submit = form.submit(task.button or next(iter(late), None), typed_in)
        if not (submit and await walker.do(submit)):
            return form, False
        self._app_map.forms.add(form.name)
        is_idle = not (task.step or walker.tab.current.asked or walker.tab.previous.asked)
        if submit.action_type == "press" and is_idle and walker.shows(submit.selector):
            await walker.do(submit.model_copy(update={"value": "Tab"}))  # A field may save when it is left.
        return form, True

    async def _mend(self, walker: Walker, form: Form, before: Survey, was_sent: bool) -> bool:
        """Whether the form was refused, and other values are worth a try."""
        if self._filler.was_blocked and form.texts and not walker.tab.current.writes:
            return True
        after = walker.screen if was_sent else await walker.tab.survey()
        refusal = refusal_of(form, walker.tab.current, before, after) if after else None
        if not refusal and self._filler.has_left_out and not walker.tab.current.asked and find_again(walker, form):
            refusal = Refusal("", {})  # It may want the rest, and not say so.
        # A write that the server has refused is counted by its endpoint.
        self.is_stuck = (bool(refusal) or not was_sent) and not walker.tab.current.writes
        self._note_a_queue(walker)
        return refusal is not None and self._filler.mend(form, refusal)

    def _note_a_queue(self, walker: Walker) -> None:
        """Some apps send one write at a time, and so none after one that is withheld."""
        waiting = [each for step in walker.tab.trail[:-1] for each in step.exchanges if each.withheld and each.role]
        if waiting and not walker.tab.current.exchanges and ends_a_form(control_of(walker.tab.current.step)):
            self.is_stuck = True
            self._runtime.warn(
                f"A save sent nothing while the page waited for {waiting[0].endpoint}, which ABE has withheld. To test "
                "what comes after that, name its address in `allow.urls`, or set `writes: all` if the data may change."
            )

    def _next_stage(self, walker: Walker, task: Task, sent: Form) -> Task | None:
        """In a form of several stages, what was entered early may do its harm only once the last is sent."""
        following = None if find_again(walker, sent) else self._submission(walker)
        if following is None:
            return None
        if following.action in self._agenda.new_actions:
            self._later_stages.add(following.action)
        server_has_seen_it = task.odd and any(each.role or each.top_level for each in walker.tab.current.asked)
        return following if following.action in self._later_stages and not server_has_seen_it else None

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
