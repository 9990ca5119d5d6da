"""Tells a batch of tRPC calls from a request that merely has a parameter named `batch`."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

# Each input stands under the number of its call. Only the start is read, since a long body is kept in part.
_INPUTS = re.compile(r'\{"\d+":(\{"json":)?')
_PROCEDURES = re.compile(r".*/\w+([.,]\w+)+")


class Batch(NamedTuple):
    size: int
    uses_superjson: bool


def trpc_batch(url: str, body: str) -> Batch | None:
    address = urlsplit(url)
    parameters, path = dict(parse_qsl(address.query)), unquote(address.path)
    if parameters.get("batch") != "1":
        return None
    sent = body or parameters.get("input", "")
    inputs = _INPUTS.match(sent)
    has_no_inputs = sent == "{}" and (not body or _PROCEDURES.fullmatch(path))
    if inputs or has_no_inputs or "trpc" in path.lower():
        return Batch(path.count(",") + 1, bool(inputs and inputs[1]))
    return None
