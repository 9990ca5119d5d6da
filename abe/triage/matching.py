"""Which entry of `abe-known.yml` a finding of this run belongs to, also where its id has changed since."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from abe.evidence.observations import Trial
from abe.explore.names_in_requests import Clues
from abe.model.anomalies import Cause
from abe.model.endpoints import page_family
from abe.model.made_up_values import plain
from abe.model.report import Anomaly
from abe.model.steps import Journey, without_impatience
from abe.triage.identity import anomaly_id
from abe.triage.known import KnownEntry, best_for
from abe.triage.migration import Today, address_of, as_of_today

Outline = tuple[tuple[str | None, ...], ...]


class Matcher:
    def __init__(self, entries: Mapping[str, KnownEntry]) -> None:
        self.entries = entries
        self._today: dict[str, Today] = {}
        self._followed: set[str] = set()  # entries whose steps this run has taken
        self._by_outline: dict[Outline, list[KnownEntry]] = defaultdict(list)
        for entry in entries.values():
            if entry.reproduction:
                self._today[entry.id] = as_of_today(entry.reproduction)
                self._by_outline[_outline(entry.reproduction.journey)].append(entry)

    def learn(self, healthy: Trial) -> bool:
        """From a trial that the run has made anyway. Returns whether it told of any entry."""
        alike = self._by_outline.pop(_outline(healthy.journey), []) if healthy.complete else []
        for entry in alike:
            assert entry.reproduction
            self.settle(entry, as_of_today(entry.reproduction, healthy))
        return bool(alike)

    def settle(self, entry: KnownEntry, today: Today) -> None:
        self._today[entry.id] = today
        self._followed.add(entry.id)

    def entry_for(self, anomaly: Anomaly, record_names: Collection[str]) -> KnownEntry | None:
        ids = {anomaly.id, *anomaly.aliases}
        named = (each for each in self.entries.values() if ids & self.ids_today(each, record_names))
        return best_for(named, anomaly)

    def ids_today(self, entry: KnownEntry, record_names: Collection[str]) -> set[str]:
        """The id that it was stored under may now be another call's."""
        today = self._today.get(entry.id)
        if not (today and today.stored and entry.reproduction):
            return {entry.id}
        # This run may have met the same bug under the name of another record.
        clues = Clues(without_impatience(entry.reproduction.journey))
        names = {*record_names, *(name for cause in today.causes for name in clues.names_in(cause.subject))}
        outdated = _ids([today.stored], record_names) if today.is_renamed else set()
        return ({entry.id} - outdated) | _ids(today.causes, names)

    def is_in_doubt(self, entry: KnownEntry, endpoints: Iterable[str]) -> bool:
        """Whether only its steps can tell which call of a shared address it is about."""
        today = self._today.get(entry.id)
        if not today or entry.id in self._followed:
            return False
        subjects = {cause.subject for cause in today.causes}
        return any("#" in each and address_of(each) in subjects for each in endpoints)


def _ids(causes: Iterable[Cause], record_names: Collection[str]) -> set[str]:
    return {anomaly_id(cause, names) for cause in causes for names in ((), record_names)}


def _outline(journey: Journey) -> Outline:
    """The same for two ways of doing one thing: from the last page that was opened, and whatever was typed."""
    steps = [plain(step) for step in without_impatience(journey)]
    start = max((number for number, step in enumerate(steps) if step.url), default=0)
    kept = [*(step for step in steps[start:-1] if step.action_type != "fill"), *steps[-1:]]
    return tuple(
        (step.action_type, _page(step.url), step.selector, step.label, step.value if step.action_type != "fill" else "")
        for step in kept
    )


def _page(url: str | None) -> str:
    """With its query, which on some sites is all that tells pages apart."""
    try:
        return page_family(url or "") + (url or "").partition("?")[2]
    except ValueError:
        return url or ""
