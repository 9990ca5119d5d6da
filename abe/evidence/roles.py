"""Tells reads, writes and background traffic apart by what they do. A POST can be any of the three."""

import json
import re
from collections.abc import Collection, Iterable
from urllib.parse import unquote_plus

from abe.evidence.observations import AnswerShape, Exchange, Observation, Trial
from abe.model.endpoints import operation
from abe.model.steps import Journey

# Names are only hints, for what the request's behaviour leaves open.
_COUNTS_USE = re.compile(
    r"\b(analytics|track(ing)?|collect|telemetry|beacon|metrics|rum|logs?|ping|heartbeat|pageviews?|impressions?)\b"
)
_ASKS = re.compile(
    r"\b(filter|search|query|count|list|find|lookup|paginate|get|fetch|load|preview|validate|suggest|autocomplete)\b"
)
_CHANGES = re.compile(r"\b(create|add|new|save|update|set|edit|delete|remove|insert|send|submit|upload)\b")
_LOGS_IN = re.compile(r"^(token|refresh( ?token)?|log ?in|sign ?in|session|auth\w*)$")
_LONGEST_RECEIPT = 60


def _name(exchange: Exchange) -> str:
    """The end of an endpoint's name, in words."""
    path, _, call = exchange.endpoint.partition("#")
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", call or path.rstrip("/").rpartition("/")[2]).lower()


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
    return exchange.method == "POST" and exchange.is_data and operation(exchange.url, exchange.body)[1] is None


def renews_login(exchange: Exchange) -> bool:
    return exchange.method == "POST" and bool(_LOGS_IN.search(_name(exchange)))


def is_named_like_no_write(exchange: Exchange, *, only_reads: bool = False) -> bool:
    name = _name(exchange)
    hinted = _ASKS.search(name) or (not only_reads and _COUNTS_USE.search(name))
    return is_open_to_doubt(exchange) and bool(hinted) and not _CHANGES.search(name) and not exchange.call


def settle_roles(observation: Observation, typed: Collection[str], reads: Collection[str] = ()) -> None:
    """For a step on a healthy network. `reads` are endpoints that earlier steps have shown to be such."""
    doubtful = list(filter(is_open_to_doubt, observation.exchanges))
    for exchange in doubtful:
        exchange.writes = exchange.endpoint not in reads and not _reads(exchange, observation, typed)
    for exchange in (each for each in observation.exchanges if each.writes and each.is_data):
        if any(carries(exchange, value) for value in typed) and not _COUNTS_USE.search(_name(exchange)):
            exchange.background = False  # An autosave comes from a timer, and is the person's all the same.
        elif exchange in doubtful and _only_counts_the_step(exchange, observation):
            exchange.background = True


def reads_among(observations: Iterable[Observation]) -> set[str]:
    return {
        each.endpoint for step in observations for each in step.exchanges if each.method != "GET" and not each.writes
    }


def adopt_roles(observations: Iterable[Observation], healthy: Trial) -> None:
    """A request that fails shows nothing of what it does, so it takes the role that it has when it works."""
    known = {each.endpoint: each for step in healthy.observations for each in step.exchanges if each.method != "GET"}
    known |= {each.endpoint: each for each in healthy.last.asked if each.method != "GET"}
    for exchange in (each for step in observations for each in step.exchanges if each.endpoint in known):
        usual = known[exchange.endpoint]
        exchange.writes = usual.writes
        exchange.background = usual.background if usual.writes else exchange.background


def _is_unasked(exchange: Exchange, observation: Observation) -> bool:
    """Opening a page or looking around changes nothing."""
    document = observation.document
    on_new_page = document is not None and exchange.started > document.started
    return on_new_page or observation.step.action_type in ("navigate", "scroll", "hover")


def _reads(exchange: Exchange, observation: Observation, typed: Collection[str]) -> bool:
    name, shape = _name(exchange), exchange.answer_shape
    if exchange.status in (201, 202, 204) or _COUNTS_USE.search(name) or _CHANGES.search(name):
        return False
    if _ASKS.search(name) and not exchange.call:
        return True
    if shape in ("unknown", "receipt"):
        return False
    if _is_unasked(exchange, observation) or exchange.background:
        return True
    if observation.step.action_type == "fill":
        return shape != "data"
    keeps_what_was_typed = any(carries(exchange, value) and value[:40] in exchange.answer_start for value in typed)
    moved = observation.on_link and observation.url != observation.url_before
    return not keeps_what_was_typed and (moved or (shape == "list" and "*" not in exchange.endpoint))


def _is_about_a_record(exchange: Exchange) -> bool:
    return "*" in exchange.endpoint or "#" in exchange.endpoint or exchange.status == 201 or exchange.method != "POST"


def _only_counts_the_step(exchange: Exchange, observation: Observation) -> bool:
    """Nothing waits for it: the step is about another request, or another page."""
    if _COUNTS_USE.search(_name(exchange)) or _is_unasked(exchange, observation):
        return True
    if _is_about_a_record(exchange):
        return False
    if exchange.answer_shape not in ("unknown", "receipt") or _CHANGES.search(_name(exchange)):
        return False
    answered = exchange.answered or exchange.started
    others = [each for each in observation.asked if each.is_data and each.started < answered and each is not exchange]
    beside = [each for each in others if not each.writes or _is_about_a_record(each)]
    return bool(beside) or (observation.on_link and observation.url != observation.url_before)
