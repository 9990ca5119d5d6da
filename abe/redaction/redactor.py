"""Learns which values of a run are secrets, and puts a stand-in wherever one shows."""

import re
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import TypeVar
from urllib.parse import unquote

from pydantic import BaseModel

from abe.config.settings import Settings
from abe.model.events import ActionExecuted
from abe.model.faults import Fault
from abe.model.made_up_values import words_in
from abe.model.secret_search import SHORTEST_SECRET, SecretSearch
from abe.model.stand_ins import HIDDEN
from abe.model.steps import Step
from abe.model.token_looks import SHORTEST_RANDOM, Says, has_id_shape, looks_random, what_name_says
from abe.redaction.links import around_tokens
from abe.redaction.local_secrets import address_secrets, named_secrets
from abe.redaction.recent import RecentSecrets
from abe.redaction.spotting import Rank, Spot, spots_in, spots_in_request

_STORED_SECRET = re.compile(
    r"token|secret|passw|pwd|api.?key|auth|session|sid\b|jwt|signature|credential|csrf|xsrf", re.IGNORECASE
)
# Logins keep the page to return to under names such as `auth.callback-url`. Reports need those addresses.
_ADDRESS = re.compile(r"(?:https?://[^/?#@]+|(?=/))(?:/[a-z-]*|/\d+)*")
# What is hidden where it stands, also when it is too plain to be searched for elsewhere.
_IN_PLACE = (
    re.compile(r"(\bBearer\s+)[\w.~+/=-]{12,}"),
    re.compile(r"(://)[^/\s:@]{1,100}:[^/\s@]{1,200}(?=@)"),
    re.compile(r"(PRIVATE KEY-----)[\w\s+/=\\]{20,}?(?=-----|…|[\"'<]|$)"),
)
_PARAMETER = re.compile(r"(?:[?&#;]|%3F|%26)([\w-]{1,60}+)(?:=|%3D)", re.IGNORECASE)
_ITS_VALUE = re.compile(r"(?!\$\{)[^&#\s\"'<>”)\\]+")
_LONG_WORD = re.compile(rf"[\w.~%+-]{{{SHORTEST_RANDOM},}}")
# Ids and fixed words stay, whatever a password happens to be.
_FIXED_FIELDS = {
    "id", "known_id", "aliases", "anomaly_id", "anomaly_ids", "event", "action_id", "signature", "screen_signature",
    "generated_at", "log", "secret_names",
}  # fmt: skip
_CERTAIN = (Rank.CREDENTIAL, Rank.TOKEN)
_MOST_PAINTED_OVER = 500
_MOST_IDS = 100_000
_MOST_TYPED = 500
_MOST_OF_A_BODY = 200_000
Model = TypeVar("Model", bound=BaseModel)


