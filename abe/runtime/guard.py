"""The one check before every action that ABE chose itself. It judges the very element that is about to be used."""

import re
from collections.abc import Callable

from abe.browser.rules import Rules
from abe.browser.tab import Tab
from abe.evidence.observations import Outcome
from abe.model.made_up_values import without_words
from abe.model.steps import Step
from abe.model.survey import Control
from abe.runtime.safety import ACTS_ON_MANY, Safety

_HIDDEN_PART = re.compile(r"\[redacted|\$\{")


class Guard:
    def __init__(
        self, tab: Tab, safety: Safety, rules: Rules, to_user: Callable[[str], str], redact: Callable[[str], str]
    ) -> None:
        self._tab, self._safety, self._rules, self._to_user, self._redact = tab, safety, rules, to_user, redact
        self._ticked_by_the_app: int | None = None

    def __call__(self, step: Step, control: Control) -> Outcome | None:
        if step.action_type == "hover":
            return None
        now, earlier = self._tab.current, self._tab.previous
        now.in_dialog = control.in_dialog and not control.in_row
        now.allowed = control.allowed or (earlier.allowed and bool(control.question))
        reason = self._safety.refuses_control(control, self._to_user(control.href))
        if self._has_selected_many(control) and not control.allowed:
            reason = reason or (ACTS_ON_MANY if control.kind != "link" and step.action_type != "uncheck" else None)
        if reason:
            self._rules.note(control.title or step.selector or "", reason)
            return "unsafe"
        # A second click goes to the button of the first, whose words may have changed to "Saving…".
        is_second_click = step.overlaps and step.selector == self._tab.previous.step.selector
        return "missing" if control.is_button and not (is_second_click or self._is_recorded(step, control)) else None

    def _has_selected_many(self, control: Control) -> bool:
        """Rows that are ticked and not saved as such are a selection, and the next action is meant for them all."""
        earlier = self._tab.previous
        saved = earlier.has_saved and earlier.step.action_type == "check"
        if self._ticked_by_the_app is None or earlier.loaded or saved or earlier.url != earlier.url_before:
            self._ticked_by_the_app = control.ticked_rows
        self._ticked_by_the_app = min(self._ticked_by_the_app, control.ticked_rows)
        return control.ticked_rows - self._ticked_by_the_app > 1

    def _is_recorded(self, step: Step, control: Control) -> bool:
        """Counts and made-up words in a label differ from one trial to the next."""
        if not step.label:
            return True
        recorded, found = (self._redact(each) for each in (step.label, control.label))
        if _HIDDEN_PART.search(recorded):
            recorded, found = (_HIDDEN_PART.split(each)[0] for each in (recorded, found))
        return _letters(recorded) == _letters(found)


def _letters(label: str) -> str:
    return re.sub(r"[\W\d_]+", "", without_words(label)).casefold()
