"""Evaluates an expression of the settings in the page."""

import asyncio

from playwright.async_api import Error as PlaywrightError

from abe.browser.channel import Channel, clock, spawn

_LONGEST_SECONDS = 10
_TOO_LONG = f"did not end within {_LONGEST_SECONDS} s"


class ExpressionFailed(Exception):
    """Completes "It ..."."""


async def is_false(channel: Channel, expression: str) -> bool:
    """Not so where the document went away meanwhile."""
    # A function would be true for ever, so it is called, as Playwright does.
    source = f"(async it => !await (typeof it === 'function' ? it() : it))((\n{expression.rstrip('; ')}\n))"
    request = {"expression": source, "awaitPromise": True, "silent": True, "timeout": _LONGEST_SECONDS * 1000}
    await channel.call("stringify")  # A page that is frozen already is not the expression's doing.
    started = clock()
    answering = spawn(channel.session.send("Runtime.evaluate", request))
    await asyncio.wait([answering], timeout=_LONGEST_SECONDS + 2)
    if not answering.done():
        await channel.call("stringify")
        raise ExpressionFailed(_TOO_LONG)
    try:
        answer = answering.result()
    except PlaywrightError:
        if clock() - started >= _LONGEST_SECONDS * 1000:
            raise ExpressionFailed(_TOO_LONG) from None
        return False
    if details := answer.get("exceptionDetails"):
        thrown = details.get("exception", {})
        words = str(thrown.get("description") or thrown.get("value") or details["text"])
        raise ExpressionFailed(f"threw {words.splitlines()[0][:200]}")
    return answer["result"].get("value") is True