class Redactor:
    def __init__(self, settings: Settings) -> None:
        self.to_user: Callable[[str], str] = str
        self._search = SecretSearch()
        self._lasting: dict[str, str] = {}  # those of the settings and of a login, with their stand-ins
        self._tokens, self._doubtful = RecentSecrets(self._search), RecentSecrets(SecretSearch())
        self._ids: OrderedDict[str, None] = OrderedDict()
        self._typed: deque[str] = deque(maxlen=_MOST_TYPED)
        self._names: dict[str, str] = {}
        self._spots_in_answer = lru_cache(maxsize=64)(spots_in)  # Most answers come again and again.
        self._lock = threading.RLock()  # Kept trials are written by another thread.
        written_out = address_secrets(settings)
        for name, value in reversed(named_secrets(settings).items()):
            if name in written_out and value.isalpha() and not looks_random(value):
                self._names.setdefault(value, name)  # `?token=test` must not hide that word everywhere.
            else:
                self.name(name, value)
        if auth := settings.auth:
            for value in auth.all_headers.values():
                self.add(value.rpartition(" ")[2] if len(value) >= 8 else "")
            self.add(auth.basic.password if auth.basic else "")

    @property
    def secrets(self) -> list[str]:
        """What to paint over in a screenshot: those of the settings and the login, and the latest tokens."""
        with self._lock:
            return [
                *self._lasting,
                *self._tokens.latest(_MOST_PAINTED_OVER),
                *self._doubtful.latest(_MOST_PAINTED_OVER),
            ]

    @property
    def names(self) -> list[str]:
        return sorted(self._names.values())

    def name(self, name: str, secret: str) -> None:
        """Reports get `${NAME}` in its place."""
        self.add(secret, f"${{{self._names.setdefault(secret, name)}}}")

    def add(self, secret: str, stand_in: str = HIDDEN) -> None:
        with self._lock:
            self._tokens.discard(secret)
            if len(secret) >= SHORTEST_SECRET and secret not in self._lasting:
                self._search.add(secret)
                self._lasting[secret] = stand_in

    def learn(self, stored: Iterable[tuple[str, str, bool]], *, from_login: bool = False) -> None:
        """Takes the tokens from what the browser keeps: names, values and whether each is a cookie.

        What a login stored is suspect under any name. Later values are mostly ids that replays need.
        """
        for name, whole, is_cookie in stored:
            spots, value = spots_in(whole), whole.strip('"')
            is_opaque = len(value) >= 16 and re.search(r"\d", value) and re.fullmatch(r"[\w%+/=.:|~-]+", value)
            if len(value) >= 8 and value[0] not in "{[" and not _ADDRESS.fullmatch(unquote(value)):
                if _STORED_SECRET.search(name):
                    spots.append(Spot(Rank.CREDENTIAL, value))
                elif is_opaque and (is_cookie or from_login):
                    spots.append(Spot(Rank.DOUBTFUL if has_id_shape(value) else Rank.CREDENTIAL, value))
            self._take(spots)
            for token in (spot.value for spot in spots if from_login and spot.rank in _CERTAIN):
                self.add(token)

    def learn_set_cookie(self, header: str) -> None:
        """Takes the tokens from a `Set-Cookie` header, or from several with one on each line."""
        cookies = (line.partition(";")[0].partition("=") for line in header.splitlines())
        self.learn((name.strip(), value.strip().strip('"'), True) for name, _, value in cookies)

    def learn_request(self, url: str, headers: Mapping[str, str], body: str) -> None:
        self._take(spots_in_request(url, headers, body[:_MOST_OF_A_BODY]))

    def learn_answer(self, body: str) -> None:
        self._take(self._spots_in_answer(body))

    def _take(self, spots: Iterable[Spot]) -> None:
        with self._lock:
            # An id comes first, as it speaks for every other place of its value.
            for rank, value, _ in sorted(spots, key=lambda spot: spot.rank is not Rank.ID):
                if rank is Rank.ID:
                    self._note_id(value)
                elif value in self._lasting or (rank is not Rank.CREDENTIAL and self._is_typed(value)):
                    continue
                elif rank in _CERTAIN or value not in self._ids:
                    (self._doubtful if rank is Rank.DOUBTFUL else self._tokens).add(value)

    def _note_id(self, value: str) -> None:
        self._doubtful.discard(value)
        self._ids[value] = None
        if len(self._ids) > _MOST_IDS:
            self._ids.popitem(last=False)

    def _is_typed(self, value: str) -> bool:
        """A password that ABE made up for a form is no secret, and a replay has to type it again."""
        return bool(words_in(value)) or any(value in typed for typed in self._typed)

    def secrets_beside(self, html: str) -> list[str]:
        """The page of a screenshot may be the first to show a token."""
        self.text(html)
        return self.secrets

    def text(self, text: str) -> str:
        with self._lock:
            return self._replace(self._doubtful.search, self._without_tokens(text))

    def _without_tokens(self, text: str) -> str:
        text = self.to_user(text)
        self._take(spots_in(text))
        text = self._without_secret_parameters(self._replace(self._search, text))
        for pattern in _IN_PLACE:
            text = pattern.sub(lambda found: found[1] + HIDDEN, text)
        return text

    def _replace(self, search: SecretSearch, text: str) -> str:
        pieces, done = [], 0
        for start, end in search.spans(text):
            pieces += [text[done:start], self._lasting.get(text[start:end], HIDDEN)]
            done = end
        return "".join(pieces) + text[done:]

    def _without_secret_parameters(self, text: str) -> str:
        pieces, done = [], 0
        for parameter in _PARAMETER.finditer(text):
            is_secret = parameter.start() >= done and what_name_says(parameter[1]) is Says.SECRET
            if is_secret and (value := _ITS_VALUE.match(text, parameter.end())):
                name = self._names.get(value[0])
                pieces += [text[done : value.start()], f"${{{name}}}" if name else HIDDEN]
                done = value.end()
        return "".join(pieces) + text[done:]

    def model(self, model: Model) -> Model:
        """A copy with every free text cleaned."""
        is_acted_on = isinstance(model, Step | Fault | ActionExecuted)
        changes = {
            name: self._clean_for_replay(value, name) if is_acted_on or name == "selector" else self._clean(value)
            for name, value in model
            if name not in _FIXED_FIELDS and "Literal" not in str(type(model).model_fields[name].annotation)
        }
        return model.model_copy(update=changes)

    def _clean(self, value: object) -> object:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, BaseModel):
            return self.model(value)
        return [self._clean(item) for item in value] if isinstance(value, list) else value

    def _clean_for_replay(self, value: object, name: str) -> object:
        """A doubtful value stays in a step, and that shows it to be an id."""
        if not isinstance(value, str):
            return value
        # A secret too short to search for can still be the whole of what is typed.
        if name == "value" and value in self._names:
            return f"${{{self._names[value]}}}"
        with self._lock:
            text = self._without_tokens(value)
            for word in _LONG_WORD.findall(text):
                self._note_id(word)
            if name == "value" and text not in self._typed:
                self._typed.append(text[:1000])
        return around_tokens(text) if name in ("selector", "to") else text
