"""Visits the services from a network namespace, and prints what it saw: `python -m tests.ci.service_visits`."""

import asyncio
import json
import os
from contextlib import asynccontextmanager
from unittest.mock import MagicMock, patch

from abe.browser import launch
from abe.browser.address import locate
from abe.model.errors import CannotRun

LOOK = """async () => {
  const ask = host => fetch(`http://${host}:4000/?allow=${origin}`).then(answer => answer.json(), String);
  return {
    origin, secure: isSecureContext, inline: window.inline, bundle: window.bundle,
    worker: await navigator.serviceWorker?.register('/worker.js').then(() => true, () => false),
    apis: await Promise.all([location.hostname, 'api', 'search'].map(ask)),
    cookies: document.cookie.split('; ').sort(), stored: localStorage.saved,
  };
}"""


@asynccontextmanager
async def browser_for(url):
    address = await locate(url, 60)
    rules = MagicMock(refuses_request=lambda *_: None, release=lambda paused: {"requestId": paused["requestId"]})
    rules.gate.is_write.return_value = False
    chromium = launch.Chromium(launch.find_executable(None), False, address.arguments, rules)
    try:
        yield address, await chromium.running()
    finally:
        await chromium.close()


async def visit(url):
    cookie = {"name": "saved", "value": "1", "url": url}
    state = {"origins": [{"origin": url, "localStorage": [{"name": "saved", "value": "1"}]}]}
    async with browser_for(url) as (address, browser):
        context = await browser.new_context(storage_state=state)
        await context.add_cookies([cookie])
        page = await context.new_page()
        await page.goto(address.to_browser(f"{url}/login"))
        return await page.evaluate(LOOK) | {
            "alive": await address.alive(10),
            "status": await address.request("GET", "/"),
        }


async def name_of(url):
    try:
        address = await locate(url, 60)
    except CannotRun as error:
        return str(error)
    return " ".join(filter(None, (address.origin, address.warning)))


async def main():
    await locate("http://web:3006", 60)  # the last to start
    os.environ["HTTP_PROXY"] = "http://127.0.0.1:9"  # Nothing listens there, so what goes through it fails.
    seen = {url: await visit(url) for url in ("http://app:3000", "http://web:3000", "http://host.docker.internal:3001")}
    names = [f"web:{port}" for port in range(3001, 3005)] + ["host.docker.internal:3004", "host.docker.internal:3005"]
    seen["names"] = {name: await name_of(f"http://{name}") for name in names}
    with patch.object(launch, "has_only_shell", return_value=True):
        seen["shell only"] = [await name_of(f"http://app:{port}") for port in (3000, 3004)]
    print(json.dumps(seen))


if __name__ == "__main__":
    asyncio.run(main())
