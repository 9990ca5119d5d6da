"""Waits for the app, and works out under which address the browser can open it."""

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin, urlsplit

import httpx

from abe.browser import hosts, launch, switches
from abe.browser.probing import Answer, ask, reception
from abe.model.endpoints import origin
from abe.model.errors import CannotRun, UsageError

_STARTING = (502, 503, 504)
_PATIENCE_SECONDS = 3.0
_REQUEST_SECONDS = 60.0
_DOWNLOAD_SECONDS = 10.0


@dataclass
class Address:
    """The app as the browser reaches it. Launch one browser for each, with `arguments`."""

    origin: str
    user_origin: str
    arguments: list[str] = field(default_factory=list)
    warning: str | None = None
    _probe_url: str = ""
    _as_localhost: bool = False  # The browser's `localhost` leads to the app's machine.

    def to_browser(self, url: str) -> str:
        if self.origin == self.user_origin or origin(url) != self.user_origin:
            return url
        return re.sub(r"^[^/]*//[^/?#]*", self.origin, url)

    def to_user(self, text: str) -> str:
        if self.origin == self.user_origin:
            return text
        for old, new in ((self.origin, self.user_origin), ("ws" + self.origin[4:], "ws" + self.user_origin[4:])):
            text = re.sub(re.escape(old) + r"(?![\w-]|:\d|\.\w)", new, text, flags=re.ASCII)
        return text

    async def alive(self, seconds: float) -> bool:
        """Raises TimeoutError if it takes the connection and does not answer."""
        for _ in range(2):
            try:
                answer = await ask("GET", self._probe_url, self._headers(self._probe_url), seconds)
            except httpx.ReadTimeout:
                raise TimeoutError from None
            except httpx.HTTPError:
                continue
            if answer.status not in _STARTING:
                return True
        return False

    async def request(self, method: str, url: str, headers: Mapping[str, str] | None = None) -> int:
        """The status of one request, for which redirects are not followed. Raises CannotRun if none comes."""
        url = self._direct(url)
        try:
            return (await ask(method, url, {**self._headers(url), **(headers or {})}, _REQUEST_SECONDS)).status
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise CannotRun(f"{method} {_plain(url)} got no answer ({_reason(error)}). Check that address.") from None

    async def download(
        self, url: str, headers: Mapping[str, str] | None = None, limit: int = 50_000_000
    ) -> Answer | None:
        """A text file of the app, such as a source map, by either of its addresses."""
        url = self._direct(self.to_user(url))
        with suppress(httpx.HTTPError, httpx.InvalidURL):
            answer = await ask("GET", url, {**self._headers(url), **(headers or {})}, _DOWNLOAD_SECONDS, limit)
            return answer if answer.status == 200 else None
        return None

    def _direct(self, url: str) -> str:
        url = urljoin(self.user_origin, url)
        return origin(self._probe_url) + re.sub(r"^[^/]*//[^/?#]*", "", url) if origin(url) == self.user_origin else url

    def _headers(self, url: str) -> dict[str, str]:
        renamed = self._as_localhost and origin(url) == origin(self._probe_url)
        return {"Host": urlsplit(self.origin).netloc} if renamed else {}


async def locate(
    url: str, wait_seconds: float, executable: str | None = None, app_origins: Sequence[str] = ()
) -> Address:
    """`executable` is the browser that `find_executable` gave. Services among `app_origins` become secure too."""
    try:
        httpx.URL(url)
        probe_url = _plain(url)  # The query stays out: it may hold a token that works only once.
        _port(probe_url)
    except (httpx.InvalidURL, ValueError) as error:
        raise UsageError(f"The app's URL is not valid ({error}). Write it like http://localhost:3000.") from None
    answer = await _wait_for(probe_url, wait_seconds)
    for _ in range(2):  # to https, then to www
        twin = _twin(probe_url, answer)
        if not twin:
            break
        try:
            answer, probe_url = await ask("GET", twin, {}, _PATIENCE_SECONDS), twin
        except httpx.ReadTimeout:
            answer, probe_url = Answer(200, ""), twin
        except httpx.HTTPError as error:
            raise CannotRun(
                f"{probe_url} redirects to {origin(twin)}, which does not answer ({_reason(error)}). "
                "Switch that redirect off in the app, or give the address that works."
            ) from None

    parts = urlsplit(probe_url)
    host = parts.hostname or ""
    address = Address(origin(probe_url), origin(url), _probe_url=probe_url)
    if _is_plain_service(probe_url):
        await _choose_name(address, executable)
    if secure := [origin(each) for each in (address.origin, *app_origins) if _is_plain_service(each)]:
        # Secure contexts, as on the developer's localhost. Without that a healthy app misses `crypto.randomUUID`.
        address.arguments.append(switches.SECURE_ORIGINS + ",".join(dict.fromkeys([address.origin, *secure])))
    if not hosts.is_loopback(host):
        dial = await asyncio.to_thread(hosts.dial_name, host)
        names = [host] * (dial != host) + ["localhost"] * address._as_localhost
        target = f"[{dial}]" if ":" in dial else dial
        if names:
            address.arguments.append("--host-resolver-rules=" + ", ".join(f"MAP {name} {target}" for name in names))
    return address


