"""What the settings let through the gate."""

from collections.abc import Callable
from urllib.parse import urlsplit

from abe.browser import hosts
from abe.config.settings import Settings
from abe.gate.gate import Policy
from abe.model.endpoints import origin
from abe.model.origins import Origins
from abe.model.patterns import matches_narrowly
from abe.model.summary import Writes


def _is_private(url: str) -> bool:
    """By the host as it is written. A public name may lead anywhere on another machine."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    return hosts.is_loopback(host) or hosts.is_service(host)


def write_policy(settings: Settings, origins: Origins, to_user: Callable[[str], str]) -> Policy:
    def is_allowed(url: str) -> bool:
        return any(matches_narrowly(glob, to_user(url)) for glob in settings.allow.urls)

    def is_the_app(url: str) -> bool:
        if origin(url) in origins.named or origin(url) in settings.allow.origins:
            return True
        # A front end on a developer's machine may well call the production API.
        return origins.owns(url) and (_is_private(url) or not is_private)

    is_private = _is_private(settings.url)
    default: Writes = "none" if not is_private else "all" if settings.reset else "own"
    return Policy(settings.writes or default, is_private and not settings.writes, is_allowed, is_the_app)
