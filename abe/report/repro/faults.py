"""The lines of a test that put the fault on. They act out the kind's `Effect`, so a new kind needs none of its own."""

import base64

from abe.evidence.observations import Exchange
from abe.faults import kind_of
from abe.faults.kind import Effect
from abe.model.faults import THROTTLES, Fault
from abe.model.patterns import glob_expression
from abe.model.report import Observed
from abe.report.repro.lines import Line, address_of, line


def effect_of(fault: Fault) -> Effect:
    method, _, path = (fault.endpoint or "GET /").partition(" ")
    return kind_of(fault).effect(fault, Exchange(path, method, "fetch", fault.endpoint or "", 0))


def is_routed(fault: Fault) -> bool:
    return bool(fault.endpoint or fault.pattern) and not is_on_a_socket(fault)


def is_on_a_socket(fault: Fault) -> bool:
    return (fault.endpoint or "").startswith("WS ")


def is_request(endpoint: str, observed: Observed) -> Line:
    """Beside its address."""
    operation = endpoint.partition("#")[2] if observed.operation_is_sent else ""
    return line("is_request", method=endpoint.partition(" ")[0], operation=operation)


def put_on(fault: Fault, number: int, observed: Observed) -> Line:
    if speed := THROTTLES.get(fault.profile or ""):
        rates = {"down": int(speed.download_bytes_per_second), "up": int(speed.upload_bytes_per_second)}
        return line("throttle", latency=speed.latency_ms, **rates)
    if not is_routed(fault):
        return line("offline")
    kind, effect = kind_of(fault), effect_of(fault)
    if answer := effect.answer:
        body = observed.answer or base64.b64decode(answer.body).decode()
        headers = {name: value for name, value in answer.headers if name != "Cache-Control"}
        outcome = line("answer", status=answer.status, headers=headers, body=body)
    else:
        outcome = line("drop" if effect.drops else "let_through")
    return line(
        "route",
        number=number,
        address=glob_expression(fault.pattern) if fault.pattern else address_of(fault.endpoint or ""),
        aimed=line("is_data", assets=bool(fault.assets))
        if fault.pattern
        else is_request(fault.endpoint or "", observed),
        first=kind.lets_pass + 1,
        once=bool(fault.first_only or kind.hits_once),
        hold_ms=effect.hold_ms,
        reaches_server=effect.reaches_server and effect.fails,
        outcome=outcome,
    )
