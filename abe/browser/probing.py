"""Asks the app directly, without a browser."""

import asyncio
import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urljoin, urlsplit

import httpx

from abe.browser import hosts

_SAMPLE_BYTES = 64 * 1024
_SAMPLE_SECONDS = 20.0  # A development server compiles each page on the first request.
_MOST_REDIRECTS = 3
_LINK = re.compile(r"""<(a|base|form|script)\s[^<>]*?\b(?:href|action|src)=["']?([^"'\s<>]+)""", re.IGNORECASE)


@dataclass
class Answer:
    status: int
    location: str
    text: str = ""
    headers: dict[str, str] = field(default_factory=dict)  # with names in lower case

    @property
    def refusal(self) -> bool:
        # webpack-dev-server says so with a 200.
        return self.status >= 400 or self.text.strip().lower() == "invalid host header"


@dataclass
class Reception:
    """How the app takes to being called by one name."""

    refused: bool
    leads_to: set[str]  # the `host[:port]` of its redirect, links, forms and scripts


async def ask(method: str, url: str, headers: Mapping[str, str], seconds: float, sample_bytes: int = 0) -> Answer:
    target = httpx.URL(url)
    local = hosts.is_loopback(target.host) or hosts.is_service(target.host)
    proxy, content = None if local else hosts.proxy_for(url), bytearray()
    try:
        async with (
            asyncio.timeout(seconds + 1),
            httpx.AsyncClient(verify=False, proxy=proxy, trust_env=False) as client,
        ):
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
    text = content.decode(errors="replace")
    return Answer(response.status_code, response.headers.get("location", ""), text, dict(response.headers))


async def reception(url: str, name: str) -> Reception:
    """Asks for the page at `url` as a browser would that knows its server as `name`, which is `host[:port]`."""
    server = urlsplit(url).netloc

    async def get(address: str, headers: Mapping[str, str], sample_bytes: int = 0) -> Answer:
        direct = urlsplit(address)._replace(netloc=server).geturl()
        return await ask("GET", direct, {"Host": name, **headers}, _SAMPLE_SECONDS, sample_bytes)

    page = urlsplit(url)._replace(netloc=name).geturl()
    try:
        for _ in range(_MOST_REDIRECTS + 1):
            answer = await get(page, {}, _SAMPLE_BYTES)
            page = urljoin(page, answer.location)
            if not answer.location or not page.startswith(f"http://{name}/"):
                break
        links = [(tag.lower(), urljoin(page, html.unescape(link))) for tag, link in _LINK.findall(answer.text)]
        leads_to = {urlsplit(link).netloc for link in (page, *(link for _, link in links))}
        # Some development servers give anyone the page, but their scripts and sockets only to localhost.
        script = next((link for tag, link in links if tag == "script" and link.startswith(f"http://{name}/")), None)
        refused = answer.refusal or bool(script and (await get(script, {"Origin": f"http://{name}"})).refusal)
    except (httpx.HTTPError, httpx.InvalidURL, ValueError):
        return Reception(False, set())
    return Reception(refused, leads_to)
