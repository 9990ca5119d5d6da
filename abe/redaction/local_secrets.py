"""The secrets that the settings hold. Each has a name, by which a replay or a generated test gets it back."""

import re
import zlib
from collections.abc import Iterator
from urllib.parse import unquote

from abe.config.settings import Settings
from abe.model.endpoints import fold_path, without_origin
from abe.model.stand_ins import HIDDEN
from abe.model.token_looks import Says, what_name_says
from abe.redaction.spotting import Rank, parameters_of, spots_in, unexplained_in

PASSWORD_NAME = "ABE_PASSWORD"


def named_secrets(settings: Settings) -> dict[str, str]:
    """The values that steps in a report stand for with `${NAME}`."""
    password = settings.auth.password if settings.auth else None
    is_unnamed = password is not None and password not in settings.secrets.values()
    given = {PASSWORD_NAME: password or "", **settings.secrets} if is_unnamed else settings.secrets
    return {**address_secrets(settings), **given}


def address_secrets(settings: Settings) -> dict[str, str]:
    """The tokens that are written out in the addresses of the settings, such as `ABE_URL_TOKEN` for `?token=`."""
    secrets: dict[str, str] = {}
    variables = set(settings.secrets.values())
    named = set(variables)
    for address, lets_in in _addresses(settings).items():
        # By its page, so that a name stays the same when other addresses come and go.
        page = fold_path(re.split(r"[?#]", without_origin(address))[0])
        ending = "" if address == settings.url else f"_{zlib.crc32(page.encode(errors='replace')):08X}"
        for word, value in _tokens_in(address, lets_in, variables):
            if value in named or unquote(value).startswith(("${", HIDDEN)):
                continue
            name = f"ABE_URL_{re.sub(r'[^A-Z0-9]+', '_', word.upper()).strip('_') or 'TOKEN'}{ending}"
            secrets[f"{name}_{len(secrets) + 1}" if name in secrets else name] = value
            named.add(value)
    return secrets


def _addresses(settings: Settings) -> dict[str, bool]:
    """With whether each is there to let ABE in. The others lead to records."""
    auth, reset = settings.auth, settings.reset
    logins = [auth.login_url, *(step.url for step in auth.steps)] if auth else []
    doors = [settings.url, *logins, settings.compare_url, reset.url if reset else None]
    pages = [*settings.start_paths, *(step.url for journey in settings.journeys for step in journey.steps)]
    return {address: address in doors for address in (*doors, *pages) if address}


def _tokens_in(address: str, lets_in: bool, variables: set[str]) -> Iterator[tuple[str, str]]:
    """As they are written, since that is how they go back into an address."""
    spots = [spot for spot in spots_in(address) if spot.rank in (Rank.TOKEN, Rank.LIKELY)]
    names = {spot.name for spot in spots}
    for name, value in parameters_of(address):
        if name in names or what_name_says(name) is Says.SECRET or unquote(value) in variables:
            yield name, value
    if lets_in:
        yield from unexplained_in(address)
    yield from ((spot.name, spot.value) for spot in spots if spot.value in address)
