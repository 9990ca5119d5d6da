"""A faulted step beside the same step on a healthy network, and the questions that detectors ask of the pair."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from abe.detect import causes
from abe.faults import kind_of
from abe.faults.kind import Kind
from abe.model.anomalies import AnomalyType, Finding, Severity, Symptom
from abe.model.observations import Exchange, Observation, Trial, View
from abe.model.roles import typed_values

_CLOCK = re.compile(r"\d:\d\d|\d{6}|\d\s?m?s\b|\bago\b")
_BARE_TIME = re.compile(r"[\W\dTZ]*\d:\d\d[\W\dZ]*([AP]M)?")
_NOTHING = View(at=0)
_MOST_CHANGING_TEXTS = 8  # in one place; more are a list


@lru_cache(maxsize=20_000)
def fold(text: str) -> str:
    """Clocks and counters change by themselves."""
    return re.sub(r"\d+", "0", text)


def folded(views: Iterable[View]) -> set[str]:
    return {fold(text.text) for texts in {id(view.texts): view.texts for view in views}.values() for text in texts}


def weight(texts: Iterable[str]) -> int:
    return sum(map(len, texts))


def taken_away(before: View, after: View) -> list[str]:
    """Not what has only changed its figures."""
    left = Counter(fold(text.text) for text in after.texts)
    left.subtract(fold(text.text) for text in before.texts)
    return [text.text for text in before.texts if text.text not in after.words and left[fold(text.text)] < 0]


def mentions(view: View, value: str) -> int:
    wanted = " ".join(value.split())[:100]
    return sum(wanted in each for each in (*view.values, *(text.text for text in view.texts)))


def _by_place(view: View) -> dict[int, list[str]]:
    places = defaultdict(list)
    for text in view.texts:
        if text.place and not text.alert:
            places[text.place].append(fold(text.text))
    return places


@dataclass
class Pair:
    trial: Trial
    twin: Trial

    @property
    def step(self) -> Observation:
        return self.trial.last

    @property
    def healthy(self) -> Observation:
        return self.twin.last

    @property
    def before(self) -> View:
        return self.step.before or _NOTHING

    @property
    def final(self) -> View:
        return self.step.after or _NOTHING

    @property
    def expected(self) -> View:
        return self.healthy.after or _NOTHING

    @property
    def waiting_view(self) -> View:
        """The last one before a delayed request was let go."""
        answered = min((each.answered or math.inf for each in self.step.asked if each.injected), default=math.inf)
        return next((view for view in reversed(self.step.views) if view.at < answered - 50), _NOTHING)

    @property
    def offline(self) -> bool:
        return any(fault.kind == "offline" for fault in self.trial.faults)

    @property
    def kind(self) -> Kind:
        """Of the fault that makes requests fail, if one does."""
        faults = self.trial.faults
        return kind_of(next((each for each in faults if each.kind not in ("delay", "throttle")), faults[0]))

    @property
    def is_load(self) -> bool:
        return self.step.loaded or self.healthy.loaded

    @cached_property
    def broken(self) -> list[Exchange]:
        """Every request that ABE made fail."""
        return [each for each in self.step.exchanges if each.made_to_fail and each.injected != "delay"]

    @cached_property
    def failed(self) -> list[Exchange]:
        """Those that the person asked for, that work on a healthy network, and that no retry made good."""
        works = {each.endpoint for each in self.healthy.exchanges if each.succeeded}
        made_good = {each.url for each in self.step.exchanges if each.succeeded and not each.injected}
        return [
            each
            for each in self.broken
            if (each.is_data or each.kind == "script")
            and not each.background
            and each.endpoint in works
            and (self.offline or each.url not in made_good or each.endpoint not in self._succeeded_later(each))
        ]

    @cached_property
    def unsent(self) -> list[Exchange]:
        """The healthy step's requests, where the app knew that it was offline and tried none."""
        if not self.offline or any(each.is_data or each.top_level for each in self.step.asked):
            return []
        return [each for each in self.healthy.asked if each.is_data and each.succeeded]

    @property
    def is_still_trying(self) -> bool:
        """Whether a retry was on its way when ABE last looked."""
        tries = [each for each in self.step.exchanges if each.endpoint in self.failed_endpoints]
        return self.step.retry_to_come or any(each.started < self.final.at < (each.ended or math.inf) for each in tries)

    def _succeeded_later(self, failed: Exchange) -> set[str]:
        return {each.endpoint for each in self.step.exchanges if each.succeeded and each.started > failed.started}

    @cached_property
    def failed_write(self) -> Exchange | None:
        return next((each for each in self.failed if each.writes), None)

    @cached_property
    def typed(self) -> list[str]:
        return typed_values(self.trial.journey)

    @cached_property
    def usual_views(self) -> list[View]:
        # Offline, the app can know before any request fails, so what it shows while waiting may be the news.
        waiting = [] if self.offline else self.step.waiting
        before = [] if self.is_load else [self.before, self.healthy.before or _NOTHING]
        return [*before, *waiting, *self.healthy.waiting, *self.healthy.views, *self.twin.replayed]

    @cached_property
    def news(self) -> list[str]:
        """What was said at any time with the fault, and never without it."""
        usual = folded(self.usual_views) | set(map(fold, self.healthy.dialogs))
        said = [*self.step.dialogs, *(text.text for view in self.step.views for text in view.texts)]
        news = [text for text in dict.fromkeys(said) if fold(text) not in usual and text not in self.typed]
        # The start of an answer says nothing of its missing end.
        return [text for text in news if not (self.was_cut and any(each.startswith(text[:-1]) for each in self.result))]

    @cached_property
    def _changing_places(self) -> set[int]:
        """Where the page puts other words by itself, as with tips that take turns."""
        others = [_by_place(view) for view in (*self.twin.replayed, *self.twin.left_alone)]
        usual = _by_place(self.expected) if others else {}
        return {
            place
            for other in others
            for place in usual.keys() & other.keys()
            if set(usual[place]) - set(other[place]) and set(other[place]) - set(usual[place])
            if max(len(usual[place]), len(other[place])) <= _MOST_CHANGING_TEXTS
        }

    def steady_words(self, view: View) -> set[str]:
        return {fold(text.text) for text in view.texts if text.place not in self._changing_places}

    @cached_property
    def changing_texts(self) -> set[str]:
        """Of both halves. A place that the fault has left empty does not count."""
        if not self._changing_places:
            return set()
        places = self._changing_places & {text.place for view in self.step.views for text in view.texts}
        views = (*self.step.views, *self.healthy.views)
        return {text.text for view in views for text in view.texts if text.place in places and not text.alert}

    @property
    def news_of_the_fault(self) -> list[str]:
        """Only this can be evidence of a message. Any `news` is enough to hold a report back."""
        in_time = {fold(text.text) for view in self.twin.left_alone for text in view.texts if not text.alert}
        return [text for text in self.news if text not in self.changing_texts and fold(text) not in in_time]

    @property
    def was_cut(self) -> bool:
        return any(self.kind.effect(self.trial.faults[0], each).cuts for each in self.broken[:1])

    @cached_property
    def marks(self) -> set[str]:
        """What was drawn at any time with the fault, and never without it."""
        usual = {fold(shape) for view in self.usual_views for shape in view.shapes}
        return {fold(shape) for view in self.step.views for shape in view.shapes} - usual

    @cached_property
    def told(self) -> bool:
        """Whether anything, in words or not, set this step apart from a healthy one."""
        was_showing = any(text.alert and text.text not in self._outcome for text in self.final.texts)
        return bool(self.news or self.marks or was_showing)

    @property
    def failed_endpoints(self) -> frozenset[str]:
        return frozenset(each.endpoint for each in self.failed)

    @property
    def failed_key(self) -> str:
        return "\n".join(sorted(self.failed_endpoints))

    @cached_property
    def result(self) -> list[str]:
        """What the step puts on screen on a healthy network."""
        return self._added_to([] if self.is_load else [self.healthy.before or _NOTHING])

    @cached_property
    def answer(self) -> list[str]:
        """The part of the result that waits for the server."""
        if any(each.injected and each.is_lazy_script for each in self.step.exchanges):
            return self.result  # The healthy step did not hold its scripts back, so what they draw came early.
        early = set(self.result) - set(self._added_to(self.healthy.waiting[:1]))
        return [text for text in self.result if text not in early]

    @cached_property
    def _outcome(self) -> list[str]:
        """The healthy screen at the end, and the toasts that came after the answer and have gone again."""
        answered = max((each.ended or 0 for each in self.healthy.asked if each.is_data), default=0)
        waiting = folded(self.healthy.waiting)
        later = [view for view in self.healthy.views if view.at > answered + 200 and not view.loaders]
        toasts = [text.text for view in later for text in view.texts if fold(text.text) not in waiting]
        return list(dict.fromkeys([*(text.text for text in self.expected.texts), *toasts]))

    @cached_property
    def shown(self) -> set[str]:
        """What the faulted step put on screen at any time, folded."""
        earlier = frozenset() if self.is_load else self.before.words
        return {fold(word) for view in self.step.views for word in view.words - earlier}

    def _added_to(self, views: list[View]) -> list[str]:
        exact, loose = {word for view in views for word in view.words}, folded(views)
        polls = any(each.background and each.is_data for each in self.healthy.exchanges)
        return [
            text
            for text in self._outcome
            if text not in exact and (fold(text) not in loose or not (polls or _CLOCK.search(text)))
            if not _BARE_TIME.fullmatch(text)
        ]

    @cached_property
    def missing(self) -> list[str]:
        """The part of the result that the fault kept away."""
        replays = [folded([view]) for view in self.twin.replayed]
        absent = [text for text in self.answer if text not in self.final.words and fold(text) not in self.shown]
        return [
            text for text in absent if text not in self.changing_texts and all(fold(text) in each for each in replays)
        ]

    @cached_property
    def gone(self) -> list[str]:
        """What the step takes off the screen on a healthy network."""
        return [] if self.is_load else taken_away(self.healthy.before or _NOTHING, self.expected)

    @property
    def is_incidental(self) -> bool:
        """Typing in one field of a form asks for nothing, whatever it sets off."""
        action = self.step.step.action_type
        return action == "hover" or (action == "fill" and self.before.fields > 2)

    @property
    def recovered_by_itself(self) -> bool:
        return bool(self.trial.recovery and self.trial.recovery.by_itself)

    @property
    def mishap(self) -> str:
        """What ABE did, for the start of a finding's sentence."""
        culprits = [self.failed_write] if self.failed_write else self.failed or self.broken or self.unsent
        return self.kind.mishap(culprits[0].endpoint)

    def finding(self, kind: AnomalyType, severity: Severity, seen: str, why: str, symptom: Symptom) -> Finding:
        """A finding whose cause is that the failed request is not handled."""
        culprits = [self.failed_write] if self.failed_write else self.failed or self.unsent or self.broken
        data = [each for each in culprits if each.is_data or each.kind == "script"] or culprits
        endpoints = sorted({each.endpoint for each in data})
        symptom.endpoint = symptom.endpoint or endpoints[0]
        suspects = tuple(endpoints) if len(endpoints) > 1 else ()
        cause = causes.of_failure(endpoints[0])
        return Finding(kind, severity, cause, f"{self.mishap}, {seen}", why, symptom, suspects=suspects)

    @property
    def usual_texts(self) -> list[str]:
        seen = {word for view in [*self.step.views, *self.step.waiting, self.before] for word in view.words}
        return sorted(seen)[:400]
