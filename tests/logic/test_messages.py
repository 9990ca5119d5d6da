"""The envelopes of messages and of streams."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abe.model import messages, streams
from abe.model.calls import MESSAGE, Call


@pytest.mark.parametrize(
    ("frame", "name", "number"),
    [
        ('{"id": 12, "type": "todo/item/update"}', "#todo/item/update", "12"),
        ('42/chat,7["message:add", "Hello"]', "#message:add", "7"),
        ('42["room:12", {}]', "#room:*", ""),
        ('["3", "9", "lv:phx-F1", "event", {"type": "form", "event": "save"}]', "#save", "9"),
        ('{"id": "1", "type": "subscribe", "payload": {"query": "mutation Pin { pin }"}}', "#Pin", "1"),
        ('{"jsonrpc": "2.0", "id": 4, "method": "notes.add"}', "#notes.add", "4"),
        ('{"type": 1, "invocationId": "2", "target": "Send"}\x1e', "#Send", "2"),
        ('{"type": "Sample olivetup"}', "", ""),
        ("plain words", "", ""),
    ],
)
def test_a_message_has_a_name_and_a_number(frame, name, number):
    assert Call(MESSAGE, "http://app/live?token=1", frame).endpoint_of_a_message == f"WS /live{name}"
    assert messages.number_of(frame) == number
    other = messages.renumbered(frame, {number: "88"} if number else {})
    assert messages.number_of(other) == ("88" if number else "")
    assert messages.without_numbers(other) == messages.without_numbers(frame)


def test_a_list_is_taken_apart_only_if_it_answers_messages():
    batch = '[{"id": 3, "type": "result"}, {"id": 1, "type": "event"}]'
    assert list(map(messages.number_of, messages.members_of(batch, {"1", "3"}))) == ["3", "1"]
    assert messages.members_of(batch, {"1"}) == [batch]
    assert len(messages.members_of('[{"id": 1, "text": "a"}, {"id": 3, "text": "b"}]', {"1", "3"})) == 1


def test_a_mutation_that_is_sent_as_a_subscription_is_a_write():
    frame = json.dumps({"id": "1", "type": "subscribe", "payload": {"query": "mutation { drop(id: 3) }"}})
    assert Call(MESSAGE, "http://app/graphql", frame).declares_write


@pytest.mark.parametrize(
    ("answer", "payload"),
    [
        ('{"id": 3, "type": "result", "success": true, "result": {"id": 9}}', {"id": 9}),
        ('{"id": 3, "type": "result", "success": false}', {"error": True}),
        ('437[{"id": 9}]', {"id": 9}),
        ('["1", "2", "board", "phx_reply", {"status": "error", "response": {}}]', {"error": True}),
    ],
)
def test_an_answer_without_its_envelope(answer, payload):
    assert json.loads(messages.payload_of(answer)) == payload


@given(st.text() | st.recursive(st.none() | st.text(), lambda inner: st.lists(inner, max_size=5)).map(json.dumps))
def test_a_frame_is_unchanged_where_no_number_is(frame):
    assert messages.renumbered(frame, {}) == frame
    assert isinstance(messages.payload_of(frame), str)


@pytest.mark.parametrize(
    ("body", "has_one"),
    [
        ("data: a\n\ndata: b\n\ndata: [DONE]\n\n", True),
        ("data: a\n\ndata: b\n\nevent: stop\ndata: c\n\n", True),
        ('{"text": "a", "done": false}\n{"text": "b", "done": false}\n{"text": "", "done": true}\n', True),
        ('{"text": "a"}\n{"text": "b"}\n{"text": "c"}\n', False),
        ("data: a\n\ndata: b\n\ndata: c\n\n", False),
    ],
)
def test_only_a_stream_that_marks_its_end_can_be_told_from_a_short_one(body, has_one):
    assert streams.has_end_mark("text/event-stream", body) == has_one
    assert streams.records_of(streams.first_half(body)) == streams.records_of(body)[:1]
