"""What the browser may send, and to whom. The explorer supplies the judgement."""

from collections.abc import Callable
from dataclasses import dataclass, field

from abe.browser.channel import Message
from abe.model.endpoints import origin

EXCLUDED = "is excluded by the settings"
OTHER_ORIGIN = "leads to another origin"


@dataclass
class Rules:
    origin: str
    allowed_origins: list[str]
    headers: dict[str, str]
    refuses_request: Callable[[str, str, str], str | None]  # method, URL, body: the reason, if any
    refuses_dialog: Callable[[str], str | None]
    refused: dict[str, str] = field(default_factory=dict)

    def may_visit(self, url: str) -> bool:
        return origin(url) == self.origin or origin(url) in self.allowed_origins

    def note(self, what: str, reason: str) -> None:
        if len(self.refused) < 200:
            self.refused.setdefault(what[:200], reason)

    def release(self, paused: Message) -> Message:
        """The parameters that let a paused request go on, with the login headers if it goes to the app."""
        request = paused["request"]
        if not self.headers or origin(request["url"]) != self.origin:
            return {"requestId": paused["requestId"]}
        replaced = {name.lower() for name in self.headers}
        headers = {name: value for name, value in request["headers"].items() if name.lower() not in replaced}
        listed = [{"name": name, "value": value} for name, value in (headers | self.headers).items()]
        return {"requestId": paused["requestId"], "headers": listed}


def refusal(paused: Message) -> Message:
    """A 204 leaves the page where it is, where a failure would show an error page."""
    return {"requestId": paused["requestId"], "responseCode": 204}
