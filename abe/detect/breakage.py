"""offline_handling_missing and external_service_crash: a failed request takes the page down with it."""

import re
from collections.abc import Iterator

from abe.detect import causes, http_error
from abe.detect.pair import Pair, weight
from abe.detect.phrases import error_line, quoted
from abe.detect.script_errors import is_apps_fault
from abe.model.anomalies import About, AnomalyType, Finding, Symptom
from abe.model.observations import View

TYPES = {
    "offline_handling_missing": About(
        "The page breaks when offline",
        "Catch the failed request, keep what was on screen, say so and offer a retry.",
    ),
    "external_service_crash": About(
        "The page breaks when an endpoint is down",
        "Check the status and catch the failure where the request is sent, or put an error boundary around "
        "the part that needs it.",
    ),
}
_ERROR_PAGE = re.compile(r"^\W*(error\W*)?5\d\d(?![\da-z])|internal server error|application error", re.IGNORECASE)


def compare(pair: Pair) -> Iterator[Finding]:
    if not pair.broken and not pair.unsent:
        return
    kind: AnomalyType = "offline_handling_missing" if pair.offline else "external_service_crash"
    left = [text.text for text in pair.final.texts]
    if (pair.failed or pair.unsent) and _is_blank(pair):
        seen = f"the page was left blank but for {quoted(left)}" if left else "the page was left blank"
        yield pair.finding(kind, "high", seen, "Nothing is left to read or do.", Symptom(kind="blank", texts=left))
    elif pair.failed and _is_bare_error_page(pair):
        seen = f"the whole app was replaced by {quoted(left)}, with no way on"
        why = "One failed request takes away all the rest of the app."
        yield pair.finding(kind, "high", seen, why, Symptom(kind="text_shown", texts=left))
    elif pair.failed_write and _is_all_replaced(pair):
        seen = f"the whole app was replaced by {quoted(left, 1)}"
        why = "One failed save takes away the page that the person was working on."
        yield pair.finding(kind, "high", seen, why, Symptom(kind="text_shown", texts=left))
    yield from _uncaught(pair, kind)
    usual = {finding.cause for finding in http_error.inspect(pair.healthy, pair.typed)}
    for other in http_error.inspect(pair.step, pair.typed):
        if other.cause not in usual:
            other_kind = kind if other.severity == "high" else "http_error"
            yield pair.finding(other_kind, other.severity, other.seen, "One failure spreads to others.", other.symptom)


def _is_blank(pair: Pair) -> bool:
    final = pair.final
    if final.pictures or final.loaders or (pair.news and final.words) or not pair.expected.content:
        return False
    if _prose(final, pair) or (final.content and not _prose(pair.before, pair)):
        # A header need not be marked as one: a name and a logo are all that is left of a whole app.
        return len(final.texts) <= 2 and final.controls <= 1 and pair.expected.controls >= 10
    if pair.offline:
        return bool(pair.before.content)
    return not final.words or (bool(pair.before.content) and not pair.is_load) or not final.controls


def _prose(view: View, pair: Pair) -> list[str]:
    """The content without its menu, which need not be marked as one: links that stay, and the signs between them."""
    staying = pair.before.words & pair.expected.words
    return [
        each.text
        for each in view.texts
        if not each.furniture and re.search(r"\w", each.text) and not (each.link and each.text in staying)
    ]


def _is_bare_error_page(pair: Pair) -> bool:
    final = pair.final
    if final.controls or final.loaders or len(final.texts) > 8 or final.words & pair.expected.words or not pair.news:
        return False
    earlier = pair.step.waiting[0] if pair.step.waiting and pair.is_load else pair.before
    had_no_need_of_it = earlier.words & pair.expected.words
    return weight(had_no_need_of_it) >= 20 or any(_ERROR_PAGE.search(word) for word in final.words)


def _is_all_replaced(pair: Pair) -> bool:
    """A page that did not load may well say so and no more. After a save, there was a page to say it on."""
    final, usual = pair.final, pair.before.words & pair.expected.words
    is_bare = 0 < len(final.texts) <= 8 and not (final.fields or final.loaders or final.words & usual)
    return is_bare and len(usual) >= 4 and final.url == pair.before.url and not pair.step.loaded


def _uncaught(pair: Pair, kind: AnomalyType) -> Iterator[Finding]:
    usual = {causes.of_error(error) for step in pair.twin.observations for error in step.exceptions}
    since = pair.step.started if pair.unsent else min(each.started for each in pair.broken)
    for error in pair.step.exceptions:
        if causes.of_error(error) in usual or error.at < since or not is_apps_fault(error, pair.step):
            continue
        seen = f"the page threw an uncaught {quoted([error_line(error)], length=160)}"
        symptom = Symptom(kind="exception", texts=[error.message])
        if pair.news and pair.final.controls:
            yield pair.finding("js_exception", "low", seen, "The page shows a message and stays usable.", symptom)
        elif not (pair.failed or pair.unsent) or not (pair.missing or pair.failed_write):
            yield pair.finding("js_exception", "low", seen, "Nothing that the person asked for is affected.", symptom)
        else:
            why = "The failure is not caught, so the person gets neither the result nor an explanation."
            yield pair.finding(kind, "high", f"{seen} and showed no message" if not pair.told else seen, why, symptom)
        return
