"""Tells at once that an app is not running. A run itself would wait for one that is still starting."""

import httpx

from abe.browser.probing import ask
from abe.model.endpoints import origin

_PATIENCE_SECONDS = 2.0


async def trouble_with(url: str) -> str | None:
    home = origin(url)  # The path and the query stay out: they may hold a token that works only once.
    try:
        await ask("GET", home, {}, _PATIENCE_SECONDS)
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        if "SSL" in str(error):
            return f"{home} does not speak https. Try http://."
        return f"Nothing answers at {home}. Start the app, or correct the address."
    except (httpx.HTTPError, httpx.InvalidURL):
        pass  # It may be compiling its first page. The run says what else is wrong.
    return None
