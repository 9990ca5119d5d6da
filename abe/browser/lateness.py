"""How long a control may take to show after its page has settled, as far as this app has shown."""

from dataclasses import dataclass

_WAITS_TO_LEARN_FROM = 3
_SHORTEST_WAIT_MS = 400


@dataclass
class Lateness:
    waits_in_vain: int = 0
    latest_ms: float = 0

    def learn(self, waited_ms: float, came: bool) -> None:
        if came:
            self.latest_ms = max(self.latest_ms, waited_ms)
        elif waited_ms > 2 * _SHORTEST_WAIT_MS:
            self.waits_in_vain += 1

    def patience_ms(self, most_ms: float) -> float:
        if self.waits_in_vain < _WAITS_TO_LEARN_FROM:
            return most_ms
        return min(most_ms, max(2 * self.latest_ms, _SHORTEST_WAIT_MS))
