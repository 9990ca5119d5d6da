"""Fills in a form on the page, as the form changes under the typing."""

from collections import Counter
from dataclasses import replace

from abe.explore.forms import Filler
from abe.explore.routes import Route
from abe.explore.walker import Walker
from abe.model.endpoints import page_family
from abe.model.forms import Form, field_of, forms_on
from abe.model.made_up_values import words_in
from abe.model.steps import Step
from abe.model.survey import Control

MOST_FIELDS = 40


async def fill_in(walker: Walker, filler: Filler, form: Form, set_apart: Step | None) -> Form:
    """Makes every field valid but the one that `set_apart` sets, and returns the form as it then is."""
    settled = {set_apart.selector or ""} if set_apart else set()
    page = walker.tab.url
    filler.begin(form, page_family(page))
    for _ in range(MOST_FIELDS):
        form = find_again(walker, form) or form
        step = filler.next_step(form, settled, fresh=set_apart is None)
        if step is None or walker.tab.url != page:
            break
        settled.add(step.selector or "")
        await _set(walker, form, step)
    return form


async def try_plainer_values(walker: Walker, filler: Filler, form: Form, before: Route, submit: Step) -> None:
    """A form that stays, complains and saves nothing may want a plainer name, or JSON."""
    typed = [
        step for step in walker.route.short[len(before.short) :] if step.action_type == "fill" and words_in(step.value)
    ]
    others = [step for step in walker.route.short[len(before.short) : -1] if step not in typed]
    while typed and filler.has_plainer_values(_was_refused(walker, form)):
        fields = {each.selector: each for each in form.fields}
        walker.route = Route(
            (*before.short, *others), walker.route.trail, (*before.screens, *[""] * len(others)), before.names
        )
        for step in (each for each in typed if each.selector in fields and not each.appends):
            await walker.do(
                step.model_copy(update={"value": filler.value_for(fields[step.selector or ""])}), look=False
            )
        if not await walker.do(submit):
            return


def _was_refused(walker: Walker, form: Form) -> bool:
    done = walker.tab.current
    answers = [each for each in done.asked if each.writes]
    is_still_there = walker.shows(form.fields[0].selector) and done.url == done.url_before
    if answers or not is_still_there:
        comes_back = (
            any(each.top_level and each.status == 200 for each in answers) and walker.screen and walker.screen.complains
        )
        return is_still_there and bool(comes_back or any(each.status in (400, 422) for each in answers))
    return not any(each.role or each.top_level for each in done.asked) and bool(
        walker.screen and walker.screen.complains
    )


def find_again(walker: Walker, form: Form) -> Form | None:
    """The form as it is now: a choice may have brought new fields."""
    selectors = {each.selector for each in form.fields}
    if form.is_loose:
        controls = walker.screen.controls if walker.screen else []
        return replace(
            form, fields=tuple(each for each in controls if each.field and each.selector in selectors) or form.fields
        )
    forms = forms_on(walker.screen) if walker.screen else []
    return next((each for each in forms if selectors & {field.selector for field in each.fields}), None)


async def _set(walker: Walker, form: Form, step: Step) -> None:
    """Fills a field, and takes one of its suggestions where it accepts nothing else."""
    control = next(each for each in form.fields if each.selector == step.selector)
    if field_of(control).type == "picker":
        await _pick(walker, step)
        return
    suggests = field_of(control).suggests
    # A Save may wake, or first appear, once something has changed.
    may_wake = not form.buttons or form.buttons[0].disabled
    if (
        not await walker.do(step, look=step.action_type != "fill" or suggests or may_wake)
        or not suggests
        or not walker.screen
    ):
        return
    after = next((each for each in walker.screen.controls if each.selector == step.selector), None)
    await _take_suggestion(walker, form, control, insists=bool(after and field_of(after).invalid))


async def set_apart_by(walker: Walker, form: Form, step: Step) -> bool:
    """Does the step that makes this filling of the form differ. A click on a field asks for its suggestions."""
    if not await walker.do(step):
        return False
    control = next((each for each in form.texts if each.selector == step.selector), None)
    if control and step.action_type == "click":
        await _take_suggestion(walker, form, control, insists=True)
    return True


async def _take_suggestion(walker: Walker, form: Form, control: Control, *, insists: bool) -> None:
    if insists and walker.screen and not any(each.is_option for each in walker.screen.controls):
        await walker.do(control.step("fill", "a"))
    options = [each for each in walker.screen.controls if each.is_option] if walker.screen else []
    if options:
        await walker.do(options[form.fields.index(control) % len(options)].step("click"))


async def _pick(walker: Walker, opening: Step) -> None:
    """Opens a field that cannot be typed in, and takes the last of the look-alikes that come, such as days."""
    earlier = {each.selector for each in walker.screen.controls} if walker.screen else set()
    if not await walker.do(opening) or not walker.screen:
        return
    new = [each for each in walker.screen.controls if each.kind == "click" and each.selector not in earlier]
    alike = Counter(each.signature for each in new if not each.disabled).most_common(1)
    if alike and alike[0][1] > 1:
        await walker.do([each for each in new if each.signature == alike[0][0] and not each.disabled][-1].step("click"))
