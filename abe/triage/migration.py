"""Brings a stored reproduction up to today's names of endpoints, whichever release wrote it.

It knows no earlier way of naming. A stored path is folded again. What only the request can tell, such as the call
behind a shared address, is read from a healthy trial of the stored steps.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple
from urllib.parse import quote, unquote_plus, urlsplit

from abe.evidence.observations import Exchange, Trial
from abe.explore.sightings import socket_exchange
from abe.judge.causes import of_status
from abe.model.anomalies import Cause
from abe.model.endpoints import endpoint_name, fold_path
from abe.model.faults import Fault
from abe.model.report import Reproduction
from abe.model.steps import Step, without_impatience
from abe.triage.identity import signature

_NAMED_BY_AN_ENDPOINT = ("failure", "wait", "order", "leaving", "server error", "missing")
_MOST_PARAMETERS = 100
_MOST_FAULTS = 10  # A file may come from anyone.


class Today(NamedTuple):
    faults: tuple[Fault, ...]
    stored: Cause | None = None  # what the signature is the hash of, if an endpoint names it
    causes: frozenset[Cause] = frozenset()  # the same by today's names

    @property
    def is_renamed(self) -> bool:
        return self.stored is not None and self.stored not in self.causes


def as_of_today(reproduction: Reproduction, healthy: Trial | None = None) -> Today:
    sent = _sent(reproduction, healthy) if healthy and healthy.complete else []
    faults = tuple(dict.fromkeys(each for fault in reproduction.faults for each in _aimed_anew(fault, sent)))
    for endpoint, cause_of in product(_possible_subjects(reproduction, sent), _recipes(reproduction)):
        if signature(cause_of(endpoint)) == reproduction.signature:
            return Today(faults, cause_of(endpoint), frozenset(map(cause_of, _names_today(endpoint, sent))))
    return Today(faults)


def address_of(endpoint: str) -> str:
    """Without the name of its call."""
    return endpoint.partition("#")[0]


def _sent(reproduction: Reproduction, healthy: Trial) -> list[Exchange]:
    """From where the fault starts. That is counted from the end, since the trial may have come another way."""
    length = len(without_impatience(reproduction.journey))
    first = min([length, *(fault.from_step for fault in reproduction.faults)])
    steps = healthy.observations[first - length - 1 :]
    return [each for step in steps for each in (*step.exchanges, *map(socket_exchange, step.sockets))]


def _aimed_anew(fault: Fault, sent: Sequence[Exchange]) -> list[Fault]:
    if not fault.endpoint:
        return [fault]
    names = _names_today(fault.endpoint, sent)
    return [fault.model_copy(update={"endpoint": name}) for name in (names[:1] if fault.first_only else names)]


def _possible_subjects(reproduction: Reproduction, sent: Sequence[Exchange]) -> list[str]:
    naming = (reproduction.symptom, *reproduction.faults[:_MOST_FAULTS])
    stored = [each.endpoint for each in naming if each and each.endpoint]
    # Where several requests failed at once, the one that was blamed is in the signature alone.
    return list(dict.fromkeys([*stored, *(name for each in sent for name in (each.endpoint, *_addresses(each)))]))


def _recipes(reproduction: Reproduction) -> Iterator[Callable[[str], Cause]]:
    """Each way in which an endpoint may have named the cause. Only the right one gives the signature."""
    yield from (partial(Cause, kind) for kind in _NAMED_BY_AN_ENDPOINT)
    if reproduction.symptom and reproduction.symptom.kind == "status":
        texts = (text or "" for step in reversed(reproduction.steps) for text in (step.label, step.url, step.selector))
        words = (word for text in texts for word in (text, *re.findall(r"[\w.-]+", text)))
        yield from (partial(_of_parameter, name) for name in list(dict.fromkeys(words))[:_MOST_PARAMETERS])


def _of_parameter(name: str, endpoint: str) -> Cause:
    edit = Step(action_type="navigate", label=name, edited=True)
    return of_status(Exchange("", "GET", "fetch", endpoint, 0, status=500), edit)


def _names_today(stored: str, sent: Sequence[Exchange]) -> list[str]:
    if any(each.endpoint == stored for each in sent):
        return [stored]
    folded = _folded_again(stored)
    fitting = [each for each in sent if _fits(stored, each) or _fits(folded, each)]
    asked = [each for each in fitting if not each.background] or fitting
    # A write is what its step is for. The reads around it are other steps' too.
    meant = [each for each in asked if each.writes][:1] or asked
    return list(dict.fromkeys(each.endpoint for each in meant)) or [folded]


def _folded_again(stored: str) -> str:
    address, mark, call = stored.partition("#")
    method, space, path = address.partition(" /")
    if not space:
        return stored
    return endpoint_name(method, "http://app/" + quote(path, errors="replace")) + mark + call


def _addresses(request: Exchange) -> tuple[str, str]:
    """With all that is folded today, and with only the ids."""
    return address_of(request.endpoint), f"{request.method} {fold_path(urlsplit(request.url).path)}"


def _fits(name: str, request: Exchange) -> bool:
    """A call was named by something in the request, so that is still there."""
    address, _, call = name.partition("#")
    if address not in _addresses(request):
        return False
    said = f"{request.endpoint} {unquote_plus(request.url)} {unquote_plus(request.body)}"
    return set(re.findall(r"\w+", call)) <= set(re.findall(r"\w+", said))
