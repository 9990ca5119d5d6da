"""Tells the tokens in a text or a request from the ids of records, by where each value stands and how it looks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import unquote

from abe.model.token_looks import SHORTEST_RANDOM, Says, has_id_shape, is_token_in_path, looks_random, what_name_says


class Rank(Enum):
    CREDENTIAL = auto()  # the app logs in with it
    TOKEN = auto()  # unless ABE has typed it
    LIKELY = auto()  # a token, unless the app has used it as an id
    DOUBTFUL = auto()  # the same, and no step is to be spoilt for it
    ID = auto()


class Place(Enum):
    QUERY = auto()
    QUOTES = auto()
    PROSE = auto()


class Spot(NamedTuple):
    rank: Rank
    value: str
    name: str = ""


_SHORTEST = 8
_SHORTEST_WORDS = 12
_SHORTEST_LIST = 3
_VALUE = r"[\w.~+/%|-]"
# Only the marks around a value are put into one spelling. The search for it later undoes all escapes.
_SPELLINGS = (
    (re.compile(r"data:[\w/+.-]{1,40};base64,[\w+/=]*"), ""),
    (re.compile(r"\\\\*+(?:[\"']|u002[27])?"), lambda found: "\\" if found[0][-1] == "\\" else '"'),
    (re.compile(r"&(?:quot|#0?3[49]|#x2[27]);"), '"'),
    (re.compile(r"&amp;"), "&"),
    (re.compile(r"\\u0026"), "&"),
    (re.compile(r"\\/"), "/"),
    (re.compile(r"%(?:25)?(2[026CF]|3[ADF]|[57][BD])", re.IGNORECASE), lambda found: chr(int(found[1], 16))),
)
# These two start at the mark between name and value, which is far quicker to find than a name.
_ASSIGNED = re.compile(rf"[:=]>?\s?(\"?)(?:[A-Z][A-Za-z]{{2,9}} )?(?=({_VALUE}{{{_SHORTEST},}}+=*))", re.ASCII)
_SAID = re.compile(rf" (\"?)(?=({_VALUE}{{{SHORTEST_RANDOM},}}+=*))", re.ASCII)
_NAME_BACKWARDS = re.compile(r" ?\"?([\w-]+)(.?)", re.ASCII)
# `<meta name="csrf" content="…">`, and the `{"k": "token", "v": "…"}` of a stored database.
_NAMED_APART = re.compile(
    rf'(?:name=|"(?:k|key|name)": ?)"([\w.:\[\]-]{{1,60}})"(?:[^<>]{{0,80}}? (?:content|value)=|, ?"v(?:alue)?": ?)'
    rf'"({_VALUE}{{{_SHORTEST},}}+=*)"',
    re.ASCII,
)
_SEGMENT = re.compile(rf"/([\w.~%=-]{{{SHORTEST_RANDOM},}}+)", re.ASCII)
_PARENT_BACKWARDS = re.compile(r"(?:(?![a-z-]+/)[\w=-]+/)??([A-Za-z_-]{4,})/", re.ASCII)
_FILE = re.compile(r"\.[a-z][a-z\d]{1,4}$")
_ASSET = re.compile(r"\.(?:m?js|css|wasm|png|jpe?g|gif|webp|avif|svg|ico|woff2?)$")
# A signed token, or a key that starts with its issuer's mark.
_SELF_EVIDENT = re.compile(
    r"(?<![A-Za-z\d])(?:eyJ[\w-]{8,4000}+\.[\w-]{8,}+\.[\w-]*|A[KS]IA[A-Z2-7]{16}\b"
    r"|sk-(?:[a-z\d]{1,9}-){0,2}\w{20}[\w-]*"
    r"|(?:[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza)[\w-]{16,})",
    re.ASCII,
)
_NO_TOKEN = re.compile(r"\d{4}-\d\d-\d\d.*|[\d.]{1,15}|(/[a-z-]*|/\d+)+|//.*|[A-Za-z][a-z]{0,14}")


def spots_in(text: str) -> list[Spot]:
    """Of any text: HTML, JSON, an address or a message."""
    for escape, meaning in _SPELLINGS:
        text = escape.sub(meaning, text)
    text = text.replace("'", '"')
    evident = (Spot(Rank.TOKEN, value) for value in _SELF_EVIDENT.findall(text))
    return [*evident, *_with_lists_as_ids(dict.fromkeys(_named(text))), *_in_paths(text)]


def spots_in_request(url: str, headers: Mapping[str, str], body: str) -> Iterator[Spot]:
    """What a script adds to a request is doubtful under any name. The address of a page is what steps are made of."""
    headers = {name.lower(): value for name, value in headers.items()}
    page = headers.pop("referer", "")
    yield from spots_in(f"{url} {page} {body}")
    is_shown = "upgrade-insecure-requests" in headers or _ASSET.search(url.partition("?")[0])
    for address, rank in ((page, Rank.ID), (url, Rank.ID if is_shown else Rank.DOUBTFUL)):
        yield from (Spot(rank, value, name) for name, value in unexplained_in(address))
    for name, whole in headers.items():
        says, value = what_name_says(name), whole.rpartition(" ")[2]
        if says is Says.SECRET and len(value) >= _SHORTEST_WORDS:
            yield Spot(Rank.CREDENTIAL, value, name)
        elif says is not Says.ID and looks_random(value):
            yield Spot(Rank.LIKELY if says is Says.EITHER else Rank.DOUBTFUL, value, name)


def parameters_of(url: str) -> list[tuple[str, str]]:
    """Of the query and the fragment, with the values as they are written."""
    return re.findall(r"[?&#]([^?&#=]+)=([^&#]+)", url)


def unexplained_in(url: str) -> list[tuple[str, str]]:
    """The random values of a query that nothing shows to be tokens or ids."""
    pairs = ((name, value) for name, value in parameters_of(url) if what_name_says(name) is Says.NOTHING)
    return [(name, value) for name, value in pairs if looks_random(value) and not _is_id_or_address(value)]


def _is_id_or_address(value: str) -> bool:
    return has_id_shape(value) or unquote(value).startswith(("/", "http:", "https:"))


def _named(text: str) -> Iterator[Spot]:
    for pattern in (_ASSIGNED, _SAID):
        for found in pattern.finditer(text):
            if not (before := _NAME_BACKWARDS.match(text[max(found.start() - 70, 0) : found.start()][::-1])):
                continue
            name, value = before[1][::-1], found[2].rstrip(".")
            if pattern is _SAID:
                place = Place.PROSE
                name = name if what_name_says(name) is Says.SECRET or name == "Bearer" else ""
            else:
                in_query = found[0] == "=" and before[2] in ("?", "&", "#", ";")
                place = Place.QUERY if in_query else Place.QUOTES if found[1] else Place.PROSE
            if name and (rank := _rank(name, value, place)):
                yield Spot(rank, value, name)
    for name, value in _NAMED_APART.findall(text):
        if rank := _rank(name, value, Place.QUOTES):
            yield Spot(rank, value, name)


def _rank(name: str, value: str, place: Place) -> Rank | None:
    says = Says.SECRET if name == "Bearer" else what_name_says(name)
    if says is Says.SECRET:
        return _rank_of_named_secret(value, place)
    if not looks_random(value):
        return None
    if says is Says.EITHER:
        return Rank.LIKELY if place is Place.QUERY and not has_id_shape(value) else Rank.DOUBTFUL
    if says is Says.ID:
        return Rank.ID
    return Rank.DOUBTFUL if name.startswith("data-") and not _is_id_or_address(value) else None


def _rank_of_named_secret(value: str, place: Place) -> Rank | None:
    """Code, styles and translations hold such names too, with words after them."""
    if _NO_TOKEN.fullmatch(value):
        return None
    if looks_random(value) or (place is not Place.PROSE and re.search(r"\d", value)):
        return Rank.TOKEN
    return Rank.DOUBTFUL if place is not Place.PROSE and len(value) >= _SHORTEST_WORDS else None


def _with_lists_as_ids(spots: Mapping[Spot, None]) -> Iterator[Spot]:
    """A person has one key. Several under one name are those of a list's records."""
    values = defaultdict(set)
    for spot in spots:
        values[spot.name].add(spot.value)
    for spot in spots:
        is_listed = len(values[spot.name]) >= _SHORTEST_LIST and what_name_says(spot.name) is not Says.SECRET
        yield spot._replace(rank=Rank.ID) if is_listed and spot.name != "Bearer" else spot


def _in_paths(text: str) -> Iterator[Spot]:
    for found in _SEGMENT.finditer(text):
        if not looks_random(value := found[1].rstrip(".")):
            continue
        # A user's id may come between: /reset/MQ/…
        parent = _PARENT_BACKWARDS.match(text[max(found.start() - 100, 0) : found.start()][::-1])
        name = parent[1][::-1] if parent else ""
        yield Spot(Rank.LIKELY if is_token_in_path(name, value) and not _FILE.search(value) else Rank.ID, value, name)
