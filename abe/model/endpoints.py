"""Names for endpoints and pages that stay the same across ids, hosts and rebuilt bundles.

Anomaly ids are made from these names: a change here changes ids that users have stored.
"""

import json
import re
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise
from urllib.parse import parse_qsl, unquote, urlsplit

_ID = re.compile(
    r"""[-+]?\d[\d.,:_-]*                       # 12, 2024-05-01
      | (?=.*\d)[0-9a-f-]{8,}                   # hashes and UUIDs
      | (?=(?:.*\d){3})(?=.*[a-z])[\w=-]{12,}   # opaque tokens
      | \d+-[\w-]+ | [a-z]{1,10}[-_]\d+         # 12-blue-teapot, order-12
      | [^@]+@[^@]+""",
    re.IGNORECASE | re.VERBOSE,
)
_ASSET = re.compile(r"(.+?)((?:\.min|\.chunk|\.bundle)*\.(?:m?js|css|wasm|png|jpe?g|gif|webp|avif|svg|woff2?))", re.I)
_BUILD_HASH = re.compile(r"[-._](?:(?=[\w-]{8}$)(?=.+[A-Z\d])[\w-]{8}|(?=[a-zA-Z]*\d)[a-zA-Z\d]{5,}|[a-f]{8,})$")
API_PREFIX = re.compile(r"api|rest|v\d+")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def origin(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host.removesuffix(_DEFAULT_PORTS.get(parts.scheme, ''))}"


def without_origin(url: str) -> str:
    return re.sub(r"^[a-z]+://[^/?#]*", "", url) or "/"


def _is_random(text: str) -> bool:
    """Such as `1nEwnqz0juuKVCEZ`. A name in camel case is mostly words, and this is not."""
    if not re.fullmatch(r"(?=.*[a-z])(?=.*[A-Z])[\w-]{16,}", text, re.ASCII):
        return False
    pieces = re.findall(r"[A-Z]?[a-z]{2,}|[-_]|\d{4}", text)
    words = [piece for piece in pieces if not re.search(r"(?i)^[b-df-hj-np-tv-xz]+$|[b-df-hj-np-tv-xz]{4}", piece)]
    return sum(map(len, words)) < 0.58 * len(text)


def _fold_segment(segment: str) -> str:
    if asset := _ASSET.fullmatch(segment):
        stem = _BUILD_HASH.sub(lambda found: found[0][0] + "*", asset[1])
        stem = "*" if _ID.fullmatch(asset[1]) and not re.fullmatch(r"[A-Za-z_.-]+\*", stem) else stem
        return re.sub(r"^\d+(?=[-.]\*)", "*", stem) + asset[2]
    stem, extension = re.fullmatch(r"(.*?)(\.[a-z]{2,5})?", segment, re.S).groups("")  # type: ignore[union-attr]
    if "@" in segment[1:]:
        return "*"
    return "*" + extension if len(stem) > 80 or _ID.fullmatch(stem) or _is_random(stem) else segment


@lru_cache(maxsize=4096)
def fold_path(path: str) -> str:
    """`/customers/12/orders` becomes `/customers/*/orders`."""
    return "/".join(_fold_segment(unquote(segment).replace("/", "%2F")) for segment in path.split("/")) or "/"


def fold_names(endpoint: str, names: Collection[str]) -> str:
    """Folds the parts of a path that are known to be names of records. Its first, after `api`, names a kind."""
    parts = endpoint.split("/")
    rest = ["*" if part in names and not API_PREFIX.fullmatch(parent) else part for parent, part in pairwise(parts[1:])]
    return "/".join([*parts[:2], *rest])


def route(url: str) -> str:
    """The path of a page, with its hash route if it has one."""
    parts = urlsplit(url)
    hash_route = parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!")) else ""
    return (parts.path or "/") + (f"#{hash_route}" if hash_route.strip("/!") else "")


def page_family(url: str) -> str:
    return fold_path(route(url))


def operation(url: str, body: str) -> tuple[str, bool | None]:
    """The GraphQL operation or RPC method of a request, and whether it writes where that can be told."""
    try:
        fields = json.loads(body) if body else dict(parse_qsl(urlsplit(url).query))
    except (ValueError, RecursionError):
        return "", None
    if isinstance(fields, list) and fields:
        fields = fields[0]
    if not isinstance(fields, dict):
        return "", None
    query, name = fields.get("query"), fields.get("operationName")
    document = isinstance(query, str) and re.search(
        r"(?:^|\})\s*(query|mutation|subscription|(?=\{))\s*(\w*)[^{]*\{\s*(\w+)", query
    )
    if document:
        return str(name or document[2] or document[3])[:80], document[1] == "mutation"
    if isinstance(name, str):
        return name[:80], None
    if isinstance(fields.get("method"), str) and fields.keys() & {"jsonrpc", "params", "args"}:
        return fields["method"][:80], None
    return "", None


def endpoint_name(method: str, url: str, body: str = "") -> str:
    """`POST /api/orders/*`, or `POST /graphql#AddItem`."""
    name = operation(url, body)[0]
    return f"{method} {fold_path(urlsplit(url).path)}" + (f"#{name}" if name else "")
