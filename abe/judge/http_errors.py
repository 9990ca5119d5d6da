"""http_error: a 5xx, a dead link, or a missing file of the app."""

from collections.abc import Collection, Iterator
from http import HTTPStatus
from urllib.parse import unquote_plus, urlsplit

from abe.evidence.observations import Exchange, Observation
from abe.judge import causes, words
from abe.model.anomalies import Finding, Severity, Symptom
from abe.model.endpoints import page_family

_FILES: dict[str, tuple[str, Severity]] = {
    "script": ("script", "medium"),
    "stylesheet": ("style sheet", "medium"),
    "image": ("image", "low"),
}


def inspect(observation: Observation, typed: Collection[str]) -> Iterator[Finding]:
    for exchange in observation.asked:
        if exchange.status < 400 or exchange.injected or not exchange.own:
            continue
        if verdict := _server_error(exchange) or _missing(exchange, observation, typed):
            symptom = Symptom(kind="status", endpoint=exchange.endpoint, status=exchange.status)
            severity, seen, why = verdict
            cause, mend = causes.of_status(exchange, observation.step), _shared_fault(exchange, observation)
            yield Finding("http_error", severity, cause, seen, why, symptom, hard_fact=True, mend=mend)


def _shared_fault(exchange: Exchange, observation: Observation) -> str:
    """Reads that fail alike in one step have one fault of the server behind them."""
    if exchange.status < 500 or exchange.role != "read":
        return ""
    return f"{exchange.status} at {page_family(observation.url)} {observation.step.label or ''}"


def _name(exchange: Exchange) -> str:
    return f"{exchange.method} {urlsplit(exchange.url).path[:100]}"


def _server_error(exchange: Exchange) -> tuple[Severity, str, str] | None:
    if exchange.status < 500:
        return None
    if exchange.status == HTTPStatus.NOT_IMPLEMENTED:
        return "low", f"{_name(exchange)} answered 501", "The app asks for something that this server does not offer."
    if exchange.top_level:
        seen = f"the person got an error page: {_name(exchange)} answered {exchange.status}"
    else:
        seen = f"the server failed: {_name(exchange)} answered {exchange.status}"
    return "high", seen, "The server failed on a request that the app's own pages lead to."


def _missing(exchange: Exchange, observation: Observation, typed: Collection[str]) -> tuple[Severity, str, str] | None:
    address = unquote_plus(exchange.url)
    if observation.step.edited or any(len(value) > 3 and value[:40] in address for value in typed):
        return None  # ABE made the address up, not the app.
    answered = f"{_name(exchange)} answered {exchange.status}"
    if exchange.role and exchange.status not in (401, 403, 429) and (part := words.BROKEN_ADDRESS.search(address)):
        return (
            "medium",
            f"the app asked for an address built from {part[1]}: {answered}",
            "The app's own request is wrong.",
        )
    if exchange.status not in (404, 410):
        return None
    if exchange.kind in _FILES:
        noun, severity = _FILES[exchange.kind]
        return (
            severity,
            f"the page lacked a {noun}: {answered}".replace("a image", "an image"),
            f"The page's {noun} is missing.",
        )
    wrote = any(each.writes for each in observation.asked)
    if exchange.top_level and observation.on_link and not wrote:
        return "medium", f"the link was dead: {answered}", "A link of the app leads nowhere."
    return None
