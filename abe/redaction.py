"""The one place that takes secrets out of what ABE writes."""

import base64
import html
import json
import re
from collections.abc import Callable, Iterable
from typing import TypeVar
from urllib.parse import quote, quote_plus

from pydantic import BaseModel

from abe.config.settings import Settings

HIDDEN = "[redacted]"
PASSWORD_NAME = "ABE_PASSWORD"
_SECRET_NAME = r"token|secret|passw|pwd|api.?key|auth|session|sid\b|jwt|signature|credential|csrf|xsrf"
_PATTERNS = (
    re.compile(r"()eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    re.compile(r"(\bBearer\s+)[\w.~+/=-]{12,}"),
    re.compile(
        r"((?:[?&#;]|%3F|%26)(?:[\w-]{0,20}(?:token|secret|password|api_?key|signature|sessionid)|sig|pwd)(?:=|%3D))"
        r"(?!\$\{|\[redacted)[^&#\s\"'<>”)]+",
        re.IGNORECASE,
    ),
    re.compile(r"(://)[^/\s:@]{1,100}:[^/\s@]{1,200}(?=@)"),
)
_SHORTEST = 4
_MOST_LEARNED = 500
Model = TypeVar("Model", bound=BaseModel)


def _spellings(secret: str) -> set[str]:
    raw = secret.encode(errors="replace")
    spellings = {secret, html.escape(secret), html.escape(secret, quote=False), json.dumps(secret)[1:-1]}
    spellings |= {json.dumps(secret, ensure_ascii=False)[1:-1]}
    for safe in ("", "/", "!*'()", "*", "!*'();/?:@&=+$,#"):
        spellings |= {quote(raw, safe), quote_plus(raw, safe), quote(quote(raw, safe), safe)}
    if len(raw) >= 8:
        spellings.add(raw.hex())
        # Inside a longer text, base64 depends on the offset, and its ends on the neighbours.
        for offset in range(3):
            encoded = base64.b64encode(b"\0" * offset + raw).decode()[(0, 2, 3)[offset] : (offset + len(raw)) * 4 // 3]
            spellings |= {encoded, encoded.replace("+", "-").replace("/", "_"), quote(encoded, "")}
    return spellings


def named_secrets(settings: Settings) -> dict[str, str]:
    """The values that steps in a report stand for with `${NAME}`."""
    auth = settings.auth
    password = (
        {PASSWORD_NAME: auth.password} if auth and auth.password not in (None, *settings.secrets.values()) else {}
    )
    return {**password, **settings.secrets}  # type: ignore[dict-item]


class Redactor:
    def __init__(self, settings: Settings) -> None:
        self.to_user: Callable[[str], str] = str
        self.secrets: list[str] = []
        self._replacements: dict[str, str] = {}
        self._expression: re.Pattern[str] | None = None
        self._names = {value: name for name, value in named_secrets(settings).items()}
        for value, name in self._names.items():
            self.add(value, f"${{{name}}}")
        if auth := settings.auth:
            for value in auth.all_headers.values():
                self.add(value.rpartition(" ")[2] if len(value) >= 8 else "")
            self.add(auth.basic.password if auth.basic else "")

    def add(self, secret: str, stand_in: str = HIDDEN) -> None:
        if len(secret) >= _SHORTEST and secret not in self._replacements and len(self.secrets) < _MOST_LEARNED:
            self.secrets.append(secret)
            self._replacements |= dict.fromkeys(_spellings(secret) - self._replacements.keys(), HIDDEN)
            self._replacements[secret] = stand_in
            self._expression = None

    def learn(self, stored: Iterable[tuple[str, str, bool]], *, from_login: bool = False) -> None:
        """Takes the tokens from what the browser keeps: names, values and whether each is a cookie.

        What a login stored is suspect under any name. Later values are mostly ids that replays need.
        """
        for name, value, is_cookie in stored:
            secret_name = re.search(_SECRET_NAME, name, re.IGNORECASE)
            opaque = len(value) >= 16 and re.search(r"\d", value) and re.fullmatch(r"[\w%+/=.:|~-]+", value)
            if len(value) >= 8 and value[0] not in "{[" and (secret_name or ((is_cookie or from_login) and opaque)):
                self.add(value.strip('"'))
            for inner in re.finditer(
                rf'"[\w-]*(?:{_SECRET_NAME})[\w-]*"\s*(?:,\s*"v")?:\s*"([^"\s]{{12,}})"', value, re.I
            ):
                self.add(inner[1])

    def text(self, text: str) -> str:
        text = self.to_user(text)
        if self._replacements:
            if self._expression is None:
                longest_first = sorted(self._replacements, key=len, reverse=True)
                self._expression = re.compile("|".join(map(re.escape, longest_first)))
            text = self._expression.sub(lambda found: self._replacements[found[0]], text)
        for pattern in _PATTERNS:
            text = pattern.sub(lambda found: found[1] + HIDDEN, text)
        return text

    def model(self, model: Model) -> Model:
        """A copy with every free text cleaned. Ids and fixed words stay, whatever a password happens to be."""
        fixed = {
            "id",
            "anomaly_id",
            "anomaly_ids",
            "event",
            "action_id",
            "signature",
            "generated_at",
            "log",
            "secret_names",
        }
        changes = {
            name: self._clean(getattr(model, name), name)
            for name, field in type(model).model_fields.items()
            if name not in fixed and "Literal" not in str(field.annotation)
        }
        return model.model_copy(update=changes)

    def _clean(self, value: object, name: str) -> object:
        if isinstance(value, str):
            # A secret too short to search for can still be the whole of what is typed.
            return f"${{{self._names[value]}}}" if name == "value" and value in self._names else self.text(value)
        if isinstance(value, BaseModel):
            return self.model(value)
        return [self._clean(item, name) for item in value] if isinstance(value, list) else value
