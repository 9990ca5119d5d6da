"""What the browser may send, and to whom. The explorer supplies the judgement."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from abe.browser.channel import Message
from abe.gate.gate import Gate
from abe.model.endpoints import origin
from abe.model.origins import Origins

EXCLUDED = "is excluded by the settings"
OTHER_ORIGIN = "leads to another origin"


class Eavesdropper(Protocol):
    """Hears the traffic, to learn which values are secrets."""

    def learn_request(self, url: str, headers: Mapping[str, str], body: str) -> None: ...
    def learn_set_cookie(self, header: str) -> None: ...
    def learn_answer(self, body: str) -> None: ...


@dataclass
class Rules:
    origins: Origins
    allowed_origins: list[str]
    headers: dict[str, str]
    excludes: Callable[[str], bool]
    refuses_request: Callable[[str, str, str], str | None]  # method, URL, body: the reason, if any
    refuses_dialog: Callable[[str], str | None]
    gate: Gate
    eavesdropper: Eavesdropper
    refused: dict[str, str] = field(default_factory=dict)

    @property
    def origin(self) -> str:
        return self.origins.start

    def is_own(self, url: str) -> bool:
        return self.origins.owns(url)

    def may_visit(self, url: str) -> bool:
        return origin(url) in self.origins.named or origin(url) in self.allowed_origins

    def note(self, what: str, reason: str) -> None:
        if len(self.refused) < 200:
            self.refused.setdefault(what[:200], reason)

    def release(self, paused: Message) -> Message:
        """The parameters that let a paused request go on, with the login headers if it goes to the app."""
        request = paused["request"]
        if not self.headers:
            return {"requestId": paused["requestId"]}
        ours = {name.lower(): value for name, value in self.headers.items()}
        if origin(request["url"]) in self.origins.named:
            headers = {name: value for name, value in request["headers"].items() if name.lower() not in ours}
            headers |= self.headers
        else:
            headers = {name: value for name, value in request["headers"].items() if ours.get(name.lower()) != value}
        listed = [{"name": name, "value": value} for name, value in headers.items()]
        return {"requestId": paused["requestId"], "headers": listed}


def refusal(paused: Message) -> Message:
    """A 204 leaves the page where it is, where a failure would show an error page."""
    return {"requestId": paused["requestId"], "responseCode": 204}
