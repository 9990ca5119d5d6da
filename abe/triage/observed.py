"""What the generated tests need to know of the trial that proved a finding."""

import base64
import re
from itertools import pairwise

from abe.evidence.evidence import Evidence
from abe.evidence.observations import Exchange, Observation, Trial
from abe.evidence.roles import call_of, carries, typed_values
from abe.evidence.screen import NOTHING, Screen, distinct
from abe.faults import kind_of
from abe.judge.reading import Reading
from abe.judge.words import KEY_OF_A_REQUEST, RANDOM_ID, TROUBLE
from abe.model.anomalies import Symptom
from abe.model.endpoints import page_family, route
from abe.model.faults import Fault
from abe.model.messages import is_of_engine_io
from abe.model.report import Copies, Observed
from abe.model.streams import first_half

_MOST_SIGNS = 60  # A test with a longer list of them is no longer plain.
_LONGEST_WAIT_MS = 30_000
_LONGEST_STREAM = 20_000
_MENDED_BY_ANY_NEWS = ("false_success", "no_feedback", "sent_early", "missed_news")


def observed_in(trial: Trial, evidence: Evidence | None, symptom: Symptom, html: str) -> Observed:
    step, texts, twin = trial.last, symptom.texts, evidence.healthy if evidence else None
    before, final = step.before or NOTHING, step.after or NOTHING
    hit = [each for observation in trial.observations for each in observation.exchanges if each.injected]
    named = [each for each in hit if "#" in each.endpoint]
    answers = [_answer(fault, hit, twin) for fault in trial.faults]
    watched = trial.onlookers.cut_off if trial.onlookers else step
    changes = [later.at for earlier, later in pairwise(step.screens) if _signs(earlier).keys() != _signs(later).keys()]
    changes += [each.ended for each in step.asked if each.ended] + [each.at for each in step.exceptions[:1]]
    observed = Observed(
        signs=_new_signs(watched, twin.last) if twin and symptom.kind in _MENDED_BY_ANY_NEWS else None,
        language=found[1].lower() if (found := re.match(r'<html[^>]*\slang="([a-zA-Z]{2})', html)) else None,
        by_role=[each.by_role for each in trial.observations] if trial.complete else [],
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
        answer=next(iter(answers), None),
        second_answer=next(iter(answers[1:]), None),
        is_deferred=any(each.deferred and each.writes for each in hit),
    )
    if evidence is None:
        return observed
    return observed.model_copy(update=_of_the_save(evidence, symptom) | _of_messages(evidence, symptom))


def _of_messages(evidence: Evidence, symptom: Symptom) -> dict[str, object]:
    """A toast of thanks may have the role of an alert, and a list may hold the word "failed"."""
    reading, step = Reading(evidence), evidence.step
    true = {node.text for node in (*reading.messages, *reading.hidden_messages)}
    true |= set(reading.new_dialogs)
    if symptom.kind == "false_success":
        true -= set(symptom.texts)
    seen = (node for screen in distinct([*step.waiting, *step.screens]) for node in screen.texts)
    texts = [node.text for node in seen if node.looks & {"alert", "error", "red", "amber"} or TROUBLE.search(node.text)]
    notices = [text for text in dict.fromkeys([*texts, *step.dialogs]) if text not in true]
    lost = [] if evidence.failed_write else [node.text for node in evidence.lost if node.has_words and node.is_content]
    lost = [text for text in lost if not any(text in screen.words for screen in (*step.waiting, *step.screens))]
    return {
        "notices": notices if len(notices) <= _MOST_SIGNS else None,
        "hides_its_message": bool(reading.hidden_messages) and not reading.told,
        "lost_text": max(lost, key=len, default=None),
    }


def _answer(fault: Fault, hit: list[Exchange], twin: Trial | None) -> str | None:
    if not (own := next((each for each in hit if each.injected == fault.kind), None)):
        return None
    effect = kind_of(fault).effect(fault, own)
    if not effect.cleanly:
        return base64.b64decode(effect.answer.body).decode() if effect.answer else None
    entries = twin.recording.entries if twin and twin.recording else []
    whole = next((each.answer for each in reversed(entries) if each.endpoint == own.endpoint and each.answer), None)
    half = first_half(base64.b64decode(whole.body).decode(errors="replace")) if whole else ""
    return half if 0 < len(half) <= _LONGEST_STREAM else None


def _of_the_save(evidence: Evidence, symptom: Symptom) -> dict[str, object]:
    """What followed the last step, and what the server then had."""
    trial, retried = evidence.faulted, evidence.faulted.retried
    sent = [each for step in trial.observations[-2:] for each in step.writes] + list(retried.writes if retried else ())
    sent = [each for each in sent if each.endpoint == symptom.endpoint]
    usual = [each for each in evidence.healthy_step.writes if each.endpoint == symptom.endpoint]
    pages = {route(each.location): page_family(each.location) for each in sent if each.location}
    is_repeated = len({each.body for each in sent}) < len(sent)
    has_ids = any(look.search(each.body) for each in sent for look in (RANDOM_ID, KEY_OF_A_REQUEST))
    return {
        "is_a_form": any(each.transport == "form" for each in sent),
        "socket_polls": any(is_of_engine_io(url) for url in evidence.healthy_step.sockets),
        "usual_writes": max(len(usual), 1),
        "repeats_an_id": is_repeated and has_ids,
        "retried_by": retried.by if retried and retried.sent else None,
        "link_label": trial.leaving.step.label if trial.leaving else None,
        "empty_field": _empty_field(sent[0], usual[0]) if symptom.kind == "sent_early" and sent and usual else None,
        "fresh_url": trial.fresh.url if trial.fresh else None,
        "copies": _copies(evidence, sent),
        "record_page": next(iter(pages.values())) if len(pages) > 1 and len(set(pages.values())) == 1 else None,
    }


def _copies(evidence: Evidence, sent: list[Exchange]) -> Copies | None:
    fresh = evidence.faulted.fresh
    own = [value for value in evidence.typed_only_here if any(carries(each, value) for each in sent)]
    found = [Copies(text=" ".join(value.split())[:100], count=len(fresh.mentions(value))) for value in own if fresh]
    return max(found, key=lambda each: each.count, default=None)


def _empty_field(sent: Exchange, usual: Exchange) -> str | None:
    had, has = (
        {key for key, value in call_of(each).fields if value not in ("", "null", "undefined")} for each in (usual, sent)
    )
    return min(had - has, default=None)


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
