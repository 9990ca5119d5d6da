"""The one place that takes secrets out of what ABE writes."""

import re
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import TypeVar
from urllib.parse import unquote

from pydantic import BaseModel

from abe.config.settings import Settings
from abe.model.secret_search import SHORTEST_SECRET, SecretSearch

HIDDEN = "[redacted]"
PASSWORD_NAME = "ABE_PASSWORD"
_SECRET_NAME = r"token|secret|passw|pwd|api.?key|auth|session|sid\b|jwt|signature|credential|csrf|xsrf"
_PATTERNS = (
    re.compile(r"()eyJ[\w-]{8,4000}+\.[\w-]{8,}\.[\w-]*"),
    re.compile(r"(\bBearer\s+)[\w.~+/=-]{12,}"),
    re.compile(
        r"((?:[?&#;]|%3F|%26)(?:[\w-]{0,20}(?:token|secret|password|api_?key|signature|sessionid)|sig|pwd)(?:=|%3D))"
        r"(?!\$\{|\[redacted)[^&#\s\"'<>”)]+",
        re.IGNORECASE,
    ),
    re.compile(r"(://)[^/\s:@]{1,100}:[^/\s@]{1,200}(?=@)"),
)
_INNER_TOKEN = re.compile(rf'"[\w-]*(?:{_SECRET_NAME})[\w-]*"\s*(?:,\s*"v")?:\s*"([^"\s]{{12,}})"', re.IGNORECASE)
# Logins keep the page to return to under names such as `auth.callback-url`. Reports need those addresses.
_ADDRESS = re.compile(r"(?:https?://[^/?#@]+|(?=/))(?:/[a-z-]*|/\d+)*")
_MOST_PAINTED_OVER = 500
# Past these, the token that was seen longest ago is forgotten. Those of the settings and of a login never are.
MOST_TOKENS = 10_000
_MOST_TOKEN_CHARACTERS = 10_000_000
Model = TypeVar("Model", bound=BaseModel)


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
        self._search = SecretSearch()
        self._stand_ins: dict[str, str] = {}  # for every secret
        self._lasting: list[str] = []
        self._tokens: OrderedDict[str, None] = OrderedDict()  # the other secrets, the one seen last at the end
        self._token_characters = 0
        self._names: dict[str, str] = {}
        for name, value in reversed(named_secrets(settings).items()):
            self.name(name, value)
        if auth := settings.auth:
            for value in auth.all_headers.values():
                self.add(value.rpartition(" ")[2] if len(value) >= 8 else "")
            self.add(auth.basic.password if auth.basic else "")

    @property
    def secrets(self) -> list[str]:
        """What to paint over in a screenshot: those of the settings and the login, and the latest tokens."""
        return [*self._lasting, *islice(reversed(self._tokens), _MOST_PAINTED_OVER)]

    @property
    def names(self) -> list[str]:
        return sorted(self._names.values())

    def name(self, name: str, secret: str) -> None:
        """Reports get `${NAME}` in its place."""
        self.add(secret, f"${{{self._names.setdefault(secret, name)}}}")

    def add(self, secret: str, stand_in: str = HIDDEN) -> None:
        if secret in self._tokens:
            self._forget(secret)
        if len(secret) >= SHORTEST_SECRET and secret not in self._stand_ins:
            self._search.add(secret)
            self._stand_ins[secret] = stand_in
            self._lasting.append(secret)

    def learn(self, stored: Iterable[tuple[str, str, bool]], *, from_login: bool = False) -> None:
        """Takes the tokens from what the browser keeps: names, values and whether each is a cookie.

        What a login stored is suspect under any name. Later values are mostly ids that replays need.
        """
        for name, value, is_cookie in stored:
            secret_name = re.search(_SECRET_NAME, name, re.IGNORECASE)
            opaque = len(value) >= 16 and re.search(r"\d", value) and re.fullmatch(r"[\w%+/=.:|~-]+", value)
            suspect = secret_name or ((is_cookie or from_login) and opaque)
            tokens = [value.strip('"')] if suspect and len(value) >= 8 and value[0] not in "{[" else []
            for token in tokens + _INNER_TOKEN.findall(unquote(value) if value.startswith("%") else value):
                if not _ADDRESS.fullmatch(unquote(token)):
                    (self.add if from_login else self._add_token)(token)

    def learn_set_cookie(self, header: str) -> None:
        """Takes the tokens from a `Set-Cookie` header, or from several with one on each line."""
        cookies = (line.partition(";")[0].partition("=") for line in header.splitlines())
        self.learn((name.strip(), value.strip().strip('"'), True) for name, _, value in cookies)

    def learn_request(self, url: str, headers: Mapping[str, str], body: str) -> None:
        for name, value in headers.items():
            if name.lower() == "authorization" and len(token := value.rpartition(" ")[2]) >= 12:
                self._add_token(token)

    def learn_answer(self, body: str) -> None:
        for token in _INNER_TOKEN.findall(body):
            self._add_token(token)

    def _add_token(self, token: str) -> None:
        if token in self._tokens:
            self._tokens.move_to_end(token)
        elif token not in self._stand_ins and len(token) >= SHORTEST_SECRET:
            self._search.add(token)
            self._stand_ins[token], self._tokens[token] = HIDDEN, None
            self._token_characters += len(token)
        while len(self._tokens) > MOST_TOKENS or self._token_characters > _MOST_TOKEN_CHARACTERS:
            self._forget(next(iter(self._tokens)))

    def _forget(self, token: str) -> None:
        self._search.remove(token)
        del self._stand_ins[token], self._tokens[token]
        self._token_characters -= len(token)

    def text(self, text: str) -> str:
        text = self.to_user(text)
        pieces, done = [], 0
        for start, end in self._search.spans(text):
            pieces += [text[done:start], self._stand_ins.get(text[start:end], HIDDEN)]
            done = end
        text = "".join(pieces) + text[done:]
        for pattern in _PATTERNS:
            text = pattern.sub(lambda found: found[1] + HIDDEN, text)
        return text

    def model(self, model: Model) -> Model:
        """A copy with every free text cleaned. Ids and fixed words stay, whatever a password happens to be."""
        fixed = {
            "id",
            "aliases",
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
