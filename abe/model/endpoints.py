"""Names for endpoints and pages that stay the same across ids, hosts and rebuilt bundles.

Anomaly ids are made from these names: a change here changes ids that users have stored.
"""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from abe.model.call_words import says_change, spaced
from abe.model.made_up_values import words_in
from abe.model.operations import operation
from abe.model.trpc import trpc_batch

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
VERB_KEYS = ("action", "_action", "intent", "cmd", "do", "op")
_NAMING_KEYS = ("title", "name", "slug", "key", "id")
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


def _is_bare_hash(stem: str, is_built: bool) -> bool:
    """Such as `BxK3_aZ9`, where `UserList` is a name. A few look like words, so a build's folder gets no such doubt."""
    if not re.fullmatch(r"[\w-]{8}", stem, re.ASCII) or re.fullmatch(r"[A-Z]?[a-z_-]+", stem):
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", stem)
    spoken = [piece for piece in pieces if piece[1:].islower() and re.search(r"(?i)[aeiouy]", piece)]
    words = [piece for piece in spoken if not re.search(r"(?i)q(?!u)|[jvz][^aeiouy]|[^aeiouy]{4}", piece)]
    may_be_no_word = 1 if any(len(word) > 3 for word in words) else 0
    return is_built or len(pieces) - len(words) > may_be_no_word


def _fold_segment(segment: str, is_built: bool) -> str:
    if asset := _ASSET.fullmatch(segment):
        if asset[2].endswith(("js", "css")) and _is_bare_hash(asset[1], is_built):
            return "*" + asset[2]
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
    segments = [unquote(segment).replace("/", "%2F") for segment in path.split("/")]
    # Frameworks keep what they build under a name that no route of the app would have.
    is_built = any(folder.startswith("_") for folder in segments[:-1])
    return "/".join(_fold_segment(segment, is_built) for segment in segments) or "/"


def name_under(parent: str, name: str) -> str:
    """For `fold_names`: a name that counts only after this part of a path."""
    return f"{parent}/{name}"


def fold_names(endpoint: str, names: Collection[str]) -> str:
    """Folds the parts of a path that are known to be names of records. Its first, after `api`, names a kind."""
    parts = endpoint.split("/")
    return "/".join([*parts[:2], *(_fold_name(parent, part, names) for parent, part in pairwise(parts[1:]))])


def _fold_name(parent: str, part: str, names: Collection[str]) -> str:
    name, mark, call = part.partition("#")
    if name_under(parent, name) in names:
        return f"*{mark}{call}"
    if not part or part not in names or API_PREFIX.fullmatch(parent):
        return part
    # In `/issues/*/star`, the record has been named, and the rest is what is done to it.
    return part if parent == "*" and says_change(spaced(part)) else "*"


def route(url: str) -> str:
    """The path of a page, with its hash route if it has one."""
    parts = urlsplit(url)
    hash_route = parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!")) else ""
    return (parts.path or "/") + (f"#{hash_route}" if hash_route.strip("/!") else "")


def page_family(url: str) -> str:
    return fold_path(route(url))


def endpoint_name(method: str, url: str, body: str = "", control: str = "") -> str:
    """`POST /api/orders/*`, or `POST /graphql#AddItem`. `control` names a call that has no lasting name of its own."""
    fields = _json_object(body)
    called = operation(url, body)
    name = control or called.name or called.document or _component_call(fields) or _verb(url, body)
    own_names = [value for key in _NAMING_KEYS if isinstance(value := fields.get(key), str)]
    parts = fold_path(urlsplit(url).path).split("/")
    rest = [_fold_title(parent, part, own_names) for parent, part in pairwise(parts[1:])]
    if rest and trpc_batch(url, body):
        rest[-1] = ",".join(sorted(set(unquote(url.partition("?")[0].rpartition("/")[2]).split(","))))[:200]
    return f"{method} {'/'.join([*parts[:2], *rest])}" + (f"#{name}" if name else "")


def _fold_title(parent: str, part: str, own_names: Collection[str]) -> str:
    """As in `/notes/Shopping list`. What a route's author names has no space, and no capital under a plain plural."""
    stem, dot, extension = part.rpartition(".") if re.search(r"\.[a-z]{2,5}$", part) else (part, "", "")
    if _ASSET.fullmatch(part) or API_PREFIX.fullmatch(parent):
        return part
    under_a_plural = re.fullmatch(r"[a-z_-]+s", parent) and re.fullmatch(r"[A-Z][^A-Z]*|.*[^\x00-\x7f].*", stem)
    is_title = re.search(r"\s|%2F", stem) or words_in(stem) or stem in own_names or under_a_plural
    return f"*{dot}{extension}" if is_title and stem else part


def _json_object(text: object) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(text, str) and text.startswith("{"):
            return dict(json.loads(text))
    return {}


def _component_call(fields: dict[str, object]) -> str:
    """Livewire sends every call of every component to one address."""
    with suppress(LookupError, TypeError, AttributeError):
        components: Any = fields["components"]
        memo: Any = _json_object(components[0]["snapshot"])["memo"]
        calls = components[0].get("calls")
        return f"{memo['name']}.{calls[0]['method'] if calls else 'update'}"[:80]
    return ""


def _verb(url: str, body: str) -> str:
    """`?action=save`, or SvelteKit's `?/save`."""
    query = urlsplit(url).query
    if named := re.match(r"/(\w{1,40})(?:&|$)", query):
        return named[1]
    pairs = parse_qsl(f"{query}&{'' if body.startswith(('{', '[', '--')) else body[:4000]}")
    return next((value for key, value in pairs if key in VERB_KEYS and re.fullmatch(r"[A-Za-z_.-]{1,40}", value)), "")
