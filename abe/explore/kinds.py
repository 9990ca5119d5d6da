"""The app's kinds of record. A list, its records and their forms are one kind, and their addresses tell which."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from urllib.parse import parse_qsl, urlsplit

from abe.model.call_words import spaced
from abe.model.calls import is_a_record
from abe.model.endpoints import fold_path, page_family, route
from abe.model.survey import Survey

EVERYWHERE = "menu"  # the kind of what stands on every page
_VIEW = re.compile(r"(new|add|create|edit|update|show|view|details?|list|index|delete)( html| php)?", re.IGNORECASE)
_FEWEST_LINKS = 5


def is_a_view(part: str) -> bool:
    """Of a kind of record, as the last part of `/books/new` is."""
    return bool(_VIEW.fullmatch(spaced(part)))


class Kinds:
    def __init__(self) -> None:
        self.record_names: Collection[str] = ()
        self._distances: dict[str, int] = {}  # in links from a start page
        self._folder: str | None = None  # of the first kind
        self._shown: set[tuple[str, ...]] = set()  # addresses
        self._routed_by_query: set[str] = set()  # paths such as /index.php

    def learn(self, screen: Survey) -> None:
        """Where all links have one path, their queries name the pages."""
        self._shown.add(tuple(self.address_of(screen.url)))
        links = [each.href for each in screen.controls if each.kind == "link"]
        paths = Counter(route(each) for each in links if urlsplit(each).netloc == urlsplit(screen.url).netloc)
        for path, number in paths.most_common(1):
            if number >= max(_FEWEST_LINKS, paths.total() * 0.9):
                self._routed_by_query.add(path)

    def is_routed_by_query(self, url: str) -> bool:
        return route(url) in self._routed_by_query

    def has_shown(self, address: list[str]) -> bool:
        return tuple(address) in self._shown

    def address_of(self, url: str) -> list[str]:
        """Its parts, with a star for each that names a record."""
        parts = [part for part in re.split(r"[/#!]+", page_family(url)) if part]
        if self.is_routed_by_query(url):
            values = [value for _, value in parse_qsl(urlsplit(url).query)]
            parts += [part for value in values for part in fold_path(value).split("/") if part]
        for place, part in enumerate(parts):
            is_slug = place and parts[place - 1] == "*" and "-" in part
            # What the author of a route names has no capital and no figure, where the part before it has none.
            is_a_title = place and parts[place - 1].islower() and re.match(r"[A-Z]|.*\d$", part) and not is_a_view(part)
            is_listed = 0 < place == len(parts) - 1 and (part in self.record_names or is_a_title)
            if is_a_record(part) or is_slug or is_listed:
                parts[place] = "*"
        return parts

    def of(self, url: str) -> str:
        parts = self.address_of(url)
        while parts and (parts[-1] == "*" or is_a_view(parts[-1])):
            parts.pop()
        name = "/" + "/".join(parts)
        if name in self._distances:
            return name
        return next((each for each in self._distances if _differ_by_an_owner(each.split("/")[1:], parts)), name)

    def place(self, kind: str, distance: int) -> None:
        """What lies outside the start page's folder, as a site's menu does outside a project, is one link further."""
        self._folder = kind.rpartition("/")[0] if self._folder is None else self._folder
        distance += distance == 1 and not f"{kind}/".startswith(f"{self._folder}/")
        self._distances[kind] = min(distance, self._distances.get(kind, distance))

    def remember(self, distances: Mapping[str, int]) -> None:
        """Of an earlier run, which met them in another order."""
        self._distances |= dict(sorted(distances.items(), key=lambda each: each[::-1]))
        self._folder = next((kind.rpartition("/")[0] for kind in self._distances if kind.startswith("/")), None)

    def knows(self, kind: str) -> bool:
        return kind in self._distances

    def distance_of(self, kind: str) -> int:
        return self._distances.get(kind, 0)


def _differ_by_an_owner(one: list[str], other: list[str]) -> bool:
    """`/ana/shop/issues` and `/ana/blog/issues` are one kind. `/books/*/notes` and `/loans/*/notes` are two."""
    if len(one) != len(other) or len(one) < 3 or one[-1] != other[-1]:
        return False
    differences = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
    return len(differences) == 1 and ("*" in differences[0] or not all(each.endswith("s") for each in differences[0]))