def _is_plain_service(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme == "http" and hosts.is_service(parts.hostname or "")


async def _choose_name(address: Address, executable: str | None) -> None:
    """Keeps the app's name, unless the app was set up to be called localhost."""
    url = address._probe_url
    parts = urlsplit(url)
    own, local = parts.netloc, f"localhost:{parts.port}" if parts.port else "localhost"
    as_own, as_local = await reception(url, own), await reception(url, local)
    insists_on_name = as_local.refused > as_own.refused or own in as_local.leads_to
    if as_own.refused != as_local.refused:
        address._as_localhost = as_own.refused
    elif not insists_on_name:
        # The host machine's name is only the way out of the container: the servers there know nothing of it.
        address._as_localhost = local in as_own.leads_to or parts.hostname == hosts.DOCKER_HOST
    if not address._as_localhost and parts.hostname in hosts.HTTPS_ONLY_NAMES and launch.has_only_shell(executable):
        cause = f"Chromium's headless shell opens the name {parts.hostname} over HTTPS only"
        remedy = "Put full Chromium on PATH as `chromium`, or give the service another name, such as web."
        if insists_on_name:
            raise CannotRun(f"{cause}. {remedy}")
        address.warning = f"{cause}, so the app was opened as {local}. CORS or a saved login may fail there. {remedy}"
        address._as_localhost = True
    if address._as_localhost:
        address.origin = f"http://{local}"


async def _wait_for(url: str, wait_seconds: float) -> Answer:
    deadline = time.monotonic() + wait_seconds
    while True:
        try:
            answer = await ask("GET", url, {}, max(deadline - time.monotonic(), _PATIENCE_SECONDS))
        except httpx.HTTPError as error:
            reason = _reason(error)
        else:
            if answer.status not in _STARTING:
                return answer
            reason = f"it answers {answer.status}"
        if time.monotonic() >= deadline:
            advice = hosts.advice(urlsplit(url).hostname or "", _port(url))
            raise CannotRun(f"Could not reach the app at {url} within {wait_seconds:.0f} s ({reason}). {advice}")
        await asyncio.sleep(0.25)


def _twin(url: str, answer: Answer) -> str | None:
    """The same page on the origin that `answer` redirects to, if that is the same site by another spelling."""
    if not 300 <= answer.status < 400:
        return None
    try:
        here, there = urlsplit(url), urlsplit(_plain(urljoin(url, answer.location)))
        same_port = here.scheme == there.scheme and here.port == there.port
    except ValueError:
        return None
    names = [(parts.hostname or "").removeprefix("www.") for parts in (here, there)]
    same_site = names[0] == names[1] or all(name in ("localhost", "127.0.0.1", "::1") for name in names)
    if here[:2] != there[:2] and same_site and (same_port or (here.scheme, there.scheme) == ("http", "https")):
        return f"{there.scheme}://{there.netloc}{here.path}"
    return None


def _plain(url: str) -> str:
    """Without user, password and query, so that it can be shown."""
    return origin(url) + urlsplit(url).path


def _port(url: str) -> int:
    parts = urlsplit(url)
    return parts.port or (443 if parts.scheme == "https" else 80)


def _reason(error: Exception) -> str:
    if isinstance(error, httpx.TimeoutException):
        return "no answer in time"
    text = str(error)
    if re.search(r"name resolution|not known|No address|getaddrinfo", text):
        return "the name does not resolve"
    if "SSL" in text:
        return "the TLS handshake failed; does it serve plain http?"
    return "nothing is listening" if "connection attempts failed" in text else text or type(error).__name__
