"""The one gate that every write passes, by any transport and from any frame or worker."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from abe.evidence.roles import REFUSAL, shape_of
from abe.gate.addressing import ids_in, subject_of
from abe.gate.creating import creates
from abe.gate.reads import Reads
from abe.gate.records import Record, Records
from abe.gate.scene import Scene
from abe.model import call_words as words
from abe.model.calls import MESSAGE, Call, is_a_record
from abe.model.endpoints import without_origin
from abe.model.made_up_values import words_in
from abe.model.summary import DataChange, Writes

NO_WRITES = "is a write, and `writes` is none"
NOT_ITS_OWN = "may change data that ABE did not make"
OUTSIDE = "may have an effect outside the app"
THIRD_PARTY = "is a write to a third party"
_MOST_DELETIONS_KEPT = 200


class Policy(NamedTuple):
    writes: Writes
    trusts_the_team: bool  # The steps of its journeys pass.
    is_allowed: Callable[[str], bool]  # by `allow.urls`
    is_the_app: Callable[[str], bool]  # and no third party


@dataclass(eq=False)
class Request:
    call: Call
    endpoint: str
    scene: Scene = field(default_factory=Scene)
    headers: Mapping[str, str] = field(default_factory=dict)
    background: bool = False
    is_ping: bool = False  # Nobody can read its answer.


@dataclass(eq=False)
class Passage:
    """A write that has gone to the server. It counts as done unless the answer says otherwise."""

    call: Call
    endpoint: str
    effect: Literal["created", "changed", "deleted"]
    record: Record | None  # if it is ABE's


class Gate:
    def __init__(self, policy: Policy) -> None:
        self.policy, self.records = policy, Records()
        self.deletions: dict[str, Request] = {}  # by endpoint: the ways that the app offers
        self._reads = Reads()
        self._passages: list[Passage] = []
        self._unanswered: WeakKeyDictionary[Request, Passage] = WeakKeyDictionary()  # A scene holds whole screens.
        self._creating: set[str] = set()  # endpoints

    def is_write(self, request: Request) -> bool:
        call, scene = request.call, request.scene
        if request.is_ping:
            return True
        if _is_of_a_login(call, scene) or self.renews_the_login(request):
            return False
        if request.endpoint in self._creating:
            return True
        is_own = self.policy.is_the_app(call.url)
        return not self._reads.is_read(call, request.endpoint, scene, is_own=is_own, background=request.background)

    def renews_the_login(self, request: Request) -> bool:
        """It follows a 401, speaks of the login, and is about nothing else."""
        call, scene = request.call, request.scene
        refused = [each.endpoint for step in scene.trail[-1:] for each in step.exchanges if each.status == 401]
        if not refused or request.endpoint in refused or call.method != "POST" or not self.policy.is_the_app(call.url):
            return False
        is_about_data = any(map(call.carries, scene.typed)) or any(map(is_a_record, call.segments)) or ids_in(call)
        return (
            not is_about_data
            and bool(words.OF_A_LOGIN.search(words.spaced(" ".join([*call.segments, *call.names]))))
            and not any(map(words.says_change, call.verbs))
        )

    def withholds(self, request: Request) -> str | None:
        """Why a write must not leave, if it must not."""
        call, scene, policy = request.call, request.scene, self.policy
        if call.deletes and len(self.deletions) < _MOST_DELETIONS_KEPT:
            self.deletions[request.endpoint] = Request(call, request.endpoint, headers=request.headers)
        if policy.is_allowed(call.url) or (scene.is_allowed and not request.background):
            return None
        if not policy.is_the_app(call.url):
            return THIRD_PARTY
        if policy.writes == "all" or (policy.trusts_the_team and scene.is_of_the_team):
            return None
        if policy.writes == "none":
            return NO_WRITES
        if _reaches_outside(call, scene):
            return OUTSIDE
        return None if self.records.target_of(call, scene) or self._creates(request) else NOT_ITS_OWN

    def _creates(self, request: Request) -> bool:
        return creates(request.call, request.scene, has_created_before=request.endpoint in self._creating)

    def let_pass(self, request: Request) -> None:
        """Notes a write as it leaves, since its answer may never be seen."""
        call = request.call
        if call.says_preview and request.scene.trail and not words.says_change(request.scene.label):
            return
        target = self.records.target_of(call, request.scene)
        if self._creates(request) and not (target and call.method != "POST"):
            passage = Passage(
                call, request.endpoint, "created", self.records.add(call, request.endpoint, request.scene)
            )
        else:
            is_deletion = call.deletes or (call.method == "GET" and words.DELETES.match(request.scene.label))
            is_a_part = is_deletion and target and not _is_about_the_record_itself(call, target)
            passage = Passage(
                call, request.endpoint, "deleted" if is_deletion else "changed", None if is_a_part else target
            )
        self._passages.append(passage)
        self._unanswered[request] = passage

    def answered(self, request: Request, status: int, headers: Mapping[str, str], body: str) -> None:
        """Of a write that has passed, or of a POST that was taken for a read. `headers` have names in lower case."""
        call, passage = request.call, self._unanswered.pop(request, None)
        if passage is None and (_is_of_a_login(call, request.scene) or call.says_preview):
            return
        if passage is None and status == 201:
            self._creating.add(request.endpoint)
            self._passages.append(Passage(call, request.endpoint, "created", None))
        elif passage is None:
            if status == 200 and call.method == "POST" and not (body and shape_of(body) == "receipt"):
                self._reads.learn(call, request.endpoint)
        elif _was_not_done(passage, status, headers, body):
            self._passages.remove(passage)
            if passage.effect == "created" and passage.record:
                self.records.all.remove(passage.record)
        elif passage.record and passage.effect == "created":
            self._creating.add(request.endpoint)
            self.records.learn_from_answer(passage.record, call, status, headers, body)
        elif passage.record and passage.effect == "deleted":
            passage.record.is_deleted = True
        elif status == 201:
            passage.effect = "created"

    def data_changes(self) -> list[DataChange]:
        listed = {}
        for each in self._passages:
            address = without_origin(each.call.url).partition("?")[0]
            name = (each.record.name if each.record else "") or address
            # Two records may be made alike. The same change to one record is told once.
            key = each if each.effect == "created" else (each.endpoint, each.effect, each.record or name)
            listed[key] = DataChange(endpoint=each.endpoint, effect=each.effect, record=name)
        return list(listed.values())


def is_surely_a_write(request: Request) -> bool:
    """Any other that is withheld may be a read under a name that says nothing."""
    call, scene = request.call, request.scene
    if (
        call.method not in ("POST", MESSAGE)
        or call.declares_write
        or any(map(words.says_change, (*call.verbs, scene.label)))
    ):
        return True
    sets_a_field = bool(scene.trail) and scene.trail[-1].step.action_type in ("check", "uncheck", "drag")
    sent = {value for _, value in call.fields}
    sends_a_form = any(map(call.carries, scene.typed)) or any(each.step.value in sent for each in scene.entries)
    return sets_a_field or (sends_a_form and not (scene.is_typing or words.ASKS.match(scene.label)))


def _is_of_a_login(call: Call, scene: Scene) -> bool:
    if scene.logs_in:  # but not all that the page after it sends
        return not (call.says(words.COUNTS_USE) or (scene.is_untouched and call.method != "POST"))
    # A journey may log in by itself, at an address of any name. A form that makes an account asks for more.
    passwords = [each.step.value or "" for each in scene.entries if each.into_password]
    is_a_login = len(passwords) == 1 and len(scene.entries) <= 2 and not words_in(*passwords)
    is_named_otherwise = any(map(words.says_change, (*call.verbs, scene.label)))
    return call.logs_in or (
        is_a_login and call.method == "POST" and call.carries(passwords[0]) and not is_named_otherwise
    )


def _reaches_outside(call: Call, scene: Scene) -> bool:
    labels = (each.step.label or "" for each in scene.pressed)
    return any(map(words.REACHES_OUTSIDE.search, (*call.names, *map(words.spaced, labels))))


def _was_not_done(passage: Passage, status: int, headers: Mapping[str, str], body: str) -> bool:
    """A form that comes back with its text, and a question in answer to a link, have changed nothing."""
    if status >= 400 or status in (307, 308) or REFUSAL.search(body):
        return True
    if status != 200 or "html" not in headers.get("content-type", ""):
        return False
    call = passage.call
    fields = " ".join(re.findall(r"<input[^>]*|<textarea[^>]*>[^<]*", body))
    asks_first = call.sent_method == "GET" and bool(re.search(r"(?i)<form[^>]+method=.?post", body))
    return asks_first or (passage.effect == "created" and any(word in fields for word in words_in(call.body)))


def _is_about_the_record_itself(call: Call, record: Record) -> bool:
    """And not about a part of it, such as a label on an issue."""
    return subject_of(call) in (record.kind, "") or bool(set(words_in(*call.segments[-1:])) & set(record.words))
