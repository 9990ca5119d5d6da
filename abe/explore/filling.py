"""Fills in a form on the page, as the form changes under the typing."""

from collections import Counter
from dataclasses import replace

from abe.explore.forms import Filler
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
    with walker.filling():
        for _ in range(MOST_FIELDS):
            form = find_again(walker, form) or form
            step = filler.next_step(form, settled, fresh=set_apart is None)
            if step is None or walker.tab.url != page:
                break
            settled.add(step.selector or "")
            await _set(walker, filler, form, step)
            if step.action_type == "upload" and walker.tab.current.withheld:
                filler.leave_out(step)
    return form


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


async def _set(walker: Walker, filler: Filler, form: Form, step: Step) -> None:
    """Fills a field, and takes one of its suggestions where it accepts nothing else."""
    control = next(each for each in form.fields if each.selector == step.selector)
    if field_of(control).type == "picker":
        await _pick(walker, step)
        return
    suggests = field_of(control).suggests
    # The first field names the record. A later one that suggests most often refers to another record.
    refers = suggests and control is not form.texts[0] and field_of(control).type in ("text", "search")
    is_open = refers and step.value and not filler.is_given(control) and await walker.do(control.step("click"))
    if is_open and await _take_suggestion(walker, form, control, insists=False):
        return
    # A Save may wake, or first appear, once something has changed.
    may_wake = not form.buttons or form.buttons[0].disabled
    if (
        not await walker.do(step, look=step.action_type != "fill" or suggests or may_wake)
        or not suggests
        or not walker.screen
    ):
        return
    after = next((each for each in walker.screen.controls if each.selector == step.selector), None)
    is_needed = filler.must_choose(control) or bool(after and (field_of(after).invalid or field_of(after).required))
    await _take_suggestion(walker, form, control, insists=is_needed)


async def set_apart_by(walker: Walker, form: Form, step: Step) -> bool:
    """Does the step that makes this filling of the form differ. A click on a field asks for its suggestions."""
    if not await walker.do(step):
        return False
    control = next((each for each in form.texts if each.selector == step.selector), None)
    if control and step.action_type == "click":
        await _take_suggestion(walker, form, control, insists=True)
    return True


async def tick_a_row(walker: Walker) -> None:
    """A form whose button sleeps although all is filled in may be about the ticked rows of a list."""
    controls = walker.screen.controls if walker.screen else []
    boxes = [each for each in controls if each.in_row and field_of(each).type == "checkbox" and each.group < 0]
    if (boxes := list(filter(walker.may_touch, boxes))) and not any(field_of(each).checked for each in boxes):
        # ABE's own, or else the last: the first may stand for all.
        with walker.filling():
            await walker.do(max(reversed(boxes), key=lambda each: bool(words_in(each.selector))).step("check"))


async def _take_suggestion(walker: Walker, form: Form, control: Control, *, insists: bool) -> bool:
    if insists and walker.screen and not any(each.is_option for each in walker.screen.controls):
        await walker.do(control.step("fill", "a"))
    if insists and walker.screen and not any(each.is_option for each in walker.screen.controls):
        await walker.do(control.step("fill", ""))
    options = [each for each in walker.screen.controls if each.is_option] if walker.screen else []
    return bool(options) and await walker.do(options[form.fields.index(control) % len(options)].step("click"))


async def _pick(walker: Walker, opening: Step) -> None:
    """Opens a field that cannot be typed in, and takes the last of the look-alikes that come, such as days."""
    earlier = {each.selector for each in walker.screen.controls} if walker.screen else set()
    if not await walker.do(opening) or not walker.screen:
        return
    new = [each for each in walker.screen.controls if each.kind == "click" and each.selector not in earlier]
    alike = Counter(each.signature for each in new if not each.disabled).most_common(1)
    if alike and (alike[0][1] > 1 or any(each.is_option for each in new)):
        await walker.do([each for each in new if each.signature == alike[0][0] and not each.disabled][-1].step("click"))
