"""What the generated tests need to know of the trial that proved a finding."""

import base64
import re
from itertools import pairwise

from abe.evidence.observations import Observation, Trial
from abe.evidence.roles import carries, typed_values
from abe.evidence.screen import NOTHING, Screen
from abe.faults import kind_of
from abe.model.anomalies import Symptom
from abe.model.report import Observed

_MOST_SIGNS = 60  # A test with a longer list of them is no longer plain.
_LONGEST_WAIT_MS = 30_000
_NOTHING_TOLD = ("silent", "false_success", "gone", "defaults", "polling_stopped", "no_feedback")


def observed_in(trial: Trial, twin: Trial | None, symptom: Symptom) -> Observed:
    step, texts = trial.last, symptom.texts
    before, final = step.before or NOTHING, step.after or NOTHING
    hit = [each for observation in trial.observations for each in observation.exchanges if each.injected]
    named = [each for each in hit if "#" in each.endpoint]
    effects = [kind_of(fault).effect(fault, each) for fault in trial.faults for each in hit[:1]]
    changes = [later.at for earlier, later in pairwise(step.screens) if _signs(earlier).keys() != _signs(later).keys()]
    changes += [each.ended for each in step.asked if each.ended] + [each.at for each in step.exceptions[:1]]
    return Observed(
        signs=_new_signs(step, twin.last) if twin and symptom.kind in _NOTHING_TOLD else None,
        settled_ms=min(round(max(changes, default=step.started) - step.started), _LONGEST_WAIT_MS),
        hit_ms=round(max(hit[0].started - step.started, 0)) if hit else 0,
        lasts=all(text in final.words for text in texts),
        in_fields=[text for text in texts if text in final.values and text not in final.words],
        ticked=None if _ticked(final) == _ticked(before) else _ticked(final) > _ticked(before),
        moved=step.step.action_type == "drag" and bool(final.moved),
        sends_typing=any(carries(each, value) for each in hit for value in typed_values(trial.journey)),
        typing_shows_anyway=any(
            text[:100].casefold() in " ".join([*final.words, final.stored]).casefold() for text in texts
        ),
        stays_empty=step.loaded and any(screen.is_empty for screen in step.screens if screen.at - step.started > 4000),
        operation_is_sent=all(each.endpoint.partition("#")[2] in each.url + each.body for each in named),
        answer=next((base64.b64decode(each.answer.body).decode() for each in effects if each.answer), None),
    )


def _ticked(screen: Screen) -> int:
    return sum("checked" in node.state for node in screen.nodes)


def _signs(screen: Screen) -> dict[str, str]:
    """By their form without figures. The figures stay in them, or a secret would no longer be found and hidden."""
    return {re.sub(r"\d+", "0", sign): sign for sign in [*(each.text for each in screen.texts), *sorted(screen.kinds)]}


def _new_signs(step: Observation, healthy: Observation) -> list[str] | None:
    usual = _signs((healthy.after if step.step.action_type == "navigate" else step.before) or NOTHING)
    seen = {dialog: dialog for dialog in step.dialogs}
    for screen in [*step.waiting, *healthy.waiting[:1], *step.screens]:
        seen |= _signs(screen)
    new = [sign for form, sign in seen.items() if form not in usual]
    return new if len(new) <= _MOST_SIGNS else None
