"""Which origins are the app itself."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

from abe.model.endpoints import origin
from abe.model.statements import Frame

_MOST_GUESSED = 20
_SHORTEST_TOKEN = 8
# A library's path names its version.
_MAIN_BUNDLE = re.compile(
    r"(?!.*(@\d|\d\.\d+\.\d)).*/(main|app(lication)?|index|bundle|entry)([-.][\w-]+)*\.(m?js|[jt]sx?)"
)


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()


@lru_cache(maxsize=256)
def _site(web_origin: str) -> str | None:
    """None for an address or a bare name, whose other ports may hold anything."""
    host = urlsplit(web_origin).hostname or ""
    is_a_domain = "." in host and not host.replace(".", "").isdigit()
    return _suffixes().privatesuffix(host) if is_a_domain else None


class Origins:
    def __init__(self, start: str, named: Iterable[str] = ()) -> None:
        self.start = start
        self.named = {start, *named}  # Only these get the login's headers.
        self.guessed: set[str] = set()
        self._has_own_script = False
        self.credentials: set[str] = set()  # what the login left in the browser

    def owns(self, url: str) -> bool:
        return (found := origin(url)) in self.named or found in self.guessed or self._is_same_site(found)

    def _is_same_site(self, other: str) -> bool:
        if other.startswith("http") and _site(self.start) and _site(other) == _site(self.start):
            self.guess(other)
            return True
        return False

    def guess(self, url: str) -> None:
        if len(self.guessed) < _MOST_GUESSED and origin(url) not in self.named:
            self.guessed.add(origin(url))

    def learn_script(self, url: str) -> None:
        """From a script in a page's HTML. An app with none on its own origin has its main bundle elsewhere."""
        if origin(url) in self.named:
            self._has_own_script = True
        elif not self._has_own_script and _MAIN_BUNDLE.fullmatch(urlsplit(url).path):
            self.guess(url)

    def learn(self, url: str, headers: Mapping[str, str], stack: Sequence[Frame]) -> None:
        """From a script's request: who gets the login, and whose code calls the app's API."""
        callers = [each.url for each in stack if each.url.startswith("http")]
        by_the_app = not callers or any(map(self.owns, callers))
        if self.owns(url):
            if not by_the_app:
                self.guess(callers[-1])
            return
        sent = [word for name, value in headers.items() if name.lower() == "authorization" for word in value.split()]
        gets_login = any(len(word) >= _SHORTEST_TOKEN and word in kept for word in sent for kept in self.credentials)
        if gets_login or (by_the_app and urlsplit(url).hostname == urlsplit(self.start).hostname):
            self.guess(url)
