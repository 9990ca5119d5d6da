"""Tells reads, writes and background traffic apart by what they do. A POST can be any of the three."""

import json
import math
import re
from collections.abc import Collection, Iterable
from urllib.parse import unquote_plus

from abe.evidence.observations import AnswerShape, Exchange, Observation, Trial
from abe.model import call_words as words
from abe.model.calls import MESSAGE, Call
from abe.model.steps import Journey, enters_data

# In the body of an answer.
REFUSAL = re.compile(r'(?i)^\s*\{[^{\[]*("errors?"\s*:\s*(\[\s*[^\]\s]|\{\s*"|"[^"]|true)|"(ok|success)"\s*:\s*false)')
_LONGEST_RECEIPT = 60


def call_of(exchange: Exchange) -> Call:
    return Call(exchange.method, exchange.url, exchange.body, exchange.endpoint.partition("#")[2] * bool(exchange.call))


# Names are only hints, for what the request's behaviour leaves open.
def _counts_use(exchange: Exchange) -> bool:
    # With no answer to go by, a weaker hint has to do.
    hints = (words.COUNTS_USE, words.NOTES_A_VISIT) if exchange.may_be_a_read else (words.COUNTS_USE,)
    return any(hint.search(verb) for hint in hints for verb in call_of(exchange).verbs)


def is_named_like_a_change(exchange: Exchange) -> bool:
    call = call_of(exchange)
    return not call.is_named_like_a_read and any(map(words.says_change, call.verbs))


def carries(exchange: Exchange, value: str) -> bool:
    wanted = value[:40]
    return any(wanted in text for text in (exchange.body, unquote_plus(exchange.body))) or (
        json.dumps(wanted)[1:-1] in exchange.body
    )


def typed_values(journey: Journey) -> list[str]:
    values = {step.selector: step.value for step in journey if step.action_type == "fill"}
    return [value.strip() for value in values.values() if value and len(value.strip()) >= 3]


def shape_of(answer: str) -> AnswerShape:
    try:
        value = json.loads(answer)
    except (ValueError, RecursionError):
        return "receipt" if len(answer) <= 2 else "data"
    if isinstance(value, list):
        return "list"
    if isinstance(value, dict) and any(isinstance(each, list) for each in value.values()):
        return "holds_list"
    return "receipt" if len(answer) <= _LONGEST_RECEIPT else "data"


def is_open_to_doubt(exchange: Exchange) -> bool:
    """The gate has had its say on a form."""
    is_by_script = exchange.method in ("POST", MESSAGE) and exchange.transport in ("script", "socket")
    return (
        is_by_script
        and call_of(exchange).declares_write is None
        and all(each.writes is None for each in exchange.operations)
    )


def is_named_like_no_write(exchange: Exchange, *, only_reads: bool = False) -> bool:
    if not is_open_to_doubt(exchange) or exchange.call or is_named_like_a_change(exchange):
        return False
    return call_of(exchange).is_named_like_a_read or (not only_reads and _counts_use(exchange))


def settle_roles(observation: Observation, typed: Collection[str], reads: Collection[str] = ()) -> None:
    """For a step on a healthy network. `reads` are endpoints that earlier steps have shown to be such."""
    doubtful = list(filter(is_open_to_doubt, observation.exchanges))
    for exchange in doubtful:
        exchange.writes = exchange.withheld or not (exchange.endpoint in reads or _reads(exchange, observation, typed))
        exchange.background |= exchange.deferred and not exchange.writes
    for exchange in (each for each in observation.exchanges if each.writes and each.role and not each.top_level):
        if call_of(exchange).says_preview and enters_data(observation.step):
            exchange.background = True
        elif any(carries(exchange, value) for value in typed) and not _counts_use(exchange):
            exchange.background = False  # An autosave comes from a timer, and is the person's all the same.
        elif exchange.withheld and not exchange.own:
            exchange.background = True  # Third parties count clicks under all sorts of names.
        elif exchange in doubtful and _only_counts_the_step(exchange, observation, typed):
            exchange.background = True


def reads_among(observations: Iterable[Observation]) -> set[str]:
    return {
        each.endpoint for step in observations for each in step.exchanges if each.method != "GET" and not each.writes
    }


def adopt_roles(observations: Iterable[Observation], healthy: Trial) -> None:
    """A request that fails shows nothing of what it does, so it takes the role that it has when it works."""
    sent = [*(each for step in healthy.observations for each in step.exchanges), *healthy.last.asked]
    known = {(each.endpoint, each.top_level): each for each in sent if each.method != "GET"}
    for exchange in (each for step in observations for each in step.exchanges):
        if (usual := known.get((exchange.endpoint, exchange.top_level))) is None:
            continue
        exchange.writes = usual.writes
        exchange.background = usual.background if usual.writes else exchange.background


def _is_unasked(exchange: Exchange, observation: Observation) -> bool:
    """Opening a page or looking around changes nothing."""
    document = observation.document
    on_new_page = document is not None and exchange.started > document.started
    return on_new_page or observation.step.action_type in ("navigate", "scroll", "hover")


def _reads(exchange: Exchange, observation: Observation, typed: Collection[str]) -> bool:
    shape = exchange.answer_shape
    if exchange.status in (201, 202, 204) or _counts_use(exchange) or is_named_like_a_change(exchange):
        return False
    if call_of(exchange).is_named_like_a_read:
        return True
    if shape in ("unknown", "receipt"):
        return False
    if _is_unasked(exchange, observation) or exchange.background:
        return True
    if observation.step.action_type == "fill":
        return shape != "data"
    if exchange.transport == "socket":  # Nothing but its name and its step says what a message does.
        is_a_change = observation.step.action_type != "click" or words.says_change(observation.step.label or "")
        return not (is_a_change or any(carries(exchange, value) for value in typed))
    keeps_what_was_typed = any(carries(exchange, value) and value[:40] in exchange.answer_start for value in typed)
    moved = observation.on_link and observation.url != observation.url_before
    return not keeps_what_was_typed and (moved or (shape == "list" and "*" not in exchange.endpoint))


def _is_about_a_record(exchange: Exchange) -> bool:
    return "*" in exchange.endpoint or "#" in exchange.endpoint or exchange.status == 201 or exchange.method != "POST"


def _only_counts_the_step(exchange: Exchange, observation: Observation, typed: Collection[str]) -> bool:
    """Nothing waits for it: the step is about another request, or another page."""
    if _counts_use(exchange) or _is_unasked(exchange, observation):
        return True
    if exchange.transport == "socket" and not is_named_like_a_change(exchange):  # such as "is typing"
        is_beside_the_text = any(carries(each, value) for each in observation.exchanges for value in typed)
        return is_beside_the_text or observation.step.action_type == "fill"
    if _is_about_a_record(exchange):
        return False
    if exchange.deferred and not words.says_change(observation.step.label or ""):
        return not is_named_like_a_change(exchange)
    if exchange.answer_shape not in ("unknown", "receipt") or is_named_like_a_change(exchange):
        return False
    answered = math.inf if exchange.withheld else exchange.answered or exchange.started
    others = [each for each in observation.asked if each.role and each.started < answered and each is not exchange]
    beside = [each for each in others if not each.writes or _is_about_a_record(each)]
    return bool(beside) or (observation.on_link and observation.url != observation.url_before)
