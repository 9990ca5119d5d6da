"""The lines of a test that put the fault on. They act out the kind's `Effect`, so a new kind needs none of its own."""

import base64

from abe.evidence.observations import Exchange
from abe.faults import kind_of
from abe.faults.kind import Effect
from abe.model.faults import THROTTLES, Fault
from abe.model.patterns import glob_expression
from abe.model.report import Observed, Reproduction
from abe.report.repro.lines import Line, address_of, escape, in_seconds, line


def effect_of(fault: Fault) -> Effect:
    method, _, path = (fault.endpoint or "GET /").partition(" ")
    return kind_of(fault).effect(fault, Exchange(path, method, "fetch", fault.endpoint or "", 0))


def can_be_acted_out(reproduction: Reproduction) -> bool:
    observed = reproduction.observed or Observed()
    has_files = any(step.action_type == "upload" for step in reproduction.steps)
    for number, effect in enumerate(map(effect_of, reproduction.faults)):
        # Playwright cannot break a connection halfway through an answer, nor send a form's files on by itself.
        if (effect.cuts and not (effect.cleanly and _body(number, observed))) or (effect.stalls and has_files):
            return False
    return True


def is_of_a_socket(endpoint: str | None) -> bool:
    return (endpoint or "").startswith("WS ")


def is_routed(fault: Fault) -> bool:
    return bool(fault.endpoint or fault.pattern) and not is_of_a_socket(fault.endpoint)


def closes_a_socket(fault: Fault) -> bool:
    """Once, after the steps. That is all there is to a fault on a socket that leaves its messages alone."""
    leaves_messages_alone = effect_of(fault) == Effect(reaches_server=True)
    return is_of_a_socket(fault.endpoint) and leaves_messages_alone and not kind_of(fault).needs_an_onlooker


def is_in_the_page(fault: Fault) -> bool:
    """Playwright's routes can neither refuse a socket nor hold a message in a synchronous test, so a script does."""
    return is_of_a_socket(fault.endpoint) and not closes_a_socket(fault)


def is_request(endpoint: str, observed: Observed) -> Line:
    """Beside its address."""
    operation = endpoint.partition("#")[2] if observed.operation_is_sent else ""
    return line("is_request", method=endpoint.partition(" ")[0], operation=operation, may_be_a_page=observed.is_a_form)


def messages_of(endpoint: str | None) -> dict[str, object]:
    """Regular expressions for its socket and for its frames. `pin` is not in `ping`, and `a.b` may be two names."""
    names = filter(None, (endpoint or "").partition("#")[2].split("."))
    words = [r"(?<!\w)" + r"\d+".join(map(escape, name.split("*"))) + r"(?!\w)" for name in names]
    operation = "^" + "".join(rf"(?=[\s\S]*{word})" for word in words) if len(words) > 1 else "".join(words)
    return {"address": address_of(endpoint or ""), "operation": operation}


def take_sockets_down(observed: Observed) -> list[Line]:
    return [line("note_socket_hits"), *[line("stop_polling")] * observed.socket_polls, line("sockets_down")]


def put_on(fault: Fault, number: int, observed: Observed, holds_ms: int) -> list[Line]:
    kind, effect = kind_of(fault), effect_of(fault)
    if speed := THROTTLES.get(fault.profile or ""):
        rates = {"down": int(speed.download_bytes_per_second), "up": int(speed.upload_bytes_per_second)}
        return [line("throttle", latency=speed.latency_ms, **rates)]
    if kind.cuts_sockets:
        return take_sockets_down(observed)
    once = bool(fault.first_only or kind.hits_once)
    if is_in_the_page(fault):
        fate = {"once": once, "hold_ms": effect.hold_ms, "cuts": effect.drops}
        return [line("note_socket_hits"), line("fault_messages", **messages_of(fault.endpoint), **fate)]
    if not is_routed(fault):
        return [line("offline")]
    route = line(
        "route",
        number=number,
        address=glob_expression(fault.pattern) if fault.pattern else address_of(fault.endpoint or ""),
        aimed=line("is_data", assets=bool(fault.assets))
        if fault.pattern
        else is_request(fault.endpoint or "", observed),
        first=kind.lets_pass + 1,
        once=once,
        hold=in_seconds(max(effect.hold_ms, holds_ms)),
        reaches_server=effect.reaches_server and effect.fails and not effect.cuts,
        outcome=_outcome(effect, _body(number, observed)),
    )
    return [route]


def _body(number: int, observed: Observed) -> str | None:
    return {0: observed.answer, 1: observed.second_answer}.get(number)


def _outcome(effect: Effect, body: str | None) -> Line:
    if answer := effect.answer:
        headers = {name: value for name, value in answer.headers if name != "Cache-Control"}
        return line(
            "answer", status=answer.status, headers=headers, body=body or base64.b64decode(answer.body).decode()
        )
    if effect.cuts and body:
        # The half that ABE saw. Other words from the server would pass for a message.
        return line("end_early", body=body)
    return line("stall" if effect.stalls else "drop" if effect.drops else "let_through")
