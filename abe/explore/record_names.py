"""Parts of paths that name one of many records, as `ana` does in `/users/ana`."""

from collections import Counter, defaultdict

from abe.model.endpoints import page_family
from abe.model.survey import Survey

_FEWEST_SIBLINGS = 5
_MOST_KEPT = 2000


class RecordNames:
    def __init__(self) -> None:
        self._siblings: dict[tuple[str, str], set[str]] = defaultdict(set)  # ends of links, by look and parent path
        self._labels: set[str] = set()  # of look-alike controls

    @property
    def all(self) -> frozenset[str]:
        return frozenset(
            self._labels.union(*(each for each in self._siblings.values() if len(each) >= _FEWEST_SIBLINGS))
        )

    def learn(self, screen: Survey) -> "RecordNames":
        named = [each for each in screen.controls if each.kind in ("link", "click") and not each.furniture]
        alike = Counter(each.signature for each in named)
        if len(self._labels) < _MOST_KEPT:
            self._labels.update(each.label for each in named if alike[each.signature] > 2 and " " not in each.label)
        for control in (each for each in named if each.kind == "link" and len(self._siblings) < _MOST_KEPT / 5):
            parent, _, name = page_family(control.href).rstrip("/").rpartition("/")
            if parent and len(names := self._siblings[control.signature, parent]) < _MOST_KEPT / 10:
                names.add(name)
        return self
