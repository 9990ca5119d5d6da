"""Answers that come record by record: server-sent events, and JSON lines."""

import json
import re

_KINDS = re.compile(r"event-stream|ndjson|jsonl|json-seq")
_LAST_WORD = re.compile(r"\W*(done|end|eof|complete|finished)\W*", re.IGNORECASE)
_FEWEST_RECORDS = 3


def is_a_stream(content_type: str) -> bool:
    return bool(_KINDS.search(content_type))


def records_of(body: str) -> list[str]:
    """Each with its line ends."""
    is_of_events = re.search(r"(?m)^data:", body)
    return [
        each for each in re.findall(r"(?s).*?(?:\r?\n){2}|.+" if is_of_events else r".*\n|.+", body) if each.strip()
    ]


def first_half(body: str) -> str:
    records = records_of(body)
    return "".join(records[: len(records) // 2])


def has_end_mark(content_type: str, body: str) -> bool:
    """Whether its last record is of a sort that none before it is."""
    if (
        not (is_a_stream(content_type) or content_type == "text/plain")
        or len(records := records_of(body)) < _FEWEST_RECORDS
    ):
        return False
    *earlier, last = map(_sort_of, records)
    return last not in earlier and len(set(earlier)) < len(earlier)


def _sort_of(record: str) -> str:
    event = "".join(re.findall(r"(?m)^event:(.*)", record)).strip()
    said = "".join(re.findall(r"(?m)^data:(.*)", record)) or record
    try:
        data = json.loads(said)
    except (ValueError, RecursionError):
        return f"{event} {bool(_LAST_WORD.fullmatch(said))}"
    fields = data.items() if isinstance(data, dict) else ()
    marks = [(key, value if isinstance(value, bool) or key in ("type", "event") else "") for key, value in fields]
    return f"{event} {marks}"
