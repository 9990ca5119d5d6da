"""Turns the journeys of this run into ways that another run can go, on other data and at another address."""

import re
from contextlib import suppress

from pydantic import ValidationError

from abe.explore.app_map import AppMap, place_of
from abe.explore.placeholders import Placeholders
from abe.explore.routes import Route
from abe.gate.addressing import kind_of
from abe.gate.records import Record
from abe.model.made_up_values import WORD, typed_in, words_in
from abe.model.steps import Journey, Step, changed_texts
from abe.model.stored_map import MOST_MAKERS, MOST_STEPS, Way, id_of
from abe.runtime.runtime import Runtime

_WORD = re.compile(WORD.pattern, re.IGNORECASE)  # A page may show it with a capital.
_PATH = re.compile(r"(?:/[^/?#\"'\s\]]+)+")
_DEEPEST = 4  # as of a comment on an issue in a project of a team


class NotPortable(Exception):
    pass


class PortableWays:
    def __init__(self, runtime: Runtime, app_map: AppMap) -> None:
        self.makers: dict[str, Way] = {}  # of the records that the other ways need
        self.files: dict[str, set[str]] = {}  # by way
        self._home = f"{runtime.address.origin}/"
        self._app_map, self._records, self._placeholders = app_map, runtime.gate.records.all, Placeholders(runtime)

    def of_a_route(self, route: Route, journey: Journey) -> Way | None:
        """Of its `journey`, or else of the longer one that needs no id or token which the app has made up."""
        way = self.of(journey)
        if way is None or Route.exactly(tuple(way.steps)).opens_generated_id:
            return self.of(route.trail) or way
        return way

    def of(self, journey: Journey) -> Way | None:
        with suppress(NotPortable, ValidationError):
            return self._way(journey, 0)
        return None

    def of_a_step(self, step: Step) -> Step | None:
        """If it is about no record of ABE's."""
        way = self.of((Step.navigate(self._home), step))
        return way.steps[1] if way and not any("{{" in each for each in way.texts()) else None

    def _way(self, journey: Journey, depth: int) -> Way:
        if depth > _DEEPEST or not 0 < len(journey) <= MOST_STEPS or journey[0].action_type != "navigate":
            raise NotPortable
        own, steps = typed_in(journey), []
        for step in journey:
            named = changed_texts(
                step, lambda text: self._without_words(self._without_ids(text, own, depth), own, depth)
            )
            if not (stored := self._placeholders.stored(named.model_copy(update={"overlaps": None, "awaits": None}))):
                raise NotPortable
            steps.append(stored)
        way = Way(id=id_of("".join(each.model_dump_json(exclude_none=True) for each in steps)), steps=steps)
        if len(way.makers_behind(self.makers)) > MOST_MAKERS:
            raise NotPortable
        self.files[way.id] = {
            file for step in journey for file in self._app_map.files.get(place_of(step, journey[0]), ())
        }
        return way

    def _maker(self, word: str, depth: int) -> tuple[str, int] | None:
        """The way that makes its record, and which of that way's words it is."""
        makers = self._app_map.makers
        if word not in makers:  # A trial has made it, as the walk made another.
            record = next((each for each in self._records if word in each.words), None)
            twins = (each for each in self._records if record and each.endpoint == record.endpoint)
            word = next((it for each in twins for it in each.words if it in makers), "")
        if not word:
            return None
        way = self._way(makers[word], depth + 1)
        self.makers.setdefault(way.id, way)
        return way.id, typed_in(makers[word]).index(word) + 1

    def _without_words(self, text: str, own: list[str], depth: int) -> str:
        def placeholder(found: re.Match[str]) -> str:
            word = found[0].lower()
            if word not in own and (maker := self._maker(word, depth)):
                return f"{{{{{maker[0]}.word{maker[1]}}}}}"
            own.extend([word] if word not in own else ())  # An earlier run has left that record.
            return f"{{{{word{own.index(word) + 1}}}}}"

        return _WORD.sub(placeholder, text)

    def _without_ids(self, text: str, own: list[str], depth: int) -> str:
        def placeholders(found: re.Match[str]) -> str:
            parts = found[0].split("/")
            return "/".join(self._id_at(parts, place, own, depth) or part for place, part in enumerate(parts))

        return _PATH.sub(placeholders, text)

    def _id_at(self, parts: list[str], place: int, own: list[str], depth: int) -> str | None:
        records = (each for each in reversed(self._records) if each.words and set(each.words).isdisjoint(own))
        record = next((each for each in records if self._is_at(each, parts, place)), None)
        maker = self._maker(record.words[0], depth) if record and not words_in(parts[place]) else None
        return f"{{{{{maker[0]}.id{record.ids.index(parts[place]) + 1}}}}}" if record and maker else None

    def _is_at(self, record: Record, parts: list[str], place: int) -> bool:
        """Ids may be counted anew in each scope, and a page may call the kind otherwise than the API does."""
        if parts[place] not in record.ids:
            return False
        scope, page = parts[1 : max(place - 1, 1)], "/".join(parts[: place + 1])
        is_elsewhere = len(scope) == len(record.scope) and scope != record.scope
        pages = (words for path, words in self._app_map.own_pages.items() if path.endswith(page))
        is_its_page = any(set(words) & set(record.words) for words in pages)
        return is_its_page or (kind_of(parts[place - 1]) == record.kind and not is_elsewhere)
