"""Turns a screen into things to try."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode, urlsplit

from abe.explore import purposes, values
from abe.explore.app_map import AppMap
from abe.explore.caution import Caution
from abe.explore.forms import choices_of
from abe.explore.graph import action_key, name_of
from abe.explore.kinds import EVERYWHERE, is_a_view
from abe.explore.routes import Route
from abe.explore.tasks import FAMILY_MEMBERS, SAVING, Doubt, Purpose, Task
from abe.model.call_words import SAVES
from abe.model.endpoints import VERB_KEYS, page_family, route
from abe.model.forms import Form, backs_out, field_of, forms_on, is_precious, opened_form, opens_a_task, seems_to_commit
from abe.model.made_up_values import without_words, words_in
from abe.model.steps import Step
from abe.model.survey import Control, Survey
from abe.runtime.runtime import Runtime
from abe.runtime.safety import deletes

MOST_CHOICES = 8
_FILE = re.compile(r"\.(zip|gz|tar|dmg|exe|iso|mp[34]|mov|webm)$", re.IGNORECASE)
_DATA = re.compile(r"[./](rss|atom|feed|json|xml|csv|txt|ics|pdf|patch|diff|png|jpe?g|gif|svg)$", re.IGNORECASE)
_NAMING_A_VIEW = {*VERB_KEYS, "tab", "view", "section"}  # keys of a query
_MOST_SECTIONS = 20


class Offers:
    """Of one screen."""

    def __init__(self, runtime: Runtime, app_map: AppMap, screen: Survey, way: Route) -> None:
        self._typed = {step.selector for step in way.short if step.action_type == "fill"}
        self._has_just_opened, kinds = len(way.short) == 1, app_map.kinds
        self.kind = kinds.of(screen.url)
        self._screen, self._kinds, self._caution = screen, kinds, Caution.of(runtime)
        self._given = runtime.settings.fields
        self._may_destroy = runtime.gate.policy.writes == "all"
        self._page = "/" + "/".join(kinds.address_of(screen.url))
        self._forms = forms_on(screen)
        self._ends_of_forms = {
            each.buttons[0].selector
            for each in self._forms
            if each.buttons and each.texts and purposes.of_a_form(each, self._typed) != Purpose.LAST
        }
        has_a_form = self._typed or any(each.submits and not each.furniture for each in screen.controls)
        openers = (each for each in screen.controls if way.short and each.selector == way.short[-1].selector)
        self._options_are_of_a_form = bool(has_a_form) and all(each.in_form or each.field for each in openers)
        self._clickable = {each.selector for each in screen.controls if each.kind in ("click", "link")}
        self._buttons = {each.label for each in screen.controls if each.is_button} - {""}
        self._member = route(screen.url)
        self._own_words = app_map.own_pages.get(self._member) or tuple(words_in(self._member, screen.title))

    def all(self) -> Iterator[Task]:
        screen, caution = self._screen, self._caution
        forms = [form for form in self._forms if caution.may_submit(form, screen)]
        for control in screen.controls:
            if control.kind == "drag" or not self._may_use(control):
                continue
            if control.kind == "link":
                yield from self._link(control)
            elif control.field:
                yield from self._choices(control)
            elif control.kind == "keys":
                yield from self._keys(control)
            elif not (control.submits and control.group >= 0):
                yield self._pointer(control)
        yield from self._drags()
        yield from self._way_past_a_greeting()
        for form in forms:
            yield from self._submissions(form)
            yield from self._variants(form)
        if screen.listens_to_keys or any(control.in_dialog for control in screen.controls):
            escape = Step(action_type="press", value="Escape")
            yield Task("Escape", Purpose.LAST, escape, kind=self.kind, most_places=1, alike="Escape", rank=2)

    def to_finish(self, step: Step, earlier: Survey) -> Iterator[Task]:
        """What a person would do next, now that the step has opened an editor, woken a button or raised a question."""
        screen = self._screen
        opener = re.sub(r"\d+", "", without_words(step.label or ""))[:20]
        earlier = Survey(url="") if step.action_type == "navigate" else earlier
        form = self._new_form(earlier) if step.action_type in ("click", "dblclick", "navigate") else None
        if form:
            submission = self._submission(form, form.buttons[0], purposes.of_a_form(form, self._typed))
            action = f"finish {submission.action} {opener if opens_a_task(step) else ''}"
            yield replace(submission, action=action, kind=self.kind, place="", finishes=True)
        if step.action_type == "navigate":
            return
        asleep = {each.selector for each in earlier.controls if each.disabled}
        asked = {(each.selector, each.question) for each in earlier.controls}
        known = {each.label for each in earlier.controls}
        # An editor may have no field, and ask for a name only when it is saved.
        opens_an_editor = not form and purposes.is_new(step.label or "")
        for control in (each for each in screen.controls if each.kind == "click"):
            woke = control.selector in asleep and control.group < 0 and seems_to_commit(control)
            is_asked = control.question and (control.selector, control.question) not in asked and control.group < 0
            answers = is_asked and not backs_out(control) and (deletes(control) or seems_to_commit(control))
            came = (
                opens_an_editor and control.is_button and control.label not in known and SAVES.fullmatch(control.label)
            )
            if (woke or answers or came) and self._may_use(control):
                action, place = f"finish {action_key(control)}", "" if woke else opener
                yield Task(
                    action, Purpose.USE, control.step("click"), kind=self.kind, place=place, alike=action, finishes=True
                )

    def submission(self) -> Task | None:
        """Sends the screen's main form, which may have no fields but custom ones."""
        buttons = {each.selector for each in self._screen.controls if each.submits and not each.furniture}
        for task in self.all():
            by_form = task.button and not task.button.furniture and not task.step
            is_plain = task.purpose != Purpose.DELETE and not task.rank and not (task.button and deletes(task.button))
            if is_plain and (by_form or (task.step and not task.form and task.step.selector in buttons)):
                return task
        return None

    def _new_form(self, earlier: Survey) -> Form | None:
        known = {each.selector for each in earlier.controls}
        new = [
            form
            for form in self._forms
            if form.buttons
            and purposes.ends_a_form(form.buttons[0])
            and not any(field.selector in known for field in form.fields)
        ]
        new.sort(key=lambda form: -len(form.fields))  # A page's own form is larger than those beside it.
        scattered = opened_form(earlier, self._screen) if earlier.url == self._screen.url or not new else None
        for form in filter(None, [scattered, *new]):
            saves = purposes.of_a_form(form, self._typed) not in (Purpose.DELETE, Purpose.LAST)
            if saves and not form.fields[0].furniture and self._caution.may_submit(form, self._screen):
                return form
        return None

    def _may_use(self, control: Control) -> bool:
        caution = self._caution
        return (
            not control.disabled and caution.may_touch(control) and not caution.may_end_account(control, self._screen)
        )

    def _task(self, control: Control, action: str, purpose: Purpose, *, saves: bool = False) -> Task:
        """The menu is the same on every page, so it is tried once. What saves in a header may be the page's own."""
        is_the_pages = purpose in SAVING or (saves and (control.field or seems_to_commit(control)))
        is_of_the_menu = control.in_navigation or (control.furniture and not is_the_pages)
        own_words = tuple(words_in(control.selector)) or (() if is_of_the_menu else self._own_words)
        # Much else may stand on a record that was there, so it goes last where it would really be deleted.
        is_final = purpose == Purpose.DELETE and self._may_destroy and not own_words
        return Task(
            action,
            Purpose.LAST if is_final else purpose,
            kind=EVERYWHERE if is_of_the_menu else self.kind,
            place="" if is_of_the_menu else self._member,
            rank=3 * is_final,
            saves=self._title(control) if saves else "",
            doubt=purposes.doubt_about(control, seems_to_save=saves),
            own_words=own_words,
            reveal=control.reveal,
        )

    def _title(self, control: Control) -> str:
        label = without_words(control.label).strip()
        return f"{f'“{label}”' if label else 'a control with no name'} on {self._page}"

    def _link(self, control: Control) -> Iterator[Task]:
        parts, screen = urlsplit(control.href), self._screen
        if _FILE.search(parts.path):
            return
        if parts.fragment and route(control.href) == self._member and "?" not in parts.fragment:
            # An anchor in this page, the menu's entry for it, or a script's way of being a button.
            task = self._pointer(control)
            is_a_place = parts.fragment.startswith(("/", "!")) or task.purpose == Purpose.OTHER
            yield replace(task, purpose=Purpose.LAST, saves="") if is_a_place else task
            return
        address, kind = self._kinds.address_of(control.href), self._kinds.of(control.href)
        query = parts.query or parts.fragment.partition("?")[2]
        keys = sorted({re.sub(r"\d+", "", name) for name, _ in parse_qsl(query, keep_blank_values=True)})
        only_filters = (
            bool(keys) and _NAMING_A_VIEW.isdisjoint(keys) and not self._kinds.is_routed_by_query(control.href)
        )
        purpose = self._purpose_of_a_link(control, address, kind, only_filters=only_filters)
        action = f"/{'/'.join(address)}?{'&'.join(keys)} {name_of(control) if purpose in SAVING and keys else ''}"
        # A menu need not be marked as one: a few look-alike links, each to the top of a section.
        is_section = len(address) <= 1 and not keys and "*" not in address
        is_section = (
            is_section and sum(each.signature == control.signature for each in screen.controls) <= _MOST_SECTIONS
        )
        in_menu = is_section or (control.furniture and len(address) <= 4 and purpose == Purpose.FIND)
        task = self._task(control, action, purpose, saves=purpose in SAVING)
        yield replace(
            task,
            step=control.step("click"),
            kind=kind,
            place=control.href,
            most_places=8 if purpose != Purpose.DELETE else 1,
            alike=action if in_menu else f"{control.signature} {name_of(control) if task.saves else address[:1]}",
            own_words=tuple(words_in(control.href, control.label)) or (task.own_words if task.saves else ()),
            is_link=True,
            address=control.href if purposes.only_leads_on(control, address) else "",
            signature=f"{'' if control.furniture else page_family(screen.url)} {control.signature}",
        )
        pairs = parse_qsl(parts.query, keep_blank_values=True)
        for name, usual in pairs[:6] if not deletes(control) else ():
            for rank, odd in enumerate(values.odd_parameters(usual)):
                edited = urlencode([(key, odd if key == name else value) for key, value in pairs])
                step = Step(action_type="navigate", url=parts._replace(query=edited).geturl(), edited=True, label=name)
                alike = f"edit {name} {rank}"
                edit = Task(f"{alike} {page_family(control.href)}", Purpose.LAST, step, kind=kind, odd=True)
                yield replace(edit, most_places=1, alike=alike, most_alike=3, rank=rank)

    def _purpose_of_a_link(self, control: Control, address: list[str], kind: str, *, only_filters: bool) -> Purpose:
        if deletes(control):
            return Purpose.DELETE
        if purposes.is_help(control) or control.in_toolbar or _DATA.search(urlsplit(control.href).path):
            return Purpose.LAST
        if opening := purposes.of_an_opener(control):
            return opening
        if only_filters and (self._kinds.has_shown(address) or route(control.href) == self._member):
            return Purpose.LAST  # It sorts, filters or turns the page.
        return Purpose.OPEN if kind == self.kind else Purpose.FIND

    def _pointer(self, control: Control) -> Task:
        verb = "click" if control.kind in ("link", "field", "keys") else control.kind
        purpose = purposes.of_a_pointer(control)
        # Another task does the same first: a click, the button itself, or the whole form.
        is_a_twin = verb in ("hover", "dblclick") and control.selector in self._clickable
        if is_a_twin or self._wraps_a_button(control) or control.selector in self._ends_of_forms:
            purpose = Purpose.LAST
        elif control.is_option and purpose != Purpose.DELETE:  # In a form it is one more value. Alone, it may save.
            purpose = Purpose.LAST if self._options_are_of_a_form else Purpose.OTHER
        saves = verb == "click" and (purpose in SAVING or (purpose == Purpose.USE and purposes.acts_at_once(control)))
        task = self._task(control, action_key(control), purpose, saves=saves)
        if purpose == Purpose.FIND:  # Where one page holds the whole app, its tabs stand for its kinds.
            task = replace(task, kind=f"{task.kind} {name_of(control)}", place="")
        row = task.own_words if purpose == Purpose.DELETE else without_words(control.selector)
        # Where only a class or an id has made it seem to save, so has it for its neighbours.
        said = name_of(control) if purpose not in (Purpose.OPEN, Purpose.OTHER, Purpose.LAST) else ""
        is_of_a_record = not said and (control.in_row or control.is_option or not control.is_button)
        # An editor's Save is still that where a side panel has brought some fields of its own.
        is_the_pages_save = saves or (control.selector in self._ends_of_forms and not control.in_dialog)
        return replace(
            task,
            known_as=f"{verb} {control.signature}" if is_of_a_record else "",
            step=control.step(verb),
            place=f"{task.place} {row}",
            most_places=1 if (purpose == Purpose.DELETE and not row) or verb == "scroll" else FAMILY_MEMBERS,
            alike=f"{verb} {control.signature} {said}",
            most_alike=12 if verb != "click" or control.is_option else 60,
            signature=f"{'' if control.furniture else page_family(self._screen.url)} {verb} {control.signature}",
            chooses=control.is_option,
            commits=is_the_pages_save
            and control.is_button
            and not control.in_row
            and bool(SAVES.fullmatch(control.label)),
        )

    def _wraps_a_button(self, control: Control) -> bool:
        return control.kind == "click" and not (control.is_button or control.in_row) and control.label in self._buttons

    def _drags(self) -> Iterator[Task]:
        """For each kind of card, one to another list and one within its own. Never to a bin."""
        drags = [each for each in self._screen.controls if each.kind == "drag" and not each.disabled]
        harmless = list(filter(self._caution.is_harmless, drags))
        firsts = {(each.signature, each.reorders): each for each in reversed(harmless)}
        for (signature, reorders), control in firsts.items():
            # An order within a list is often saved as a move between lists is, or not at all.
            is_second = reorders and (signature, False) in firsts
            action = f"drag {signature} {reorders}"
            task = self._task(control, action, Purpose.OTHER if is_second else Purpose.CHANGE)
            saves = "" if is_second else f"dragging on {self._page}"
            task = replace(task, step=control.step("drag"), doubt=Doubt.ICON)
            yield replace(task, most_places=1, alike=action, most_alike=6, saves=saves)

    def _way_past_a_greeting(self) -> Iterator[Task]:
        """A dialog that has come with its page, and asks for nothing, only stands in the way."""
        shown = [each for each in self._screen.controls if each.in_dialog]
        if self._has_just_opened and not any(each.field or deletes(each) for each in shown):
            for control in [each for each in shown if each.is_button and backs_out(each) and self._may_use(each)][:1]:
                action = f"finish {action_key(control)}"
                yield Task(action, Purpose.USE, control.step("click"), kind=self.kind, alike=action, finishes=True)

    def _keys(self, control: Control) -> Iterator[Task]:
        for rank, key in enumerate(("ArrowRight", "ArrowDown", "Enter")):
            task = self._task(control, f"keys {control.signature} {key}", Purpose.LAST)
            yield replace(task, step=control.step("press", key), most_places=1, alike=task.action, rank=rank)

    def _choices(self, control: Control) -> Iterator[Task]:
        """Outside a form, a box or a list may save by itself."""
        name = f"choose {control.signature} {'' if control.in_row else name_of(control)}"
        is_alone = control.group < 0 or not control.in_form
        for rank, step in enumerate(choices_of(control)[: 2 if control.group >= 0 else MOST_CHOICES]):
            purpose = Purpose.USE if is_alone and not rank and not purposes.filters(control) else Purpose.LAST
            task = self._task(control, f"{name} {_choice_name(control, step)}", purpose)
            signature = f"{'' if control.furniture else page_family(self._screen.url)} {name}"
            yield replace(task, step=step, alike=f"choose {control.signature}", rank=rank, signature=signature)

    def _submission(self, form: Form, button: Control | None, purpose: Purpose) -> Task:
        view = self._page.rpartition("/")[2]
        view = view if is_a_view(view) and not form.fields[0].in_dialog else ""
        shape = sorted({re.sub(r"\d+", "", field_of(each).name or each.label) for each in form.texts})[:8]
        action = f"form {view} {purpose.name} {form.name} {shape} {name_of(button) if button else ''}"
        saves = purpose not in (Purpose.LAST, Purpose.OTHER)
        task = self._task(form.fields[0], action, purpose, saves=saves)
        is_for_prose = any(field_of(each).type in ("textarea", "editor") for each in form.texts)
        doubt = Doubt.NONE if is_for_prose else Doubt.WORDS if button and button.label else Doubt.ICON
        title = self._title(button or form.fields[0]) if saves else ""
        return replace(
            task,
            form=form,
            button=button,
            known_as=action.replace(purpose.name, "", 1),  # Its values may have yet to come.
            alike=f"form {form.name}",
            saves=title,
            doubt=doubt if saves else Doubt.PLAIN,
            is_unique=len(shape) > 1,
        )

    def _submissions(self, form: Form) -> Iterator[Task]:
        purpose, main = purposes.of_a_form(form, self._typed), form.buttons[0] if form.buttons else None
        further = Purpose.LAST if purpose in (Purpose.LAST, Purpose.DELETE) else Purpose.OTHER
        for button in filter(self._caution.may_touch, form.buttons):
            if not (button is main or button.submits or seems_to_commit(button)):
                continue  # It only stands near the fields, and is pressed without them.
            says_more = further == Purpose.OTHER and purposes.acts_at_once(button)
            yield self._submission(form, button, purpose if button is main else Purpose.USE if says_more else further)
        if form.texts and not (main and main.submits):
            is_unsure = main is None or not purposes.ends_a_form(main)
            task = self._submission(form, None, purpose if is_unsure else further)
            scope = "" if form.fields[0].furniture else page_family(self._screen.url)
            yield replace(task, signature=f"{scope} form {form.name}", saves="" if main else task.saves)

    def _variants(self, form: Form) -> Iterator[Task]:
        """The form with each of its options, with a suggestion, and with one odd value at a time."""
        main = form.buttons[0] if form.buttons else None
        if main and deletes(main):
            return
        name = f"form {form.name}"
        base = replace(self._task(form.fields[0], "", Purpose.LAST), form=form, button=main, place="", most_places=1)
        for control in form.fields if main else ():
            for rank, step in enumerate(choices_of(control)[:MOST_CHOICES]):
                action = f"{name} {control.selector} {_choice_name(control, step)}"
                yield replace(base, action=action, step=step, alike=f"{name} choices", most_alike=24, rank=rank)
        for control in form.texts:
            field = field_of(control)
            if field.type == "password" or is_precious(control) or values.given_value(control, self._given) is not None:
                continue
            if main and field.suggests and not (control.furniture or field.is_code):
                # Made-up text matches no suggestion, and taking one may fetch the rest of the form.
                action = f"suggestion {form.name} {control.selector}"
                yield replace(base, action=action, purpose=Purpose.OTHER, step=control.step("click"), alike=action)
            for rank, value in enumerate(values.odd_values(control, main.validates if main else False)):
                action = f"odd {form.name} {control.selector} {rank}"
                odd = replace(base, action=action, step=control.step("fill", value), alike=action, most_alike=3)
                # A filter in the menu is on every page, but does nothing on some, such as the help.
                yield replace(odd, rank=rank, odd=True, from_start=control.furniture)


def _choice_name(control: Control, step: Step) -> str:
    """The same whichever option is chosen at the moment, and on pages whose options differ only in their data."""
    return str(field_of(control).options.index(step.value or "")) if step.action_type == "select" else step.action_type
