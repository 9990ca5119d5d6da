"""Answers a page's alerts and questions."""

from contextlib import suppress

from playwright.async_api import Dialog
from playwright.async_api import Error as PlaywrightError

from abe.browser.rules import Rules
from abe.evidence.observations import Observation

MOST_DIALOGS = 20


async def answer(dialog: Dialog, step: Observation, rules: Rules | None) -> None:
    """Agrees, unless the `rules` forbid what is asked."""
    is_a_question = dialog.type in ("confirm", "prompt")
    reason = rules.refuses_dialog(dialog.message) if rules and is_a_question else None
    if dialog.type == "beforeunload":
        step.asked_before_leaving = True
    elif len(step.dialogs) < MOST_DIALOGS:
        step.dialogs.append(dialog.message[:300])
        step.questions += step.dialogs[-1:] if is_a_question else ()
    if rules and reason:
        rules.note(f"the question “{dialog.message[:120]}”", reason)
        step.guarded.append(reason)
    with suppress(PlaywrightError):
        await (dialog.dismiss() if reason else dialog.accept(dialog.default_value or "Sample"))
