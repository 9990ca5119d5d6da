"""stuck_loading: a loader that stays after its request has failed."""

import re
from collections.abc import Iterator

from abe.detect.pair import Pair, fold, folded
from abe.detect.phrases import quoted
from abe.model.anomalies import About, Finding, Symptom

TYPES = {
    "stuck_loading": About(
        "A loader never goes away",
        "Take the loader away also when the request fails, as in a `finally`, and show a message with a retry.",
    ),
}
_IN_PROGRESS = re.compile(r"(…|\.\.\.)$|^(loading|please wait|saving)\b", re.IGNORECASE)


def compare(pair: Pair) -> Iterator[Finding]:
    if not pair.failed or pair.recovered_by_itself:
        return
    at_rest = [pair.expected, *([] if pair.is_load else [pair.before])]
    permanent = {loader.selector for view in at_rest for loader in view.loaders}
    waited = [*pair.step.waiting, *pair.healthy.waiting]
    # A box whose class says "loading" may by now hold the error message.
    loaders = [
        loader
        for loader in pair.final.loaders
        if loader.selector not in permanent and not any(text[:40] in loader.text for text in pair.news)
    ]
    passing = folded(waited) - folded(at_rest)
    texts = [text.text for text in pair.final.texts if fold(text.text) in passing and _IN_PROGRESS.search(text.text)]
    if not loaders and not texts:
        return
    words = texts or [loader.text for loader in loaders if loader.text]
    name = f"the loader {quoted(words, 1)}" if words else "a loader"
    told = any(text in pair.final.words for text in pair.news)
    yield pair.finding(
        "stuck_loading",
        "low" if told else "medium",
        f"{name} stayed on screen although the request had ended",
        "A message tells of the failure, but the loader contradicts it." if told else "The person waits for nothing.",
        Symptom(kind="loader", selector=loaders[0].selector if loaders else None, texts=texts[:1]),
    )
