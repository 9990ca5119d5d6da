"""garbled_content: a programmer's values or raw markup on screen."""

import re
from collections.abc import Iterator

from abe.detect.pair import Pair
from abe.detect.phrases import quoted
from abe.model.anomalies import About, Finding, Symptom
from abe.model.observations import Text

TYPES = {
    "garbled_content": About(
        "The page shows garbled text",
        "Show a message in place of the data when the request fails.",
    ),
}
# No word boundaries: a unit or a currency often touches the value, as in "RpNaN".
_GARBLED = re.compile(r"undefined|NaN|\[object \w+\]|^Invalid Date$|<!DOCTYPE|</?(?:html|head|body|h1|title)>")


def compare(pair: Pair) -> Iterator[Finding]:
    if not pair.broken:
        return
    usual = {found for view in pair.usual_views for word in view.words for found in _GARBLED.findall(word)}
    garbled = [
        text
        for text in pair.final.texts
        if text.text in pair.news and not text.literal and set(_GARBLED.findall(text.text)) - usual
    ]
    known = {value for view in pair.usual_views for value in view.values}
    garbled += [Text(value) for value in pair.final.values if value not in known and _GARBLED.search(value)]
    if garbled:
        in_message = all(text.alert for text in garbled)
        texts = [text.text for text in garbled]
        yield pair.finding(
            "garbled_content",
            "low" if in_message else "medium",
            f"the page showed {quoted(texts)}",
            "The failure is told, but not in words for people." if in_message else "The person reads nonsense as data.",
            Symptom(kind="text_shown", texts=texts[:3]),
        )
