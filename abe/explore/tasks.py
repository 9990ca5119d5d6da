"""Turns a screen into things to try."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlencode, urlsplit

from abe.browser.rules import OTHER_ORIGIN, Rules
from abe.explore import values
from abe.explore.forms import choices_of
from abe.explore.routes import Route
from abe.model.endpoints import page_family, route
from abe.model.forms import (
    Form,
    backs_out,
    field_of,
    forms_on,
    is_precious,
    opened_form,
    opens_a_task,
    seems_to_commit,
    seems_to_open_a_menu,
    seems_to_open_a_task,
)
from abe.model.made_up_values import without_words, words_in
from abe.model.steps import Step
from abe.model.survey import Control, Survey
from abe.runtime.runtime import Runtime
from abe.runtime.safety import LOCKS_OUT, Safety, deletes

MOST_CHOICES = 8
FAMILY_MEMBERS = 3
_FILE = re.compile(r"\.(zip|gz|tar|dmg|exe|iso|mp[34]|mov|webm)$", re.IGNORECASE)
_MOST_SECTIONS = 20
_MENU_TIER = -0.05
_OPENING_TIER = -0.4  # A save comes after "New" or "Edit".
_DRAGGING_TIER = -0.45  # The drop is the save, so nothing leads to a write sooner.
_SECOND_DRAG_TIER = 0.5  # An order within a list is often saved as a move between lists is, or not at all.
_REMOVING_TIER = 3.5
_REMOVING_OWN_TIER = -0.3
_TIERS = {"click": 1.0, "hover": 1.2, "dblclick": 1.2, "scroll": 2.6}


@dataclass(frozen=True)
class Task:
    kind: str  # what it is, the same on every page of a family
    place: str  # which member of the family
    tier: float  # lower goes first
    step: Step | None = None  # the whole task, or what sets this filling of the form apart
    form: Form | None = None
    button: Control | None = None
    look: str = ""  # the same wherever in the app it is met; each try makes the next less urgent
    crowd: str = ""  # look-alikes, each of which makes the next less urgent
    crowd_limit: int = 40
    template: str = ""  # of links and openers; each that leads to nothing new makes the next less urgent
    limit: int = FAMILY_MEMBERS
    odd: bool = False
    chooses: bool = False  # it picks an option of a custom dropdown
    from_start: bool = False  # it goes by its shortest route even where the present screen has it too
    can_go_short: bool = False  # Its route has the very control that the present screen has.
    in_focus: bool = False
    removes: bool = False
    finishes: bool = False  # It ends what the last step began, so it is done at once and on the same screen.
    signature: str = ""
    route: Route = field(default_factory=Route)

    @property
    def sort(self) -> str:
        """Each sort gets its share, so that a page full of buttons cannot starve the forms."""
        return "odd" if self.odd else "form" if self.form else "link" if self.limit > FAMILY_MEMBERS else "pointer"

    @property
    def anchor(self) -> str | None:
        """The selector that must be on screen for it to start."""
        return self.form.fields[0].selector if self.form else self.step.selector if self.step else None

    def by(self, route: Route) -> "Task":
        """A record that ABE has made may be deleted at once. Others wait, since much else may stand on them."""
        texts = [self.anchor, *(text for step in route.short for text in (step.url, step.selector, step.label))]
        is_own = self.removes and bool(words_in(*texts))
        return replace(self, route=route, tier=_REMOVING_OWN_TIER if is_own else self.tier)


def screen_key(screen: Survey) -> str:
    """A clock, an id or one more row does not make a new screen."""
    controls = {
        f"{each.kind} {each.signature} {each.disabled} {'' if each.in_row or each.href else _label(each)}"
        for each in screen.controls
    }
    return "\n".join([page_family(screen.url), *sorted(controls)])


def _label(control: Control) -> str:
    return re.sub(r"\d+", "", without_words(control.label))


def _choice_name(control: Control, step: Step) -> str:
    """The same whichever option is chosen at the moment, and on pages whose options differ only in their data."""
    return str(field_of(control).options.index(step.value or "")) if step.action_type == "select" else step.action_type


def _link_family(url: str) -> str:
    parts = urlsplit(url)
    query = parts.query or parts.fragment.partition("?")[2]
    names = sorted({re.sub(r"\d+", "", name) for name, _ in parse_qsl(query, keep_blank_values=True)})
    return f"{page_family(url)}?{'&'.join(names)}"


@dataclass(frozen=True)
class TaskMaker:
    safety: Safety
    rules: Rules
    to_user: Callable[[str], str]
    given: Mapping[str, str]  # fields that the settings pin to a value

    @staticmethod
    def of(runtime: Runtime) -> "TaskMaker":
        return TaskMaker(runtime.safety, runtime.rules, runtime.address.to_user, runtime.settings.fields)

    def on(self, screen: Survey) -> Iterator[Task]:
        family, member = page_family(screen.url), route(screen.url)
        forms = [form for form in forms_on(screen) if self._may_submit(form, screen)]
        for control in screen.controls:
            if control.kind == "drag":
                continue
            if control.disabled or not self.may_touch(control) or self._may_end_account(control, screen):
                continue
            # The menu is the same on every page, so it is tried once.
            scope, place = ("", "") if control.furniture else (family, member)
            if control.kind == "link":
                yield from self._link(control, screen)
            elif control.field:
                yield from self._choices(control, scope, place)
            elif control.kind == "keys":
                yield from self._keys(control, scope, place)
            elif not (control.submits and control.group >= 0):
                yield self._pointer(control, scope, place)
        yield from self._drags(screen)
        for form in forms:
            yield from self._form(form, *(("", "") if form.fields[0].furniture else (family, member)))
        if screen.listens_to_keys or any(control.in_dialog for control in screen.controls):
            yield Task(f"{family} Escape", member, 2.8, Step(action_type="press", value="Escape"), limit=1)

    def to_finish(self, step: Step, earlier: Survey, screen: Survey) -> Iterator[Task]:
        """What a person would do next, now that the step has opened an editor, woken a button or raised a question."""
        family = page_family(screen.url)
        opener = re.sub(r"\d+", "", without_words(step.label or ""))
        if step.action_type in ("click", "dblclick"):
            known = {each.selector for each in earlier.controls}
            own = [
                each
                for each in forms_on(screen)
                if each.buttons and not any(field.selector in known for field in each.fields)
            ]
            form = opened_form(earlier, screen) or next(
                (each for each in own if seems_to_commit(each.buttons[0])), None
            )
            if (
                form
                and not form.fields[0].furniture
                and not deletes(form.buttons[0])
                and self._may_submit(form, screen)
            ):
                name = f"finish {family} {form.name} {opener[:20] if opens_a_task(step) else ''}"
                yield Task(
                    name, family, -0.5, form=form, button=form.buttons[0], limit=2, finishes=True, look=form.name
                )
        asleep = {each.selector for each in earlier.controls if each.disabled}
        asked = {(each.selector, each.question) for each in earlier.controls}
        for control in (each for each in screen.controls if each.kind == "click" and not each.disabled):
            woke = control.selector in asleep and control.group < 0 and seems_to_commit(control)
            is_asked = control.question and (control.selector, control.question) not in asked and control.group < 0
            answers = is_asked and not backs_out(control) and (deletes(control) or seems_to_commit(control))
            if (woke or answers) and self.may_touch(control) and not self._may_end_account(control, screen):
                kind = f"finish {'' if woke else family} {control.signature} {_label(control)}"
                yield Task(kind, family, -0.4, control.step("click"), limit=1 if woke else 3, finishes=True)

    def without_harmful_fields(self, screen: Survey) -> Survey:
        """So that neither a task nor the filling of a form can come upon them."""

        def is_safe(control: Control, label: str, name: str = "") -> bool:
            if reason := self.safety.refuses_choice(control, label) or self.safety.refuses_choice(control, name):
                self.rules.note(f"“{label or name}”", reason)
            return not reason

        kept, own = [], self.safety.own_login_fields(screen)
        for control in screen.controls:
            field = control.field
            if control in own:
                self.rules.note(f"“{control.label}”" if control.label else control.selector, LOCKS_OUT)
                continue
            if field and field.type.startswith("select"):
                named = zip(field.options, field.option_labels, strict=False)
                field.options = [value for value, label in named if is_safe(control, label)]
            if not field or field.type not in ("checkbox", "radio") or is_safe(control, control.label, field.name):
                kept.append(control)
        return screen.model_copy(update={"controls": kept})

    def may_touch(self, control: Control) -> bool:
        if control.href and not control.href.startswith("http"):
            return False
        elsewhere = control.href and not self.rules.may_visit(control.href)
        reason = OTHER_ORIGIN if elsewhere else self.safety.refuses_control(control, self.to_user(control.href))
        if reason:
            self.rules.note(urlsplit(control.href).netloc if elsewhere else control.title, reason)
        return not reason

    def is_harmless(self, control: Control) -> bool:
        return self.may_touch(control) and not deletes(control)

    def _may_end_account(self, control: Control, screen: Survey) -> bool:
        if reason := self.safety.refuses_on_account_page(control, screen):
            self.rules.note(f"“{control.label}”" if control.label else control.selector, reason)
        return bool(reason)

    def _may_submit(self, form: Form, screen: Survey) -> bool:
        if reason := self.safety.refuses_form(form):
            self.rules.note(f"the form with “{form.fields[0].label or form.fields[0].selector}”", reason)
        # Enter would press the first button just as a click does.
        return not reason and all(
            self.may_touch(each) and not self._may_end_account(each, screen) for each in form.buttons[:1]
        )

    def _link(self, control: Control, screen: Survey) -> Iterator[Task]:
        parts = urlsplit(control.href)
        if _FILE.search(parts.path):
            return
        if parts.fragment and route(control.href) == route(screen.url) and "?" not in parts.fragment:
            # An anchor in this page, or a script's way of being a button.
            yield self._pointer(control, "" if control.furniture else page_family(screen.url), "")
            return
        path = page_family(control.href)
        # A menu need not be marked as one: a few look-alike links, each to the top of a section.
        is_section = path.strip("/").count("/") == 0 and "*" not in path and not parts.query
        is_section = (
            is_section and sum(each.signature == control.signature for each in screen.controls) <= _MOST_SECTIONS
        )
        in_menu = is_section or (control.furniture and path.count("/") <= 4)
        crowd = "" if in_menu else f"under {path.rstrip('/').rpartition('/')[0] or control.signature}"
        yield Task(
            _link_family(control.href),
            control.href,
            _REMOVING_TIER + 1.5 if deletes(control) else 0.3 if in_menu or seems_to_open_a_task(control) else 0.7,
            control.step("click"),
            look=f"{control.signature} {_label(control)}" if seems_to_open_a_task(control) else path,
            crowd=crowd,
            crowd_limit=40,
            template="" if in_menu else f"{control.signature} {path.split('/')[1]}",
            limit=8,
            removes=deletes(control),
            signature=f"{'' if control.furniture else page_family(screen.url)} {control.signature}",
        )
        pairs = parse_qsl(parts.query, keep_blank_values=True)
        for name, usual in pairs[:6] if not deletes(control) else ():
            for rank, odd in enumerate(values.odd_parameters(usual)):
                query = urlencode([(key, odd if key == name else value) for key, value in pairs])
                edit = Step(action_type="navigate", url=parts._replace(query=query).geturl(), edited=True, label=name)
                kind = f"edit {name} {rank}"
                yield Task(f"{kind} {path}", "", 1.9 + rank, edit, crowd=kind, crowd_limit=3, limit=1, odd=True)

    def _pointer(self, control: Control, scope: str, place: str) -> Task:
        action = "click" if control.kind in ("link", "field", "keys") else control.kind
        step, is_own = control.step(action), bool(words_in(control.selector))
        name = f"{scope} {action} {control.signature}"
        removes = action == "click" and deletes(control)
        opens = action == "click" and not removes and seems_to_open_a_task(control)
        is_menu = action == "click" and seems_to_open_a_menu(control)
        tier = _REMOVING_TIER if removes else _OPENING_TIER if opens else _MENU_TIER if is_menu else _TIERS[action]
        return Task(
            f"{name} {_label(control) or control.hints} {'own' if is_own else ''}",
            f"{place} {without_words(control.selector) if not removes else ''}",
            tier - (0.3 if is_own else 0),
            step,
            crowd=f"{name} {removes} {is_own} {opens}",
            removes=removes,
            crowd_limit=2 if removes else 6 if action != "click" or control.is_option else 30,
            limit=1 if removes or action == "scroll" else FAMILY_MEMBERS,
            # On another page, the same button leads to another write.
            look=f"{name if removes or opens or is_menu else action + control.signature} {_label(control)} {is_own}",
            # Where only a class or an id has made it seem an opener, so has it for its neighbours.
            template=f"{control.signature} {_label(control) if opens_a_task(step) else ''}" if opens else "",
            signature=name,
            chooses=control.is_option,
        )

    def _drags(self, screen: Survey) -> Iterator[Task]:
        """For each kind of card, one to another list and one within its own. Never to a bin."""
        drags = [each for each in screen.controls if each.kind == "drag" and not each.disabled]
        firsts = {(each.signature, each.reorders): each for each in reversed(list(filter(self.is_harmless, drags)))}
        for (signature, reorders), control in firsts.items():
            scope = "" if control.furniture else page_family(screen.url)
            tier = _SECOND_DRAG_TIER if reorders and (signature, False) in firsts else _DRAGGING_TIER
            look = f"drag {signature} {reorders}"
            yield Task(
                f"{scope} {look}",
                "",
                tier,
                control.step("drag"),
                look=look,
                crowd=f"{scope} drag",
                crowd_limit=6,
                limit=1,
            )

    def _keys(self, control: Control, scope: str, place: str) -> Iterator[Task]:
        name = f"{scope} keys {control.signature}"
        for rank, key in enumerate(("ArrowRight", "ArrowDown", "Enter")):
            yield Task(f"{name} {key}", place, 1.8 + rank * 0.5, control.step("press", key), crowd=name, limit=1)

    def submission_on(self, screen: Survey) -> Task | None:
        """Sends the screen's main form, which may have no fields but custom ones."""
        buttons = {each.selector for each in screen.controls if each.submits and not each.furniture}
        for task in self.on(screen):
            by_form = task.button and not task.button.furniture and not task.step
            if task.tier <= 1 and (by_form or (task.step and not task.form and task.step.selector in buttons)):
                return task
        return None

    def _choices(self, control: Control, scope: str, place: str) -> Iterator[Task]:
        name = f"{scope} choose {control.signature} {'' if control.in_row else _label(control)}"
        for rank, step in enumerate(choices_of(control)[: 2 if control.group >= 0 else MOST_CHOICES]):
            tier = (2.4 if control.group >= 0 else 1.1) + rank * 0.4
            yield Task(
                f"{name} {_choice_name(control, step)}",
                place,
                tier,
                step,
                crowd=name,
                signature=name,
                look=control.signature,
            )

    def _form(self, form: Form, scope: str, place: str) -> Iterator[Task]:
        name = f"{scope} form {form.name}"
        main = form.buttons[0] if form.buttons else None
        late = 4 if main and deletes(main) else 0
        for rank, button in enumerate(filter(self.may_touch, form.buttons)):
            yield Task(
                f"{name} {_label(button)}",
                place,
                late + 0.8 + rank,
                form=form,
                button=button,
                crowd=name,
                look=form.name,
            )
        if form.texts and not (main and main.submits):
            yield Task(f"{name} Enter", place, late + (1.4 if main else 0.8), form=form, signature=name, look=form.name)
        for control in form.fields if main and not late else ():
            for rank, step in enumerate(choices_of(control)[:MOST_CHOICES]):
                kind = f"{name} {control.selector} {_choice_name(control, step)}"
                yield Task(
                    kind, "", 2.3 + rank * 0.3, step, form, main, crowd=f"{name} choices", crowd_limit=24, limit=1
                )
        for control in form.texts if not late else ():
            if (
                field_of(control).type == "password"
                or is_precious(control)
                or values.given_value(control, self.given) is not None
            ):
                continue
            if main and field_of(control).suggests and not (control.furniture or field_of(control).is_code):
                # Made-up text matches no suggestion, and taking one may fetch the rest of the form.
                kind = f"suggestion {form.name} {control.selector}"
                yield Task(kind, "", 0.9, control.step("click"), form, main, crowd=f"{name} suggestions", limit=1)
            validated = main.validates if main else False
            for rank, value in enumerate(values.odd_values(control, validated)):
                kind = f"odd {form.name} {control.selector} {rank}"
                step = control.step("fill", value)
                # A filter in the menu is on every page, but does nothing on some, such as the help.
                in_menu = control.furniture
                tier = (1.1 if in_menu else 1.6) + rank * 0.5
                yield Task(
                    f"{scope} {kind}",
                    "",
                    tier,
                    step,
                    form,
                    main,
                    crowd=kind,
                    crowd_limit=3,
                    limit=1,
                    odd=True,
                    from_start=in_menu,
                )
