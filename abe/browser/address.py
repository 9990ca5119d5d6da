"""Waits for the app, and works out under which address the browser can open it."""

import asyncio
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin, urlsplit

import httpx

from abe.browser import hosts
from abe.browser.relay import Relay
from abe.model.endpoints import origin
from abe.model.errors import CannotRun, UsageError

_STARTING = (502, 503, 504)
_PATIENCE_SECONDS = 3.0
_REQUEST_SECONDS = 60.0
_SAMPLE_BYTES = 64 * 1024


@dataclass
class _Answer:
    status: int
    location: str
    text: str = ""

    @property
    def refusal(self) -> bool:
        # webpack-dev-server says so with a 200.
        return self.status >= 400 or self.text.strip().lower() == "invalid host header"


@dataclass
class Address:
    """The app as the browser reaches it. Launch one browser for each, with `arguments`."""

    origin: str
    user_origin: str
    arguments: list[str] = field(default_factory=list)
    _probe_url: str = ""
    _relay: Relay | None = None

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

    async def alive(self) -> bool:
        for _ in range(2):
            try:
                answer = await _ask("GET", self._probe_url, self._headers(self._probe_url), _PATIENCE_SECONDS)
            except httpx.ReadTimeout:
                return True  # busy, not dead
            except httpx.HTTPError:
                continue
            if answer.status not in _STARTING:
                return True
        return False

    async def request(self, method: str, url: str, headers: Mapping[str, str] | None = None) -> int:
        """The status of one request, for which redirects are not followed. Raises CannotRun if none comes."""
        url = self._direct(url)
        try:
            return (await _ask(method, url, {**self._headers(url), **(headers or {})}, _REQUEST_SECONDS)).status
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise CannotRun(f"{method} {_plain(url)} got no answer ({_reason(error)}). Check that address.") from None

    async def download(self, url: str, headers: Mapping[str, str] | None = None, limit: int = 20_000_000) -> str | None:
        """A text file of the app, such as a source map, by either of its addresses."""
        url = self._direct(self.to_user(url))
        with suppress(httpx.HTTPError, httpx.InvalidURL):
            answer = await _ask("GET", url, {**self._headers(url), **(headers or {})}, _PATIENCE_SECONDS, limit)
            return answer.text if answer.status == 200 else None
        return None

    async def close(self) -> None:
        if self._relay:
            await self._relay.close()

    def _direct(self, url: str) -> str:
        url = urljoin(self.user_origin, url)
        return origin(self._probe_url) + re.sub(r"^[^/]*//[^/?#]*", "", url) if origin(url) == self.user_origin else url

    def _headers(self, url: str) -> dict[str, str]:
        return {"Host": self._relay.names[0]} if self._relay and origin(url) == origin(self._probe_url) else {}


async def locate(url: str, wait_seconds: float) -> Address:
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
            answer, probe_url = await _ask("GET", twin, {}, _PATIENCE_SECONDS), twin
        except httpx.ReadTimeout:
            answer, probe_url = _Answer(200, ""), twin
        except httpx.HTTPError as error:
            raise CannotRun(
                f"{probe_url} redirects to {origin(twin)}, which does not answer ({_reason(error)}). "
                "Switch that redirect off in the app, or give the address that works."
            ) from None

    parts = urlsplit(probe_url)
    host, port = parts.hostname or "", _port(probe_url)
    address = Address(origin(probe_url), origin(url), _probe_url=probe_url)
    if hosts.is_loopback(host):
        return address
    dial = await asyncio.to_thread(hosts.dial_name, host)
    rules = [f"MAP {host} {dial}"] if dial != host else []
    if parts.scheme == "http" and hosts.is_service(host):
        local = "localhost" if port == 80 else f"localhost:{port}"
        address._relay = Relay((dial, port), parts.netloc, local, await _accepted_names(probe_url, local))
        address.origin = f"http://{local}"
        rules.append(f"MAP localhost:{port} 127.0.0.1:{await address._relay.start()}")
    if rules:
        address.arguments.append("--host-resolver-rules=" + ", ".join(rules))
    return address


async def _wait_for(url: str, wait_seconds: float) -> _Answer:
    deadline = time.monotonic() + wait_seconds
    while True:
        try:
            answer = await _ask("GET", url, {}, max(deadline - time.monotonic(), _PATIENCE_SECONDS))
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


async def _accepted_names(url: str, local: str) -> list[str]:
    """The `Host` values that the app takes, best first. Development servers often take only localhost."""
    service = urlsplit(url).netloc
    try:
        as_service, as_local = [
            await _ask("GET", url, {"Host": name}, _PATIENCE_SECONDS, _SAMPLE_BYTES) for name in (service, local)
        ]
    except httpx.HTTPError:
        return [service]
    if as_service.refusal != as_local.refusal:
        return [local if as_service.refusal else service]
    believes_it_is_local = f"//{local}/" in as_service.location + as_service.text
    return [local, service] if believes_it_is_local else [service, local]


def _twin(url: str, answer: _Answer) -> str | None:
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


async def _ask(method: str, url: str, headers: Mapping[str, str], seconds: float, sample_bytes: int = 0) -> _Answer:
    target = httpx.URL(url)
    local = hosts.is_loopback(target.host) or hosts.is_service(target.host)
    content = bytearray()
    try:
        async with asyncio.timeout(seconds + 1), httpx.AsyncClient(verify=False, trust_env=not local) as client:
            dialled = target.copy_with(host=await asyncio.to_thread(hosts.dial_name, target.host)) if local else target
            headers = {"Host": target.netloc.decode(), "Accept": "text/html,*/*", **headers}
            async with client.stream(method, dialled, headers=headers, timeout=seconds) as response:
                if sample_bytes:
                    async for chunk in response.aiter_bytes():
                        content += chunk
                        if len(content) >= sample_bytes:
                            break
    except TimeoutError:
        raise httpx.ReadTimeout("timed out") from None
    return _Answer(response.status_code, response.headers.get("location", ""), content.decode(errors="replace"))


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
