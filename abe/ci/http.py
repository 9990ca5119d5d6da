"""Requests to GitHub, with retries. No message from here holds an address or a token."""

import ssl
import time
from collections.abc import Callable
from functools import cache
from typing import Any

import httpx

from abe.browser import hosts

TRIES = 5
_PASSING = (429, 500, 502, 503, 504)
_RATE_LIMIT_SECONDS = 60  # what GitHub asks for when no header names a time


class PublishFailed(Exception):
    """Becomes a warning: the verdict never depends on GitHub."""

    def __init__(self, message: str, status: int = 0, body: str = "") -> None:
        super().__init__(message)
        self.status, self.body = status, body


class Caller:
    def __init__(self, seconds: float, pause: Callable[[float], None] = time.sleep) -> None:
        self._seconds, self._deadline, self._pause = seconds, time.monotonic() + seconds, pause

    def renewed(self) -> "Caller":
        """With its time afresh, so that one service's outage does not use up another's."""
        return Caller(self._seconds, self._pause)

    def call(
        self, method: str, url: str, before_retry: Callable[[], httpx.Response | None] = lambda: None, **request: Any
    ) -> httpx.Response:
        """`before_retry` can find that a request whose answer was lost has worked after all."""
        for attempt in range(TRIES):
            left, wait = self._deadline - time.monotonic(), 2.0**attempt
            try:
                route: dict[str, Any] = {"proxy": hosts.proxy_for(url), "verify": _trust(), "trust_env": False}
                response = httpx.request(method, url, timeout=max(min(left, 30), 1), **route, **request)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                failure = PublishFailed(f"GitHub gave no answer ({type(error).__name__})")
            else:
                if response.is_success:
                    return response
                failure = PublishFailed(f"GitHub answered {response.status_code}", response.status_code, response.text)
                asked = _asked_wait(response)
                if "insufficient usage" in response.text or (response.status_code not in _PASSING and asked is None):
                    raise failure
                failure.status = 429 if asked is not None else failure.status
                wait = wait if asked is None else asked
            if attempt == TRIES - 1 or wait > self._deadline - time.monotonic():
                break
            self._pause(wait)
            if done := before_retry():
                return done
        raise failure


@cache
def _trust() -> ssl.SSLContext:
    """The job's SSL_CERT_FILE adds to the public authorities. In the container it often names no file."""
    context = httpx.create_ssl_context(trust_env=False)
    context.load_default_certs()
    return context


def _asked_wait(response: httpx.Response) -> float | None:
    headers = response.headers
    if headers.get("retry-after", "").isdigit():
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        return max(float(headers["x-ratelimit-reset"]) - time.time(), 1)
    return _RATE_LIMIT_SECONDS if "rate limit" in response.text else None


def body_of(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise PublishFailed("GitHub's answer was not JSON") from None
