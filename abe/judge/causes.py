"""Names the cause behind a symptom. Anomaly ids are hashes of these: a change here changes ids that users stored."""

import re
from collections.abc import Collection
from urllib.parse import parse_qsl, urlsplit

from abe.evidence.observations import Exchange, Observation, PageError
from abe.model.anomalies import Cause
from abe.model.endpoints import page_family, without_origin
from abe.model.odd_values import is_odd
from abe.model.steps import Step

_VARIABLE_PARTS = re.compile(
    r"""\w+://\S+ | (?<!\w)/[\w./?=&%-]+ | "[^"]*" | (?<!reading\ )(?<!setting\ )'[^']*'(?!\w)
      | \{.*\} | \b[\w-]*\d[\w.:-]*""",
    re.VERBOSE | re.DOTALL,
)
_MINIFIED_NAME = re.compile(r"(?<![\w$.])[\w$]+(?=[.(\[]\S* is | is not (?:a |defined|iterable))")


def _plain(message: str, typed: Collection[str]) -> str:
    for value in sorted(typed, key=len, reverse=True):
        if len(value) >= 4:
            # A long value is often cut short in the message.
            message = message.replace(value, "").partition(value[:40])[0]
    first_line = _MINIFIED_NAME.sub("", message.strip().partition("\n")[0][:300])
    return " ".join(_VARIABLE_PARTS.sub("", first_line).split())[:120]


def of_error(error: PageError, typed: Collection[str] = ()) -> Cause:
    """The statement that threw. The message counts only where that is a helper, which throws for many callers."""
    words = [word for word in re.findall(r"[^\W\d]{4,}", error.site) if word.lower() not in ("error", "message")]
    specific = error.site and (error.name not in ("", "Error") or any(word in error.message for word in words))
    subject = error.site if specific else f"{error.site} {_plain(error.message, typed)}"
    return Cause("exception" if error.name else "console", f"{error.name} {subject}".strip())


def of_status(exchange: Exchange, step: Step) -> Cause:
    """A parameter that breaks the server does so on every sibling of the path, so it names the cause."""
    if exchange.status < 500:
        return Cause("missing", exchange.endpoint)
    odd = sorted(name for name, value in parse_qsl(urlsplit(exchange.url).query) if is_odd(value))
    parameter = step.label if step.edited else next(iter(odd), None)
    if not parameter or exchange.writes:
        return Cause("server error", exchange.endpoint)
    parent = exchange.endpoint.rstrip("/").rpartition("/")[0]
    return Cause("parameter", f"{parent + '/*' if '/' in parent else exchange.endpoint}?{parameter}")


def of_freeze(observation: Observation) -> Cause:
    step = observation.step
    if step.action_type == "navigate" or observation.loaded:
        return Cause("freeze", page_family(step.url or observation.url))
    return Cause("freeze", f"{page_family(observation.url_before)} {_plain(step.label or '', ()) or step.selector}")


def of_failure(endpoint: str) -> Cause:
    """The app does not handle this endpoint failing, in whichever way it fails."""
    return Cause("failure", endpoint)


def of_wait(endpoint: str) -> Cause:
    """The app does not handle the time that this endpoint takes."""
    return Cause("wait", endpoint)


def of_leaving(endpoint: str) -> Cause:
    """The app lets the person go on while this endpoint is pending."""
    return Cause("leaving", endpoint)


def of_check(name: str) -> Cause:
    return Cause("check", name)


def sender(request: Exchange) -> str:
    """The same for requests that one handler sends. It lasts for one build, and is no part of an id."""
    return " ".join(f"{without_origin(frame.url)}:{frame.line}:{frame.column}" for frame in request.stack)
