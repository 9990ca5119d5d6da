"""Parts of paths that name one of many records, as `ana` does in `/users/ana`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise

from abe.evidence.observations import Exchange
from abe.explore.names_in_requests import Clues
from abe.explore.routes import Route
from abe.model.endpoints import name_under, page_family
from abe.model.survey import Survey

_FEWEST_SIBLINGS = 5
_MOST_KEPT = 2000


def _are_records(siblings: Mapping[str, str]) -> bool:
    """A menu need not be marked as one. Its entries name kinds of record, most in the plural: by path, or by label."""
    plain = {name: label.lower() for name, label in siblings.items() if name.isalpha() and name.islower()}
    plurals = sum(name.endswith("s") or (label.endswith("s") and name[:-1] in label) for name, label in plain.items())
    return len(siblings) >= _FEWEST_SIBLINGS and plurals <= len(siblings) / 2


class RecordNames:
    def __init__(self) -> None:
        # The ends of links with their labels, by look and parent path.
        self._siblings: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        self._labels: set[str] = set()  # of look-alike controls
        self._sent: set[str] = set()  # in requests, each with the part before it

    @property
    def all(self) -> frozenset[str]:
        return frozenset(self._labels.union(self._sent, self.listed))

    @property
    def listed(self) -> frozenset[str]:
        """By a list of links."""
        return frozenset(name for each in self._siblings.values() if _are_records(each) for name in each)

    def added_to(self, route: Route, sent: Iterable[Exchange], clues: Clues) -> Route:
        """With the names that its last step has sent. They are kept for when ABE takes that step without looking."""
        names: set[str] = set()
        for exchange in (each for each in sent if each.kind in ("xhr", "fetch") or each.writes):
            names.update(clues.names_in(exchange.endpoint, exchange.body))
            parts = exchange.endpoint.partition("#")[0].split("/")
            names.update(self._sent.intersection(name_under(*pair) for pair in pairwise(parts)))
        if len(self._sent) < _MOST_KEPT:
            self._sent |= names
        return replace(route, names=route.names | names)

    def learn(self, screen: Survey) -> "RecordNames":
        named = [each for each in screen.controls if each.kind in ("link", "click") and not each.furniture]
        alike = Counter(each.signature for each in named)
        if len(self._labels) < _MOST_KEPT:
            self._labels.update(each.label for each in named if alike[each.signature] > 2 and " " not in each.label)
        for control in (each for each in named if each.kind == "link" and len(self._siblings) < _MOST_KEPT / 5):
            parent, _, name = page_family(control.href).rstrip("/").rpartition("/")
            if parent and len(names := self._siblings[control.signature, parent]) < _MOST_KEPT / 10:
                names[name] = control.label
        return self
