"""The secrets that were seen last. An app can make new ones without end."""

from collections import OrderedDict
from itertools import islice

from abe.model.secret_search import SHORTEST_SECRET, SecretSearch

MOST_SECRETS = 10_000
_MOST_CHARACTERS = 10_000_000


class RecentSecrets:
    """Keeps `search` looking for them. Past the limits, the one that was seen longest ago is forgotten."""

    def __init__(self, search: SecretSearch) -> None:
        self.search = search
        self._secrets: OrderedDict[str, None] = OrderedDict()
        self._characters = 0

    def latest(self, count: int) -> list[str]:
        return list(islice(reversed(self._secrets), count))

    def add(self, secret: str) -> None:
        if secret in self._secrets:
            self._secrets.move_to_end(secret)
        elif len(secret) >= SHORTEST_SECRET:
            self.search.add(secret)
            self._secrets[secret] = None
            self._characters += len(secret)
        while len(self._secrets) > MOST_SECRETS or self._characters > _MOST_CHARACTERS:
            self.discard(next(iter(self._secrets)))

    def discard(self, secret: str) -> None:
        if secret in self._secrets:
            self.search.remove(secret)
            del self._secrets[secret]
            self._characters -= len(secret)
